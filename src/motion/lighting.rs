//! How much more of the transmitted waves a head gets where it has moved to.
//!
//! Near the array's ends a wave's power changes by a tenth within a third of a wavelength. That is as much as a vessel's power
//! rises with a stimulus, so a slide in step with a task would pass for activation.

use std::f32::consts::TAU;

use num_complex::Complex32;
use rayon::prelude::*;

use super::tracker::Bench;
use crate::backend::{Delays, STARS, ViewId};
use crate::delays::layers::Layers;
use crate::delays::sites::{Sites, waves_s};
use crate::error::Result;
use crate::memory;
use crate::model::{Pose, Skull};
use crate::numerics::vector::distance;

/// A usual pulse's power at some frequencies, which are this share of the centre frequency apart.
const SPECTRUM: [f32; 5] = [0.14, 0.61, 1.0, 0.61, 0.14];
const APART: f32 = 0.18;
/// The model is not trusted with a change of more than 3 dB.
const MOST: f64 = std::f64::consts::LN_2;

type Phasors = [Complex32; SPECTRUM.len()];

/// Those of a pulse that is so many `periods` late.
fn phasors(gain: f32, periods: f64) -> Phasors {
    let angle = TAU * periods as f32;
    let (mut phasor, step) = (Complex32::from_polar(gain, angle * (1.0 - 2.0 * APART)), Complex32::cis(angle * APART));
    SPECTRUM.map(|_| {
        let next = phasor * step;
        std::mem::replace(&mut phasor, next)
    })
}

/// For each pixel, the logarithm of its power with the head in a `pose`, over that in the reference, whose `skull` is given. It
/// replaces the back end's surfaces.
pub fn change(bench: Bench, skull: Option<&Skull>, pose: &Pose, backend: &mut dyn Delays) -> Result<Option<Vec<f32>>> {
    let (plan, pool) = (&bench.scene.plan, bench.resources.workers.pool());
    let (sites, waves_s) = (Sites::over(plan, true), waves_s(plan));
    if waves_s.is_empty() {
        return Ok(None);
    }
    let (is_matrix, wavelength_m, center_hz) = (plan.is_matrix(), plan.wavelength_m(), plan.sampling.center_hz);
    let fired = |delay_s: &f64| if delay_s.is_nan() { Phasors::default() } else { phasors(1.0, delay_s * center_hz) };
    let waves = Vec::from_iter(waves_s.iter().map(|delays_s| Vec::from_iter(delays_s.iter().map(fired))));
    let mut lit = |pose: Pose| -> Result<Vec<f64>> {
        let mut layers = Layers::of_new_frame(bench.scene, bench.units);
        plan.medium
            .bone
            .as_ref()
            .zip(skull)
            .into_iter()
            .for_each(|(bone, skull)| layers.set_skull(bone, &skull.moved(&pose)));
        let (layering, places_m) =
            (layers.send(backend)?, Vec::from_iter(sites.places_m().into_iter().map(|own| pose.moves(own))));
        backend.place(ViewId::Rays, &bench.units.stars(&places_m))?;
        let times = backend.point_times(ViewId::Rays, &layering)?;
        let of_site = |(site, &place_m): (usize, &[f64; 3])| {
            // Huygens' sum. An element sends less to the side, and its wave spreads.
            let ray = |(element, own): (usize, &[f32])| {
                let from_m = plan.element_m(element);
                let apart_m = distance(place_m, from_m).max(wavelength_m);
                let gain =
                    ((place_m[2] - from_m[2]) / apart_m).powi(2) / if is_matrix { apart_m } else { apart_m.sqrt() };
                phasors(gain as f32, f64::from(own[site]) * center_hz)
            };
            let rays = Vec::from_iter(times.chunks(2 * STARS).enumerate().map(ray));
            let pressure = |wave: &Vec<Phasors>| {
                let mut sums = Phasors::default();
                for (ray, fired) in rays.iter().zip(wave) {
                    sums.iter_mut().zip(ray).zip(fired).for_each(|((sum, ray), fired)| *sum += ray * fired);
                }
                f64::from(sums.iter().zip(SPECTRUM).map(|(sum, share)| share * sum.norm_sqr()).sum::<f32>()).sqrt()
            };
            2.0 * waves.iter().map(pressure).sum::<f64>().max(f64::MIN_POSITIVE).ln()
        };
        Ok(pool.install(|| places_m.par_iter().enumerate().map(of_site).collect()))
    };
    let (before, now) = (lit(Pose::default())?, lit(*pose)?);
    let of_pixel = |pixel: usize| {
        sites
            .around(plan.scan.voxel_m(pixel))
            .map(|(site, share)| share * (now[site] - before[site]).clamp(-MOST, MOST))
            .sum::<f64>() as f32
    };
    let mut changes = memory::reserved("the motion", plan.scan.pixels())?;
    pool.install(|| {
        (0..plan.scan.pixels()).into_par_iter().with_min_len(2048).map(of_pixel).collect_into_vec(&mut changes)
    });
    Ok(Some(changes))
}
