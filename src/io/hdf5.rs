//! The groups and numbers of an HDF5 file. What they mean in UFF, zea or PICMUS is for their readers to say.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use rust_hdf5::format::FormatError;
use rust_hdf5::{DatatypeMessage, Filter, H5Dataset, H5File, H5Group, Hdf5Error, LinkClass};

use crate::error::{Error, Kind, Result, fail, named, verbatim};
use crate::memory;
use crate::model::Data;

/// The library recurses as deep as a file's indices go.
const STACK_BYTES: usize = 16 << 20;
/// A file may be a whole database, and its links may run in a circle. An outline goes so deep, and lists so many.
const OUTLINE_DEPTH: usize = 8;
const OUTLINE_OBJECTS: usize = 100_000;
/// The most values in a table of settings.
const TABLE_VALUES: usize = 1 << 25;

/// An open file. Whatever is wrong with it is an error of the kind `File`.
pub struct File {
    file: H5File,
    name: String,
}

pub enum Description {
    Absent,
    /// With the attribute `class`, by which UFF names an object's type, and its members in their names' order.
    Group {
        class: String,
        members: Vec<String>,
    },
    /// Its size, with the fastest axis first.
    Dataset(Vec<usize>),
}

/// A dataset's values, and its size with the fastest axis first.
#[derive(Default)]
pub struct Table {
    pub dims: Vec<usize>,
    pub values: Vec<f64>,
}

impl Table {
    pub fn size(&self, axis: usize) -> usize {
        self.dims.get(axis).copied().unwrap_or(1)
    }

    pub fn is_matrix(&self) -> bool {
        self.size(0) * self.size(1) == self.values.len()
    }
}

pub struct Object {
    pub path: String,
    /// That of a group, and `None` for anything else.
    pub class: Option<String>,
}

/// Whether a file is HDF5, and no MAT file, whose version 7.3 is that too.
pub fn is_hdf5(file: &Path) -> bool {
    let Ok(mut file) = std::fs::File::open(file) else { return false };
    let mut has = |start: u64, mark: &[u8]| {
        let mut bytes = vec![0; mark.len()];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).is_ok() && bytes == mark
    };
    // It begins at byte 0, or after a block of the user's own that is 512 bytes times a power of two.
    !has(0, b"MATLAB")
        && [0].into_iter().chain((0..=20).map(|power| 512 << power)).any(|start| has(start, b"\x89HDF\r\n\x1a\n"))
}

/// Runs all the work on one file.
pub fn with_file<T: Send>(file: &Path, work: impl FnOnce(&File) -> Result<T> + Send) -> Result<T> {
    let name = named(file);
    let open = || {
        // Network drives often have no locks.
        let opened =
            H5File::options().best_effort_locking().open(file).map_err(|cause| worded(&name, "/", explained(cause)));
        work(&File { file: opened?, name: name.clone() })
    };
    // The library keeps buffers in its thread, which `clear` could never free. A thread of its own ends with them, and
    // contains a panic over a damaged file.
    memory::expect_room("the thread that reads the file", STACK_BYTES)?;
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, open) {
        Ok(reader) => {
            reader.join().unwrap_or_else(|_| Err(worded(&name, "/", Error::new(Kind::Value, "it is malformed"))))
        }
        Err(cause) => fail!(TooLarge, "The host cannot start a thread to read the file: {cause}. Free some memory."),
    })
}

fn unfit(name: &str, reason: impl Display) -> Error {
    Error::new(Kind::File, format!("{name} opens as HDF5, but TUI cannot read it, because {reason}."))
}

/// An error of the kind `Value` says how the file is damaged, and one of the kind `Class` what keeps a sound one from being
/// read.
fn worded(name: &str, path: &str, error: Error) -> Error {
    let (cause, path) = (verbatim(&error.message), verbatim(path));
    match error.kind {
        Kind::Value => {
            Error::new(Kind::File, format!("{name} is cut short or damaged: {cause}. Copy or download it again."))
        }
        Kind::Class => unfit(
            name,
            format!("of {path}: {cause}. Write it again in one file, as plain numbers, with gzip or no compression"),
        ),
        _ => error,
    }
}

impl File {
    /// Its name, for a message.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Refuses a file that opens, but does not hold what it should. The reason may quote the file.
    pub fn unfit<T>(&self, reason: impl Display) -> Result<T> {
        Err(unfit(&self.name, verbatim(&reason.to_string())))
    }

    pub fn describe(&self, path: &str) -> Result<Description> {
        describe(&self.file, path).map_err(|cause| worded(&self.name, path, explained(cause)))
    }

    pub fn has(&self, path: &str) -> Result<bool> {
        Ok(!matches!(self.describe(path)?, Description::Absent))
    }

    /// Those of a group. Anything else has none.
    pub fn members(&self, path: &str) -> Result<Vec<String>> {
        Ok(if let Description::Group { members, .. } = self.describe(path)? { members } else { Vec::new() })
    }

    /// That of a dataset. Anything else has no axes.
    pub fn size(&self, path: &str) -> Result<Vec<usize>> {
        Ok(if let Description::Dataset(dims) = self.describe(path)? { dims } else { Vec::new() })
    }

    /// The objects of the whole file, each before its own members.
    pub fn outline(&self) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        outline(&self.file.root_group(), "", &mut objects)
            .map_err(|cause| worded(&self.name, "/", explained(cause)))?;
        Ok(objects)
    }

    /// A dataset's values. Each of its slowest axes may be cut to a first index and a count.
    pub fn slab(&self, path: &str, ranges: &[[usize; 2]]) -> Result<Data> {
        let ranges = Vec::from_iter(ranges.iter().map(|range| range.map(|end| end as u64)));
        let dataset = self.file.dataset(path).map_err(explained);
        dataset.and_then(|dataset| values(&dataset, &ranges)).map_err(|error| worded(&self.name, path, error))
    }

    /// `None` if it is absent or empty.
    pub fn table(&self, path: &str) -> Result<Option<Table>> {
        let count = |dims: &[usize]| dims.iter().copied().fold(1, usize::saturating_mul);
        let dims = match self.describe(path)? {
            Description::Dataset(dims) if (1..=TABLE_VALUES).contains(&count(&dims)) => dims,
            Description::Dataset(dims) if dims.contains(&0) => return Ok(None),
            Description::Absent => return Ok(None),
            _ => return self.unfit(format_args!("{path} is no table of settings")),
        };
        let values = memory::collected("the file's values", self.slab(path, &[])?.parts().0.iter())?;
        if values.len() != count(&dims) {
            return self.unfit(format_args!("{path} has no values"));
        }
        Ok(Some(Table { dims, values }))
    }

    /// A table that must be there.
    pub fn needed(&self, path: &str) -> Result<Table> {
        self.table(path)?.map_or_else(|| self.unfit(format_args!("it has no {path}")), Ok)
    }

    /// Its values, or none.
    pub fn list(&self, path: &str) -> Result<Vec<f64>> {
        Ok(self.table(path)?.unwrap_or_default().values)
    }

    /// One number. With no `default` it must be there.
    pub fn number(&self, path: &str, default: Option<f64>) -> Result<f64> {
        match (&self.list(path)?[..], default) {
            (&[value], _) | (&[], Some(value)) => Ok(value),
            ([], None) => self.unfit(format_args!("it has no {path}")),
            (values, _) => self.unfit(format_args!("{path} has {} values, and not one", values.len())),
        }
    }
}

fn explained(cause: Hdf5Error) -> Error {
    let kind = match cause {
        Hdf5Error::Unsupported(_)
        | Hdf5Error::Format(FormatError::UnsupportedFeature(_))
        | Hdf5Error::TypeMismatch(_)
        | Hdf5Error::DanglingLink { .. }
        | Hdf5Error::ExternalFileNotFound { .. } => Kind::Class,
        _ => Kind::Value,
    };
    Error::new(kind, cause.to_string())
}

/// The library knows a filter that it lacks only by its number, and the file has its name.
fn unread(dataset: &H5Dataset, cause: Hdf5Error) -> Error {
    let (error, filters) = (explained(cause), dataset.filters().unwrap_or_default());
    if error.kind != Kind::Class || !["filter", "feature"].iter().any(|word| error.message.contains(word)) {
        return error;
    }
    let name = |filter: &Filter| format!("{} (filter {})", filter.name.as_deref().unwrap_or("no name"), filter.id);
    let names: Vec<String> = filters.iter().map(name).collect();
    Error::new(Kind::Class, format!("it has a compression that TUI lacks: {}", names.join(", ")))
}

fn describe(file: &H5File, path: &str) -> rust_hdf5::Result<Description> {
    let mut group = file.root_group();
    let mut names = path.split('/').filter(|name| !name.is_empty()).peekable();
    while let Some(name) = names.next() {
        group = match group.group(name) {
            Ok(inner) => inner,
            // An object that is listed but cannot be read is damaged, and must not pass for one that was left out.
            Err(_) if !group.link_names()?.iter().any(|link| link == name) => return Ok(Description::Absent),
            Err(_) if group.named_datatype(name).is_ok() => return Ok(Description::Absent),
            Err(_) => {
                let dataset = file.dataset(&format!("{}/{name}", group.name().trim_end_matches('/')))?;
                let size = if dataset.is_null() { vec![0] } else { dataset.shape()? };
                let dims = size.into_iter().rev().map(|length| length as usize).collect();
                return Ok(if names.peek().is_some() { Description::Absent } else { Description::Dataset(dims) });
            }
        };
    }
    let mut members = group.link_names()?;
    members.sort();
    Ok(Description::Group { class: class_of(&group)?, members })
}

fn class_of(group: &H5Group) -> rust_hdf5::Result<String> {
    let has_class = group.attr_names()?.iter().any(|name| name == "class");
    Ok(if has_class { group.attr("class")?.read_strings_lossy().unwrap_or_default().concat() } else { String::new() })
}

fn outline(group: &H5Group, path: &str, objects: &mut Vec<Object>) -> rust_hdf5::Result<()> {
    let (mut names, datasets) = (group.link_names()?, HashSet::<String>::from_iter(group.dataset_names()?));
    // zea numbers its tracks with no zeros in front.
    let is_numbered = |name: &str| name.starts_with("track_") || name.starts_with("event_");
    names.sort_by_cached_key(|name| (if is_numbered(name) { name.len() } else { 0 }, name.clone()));
    for name in names {
        if objects.len() == OUTLINE_OBJECTS {
            break;
        }
        let (path, link) = (format!("{path}/{name}"), group.link_class(&name)?);
        // What a soft link leads to is listed where it lies.
        let inner =
            match (!datasets.contains(&name) && !matches!(link, LinkClass::Soft { .. })).then(|| group.group(&name)) {
                Some(Err(cause)) if matches!(link, LinkClass::Hard) && group.named_datatype(&name).is_err() => {
                    return Err(cause);
                }
                inner => inner.and_then(|inner| inner.ok()),
            };
        let class = inner.as_ref().map(class_of).transpose()?;
        // The parts of one of UFF's objects hold no other recording.
        let is_part = class.as_ref().is_some_and(|class| class.starts_with("uff.") && class != "uff.channel_data");
        objects.push(Object { path: path.clone(), class });
        if let Some(inner) = inner.filter(|_| !is_part && path.matches('/').count() < OUTLINE_DEPTH) {
            outline(&inner, &path, objects)?;
        }
    }
    Ok(())
}

fn values(dataset: &H5Dataset, ranges: &[[u64; 2]]) -> Result<Data> {
    let mut counts = dataset.shape().map_err(explained)?;
    let mut starts = vec![0; counts.len()];
    for ((start, count), range) in starts.iter_mut().zip(&mut counts).zip(ranges) {
        [*start, *count] = *range;
    }
    // The library cannot fail gently. It holds the values twice while it converts them, and a chunk in several forms.
    let product = |dims: &[u64]| dims.iter().fold(1usize, |all, &size| all.saturating_mul(size as usize));
    let (width, chunk) = (dataset.element_size(), dataset.chunk_dims().map_or(0, |dims| product(&dims)));
    if chunk.saturating_mul(width) > u32::MAX as usize {
        fail!(Value, "{} has chunks of over 4 GB", dataset.name());
    }
    memory::expect_room(
        "the file's values",
        product(&counts).saturating_mul(width + 8).saturating_add(3 * chunk * width),
    )?;
    macro_rules! read {
        ($class:ty) => {
            match ranges {
                [] => dataset.read_numeric_as::<$class>(),
                _ => dataset.read_numeric_slice_as::<$class>(&starts, &counts),
            }
            .map_err(|cause| unread(dataset, cause))?
        };
    }
    Ok(match dataset.datatype().map_err(explained)? {
        DatatypeMessage::FloatingPoint { .. } if width <= 4 => Data::Single(read!(f32)),
        DatatypeMessage::FloatingPoint { .. } => Data::Double(read!(f64)),
        DatatypeMessage::FixedPoint { signed, .. } if width == 1 || (signed && width == 2) => Data::Int16(read!(i16)),
        DatatypeMessage::FixedPoint { signed: false, .. } => {
            Data::Double(read!(u64).into_iter().map(|value| value as f64).collect())
        }
        _ => Data::Double(read!(i64).into_iter().map(|value| value as f64).collect()),
    })
}
