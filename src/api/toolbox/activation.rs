//! The command that finds where the power follows a stimulus.

use crate::activation::{self, Design, Experiment, Score};
use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::output::{Output, Reply, Shape};
use crate::api::sessions::Sessions;
use crate::error::{Result, fail};
use crate::model::shape::{Axes, squeezed};
use crate::model::{Data, Unit};
use crate::numerics::mean;
use crate::{limits, memory};

/// The columns of a vector or a matrix.
fn columns(input: &Input) -> Result<Vec<Vec<f64>>> {
    let dims = &input.real("a vector, or a matrix of columns")?.dims;
    let rows = if squeezed(dims).len() <= 1 { input.value.count() } else { dims[0] };
    if squeezed(dims).len() > 2 || rows == 0 || input.value.count() > rows * limits::REGRESSORS {
        fail!(
            Size,
            "`{}` is {}; expected a vector, or a few columns. Transpose it if time runs along its rows.",
            input.name,
            input.value.describe()
        );
    }
    Ok(input.values()?.chunks(rows).map(Vec::from).collect())
}

/// Each column's mean over every image's frames, less its mean over all. A frame that was not measured has no say.
fn motions(input: &Input, images: usize) -> Result<Vec<Vec<f64>>> {
    let columns = columns(input)?;
    let (rows, per_image) = (columns[0].len(), columns[0].len() / images);
    if per_image == 0 || rows - per_image * images >= per_image {
        fail!(
            Size,
            "`motion` has {rows} rows for {images} images; expected one for each image, or as many for each as its block has frames. If blocks overlap, give each one's mean."
        );
    }
    Unit::FINITE.check_all("motion", columns.iter().flatten().copied().filter(|own| !own.is_nan()))?;
    let known = |values: &[f64]| mean(values.iter().copied().filter(|own| !own.is_nan()));
    let centred = |column: &Vec<f64>| {
        let level = known(column);
        column
            .chunks_exact(per_image)
            .take(images)
            .map(|own| known(own) - level)
            .map(|own| if own.is_nan() { 0.0 } else { own })
            .collect()
    };
    Ok(columns.iter().map(centred).collect())
}

pub fn activation(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    const CUTOFF: Unit = Unit::new(0.0, 1e3, "Hz", "Give a frequency, or 0 for no drift.");
    let (power, stimuli) = (arguments.get("power"), columns(&arguments.get("stimulus"))?);
    let (array, images) = (power.real("real images of power")?, stimuli[0].len());
    let shape = &array.dims[..array.dims.iter().rposition(|&size| size != 1).unwrap_or(0)];
    if array.dims[shape.len()] != images || shape.len() > 3 {
        fail!(
            Size,
            "`power` is {}, and `stimulus` has {images} values; expected `=Image [Nz, Nx, blocks]` or `=Volume [Nz, Nx, Ny, blocks]`, and a value for each block.",
            power.value.describe_with(|dims| Axes::of_pixels(dims.len() > 3).size(dims))
        );
    }
    limits::check("images of power", images, limits::ACTIVATION_IMAGES, "Use longer blocks, or cut the run.")?;
    Unit::FINITE.check_all("stimulus", stimuli.iter().flatten().copied())?;
    Unit::FINITE.check_all("power", array.real.iter())?;
    let design = Design::new(&Experiment {
        stimuli,
        motions: arguments.read("motion", |input| motions(input, images))?.unwrap_or_default(),
        rate_hz: arguments.get("rate").quantity(&Unit::RATE)?,
        response: arguments.read("response", |input| input.series(&Unit::FINITE, None))?,
        cutoff_hz: arguments.quantity("drift_cutoff", &CUTOFF)?.unwrap_or(0.01),
    })?;
    let (pixels, count) = (shape.iter().product::<usize>(), design.stimuli);
    let course = |pixel: usize| (0..images).map(|image| array.real.at(pixel + pixels * image)).collect();
    let scores = sessions
        .shared()
        .lend()?
        .workers
        .pool()
        .install(|| activation::scores(&design, pixels, course))
        .map_err(memory::with_mend)?;
    let image = |pages: usize, value: fn(&Score) -> f32| {
        let mut dims = Vec::from(shape);
        dims.resize(dims.len().max(2), 1);
        dims.extend((pages > 1).then_some(pages));
        let values = memory::collected(
            "the scores",
            (0..pages * pixels).map(|k| value(&scores[k % pixels * count + k / pixels])),
        )?;
        Ok(Output::Array(Shape::Ordered(Axes::of_pixels(shape.len() > 2), dims), Data::Single(values)))
    };
    let members = [
        ("z", image(count, |own| own.z)?),
        ("change", image(count, |own| own.change)?),
        ("autocorrelation", image(1, |own| own.autocorrelation)?),
        ("design", Output::doubles(vec![images, design.columns.len()], design.columns.concat())),
        ("degrees_of_freedom", Output::whole(images - design.columns.len())),
    ];
    Ok(Reply::new(Output::record(members), design.warning))
}
