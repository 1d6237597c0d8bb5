//! Holds what refinement keeps on the device, and launches `kernels/screen.cu`.

use num_complex::Complex64;

use super::buffers::{Address, Buffer, Pinned};
use super::device::Device;
use super::module::{Kernel, Ptx};
use super::stream::Launch;
use crate::backend::{Binned, Correlations, Ramp, Screen, ViewId};
use crate::error::Result;

const PRODUCT_SCALE: f64 = 1073741824.0;
const PRODUCT_SETS: usize = 16;
const SCREEN_THREADS: usize = 64;

#[repr(C)]
struct CrossParams {
    times: Address,
    crossings: Address,
    pixels: u32,
    seconds_per_knot: f32,
    last_knot: f32,
}

#[repr(C)]
struct ScreenParams {
    values: Address,
    crossings: Address,
    binned: Address,
    bin_starts: Address,
    running: Address,
    usual: Address,
    energies: Address,
    coherent: Address,
    products: Address,
    receivers: u32,
    pixels: u32,
    rows: u32,
    bins: [u32; 2],
    reach: [u32; 2],
    knots: [u32; 2],
}

pub struct Correlator {
    screen: Screen,
    pixels: usize,
    find_crossings: Kernel,
    add_receivers: Kernel,
    find_usual: Kernel,
    gather_products: Kernel,
    crossings: Buffer<f32>,
    binned: Buffer<Binned>,
    bin_starts: Buffer<u32>,
    running: Buffer<[f64; 2]>,
    usual: Buffer<f64>,
    /// The pixels' energies, their coherent ones and the products, which come down in one copy.
    results: Buffer<u64>,
    download: Pinned,
}

impl Correlator {
    pub fn new(device: &Device, screen: &Screen) -> Result<Self> {
        const WHAT: &str = "the sums that refine";
        let (allocator, receivers) = (&device.allocator, screen.binned.len());
        let pixels = device.scene.view(ViewId::Brain).tiles.pixels();
        let bin_of = |binned: &Binned| binned.bin[1] as usize * screen.bins[0] + binned.bin[0] as usize;
        let start = |bin: usize| screen.binned.partition_point(|binned| bin_of(binned) < bin) as u32;
        let (results, mut download) = (2 * pixels + 2 * PRODUCT_SETS * screen.knot_count(), Pinned::default());
        allocator.grow_pinned(&mut download, WHAT, results * size_of::<u64>())?;
        Ok(Self {
            screen: screen.clone(),
            pixels,
            find_crossings: device.module.kernel(Ptx::SCREEN, "find_crossings")?,
            add_receivers: device.module.kernel(Ptx::SCREEN, "add_receivers")?,
            find_usual: device.module.kernel(Ptx::SCREEN, "find_usual")?,
            gather_products: device.module.kernel(Ptx::SCREEN, "gather_products")?,
            crossings: allocator.buffer("the rays that refine", screen.axes() * receivers * pixels)?,
            binned: device.upload("elements", &screen.binned)?,
            bin_starts: device.upload("elements", &Vec::from_iter((0..=screen.bins[0] * screen.bins[1]).map(start)))?,
            running: allocator.buffer(WHAT, (receivers + 1) * pixels)?,
            usual: allocator.buffer(WHAT, screen.rows)?,
            results: allocator.buffer(WHAT, results)?,
            download,
        })
    }

    /// A thread for each pixel of so many receivers.
    fn launch(&self, receivers: usize) -> Launch {
        Launch::new([self.pixels.div_ceil(SCREEN_THREADS), receivers, 1], SCREEN_THREADS)
    }

    /// `times` is `[receiver][seconds, weight][pixel]`.
    pub fn find_crossings(&self, device: &Device, times: &Buffer<f32>, ramp: Option<Ramp>) -> Result<()> {
        let (screen, receivers) = (&self.screen, self.binned.len());
        assert!(2 * receivers * self.pixels <= times.len());
        for axis in (0..screen.axes()).filter(|&axis| ramp.is_none_or(|ramp| ramp.axis == axis)) {
            let params = CrossParams {
                times: times.at(0),
                crossings: self.crossings.at(axis * receivers * self.pixels),
                pixels: self.pixels as u32,
                seconds_per_knot: ramp.map_or(0.0, |ramp| ramp.seconds_per_knot),
                last_knot: (screen.knots[axis] - 1) as f32,
            };
            // SAFETY: the parameters mirror the kernel's, `new` sized the crossings, and the times were just checked.
            unsafe { device.stream.launch(self.find_crossings, self.launch(receivers), &params) }?;
        }
        Ok(())
    }

    /// `values` is `[receiver][real, imaginary][pixel]`.
    pub fn correlate(&mut self, device: &Device, values: &Buffer<f32>, reach: [usize; 2]) -> Result<Correlations> {
        let (screen, receivers, pixels) = (&self.screen, self.binned.len(), self.pixels);
        assert!(2 * receivers * pixels <= values.len());
        let [bins, reach, knots] = [screen.bins, reach, screen.knots].map(|counts| counts.map(|count| count as u32));
        let params = ScreenParams {
            values: values.at(0),
            crossings: self.crossings.at(0),
            binned: self.binned.at(0),
            bin_starts: self.bin_starts.at(0),
            running: self.running.at(0),
            usual: self.usual.at(0),
            energies: self.results.at(0),
            coherent: self.results.at(pixels),
            products: self.results.at(2 * pixels),
            receivers: receivers as u32,
            pixels: pixels as u32,
            rows: screen.rows as u32,
            bins,
            reach,
            knots,
        };
        device.stream.zero_part(&self.results, 2 * pixels..self.results.len())?;
        for (kernel, receivers) in [(self.add_receivers, 1), (self.find_usual, 1), (self.gather_products, receivers)] {
            // SAFETY: the parameters mirror the kernels', `new` sized the buffers, and the values were just checked.
            unsafe { device.stream.launch(kernel, self.launch(receivers), &params) }?;
        }

        let results = device.stream.read(&self.results, 0..self.results.len(), &mut self.download)?;
        let (energies, sets) = results.split_at(2 * pixels);
        let (energies, coherent) = bytemuck::cast_slice(energies).split_at(pixels);
        let sum = |word: usize| {
            let parts = sets[word..].iter().step_by(2 * screen.knot_count());
            parts.fold(0, |sum: u64, &part| sum.wrapping_add(part)) as i64 as f64 / PRODUCT_SCALE
        };
        let products = (0..screen.knot_count()).map(|knot| Complex64::new(sum(2 * knot), sum(2 * knot + 1)));
        Ok(Correlations { products: products.collect(), energies: energies.to_vec(), coherent: coherent.to_vec() })
    }
}
