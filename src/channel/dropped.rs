//! Notices frames that a scanner dropped or never wrote, and that arrive as zeros. Their images would pass for an
//! empty head, and no clutter filter could take such a gap out.

use crate::backend::DeviceArrays;
use crate::error::{Index, Result, Warning};
use crate::memory;
use crate::model::Frames;

/// Whether each frame was recorded. One is not if it is all zeros, or if a transmit of it is that has echoes in another
/// frame. A transmit that is zeros in every frame was switched off on purpose.
pub fn recorded(frames: &Frames, backend: &mut dyn DeviceArrays) -> Result<Vec<bool>> {
    let on_device = frames.resident.map(|_| backend.resident()?.silent_shots(frames)).transpose()?;
    let is_silent = |frame, transmit| match &on_device {
        Some(silent) => silent[frame * frames.shape[2] + transmit],
        None => frames.is_silent(frame, transmit),
    };
    let (mut recorded, mut has_echoes) = (memory::filled("frames", frames.count, true)?, false);
    for transmit in 0..frames.shape[2] {
        let Some(first) = (0..frames.count).find(|&frame| !is_silent(frame, transmit)) else { continue };
        has_echoes = true;
        for (frame, recorded) in recorded.iter_mut().enumerate() {
            *recorded &= frame == first || frame > first && !is_silent(frame, transmit);
        }
    }
    if !has_echoes {
        recorded.fill(false);
    }
    Ok(recorded)
}

/// Names the frames that were not recorded. `effect` is a sentence on what becomes of them.
pub fn warning(recorded: &[bool], effect: &str) -> Option<Warning> {
    const NAMED: usize = 8;
    let dropped = || (0..).zip(recorded).filter(|&(_, &recorded)| !recorded).map(|(frame, _): (usize, _)| frame);
    let names: Vec<String> = dropped().take(NAMED).map(|frame| Index(frame).to_string()).collect();
    let (count, all) = (dropped().count(), recorded.len());
    (count > 0).then(|| Warning {
        id: "TUI:droppedFrame",
        message: format!(
            "In {count} of the {all} frames of `rf` a transmit is all zeros: {}{}. {effect} Check the \
             scanner's transfers, and that the recording was written whole.",
            names.join(", "),
            if count > NAMED { " and more" } else { "" }
        ),
    })
}
