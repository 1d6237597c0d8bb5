//! Finds the UFF, zea and PICMUS recordings in an HDF5 file. They may lie in groups of the user's own.

use std::collections::HashSet;
use std::path::Path;

use super::acquisition::Acquisition;
use super::modes::one_mode;
use super::shots::{Asked, Source};
use super::{picmus, uff, zea};
use crate::error::{Result, Warning, fail, verbatim};
use crate::io::hdf5::{File, Object, with_file};
use crate::model::{Data, Unit};

type Reader = for<'a> fn(&'a File, &str, &mut Vec<Warning>) -> Result<Source<'a>>;

fn recordings(file: &File, objects: &[Object]) -> Result<Vec<(Reader, String)>> {
    let (paths, mut found) =
        (HashSet::<&str>::from_iter(objects.iter().map(|object| object.path.as_str())), Vec::new());
    for (path, class) in
        [("", None)].into_iter().chain(objects.iter().map(|own| (own.path.as_str(), own.class.as_deref())))
    {
        let holds = |name: &str| paths.contains(format!("{path}/{name}").as_str());
        let parts = ["data", "sequence", "probe"].map(holds);
        // A list of UFF's objects has their class too, and a file that was written by hand may have no classes.
        let reader: Reader = if parts == [true; 3] || class == Some("uff.channel_data") && parts.contains(&true) {
            uff::source
        } else if holds("angles") && holds("data/real") {
            picmus::source
        // The outline does not follow links.
        } else if holds("data/raw_data") || parts[0] && holds("scan") && file.has(&format!("{path}/data/raw_data"))? {
            zea::source
        } else {
            continue;
        };
        found.push((reader, path.into()));
    }
    Ok(found)
}

pub fn has_recordings(file: &Path) -> Result<bool> {
    with_file(file, |file| Ok(!recordings(file, &file.outline()?)?.is_empty()))
}

/// The first few arrays and objects of UFF.
fn contents(file: &File, objects: &[Object]) -> String {
    const MOST: usize = 12;
    let leaves =
        Vec::from_iter(objects.iter().filter(|own| own.class.as_ref().is_none_or(|class| class.starts_with("uff."))));
    let shown = |Object { path, class }: &Object| {
        // A link may lead nowhere.
        let size = Vec::from_iter(file.size(path).unwrap_or_default().iter().rev().map(usize::to_string));
        match (class, &size[..]) {
            (Some(class), _) => format!("{path} ({class})"),
            (None, []) => path.clone(),
            (None, [length]) => format!("{path} {length}"),
            (None, _) => format!("{path} [{}]", size.join(" ")),
        }
    };
    let ending = [(leaves.len() > MOST, "more"), (leaves.is_empty(), "no arrays")]
        .into_iter()
        .filter(|own| own.0)
        .map(|own| own.1.into());
    verbatim(&Vec::from_iter(leaves.iter().take(MOST).map(|own| shown(own)).chain(ending)).join(", "))
}

fn is_in_si_units(source: &Source) -> bool {
    let is_sound = |shot: &super::shots::Shot| {
        let fired =
            shot.delays_s.iter().zip(&shot.drives).filter(|&(_, &drive)| drive != 0.0).map(|(&delay_s, _)| delay_s);
        (1..=1 << 20).contains(&shot.samples)
            && Unit::FREQUENCY.holds(shot.rate_hz)
            && fired.chain([shot.start_s, source.lens_delay_s]).all(|time_s| Unit::TIME.holds(time_s))
            && [shot.pulse_hz, shot.band_hz].iter().all(|hz| (0.0..=Unit::FREQUENCY.most).contains(hz))
    };
    source.shots.iter().all(is_sound)
        && source.places_m.iter().flatten().all(|&place_m| Unit::POSITION.holds(place_m))
        && source.speed_m_s.is_none_or(|speed_m_s| Unit::SPEED.holds(speed_m_s))
}

pub fn read(file: &Path, asked: &Asked, warnings: &mut Vec<Warning>) -> Result<(Acquisition, Data)> {
    with_file(file, |file| {
        let objects = file.outline()?;
        let found = recordings(file, &objects)?;
        if found.is_empty() {
            fail!(
                File,
                "{} is an HDF5 file of an unknown layout; expected a uff.channel_data, zea's raw_data or a PICMUS dataset. It holds \
                 {}. Beamformed images cannot be imaged again. If these are echoes, read them yourself, as in a '`loader`'.",
                file.name(),
                contents(file, &objects)
            );
        }
        let source_of =
            |index: usize, warnings: &mut Vec<Warning>| match found[index].0(file, &found[index].1, warnings)? {
                source if is_in_si_units(&source) => Ok(source),
                _ => file.unfit("its sizes, elements, delays, frequencies or sound speed are not in SI units"),
            };
        let (source, cycle) = one_mode(found.len(), source_of, asked.mode, warnings)?;
        let acquisition = Acquisition::new(&source, cycle, asked, warnings)?;
        let data = acquisition.gather(&source, &acquisition.frames)?;
        Ok((acquisition, data))
    })
}
