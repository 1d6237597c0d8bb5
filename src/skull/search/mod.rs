//! Finds the bone's surfaces in one frame, on grids of the search's own.
//!
//! Each grid's `band` is imaged as a `picture`, in which a `ridge` is traced and then `fit`, over an area as a
//! `patchwork`. `outer` and `inner` know what else makes a ridge, and measure it, and `hidden` places an inner face that none
//! shows. This file chooses among the ridges, and
//! asks `quality` what speaks against its choice.

pub(super) mod band;
pub(super) mod fit;
mod hidden;
pub(super) mod inner;
pub(super) mod outer;
mod patchwork;
mod picture;
pub(super) mod reading;
mod ridge;
pub(super) mod scalp;
mod smooth;
mod wedge;

use band::Band;
use fit::Face;
use inner::Inner;
use outer::Outer;
use picture::Picture;
use reading::Reading;
use scalp::Scalp;

use super::grid::SearchGrid;
use super::quality::checks::Checks;
use super::quality::{inner_echo, ringing, rivals, shadow};
use crate::backend::{Layering, Resources, Summation, ViewId};
use crate::delays::Origin;
use crate::delays::layers::Layers;
use crate::error::Result;
use crate::model::{Bone, Doubt, Plan, Skull};
use crate::numerics::{Sheet, span};

pub struct Search {
    bone: Bone,
    /// Depths.
    outer: Band,
    /// How much deeper it is searched again, if the default range has no bone and the record goes on.
    standoff_m: Option<f64>,
    /// Depths under the outer surface.
    inner: Option<Band>,
    scalp: Scalp,
    checks: Checks,
}

/// The back end's slot that a frame lies in, and the threads that may look at it.
#[derive(Clone, Copy)]
pub struct Loaded<'a> {
    pub slot: usize,
    pub resources: &'a Resources,
}

impl<'a> Loaded<'a> {
    fn picture(self, band: &'a Band, view: ViewId, backend: &mut dyn Summation) -> Result<Picture<'a>> {
        Picture::new(&band.grid, backend.own_images(view, self.slot..self.slot + 1)?, self.resources)
    }
}

/// What a search found.
pub struct Found {
    pub skull: Skull,
    /// Other depths that its inner face could have.
    pub rivals_m: Vec<Vec<f64>>,
    /// The outer face's echo, less the gain of its depth; 0 with no face.
    loudness: f64,
    /// Whether there is no bone, or it hides something louder than itself, as no bone does.
    may_be_standoff: bool,
}

/// A ridge under a face has at most this many times its echo, if that face is bone.
const LOUDEST_UNDER: f64 = 1.0;
/// The range under a standoff begins this many wavelengths before the end of the first.
const OVERLAP: f64 = 3.0;
/// The confidence of a ridge that is no path through the top of the pores.
const WHOLE: f64 = 0.85;

/// The bone's ranges of depth and thickness, less what lies beyond the record's end. Each keeps its start.
fn recorded_ranges_m(plan: &Plan, bone: &Bone) -> [[f64; 2]; 2] {
    let (deepest_m, skin_speed_m_s) = (plan.deepest_recorded_m(), plan.medium.water_speed_m_s);
    let [depths_m, thicknesses_m] = plan.search_ranges_m(bone);
    let thickest_m = (deepest_m - depths_m[0]) * bone.speed_m_s / skin_speed_m_s;
    [(depths_m, deepest_m), (thicknesses_m, thickest_m)]
        .map(|([least, most], recorded)| [least, most.min(recorded).max(least)])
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
        let shift_m = depths_m[1] - depths_m[0] - OVERLAP * plan.wavelength_m();
        let is_open = bone.outer_range_m.is_none() && bone.deepest_outer_m.is_none();
        Ok(Some(Self {
            standoff_m: (is_open && shift_m > 0.0 && plan.deepest_recorded_m() > depths_m[1]).then_some(shift_m),
            outer: band(depths_m, [span(&scalp.top_m)[0], plan.deepest_recorded_m()], scalp.speed_m_s)?,
            inner: (bone.surfaces == 2).then(|| band(thicknesses_m, [0.0; 2], bone.speed_m_s)).transpose()?,
            checks: Checks::of(plan, &grid, &bone),
            scalp,
            bone,
        }))
    }

    /// The depth at which the ranges of this plan end.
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

    /// Searches a frame. It puts an outer surface into `layers` to search for the inner one.
    pub fn find(&self, layers: &mut Layers, frame: Loaded, backend: &mut dyn Summation) -> Result<Found> {
        let found = self.find_in(&self.outer, layers, frame, backend)?;
        let Some(shift_m) = self.standoff_m.filter(|_| found.may_be_standoff) else { return Ok(found) };
        layers.clear_bone();
        let layering = layers.send(backend)?;
        backend.make_table(ViewId::Outer, &layers.lowered_columns(&self.outer.grid.slice, shift_m)?, &layering)?;
        let deeper = self.find_in(&self.outer.lowered(shift_m), layers, frame, backend);
        // The next frame needs the usual table, whatever has become of this one.
        layers.clear_bone();
        self.prepare(layers, &layering, backend)?;
        Ok(Some(deeper?).filter(|deeper| !deeper.may_be_standoff && deeper.loudness > found.loudness).unwrap_or(found))
    }

    /// The same in one band of depths, whose table is made.
    fn find_in(&self, band: &Band, layers: &mut Layers, frame: Loaded, backend: &mut dyn Summation) -> Result<Found> {
        let picture = frame.picture(band, ViewId::Outer, backend)?;
        let above = Outer { band, scalp: &self.scalp, picture };
        let (mut skull, mut best, mut taken) = (self.nothing(), above.ridge(&[]), Vec::new());
        let rings = ringing::doubt(&above, &best);
        if rings.is_some() {
            taken.extend(ringing::multiples_m(&above));
            best = above.ridge(&taken);
        }
        let ridges = above.with_rivals(best, taken);
        let [brightest, others @ ..] = &ridges[..] else { unreachable!("there is a best ridge in any picture") };
        let no_bone =
            |skull, loudness| Found { skull, rivals_m: Vec::new(), loudness, may_be_standoff: rings.is_none() };
        if !brightest.is_found() {
            skull.confidence[0] = brightest.confidence;
            skull.doubts.extend(rings.into_iter().chain(self.checks.lobes(&skull.z_m[0])));
            return Ok(no_bone(skull, above.loudness(brightest)));
        }

        let (reading, passed_over_m) = self.choose(&above, brightest, others, layers, frame, backend)?;
        let loudness = above.loudness(reading.outer);
        if let Some(soft) = shadow::soft_tissue(&above, &reading) {
            skull.doubts.extend(rings.into_iter().chain(self.checks.lobes(&reading.outer_m)).chain([soft]));
            return Ok(no_bone(skull, loudness));
        }
        reading.record(&mut skull);
        let rival = rivals::outer(&above, brightest, reading.outer, passed_over_m);
        let doubts = self.checks.of_found(&above, &reading, rival, &skull);
        skull.doubts.extend(rings.into_iter().chain(doubts.into_iter().flatten()));
        let may_be_standoff =
            reading.level_under > LOUDEST_UNDER || matches!(reading.doubt, Some(Doubt::NoShadow { .. }));
        Ok(Found { skull, rivals_m: reading.rivals_m, loudness, may_be_standoff })
    }

    /// The likeliest reading, and the depth of a ridge that it passes over but cannot rule out. Bone hides what is under
    /// it, so of the ridges that have a second face, the deepest is the likeliest.
    fn choose<'f>(
        &self,
        above: &Outer,
        brightest: &'f Face,
        rivals: &'f [Face],
        layers: &mut Layers,
        frame: Loaded,
        backend: &mut dyn Summation,
    ) -> Result<(Reading<'f>, Option<f64>)> {
        let (mut reading, mut rival_m) = (self.read(above, brightest, layers, frame, backend)?, None);
        for rival in rivals {
            let is_deeper = rival.depth_m() > reading.outer.depth_m();
            if is_deeper || !reading.has_second_face() {
                let other = self.read(above, rival, layers, frame, backend)?;
                // Close under the probe, an inner face shows brighter than the outer one only because it is deeper.
                let is_loudest = above.loudness(rival) > above.loudness(brightest);
                if is_deeper && reading.rings_as(&other) {
                    continue;
                }
                if other.is_clear() && (is_deeper || is_loudest) {
                    (reading, rival_m) = (other, rival_m.or((!is_loudest).then(|| brightest.depth_m())));
                } else if !reading.has_second_face() {
                    rival_m.get_or_insert(rival.depth_m());
                }
            }
        }
        Ok((reading, rival_m))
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
        frame: Loaded,
        backend: &mut dyn Summation,
    ) -> Result<Reading<'f>> {
        let outer_m = outer.modelled(self.bone.model, &above.picture, None);
        let (rivals_m, level_under) = (Vec::new(), 0.0);
        let mut reading =
            Reading { outer, outer_m, inner: None, doubt: None, is_estimate: false, rivals_m, level_under };
        let (Some(band), outer_m) = (&self.inner, &reading.outer_m) else { return Ok(reading) };
        let [x_m, y_m] = band.grid.axes_m();
        layers.set_half_space(&self.bone, Sheet::through(x_m, y_m, outer_m).expect("a found surface has depths"));
        let layering = layers.send(backend)?;
        backend.make_table(ViewId::Inner, &layers.columns(&band.grid.slice, Origin::LastSurface)?, &layering)?;
        let picture = frame.picture(band, ViewId::Inner, backend)?;
        let inner = Inner { band, picture, above, outer, outer_m, bone: &self.bone };
        let mut face = inner.find();
        reading.doubt = inner_echo::judge(&inner, &mut face);
        reading.level_under = inner.level(&face);
        let is_thin =
            matches!(reading.doubt, Some(Doubt::Unresolved { .. })) && self.bone.assumed_thickness_m.is_none();
        let is_hidden = reading.doubt == Some(Doubt::Porous) || !face.is_found() && !is_thin;
        // A ridge that shows as a whole gives way only to a face that shows too.
        let estimate = is_hidden.then(|| hidden::estimate(&inner));
        let estimate = estimate.filter(|(other, _)| other.is_found() || face.confidence < WHOLE);
        reading.is_estimate = estimate.is_some();
        let under = |thicknesses_m: &Vec<f64>| {
            Vec::from_iter(outer_m.iter().zip(thicknesses_m).map(|(z_m, more_m)| z_m + more_m))
        };
        let inner_m = if let Some((estimate, rivals_m)) = estimate {
            face = estimate;
            reading.rivals_m = rivals_m.iter().map(under).collect();
            reading.doubt = reading.doubt.or(face.is_found().then_some(Doubt::Porous));
            under(&face.z_m)
        } else {
            face.modelled(self.bone.model, &inner.picture, Some(outer_m))
        };
        reading.inner = Some((face, inner_m));
        Ok(reading)
    }
}
