//! Where each delayed transmit's beam ends, in a volume.

use bytemuck::Zeroable;
use nalgebra::{Matrix5, Vector2, Vector5};
use rayon::prelude::*;

use crate::backend::{Member, Outline, Stencil, Volume, WAVE_FADE, WaveEdges, projections};
use crate::delays::beam::{self, Firing};
use crate::error::Result;
use crate::memory;
use crate::model::Plan;
use crate::numerics::{Polynomial, common_line, span};

/// Elements within this many wavelengths of a line lie on it.
const ON_LINE: f64 = 0.01;
/// Delays that a plane fits to this many periods are a plane wave's.
const EXACT_PERIODS: f64 = 1e-3;

/// Gives the volume its outlines, steering and stencils, and returns the edges of the waves that come from a line.
pub fn describe(plan: &Plan, volume: &mut Volume, wave_delays: &[f32]) -> Result<Vec<WaveEdges>> {
    let elements = volume.members.len();
    let mut steering = memory::filled("`transmit_delays`", wave_delays.len(), [0.0; 2])?;
    let waves = wave_delays.par_chunks(elements).zip(steering.par_chunks_mut(elements));
    let edges;
    (volume.outlines, edges) = waves.map(|(delays, steering)| of_wave(plan, volume, delays, steering)).unzip();
    volume.steering = steering;
    if volume.outlines.iter().any(|outline| outline.is_line == 0) {
        let mut places = vec![[0.0; 2]; elements];
        volume.members.iter().for_each(|member| places[member.element as usize] = [member.place[0], member.place[1]]);
        volume.stencils = (0..elements).into_par_iter().map(|element| stencil(&places, element)).collect();
    }
    Ok(edges)
}

/// The gradient of a least-squares paraboloid, in which the nearest neighbours count most. A bend that they cannot tell is
/// that of straight rays.
fn stencil(places: &[[f32; 2]], element: usize) -> Stencil {
    /// The tangent of half of an eighth of a turn.
    const SECTOR: f64 = 0.4142;
    let step = |other: usize| Vector2::from_fn(|axis, _| f64::from(places[other][axis] - places[element][axis]));
    let mut sectors = [[(f64::INFINITY, 0); 2]; 9];
    for (other, step) in
        (0..places.len()).map(step).enumerate().filter(|(_, step)| step.norm_squared() > ON_LINE * ON_LINE)
    {
        let side =
            |own: f64, rest: f64| usize::from(own > SECTOR * rest.abs()) + 2 * usize::from(-own > SECTOR * rest.abs());
        let ([first, second], own) =
            (&mut sectors[3 * side(step.x, step.y) + side(step.y, step.x)], (step.norm_squared(), other));
        if own < *second {
            (*first, *second) = if own < *first { (own, *first) } else { (*first, own) };
        }
    }
    let nearest = || sectors.as_flattened().iter().copied().filter(|(squared, _)| squared.is_finite());
    let terms = |other: usize| {
        let [x, y] = step(other).into();
        Vector5::new(x, y, x * x, x * y, y * y)
    };
    let weighted = |(squared, other): (f64, usize)| terms(other) / squared.powi(2);
    let normal: Matrix5<f64> = nearest().map(|near| weighted(near) * terms(near.1).transpose()).sum();
    let ridge = Matrix5::from_diagonal(&Vector5::new(1e-9, 1e-9, 1e-3, 1e-3, 1e-3));
    let inverse = (normal + ridge).try_inverse().unwrap_or_default();
    let mut stencil = Stencil { place: places[element], ..Stencil::zeroed() };
    for (k, near @ (squared, other)) in nearest().enumerate() {
        let factors = (inverse * weighted(near)).xy();
        (stencil.neighbours[k], stencil.factors[k]) = (other as u32, factors.cast().into());
        stencil.bend = [0, 1].map(|axis| stencil.bend[axis] + (factors[axis] * squared) as f32);
    }
    stencil
}

fn of_wave(plan: &Plan, volume: &Volume, delays: &[f32], steering: &mut [[f32; 2]]) -> (Outline, WaveEdges) {
    let delay = |member: &Member| f64::from(delays[member.element as usize]);
    let firing: Vec<&Member> = volume.members.iter().filter(|member| delay(member).is_finite()).collect();
    let places: Vec<[f64; 2]> = firing.iter().map(|member| [member.place[0].into(), member.place[1].into()]).collect();
    let mut outline = Outline::zeroed();
    if let Some([x, y]) = common_line(&places, ON_LINE) {
        let on_line = |(member, place): (&&Member, &[f64; 2])| Firing {
            element: member.element,
            x: x * place[0] + y * place[1],
            z: member.place[2].into(),
            delay: delay(member),
        };
        let mut line: Vec<Firing> = firing.iter().zip(&places).map(on_line).collect();
        line.sort_by(|a, b| a.x.total_cmp(&b.x));
        let edges = beam::edges_of(line.clone());
        let of = |element: u32| line.iter().find(|firing| firing.element == element).expect("an edge fires");
        outline.pitches = [0, 1].map(|side| of(edges.edge[side]).distance(of(edges.neighbour[side])) as f32);
        return (Outline { is_line: 1, ..outline }, edges);
    }
    if plan.sequence.is_focused {
        return (outline, WaveEdges::zeroed());
    }

    for (side, (bounds, sharpness)) in outline.bounds.iter_mut().zip(&mut outline.sharpness).enumerate() {
        let along = |member: &&Member| f64::from(projections([member.place[0], member.place[1]])[side]);
        *bounds = span(&Vec::from_iter(firing.iter().map(along))).map(|end| end as f32);
        // A narrow aperture's wave spreads by a wavelength over its width.
        *sharpness = (bounds[1] - bounds[0]).min(1.0 / WAVE_FADE);
    }
    // Two neighbouring delays do not tell the direction once a clock has rounded them.
    let points: Vec<[f64; 4]> =
        firing.iter().zip(&places).map(|(member, &[x, y])| [x, y, delay(member), 1.0]).collect();
    let front = Polynomial::simplest(&points, EXACT_PERIODS);
    for (member, &place) in firing.iter().zip(&places) {
        steering[member.element as usize] = front.gradient(place).map(|slope| slope as f32);
    }
    (outline, WaveEdges::zeroed())
}
