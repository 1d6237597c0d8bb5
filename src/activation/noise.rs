//! The fit of a design under one model of the noise: a first-order autoregression, with white noise beside it.

use super::design::Design;
use crate::numerics::{inner, orthonormalize_beside};

/// The autoregression's correlation from one image to the next, and the white noise's share of the variance.
#[derive(Clone, Copy)]
pub struct Noise {
    pole: f64,
    white: f64,
}

impl Noise {
    /// Those that are tried.
    pub fn all() -> impl Iterator<Item = Self> {
        let alone = (-8..20).map(|step| Self { pole: f64::from(step) * 0.05, white: 0.0 });
        alone.chain(
            [0.5, 0.65, 0.8, 0.9, 0.97]
                .into_iter()
                .flat_map(|pole| [0.2, 0.4, 0.6, 0.8].map(|white| Self { pole, white })),
        )
    }

    pub fn autocorrelation(&self) -> f64 {
        self.pole * (1.0 - self.white)
    }
}

pub struct Model {
    pub noise: Noise,
    /// Kalman's filter, whose innovations are white: for each image its gain, and one over their standard deviation.
    steps: Vec<[f64; 2]>,
    /// The whitened design, made orthonormal.
    basis: Vec<Vec<f64>>,
    /// For each stimulus, the weights that give its effect from the parts along that basis.
    effects: Vec<Vec<f64>>,
    /// What the restricted likelihood has that is the same for every pixel.
    offset: f64,
}

/// One pixel under a model.
pub struct Fit {
    pub log_likelihood: f64,
    /// Each stimulus's effect, and its t statistic.
    pub effects: Vec<[f64; 2]>,
}

impl Model {
    pub fn new(design: &Design, noise: Noise) -> Self {
        let (Noise { pole, white }, mut unknown) = (noise, 1.0 - noise.white);
        let step = |_| {
            let (gain, spread) = (unknown / (unknown + white), (unknown + white).sqrt());
            unknown = pole * pole * unknown * (1.0 - gain) + (1.0 - white) * (1.0 - pole * pole);
            [gain, spread.recip()]
        };
        let steps = Vec::from_iter(design.columns[0].iter().map(step));
        let offset = steps.iter().map(|[_, scale]| scale.ln()).sum();
        let (mut model, count) =
            (Self { noise, steps, basis: Vec::new(), effects: Vec::new(), offset }, design.columns.len());
        // The columns of the triangular factor.
        let mut factor = Vec::new();
        for column in &design.columns {
            let mut own = model.whitened(column);
            let parts = Vec::from_iter(model.basis.iter().map(|other| inner(&own, other)));
            let length = orthonormalize_beside(&mut own, &model.basis);
            factor.push([parts, vec![length]].concat());
            model.offset -= length.ln();
            model.basis.push(own);
        }
        for stimulus in 0..design.stimuli {
            let mut row: Vec<f64> = Vec::new();
            (0..count).for_each(|k| row.push((f64::from(k == stimulus) - inner(&row, &factor[k])) / factor[k][k]));
            model.effects.push(row);
        }
        model
    }

    fn whitened(&self, course: &[f64]) -> Vec<f64> {
        let mut expected = 0.0;
        let whiten = |(value, &[gain, scale]): (&f64, &[f64; 2])| {
            let new = value - expected;
            expected = self.noise.pole * (expected + gain * new);
            new * scale
        };
        course.iter().zip(&self.steps).map(whiten).collect()
    }

    pub fn freedom(&self) -> f64 {
        (self.steps.len() - self.basis.len()) as f64
    }

    /// `course` has a variance of about 1.
    pub fn fit(&self, course: &[f64]) -> Fit {
        let course = self.whitened(course);
        let parts = Vec::from_iter(self.basis.iter().map(|own| inner(own, &course)));
        let variance = ((inner(&course, &course) - inner(&parts, &parts)) / self.freedom()).max(1e-13);
        let effect = |row: &Vec<f64>| [inner(row, &parts), inner(row, &parts) / (inner(row, row) * variance).sqrt()];
        Fit {
            log_likelihood: self.offset - self.freedom() / 2.0 * variance.ln(),
            effects: self.effects.iter().map(effect).collect(),
        }
    }
}
