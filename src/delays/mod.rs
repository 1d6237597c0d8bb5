//! Travel times: the layers that rays pass, the transmitted wavefronts, and first arrivals through a map of speeds.

mod beam;
pub mod firing;
pub mod layers;
pub mod speed_map;
pub mod units;
pub mod volume;
