//! Notices frames that a scanner dropped, and that arrive as zeros. No clutter filter could take such a gap out.

use crate::backend::Backend;
use crate::error::{Result, Warning};
use crate::memory;
use crate::plan::Frames;

/// Whether each frame was recorded. One is not if a transmit of it is all zeros, and has echoes in another frame.
pub fn recorded(frames: &Frames, backend: &mut dyn Backend) -> Result<Vec<bool>> {
    let on_device = frames.resident.map(|_| backend.resident()?.silent_shots(frames)).transpose()?;
    let is_silent = |frame, transmit| match &on_device {
        Some(silent) => silent[frame * frames.shape[2] + transmit],
        None => frames.is_silent(frame, transmit),
    };
    let mut recorded = memory::filled("frames", frames.count, true)?;
    for transmit in 0..frames.shape[2] {
        let Some(first) = (0..frames.count).find(|&frame| !is_silent(frame, transmit)) else { continue };
        for (frame, recorded) in recorded.iter_mut().enumerate() {
            *recorded &= frame == first || frame > first && !is_silent(frame, transmit);
        }
    }
    Ok(recorded)
}

pub fn warning(recorded: &[bool]) -> Option<Warning> {
    const NAMED: usize = 8;
    let dropped = || (1..).zip(recorded).filter(|&(_, &recorded)| !recorded).map(|(frame, _): (usize, _)| frame);
    let names: Vec<String> = dropped().take(NAMED).map(|frame| frame.to_string()).collect();
    let (count, all) = (dropped().count(), recorded.len());
    (count > 0).then(|| Warning {
        id: "TUI:droppedFrame",
        message: format!(
            "In {count} of the {all} frames of RfData a transmit is all zeros: {}{}. They are left out of the clutter filter \
             and the flow, which is noisier for it, and 0 where too few remain. Check the scanner's transfers.",
            names.join(", "),
            if count > NAMED { " and more" } else { "" }
        ),
    })
}
