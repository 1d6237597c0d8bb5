//! What an upload was given, kept so that later calls can be told when they differ from it.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Call;
use super::setup::Field;
use super::value::Value;

/// A hash of a value's content. Class, orientation and letter case do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(value: &Value) -> Self {
        let mut hasher = DefaultHasher::new();
        match value {
            Value::Empty => {}
            Value::Array(array) => {
                for number in array.real.iter().chain(array.imaginary.into_iter().flat_map(|part| part.iter())) {
                    // Adding 0 makes -0 and 0 one value.
                    hasher.write_u64(if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() });
                }
            }
            Value::Text(text) | Value::Other(text) => text.to_ascii_lowercase().hash(&mut hasher),
            Value::Structs(elements) => {
                elements.iter().flatten().for_each(|(_, field)| hasher.write_u64(Self::of(field).0))
            }
        }
        Self(hasher.finish())
    }
}

/// The inputs that are compared. `Dir` and `LensArrivalTime` are not: reading them would cost more than the frame.
const VECTORS: [usize; 5] = [super::MEDIUM_X, super::MEDIUM_Z, super::LENS_INDEX, super::ELEMENT_X, super::ELEMENT_Z];

/// The fingerprints of a call's `Setup` and vectors.
#[derive(Clone, Debug)]
pub struct Snapshot {
    fields: Vec<(Field, Fingerprint)>,
    vectors: [Option<Fingerprint>; VECTORS.len()],
}

impl Snapshot {
    pub(super) fn of(call: &Call) -> Self {
        let fixed = call.setup.given().filter(|(field, _)| !matches!(field, Field::SessionId | Field::Surfaces));
        Self {
            fields: fixed.map(|(field, value)| (field, Fingerprint::of(value))).collect(),
            vectors: VECTORS.map(|position| call.input(position).given().map(|input| Fingerprint::of(input.value))),
        }
    }

    /// The names of what `call` gives differently.
    pub(super) fn differences(&self, call: &Call) -> Vec<String> {
        let now = Self::of(call);
        let changed = now.fields.iter().filter(|field| !self.fields.contains(field));
        let removed = self
            .fields
            .iter()
            .filter(|(field, _)| call.setup.is_whole() && now.fields.iter().all(|kept| kept.0 != *field));
        let vectors = (0..VECTORS.len()).filter(|&k| now.vectors[k].is_some() && now.vectors[k] != self.vectors[k]);
        let fields = changed.chain(removed).map(|(field, _)| format!("Setup.{field:?}"));
        fields.chain(vectors.map(|k| call.input(VECTORS[k]).name)).collect()
    }
}
