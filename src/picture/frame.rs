//! An image with its Doppler.

use crate::numerics::greatest_at;
use crate::pixels::Scan;

#[derive(Default)]
pub struct Frame {
    pub echo: Vec<f64>,
    pub power: Option<Vec<f64>>,
    /// Or any other signed map. NaN is not shown.
    pub velocity: Option<Vec<f64>>,
    /// The velocity along x, y and z, for arrows.
    pub vector: Option<[Vec<f64>; 3]>,
}

impl Frame {
    /// On the pixels that are drawn. Outside the image there is no echo and no flow.
    pub fn converted(&self, scan: &Scan) -> Self {
        // A mean of velocities would show still blood where they alias, and noise at a vessel's wall. So each is that of
        // the pixel that gives the most power there.
        let strength = |&(index, share): &(u32, f32)| {
            f64::from(share) * self.power.as_ref().map_or(1.0, |power| power[index as usize])
        };
        let strongest = |shares: &[(u32, f32)]| shares[greatest_at(shares.iter().map(strength)).0].0 as usize;
        let picked = |values: &Vec<f64>| scan.each(f64::NAN, |shares| values[strongest(shares)]);
        Self {
            echo: scan.blend(&self.echo),
            power: self.power.as_ref().map(|power| scan.blend(power)),
            velocity: self.velocity.as_ref().map(picked),
            vector: self.vector.as_ref().map(|parts| parts.each_ref().map(picked)),
        }
    }

    /// The pixel with the strongest flow, or with none the brightest.
    pub fn brightest(&self) -> usize {
        greatest_at(
            self.power.as_ref().or(self.velocity.as_ref()).unwrap_or(&self.echo).iter().map(|value| value.abs()),
        )
        .0
    }
}
