//! Reads the reference that an earlier call measured motion against.

use num_complex::Complex32;

use super::surfaces;
use crate::api::input::Input;
use crate::error::{Result, fail};
use crate::model::{MotionReference, Plan, Unit, Value};

const NAME: &str = "motion_reference";
/// No plan's reference has as many values in any member.
const MOST: usize = 1 << 16;

/// For a plan that measures motion. The reference checks itself against that.
pub fn read(input: &Input, plan: &Plan) -> Result<MotionReference> {
    let [members] = input.value.elements() else {
        fail!(
            Class,
            "`motion_reference` is {}; expected one struct. Pass `info.motion_reference`.",
            input.value.describe()
        );
    };
    let [places, steps, echoes] =
        Input::members(NAME, members, ["places", "steps", "echoes"], "those of `info.motion_reference`")?;
    let (Value::Array(values), true) = (echoes.value, echoes.value.count().max(places.value.count()) <= MOST) else {
        fail!(
            Value,
            "`motion_reference` has been changed; expected `info.motion_reference` as it came. Take a new one."
        );
    };
    let echo =
        |k: usize| Complex32::new(values.real.at(k) as f32, values.imaginary.map_or(0.0, |own| own.at(k) as f32));
    let (places_m, steps_m) = (places.values()?, steps.series(&Unit::POSITION, Some(3))?);
    let count = places_m.len() / 3;
    // Its skull has been smoothed already.
    let as_it_is = |_| surfaces::skull(NAME, members, plan)?.smoothed(plan, NAME, 0.0);
    let has_skull = !Value::among(members, "z").is_empty();
    Ok(MotionReference {
        places_m: (0..count).map(|row| [0, 1, 2].map(|axis| places_m[axis * count + row])).collect(),
        steps_m: [0, 1, 2].map(|axis| steps_m[axis]),
        echoes: (0..values.real.count()).map(echo).collect(),
        skull: plan.medium.bone.as_ref().filter(|_| has_skull).map(as_it_is).transpose()?,
    })
}
