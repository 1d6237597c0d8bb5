//! An image that the user gives, and its pixels.

use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::task::Run;
use crate::error::{Result, fail};
use crate::model::shape::{Axes, REORDERINGS, size_along, squeezed};
use crate::model::{Array, Unit, Value};
use crate::pixels::{Places, Ticks};
use crate::{limits, memory};

/// How many frames an array may have.
#[derive(Clone, Copy, PartialEq)]
pub enum Frames {
    One,
    /// Those of a volume lie along a fourth axis, even if it is one slice.
    Many,
    /// Those of one slice may also lie along the third.
    Loosely,
}

pub struct Pixels {
    pub places: Places,
    /// Whether a y was given, so that a point has one too.
    pub has_y: bool,
}

fn dims_of<'a>(input: &Input<'a>) -> Result<&'a [usize]> {
    input.real("a vector").map(|array| &array.dims[..])
}

impl Pixels {
    /// The size of an image on them only tells vectors that are a list from axes.
    pub fn read(arguments: &Arguments, image: &[usize]) -> Result<Self> {
        Self::of_inputs((arguments.get("x"), arguments.get("z"), arguments.get("medium_y").given()), image)
    }

    /// From an x, a z and any y.
    pub fn of_inputs((x, z, y): (Input, Input, Option<Input>), image: &[usize]) -> Result<Self> {
        let (has_y, inputs) = (y.is_some(), [Some(&x), Some(&z), y.as_ref()]);
        let sizes = inputs.into_iter().flatten().map(dims_of).collect::<Result<Vec<_>>>()?;
        let [x_m, z_m] = [x.all(&Unit::POSITION)?, z.all(&Unit::POSITION)?];
        let y_m = y.as_ref().map_or(Ok(vec![0.0]), |y| y.all(&Unit::POSITION))?;
        let are_vectors = sizes.iter().all(|dims| squeezed(dims).len() <= 1);
        // With axes of n values, the image would have n^2 or n^3.
        let (count, frame) = (x_m.len(), [size_along(image, 0), size_along(image, 1)]);
        let matches = z_m.len() == count && [1, count].contains(&y_m.len());
        if are_vectors && !(matches && count > 1 && frame.contains(&1) && frame.contains(&count)) {
            for (name, axis) in [(&*x.name, &x_m), (&z.name, &z_m), (y.as_ref().map_or("", |y| &y.name), &y_m)] {
                if axis.windows(2).any(|pair| pair[1] <= pair[0]) {
                    fail!(Value, "`{name}` is out of order; expected strictly increasing values, as for `imager()`.");
                }
            }
            let count = count.saturating_mul(y_m.len()).saturating_mul(z_m.len());
            limits::check("pixels", count, limits::PIXELS, "Use fewer.")?;
            return Ok(Self { places: Places::Grid(Ticks([x_m, y_m, z_m])), has_y });
        }
        let shape =
            if are_vectors { [frame[0], frame[1], 1] } else { [0, 1, 2].map(|axis| size_along(sizes[0], axis)) };
        let is_alike = |dims: &&[usize]| are_vectors || (0..4).all(|k| size_along(dims, k) == size_along(sizes[0], k));
        let held: usize = shape[..2 + usize::from(has_y)].iter().product();
        if !sizes.iter().take(2 + usize::from(y_m.len() > 1)).all(is_alike) || held != count {
            let axes = Axes::of_pixels(has_y);
            let [x, z, y] = inputs.map(|input| input.map(|input| input.value.describe_with(|dims| axes.size(dims))));
            let (x, z) = (x.unwrap_or_default(), z.unwrap_or_default());
            match y {
                Some(y) => fail!(
                    Size,
                    "`x` is {x}, `z` is {z} and `medium_y` is {y}; expected three vectors, or three arrays of one size, with \
                     three dimensions at most. One slice has a scalar `medium_y`."
                ),
                None => fail!(
                    Size,
                    "`x` is {x} and `z` is {z}; expected two vectors, or two matrices of one size such as `sector()` gives. \
                     For a volume, give '`.medium_y`' too."
                ),
            }
        }
        limits::check("pixels", count, limits::PIXELS, "Use fewer.")?;
        let points = (0..count).map(|k| [x_m[k], y_m[k % y_m.len()], z_m[k]]);
        Ok(Self { places: Places::List(shape, memory::collected("the list of pixels", points)?), has_y })
    }

    /// The same for a run, with the count of its frames.
    pub fn of_run(arguments: &Arguments, name: &'static str, many: Frames) -> Result<(Self, Run, usize)> {
        let run = Run::read(&arguments.get(name))?;
        let pixels = Self::read(arguments, &run.dims)?;
        let frames = pixels.frames_in(name, &run.dims, many)?;
        Ok((pixels, run, frames))
    }

    /// The same for the `frames` of flow.
    pub fn of_frames(arguments: &Arguments) -> Result<(Self, usize)> {
        let run = Run::read(&arguments.get("frames"))?;
        if run.is_logical {
            fail!(Class, "`frames` is `:logical`; expected a full numeric array. Check the order of the inputs.");
        } else if run.dims.iter().skip(3).any(|&size| size != 1) && !arguments.has("medium_y") {
            fail!(
                Size,
                "`frames` is {}; expected `=Image [Nz, Nx, frames]`, as the `.output_type` 'filtered' gives, or \
                 `=Volume [Nz, Nx, Ny, frames]` with '`.medium_y`'.",
                Axes::Image.size(&run.dims)
            );
        }
        Self::of_run(arguments, "frames", Frames::Loosely).map(|(pixels, _, frames)| (pixels, frames))
    }

    pub fn axes(&self) -> Axes {
        Axes::of_pixels(self.has_y)
    }

    /// How many frames on these pixels an array of this size has.
    pub fn frames_in(&self, name: &str, dims: &[usize], many: Frames) -> Result<usize> {
        let (expected, is_list) = (self.places.shape(), matches!(self.places, Places::List(..)));
        let mut given = [0, 1, 2, 3].map(|axis| size_along(dims, axis));
        let has_pages = !self.has_y || expected[2] == 1 && (is_list || many == Frames::Loosely) && given[3] == 1;
        if has_pages && many != Frames::One {
            given.swap(2, 3);
        }
        if is_list && squeezed(&expected).len() == 1 && [given[1], given[0], given[2]] == expected {
            given.swap(0, 1);
        }
        let ([rows, columns, slices, frames], count) = (given, dims.iter().product::<usize>());
        let is_whole = count > 0 && count == given.iter().product::<usize>() && (frames == 1 || many != Frames::One);
        if [rows, columns, slices] == expected && is_whole {
            return Ok(frames);
        }
        let order = REORDERINGS.into_iter().find(|order| order.map(|axis| given[axis]) == expected);
        let mend = match (self.has_y, many == Frames::One, order) {
            _ if count == 0 => "Give it a value.".into(),
            (false, true, _) if given[..2] == expected[..2] => {
                "Pick one frame. If it is a volume, give '`.medium_y`'.".into()
            }
            (false, false, _) if given[..2] == expected[..2] => {
                "Pick or sum what `.keep` has kept. If it is a volume, give '`.medium_y`'.".into()
            }
            (false, ..) if [columns, rows] == expected[..2] => "Transpose it, or swap `x` and `z`.".into(),
            (false, ..) => "Give the `x` and `z` that it was made with.".into(),
            (true, true, _) if given[..3] == expected => "Pick one frame.".into(),
            (true, false, _) if given[..3] == expected => "Pick or sum what `.keep` has kept.".into(),
            (true, _, Some([a, b, c])) => {
                format!("Reorder it, as `{name}.transpose({a}, {b}, {c}, 3)` does, or check which axis is which.")
            }
            (true, ..) if [rows, columns, 1] == expected => {
                "Give a `medium_y` for each slice. Frames of one slice are `=Volume [Nz, Nx, 1, frames]`.".into()
            }
            (true, ..) => "Give the `x`, `z` and `medium_y` that it was made with.".to_string(),
        };
        let form = match (is_list, self.has_y) {
            (true, false) => "the size of `x` and `z`,",
            (true, true) => "the size of `x`, `z` and `medium_y`,",
            (false, false) => "`=Image [Nz, Nx]` =",
            (false, true) => "`=Volume [Nz, Nx, Ny]` =",
        };
        let frames = match (many, self.has_y) {
            (Frames::One, _) => "",
            (_, false) => ", with any frames along a third axis",
            (_, true) => ", with any frames along a fourth axis",
        };
        let (given, expected) = (self.axes().size(dims), self.axes().size(&expected[..2 + usize::from(self.has_y)]));
        fail!(Size, "`{name}` is {given}; expected {form} {expected}{frames}. {mend}")
    }

    /// One frame on these pixels.
    pub fn frame<'a>(&self, input: &Input<'a>) -> Result<&'a Array<'a>> {
        let dims = Run::read(input)?.dims;
        self.frames_in(&input.name, &dims, Frames::One)?;
        let Value::Array(array) = input.value else { unreachable!("it has a frame's size") };
        Ok(array)
    }

    /// The magnitudes of one frame, which must be an envelope or complex.
    pub fn envelope(&self, input: &Input) -> Result<Vec<f64>> {
        let array = self.frame(input)?;
        let values = memory::collected("the image", (0..array.real.count()).map(|pixel| array.magnitude(pixel)))?;
        if values.iter().any(|&value| value < 0.0) {
            fail!(
                Value,
                "The image has negative values; expected an envelope or a complex image, not decibels or a velocity."
            );
        } else if !values.iter().all(|value| value.is_finite()) {
            fail!(Value, "The image has NaN or Inf; expected finite values. Set those pixels to 0.");
        }
        Ok(values)
    }
}

/// Refuses options that only a volume has, where there is no y.
pub fn expect_volume_for(arguments: &Arguments, names: &[&'static str]) -> Result<()> {
    match names.iter().find(|name| arguments.has(name) && !arguments.has("medium_y")) {
        Some(name) => fail!(MissingField, "`{name}` is for a volume, so give '`.medium_y`' too."),
        None => Ok(()),
    }
}
