//! A Verasonics workspace as settings and data.

use super::described::{check_layout, described, retime};
use super::job::{ACQUISITION, Job, Recording, asked, index};
use super::loose::{Variables, settings_among, setup_in};
use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::layer::{Held, Layer};
use crate::api::mat_names;
use crate::api::output::{Origin, Output, Reply, Shape};
use crate::api::sessions::Sessions;
use crate::api::setting::{Setting, Setting::*};
use crate::error::{Result, Warning, fail};
use crate::model::shape::Axes;
use crate::model::{Unit, Value};
use crate::recording::Asked;
use crate::recording::verasonics::{self, Picked, Samples, Workspace};

/// A lens that is a layer of the medium.
struct Lens {
    thickness_m: f64,
    speed_m_s: f64,
    /// Whether the scanner's correction is to be held against it.
    is_judged: bool,
}

impl Lens {
    fn mismatch(&self, delay_s: f64, setup: &Layer) -> Option<Warning> {
        // Half the difference is one way, and that counts from a quarter of a period, as in a call.
        let apart_s = (self.thickness_m / self.speed_m_s - delay_s / 2.0).abs();
        let message = format!(
            "The lens is {:.3} mm thick, but Trans.lensCorrection makes it {:.3} mm at that speed, so depths may be \
             {:.2} mm out. Give that, or set Trans.lensCorrection to 0 if your lens is right.",
            1e3 * self.thickness_m,
            5e2 * delay_s * self.speed_m_s,
            1e3 * apart_s * setup.number(WaterSoundSpeed)?
        );
        let differs = self.is_judged && delay_s != 0.0 && apart_s * setup.number(CenterFrequency)? > 0.25;
        differs.then(|| Warning::new("TUI:lensMismatch", message))
    }
}

fn workspace_of<'a>(arguments: &'a Arguments) -> Workspace<'a> {
    let buffers = arguments.get("buffers").value.elements().iter().map(|own| Value::among(own, "data")).collect();
    Workspace { variables: arguments.get("variables").value.members().unwrap_or_default(), buffers }
}

/// What the sequence alone says.
fn convert<'a>(
    arguments: &Arguments<'a>,
    asked: &Asked,
    lens: Option<&Lens>,
    warnings: &mut Vec<Warning>,
) -> Result<Recording<'a>> {
    let (first, counted) = (arguments.settings.first_index, "indices into Receive");
    let receives = arguments.read("receives", |own| own.indices(first, 1 << 20, counted))?.unwrap_or_default();
    let picked = Picked { buffer: index(arguments, "buffer")?, receives, has_lens: lens.is_some() };
    let read = verasonics::read(&workspace_of(arguments), &picked, asked, warnings)?;
    let (acquisition, mut inputs) = (&read.acquisition, described(&read.acquisition, first));
    warnings.extend(lens.and_then(|lens| lens.mismatch(read.lens_delay_s, &inputs)));
    let (rf, picked) = match read.samples {
        Samples::Made(data) => {
            (Held::Made(Output::Array(Shape::Ordered(Axes::Channels, acquisition.dims()), data)), None)
        }
        Samples::InBuffer { buffer, starts, frames } => {
            inputs.set(NumberOfSamples, Output::whole(acquisition.samples));
            inputs.set(AcquisitionStart, Output::indices(Shape::Row, starts, first));
            if acquisition.wiring.is_none() {
                inputs.set(ReceiveChannel, Output::indices(Shape::Row, acquisition.columns.clone(), first));
            }
            let (name, data) = arguments.value("buffers").elements()[buffer][0].clone();
            (
                Held::Given(data, Origin { input: "buffers", element: buffer, path: vec![name] }),
                frames.map(|own| (2, own)),
            )
        }
    };
    Ok(Recording { rf: Some(rf), picked, count: acquisition.count, is_whole: true, inputs, ..Recording::default() })
}

pub fn from_verasonics(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    if arguments.has("lens_thickness") != arguments.has("lens_sound_speed") {
        fail!(MissingField, "Give both '`lens_thickness`' and '`lens_sound_speed`', or neither.");
    }
    let lens = arguments
        .quantity("lens_thickness", &Unit::THICKNESS)?
        .zip(arguments.quantity("lens_sound_speed", &Unit::SPEED)?);
    let (lens, mut warnings) =
        (lens.map(|(thickness_m, speed_m_s)| Lens { thickness_m, speed_m_s, is_judged: true }), Vec::new());
    let mut recording = convert(&arguments, &asked(&arguments)?, lens.as_ref(), &mut warnings)?;
    recording.inputs.set(ProcessingType, Output::whole(1 + usize::from(lens.is_some())));
    if let Some(lens) = lens {
        recording.inputs.set(LensThickness, Output::number(lens.thickness_m));
        recording.inputs.set(LensSoundSpeed, Output::number(lens.speed_m_s));
    }
    warnings.extend(check_layout(&recording.inputs));
    Ok(Reply::new(recording.into(), warnings))
}

fn has_lens_layer(inputs: &Layer) -> bool {
    let depth = [LensThickness, LensThicknessIndex].into_iter().find(|&own| inputs.has(own));
    inputs.clone().completed().number(ProcessingType) == Some(2.0)
        && inputs.has(LensSoundSpeed)
        && (inputs.has(LensIndex) || depth.is_some_and(|own| inputs.number(own) != Some(0.0)))
}

/// A `Setup` here may be the script's own, so its fields are sorted as loose variables are.
fn beside_the_sequence<'a>(variables: &Variables<'a>, job: &Job) -> Result<Recording<'a>> {
    let (mut found, inner) = (settings_among(variables, job, true)?, settings_among(&setup_in(variables), job, true)?);
    found.take_surer(&inner.inputs, "its Setup");
    found.notes.extend(inner.notes);
    found.guesses.extend(inner.guesses.into_iter().map(|(setting, variable)| (setting, format!("Setup.{variable}"))));
    found.inputs.recount(1, job.first_index);
    Ok(found)
}

pub fn recording<'a>(
    arguments: &Arguments<'a>,
    variables: &Variables<'a>,
    job: &Job<'a>,
    asked: &Asked,
    warnings: &mut Vec<Warning>,
) -> Result<Recording<'a>> {
    let mut found = beside_the_sequence(variables, job)?;
    // Where the user's lens is a layer, the scanner's own correction for it must be left out. Naming any lens does that.
    // A lens that is a guess, or lies in a map or in given times, is left to the call and its `lens_correction`.
    let inputs = job.layered(&[&found.inputs]);
    let quantity = |setting: Setting, unit| {
        Input::new(setting.name(), &inputs.get(setting)).given().map_or(Ok(0.0), |own| own.quantity(unit))
    };
    let lens = match has_lens_layer(&inputs) && has_lens_layer(&job.layered(&[])) {
        true => Some(Lens {
            thickness_m: quantity(LensThickness, &Unit::THICKNESS)?,
            speed_m_s: quantity(LensSoundSpeed, &Unit::SPEED)?,
            is_judged: inputs.has(LensThickness) && !inputs.has(LensIndex),
        }),
        false => None,
    };
    let Recording { rf, picked, count, inputs: mut setup, .. } = convert(arguments, asked, lens.as_ref(), warnings)?;
    if let Some(frames) =
        asked.frames.as_ref().filter(|_| !setup.has(FrameRate) && !setup.has(PulseRepetitionFrequency))
    {
        let firings = setup.get(TransmitDelays).numeric().map_or(setup.get(TransmitElement).count(), |own| own.dims[0]);
        warnings.extend(retime(&mut found.inputs, frames, firings));
    }
    // A workspace has many variables of its own. They matter only where Resource does not give the speed.
    const SEQUENCE: [&str; 8] = ["Trans", "TX", "TW", "Receive", "Event", "SeqControl", "Resource", "RcvData"];
    let has_speed = workspace_of(arguments).speed_m_s().is_some();
    found.unused.retain(|(name, _)| !has_speed && !SEQUENCE.contains(&name.as_str()));

    // The sequence alone describes the data, and its speed is a default.
    setup.number(WaterSoundSpeed).into_iter().for_each(|own| found.defaults.set(WaterSoundSpeed, Output::number(own)));
    setup.remove(&[WaterSoundSpeed]);
    if setup.has(BurstLength) && found.inputs.has(EnsembleLength) {
        setup.remove(&[EnsembleLength]);
    }
    found.take_surer(&setup, "its sequence");
    for setting in ACQUISITION.into_iter().chain([LensCorrection]) {
        if found.inputs.has(setting) && !setup.has(setting) {
            found.drop_guesses(&[setting]);
            found.notes.push(format!(
                "The file's {} was not used, because its sequence has none.",
                mat_names::name_of(setting)
            ));
        }
    }
    Ok(Recording { rf, picked, count, is_whole: true, ..found })
}
