//! Least-time rays from an element to a point.
//!
//! `kernels/rays.cuh` does the same operations in the same order. A rectangular window turns the last bit of an
//! angle into a whole element, so the two back ends agree only if their rays do.
//!
//! Here a vector's rays go in step. The loops over lanes select where a single ray would branch, so that each becomes
//! vector instructions. A few elements take each step in turn, since one alone would wait for its roots and divisions.

use std::array::from_fn;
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

/// Elements whose rays are cast together.
pub const TOGETHER: usize = 4;

/// A vector's rays at their ends.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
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
    /// `[screen][node]`, for the layering's delayed layer.
    pub face_delays: &'a [f32],
    pub reader: Reader,
}

/// Where rays to some targets enter their layer.
struct Entry<'a> {
    lattice: &'a Lattice,
    surface: &'a Surface,
    targets: &'a Targets,
    sources: &'a [Element],
    /// `[screen][node]`, and empty for none. They add to a ray's time, and do not bend it.
    delays: &'a [f32],
    slowness: Slowness,
    in_bone: bool,
    reader: Reader,
}

/// One element's search for the places where Snell's law holds: the zeros of the mismatch, which is the total time's
/// derivative along the surface.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
struct Crossings {
    /// Where the walk is, the mismatch there, and its direction: 0 for a ray that has stopped.
    nodes: [i32; LANES],
    here: [f32; LANES],
    steps: [i32; LANES],
    /// The node on the left of each zero.
    cells: [i32; LANES],
    /// The left and right ends of what is left of that cell, as fractions of it, and the mismatches there.
    ends: [[f32; LANES]; 2],
    mismatches: [[f32; LANES]; 2],
    /// At the cell's two nodes: the surface's depth and slope, and the arrival's time and slope.
    curves: [[[f32; LANES]; 4]; 2],
    /// The latest guess, and the length of its leg.
    fractions: [f32; LANES],
    lengths: [f32; LANES],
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

/// For some targets, the keys of the legs from one node.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct LegKeys([u32; LANES]);

/// The same from every second node of a surface.
pub type Legs = Vec<LegKeys>;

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

    /// One element's arrivals at the nodes, by their parts.
    #[inline(always)]
    fn arrivals(&self, element: usize) -> [&[f32]; ARRIVAL_PARTS] {
        let count = self.depths.len();
        let (times, rest) = self.arrivals[element * ARRIVAL_PARTS * count..].split_at(count);
        [times, &rest[..count], &rest[count..2 * count], &rest[2 * count..3 * count]]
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
                    let (mut legs, mut rays) = (Legs::new(), Zeroable::zeroed());
                    for first in (0..count).step_by(LANES) {
                        let index = each(|lane| (first + lane).min(count - 1));
                        let targets = Targets::new(
                            each(|lane| node_x(lattice, index[lane] as i32)),
                            each(|lane| nodes[index[lane]].z),
                        );
                        let (slopes, length) = (each(|lane| nodes[index[lane]].slope), LANES.min(count - first));
                        above.measure_legs(level, &targets, &mut legs);
                        for (element, arrivals) in
                            (batch * BATCH..).step_by(TOGETHER).zip(arrivals.chunks_mut(TOGETHER * of_element))
                        {
                            above.cast(level, element, &targets, &legs, &mut rays);
                            for (rays, arrivals) in rays.iter().zip(arrivals.chunks_mut(of_element)) {
                                for (kept, part) in arrivals.chunks_mut(count).zip(&above.arrivals(rays, &slopes)) {
                                    kept[first..][..length].copy_from_slice(&part[..length]);
                                }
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

    /// Prepares `legs` for `cast` to the same targets in the same layer.
    #[inline(always)]
    pub fn measure_legs(&self, layer: usize, targets: &Targets, legs: &mut Legs) {
        let Some(level) = layer.checked_sub(1) else { return };
        let (lattice, surface, slowness) =
            (&self.scene.lattice, &self.surfaces[level], Slowness::of(self.layering, layer));
        legs.resize(surface.depths.len().div_ceil(2), LegKeys([0; LANES]));
        for (coarse, LegKeys(keys)) in legs.iter_mut().enumerate() {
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

    /// Finds the rays from the elements from `first` on to targets in `layer`. Past the last element, that is repeated.
    #[inline(always)]
    pub fn cast(&self, layer: usize, first: usize, targets: &Targets, legs: &Legs, rays: &mut [Rays; TOGETHER]) {
        let (lattice, sources) = (&self.scene.lattice, &self.scene.elements);
        let elements: [usize; TOGETHER] = from_fn(|k| (first + k).min(sources.len() - 1));
        let Some(level) = layer.checked_sub(1) else {
            for (rays, element) in rays.iter_mut().zip(elements) {
                *rays = direct(&sources[element], self.layering.slowness[0], targets);
            }
            return;
        };
        let surface = &self.surfaces[level];
        let coarse = |x: f32| (((x - lattice.first_node_x) * (0.5 / NODE_SPACING)) as usize).min(legs.len() - 1);
        let widen =
            |[left, right]: [f32; 2], &element: &usize| [left.min(sources[element].x), right.max(sources[element].x)];
        let [left, right] = elements.iter().fold(targets.span, widen);
        let range = coarse(left - self.layering.reach)..coarse(right + self.layering.reach) + 1;
        let keys = from_fn(|k| &surface.keys[elements[k] * legs.len()..][range.clone()]);
        let best = least_keys(keys, &legs[range]);
        let screens = if layer == self.layering.delayed as usize { self.layering.screens } else { 0 };
        let entry = Entry {
            lattice,
            surface,
            targets,
            sources,
            delays: &self.face_delays[..screens as usize * surface.depths.len()],
            slowness: Slowness::of(self.layering, layer),
            in_bone: layer == self.layering.bone as usize,
            reader: self.reader,
        };
        if self.layering.is_anisotropic(layer) {
            entry.refine::<true>(elements, &best, rays);
        } else {
            entry.refine::<false>(elements, &best, rays);
        }
        if layer == self.layering.water as usize {
            for (rays, element) in rays.iter_mut().zip(elements) {
                rays.sine = each(|lane| sine_to_normal(&sources[element], rays.along(lane)));
            }
        }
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

/// For each element and target, the least sum of a node's key and that of its leg.
#[inline(always)]
fn least_keys(keys: [&[u32]; TOGETHER], legs: &[LegKeys]) -> [[u32; LANES]; TOGETHER] {
    let mut best = [[u32::MAX; LANES]; TOGETHER];
    assert!(keys.iter().all(|keys| keys.len() == legs.len()));
    for (node, &LegKeys(legs)) in legs.iter().enumerate() {
        let arrived: [u32; TOGETHER] = from_fn(|k| keys[k][node]);
        for (best, key) in best.iter_mut().zip(arrived) {
            *best = each(|lane| best[lane].min(key + legs[lane]));
        }
        // Without this the compiler makes vectors of the nodes, and gathers each lane's legs: ten times as slow.
        black_box(());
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

impl Entry<'_> {
    /// Finds where Snell's law holds near the nodes that the `best` keys name.
    #[inline(always)]
    fn refine<const ANISOTROPIC: bool>(
        &self,
        elements: [usize; TOGETHER],
        best: &[[u32; LANES]; TOGETHER],
        rays: &mut [Rays; TOGETHER],
    ) {
        let mut crossings = [Crossings::zeroed(); TOGETHER];
        for ((crossings, element), best) in crossings.iter_mut().zip(elements).zip(best) {
            self.start::<ANISOTROPIC>(element, best, crossings);
        }
        for _ in 0..WALK {
            let mut goes_on = false;
            for (crossings, element) in crossings.iter_mut().zip(elements) {
                goes_on |= self.walk::<ANISOTROPIC>(element, crossings);
            }
            if !goes_on {
                break;
            }
        }
        for (crossings, element) in crossings.iter_mut().zip(elements) {
            let [times, time_slopes, ..] = self.surface.arrivals(element);
            crossings.curves = self.around([&self.surface.depths, &self.surface.slopes, times, time_slopes], crossings);
        }
        for step in 1.. {
            let mut goes_on = false;
            for (crossings, rays) in crossings.iter_mut().zip(&mut *rays) {
                goes_on |= self.narrow::<ANISOTROPIC>(step, crossings, rays);
            }
            if !goes_on {
                break;
            }
        }
        for ((crossings, element), rays) in crossings.iter().zip(elements).zip(rays) {
            self.finish::<ANISOTROPIC>(element, crossings, rays);
        }
    }

    /// Some values at the left and the right node of each cell.
    #[inline(always)]
    fn around<const N: usize>(
        &self,
        values: [&[f32]; N],
        Crossings { cells, .. }: &Crossings,
    ) -> [[[f32; LANES]; N]; 2] {
        [self.reader.pick(values, cells), self.reader.pick(values, &each(|lane| cells[lane] + 1))]
    }

    #[inline(always)]
    fn mismatches<const ANISOTROPIC: bool>(&self, element: usize, nodes: &[i32; LANES]) -> [f32; LANES] {
        let &Self { lattice, surface, targets, slowness, reader, .. } = self;
        let [depths, slopes, time_slopes] =
            reader.pick([&surface.depths, &surface.slopes, surface.arrivals(element)[1]], nodes);
        let mut mismatches = [0.0; LANES];
        for lane in 0..LANES {
            let (_, along) = leg(targets.x[lane] - node_x(lattice, nodes[lane]), targets.z[lane] - depths[lane]);
            mismatches[lane] =
                time_slopes[lane] - slowness.time_slope::<ANISOTROPIC>(along, slopes[lane], slopes[lane]);
        }
        mismatches
    }

    /// With no change of sign nearby, the least time is at the best node itself.
    #[inline(always)]
    fn start<const ANISOTROPIC: bool>(&self, element: usize, best: &[u32; LANES], crossings: &mut Crossings) {
        let nodes = each(|lane| 2 * (best[lane] & ((1 << self.lattice.key_shift) - 1)) as i32);
        let cells = each(|lane| nodes[lane].min(self.lattice.nodes as i32 - 2));
        let here = self.mismatches::<ANISOTROPIC>(element, &nodes);
        (crossings.nodes, crossings.cells, crossings.here) = (nodes, cells, here);
        crossings.steps = each(|lane| select(here[lane] > 0.0, -1, 1));
        crossings.ends = [each(|lane| (nodes[lane] - cells[lane]) as f32); 2];
        crossings.mismatches = [[-1.0; LANES], [1.0; LANES]];
    }

    /// Goes downhill by a node, unless the mismatch has changed its sign. It says whether any ray goes on.
    #[inline(always)]
    fn walk<const ANISOTROPIC: bool>(&self, element: usize, crossings: &mut Crossings) -> bool {
        let Crossings { nodes, here, steps, cells, ends, mismatches, .. } = crossings;
        let next = each(|lane| (nodes[lane] + steps[lane]).max(0).min(self.lattice.nodes as i32 - 1));
        let (there, mut walking) = (self.mismatches::<ANISOTROPIC>(element, &next), 0);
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
        (*nodes, *here) = (next, there);
        walking != 0
    }

    /// Takes a step of false position, and says whether any ray needs another. One that has had its steps keeps its
    /// ends, and so comes out the same while the others go on. The time of `rays` is that at the surface.
    #[inline(always)]
    fn narrow<const ANISOTROPIC: bool>(&self, step: i32, crossings: &mut Crossings, rays: &mut Rays) -> bool {
        let &Self { lattice, targets, slowness, .. } = self;
        let Crossings {
            cells,
            ends: [low, high],
            mismatches: [at_low, at_high],
            curves: [left, right],
            fractions,
            lengths,
            ..
        } = crossings;
        let mut open = 0;
        for lane in 0..LANES {
            let u = low[lane] + (high[lane] - low[lane]) * (at_low[lane] / (at_low[lane] - at_high[lane]));
            let [depth, slope] = hermite([left[0][lane], left[1][lane]], [right[0][lane], right[1][lane]], u);
            let [time, time_slope] = hermite([left[2][lane], left[3][lane]], [right[2][lane], right[3][lane]], u);
            let (length, along) =
                leg(targets.x[lane] - node_x(lattice, cells[lane]) - NODE_SPACING * u, targets.z[lane] - depth);
            [rays.along[0][lane], rays.along[1][lane]] = along;
            (rays.time[lane], rays.entry_slope[lane], fractions[lane], lengths[lane]) = (time, slope, u, length);

            let mismatch = time_slope - slowness.time_slope::<ANISOTROPIC>(along, slope, slope);
            let (is_open, is_past) = (step < select(length < SHORT_LEG, 8, 2), mismatch > 0.0);
            let (lowers, raises) = (is_open & is_past, is_open & !is_past);
            (high[lane], at_high[lane]) = (select(lowers, u, high[lane]), select(lowers, mismatch, at_high[lane]));
            (low[lane], at_low[lane]) = (select(raises, u, low[lane]), select(raises, mismatch, at_low[lane]));
            open |= i32::from(is_open);
        }
        open != 0
    }

    /// Takes the rays on from the surface to their targets.
    #[inline(always)]
    fn finish<const ANISOTROPIC: bool>(&self, element: usize, crossings: &Crossings, rays: &mut Rays) {
        let (Crossings { fractions, lengths, .. }, [.., sines, grazings]) = (crossings, self.surface.arrivals(element));
        let between = |left: &[f32; LANES], right: &[f32; LANES], lane: usize| {
            left[lane] + fractions[lane] * (right[lane] - left[lane])
        };
        let [left, right] = self.around([sines, grazings], crossings);
        for (lane, length) in lengths.iter().enumerate() {
            rays.time[lane] += self.slowness.of_ray::<ANISOTROPIC>(rays.along(lane), rays.entry_slope[lane]) * length;
            (rays.sine[lane], rays.grazing[lane]) =
                (between(&left[0], &right[0], lane), between(&left[1], &right[1], lane));
        }
        if self.in_bone {
            for (lane, &length) in lengths.iter().enumerate() {
                let own = squared_sine(rays.along(lane), rays.entry_slope[lane]);
                rays.grazing[lane] = select(length >= SHORTEST_GRAZING_LEG, own, rays.grazing[lane]);
            }
        }
        if !self.delays.is_empty() {
            let delays = self.screen_delays(element, crossings);
            rays.time = each(|lane| rays.time[lane] + delays[lane]);
        }
    }

    /// What the screens add to an element's rays.
    #[inline(always)]
    fn screen_delays(
        &self,
        element: usize,
        crossings @ Crossings { cells, fractions, .. }: &Crossings,
    ) -> [f32; LANES] {
        let (lattice, nodes) = (self.lattice, self.lattice.nodes as usize);
        let [[left], [right]] = self.around([self.delays], crossings);
        let mut delays = each(|lane| left[lane] + fractions[lane] * (right[lane] - left[lane]));
        let crossing = each(|lane| cells[lane] as f32 + fractions[lane]);
        let source = (self.sources[element].x - lattice.first_node_x) * (1.0 / NODE_SPACING);
        let steps = each(|lane| (source - crossing[lane]) / (self.delays.len() / nodes) as f32);
        for (screen, own) in self.delays.chunks(nodes).enumerate().skip(1) {
            let places = each(|lane| crossing[lane] + screen as f32 * steps[lane]);
            let before = each(|lane| (places[lane] as i32).clamp(0, nodes as i32 - 2));
            let [left, right] = self.reader.pick([own, &own[1..]], &before);
            delays = each(|lane| {
                delays[lane] + (left[lane] + (places[lane] - before[lane] as f32) * (right[lane] - left[lane]))
            });
        }
        delays
    }
}
