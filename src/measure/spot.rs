//! A peak on a grid or a mesh, by cubic splines along its axes.

use std::array::from_fn;
use std::ops::Range;

use super::width::{Spot, beam_axes, width_along, width_on_axis};
use crate::numerics::series::spaced;
use crate::numerics::vector::length;
use crate::numerics::{Curve, greatest, greatest_at, least};
use crate::pixels::{Mesh, Ticks, subscripts};

/// What the pixels `used` of an axis add to the spline through them.
struct Basis {
    used: Range<usize>,
    curves: Vec<Curve>,
}

impl Basis {
    fn new(axis: &[f64], used: Range<usize>) -> Self {
        let alone = |own: usize| Vec::from_iter(used.clone().map(|k| f64::from(k == own)));
        Self { curves: used.clone().filter_map(|own| Curve::through(&axis[used.clone()], &alone(own))).collect(), used }
    }

    fn weights(&self, place: f64) -> Weights {
        self.used.clone().zip(&self.curves).map(|(pixel, curve)| (pixel, curve.at(place)[0])).collect()
    }
}

/// Some pixels along an axis, with their shares.
type Weights = Vec<(usize, f64)>;

/// An image on a grid.
pub struct Gridded<'a> {
    pub ticks: &'a Ticks,
    pub value: &'a dyn Fn(usize) -> f64,
}

impl Gridded<'_> {
    fn blend(&self, [xs, ys, zs]: [&[(usize, f64)]; 3]) -> f64 {
        let down = |x, y| zs.iter().map(|&(z, share)| share * (self.value)(self.ticks.index([x, y, z]))).sum::<f64>();
        ys.iter().map(|&(y, share)| share * xs.iter().map(|&(x, share)| share * down(x, y)).sum::<f64>()).sum()
    }

    /// The image at places that are near each other. It is NaN outside.
    fn read(&self, places: &[[f64; 3]]) -> Vec<f64> {
        let bases = from_fn::<_, 3, _>(|k| {
            let (axis, along) = (&self.ticks.0[k], places.iter().map(|place| place[k]));
            let [first, last] =
                [least(along.clone()), greatest(along)].map(|at| axis.partition_point(|&own| own <= at));
            Basis::new(axis, first.saturating_sub(5)..axis.len().min(last + 5))
        });
        let at = |place: &[f64; 3]| {
            let is_inside =
                self.ticks.0.iter().zip(place).all(|(axis, at)| (axis[0]..=axis[axis.len() - 1]).contains(at));
            let [x, y, z] = from_fn(|k| bases[k].weights(place[k]));
            if is_inside { self.blend([&x, &y, &z]) } else { f64::NAN }
        };
        places.iter().map(at).collect()
    }

    /// The greatest of the blends for every choice of one of each axis's weights, and that choice.
    fn highest(&self, choices: &[Vec<Weights>; 3]) -> ([usize; 3], f64) {
        let [xs, ys, zs] = choices;
        let mut values = Vec::new();
        for (z, y) in zs.iter().flat_map(|z| ys.iter().map(move |y| (z, y))) {
            let line = Vec::from_iter(xs[0].iter().map(|&(x, _)| self.blend([&[(x, 1.0)], y, z])));
            values.extend(xs.iter().map(|x| x.iter().zip(&line).map(|((_, share), value)| share * value).sum::<f64>()));
        }
        let (index, peak) = greatest_at(values);
        (subscripts(index, choices.each_ref().map(Vec::len)), peak)
    }

    /// The peak at a pixel, if that is one. An axis of one pixel gives its place, and no width.
    pub fn spot(&self, pixel: usize, apex: Option<[f64; 3]>) -> Option<Spot> {
        let (ticks, counts, at) = (&self.ticks.0, self.ticks.counts(), self.ticks.cell(pixel));
        let around = |k: usize, reach: usize| at[k].saturating_sub(reach)..counts[k].min(at[k] + reach + 1);
        let next = [0, 1, 2].map(|k| around(k, 1));
        let neighbour = |k: usize| {
            let steps = subscripts(k, next.each_ref().map(Range::len));
            (self.value)(self.ticks.index(from_fn(|axis| next[axis].start + steps[axis])))
        };
        if (0..3).any(|k| counts[k] > 1 && next[k].len() < 3)
            || greatest((0..next.iter().map(Range::len).product()).map(neighbour)) > (self.value)(pixel)
        {
            return None;
        }
        // A spline through the pixels around it is read 16 times between each two, and as finely again around the best.
        let bases = from_fn::<_, 3, _>(|k| Basis::new(&ticks[k], around(k, 3)));
        let mut spans = from_fn::<_, 3, _>(|k| [ticks[k][next[k].start], ticks[k][next[k].end - 1]]);
        let steps = spans.map(|[first, last]| if first < last { (last - first) / 2.0 } else { 1.0 });
        let (mut place_m, mut peak) = ([0.0; 3], 0.0);
        for _ in 0..2 {
            let fine = from_fn::<_, 3, _>(|k| {
                Vec::from_iter(spaced(spans[k][0], spans[k][1], if counts[k] > 1 { 33 } else { 1 }))
            });
            let best;
            (best, peak) = self.highest(&from_fn(|k| fine[k].iter().map(|&place| bases[k].weights(place)).collect()));
            place_m = from_fn(|k| fine[k][best[k]]);
            spans = from_fn(|k| [fine[k][best[k].saturating_sub(1)], fine[k][(best[k] + 1).min(fine[k].len() - 1)]]);
        }
        let widths_m = match apex {
            None => from_fn(|k| {
                let weights = from_fn::<_, 3, _>(|k| bases[k].weights(place_m[k]));
                let at_tick = |tick: usize| {
                    let own = [(tick, 1.0)];
                    self.blend(from_fn(|axis| if axis == k { &own[..] } else { &weights[axis] }))
                };
                width_on_axis(&ticks[k], &Vec::from_iter((0..counts[k]).map(at_tick)), place_m[k], peak)
            }),
            Some(apex) => {
                // An upright slice has the beam as it is seen in that plane.
                let apex = from_fn(|k| if k < 2 && counts[k] == 1 { place_m[k] } else { apex[k] });
                beam_axes(place_m, Some(apex)).map(|way| {
                    let step = 2.0 / length::<3>(from_fn(|k| way[k] / steps[k]));
                    width_along(|places| self.read(places), place_m, way, step, peak)
                })
            }
        };
        Some(Spot { place_m, widths_m, peak })
    }
}

/// The same on a mesh, where the splines run along its own three indices.
pub fn on_mesh(mesh: &Mesh, image: &[f64], voxel: usize, apex: Option<[f64; 3]>) -> Option<Spot> {
    let [rows, columns, slices] = mesh.shape.map(|count| Vec::from_iter((0..count).map(|index| index as f64)));
    let gridded = Gridded { ticks: &Ticks([columns, slices, rows]), value: &|index| image[index] };
    let Spot { place_m: [column, slice, row], peak, .. } = gridded.spot(voxel, None)?;
    let (place_m, slopes) = mesh.place([row, column, slice]);
    let read = |places: &[[f64; 3]]| {
        let indices = |&place| mesh.indices(place).map_or([f64::NAN; 3], |[row, column, slice]| [column, slice, row]);
        gridded.read(&Vec::from_iter(places.iter().map(indices)))
    };
    let width = |way| width_along(read, place_m, way, 2.0 / length(Mesh::in_indices(way, slopes)), peak);
    Some(Spot { place_m, widths_m: beam_axes(place_m, apex).map(width), peak })
}
