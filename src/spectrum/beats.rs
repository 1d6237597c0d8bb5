//! The velocities of an envelope's mean beat, and of each beat.
//!
//! The greatest of noisy values is too great. So the beats are laid over each other, and a curve goes through them.

use super::lone_period::lone_period;
use super::upstrokes::upstrokes;
use crate::numerics::series::{at_index, bridged, runs};
use crate::numerics::{greatest, greatest_at, least, least_at, mean, median, span};

/// Speeds have their signs. Systole is the faster way.
pub struct Pulse {
    /// Peak systolic, end diastolic, mean and least.
    pub values: [f64; 4],
    /// The standard deviations of the first three.
    pub errors: [f64; 3],
    /// For each beat, the window of its foot and the same three. What was not seen is NaN.
    pub each: Vec<(f64, [f64; 3])>,
    /// With the mean beat in its gaps.
    pub envelope: Vec<f64>,
    /// What the recording lacks.
    pub doubt: Option<&'static str>,
}

/// An envelope whose systole is positive. It is NaN in its gaps.
struct Envelope {
    speeds: Vec<f64>,
    /// The time between two values, and how many of those a window is long.
    step_s: f64,
    span: f64,
    /// Its standard deviation in systole.
    noise: f64,
}

/// A parabola through the values within `reach` of each, which keeps the height of a peak.
fn smoothed(values: &[f64], reach: f64) -> Vec<f64> {
    let (count, reach) = (values.len() as isize, reach.min(values.len() as f64));
    let steps = -(reach as isize)..=reach as isize;
    let squares = Vec::from_iter(steps.clone().map(|step| (step as f64 / reach.max(2.0)).powi(2)));
    let moment = |power: i32| squares.iter().map(|square| (1.0 - square) * square.powi(power)).sum::<f64>();
    let (second, fourth) = (moment(1), moment(2));
    let kernel = Vec::from_iter(squares.iter().map(|square| (1.0 - square) * (fourth - second * square)));
    let mirrored = |k: isize| k.rem_euclid(2 * count).min(2 * count - 1 - k.rem_euclid(2 * count)) as usize;
    let longer = Vec::from_iter((*steps.start()..count + steps.end()).map(|k| values[mirrored(k)]));
    let total: f64 = kernel.iter().sum();
    longer
        .windows(kernel.len())
        .map(|near| near.iter().zip(&kernel).map(|(value, weight)| value * weight).sum::<f64>() / total)
        .collect()
}

fn known_mean(values: impl Iterator<Item = f64>) -> f64 {
    mean(values.filter(|value| !value.is_nan()))
}

pub fn beats(envelope: &[f64], step_s: f64, window: f64, noise: f64) -> Pulse {
    let is_known = Vec::from_iter(envelope.iter().map(|speed| !speed.is_nan()));
    let straight = bridged(envelope);
    let calm = smoothed(&straight, (0.02 / step_s).max(window / 2.0));
    let way = if -span(&calm)[0] > span(&calm)[1] { -1.0 } else { 1.0 };
    let forwards = |values: &[f64]| Vec::from_iter(values.iter().map(|value| way * value));
    let (straight, calm) = (forwards(&straight), forwards(&calm));
    let own = Envelope { speeds: forwards(envelope), step_s, span: window, noise };
    let ([low, high], average) = (span(&calm), mean(straight.iter().copied()));
    let mut pulse = Pulse {
        values: [high, low, average, low],
        errors: [0.0; 3],
        each: Vec::new(),
        envelope: straight,
        doubt: None,
    };
    if high - low <= (0.2 * mean(calm.iter().copied()).abs()).max((4.0 * noise).min(0.5 * high)) {
        // Steady flow has no peak to keep, so it is smoothed until its noise is under 1%.
        let reach = (0.12 / step_s).max(window * (noise / (0.007 * high).max(f64::MIN_POSITIVE)).powi(2));
        let ([low, high], known) =
            (span(&smoothed(&pulse.envelope, reach)), is_known.iter().filter(|&&is| is).count() as f64);
        (pulse.values, pulse.errors) =
            ([high, low, average, low], [noise * (window / window.max(2.0 * known)).sqrt(); 3]);
        let is_long = runs(is_known.iter().map(|is| !is)).iter().any(|gap| (gap.len() - 1) as f64 * step_s > 0.15);
        pulse.doubt =
            (is_long && known < 0.9 * is_known.len() as f64).then_some("its gaps are long enough to hide the systole");
    } else {
        let rises = upstrokes(&calm, &is_known, step_s, window);
        if rises.len() > 1 {
            pulse = own.mean_beat(&rises, median(rises.windows(2).map(|pair| pair[1] - pair[0])));
        } else if let Some(period) = lone_period(&pulse.envelope, &is_known, step_s, window / 2.0, noise) {
            let rise =
                rises.first().copied().unwrap_or_else(|| cut_rise(&calm, period.length.round() as usize, step_s));
            pulse = own.mean_beat(&[rise], period.length);
            (pulse.values[2], pulse.errors[2]) = (period.average, pulse.errors[2].hypot(period.spread));
            pulse.each[0].1 = [pulse.values[0], pulse.values[1], pulse.values[2]];
        } else {
            pulse.each = rises.iter().map(|&rise| (rise, [high, low, average])).collect();
            pulse.doubt = Some("the recording holds no whole beat");
        }
    }
    let speeds = pulse.each.iter_mut().flat_map(|(_, own)| own).chain(&mut pulse.values).chain(&mut pulse.envelope);
    speeds.for_each(|speed| *speed *= way);
    pulse
}

/// An upstroke that the recording's ends have cut is whole once the start is put after the end.
fn cut_rise(calm: &[f64], period: usize, step_s: f64) -> f64 {
    let count = calm.len();
    let twice =
        bridged(&[calm, &vec![f64::NAN; period.saturating_sub(count)], &calm[count.saturating_sub(period)..]].concat());
    let last = (count - 1) as f64;
    let rise = upstrokes(&twice, &vec![true; twice.len()], step_s, 0.0).first().copied().unwrap_or(last);
    if rise > last { rise - period as f64 } else { rise }
}

/// The steps around a rise that make up a beat.
struct Lags {
    all: Vec<f64>,
    /// The steepest tangent leaves the diastole so many before the rise.
    lead: f64,
    /// That of the smoothing.
    reach: f64,
}

impl Envelope {
    fn around(&self, mark: f64, lags: &[f64]) -> Vec<f64> {
        lags.iter().map(|lag| at_index(&self.speeds, mark + lag)).collect()
    }

    /// A rise in a gap is placed where the rest of its beat matches the others.
    fn aligned(&self, rises: &[f64], lags: &[f64]) -> Vec<f64> {
        let is_sure = |rise: f64| !at_index(&self.speeds, rise).is_nan();
        let sure = Vec::from_iter(rises.iter().filter(|&&rise| is_sure(rise)).map(|&rise| self.around(rise, lags)));
        let beat = Vec::from_iter((0..lags.len()).map(|lag| known_mean(sure.iter().map(|own| own[lag]))));
        let furthest = -(lags[0] / 3.0).round();
        let placed = |&rise: &f64| {
            if sure.is_empty() || is_sure(rise) {
                return rise;
            }
            let misfit = |shift: f64| {
                let squares =
                    self.around(rise + shift, lags).into_iter().zip(&beat).map(|(own, usual)| (own - usual).powi(2));
                known_mean(squares) * (1.0 + (shift / lags[0]).powi(2))
            };
            let best = least_at((0..=2 * furthest as usize).map(|k| misfit(k as f64 - furthest))).0;
            (rise + best as f64 - furthest).clamp(0.0, (self.speeds.len() - 1) as f64)
        };
        rises.iter().map(placed).collect()
    }

    fn mean_beat(&self, rises: &[f64], period: f64) -> Pulse {
        let (speeds, first) = (&self.speeds, (-0.4 * period).round());
        let all = Vec::from_iter((first as i64..=(0.6 * period).round() as i64).map(|lag| lag as f64));
        let rises = self.aligned(rises, &all);
        // The beats that the recording's ends have cut count for little, since their times are only guessed.
        let [before, after] = [(rises[0], [-2.0, -1.0]), (rises[rises.len() - 1], [1.0, 2.0])]
            .map(|(end, beats)| beats.map(|beats| end + beats * period));
        let marks = [&before[..], &rises, &after].concat();
        let laid = Vec::from_iter(marks.iter().map(|&mark| self.around(mark, &all)));
        let weight = |mark: usize| if (2..2 + rises.len()).contains(&mark) { 1.0 } else { 0.1 };
        let summed = |lag: usize, value: fn(f64) -> f64| {
            (0..marks.len())
                .filter(|&mark| !laid[mark][lag].is_nan())
                .map(|mark| weight(mark) * value(laid[mark][lag]))
                .sum::<f64>()
        };
        let beat = Vec::from_iter((0..all.len()).map(|lag| summed(lag, |own| own) / summed(lag, |_| 1.0)));
        let reach = (0.04 / self.step_s).max(self.span / 2.0);
        let curve = smoothed(&bridged(&beat), reach);
        let diastole = median(curve.iter().zip(&all).filter(|&(_, &lag)| lag < -0.15 * period).map(|(&own, _)| own));
        let steepest = greatest(curve.windows(2).map(|pair| pair[1] - pair[0])).max(f64::MIN_POSITIVE);
        let lead = 0f64.max(((curve[-first as usize] - diastole) / steepest).min(0.12 * period));
        let lags = Lags { all, lead, reach };
        let ([peak, foot], is_seen, places) = self.peak_and_foot(&beat, &lags);

        let usual = Vec::from_iter((0..speeds.len()).map(|k| {
            let owner = marks.iter().filter(|&&mark| (mark + first).ceil() <= k as f64).count().max(1) - 1;
            at_index(&curve, (k as f64 - marks[owner] - first).clamp(0.0, (curve.len() - 1) as f64))
        }));
        let strays = bridged(&Vec::from_iter(speeds.iter().zip(&usual).map(|(own, usual)| own - usual)));
        let envelope = Vec::from_iter(usual.iter().zip(strays).map(|(usual, stray)| usual + stray));
        let over_beats =
            |values: &mut dyn Iterator<Item = f64>| {
                let mut sums = vec![0.0];
                values.for_each(|value| sums.push(sums[sums.len() - 1] + value));
                Vec::from_iter(rises.windows(2).map(|pair| {
                    (at_index(&sums, pair[1] + 0.5) - at_index(&sums, pair[0] + 0.5)) / (pair[1] - pair[0])
                }))
            };
        let means = over_beats(&mut envelope.iter().copied());
        let heard = over_beats(&mut speeds.iter().map(|speed| f64::from(!speed.is_nan())));
        let of_beat = |(k, rise): (usize, &f64)| {
            let (own, is_seen, _) = self.peak_and_foot(&laid[k + 2], &lags);
            let [peak, foot] = [0, 1].map(|part| if is_seen[part] { own[part] } else { f64::NAN });
            (rise - 1.6 * lead, [peak, foot, means.get(k).filter(|_| heard[k] >= 0.7).copied().unwrap_or(f64::NAN)])
        };
        // The beats that are mostly filled in count least towards the mean.
        let counted = |value: &dyn Fn(usize) -> f64| {
            (0..means.len()).map(|k| heard[k].powi(4) * (rises[k + 1] - rises[k]) * value(k)).sum::<f64>()
        };
        // The envelope's errors last for about a window.
        let counts = [
            (reach, summed(places[0], |_| 1.0)),
            (period / 6.0, summed(places[1], |_| 1.0)),
            (period, means.len() as f64),
        ];
        let mut errors = counts.map(|(length, beats)| self.noise * (self.span / length / beats.max(1.0)).sqrt());
        // Where no beat was heard, the straight line across may be too early or too late.
        let blind = runs(beat.iter().map(|own| own.is_nan()));
        for gap in &blind {
            let rise = curve[gap.end.min(curve.len() - 1)] - curve[gap.start.saturating_sub(1)];
            errors[2] = errors[2].hypot(0.1 * gap.len() as f64 * rise / period);
        }
        let is_hidden = is_seen.contains(&false)
            || blind.iter().map(|gap| gap.len()).sum::<usize>() as f64 > 0.35 * beat.len() as f64;
        Pulse {
            values: [peak, foot, counted(&|k| means[k]) / counted(&|_| 1.0), least(curve.iter().copied()).min(foot)],
            errors,
            each: rises.iter().enumerate().map(of_beat).collect(),
            envelope,
            doubt: is_hidden.then_some("gaps, or the recording's ends, hide the same part of every beat"),
        }
    }

    /// The peak systolic and end-diastolic values of a beat, whether its gaps leave them to be seen, and their indices.
    fn peak_and_foot(&self, beat: &[f64], Lags { all: lags, lead, reach }: &Lags) -> ([f64; 2], [bool; 2], [usize; 2]) {
        let (curve, rise, step_s) = (smoothed(&bridged(beat), *reach), -lags[0] as usize, self.step_s);
        let (after, peak) = greatest_at(curve[rise..].iter().copied());
        let last_by = |leads: f64| lags.partition_point(|&lag| lag <= -leads * lead).saturating_sub(1);
        // The diastole is drawn on, as a line, from well before the rise to near the foot of its steepest tangent.
        let before = (0..beat.len()).filter(|&k| !beat[k].is_nan() && lags[k] <= -2.0 * lead);
        let offset = |k: usize| (lags[k] + 1.3 * lead) / (0.3 * lags.len() as f64).max(4.0);
        let near = before.clone().filter(|&k| offset(k).abs() < 1.0);
        let sum = |term: &dyn Fn(usize) -> f64| near.clone().map(|k| (1.0 - offset(k).powi(2)) * term(k)).sum::<f64>();
        let (ones, firsts, seconds) = (sum(&|_| 1.0) + 1e-18, sum(&offset), sum(&|k| offset(k).powi(2)) + 0.01);
        let on_line =
            (seconds * sum(&|k| beat[k]) - firsts * sum(&|k| offset(k) * beat[k])) / (ones * seconds - firsts * firsts);
        // A reversal dies away, and does not run on into forward flow.
        let foot = on_line.min(curve[last_by(1.6)]).max(least(curve[..rise].iter().copied()));
        // The peak may lie in a gap that ends the beat, that touches its highest known part, or that covers the rise's top.
        let (top, margin) = ((rise + after) as f64, 0.012 / step_s + 1.0);
        let is_peak_hidden = runs(beat.iter().map(|own| own.is_nan())).iter().any(|gap| {
            let is_over = gap.start as f64 <= top + margin
                && ((gap.end - 1) as f64 >= top - margin || lags[gap.end - 1] > 1.5 * lead);
            is_over && gap.len() as f64 * step_s > 0.035
        });
        let is_foot_seen = before.clone().any(|k| lags[k] > -2.0 * lead - 0.06 / step_s)
            && near.clone().count() as f64 * step_s > 0.02;
        ([peak, foot], [!is_peak_hidden, is_foot_seen], [rise + after, last_by(2.0)])
    }
}
