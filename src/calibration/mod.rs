//! Measures the speeds of the scalp and the bone, and judges a medium and its correction, from one frame and with no ground truth.
//!
//! Surfaces and images come from sessions of their own on the plan's back end. Arrival times are read on the host.

mod arrivals;
mod check;
mod head_wave;
mod map;
mod medium;
mod moveout;
mod peak;
mod reflection;
mod speed;
mod subject;

pub use check::{Check, check};
pub use head_wave::head_wave_speed;
pub use medium::contradiction;
pub use speed::{Calibration, Method, USUAL_SPEED_M_S, calibrate};
pub use subject::Subject;

use crate::error::Result;
use crate::memory;
use crate::model::{ChannelData, Numbers};
use crate::session::Session;

impl Session {
    /// Measures the speeds of the bone and the scalp in the first frame of RF, or of IQ with its `quadrature`. The plan needs a bone, of any
    /// speed, and is not changed. `anisotropy` is the speed along the bone over that across it, if that is known.
    pub fn calibrate(
        &mut self,
        rf: Numbers,
        quadrature: Option<Numbers>,
        anisotropy: Option<f64>,
    ) -> Result<Calibration> {
        self.measure(rf, quadrature, |subject| calibrate(subject, anisotropy, true))
    }

    /// Judges from the first frame whether the plan's bone makes the brain's echoes more coherent.
    pub fn check(&mut self, rf: Numbers, quadrature: Option<Numbers>) -> Result<Check> {
        self.measure(rf, quadrature, check)
    }

    fn measure<T>(
        &mut self,
        rf: Numbers,
        quadrature: Option<Numbers>,
        work: impl FnOnce(Subject) -> Result<T>,
    ) -> Result<T> {
        self.with_request(ChannelData::on_host(&[rf.count(), 1], rf, quadrature)?, false, |session, request| {
            let subject = Subject::new(session.plan(), *request.frames, request.supplied.first(), session.shared())?;
            work(subject).map_err(memory::with_mend)
        })
    }
}
