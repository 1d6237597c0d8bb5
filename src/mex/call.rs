//! The inputs of `TUI_Main`, as plain values: ten for an image, or the name of a command and its own.

use super::message::Spelling;
use super::setup::Setup;
use super::toolbox;
pub use crate::api::mat_names::NAMES;
use crate::api::mat_names::{self as names, GEOMETRY, RF_DATA, SETUP, TRANSFER, camel_case};
use crate::api::{self, Action, Arguments, COMMANDS, ImageCall, Input, Sessions, Setting, Transfer, session_id};
pub use crate::api::{Array, Output, Reply, Value};
use crate::error::{Result, fail, shortened};
use crate::model::DeviceArray;

/// What the user asks for.
pub enum Command<'a> {
    /// An image.
    Image(Call<'a>),
    /// Anything else, such as `TUI_Main('status')`.
    Named(Named<'a>),
}

/// A call for an image.
pub struct Call<'a> {
    pub(super) call: ImageCall<'a>,
    pub(super) spelling: Spelling,
}

impl<'a> Call<'a> {
    /// The same call with frames that are on a GPU, in place of its `RfData`. A session on that GPU reads them there, and
    /// any other copies them to the host.
    #[must_use]
    pub fn with_device_frames(mut self, frames: &'a DeviceArray) -> Self {
        self.call.resident = Some(frames);
        self
    }
}

/// A command that gives no image, with its arguments.
pub struct Named<'a> {
    pub(super) reply: fn(&mut Sessions, Arguments) -> Result<Reply>,
    pub(super) arguments: Arguments<'a>,
    pub(super) spelling: Spelling,
    /// Whether its error and its warnings come back beside its result, for the toolbox to raise in its own name.
    pub(super) is_for_toolbox: bool,
}

/// Every spelling of every field of `Setup`.
pub fn field_names() -> impl Iterator<Item = &'static str> {
    names::spellings().filter(|&(_, setting)| names::is_field(setting)).map(|(spelling, _)| spelling)
}

/// The command that a call's first input names, if it names one.
pub(super) fn command_named(first: &Value) -> Option<&'static api::Command> {
    let Value::Text(word) = first else { return None };
    COMMANDS.iter().find(|command| toolbox::is_spelling(command.name, word))
}

/// Whether the first of ten inputs asks for an upload.
pub(super) fn uploads(first: &Value) -> Result<bool> {
    Ok(Input::new("transfer_data_to_device", first).number()? == 1.0)
}

impl<'a> Command<'a> {
    /// Reads the inputs far enough to tell which command they are, and for which session.
    pub fn read(inputs: &'a [Value<'a>], outputs: usize) -> Result<Self> {
        Self::parse(inputs, outputs).map_err(|error| Spelling::default().error(error))
    }

    /// The same, with an error that is yet to be respelt.
    pub(super) fn parse(inputs: &'a [Value<'a>], outputs: usize) -> Result<Self> {
        match (inputs.first().and_then(command_named), inputs) {
            _ if inputs.first().is_some_and(toolbox::is_asked) => {
                toolbox::parse(&inputs[1..]).map(|(reply, arguments, spelling)| {
                    Self::Named(Named { reply, arguments, spelling, is_for_toolbox: true })
                })
            }
            (Some(command), _) => Self::named(command, &inputs[1..], outputs),
            _ if inputs.len() == NAMES.len() => {
                at_most(outputs, &["image", "processing_time", "info"])?;
                ten_inputs(inputs).map(Self::Image)
            }
            (_, [Value::Text(word), ..]) => fail!(
                Value,
                "The command is '{}'; expected 'devices', 'status' or 'release'. To make an image, pass 10 inputs.",
                shortened(word)
            ),
            _ => fail!(
                Nrhs,
                "TUI_Main was given {} inputs; expected 10: {}. Pass [] for any that is unused.",
                inputs.len(),
                NAMES.join(", ")
            ),
        }
    }

    fn named(command: &api::Command, inputs: &'a [Value<'a>], outputs: usize) -> Result<Self> {
        let (own, pairs) = inputs.split_at(command.inputs.len().min(inputs.len()));
        let required = command.inputs.len() - command.optional;
        if own.len() < required || !(pairs.is_empty() || command.takes_settings) {
            let form = |(position, name): (usize, &&str)| {
                if position < required { format!(", {name}") } else { format!("[, {name}]") }
            };
            fail!(
                Nrhs,
                "'{name}' was given with {} inputs in all; expected TUI_Main('{name}'{}{}).",
                inputs.len() + 1,
                String::from_iter(command.inputs.iter().enumerate().map(form)),
                if command.takes_settings { ", Name, Value, ..." } else { "" },
                name = command.name
            );
        }
        at_most(outputs, command.outputs)?;
        let mut setup = Setup::new();
        setup.add_pairs(pairs)?;
        let (settings, spelling) = setup.finish(true);
        let inputs = command.inputs.iter().copied().zip(own.iter().cloned()).collect();
        let arguments = Arguments { inputs, settings, setting_named: names::named };
        Ok(match command.action {
            Action::Reply(reply) => Self::Named(Named { reply, arguments, spelling, is_for_toolbox: false }),
            Action::Image(call) => Self::Image(Call { call: call(arguments)?, spelling }),
        })
    }
}

fn ten_inputs<'a>(inputs: &'a [Value<'a>]) -> Result<Call<'a>> {
    let (uploads, mut setup) = (uploads(&inputs[TRANSFER])?, Setup::new());
    setup.add_struct(&inputs[SETUP])?;
    for (position, setting) in GEOMETRY {
        setup.settings.insert(setting, inputs[position].clone());
    }
    let (settings, spelling) = setup.finish(uploads);
    let session = settings.read(Setting::SessionId, session_id)?.unwrap_or(0);
    let transfer = if uploads { Transfer::Upload } else { Transfer::Reuse };
    Ok(Call { call: ImageCall { session, transfer, settings, rf: inputs[RF_DATA].clone(), resident: None }, spelling })
}

fn at_most(outputs: usize, names: &[&str]) -> Result<()> {
    let most = names.len();
    if outputs > most {
        let has = match Vec::from_iter(names.iter().copied().map(camel_case)).split_last() {
            None => "none".into(),
            Some((only, [])) => format!("1: {only}"),
            Some((last, others)) => format!("{most}: {} and {last}", others.join(", ")),
        };
        fail!(Nlhs, "{outputs} outputs were asked for; this call has {has}. Ask for {most} at most.");
    }
    Ok(())
}
