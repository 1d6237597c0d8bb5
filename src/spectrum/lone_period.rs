//! The period of an envelope that has under two upstrokes.
//!
//! A recording of a beat or more ends as it began. Each period is weighed by how well it lays the end on the start.

use crate::numerics::{greatest, mean, span};

pub struct Period {
    /// In steps of the envelope.
    pub length: f64,
    /// The envelope's mean over that, and the standard deviation of the mean.
    pub average: f64,
    pub spread: f64,
}

/// There is none if no whole beat can be there. `speeds` is bridged where it is not known, and has this `noise`. Its values are
/// `step_s` apart, and the recording goes on for an `overhang` of those at each end.
pub fn lone_period(speeds: &[f64], is_known: &[bool], step_s: f64, overhang: f64, noise: f64) -> Option<Period> {
    let (last, [low, high]) = (speeds.len() - 1, span(speeds));
    let (reach, ahead) =
        (((0.012 / step_s).round() as usize).max(2).min(last), (overhang + 0.012 / step_s).ceil() as usize);
    // What is drawn on past the ends is the less sure the steeper it is.
    let drawn_on = |k: usize| {
        let own = k.saturating_sub(ahead).min(last);
        let (inner, beyond) = (if k < ahead { reach } else { last - reach }, k.abs_diff(own + ahead));
        let value = (speeds[own] + (speeds[own] - speeds[inner]) * (beyond as f64 / reach as f64)).clamp(low, high);
        let variance = noise.powi(2) + (0.025 * (high - low)).powi(2) + ((value - speeds[own]) / 2.0).powi(2);
        (value, if is_known[own] { variance } else { (high - low).powi(2) / 4.0 })
    };
    let longer = Vec::from_iter((0..speeds.len() + 2 * ahead).map(drawn_on));
    let longest = (speeds.len() as f64 + 2.0 * overhang).round().min((2.5 / step_s).round());
    let weighed = |period: usize| {
        let pairs = longer.iter().zip(&longer[period..]);
        let misfit = mean(pairs.map(|((early, one), (late, other))| (late - early).powi(2) / (one + other)));
        let evidence = -(misfit - 1.0) / 2.0 * (1.0 + (longer.len() - period) as f64 * step_s / 0.15);
        let of_phase = |phase: usize| {
            let own = longer[phase..].iter().step_by(period);
            own.clone().map(|(value, variance)| value / variance).sum::<f64>()
                / own.map(|(_, variance)| variance.recip()).sum::<f64>()
        };
        // Resting hearts beat 45 to 130 times a minute, and most of them about 75.
        let length = period as f64;
        let prior = -((length * step_s / 0.8).ln() / 0.35).powi(2) / 2.0 - length.ln();
        [misfit, evidence + prior, length, mean((0..period).map(of_phase))]
    };
    let periods = Vec::from_iter(((0.33 / step_s).ceil() as usize..=longest as usize).map(weighed));
    // A very short recording is more likely a systole alone than a whole beat.
    if !periods.iter().any(|&[misfit, ..]| misfit < 4.0) || longest * step_s <= 0.42 {
        return None;
    }
    let best = greatest(periods.iter().map(|own| own[1]));
    let summed =
        |value: &dyn Fn(&[f64; 4]) -> f64| periods.iter().map(|own| (own[1] - best).exp() * value(own)).sum::<f64>();
    let expected = |value: &dyn Fn(&[f64; 4]) -> f64| summed(value) / summed(&|_| 1.0);
    let average = expected(&|own| own[3]);
    Some(Period {
        length: expected(&|own| own[2]),
        average,
        spread: expected(&|own| (own[3] - average).powi(2)).sqrt(),
    })
}
