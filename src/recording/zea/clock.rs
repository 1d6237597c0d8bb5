//! When the shots of a track were fired.
//!
//! A shot's time_to_next_transmit runs to the next shot of any track, and the file's track_schedule says whose each shot is.

use crate::error::Result;
use crate::io::hdf5::File;
use crate::recording::shots::{Moment, clock};

/// Single precision holds seven digits, and the rest would leave a rate of 5000 a hair off.
fn as_typed(step_s: f64) -> f64 {
    let scale = 10f64.powf(6.0 - step_s.abs().log10().floor());
    (step_s * scale).round() / scale
}

/// The moments of so many `shots` of the track at `path`, and why some may not be known.
pub fn moments(file: &File, path: &str, shots: usize) -> Result<(Vec<Moment>, &'static str)> {
    let (mut tracks, folder) = (Vec::new(), path.rsplit_once('/').map_or("", |(folder, _)| folder));
    let root = folder.strip_suffix("/tracks");
    if root.is_some() {
        let count = file.members(folder)?.iter().filter(|name| name.starts_with("track_")).count();
        tracks.extend((0..count).filter(|_| count > 1).map(|track| format!("{folder}/track_{track}")));
    }
    // A track that was copied out of a file alone keeps its name.
    let own = tracks.iter().position(|track| track == path).unwrap_or(tracks.len());
    tracks.extend((own == tracks.len()).then(|| path.into()));
    let schedule = match root.filter(|_| tracks.len() > 1) {
        Some(root) => file.list(&format!("{root}/track_schedule"))?,
        None => vec![0.0; shots],
    };
    let of_track = |track: usize| Vec::from_iter((0..schedule.len()).filter(|&shot| schedule[shot] == track as f64));
    if of_track(own).len() != shots {
        let unknown = "the file has several tracks, and no track_schedule that says in what order they were fired";
        return Ok((clock(std::iter::repeat_n(f64::NAN, shots - 1))?, unknown));
    }
    let mut gaps_s = vec![f64::NAN; schedule.len()];
    for (track, path) in tracks.iter().enumerate() {
        let (shots, steps_s) = (of_track(track), file.list(&format!("{path}/scan/time_to_next_transmit"))?);
        // The very last may be left out.
        if [steps_s.len(), steps_s.len() + 1].contains(&shots.len()) {
            shots.into_iter().zip(steps_s).for_each(|(shot, step_s)| gaps_s[shot] = as_typed(step_s));
        }
    }
    let all = clock(gaps_s.into_iter())?;
    Ok((
        of_track(own).into_iter().map(|shot| all[shot]).collect(),
        "a track has no time_to_next_transmit for some of its shots",
    ))
}
