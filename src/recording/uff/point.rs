//! A uff.point, which is stored as a distance and two angles.

use crate::error::Result;
use crate::io::hdf5::File;

pub struct Point {
    pub distance_m: f64,
    pub direction: [f64; 3],
}

impl Point {
    pub fn read(file: &File, path: &str) -> Result<Self> {
        let number = |name: &str, default| file.number(&format!("{path}/{name}"), default);
        let (distance_m, azimuth, elevation) =
            (number("distance", None)?, number("azimuth", None)?, number("elevation", Some(0.0))?);
        Ok(Self {
            distance_m,
            direction: [azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos()],
        })
    }

    /// The place of one that may be absent.
    pub fn find(file: &File, path: &str) -> Result<Option<[f64; 3]>> {
        file.has(&format!("{path}/distance"))?.then(|| Ok(Self::read(file, path)?.place_m())).transpose()
    }

    pub fn place_m(&self) -> [f64; 3] {
        self.direction.map(|part| self.distance_m * part)
    }
}
