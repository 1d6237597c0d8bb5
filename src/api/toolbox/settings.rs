//! The commands with which a front end keeps an imager's settings.

use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::layer::Layer;
use crate::api::output::{Output, Reply};
use crate::api::read::is_matrix;
use crate::api::sessions::Sessions;
use crate::api::setting::{Part, Setting};
use crate::error::{Result, fail};
use crate::model::{Unit, Value};

/// Some `inputs` after the pairs of `changes`, and then under a whole struct, the `layer`.
pub fn overlay(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let mut inputs = Layer::of_pairs(&arguments, "inputs");
    inputs.change(&Layer::of_pairs(&arguments, "changes"));
    Ok(Output::from(inputs.under(&Layer::of_input(&arguments, "layer")?)).into())
}

/// The settings that a `probe` brings. One that was read from a file has a `setup` too.
pub fn probe_inputs(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    use Setting::{NumberOfSurfaces, ProcessingType};
    let setup = Layer::of_input(&arguments, "setup")?;
    let mut inputs = setup.clone().under(&Layer::of_input(&arguments, "probe")?);
    // A file's type 1, or its lens with no surface, only says what medium it knew of, and leaves the user free to give more.
    let mut rest = setup.clone();
    rest.remove(&[ProcessingType, NumberOfSurfaces]);
    let (rest, chosen) =
        (rest.completed(), |layer: &Layer| [ProcessingType, NumberOfSurfaces].map(|own| layer.number(own)));
    if setup.number(ProcessingType) == Some(1.0) {
        inputs.remove(&[ProcessingType]);
    } else if setup.number(NumberOfSurfaces) == Some(0.0) && chosen(&setup) == chosen(&rest) {
        inputs.remove(&[ProcessingType, NumberOfSurfaces]);
    }
    Elements::of(&inputs, &Value::Empty)?;
    Ok(Output::from(inputs).into())
}

/// Whether all that some inputs know of a lens came with their probe.
pub fn has_probes_lens(inputs: &Layer, probe: &Layer) -> bool {
    inputs.names().filter(|own| own.part() == Part::Lens).all(|own| inputs.get(own).equals(&probe.get(own)))
}

pub fn lens_is_probes(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let [inputs, probe] = ["inputs", "probe"].map(|name| Layer::of_pairs(&arguments, name));
    Ok(Output::flag(has_probes_lens(&inputs, &probe)).into())
}

/// A probe's elements.
pub struct Elements {
    pub places: Vec<[f64; 3]>,
    /// Whether it is a matrix probe, or its settings are those of a volume.
    pub has_y: bool,
}

impl Elements {
    /// A matrix probe of one row is known by the two values of the `pitch` in its struct.
    pub fn of(inputs: &Layer, probe: &Value) -> Result<Self> {
        use Setting::{ElementX, ElementY, ElementZ, MediumY};
        if !inputs.has(ElementX) || !inputs.has(ElementZ) {
            fail!(MissingField, "The probe lacks `.element_x` or `.element_z`. Make it with `probe()`.");
        }
        let along = |setting: Setting, count| {
            Input::new(format!("probe.{}", setting.name()), &inputs.get(setting)).series(&Unit::POSITION, count)
        };
        let x_m = along(ElementX, None)?;
        let (z_m, has_pitches) = (along(ElementZ, Some(x_m.len()))?, probe.member("pitch").count() == 2);
        let has_y = inputs.has(MediumY) || is_matrix(&inputs.settings(0)) || inputs.has(ElementY) && has_pitches;
        let y_m = if has_y && inputs.has(ElementY) { along(ElementY, Some(x_m.len()))? } else { vec![0.0; x_m.len()] };
        Ok(Self { places: (0..x_m.len()).map(|k| [x_m[k], y_m[k], z_m[k]]).collect(), has_y })
    }

    /// Those of an input that has a probe's settings.
    pub fn read(arguments: &Arguments, name: &'static str) -> Result<Self> {
        Self::of(&Layer::of_pairs(arguments, name), arguments.get(name).value)
    }
}
