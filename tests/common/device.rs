//! Calls whose arrays are in a GPU's memory, as another library would allocate it.
#![allow(unsafe_code)]

use bytemuck::cast_slice;
use cudarc::driver::{result, sys};
use tui::call::{Array, Value};
use tui::model::{Numbers, Result};
use tui::{Class, DeviceArray, Gateway, ImageClass, Info};

use super::{Inputs, text};

/// Bytes on each side of an array, which no call may change.
const GUARD: usize = 64;

/// An allocation in a GPU's primary context.
pub struct Memory {
    device: i32,
    context: sys::CUcontext,
    start: u64,
    offset: usize,
    bytes: usize,
}

impl Memory {
    /// `values` lie `offset` bytes past a multiple of 64.
    pub fn new(device: i32, values: &[u8], offset: usize) -> Self {
        result::init().unwrap();
        // SAFETY: `drop` releases the context.
        let context = unsafe { result::primary_ctx::retain(device) }.unwrap();
        let mut memory = Self { device, context, start: 0, offset: GUARD + offset, bytes: values.len() };
        let guarded = [&vec![0xff; memory.offset], values, &[0xff; GUARD]].concat();
        // SAFETY: the allocation is as long as what is copied.
        memory.start = memory.entered(|| unsafe {
            let start = result::malloc_sync(guarded.len()).unwrap();
            result::memcpy_htod_sync(start, &guarded).unwrap();
            start
        });
        memory
    }

    fn entered<T>(&self, work: impl FnOnce() -> T) -> T {
        // SAFETY: the context is retained.
        unsafe { sys::cuCtxPushCurrent_v2(self.context) }.result().unwrap();
        let outcome = work();
        // SAFETY: it was just pushed.
        unsafe { sys::cuCtxPopCurrent_v2(&mut std::ptr::null_mut()) };
        outcome
    }

    pub fn address(&self) -> u64 {
        self.start + self.offset as u64
    }

    pub fn array(&self, class: Class, is_complex: bool, dims: &[usize]) -> DeviceArray {
        // SAFETY: the tests use the memory for nothing else during a call.
        unsafe { (if is_complex { DeviceArray::complex } else { DeviceArray::real })(self.address(), class, dims) }
    }

    pub fn read(&self) -> Vec<u8> {
        let mut all = vec![0; self.offset + self.bytes + GUARD];
        // SAFETY: that is the allocation's length.
        self.entered(|| unsafe { result::memcpy_dtoh_sync(&mut all, self.start) }.unwrap());
        assert!(all[..self.offset].iter().chain(&all[self.offset + self.bytes..]).all(|&byte| byte == 0xff));
        all[self.offset..][..self.bytes].to_vec()
    }

    /// An image's values, with the imaginary parts after the real ones.
    pub fn image(&self, class: ImageClass) -> Vec<f32> {
        let words = Vec::from_iter(self.read().chunks(4).map(|word| i32::from_ne_bytes(word.try_into().unwrap())));
        let parts = if class == ImageClass::Complex { 2 } else { 1 };
        let value = |&word: &i32| if class == ImageClass::Int32 { word as f32 } else { f32::from_bits(word as u32) };
        (0..parts).flat_map(|part| words.iter().skip(part).step_by(parts).map(value)).collect()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: both are ours.
        unsafe {
            self.entered(|| result::free_sync(self.start)).unwrap();
            result::primary_ctx::release(self.device).unwrap();
        }
    }
}

fn class_and_bytes(numbers: Numbers<'_>) -> (Class, &[u8]) {
    match numbers {
        Numbers::Double(values) => (Class::Double, cast_slice(values)),
        Numbers::Single(values) => (Class::Single, cast_slice(values)),
        Numbers::Int8(values) => (Class::Int8, cast_slice(values)),
        Numbers::Uint8(values) | Numbers::Logical(values) => (Class::Uint8, values),
        Numbers::Int16(values) => (Class::Int16, cast_slice(values)),
        Numbers::Uint16(values) => (Class::Uint16, cast_slice(values)),
        Numbers::Int32(values) => (Class::Int32, cast_slice(values)),
        Numbers::Uint32(values) => (Class::Uint32, cast_slice(values)),
        Numbers::Int64(values) => (Class::Int64, cast_slice(values)),
        Numbers::Uint64(values) => (Class::Uint64, cast_slice(values)),
        Numbers::DoublePart(_) | Numbers::SinglePart(_) => unreachable!("the tests hold their parts apart"),
    }
}

/// A copy of an array on a GPU, `offset` numbers past a multiple of 64 bytes.
pub fn lend(device: i32, value: &Value, offset: usize) -> (Memory, DeviceArray) {
    let Value::Array(Array { dims, real, imaginary }) = value else { panic!("it is an array") };
    let (class, bytes) = class_and_bytes(*real);
    let values = imaginary.map_or(bytes.to_vec(), |imaginary| {
        let pairs = bytes.chunks(class.bytes()).zip(class_and_bytes(imaginary).1.chunks(class.bytes()));
        pairs.flat_map(|(real, imaginary)| real.iter().chain(imaginary)).copied().collect()
    });
    let memory = Memory::new(device, &values, offset * class.bytes());
    let array = memory.array(class, imaginary.is_some(), dims);
    (memory, array)
}

/// A call's `RfData` and image on the first GPU, or either of them.
pub struct OnDevice {
    pub frames: Option<(Memory, DeviceArray)>,
    pub image: Option<(Memory, DeviceArray, ImageClass)>,
}

impl OnDevice {
    /// `gateway` has the session, unless the call uploads.
    pub fn new(inputs: &Inputs, gateway: &Gateway, [frames, image]: [bool; 2], offset: usize) -> Self {
        let image = image.then(|| {
            let shape = gateway.prepare(&inputs.read(None).unwrap()).unwrap().shape;
            let (class, is_complex) = shape.class.on_device();
            let memory = Memory::new(0, &vec![0xff; shape.count() * if is_complex { 8 } else { 4 }], 4 * offset);
            let array = memory.array(class, is_complex, &shape.dims);
            (memory, array, shape.class)
        });
        Self { frames: frames.then(|| lend(0, &inputs.0[5], offset)), image }
    }

    /// The call's `Info`, and its image if that is on the host.
    pub fn run(&mut self, inputs: &Inputs, gateway: &mut Gateway, detailed: bool) -> Result<(Vec<f32>, Info)> {
        let frames = self.frames.as_ref().map(|(_, array)| array);
        let inputs = if frames.is_some() { inputs.clone().with("RfData", Value::Empty) } else { inputs.clone() };
        let Some((_, image, _)) = &mut self.image else { return inputs.call_with(frames, gateway) };
        let inputs = inputs.with("OutputDevice", text("gpu"));
        let call = inputs.read(frames)?;
        let job = gateway.prepare(&call)?;
        Ok((Vec::new(), gateway.run_on_device(&call, job, image, detailed)?.info))
    }

    /// What `Inputs::call` gives.
    pub fn call(&mut self, inputs: &Inputs, gateway: &mut Gateway, detailed: bool) -> Result<(Vec<f32>, Info)> {
        let (on_host, info) = self.run(inputs, gateway, detailed)?;
        Ok((self.image.as_ref().map_or(on_host, |(memory, _, class)| memory.image(*class)), info))
    }
}
