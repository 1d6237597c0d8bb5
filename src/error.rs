//! Errors and warnings, with the identifiers that the host shows.
//!
//! A message puts each name that a user would type between backticks, in the core's spelling, and counts from 0:
//! `` `element_x[2]` ``, `` `surfaces.z` ``, or `` `.z` `` for a member of what was named before. An index that stands
//! alone is an [`Index`], and a backtick that is only text is doubled. Each front end respells them for its language.
//!
//! A command's message that begins with "cannot" goes on from the name of the function that the user called.
//!
//! A function is `` `plane_waves()` ``, and a type's name `` `:single` ``. `` `@3` `` is the axis of the frames, after three
//! others, and `` `+overwrite true` `` an option with its value. Sizes whose axes a language orders in its own way come from `model::shape::Axes`.

use std::fmt;

/// What went wrong. Each kind is one identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A wrong number of inputs.
    Nrhs,
    /// Too many outputs.
    Nlhs,
    /// An input of the wrong class.
    Class,
    /// An input of the wrong shape.
    Size,
    /// A value that cannot be meant.
    Value,
    /// A required setting is absent.
    MissingField,
    /// Nothing has been uploaded.
    NoSession,
    /// Past a limit, or more than the memory holds.
    TooLarge,
    /// The GPU or its driver failed.
    Gpu,
    /// A fault in TUI itself.
    Internal,
    /// A file cannot be read or written.
    File,
    /// The user asked for the call to end.
    Interrupted,
}

impl Kind {
    /// The host's error identifier.
    pub fn id(self) -> &'static str {
        match self {
            Self::Nrhs => "TUI:nrhs",
            Self::Nlhs => "TUI:nlhs",
            Self::Class => "TUI:class",
            Self::Size => "TUI:size",
            Self::Value => "TUI:value",
            Self::MissingField => "TUI:missingField",
            Self::NoSession => "TUI:noSession",
            Self::TooLarge => "TUI:tooLarge",
            Self::Gpu => "TUI:gpu",
            Self::Internal => "TUI:internal",
            Self::File => "TUI:file",
            Self::Interrupted => "TUI:interrupted",
        }
    }
}

/// A refused or failed call.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// Its identifier.
    pub kind: Kind,
    /// The setting, what it was, what was expected, and the likely fix. Names stand between backticks.
    pub message: String,
}

impl Error {
    pub(crate) fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    #[cfg(any(feature = "mex", feature = "python"))]
    pub(crate) fn of_panic(panic: &(dyn std::any::Any + Send)) -> Self {
        let cause = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        let cause = verbatim(cause.unwrap_or("unknown"));
        Self::new(
            Kind::Internal,
            format!("TUI hit a fault of its own: {cause}. The sessions are kept. Please report this, with the inputs."),
        )
    }

    /// The first setting or input that the message names, which is the one at fault.
    pub fn setting(&self) -> Option<&str> {
        self.names().next()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.message.split('`').skip(1).step_by(2);
        let heads = names.filter_map(|name| name.trim_start_matches('.').split(['.', '[']).next());
        heads.filter(|head| head.starts_with(char::is_alphabetic) && *head != "settings")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: ", self.kind.id())?;
        // A size and a type are shown without their marks.
        self.message.split('`').enumerate().try_for_each(|(index, part)| match part.as_bytes().first() {
            _ if index % 2 == 0 => out.write_str(part),
            Some(b'=') => out.write_str(part.split_once(' ').map_or(part, |(_, size)| size)),
            Some(b':') => out.write_str(&part[1..]),
            _ => write!(out, "`{part}`"),
        })
    }
}

impl std::error::Error for Error {}

/// The result of anything that can be refused.
pub type Result<T> = std::result::Result<T, Error>;

/// Something that the user should know about a call that succeeded.
#[derive(Clone, Debug)]
pub struct Warning {
    /// The host's warning identifier.
    pub id: &'static str,
    /// What happened, and the likely mend.
    pub message: String,
}

impl Warning {
    pub(crate) fn new(id: &'static str, message: impl Into<String>) -> Self {
        Self { id, message: message.into() }
    }

    /// For settings that have no effect, with `sentences` that say which and why.
    pub(crate) fn unused(sentences: &str) -> Self {
        Self { id: "TUI:unusedField", message: format!("{sentences} Change that, or remove what is unused.") }
    }
}

/// Returns an error of the given kind with a formatted message.
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::error::Error::new($crate::error::Kind::$kind, format!($($message)+)))
    };
}
pub(crate) use fail;

/// An index from 0 in a message, such as a frame's, which a front end shows as its language counts.
#[derive(Clone, Copy)]
pub(crate) struct Index(pub usize);

impl fmt::Display for Index {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`#{}`", self.0)
    }
}

/// Text from a user or a file, as it goes into a message.
pub(crate) fn verbatim(text: &str) -> String {
    text.replace('`', "``")
}

/// A file's name, likewise.
pub(crate) fn named(file: &std::path::Path) -> String {
    verbatim(&file.to_string_lossy())
}

/// Text from a user or a file, cut to a length that a message can hold.
pub(crate) fn shortened(text: &str) -> String {
    verbatim(&text.chars().take(64).collect::<String>())
}

/// Shows a number with six significant digits at most, much as `%g` does.
pub(crate) struct G(pub f64);

impl fmt::Display for G {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.0;
        if value.is_infinite() {
            return out.write_str(if value > 0.0 { "Inf" } else { "-Inf" });
        }
        if value.fract() == 0.0 && value.abs() < 1e12 {
            return write!(out, "{value}");
        }
        let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
        if (1e-4..1e12).contains(&rounded.abs()) { write!(out, "{rounded}") } else { write!(out, "{rounded:e}") }
    }
}

#[cfg(test)]
mod tests {
    use super::{Error, G, Kind};

    #[test]
    fn an_error_carries_its_setting() {
        for (message, setting) in [
            ("`surfaces[1].z[0, 1]` is above `element_z`.", Some("surfaces")),
            ("In frame `#2`, 'a``b' is no `window`.", Some("window")),
            ("`settings` lacks `.bone_sound_speed`.", Some("bone_sound_speed")),
            ("The GPU failed.", None),
        ] {
            assert_eq!(Error::new(Kind::Value, message).setting(), setting);
        }
    }

    #[test]
    fn numbers_read_as_users_typed_them() {
        let shown = [0.0, 2.5e6, 0.1 + 0.2, -8e-7, 1e300, f64::NAN, f64::NEG_INFINITY].map(|v| G(v).to_string());
        assert_eq!(shown, ["0", "2500000", "0.3", "-8e-7", "1e300", "NaN", "-Inf"]);
    }
}
