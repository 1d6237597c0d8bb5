//! The core's reports as named outputs.

use std::sync::Arc;

use super::output::{Name, Output, Shape};
use super::sessions::Status;
use crate::backend::cuda::Devices;
use crate::model::shape::Axes;
use crate::model::{Data, Filter, MotionReference, Pose, Quality, Skull};
use crate::session::Report;
use crate::ulm::Bubble;

/// In the order of [`crate::Stage::ALL`].
const STAGES: [&str; 8] =
    ["upload", "demodulation", "travel_times", "summation", "surfaces", "doppler", "download", "reverberation"];

impl From<Status> for Output {
    fn from(status: Status) -> Self {
        Self::record([
            ("version", Self::text(env!("CARGO_PKG_VERSION"))),
            ("sessions", Self::row(status.sessions.iter().map(|&id| id as f64))),
            ("device_bytes", Self::whole(status.device_bytes)),
            ("host_bytes", Self::whole(status.host_bytes)),
            ("uploads", Self::whole(status.uploads as usize)),
            ("allocations", Self::whole(status.allocations as usize)),
        ])
    }
}

impl From<Devices> for Output {
    fn from(devices: Devices) -> Self {
        let driver = devices.driver.map(|version| format!("{}.{}", version / 1000, version % 1000 / 10));
        let gpus = Self::records(["name", "capability", "usable"], devices.gpus, |gpu| {
            [Self::text(&gpu.name), Self::number(f64::from(gpu.capability) / 10.0), Self::flag(gpu.usable)]
        });
        Self::record([
            ("cuda_version", Self::text(driver.unwrap_or_default())),
            ("gpus", gpus),
            ("problem", Self::Message(devices.problem.unwrap_or_default())),
        ])
    }
}

/// What a call found besides its image, whose axes are given, in a language that counts from a first index.
impl From<(Report, Axes, usize)> for Output {
    fn from((Report { dims, info }, axes, first_index): (Report, Axes, usize)) -> Self {
        let times: [f64; STAGES.len()] = info.stage_times;
        let mut members = vec![
            ("backend", Self::text(if info.gpu_name.is_some() { "gpu" } else { "cpu" })),
            ("device_name", Self::text(info.gpu_name.as_deref().unwrap_or("CPU"))),
            ("uploaded", Self::flag(info.uploaded)),
            ("stage_times", Self::record(STAGES.into_iter().zip(times.map(Self::number)))),
            ("warnings", info.warnings.into()),
        ];
        if let Some(frames) = info.surfaces {
            members.extend([
                ("surfaces", surfaces(frames.clone())),
                ("quality", quality(frames.clone())),
                ("reverberation", reverberation(frames)),
            ]);
        }
        let pixels = &dims[..2 + usize::from(axes == Axes::Volume)];
        let image = |dims, values| Self::Array(Shape::Ordered(axes, dims), Data::Single(values));
        let of_blocks =
            |values: Vec<f32>| image([pixels, &[values.len() / pixels.iter().product::<usize>()]].concat(), values);
        members.extend(info.power.map(|values| ("power", of_blocks(values))));
        members.extend(info.b_mode.map(|values| ("b_mode", of_blocks(values))));
        members.extend(info.weights.map(|values| ("weights", image(dims.clone(), values))));
        members.extend(info.flow_angles.map(|values| ("angle", of_blocks(values))));
        members.extend(info.bubbles.map(|found| ("bubbles", bubbles(&found, info.has_y, first_index))));
        if let Some(poses) = info.motion {
            let rows = Vec::from_iter(poses.iter().map(|pose| pose.map_or([f64::NAN; 6], |own| own.numbers())));
            members.push((
                "motion",
                Self::table(&rows, (0..6).filter(|own| info.is_volume || Pose::IN_PLANE.contains(own))),
            ));
            members.push(("motion_reference", info.motion_reference.map_or(Self::Empty, |own| reference(&own))));
        }
        if let Some((filter, orders)) = info.clutter {
            let name = match filter {
                Filter::None => "none",
                Filter::HighPass(_) => "highpass",
                Filter::Polynomial(_) | Filter::AutoPolynomial => "polynomial",
                Filter::Auto | Filter::AutoSvd | Filter::Svd(_) | Filter::SvdBand(..) => "svd",
            };
            members.extend([
                ("clutter_filter", Self::text(name)),
                ("clutter_order", Self::indices(Shape::Row, orders, 0)),
            ]);
        }
        if let Some(blocks) = info.singular_values {
            members.push(("singular_values", {
                // The blocks are the slowest axis, as frames are.
                let shape = Shape::Ordered(Axes::Channels, vec![blocks[0].len(), blocks.len()]);
                Self::Array(shape, Data::Double(blocks.concat()))
            }));
        }
        Self::record(members)
    }
}

/// A table with a row for each.
pub fn bubbles(found: &[Bubble], has_y: bool, first_index: usize) -> Output {
    let points = |part: fn(&Bubble) -> [f64; 3]| Output::points(&Vec::from_iter(found.iter().map(part)), has_y);
    Output::record([
        ("position", points(|bubble| bubble.place_m)),
        ("frame", Output::indices(Shape::Column, found.iter().map(|bubble| bubble.frame), first_index)),
        ("amplitude", Output::column(found.iter().map(|bubble| bubble.amplitude))),
        ("width", points(|bubble| bubble.widths_m)),
    ])
}

/// It is one flat struct, which any file can hold.
fn reference(reference: &MotionReference) -> Output {
    let echoes = Output::Array(Shape::Column(reference.echoes.len()), Data::Complex(reference.echoes.clone()));
    let own = [
        ("places", Output::points(&reference.places_m, true)),
        ("steps", Output::row(reference.steps_m)),
        ("echoes", echoes),
    ];
    let of_skull = reference
        .skull
        .iter()
        .flat_map(of_skull)
        .filter(|(name, _)| ["x", "y", "z", "delay", "screens"].contains(name));
    Output::record(own.into_iter().chain(of_skull))
}

fn surfaces(frames: Vec<Arc<Skull>>) -> Output {
    let names =
        of_skull(frames.first().map_or(&Skull::default(), |first| first)).map(|(name, _)| Name::Core(name)).collect();
    Output::Records(
        names,
        frames.len(),
        Arc::new(move |frame| of_skull(&frames[frame]).map(|(_, member)| member).collect()),
    )
}

/// The members of a skull's struct.
pub fn of_skull(skull: &Skull) -> impl Iterator<Item = (&'static str, Output)> + use<> {
    let (has_y, column) = (!skull.y_m.is_empty(), |values: &[f64]| Output::column(values.to_vec()));
    let (face, found) = (vec![skull.x_m.len(), skull.y_m.len().max(1)], Vec::from_iter(skull.found()));
    let pages = |count: usize| [&face[..1 + usize::from(has_y)], &[count]].concat();
    let faces = pages(found.len());
    let reverberation_m = skull.quality.map(|own| own.reverberation_m).or(skull.given_reverberation_m);
    let members = [
        ("x", column(&skull.x_m)),
        ("y", column(&skull.y_m)),
        ("z", Output::doubles(faces.clone(), skull.z_m.concat())),
        ("found", Output::Array(Shape::Row(found.len()), Data::Logical(found))),
        ("confidence", Output::row(skull.confidence.clone())),
        ("measured", Output::Array(Shape::Plain(faces), Data::Logical(skull.measured.concat()))),
        ("delay", if has_y { Output::doubles(face.clone(), skull.delay_s.clone()) } else { column(&skull.delay_s) }),
        ("screens", Output::doubles(pages(skull.screens_s.len()), skull.screens_s.concat())),
        ("doubt", Output::Message(skull.doubt())),
        // It is here too, so that a picture which is given the surfaces can mark it.
        ("reverberation", Output::number(reverberation_m.unwrap_or(f64::NAN))),
    ];
    members.into_iter().filter(move |(name, _)| has_y || *name != "y")
}

/// A frame that was not searched has NaN, so that every call's outputs have the same members.
fn quality(frames: Vec<Arc<Skull>>) -> Output {
    Output::records(["thickness", "tilt", "coherence", "penetration"], frames, |skull| {
        let of = |part: &dyn Fn(Quality) -> f64| skull.quality.map_or(f64::NAN, part);
        [
            Output::number(of(&|quality| quality.thickness_m)),
            Output::numbers(
                (0..1 + usize::from(!skull.y_m.is_empty())).map(|axis| of(&|quality| quality.tilt_rad[axis])),
            ),
            Output::number(of(&|quality| quality.coherence)),
            Output::number(of(&|quality| quality.penetration_m)),
        ]
    })
}

fn reverberation(frames: Vec<Arc<Skull>>) -> Output {
    Output::records(["depth", "removed"], frames, |skull| {
        [skull.quality.map(|quality| quality.reverberation_m), skull.removed_db]
            .map(|value| Output::number(value.unwrap_or(f64::NAN)))
    })
}
