//! The array and what it fires.

use num_complex::Complex64;

use super::unit::{Unit, check_count, check_positions};
use crate::error::{Index, Result, Warning, fail};
use crate::limits;
use crate::numerics::span;

/// Delays that stray by less than this many periods may only have been rounded: a clock at 4 Fc does so by a quarter.
pub const ROUNDING_PERIODS: f64 = 0.26;

/// The centres of the elements.
#[derive(Clone, Debug)]
pub struct Probe {
    /// Along the array.
    pub x_m: Vec<f64>,
    /// Into the body.
    pub z_m: Vec<f64>,
}

impl Probe {
    /// How many elements there are.
    pub fn elements(&self) -> usize {
        self.x_m.len()
    }

    /// The depth of the deepest element, which is that of a flat array's face.
    pub fn face_m(&self) -> f64 {
        span(&self.z_m)[1]
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_positions("element_x", &self.x_m)?;
        check_positions("element_z", &self.z_m)?;
        check_count("element_z", self.z_m.len(), self.x_m.len(), "element of `element_x`")?;
        limits::check("elements in `element_x`", self.elements(), limits::ELEMENTS, "Use fewer.")
    }

    /// The warning for a matrix array whose elements were given no y.
    pub(crate) fn unplaced_rows(&self) -> Option<Warning> {
        /// So many elements at one place are a matrix array, and not the rows of a linear one.
        const MATRIX_ROWS: usize = 8;
        let mut places: Vec<[f64; 2]> = self.x_m.iter().zip(&self.z_m).map(|(&x_m, &z_m)| [x_m, z_m]).collect();
        places.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        let rows = places.chunk_by(|a, b| a == b).map(<[_]>::len).max()?;
        (rows >= MATRIX_ROWS).then(|| Warning {
            id: "TUI:noElementY",
            message: format!(
                "{rows} elements have the same `element_x` and `element_z`, as in a matrix array, and are taken to be at \
                 one place. Give `element_y`."
            ),
        })
    }

    fn is_flat(&self) -> bool {
        self.z_m.iter().all(|&z| z == self.z_m[0])
    }

    fn place(&self, element: usize) -> Complex64 {
        Complex64::new(self.x_m[element], self.z_m[element])
    }

    /// The elements along the array, however they are listed. A curved one takes the shortest of three ways: as
    /// listed, by x, and round its middle, which serves an arc of over half a circle.
    pub(crate) fn order(&self) -> Vec<usize> {
        let count = self.elements();
        let sorted = |key: &dyn Fn(usize) -> f64| {
            let mut order = Vec::from_iter(0..count);
            order.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
            order
        };
        let by_x = sorted(&|element| self.x_m[element]);
        if self.is_flat() {
            return by_x;
        }
        let gap = |a: usize, b: usize| (self.place(a) - self.place(b)).norm();
        let middle = (0..count).map(|element| self.place(element)).sum::<Complex64>() / count as f64;
        let mut round = sorted(&|element| -(self.place(element) - middle).arg());
        let gap_before = |k: usize| gap(round[(k + count - 1) % count], round[k]);
        let opening = (0..count).max_by(|&a, &b| gap_before(a).total_cmp(&gap_before(b)));
        round.rotate_left(opening.unwrap_or(0));

        let length = |order: &Vec<usize>| order.windows(2).map(|pair| gap(pair[0], pair[1])).sum::<f64>();
        // A ring is as short from any start, and keeps its own.
        let shorter =
            |best, other| if length(&other) < (1.0 - 0.1 / count as f64) * length(&best) { other } else { best };
        [by_x, round].into_iter().fold(Vec::from_iter(0..count), shorter)
    }

    /// The unit vector `[x, z]` that each element faces along: the normal of the circle through it and its neighbours.
    pub fn normals(&self) -> Vec<[f64; 2]> {
        let mut normals = vec![[0.0, 1.0]; self.elements()];
        if self.is_flat() {
            return normals;
        }
        // The rows of a probe that has several share their places.
        let order = self.order();
        let places: Vec<&[usize]> = order.chunk_by(|&a, &b| self.place(a) == self.place(b)).collect();
        let count = places.len();
        let chord = |from: usize, to: usize| self.place(places[to][0]) - self.place(places[from][0]);
        let tangent = |place: usize| {
            if count < 3 {
                return chord(0, count - 1);
            }
            // The tangent-chord angle at a point of a circle equals the inscribed angle opposite the chord.
            let middle = place.clamp(1, count - 2);
            let (before, after, across) =
                (chord(middle - 1, middle), chord(middle, middle + 1), chord(middle - 1, middle + 1));
            match place.cmp(&middle) {
                std::cmp::Ordering::Less => before * across * after.conj(),
                std::cmp::Ordering::Equal => before * after * across.conj(),
                std::cmp::Ordering::Greater => after * across * before.conj(),
            }
        };
        let into_body = if tangent(count / 2).re < 0.0 { -1.0 } else { 1.0 };
        for (place, elements) in places.iter().enumerate() {
            let along = tangent(place) * into_body;
            for &element in elements.iter().filter(|_| along.norm() > 0.0) {
                normals[element] = [-along.im / along.norm(), along.re / along.norm()];
            }
        }
        normals
    }
}

/// The transmits of one frame.
#[derive(Clone, Debug)]
pub enum Transmits {
    /// The 0-based element that each transmit fires alone.
    Single(Vec<usize>),
    /// The delay of every element in each transmit, in seconds; NaN for an element that is off.
    Delayed(Vec<Vec<f64>>),
}

impl Transmits {
    /// Each one's delay for each of so many `elements`, with NaN for one that is off.
    pub(crate) fn delays_s(&self, elements: usize) -> Vec<Vec<f64>> {
        let alone = |&firing: &usize| (0..elements).map(|own| if own == firing { 0.0 } else { f64::NAN }).collect();
        match self {
            Self::Single(firing) => firing.iter().map(alone).collect(),
            Self::Delayed(delays_s) => delays_s.clone(),
        }
    }

    /// How many transmits there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Single(elements) => elements.len(),
            Self::Delayed(delays) => delays.len(),
        }
    }

    pub(crate) fn check(&self, elements: usize) -> Result<()> {
        if self.count() == 0 {
            fail!(Size, "There are no transmits; expected one or more.");
        }
        limits::check("transmits", self.count(), limits::TRANSMITS, "Split them over several sessions.")?;
        let waves = match self {
            Self::Delayed(waves) => waves,
            Self::Single(firing) => {
                let Some(k) = firing.iter().position(|&element| element >= elements) else { return Ok(()) };
                let [element, last] = [firing[k], elements - 1].map(Index);
                fail!(Value, "`transmit_element[{k}]` is {element}; expected an element up to {last}.");
            }
        };
        for (transmit, delays) in waves.iter().enumerate() {
            let row = format_args!("transmit_delays[{transmit}, :]");
            check_count(row, delays.len(), elements, "element, with NaN for those that are off")?;
            for (element, &delay) in delays.iter().enumerate().filter(|(_, delay)| !delay.is_nan()) {
                Unit::TIME.check(format_args!("transmit_delays[{transmit}, {element}]"), delay)?;
            }
            if delays.iter().all(|delay| delay.is_nan()) {
                fail!(Value, "`{row}` is all NaN; expected at least one element to fire. Remove that transmit.");
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_faces_along_radii(angles: &[f64]) {
        let probe = Probe {
            x_m: angles.iter().map(|a| 0.05 * a.sin()).collect(),
            z_m: angles.iter().map(|a| 0.05 * (a.cos() - 1.0)).collect(),
        };
        for (normal, angle) in probe.normals().iter().zip(angles) {
            assert!((normal[0] - angle.sin()).abs() + (normal[1] - angle.cos()).abs() < 1e-12, "{angles:?}");
        }
    }

    #[test]
    fn an_unevenly_spaced_arc_faces_along_its_radii_in_any_order() {
        // The second is over half a circle.
        for arc in [[-0.5, -0.35, -0.2, 0.0, 0.1, 0.3, 0.45], [-2.0, -1.5, -0.7, 0.0, 0.6, 1.4, 2.1]] {
            for (start, stride) in (0..7).flat_map(|start| (1..7).map(move |stride| (start, stride))) {
                let angles: Vec<f64> = (0..7).map(|k| arc[(start + k * stride) % 7]).collect();
                assert_faces_along_radii(&angles);
                assert_faces_along_radii(&angles.repeat(2));
            }
        }
    }

    #[test]
    fn a_ring_keeps_the_side_that_its_listing_gives_it() {
        assert_faces_along_radii(&(-8..8).map(|k| f64::from(k) * std::f64::consts::PI / 8.0).collect::<Vec<_>>());
    }
}
