//! The core's reports as named outputs.

use std::sync::Arc;

use super::output::{Name, Output, Shape};
use super::sessions::Status;
use crate::backend::cuda::Devices;
use crate::model::shape::Axes;
use crate::model::{Data, Quality, Skull};
use crate::session::Report;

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

/// What a call found besides its image, whose axes are given.
impl From<(Report, Axes)> for Output {
    fn from((Report { dims, info }, axes): (Report, Axes)) -> Self {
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
        // Flow keeps nothing, so its images have one dimension besides the pixels'.
        let pixels = &dims[..dims.len() - 1];
        let image = |dims, values| Self::Array(Shape::Ordered(axes, dims), Data::Single(values));
        let of_blocks =
            |values: Vec<f32>| image([pixels, &[values.len() / pixels.iter().product::<usize>()]].concat(), values);
        members.extend(info.power.map(|values| ("power", of_blocks(values))));
        members.extend(info.b_mode.map(|values| ("b_mode", of_blocks(values))));
        members.extend(info.weights.map(|values| ("weights", image(dims.clone(), values))));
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

fn surfaces(frames: Vec<Arc<Skull>>) -> Output {
    let has_y = frames.iter().any(|skull| !skull.y_m.is_empty());
    let names = ["x", "y", "z", "found", "confidence", "measured", "delay", "screens", "doubt", "reverberation"];
    let (count, column) = (frames.len(), |values: &[f64]| Output::column(values.to_vec()));
    let members = move |frame: usize| {
        let skull = &frames[frame];
        let (face, found) = (vec![skull.x_m.len(), skull.y_m.len().max(1)], Vec::from_iter(skull.found()));
        let pages = |count: usize| [&face[..1 + usize::from(has_y)], &[count]].concat();
        let faces = pages(found.len());
        let mut members = vec![column(&skull.x_m)];
        members.extend(has_y.then(|| column(&skull.y_m)));
        members.extend([
            Output::doubles(faces.clone(), skull.z_m.concat()),
            Output::Array(Shape::Row(found.len()), Data::Logical(found)),
            Output::row(skull.confidence.clone()),
            Output::Array(Shape::Plain(faces), Data::Logical(skull.measured.concat())),
            if has_y { Output::doubles(face.clone(), skull.delay_s.clone()) } else { column(&skull.delay_s) },
            Output::doubles(pages(skull.screens_s.len()), skull.screens_s.concat()),
            Output::Message(skull.doubt()),
            // It is here too, so that a picture which is given the surfaces can mark it.
            Output::number(
                skull.quality.map(|own| own.reverberation_m).or(skull.given_reverberation_m).unwrap_or(f64::NAN),
            ),
        ]);
        members
    };
    Output::Records(
        names.into_iter().filter(|&name| has_y || name != "y").map(Name::Core).collect(),
        count,
        Arc::new(members),
    )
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
