//! Finds the name that a user probably meant.

/// How far a name may be from the one that is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// A slip of the hand. This serves where the name may well be the user's own.
    Slip,
    /// That, or a name that shares most of its pairs of letters. This serves where the name is known to be wrong.
    Likeness,
}

/// Of some spellings, each with what it stands for, the one that is nearest to what was `typed`, in any letter case.
pub fn nearest<S: AsRef<str>, T>(typed: &str, spellings: impl IntoIterator<Item = (S, T)>, reach: Reach) -> Option<T> {
    /// The share of their pairs of letters from which two names are alike.
    const ALIKE: f64 = 0.7;
    let typed = typed.to_ascii_lowercase();
    let slips = |(spelling, meaning): (S, T)| {
        let spelling = spelling.as_ref().to_ascii_lowercase();
        let slips = strsim::osa_distance(&typed, &spelling);
        // Any short name is near another: ny is no slip for nx, nor f0 for t0.
        let allowed = (spelling.len() / 5).min(2);
        // Nor is a copy of the elements' x a slip for their y.
        let is_other_axis =
            spelling.strip_suffix('y').is_some_and(|stem| stem.starts_with("element") || stem.starts_with("medium"))
                && !typed.ends_with('y');
        let is_alike = || reach == Reach::Likeness && strsim::sorensen_dice(&typed, &spelling) >= ALIKE;
        (slips <= allowed && !is_other_axis || is_alike()).then_some((slips, meaning))
    };
    spellings.into_iter().filter_map(slips).min_by_key(|&(slips, _)| slips).map(|(_, meaning)| meaning)
}
