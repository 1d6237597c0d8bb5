//! Device memory that somebody else has allocated: where it lies, and a copy of it for the host.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;

use bytemuck::{Pod, cast_slice_mut};
use cudarc::driver::result;
use cudarc::driver::sys::{self, CUmemorytype, CUpointer_attribute, CUpointer_attribute::*};

use super::buffers::Address;
use super::context::Entered;
use super::devices::start_driver;
use super::errors::Checked;
use crate::error::{Result, fail};
use crate::memory;
use crate::model::{Class, DeviceArray, Frames};

/// The GPU that holds an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub ordinal: usize,
    /// Null for memory from a pool, which any context on the GPU can use.
    context: sys::CUcontext,
}

/// A reference to a GPU's primary context.
struct Primary(sys::CUdevice, sys::CUcontext);

impl Primary {
    fn retain(device: sys::CUdevice) -> Result<Self> {
        // SAFETY: the driver gave the device's handle, and `drop` releases the context once.
        Ok(Self(device, unsafe { result::primary_ctx::retain(device) }.during("cuDevicePrimaryCtxRetain")?))
    }
}

impl Drop for Primary {
    fn drop(&mut self) {
        // SAFETY: this matches the retain.
        let _ = unsafe { result::primary_ctx::release(self.0) };
    }
}

/// # Safety
/// Each pointer must have room for its attribute.
unsafe fn ask<const N: usize>(address: Address, queries: [(CUpointer_attribute, *mut c_void); N]) -> Result<()> {
    let (mut attributes, mut answers) = (queries.map(|query| query.0), queries.map(|query| query.1));
    // SAFETY: the caller vouches for the room. Of an address that it does not know, the driver gives no memory type.
    unsafe { sys::cuPointerGetAttributes(N as u32, attributes.as_mut_ptr(), answers.as_mut_ptr(), address) }
        .result()
        .during("cuPointerGetAttributes")
}

impl Place {
    /// Where the array that is called `name` lies, if all of it is in a GPU's memory.
    pub fn of(name: &str, array: &DeviceArray) -> Result<Self> {
        if let Err(reason) = start_driver()? {
            fail!(Gpu, "{name} is an array on a GPU, but {reason}.");
        }
        let (address, bytes) = (array.address, array.bytes());
        let Some(place) = Self::at(address)? else {
            fail!(
                Value,
                "{name} is at {address:#x}, which is in no GPU's memory; expected a device address. Check that it has not been freed, or lost in a reset."
            );
        };
        if !address.is_multiple_of(array.class.bytes() as u64) {
            fail!(
                Value,
                "{name} is at {address:#x}; expected a multiple of {}, the size of its numbers. Check its offset and its class.",
                array.class.bytes()
            );
        }
        if !place.holds(address, bytes)? {
            fail!(
                Size,
                "{name} takes {bytes} bytes from {address:#x}, and its allocation on the GPU ends sooner. Check its size and its class."
            );
        }
        Ok(place)
    }

    fn at(address: Address) -> Result<Option<Self>> {
        let (mut kind, mut ordinal, mut context): (u32, i32, sys::CUcontext) = (0, -1, null_mut());
        let queries = [
            (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut kind).cast()),
            (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (&raw mut ordinal).cast()),
            (CU_POINTER_ATTRIBUTE_CONTEXT, (&raw mut context).cast()),
        ];
        if address != 0 {
            // SAFETY: each variable has its attribute's type.
            unsafe { ask(address, queries) }?;
        }
        let ordinal = usize::try_from(ordinal).ok().filter(|_| kind == CUmemorytype::CU_MEMORYTYPE_DEVICE as u32);
        Ok(ordinal.map(|ordinal| Self { ordinal, context }))
    }

    fn holds(self, address: Address, bytes: usize) -> Result<bool> {
        let Some(last) = address.checked_add(bytes.saturating_sub(1) as u64) else { return Ok(false) };
        if self.context.is_null() {
            // One array in a pool can lie across several of the driver's allocations.
            return Ok(Self::at(last)? == Some(self));
        }
        let (mut start, mut length): (Address, usize) = (0, 0);
        let queries = [
            (CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, (&raw mut start).cast()),
            (CU_POINTER_ATTRIBUTE_RANGE_SIZE, (&raw mut length).cast()),
        ];
        // SAFETY: the context lives as long as its memory, and each variable has its attribute's type.
        unsafe {
            let _entered = Entered::push(self.context).during("cuCtxPushCurrent")?;
            ask(address, queries)?;
        }
        Ok(start <= address && last - start < length as u64)
    }

    fn device(self) -> Result<sys::CUdevice> {
        result::device::get(self.ordinal as i32).during("cuDeviceGet")
    }

    /// Whether a session on this GPU can use the memory: it runs in the primary context.
    pub fn is_shared(self) -> Result<bool> {
        if self.context.is_null() {
            return Ok(true);
        }
        let (device, mut flags, mut active) = (self.device()?, 0, 0);
        // SAFETY: both pointers are to live integers.
        unsafe { sys::cuDevicePrimaryCtxGetState(device, &mut flags, &mut active) }
            .result()
            .during("cuDevicePrimaryCtxGetState")?;
        Ok(active != 0 && Primary::retain(device)?.1 == self.context)
    }
}

/// The values of an array, on the host.
pub struct HostCopy {
    class: Class,
    count: usize,
    real: Vec<u64>,
    imaginary: Option<Vec<u64>>,
}

impl HostCopy {
    pub fn of(array: &DeviceArray) -> Result<Self> {
        let (place, class) = (Place::of("`rf`", array)?, array.class);
        let words = |bytes: usize| memory::filled("the copy of `rf` from the GPU", bytes.div_ceil(8), 0u64);
        let mut all = words(array.bytes())?;
        let primary = place.context.is_null().then(|| Primary::retain(place.device()?)).transpose()?;
        // SAFETY: the context is retained or lives as long as the array, whose length has been checked.
        unsafe {
            let context = primary.as_ref().map_or(place.context, |primary| primary.1);
            let _entered = Entered::push(context).during("cuCtxPushCurrent")?;
            result::ctx::synchronize().during("cuCtxSynchronize")?;
            result::memcpy_dtoh_sync(&mut cast_slice_mut::<_, u8>(&mut all)[..array.bytes()], array.address)
                .during("cuMemcpyDtoH")?;
        }
        if !array.is_complex {
            return Ok(Self { class, count: array.count(), real: all, imaginary: None });
        }
        let split = match class.bytes() {
            1 => split::<u8>,
            2 => split::<u16>,
            4 => split::<u32>,
            _ => split::<u64>,
        };
        let mut imaginary = words(array.bytes() / 2)?;
        split(&mut all, &mut imaginary, array.count());
        Ok(Self { class, count: array.count(), real: all, imaginary: Some(imaginary) })
    }

    /// Some of the frames, if they are on a GPU.
    pub fn of_frames(frames: &Frames, range: Range<usize>) -> Result<Option<Self>> {
        let values = frames.values() / frames.count;
        frames.resident.map(|array| Self::of(&array.part(range.start * values..range.end * values))).transpose()
    }

    /// Those of the frames on the device that were copied, as frames on the host.
    pub fn frames<'a>(&'a self, on_device: &Frames<'a>) -> Frames<'a> {
        let numbers = |words: &'a Vec<u64>| self.class.numbers(words, self.count);
        Frames {
            real: numbers(&self.real),
            imaginary: self.imaginary.as_ref().map(numbers),
            count: self.count / (on_device.values() / on_device.count),
            resident: None,
            ..*on_device
        }
    }
}

/// Moves the first numbers of `count` pairs to the front, and the second into `seconds`.
fn split<T: Pod>(pairs: &mut [u64], seconds: &mut [u64], count: usize) {
    let (pairs, seconds): (&mut [T], &mut [T]) = (cast_slice_mut(pairs), cast_slice_mut(seconds));
    for index in 0..count {
        (pairs[index], seconds[index]) = (pairs[2 * index], pairs[2 * index + 1]);
    }
}
