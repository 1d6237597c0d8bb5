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

/// The indices of a sample of `count` from `all`: the middles of that many equal parts.
pub fn evenly(count: usize, all: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count).map(move |k| (2 * k + 1) * all / (2 * count))
}
