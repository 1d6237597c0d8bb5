//! The form in which the toolbox calls a command: `TUI_Main('toolbox', command, name, value, ...)`.
//!
//! Octave copies a struct that it hands to a MEX file, but no array. So a struct may come a member at a time: the name
//! `input/` starts its next element, and `input/member` adds to that. The call has one output, a struct of the `Result`,
//! the `Warnings` and any `Problem`.

use super::message::Spelling;
use crate::api::{Action, Arguments, COMMANDS, Output, Reply, Sessions, Settings, Value, mat_names};
use crate::error::{Result, Warning, fail, shortened};

pub fn is_asked(first: &Value) -> bool {
    matches!(first, Value::Text(word) if word == "toolbox")
}

/// Whether a word is one of the core's names, in any letter case and with no underscores.
pub fn is_spelling(name: &str, word: &str) -> bool {
    name.bytes().filter(|&letter| letter != b'_').eq(word.bytes().map(|letter| letter.to_ascii_lowercase()))
}

type Parsed<'a> = (fn(&mut Sessions, Arguments) -> Result<Reply>, Arguments<'a>, Spelling);

pub fn parse<'a>(given: &'a [Value<'a>]) -> Result<Parsed<'a>> {
    let word = |value: Option<&'a Value>| if let Some(Value::Text(word)) = value { word.as_str() } else { "" };
    let command = COMMANDS.iter().find(|command| is_spelling(command.name, word(given.first())));
    let Some((command, Action::Reply(reply))) = command.map(|command| (command, command.action)) else {
        fail!(Value, "The toolbox has no command '{}'. Call its functions.", shortened(word(given.first())));
    };
    let (mut inputs, mut spelling) = (Vec::<(&str, Value)>::new(), Spelling::default());
    for pair in given[1..].chunks(2) {
        let path = word(pair.first());
        let (typed, member) = path.split_once('/').map_or((path, None), |(typed, member)| (typed, Some(member)));
        let (Some(&name), [_, value]) = (command.inputs.iter().find(|name| is_spelling(name, typed)), pair) else {
            fail!(
                Value,
                "'{}' has no input '{}', or it has no value. Call its function.",
                command.name,
                shortened(typed)
            );
        };
        match (inputs.last_mut().filter(|(last, _)| *last == name), member) {
            (Some((_, Value::Structs(elements))), Some("")) => elements.push(Vec::new()),
            (Some((_, Value::Structs(elements))), Some(member)) => {
                elements.last_mut().into_iter().for_each(|members| members.push((member.into(), value.clone())));
            }
            _ => {
                inputs.push((name, member.map_or_else(|| value.clone(), |_| Value::Structs(vec![Vec::new()]))));
                spelling.inputs.push((name, typed.into()));
            }
        }
    }
    Ok((reply, Arguments { inputs, settings: Settings::new(1), setting_named: mat_names::named }, spelling))
}

/// The call's one output.
pub fn outcome(reply: Result<Reply>, spelling: &Spelling) -> Reply {
    let (result, warnings, problem) = match reply {
        Ok(Reply { outputs, warnings }) => (outputs.into_iter().next(), warnings, None),
        Err(error) => (None, Vec::new(), Some(Warning::new(error.kind.id(), error.message))),
    };
    let respelt = |notices: Vec<Warning>| {
        let texts = Vec::from_iter(notices.iter().map(|notice| [notice.id.into(), spelling.text(&notice.message)]));
        Output::records(["identifier", "message"], texts, |texts: &[String; 2]| texts.clone().map(Output::Text))
    };
    let (result, problem) = (result.unwrap_or(Output::Empty), respelt(Vec::from_iter(problem)));
    Output::record([("result", result), ("warnings", respelt(warnings)), ("problem", problem)]).into()
}
