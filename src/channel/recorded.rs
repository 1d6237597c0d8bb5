//! The few recorded samples that the host's checks read, from wherever the channel data lies.

use std::ops::Range;

use num_complex::Complex64;

use crate::backend::DeviceArrays;
use crate::error::Result;
use crate::memory;
use crate::model::Frames;

/// Some runs of values, end to end. Those of RF have no imaginary part.
pub fn samples(frames: &Frames, runs: &[Range<usize>], backend: &mut dyn DeviceArrays) -> Result<Vec<Complex64>> {
    if frames.resident.is_some() {
        return backend.resident()?.samples(frames, runs);
    }
    let value = |index| Complex64::new(frames.real.at(index), frames.imaginary.map_or(0.0, |part| part.at(index)));
    let mut values = memory::reserved("a trace's samples", runs.iter().map(Range::len).sum())?;
    values.extend(runs.iter().cloned().flatten().map(value));
    Ok(values)
}
