//! A hash of a value's content. Class, orientation and letter case do not count.

use std::hash::{Hash, Hasher};

use crate::model::Value;

/// The values of an array that a rough fingerprint takes.
const ROUGH_VALUES: usize = 1024;

/// Adds up words that are each scrambled with their place, so that none waits for the last. The standard hasher takes
/// as long over a volume's delays as a GPU over a frame.
#[derive(Default)]
struct Mixer {
    key: u64,
    sum: u64,
}

impl Hasher for Mixer {
    fn write_u64(&mut self, word: u64) {
        self.key = self.key.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let product = u128::from(word ^ self.key) * 0xbf58_476d_1ce4_e5b9;
        self.sum = self.sum.wrapping_add(product as u64 ^ (product >> 64) as u64);
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn finish(&self) -> u64 {
        self.sum
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(value: &Value) -> Self {
        Self::of_some(value, usize::MAX)
    }

    /// For an array that would take longer to read than a frame takes to image: its count, and values from all over it.
    pub fn rough(value: &Value) -> Self {
        Self::of_some(value, ROUGH_VALUES)
    }

    fn of_some(value: &Value, most: usize) -> Self {
        /// Steps of this share of an array fall evenly on its rows, its columns and its pages alike.
        const GOLDEN: f64 = 0.618_033_988_749_895;
        let mut hasher = Mixer::default();
        match value {
            Value::Empty => {}
            Value::Array(array) => {
                let count = array.real.count();
                let place =
                    |k: usize| if count > most { ((k as f64 * GOLDEN).fract() * count as f64) as usize } else { k };
                hasher.write_usize(count);
                for part in [Some(array.real), array.imaginary].into_iter().flatten() {
                    for number in (0..part.count().min(most)).map(|k| part.at(place(k))) {
                        // Adding 0 makes -0 and 0 one value.
                        hasher.write_u64(if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() });
                    }
                }
            }
            Value::Text(text) | Value::Other(text) => text.to_ascii_lowercase().hash(&mut hasher),
            Value::Structs(elements) => {
                elements.iter().flatten().for_each(|(_, field)| hasher.write_u64(Self::of_some(field, most).0))
            }
        }
        Self(hasher.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::{Fingerprint, Value};

    #[test]
    fn every_swap_and_every_pair_of_signs_gives_another() {
        let (values, mut seen) = (Vec::from_iter((1..=200).map(f64::from)), std::collections::HashSet::new());
        for (a, b) in (0..values.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            for pair in [(values[b], values[a]), (-values[a], -values[b])] {
                let mut changed = values.clone();
                (changed[a], changed[b]) = pair;
                assert!(seen.insert(Fingerprint::of(&Value::row(&changed)).0));
            }
        }
        assert!(seen.insert(Fingerprint::of(&Value::row(&values)).0));
    }
}
