//! The times at which a simulation's things have a place.

/// A frame is one moment, or each of its firings is one. Those lie evenly about the frame's own time.
#[derive(Clone, Copy)]
pub struct Moments {
    pub frames: usize,
    pub per_frame: usize,
}

impl Moments {
    pub fn count(&self) -> usize {
        self.frames.saturating_mul(self.per_frame)
    }

    /// By what share of a frame a moment is later than its frame's time.
    pub fn late(&self, moment: usize) -> f64 {
        ((moment % self.per_frame) as f64 + 0.5) / self.per_frame as f64 - 0.5
    }

    /// The value at a moment of what has one in each frame. It changes at the gentler of its rates before and after that
    /// frame, so that a jump falls between two frames.
    pub fn at(&self, moment: usize, value: impl Fn(usize) -> f64) -> f64 {
        let frame = moment / self.per_frame;
        let befores = [frame.checked_sub(1), Some(frame)].into_iter().flatten().filter(|own| own + 1 < self.frames);
        let rate =
            befores.map(|own| value(own + 1) - value(own)).min_by(|one, other| one.abs().total_cmp(&other.abs()));
        value(frame) + rate.unwrap_or(0.0) * self.late(moment)
    }
}
