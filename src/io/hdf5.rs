//! The groups and numbers of an HDF5 file. What they mean in UFF, zea or PICMUS is for their readers to say.

use std::collections::HashSet;
use std::path::PathBuf;

use rust_hdf5::format::FormatError;
use rust_hdf5::{DatatypeMessage, Filter, H5Dataset, H5File, H5Group, Hdf5Error, LinkClass};

use crate::error::{Error, Kind, Result, fail};
use crate::memory;

/// The library recurses as deep as a file's indices go.
const STACK_BYTES: usize = 16 << 20;
/// A file may be a whole database, and its links may run in a circle. An outline goes so deep, and lists so many.
const OUTLINE_DEPTH: usize = 8;
const OUTLINE_OBJECTS: usize = 100_000;
/// Each question opens the file anew, so a description brings up to this many values with it.
const FEW_VALUES: u64 = 16;

/// A question about the object at `path` in a file.
pub struct Query {
    pub file: PathBuf,
    pub path: String,
    pub asks: Asks,
}

pub enum Asks {
    Description,
    /// The objects of the whole file, each before its own members.
    Outline,
    /// A dataset's values. Each of its slowest axes may be cut to a first index and a count.
    Values(Vec<[u64; 2]>),
}

pub enum Reply {
    Absent,
    /// With the attribute `class`, by which UFF names an object's type.
    Group {
        class: String,
        members: Vec<String>,
    },
    Dataset {
        /// Fastest axis first.
        size: Vec<u64>,
        /// Empty unless they are a few numbers.
        values: Vec<f64>,
    },
    Outline(Vec<Object>),
    Int16(Vec<i16>),
    Single(Vec<f32>),
    Double(Vec<f64>),
}

pub struct Object {
    pub path: String,
    /// That of a group, and `None` for anything else.
    pub class: Option<String>,
}

/// An error of the kind `Value` says how the file is damaged, and one of the kind `Class` what keeps a sound one from
/// being read.
pub fn ask(query: &Query) -> Result<Reply> {
    // The library keeps buffers in its thread, which `clear` could never free. A thread of its own ends with them, and
    // contains a panic over a damaged file.
    memory::expect_room("the thread that reads the file", STACK_BYTES)?;
    std::thread::scope(|scope| {
        let reader = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || answer(query));
        match reader.map(|reader| reader.join()) {
            Ok(Ok(reply)) => reply,
            Ok(Err(_)) => fail!(Value, "{} is malformed", query.path),
            Err(cause) => {
                fail!(TooLarge, "The host cannot start a thread to read the file: {cause}. Free some memory.")
            }
        }
    })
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

fn answer(Query { file, path, asks }: &Query) -> Result<Reply> {
    // Network drives often have no locks.
    let file = H5File::options().best_effort_locking().open(file).map_err(explained)?;
    match asks {
        Asks::Description => describe(&file, path).map_err(explained),
        Asks::Outline => {
            let mut objects = Vec::new();
            outline(&file.root_group(), "", &mut objects).map_err(explained)?;
            Ok(Reply::Outline(objects))
        }
        Asks::Values(ranges) => values(&file.dataset(path).map_err(explained)?, ranges),
    }
}

fn describe(file: &H5File, path: &str) -> rust_hdf5::Result<Reply> {
    let mut group = file.root_group();
    let mut names = path.split('/').filter(|name| !name.is_empty()).peekable();
    while let Some(name) = names.next() {
        group = match group.group(name) {
            Ok(inner) => inner,
            // An object that is listed but cannot be read is damaged, and must not pass for one that was left out.
            Err(_) if !group.link_names()?.iter().any(|link| link == name) => return Ok(Reply::Absent),
            Err(_) if group.named_datatype(name).is_ok() => return Ok(Reply::Absent),
            Err(_) => {
                let dataset = file.dataset(&format!("{}/{name}", group.name().trim_end_matches('/')))?;
                return if names.peek().is_some() { Ok(Reply::Absent) } else { described(&dataset) };
            }
        };
    }
    Ok(Reply::Group { class: class_of(&group)?, members: group.link_names()? })
}

fn described(dataset: &H5Dataset) -> rust_hdf5::Result<Reply> {
    let size = if dataset.is_null() { vec![0] } else { dataset.shape()?.into_iter().rev().collect() };
    let are_few = size.iter().all(|&length| length <= FEW_VALUES) && size.len() <= 2 && !dataset.is_chunked();
    // Values that cannot be read are for the question that asks for them to explain.
    let values = are_few.then(|| dataset.read_numeric_as::<f64>().ok()).flatten().unwrap_or_default();
    Ok(Reply::Dataset { size, values })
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

fn values(dataset: &H5Dataset, ranges: &[[u64; 2]]) -> Result<Reply> {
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
        DatatypeMessage::FloatingPoint { .. } if width <= 4 => Reply::Single(read!(f32)),
        DatatypeMessage::FloatingPoint { .. } => Reply::Double(read!(f64)),
        DatatypeMessage::FixedPoint { signed, .. } if width == 1 || (signed && width == 2) => Reply::Int16(read!(i16)),
        DatatypeMessage::FixedPoint { signed: false, .. } => {
            Reply::Double(read!(u64).into_iter().map(|value| value as f64).collect())
        }
        _ => Reply::Double(read!(i64).into_iter().map(|value| value as f64).collect()),
    })
}
