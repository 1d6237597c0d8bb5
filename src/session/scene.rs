//! Turns a plan into the back ends' scene.

use std::sync::Arc;

use crate::backend::{
    Aperture, Band, DelayScale, Element, FRACTION_BITS, Lattice, ListedPixel, NODE_SPACING, Reduction, Scene, Tiles,
    View,
};
use crate::delays::units::{LEAST_REACH, ON_SURFACE_M, Units};
use crate::delays::{firing, speed_map, volume};
use crate::error::Result;
use crate::model::{Grid, Paths, Plan, Product, Scan, Signal, Transmits, Weights, Window};
use crate::numerics::span;
use crate::skull::aberration::Refiner;
use crate::skull::grid::SearchGrid;
use crate::skull::search::Search;
use crate::{limits, memory};

/// It shares its work among the threads of the pool that it runs in.
pub fn build(
    plan: &Arc<Plan>,
    signal: Signal,
    units: &Units,
    search: Option<&Search>,
    refiner: Option<&Refiner>,
) -> Result<Scene> {
    let band = Band::design(&plan.sampling, signal)?;
    let levels = usize::from(plan.medium.lens.is_some()) + plan.medium.bone.as_ref().map_or(0, |bone| bone.surfaces);
    let lattice = lattice(plan, units, levels)?;
    let (elements, element_order) = (elements(plan, units), plan.probe.order());

    let ends = [element_order[0], element_order[elements.len() - 1]].map(|end| [elements[end].x, elements[end].z]);
    let own_tiles = |grid: Option<&SearchGrid>, z: &dyn Fn(f64) -> f64| match grid {
        None => Ok(Tiles::Grid { columns: 0, row_z: Vec::new() }),
        Some(grid) if plan.is_volume() => {
            let (places_m, z_m) = (Vec::from_iter(grid.places_m()), &grid.slice.z_m);
            volume::tiles(grid.pixels(), |index| {
                let [x_m, y_m] = places_m[index / z_m.len()];
                [units.x(x_m), units.y(y_m), z(z_m[index % z_m.len()])]
            })
        }
        Some(grid) => grid_tiles(&grid.slice, z),
    };
    let relative = |z_m: f64| z_m / units.wavelength_m;
    let [outer, inner] = search.map(Search::grids).unwrap_or_default();
    let (outer, inner) = (own_tiles(outer, &|z_m| units.z(z_m))?, own_tiles(inner, &relative)?);
    let brain = own_tiles(refiner.map(|refiner| &refiner.grid), &relative)?;
    let brain = View::envelope(brain, aperture(Refiner::ANGLE_RAD, Window::Tukey, false));
    let views = [
        image_view(plan, units, ends)?,
        View::envelope(outer, aperture(Search::OUTER_ANGLE_RAD, Window::Hann, false)),
        View::envelope(inner, aperture(Search::INNER_ANGLE_RAD, Window::Hann, true)),
        View { reduction: Reduction::KEEP_RECEIVERS, kept: elements.len(), planes: 2, ..brain },
    ];

    let (center_hz, shots) = (plan.sampling.center_hz, plan.shots());
    let (wave_delays, mut waves) = firing::waves(plan, signal, &shots, &element_order)?;
    let (volume, edges) =
        plan.is_volume().then(|| volume::build(plan, units, levels, &wave_delays)).transpose()?.unzip();
    waves.iter_mut().zip(edges.into_iter().flatten()).for_each(|(wave, edges)| wave.edges = edges);
    let sums_all = views.iter().all(|view| view.reduction == Reduction::SUM_ALL || view.tiles.pixels() == 0);
    Ok(Scene {
        plan: plan.clone(),
        delay_scale: DelayScale {
            per_period: (band.rate_hz / center_hz * f64::from(1 << FRACTION_BITS)) as f32,
            half_start: (plan.sampling.start_s * center_hz / 2.0) as f32,
        },
        band,
        elements,
        element_order: element_order.iter().map(|&element| element as u32).collect(),
        traces: firing::traces(plan, &shots, sums_all)?,
        wave_delays,
        waves,
        lens_delays: lens_delays(plan, units, &lattice)?,
        given_times: match &plan.medium.paths {
            Paths::Straight | Paths::Refracted => None,
            Paths::Given(times) => Some(times.clone()),
            Paths::Mapped(map) => Some(Arc::new(speed_map::first_arrivals(plan, map)?)),
        },
        lattice,
        levels,
        views,
        screen: refiner.map(|refiner| refiner.screen.clone()),
        volume,
    })
}

fn elements(plan: &Plan, units: &Units) -> Vec<Element> {
    // What little a flat array's depths scatter by would swing its normals, and under a lens nothing else sees it.
    let level = plan.medium.lens.is_some() && plan.medium.curved_face.is_none();
    let normals = if level { vec![[0.0, 1.0]; plan.probe.elements()] } else { plan.probe.normals() };
    let element = |(k, [normal_x, normal_z]): (usize, [f64; 2])| Element {
        x: units.x(plan.probe.x_m[k]) as f32,
        z: units.z(plan.probe.z_m[k]) as f32,
        normal_x: normal_x as f32,
        normal_z: normal_z as f32,
    };
    normals.into_iter().enumerate().map(element).collect()
}

fn aperture(angle_rad: f64, window: Window, follows: bool) -> Aperture {
    // The slack takes in a pixel that is on the aperture's edge but for rounding.
    let sine_limit = (angle_rad.sin() + 1e-6) as f32;
    Aperture { sine_limit, angle: angle_rad as f32, window: window as u32, follows: follows.into() }
}

fn grid_tiles(grid: &Grid, z: impl Fn(f64) -> f64) -> Result<Tiles> {
    let row_z = memory::collected("MediumZ", grid.z_m.iter().map(|&z_m| z(z_m) as f32))?;
    Ok(Tiles::Grid { columns: grid.x_m.len(), row_z })
}

fn image_view(plan: &Plan, units: &Units, ends: [[f32; 2]; 2]) -> Result<View> {
    let tiles = match &plan.scan {
        Scan::Grid(grid) if !plan.is_volume() => grid_tiles(grid, |z_m| units.z(z_m))?,
        Scan::List { x_m, z_m, .. } if !plan.is_volume() => {
            let mut pixels = memory::reserved("pixels", x_m.len())?;
            let pixel =
                |(index, (&x_m, &z_m))| ListedPixel { x: units.x(x_m) as f32, y: 0.0, z: units.z(z_m) as f32, index };
            pixels.extend((0..).zip(x_m.iter().zip(z_m)).map(pixel));
            Tiles::of_list(pixels, ends)
        }
        scan => volume::tiles(scan.pixels(), |index| units.place(scan.voxel_m(index)))?,
    };
    let (aperture, weight_exponent) = match plan.weights {
        Weights::Angle { acceptance_rad, window } => (aperture(acceptance_rad, window, false), 0),
        Weights::Given { exponent, .. } => {
            (aperture(std::f64::consts::FRAC_PI_2, Window::Rectangular, false), exponent)
        }
    };
    // An element that fires alone brings its weight a second time.
    let weights_in_an_image = if matches!(plan.transmits, Transmits::Single(_)) { 2 } else { 1 };
    let exponent = weight_exponent * weights_in_an_image + plan.sequence.gain_exponent();
    let (planes, gain_exponent) = match plan.product {
        Product::Envelope => (1, exponent),
        Product::Complex | Product::Power | Product::Velocity | Product::Filtered => (2, exponent),
        Product::Coherence => (1, 0),
        Product::Times => (2, 0),
    };
    Ok(View { tiles, aperture, reduction: Reduction::of(plan), kept: plan.kept().unwrap_or(1), planes, gain_exponent })
}

fn lattice(plan: &Plan, units: &Units, levels: usize) -> Result<Lattice> {
    let mut lattice = Lattice {
        elements: plan.probe.elements() as u32,
        nodes: 0,
        first_node_x: 0.0,
        key_scale: 0.0,
        key_shift: 0,
        on_surface: (ON_SURFACE_M / units.wavelength_m) as f32,
    };
    if levels == 0 || plan.is_volume() {
        return Ok(lattice);
    }
    let medium = &plan.medium;
    // It is the same whether or not this call searches, so that supplied surfaces give the bits of found ones.
    let searched_m = Search::deepest_m(plan).into_iter().map(|depth_m| depth_m + Refiner::reach_m(plan));
    let lens_m = medium.lens.iter().map(|lens| span(&lens.surface.z)[1]);
    let [across_m, down_m] = plan.scan.bounds_m();
    let depth = units.z(searched_m.chain(lens_m).fold(down_m[1], f64::max)) - units.top;
    let [left, right] = span(&[span(&plan.probe.x_m), across_m].concat()).map(|x| units.x(x));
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
    lattice.first_node_x = (first * coarse) as f32;
    lattice.nodes = 2 * (last - first) as u32 + 1;
    // At least 8 bits, so that the time's part of a key is exact in a single.
    lattice.key_shift = ((last - first) as u32 + 1).next_power_of_two().ilog2().max(8);
    let speeds = medium
        .lens
        .iter()
        .map(|lens| lens.speed_m_s)
        .chain(medium.bone.iter().flat_map(|bone| [bone.speed_m_s, bone.brain_speed_m_s]));
    let longest =
        (right - left + 2.0 * margin + depth) * medium.water_speed_m_s / speeds.fold(medium.water_speed_m_s, f64::min);
    lattice.key_scale = (f64::from(0x7fff_ffffu32 >> lattice.key_shift) / longest) as f32;
    Ok(lattice)
}

fn lens_delays(plan: &Plan, units: &Units, lattice: &Lattice) -> Result<Vec<[f32; 2]>> {
    let lines = plan.medium.lens.as_ref().map_or(&[][..], |lens| &lens.extra_delays_s);
    let mut delays = memory::reserved("LensArrivalTime", lines.len() * lattice.nodes as usize)?;
    for line in lines {
        delays.extend(units.nodes_m(lattice).map(|x| {
            let [late, slope] = line.with_slope(x, f64::from(NODE_SPACING) * units.wavelength_m);
            [late, slope * units.wavelength_m].map(|seconds| (seconds * plan.sampling.center_hz) as f32)
        }));
    }
    Ok(delays)
}
