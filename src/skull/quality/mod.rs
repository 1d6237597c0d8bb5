//! Every reason to doubt a frame's surfaces, with its threshold and why it has that value. The search finds the faces
//! and measures them, and the files here decide.
//!
//! | file | its doubts |
//! |---|---|
//! | `clipping` | `Clipped` |
//! | `ringing` | `LensRings` |
//! | `shadow` | `SoftTissue`, `NoShadow` |
//! | `rivals` | `RivalOuter`, `RivalInner` |
//! | `inner_echo` | `Unresolved`, `Porous`, `Reverberation` |
//! | `lighting` | `Oblique`, `Unlit` |
//! | `lobes` | `GratingLobe` |
//! | `array_size`, `rim` | `SmallArray`, `Rim` |
//! | `shape` | `NoParabola`, `Swerve` |
//! | `roughness` | `Rough` |
//! | `result` | `NotRefined` |
//! | `ends` | none, but it asks for refinement |
//!
//! `checks` lists the doubts of a search in the order in which they are told, and `verdict` words them.
//!
//! The thresholds were set on simulated heads. After a change to one, count the misses and false alarms with
//! `judge_heads` and `judge_volumes` in `tests/host`.

mod array_size;
pub(super) mod checks;
pub mod clipping;
pub(super) mod ends;
pub(super) mod inner_echo;
mod lighting;
mod lobes;
pub mod result;
mod rim;
pub(super) mod ringing;
pub(super) mod rivals;
pub mod roughness;
pub(super) mod shadow;
mod shape;
pub mod verdict;
