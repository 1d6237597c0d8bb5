//! Measures the delay that is left along the inner face, from the correlations between channels in the brain's echoes.
//!
//! Speckle that is in focus is alike in neighbouring receivers. Where one of them is late, so is the stretch of the face
//! that its ray crosses, for every ray that crosses there.

pub(super) mod coherence;
mod correction;
mod neighbours;

use coherence::Coherence;
use correction::correct;

use super::grid::SearchGrid;
use super::quality::speckle;
use crate::backend::{Aberration, Column, Correlations, Ramp, Screen, ViewId};
use crate::delays::Origin;
use crate::delays::layers::Layers;
use crate::error::Result;
use crate::model::{Bone, Doubt, Grid, Plan, Skull};
use crate::numerics::{Polyline, bilinear, pairs, quantile, span};

/// The brain is imaged in this many rows, a wavelength apart, and in columns that are a wavelength apart too.
const ROWS: usize = 32;
/// Over an area, this many columns each way are enough.
const AREA_COLUMNS: usize = 6;
/// Rounds of correlating and correcting.
const ROUNDS: i32 = 14;
/// A receiver is first compared with this share of the array on each side, and with so much more in each round. Near
/// receivers are alike even when the focus is poor, and far ones see the slow errors.
const FIRST_REACH: f64 = 0.04;
const GROWTH: f64 = 1.4;
/// A delay that raises the coherence by less than this share is mostly noise, and is scaled down, to a tenth at most.
const WORTHWHILE: f64 = 0.04;

pub struct Refiner {
    bone: Bone,
    /// Its depths count from one that suits the frame.
    pub grid: SearchGrid,
    /// Where the delay is measured.
    knots: SearchGrid,
    pub screen: Screen,
    wavelength_m: f64,
    center_hz: f64,
    skin_m: f64,
    /// The depth at which the record ends, if there were no bone.
    recorded_m: f64,
}

/// One frame that is being refined.
struct Refinement<'a, 'l> {
    refiner: &'a Refiner,
    layers: &'a mut Layers<'l>,
    slot: usize,
    backend: &'a mut dyn Aberration,
    /// Those of the brain's view.
    columns: Vec<Column>,
    /// A delay at each knot that is known beforehand.
    wedge_s: Vec<f64>,
}

impl Refiner {
    /// The half-angle of its Tukey window, in the skin.
    pub const ANGLE_RAD: f64 = 0.7;

    pub fn of(plan: &Plan) -> Result<Option<Self>> {
        let refines = plan.medium.refines() && !plan.needs_surfaces;
        let Some(bone) = plan.medium.bone.clone().filter(|_| refines) else { return Ok(None) };
        let (knots, wavelength_m, skin_m) = (SearchGrid::under(plan)?, plan.wavelength_m(), plan.deepest_skin_m());
        let [x_m, y_m] = knots.axes_m().map(|axis_m| {
            let stride = if knots.is_area() { axis_m.len().div_ceil(AREA_COLUMNS).max(2) } else { 2 };
            let first = if knots.is_area() { (axis_m.len() - 1) % stride / 2 } else { 0 };
            axis_m[first..].iter().copied().step_by(stride).collect()
        });
        let (bins, binned) = neighbours::bin_receivers(plan, knots.is_area());
        Ok(Some(Self {
            grid: SearchGrid {
                slice: Grid { x_m, z_m: (0..ROWS).map(|row| row as f64 * wavelength_m).collect() },
                y_m,
            },
            recorded_m: plan.deepest_recorded_m(),
            screen: Screen { knots: knots.counts(), rows: ROWS, bins, binned },
            center_hz: plan.sampling.center_hz,
            bone,
            knots,
            wavelength_m,
            skin_m,
        }))
    }

    /// About how far under the bone it images.
    pub fn reach_m(plan: &Plan) -> f64 {
        if plan.medium.refines() { 2.0 * ROWS as f64 * plan.wavelength_m() } else { 0.0 }
    }

    /// Gives the skull of the frame in `slot` its delay, and an inner face if that is hidden.
    pub fn refine(
        &self,
        skull: &mut Skull,
        layers: &mut Layers,
        slot: usize,
        backend: &mut dyn Aberration,
    ) -> Result<()> {
        if skull.placed().next() != Some(true) {
            return Ok(());
        }
        self.resample(skull);
        let (mut whole, wedge_s) = self.with_inner_face(skull);
        layers.set_skull(&self.bone, &whole);
        let columns = layers.columns(&self.grid.slice, Origin::Depth(self.top_m(&whole)))?;
        match (Refinement { refiner: self, layers, slot, backend, columns, wedge_s }).measure()? {
            Ok(delay_s) => whole.delay_s = pairs(&whole.x_m, &whole.y_m).map(self.between_knots(delay_s)).collect(),
            Err(doubt) => whole.add_doubt(doubt),
        }
        *skull = whole;
        Ok(())
    }

    /// The value at any `[x, y]`, from those at the knots.
    fn between_knots(&self, values: Vec<f64>) -> impl Fn([f64; 2]) -> f64 {
        let line = Polyline { x: self.knots.slice.x_m.clone(), z: values };
        move |place_m| {
            if self.knots.is_area() {
                bilinear(self.knots.axes_m(), |k| line.z[k], place_m)
            } else {
                line.at(place_m[0])
            }
        }
    }

    /// Puts a hidden inner face at the user's thickness, or else at the estimate. Speckle shows no tilt, so where the two
    /// agree, the estimate's tilt is kept as a delay at each knot.
    fn with_inner_face(&self, skull: &Skull) -> (Skull, Vec<f64>) {
        let (mut whole, mut wedge_s) = (skull.clone(), vec![0.0; self.knots.columns()]);
        if skull.placed().nth(1) != Some(false) {
            return (whole, wedge_s);
        }
        let outer = pairs(&skull.x_m, &skull.y_m).zip(&skull.z_m[0]);
        if let Some(thickness_m) = self.bone.assumed_thickness_m {
            whole.z_m[1] = outer.map(|(_, z_m)| z_m + thickness_m).collect();
            if let Some(wedge) = skull.estimate.filter(|wedge| wedge.agrees_with(thickness_m)) {
                let slowness_s_m = self.bone.speed_m_s.recip() - self.bone.brain_speed_m_s.recip();
                wedge_s = self.knots.places_m().map(|place_m| wedge.extra_m(place_m) * slowness_s_m).collect();
            }
        } else if let Some(wedge) = skull.estimate {
            whole.z_m[1] = outer.map(|(place_m, z_m)| z_m + wedge.thickness_m + wedge.extra_m(place_m)).collect();
        }
        (whole, wedge_s)
    }

    /// Supplied surfaces may have too few points to carry a delay, so those across the array give way to the knots.
    fn resample(&self, skull: &mut Skull) {
        let (old_m, knots_m) = (skull.axes_m(), self.knots.axes_m());
        if old_m == knots_m {
            return;
        }
        let [x_m, y_m] = [0, 1].map(|axis| -> Vec<f64> {
            let ([left, right], gap_m, old_m) = (span(knots_m[axis]), self.wavelength_m / 4.0, old_m[axis].iter());
            if knots_m[axis].len() < 2 {
                return old_m.copied().collect();
            }
            let (before, after) =
                (old_m.clone().filter(|&&at_m| at_m < left - gap_m), old_m.filter(|&&at_m| at_m > right + gap_m));
            before.chain(knots_m[axis]).chain(after).copied().collect()
        });
        let points = pairs(&x_m, &y_m).count();
        let face = |surface: usize| -> (Vec<f64>, Vec<bool>) {
            let slices_m = if y_m.is_empty() { &[0.0] } else { &y_m[..] };
            let is_seen = |place_m| bilinear(old_m, |k| skull.measured[surface][k].into(), place_m) >= 0.5;
            let z_m = skull.face(surface).map_or_else(|| vec![f64::NAN; points], |sheet| sheet.on(&x_m, slices_m));
            (z_m, pairs(&x_m, &y_m).map(is_seen).collect())
        };
        (skull.z_m, skull.measured) = (0..skull.measured.len()).map(face).unzip();
        (skull.x_m, skull.y_m, skull.delay_s) = (x_m, y_m, vec![0.0; points]);
    }

    /// Where its grid starts: past the scalp's reverberation, if the record reaches that far.
    fn top_m(&self, skull: &Skull) -> f64 {
        let is_across = |place_m: [f64; 2]| {
            let mut axes = self.knots.axes_m().into_iter().zip(place_m).filter(|(axis_m, _)| axis_m.len() > 1);
            axes.all(|(axis_m, at_m)| (axis_m[0]..=axis_m[axis_m.len() - 1]).contains(&at_m))
        };
        let depth_m = |z_m: &Vec<f64>| {
            let across = pairs(&skull.x_m, &skull.y_m).zip(z_m).filter(|(place_m, _)| is_across(*place_m));
            quantile(across.map(|(_, &z_m)| z_m), 0.9)
        };
        let outer_m = depth_m(&skull.z_m[0]);
        let inner_m = skull.z_m.iter().map(depth_m).fold(outer_m, f64::max);
        let quiet_m = inner_m + (outer_m - self.skin_m) + 4.0 * self.wavelength_m;
        quiet_m.min(self.recorded_m - self.grid.slice.z_m[ROWS - 1]).max(inner_m + 4.0 * self.wavelength_m)
    }
}

impl Refinement<'_, '_> {
    /// Finds where each ray crosses the inner face: a delay that grows along an axis shows that in the times.
    fn find_crossings(&mut self) -> Result<()> {
        /// Periods of delay to a knot.
        const RAMP: f64 = 0.125;
        let Refiner { knots, screen, center_hz, .. } = self.refiner;
        let layering = self.layers.send(self.backend)?;
        self.backend.find_crossings(&self.columns, &layering, None)?;
        let seconds_per_knot = RAMP / center_hz;
        for (axis, knots_m) in knots.axes_m().into_iter().enumerate().take(screen.axes()) {
            self.layers
                .set_delay(|place_m| (place_m[axis] - knots_m[0]) / (knots_m[1] - knots_m[0]) * seconds_per_knot);
            let (layering, ramp) =
                (self.layers.send(self.backend)?, Ramp { axis, seconds_per_knot: seconds_per_knot as f32 });
            self.backend.find_crossings(&self.columns, &layering, Some(ramp))?;
        }
        Ok(())
    }

    /// Images the brain with a delay, and compares each receiver with those within a share of the array of it.
    fn correlate(&mut self, periods: &[f64], reach: f64) -> Result<Correlations> {
        self.layers.set_delay(self.refiner.between_knots(self.delay_s(periods)));
        let layering = self.layers.send(self.backend)?;
        self.backend.make_table(ViewId::Brain, &self.columns, &layering)?;
        self.backend.correlate(self.slot, self.refiner.screen.reach(reach))
    }

    /// The whole delay at each knot, of which some `periods` were measured.
    fn delay_s(&self, periods: &[f64]) -> Vec<f64> {
        periods.iter().zip(&self.wedge_s).map(|(periods, wedge_s)| periods / self.refiner.center_hz + wedge_s).collect()
    }

    /// That delay, or the doubt if the brain's echoes do not bear one out.
    fn measure(&mut self) -> Result<std::result::Result<Vec<f64>, Doubt>> {
        self.find_crossings()?;
        let Refiner { knots, screen, .. } = self.refiner;
        let reach = |round: i32| (FIRST_REACH * GROWTH.powi(round)).min(1.0);
        let mut periods = vec![0.0; knots.columns()];
        let first = self.correlate(&periods, reach(0))?;
        let before = Coherence::of(screen, &first);
        correct(screen, first.products, &mut periods);
        for round in 1..ROUNDS {
            correct(screen, self.correlate(&periods, reach(round))?.products, &mut periods);
        }
        let after = Coherence::of(screen, &self.correlate(&periods, 0.0)?);
        let share = ((after.mean / before.mean - 1.0) / WORTHWHILE).clamp(0.1, 1.0);
        periods.iter_mut().for_each(|periods| *periods *= share);
        Ok(speckle::doubt(&before, &after, knots.is_area()).map_or_else(|| Ok(self.delay_s(&periods)), Err))
    }
}
