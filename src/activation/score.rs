//! Each pixel's z-score, allowing for what is not known of its noise.
//!
//! A short run says little of one pixel's autocorrelation, and a score that takes its estimate for the truth passes a threshold
//! many times too often. So the image as a whole gives the odds of each model of the noise, and a pixel's p-value is the mean
//! over the models that its own course leaves likely.

use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::design::Design;
use super::noise::{Fit, Model, Noise};
use crate::error::Result;
use crate::numerics::{evenly, greatest, mean};
use crate::{interrupt, memory};

/// The odds come from so many pixels at most, in so many rounds of expectation and maximization.
const SAMPLED: usize = 4096;
const ROUNDS: usize = 200;
/// A model whose odds are under this is left out, for the image and then for a pixel.
const UNLIKELY: [f64; 2] = [1e-4, 1e-2];

/// One pixel's answer to one stimulus.
#[derive(Clone, Copy, Default)]
pub struct Score {
    pub z: f32,
    /// The change for a stimulus of 1 that goes on, as a share of the pixel's mean.
    pub change: f32,
    pub autocorrelation: f32,
}

/// A course with no mean and a variance of 1, and the share of its mean that 1 was. There is none for a pixel that is constant,
/// or that is missing from an image, as one that has left the field is.
fn scaled(mut course: Vec<f64>) -> Option<(Vec<f64>, f64)> {
    let largest = greatest(course.iter().map(|own| own.abs()));
    let level = mean(course.iter().map(|own| own / largest));
    let spread = mean(course.iter().map(|own| (own / largest - level).powi(2))).sqrt();
    let is_sound = spread > 1e-12 && course.iter().all(|&own| own != 0.0);
    course.iter_mut().for_each(|own| *own = (*own / largest - level) / spread);
    is_sound.then_some((course, spread / level))
}

/// How likely some fits are beside each other, times their `odds`. They add up to 1.
fn weights(fits: &[Fit], odds: &[f64]) -> Vec<f64> {
    let best = greatest(fits.iter().map(|own| own.log_likelihood));
    let weights = Vec::from_iter(fits.iter().zip(odds).map(|(own, odds)| odds * (own.log_likelihood - best).exp()));
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|own| own / total).collect()
}

/// The odds of each model among some pixels. Each starts with its share of a few pixels, which matters where there are few.
fn odds(models: &[Model], courses: &[Vec<f64>]) -> Vec<f64> {
    let (count, mut odds) = (models.len() as f64, vec![1.0; models.len()]);
    let alone = |course: &Vec<f64>| weights(&Vec::from_iter(models.iter().map(|own| own.fit(course))), &odds);
    let likelihoods: Vec<_> = courses.par_iter().map(alone).collect();
    for _ in 0..ROUNDS {
        let mut sums = vec![4.0 / count; models.len()];
        for own in &likelihoods {
            let total: f64 = own.iter().zip(&odds).map(|(own, odds)| own * odds).sum();
            sums.iter_mut().zip(own).zip(&odds).for_each(|((sum, own), odds)| *sum += own * odds / total);
        }
        odds = sums.iter().map(|sum| sum / (4.0 + courses.len() as f64)).collect();
    }
    odds
}

/// As `[pixel][stimulus]`. `course` gives a pixel's values.
pub fn scores(design: &Design, pixels: usize, course: impl Fn(usize) -> Vec<f64> + Sync) -> Result<Vec<Score>> {
    let (images, noises) = (design.columns[0].len(), Vec::from_iter(Noise::all()));
    memory::expect_room("the model", 8 * images * (noises.len() * (design.columns.len() + 2) + SAMPLED.min(pixels)))?;
    let models: Vec<_> = noises.into_par_iter().map(|noise| Model::new(design, noise)).collect();
    let sampled =
        evenly(SAMPLED.min(pixels).min((1 << 22) / images), pixels).filter_map(|pixel| Some(scaled(course(pixel))?.0));
    let odds = odds(&models, &Vec::from_iter(sampled));
    let (models, odds): (Vec<_>, Vec<_>) = models.into_iter().zip(odds).filter(|own| own.1 > UNLIKELY[0]).unzip();
    let student = StudentsT::new(0.0, 1.0, models[0].freedom()).expect("the design leaves some freedom");
    let mut scores = memory::filled("the scores", pixels * design.stimuli, Score::default())?;
    scores.par_chunks_mut(design.stimuli).enumerate().with_min_len(64).for_each(|(pixel, scores)| {
        let Some((course, scale)) = scaled(course(pixel)).filter(|_| !interrupt::is_asked()) else { return };
        let fits = Vec::from_iter(models.iter().map(|own| own.fit(&course)));
        let weights = weights(&fits, &odds);
        let likely = || (0..fits.len()).filter(|&k| weights[k] > UNLIKELY[1]);
        let expected = |value: &dyn Fn(usize) -> f64| {
            likely().map(|k| weights[k] * value(k)).sum::<f64>() / likely().map(|k| weights[k]).sum::<f64>()
        };
        for (stimulus, score) in scores.iter_mut().enumerate() {
            let sign = expected(&|k| fits[k].effects[stimulus][1]).signum();
            let chance = expected(&|k| student.sf(sign * fits[k].effects[stimulus][1])).clamp(1e-300, 0.5);
            *score = Score {
                z: (-sign * Normal::standard().inverse_cdf(chance)) as f32,
                change: (scale * expected(&|k| fits[k].effects[stimulus][0])) as f32,
                autocorrelation: expected(&|k| models[k].noise.autocorrelation()) as f32,
            };
        }
    });
    interrupt::check().map(|()| scores)
}
