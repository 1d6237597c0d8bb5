//! The medium: how sound gets from each element to a point.

use std::f64::consts::FRAC_PI_2;

use rayon::ThreadPool;
use rayon::prelude::*;

use crate::error::Result;
use crate::model::{Pose, Skull};
use crate::numerics::Sheet;
use crate::numerics::series::sign;
use crate::numerics::vector::{bounds, centroid, distance, minus};

/// A place and a strength.
pub type Scatterer = ([f64; 3], f64);

/// The one-way times from each element to some points, and in a volume the squared cosine of each ray's angle. Each has the
/// points the faster. The rays pass through a skull, if there is one.
pub type Rays<'a> = &'a dyn Fn(&[[f64; 3]], Option<&Skull>) -> Result<[Vec<f32>; 2]>;

/// The one-way times and gains of some points.
pub struct Paths {
    pub points: usize,
    pub times_s: Vec<f32>,
    pub gains: Vec<f32>,
}

impl Paths {
    /// Those from one element.
    #[inline]
    pub fn of(&self, element: usize) -> (&[f32], &[f32]) {
        let own = element * self.points..(element + 1) * self.points;
        (&self.times_s[own.clone()], &self.gains[own])
    }
}

#[derive(Clone)]
pub struct Phantom<'a> {
    pub rays: Rays<'a>,
    pub pool: &'a ThreadPool,
    pub elements: &'a [[f64; 3]],
    pub is_volume: bool,
    pub water_m_s: f64,
    /// Along the bone.
    pub bone_m_s: f64,
    /// The shortest in soft tissue.
    pub wavelength_m: f64,
    pub skull: Option<Skull>,
    /// Its faces, each with the share of a wave that it sends back.
    pub faces: Vec<(Sheet, f64)>,
    pub loss_db_m: f64,
}

/// From 0 to 1, as the share rises from 0 to 1.
pub fn faded(share: f64) -> f64 {
    (FRAC_PI_2 * share.clamp(0.0, 1.0)).sin().powi(2)
}

impl Phantom<'_> {
    /// The same once the skull has moved.
    pub fn moved(&self, pose: &Pose) -> Self {
        let skull = self.skull.as_ref().map(|skull| skull.moved(pose));
        let face = |(face, &(_, echo)): (usize, &(Sheet, f64))| Some((skull.as_ref()?.face(face)?, echo));
        Self { faces: self.faces.iter().enumerate().filter_map(face).collect(), skull, ..*self }
    }

    /// Whether a point lies under the skull, or there is none.
    pub fn is_in_brain(&self, point: [f64; 3]) -> bool {
        self.faces.is_empty() || point[2] > self.depth_m(self.faces.len() - 1, point)
    }

    /// The most points whose paths are asked for at a time.
    pub fn most_points(&self) -> usize {
        (1 << 22) / self.elements.len()
    }

    fn depth_m(&self, face: usize, [x_m, y_m, _]: [f64; 3]) -> f64 {
        let sheet = &self.faces[face].0;
        if self.is_volume { sheet.on(&[x_m], &[y_m])[0] } else { sheet.profile().at(x_m)[0] }
    }

    /// What the bone above a point lets through, one way.
    fn passed(&self, point: [f64; 3]) -> f64 {
        if self.faces.is_empty() || self.loss_db_m == 0.0 {
            return 1.0;
        }
        let bottom_m = if self.faces.len() > 1 { self.depth_m(1, point).min(point[2]) } else { point[2] };
        10f64.powf(-self.loss_db_m / 20.0 * (bottom_m - self.depth_m(0, point)).max(0.0))
    }

    /// Through all the faces, or through so many of them.
    pub fn paths(&self, points: &[[f64; 3]], faces: Option<usize>) -> Result<Paths> {
        let upper = self.skull.as_ref().zip(faces.filter(|&count| count > 0));
        let upper =
            upper.map(|(skull, count)| Skull::new(skull.x_m.clone(), skull.y_m.clone(), skull.z_m[..count].into()));
        let skull = if faces.is_some() { &upper } else { &self.skull };
        let ([times_s, mut gains], count) = ((self.rays)(points, skull.as_ref())?, points.len());
        let passed = Vec::from_iter(points.iter().map(|&point| self.passed(point)));
        let Self { elements, is_volume, wavelength_m, water_m_s, .. } = *self;
        let of_element = |(element, gains): (usize, &mut [f32])| {
            let (next, last) = ((element + 1).min(elements.len() - 1), element.saturating_sub(1));
            let [along_x, _, along_z] = minus(elements[next], elements[last]);
            let per_second = water_m_s / along_x.hypot(along_z).max(f64::EPSILON);
            for (k, (gain, &point)) in gains.iter_mut().zip(points).enumerate() {
                let spreading = wavelength_m / distance(point, elements[element]).max(wavelength_m);
                let own = match (is_volume, next == last) {
                    (true, _) => spreading * f64::from(*gain),
                    (false, true) => spreading.sqrt(),
                    // How the time changes along the array gives the sine of the ray's angle in the skin, through any lens.
                    (false, false) => {
                        let sine =
                            per_second * (f64::from(times_s[next * count + k]) - f64::from(times_s[last * count + k]));
                        let [x, _, z] = minus(point, elements[element]);
                        spreading.sqrt()
                            * (1.0 - sine * sine).max(0.0)
                            * f64::from((z * along_x - x * along_z) * sign(along_x) > 0.0)
                    }
                };
                *gain = (own * passed[k]) as f32;
            }
        };
        self.pool.install(|| gains.par_chunks_mut(count).enumerate().for_each(of_element));
        Ok(Paths { points: count, times_s, gains })
    }

    /// The faces that send an echo.
    pub fn loud_faces(&self) -> impl Iterator<Item = usize> {
        (0..self.faces.len()).filter(|&face| self.faces[face].1 != 0.0)
    }

    /// Where the faces' echoes come from. In a volume the middle stands for all.
    pub fn echoing_places(&self) -> Vec<[f64; 3]> {
        if !self.is_volume {
            return self.reflectors().into_iter().map(|(place, _)| place).collect();
        }
        let [x_m, y_m, _] = centroid(bounds(self.elements));
        self.loud_faces().map(|face| [x_m, y_m, self.depth_m(face, [x_m, y_m, 0.0])]).collect()
    }

    /// The scatterers that stand for the bone's faces in a plane. They reflect over a little more than the array's width, and
    /// fade out so that their ends send no echo.
    pub fn reflectors(&self) -> Vec<Scatterer> {
        let ([low, high], step_m) = (bounds(self.elements), self.wavelength_m / 5.0);
        let (middle_m, half_m) = ((low[0] + high[0]) / 2.0, (high[0] - low[0]) / 2.0 + 8.0 * self.wavelength_m);
        let reflector = |face: usize, k: usize| {
            let offset_m = step_m * k as f64 - half_m;
            let (x_m, fade) = (middle_m + offset_m, faded((half_m - offset_m.abs()) / (5.0 * self.wavelength_m)));
            // A hair above its surface, a reflector is in the upper layer whatever the rounding.
            ([x_m, 0.0, self.depth_m(face, [x_m, 0.0, 0.0]) - 3e-8], self.faces[face].1 * fade)
        };
        self.loud_faces()
            .flat_map(|face| (0..=(2.0 * half_m / step_m) as usize).map(move |k| reflector(face, k)))
            .collect()
    }
}
