//! The one check of a plan, for every front end. It also works out what follows from the values that were given.

use super::ensemble::Ensemble;
use super::medium::Paths;
use super::plan::Plan;
use super::product::{Beamformer, Product};
use super::unit::{Unit, check_count, check_positions};
use super::{focus, lens};
use crate::error::{Index, Result, Warning, fail};
use crate::limits;

impl Plan {
    /// Refuses a plan that cannot be meant, and makes any other ready for a session. It is called once for a plan.
    pub(crate) fn settle(&mut self, warnings: &mut Vec<Warning>) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)?;
        self.probe.check()?;
        self.scan.check()?;
        self.settle_element_y(warnings)?;
        let (elements, is_volume) = (self.probe.elements(), self.is_volume());
        let speed_m_s = Unit::SPEED.check("water_sound_speed", self.medium.water_speed_m_s)?;
        self.sampling.check()?;
        self.transmits.check(elements)?;
        self.sampling.start_s += self.sequence.settle(self.transmits.count())?;
        self.sequence.is_focused =
            focus::is_focused(&self.transmits, &self.probe, &self.element_y_m, speed_m_s, self.sampling.center_hz);
        let waves = if self.sequence.has_waves(&self.transmits) { self.transmits.count() } else { 0 };
        limits::check(
            "pixels times elements and delayed transmits",
            self.scan.pixels() * (elements + waves),
            if is_volume { limits::VOLUME_ENTRIES } else { limits::TABLE_ENTRIES },
            "Use fewer pixels.",
        )?;
        // A volume refuses minimum variance at any size.
        self.beamformer.check(if is_volume { 0 } else { elements })?;
        self.keep.check(self.product, self.beamformer)?;
        self.weights.settle(&self.scan, elements, is_volume)?;
        self.check_minimum_variance()?;
        self.settle_medium(warnings)?;
        self.check_vector()?;
        if !self.product.is_flow()
            && (Ensemble { frame_rate_hz: None, fires_evenly: false, ..self.ensemble }) != Ensemble::default()
        {
            warnings.push(unused("`clutter_filter` and `ensemble_length` have", "`output_type` is not one of flow"));
        }
        Ok(())
    }

    /// The plan is for a plane if its pixels have no y, and its elements share theirs.
    fn settle_element_y(&mut self, warnings: &mut Vec<Warning>) -> Result<()> {
        if self.element_y_m.is_empty() {
            warnings.extend(self.probe.unplaced_rows());
            self.element_y_m = vec![0.0; self.probe.elements()];
        }
        check_positions("element_y", &self.element_y_m)?;
        check_count("element_y", self.element_y_m.len(), self.probe.elements(), "element of `element_x`")?;
        if !self.scan.has_y() && !self.is_matrix() {
            self.element_y_m.clear();
        }
        Ok(())
    }

    fn check_minimum_variance(&self) -> Result<()> {
        if !matches!(self.beamformer, Beamformer::MinimumVariance { .. }) {
            return Ok(());
        }
        if self.is_volume() {
            return refuse_in_volume("`beamformer` 'mv'", "Its subarrays run along a line: use 'cf' or 'dmas'");
        }
        // Capon's method would take a silent receiver for interference, and cancel the echo with it.
        for shot in self.sequence.wiring.iter().flat_map(|_| self.shots()) {
            let is_silent = |&element: &usize| shot.iter().all(|&part| self.sequence.channel(part, element).is_none());
            if let Some(element) = (0..self.probe.elements()).find(is_silent) {
                fail!(
                    Value,
                    "`beamformer` is 'mv', but by `receive_elements` element {} does not hear transmit {}; expected \
                     every element to hear each wave. Use another beamformer, or take a dead element out of `element_x`.",
                    Index(element),
                    Index(shot[0])
                );
            }
        }
        Ok(())
    }

    fn check_vector(&self) -> Result<()> {
        let (rival, mend) = match self.product {
            other if other != Product::Vector => return Ok(()),
            _ if self.medium.paths.are_given() => ("`processing_type` 3 has no rays", "Use type 2"),
            _ if self.beamformer != Beamformer::DelayAndSum => ("`beamformer` is not 'das'", "Remove that"),
            _ if !self.has_angles() => ("the transmits are not such waves", "Give their `transmit_delays`"),
            _ => return Ok(()),
        };
        fail!(
            Value,
            "`output_type` 'vector' compares the rays and the sums of 2 to {} plane or diverging waves, but {rival}. {mend}, or ask for 'velocity'.",
            limits::ANGLES
        )
    }

    fn settle_medium(&mut self, warnings: &mut Vec<Warning>) -> Result<()> {
        if self.medium.bone.take_if(|bone| bone.surfaces == 0).is_some() {
            warnings.push(unused("The bone's settings have", "`number_of_surfaces` is 0"));
        }
        match &self.medium.paths {
            Paths::Straight => {}
            Paths::Refracted => {
                self.medium.curved_face = lens::curved_face(self)?;
                self.medium.lens = self.medium.lens.take().map_or(Ok(None), |given| lens::laid(given, self))?;
                return self.medium.bone.as_mut().map_or(Ok(()), |bone| bone.settle());
            }
            Paths::Given(times) => self.check_times(&times.seconds)?,
            Paths::Mapped(_) if self.is_volume() => {
                return refuse_in_volume("`sound_speed_map`", "Give `surfaces` in type 2, or your own `travel_times`");
            }
            Paths::Mapped(_) => {}
        }
        if self.medium.lens.take().is_some() | self.medium.bone.take().is_some() {
            warnings
                .push(unused("The lens and the bone have", "`travel_times` or `sound_speed_map` gives the whole way"));
        }
        Ok(())
    }

    fn check_times(&self, seconds: &[f32]) -> Result<()> {
        check_count("travel_times", seconds.len(), self.scan.pixels() * self.probe.elements(), "pixel and element")?;
        Unit::TIME.check_each("travel_times", seconds)
    }
}

/// The error for `what`, which only a plane can have.
pub fn refuse_in_volume<T>(what: &str, mend: &str) -> Result<T> {
    fail!(Value, "{what} serves only a plane, but `element_y` or `medium_y` makes this call a volume. {mend}.")
}

fn unused(subject: &str, reason: &str) -> Warning {
    Warning::unused(&format!("{subject} no effect, because {reason}."))
}
