//! Errors and warnings, with the identifiers that the host shows.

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
    /// A required `Setup` field is absent.
    MissingField,
    /// Nothing has been uploaded.
    NoSession,
    /// Past a limit, or more than the memory holds.
    TooLarge,
    /// The GPU or its driver failed.
    Gpu,
    /// A fault in TUI itself.
    Internal,
    /// A file cannot be written.
    File,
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
        }
    }
}

/// A refused or failed call.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// Its identifier.
    pub kind: Kind,
    /// The input or field, what it was, what was expected, and the likely mend.
    pub message: String,
}

impl Error {
    pub(crate) fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.kind.id(), self.message)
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

/// Returns an error of the given kind with a formatted message.
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::error::Error::new($crate::error::Kind::$kind, format!($($message)+)))
    };
}
pub(crate) use fail;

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
    use super::G;

    #[test]
    fn numbers_read_as_users_typed_them() {
        let shown = [0.0, 2.5e6, 0.1 + 0.2, -8e-7, 1e300, f64::NAN, f64::NEG_INFINITY].map(|v| G(v).to_string());
        assert_eq!(shown, ["0", "2500000", "0.3", "-8e-7", "1e300", "NaN", "-Inf"]);
    }
}
