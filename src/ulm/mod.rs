//! Localization microscopy: finds microbubbles in filtered frames, links them into tracks, and maps those. It runs on the host,
//! though a GPU reads the noise and fits the bubbles of the frames that it holds.

mod assign;
mod block;
mod body;
mod crowd;
mod hidden;
mod lines;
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

pub use block::Localizer;
pub use crowd::Point;
pub use map::{Sample, edges, map};
pub use movie::{Movie, parts};
pub use placing::{Bubble, Sheet, warning};
pub use smooth::smooth;
pub use track::{Rules, track};
