//! From a bubble's place among the pixels to its place in the head.

use std::array::from_fn;

use super::localize::{Spot, localize};
use super::movie::Movie;
use crate::error::{Result, fail};
use crate::memory;
use crate::model::shape::Axes;
use crate::numerics::vector::{along, distance, minus};
use crate::pixels::{Arrangement, Places, Space, Ticks};

pub struct Bubble {
    pub place_m: [f64; 3],
    /// Along the array's columns, its slices and its rows, which on a grid are x, y and z. NaN across a single slice.
    pub widths_m: [f64; 3],
    /// The same in pixels, along the axes that are searched.
    pub widths: [f64; 3],
    pub frame: usize,
    pub amplitude: f64,
}

/// Pixels in an array whose neighbours are neighbours in space.
pub struct Sheet {
    places: Places,
    /// Each one's index in the user's list, if that is a grid in another order.
    pub order: Option<Vec<usize>>,
    /// The array's axes that are searched. A single slice of a volume is searched as a plane.
    spanned: Vec<usize>,
}

impl Sheet {
    pub fn new(places: Places, has_y: bool) -> Result<Self> {
        let (places, order) = match places {
            Places::List(..) if places.is_plane() => {
                let Space { places, arrangement } = Space::new(places)?;
                match (arrangement, places) {
                    (Arrangement::Grid(ticks, order), _) => (Places::Grid(ticks), order),
                    (Arrangement::Triangles(triangles, _), Places::List(_, points)) if triangles.shape.is_some() => {
                        let [rows, columns] = triangles.shape.unwrap_or_default();
                        (Places::List([rows, columns, 1], points), None)
                    }
                    _ => fail!(
                        Value,
                        "The pixels of `x` and `z` are scattered; expected a grid, or a mesh such as `sector()` gives."
                    ),
                }
            }
            Places::List(_, ref points) => match Ticks::of_list(points) {
                Some((ticks, order)) => (Places::Grid(ticks), Some(order)),
                None if places.is_unfolded() => (places, None),
                None => fail!(
                    Value,
                    "The voxels of `x`, `z` and `medium_y` are scattered; expected a grid, or a mesh whose neighbours in the \
                     arrays are neighbours in space."
                ),
            },
            grid => (grid, None),
        };
        let shape = places.shape();
        let spanned = Vec::from_iter((0..3).filter(|&axis| shape[axis] > 1));
        if spanned.len() < 2 || shape.contains(&2) {
            let size = Axes::of_pixels(has_y).size(&shape[..2 + usize::from(has_y)]);
            let least = if has_y { "3 voxels along each axis, or a single slice" } else { "3 rows and 3 columns" };
            fail!(Size, "A frame is {size}; expected at least {least}, since a bubble has neighbours.");
        }
        Ok(Self { places, order, spanned })
    }

    /// That of the array that is searched.
    pub fn shape(&self) -> [usize; 3] {
        from_fn(|k| self.spanned.get(k).map_or(1, |&axis| self.places.shape()[axis]))
    }

    pub fn localize(&self, movie: &Movie, threshold: Option<f64>) -> Result<Vec<Bubble>> {
        memory::collected("bubbles", localize(movie, threshold)?.iter().map(|spot| self.placed(spot)))
    }

    /// A bubble's indices lie between those of the pixels, and so does its place.
    fn placed(&self, spot: &Spot) -> Bubble {
        let (shape, count) = (self.shape(), self.spanned.len());
        let strides = [1, shape[0], shape[0] * shape[1]];
        let first: [usize; 3] = from_fn(|k| (spot.place[k] as usize).min(shape[k].saturating_sub(2)));
        let corner = |corner: usize| (0..count).map(|k| (first[k] + (corner >> k & 1)) * strides[k]).sum();
        let (mut corners, mut widths_m) =
            (Vec::from_iter((0..1 << count).map(|k| self.places.at(corner(k)))), [f64::NAN; 3]);
        // Each axis in turn halves the corners.
        for k in (0..count).rev() {
            let far = corners.split_off(1 << k);
            widths_m[[2, 0, 1][self.spanned[k]]] = spot.widths[k] * distance(far[0], corners[0]);
            let share = spot.place[k] - first[k] as f64;
            corners.iter_mut().zip(far).for_each(|(near, far)| *near = along(*near, minus(far, *near), share));
        }
        let widths = from_fn(|k| if k < count { spot.widths[k] } else { f64::NAN });
        Bubble { place_m: corners[0], widths_m, widths, frame: spot.frame, amplitude: spot.amplitude }
    }
}
