//! What a list of pixels turns out to be.

use super::grid::Ticks;
use super::mesh::Mesh;
use super::places::Places;
use super::triangles::Triangles;
use crate::error::{Result, fail};
use crate::memory;

pub enum Arrangement {
    /// With each of its pixels' index in the list, if it came as one.
    Grid(Ticks, Option<Vec<usize>>),
    /// At one y.
    Triangles(Triangles, f64),
    Mesh(Mesh),
}

/// An image's pixels, and which of them are neighbours.
pub struct Space {
    pub places: Places,
    pub arrangement: Arrangement,
}

impl Space {
    pub fn new(places: Places) -> Result<Self> {
        let arrangement = match &places {
            Places::Grid(ticks) => Arrangement::Grid(ticks.clone(), None),
            Places::List(shape, points) => Self::arranged(*shape, points, places.is_plane())?,
        };
        Ok(Self { places, arrangement })
    }

    fn arranged(shape: [usize; 3], points: &[[f64; 3]], is_plane: bool) -> Result<Arrangement> {
        memory::expect_room("the list of pixels", 48 * points.len())?;
        let y_m = points[0][1];
        let grid = match is_plane {
            true => Ticks::of_list(&Vec::from_iter(points.iter().map(|&[x, _, z]| [x, y_m, z]))),
            false => Ticks::of_list(points),
        };
        if let Some((ticks, order)) = grid {
            return Ok(Arrangement::Grid(ticks, Some(order)));
        } else if is_plane {
            let rows = shape.into_iter().find(|&size| size > 1).unwrap_or(1);
            let flat = points.iter().map(|&[x, _, z]| [x, z]).collect();
            return Ok(Arrangement::Triangles(Triangles::new(flat, [rows, points.len() / rows])?, y_m));
        }
        match Mesh::new(shape, points.to_vec()) {
            Some(mesh) => Ok(Arrangement::Mesh(mesh)),
            None => fail!(
                Value,
                "The {} voxels of `x`, `z` and `.medium_y` are scattered, or do not fill a volume; expected a grid in any \
                 order, 3-D arrays with no fold or gap, or a list at one y. For a slanted plane, give its own two coordinates \
                 as `x` and `z`, and no `.medium_y`.",
                points.len()
            ),
        }
    }

    /// The y of all its pixels, if they have one.
    pub fn slice_m(&self) -> Option<f64> {
        self.places.is_plane().then(|| self.places.at(0)[1])
    }

    /// In proportion to what each pixel stands for. Those of a grid that came as its axes count alike.
    pub fn extents(&self) -> Vec<f64> {
        let mut extents = vec![1.0; self.places.count()];
        match &self.arrangement {
            Arrangement::Grid(ticks, order) => {
                order.iter().flatten().enumerate().for_each(|(pixel, &index)| extents[index] = ticks.extent(pixel));
            }
            Arrangement::Triangles(triangles, _) => extents = triangles.areas(),
            Arrangement::Mesh(mesh) => {
                extents.iter_mut().enumerate().for_each(|(index, extent)| *extent = mesh.signed_volume(index).abs());
            }
        }
        extents
    }
}
