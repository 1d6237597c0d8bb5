//! Least-time rays from an element to a point.
//!
//! `kernels/rays.cuh` does the same operations in the same order. A rectangular window turns the last bit of an
//! angle into a whole element, so the two back ends agree only if their rays do.

use std::array::from_fn;

use rayon::prelude::*;

use super::lanes::LANES;
use super::slowness::Slowness;
use crate::backend::{Element, Lattice, Layering, NODE_SPACING, Node, SHORTEST_GRAZING_LEG, SHORTEST_LEG, Scene, Simd};
use crate::error::Result;
use crate::memory;

/// Nodes that the refinement may walk from the best coarse node.
const WALK: usize = 8;
/// A leg shorter than this bends the time too sharply for two steps of false position.
const SHORT_LEG: f32 = 2.0;

/// A ray at its end.
#[derive(Clone, Copy, Default)]
pub struct Ray {
    pub time: f32,
    /// The direction of its last leg.
    pub along: [f32; 2],
    /// The sine of its angle to the element's normal, in the water layer; 2 behind the element.
    pub sine: f32,
    /// The squared sine of its angle in the bone, to the normal of the face that it meets more flatly; 0 above the bone.
    pub grazing: f32,
    /// The slope of the surface where its last leg starts.
    entry_slope: f32,
}

/// An element's ray at a node.
#[derive(Clone, Copy, Default)]
struct Arrival {
    time: f32,
    /// The time's derivative in x along the surface.
    slope: f32,
    sine: f32,
    grazing: f32,
}

/// A surface, with every element's arrival at it.
pub struct Surface {
    nodes: Vec<Node>,
    /// `[element][node]`.
    arrivals: Vec<Arrival>,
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
}

/// Where one element's rays enter a layer.
struct Entry<'a> {
    nodes: &'a [Node],
    arrivals: &'a [Arrival],
    /// Empty for none. They add to a ray's time, and do not bend it.
    delays: &'a [f32],
    slowness: Slowness,
    in_bone: bool,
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
fn node_x(lattice: &Lattice, node: usize) -> f32 {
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
            nodes: Vec::new(),
            arrivals: memory::filled("arrivals at a surface", elements * nodes, Arrival::default())?,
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
        nodes.clone_into(&mut self.nodes);
        let (lattice, level, count) = (&above.scene.lattice, above.surfaces.len(), nodes.len());
        let lens_delays = if level == 0 { &above.scene.lens_delays[..] } else { &[] };
        let (leaves_bone, slowness) = (level == above.layering.bone as usize, Slowness::of(above.layering, level));
        let batches =
            self.arrivals.par_chunks_mut(BATCH * count).zip(self.keys.par_chunks_mut(BATCH * count.div_ceil(2)));
        batches.enumerate().for_each(|(batch, (arrivals, keys))| {
            simd.run(
                #[inline(always)]
                || {
                    let mut legs = Legs::new();
                    for first in (0..count).step_by(LANES) {
                        let index: [usize; LANES] = from_fn(|lane| (first + lane).min(count - 1));
                        let targets =
                            Targets::new(index.map(|node| node_x(lattice, node)), index.map(|node| nodes[node].z));
                        above.measure_legs(level, &targets, &mut legs);
                        for (element, arrivals) in (batch * BATCH..).zip(arrivals.chunks_mut(count)) {
                            for (ray, node) in above.rays(level, element, &targets, &legs).iter().zip(index) {
                                let [late, late_slope] =
                                    lens_delays.get(element * count + node).copied().unwrap_or_default();
                                let slope = if above.layering.is_anisotropic(level) {
                                    slowness.time_slope::<true>(ray.along, ray.entry_slope, nodes[node].slope)
                                } else {
                                    slowness.time_slope::<false>(ray.along, ray.entry_slope, nodes[node].slope)
                                };
                                let grazing = if leaves_bone && ray.grazing > 0.0 {
                                    ray.grazing.max(squared_sine(ray.along, nodes[node].slope))
                                } else {
                                    ray.grazing
                                };
                                arrivals[node] = Arrival {
                                    time: ray.time + late,
                                    slope: slope + late_slope,
                                    sine: ray.sine,
                                    grazing,
                                };
                            }
                        }
                    }
                    for (arrivals, keys) in arrivals.chunks(count).zip(keys.chunks_mut(count.div_ceil(2))) {
                        for (coarse, slot) in keys.iter_mut().enumerate() {
                            *slot = key(lattice, arrivals[2 * coarse].time.max(0.0)) | coarse as u32;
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
            let cell = (((x - lattice.first_node_x) * (1.0 / NODE_SPACING)) as usize).min(surface.nodes.len() - 2);
            let (left, right) = (surface.nodes[cell], surface.nodes[cell + 1]);
            let u = (x - node_x(lattice, cell)) * (1.0 / NODE_SPACING);
            z > hermite([left.z, left.slope], [right.z, right.slope], u)[0] + lattice.on_surface
        };
        self.surfaces[..self.layering.surfaces as usize].iter().take_while(under).count()
    }

    /// Prepares `legs` for `rays` to the same targets in the same layer.
    #[inline(always)]
    pub fn measure_legs(&self, layer: usize, targets: &Targets, legs: &mut Legs) {
        let Some(level) = layer.checked_sub(1) else { return };
        let (lattice, nodes, slowness) =
            (&self.scene.lattice, &self.surfaces[level].nodes, Slowness::of(self.layering, layer));
        legs.resize(nodes.len().div_ceil(2), [0; LANES]);
        for (coarse, keys) in legs.iter_mut().enumerate() {
            let (x, Node { z, slope }) = (node_x(lattice, 2 * coarse), nodes[2 * coarse]);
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
    pub fn rays(&self, layer: usize, element: usize, targets: &Targets, legs: &Legs) -> [Ray; LANES] {
        let source = &self.scene.elements[element];
        let mut rays = [Ray::default(); LANES];
        let Some(level) = layer.checked_sub(1) else {
            for (lane, ray) in rays.iter_mut().enumerate() {
                *ray = direct(source, self.layering.slowness[0], targets.x[lane], targets.z[lane]);
            }
            return rays;
        };
        let (lattice, surface) = (&self.scene.lattice, &self.surfaces[level]);
        let coarse = |x: f32| (((x - lattice.first_node_x) * (0.5 / NODE_SPACING)) as usize).min(legs.len() - 1);
        let range = coarse(source.x.min(targets.span[0]) - self.layering.reach)
            ..=coarse(source.x.max(targets.span[1]) + self.layering.reach);
        let mut best = [u32::MAX; LANES];
        for (key, legs) in surface.keys[element * legs.len()..][range.clone()].iter().zip(&legs[range]) {
            for lane in 0..LANES {
                best[lane] = best[lane].min(key + legs[lane]);
            }
        }
        let entry = Entry {
            nodes: &surface.nodes,
            arrivals: &surface.arrivals[element * surface.nodes.len()..][..surface.nodes.len()],
            delays: if layer == self.layering.delayed as usize { self.face_delays } else { &[] },
            slowness: Slowness::of(self.layering, layer),
            in_bone: layer == self.layering.bone as usize,
        };
        let anisotropic = self.layering.is_anisotropic(layer);
        for (lane, ray) in rays.iter_mut().enumerate() {
            let (target, start) =
                ([targets.x[lane], targets.z[lane]], 2 * (best[lane] & ((1 << lattice.key_shift) - 1)) as usize);
            *ray = if anisotropic {
                refine::<true>(lattice, &entry, target, start)
            } else {
                refine::<false>(lattice, &entry, target, start)
            };
            if layer == self.layering.water as usize {
                ray.sine = sine_to_normal(source, ray.along);
            }
        }
        rays
    }
}

#[inline(always)]
fn direct(element: &Element, slowness: f32, x: f32, z: f32) -> Ray {
    let (length, along) = leg(x - element.x, z - element.z);
    Ray { time: slowness * length, along, sine: sine_to_normal(element, along), grazing: 0.0, entry_slope: 0.0 }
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

/// Finds where Snell's law holds near the node `start`: the zero of the total time's derivative along the surface.
#[inline(always)]
fn refine<const ANISOTROPIC: bool>(lattice: &Lattice, entry: &Entry, [x, z]: [f32; 2], start: usize) -> Ray {
    let &Entry { nodes, arrivals, delays, slowness, in_bone } = entry;
    let mismatch = |node: usize| {
        let (_, along) = leg(x - node_x(lattice, node), z - nodes[node].z);
        arrivals[node].slope - slowness.time_slope::<ANISOTROPIC>(along, nodes[node].slope, nodes[node].slope)
    };
    // With no change of sign nearby, the least time is at the node itself.
    let mut cell = start.min(nodes.len() - 2);
    let (mut ends, mut signs) = ([(start - cell) as f32; 2], [-1.0, 1.0]);
    let (mut node, mut here) = (start, mismatch(start));
    let leftwards = here > 0.0;
    for _ in 0..WALK {
        let next = if leftwards { node.wrapping_sub(1) } else { node + 1 };
        if next >= nodes.len() {
            break;
        }
        let there = mismatch(next);
        if (there > 0.0) != leftwards {
            (cell, ends, signs) = (node.min(next), [0.0, 1.0], if leftwards { [there, here] } else { [here, there] });
            break;
        }
        (node, here) = (next, there);
    }
    let (left, right, from, to) = (nodes[cell], nodes[cell + 1], arrivals[cell], arrivals[cell + 1]);
    let mut step = 0;
    loop {
        let u = ends[0] + (ends[1] - ends[0]) * (signs[0] / (signs[0] - signs[1]));
        let [depth, slope] = hermite([left.z, left.slope], [right.z, right.slope], u);
        let [time, time_slope] = hermite([from.time, from.slope], [to.time, to.slope], u);
        let (length, along) = leg(x - node_x(lattice, cell) - NODE_SPACING * u, z - depth);
        step += 1;
        if step >= if length < SHORT_LEG { 8 } else { 2 } {
            let grazing = if in_bone && length >= SHORTEST_GRAZING_LEG {
                squared_sine(along, slope)
            } else {
                from.grazing + u * (to.grazing - from.grazing)
            };
            let mut time = time + slowness.of_ray::<ANISOTROPIC>(along, slope) * length;
            if !delays.is_empty() {
                time += delays[cell] + u * (delays[cell + 1] - delays[cell]);
            }
            return Ray { time, along, sine: from.sine + u * (to.sine - from.sine), grazing, entry_slope: slope };
        }
        let mismatch = time_slope - slowness.time_slope::<ANISOTROPIC>(along, slope, slope);
        let side = usize::from(mismatch > 0.0);
        (ends[side], signs[side]) = (u, mismatch);
    }
}
