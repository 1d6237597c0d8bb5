//! Summaries of a list of values.

/// The least and the greatest of some values.
pub fn span(values: &[f64]) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], &value: &f64| [low.min(value), high.max(value)];
    values.iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

/// The value that a `share` of the values lie below; 0 if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    // Most come through a filter, for which `collect` would grow its vector many times.
    let given = values.into_iter();
    let mut values = Vec::with_capacity(given.size_hint().1.unwrap_or(0));
    values.extend(given);
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() - 1) as f64 * share).round() as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// NaN if there are none.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The middle value, or the mean of the two. NaN if there are none, or if one is.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    let count = values.len();
    if count == 0 || values.iter().any(|value| value.is_nan()) {
        return f64::NAN;
    }
    let (below, &mut middle, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 { middle } else { (middle + greatest(below.iter().copied())) / 2.0 }
}

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The first of some sorted values that a `share` of them do not exceed.
pub fn ranked(sorted: &[f64], share: f64) -> f64 {
    sorted[((share * sorted.len() as f64).ceil() as usize).max(1) - 1]
}

/// This and the next three pass over NaN, unless there is nothing else.
pub fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NAN, f64::max)
}

pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NAN, f64::min)
}

/// The first index of the least value, and that value.
pub fn least_at(values: impl IntoIterator<Item = f64>) -> (usize, f64) {
    let better = |best: (usize, f64), next: (usize, f64)| {
        if next.1 < best.1 || best.1.is_nan() && !next.1.is_nan() { next } else { best }
    };
    values.into_iter().enumerate().fold((0, f64::NAN), better)
}

pub fn greatest_at(values: impl IntoIterator<Item = f64>) -> (usize, f64) {
    let (index, value) = least_at(values.into_iter().map(|value| -value));
    (index, -value)
}

/// The indices of a sample of `count` from `all`: the middles of that many equal parts.
pub fn evenly(count: usize, all: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count).map(move |k| (2 * k + 1) * all / (2 * count))
}
