//! From an image to the planes that are drawn of it.

use super::frame::Frame;
use crate::error::{G, Result, fail};
use crate::numerics::{greatest, greatest_at, least};
use crate::pixels::{Arrangement, Scan, Space, Ticks, View};

pub const NAMES: [&str; 3] = ["x", "y", "z"];

/// Where a volume is cut.
#[derive(Clone, Copy, PartialEq)]
pub enum Through {
    /// Nowhere: a plane has the largest value on each line of sight.
    Projection,
    Middle,
    Brightest,
    Point([f64; 3]),
}

/// The axes that an image is looked along. One that is a slice has only one.
pub fn usual_planes(space: &Space) -> Vec<usize> {
    let counts = match &space.arrangement {
        Arrangement::Grid(ticks, _) => ticks.counts(),
        Arrangement::Triangles(..) => return vec![1],
        Arrangement::Mesh(_) => [2; 3],
    };
    [1, 0, 2].into_iter().find(|&axis| counts[axis] == 1).map_or(vec![1, 0, 2], |axis| vec![axis])
}

/// The axes that run across and down a plane that is seen `along` another. Along z, y runs down, so the plane is seen as
/// from the probe.
pub fn plane_axes(along: usize) -> [usize; 2] {
    [[1, 2], [0, 2], [0, 1]][along]
}

/// The grid that an image is drawn on.
pub struct Canvas {
    pub ticks: Ticks,
    /// How a volume's voxels come onto it, unless they are there.
    pub scan: Option<Scan>,
    pub is_volume: bool,
}

impl Canvas {
    pub fn new(space: &Space) -> Result<Self> {
        let is_volume = space.slice_m().is_none();
        let (ticks, scan) = match &space.arrangement {
            Arrangement::Grid(ticks, order) => {
                let order = order.as_ref().filter(|_| is_volume);
                (ticks.clone(), order.map(|order| Scan::picking(order.iter().copied())).transpose()?)
            }
            Arrangement::Triangles(triangles, y_m) => {
                let ends = |axis: usize| {
                    let along = triangles.points.iter().map(|point| point[axis]);
                    vec![least(along.clone()), greatest(along)]
                };
                (Ticks([ends(0), vec![*y_m], ends(1)]), None)
            }
            Arrangement::Mesh(mesh) => {
                let ticks = mesh.cover();
                let scan = Scan::of_mesh(mesh, &ticks)?;
                (ticks, Some(scan))
            }
        };
        Ok(Self { ticks, scan, is_volume })
    }

    pub fn gridded(&self, frame: Frame) -> Frame {
        if let Some(scan) = &self.scan { frame.converted(scan) } else { frame }
    }

    /// The voxel that the slices pass through, by its place along x, y and z. `brightest` gives that pixel's index.
    pub fn cut(&self, through: Through, brightest: impl FnOnce() -> usize) -> Result<Option<[usize; 3]>> {
        let ticks = &self.ticks.0;
        let point = match through {
            Through::Projection => return Ok(None),
            Through::Brightest => return Ok(self.is_volume.then(|| self.ticks.cell(brightest()))),
            Through::Middle => ticks.each_ref().map(|axis| (axis[0] + axis[axis.len() - 1]) / 2.0),
            Through::Point(point) => point,
        };
        let mut voxel = [0; 3];
        for (k, axis) in ticks.iter().enumerate() {
            let distances = axis.iter().map(|tick| (tick - point[k]).abs());
            let nearest = least(distances.clone());
            if nearest > axis.windows(2).fold(0.0, |most, pair| ((pair[1] - pair[0]) / 2.0).max(most)) + 1e-8 {
                fail!(
                    Value,
                    "`through` has {} = {}; expected {} to {}, within the volume. A point is [x y z].",
                    NAMES[k],
                    G(point[k]),
                    G(axis[0]),
                    G(axis[axis.len() - 1])
                );
            }
            // The first of two that are as near, whatever the rounding.
            voxel[k] = distances.take_while(|&distance| distance > nearest + 1e-9).count();
        }
        Ok(Some(voxel))
    }

    pub fn view(&self, space: &Space, along: usize) -> Result<View> {
        let [across, down] = plane_axes(along).map(|axis| &self.ticks.0[axis]);
        match &space.arrangement {
            Arrangement::Triangles(triangles, _) => View::of_triangles(triangles),
            Arrangement::Grid(_, Some(order)) if !self.is_volume => {
                View::of_grid(across, down, |row, column| order[row + down.len() * column])
            }
            _ => View::of_grid(across, down, |row, column| row + down.len() * column),
        }
    }

    /// A frame that is [gridded](Self::gridded), on the pixels of a view.
    pub fn plane(&self, frame: &Frame, view: &View, along: usize, cut: Option<[usize; 3]>) -> Frame {
        if !self.is_volume {
            return frame.converted(&view.scan);
        }
        let ([across, down], counts) = (plane_axes(along), self.ticks.counts());
        let depths = cut.map_or(0..counts[along], |voxel| voxel[along]..voxel[along] + 1);
        let line = |pixel: usize| {
            depths.clone().map(move |depth| {
                let mut cell = [depth; 3];
                (cell[across], cell[down]) = (pixel / counts[down], pixel % counts[down]);
                self.ticks.index(cell)
            })
        };
        let each = |value: &dyn Fn(usize) -> f64| Vec::from_iter((0..counts[across] * counts[down]).map(value));
        let largest = |values: &Vec<f64>| each(&|pixel| greatest(line(pixel).map(|voxel| values[voxel])));
        let (power, velocity) = match &frame.velocity {
            // The largest velocity would hide all flow towards the probe. Each line of sight keeps that of the voxel with
            // the most power, or without power the fastest.
            Some(velocity) => {
                let strength = |voxel: usize| match &frame.power {
                    Some(power) if !velocity[voxel].is_nan() || cut.is_some() => power[voxel],
                    _ => velocity[voxel].abs(),
                };
                let strongest = |pixel| greatest_at(line(pixel).map(strength));
                let at_strongest = |pixel| match strongest(pixel) {
                    (_, strength) if strength.is_nan() => f64::NAN,
                    (depth, _) => line(pixel).nth(depth).map_or(f64::NAN, |voxel| velocity[voxel]),
                };
                (frame.power.as_ref().map(|_| each(&|pixel| strongest(pixel).1)), Some(each(&at_strongest)))
            }
            None => (frame.power.as_ref().map(largest), None),
        };
        let vector = frame.vector.as_ref().map(|parts| {
            let speed = |voxel: usize| parts.iter().map(|part| part[voxel].powi(2)).sum();
            let strength = |voxel: usize| frame.power.as_ref().map_or_else(|| speed(voxel), |power| power[voxel]);
            let strongest = |pixel| line(pixel).nth(greatest_at(line(pixel).map(strength)).0);
            parts.each_ref().map(|part| each(&|pixel| strongest(pixel).map_or(f64::NAN, |voxel| part[voxel])))
        });
        Frame { echo: largest(&frame.echo), power, velocity, vector }.converted(&view.scan)
    }
}
