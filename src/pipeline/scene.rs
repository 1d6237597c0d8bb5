//! Turns a plan into the back ends' scene.

use std::sync::Arc;

use super::search::Search;
use crate::backend::{Aperture, Element, FRACTION_BITS, NODE_SPACING, Optics, Scene, View, WaveEdges};
use crate::model::{Band, Grid, Plan, Result, Signal, Transmits, Weights, Window, limits, memory, span};

/// A ray may cross a surface this many wavelengths beyond its ends, even where the surface is flat.
pub const LEAST_REACH: f64 = 8.0;

/// The change from metres to the back ends' wavelengths.
pub struct Units {
    origin_m: [f64; 2],
    pub wavelength_m: f64,
}

impl Units {
    pub fn of(plan: &Plan) -> Self {
        let [left, right] = span(&plan.probe.x_m);
        Self { origin_m: [(left + right) / 2.0, plan.probe.face_m()], wavelength_m: plan.wavelength_m() }
    }

    pub fn x(&self, x_m: f64) -> f64 {
        (x_m - self.origin_m[0]) / self.wavelength_m
    }

    pub fn z(&self, z_m: f64) -> f64 {
        (z_m - self.origin_m[1]) / self.wavelength_m
    }

    /// The x of every node.
    pub fn nodes_m(&self, optics: &Optics) -> impl Iterator<Item = f64> + Clone {
        let (first, origin_m, wavelength_m) = (f64::from(optics.first_node_x), self.origin_m[0], self.wavelength_m);
        (0..optics.nodes).map(move |node| origin_m + (first + f64::from(node) * f64::from(NODE_SPACING)) * wavelength_m)
    }
}

pub fn build(plan: &Arc<Plan>, signal: Signal, units: &Units, search: Option<&Search>) -> Result<Scene> {
    let band = Band::design(&plan.sampling, signal)?;
    let levels = usize::from(plan.medium.lens.is_some()) + plan.medium.bone.as_ref().map_or(0, |bone| bone.surfaces);
    let samples_per_period = band.rate_hz / plan.sampling.center_hz;
    let optics = optics(plan, units, levels, samples_per_period)?;

    let view = |grid: &Grid, angle: f64, window: Window, follows: bool| {
        View {
            columns: grid.x_m.len(),
            row_z: grid
                .z_m
                .iter()
                .map(|&z| (if follows { z / units.wavelength_m } else { units.z(z) }) as f32)
                .collect(),
            // The slack takes in a pixel that is on the aperture's edge but for rounding.
            aperture: Aperture {
                sine_limit: (angle.sin() + 1e-6) as f32,
                angle: angle as f32,
                window: window as u32,
                follows: follows.into(),
            },
        }
    };
    let mut views = vec![match plan.weights {
        Weights::Angle { acceptance_rad, window } => view(&plan.grid, acceptance_rad, window, false),
        Weights::Given { .. } => view(&plan.grid, std::f64::consts::FRAC_PI_2, Window::Rectangular, false),
    }];
    if let Some(search) = search {
        views.push(view(&search.outer, Search::OUTER_ANGLE_RAD, Window::Hann, false));
        views.extend(search.inner.as_ref().map(|inner| view(inner, Search::INNER_ANGLE_RAD, Window::Hann, true)));
    }

    let count = plan.probe.elements();
    let element = |(k, [normal_x, normal_z]): (usize, [f64; 2])| Element {
        x: units.x(plan.probe.x_m[k]) as f32,
        z: units.z(plan.probe.z_m[k]) as f32,
        normal_x: normal_x as f32,
        normal_z: normal_z as f32,
    };
    let (rows, waves): (Vec<usize>, &[Vec<f64>]) = match &plan.transmits {
        Transmits::Single(elements) => (elements.clone(), &[]),
        Transmits::Delayed(waves) => ((count..count + waves.len()).collect(), waves),
    };
    let periods =
        |&delay_s: &f64| if delay_s.is_nan() { f32::INFINITY } else { (delay_s * plan.sampling.center_hz) as f32 };
    Ok(Scene {
        plan: plan.clone(),
        band,
        elements: plan.probe.normals().into_iter().enumerate().map(element).collect(),
        folded: rows.iter().copied().eq(0..count),
        transmit_rows: rows.iter().map(|&row| row as u32).collect(),
        wave_delays: waves.iter().flatten().map(periods).collect(),
        wave_edges: waves.iter().map(|delays| wave_edges(delays, &plan.probe.x_m)).collect(),
        lens_lateness: lens_lateness(plan, units, &optics)?,
        optics,
        levels,
        views,
    })
}

fn optics(plan: &Plan, units: &Units, levels: usize, samples_per_period: f64) -> Result<Optics> {
    let mut optics = Optics {
        elements: plan.probe.elements() as u32,
        nodes: 0,
        first_node_x: 0.0,
        key_scale: 0.0,
        key_shift: 0,
        delay_scale: (samples_per_period * f64::from(1 << FRACTION_BITS)) as f32,
        half_start: (plan.sampling.start_s * plan.sampling.center_hz / 2.0) as f32,
    };
    if levels == 0 {
        return Ok(optics);
    }
    let medium = &plan.medium;
    let searched_m = medium.bone.iter().map(|bone| bone.outer_range_m[1] + bone.thickness_range_m[1]);
    let lens_m = medium.lens.iter().map(|lens| span(&lens.surface.z)[1]);
    let depth = units.z(searched_m.chain(lens_m).fold(span(&plan.grid.z_m)[1], f64::max));
    let [left, right] = span(&[span(&plan.probe.x_m), span(&plan.grid.x_m)].concat()).map(|x| units.x(x));
    let mend = "Check the units of the grid and of Setup.CenterFrequency, or image a smaller region.";
    limits::check(
        "wavelengths across or down the image and the array",
        (right - left).max(depth) as usize,
        limits::WAVELENGTHS,
        mend,
    )?;

    // Nodes lie on one lattice whatever the grid, so that a zoomed image traces the same rays.
    let (margin, coarse) = (LEAST_REACH + 0.5 * depth, 2.0 * f64::from(NODE_SPACING));
    let (first, last) = (((left - margin) / coarse).floor(), ((right + margin) / coarse).ceil());
    optics.first_node_x = (first * coarse) as f32;
    optics.nodes = 2 * (last - first) as u32 + 1;
    // At least 8 bits, so that the time's part of a key is exact in a single.
    optics.key_shift = ((last - first) as u32 + 1).next_power_of_two().ilog2().max(8);
    let speeds = medium
        .lens
        .iter()
        .map(|lens| lens.speed_m_s)
        .chain(medium.bone.iter().flat_map(|bone| [bone.speed_m_s, bone.brain_speed_m_s]));
    let longest =
        (right - left + 2.0 * margin + depth) * medium.water_speed_m_s / speeds.fold(medium.water_speed_m_s, f64::min);
    optics.key_scale = (f64::from(0x7fff_ffffu32 >> optics.key_shift) / longest) as f32;
    Ok(optics)
}

fn wave_edges(delays: &[f64], x_m: &[f64]) -> WaveEdges {
    let mut firing: Vec<u32> = (0..delays.len() as u32).filter(|&element| !delays[element as usize].is_nan()).collect();
    firing.sort_by(|&a, &b| x_m[a as usize].total_cmp(&x_m[b as usize]));
    let last = firing.len() - 1;
    // One or two elements make no beam: as their own neighbours they never fade.
    let inward = usize::from(last >= 2);
    WaveEdges { edge: [firing[0], firing[last]], neighbour: [firing[inward], firing[last - inward]] }
}

fn lens_lateness(plan: &Plan, units: &Units, optics: &Optics) -> Result<Vec<[f32; 2]>> {
    let lines = plan.medium.lens.as_ref().map_or(&[][..], |lens| &lens.lateness_s);
    let mut lateness = memory::reserved("LensArrivalTime", lines.len() * optics.nodes as usize)?;
    for line in lines {
        lateness.extend(units.nodes_m(optics).map(|x| {
            let [late, slope] = line.with_slope(x, f64::from(NODE_SPACING) * units.wavelength_m);
            [late, slope * units.wavelength_m].map(|seconds| (seconds * plan.sampling.center_hz) as f32)
        }));
    }
    Ok(lateness)
}
