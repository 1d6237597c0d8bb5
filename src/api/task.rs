//! Commands that work through a run of images a part at a time.
//!
//! A host may copy all that it hands over, and may hold its frames on a GPU or a disk. So such a command is given only
//! their size. It answers with the part that it wants, which the front end gives to `part`, until the answer is the
//! result. The user can interrupt it between two parts.

use std::collections::BTreeMap;
use std::ops::Range;

use super::input::Input;
use super::output::{Output, Reply, Shape};
use crate::backend::SharedResources;
use crate::error::{Result, fail};
use crate::model::{Array, Numbers, Value};

/// The description of a run that the front end keeps.
pub struct Run {
    pub dims: Vec<usize>,
    pub is_complex: bool,
    pub is_logical: bool,
}

impl Run {
    /// It is given as a struct of its `size` and a value that it is `like`, or whole.
    pub fn read(input: &Input) -> Result<Self> {
        let (size, like) = (input.value.member("size"), input.value.member("like"));
        let (dims, like) = match input.value {
            Value::Array(array) => (array.dims.clone(), input.value),
            value if size.is_empty() => (vec![0, 0], value),
            _ => (size.numbers().iter().map(|size| size as usize).collect(), like),
        };
        match like {
            Value::Array(Array { real, imaginary, .. }) => {
                Ok(Self { dims, is_complex: imaginary.is_some(), is_logical: matches!(real, Numbers::Logical(_)) })
            }
            Value::Empty => Ok(Self { dims, is_complex: false, is_logical: false }),
            _ => fail!(
                Class,
                "`{}` is {}; expected numbers. Check the order of the inputs.",
                input.name,
                like.describe()
            ),
        }
    }
}

/// A part of a run, which is taken as `[pixels, frames]`.
pub struct Wanted {
    /// `None` for them all, in their order.
    pub pixels: Option<Vec<usize>>,
    pub frames: Range<usize>,
}

pub enum Step {
    Wants(Wanted),
    Gives(Reply),
}

pub trait Task: Send {
    /// Takes the part that it wanted last.
    fn take(&mut self, part: &Array, shared: &SharedResources) -> Result<Step>;
}

/// The tasks that wait for a part, each with how many values that has.
#[derive(Default)]
pub struct Tasks {
    waiting: BTreeMap<usize, (Box<dyn Task>, usize, usize)>,
    started: usize,
}

impl Tasks {
    /// Starts a task on a run whose frames have so many `pixels`.
    pub fn start(&mut self, task: impl Task + 'static, wanted: Wanted, pixels: usize, first_index: usize) -> Reply {
        self.started += 1;
        self.wait(self.started, Box::new(task), wanted, pixels, first_index)
    }

    fn wait(&mut self, id: usize, task: Box<dyn Task>, wanted: Wanted, pixels: usize, first: usize) -> Reply {
        let count = wanted.pixels.as_ref().map_or(pixels, Vec::len) * wanted.frames.len();
        self.waiting.insert(id, (task, pixels, count));
        Output::record([
            ("task", Output::whole(id)),
            ("frame_size", Output::whole(pixels)),
            ("pixels", wanted.pixels.map_or(Output::Empty, |pixels| Output::indices(Shape::Column, pixels, first))),
            ("first", Output::whole(wanted.frames.start + first)),
            ("last", Output::whole(wanted.frames.end - 1 + first)),
        ])
        .into()
    }

    /// With no part, or with an error, the task ends and leaves nothing behind.
    pub fn feed(&mut self, id: usize, part: &Value, shared: &SharedResources, first_index: usize) -> Result<Reply> {
        match (self.waiting.remove(&id), part) {
            (_, Value::Empty) => Ok(Output::Empty.into()),
            (Some((mut task, pixels, count)), Value::Array(part)) if part.real.count() == count => {
                Ok(match task.take(part, shared)? {
                    Step::Wants(wanted) => self.wait(id, task, wanted, pixels, first_index),
                    Step::Gives(reply) => reply,
                })
            }
            _ => fail!(Value, "The `part` is {}, which no task waits for. Call the function again.", part.describe()),
        }
    }
}
