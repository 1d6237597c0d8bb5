//! What every stage of one session uses.

use std::sync::Arc;

use bytemuck::Pod;

use super::buffers::{Allocator, Buffer};
use super::module::Module;
use super::stream::Stream;
use crate::backend::{Resources, Scene};
use crate::error::Result;

pub struct Device {
    pub scene: Arc<Scene>,
    pub resources: Resources,
    pub allocator: Allocator,
    pub stream: Stream,
    pub module: Arc<Module>,
}

impl Device {
    pub fn upload<T: Pod>(&self, what: &str, values: &[T]) -> Result<Buffer<T>> {
        self.stream.upload(&self.allocator, what, values)
    }
}
