//! Puts the back ends' scene together, from what each stage makes of a plan.

use std::sync::Arc;

use crate::backend::{Band, Reduction, Scene, Tiles, View};
use crate::beamform::views::{self, aperture};
use crate::delays::units::{Units, delay_scale};
use crate::delays::{array, firing, geometry_of, speed_map};
use crate::error::Result;
use crate::model::{Paths, Plan, Product, Signal, Window};
use crate::reverberation::Remover;
use crate::skull::aberration::Refiner;
use crate::skull::search::Search;
use crate::skull::{SearchGrid, brain};

/// It shares its work among the threads of the pool that it runs in.
pub fn build(
    plan: &Arc<Plan>,
    signal: Signal,
    units: &Units,
    search: Option<&Search>,
    refiner: Option<&Refiner>,
    remover: Option<&Remover>,
) -> Result<Scene> {
    let (geometry, band) = (geometry_of(plan), Band::design(&plan.sampling, signal)?);
    let levels = usize::from(plan.medium.lens.is_some()) + plan.medium.bone.as_ref().map_or(0, |bone| bone.surfaces);
    // It is the same whether or not this call searches, so that supplied surfaces give the bits of found ones.
    let searched_m = Search::deepest_m(plan);
    let lattice = geometry.lattice(plan, units, levels, searched_m, searched_m.map(|_| brain::deepest_m(plan)))?;
    let (elements, element_order) = (array::elements(plan, units), plan.probe.order());

    let [outer, inner, brain, stars] = skull_views(plan, units, search, refiner, remover.is_some())?;
    let ends = [element_order[0], element_order[elements.len() - 1]].map(|end| [elements[end].x, elements[end].z]);
    let (image, [tissue, face]) = (views::image(plan, geometry.image_tiles(plan, units, ends)?), views::patches(plan));
    let rays = views::stars(plan, image.aperture, plan.product == Product::Vector || plan.patch_layout().is_some());
    let views = [image, outer, inner, brain, tissue, face, stars, rays];

    let shots = plan.shots();
    let (wave_delays, mut waves) = firing::waves(plan, signal, &shots, &element_order)?;
    let volume = geometry.volume(plan, units, levels, &wave_delays, &mut waves)?;
    let sums_all = views.iter().all(|view| view.reduction == Reduction::SUM_ALL || view.tiles.pixels() == 0);
    Ok(Scene {
        plan: plan.clone(),
        delay_scale: delay_scale(&plan.sampling, &band),
        stacks: remover.map(|remover| remover.stacks(plan, &band)).transpose()?,
        band,
        elements,
        element_order: element_order.iter().map(|&element| element as u32).collect(),
        traces: firing::traces(plan, &shots, sums_all)?,
        wave_delays,
        waves,
        lens_delays: array::lens_delays(plan, units, &lattice)?,
        given_times: match &plan.medium.paths {
            Paths::Straight | Paths::Refracted => None,
            Paths::Given(times) => Some(times.clone()),
            Paths::Mapped(map) => Some(Arc::new(speed_map::first_arrivals(plan, map)?)),
        },
        lattice,
        levels,
        views,
        volume,
    })
}

/// The search's two views and the brain's. Those that are not wanted have no pixels.
fn skull_views(
    plan: &Plan,
    units: &Units,
    search: Option<&Search>,
    refiner: Option<&Refiner>,
    removes: bool,
) -> Result<[View; 4]> {
    let tiles = |grid: Option<&SearchGrid>, z: &dyn Fn(f64) -> f64| match grid {
        None => Ok(Tiles::Grid { columns: 0, row_z: Vec::new() }),
        Some(grid) => geometry_of(plan).grid_tiles(units, &grid.slice, &grid.y_m, z),
    };
    let (absolute, relative) = (|z_m: f64| units.z(z_m), |z_m: f64| z_m / units.wavelength_m);
    let ([outer, inner], brain) = (search.map(Search::grids).unwrap_or_default(), refiner.map(|refiner| &refiner.grid));
    let in_brain = aperture(brain::ANGLE_RAD, Window::Rectangular, false);
    Ok([
        View::envelope(tiles(outer, &absolute)?, aperture(Search::OUTER_ANGLE_RAD, Window::Hann, false)),
        View::envelope(tiles(inner, &relative)?, aperture(Search::INNER_ANGLE_RAD, Window::Hann, true)),
        View::envelope(tiles(brain, &relative)?, in_brain),
        views::stars(plan, in_brain, search.is_some() || refiner.is_some() || removes),
    ])
}
