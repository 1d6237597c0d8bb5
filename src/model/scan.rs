//! The points that are imaged.

use super::unit::{Unit, check_axis, check_count};
use crate::error::{Result, fail};
use crate::limits;
use crate::numerics::span;

/// The pixels of an image. Both axes increase strictly.
#[derive(Clone, Debug)]
pub struct Grid {
    /// The columns.
    pub x_m: Vec<f64>,
    /// The rows.
    pub z_m: Vec<f64>,
}

impl Grid {
    /// How many pixels there are.
    pub fn pixels(&self) -> usize {
        self.x_m.len() * self.z_m.len()
    }
}

/// The pixels or voxels of an image.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Scan {
    /// Every pair of a column and a row.
    Grid(Grid),
    /// Pixels anywhere, in any order, such as those of a sector.
    List {
        /// The image's rows and columns.
        shape: [usize; 2],
        /// Each pixel's x, rows fastest.
        x_m: Vec<f64>,
        /// Each pixel's z.
        z_m: Vec<f64>,
    },
    /// A grid at each of some y.
    Volume {
        /// The voxels of a slice.
        grid: Grid,
        /// The slices. It increases strictly.
        y_m: Vec<f64>,
    },
    /// Voxels anywhere, in any order.
    Voxels {
        /// The image's rows, columns and slices.
        shape: [usize; 3],
        /// Each voxel's x, rows fastest.
        x_m: Vec<f64>,
        /// Each voxel's y.
        y_m: Vec<f64>,
        /// Each voxel's z.
        z_m: Vec<f64>,
    },
}

impl Scan {
    /// The image's rows and columns. A volume has the columns of all its slices.
    pub fn shape(&self) -> [usize; 2] {
        let dims = self.dims();
        [dims[0], dims[1].saturating_mul(dims.get(2).copied().unwrap_or(1))]
    }

    /// The image's size in the host: its rows, its columns, and its slices if they have a dimension.
    pub(crate) fn dims(&self) -> Vec<usize> {
        match self {
            Self::Grid(grid) => vec![grid.z_m.len(), grid.x_m.len()],
            Self::List { shape, .. } => shape.into(),
            Self::Volume { grid, y_m } => vec![grid.z_m.len(), grid.x_m.len(), y_m.len()],
            Self::Voxels { shape, .. } => shape[..if shape[2] == 1 { 2 } else { 3 }].into(),
        }
    }

    /// The grid of the image, or of each slice.
    pub(crate) fn grid(&self) -> Option<&Grid> {
        if let Self::Grid(grid) | Self::Volume { grid, .. } = self { Some(grid) } else { None }
    }

    /// How many pixels there are.
    pub fn pixels(&self) -> usize {
        let [rows, columns] = self.shape();
        rows.saturating_mul(columns)
    }

    /// Whether its points have a y.
    pub(crate) fn has_y(&self) -> bool {
        matches!(self, Self::Volume { .. } | Self::Voxels { .. })
    }

    pub(crate) fn check(&self) -> Result<()> {
        let [x_m, z_m] = self.coordinates_m();
        let y_m = self.has_y().then(|| ("medium_y", self.y_m()));
        for (name, values_m) in [("medium_x", x_m), ("medium_z", z_m)].into_iter().chain(y_m) {
            if self.grid().is_some() {
                check_axis(name, values_m)?;
            } else {
                check_count(name, values_m.len(), self.pixels(), "pixel of the list's shape")?;
                Unit::POSITION.check_each(name, values_m)?;
            }
        }
        if self.pixels() == 0 {
            fail!(Size, "`medium_x` is empty; expected one pixel or more.");
        }
        let what = if self.has_y() {
            "voxels in `medium_x` by `medium_y` by `medium_z`"
        } else {
            "pixels in `medium_x` by `medium_z`"
        };
        limits::check(what, self.pixels(), limits::PIXELS, "Use a coarser or smaller grid.")
    }

    /// The `[x, z]` of a pixel, counted with rows fastest.
    pub fn point_m(&self, pixel: usize) -> [f64; 2] {
        let [x_m, _, z_m] = self.voxel_m(pixel);
        [x_m, z_m]
    }

    /// Its `[x, y, z]`. A plane is at y = 0.
    pub fn voxel_m(&self, pixel: usize) -> [f64; 3] {
        let ([x_m, z_m], y_m) = (self.coordinates_m(), self.y_m());
        let column = pixel / z_m.len();
        let [x, y, z] = if self.grid().is_some() {
            [column % x_m.len(), column / x_m.len(), pixel % z_m.len()]
        } else {
            [pixel; 3]
        };
        [x_m[x], y_m.get(y).copied().unwrap_or(0.0), z_m[z]]
    }

    /// The values of x and of z that are held: the two axes, or the two lists.
    pub(crate) fn coordinates_m(&self) -> [&[f64]; 2] {
        let (Self::Grid(Grid { x_m, z_m })
        | Self::List { x_m, z_m, .. }
        | Self::Volume { grid: Grid { x_m, z_m }, .. }
        | Self::Voxels { x_m, z_m, .. }) = self;
        [x_m, z_m]
    }

    /// Those of y, of which a plane has none.
    pub(crate) fn y_m(&self) -> &[f64] {
        if let Self::Volume { y_m, .. } | Self::Voxels { y_m, .. } = self { y_m } else { &[] }
    }

    /// The least and greatest x, y and z.
    pub(crate) fn box_m(&self) -> [[f64; 2]; 3] {
        let [x_m, z_m] = self.bounds_m();
        [x_m, if self.has_y() { span(self.y_m()) } else { [0.0; 2] }, z_m]
    }

    /// The least and greatest x, and the same of z.
    pub(crate) fn bounds_m(&self) -> [[f64; 2]; 2] {
        self.coordinates_m().map(span)
    }
}
