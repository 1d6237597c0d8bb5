//! How long a straight leg takes in a layer, which in bone may depend on its direction. `Layer` in `kernels/rays.cuh`
//! does the same operations in the same order.

use crate::backend::Layering;

/// The methods take a leg's unit direction, and the slope of the surface where the leg starts.
#[derive(Clone, Copy)]
pub struct Slowness {
    pub across: f32,
    anisotropy: [f32; 2],
}

impl Slowness {
    #[inline(always)]
    pub fn of(layering: &Layering, layer: usize) -> Self {
        Self { across: layering.slowness[layer], anisotropy: layering.anisotropy }
    }

    #[inline(always)]
    fn speed_ratio(self, squared_sine: f32) -> f32 {
        1.0 + squared_sine * (self.anisotropy[0] + squared_sine * self.anisotropy[1])
    }

    /// A leg's time over its length.
    #[inline(always)]
    pub fn of_ray<const ANISOTROPIC: bool>(self, along: [f32; 2], entry_slope: f32) -> f32 {
        if !ANISOTROPIC {
            return self.across;
        }
        let run = along[0] + along[1] * entry_slope;
        self.across / self.speed_ratio(run * run / (1.0 + entry_slope * entry_slope))
    }

    /// The derivative in x of a leg's time, as its end moves along a line of this `slope`: what Snell's law keeps equal.
    /// In anisotropic bone the wavefront is skewed against the ray.
    #[inline(always)]
    pub fn time_slope<const ANISOTROPIC: bool>(self, along: [f32; 2], entry_slope: f32, slope: f32) -> f32 {
        if !ANISOTROPIC {
            return self.across * (along[0] + along[1] * slope);
        }
        let run = along[0] + along[1] * entry_slope;
        let turn = run / (1.0 + entry_slope * entry_slope);
        let squared_sine = run * turn;
        let inverse = 1.0 / self.speed_ratio(squared_sine);
        let skew = -2.0 * (self.anisotropy[0] + 2.0 * squared_sine * self.anisotropy[1]) * inverse;
        self.across
            * inverse
            * ((1.0 - skew * squared_sine) * (along[0] + along[1] * slope) + skew * turn * (1.0 + entry_slope * slope))
    }
}
