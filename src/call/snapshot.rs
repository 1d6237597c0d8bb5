//! What an upload was given, kept so that later calls can be told when they differ from it.

use super::ensemble;
use super::fields::{Field, Part};
use super::fingerprint::Fingerprint;
use super::inputs::{Call, ELEMENT_X, ELEMENT_Z, LENS_INDEX, MEDIUM_X, MEDIUM_Z};
use super::value::{Value, squeezed};

/// The inputs that are compared. `Dir` and `LensArrivalTime` are not: reading them would cost more than the frame.
const VECTORS: [usize; 5] = [MEDIUM_X, MEDIUM_Z, LENS_INDEX, ELEMENT_X, ELEMENT_Z];

/// A longer vector is taken for a list of pixels, and compared as roughly as one.
const LONGEST_AXIS: usize = 1 << 14;

/// The fingerprints of a call's `Setup` and vectors.
#[derive(Clone, Debug)]
pub struct Snapshot {
    fields: Vec<(Field, Fingerprint)>,
    vectors: [Option<Fingerprint>; VECTORS.len()],
}

impl Snapshot {
    pub(super) fn of(call: &Call) -> Self {
        let is_fixed = |field: Field| {
            !matches!(field, Field::SessionId | Field::Surfaces | Field::OutputDevice) && !ensemble::has(field)
        };
        let fixed = call.setup.given().filter(|&(field, _)| is_fixed(field));
        let of_vector = |value: &Value| match value {
            Value::Array(array) if squeezed(&array.dims).len() > 1 || array.real.count() > LONGEST_AXIS => {
                Fingerprint::rough(value)
            }
            _ => Fingerprint::of(value),
        };
        let of_field = |(field, value): (Field, &Value)| match field {
            Field::MediumY => (field, of_vector(value)),
            _ if field.part() == Part::Times => (field, Fingerprint::rough(value)),
            _ => (field, Fingerprint::of(value)),
        };
        Self {
            fields: fixed.map(of_field).collect(),
            vectors: VECTORS.map(|position| call.input(position).given().map(|input| of_vector(input.value))),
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
