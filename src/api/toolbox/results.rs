//! A study's results, which are MAT files whatever wrote them: their names, and what says whether one is due again.

use super::job::Job;
use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::layer::{Held, Layer};
use crate::api::mat_names;
use crate::api::output::{Name, Output, Reply, Shape};
use crate::api::sessions::Sessions;
use crate::api::setting::{Setting, Setting::*};
use crate::error::{Result, verbatim};
use crate::model::shape::squeezed;
use crate::model::{Data, Unit, Value};

const FORMAT_VERSION: f64 = 1.0;

/// Checks a study's pixels, and gives the count of its `workers`.
pub fn study(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (x, z) = (arguments.get("x"), arguments.get("z"));
    let size = |input: &Input| input.value.numeric().map(|array| array.dims.clone());
    for input in [Some(&x), Some(&z), arguments.get("medium_y").given().as_ref()].into_iter().flatten() {
        // The arrays of a list have one size.
        let is_listed = size(input) == size(&x) && size(&x) == size(&z);
        if is_listed { input.all(&Unit::POSITION) } else { input.series(&Unit::POSITION, None) }?;
    }
    Ok(Output::whole(arguments.read("workers", Input::count)?.unwrap_or(1)).into())
}

/// The `plain` name of a `file`'s result, and the one that is `marked` with a checksum of its path.
pub fn names(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    /// What a file system takes of a name.
    const MOST_BYTES: usize = 255;
    let file = arguments.get("file").path()?;
    let checksum = file
        .as_os_str()
        .as_encoded_bytes()
        .iter()
        .fold(0u32, |sum, &byte| sum.wrapping_mul(65599).wrapping_add(byte.into()));
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    let (stem, ending) = (
        &name[..name.iter().rposition(|&byte| byte == b'.').unwrap_or(name.len())],
        format!("_{checksum:08x}_tui.mat"),
    );
    let mut marked = [stem, ending.as_bytes()].concat();
    if marked.len() > MOST_BYTES {
        marked = stem.iter().copied().filter(u8::is_ascii).take(200).chain(ending.bytes()).collect();
    }
    let plain = Some([stem, b"_tui.mat"].concat()).filter(|own| own.len() <= MOST_BYTES).unwrap_or(marked.clone());
    let bytes = |name: Vec<u8>| Output::Array(Shape::Row(name.len()), Data::Bytes(name));
    Ok(Output::record([("plain", bytes(plain)), ("marked", bytes(marked))]).into())
}

/// Some settings under a MAT file's names, counting from 1.
fn stored(mut layer: Layer, first_index: usize, is_kept: fn(Setting) -> bool, form: fn(Held) -> Output) -> Output {
    layer.recount(first_index, 1);
    let kept = Setting::ALL.iter().filter(|&&own| is_kept(own));
    let member = |&own: &Setting| Some((Name::Own(mat_names::name_of(own).into()), form(layer.held(own)?.clone())));
    Output::Record(kept.filter_map(member).collect())
}

/// The `Setup` that a result keeps, from the `inputs` of its imager.
pub fn setup(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let inputs = Layer::of_pairs(&arguments, "inputs").completed();
    Ok(stored(inputs, arguments.settings.first_index, mat_names::is_field, |held| held.into()).into())
}

/// The version of the format, and the settings that decide an image. Where it is made does not, nor do the user's own.
pub fn header(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let job = Job::read(&arguments);
    let plain = |held: Held| match held.value() {
        Value::Text(text) => Output::Text(text.to_lowercase()),
        Value::Array(array) if squeezed(&array.dims).len() == 1 && array.imaginary.is_none() => {
            Output::row(array.real.iter())
        }
        _ => held.into(),
    };
    let decisive = |layer| stored(layer, job.first_index, |own| !matches!(own, Backend | Device | OutputDevice), plain);
    let mut removed = Vec::from_iter(job.removed.iter().copied().map(mat_names::name_of));
    removed.sort_unstable();
    let settings = [
        ("Probe", decisive(job.probe)),
        ("Inputs", decisive(job.inputs)),
        ("Removed", Output::text(removed.join(" "))),
    ];
    let own = |members: Vec<(&str, Output)>| {
        Output::Record(members.into_iter().map(|(name, it)| (Name::Own(name.into()), it)).collect())
    };
    Ok(own(vec![("FormatVersion", Output::number(FORMAT_VERSION)), ("Settings", own(settings.into()))]).into())
}

/// Whether two are the same but for rounding, in which two languages differ where they make one grid.
fn is_alike(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Array(own), Value::Array(theirs)) if own.imaginary.or(theirs.imaginary).is_none() => {
            let scale =
                own.real.iter().filter(|value| value.is_finite()).fold(0.0, |most, value| value.abs().max(most));
            let is_near = |(one, other): (f64, f64)| {
                one == other || (one - other).abs() <= 1e-12 * scale || one.is_nan() && other.is_nan()
            };
            squeezed(&own.dims) == squeezed(&theirs.dims) && own.real.iter().zip(theirs.real.iter()).all(is_near)
        }
        (Value::Structs(own), Value::Structs(theirs)) if own.len() == theirs.len() => {
            own.iter().zip(theirs).all(|(own, theirs)| {
                own.len() == theirs.len() && own.iter().all(|(name, value)| is_alike(value, Value::among(theirs, name)))
            })
        }
        _ => one.equals(other),
    }
}

/// Whether a `stored` header is of a 'later' format, the 'same' as the `wanted` one, or 'due' again. The front end
/// compares the file's name and the loader. The recording `changed` and the result was `written` at these seconds.
pub fn state(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let [stored, wanted] = ["stored", "wanted"].map(|name| arguments.get(name).value);
    let version = stored.member("FormatVersion");
    if !version.is_empty() && version.scalar() != Some(FORMAT_VERSION) {
        return Ok(Output::text("later").into());
    }
    let source = |header: &Value| {
        let of = |name| header.member("Source").member(name).scalar();
        (of("Bytes"), of("Modified").map(|days| (86400.0 * days).round()))
    };
    let is_kept = |name| is_alike(stored.member("Settings").member(name), wanted.member("Settings").member(name));
    // A file's time counts whole seconds, so it vouches only for a result of a later second. A time that is still to
    // come is that of a wrong clock, and would have its recording imaged on every run.
    let [written, now] = ["written", "now"].map(|name| arguments.get(name).value.scalar().unwrap_or(f64::NAN));
    let may_have_changed =
        arguments.get("changed").value.numbers().iter().any(|own| own == written || own > written && own <= now);
    let is_same = !version.is_empty()
        && source(stored) == source(wanted)
        && ["Probe", "Inputs", "Removed"].into_iter().all(is_kept);
    Ok(Output::text(if is_same && !may_have_changed { "same" } else { "due" }).into())
}

/// The `identifier` of the last warning in a result's `info`, and the `message` of them all, the last first.
pub fn warnings(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let info = arguments.get("info").value;
    let text = |members: &Vec<_>, name| {
        if let Value::Text(text) = Value::among(members, name) { text.clone() } else { String::new() }
    };
    let mut all = Vec::from_iter(
        info.member("Warnings").elements().iter().map(|own| [text(own, "Identifier"), text(own, "Message")]),
    );
    if info.members().unwrap_or_default().iter().all(|own| own.0 != "Warnings") {
        // Release 0.3 stored no warnings, but its surfaces say what was wrong with them.
        let surfaces = info.member("Surfaces").elements();
        let are_found = surfaces.iter().all(|own| Value::among(own, "Found").numbers().iter().all(|flag| flag != 0.0));
        let doubt = surfaces.iter().map(|own| text(own, "Doubt")).find(|doubt| !doubt.is_empty());
        let message = "The result is from a release that stored no warnings. To have them all, give `+overwrite true`.";
        let id_of_doubt = if are_found { "TUI:doubtfulSurface" } else { "TUI:surfaceNotFound" };
        let (id, doubt) = doubt.map_or(("", String::new()), |doubt| (id_of_doubt, verbatim(&doubt) + " "));
        return Ok(
            Output::record([("identifier", Output::text(id)), ("message", Output::Message(doubt + message))]).into()
        );
    }
    all.reverse();
    let (identifier, message) =
        (all.first().map(|own| own[0].clone()), Vec::from_iter(all.iter().map(|own| own[1].as_str())).join(" "));
    Ok(Output::record([
        ("identifier", Output::text(identifier.unwrap_or_default())),
        ("message", Output::Text(message)),
    ])
    .into())
}
