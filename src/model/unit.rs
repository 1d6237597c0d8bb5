//! Physical ranges, which catch a value that was given in the wrong unit.

use std::fmt::Display;

use crate::error::{G, Result, fail};
use crate::limits;

/// A physical range, and what to tell somebody who is outside it.
pub struct Unit {
    pub least: f64,
    pub most: f64,
    pub name: &'static str,
    pub mend: &'static str,
}

impl Unit {
    const MILLIMETRES: &'static str = "If it is in millimetres, multiply by 1e-3.";
    const MICROSECONDS: &'static str = "If it is in microseconds, multiply by 1e-6.";
    pub const POSITION: Self = Self { least: -1.0, most: 1.0, name: "metres", mend: Self::MILLIMETRES };
    pub const THICKNESS: Self = Self { least: 0.0, most: 0.25, name: "metres", mend: Self::MILLIMETRES };
    pub const TIME: Self = Self { least: -0.01, most: 0.01, name: "seconds", mend: Self::MICROSECONDS };
    pub const FREQUENCY: Self = Self { least: 1e4, most: 1e10, name: "Hz", mend: "If it is in MHz, multiply by 1e6." };
    pub const SPEED: Self = Self { least: 100.0, most: 2e4, name: "m/s", mend: "If it is in mm/us, multiply by 1e3." };
    pub const RATE: Self = Self { least: 1e-3, most: 1e7, name: "per second", mend: "Give a rate, not an interval." };

    pub const LENGTH: Self = Self { least: 1e-6, ..Self::THICKNESS };
    pub const ANGLE: Self =
        Self { least: -1.57, most: 1.57, name: "radians", mend: "If it is in degrees, multiply by pi/180." };
    pub const DECIBELS: Self = Self { least: 1e-3, most: 1e3, name: "dB", mend: "Give a positive range." };
    pub const OVER_NOISE: Self = Self { least: 0.0, most: 200.0, name: "dB over the noise", mend: "Give decibels." };
    pub const POSITIVE: Self =
        Self { least: f64::MIN_POSITIVE, most: f64::MAX, name: "in any unit", mend: "Give a positive number." };
    pub const FINITE: Self = Self { least: f64::MIN, ..Self::POSITIVE };

    pub const fn new(least: f64, most: f64, name: &'static str, mend: &'static str) -> Self {
        Self { least, most, name, mend }
    }

    /// Refuses a value of the setting `name` that is outside the range.
    #[inline]
    pub fn check(&self, name: impl Display, value: f64) -> Result<f64> {
        if self.holds(value) { Ok(value) } else { self.refuse(name, "is", value) }
    }

    #[inline]
    pub fn holds(&self, value: f64) -> bool {
        (self.least..=self.most).contains(&value)
    }

    /// Refuses an array of any shape that has such a value.
    pub fn check_all(&self, name: impl Display, mut values: impl Iterator<Item = f64>) -> Result<()> {
        values.find(|&value| !self.holds(value)).map_or(Ok(()), |value| self.refuse(name, "has", value))
    }

    fn refuse<T>(&self, name: impl Display, verb: &str, value: f64) -> Result<T> {
        let mend = if value.is_finite() { self.mend } else { "Give a finite value." };
        fail!(
            Value,
            "`{name}` {verb} {}; expected {} to {} {}. {mend}",
            G(value),
            G(self.least),
            G(self.most),
            self.name
        )
    }

    /// The same for each of some values.
    pub fn check_each<T: Copy + Into<f64>>(&self, name: impl Display, values: &[T]) -> Result<()> {
        let check = |(index, &value): (usize, &T)| self.check(format_args!("{name}[{index}]"), value.into()).map(drop);
        values.iter().enumerate().try_for_each(check)
    }
}

/// Refuses a vector of positions that is empty, too long, or not in metres.
pub fn check_positions(name: impl Display, values_m: &[f64]) -> Result<()> {
    if values_m.is_empty() {
        fail!(Size, "`{name}` is empty; expected a vector. Give it a value.");
    }
    limits::check(format_args!("values in `{name}`"), values_m.len(), limits::AXIS, "Use fewer.")?;
    Unit::POSITION.check_each(name, values_m)
}

/// The same for positions that must increase strictly.
pub fn check_axis(name: impl Display, values_m: &[f64]) -> Result<()> {
    check_positions(&name, values_m)?;
    if let Some(k) = values_m.windows(2).position(|pair| pair[1] <= pair[0]) {
        fail!(
            Value,
            "`{name}[{}]` is {} after {}; expected strictly increasing values. Sort `{name}` and drop repeats, as unique does.",
            k + 1,
            G(values_m[k + 1]),
            G(values_m[k])
        );
    }
    Ok(())
}

/// Refuses a vector of `actual` values that should hold one for each of `expected` things.
pub fn check_count(name: impl Display, actual: usize, expected: usize, thing: &str) -> Result<()> {
    if actual != expected {
        fail!(Size, "`{name}` has {actual} values; expected {expected}. Give one for each {thing}.");
    }
    Ok(())
}
