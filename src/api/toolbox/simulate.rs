//! The command that simulates a recording.

use std::array::from_fn;
use std::cell::RefCell;
use std::f64::consts::FRAC_PI_2;

use super::settings::Elements;
use super::{faces, skull, vessels};
use crate::api::arguments::Arguments;
use crate::api::imager::times_at;
use crate::api::info;
use crate::api::input::Input;
use crate::api::layer::Layer;
use crate::api::mat_names::is_field;
use crate::api::output::{Name, Output, Reply, Shape};
use crate::api::read;
use crate::api::rows::Form;
use crate::api::sessions::{ImageCall, Job, Sessions, Transfer};
use crate::api::setting::{Part, Setting};
use crate::api::settings::Settings;
use crate::error::{Result, Warning, fail};
use crate::memory;
use crate::model::shape::Axes;
use crate::model::{Numbers, Pose, Posture, Skull, Unit, Value};
use crate::numerics::Sheet;
use crate::simulate::{self, Clock, Phantom, Scatterer, Scene};

/// The probe's settings with the user's over them.
fn settings<'a>(arguments: &Arguments<'a>) -> Result<(Layer<'a>, Elements)> {
    use Setting::*;
    let (probe, mut inputs) = (Layer::of_pairs(arguments, "probe"), Layer::of_pairs(arguments, "inputs"));
    let unsupported = [
        LensIndex,
        LensThicknessIndex,
        LensArrivalTime,
        ReceiveChannel,
        AcquisitionStart,
        TravelTimes,
        ReceiveElements,
        TransmitGain,
    ];
    if let Some(setting) = unsupported.into_iter().find(|&setting| inputs.has(setting)) {
        fail!(Value, "It makes packed data under a flat `.lens_thickness`. Remove `.{}`.", setting.name());
    } else if inputs.get(StartTime).count() > 1 {
        fail!(Size, "It takes one `.start_time` for all transmits.");
    } else if [ElementX, ElementY, ElementZ].into_iter().any(|own| !inputs.get(own).equals(&probe.get(own))) {
        fail!(
            Value,
            "It takes the elements from the probe. Put `.element_x` and `.element_z` there, and any `.element_y`."
        );
    } else if !inputs.has(CenterFrequency) {
        fail!(MissingField, "The probe has no `.center_frequency`. Give '`fc`', in Hz.");
    }
    let center_hz = Input::new(".center_frequency", &inputs.get(CenterFrequency)).quantity(&Unit::FREQUENCY)?;
    if !inputs.has(SamplingFrequency) {
        inputs.set(SamplingFrequency, Output::number(4.0 * center_hz));
    }
    let elements = Elements::of(&inputs, arguments.get("inputs").value)?;
    if elements.has_y && !inputs.has(ElementY) {
        // With none, an imager takes the slice at y = 0 for a plane.
        inputs.set(ElementY, Output::row(vec![0.0; elements.places.len()]));
    }
    Ok((inputs, elements))
}

/// Those of an imager of one pixel, which has the medium.
fn of_medium<'a>(inputs: &'a Layer, has_y: bool, first_index: usize) -> Settings<'a> {
    use Setting::*;
    let mut settings = inputs.settings(first_index);
    settings.remove_if(|setting| {
        matches!(setting.part(), Part::Scan | Part::Product | Part::Filter | Part::Placement)
            || matches!(
                setting,
                NumberOfSamples
                    | OuterEndRow
                    | InnerEndRow
                    | Refine
                    | RefineFrom
                    | RemoveReverberation
                    | SurfaceSmoothing
            )
    });
    [MediumX, MediumZ, MediumY]
        .into_iter()
        .take(2 + usize::from(has_y))
        .for_each(|axis| settings.insert(axis, Value::row(&[0.0])));
    settings
}

/// Checks the settings, as an upload of a silent frame would.
fn checked(sessions: &Sessions, settings: &Settings, elements: usize) -> Result<Job> {
    let transmits = read::transmits(settings, elements)?.count();
    let silence = memory::filled("the echoes", 2 * elements * transmits, 0)?;
    let rf = Value::array(&[2, elements, transmits], Numbers::Int16(&silence));
    sessions.prepare(&ImageCall {
        session: 0,
        transfer: Transfer::Upload,
        settings: settings.clone(),
        rf,
        resident: None,
    })
}

fn pages(arguments: &Arguments, has_y: bool) -> Result<Vec<Vec<Scatterer>>> {
    if !arguments.has("points") && arguments.has("vessels") {
        return Ok(vec![Vec::new()]);
    }
    let (positions, written) = if has_y { (3, "[x y z] or [x y z strength]") } else { (2, "[x z] or [x z strength]") };
    let rows = arguments.get("points").rows(Form {
        columns: [positions, positions + 1],
        positions,
        has_pages: true,
        written,
    })?;
    let scatterer =
        |row, page| (rows.place(row, page), if rows.columns > positions { rows.at(row, positions, page) } else { 1.0 });
    memory::expect_room("the points", 32 * rows.count * (rows.pages + 3))?;
    Ok((0..rows.pages).map(|page| (0..rows.count).map(|row| scatterer(row, page)).collect()).collect())
}

/// The numbers of a pose for each frame, or of one for them all.
fn motion(arguments: &Arguments, name: &'static str, has_y: bool) -> Result<Vec<[f64; 6]>> {
    const SHIFT: Unit = Unit { least: -0.05, most: 0.05, ..Unit::POSITION };
    const TURN: Unit = Unit { least: -0.35, most: 0.35, ..Unit::ANGLE };
    let Some(input) = arguments.get(name).given() else { return Ok(vec![[0.0; 6]]) };
    let (own, written) = if has_y {
        (&[0, 1, 2, 3, 4, 5][..], "[x y z] and three angles")
    } else {
        (&Pose::IN_PLANE[..], "[x z angle]")
    };
    let rows = input.rows(Form { columns: [own.len(); 2], positions: 0, has_pages: false, written })?;
    let mut poses = memory::filled("the frames", rows.count, [0.0; 6])?;
    for (row, pose) in poses.iter_mut().enumerate() {
        for (column, &number) in own.iter().enumerate() {
            pose[number] = rows.at(row, column, 0);
            if number < 3 { SHIFT } else { TURN }.check_all(name, [pose[number]].into_iter())?;
        }
    }
    Ok(poses)
}

fn scene(arguments: &Arguments, inputs: &Layer, job: &Job, has_y: bool) -> Result<Scene> {
    use Setting::*;
    const BANDWIDTH: Unit = Unit::new(0.05, 1.0, "times the centre frequency", "Give a fraction, not per cent.");
    const NOISE: Unit = Unit::new(0.0, 10.0, "times the largest sample", "Give a fraction, not decibels.");
    let (plan, pages) = (job.plan(), pages(arguments, has_y)?);
    let delays_s = plan.transmits.delays_s(plan.probe.elements());
    let rate_hz =
        inputs.number(FrameRate).or(inputs.number(PulseRepetitionFrequency).map(|own| own / delays_s.len() as f64));
    let [head, brain] = ["motion", "brain_motion"].map(|name| motion(arguments, name, has_y));
    let (head, brain) = (head?, brain?);
    let per_frame = if inputs.has(PulseRepetitionFrequency) { delays_s.len() } else { 1 };
    let (vessels, moments) =
        vessels::read(arguments, [pages.len(), head.len(), brain.len()], (rate_hz, per_frame), has_y)?;
    let posture = |moment: usize| {
        let [skull, own] =
            [&head, &brain].map(|rows| Pose::new(from_fn(|k| moments.at(moment, |frame| rows[frame % rows.len()][k]))));
        Posture { skull, brain: skull.after(&own) }
    };
    let postures = memory::collected("the frames", (0..moments.count()).map(posture))?;
    let samples = inputs.get(NumberOfSamples);
    let clock = Clock {
        start_s: inputs.number(StartTime).unwrap_or(0.0),
        rate_hz: plan.sampling.rate_hz,
        samples: Input::new(".number_of_samples", &samples).given().map_or(Ok(0), |input| input.count())?,
        center_hz: plan.sampling.center_hz,
        bandwidth_hz: plan.sampling.center_hz * arguments.quantity("pulse_bandwidth", &BANDWIDTH)?.unwrap_or(0.7),
        mixer_hz: inputs.number(DemodulationFrequency),
    };
    let seeds = arguments.read("seeds", |seeds| seeds.series(&Unit::FINITE, Some(2)))?.unwrap_or(vec![0.0; 2]);
    let (noise, seeds) = (arguments.quantity("noise", &NOISE)?.unwrap_or(0.0), [seeds[0], seeds[1]].map(f64::to_bits));
    Ok(Scene { clock, delays_s, pages, vessels, moments, postures, noise, seeds })
}

pub fn simulate(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    const ECHO: Unit = Unit::new(-1e6, 1e6, "times a point's strength", "Scale the points too.");
    const LOSS: Unit = Unit::new(0.0, 1e5, "dB/m", "Give the loss as a positive number.");
    let (mut inputs, elements) = settings(&arguments)?;
    let (has_y, first_index) = (elements.has_y, arguments.settings.first_index);
    // More elements of a matrix hear the deeper face, which would otherwise outshine the outer one.
    let echoes = arguments
        .read("skull_echo", |input| input.series(&ECHO, Some(2)))?
        .unwrap_or(vec![1.0, if has_y { -0.3 } else { -0.6 }]);
    skull::add(&mut inputs, &arguments, &elements)?;
    let mut inputs = inputs.completed();
    let medium = of_medium(&inputs, has_y, first_index);
    let job = checked(sessions, &medium, elements.places.len())?;
    let scene = scene(&arguments, &inputs, &job, has_y)?;

    let warnings = RefCell::new(Vec::from(job.warnings()));
    let rays = |points: &[[f64; 3]], skull: Option<&Skull>| {
        let (places, faces) = (Output::points(points, has_y), skull.map(|skull| Output::record(info::of_skull(skull))));
        let mut settings = medium.clone();
        if has_y {
            // The weight of a Hann window over all that is in front of an element is the squared cosine of the ray's angle.
            settings.remove_if(|setting| setting.part() == Part::Aperture);
            settings.insert(Setting::AcceptanceAngle, Value::row(&[FRAC_PI_2]));
            settings.insert(Setting::Window, Value::Text("hann".into()));
        }
        if job.plan().medium.bone.is_some() {
            let count = skull.map_or(0, |skull| skull.z_m.len());
            settings.insert(Setting::NumberOfSurfaces, Value::row(&[0.0, 1.0, 2.0][count..=count]));
            settings.insert(Setting::Surfaces, faces.as_ref().map_or(Value::Empty, Output::view));
        }
        let (times_s, weights, own) = times_at(sessions, settings, places.view())?;
        warnings.borrow_mut().extend(own);
        Ok([times_s, weights])
    };
    let (resources, water_m_s) = (sessions.shared().lend()?, job.plan().medium.water_speed_m_s);
    let skull = job.surfaces().first().cloned();
    let phantom = Phantom {
        rays: &rays,
        pool: resources.workers.pool(),
        elements: &elements.places,
        is_volume: has_y,
        water_m_s,
        bone_m_s: job.plan().medium.bone.as_ref().map_or(water_m_s, |bone| bone.along_m_s),
        wavelength_m: inputs.number(Setting::BrainSoundSpeed).unwrap_or(water_m_s).min(water_m_s)
            / scene.clock.center_hz,
        faces: (0..2).filter_map(|face| skull.as_ref()?.face(face)).zip(echoes).collect(),
        skull,
        loss_db_m: arguments.quantity("bone_attenuation", &LOSS)?.unwrap_or(0.0),
    };
    let recorded = simulate::record(&scene, &phantom, resources.tuning.simd).map_err(memory::with_mend)?;

    // What a setting leaves unused is for the imager to say, and each of the rest is said once.
    let mut told: Vec<Warning> = Vec::new();
    for warning in warnings.take().into_iter().filter(|own| !["TUI:unusedField", "TUI:outsideRecord"].contains(&own.id))
    {
        told.extend(told.iter().all(|own| own.id != warning.id).then_some(warning));
    }
    let surfaces = inputs.held(Setting::Surfaces).cloned().map_or(Output::Empty, Output::from);
    inputs.0.retain(|(name, _)| match name {
        Name::Setting(setting) => is_field(*setting) && *setting != Setting::Surfaces,
        Name::Own(name) => !["name", "pitch", "radius", "source"].contains(&name.to_ascii_lowercase().as_str()),
        Name::Core(_) => true,
    });
    let dims = vec![recorded.samples, elements.places.len(), scene.delays_s.len(), scene.moments.frames];
    let (places, frames): (Vec<_>, Vec<_>) = recorded.bubbles.into_iter().unzip();
    let bubbles =
        [("position", Output::points(&places, has_y)), ("frame", Output::indices(Shape::Column, frames, first_index))];
    let rf = Output::Array(Shape::Ordered(Axes::Channels, dims), recorded.data);
    let members = [("rf", rf), ("setup", inputs.into()), ("surfaces", surfaces), ("bubbles", Output::record(bubbles))];
    Ok(Reply::new(Output::record(members), told))
}

/// The depths of whole surfaces at rows `[x y]`, as a simulation and an imager take them.
pub fn face_depths(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (faces, sites) = (faces::read(&arguments.get("surfaces"))?, arguments.get("sites").rows(Form::place(false))?);
    let sheets = faces.z_m.iter().map(|depths_m| Sheet::through(&faces.x_m, &faces.y_m, depths_m));
    let depths_m = sheets.flat_map(|sheet| {
        let depth_m =
            move |row| sheet.as_ref().map_or(f64::NAN, |own| own.on(&[sites.at(row, 0, 0)], &[sites.at(row, 1, 0)])[0]);
        (0..sites.count).map(depth_m)
    });
    Ok(Output::doubles(vec![sites.count, faces.z_m.len()], depths_m.collect()).into())
}
