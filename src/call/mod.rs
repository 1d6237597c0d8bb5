//! Turns the ten inputs, as plain views, into a checked plan and its frames.

mod bone;
mod bubbles;
mod ensemble;
#[cfg(feature = "mex")]
mod export;
mod fields;
#[cfg(feature = "mex")]
mod file;
mod fingerprint;
mod inputs;
mod lens;
mod output;
mod rf;
mod scan;
mod sequence;
mod setup;
mod snapshot;
mod surfaces;
mod times;
mod transmits;
mod unused;
mod upload;
mod value;
mod volume;
mod weights;

pub(crate) use bubbles::Microscopy;
pub(crate) use ensemble::{EnsembleFields, check as check_ensemble};
#[cfg(feature = "mex")]
pub(crate) use export::Export;
pub(crate) use fields::Field;
#[cfg(feature = "mex")]
pub(crate) use file::query as file_query;
#[cfg(feature = "mex")]
pub(crate) use inputs::RF_DATA;
pub use inputs::{Call, NAMES};
pub use snapshot::Snapshot;
pub use value::{Array, Value};

use crate::error::{Result, Warning, fail};
use crate::model::{Ensemble, Frames, Layout, Medium, Plan, Probe, Skull, Transmits};
use inputs::{DIR, LENS_ARRIVAL_TIME, SETUP, TRANSFER};
use setup::Setup;
use value::{Input, shortened};

/// Every spelling of every field of `Setup`.
pub fn field_names() -> impl Iterator<Item = &'static str> {
    fields::SPELLINGS.iter().map(|&(spelling, _)| spelling)
}

/// Whether the call reads a struct field of this name. A host need not convert the user's own fields.
pub fn reads_field(name: &str) -> bool {
    let mut inner = surfaces::FIELDS.iter().chain(&times::MAP_FIELDS);
    Field::named(name).is_some() || inner.any(|field| field.eq_ignore_ascii_case(name))
}

/// What the user asks for.
pub enum Command<'v, 'a> {
    /// `TUI_Main('status')`.
    Status,
    /// `TUI_Main('release')`, or `TUI_Main('release', id)`.
    Release(Option<u64>),
    /// The call with ten inputs.
    Image(Call<'v, 'a>),
}

/// Whether the call reads the input at this 0-based position, given the first. A host need not gather the others.
pub fn reads_input(position: usize, first: &Value) -> bool {
    let is_command = matches!(first, Value::Text(_));
    is_command
        || !matches!(position, DIR | LENS_ARRIVAL_TIME)
        || Input::new("", first).number().is_ok_and(|flag| flag == 1.0)
}

/// Whether the call is `TUI_Main('devices')`. That concerns no session, so [`crate::devices`] answers it.
pub fn asks_for_devices(inputs: &[Value], outputs: usize) -> Result<bool> {
    match inputs {
        [Value::Text(word)] if word.eq_ignore_ascii_case("devices") => {
            at_most(outputs, 1, "1, a struct").map(|()| true)
        }
        _ => Ok(false),
    }
}

pub(crate) fn at_most(outputs: usize, most: usize, names: &str) -> Result<()> {
    if outputs > most {
        fail!(Nlhs, "{outputs} outputs were asked for; this call has {names}. Ask for {most} at most.");
    }
    Ok(())
}

impl<'v, 'a> Command<'v, 'a> {
    pub(crate) fn image(inputs: &'v [Value<'a>; 10]) -> Result<Call<'v, 'a>> {
        let Self::Image(call) = Self::read(inputs, 3)? else { unreachable!("ten inputs ask for an image") };
        Ok(call)
    }

    /// Reads the inputs far enough to tell which command they are, and for which session.
    pub fn read(inputs: &'v [Value<'a>], outputs: usize) -> Result<Self> {
        if inputs.len() == NAMES.len() {
            at_most(outputs, 3, "3: Image, ProcessingTime and Info")?;
            let upload = Input::new(NAMES[TRANSFER], &inputs[TRANSFER]).number()? == 1.0;
            let setup = Setup::read(&inputs[SETUP])?;
            let session = setup.read_with(Field::SessionId, session_id)?.unwrap_or(0);
            return Ok(Self::Image(Call { inputs, setup, resident: None, upload, session }));
        }
        let Some((Value::Text(word), rest)) = inputs.split_first() else {
            fail!(
                Nrhs,
                "TUI_Main was given {} inputs; expected 10: {}. Pass [] for any that is unused.",
                inputs.len(),
                NAMES.join(", ")
            );
        };
        match (word.to_ascii_lowercase().as_str(), rest) {
            ("status", []) => at_most(outputs, 1, "1, a struct").map(|()| Self::Status),
            ("release", [] | [_]) => {
                at_most(outputs, 0, "none")?;
                Ok(Self::Release(rest.first().map(|id| session_id(&Input::new("The id to release", id))).transpose()?))
            }
            ("devices", [_, ..]) | ("status" | "release", _) => fail!(
                Nrhs,
                "'{word}' was given with {} inputs in all; expected TUI_Main('devices'), TUI_Main('status'), TUI_Main('release') or TUI_Main('release', id).",
                inputs.len()
            ),
            _ => fail!(
                Value,
                "The command is '{}'; expected 'devices', 'status' or 'release'. To make an image, pass 10 inputs.",
                shortened(word)
            ),
        }
    }
}

fn session_id(input: &Input) -> Result<u64> {
    Ok(input.whole(0, 1 << 53, "a number that names the session")? as u64)
}

impl<'a> Call<'_, 'a> {
    /// Checks `Setup` and the geometry, and copies them.
    pub(crate) fn read_plan(&self, warnings: &mut Vec<Warning>) -> Result<Plan> {
        let plan = upload::read(self, warnings)?;
        // A host keeps the last warning, and any other says more than this one.
        let (_, ensemble) = self.read_ensemble(&plan, &EnsembleFields::default())?;
        warnings.splice(0..0, unused::on_upload(self, &plan, ensemble.as_ref()));
        self.setup.warn_of_near_misses(warnings);
        Ok(plan)
    }

    /// The filter and blocks of this call, if its product has them: those that were `uploaded`, with its own changes.
    pub(crate) fn read_ensemble(
        &self,
        plan: &Plan,
        uploaded: &EnsembleFields,
    ) -> Result<(EnsembleFields, Option<Ensemble>)> {
        if !plan.product.is_flow() {
            return Ok(Default::default());
        }
        let fields = uploaded.changed_by(&self.setup, plan.transmits.count())?;
        let ensemble = fields.ensemble(plan.product)?;
        Ok((fields, Some(ensemble)))
    }

    /// The warning for those of its fields that this call gives, and that have no effect.
    pub(crate) fn unused_by(&self, ensemble: &Ensemble) -> Option<Warning> {
        unused::in_ensemble(self, ensemble)
    }

    /// Checks `RfData` against a plan.
    pub(crate) fn read_frames<'p>(&self, plan: &'p Plan) -> Result<Frames<'p>>
    where
        'a: 'p,
    {
        self.frames_of(plan.frame_shape(), &plan.layout, &plan.transmits)
    }

    pub(crate) fn frames_of<'p>(
        &self,
        shape: [usize; 3],
        layout: &'p Layout,
        transmits: &Transmits,
    ) -> Result<Frames<'p>>
    where
        'a: 'p,
    {
        rf::frames(self, shape, layout, transmits)
    }

    /// `Setup.Surfaces`: none to search for them, or `None` if this `Setup` leaves the choice to the upload.
    pub(crate) fn read_surfaces(&self, probe: &Probe, medium: &Medium, is_volume: bool) -> Result<Option<Vec<Skull>>> {
        match self.setup.get(Field::Surfaces) {
            Some(input) if medium.bone.is_some() => surfaces::read(&input, probe, medium, is_volume).map(Some),
            _ => Ok((self.setup.mentions(Field::Surfaces) || self.setup.is_whole()).then(Vec::new)),
        }
    }

    /// Whether `Setup.OutputDevice` is the GPU, or `None` if this `Setup` leaves the choice to the upload.
    pub(crate) fn read_output_device(&self) -> Result<Option<bool>> {
        let chosen =
            self.setup.read_with(Field::OutputDevice, |input| input.choice(&[("cpu", false), ("gpu", true)]))?;
        Ok(chosen.or((self.setup.mentions(Field::OutputDevice) || self.setup.is_whole()).then_some(false)))
    }

    /// What later calls are compared with.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(self)
    }

    /// The warning for geometry that differs from what was uploaded.
    pub fn ignored_geometry(&self, uploaded: &Snapshot) -> Option<Warning> {
        let names = uploaded.differences(self);
        (!names.is_empty()).then(|| Warning {
            id: "TUI:geometryIgnored",
            message: format!(
                "These differ from what was uploaded, and the uploaded values are used: {}. Pass TransferDataToDevice = 1 to upload them.",
                names.join(", ")
            ),
        })
    }
}
