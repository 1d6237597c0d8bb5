//! The module `tui._core`, which binds Python's values to the table of commands. The package in `python/tui` gives it its
//! functions and their help.

// Borrowing an array's memory and chaining a signal's handler are both unsafe.
#![allow(unsafe_code)]

mod axes;
mod dlpack;
mod inputs;
mod message;
mod outputs;
mod signals;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use bytemuck::cast_slice_mut;
use num_complex::Complex32;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};

use crate::api::{Action, COMMANDS, Command, ImageCall, Job, Output, Reply, Sessions, Shape, imager};
use crate::beamform::output::{Image, ImageClass, Target};
use crate::error::{Error, Kind, Result, Warning};
use crate::memory;
use crate::model::Data;
use dlpack::Lent;

/// Sessions, and the process that they belong to.
struct Owned(Sessions, u32);

impl Owned {
    /// A forked child has none of its parent's threads or GPU handles. It can neither use those sessions nor free them.
    fn sessions(&mut self, fresh: fn() -> Sessions) -> &mut Sessions {
        if std::mem::replace(&mut self.1, std::process::id()) != self.1 {
            std::mem::forget(std::mem::replace(&mut self.0, fresh()));
        }
        &mut self.0
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.sessions(Sessions::default);
    }
}

/// No sessions, on the threads and GPU contexts that all of a process share.
fn no_sessions() -> Sessions {
    static FIRST: Mutex<Option<Owned>> = Mutex::new(None);
    let mut first = FIRST.lock().unwrap_or_else(PoisonError::into_inner);
    first.get_or_insert_with(|| Owned(Sessions::default(), std::process::id())).sessions(Sessions::default).aside()
}

/// One imager's session, or the state of one function's call.
#[pyclass(frozen)]
struct Core(Mutex<Owned>);

fn raised(py: Python, error: &Error) -> PyErr {
    let arguments = (error.kind.id(), message::respelt(&error.message));
    py.import("tui._errors")
        .and_then(|module| module.call_method1("error", arguments))
        .map_or_else(|own| own, PyErr::from_value)
}

fn command(py: Python, name: &str) -> PyResult<&'static Command> {
    let unknown =
        || raised(py, &Error::new(Kind::Value, "The core has no such command. Call the package's functions."));
    COMMANDS.iter().find(|command| command.name == name).ok_or_else(unknown)
}

fn told(warnings: &[Warning]) -> Vec<(&'static str, String)> {
    warnings.iter().map(|warning| (warning.id, message::respelt(&warning.message))).collect()
}

impl Core {
    /// Works without the GIL, and turns a panic into an error. If it `catches` Ctrl-C, that ends the work.
    fn work<T: Send>(
        &self,
        py: Python,
        catches: bool,
        work: impl Fn(&mut Sessions) -> Result<T> + Sync,
    ) -> PyResult<T> {
        let outcome = py.detach(|| {
            // A session is whole between any two operations, so a lock that a panic poisoned is still good.
            let mut owned = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            signals::guarded(catches, owned.sessions(no_sessions), |sessions| {
                catch_unwind(AssertUnwindSafe(|| work(sessions))).unwrap_or_else(|panic| Err(Error::of_panic(&*panic)))
            })
        });
        outcome.or_else(|error| {
            py.check_signals()?;
            Err(raised(py, &error))
        })
    }
}

type Told<T> = (T, Vec<(&'static str, String)>);

#[pymethods]
impl Core {
    #[new]
    fn new() -> Self {
        Self(Mutex::new(Owned(no_sessions(), std::process::id())))
    }

    /// Runs a command that gives no image.
    fn call(
        &self,
        py: Python,
        name: &str,
        given: &Bound<PyDict>,
        settings: &Bound<PyDict>,
        catches: bool,
    ) -> PyResult<Told<Vec<Py<PyAny>>>> {
        let command = command(py, name)?;
        let (Action::Reply(reply), arguments) = (command.action, inputs::arguments(command, given, settings)?) else {
            return Err(raised(py, &Error::new(Kind::Value, "The command gives an image. Call an imager.")));
        };
        let Reply { outputs, warnings } = self.work(py, catches, |sessions| reply(sessions, arguments.clone()))?;
        Ok((outputs.into_iter().map(|output| outputs::object(py, output)).collect::<PyResult<_>>()?, told(&warnings)))
    }

    /// Runs one that does, and gives the image and any report, or `None` if an upload is due. With frames on a GPU, `lent`
    /// has their capsule, and a function that makes an array there of a shape and a type and gives its capsule.
    #[allow(clippy::too_many_arguments)]
    fn image(
        &self,
        py: Python,
        name: &str,
        given: &Bound<PyDict>,
        settings: &Bound<PyDict>,
        lent: Option<(Bound<PyCapsule>, Py<PyAny>)>,
        detailed: bool,
        catches: bool,
    ) -> PyResult<Option<Told<[Py<PyAny>; 2]>>> {
        let command = command(py, name)?;
        let Action::Image(call) = command.action else {
            return Err(raised(py, &Error::new(Kind::Value, "The command gives no image. Call its function.")));
        };
        let frames =
            lent.as_ref().map(|(capsule, _)| Lent::of(capsule)).transpose().map_err(|error| raised(py, &error))?;
        let call = call(inputs::arguments(command, given, settings)?).map_err(|error| raised(py, &error))?;
        let (call, allocate) =
            (ImageCall { resident: frames.as_ref().map(|own| &own.memory), ..call }, lent.as_ref().map(|own| &own.1));
        let made = self.work(py, catches, |sessions| {
            imager::prepare(sessions, &call)?.map(|job| image(sessions, &call, job, allocate, detailed)).transpose()
        })?;
        let Some(([image, info], warnings)) = made else { return Ok(None) };
        Ok(Some(([outputs::object(py, image)?, outputs::object(py, info)?], told(&warnings))))
    }

    /// Frees its session, and ends any task.
    fn close(&self, py: Python) {
        py.detach(|| *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Owned(no_sessions(), std::process::id()));
    }
}

/// An image on the host comes back as an output. Of one on a GPU, that has the order of its axes.
fn image(
    sessions: &mut Sessions,
    call: &ImageCall,
    job: Job,
    allocate: Option<&Py<PyAny>>,
    detailed: bool,
) -> Result<([Output; 2], Vec<Warning>)> {
    const WHAT: &str = "the image";
    let (axes, dims, count) = (job.axes(), job.dims(), job.shape.count());
    let (report, image) = if job.is_for_device() {
        let image = Lent::allocated(allocate, &dims, job.shape.class)?;
        let order =
            Output::indices(Shape::Row, axes::order(axes, dims.len()).into_iter().map(|axis| dims.len() - 1 - axis), 0);
        (sessions.run(call, job, Target::Device(&image.memory), detailed)?, order)
    } else {
        let data = match job.shape.class {
            ImageClass::Single => memory::filled(WHAT, count, 0.0).map(Data::Single),
            ImageClass::Int32 => memory::filled(WHAT, count, 0).map(Data::Int32),
            ImageClass::Complex => memory::filled(WHAT, count, Complex32::ZERO).map(Data::Complex),
        };
        let mut data = data.map_err(|error| sessions.explain(error, &job))?;
        let memory = match &mut data {
            Data::Single(values) => Image::Single(values),
            Data::Int32(values) => Image::Int32(values),
            Data::Complex(values) => Image::Interleaved(cast_slice_mut(values)),
            _ => unreachable!("it was made as one of those"),
        };
        (sessions.run(call, job, Target::Host(memory), detailed)?, Output::Array(Shape::Ordered(axes, dims), data))
    };
    let warnings = report.info.warnings.clone();
    Ok(([image, if detailed { (report, axes, call.settings.first_index).into() } else { Output::Empty }], warnings))
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Core>()
}
