//! Reads the shape of `RfData`.

use super::fields::Field;
use super::inputs::{Call, RF_DATA};
use super::setup::Setup;
use super::value::{Array, Value, size_text, squeezed};
use crate::error::{Result, fail};
use crate::limits;
use crate::model::{Frames, Layout, Numbers, Transmits};

const BUFFER_FIELDS: [Field; 3] = [Field::ReceiveChannel, Field::AcquisitionStart, Field::NumberOfSamples];

/// A scanner's buffer needs all three of its fields, but `ReceiveElements` can stand for the first.
pub fn required_fields(setup: &Setup) -> Vec<Field> {
    let is_buffer = BUFFER_FIELDS[..2].iter().any(|&field| setup.get(field).is_some());
    if is_buffer { BUFFER_FIELDS[setup.get(Field::ReceiveElements).iter().len()..].into() } else { Vec::new() }
}

/// `RfData`, wherever it lies.
struct Recording<'v, 'a> {
    dims: &'v [usize],
    count: usize,
    real: Numbers<'a>,
    imaginary: Option<Numbers<'a>>,
}

fn recording<'v, 'a>(call: &Call<'v, 'a>) -> Result<Recording<'v, 'a>> {
    match (call.resident, call.input(RF_DATA).value) {
        (Some(array), _) if array.count() > 0 => {
            let real = array.class.numbers(&[], 0);
            Ok(Recording { dims: &array.dims, count: array.count(), real, imaginary: array.is_complex.then_some(real) })
        }
        (resident, value) if resident.is_some() || value.is_empty() => fail!(
            Size,
            "RfData is empty; expected [samples, receivers, transmits, frames]. Pass a frame on every call."
        ),
        (_, &Value::Array(Array { ref dims, real, imaginary })) if !matches!(real, Numbers::Logical(_)) => {
            Ok(Recording { dims, count: real.count(), real, imaginary })
        }
        (_, value) => fail!(
            Class,
            "RfData is {}; expected a full array of an integer or float class. Convert it, or take the frame out of its cell.",
            value.describe()
        ),
    }
}

/// At upload: where the traces lie, and how long they are.
pub fn layout(call: &Call, channels: usize, transmits: usize) -> Result<(Layout, usize)> {
    let (setup, array) = (&call.setup, &recording(call)?);
    let stated = setup.read_with(Field::NumberOfSamples, |input| input.whole(1, 1 << 53, "the length of a trace"))?;
    let is_vector = squeezed(array.dims).len() <= 1 && array.dims.len() <= 2;
    let samples = match stated {
        Some(samples) => samples,
        None if !is_vector => size(array, 0),
        None if channels * transmits == 1 => array.count,
        None => fail!(
            Size,
            "RfData is a {} vector, and Setup.NumberOfSamples is absent; expected [samples, {channels}, {transmits}, frames]. Reshape it, or set that field.",
            size_text(array.dims)
        ),
    };
    limits::check("samples in a trace of RfData", samples, limits::SAMPLES, "Shorten the record.")?;
    let Some(starts) = setup.get(Field::AcquisitionStart) else {
        if !is_vector && size(array, 0) != samples {
            fail!(
                Size,
                "Setup.NumberOfSamples is {samples}; expected {}, the rows of the {} RfData. Correct it, or remove it.",
                size(array, 0),
                size_text(array.dims)
            );
        }
        return Ok((Layout::Packed, samples));
    };
    let mut columns = Vec::from_iter(0..channels);
    if let Some(of_elements) = setup.get(Field::ReceiveChannel) {
        if setup.get(Field::ReceiveElements).is_some() {
            fail!(
                Value,
                "Setup.ReceiveChannel and Setup.ReceiveElements are both given; expected one map of the columns. Remove one."
            );
        }
        columns = of_elements.indices(1, 1 << 31, "a 1-based column of RfData")?;
        of_elements.expect_count(columns.len(), channels, "element")?;
    }
    let first_rows = starts.indices(1, 1 << 40, "a 1-based row of RfData")?;
    starts.expect_count(first_rows.len(), transmits, "transmit")?;
    Ok((Layout::Buffer { columns, first_rows }, samples))
}

/// On every call: the frames, if their shape is the plan's.
pub fn frames<'p>(
    call: &Call<'_, 'p>,
    shape: [usize; 3],
    layout: &'p Layout,
    transmits: &Transmits,
) -> Result<Frames<'p>> {
    let array = &recording(call)?;
    let count = match layout {
        Layout::Packed => packed_frames(array, shape, transmits)?,
        Layout::Buffer { columns, first_rows } => buffer_frames(array, shape[0], columns, first_rows)?,
    };
    limits::check("frames in RfData", count, limits::FRAMES, "Split them over several calls.")?;
    Ok(Frames {
        real: array.real,
        imaginary: array.imaginary,
        count,
        layout,
        shape,
        rows: size(array, 0),
        resident: call.resident,
    })
}

fn size(array: &Recording, axis: usize) -> usize {
    array.dims.get(axis).copied().unwrap_or(1)
}

fn packed_frames(array: &Recording, shape: [usize; 3], kind: &Transmits) -> Result<usize> {
    let [samples, receivers, transmits] = shape;
    let (values, frame) = (array.count, samples * receivers * transmits);
    let actual = [0, 1, 2].map(|axis| size(array, axis));
    let is_vector = (actual[0] == values || actual[1] == values) && values.is_multiple_of(frame);
    let full = actual == shape && actual.iter().product::<usize>() * size(array, 3) == values;
    // With one transmit, [samples, receivers, n] is more likely n transmits with too few delays than n frames.
    let flat = transmits > 1 && actual[..2] == [samples, receivers * transmits] && frame * actual[2] == values;
    if is_vector || full || flat {
        return Ok(values / frame);
    }
    let orders = [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    // At upload the trace length is taken from the first axis, so only the other two can be matched.
    let reordered = orders.iter().find(|order| order.map(|axis| actual[axis])[1..] == shape[1..]);
    let mend = if let Some([a, b, c]) = reordered.filter(|_| actual[1..] != shape[1..]) {
        format!("Use permute(RfData, [{} {} {} 4]).", a + 1, b + 1, c + 1)
    } else if actual[0] != samples {
        "Only the number of frames may change between uploads: upload again with TransferDataToDevice = 1.".into()
    } else if actual[1] != receivers {
        "Receiver r is element r of ElementX, unless Setup.ReceiveElements gives each column's. For a scanner's buffer, set Setup.ReceiveChannel and Setup.AcquisitionStart.".into()
    } else {
        let field = match kind {
            Transmits::Single(_) => "Setup.TransmitElement (by default every element) or Setup.TransmitDelays",
            Transmits::Delayed(_) => "the rows of Setup.TransmitDelays",
        };
        format!("The transmits are counted by {field}; frames go along dimension 4.")
    };
    fail!(
        Size,
        "RfData is {}; expected [samples, receivers, transmits, frames] = {}xN. {mend}",
        size_text(array.dims),
        size_text(&shape)
    )
}

fn buffer_frames(array: &Recording, samples: usize, columns: &[usize], first_rows: &[usize]) -> Result<usize> {
    let last = |indices: &[usize]| indices.iter().copied().max().unwrap_or(0);
    let (rows, channels) = (last(first_rows) + samples, last(columns) + 1);
    let frames = array.count / (size(array, 0) * size(array, 1));
    if size(array, 0) < rows || size(array, 1) < channels || size(array, 2).max(size(array, 3)) != frames {
        fail!(
            Size,
            "RfData is {}; expected a buffer [rows, channels, frames] with at least {rows} rows and {channels} channels. Check \
             Setup.AcquisitionStart, Setup.NumberOfSamples and Setup.ReceiveChannel, or remove them for packed data.",
            size_text(array.dims)
        );
    }
    Ok(frames)
}
