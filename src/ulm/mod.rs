//! Localization microscopy: finds microbubbles in filtered frames, links them into tracks, and maps those. It runs on the host.

mod assign;
mod body;
mod crowd;
mod hidden;
mod lobe;
mod localize;
mod map;
mod motion;
mod movie;
mod noise;
mod peak;
mod placing;
mod relief;
mod sample;
mod smooth;
mod tail;
mod track;
mod visible;
mod weibull;

pub use crowd::Point;
pub use map::{Sample, edges, map};
pub use movie::Movie;
pub use placing::{Bubble, Sheet};
pub use smooth::smooth;
pub use track::{Rules, track};
