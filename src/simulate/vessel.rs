//! A vessel of flowing blood or bubbles, and the chance that fills it.

use std::array::from_fn;

use rand_distr::{Distribution, StandardNormal, StandardUniform};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

use crate::error::{Result, fail};
use crate::numerics::Curve;
use crate::numerics::vector::{distance, unit};

pub struct Vessel {
    /// Points along its axis, each apart from the last.
    pub path_m: Vec<[f64; 3]>,
    pub radius_m: f64,
    /// For each frame, how far the blood on the axis has come by then.
    pub frame_travel_m: Vec<f64>,
    /// The same for each moment, and the blood's strength then.
    pub travel_m: Vec<f64>,
    pub strengths: Vec<f64>,
    pub is_plug: bool,
    /// How many there are at a time. With none it holds blood.
    pub bubbles: f64,
}

/// A spline along a vessel.
pub struct Axis {
    curves: [Curve; 3],
    pub length_m: f64,
}

impl Vessel {
    pub fn axis(&self) -> Axis {
        let mut arcs_m = vec![0.0];
        self.path_m.windows(2).for_each(|pair| arcs_m.push(arcs_m[arcs_m.len() - 1] + distance(pair[0], pair[1])));
        let curve = |k: usize| Curve::through(&arcs_m, &Vec::from_iter(self.path_m.iter().map(|point| point[k])));
        Axis { curves: from_fn(|k| curve(k).expect("a path has points")), length_m: arcs_m[arcs_m.len() - 1] }
    }

    /// The speed at some share of the radius, over that on the axis.
    pub fn pace(&self, offset: f64) -> f64 {
        if self.is_plug { 1.0 } else { 1.0 - offset * offset }
    }
}

impl Axis {
    /// The place at a distance along it, and the direction there.
    pub fn at(&self, along_m: f64) -> [[f64; 3]; 2] {
        let parts = self.curves.each_ref().map(|curve| curve.at(along_m));
        [parts.map(|part| part[0]), unit(parts.map(|part| part[1]))]
    }
}

pub fn too_large<T>() -> Result<T> {
    fail!(TooLarge, "A vessel is too large, or its blood goes too far. Simulate less of it.")
}

/// Random numbers.
pub struct Draws(Xoshiro256PlusPlus);

impl Draws {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A stream of its own, for work on another thread.
    pub fn split(&mut self) -> Self {
        Self::new(StandardUniform.sample(&mut self.0))
    }

    pub fn uniform(&mut self) -> f64 {
        StandardUniform.sample(&mut self.0)
    }

    #[inline]
    pub fn normal(&mut self) -> f64 {
        StandardNormal.sample(&mut self.0)
    }
}

/// A host may seed these two apart.
pub struct Chance {
    pub places: Draws,
    /// The blood's strengths, and noise.
    pub strengths: Draws,
}
