//! Reads the surfaces that a user supplies.

use crate::api::input::Input;
use crate::error::{Result, fail};
use crate::memory;
use crate::model::Value;
use crate::model::shape::{size_text, squeezed};
use crate::model::{Plan, Skull};

/// For a plan that has a bone.
pub fn read(input: &Input, plan: &Plan) -> Result<Vec<Skull>> {
    let Value::Structs(elements) = input.value else {
        fail!(
            Class,
            "`surfaces` is {}; expected a struct with `.x` and `.z`. Pass `info.surfaces`, or `none` to search.",
            input.value.describe()
        );
    };
    let one = |(index, members): (usize, &Vec<(String, Value)>)| {
        let name = if elements.len() > 1 { format!("surfaces[{index}]") } else { "surfaces".into() };
        skull(&name, members, plan)?.supplied(plan, &name)
    };
    elements.iter().enumerate().map(one).collect()
}

pub fn skull(name: &str, members: &[(String, Value)], plan: &Plan) -> Result<Skull> {
    let form = "`.x` (n x 1) and `.z` (n x `.number_of_surfaces`), in metres";
    let [x, z] = Input::members(name, members, ["x", "z"], form)?;
    let optional = |member| Input::member(name, members, member).and_then(Input::given);
    let y_m = optional("y").filter(|_| plan.is_volume()).map_or(Ok(Vec::new()), |y| y.vector())?;
    let x_m = x.vector()?;
    let face: Vec<usize> = [x_m.len(), y_m.len()].into_iter().filter(|&count| count > 0).collect();
    let points: usize = face.iter().product();
    let z_m = depths_m(&z, &face, plan.medium.bone.as_ref().map_or(0, |bone| bone.surfaces))?;
    // These three only describe the depths, so what cannot be read of them is dropped.
    let confidence = optional("confidence").and_then(|input| input.vector().ok()).unwrap_or_default();
    let given_reverberation_m = optional("reverberation").and_then(|input| input.number().ok());
    let seen = optional("measured").and_then(|input| input.real("").ok()).map(|array| array.real);
    let measured = seen.filter(|seen| seen.count() == z_m.len() * points).map_or(Vec::new(), |seen| {
        (0..z_m.len()).map(|surface| (0..points).map(|k| seen.at(surface * points + k) != 0.0).collect()).collect()
    });
    let delay_s = optional("delay").map_or(Ok(Vec::new()), |input| delays_s(&input, &face))?;
    let screens_s = optional("screens").map_or(Ok(Vec::new()), |input| screens_s(&input, &face))?;
    Ok(Skull { x_m, y_m, z_m, confidence, measured, delay_s, screens_s, given_reverberation_m, ..Skull::default() })
}

fn delays_s(input: &Input, face: &[usize]) -> Result<Vec<f64>> {
    if face.get(1).is_none_or(|&rows| rows == 1) {
        return input.vector();
    }
    let delays_s = input.values()?;
    if delays_s.iter().any(|&delay| delay != 0.0) && squeezed(&input.real("")?.dims) != squeezed(face) {
        fail!(
            Size,
            "`{}` is {}; expected [`.x.size`, `.y.size`] = {}. Give one for each point.",
            input.name,
            input.value.describe(),
            size_text(face)
        );
    }
    Ok(delays_s)
}

/// Any number of screens, each of which has the shape of a `face`.
fn screens_s(input: &Input, face: &[usize]) -> Result<Vec<Vec<f64>>> {
    let (delays_s, points) = (input.values()?, face.iter().product::<usize>().max(1));
    if delays_s.iter().all(|&delay| delay == 0.0) {
        return Ok(Vec::new());
    }
    if squeezed(&input.real("")?.dims) != squeezed(&[face, &[delays_s.len() / points]].concat()) {
        fail!(
            Size,
            "`{}` is {}; expected {} values for each screen, like `.delay`. Resample it with the depths, or remove it.",
            input.name,
            input.value.describe(),
            size_text(face)
        );
    }
    Ok(delays_s.chunks(points).map(Vec::from).collect())
}

/// The depths of `count` surfaces, each of which has the shape of a `face`.
fn depths_m(z: &Input, face: &[usize], count: usize) -> Result<Vec<Vec<f64>>> {
    let (shape, points) = ([face, &[count]].concat(), face.iter().product::<usize>());
    let (array, has_y) = (z.real("n x `.number_of_surfaces` depths")?, face.len() > 1);
    if squeezed(&array.dims) != squeezed(&shape) {
        let mend = match has_y {
            false if array.dims == [count, points] => "Transpose it.",
            false if array.dims.len() > 2 => {
                "Faces that change along y need a field `.y`, and a volume: see `medium_y`."
            }
            false => "Give one column for each surface, or change `number_of_surfaces`.",
            true if array.dims.starts_with(&[face[1], face[0]]) => "Use `.z.transpose(1, 0, 2)`, or `grid_by_axes`.",
            true => "Give one page for each surface, or change `number_of_surfaces`.",
        };
        fail!(
            Size,
            "`{}` is {}; expected [`.x.size`, {}`.number_of_surfaces`] = {}. {mend}",
            z.name,
            size_text(&array.dims),
            if has_y { "`.y.size`, " } else { "" },
            size_text(&shape)
        );
    }
    memory::expect_room("`surfaces`", 9 * (count + 2) * points)?;
    Ok((0..count).map(|surface| (0..points).map(|k| array.real.at(surface * points + k)).collect()).collect())
}
