//! Finds the bone's surfaces in one frame, on grids of the search's own.
//!
//! Each grid's `band` is imaged as a `picture`, in which a `ridge` is traced and then `fit`, over an area as a
//! `patchwork`. `outer` and `inner` know what else makes a ridge, and this file weighs what they find.

mod band;
mod fit;
mod hidden;
mod inner;
mod lighting;
mod lobes;
mod outer;
mod patchwork;
mod picture;
mod ridge;
mod rim;
mod scalp;
mod smooth;

use band::Band;
use fit::Face;
use inner::Inner;
use lighting::Lighting;
use lobes::Lobes;
use outer::Outer;
use picture::Picture;
use rim::Rim;
use scalp::Scalp;

use super::grid::SearchGrid;
use crate::backend::{Layering, Summation, ViewId};
use crate::delays::layers::{Layers, Origin};
use crate::error::Result;
use crate::model::{Bone, Doubt, Plan, Skull, Wedge};
use crate::numerics::{Sheet, span};

/// The share of its own echo that a ridge's second face must have, to overrule a brighter ridge.
const CLEAR: f64 = 0.15;
/// By how many wavelengths a model may miss a face, rms.
const MISFIT: f64 = 0.2;
/// The least Fresnel number of an array at the deepest face: its width squared, over that of the first Fresnel zone.
const FRESNEL: f64 = 3.5;
/// The most that a bone's thickness changes over an area, for each metre along it.
const TAPER: f64 = 0.6;

pub struct Search {
    bone: Bone,
    /// Depths.
    outer: Band,
    /// Depths under the outer surface.
    inner: Option<Band>,
    scalp: Scalp,
    lighting: Lighting,
    lobes: Lobes,
    rim: Option<Rim>,
    center_hz: f64,
    matrix_width_m: Option<f64>,
}

/// One way to read a frame: a ridge as the outer face, and what then lies under it.
struct Reading<'a> {
    outer: &'a Face,
    outer_m: Vec<f64>,
    /// With its depths.
    inner: Option<(Face, Vec<f64>)>,
    /// What speaks against the inner face.
    doubt: Option<Doubt>,
    estimate: Option<Wedge>,
}

impl Reading<'_> {
    /// The inner face and its depths, if it was found.
    fn second_face(&self) -> Option<&(Face, Vec<f64>)> {
        self.inner.as_ref().filter(|(face, _)| face.is_found())
    }

    fn has_second_face(&self) -> bool {
        self.second_face().is_some()
    }

    /// Whether it is good enough to overrule a brighter ridge.
    fn is_clear(&self) -> bool {
        let is_strong = |(face, _): &(Face, _)| face.strength() > CLEAR * self.outer.strength();
        self.doubt.is_none() && self.second_face().is_some_and(is_strong)
    }
}

/// The bone's ranges of depth and thickness, less what lies beyond the record's end. Each keeps its start.
fn recorded_ranges_m(plan: &Plan, bone: &Bone) -> [[f64; 2]; 2] {
    let (deepest_m, skin_speed_m_s) = (plan.deepest_heard_m(), plan.medium.water_speed_m_s);
    let [depths_m, thicknesses_m] = plan.search_ranges_m(bone);
    let thickest_m = (deepest_m - depths_m[0]) * bone.speed_m_s / skin_speed_m_s;
    [(depths_m, deepest_m), (thicknesses_m, thickest_m)]
        .map(|([least, most], recorded)| [least, most.min(recorded).max(least)])
}

/// The lesser width of an array, unless it is one row.
fn matrix_width_m(plan: &Plan) -> Option<f64> {
    let [across_m, along_m] = plan.array_spans_m().map(|[low, high]| high - low);
    (along_m >= plan.wavelength_m()).then(|| across_m.min(along_m))
}

impl Search {
    /// The half-angle of the outer search's Hann window, in the skin.
    pub const OUTER_ANGLE_RAD: f64 = 0.7;
    /// That of the inner search's, in the bone. A ray that grazes the outer surface arrives with the outer echo.
    pub const INNER_ANGLE_RAD: f64 = 1.4;

    /// The search for a plan's bone, if it has one and frames to search.
    pub fn of(plan: &Plan) -> Result<Option<Self>> {
        let Some(bone) = plan.medium.bone.clone().filter(|_| !plan.needs_surfaces) else { return Ok(None) };
        plan.expect_search_ranges(&bone)?;
        let (grid, [depths_m, thicknesses_m]) = (SearchGrid::under(plan)?, recorded_ranges_m(plan, &bone));
        let scalp = Scalp::of(plan, &grid);
        let band =
            |range_m, seen_m, speed_m_s| Band::new(grid.clone(), range_m, seen_m, speed_m_s, plan.sampling.center_hz);
        Ok(Some(Self {
            outer: band(depths_m, [span(&scalp.top_m)[0], plan.deepest_heard_m()], scalp.speed_m_s)?,
            inner: (bone.surfaces == 2).then(|| band(thicknesses_m, [0.0; 2], bone.speed_m_s)).transpose()?,
            scalp,
            lighting: Lighting::of(plan, &grid, bone.model),
            lobes: Lobes::of(plan, &grid),
            rim: Rim::of(plan, &grid, bone.speed_m_s),
            center_hz: plan.sampling.center_hz,
            matrix_width_m: matrix_width_m(plan),
            bone,
        }))
    }

    /// The depth under which no search of this plan goes.
    pub fn deepest_m(plan: &Plan) -> Option<f64> {
        let [depths_m, thicknesses_m] = recorded_ranges_m(plan, plan.medium.bone.as_ref()?);
        Some(depths_m[1] + thicknesses_m[1])
    }

    pub fn grids(&self) -> [Option<&SearchGrid>; 2] {
        [Some(&self.outer.grid), self.inner.as_ref().map(|band| &band.grid)]
    }

    pub fn pixels(&self) -> usize {
        self.grids().into_iter().flatten().map(SearchGrid::pixels).sum()
    }

    /// Makes the one table that does not depend on the frame.
    pub fn prepare(&self, layers: &Layers, layering: &Layering, backend: &mut dyn Summation) -> Result<()> {
        backend.make_table(ViewId::Outer, &layers.columns(&self.outer.grid.slice, Origin::Fixed)?, layering)
    }

    /// Searches the frame in `slot`. It puts an outer surface into `layers` to search for the inner one.
    pub fn find(&self, layers: &mut Layers, slot: usize, backend: &mut dyn Summation) -> Result<Skull> {
        let picture = Picture::new(&self.outer.grid, backend.image_search_grid(ViewId::Outer, slot)?)?;
        let above = Outer { band: &self.outer, scalp: &self.scalp, picture };
        let (ridges, rings) = above.ridges();
        let mut skull = self.nothing();
        skull.doubts.extend(rings.then_some(Doubt::LensRings));
        let [brightest, rivals @ ..] = &ridges[..] else { unreachable!("there is a best ridge in any picture") };
        if !brightest.is_found() {
            skull.confidence[0] = brightest.confidence;
            skull.doubts.extend(self.lobes.doubt(&skull.z_m[0]));
            return Ok(skull);
        }

        // Bone hides what is under it. So of the ridges that have a second face, the deepest is the likeliest.
        let mut reading = self.read(&above, brightest, layers, slot, backend)?;
        let mut rival_m = above.outshone_from(brightest);
        for rival in rivals {
            let is_deeper = rival.depth_m() > reading.outer.depth_m();
            if is_deeper || !reading.has_second_face() {
                let other = self.read(&above, rival, layers, slot, backend)?;
                // Close under the probe, an inner face shows brighter than the outer one only because it is deeper.
                let is_loudest = above.loudness(rival) > above.loudness(brightest);
                if other.is_clear() && (is_deeper || is_loudest) {
                    (reading, rival_m) = (other, rival_m.or((!is_loudest).then(|| brightest.depth_m())));
                } else if !reading.has_second_face() {
                    rival_m.get_or_insert(rival.depth_m());
                }
            }
        }
        let depth_m = reading.outer.depth_m();
        if self.inner.is_some() && !reading.has_second_face() && !above.casts_shadow(reading.outer) {
            skull.doubts.extend(self.lobes.doubt(&reading.outer_m).into_iter().chain([Doubt::SoftTissue { depth_m }]));
            return Ok(skull);
        }
        record(&reading, &mut skull);
        let (outer_doubt, told) =
            (rival_m.map(|rival_m| Doubt::RivalOuter { depth_m, rival_m }), std::mem::take(&mut skull.doubts));
        told.into_iter()
            .chain(self.lobes.doubt(&reading.outer_m))
            .chain(outer_doubt)
            .chain(reading.doubt)
            .chain(self.lighting.doubt(&skull))
            .chain(self.misfit(&reading))
            .chain(self.smallness(&reading).or_else(|| self.rim.as_ref()?.doubt(&skull, &self.outer.grid, &self.scalp)))
            .chain(self.swerve(&reading))
            .for_each(|doubt| skull.add_doubt(doubt));
        Ok(skull)
    }

    /// A parabola hides the ripple of a real inner face.
    fn misfit(&self, reading @ Reading { outer, outer_m, .. }: &Reading) -> Option<Doubt> {
        let rms = |face: &Face, off_m: &dyn Fn(usize) -> f64| {
            (face.seen().map(|k| (face.z_m[k] - off_m(k)).powi(2)).sum::<f64>() / face.seen().count() as f64).sqrt()
        };
        let found = reading.second_face().into_iter();
        let misfit_m =
            found.map(|(face, z_m)| rms(face, &|k| z_m[k] - outer_m[k])).fold(rms(outer, &|k| outer_m[k]), f64::max);
        (misfit_m > MISFIT * self.scalp.speed_m_s / self.center_hz).then_some(Doubt::NoParabola { misfit_m })
    }

    /// A matrix that spans few Fresnel zones gets a face's slope wrong, or takes it for 0 if it is searched as a row.
    fn smallness(&self, reading @ Reading { outer, outer_m, .. }: &Reading) -> Option<Doubt> {
        let width_m = self.matrix_width_m?;
        let thickness_m = reading.second_face().map_or(0.0, |(face, _)| face.depth_m());
        let spread = outer.typical(|k| self.scalp.spread_at(k, outer_m[k])) + thickness_m * self.bone.speed_m_s;
        let needed_m = (FRESNEL * spread / self.center_hz).sqrt();
        (width_m < needed_m).then_some(Doubt::SmallArray { width_m, needed_m })
    }

    /// Over an area, a fit whose edge has followed a stray echo swings far out beyond it.
    fn swerve(&self, reading @ Reading { outer_m, .. }: &Reading) -> Option<Doubt> {
        let grid = &self.outer.grid;
        let (_, inner_m) = reading.second_face().filter(|_| grid.is_area())?;
        let ([x_m, y_m], [width, _]) = (grid.axes_m(), grid.counts());
        let change_m = |a: usize, b: usize| (inner_m[b] - outer_m[b] - inner_m[a] + outer_m[a]).abs();
        let is_steep = |k: usize| {
            (!k.is_multiple_of(width) && change_m(k - 1, k) > TAPER * (x_m[1] - x_m[0]))
                || (k >= width && change_m(k - width, k) > TAPER * (y_m[1] - y_m[0]))
        };
        (0..grid.columns()).any(is_steep).then_some(Doubt::Swerve)
    }

    fn nothing(&self) -> Skull {
        let (grid, count) = (&self.outer.grid, self.bone.surfaces);
        let (x_m, z_m) = (grid.slice.x_m.clone(), vec![vec![f64::NAN; grid.columns()]; count]);
        Skull::new(x_m, grid.y_m.clone(), z_m)
    }

    fn read<'f>(
        &self,
        above: &Outer,
        outer: &'f Face,
        layers: &mut Layers,
        slot: usize,
        backend: &mut dyn Summation,
    ) -> Result<Reading<'f>> {
        let outer_m = outer.modelled(self.bone.model, &above.picture, None);
        let Some(band) = &self.inner else {
            return Ok(Reading { outer, outer_m, inner: None, doubt: None, estimate: None });
        };
        let [x_m, y_m] = band.grid.axes_m();
        layers.set_half_space(&self.bone, Sheet::through(x_m, y_m, &outer_m).expect("a found surface has depths"));
        let layering = layers.send(backend)?;
        backend.make_table(ViewId::Inner, &layers.columns(&band.grid.slice, Origin::LastSurface)?, &layering)?;
        let picture = Picture::new(&band.grid, backend.image_search_grid(ViewId::Inner, slot)?)?;
        let inner = Inner { band, picture, above, outer, outer_m: &outer_m, bone: &self.bone };
        let (face, doubt) = inner.find();
        let inner_m = face.modelled(self.bone.model, &inner.picture, Some(&outer_m));
        let estimate = (doubt == Some(Doubt::Porous) && !face.is_found()).then(|| inner.estimate()).flatten();
        Ok(Reading { outer, inner: Some((face, inner_m)), outer_m, doubt, estimate })
    }
}

fn record(Reading { outer, outer_m, inner, estimate, .. }: &Reading, skull: &mut Skull) {
    skull.estimate = *estimate;
    let inner = inner.as_ref().map(|(face, z_m)| (face, z_m));
    for (surface, (face, z_m)) in [(*outer, outer_m)].into_iter().chain(inner).enumerate() {
        skull.confidence[surface] = face.confidence;
        if face.is_found() {
            skull.z_m[surface].clone_from(z_m);
            face.seen().for_each(|column| skull.measured[surface][column] = true);
        }
    }
}
