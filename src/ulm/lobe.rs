//! The voxels of a bubble's main lobe.
//!
//! A matrix probe's spot is a wide, thin disc, which slants away from the probe's axis, and noise puts several tops on
//! it. No box along the axes fits that, so the lobe is grown downhill from its highest voxel.

use super::movie::place_of;
use crate::backend::bubbles::{LARGEST_LOBE, LOBE_FLANK, LOBE_FLOOR, LOBE_RISE};
use crate::error::Result;
use crate::{limits, memory};

const _: () = assert!(limits::PEAKS < u16::MAX as usize, "each peak's lobe needs a number");

/// The lobes of one frame, which are grown from the strongest.
pub struct Lobes<'a> {
    frame: &'a [f32],
    shape: [usize; 3],
    /// The last lobe to reach each voxel, from 1.
    owners: Vec<u16>,
    count: u16,
    /// The last lobe's voxels. One that it spreads from has the least value on the way to it.
    members: Vec<([usize; 3], Option<f32>)>,
}

impl<'a> Lobes<'a> {
    pub fn new(frame: &'a [f32], shape: [usize; 3]) -> Result<Self> {
        Ok(Self { frame, shape, owners: memory::filled("a frame", frame.len(), 0)?, count: 0, members: Vec::new() })
    }

    /// Whether a lobe has reached a voxel.
    pub fn hold(&self, voxel: usize) -> bool {
        self.owners[voxel] != 0
    }

    /// Each voxel of the lobe about `top`, with its value. `noise` is the rms there.
    pub fn grow(&mut self, top: usize, noise: f32) -> Result<impl Iterator<Item = ([usize; 3], f32)> + Clone> {
        let (frame, shape) = (self.frame, self.shape);
        let index = move |[row, column, slice]: [usize; 3]| row + shape[0] * (column + shape[1] * slice);
        let edge = (LOBE_FLANK * frame[top]).max(LOBE_FLOOR * noise);
        self.count += 1;
        self.owners[top] = self.count;
        self.members.clear();
        self.members.push((place_of(top, shape), Some(frame[top])));
        let mut next = 0;
        while let Some(&(from, least)) = self.members.get(next).filter(|_| self.members.len() < LARGEST_LOBE) {
            next += 1;
            let Some(least) = least else { continue };
            let around = |axis: usize| from[axis].saturating_sub(1)..shape[axis].min(from[axis] + 2);
            for (column, slice) in around(2).flat_map(|slice| around(1).map(move |column| (column, slice))) {
                for place in around(0).map(|row| [row, column, slice]) {
                    let (value, owner) = (frame[index(place)], &mut self.owners[index(place)]);
                    if *owner != self.count && value <= least + LOBE_RISE * noise {
                        // Only one lobe spreads from a voxel, which bounds a frame's work.
                        let spreads = value > edge && *owner == 0;
                        *owner = self.count;
                        memory::push("a bubble", &mut self.members, (place, spreads.then_some(least.min(value))))?;
                    }
                }
            }
        }
        Ok(self.members.iter().map(move |&(place, _)| (place, frame[index(place)])))
    }
}
