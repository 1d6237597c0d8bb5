//! What one call knows of the head's motion so far.

use crate::delays::directions::Directions;
use crate::model::{Pose, Posture, Skull};
use crate::motion::{Lighting, Sighting, Tracker};

#[derive(Default)]
pub struct Following<'a> {
    pub tracker: Option<Tracker<'a>>,
    /// For each frame so far.
    pub sightings: Vec<Sighting>,
    /// Those of the last block whose motion was undone, without their jitter.
    pub block: Vec<Posture>,
    /// For each of the frames from `first_summed` on, the posture that its table was made for.
    pub tables: Vec<Posture>,
    pub first_summed: usize,
    /// That of the table which is in place, or is about to be.
    pub table: Posture,
    /// If the next frame that is summed decides that, whether blocks share their sums.
    pub is_due: Option<bool>,
    /// No frame before this one was recorded.
    pub first_recorded: usize,
    /// The skull that was found or supplied last, and the pose that it had.
    pub anchor: Option<(Skull, Pose)>,
    /// Of the round trips. They change too little with the motion to be traced again.
    pub directions: Option<Directions>,
    /// Of the reference, once a block has needed it.
    pub lighting: Option<Lighting>,
    /// The most that no resampling could undo.
    pub left_m: f64,
}
