//! Writes a NIfTI file. It asks for the voxels in the file's own order.

use std::path::Path;

use num_complex::{Complex32, Complex64};

use crate::api::output::Output;
use crate::api::task::{Step, Task, Wanted};
use crate::backend::SharedResources;
use crate::error::{Result, fail};
use crate::io::nifti::{LONGEST_AXIS, Series};
use crate::io::{Passing, gzip};
use crate::memory;
use crate::model::{Array, Numbers};
use crate::pixels::{Places, Ticks, subscripts};

/// The values in a part.
const PART: usize = 1 << 15;

/// A run on an even grid.
pub struct Layout {
    series: Series,
    ticks: Ticks,
    /// Each voxel's index in a list that is that grid.
    order: Option<Vec<usize>>,
}

/// NaN for a single pixel.
fn spacing_m(axis: &[f64], name: &str) -> Result<f64> {
    let step_m = (axis[axis.len() - 1] - axis[0]) / (axis.len() - 1) as f64;
    if axis.iter().enumerate().any(|(k, tick)| (tick - axis[0] - step_m * k as f64).abs() > 0.01 * step_m) {
        fail!(Value, "`{name}` is not evenly spaced, as NIfTI needs. Make the image on even axes.");
    }
    Ok(step_m)
}

pub fn refuse_list<T>() -> Result<T> {
    fail!(
        Value,
        "`x` and `z` are a list of pixels; NIfTI needs a grid. Make the image on evenly spaced axes, or write a GIF."
    )
}

impl Layout {
    pub fn new(places: Places, frames: usize, thickness_m: Option<f64>, rate: Option<f64>) -> Result<Self> {
        let (ticks, order) = match places {
            Places::Grid(ticks) => (ticks, None),
            Places::List(_, points) => {
                memory::expect_room("the list of pixels", 24 * points.len())?;
                let Some((ticks, order)) = Ticks::of_list(&points) else { return refuse_list() };
                (ticks, Some(order))
            }
        };
        let [x, y, z] = ticks.counts();
        let longest = x.max(y).max(z).max(frames);
        if longest > LONGEST_AXIS {
            fail!(TooLarge, "The image has {longest} along an axis; NIfTI-1 holds {LONGEST_AXIS}. Split it.");
        } else if y > 1 && thickness_m.is_some() {
            fail!(
                Value,
                "`thickness` is for one slice, but `medium_y` has {y} values, which give the spacing. Leave it out."
            );
        }
        let own = [spacing_m(&ticks.0[0], "x")?, spacing_m(&ticks.0[1], "medium_y")?, spacing_m(&ticks.0[2], "z")?];
        let usual_m = own.into_iter().find(|step_m| !step_m.is_nan()).unwrap_or(1e-3);
        let mut steps_m = own.map(|step_m| if step_m.is_nan() { usual_m } else { step_m });
        steps_m[1] = thickness_m.unwrap_or(steps_m[1]);
        let series =
            Series { shape: [x, y, z, frames].map(|size| size as u16), steps_m, origin_m: ticks.place(0), rate };
        Ok(Self { series, ticks, order })
    }

    /// The part after so many values: some whole frames, or some voxels of one.
    fn after(&self, written: u64) -> Result<Wanted> {
        let (voxels, frames) = (self.ticks.count(), usize::from(self.series.shape[3]));
        let (frame, first) = ((written / voxels as u64) as usize, (written % voxels as u64) as usize);
        let index = |voxel: usize| {
            let index = self.ticks.index(subscripts(voxel, self.ticks.counts()));
            self.order.as_ref().map_or(index, |order| order[index])
        };
        // The host makes a few copies of a part, and of the list of its voxels.
        memory::expect_room("the work on a frame", 64 * PART.min(voxels * frames))?;
        let pixels = Some((first..voxels.min(first + PART)).map(index).collect());
        Ok(Wanted { pixels, frames: frame..frames.min(frame + (PART / voxels).max(1)) })
    }
}

pub struct Writer {
    layout: Layout,
    is_complex: bool,
    written: u64,
    /// The plain file, and the compressed one that is to be made of it. That lies beside the other, since the temporary
    /// folder is often in the memory.
    files: Vec<Passing>,
}

impl Writer {
    pub fn new(file: &Path, layout: Layout, is_complex: bool, is_compressed: bool) -> Result<(Self, Wanted)> {
        let endings = [".nii", ".gz"].into_iter().take(1 + usize::from(is_compressed));
        let (wanted, files) = (layout.after(0)?, endings.map(|end| Passing::beside(file, end)).collect::<Result<_>>()?);
        Ok((Self { layout, is_complex, written: 0, files }, wanted))
    }

    /// Every viewer reads these types.
    fn append(&self, file: &Path, part: &Array) -> Result<()> {
        let (series, before) = (&self.layout.series, self.written);
        // A host may drop an imaginary part that is all zero.
        let values = (0..part.real.count())
            .map(|k| Complex64::new(part.real.at(k), part.imaginary.map_or(0.0, |own| own.at(k))));
        match (self.is_complex, part.real) {
            (true, real) if real.class() == "single" => {
                series.append(file, before, &Vec::from_iter(values.map(|z| Complex32::new(z.re as f32, z.im as f32))))
            }
            (true, _) => series.append(file, before, &Vec::from_iter(values)),
            (_, Numbers::Uint8(values) | Numbers::Logical(values)) => series.append(file, before, values),
            (_, Numbers::Int16(values)) => series.append(file, before, values),
            (_, Numbers::Int32(values)) => series.append(file, before, values),
            (_, Numbers::Single(values)) => series.append(file, before, values),
            (_, real) => series.append(file, before, &Vec::from_iter(real.iter())),
        }
    }
}

impl Task for Writer {
    fn take(&mut self, part: &Array, _: &SharedResources) -> Result<Step> {
        memory::expect_room("the work on a frame", 16 * part.real.count())?;
        self.files[0].write(|file| self.append(file, part))?;
        self.written += part.real.count() as u64;
        if self.written < self.layout.series.count() {
            return self.layout.after(self.written).map(Step::Wants);
        }
        if let [plain, packed] = &self.files[..] {
            packed.write(|packed| gzip::compress(plain.path(), packed))?;
        }
        self.files.pop().map_or(Ok(()), Passing::finish)?;
        Ok(Step::Gives(Output::Empty.into()))
    }
}
