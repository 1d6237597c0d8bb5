//! What the channel data of UFF and of PICMUS have in common, which is most of their names.

use std::ops::Range;

use super::shots::{Lack, Shot, Source, clock};
use crate::error::{Index, Result, fail, verbatim};
use crate::io::hdf5::File;
use crate::memory;
use crate::model::Data;

/// Refuses channel data with no shots, or with more than can be listed.
pub fn expect_shots(file: &File, path: &str, [elements, transmits, frames]: [usize; 3]) -> Result<()> {
    const MOST: usize = 1 << 25;
    if transmits == 0 || frames == 0 {
        return file.unfit(format_args!("{path} has no shots, as when a recording is stopped before its first frame"));
    } else if transmits.saturating_mul(frames) > MOST {
        fail!(
            TooLarge,
            "{} has {frames} frames of {transmits} shots; expected {MOST} shots at most. Split the file.",
            verbatim(path)
        );
    }
    memory::expect_room(
        "the file's sequence",
        transmits.saturating_mul(100 * elements + 512).saturating_add(64 * transmits * frames),
    )
}

/// A size, as it is stored.
pub fn listed(dims: impl Iterator<Item = usize>) -> String {
    format!("[{}]", Vec::from_iter(dims.map(|size| size.to_string())).join(" "))
}

/// The first of some shots, and how many there are from that to the last.
pub fn spanned(shots: &[usize]) -> [usize; 2] {
    let first = shots.iter().copied().min().unwrap_or(0);
    [first, shots.iter().map(|shot| shot + 1 - first).max().unwrap_or(0)]
}

pub struct Waves {
    pub places_m: Vec<[f64; 3]>,
    /// Each with its delays, and perhaps its drives, the pulse's frequency and a fault.
    pub shots: Vec<Shot>,
    /// The paths of the real and any imaginary samples, which are `[samples, channels, waves, frames]`.
    pub parts: Vec<String>,
    /// From each wave to the next.
    pub interval_s: f64,
}

/// The source of the channel data in the group at `path`.
pub fn source<'a>(
    file: &'a File,
    path: &str,
    Waves { places_m, shots, parts, interval_s }: Waves,
) -> Result<Source<'a>> {
    let (stored, named) = (file.size(&parts[0])?, |name: &str| format!("{path}/{name}"));
    let [samples, channels, waves, frames] = [0, 1, 2, 3].map(|axis| stored.get(axis).copied().unwrap_or(1));
    expect_shots(file, &parts[0], [places_m.len(), waves, frames])?;
    if stored.len() > 4
        || [channels, waves] != [places_m.len(), shots.len()]
        || file.size(&parts[parts.len() - 1])? != stored
    {
        let size = listed(stored.iter().copied());
        return file.unfit(format_args!(
            "{} is {size}, for {} elements and {} waves",
            parts[0],
            places_m.len(),
            shots.len()
        ));
    }
    let (start_s, rate_hz) =
        (file.number(&named("initial_time"), None)?, file.number(&named("sampling_frequency"), None)?);
    let (is_iq, mixer) = (parts.len() > 1, named("modulation_frequency"));
    let band_hz = if is_iq { file.number(&mixer, Some(0.0))? } else { rate_hz / 4.0 };
    // The phase of IQ counts from time 0.
    let whole = |shot| Shot { start_s, lead_s: start_s, samples, rate_hz, band_hz, is_iq, ..shot }.settled();
    let read = move |shots: &[usize], frames: Range<usize>, _: &[usize]| {
        let ([first, count], length) = (spanned(shots), samples * channels);
        // A file leaves out the last axes if they have a length of one.
        let ranges = &[[frames.start, frames.len()], [first, count]][(4 - stored.len()).min(2)..];
        let own = parts.iter().map(|part| file.slab(part, ranges)).collect::<Result<Vec<_>>>()?;
        let numbers = (own[0].parts().0, own.get(1).map(|part| part.parts().0));
        let mut data = Data::like(numbers.0, is_iq, length * shots.len() * frames.len())?;
        for index in (0..frames.len()).flat_map(|frame| shots.iter().map(move |shot| shot - first + count * frame)) {
            data.extend(numbers, index * length..(index + 1) * length);
        }
        Ok(data)
    };
    let owner = verbatim(path);
    Ok(Source {
        shots: shots.into_iter().map(whole).collect(),
        moments: clock(std::iter::repeat_n(interval_s, waves * frames - 1))?,
        places_m,
        speed_m_s: Some(file.number(&named("sound_speed"), None)?),
        lens_delay_s: 0.0,
        has_times: false,
        unscheduled: "the file has no PRF",
        hides_pauses: true,
        lacks: Vec::from_iter((is_iq && !file.has(&mixer)?).then_some(Lack::Mixer)),
        name_of: Box::new(move |shot| format!("wave {} of {owner}", Index(shot))),
        read: Box::new(read),
    })
}
