//! Reads what the probe fires: single elements, or waves by their delays.

use crate::api::input::Input;
use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::{Result, fail};
use crate::model::Transmits;
use crate::model::shape::{size_text, squeezed};
use crate::{limits, memory};

pub fn read(settings: &Settings, elements: usize) -> Result<Transmits> {
    let (transmits, source) = match (settings.get(Setting::TransmitElement), settings.get(Setting::TransmitDelays)) {
        (Some(_), Some(_)) => {
            fail!(
                Value,
                "`transmit_element` and `transmit_delays` are both given; expected one kind of transmit. Remove one."
            )
        }
        (Some(single), None) => {
            (Transmits::Single(settings.indices(&single, elements, "element")?), "the length of `transmit_element`")
        }
        (None, Some(input)) => (Transmits::Delayed(delays(&input, elements)?), "the rows of `transmit_delays`"),
        (None, None) => (
            Transmits::Single((0..elements).collect()),
            "one for each element, unless `transmit_element` or `transmit_delays` says otherwise",
        ),
    };
    transmits.check(elements)?;
    settings.check_size(Setting::NumberOfTransmitter, transmits.count(), source)?;
    Ok(transmits)
}

fn delays(input: &Input, elements: usize) -> Result<Vec<Vec<f64>>> {
    let array = input.real("[transmits, elements] delays")?;
    let one_wave = squeezed(&array.dims).len() <= 1 && array.real.count() == elements;
    if !one_wave && (array.dims.get(1) != Some(&elements) || array.dims[0] * elements != array.real.count()) {
        let mend = if array.dims.first() == Some(&elements) {
            "Transpose it."
        } else {
            "Give one column for each element, with NaN for those that are off."
        };
        fail!(
            Size,
            "`transmit_delays` is {}; expected [transmits, elements] with {elements} elements. {mend}",
            size_text(&array.dims)
        );
    }
    let count = array.real.count() / elements;
    limits::check("transmits", count, limits::TRANSMITS, "Split them over several sessions.")?;
    memory::expect_room("`transmit_delays`", 8 * array.real.count())?;
    let wave = |transmit: usize| (0..elements).map(|element| array.real.at(element * count + transmit)).collect();
    Ok((0..count).map(wave).collect())
}
