//! Localization microscopy: finds microbubbles in filtered frames, and links them into tracks. It runs on the host.

mod assign;
mod body;
mod crowd;
mod hidden;
mod lobe;
mod localize;
mod motion;
mod movie;
mod noise;
mod peak;
mod relief;
mod sample;
mod tail;
mod track;
mod visible;
mod weibull;

pub use crowd::Point;
pub use localize::localize;
pub use movie::Movie;
pub use track::{Rules, track};
