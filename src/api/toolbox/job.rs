//! A recording as it is read from a file, and the user's settings that go with it.

use crate::api::arguments::Arguments;
use crate::api::layer::{Held, Layer};
use crate::api::setting::{Part, Setting, Setting::*};
use crate::error::Result;
use crate::model::Value;
use crate::recording::Asked;

/// The settings that say how a recording's samples were taken and laid out.
#[rustfmt::skip]
pub const ACQUISITION: [Setting; 14] = [
    SamplingFrequency, CenterFrequency, StartTime, DemodulationFrequency, TransmitElement, TransmitDelays, ElementX,
    ElementY, ElementZ, NumberOfSamples, ReceiveChannel, AcquisitionStart, ReceiveElements, TransmitGain,
];

/// One that counts from the language's first.
pub fn index(arguments: &Arguments, name: &'static str) -> Result<Option<usize>> {
    let first = arguments.settings.first_index;
    arguments.read(name, |own| Ok(own.whole(first, 1 << 20, "an index")? - first))
}

pub fn asked(arguments: &Arguments) -> Result<Asked> {
    let frames = arguments
        .read("frames", |own| own.indices(arguments.settings.first_index, 1 << 31, "frames with no fraction"))?;
    Ok(Asked { frames, mode: index(arguments, "mode")?, ..Asked::default() })
}

#[derive(Default)]
pub struct Recording<'a> {
    pub rf: Option<Held<'a>>,
    /// The axis of its frames, and those that the front end is to take.
    pub picked: Option<(usize, Vec<usize>)>,
    /// The frames in the file.
    pub count: usize,
    /// Whether the file says all there is of how the samples were taken.
    pub is_whole: bool,
    pub inputs: Layer<'a>,
    /// For each of those that may be no setting at all, the variable that it came from.
    pub guesses: Vec<(Setting, String)>,
    /// What holds where a guess is refused.
    pub defaults: Layer<'a>,
    /// The file's settings that the user has given too.
    pub overruled: Layer<'a>,
    /// Those that the file lacks, where its reader knows that it should have them.
    pub assumed: Vec<Setting>,
    /// The file's variables that are no setting.
    pub unused: Vec<(String, Value<'a>)>,
    /// Sentences on the settings that cannot be used.
    pub notes: Vec<String>,
}

impl Recording<'_> {
    pub fn rf(&self) -> Value<'_> {
        self.rf.as_ref().map_or(Value::Empty, Held::value)
    }

    pub fn is_iq(&self) -> bool {
        self.rf().numeric().is_some_and(|array| array.imaginary.is_some())
    }

    /// Takes some guesses out, and names their variables.
    pub fn drop_guesses(&mut self, settings: &[Setting]) -> String {
        let dropped = Vec::from_iter(self.guesses.extract_if(.., |(own, _)| settings.contains(own)).map(|own| own.1));
        self.inputs.remove(settings);
        dropped.join(", ")
    }
}

#[derive(Clone)]
pub struct Job<'a> {
    pub probe: Layer<'a>,
    pub inputs: Layer<'a>,
    /// What the user's pairs leave with no value, which also takes away what a probe or a file has.
    pub removed: Vec<Setting>,
    pub first_index: usize,
}

impl<'a> Job<'a> {
    pub fn read(arguments: &Arguments<'a>) -> Self {
        let [probe, inputs] = ["probe", "inputs"].map(|name| Layer::of_pairs(arguments, name));
        let removed = match arguments.get("removed").value {
            Value::Text(names) => names.split(' ').filter_map(arguments.setting_named).collect(),
            _ => Vec::new(),
        };
        Self { probe, inputs, removed, first_index: arguments.settings.first_index }
    }

    /// The settings that image a recording: the probe's, then its own, then the user's.
    pub fn layered(&self, own: &[&Layer<'a>]) -> Layer<'a> {
        let mut all = own.iter().fold(self.probe.clone(), |under, &layer| under.under(layer)).under(&self.inputs);
        all.remove(&self.removed);
        all
    }

    pub fn decides(&self, setting: Setting) -> bool {
        self.inputs.has(setting) || self.removed.contains(&setting)
    }

    /// Whether the user has said all there is to say of a setting. The pixels and the machine are always theirs.
    pub fn settles(&self, setting: Setting) -> bool {
        // A type, or given times, would switch off the medium that the user asks for.
        let has = |part| self.inputs.has_part(part);
        self.decides(setting)
            || matches!(setting.part(), Part::Scan | Part::Placement)
            || setting == ProcessingType && [Part::Bone, Part::Lens, Part::Times].into_iter().any(has)
            || setting.part() == Part::Times && has(Part::Bone)
    }

    /// Takes from the probe what a recording puts in its place.
    pub fn for_recording(&self, recording: &Recording) -> Self {
        let mut job = self.clone();
        if recording.is_whole {
            // A probe that was read from a file brings the sequence of that file.
            job.probe.remove(&ACQUISITION);
            job.probe.remove(&[LensCorrection, BurstLength, EnsembleLength, FrameRate, PulseRepetitionFrequency]);
        } else if recording.inputs.has(ElementX) {
            // The probe's y is of no other elements than its own.
            let (theirs, ours) = (recording.inputs.get(ElementX), self.probe.get(ElementX));
            let mut pairs = theirs.numbers().iter().zip(ours.numbers().iter());
            if theirs.count() != ours.count() || !pairs.all(|(one, other)| (one - other).abs() <= 1e-6) {
                job.probe.remove(&[ElementY]);
            }
        }
        job
    }
}
