//! The command that turns a CT into speeds.

use crate::api::arguments::Arguments;
use crate::api::output::{Output, Reply};
use crate::api::sessions::Sessions;
use crate::ct::{self, Line};
use crate::error::{Result, fail};
use crate::model::{Numbers, Unit};

pub fn speed(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    const DENSE: Unit = Unit::new(100.0, 1e4, "HU", "Dense bone has 1500 to 2500.");
    const INTERCEPT: Unit = Unit::new(-65536.0, 65536.0, "HU", "Give DICOM's RescaleIntercept.");
    let input = arguments.get("hounsfield");
    let Some(array) = input.value.numeric().filter(|array| array.imaginary.is_none()) else {
        match input.value.describe() {
            _ if input.value.is_empty() => fail!(Size, "`hounsfield` is empty; expected a slice or a volume of a CT."),
            described => fail!(Class, "`hounsfield` is {described}; expected real numbers. Give the CT's pixels."),
        }
    };
    let bone_units = arguments.quantity("bone_hounsfield", &DENSE)?.unwrap_or(2000.0);
    let soft = Unit::new(0.0, bone_units, "HU", "Keep it under `bone_hounsfield`.");
    let line = Line {
        tissue_m_s: arguments.quantity("tissue_sound_speed", &Unit::SPEED)?.unwrap_or(1540.0),
        bone_m_s: arguments.quantity("bone_sound_speed", &Unit::SPEED)?.unwrap_or(3100.0),
        threshold_units: soft
            .check("threshold", arguments.read("threshold", |input| input.number())?.unwrap_or(300.0))?,
        bone_units,
    };
    let (intercept, mut units) = (arguments.quantity("intercept", &INTERCEPT)?, input.values()?);
    units.iter_mut().for_each(|value| *value += intercept.unwrap_or(0.0));
    if units.iter().any(|value| value.is_infinite()) || !units.iter().any(|&value| ct::is_scanned(value)) {
        fail!(
            Value,
            "`hounsfield` has Inf, or nothing but NaN and padding; expected Hounsfield units. Check '`intercept`', and that \
             the slice lies in the CT."
        );
    }
    let has_eight_bits = matches!(array.real, Numbers::Int8(_) | Numbers::Uint8(_));
    let warning = if intercept.is_none() { ct::check(&units, &array.dims, has_eight_bits)? } else { None };
    units.iter_mut().for_each(|value| *value = line.speed_m_s(*value));
    Ok(Reply::new(Output::doubles(array.dims.clone(), units), warning))
}
