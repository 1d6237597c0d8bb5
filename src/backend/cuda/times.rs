//! Where the tables come from: a plane keeps each view's whole, and a volume makes them as they are summed.

use std::ops::Range;

use super::buffers::Buffer;
use super::device::Device;
use super::table::{Pixels, Sources, Tabled};
use super::travel::Travel;
use super::volume::Slabs;
use crate::backend::{Column, Layering, Node, TableInputs, ViewId};
use crate::error::Result;

pub enum Times {
    Plane(Box<Travel>),
    Volume(Box<Slabs>),
}

impl Times {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(match device.scene.volume {
            None => Self::Plane(Box::new(Travel::new(device)?)),
            Some(_) => Self::Volume(Box::new(Slabs::new(device)?)),
        })
    }

    pub fn sources(&self) -> &Sources {
        match self {
            Self::Plane(travel) => &travel.sources,
            Self::Volume(slabs) => &slabs.sources,
        }
    }

    pub fn pixels(&self, id: ViewId) -> &Pixels {
        match self {
            Self::Plane(travel) => &travel.pixels[id as usize],
            Self::Volume(slabs) => &slabs.pixels[id as usize],
        }
    }

    pub fn lay_surface(&mut self, device: &Device, nodes: &[Node], above: &Layering) -> Result<()> {
        match self {
            Self::Plane(travel) => travel.lay_surface(device, nodes, above),
            Self::Volume(slabs) => slabs.lay_surface(device, nodes, above.surfaces as usize),
        }
    }

    pub fn make_table(&mut self, device: &Device, id: ViewId, columns: &[Column], layering: &Layering) -> Result<()> {
        match self {
            Self::Plane(travel) => travel.make_table(device, id, columns, layering),
            Self::Volume(slabs) => slabs.prepare(device, id, TableInputs::new(columns, layering)),
        }
    }

    /// The table of one of a view's slabs. A plane is one slab.
    pub fn tabled(&mut self, device: &Device, id: ViewId, tiles: Range<usize>) -> Result<Tabled<'_>> {
        match self {
            Self::Plane(travel) => Ok(travel.tabled(device, id)),
            Self::Volume(slabs) => slabs.tabled(device, id, tiles),
        }
    }

    pub fn export(
        &self,
        device: &Device,
        id: ViewId,
        columns: &[Column],
        layering: &Layering,
        images: &Buffer<f32>,
    ) -> Result<()> {
        match self {
            Self::Plane(travel) => travel.export(device, id, columns, layering, images),
            Self::Volume(slabs) => slabs.export(device, id, &TableInputs::new(columns, layering), images),
        }
    }
}
