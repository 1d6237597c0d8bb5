//! A vessel in a volume, as scatterers that move along it.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use super::phantom::faded;
use super::vessel::{Chance, Vessel, too_large};
use crate::error::Result;
use crate::memory;
use crate::numerics::series::spaced;
use crate::numerics::vector::{along, cross, dot, minus, unit};
use crate::numerics::{least_at, span};

type Triple = [f64; 3];

struct Cell {
    start_m: f64,
    pace: f64,
    /// Across the vessel, in radii.
    offset: [f64; 2],
    strength: f64,
}

pub struct Tube<'a> {
    pub vessel: &'a Vessel,
    /// At even steps, the axis and two directions across it that do not twist about it.
    course: Vec<[Triple; 3]>,
    length_m: f64,
    wavelength_m: f64,
    /// All that will pass through the vessel.
    cells: Vec<Cell>,
}

impl<'a> Tube<'a> {
    pub fn new(vessel: &'a Vessel, wavelength_m: f64, chance: &mut Chance) -> Result<Self> {
        let (axis, [least_m, most_m], is_blood) = (vessel.axis(), span(&vessel.travel_m), vessel.bubbles == 0.0);
        let (length_m, section) = (axis.length_m, PI * (vessel.radius_m.max(1e-6) / wavelength_m).powi(2));
        // Three scatterers in a cubic wavelength are ten or more in a resolution cell, which makes speckle.
        let per_metre = if is_blood { (3.0 * section).max(6.0) / wavelength_m } else { vessel.bubbles / length_m };
        let (first_m, all_m) = (-most_m, length_m - least_m + most_m);
        if (per_metre * length_m).max(length_m / wavelength_m) > f64::from(1 << 16)
            || per_metre * all_m > f64::from(1 << 22)
        {
            return too_large();
        }
        let count = (per_metre * all_m + chance.places.uniform()) as usize;
        let cell = |_| {
            let [share, turn, start] = from_fn(|_| chance.places.uniform());
            let (radius, (sine, cosine)) = (share.sqrt(), (TAU * turn).sin_cos());
            // A cubic wavelength of blood scatters as one point does.
            let strength =
                if is_blood { (section / (per_metre * wavelength_m)).sqrt() * chance.strengths.normal() } else { 1.0 };
            Cell {
                start_m: first_m + all_m * start,
                pace: vessel.pace(radius),
                offset: [radius * cosine, radius * sine],
                strength,
            }
        };
        let cells = memory::collected("the blood", (0..count).map(cell))?;
        let across = least_at(axis.at(0.0)[1].map(f64::abs)).0;
        let mut normal: Triple = from_fn(|k| f64::from(k == across));
        let bearings = |along_m: f64| {
            let [place, tangent] = axis.at(along_m);
            normal = unit(along(normal, tangent, -dot(normal, tangent)));
            [place, normal, cross(tangent, normal)]
        };
        let course = spaced(0.0, length_m, (4.0 * length_m / wavelength_m).ceil() as usize + 2).map(bearings).collect();
        Ok(Self { vessel, course, length_m, wavelength_m, cells })
    }

    fn off_axis(&self, [place, normal, other]: [Triple; 3], offset: [f64; 2]) -> Triple {
        along(along(place, normal, self.vessel.radius_m * offset[0]), other, self.vessel.radius_m * offset[1])
    }

    /// Points that surround it.
    pub fn hull(&self) -> impl Iterator<Item = Triple> {
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
        self.course.iter().flat_map(move |&bearings| corners.map(|corner| self.off_axis(bearings, corner)))
    }

    /// The scatterers once the blood has come so far, each with its strength and whether it is clear of the ends. Those fade,
    /// so that nothing appears all at once.
    pub fn present(&self, travel_m: f64) -> impl Iterator<Item = (Triple, f64, bool)> {
        self.cells.iter().filter_map(move |cell| {
            let along_m = cell.start_m + travel_m * cell.pace;
            let clearance = along_m.min(self.length_m - along_m) / self.wavelength_m;
            (clearance > 0.0).then(|| {
                let steps = along_m / self.length_m * (self.course.len() - 1) as f64;
                let before = (steps as usize).min(self.course.len() - 2);
                let (from, to) = (self.course[before], self.course[before + 1]);
                let place = self
                    .off_axis(from_fn(|k| along(from[k], minus(to[k], from[k]), steps - before as f64)), cell.offset);
                (place, cell.strength * faded(clearance), clearance >= 1.0)
            })
        })
    }
}
