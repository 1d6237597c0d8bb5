//! Evenly spaced arrays, and the named ones among them.

use crate::error::{Result, fail, shortened};

#[derive(Clone, Copy)]
pub struct Model {
    pub name: &'static str,
    /// Along x and y.
    pub pitch_m: [f64; 2],
    pub count: usize,
    /// Those of a matrix probe.
    pub rows: Option<usize>,
    pub center_hz: Option<f64>,
    /// That of a convex row.
    pub radius_m: f64,
    /// Its thickness and its speed.
    pub lens: Option<[f64; 2]>,
    /// Where the figures come from, in parts.
    pub source: &'static [&'static str],
}

const MUST: &[&str] = &["getparam.m of MUST, by D. Garcia, which follows Verasonics' computeTrans.m"];
const PROTEUS: &str = "get_transducer_properties.m of PROTEUS, by N. Blanken and others";

const fn row(name: &'static str, pitch_m: f64, count: usize, center_hz: f64, source: &'static [&'static str]) -> Model {
    Model { name, pitch_m: [pitch_m; 2], count, center_hz: Some(center_hz), source, ..Model::UNNAMED }
}

pub const CATALOGUE: [Model; 6] = [
    Model {
        lens: Some([1.3e-3, 970.0]),
        ..row("P4-1", 0.295e-3, 96, 2.5e6, &[PROTEUS, ". The lens is that of TUI's sample recordings."])
    },
    row("L7-4", 0.298e-3, 128, 5.208e6, &["Verasonics' computeTrans.m"]),
    row("L11-5v", 0.3e-3, 128, 7.6e6, MUST),
    row("P4-2v", 0.3e-3, 64, 2.72e6, MUST),
    Model { radius_m: 49.57e-3, ..row("C5-2v", 0.508e-3, 128, 3.57e6, MUST) },
    row(
        "L22-14v",
        0.1e-3,
        128,
        15.625e6,
        &[
            "Verasonics' computeTrans.m, whose frequency is a quarter of the highest sampling rate. ",
            "The band is 14 to 22 MHz by ",
            PROTEUS,
        ],
    ),
];

/// The probe of a name, in any letter case and with any hyphens or blanks.
pub fn named(name: &str) -> Result<Model> {
    let plain = |name: &str| name.replace(['-', '_', ' '], "").to_ascii_lowercase();
    match CATALOGUE.into_iter().find(|model| plain(model.name) == plain(name)) {
        Some(model) => Ok(model),
        None => fail!(
            Value,
            "There is no probe '{}'; expected {}. For another, give its pitch and count.",
            shortened(name),
            CATALOGUE.map(|model| model.name).join(", ")
        ),
    }
}

impl Model {
    pub const UNNAMED: Self = Self {
        name: "",
        pitch_m: [0.0; 2],
        count: 0,
        rows: None,
        center_hz: None,
        radius_m: f64::INFINITY,
        lens: None,
        source: &[],
    };

    /// The elements' centres, with x the faster, from the middle of the face.
    pub fn elements(&self) -> Vec<[f64; 3]> {
        let centred = |index: usize, count: usize| (index + 1) as f64 - (count + 1) as f64 / 2.0;
        let (rows, radius_m) = (self.rows.unwrap_or(1), self.radius_m);
        let place = |element: usize| {
            let along_m = centred(element % self.count, self.count) * self.pitch_m[0];
            match radius_m.is_finite() {
                true => [radius_m * (along_m / radius_m).sin(), 0.0, radius_m * ((along_m / radius_m).cos() - 1.0)],
                false => [along_m, centred(element / self.count, rows) * self.pitch_m[1], 0.0],
            }
        };
        (0..self.count * rows).map(place).collect()
    }
}
