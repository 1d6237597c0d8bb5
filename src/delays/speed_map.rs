//! Each element's first arrivals at the pixels, through a map of sound speeds.

use rayon::prelude::*;

use crate::backend::grazing_share;
use crate::error::Result;
use crate::model::{GivenTimes, Plan, SpeedMap, Weights};
use crate::numerics::{Arrivals, Cell, Mesh, span};
use crate::{limits, memory};

/// Nodes of the mesh to a wavelength.
const NODES_PER_WAVELENGTH: f64 = 4.0;
/// A first arrival may stray this many wavelengths beside and below the elements and the pixels.
const MARGIN: f64 = 4.0;
/// A cell's slowness is the mean of at most this many points each way, so that a map that is finer still counts whole.
const MOST_POINTS: f64 = 8.0;
/// Between these multiples of the soft tissue's speed, a cell goes from having no bone to being all bone.
const BONE_SPEEDS: [f64; 2] = [1.1, 1.3];

/// Where the mesh lies.
struct Extent {
    origin_m: [f64; 2],
    step_m: f64,
    counts: [usize; 2],
}

impl Extent {
    fn of(plan: &Plan) -> Result<Self> {
        let (step_m, margin_m) = (plan.wavelength_m() / NODES_PER_WAVELENGTH, MARGIN * plan.wavelength_m());
        let [across_m, down_m] = plan.scan.bounds_m();
        let (elements_x_m, elements_z_m) = (span(&plan.probe.x_m), span(&plan.probe.z_m));
        let ([left, right], [top, bottom]) =
            (span(&[across_m, elements_x_m].concat()), span(&[down_m, elements_z_m].concat()));
        // The nodes are fixed to the array, so that a zoomed image has the same ones. There is no margin behind it.
        let first = |least_m: f64, anchor_m: f64| anchor_m - ((anchor_m - least_m) / step_m).ceil() * step_m;
        let origin_m = [first(left - margin_m, elements_x_m[0]), first(top, elements_z_m[0])];
        let count = |axis: usize, most_m: f64| ((most_m + margin_m - origin_m[axis]) / step_m).ceil() as usize + 1;
        let counts = [count(0, right), count(1, bottom)];
        let (nodes, mend) = (counts[0].saturating_mul(counts[1]), "Image a smaller region, or give `travel_times`.");
        limits::check(
            "nodes, four to a wavelength, in the mesh for `sound_speed_map`",
            nodes,
            limits::MESH_NODES,
            mend,
        )?;
        let arrivals = nodes * plan.probe.elements();
        limits::check("nodes times elements in the mesh for `sound_speed_map`", arrivals, limits::MESH_ARRIVALS, mend)?;
        Ok(Self { origin_m, step_m, counts })
    }

    fn steps(&self, point_m: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (point_m[axis] - self.origin_m[axis]) / self.step_m)
    }

    /// The mesh in seconds a step. Bone is its marked region, and a cell's label is the thickness of bone above it.
    fn mesh(&self, map: &SpeedMap, soft_speed_m_s: f64) -> Result<Mesh> {
        let offsets = |axis_m: &[f64]| -> Vec<f64> {
            let finest_m = axis_m.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min);
            let points = (self.step_m / finest_m).ceil().clamp(1.0, MOST_POINTS);
            (0..points as usize).map(|k| (k as f64 + 0.5) / points - 0.5).collect()
        };
        let ([columns, rows], across, down) = (self.counts, offsets(&map.x_m), offsets(&map.z_m));
        let mut cells = memory::filled("the speed map's mesh", columns * rows, Cell::default())?;
        cells.par_chunks_mut(rows).enumerate().for_each(|(column, cells)| {
            let mut above = 0.0;
            for (row, cell) in cells.iter_mut().enumerate() {
                let places = across
                    .iter()
                    .flat_map(|x| down.iter().map(move |z| [column as f64 + x, (row as f64 + z).max(0.0)]));
                let at = |place: [f64; 2]| {
                    map.slowness_s_m([0, 1].map(|axis| self.origin_m[axis] + place[axis] * self.step_m))
                };
                let slowness_s_m = places.map(at).sum::<f64>() / (across.len() * down.len()) as f64;
                let faster = 1.0 / (slowness_s_m * soft_speed_m_s);
                let marked = ((faster - BONE_SPEEDS[0]) / (BONE_SPEEDS[1] - BONE_SPEEDS[0])).clamp(0.0, 1.0) as f32;
                above += marked;
                *cell = Cell { slowness: (slowness_s_m * self.step_m) as f32, marked, label: above };
            }
        });
        Ok(Mesh { rows, cells })
    }
}

/// It shares the elements among the threads of the pool that it runs in.
pub fn first_arrivals(plan: &Plan, map: &SpeedMap) -> Result<GivenTimes> {
    let (extent, probe, pixels) = (Extent::of(plan)?, &plan.probe, plan.scan.pixels());
    let element_m = |element: usize| [probe.x_m[element], probe.z_m[element]];
    // An array that lies on a fast solid has no bone under it.
    let at_array_m_s =
        (0..probe.elements()).map(|k| map.slowness_s_m(element_m(k)).recip()).fold(f64::INFINITY, f64::min);
    let mesh = extent.mesh(map, plan.medium.water_speed_m_s.max(at_array_m_s))?;
    let fades = matches!(plan.weights, Weights::Angle { .. }) && mesh.cells.iter().any(|cell| cell.marked > 0.0);

    let mut places = memory::reserved("pixels", pixels)?;
    places.extend((0..pixels).map(|pixel| mesh.place(extent.steps(plan.scan.point_m(pixel)))));
    let mut seconds = memory::filled("travel times", pixels * probe.elements(), 0.0)?;
    let mut shares = memory::filled("weights", if fades { seconds.len() } else { 0 }, 1.0)?;
    let mut faded = shares.chunks_mut(pixels);
    let mut work: Vec<_> = seconds.chunks_mut(pixels).map(|seconds| (seconds, faded.next())).enumerate().collect();
    // Each thread has a copy of the mesh, so a large one gets fewer threads.
    let threads = rayon::current_num_threads().min(2 * limits::MESH_NODES / mesh.cells.len());
    work.par_chunks_mut(probe.elements().div_ceil(threads)).try_for_each(|work| {
        let mut arrivals = Arrivals::new(&mesh)?;
        for (element, (seconds, shares)) in work {
            arrivals.march(&mesh.place(extent.steps(element_m(*element))));
            for (pixel, seconds) in seconds.iter_mut().enumerate() {
                let (time_s, arrival) = arrivals.at(&places[pixel]);
                *seconds = time_s;
                // The thickness that a ray has crossed, over its length in the bone, is the cosine of its angle there.
                if let Some(shares) =
                    shares.as_mut().filter(|_| arrival.marked_length > NODES_PER_WAVELENGTH as f32 / 4.0)
                {
                    shares[pixel] = grazing_share(1.0 - (arrival.label / arrival.marked_length).powi(2));
                }
            }
        }
        Ok(())
    })?;
    Ok(GivenTimes { seconds, shares })
}
