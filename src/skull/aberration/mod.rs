//! Measures the aberration that the bone's faces leave, as delay screens within the bone.
//!
//! Each of the `rounds` images the brain through the screens so far, takes its brightest peaks as guide `stars`, and fits the
//! `screens` to their echoes, in ever finer detail. The `guide` is tissue or flow. A part of its echoes is held out, and
//! the screens are kept only with the `proof` of those.

mod guide;
mod proof;
mod rounds;
mod screens;
mod stars;

use guide::Observer;
pub use guide::{FlowFrames, Guide, Part};
use rounds::Rounds;

use super::brain::Depths;
use super::grid::SearchGrid;
use super::quality::ends;
use crate::backend::{Aberration, Resources};
use crate::delays::layers::Layers;
use crate::error::Result;
use crate::model::{Bone, Doubt, Grid, Plan, Refine, Skull};
use crate::numerics::{bilinear, pairs, span};

/// The brain is imaged in this many rows, so many wavelengths apart. If the record is short, it keeps this many wavelengths
/// of them before it keeps clear of the reverberation.
const ROWS: usize = 76;
const ROW_SPACING: f64 = 0.67;
const LEAST_DEPTH: f64 = 32.0;
/// Its columns are as many wavelengths apart as this over the array's width in wavelengths, and one at least. That is 0.7
/// of the focus's width at the depth of the grid's middle.
const COLUMN_SPACING: f64 = 32.0;
/// They span this many wavelengths under a small array, and there are so many at most along a line. Over an area, a few
/// each way have enough speckle, but vessels may lie anywhere.
const LEAST_WIDTH: f64 = 27.0;
const LINE_COLUMNS: usize = 128;
const TISSUE_COLUMNS: usize = 9;
const FLOW_COLUMNS: usize = 20;
/// What the tilt of the screens counts for where the inner face was not seen, beside where it was.
const UNSEEN: f64 = 0.03;

pub struct Refiner {
    bone: Bone,
    bone_wavelength_m: f64,
    /// Its depths count from one that suits the frame.
    pub grid: SearchGrid,
    /// Where the screens have their values.
    knots: SearchGrid,
    /// Where each element lies among those.
    elements: Vec<[f32; 2]>,
}

impl Refiner {
    /// For a plan that may refine, in calls that search or in those that do not.
    pub fn of(plan: &Plan, searches: bool) -> Result<Option<Self>> {
        let bone = plan.medium.bone.clone().filter(|bone| bone.may_refine(searches) && !plan.needs_surfaces);
        let Some(bone) = bone else { return Ok(None) };
        let (knots, wavelength_m) = (SearchGrid::under(plan)?, plan.wavelength_m());
        let most = match (knots.is_area(), plan.product.is_flow()) {
            (false, _) => LINE_COLUMNS,
            (true, false) => TISSUE_COLUMNS,
            (true, true) => FLOW_COLUMNS,
        };
        let [x_m, y_m] = [0, 1].map(|axis| {
            let &[first_m, .., last_m] = knots.axes_m()[axis] else { return knots.axes_m()[axis].into() };
            let width = (last_m - first_m) / wavelength_m;
            let step = (COLUMN_SPACING / width).max(1.0);
            let count = ((width.max(LEAST_WIDTH) / step) as usize + 1).min(most);
            let aside = |k: usize| (k as f64 - (count - 1) as f64 / 2.0) * step * wavelength_m;
            Vec::from_iter((0..count).map(|k| knots.middle_m()[axis] + aside(k)))
        });
        let among_knots = |element: usize| {
            [0, 1].map(|axis| match *knots.axes_m()[axis] {
                [first_m, next_m, ..] => ((plan.element_m(element)[axis] - first_m) / (next_m - first_m)) as f32,
                _ => 0.0,
            })
        };
        let z_m = (0..ROWS).map(|row| row as f64 * ROW_SPACING * wavelength_m).collect();
        let elements = (0..plan.probe.elements()).map(among_knots).collect();
        let bone_wavelength_m = bone.speed_m_s / plan.sampling.center_hz;
        Ok(Some(Self { bone, bone_wavelength_m, grid: SearchGrid { slice: Grid { x_m, z_m }, y_m }, knots, elements }))
    }

    /// Whether a skull is to be refined, which was found in its frame or else supplied.
    pub fn wants(&self, skull: &Skull, was_searched: bool) -> bool {
        // No screen can mend a tilt that the array is too small to see.
        let is_of_inner =
            |doubt: &Doubt| doubt.first_surface() == Some(1) && !matches!(doubt, Doubt::SmallArray { .. });
        let is_unsure = || {
            skull.found().any(|found| !found)
                || skull.doubts.iter().any(is_of_inner)
                || ends::are_guessed(skull, self.bone_wavelength_m)
        };
        let is_due = self.bone.may_refine(was_searched) && (self.bone.refine == Refine::Always || is_unsure());
        is_due && skull.placed().next() == Some(true) && !skull.has_delay()
    }

    /// Gives a skull its screens, if the guide's echoes bear them out, and says so. It may then have one of the `rivals`
    /// as its inner face.
    pub fn refine(
        &self,
        (plan, resources): (&Plan, &Resources),
        (skull, rivals): (&mut Skull, &[Vec<f64>]),
        guide: Guide,
        layers: &mut Layers,
        backend: &mut dyn Aberration,
    ) -> Result<bool> {
        self.complete(skull, plan.wavelength_m());
        let Depths { top_m, quiet_m, bottom_m } = Depths::of(plan, &self.knots, skull);
        let top_m = quiet_m.min(bottom_m - LEAST_DEPTH * plan.wavelength_m()).max(top_m);
        let (Self { bone, grid, knots, elements, .. }, center_hz) = (self, plan.sampling.center_hz);
        let columns = Vec::new();
        let mut rounds = Rounds {
            observer: Observer { guide, layers, backend, resources, grid, top_m, columns, knots, elements, center_hz },
            bone,
            anchors: self.anchors(skull),
            knots_per_wavelength: plan.wavelength_m() / (knots.slice.x_m[1] - knots.slice.x_m[0]),
        };
        let with_inner =
            |inner_m: &Vec<f64>| Skull { z_m: vec![skull.z_m[0].clone(), inner_m.clone()], ..skull.clone() };
        let starts = [skull.clone()].into_iter().chain(rivals.iter().map(with_inner)).collect();
        let Some((mut refined, screens_s)) = rounds.run(starts)? else { return Ok(false) };

        let at_points = |delays_s: Vec<f64>| {
            Vec::from_iter(pairs(&skull.x_m, &skull.y_m).map(|at_m| bilinear(knots.axes_m(), |k| delays_s[k], at_m)))
        };
        refined.screens_s = screens_s.into_iter().map(at_points).collect();
        refined.delay_s = refined.screens_s.remove(0);
        *skull = refined;
        Ok(true)
    }

    /// What each knot counts for in the screens' tilt. Where the deepest face was seen, its place is known.
    fn anchors(&self, skull: &Skull) -> Vec<f64> {
        let seen = skull.measured.last().expect("a skull has a face");
        self.knots.places_m().map(|at_m| UNSEEN + bilinear(skull.axes_m(), |k| seen[k].into(), at_m)).collect()
    }

    /// Supplied surfaces may have too few points to carry a delay, so those across the array give way to the knots. A
    /// missing inner face is put at the user's thickness.
    fn complete(&self, skull: &mut Skull, wavelength_m: f64) {
        let (old_m, knots_m) = (skull.axes_m(), self.knots.axes_m());
        if old_m != knots_m {
            let [x_m, y_m] = [0, 1].map(|axis| -> Vec<f64> {
                let ([left, right], gap_m, old_m) = (span(knots_m[axis]), wavelength_m / 4.0, old_m[axis].iter());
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
        if let Some(thickness_m) = self.bone.assumed_thickness_m.filter(|_| skull.placed().nth(1) == Some(false)) {
            skull.z_m[1] = skull.z_m[0].iter().map(|z_m| z_m + thickness_m).collect();
        }
    }
}
