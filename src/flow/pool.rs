//! Averages values over each pixel's neighbourhood, whether the pixels are a grid or a list.

use std::array::from_fn;
use std::ops::Range;

use num_complex::Complex32;
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::error::Result;
use crate::memory;
use crate::model::Scan;

/// The most nodes for each pixel. A sparse list gets a wider neighbourhood.
const MOST_NODES: usize = 8;
const FEWEST_NODES: usize = 1 << 16;
/// The pixels that a thread takes or leaves together.
const RUN: usize = 512;

/// A lattice over the pixels. Values are spread to its nodes, blurred there, and read back, which together is close to a
/// Gaussian whose standard deviation is 0.9 of the lattice's step.
pub struct Pool<'a> {
    counts: [usize; 3],
    /// For each pixel, the node before it, and how far it is towards the next along each axis.
    cells: Vec<(u32, [f32; 3])>,
    /// The nodes that each run of pixels may reach.
    reaches: Vec<Range<usize>>,
    threads: &'a ThreadPool,
}

impl<'a> Pool<'a> {
    pub fn new(scan: &Scan, mut step_m: f64, threads: &'a ThreadPool) -> Result<Self> {
        let bounds_m = scan.box_m();
        let counts_at =
            |step_m: f64| bounds_m.map(|[low, high]| if high > low { ((high - low) / step_m) as usize + 2 } else { 1 });
        while counts_at(step_m).iter().map(|&count| count as f64).product::<f64>()
            > (MOST_NODES * scan.pixels()).max(FEWEST_NODES) as f64
        {
            step_m *= 1.25;
        }
        let counts = counts_at(step_m);
        let cell = |pixel: usize| {
            let place_m = scan.voxel_m(pixel);
            let steps: [f64; 3] = from_fn(|axis| (place_m[axis] - bounds_m[axis][0]) / step_m);
            let whole @ [x, y, z] = steps.map(|own| own as u32);
            let node = (y * counts[0] as u32 + x) * counts[2] as u32 + z;
            (node, from_fn(|axis| (steps[axis] - f64::from(whole[axis])) as f32))
        };
        let cells = threads.install(|| {
            memory::collected_in_parallel("Doppler images", (0..scan.pixels()).into_par_iter().map(cell))
        })?;
        let furthest = 1 + counts[2] + if counts[1] > 1 { counts[2] * counts[0] } else { 0 };
        let reach = |run: &[(u32, [f32; 3])]| {
            let (first, last) =
                run.iter().fold((u32::MAX, 0), |(first, last), own| (first.min(own.0), last.max(own.0)));
            first as usize..last as usize + furthest + 1
        };
        let reaches = threads.install(|| cells.par_chunks(RUN).map(reach).collect());
        Ok(Self { counts, cells, reaches, threads })
    }

    fn strides(&self) -> [usize; 3] {
        [self.counts[2], self.counts[2] * self.counts[0], 1]
    }

    /// Calls `visit` with the nodes around a pixel, each with its share.
    #[inline(always)]
    fn corners(&self, (node, [x, y, z]): (u32, [f32; 3]), mut visit: impl FnMut(usize, f32)) {
        let [along_x, along_y, _] = self.strides();
        for (node, share) in [(node as usize, 1.0 - y), (node as usize + along_y, y)] {
            for (node, share) in [(node, share * (1.0 - x)), (node + along_x, share * x)] {
                for (node, share) in [(node, share * (1.0 - z)), (node + 1, share * z)] {
                    if share > 0.0 {
                        visit(node, share);
                    }
                }
            }
        }
    }

    /// Replaces each value in each of some planes by a weighted sum of its neighbours'. Only their ratios mean anything.
    pub fn blur<'p>(&self, planes: impl IntoIterator<Item = &'p mut Vec<Complex32>>) -> Result<()> {
        let planes = Vec::from_iter(planes);
        let bands = self.threads.current_num_threads().div_ceil(planes.len().max(1));
        self.threads.install(|| planes.into_par_iter().try_for_each(|plane| self.blur_one(plane, bands)))
    }

    /// The nodes are filled in so many `bands` side by side. Each takes its pixels in their order, however many there are.
    fn blur_one(&self, values: &mut [Complex32], bands: usize) -> Result<()> {
        let mut nodes = memory::filled("Doppler images", self.counts.iter().product(), Complex32::ZERO)?;
        let length = nodes.len().div_ceil(bands);
        nodes.par_chunks_mut(length).enumerate().for_each(|(band, nodes)| {
            let (first, runs) = (band * length, self.cells.chunks(RUN).zip(values.chunks(RUN)).zip(&self.reaches));
            for ((cells, values), _) in runs.filter(|(_, reach)| reach.start < first + length && first < reach.end) {
                for (&cell, value) in cells.iter().zip(values) {
                    self.corners(cell, |node, share| {
                        if let Some(sum) = nodes.get_mut(node.wrapping_sub(first)) {
                            *sum += value * share;
                        }
                    });
                }
            }
        });
        for (count, stride) in self.counts.into_iter().zip(self.strides()).filter(|&(count, _)| count > 1) {
            for line in nodes.chunks_mut(count * stride) {
                // The mean of two neighbours, forwards and then backwards, is the kernel 1 2 1.
                (0..line.len() - stride).for_each(|k| line[k] = (line[k] + line[k + stride]) / 2.0);
                (stride..line.len()).rev().for_each(|k| line[k] = (line[k] + line[k - stride]) / 2.0);
            }
        }
        values.par_iter_mut().zip(&self.cells).with_min_len(4096).for_each(|(value, &cell)| {
            *value = Complex32::ZERO;
            self.corners(cell, |node, share| *value += nodes[node] * share);
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Grid;

    #[test]
    fn any_number_of_threads_gives_the_same_bits() {
        let axis = |count: u32| Vec::from_iter((0..count).map(|k| f64::from(k) * 0.3e-3));
        let scattered = |step: u32| Vec::from_iter((0..3000).map(|k| f64::from(k * step % 997) * 1e-5));
        let scans = [
            Scan::Grid(Grid { x_m: axis(50), z_m: axis(64) }),
            Scan::Volume { grid: Grid { x_m: axis(16), z_m: axis(32) }, y_m: axis(13) },
            Scan::List { shape: [3000, 1], x_m: scattered(31), z_m: scattered(173) },
        ];
        for scan in scans {
            let given = Vec::from_iter((0..scan.pixels()).map(|k| Complex32::new(1.0, (k * k % 89) as f32)));
            let blurred = |threads: usize| {
                let (threads, mut values) =
                    (rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(), given.clone());
                Pool::new(&scan, 0.5e-3, &threads).unwrap().blur([&mut values]).unwrap();
                values
            };
            let alone = blurred(1);
            assert!(alone != given && [2, 7, 40].into_iter().all(|threads| blurred(threads) == alone));
        }
    }
}
