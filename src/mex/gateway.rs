//! `TUI_Main` for a Rust program: the same inputs, sessions and messages, with no host.

use super::call::{Call, Command, Named};
use super::message::respell;
use super::toolbox;
use crate::api::{Job, Reply, Sessions, Status, Value, imager};
use crate::backend::Tuning;
use crate::beamform::output::{Image, OwnedImage, Target};
use crate::error::{Error, Kind, Result, fail};
use crate::model::DeviceArray;
use crate::session::{Info, Report};

/// Every session. Dropping it frees them all and ends their threads.
#[derive(Default)]
pub struct Gateway(Sessions);

impl Gateway {
    /// A gateway that ignores the environment's switches.
    pub fn with_tuning(tuning: Tuning) -> Self {
        Self(Sessions::new(Some(tuning), false))
    }

    /// The whole call in one step: the image of the ten inputs, its `[Nz, Nx, frames]`, and its `Info`.
    /// [`prepare`](Self::prepare) and [`run`](Self::run) do the same in memory that the caller owns.
    pub fn image(&mut self, inputs: &[Value; 10]) -> Result<(OwnedImage, [usize; 3], Info)> {
        let Command::Image(call) = Command::read(inputs, 3)? else {
            fail!(Class, "TransferDataToDevice is the name of a command; expected a number.");
        };
        let job = self.prepare(&call)?;
        let mut image =
            OwnedImage::zeros(&job.shape).map_err(|error| call.spelling.error(self.0.explain(error, &job)))?;
        let Report { dims, info } = self.run_into(&call, job, Target::Host(image.memory()), true)?;
        Ok((image, [dims[0], dims[1], dims[2..].iter().product()], info))
    }

    /// Checks a call, and changes nothing.
    pub fn prepare(&self, call: &Call) -> Result<Job> {
        let job = imager::prepare(&self.0, &call.call).map_err(|error| call.spelling.error(error))?;
        job.ok_or_else(|| Error::new(Kind::NoSession, "An upload is due. Call TUI_Main('upload', ...)."))
    }

    /// Makes the image of a prepared call. An upload replaces its session only if that succeeds. Unless the call is
    /// `detailed`, it gives no stage times, weights or `b_mode`, and may not measure the brain's quality.
    pub fn run(&mut self, call: &Call, job: Job, image: Image, detailed: bool) -> Result<Info> {
        Ok(self.run_into(call, job, Target::Host(image), detailed)?.info)
    }

    /// The same for a job that [is for the device](Job::is_for_device). `image` must be on the session's GPU, with the
    /// class and count of the job's shape. Unless the report is `detailed`, an image of power is not in it too.
    pub fn run_on_device(&mut self, call: &Call, job: Job, image: &mut DeviceArray, detailed: bool) -> Result<Report> {
        self.run_into(call, job, Target::Device(image), detailed)
    }

    fn run_into(&mut self, call: &Call, job: Job, image: Target, detailed: bool) -> Result<Report> {
        let mut report = self.0.run(&call.call, job, image, detailed).map_err(|error| call.spelling.error(error))?;
        report.info.warnings = report.info.warnings.into_iter().map(respell).collect();
        Ok(report)
    }

    /// Carries out a command that gives no image.
    pub fn answer(&mut self, Named { reply, arguments, spelling, is_for_toolbox }: Named) -> Result<Reply> {
        if is_for_toolbox {
            return Ok(toolbox::outcome(reply(&mut self.0, arguments), &spelling));
        }
        let Reply { outputs, warnings } = reply(&mut self.0, arguments).map_err(|error| spelling.error(error))?;
        Ok(Reply { outputs, warnings: warnings.into_iter().map(respell).collect() })
    }

    /// What is held, and what has been done.
    pub fn status(&self) -> Status {
        self.0.status()
    }

    /// Frees one session, or all of them. A session that is not there is no error.
    pub fn release(&mut self, session: Option<u64>) {
        self.0.release(session);
    }
}
