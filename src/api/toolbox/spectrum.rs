//! The command for the spectrum in a gate. It asks for the gate's pixels alone.

use num_complex::Complex64;

use super::given::{Frames, Pixels};
use crate::api::arguments::Arguments;
use crate::api::output::{Output, Reply, Shape};
use crate::api::sessions::Sessions;
use crate::api::task::{Step, Task, Wanted};
use crate::backend::SharedResources;
use crate::error::{G, Result, fail};
use crate::memory;
use crate::model::{Array, Data, Numbers, Unit};
use crate::numerics::series::order_by;
use crate::numerics::vector::{distance, length, minus};
use crate::numerics::{least, least_at, median};
use crate::pixels::Places;
use crate::spectrum::{Exam, Gate, examine};

const SHORTEST: usize = 16;
const INDICES: [&str; 5] = ["peak_systolic", "end_diastolic", "mean_velocity", "pulsatility_index", "resistive_index"];

const SLANT: Unit = Unit::new(-1.4, 1.4, "radians", "If it is in degrees, multiply by pi/180. Past 80 none is of use.");

/// An angle for each pixel is left for later.
fn exam(arguments: &Arguments) -> Result<Exam> {
    let (rate, center) =
        (arguments.quantity("frame_rate", &Unit::RATE)?, arguments.quantity("center_frequency", &Unit::FREQUENCY)?);
    let (Some(rate_hz), Some(center_hz)) = (rate, center) else {
        fail!(MissingField, "It needs '`frame_rate`', per second, and '`fc`', in Hz. Give both.");
    };
    let length = Unit::new(SHORTEST as f64 / rate_hz, 512.0 / rate_hz, "seconds", "That is 16 to 512 frames.");
    let frames = |seconds: f64| (seconds * rate_hz).round() as usize;
    Ok(Exam {
        rate_hz,
        center_hz,
        speed_m_s: arguments.quantity("sound_speed", &Unit::SPEED)?.unwrap_or(1540.0),
        slant_rad: if arguments.get("angle").value.count() > 1 {
            0.0
        } else {
            arguments.quantity("angle", &SLANT)?.unwrap_or(0.0)
        },
        window: arguments.quantity("window_length", &length)?.map_or(frames(16e-3).clamp(SHORTEST, 256), frames),
    })
}

/// How far from a pixel a place may be and still lie in it. NaN for a lone one.
fn reach_m(places: &Places, pixel: usize, has_y: bool) -> f64 {
    let offsets = places.iter().map(|place| minus(place, places.at(pixel)));
    let closest_m = least(offsets.clone().map(length).filter(|&apart_m| apart_m > 0.0));
    // Voxels are often far wider than they are deep.
    let side_m =
        |axis: usize| least(offsets.clone().map(|offset| offset[axis].abs()).filter(|&side_m| side_m > 0.0)).max(0.0);
    if has_y { closest_m.max(length([0, 1, 2].map(side_m)) / 2.0) } else { closest_m }
}

pub fn spectrum(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let exam = exam(&arguments)?;
    let (pixels, frames) = Pixels::of_frames(&arguments)?;
    let angles = arguments.passed("angle").filter(|own| own.value.count() > 1);
    let angles = angles.map(|input| {
        let array = input.real("an angle, or `info.angle`")?;
        pixels.frames_in("angle", &array.dims, Frames::Loosely).map(|_| array.real)
    });
    let (angles, Pixels { places, has_y }) = (angles.transpose()?, pixels);
    let (input, axes) = (arguments.get("gate"), 2 + usize::from(has_y));
    if input.value.numeric().is_some() && input.value.count() != axes + 1 {
        fail!(
            Size,
            "`gate` is {}; expected [x z radius], or [x y z radius] with '`.medium_y`'.",
            input.value.describe()
        );
    }
    let gate = input.series(&Unit::POSITION, Some(axes + 1))?;
    let (middle_m, radius_m) = ([gate[0], if has_y { gate[1] } else { 0.0 }, gate[axes - 1]], gate[axes]);
    let distances_m = memory::collected("the gate", places.iter().map(|place| distance(place, middle_m)))?;
    let (pixel, nearest_m) = least_at(distances_m.iter().copied());
    if radius_m < 0.0 || nearest_m > radius_m && nearest_m > radius_m.max(reach_m(&places, pixel, has_y)) {
        let (form, radius, nearest) =
            (if has_y { "[x y z radius]" } else { "[x z radius]" }, G(radius_m), G(nearest_m));
        fail!(
            Value,
            "The gate, of radius {radius} m, is {nearest} m from the nearest pixel; expected {form} in the image."
        );
    } else if frames < SHORTEST {
        fail!(Size, "In `frames`, `@{axes}` has {frames} frames; expected {SHORTEST} or more.");
    }
    // A gate that is smaller than a pixel takes the one that it lies in. The speckle needs some more around that.
    let inside = distances_m.iter().filter(|&&apart_m| apart_m <= radius_m.max(nearest_m)).count();
    let is_solid = (0..3).all(|axis| places.iter().any(|place| place[axis] != places.at(0)[axis]));
    memory::expect_room("the gate", 16 * distances_m.len())?;
    let mut order = order_by(distances_m.len(), |one, other| distances_m[one].total_cmp(&distances_m[other]));
    order.truncate(inside.max(if is_solid { 64 } else { 9 }));
    let of_blocks = |all: Numbers, pixel: usize| {
        median((pixel..all.count()).step_by(places.count()).map(|k| all.at(k)).filter(|own| !own.is_nan()))
    };
    let angles_rad = angles.map(|all| order[..inside].iter().map(|&pixel| of_blocks(all, pixel)).collect());
    let task = Reading { exam, places_m: order.iter().map(|&pixel| places.at(pixel)).collect(), inside, angles_rad };
    let wanted = Wanted { pixels: Some(order), frames: 0..frames };
    Ok(sessions.tasks.start(task, wanted, places.count(), arguments.settings.first_index))
}

struct Reading {
    exam: Exam,
    places_m: Vec<[f64; 3]>,
    inside: usize,
    /// Each pixel's in the gate, if they were given so. NaN where there is none.
    angles_rad: Option<Vec<f64>>,
}

impl Task for Reading {
    fn take(&mut self, part: &Array, shared: &SharedResources) -> Result<Step> {
        let (count, values) = (self.places_m.len(), part.real.count());
        // The samples are held a few times over, and each frame has a share of some spectra and of their costs.
        memory::expect_room("the spectrum", 80 * values + (16 << 10) * (values / count) / self.exam.window.min(64) * 4)
            .map_err(memory::with_mend)?;
        let value = |k: usize| Complex64::new(part.real.at(k), part.imaginary.map_or(0.0, |own| own.at(k)));
        let gate = Gate::new((0..count).map(|pixel| (pixel..values).step_by(count).map(value).collect()).collect());
        if !gate.pixels.iter().flatten().all(|value| value.is_finite()) {
            fail!(Value, "The gate has NaN or Inf; expected finite values. Set those to 0.");
        } else if gate.pixels[..self.inside].iter().flatten().all(|value| value.im == 0.0) {
            fail!(
                Value,
                "The frames are real or 0 in the gate; expected complex ones, whose phase holds the velocity. Use the \
                 `.output_type` 'filtered'."
            );
        }
        if let Some(angles_rad) = &self.angles_rad {
            let powers = gate.pixels.iter().map(|own| own.iter().map(Complex64::norm_sqr).sum::<f64>());
            let known = angles_rad.iter().zip(powers).filter(|own| !own.0.is_nan());
            let angle_rad =
                known.clone().map(|(angle, power)| angle * power).sum::<f64>() / known.map(|own| own.1).sum::<f64>();
            if angle_rad.is_nan() {
                fail!(
                    Value,
                    "`angle` is NaN all over the gate, where fewer than two waves reach. Move the gate, or give one angle."
                );
            }
            self.exam.slant_rad = SLANT.check("angle", angle_rad)?;
        }
        let found =
            shared.lend()?.workers.pool().install(|| examine(&self.exam, &gate, &self.places_m, self.inside))?;
        let of_beats =
            |index: usize| (INDICES[index], Output::row(found.beats.iter().map(|(_, own)| own.all()[index])));
        let each = [("time", Output::row(found.beats.iter().map(|&(time_s, _)| time_s)))]
            .into_iter()
            .chain((0..5).map(of_beats));
        let mut members = vec![
            ("velocity", Output::column(found.velocities_m_s)),
            ("power", Output::doubles(vec![found.power.rows, found.times_s.len()], found.power.values)),
            ("envelope", Output::row(found.envelope_m_s)),
            ("measured", Output::Array(Shape::Row(found.times_s.len()), Data::Logical(found.is_measured))),
            ("angle", Output::number(self.exam.slant_rad)),
            ("echo_frequency", Output::number(found.echo_hz)),
        ];
        members.insert(0, ("time", Output::row(found.times_s)));
        members.extend(INDICES.into_iter().zip(found.indices.all().map(Output::number)));
        members.extend([
            ("minimum_diastolic", Output::number(found.least_m_s)),
            ("beats", Output::whole(found.beats.len())),
            ("each_beat", Output::record(each)),
        ]);
        Ok(Step::Gives(Reply::new(Output::record(members), found.warning)))
    }
}
