//! The command that saves channel data as a zea file.

use crate::api::arguments::Arguments;
use crate::api::imager::complete;
use crate::api::layer::Layer;
use crate::api::output::Reply;
use crate::api::read;
use crate::api::sessions::Sessions;
use crate::api::setting::{Part, Setting::*};
use crate::error::{Result, fail, named};
use crate::memory;
use crate::model::{Unit, Value};
use crate::recording::zea;

pub fn write(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (file, inputs, rf) =
        (arguments.get("file").path()?, Layer::of_pairs(&arguments, "inputs"), arguments.get("rf").value);
    if !file.extension().is_some_and(|ending| ["hdf5", "h5"].iter().any(|own| ending.eq_ignore_ascii_case(own))) {
        fail!(Value, "The file is {}; expected a name that ends in .hdf5 or .h5.", named(&file));
    }
    let mut settings = inputs.settings(arguments.settings.first_index);
    let rates = [FrameRate, PulseRepetitionFrequency].map(|own| settings.read(own, |rate| rate.quantity(&Unit::RATE)));
    let ([frame_hz, firing_hz], burst) = (rates, settings.read(BurstLength, |own| own.count())?);
    // The file holds how the echoes were recorded, and of the medium the lens and one speed.
    let has_lens = settings.if_number(ProcessingType).is_none_or(|kind| kind == 2.0) && settings.has(LensThickness);
    settings.remove_if(|own| match own.part() {
        Part::Basic => own == ProcessingType,
        Part::Probe | Part::Recording => false,
        part => !(has_lens && part == Part::Lens),
    });
    settings.insert(MediumX, Value::row(&[0.0]));
    settings.insert(MediumZ, Value::row(&[0.5]));
    let mut warnings = Vec::new();
    let plan = read::plan(&complete(settings), read::channel_data(rf), &mut warnings)?;
    let data = read::channel_data(rf)?;
    let (frames, transmits) = (data.frames(&plan)?, plan.transmits.count());
    let firing_hz = frame_hz?.map(|rate_hz| rate_hz * transmits as f64).or(firing_hz?);
    // The pause after a burst is not known.
    let ends_burst = |shot: usize| burst.is_some_and(|burst| (shot + 1).is_multiple_of(burst * transmits));
    let gaps_s = |rate_hz: f64| {
        (0..frames.count * transmits).map(move |shot| if ends_burst(shot) { f64::NAN } else { 1.0 / rate_hz })
    };
    let gaps_s = firing_hz.map(|rate_hz| memory::collected("the shots' times", gaps_s(rate_hz))).transpose()?;
    zea::write(&file, &plan, &frames, gaps_s)?;
    Ok(Reply { warnings, ..Reply::default() })
}
