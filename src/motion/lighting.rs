//! How much more of the transmitted waves a head gets where it has moved to.
//!
//! Near the array's ends a wave's power changes by a tenth within a third of a wavelength. That is as much as a vessel's power
//! rises with a stimulus, so a slide in step with a task would pass for activation.

use num_complex::Complex32;
use rayon::prelude::*;

use super::tracker::Bench;
use crate::backend::{Delays, STARS, ViewId};
use crate::delays::layers::Layers;
use crate::delays::sites::{Sites, waves_s};
use crate::error::Result;
use crate::memory;
use crate::model::{Plan, Pose, Skull};
use crate::numerics::phasor;

/// A usual pulse's power at some frequencies, which are this share of the centre frequency apart.
const SPECTRUM: [f32; 5] = [0.14, 0.61, 1.0, 0.61, 0.14];
const APART: f32 = 0.18;
/// The model is not trusted with a change of more than 3 dB.
const MOST: f64 = std::f64::consts::LN_2;

/// The sites that are lit side by side.
const LANES: usize = 16;

/// The real and the imaginary parts of a pulse at each frequency and site.
type Phasors = [[[f32; LANES]; SPECTRUM.len()]; 2];

/// A frequency over the centre frequency.
#[inline(always)]
fn frequency(index: usize) -> f32 {
    1.0 + APART * (index as f32 - (SPECTRUM.len() / 2) as f32)
}

/// The logarithm of the power of some `waves` at each of some places, by Huygens' sum. `seconds` are each element's to them.
#[inline(always)]
fn lit_lanes<'t>(
    plan: &Plan,
    waves: &[Vec<[Complex32; SPECTRUM.len()]>],
    places_m: &[[f64; 3]],
    seconds: impl Iterator<Item = &'t [f32]>,
) -> [f64; LANES] {
    let (is_matrix, wavelength_m, center_hz) =
        (plan.is_matrix(), plan.wavelength_m() as f32, plan.sampling.center_hz as f32);
    let mut at_m = [[0.0; LANES]; 3];
    for (lane, place_m) in places_m.iter().enumerate() {
        (0..3).for_each(|axis| at_m[axis][lane] = place_m[axis] as f32);
    }
    let (mut sums, mut rays) = (vec![Phasors::default(); waves.len()], Phasors::default());
    for (element, seconds) in seconds.enumerate() {
        let ([x_m, y_m, z_m], seconds) = (plan.element_m(element).map(|own| own as f32), &seconds[..LANES]);
        let mut gains = [0.0; LANES];
        for (lane, gain) in gains.iter_mut().enumerate() {
            // An element sends less to the side, and its wave spreads.
            let (across, aside, down) = (at_m[0][lane] - x_m, at_m[1][lane] - y_m, at_m[2][lane] - z_m);
            let apart_m = (across * across + aside * aside + down * down).sqrt().max(wavelength_m);
            *gain = (down / apart_m).powi(2) / if is_matrix { apart_m } else { apart_m.sqrt() };
        }
        let [re, im] = &mut rays;
        for (index, turns) in re.iter_mut().enumerate() {
            turns.iter_mut().zip(seconds).for_each(|(turns, own)| *turns = own * center_hz * frequency(index));
        }
        for (re, im) in re.as_flattened_mut().iter_mut().zip(im.as_flattened_mut()) {
            [*re, *im] = phasor(*re);
        }
        for ([real, imaginary], wave) in sums.iter_mut().zip(waves) {
            for (index, fired) in wave[element].iter().enumerate() {
                for lane in 0..LANES {
                    let (re, im) = (gains[lane] * re[index][lane], gains[lane] * im[index][lane]);
                    real[index][lane] += re * fired.re - im * fired.im;
                    imaginary[index][lane] += re * fired.im + im * fired.re;
                }
            }
        }
    }
    std::array::from_fn(|lane| {
        let pressure = |[re, im]: &Phasors| {
            let powers = (0..SPECTRUM.len()).map(|k| SPECTRUM[k] * (re[k][lane].powi(2) + im[k][lane].powi(2)));
            f64::from(powers.sum::<f32>()).sqrt()
        };
        2.0 * sums.iter().map(pressure).sum::<f64>().max(f64::MIN_POSITIVE).ln()
    })
}

/// How a reference is lit.
pub struct Lighting {
    sites: Sites,
    /// Each element's pulse in each wave.
    waves: Vec<Vec<[Complex32; SPECTRUM.len()]>>,
    skull: Option<Skull>,
    /// The logarithm of each site's power.
    at_rest: Vec<f64>,
}

impl Lighting {
    /// Under the reference's `skull`, if the transmits are waves. It replaces the back end's surfaces, as `change` does.
    pub fn new(bench: Bench, skull: Option<&Skull>, backend: &mut dyn Delays) -> Result<Option<Self>> {
        let plan = &*bench.scene.plan;
        let fired = |delay_s: &f64| {
            std::array::from_fn(|index| {
                let [re, im] = phasor((delay_s * plan.sampling.center_hz) as f32 * frequency(index));
                if delay_s.is_nan() { Complex32::ZERO } else { Complex32::new(re, im) }
            })
        };
        let waves = Vec::from_iter(waves_s(plan).iter().map(|delays_s| Vec::from_iter(delays_s.iter().map(fired))));
        if waves.is_empty() {
            return Ok(None);
        }
        let own = Self { sites: Sites::over(plan, true), waves, skull: skull.cloned(), at_rest: Vec::new() };
        Ok(Some(Self { at_rest: own.lit(bench, &Pose::default(), backend)?, ..own }))
    }

    fn lit(&self, bench: Bench, pose: &Pose, backend: &mut dyn Delays) -> Result<Vec<f64>> {
        let (plan, pool, simd) = (&*bench.scene.plan, bench.resources.workers.pool(), bench.resources.tuning.simd);
        let mut layers = Layers::of_new_frame(bench.scene, bench.units);
        if let Some((bone, skull)) = plan.medium.bone.as_ref().zip(self.skull.as_ref()) {
            layers.set_skull(bone, &skull.moved(pose));
        }
        let (layering, places_m) =
            (layers.send(backend)?, Vec::from_iter(self.sites.places_m().into_iter().map(|own| pose.moves(own))));
        backend.place(ViewId::Rays, &bench.units.stars(&places_m))?;
        let times = &backend.point_times(ViewId::Rays, &layering)?[..2 * STARS * plan.probe.elements()];
        let of_run = |(run, places_m): (usize, &[[f64; 3]])| {
            let seconds = times.chunks(2 * STARS).map(|own| &own[run * LANES..]);
            simd.run(
                #[inline(always)]
                || lit_lanes(plan, &self.waves, places_m, seconds),
            )
        };
        Ok(pool.install(|| places_m.par_chunks(LANES).enumerate().map(of_run).collect::<Vec<_>>()).into_flattened())
    }

    /// For each pixel, the logarithm of its power with the head in a `pose`, over that in the reference.
    pub fn change(&self, bench: Bench, pose: &Pose, backend: &mut dyn Delays) -> Result<Vec<f32>> {
        let (scan, now) = (&bench.scene.plan.scan, self.lit(bench, pose, backend)?);
        let changes = Vec::from_iter(now.iter().zip(&self.at_rest).map(|(now, then)| (now - then).clamp(-MOST, MOST)));
        let of_pixel = |pixel: usize| {
            let mut change = 0.0;
            self.sites.around(scan.voxel_m(pixel), |site, share| change += share * changes[site]);
            change as f32
        };
        let all = (0..scan.pixels()).into_par_iter().map(of_pixel);
        bench.resources.workers.pool().install(|| memory::collected_in_parallel("the motion", all))
    }
}
