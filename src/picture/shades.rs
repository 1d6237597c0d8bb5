//! The values that are drawn, and their scale.
//!
//! The image is in decibels, from minus its range to 0. Doppler takes as much again above 0, in the other half of the
//! colour map, so that one image and one colour bar hold both, with no transparency and no second axes.

use std::array::from_fn;

use super::frame::Frame;
use crate::error::G;
use crate::numerics::quantile;
use crate::numerics::series::{at_index, spaced};
use crate::numerics::vector::length;

/// Red, green and blue, from 0 to 1.
pub type Colour = [f64; 3];

const POWER_COLOURS: [Colour; 4] = [[0.4, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.6, 0.0], [1.0, 1.0, 0.5]];
/// As on a scanner, flow towards the probe is red.
const VELOCITY_COLOURS: [Colour; 5] =
    [[1.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.15, 0.0, 0.15], [0.0, 0.2, 1.0], [0.0, 1.0, 1.0]];

/// What rises is warm, and what falls is cold.
const MAP_COLOURS: [Colour; 5] =
    [[0.6, 1.0, 1.0], [0.0, 0.3, 1.0], [0.15, 0.0, 0.15], [1.0, 0.1, 0.0], [1.0, 1.0, 0.4]];

/// The ends of the scales.
#[derive(Clone)]
pub struct Ranges {
    pub echo_db: f64,
    pub power_db: f64,
    /// The echo and the power at the top of their scales.
    pub peak: f64,
    pub strongest: f64,
    /// The end of the scale of a velocity, or of a signed map if the frames hold one in its place.
    pub fastest_m_s: f64,
    pub is_map: bool,
    /// What the top of the power's scale is called, in dB.
    pub top_db: f64,
    /// Those of the echo.
    pub colours: Vec<Colour>,
}

pub struct Scale {
    pub limits: [f64; 2],
    pub map: Vec<Colour>,
    /// The colour bar's, each with its label.
    pub ticks: Vec<(f64, String)>,
    /// That of the echo, and with Doppler its own, and then one for a short bar.
    pub headings: Vec<&'static str>,
}

/// The smallest step between ticks that is at least this, and is 1, 2 or 5 times a power of ten.
fn round_step(least: f64) -> f64 {
    let steps = [1.0, 2.0, 5.0, 10.0].map(|step| step * 10f64.powf(least.log10().floor()));
    steps.into_iter().find(|&step| step >= least * (1.0 - 1e-9)).unwrap_or(least)
}

fn spread(colours: &[Colour], count: usize) -> Vec<Colour> {
    let parts: [Vec<f64>; 3] = from_fn(|part| colours.iter().map(|colour| colour[part]).collect());
    let colour = |index: f64| parts.each_ref().map(|part| at_index(part, index).clamp(0.0, 1.0));
    spaced(0.0, (colours.len() - 1) as f64, count).map(colour).collect()
}

impl Ranges {
    /// A pixel's power on its scale, which runs from 0 to 1.
    fn power_level(&self, power: f64) -> f64 {
        1.0 + 10.0 * (power / self.strongest).log10() / self.power_db
    }

    pub fn shows_flow(&self, frame: &Frame, pixel: usize) -> bool {
        frame.power.as_ref().is_none_or(|power| self.power_level(power[pixel]) > 0.0)
            && frame.velocity.as_ref().is_none_or(|velocity| !velocity[pixel].is_nan())
    }

    /// A round velocity just over the fastest that shows.
    pub fn velocity_limit(&self, frames: &[Frame]) -> f64 {
        let mut fastest = 1e-6f64;
        for frame in frames {
            let shown = frame.velocity.iter().flatten().enumerate().filter(|&(pixel, _)| self.shows_flow(frame, pixel));
            fastest = shown.fold(fastest, |fastest, (_, velocity)| fastest.max(velocity.abs()));
            if let Some(parts) = &frame.vector {
                let shown = (0..parts[0].len()).filter(|&pixel| self.shows_flow(frame, pixel));
                let speeds =
                    shown.map(|pixel| length(parts.each_ref().map(|part| part[pixel]))).filter(|own| !own.is_nan());
                // A few pixels of noise would shrink every arrow.
                fastest = fastest.max(quantile(speeds, 0.95));
            }
        }
        let step = round_step(fastest / 5.0);
        step * (fastest / step).ceil()
    }

    pub fn shade(&self, frame: &Frame, pixel: usize) -> f64 {
        const HALF_A_COLOUR: f64 = 1.0 / 256.0;
        let echo = || 0f64.min((-self.echo_db).max(20.0 * (frame.echo[pixel] / self.peak).log10()));
        let level = match (&frame.velocity, &frame.power) {
            (None, None) => return echo(),
            _ if !self.shows_flow(frame, pixel) => return echo().min(-HALF_A_COLOUR * self.echo_db),
            (Some(velocity), _) => (1.0 + velocity[pixel] / self.fastest_m_s) / 2.0,
            (None, Some(power)) => self.power_level(power[pixel]),
        };
        self.echo_db * level.clamp(HALF_A_COLOUR, 1.0)
    }

    /// For frames like this one.
    pub fn scale(&self, frame: &Frame) -> Scale {
        let range = self.echo_db;
        // Adding 0 makes -0 plain.
        let ticks_of_echo = |count: f64, first: usize| {
            let step = round_step(range / count);
            let ticks = (first..=(range / step + 1e-10) as usize).rev().map(move |tick| -(tick as f64) * step + 0.0);
            Vec::from_iter(ticks.map(|tick| (tick, G(tick).to_string())))
        };
        let (count, label, colours, headings): (_, &dyn Fn(f64) -> f64, &[Colour], _) = if self.is_map {
            (4, &|place| self.fastest_m_s * (2.0 * place - 1.0), &MAP_COLOURS, ["map", "map"])
        } else if frame.velocity.is_some() {
            let headings = ["velocity away (cm/s)", "away (cm/s)"];
            (4, &|place| 100.0 * self.fastest_m_s * (2.0 * place - 1.0), &VELOCITY_COLOURS, headings)
        } else if frame.power.is_some() {
            (
                3,
                &|place| self.top_db + (place - 1.0) * self.power_db,
                &POWER_COLOURS,
                ["Doppler power (dB)", "power (dB)"],
            )
        } else {
            let (map, ticks) = (spread(&self.colours, 256), ticks_of_echo(8.0, 0));
            return Scale { limits: [-range, 0.0], map, ticks, headings: vec!["dB"] };
        };
        // A label where the two scales meet would be read as the Doppler's.
        let mut ticks = ticks_of_echo(3.0, 1);
        for place in (1..=count).map(|tick| f64::from(tick) / f64::from(count)) {
            let three_digits: f64 = format!("{:.2e}", label(place)).parse().unwrap_or_default();
            ticks.push((place * range, G(three_digits + 0.0).to_string()));
        }
        let map = [spread(&self.colours, 128), spread(colours, 128)].concat();
        Scale { limits: [-range, range], map, ticks, headings: [&["echo (dB)"], &headings[..]].concat() }
    }
}
