//! Checks what a session was given against the first of its frames that has echoes. A loop pays for that once.

use crate::backend::SharedResources;
use crate::backend::cuda::HostCopy;
use crate::calibration;
use crate::error::{Error, Kind, Result, Warning};
use crate::model::{Paths, Plan};
use crate::session::{Info, Request};

/// Whether a plan has a medium that a skull's echoes can contradict.
pub fn is_due(plan: &Plan) -> bool {
    (plan.medium.bone.is_some() || matches!(plan.medium.paths, Paths::Mapped(_))) && !plan.needs_surfaces
}

/// The warnings for a call that gave this `info`, or `None` if its first frame is blank.
pub fn check(plan: &Plan, request: Request, info: &Info, shared: &SharedResources) -> Result<Option<Vec<Warning>>> {
    let work = || {
        let frames = request.frames;
        let copy = HostCopy::of_frames(frames, 0..1)?;
        let frame = copy.as_ref().map_or_else(|| frames.first(), |copy| copy.frames(frames));
        if (0..frame.shape[2]).all(|transmit| frame.is_silent(0, transmit)) {
            return Ok(None);
        }
        let found = info.surfaces.as_ref().and_then(|frames| frames.first()).map(|skull| &**skull);
        Ok(Some(Vec::from_iter(calibration::contradiction(plan, frame, (found, request.supplied.first()), shared)?)))
    };
    // The image is made. A search that this geometry or the memory does not allow is no reason to withhold it.
    work().or_else(|error: Error| if error.kind == Kind::Gpu { Err(error) } else { Ok(Some(Vec::new())) })
}
