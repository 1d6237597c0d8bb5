//! Reads the channel data, and where its traces lie.

use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::{Result, fail};
use crate::limits;
use crate::model::shape::{Axes, squeezed};
use crate::model::unit::check_count;
use crate::model::{Array, ChannelData, Layout, Numbers, Value};

const OF_BUFFER: [Setting; 3] = [Setting::ReceiveChannel, Setting::AcquisitionStart, Setting::NumberOfSamples];

/// A scanner's buffer needs all three of its settings, but the receiving elements can stand for the first.
pub fn required(settings: &Settings) -> Vec<Setting> {
    let is_buffer = OF_BUFFER[..2].iter().any(|&setting| settings.has(setting));
    if is_buffer { OF_BUFFER[settings.has(Setting::ReceiveElements).into()..].into() } else { Vec::new() }
}

pub fn channel_data<'a>(rf: &'a Value<'a>) -> Result<ChannelData<'a>> {
    match rf {
        _ if rf.is_empty() => ChannelData::on_host(&[], Numbers::Double(&[]), None),
        Value::Array(Array { dims, real, imaginary }) => ChannelData::on_host(dims, *real, *imaginary),
        _ => fail!(
            Class,
            "`rf` is {}; expected a full array of an integer or float class. Convert it, or take the frame out of its cell.",
            rf.describe()
        ),
    }
}

/// Where the traces lie, and how long they are.
pub fn read(settings: &Settings, data: ChannelData, channels: usize, transmits: usize) -> Result<(Layout, usize)> {
    let stated = settings.read(Setting::NumberOfSamples, |input| input.whole(1, 1 << 53, "the length of a trace"))?;
    let is_vector = squeezed(data.dims).len() <= 1 && data.dims.len() <= 2;
    let samples = match stated {
        Some(samples) => samples,
        None if !is_vector => data.size(0),
        None if channels * transmits == 1 => data.count(),
        None => fail!(
            Size,
            "`rf` is a {} vector, and `number_of_samples` is absent; expected `=Channels [samples, {channels}, {transmits}, frames]`. Reshape it, or set that field.",
            Axes::Channels.size(data.dims)
        ),
    };
    limits::check("samples in a trace of `rf`", samples, limits::SAMPLES, "Shorten the record.")?;
    let Some(starts) = settings.get(Setting::AcquisitionStart) else {
        if !is_vector && data.size(0) != samples {
            fail!(
                Size,
                "`number_of_samples` is {samples}; expected {}, the samples of the {} `rf`. Correct it, or remove it.",
                data.size(0),
                Axes::Channels.size(data.dims)
            );
        }
        return Ok((Layout::Packed, samples));
    };
    let mut columns = Vec::from_iter(0..channels);
    if let Some(of_elements) = settings.get(Setting::ReceiveChannel) {
        if settings.has(Setting::ReceiveElements) {
            fail!(
                Value,
                "`receive_channel` and `receive_elements` are both given; expected one map of the columns. Remove one."
            );
        }
        columns = settings.indices(&of_elements, 1 << 31, "column of `rf`")?;
        check_count(&of_elements.name, columns.len(), channels, "element")?;
    }
    let first_rows = settings.indices(&starts, 1 << 40, "row of `rf`")?;
    check_count(&starts.name, first_rows.len(), transmits, "transmit")?;
    Ok((Layout::Buffer { columns, first_rows }, samples))
}
