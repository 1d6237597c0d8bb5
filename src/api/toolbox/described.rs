//! The settings that describe an acquisition which was read from a file.

use crate::api::layer::Layer;
use crate::api::output::{Output, Shape};
use crate::api::setting::Setting::*;
use crate::error::Warning;
use crate::model::{Data, Transmits};
use crate::numerics::least;
use crate::recording::{Acquisition, Rate, Timing, is_level};

pub fn described(acquisition: &Acquisition, first_index: usize) -> Layer<'static> {
    let (mut layer, along) =
        (Layer::default(), |axis| acquisition.places_m.iter().map(move |place: &[f64; 3]| place[axis]));
    set_timing(&mut layer, acquisition.timing);
    layer.set(ElementX, Output::row(along(0)));
    layer.set(ElementZ, Output::row(along(2)));
    set_element_y(&mut layer, along(1).collect(), acquisition.places_m.len());
    match &acquisition.transmits {
        Transmits::Single(elements) => {
            layer.set(TransmitElement, Output::indices(Shape::Row, elements.clone(), first_index))
        }
        Transmits::Delayed(delays_s) => layer.set(TransmitDelays, Output::table(delays_s, 0..delays_s[0].len())),
    }
    layer.set(StartTime, Output::numbers(acquisition.starts_s.clone()));
    if acquisition.lens_delay_s != 0.0 {
        layer.set(LensCorrection, Output::row([acquisition.lens_delay_s, least(acquisition.starts_s.clone())]));
    }
    if let Some(wiring) = &acquisition.wiring {
        let columns = (0..acquisition.columns.len()).flat_map(|column| wiring.iter().map(move |own| own[column]));
        let elements = columns.map(|element| element.map_or(-1, |own| own as i64) + first_index as i64);
        let shape = Shape::Plain(vec![wiring.len(), acquisition.columns.len()]);
        layer.set(ReceiveElements, Output::Array(shape, Data::Whole(elements.collect())));
    }
    if acquisition.gains.iter().any(|&gain| gain != acquisition.gains[0]) {
        layer.set(TransmitGain, Output::row(acquisition.gains.clone()));
    }
    for (setting, value) in [
        (SamplingFrequency, Some(acquisition.rate_hz)),
        (CenterFrequency, Some(acquisition.center_hz)),
        (DemodulationFrequency, acquisition.mixer_hz),
        (WaterSoundSpeed, acquisition.speed_m_s),
    ] {
        value.into_iter().for_each(|value| layer.set(setting, Output::number(value)));
    }
    layer
}

/// A row at y = 0 needs none. A row at another y keeps that: its plane is imaged as any row's is, and a volume is in
/// the file's coordinates.
pub fn set_element_y(layer: &mut Layer, y_m: Vec<f64>, elements: usize) {
    if is_level([0.0].into_iter().chain(y_m.iter().copied())) {
        layer.remove(&[ElementY]);
    } else {
        layer.set(ElementY, Output::row(if is_level(y_m.clone()) { vec![y_m[0]; elements] } else { y_m }));
    }
}

fn set_timing(layer: &mut Layer, Timing { rate, burst }: Timing) {
    if layer.get(EnsembleLength).equals(&layer.get(BurstLength)) {
        layer.remove(&[EnsembleLength]);
    }
    layer.remove(&[FrameRate, PulseRepetitionFrequency, BurstLength]);
    match rate {
        Some(Rate::Frames(rate_hz)) => layer.set(FrameRate, Output::number(rate_hz)),
        Some(Rate::Firings(rate_hz)) => layer.set(PulseRepetitionFrequency, Output::number(rate_hz)),
        None => {}
    }
    if let Some(burst) = burst {
        layer.set(BurstLength, Output::whole(burst));
        if !layer.has(EnsembleLength) {
            layer.set(EnsembleLength, Output::whole(burst));
        }
    }
}

/// Makes a rate and bursts that a MAT file states for all its frames those of some, each of so many `firings`.
pub fn retime(layer: &mut Layer, frames: &[usize], firings: usize) -> Option<Warning> {
    let of_frames = layer.number(FrameRate);
    let rate_hz = of_frames.or(layer.number(PulseRepetitionFrequency).map(|rate_hz| rate_hz / firings as f64));
    let burst = layer.number(BurstLength);
    rate_hz.or(burst)?;
    let gap_s = |pair: &[usize]| {
        let [from, to] = [pair[0], pair[1]].map(|frame| frame as f64);
        let is_joined = to > from && burst.is_none_or(|burst| (from / burst).floor() == (to / burst).floor());
        if is_joined { (to - from) / rate_hz.unwrap_or(1.0) } else { f64::NAN }
    };
    let gaps_s = Vec::from_iter(frames.windows(2).map(gap_s));
    let (timing, warning) = Timing::of_gaps(&gaps_s, of_frames.is_none().then_some(firings));
    set_timing(layer, Timing { rate: rate_hz.and(timing.rate), ..timing });
    warning
}

/// Warns of elements whose places a call would take, and make a misleading image from.
pub fn check_layout(layer: &Layer) -> Option<Warning> {
    let [x_m, y_m] = [ElementX, ElementY].map(|setting| Vec::from_iter(layer.get(setting).numbers().iter()));
    // A call refuses unsound places by itself, and given times do not come from the places.
    let is_sound = x_m.len() == y_m.len() && x_m.iter().chain(&y_m).all(|place_m| place_m.is_finite());
    if !is_sound || is_level(y_m.clone()) || layer.has(TravelTimes) {
        return None;
    }
    let message = if is_straight(&x_m, &y_m) {
        (y_m.iter().any(|own_m| own_m.abs() > 1e-4) && !layer.has(MediumY)).then_some(
            "The elements are one row, which does not lie in the plane y = 0 that is imaged by default. Give their \
             places along the row as '`.element_x`' and `none` as '`.element_y`', or give a '`.medium_y`' under the row.",
        )
    } else {
        is_cross(&x_m, &y_m).then_some(
            "The elements form a cross, and each is taken for a point. If they are the strips of a row-column array, \
             the image is wrong: give your own '`.travel_times`'.",
        )
    };
    message.map(|message| Warning::new("TUI:assumed", message))
}

/// Seen along z, all lie on one line, to well within any pitch.
fn is_straight(x_m: &[f64], y_m: &[f64]) -> bool {
    let places = || x_m.iter().zip(y_m).map(|(&x, &y)| [x, y]);
    let [middle_x, middle_y] = crate::numerics::vector::centroid(places());
    let centred = || places().map(|[x, y]| [x - middle_x, y - middle_y]);
    let (skew, excess) =
        centred().fold((0.0, 0.0), |(skew, excess), [x, y]| (skew + 2.0 * x * y, excess + x * x - y * y));
    let (sine, cosine) = (f64::atan2(skew, excess) / 2.0).sin_cos();
    centred().all(|[x, y]| (y * cosine - x * sine).abs() < 2e-5)
}

fn is_cross(x_m: &[f64], y_m: &[f64]) -> bool {
    let on_arm = |places_m: &[f64]| {
        let microns = crate::numerics::sorted(places_m.iter().map(|place_m| (1e6 * place_m).round()));
        let commonest =
            microns.chunk_by(|one, other| one == other).rev().max_by_key(|own| own.len()).map_or(0.0, |own| own[0]);
        Vec::from_iter(places_m.iter().map(|place_m| (1e6 * place_m - commonest).abs() <= 1.0))
    };
    let arms = [on_arm(x_m), on_arm(y_m)];
    arms[0].iter().zip(&arms[1]).all(|(one, other)| one | other)
        && arms.iter().all(|arm| arm.iter().filter(|&&is_on| is_on).count() >= 4)
}
