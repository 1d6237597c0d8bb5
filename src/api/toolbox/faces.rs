//! One frame's surfaces, as a picture or a simulation is given them.

use crate::api::input::Input;
use crate::error::{Result, fail};
use crate::model::shape::{size_along, squeezed};
use crate::model::{Unit, Value};
use crate::picture::Faces;

/// With no depths there are none.
pub fn read(input: &Input) -> Result<Faces> {
    let described = input.value.describe();
    let members = match input.value {
        Value::Structs(frames) if frames.len() == 1 => &frames[0],
        Value::Structs(_) => {
            fail!(Size, "`.surfaces` is {described}; expected those of one frame, such as `info.surfaces[k]`.")
        }
        _ => fail!(
            Class,
            "`.surfaces` is {described}; expected a `:struct` with `.x` and `.z`, such as `info.surfaces`."
        ),
    };
    let [x, z] = Input::members(".surfaces", members, ["x", "z"], "a `:struct` such as `info.surfaces`")?;
    let optional = |name| Input::member(".surfaces", members, name).and_then(Input::given);
    let Some(z) = z.given() else { return Ok(Faces::default()) };
    let axis = |input: &Input| {
        let values = input.series(&Unit::POSITION, None)?;
        if values.windows(2).any(|pair| pair[1] <= pair[0]) {
            fail!(Value, "`{}` is out of order; expected strictly increasing values.", input.name);
        }
        Ok(values)
    };
    let (x_m, y_m) = (axis(&x)?, optional("y").as_ref().map_or(Ok(Vec::new()), axis)?);
    let (depths, rows, columns) = (z.real("depths")?, x_m.len(), y_m.len());
    let (dims, points) = (&depths.dims, rows * columns.max(1));
    let is_vector = columns == 0 && squeezed(dims) == [rows];
    let fits = is_vector || size_along(dims, 0) == rows && (columns == 0 || size_along(dims, 1) == columns);
    if !fits || depths.real.count() > 2 * points {
        let described = z.value.describe();
        match columns {
            0 => fail!(
                Size,
                "`{}` is {described}; expected {rows} rows, and a column for each surface. Is it transposed?",
                z.name
            ),
            _ => fail!(
                Size,
                "`{}` is {described}; expected [`.x.size`, `.y.size`] = {rows}x{columns}, and a page for each of one or two \
                 surfaces. Are x and y swapped? Make its grid with `grid_by_axes`.",
                z.name
            ),
        }
    }
    Unit::POSITION.check_all(&z.name, depths.real.iter().filter(|depth| !depth.is_nan()))?;
    let reverberation = optional("reverberation").filter(|input| !input.value.scalar().is_some_and(f64::is_nan));
    let reverberation_m = reverberation.map(|input| input.quantity(&Unit::POSITION)).transpose()?;
    Ok(Faces { x_m, y_m, z_m: z.values()?.chunks(points).map(Vec::from).collect(), reverberation_m })
}
