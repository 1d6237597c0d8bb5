//! The `Setup` struct: which fields it has, and what is missing.

use super::fields::{Field, SPELLINGS};
use super::fingerprint::Fingerprint;
use super::value::{Input, Unit, Value, shortened};
use crate::error::{Result, Warning, fail};

/// The fields that every upload needs.
pub(super) const REQUIRED: [Field; 4] =
    [Field::ProcessingType, Field::SamplingFrequency, Field::CenterFrequency, Field::WaterSoundSpeed];

/// The fields of one `Setup`, sorted into ours and the user's.
#[derive(Default)]
pub(super) struct Setup<'v, 'a> {
    known: Vec<(Field, &'v str, &'v Value<'a>)>,
    others: Vec<&'v str>,
}

impl<'v, 'a> Setup<'v, 'a> {
    pub fn read(value: &'v Value<'a>) -> Result<Self> {
        let mend = "Build it field by field; struct() makes an array from a cell value.";
        let fields = match value {
            _ if value.is_empty() => return Ok(Self::default()),
            Value::Structs(elements) if elements.len() == 1 => &elements[0],
            Value::Structs(_) => fail!(Size, "Setup is {}; expected one struct. {mend}", value.describe()),
            _ => fail!(Class, "Setup is {}; expected a struct. Check the order of the inputs.", value.describe()),
        };
        let mut setup = Self::default();
        for (name, value) in fields {
            let Some(field) = Field::named(name) else {
                setup.others.push(name);
                continue;
            };
            if let Some(earlier) = setup.get(field)
                && !value.is_empty()
                && Fingerprint::of(earlier.value) != Fingerprint::of(value)
            {
                fail!(
                    Value,
                    "{} and Setup.{name} are the same field, but their values differ. Remove one.",
                    earlier.name
                );
            }
            setup.known.push((field, name, value));
        }
        Ok(setup)
    }

    /// The fields that have a value.
    pub fn given(&self) -> impl Iterator<Item = (Field, &'v Value<'a>)> {
        self.known.iter().filter(|(.., value)| !value.is_empty()).map(|&(field, _, value)| (field, value))
    }

    /// Whether the struct has the field at all, even empty.
    pub fn mentions(&self, field: Field) -> bool {
        self.known.iter().any(|known| known.0 == field)
    }

    /// Whether this could be uploaded, and so is more than a reference to a session.
    pub fn is_whole(&self) -> bool {
        REQUIRED.iter().all(|&field| self.mentions(field))
    }

    /// The field's value, unless it is absent or empty.
    pub fn get(&self, field: Field) -> Option<Input<'v, 'a>> {
        let (_, name, value) = self.known.iter().find(|(known, _, value)| *known == field && !value.is_empty())?;
        Some(Input::new(format!("Setup.{name}"), value))
    }

    /// Reads a field if it is given.
    pub fn read_with<T>(&self, field: Field, read: impl FnOnce(&Input<'v, 'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(field).as_ref().map(read).transpose()
    }

    pub fn quantity(&self, field: Field, unit: &Unit) -> Result<Option<f64>> {
        self.read_with(field, |input| input.quantity(unit))
    }

    /// A field's value if that is one finite number. Anything else is for the field's own reader to refuse.
    pub fn if_number(&self, field: Field) -> Option<f64> {
        self.get(field).and_then(|input| input.number().ok())
    }

    /// A field that must be there.
    pub fn required(&self, field: Field) -> Result<Input<'v, 'a>> {
        self.require(&[field])?;
        Ok(self.get(field).expect("it was just found"))
    }

    /// Refuses a `Setup` that lacks any of `fields`, and lists them all.
    pub fn require(&self, fields: &[Field]) -> Result<()> {
        let describe = |&field: &Field| match self.near_misses().find(|&(_, meant)| meant == field) {
            Some((typed, _)) => format!("{field:?} (is Setup.{} a misspelling of it?)", shortened(typed)),
            None if field == Field::FrameRate => "FrameRate (or PulseRepetitionFrequency)".into(),
            None if field == Field::TravelTimes => "TravelTimes (or SoundSpeedMap)".into(),
            None => format!("{field:?}"),
        };
        let missing: Vec<String> = fields.iter().filter(|&&field| self.get(field).is_none()).map(describe).collect();
        if !missing.is_empty() {
            fail!(MissingField, "Setup lacks {}. Add each, in SI units; see help TUI_Main.", missing.join(", "));
        }
        Ok(())
    }

    /// Refuses a size field that disagrees with the array that it describes.
    pub fn check_size(&self, field: Field, actual: usize, source: &str) -> Result<()> {
        if let Some(stated) = self.read_with(field, |input| input.whole(1, 1 << 53, "a count"))?
            && stated != actual
        {
            fail!(Size, "Setup.{field:?} is {stated}; expected {actual}, {source}. Correct it, or remove it.");
        }
        Ok(())
    }

    /// The user's fields that look like a slip of the hand for an absent one of ours.
    fn near_misses(&self) -> impl Iterator<Item = (&'v str, Field)> {
        self.others.iter().filter_map(|&typed| {
            let lower = typed.to_ascii_lowercase();
            let slips = |spelling: &str| strsim::osa_distance(&lower, &spelling.to_ascii_lowercase());
            // Any short name is near another: Ny is no slip for Nx, nor f0 for t0.
            let allowed = |spelling: &str| [0, 1, 2][(spelling.len() / 5).min(2)];
            // Nor is a copy of the input ElementX a slip for ElementY.
            let is_other_axis = |spelling: &str| spelling.ends_with('Y') && !lower.ends_with('y');
            let near = SPELLINGS
                .iter()
                .filter(|(spelling, _)| slips(spelling) <= allowed(spelling) && !is_other_axis(spelling));
            let &(_, field) = near.min_by_key(|(spelling, _)| slips(spelling))?;
            (!self.mentions(field)).then_some((typed, field))
        })
    }

    pub fn warn_of_near_misses(&self, warnings: &mut Vec<Warning>) {
        warnings.extend(self.near_misses().map(|(typed, field)| Warning {
            id: "TUI:unknownField",
            message: format!(
                "Setup.{} is ignored, and Setup.{field:?} is absent. Rename it if that is what you meant.",
                shortened(typed)
            ),
        }));
    }
}
