//! The weight with which each wave of a UFF file drives each element.
//!
//! A window only switches elements off. As in USTB, it is as wide as the focal distance over the f-number.

use super::point::Point;
use crate::error::Result;
use crate::io::hdf5::{Description, File};
use crate::numerics::series::sign;
use crate::numerics::vector::{bounds, distance, length, minus};
use crate::numerics::{LeastSquares, least, least_at, mean, span};
use crate::recording::acquisition::is_level;

type Place = [f64; 3];

pub struct Wave {
    pub path: String,
    /// A plane wave has none.
    pub source_m: Option<Place>,
    pub is_behind: bool,
}

/// Pairs are along x and y.
struct Beam {
    wave: usize,
    focus: Place,
    f_numbers: [f64; 2],
    least_m: [f64; 2],
    most_m: [f64; 2],
    tilts_rad: [f64; 2],
    /// The class of the scan that it was aimed with, and that scan's apex.
    scan: String,
    apex: Place,
    /// That of the wave, and that of its apodization.
    origin: Option<Place>,
    middle: Option<Place>,
}

impl Beam {
    fn read(file: &File, wave: usize, path: &str, focus: Place) -> Result<Self> {
        let named = |name: &str| format!("{path}/apodization/{name}");
        let both = |name: &str, default: f64| {
            let values = file.list(&named(name))?;
            Ok([0, 1].map(|axis| values.get(axis).or(values.first()).copied().unwrap_or(default)))
        };
        let tilts_rad = file.list(&named("tilt"))?;
        Ok(Self {
            wave,
            focus,
            f_numbers: both("f_number", 1.0)?,
            least_m: both("minimum_aperture", 0.0)?,
            most_m: both("maximum_aperture", f64::INFINITY)?,
            tilts_rad: [0, 1].map(|axis| tilts_rad.get(axis).copied().unwrap_or(0.0)),
            scan: if let Description::Group { class, .. } = file.describe(&named("focus"))? {
                class
            } else {
                String::new()
            },
            apex: Point::find(file, &named("focus/origin"))?
                .or(Point::find(file, &named("focus/apex"))?)
                .unwrap_or_default(),
            origin: Some(Point::find(file, &format!("{path}/origin"))?.unwrap_or_default()),
            middle: Point::find(file, &named("origin"))?,
        })
    }

    /// An element's distances from the beam's middle in x and y, and those of the focus, under a flat array.
    fn on_flat(&self, place: Place) -> [[f64; 2]; 2] {
        let Some(origin) = self.middle.or(self.origin) else {
            let (apart, turns) = (minus(self.focus, place), self.tilts_rad.map(f64::sin_cos));
            return [
                [0, 1].map(|k| apart[k] * turns[k].1 - apart[2] * turns[k].0),
                [0, 1].map(|k| apart[k] * turns[k].0 + apart[2] * turns[k].1),
            ];
        };
        [[place[0] - origin[0], place[1] - origin[1]], [distance(self.focus, origin); 2]]
    }

    /// The same on an arc. A beam leaves along the normal, unless it was given an origin on the face.
    fn on_arc(&self, place: Place, arc: &Arc, has_origin: bool) -> [[f64; 2]; 2] {
        let bearing = |point: Place| point[0].atan2(arc.way * (point[2] - arc.centre_m));
        let (sine, cosine) = bearing(self.focus).sin_cos();
        let is_on_face = |own: &Place| (own[0].hypot(own[2] - arc.centre_m) - arc.radius_m).abs() < 2e-3;
        let given = self.middle.filter(is_on_face).or(self.origin.filter(|own| has_origin && is_on_face(own)));
        let foot =
            given.unwrap_or([arc.radius_m * sine, self.focus[1], arc.centre_m + arc.way * arc.radius_m * cosine]);
        [[arc.radius_m * (bearing(place) - bearing(foot)), place[1] - foot[1]], [distance(self.focus, foot); 2]]
    }
}

/// The circle that the elements lie on, seen along y.
struct Arc {
    centre_m: f64,
    radius_m: f64,
    /// On which side of the centre they lie.
    way: f64,
}

impl Arc {
    fn through(places: &[Place]) -> Option<Self> {
        let [low, high] = bounds(places);
        (high[2] - low[2] > 1e-5).then(|| {
            let fit = LeastSquares::new(places.len(), 2, |k, term| [2.0 * places[k][2], 1.0][term]);
            let centre_m = fit.solve(|k| places[k][0].powi(2) + places[k][2].powi(2))[0];
            let way = sign(mean(places.iter().map(|place| place[2])) - centre_m);
            Self { centre_m, radius_m: places[0][0].hypot(places[0][2] - centre_m), way }
        })
    }
}

/// A diverging wave has a window only if its apodization was given the source for a focus.
fn is_aimed_at(file: &File, focus: &str, source: Place) -> Result<bool> {
    let along =
        |axis: &str| Ok(if let [value] = file.list(&format!("{focus}/{axis}"))?[..] { value } else { f64::NAN });
    Ok(distance([along("x")?, along("y")?, along("z")?], source) < 1e-5)
}

/// Every wave is stored with an origin, which is 0 unless it was set. Where none was, the beams leave one point if they were aimed
/// with a sector scan, or if their foci lie on an arc about 0. Else each is under its focus. Returns whether any was set.
fn settle_origins(beams: &mut [Beam]) -> bool {
    let is_set = beams.iter().any(|beam| beam.origin != Some([0.0; 3]));
    let spread = |value: fn(Place) -> f64| {
        let [low, high] = span(&Vec::from_iter(beams.iter().map(|beam| value(beam.focus))));
        high - low
    };
    let is_fan = spread(length) + 1e-7 < spread(|focus| focus[2]) / 10.0;
    for beam in beams.iter_mut().filter(|_| !is_set) {
        beam.origin = if beam.scan == "uff.sector_scan" {
            Some(beam.apex)
        } else {
            beam.origin.filter(|_| is_fan && beam.scan.is_empty())
        };
    }
    is_set
}

pub fn drives(file: &File, waves: &[Wave], places: &[Place]) -> Result<Vec<Vec<f64>>> {
    let pitch_m = least(places.windows(2).map(|pair| distance(pair[0], pair[1]))).min(1e-3);
    let (mut drives, mut beams) = (Vec::new(), Vec::new());
    for (index, wave) in waves.iter().enumerate() {
        let named = |name: &str| format!("{}/apodization/{name}", wave.path);
        let listed = Some(file.list(&named("apodization_vector"))?).filter(|weights| weights.len() == places.len());
        let mut own = listed.clone().unwrap_or(vec![1.0; places.len()]);
        if let Some(source) = wave.source_m {
            let ((element, nearest_m), window) = (
                least_at(places.iter().map(|&place| distance(place, source))),
                file.number(&named("window"), Some(0.0))?,
            );
            // Window 7 is both a Tukey window and that of a single element.
            if nearest_m < 0.1 * pitch_m || window == 7.0 && nearest_m < pitch_m {
                (0..own.len()).filter(|&other| other != element).for_each(|other| own[other] = 0.0);
            } else if listed.is_none()
                && (1.0..=7.0).contains(&window)
                && (!wave.is_behind || is_aimed_at(file, &named("focus"), source)?)
            {
                beams.push(Beam::read(file, index, &wave.path, source)?);
            }
        }
        drives.push(own);
    }
    let (has_origins, arc, is_row) =
        (settle_origins(&mut beams), Arc::through(places), is_level(places.iter().map(|place| place[1])));
    for beam in beams {
        let is_inside = |&place: &Place| {
            let [across, depths] =
                arc.as_ref().map_or_else(|| beam.on_flat(place), |arc| beam.on_arc(place, arc, has_origins));
            let fits = |k: usize| {
                2.0 * across[k].abs() <= (depths[k].abs() / beam.f_numbers[k]).max(beam.least_m[k]).min(beam.most_m[k])
            };
            // A row has one aperture along y, whatever its f-number there.
            fits(0) && (is_row || fits(1))
        };
        if places.iter().any(is_inside) {
            drives[beam.wave] = places.iter().map(|place| f64::from(is_inside(place))).collect();
        }
    }
    Ok(drives)
}
