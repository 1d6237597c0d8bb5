//! Reads the pixels or voxels: a grid or a list, and the points at which times are asked for.

use crate::api::input::Input;
use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::{Result, fail};
use crate::model::shape::{size_along, size_text, squeezed};
use crate::model::{Grid, Scan, Unit};
use crate::{limits, memory};

pub fn read(settings: &Settings) -> Result<Scan> {
    let (x, z) = (settings.input(Setting::MediumX), settings.input(Setting::MediumZ));
    // A script for a plane may well keep its one y among its settings.
    let is_plane = !settings.has(Setting::ElementY) && settings.if_number(Setting::MediumY) == Some(0.0);
    let y = settings.get(Setting::MediumY).filter(|_| !is_plane);
    let is_matrix = |input: &Input| input.real("a vector").map(|array| squeezed(&array.dims).len() > 1);
    let stated = settings.read(Setting::PixelList, Input::flag)?;
    let (scan, across, down) = if stated.unwrap_or(is_matrix(&x)? && is_matrix(&z)?) {
        (list(&x, y.as_ref(), &z)?, "the columns of `medium_x`", "the rows of `medium_z`")
    } else {
        let grid = Grid { x_m: x.vector()?, z_m: z.vector()? };
        let scan = match &y {
            Some(y) => Scan::Volume { grid, y_m: y.vector()? },
            None => Scan::Grid(grid),
        };
        (scan, "the length of `medium_x`", "the length of `medium_z`")
    };
    scan.check()?;
    settings.check_size(Setting::Nx, scan.dims()[1], across)?;
    settings.check_size(Setting::Nz, scan.dims()[0], down)?;
    Ok(scan)
}

fn list(x: &Input, y: Option<&Input>, z: &Input) -> Result<Scan> {
    let (x_array, z_array) = (x.real("the pixels' x")?, z.real("the pixels' z")?);
    let (dims, count) = (&x_array.dims, x_array.real.count());
    let shape = [0, 1, 2].map(|axis| size_along(dims, axis));
    let held: usize = shape[..if y.is_some() { 3 } else { 2 }].iter().product();
    if squeezed(dims) != squeezed(&z_array.dims) || held != count {
        fail!(
            Size,
            "`medium_x` is {} and `medium_z` is {}; expected two matrices of one size for a list of pixels, or with `medium_y` \
             two arrays of up to three dimensions. For a grid, give two vectors and no `pixel_list`.",
            size_text(dims),
            size_text(&z_array.dims)
        );
    }
    limits::check("pixels in `medium_x` and `medium_z`", count, limits::PIXELS, "Use fewer.")?;
    let (x_m, z_m) = (x.values()?, z.values()?);
    let Some(y) = y else { return Ok(Scan::List { shape: [shape[0], shape[1]], x_m, z_m }) };
    let y_m = match squeezed(&y.real("the voxels' y")?.dims) {
        own if own.is_empty() => memory::filled("`medium_y`", count, y.quantity(&Unit::POSITION)?)?,
        own if own == squeezed(dims) => y.values()?,
        _ => fail!(
            Size,
            "`medium_y` is {}; expected {}, as `medium_x` and `medium_z` are, or one y for them all. For a grid, give three vectors.",
            y.value.describe(),
            size_text(dims)
        ),
    };
    Ok(Scan::Voxels { shape, x_m, y_m, z_m })
}

/// Rows of `[x z]` or `[x y z]`, as a list of one column.
pub fn points(input: &Input, is_volume: bool) -> Result<Scan> {
    let array = input.real("rows of [x z] or [x y z]")?;
    let (count, columns) = (size_along(&array.dims, 0), size_along(&array.dims, 1));
    if array.dims != [count, columns] || !(2 + usize::from(is_volume)..=3).contains(&columns) {
        fail!(
            Size,
            "`times_at` is {}; expected rows of {}. Give one row for each point.",
            size_text(&array.dims),
            if is_volume { "[x y z]" } else { "[x z], or of [x y z] for a volume" }
        );
    }
    limits::check("points in `times_at`", count, limits::PIXELS, "Use fewer.")?;
    let mut x_m = input.values()?;
    Unit::POSITION.check_each(&input.name, &x_m)?;
    let z_m = memory::collected("`times_at`", x_m.drain((columns - 1) * count..))?;
    if columns == 2 {
        return Ok(Scan::List { shape: [count, 1], x_m, z_m });
    }
    let y_m = memory::collected("`times_at`", x_m.drain(count..))?;
    Ok(Scan::Voxels { shape: [count, 1, 1], x_m, y_m, z_m })
}

/// The grid whose rows or columns `input` counts. `instead` is what serves with a list.
pub fn grid_for<'s>(scan: &'s Scan, input: &Input, instead: &str) -> Result<&'s Grid> {
    match scan.grid() {
        Some(grid) => Ok(grid),
        None => fail!(
            Value,
            "`{}` counts the rows or columns of a grid, but `medium_x` and `medium_z` are a list of pixels. Give {instead} in its place.",
            input.name
        ),
    }
}
