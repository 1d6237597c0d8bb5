//! Reads the pixels or voxels: a grid or a list, and the points of `TimesAt`.

use super::fields::Field;
use super::inputs::{Call, MEDIUM_X, MEDIUM_Z};
use super::value::{Input, Unit, size_text, squeezed};
use crate::error::{Result, fail};
use crate::model::{Grid, Scan};
use crate::{limits, memory};

pub fn read(call: &Call) -> Result<Scan> {
    let (x, z) = (call.input(MEDIUM_X), call.input(MEDIUM_Z));
    // A script for a plane may well keep its one y in Setup.
    let is_plane = call.setup.get(Field::ElementY).is_none() && call.setup.if_number(Field::MediumY) == Some(0.0);
    let y = call.setup.get(Field::MediumY).filter(|_| !is_plane);
    let is_matrix = |input: &Input| input.real("a vector").map(|array| squeezed(&array.dims).len() > 1);
    let stated = call.setup.read_with(Field::PixelList, |input| input.whole(0, 1, "true or false"))?;
    let (scan, across, down) = if stated.map_or(is_matrix(&x)? && is_matrix(&z)?, |flag| flag == 1) {
        (list(&x, y.as_ref(), &z)?, "the columns of MediumX", "the rows of MediumZ")
    } else {
        let grid = Grid { x_m: x.axis()?, z_m: z.axis()? };
        let scan = match &y {
            Some(y) => Scan::Volume { grid, y_m: y.axis()? },
            None => Scan::Grid(grid),
        };
        (scan, "the length of MediumX", "the length of MediumZ")
    };
    call.setup.check_size(Field::Nx, scan.dims()[1], across)?;
    call.setup.check_size(Field::Nz, scan.dims()[0], down)?;
    let what =
        if y.is_some() { "voxels in MediumX by Setup.MediumY by MediumZ" } else { "pixels in MediumX by MediumZ" };
    limits::check(what, scan.pixels(), limits::PIXELS, "Use a coarser or smaller grid.")?;
    Ok(scan)
}

fn list(x: &Input, y: Option<&Input>, z: &Input) -> Result<Scan> {
    let (x_array, z_array) = (x.real("the pixels' x")?, z.real("the pixels' z")?);
    let (dims, count) = (&x_array.dims, x_array.real.count());
    let shape = [0, 1, 2].map(|axis| dims.get(axis).copied().unwrap_or(1));
    let held: usize = shape[..if y.is_some() { 3 } else { 2 }].iter().product();
    if squeezed(dims) != squeezed(&z_array.dims) || held != count {
        fail!(
            Size,
            "MediumX is {} and MediumZ is {}; expected two matrices of one size for a list of pixels, or with Setup.MediumY \
             two arrays of up to three dimensions. For a grid, give two vectors and no Setup.PixelList.",
            size_text(dims),
            size_text(&z_array.dims)
        );
    }
    limits::check("pixels in MediumX and MediumZ", count, limits::PIXELS, "Use fewer.")?;
    let (x_m, z_m) = (x.converted(&Unit::POSITION, f64::from)?, z.converted(&Unit::POSITION, f64::from)?);
    let Some(y) = y else { return Ok(Scan::List { shape: [shape[0], shape[1]], x_m, z_m }) };
    let y_m = match squeezed(&y.real("the voxels' y")?.dims) {
        own if own.is_empty() => memory::filled(&y.name, count, y.quantity(&Unit::POSITION)?)?,
        own if own == squeezed(dims) => y.converted(&Unit::POSITION, f64::from)?,
        _ => fail!(
            Size,
            "{} is {}; expected {}, as MediumX and MediumZ are, or one y for them all. For a grid, give three vectors.",
            y.name,
            y.value.describe(),
            size_text(dims)
        ),
    };
    Ok(Scan::Voxels { shape, x_m, y_m, z_m })
}

/// Rows of `[x z]` or `[x y z]`, as a list of one column.
pub fn points(input: &Input, is_volume: bool) -> Result<Scan> {
    let array = input.real("rows of [x z] or [x y z]")?;
    let (count, columns) = (array.dims[0], array.real.count() / array.dims[0]);
    if array.dims != [count, columns] || !(2 + usize::from(is_volume)..=3).contains(&columns) {
        fail!(
            Size,
            "{} is {}; expected rows of {}. Give one row for each point.",
            input.name,
            size_text(&array.dims),
            if is_volume { "[x y z]" } else { "[x z], or of [x y z] for a volume" }
        );
    }
    limits::check(&format!("points in {}", input.name), count, limits::PIXELS, "Use fewer.")?;
    let mut x_m = input.converted(&Unit::POSITION, f64::from)?;
    let z_m = memory::collected(&input.name, x_m.drain((columns - 1) * count..))?;
    if columns == 2 {
        return Ok(Scan::List { shape: [count, 1], x_m, z_m });
    }
    let y_m = memory::collected(&input.name, x_m.drain(count..))?;
    Ok(Scan::Voxels { shape: [count, 1, 1], x_m, y_m, z_m })
}

/// The grid whose rows or columns `input` counts. `instead` is what serves with a list.
pub fn grid_for<'s>(scan: &'s Scan, input: &Input, instead: &str) -> Result<&'s Grid> {
    match scan.grid() {
        Some(grid) => Ok(grid),
        None => fail!(
            Value,
            "{} counts the rows or columns of a grid, but MediumX and MediumZ are a list of pixels. Give {instead} in its place.",
            input.name
        ),
    }
}
