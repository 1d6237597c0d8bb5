//! Respells the core's messages for Python: its types, the order of its axes, and its keywords.

use super::axes::order;
use crate::model::shape::Axes;

/// What a message calls the things that are not settings.
const PHRASES: &[(&str, &str)] = &[
    ("settings", "The imager"),
    ("upload", "imager.reconstruct"),
    ("none", "None"),
    ("no_element", "-1"),
    ("help", "help(tui.Imager)"),
    ("restart", "restart Python"),
    ("release", "imager.close()"),
    ("devices", "tui.devices()"),
    ("calibrate", "imager.calibrate"),
    ("check", "imager.check"),
    ("imager()", "tui.Imager"),
    ("main()", "the imager"),
    ("sum_over_y", "density.sum(axis=1)"),
    ("grid_by_axes", "meshgrid with indexing='ij'"),
    (":double", "float64"),
    (":single", "float32"),
    (":complex double", "complex128"),
    (":complex single", "complex64"),
    (":logical", "bool"),
    (":struct", "dict"),
    (":char text", "text"),
];

pub fn respelt(message: &str) -> String {
    let part = |(index, part): (usize, &str)| if index % 2 == 0 { part.into() } else { name(part) };
    message.split('`').enumerate().map(part).collect()
}

/// What stood between two backticks.
fn name(name: &str) -> String {
    if name.is_empty() {
        "`".into()
    } else if let Some(&(_, phrase)) = PHRASES.iter().find(|own| own.0 == name) {
        phrase.into()
    } else if name.starts_with('@') {
        "the first axis".into()
    } else if let Some((option, value)) = name.strip_prefix('+').and_then(|pair| pair.split_once(' ')) {
        format!("{option}={}", value.replace("true", "True"))
    } else if let Some((axes, size)) = name.strip_prefix('=').and_then(|size| size.split_once(' ')) {
        let axes = [("Image", Axes::Image), ("Volume", Axes::Volume)].into_iter().find(|own| own.0 == axes);
        let sizes = size
            .strip_prefix('[')
            .map_or_else(|| Vec::from_iter(size.split('x')), |own| own.trim_end_matches(']').split(", ").collect());
        let order = order(axes.map_or(Axes::Channels, |own| own.1), sizes.len());
        format!("({})", Vec::from_iter(order.into_iter().map(|axis| sizes[axis])).join(", "))
    } else if let Some(function) = name.strip_suffix("()") {
        format!("tui.{function}")
    } else if name.contains(".transpose(") {
        "numpy.transpose".into()
    } else {
        name.trim_start_matches(['#', ':', '.']).into()
    }
}
