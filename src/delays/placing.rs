//! Moves the image's pixels along with a head, so that its table shows the head where it lay.

use nalgebra::{Matrix4, Point3};
use rayon::prelude::*;

use super::layers::Layers;
use super::stack::Origin;
use super::units::Units;
use crate::backend::{Column, Delays, ListedPixel, Resources, Scene, Tiles, ViewId};
use crate::error::Result;
use crate::memory;
use crate::model::{Grid, Plan, Pose, Scan};

/// Where the pixels go for a head in a `pose`. Those of a list or a volume follow it exactly. A plane's grid keeps its columns
/// upright, and given times hold their pixels where they are.
pub fn of_pixels(plan: &Plan, pose: &Pose) -> Matrix4<f64> {
    match &plan.scan {
        _ if plan.medium.paths.are_given() => Matrix4::identity(),
        Scan::Grid(_) if !plan.is_volume() => {
            let [top_m, bottom_m] = plan.scan.bounds_m()[1];
            let [x_m, _, z_m] = pose.shift_m([0.0, 0.0, (top_m + bottom_m) / 2.0]);
            let mut matrix = Matrix4::identity();
            (matrix.m14, matrix.m34, matrix.m31) = (x_m, z_m, pose.matrix().m31);
            matrix
        }
        _ => pose.matrix(),
    }
}

/// The columns of a grid that is placed so. A list has none.
pub fn columns(plan: &Plan, layers: &Layers, placing: &Matrix4<f64>) -> Result<Vec<Column>> {
    match &plan.scan {
        Scan::Grid(grid) if !plan.is_volume() && *placing != Matrix4::identity() => {
            let x_m = memory::collected("`medium_x`", grid.x_m.iter().map(|x_m| x_m + placing.m14))?;
            let (face_m, slope) = (layers.units().face_m(), placing.m31);
            // The back end's rows count from the array's face already.
            let z_m = memory::collected("`medium_z`", grid.z_m.iter().map(|z_m| z_m - face_m))?;
            layers.columns(&Grid { x_m, z_m }, Origin::Slope(face_m + placing.m34 - slope * placing.m14, slope))
        }
        _ => layers.image_columns(),
    }
}

/// Gives the back end the places of a list's pixels.
pub fn list(
    scene: &Scene,
    (units, resources): (&Units, &Resources),
    placing: &Matrix4<f64>,
    backend: &mut dyn Delays,
) -> Result<()> {
    let Tiles::List(pixels) = &scene.view(ViewId::Image).tiles else { return Ok(()) };
    let mut placed = memory::collected("pixels", pixels.iter().copied())?;
    let place = |pixel: &mut ListedPixel| {
        let place_m = placing.transform_point(&Point3::from(scene.plan.scan.voxel_m(pixel.index as usize)));
        [pixel.x, pixel.y, pixel.z] = units.place(place_m.into()).map(|part| part as f32);
    };
    resources.workers.pool().install(|| placed.par_iter_mut().with_min_len(8192).for_each(place));
    backend.place(ViewId::Image, &placed)
}
