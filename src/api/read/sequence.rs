//! Reads the receiving elements, the gain and the start of each transmit.

use crate::api::input::Input;
use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::{G, Result, fail};
use crate::model::shape::{size_along, size_text, squeezed};
use crate::model::{Sequence, Wiring};

pub fn read(settings: &Settings, elements: usize, transmits: usize) -> Result<Sequence> {
    let each = |input: &Input| {
        let array = input.real("one number, or one for each transmit")?;
        match array.real.count() {
            1 => Ok(vec![input.number()?]),
            count if count == transmits => input.vector(),
            _ => fail!(
                Size,
                "`{}` is {}; expected {transmits} values, or one number. Give one for each transmit, or one for all.",
                input.name,
                size_text(&array.dims)
            ),
        }
    };
    Ok(Sequence {
        gains: settings.read(Setting::TransmitGain, each)?.unwrap_or_default(),
        late_s: settings.read(Setting::StartTime, each)?.unwrap_or_default(),
        wiring: settings
            .read(Setting::ReceiveElements, |input| wiring(input, settings.first_index, elements, transmits))?,
        ..Sequence::default()
    })
}

/// The index before the `first` stands for a channel that is off.
fn wiring(input: &Input, first: usize, elements: usize, transmits: usize) -> Result<Wiring> {
    let array = input.real("[transmits, channels] elements")?;
    let (dims, has_rows) = (&array.dims, size_along(&array.dims, 0) == transmits);
    // A column is one channel of each transmit, if it can be.
    let is_row = squeezed(dims).len() <= 1 && !has_rows;
    if !is_row && (!has_rows || squeezed(dims.get(1..).unwrap_or_default()).len() > 1) {
        fail!(
            Size,
            "`receive_elements` is {}; expected [transmits, channels] with {transmits} transmits, or one row for all. {}",
            size_text(dims),
            if dims.get(1) == Some(&transmits) { "Transpose it." } else { "Give a row for each." }
        );
    }
    let rows = if is_row { 1 } else { transmits };
    Wiring::new([rows, array.real.count() / rows], elements, |row, channel| {
        let given = array.real.at(channel * rows + row);
        let element = given - first as f64;
        if element.fract() != 0.0 || !(-1.0..elements as f64).contains(&element) {
            fail!(
                Value,
                "`receive_elements[{row}, {channel}]` is {}; expected an element from {first} to {}, or `no_element` for none.",
                G(given),
                first + elements - 1
            );
        }
        Ok((element >= 0.0).then_some(element as usize))
    })
}
