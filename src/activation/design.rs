//! The regressors: each stimulus as the blood answers it, the drift, and the motion.

use std::f64::consts::PI;

use statrs::distribution::{ContinuousCDF, Gamma};

use crate::error::{Index, Result, Warning, fail};
use crate::limits;
use crate::numerics::{inner, orthonormalize_beside};

/// The response is over after this many seconds.
const RESPONSE_S: f64 = 32.0;
/// A regressor that has less than this share of its own beside the earlier ones adds nothing.
const REDUNDANT: f64 = 1e-10;
/// A stimulus that has less than this share of its own is told of.
const CONFOUNDED: f64 = 0.1;
/// The noise takes at least so many images more than there are regressors.
const SPARE_IMAGES: usize = 4;

pub struct Experiment {
    /// Each has a value for every image.
    pub stimuli: Vec<Vec<f64>>,
    pub motions: Vec<Vec<f64>>,
    pub rate_hz: f64,
    /// What one image of a stimulus adds to it and to those after it, if not the usual.
    pub response: Option<Vec<f64>>,
    /// Anything slower is drift.
    pub cutoff_hz: f64,
}

pub struct Design {
    /// The stimuli first, then a constant, the drifts and the motions.
    pub columns: Vec<Vec<f64>>,
    pub stimuli: usize,
    pub warning: Option<Warning>,
}

/// SPM's canonical haemodynamic response, which peaks after 5 s and undershoots after 15, for stimuli that last an image.
fn usual_response(rate_hz: f64, images: usize) -> Vec<f64> {
    let [peak, undershoot] = [6.0, 16.0].map(|shape| Gamma::new(shape, 1.0).expect("these are shapes"));
    let so_far = |image: f64| peak.cdf(image / rate_hz) - undershoot.cdf(image / rate_hz) / 6.0;
    let count = images.min((RESPONSE_S * rate_hz).ceil() as usize + 1);
    (0..count).map(|image| (so_far(image as f64 + 0.5) - so_far(image as f64 - 0.5)) * 1.2).collect()
}

impl Design {
    pub fn new(experiment: &Experiment) -> Result<Self> {
        let (images, rate_hz) = (experiment.stimuli[0].len(), experiment.rate_hz);
        let response = experiment.response.clone().unwrap_or_else(|| usual_response(rate_hz, images));
        let answered = |stimulus: &Vec<f64>| {
            Vec::from_iter((0..images).map(|image| {
                stimulus[..=image].iter().rev().zip(&response).map(|(own, share)| own * share).sum::<f64>()
            }))
        };
        // Even a run that is too short for the cutoff may drift from its start to its end.
        let drifts = ((2.0 * images as f64 / rate_hz * experiment.cutoff_hz) as usize)
            .max(usize::from(experiment.cutoff_hz > 0.0));
        let count = experiment.stimuli.len() + 1 + drifts.min(images) + experiment.motions.len();
        if count + SPARE_IMAGES > images {
            fail!(
                Size,
                "`power` has {images} images, and the model {count} regressors; expected {SPARE_IMAGES} images more than that. Record for longer, or check `rate`, which counts images of power in a second."
            );
        }
        limits::check("regressors", count, limits::REGRESSORS, "Lower `drift_cutoff`, or cut the run.")?;
        let drift = |order: usize| {
            Vec::from_iter((0..images).map(|image| (PI * order as f64 * (image as f64 + 0.5) / images as f64).cos()))
        };
        let (mut nuisances, mut basis) = (Vec::new(), Vec::new());
        for column in (0..=drifts).map(drift).chain(experiment.motions.iter().cloned()) {
            let mut own = column.clone();
            if orthonormalize_beside(&mut own, &basis).powi(2) > REDUNDANT * inner(&column, &column) {
                nuisances.push(column);
                basis.push(own);
            }
        }
        let (stimuli, mut warning) = (Vec::from_iter(experiment.stimuli.iter().map(answered)), None);
        for (index, (column, given)) in stimuli.iter().zip(&experiment.stimuli).enumerate() {
            let (mut own, name) = (
                column.clone(),
                if stimuli.len() > 1 { format!("Column {} of `stimulus`", Index(index)) } else { "`stimulus`".into() },
            );
            let varies = orthonormalize_beside(&mut own, &basis[..1]).powi(2) > REDUNDANT * inner(column, column);
            let share = orthonormalize_beside(&mut own, &basis).powi(2);
            if !varies || share < REDUNDANT || given.iter().all(|&own| own == given[0]) {
                fail!(
                    Value,
                    "{name} never changes, or only as the drift, `motion` or another stimulus does; expected one that comes and goes. Check it."
                );
            } else if share < CONFOUNDED {
                let message = format!(
                    "{name} is {:.0}% explained by the drift, `motion` and the other stimuli, so little of an answer to it can be found. Lower `drift_cutoff`, or leave out a `motion` that was undone.",
                    100.0 * (1.0 - share)
                );
                warning = Some(Warning::new("TUI:confounded", message));
            }
            basis.push(own);
        }
        Ok(Self { stimuli: stimuli.len(), columns: [stimuli, nuisances].concat(), warning })
    }
}
