//! Scan conversion: how each pixel that is drawn is interpolated from those of an image.

use super::grid::Ticks;
use super::mesh::Mesh;
use super::triangles::Triangles;
use crate::error::Result;
use crate::memory;
use crate::numerics::series::{index_of, spaced};
use crate::numerics::vector::{bounds, minus};
use crate::numerics::{between, greatest, least};

const WHAT: &str = "the scan conversion";

pub struct Scan {
    /// Which of the drawn pixels lie in the image.
    pub covered: Vec<bool>,
    /// For each of those in turn, so many pixels of the image with their shares.
    taps: usize,
    shares: Vec<(u32, f32)>,
}

/// A plane's even pixels, and how to get there.
pub struct View {
    /// In millimetres.
    pub across_mm: Vec<f64>,
    pub down_mm: Vec<f64>,
    pub scan: Scan,
}

impl Scan {
    /// Each pixel is one of the image's.
    pub fn picking(indices: impl ExactSizeIterator<Item = usize>) -> Result<Self> {
        let covered = memory::filled(WHAT, indices.len(), true)?;
        Ok(Self { covered, taps: 1, shares: memory::collected(WHAT, indices.map(|index| (index as u32, 1.0)))? })
    }

    /// From a mesh of voxels to a grid over it.
    pub fn of_mesh(mesh: &Mesh, grid: &Ticks) -> Result<Self> {
        let mut covered = memory::filled(WHAT, grid.count(), false)?;
        let mut shares = memory::reserved(WHAT, 8 * grid.count())?;
        for (index, is_covered) in covered.iter_mut().enumerate() {
            if let Some(at) = mesh.indices(grid.place(index)) {
                *is_covered = true;
                shares.extend(mesh.cell(at).map(|(voxel, [a, b, c])| (voxel as u32, (a * b * c) as f32)));
            }
        }
        Ok(Self { covered, taps: 8, shares })
    }

    /// From one grid to another. Each pixel of the first reaches half a step of the second past its ends.
    pub fn between_grids(from: &Ticks, to: &Ticks) -> Result<Self> {
        let along: [Vec<_>; 3] = std::array::from_fn(|axis| {
            let (own, ticks) = (&from.0[axis], &to.0[axis]);
            let reach = ticks.get(1).map_or(f64::INFINITY, |next| (next - ticks[0]) / 2.0);
            ticks
                .iter()
                .map(|&tick| (tick >= own[0] - reach && tick < own[own.len() - 1] + reach).then(|| between(own, tick)))
                .collect()
        });
        let (mut covered, taps) = (memory::filled(WHAT, to.count(), false)?, if from.0[1].len() > 1 { 8 } else { 4 });
        let mut shares = memory::reserved(WHAT, taps * to.count())?;
        for (index, is_covered) in covered.iter_mut().enumerate() {
            let cell = to.cell(index);
            let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(|axis| along[axis][cell[axis]]) else { continue };
            *is_covered = true;
            for [x, y, z] in (0..taps).map(|corner| [x[corner & 1], y[corner >> 2], z[corner >> 1 & 1]]) {
                shares.push((from.index([x.0, y.0, z.0]) as u32, (x.1 * y.1 * z.1) as f32));
            }
        }
        Ok(Self { covered, taps, shares })
    }

    /// Whether the image may leave some of the drawn pixels bare.
    pub fn is_partial(&self) -> bool {
        self.taps > 1
    }

    /// The drawn pixels. `value` is given the image's pixels around each, with their shares.
    pub fn each(&self, outside: f64, value: impl Fn(&[(u32, f32)]) -> f64) -> Vec<f64> {
        let mut shares = self.shares.chunks(self.taps);
        let drawn = |&is_covered: &bool| is_covered.then(|| shares.next()).flatten().map_or(outside, &value);
        self.covered.iter().map(drawn).collect()
    }

    pub fn blend(&self, values: &[f64]) -> Vec<f64> {
        self.each(0.0, |shares| {
            let add = |(sum, all), &(index, share): &(u32, f32)| {
                (sum + f64::from(share) * values[index as usize], all + f64::from(share))
            };
            let (sum, all) = shares.iter().fold((0.0, 0.0), add);
            sum / all
        })
    }
}

impl View {
    /// An image has even pixels, so an uneven axis is drawn at its finest spacing, with the nearest values. `index` gives
    /// the pixel of a row and a column.
    pub fn of_grid(across_m: &[f64], down_m: &[f64], index: impl Fn(usize, usize) -> usize) -> Result<Self> {
        let [(columns, across_mm), (rows, down_mm)] = [across_m, down_m].map(|axis_m| {
            let axis = Vec::from_iter(axis_m.iter().map(|metres| 1e3 * metres));
            let steps = axis.windows(2).map(|pair| pair[1] - pair[0]);
            if axis.len() < 3 || greatest(steps.clone()) <= 1.001 * least(steps.clone()) {
                return (Vec::from_iter(0..axis.len()), axis);
            }
            let (first, last) = (axis[0], axis[axis.len() - 1]);
            let count = ((last - first) / least(steps)).round().min((axis.len().max(2048) - 1) as f64) as usize + 1;
            let even = Vec::from_iter(spaced(first, last, count));
            (even.iter().map(|&place| index_of(&axis, place).round() as usize).collect(), even)
        });
        let pixels = (0..rows.len() * columns.len()).map(|k| index(rows[k % rows.len()], columns[k / rows.len()]));
        Ok(Self { across_mm, down_mm, scan: Scan::picking(pixels)? })
    }

    /// Square pixels over a list.
    pub fn of_triangles(triangles: &Triangles) -> Result<Self> {
        const NONE: u32 = u32::MAX;
        const SLACK: f64 = 1e-7;
        let [low, high] = bounds(&triangles.points);
        // Two drawn pixels to one of the list, but enough for a smooth outline, and no more than a screen shows.
        let step_m = greatest(minus(high, low)) / (2.0 * (triangles.points.len() as f64).sqrt()).clamp(400.0, 800.0);
        let [columns, rows] = minus(high, low).map(|side_m| 1 + ((side_m / step_m - 1e-6).ceil() as usize).max(1));
        let place = |column: usize, row: usize| [low[0] + step_m * column as f64, low[1] + step_m * row as f64];

        // A pixel on an edge is in two triangles, and either will do.
        let mut owners = memory::filled(WHAT, rows * columns, NONE)?;
        for (owner, &corners) in triangles.corners.iter().enumerate() {
            let [first, last] = bounds(&corners.map(|corner| minus(triangles.points[corner], low)));
            let within = |axis: usize, count: usize| {
                (first[axis] / step_m - SLACK).ceil() as usize..count.min((last[axis] / step_m + SLACK) as usize + 1)
            };
            for (column, row) in within(0, columns).flat_map(|column| within(1, rows).map(move |row| (column, row))) {
                if triangles.shares(corners, place(column, row)).iter().all(|&share| share >= -SLACK) {
                    owners[row + rows * column] = owner as u32;
                }
            }
        }
        let covered = memory::collected(WHAT, owners.iter().map(|&owner| owner != NONE))?;
        let taps = if triangles.shape.is_some() { 4 } else { 3 };
        let mut shares = memory::reserved(WHAT, taps * covered.iter().filter(|&&is_covered| is_covered).count())?;
        for (pixel, &owner) in owners.iter().enumerate().filter(|&(_, &owner)| owner != NONE) {
            let corners = triangles.corners[owner as usize];
            let own = triangles.shares(corners, place(pixel / rows, pixel % rows)).map(|share| share.max(0.0));
            match triangles.shape {
                Some([rows, _]) => shares.extend(bilinear(corners, own, rows)),
                None => shares.extend(corners.into_iter().zip(own).map(|(index, share)| (index as u32, share as f32))),
            }
        }
        let across_mm = (0..columns).map(|column| 1e3 * place(column, 0)[0]).collect();
        let down_mm = (0..rows).map(|row| 1e3 * place(0, row)[1]).collect();
        Ok(Self { across_mm, down_mm, scan: Scan { covered, taps, shares } })
    }

    /// Whether a place in millimetres lies in the image.
    pub fn covers(&self, place_mm: [f64; 2]) -> bool {
        let [column, row] = [(&self.across_mm, place_mm[0]), (&self.down_mm, place_mm[1])].map(|(axis, at)| {
            (axis[0]..=axis[axis.len() - 1]).contains(&at).then(|| index_of(axis, at).round() as usize)
        });
        column.zip(row).is_some_and(|(column, row)| self.scan.covered[row + self.down_mm.len() * column])
    }
}

/// Triangles would streak the speckle along their diagonals. A mesh of so many `rows` has all four corners of the cell to
/// hand, and each of its triangles starts at the first.
fn bilinear(corners: [usize; 3], shares: [f64; 3], rows: usize) -> [(u32, f32); 4] {
    let first = corners[0];
    let share =
        |is_far: &dyn Fn(usize) -> bool| (1..3).filter(|&k| is_far(corners[k] - first)).map(|k| shares[k]).sum();
    let [down, across]: [f64; 2] = [share(&|step| step != rows), share(&|step| step != 1)];
    [(0, 1.0 - down, 1.0 - across), (1, down, 1.0 - across), (rows, 1.0 - down, across), (rows + 1, down, across)]
        .map(|(step, one, other)| ((first + step) as u32, (one * other).max(0.0) as f32))
}
