//! `Trans` in SI units, and what a `TX` or a `Receive` asks of each element.

use super::workspace::{is_word, number, shown, whole};
use crate::error::{Result, fail};
use crate::model::{Members, Value};
use crate::recording::is_level;

/// Each element's channel.
pub type Aperture = Vec<Option<usize>>;

pub struct Transducer {
    pub frequency_hz: f64,
    pub places_m: Vec<[f64; 3]>,
    /// There and back.
    pub lens_delay_s: f64,
    /// The first is the connector's, and the rest are those of a multiplexer.
    apertures: Vec<Aperture>,
}

/// The rows of a matrix, and its columns.
fn size_of_table(value: &Value) -> [usize; 2] {
    value.numeric().map_or([0, 0], |array| [array.dims[0], value.count() / array.dims[0]])
}

/// VSX passes the fields that end in ES through the scanner's adapter, to make the others.
fn adapted<'v, 'a>(members: &'v Members<'a>, name: &str) -> &'v Value<'a> {
    let own = Value::among(members, name);
    if own.is_empty() { Value::among(members, &format!("{name}ES")) } else { own }
}

impl Transducer {
    pub fn read(trans: &Members, speed_m_s: f64) -> Result<Self> {
        const AGAIN: &str = "Save Trans as VSX leaves it.";
        let (frequency_hz, field) = (1e6 * number(trans, "frequency", f64::NAN)?, |name| Value::among(trans, name));
        let metres = match field("units") {
            units if is_word(units, "mm") => 1e-3,
            units if is_word(units, "wavelengths") => speed_m_s / frequency_hz,
            units => fail!(Value, "Trans.units is '{}'; expected 'mm' or 'wavelengths'.", shown(units)),
        };
        let (positions, [elements, columns]) = (field("ElementPos"), size_of_table(field("ElementPos")));
        if columns < 3 {
            let given = positions.describe();
            fail!(Value, "Trans.ElementPos is {given}; expected a row [x, y, z] for each element. {AGAIN}");
        }
        let place_m = |element| [0, 1, 2].map(|axis| positions.numbers().at(element + axis * elements) * metres);
        let places_m = Vec::from_iter((0..elements).map(place_m));
        // The ElementPos of rings has their radii, and that of strips their middles.
        let kind = number(trans, "type", 0.0)?;
        if (kind == 3.0 || kind == 4.0) && !is_level(places_m.iter().map(|place_m| place_m[1])) {
            fail!(
                Value,
                "Trans.type says that this is {}; expected elements that are small enough to be points. Give its data \
                 to `imager()`, with your own '`.travel_times`'.",
                if kind == 3.0 { "an annular array" } else { "a row-column array" }
            );
        }
        let mut channels = match adapted(trans, "Connector") {
            connector if connector.is_empty() => Vec::from_iter((1..=elements).map(|channel| channel as f64)),
            connector => Vec::from_iter(connector.numbers().iter()),
        };
        if channels.len() != elements {
            fail!(Value, "Trans.Connector has {} channels for {elements} elements. {AGAIN}", channels.len());
        }
        if let Some(table) = field("HVMux").members().map(|multiplexer| adapted(multiplexer, "Aperture")) {
            if size_of_table(table)[0] != elements {
                fail!(
                    Value,
                    "Trans.HVMux.Aperture is {}; expected a row for each of the multiplexed probe's {elements} \
                     elements. {AGAIN}",
                    table.describe()
                );
            }
            channels.extend(table.numbers().iter());
        }
        let channel = |&channel: &f64| whole(channel, 1 << 20).map(|own| own.checked_sub(1));
        let Some(apertures) = channels.chunks(elements).map(|own| own.iter().map(channel).collect()).collect() else {
            fail!(Value, "Trans.Connector or Trans.HVMux has a channel that is no whole number. {AGAIN}");
        };
        let lens_delay_s = 2.0 * number(trans, "lensCorrection", 0.0)? * metres / speed_m_s;
        Ok(Self { frequency_hz, places_m, lens_delay_s, apertures })
    }

    /// Which of the multiplexer's apertures a record of `owner` has, from 1, or 0 for the connector's.
    fn aperture_of(&self, record: &Members, owner: &str) -> Result<usize> {
        let given = number(record, "aperture", 0.0)?;
        match whole(given, self.apertures.len() - 1) {
            _ if self.apertures.len() == 1 => Ok(0),
            Some(aperture) => Ok(aperture),
            None => fail!(Value, "A {owner}.aperture is no column of Trans.HVMux.Aperture. Save one whole run."),
        }
    }

    pub fn channels(&self, record: &Members, owner: &str) -> Result<&Aperture> {
        Ok(&self.apertures[self.aperture_of(record, owner)?])
    }

    /// A value for each element, though a field may cover the aperture's elements alone.
    pub fn per_element(&self, record: &Members, owner: &str, name: &str) -> Result<Vec<f64>> {
        let (channels, given) = (self.channels(record, owner)?, Value::among(record, name));
        let (elements, count) = (channels.len(), given.count());
        let active = Vec::from_iter((0..elements).filter(|&element| channels[element].is_some()));
        if !given.is_empty() && count != elements && count != active.len() {
            fail!(
                Size,
                "A {owner}.{name} has {count} values; expected one for each of {elements} elements, or of the {} in \
                 its aperture.",
                active.len()
            );
        }
        let mut values = vec![0.0; elements];
        for (rank, element) in active.into_iter().enumerate() {
            values[element] =
                if count == 0 { 1.0 } else { given.numbers().at(if count == elements { element } else { rank }) };
        }
        Ok(values)
    }

    /// Whether a record asks different things of elements that its multiplexer joins, as it can the banks of a matrix.
    pub fn is_torn(&self, record: &Members, owner: &str, differ: impl Fn(usize, usize) -> bool) -> Result<bool> {
        let aperture = self.aperture_of(record, owner)?;
        Ok(aperture > 0 && joined(&self.apertures[aperture]).into_iter().any(|[one, other]| differ(one, other)))
    }
}

/// Pairs of elements that are on one channel.
pub fn joined(channels: &[Option<usize>]) -> Vec<[usize; 2]> {
    let mut wired = Vec::from_iter(channels.iter().enumerate().filter_map(|(element, own)| Some(((*own)?, element))));
    wired.sort_unstable();
    wired.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| [pair[0].1, pair[1].1]).collect()
}
