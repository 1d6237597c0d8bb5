//! Notices an image that is 0 because none of its pixels is in the record.

use crate::backend::{Delays, Scene, ViewId};
use crate::error::{G, Result, Warning};

/// The warning, if the image's table sends no round trip into the record. It is judged tile by tile.
pub fn check_record(scene: &Scene, backend: &mut dyn Delays) -> Result<Option<Warning>> {
    let join = |all: Option<[i32; 2]>, &[low, high]: &[i32; 2]| match all {
        _ if low > high => all,
        Some([least, most]) => Some([least.min(low), most.max(high)]),
        None => Some([low, high]),
    };
    let mut trips = None;
    for tile in 0..scene.view(ViewId::Image).tiles.count() {
        let spans = backend.delay_spans(tile)?;
        let out = scene.traces.shots.iter().map(|shot| &spans[shot.source as usize]).fold(None, join);
        let (Some(out), Some(back)) = (out, spans[..scene.elements.len()].iter().fold(None, join)) else { continue };
        let trip = [0, 1].map(|end| out[end] + back[end]);
        if trip[1] >= 0 && trip[0] <= scene.last_delay() as i32 {
            return Ok(None);
        }
        trips = join(trips, &trip);
    }
    let sampling = &scene.plan.sampling;
    let seconds = |delay: i32| {
        G(sampling.start_s + f64::from(delay) / f64::from(scene.delay_scale.per_period) / sampling.center_hz)
    };
    let message = match trips {
        Some([first, last]) => format!(
            "The image is 0: its pixels' echoes arrive from {} to {} s, and the record runs from {} to {} s. Check `medium_z`, \
             `start_time` and `sampling_frequency`.",
            seconds(first),
            seconds(last),
            G(sampling.start_s),
            G(sampling.start_s + (sampling.samples - 1) as f64 / sampling.rate_hz)
        ),
        None => {
            "The image is 0: no pixel is both reached by a transmit and heard by an element. Check that the pixels \
                 lie in front of the array, and `acceptance_angle` or `weights`."
                .into()
        }
    };
    Ok(Some(Warning { id: "TUI:outsideRecord", message }))
}
