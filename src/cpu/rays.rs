//! Least-time rays from an element to a point.
//!
//! `kernels/rays.cuh` does the same operations in the same order. A rectangular window turns the last bit of an
//! angle into a whole element, so the two back ends agree only if their rays do.
//!
//! Here a vector's rays go in step. The loops over lanes select where a single ray would branch, so that each becomes
//! vector instructions.

use std::hint::black_box;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::fetch::Reader;
use super::lanes::{LANES, each, select};
use super::slowness::Slowness;
use crate::backend::{Element, Lattice, Layering, NODE_SPACING, Node, SHORTEST_GRAZING_LEG, SHORTEST_LEG, Scene, Simd};
use crate::error::Result;
use crate::memory;

/// Nodes that the refinement may walk from the best coarse node.
const WALK: usize = 8;
/// A leg shorter than this bends the time too sharply for two steps of false position.
const SHORT_LEG: f32 = 2.0;

/// A vector's rays at their ends.
#[derive(Clone, Copy, Zeroable)]
pub struct Rays {
    pub time: [f32; LANES],
    /// The x and the z of the last leg's direction.
    pub along: [[f32; LANES]; 2],
    /// The sine of the angle to the element's normal, in the water layer; 2 behind the element.
    pub sine: [f32; LANES],
    /// The squared sine of the angle in the bone, to the normal of the face that is met more flatly; 0 above the bone.
    pub grazing: [f32; LANES],
    /// The slope of the surface where the last leg starts.
    entry_slope: [f32; LANES],
}

impl Rays {
    #[inline(always)]
    pub fn along(&self, lane: usize) -> [f32; 2] {
        [self.along[0][lane], self.along[1][lane]]
    }
}

/// What is kept of a ray at a node: its time, that time's derivative in x along the surface, its sine and its grazing.
const ARRIVAL_PARTS: usize = 4;

/// A surface, with every element's arrival at it.
pub struct Surface {
    /// At each node.
    depths: Vec<f32>,
    slopes: Vec<f32>,
    /// `[element][part][node]`.
    arrivals: Vec<f32>,
    /// `[element][node / 2]`.
    keys: Vec<u32>,
}

/// The layers that rays go through.
pub struct Medium<'a> {
    pub scene: &'a Scene,
    pub layering: &'a Layering,
    pub surfaces: &'a [Surface],
    /// At each node, for the layering's delayed layer.
    pub face_delays: &'a [f32],
    pub reader: Reader,
}

/// Where one element's rays enter a layer.
struct Entry<'a> {
    surface: &'a Surface,
    arrivals: [&'a [f32]; ARRIVAL_PARTS],
    /// Empty for none. They add to a ray's time, and do not bend it.
    delays: &'a [f32],
    slowness: Slowness,
    in_bone: bool,
    reader: Reader,
}

/// Points that rays are cast to together.
#[derive(Clone, Copy)]
pub struct Targets {
    pub x: [f32; LANES],
    pub z: [f32; LANES],
    /// The least and greatest x.
    span: [f32; 2],
}

impl Targets {
    #[inline(always)]
    pub fn new(x: [f32; LANES], z: [f32; LANES]) -> Self {
        Self { x, z, span: [x.into_iter().fold(x[0], f32::min), x.into_iter().fold(x[0], f32::max)] }
    }
}

/// For some targets, the key of the leg from every second node of a surface.
pub type Legs = Vec<[u32; LANES]>;

#[inline(always)]
fn node_x(lattice: &Lattice, node: i32) -> f32 {
    lattice.first_node_x + node as f32 * NODE_SPACING
}

/// The key of a time that is not negative. `as` would check its range, and so not use vector instructions.
#[inline(always)]
fn key(lattice: &Lattice, time: f32) -> u32 {
    const SHIFTER: f32 = (1 << 23) as f32;
    let largest = (0x7fff_ffffu32 >> lattice.key_shift) as f32;
    let scaled = time * lattice.key_scale;
    let bounded = if scaled < largest { scaled } else { largest };
    ((bounded + SHIFTER).to_bits() - SHIFTER.to_bits()) << lattice.key_shift
}

/// The length and direction of a straight leg.
#[inline(always)]
fn leg(dx: f32, dz: f32) -> (f32, [f32; 2]) {
    let length = (dx * dx + dz * dz).sqrt();
    let inverse = 1.0 / if length > SHORTEST_LEG { length } else { SHORTEST_LEG };
    (length, [dx * inverse, dz * inverse])
}

/// The value and the derivative in x of the cubic between two nodes, at the fraction `u`.
#[inline(always)]
fn hermite([from, from_slope]: [f32; 2], [to, to_slope]: [f32; 2], u: f32) -> [f32; 2] {
    let chord = (to - from) * (1.0 / NODE_SPACING);
    let square = 3.0 * chord - 2.0 * from_slope - to_slope;
    let cube = from_slope + to_slope - 2.0 * chord;
    [from + NODE_SPACING * u * (from_slope + u * (square + u * cube)), from_slope + u * (2.0 * square + 3.0 * u * cube)]
}

impl Surface {
    pub fn new(lattice: &Lattice) -> Result<Self> {
        let (elements, nodes) = (lattice.elements as usize, lattice.nodes as usize);
        Ok(Self {
            depths: Vec::new(),
            slopes: Vec::new(),
            arrivals: memory::filled("arrivals at a surface", elements * ARRIVAL_PARTS * nodes, 0.0)?,
            keys: memory::filled("arrivals at a surface", elements * nodes.div_ceil(2), 0)?,
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.arrivals[..]) + size_of_val(&self.keys[..])
    }

    /// Moves the surface to `nodes`, under all the surfaces of `above`.
    pub fn lay(&mut self, nodes: &[Node], above: &Medium, simd: Simd) {
        /// Elements that share one computation of the legs.
        const BATCH: usize = 16;
        (self.depths, self.slopes) = nodes.iter().map(|node| (node.z, node.slope)).unzip();
        let (lattice, level, count) = (&above.scene.lattice, above.surfaces.len(), nodes.len());
        let lens_delays = if level == 0 { &above.scene.lens_delays[..] } else { &[] };
        let (of_element, coarse_count) = (ARRIVAL_PARTS * count, count.div_ceil(2));
        let batches =
            self.arrivals.par_chunks_mut(BATCH * of_element).zip(self.keys.par_chunks_mut(BATCH * coarse_count));
        batches.enumerate().for_each(|(batch, (arrivals, keys))| {
            simd.run(
                #[inline(always)]
                || {
                    let mut legs = Legs::new();
                    for first in (0..count).step_by(LANES) {
                        let index = each(|lane| (first + lane).min(count - 1));
                        let targets = Targets::new(
                            each(|lane| node_x(lattice, index[lane] as i32)),
                            each(|lane| nodes[index[lane]].z),
                        );
                        let (slopes, length) = (each(|lane| nodes[index[lane]].slope), LANES.min(count - first));
                        above.measure_legs(level, &targets, &mut legs);
                        for (element, arrivals) in (batch * BATCH..).zip(arrivals.chunks_mut(of_element)) {
                            let parts = above.arrivals(&above.rays(level, element, &targets, &legs), &slopes);
                            for (kept, part) in arrivals.chunks_mut(count).zip(&parts) {
                                kept[first..][..length].copy_from_slice(&part[..length]);
                            }
                        }
                    }
                    let elements = arrivals.chunks_mut(of_element).zip(keys.chunks_mut(coarse_count));
                    for (element, (arrivals, keys)) in (batch * BATCH..).zip(elements) {
                        for (node, [late, late_slope]) in
                            lens_delays.iter().skip(element * count).take(count).enumerate()
                        {
                            arrivals[node] += late;
                            arrivals[count + node] += late_slope;
                        }
                        for (coarse, slot) in keys.iter_mut().enumerate() {
                            *slot = key(lattice, arrivals[2 * coarse].max(0.0)) | coarse as u32;
                        }
                    }
                },
            )
        });
    }
}

impl Medium<'_> {
    /// The layer of a point, from the surfaces' nodes.
    #[inline(always)]
    pub fn layer_at(&self, x: f32, z: f32) -> usize {
        let lattice = &self.scene.lattice;
        let under = |surface: &&Surface| {
            let Surface { depths, slopes, .. } = surface;
            let cell = (((x - lattice.first_node_x) * (1.0 / NODE_SPACING)) as usize).min(depths.len() - 2);
            let u = (x - node_x(lattice, cell as i32)) * (1.0 / NODE_SPACING);
            z > hermite([depths[cell], slopes[cell]], [depths[cell + 1], slopes[cell + 1]], u)[0] + lattice.on_surface
        };
        self.surfaces[..self.layering.surfaces as usize].iter().take_while(under).count()
    }

    /// Prepares `legs` for `rays` to the same targets in the same layer.
    #[inline(always)]
    pub fn measure_legs(&self, layer: usize, targets: &Targets, legs: &mut Legs) {
        let Some(level) = layer.checked_sub(1) else { return };
        let (lattice, surface, slowness) =
            (&self.scene.lattice, &self.surfaces[level], Slowness::of(self.layering, layer));
        legs.resize(surface.depths.len().div_ceil(2), [0; LANES]);
        for (coarse, keys) in legs.iter_mut().enumerate() {
            let (x, z, slope) =
                (node_x(lattice, 2 * coarse as i32), surface.depths[2 * coarse], surface.slopes[2 * coarse]);
            if self.layering.is_anisotropic(layer) {
                for (lane, slot) in keys.iter_mut().enumerate() {
                    let (length, along) = leg(targets.x[lane] - x, targets.z[lane] - z);
                    *slot = key(lattice, slowness.of_ray::<true>(along, slope) * length);
                }
            } else {
                for (lane, slot) in keys.iter_mut().enumerate() {
                    let (dx, dz) = (targets.x[lane] - x, targets.z[lane] - z);
                    *slot = key(lattice, slowness.across * (dx * dx + dz * dz).sqrt());
                }
            }
        }
    }

    /// The rays from one element to targets in `layer`.
    #[inline(always)]
    pub fn rays(&self, layer: usize, element: usize, targets: &Targets, legs: &Legs) -> Rays {
        let source = &self.scene.elements[element];
        let Some(level) = layer.checked_sub(1) else { return direct(source, self.layering.slowness[0], targets) };
        let (lattice, surface) = (&self.scene.lattice, &self.surfaces[level]);
        let coarse = |x: f32| (((x - lattice.first_node_x) * (0.5 / NODE_SPACING)) as usize).min(legs.len() - 1);
        let range = coarse(source.x.min(targets.span[0]) - self.layering.reach)
            ..=coarse(source.x.max(targets.span[1]) + self.layering.reach);
        let best = least_keys(&surface.keys[element * legs.len()..][range.clone()], &legs[range]);
        let starts = each(|lane| 2 * (best[lane] & ((1 << lattice.key_shift) - 1)) as i32);
        let count = surface.depths.len();
        let part = |part: usize| &surface.arrivals[(element * ARRIVAL_PARTS + part) * count..][..count];
        let entry = Entry {
            surface,
            arrivals: [part(0), part(1), part(2), part(3)],
            delays: if layer == self.layering.delayed as usize { self.face_delays } else { &[] },
            slowness: Slowness::of(self.layering, layer),
            in_bone: layer == self.layering.bone as usize,
            reader: self.reader,
        };
        let mut rays = if self.layering.is_anisotropic(layer) {
            entry.refine::<true>(lattice, targets, &starts)
        } else {
            entry.refine::<false>(lattice, targets, &starts)
        };
        if layer == self.layering.water as usize {
            rays.sine = each(|lane| sine_to_normal(source, rays.along(lane)));
        }
        rays
    }

    /// What is kept of rays that end on a surface under all of these, which has some `slopes` there.
    #[inline(always)]
    fn arrivals(&self, rays: &Rays, slopes: &[f32; LANES]) -> [[f32; LANES]; ARRIVAL_PARTS] {
        let layer = self.surfaces.len();
        let (leaves_bone, slowness) = (layer == self.layering.bone as usize, Slowness::of(self.layering, layer));
        let time_slopes = if self.layering.is_anisotropic(layer) {
            each(|lane| slowness.time_slope::<true>(rays.along(lane), rays.entry_slope[lane], slopes[lane]))
        } else {
            each(|lane| slowness.time_slope::<false>(rays.along(lane), rays.entry_slope[lane], slopes[lane]))
        };
        let grazing = each(|lane| {
            let (entering, leaving) = (rays.grazing[lane], squared_sine(rays.along(lane), slopes[lane]));
            if leaves_bone & (entering > 0.0) { entering.max(leaving) } else { entering }
        });
        [rays.time, time_slopes, rays.sine, grazing]
    }
}

/// For each target, the least sum of a node's key and that of its leg.
#[inline(always)]
fn least_keys(keys: &[u32], legs: &[[u32; LANES]]) -> [u32; LANES] {
    let mut best = [u32::MAX; LANES];
    let ((key_runs, last_keys), (leg_runs, last_legs)) = (keys.as_chunks::<4>(), legs.as_chunks::<4>());
    for (keys, legs) in key_runs.iter().zip(leg_runs) {
        let sum = |node: usize, lane: usize| keys[node] + legs[node][lane];
        best = each(|lane| best[lane].min(sum(0, lane).min(sum(1, lane)).min(sum(2, lane).min(sum(3, lane)))));
        // Without this the compiler makes vectors of the nodes, and gathers each lane's legs: ten times as slow.
        black_box(());
    }
    for (key, legs) in last_keys.iter().zip(last_legs) {
        best = each(|lane| best[lane].min(key + legs[lane]));
    }
    best
}

#[inline(always)]
fn direct(element: &Element, slowness: f32, targets: &Targets) -> Rays {
    let mut rays = Rays::zeroed();
    for lane in 0..LANES {
        let (length, along) = leg(targets.x[lane] - element.x, targets.z[lane] - element.z);
        [rays.along[0][lane], rays.along[1][lane]] = along;
        (rays.time[lane], rays.sine[lane]) = (slowness * length, sine_to_normal(element, along));
    }
    rays
}

#[inline(always)]
fn sine_to_normal(element: &Element, along: [f32; 2]) -> f32 {
    let ahead = along[0] * element.normal_x + along[1] * element.normal_z >= -1e-6;
    if ahead { along[0] * element.normal_z - along[1] * element.normal_x } else { 2.0 }
}

/// The squared sine of the angle between a direction and the normal of a surface with this slope.
#[inline(always)]
fn squared_sine(along: [f32; 2], slope: f32) -> f32 {
    let run = along[0] + along[1] * slope;
    run * run / (1.0 + slope * slope)
}

/// For each ray, a part of a cell between two nodes in which Snell's law holds.
struct Brackets {
    /// The node on its left.
    cells: [i32; LANES],
    /// Its left and right ends, as fractions of the cell, and the total time's derivative along the surface there.
    ends: [[f32; LANES]; 2],
    mismatches: [[f32; LANES]; 2],
}

impl Entry<'_> {
    /// The total time's derivative along the surface, at a node for each target.
    #[inline(always)]
    fn mismatches<const ANISOTROPIC: bool>(
        &self,
        lattice: &Lattice,
        to: &Targets,
        nodes: &[i32; LANES],
    ) -> [f32; LANES] {
        let [depths, slopes, time_slopes] =
            self.reader.pick([&self.surface.depths, &self.surface.slopes, self.arrivals[1]], nodes);
        let mut mismatches = [0.0; LANES];
        for lane in 0..LANES {
            let (_, along) = leg(to.x[lane] - node_x(lattice, nodes[lane]), to.z[lane] - depths[lane]);
            mismatches[lane] =
                time_slopes[lane] - self.slowness.time_slope::<ANISOTROPIC>(along, slopes[lane], slopes[lane]);
        }
        mismatches
    }

    /// Walks downhill from the nodes `starts` until the mismatch changes its sign. If it does not, the least time is at
    /// the node itself.
    #[inline(always)]
    fn bracket<const ANISOTROPIC: bool>(&self, lattice: &Lattice, to: &Targets, starts: &[i32; LANES]) -> Brackets {
        let last = self.surface.depths.len() as i32 - 1;
        let mut cells = each(|lane| starts[lane].min(last - 1));
        let mut ends = [each(|lane| (starts[lane] - cells[lane]) as f32); 2];
        let mut mismatches = [[-1.0; LANES], [1.0; LANES]];
        let (mut nodes, mut here) = (*starts, self.mismatches::<ANISOTROPIC>(lattice, to, starts));
        // A ray that has stopped has a step of 0.
        let mut steps = each(|lane| if here[lane] > 0.0 { -1 } else { 1 });
        for _ in 0..WALK {
            let next = each(|lane| (nodes[lane] + steps[lane]).max(0).min(last));
            let there = self.mismatches::<ANISOTROPIC>(lattice, to, &next);
            let mut walking = 0;
            for lane in 0..LANES {
                let (leftwards, has_moved) = (steps[lane] < 0, next[lane] != nodes[lane]);
                let has_crossed = has_moved & ((there[lane] > 0.0) != leftwards);
                let (here, there) = (here[lane], there[lane]);
                cells[lane] = select(has_crossed, nodes[lane].min(next[lane]), cells[lane]);
                ends[0][lane] = select(has_crossed, 0.0, ends[0][lane]);
                ends[1][lane] = select(has_crossed, 1.0, ends[1][lane]);
                mismatches[0][lane] = select(has_crossed, select(leftwards, there, here), mismatches[0][lane]);
                mismatches[1][lane] = select(has_crossed, select(leftwards, here, there), mismatches[1][lane]);
                steps[lane] = select(has_moved & !has_crossed, steps[lane], 0);
                walking |= steps[lane];
            }
            if walking == 0 {
                break;
            }
            (nodes, here) = (next, there);
        }
        Brackets { cells, ends, mismatches }
    }

    /// Finds where Snell's law holds near the nodes `starts`, by false position.
    #[inline(always)]
    fn refine<const ANISOTROPIC: bool>(&self, lattice: &Lattice, to: &Targets, starts: &[i32; LANES]) -> Rays {
        let &Self { surface, arrivals: [times, time_slopes, sines, grazings], delays, slowness, in_bone, reader } =
            self;
        let Brackets { cells, ends: [mut low, mut high], mismatches: [mut at_low, mut at_high] } =
            self.bracket::<ANISOTROPIC>(lattice, to, starts);
        let (next, curves) = (each(|lane| cells[lane] + 1), [&surface.depths, &surface.slopes, times, time_slopes]);
        let (left, right) = (reader.pick(curves, &cells), reader.pick(curves, &next));
        let (mut rays, mut fractions, mut lengths) = (Rays::zeroed(), [0.0; LANES], [0.0; LANES]);
        // A ray that has had its steps keeps its bracket, and so comes out the same while the others go on.
        for step in 1.. {
            let mut open = 0;
            for lane in 0..LANES {
                let u = low[lane] + (high[lane] - low[lane]) * (at_low[lane] / (at_low[lane] - at_high[lane]));
                let [depth, slope] = hermite([left[0][lane], left[1][lane]], [right[0][lane], right[1][lane]], u);
                let [time, time_slope] = hermite([left[2][lane], left[3][lane]], [right[2][lane], right[3][lane]], u);
                let (length, along) =
                    leg(to.x[lane] - node_x(lattice, cells[lane]) - NODE_SPACING * u, to.z[lane] - depth);
                [rays.along[0][lane], rays.along[1][lane]] = along;
                (rays.time[lane], rays.entry_slope[lane], fractions[lane], lengths[lane]) = (time, slope, u, length);

                let mismatch = time_slope - slowness.time_slope::<ANISOTROPIC>(along, slope, slope);
                let (is_open, is_past) = (step < select(length < SHORT_LEG, 8, 2), mismatch > 0.0);
                let (lowers, raises) = (is_open & is_past, is_open & !is_past);
                (high[lane], at_high[lane]) = (select(lowers, u, high[lane]), select(lowers, mismatch, at_high[lane]));
                (low[lane], at_low[lane]) = (select(raises, u, low[lane]), select(raises, mismatch, at_low[lane]));
                open |= i32::from(is_open);
            }
            if open == 0 {
                break;
            }
        }

        let (left, right) = (reader.pick([sines, grazings], &cells), reader.pick([sines, grazings], &next));
        for lane in 0..LANES {
            rays.time[lane] += slowness.of_ray::<ANISOTROPIC>(rays.along(lane), rays.entry_slope[lane]) * lengths[lane];
            rays.sine[lane] = left[0][lane] + fractions[lane] * (right[0][lane] - left[0][lane]);
            rays.grazing[lane] = left[1][lane] + fractions[lane] * (right[1][lane] - left[1][lane]);
        }
        if in_bone {
            for (lane, length) in lengths.into_iter().enumerate() {
                let own = squared_sine(rays.along(lane), rays.entry_slope[lane]);
                rays.grazing[lane] = select(length >= SHORTEST_GRAZING_LEG, own, rays.grazing[lane]);
            }
        }
        if !delays.is_empty() {
            let ([left], [right]) = (reader.pick([delays], &cells), reader.pick([delays], &next));
            for lane in 0..LANES {
                rays.time[lane] += left[lane] + fractions[lane] * (right[lane] - left[lane]);
            }
        }
        rays
    }
}
