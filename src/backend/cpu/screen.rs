//! The sums of one round of refinement, from each receiver's values in the brain. `kernels/screen.cu` is its twin.

use num_complex::Complex64;
use rayon::prelude::*;

use crate::backend::{Binned, Correlations, Ramp, Scene, Screen, ViewId};
use crate::error::Result;
use crate::memory;

/// Where the rays from the receivers to the brain's pixels cross the face.
pub struct Crossings {
    pixels: usize,
    /// `[axis][receiver][pixel]`, in knots; NaN for a ray with no weight. A line has none along y.
    places: [Vec<f32>; 2],
}

impl Crossings {
    pub fn new(scene: &Scene) -> Result<Self> {
        let (pixels, axes) = (scene.view(ViewId::Brain).tiles.pixels(), scene.screen.as_ref().map_or(0, Screen::axes));
        let rays = |axis: usize| if axis < axes { scene.elements.len() * pixels } else { 0 };
        let [along_x, along_y] = [0, 1].map(|axis| memory::filled("the rays that refine", rays(axis), 0.0));
        Ok(Self { pixels, places: [along_x?, along_y?] })
    }

    pub fn bytes(&self) -> usize {
        self.places.iter().map(|places| size_of_val(&places[..])).sum()
    }

    /// `times` is `[receiver][seconds, weight][pixel]`. With no ramp they are kept, for a ramp's to be compared with.
    pub fn find(&mut self, screen: &Screen, times: &[f32], ramp: Option<Ramp>) {
        let rays = || times.chunks_exact(2 * self.pixels).flat_map(|planes| planes.iter().zip(&planes[self.pixels..]));
        let Some(Ramp { axis, seconds_per_knot }) = ramp else {
            for (place, (&time, &weight)) in self.places.iter_mut().flat_map(|places| places.iter_mut().zip(rays())) {
                *place = if weight > 0.0 { time } else { f32::NAN };
            }
            return;
        };
        for (place, (delayed, _)) in self.places[axis].iter_mut().zip(rays()) {
            *place = ((delayed - *place) / seconds_per_knot).clamp(0.0, (screen.knots[axis] - 1) as f32);
        }
    }

    /// Shares a ray's product among the knots around its crossing. `products` has a row and a knot to spare.
    #[inline(always)]
    fn deposit(&self, ray: usize, product: Complex64, width: usize, products: &mut [Complex64]) {
        let split = |place: f32| (place as u32 as usize, f64::from(place) - f64::from(place as u32));
        let (knot, beyond) = split(self.places[0][ray]);
        let mut add = |row: usize, product: Complex64| {
            products[row * width + knot] += product * (1.0 - beyond);
            products[row * width + knot + 1] += product * beyond;
        };
        match self.places[1].get(ray).copied().map(split) {
            None => add(0, product),
            Some((row, further)) => {
                add(row, product * (1.0 - further));
                add(row + 1, product * further);
            }
        }
    }

    /// `values` is `[receiver][real, imaginary][pixel]`.
    pub fn correlate(&self, screen: &Screen, values: &[f32], reach: [usize; 2]) -> Correlations {
        let (width, knots) = (screen.knots[0], screen.knot_count());
        let value = |receiver: u32, pixel: usize| {
            let at = 2 * receiver as usize * self.pixels + pixel;
            Complex64::new(values[at].into(), values[at + self.pixels].into())
        };
        let mut energies = vec![0.0; self.pixels];
        energies.par_chunks_mut(screen.rows).enumerate().for_each(|(column, energies)| {
            for binned in &screen.binned {
                for (pixel, energy) in (column * screen.rows..).zip(&mut *energies) {
                    *energy += value(binned.receiver, pixel).norm_sqr();
                }
            }
        });
        let (weights, mut coherent) = (screen.weights(&energies), vec![0.0; self.pixels]);
        let of_column = |(column, coherent): (usize, &mut [f64])| {
            let (mut products, mut sums) = (vec![Complex64::ZERO; knots + width + 1], Sums::new(screen, reach));
            for (pixel, coherent) in (column * screen.rows..).zip(coherent).filter(|&(pixel, _)| weights[pixel] > 0.0) {
                *coherent = sums.fill(|receiver| value(receiver, pixel)).norm_sqr();
                for &Binned { receiver, bin } in &screen.binned {
                    let (own, ray) = (value(receiver, pixel), receiver as usize * self.pixels + pixel);
                    if !self.places[0][ray].is_nan() {
                        self.deposit(ray, own * (sums.around(bin) - own).conj() * weights[pixel], width, &mut products);
                    }
                }
            }
            products
        };
        // The columns are added in their order, whichever thread made each.
        let columns: Vec<Vec<Complex64>> = coherent.par_chunks_mut(screen.rows).enumerate().map(of_column).collect();
        let products = (0..knots).map(|knot| columns.iter().map(|column| column[knot]).sum()).collect();
        Correlations { products, energies, coherent }
    }
}

/// A summed-area table of the receivers' values, with a first column and row of zeros.
struct Sums<'a> {
    screen: &'a Screen,
    table: Vec<Complex64>,
    /// In bins, along each axis.
    reach: [usize; 2],
}

impl<'a> Sums<'a> {
    fn new(screen: &'a Screen, reach: [usize; 2]) -> Self {
        Self { screen, table: vec![Complex64::ZERO; (screen.bins[0] + 1) * (screen.bins[1] + 1)], reach }
    }

    /// Takes each receiver's value, and returns the sum of them all.
    fn fill(&mut self, value: impl Fn(u32) -> Complex64) -> Complex64 {
        let (&Screen { ref binned, bins: [columns, rows], .. }, mut next) = (self.screen, 0);
        for row in 0..rows {
            let mut running = Complex64::ZERO;
            for column in 0..columns {
                while let Some(own) = binned.get(next).filter(|own| own.bin == [column as u32, row as u32]) {
                    running += value(own.receiver);
                    next += 1;
                }
                let above = row * (columns + 1) + column + 1;
                self.table[above + columns + 1] = self.table[above] + running;
            }
        }
        self.table[self.table.len() - 1]
    }

    /// The sum over the bins within reach of one.
    #[inline(always)]
    fn around(&self, bin: [u32; 2]) -> Complex64 {
        let bins = self.screen.bins;
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let (own, reach) = (bin[axis] as usize, self.reach[axis]);
            [own.saturating_sub(reach), (own + reach + 1).min(bins[axis])]
        });
        let down_to = |row: usize| self.table[row * (bins[0] + 1) + right] - self.table[row * (bins[0] + 1) + left];
        if top == 0 { down_to(bottom) } else { down_to(bottom) - down_to(top) }
    }
}
