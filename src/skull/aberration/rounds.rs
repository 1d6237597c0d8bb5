//! The rounds of one refinement: it tries each start, goes on from the best, proves the screens, and finishes them.

use super::guide::{Guide, Observer, Part};
use super::screens::Screens;
use super::{proof, stars};
use crate::delays::Origin;
use crate::error::Result;
use crate::model::{Bone, MOST_SCREENS, Skull};

/// The screens under a matrix. Its rays to the brain are nearly parallel, and cannot tell more of them apart.
const AREA_SCREENS: usize = 2;
/// The rounds before the proof and after it, for tissue and for flow. Each round of flow has other frames.
const TISSUE_ROUNDS: [usize; 2] = [5, 3];
const FLOW_ROUNDS: [usize; 2] = [8, 5];
/// The width in wavelengths over which the first round smooths, and that of the last before the proof.
const WIDTHS: [f64; 2] = [3.0, 0.75];
/// The share of a round's change that the next one repeats. Stars are picked where the old screens suit them, so each round
/// goes only a part of the way.
const MOMENTUM: f32 = 0.5;
/// Another start than the first is taken if, in this many rounds, its stars become this many times as coherent. A face that
/// is only tilted or moved focuses about as well, and then the bone's own echoes know best.
const TRIAL_ROUNDS: usize = 2;
const BETTER: f64 = 1.2;

pub struct Rounds<'a, 'g, 'l> {
    pub observer: Observer<'a, 'g, 'l>,
    pub bone: &'a Bone,
    /// What each knot counts for in the screens' tilt.
    pub anchors: Vec<f64>,
    pub knots_per_wavelength: f64,
}

/// The screens so far.
struct Fit {
    screens: Screens,
    last_change: Screens,
    /// That of the stars in the last round.
    coherence: f64,
}

impl Rounds<'_, '_, '_> {
    /// The best of some `starts`, and its screens in seconds at the knots. There are none unless they hold.
    pub fn run(&mut self, starts: Vec<Skull>) -> Result<Option<(Skull, Vec<Vec<f64>>)>> {
        let ([proved, more], knots) = (self.counts(), self.observer.knots);
        let none = Screens::zeros(knots.counts(), if knots.is_area() { AREA_SCREENS } else { MOST_SCREENS });
        let mut best: Option<(f64, Skull, Fit)> = None;
        for start in starts {
            let mut fit = Fit { screens: none.clone(), last_change: none.clone(), coherence: 0.0 };
            self.enter(&start)?;
            (0..TRIAL_ROUNDS).try_for_each(|round| self.advance(&mut fit, round))?;
            let merit = fit.coherence * if best.is_none() { BETTER } else { 1.0 };
            best = best.filter(|best| best.0 >= merit).or(Some((merit, start, fit)));
        }
        let Some((_, skull, mut fit)) = best else { return Ok(None) };
        self.enter(&skull)?;
        (TRIAL_ROUNDS..proved).try_for_each(|round| self.advance(&mut fit, round))?;

        let (without, with) =
            (self.observer.sight(&none, Part::HeldOut)?, self.observer.sight(&fit.screens, Part::HeldOut)?);
        if !self.observer.resources.workers.pool().install(|| proof::holds(&fit.screens, without, with)) {
            return Ok(None);
        }
        (proved..proved + more).try_for_each(|round| self.advance(&mut fit, round))?;
        Ok(Some((skull, self.observer.seconds(&fit.screens))))
    }

    fn counts(&self) -> [usize; 2] {
        if matches!(self.observer.guide, Guide::Flow(_)) { FLOW_ROUNDS } else { TISSUE_ROUNDS }
    }

    /// Puts a skull's faces in place.
    fn enter(&mut self, skull: &Skull) -> Result<()> {
        let Observer { layers, grid, top_m, columns, .. } = &mut self.observer;
        layers.set_skull(self.bone, skull);
        *columns = layers.columns(&grid.slice, Origin::Depth(*top_m))?;
        Ok(())
    }

    fn advance(&mut self, fit: &mut Fit, round: usize) -> Result<()> {
        let ([proved, more], [widest, finest]) = (self.counts(), WIDTHS);
        let part = if round < proved { Part::Fitted(round) } else { Part::All(round) };
        let mut stars = self.observer.sight(&fit.screens, part)?.stars;
        fit.coherence = stars::coherence(&stars);
        let width = widest * (finest / widest).powf((round as f64 / (proved - 1) as f64).min(1.0));
        let (width, anchors) = (width * self.knots_per_wavelength, &self.anchors);
        let mut change = self.observer.resources.workers.pool().install(|| fit.screens.fit(&mut stars, width, anchors));
        change.add(if round + 1 == proved + more { 0.0 } else { MOMENTUM }, &fit.last_change);
        fit.screens.add(1.0, &change);
        fit.last_change = change;
        Ok(())
    }
}
