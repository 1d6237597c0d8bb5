//! The back ends' units: wavelengths in the water layer, from the middle of the array's face.

use crate::backend::{Band, DelayScale, FRACTION_BITS, KNOT_SPACING, Knots, Lattice, ListedPixel, NODE_SPACING, STARS};
use crate::model::{Plan, Sampling};
use crate::numerics::span;

/// A ray may cross a surface this many wavelengths beyond its ends, even where the surface is flat.
pub const LEAST_REACH: f64 = 8.0;
/// A pixel this close under a surface is on it, and so in the layer above: its depth may have come in single precision.
pub const ON_SURFACE_M: f64 = 1e-8;

pub struct Units {
    origin_m: [f64; 2],
    middle_y_m: f64,
    pub wavelength_m: f64,
    /// The z of a curved array's highest element; 0 for a flat one.
    pub top: f64,
}

impl Units {
    pub fn of(plan: &Plan) -> Self {
        let [left, right] = span(&plan.probe.x_m);
        let ([top_m, face_m], wavelength_m) = (span(&plan.probe.z_m), plan.wavelength_m());
        let top = if plan.medium.curved_face.is_some() { (top_m - face_m) / wavelength_m } else { 0.0 };
        let middle_y_m = if plan.is_volume() { span(&plan.element_y_m).iter().sum::<f64>() / 2.0 } else { 0.0 };
        Self { origin_m: [(left + right) / 2.0, face_m], middle_y_m, wavelength_m, top }
    }

    pub fn x(&self, x_m: f64) -> f64 {
        (x_m - self.origin_m[0]) / self.wavelength_m
    }

    pub fn y(&self, y_m: f64) -> f64 {
        (y_m - self.middle_y_m) / self.wavelength_m
    }

    pub fn place(&self, [x_m, y_m, z_m]: [f64; 3]) -> [f64; 3] {
        [self.x(x_m), self.y(y_m), self.z(z_m)]
    }

    /// All the points of the stars' view, from some `[x, y, z]`. The last of those fills it up.
    pub fn stars(&self, places_m: &[[f64; 3]]) -> Vec<ListedPixel> {
        self.listed((0..STARS).map(|index| places_m[index.min(places_m.len() - 1)]))
    }

    pub fn listed(&self, places_m: impl Iterator<Item = [f64; 3]>) -> Vec<ListedPixel> {
        let listed = |(place_m, index)| {
            let [x, y, z] = self.place(place_m).map(|part| part as f32);
            ListedPixel { x, y, z, index }
        };
        places_m.zip(0..).map(listed).collect()
    }

    /// The x and the y of a volume's knots.
    pub fn knots_m(&self, knots: &Knots) -> [Vec<f64>; 2] {
        [(0, self.origin_m[0]), (1, self.middle_y_m)].map(|(axis, origin_m)| {
            let place = |knot: u32| f64::from(knots.first[axis]) + f64::from(knot) * f64::from(KNOT_SPACING);
            (0..knots.counts[axis]).map(|knot| origin_m + place(knot) * self.wavelength_m).collect()
        })
    }

    pub fn z(&self, z_m: f64) -> f64 {
        (z_m - self.origin_m[1]) / self.wavelength_m
    }

    /// The depth of the deepest element.
    pub fn face_m(&self) -> f64 {
        self.origin_m[1]
    }

    /// A lattice with no nodes, as a volume has, and a plane with no surfaces.
    pub fn empty_lattice(&self, plan: &Plan) -> Lattice {
        Lattice {
            elements: plan.probe.elements() as u32,
            nodes: 0,
            first_node_x: 0.0,
            key_scale: 0.0,
            key_shift: 0,
            on_surface: (ON_SURFACE_M / self.wavelength_m) as f32,
        }
    }

    /// The x of every node.
    pub fn nodes_m(&self, lattice: &Lattice) -> impl Iterator<Item = f64> + Clone {
        let (first, origin_m, wavelength_m) = (f64::from(lattice.first_node_x), self.origin_m[0], self.wavelength_m);
        (0..lattice.nodes)
            .map(move |node| origin_m + (first + f64::from(node) * f64::from(NODE_SPACING)) * wavelength_m)
    }
}

/// How a time in periods becomes a delay in the samples of a band's baseband.
pub fn delay_scale(sampling: &Sampling, band: &Band) -> DelayScale {
    DelayScale {
        per_period: (band.rate_hz / sampling.center_hz * f64::from(1 << FRACTION_BITS)) as f32,
        half_start: (sampling.start_s * sampling.center_hz / 2.0) as f32,
    }
}
