//! Builds the host's arrays. The host frees any that a call does not return.

use std::ffi::{CString, c_char};
use std::slice;
use std::sync::Arc;

use mex_sys::mxArray;

use super::api::{self, mxClassID, mxComplexity};
use crate::backend::Stage;
use crate::backend::cuda::Devices;
use crate::beamform::output::{Image, ImageClass, ImageShape};
use crate::error::Result;
use crate::gateway::{Report, Status};
use crate::io::hdf5::{Object, Reply};
use crate::memory;
use crate::model::Skull;

fn zeros(dims: &[usize], class: mxClassID::Type, complexity: mxComplexity::Type) -> *mut mxArray {
    let dims: Vec<api::mwSize> = dims.iter().map(|&size| size as _).collect();
    // SAFETY: the count is that of `dims`.
    unsafe { api::mxCreateNumericArray(dims.len() as _, dims.as_ptr(), class, complexity) }
}

/// The image that the call will return.
pub struct ImageArray {
    array: *mut mxArray,
    shape: ImageShape,
    parts: [*mut std::ffi::c_void; 2],
}

impl ImageArray {
    pub fn new(class: ImageClass, dims: &[usize]) -> Result<Self> {
        let shape = ImageShape { class, dims: [dims.iter().product(), 1, 1] };
        let complex = shape.class == ImageClass::Complex;
        let class = if shape.class == ImageClass::Int32 { mxClassID::mxINT32_CLASS } else { mxClassID::mxSINGLE_CLASS };
        let array = zeros(dims, class, if complex { mxComplexity::mxCOMPLEX } else { mxComplexity::mxREAL });
        // SAFETY: the array is live and numeric, and only a complex one is asked for its imaginary part.
        let parts = (!array.is_null()).then(|| unsafe {
            [api::mxGetData(array), if complex { api::mxGetImagData(array) } else { api::mxGetData(array) }]
        });
        // Octave gives an array with no data when the memory has run out.
        match parts.filter(|parts| parts.iter().all(|part| !part.is_null())) {
            Some(parts) => Ok(Self { array, shape, parts }),
            None => Err(memory::with_mend(memory::exhausted("host", "the image", shape.bytes()))),
        }
    }

    pub fn memory(&mut self) -> Image<'_> {
        let ([real, imaginary], count) = (self.parts, self.shape.count());
        // SAFETY: the host made each part for `count` values of this class, and nobody else has the array yet.
        unsafe {
            match self.shape.class {
                ImageClass::Single => Image::Single(slice::from_raw_parts_mut(real.cast(), count)),
                ImageClass::Int32 => Image::Int32(slice::from_raw_parts_mut(real.cast(), count)),
                ImageClass::Complex => Image::Complex(
                    slice::from_raw_parts_mut(real.cast(), count),
                    slice::from_raw_parts_mut(imaginary.cast(), count),
                ),
            }
        }
    }

    pub fn into_array(self) -> *mut mxArray {
        self.array
    }
}

/// # Safety
/// `array` must be new, and hold as many values of type `T` as `values` does.
unsafe fn filled<T: Copy>(array: *mut mxArray, values: &[T]) -> *mut mxArray {
    // SAFETY: the caller vouches for the array's class and size; an empty array may have no data.
    unsafe {
        if let Some(data) = std::ptr::NonNull::new(api::mxGetData(array).cast::<T>()) {
            data.as_ptr().copy_from_nonoverlapping(values.as_ptr(), values.len());
        }
    }
    array
}

pub fn singles(dims: &[usize], values: &[f32]) -> *mut mxArray {
    // SAFETY: the slice is cut to the size of the new single array.
    unsafe { filled(zeros(dims, mxClassID::mxSINGLE_CLASS, mxComplexity::mxREAL), &values[..dims.iter().product()]) }
}

fn doubles(dims: &[usize], values: &[f64]) -> *mut mxArray {
    // SAFETY: the slice is cut to the size of the new double array.
    unsafe { filled(zeros(dims, mxClassID::mxDOUBLE_CLASS, mxComplexity::mxREAL), &values[..dims.iter().product()]) }
}

/// A matrix of columns of one length.
pub fn table(columns: &[Vec<f64>]) -> Result<*mut mxArray> {
    // One copy is made here, one is the host's array, and Octave makes another.
    memory::expect_room("the table", 3 * columns.len() * size_of_val(&columns[0][..]))?;
    Ok(doubles(&[columns[0].len(), columns.len()], &columns.concat()))
}

fn row(values: &[f64]) -> *mut mxArray {
    doubles(&[1, values.len()], values)
}

fn logical_array(dims: &[usize], values: &[bool]) -> *mut mxArray {
    let sizes: Vec<api::mwSize> = dims.iter().map(|&size| size as _).collect();
    // SAFETY: the count is that of `sizes`. The slice is cut to the size of the new array, which has one byte for each value.
    unsafe { filled(api::mxCreateLogicalArray(sizes.len() as _, sizes.as_ptr()), &values[..dims.iter().product()]) }
}

fn logicals(values: &[bool]) -> *mut mxArray {
    logical_array(&[1, values.len()], values)
}

fn text(text: &str) -> *mut mxArray {
    let text = CString::new(text).unwrap_or_default();
    // SAFETY: the string ends in a zero.
    unsafe { api::mxCreateString(text.as_ptr()) }
}

/// A row of `count` structs, whose fields `values` makes in the order of `names`.
fn structs(names: &[&str], count: usize, values: impl Fn(usize) -> Vec<*mut mxArray>) -> *mut mxArray {
    let owned: Vec<CString> = names.iter().map(|&name| CString::new(name).unwrap_or_default()).collect();
    let mut pointers: Vec<*const c_char> = owned.iter().map(|name| name.as_ptr()).collect();
    // SAFETY: the names outlive the call that copies them, every index is in range, and each value is new.
    unsafe {
        let array = api::mxCreateStructMatrix(1, count as _, names.len() as _, pointers.as_mut_ptr());
        for index in 0..count {
            for (field, value) in (0..names.len()).zip(values(index)) {
                api::mxSetFieldByNumber(array, index as _, field as _, value);
            }
        }
        array
    }
}

fn record(fields: &[(&str, *mut mxArray)]) -> *mut mxArray {
    let (names, values): (Vec<&str>, Vec<*mut mxArray>) = fields.iter().copied().unzip();
    structs(&names, 1, |_| values.clone())
}

/// A column of values, or a struct that describes an object of a file.
pub fn reply(reply: Reply) -> Result<*mut mxArray> {
    fn column<T: Copy>(values: &[T], class: mxClassID::Type) -> Result<*mut mxArray> {
        // Octave copies the array that it is handed.
        memory::expect_room("the file's values", 2 * size_of_val(values))?;
        // SAFETY: the new array has one value for each, and the callers below name the class of `T`.
        Ok(unsafe { filled(zeros(&[values.len(), 1], class, mxComplexity::mxREAL), values) })
    }
    let object = |kind: &str, class: &str, members: &[String], size: &[u64], values: &[f64]| {
        let size: Vec<f64> = size.iter().map(|&size| size as f64).collect();
        // No name in a file has a slash.
        Ok(record(&[
            ("Kind", text(kind)),
            ("Class", text(class)),
            ("Members", text(&members.join("/"))),
            ("Size", row(&size)),
            ("Values", row(values)),
        ]))
    };
    match reply {
        Reply::Absent => object("absent", "", &[], &[], &[]),
        Reply::Group { class, members } => object("group", &class, &members, &[], &[]),
        Reply::Dataset { size, values } => object("dataset", "", &[], &size, &values),
        Reply::Outline(objects) => Ok(structs(&["Path", "IsGroup", "Class"], objects.len(), |index| {
            let Object { path, class } = &objects[index];
            vec![text(path), logicals(&[class.is_some()]), text(class.as_deref().unwrap_or_default())]
        })),
        Reply::Int16(values) => column(&values, mxClassID::mxINT16_CLASS),
        Reply::Single(values) => column(&values, mxClassID::mxSINGLE_CLASS),
        Reply::Double(values) => column(&values, mxClassID::mxDOUBLE_CLASS),
    }
}

pub fn status(status: &Status) -> *mut mxArray {
    record(&[
        ("Version", text(env!("CARGO_PKG_VERSION"))),
        ("Sessions", row(&status.sessions.iter().map(|&id| id as f64).collect::<Vec<_>>())),
        ("DeviceBytes", row(&[status.device_bytes as f64])),
        ("HostBytes", row(&[status.host_bytes as f64])),
        ("Uploads", row(&[status.uploads as f64])),
        ("Allocations", row(&[status.allocations as f64])),
    ])
}

pub fn devices(devices: &Devices) -> *mut mxArray {
    let driver = devices.driver.map(|version| format!("{}.{}", version / 1000, version % 1000 / 10));
    let gpu = |index: usize| {
        let gpu = &devices.gpus[index];
        vec![text(&gpu.name), row(&[f64::from(gpu.capability) / 10.0]), logicals(&[gpu.usable])]
    };
    record(&[
        ("CudaVersion", text(&driver.unwrap_or_default())),
        ("Gpus", structs(&["Name", "Capability", "Usable"], devices.gpus.len(), gpu)),
        ("Problem", text(devices.problem.as_deref().unwrap_or_default())),
    ])
}

fn surfaces(frames: &[Arc<Skull>]) -> *mut mxArray {
    let has_y = frames.iter().any(|skull| !skull.y_m.is_empty());
    let names = ["X", "Y", "Z", "Found", "Confidence", "Measured", "Delay", "Doubt"];
    structs(&Vec::from_iter(names.into_iter().filter(|&name| has_y || name != "Y")), frames.len(), |frame| {
        let (skull, found) = (&frames[frame], Vec::from_iter(frames[frame].found()));
        let (surfaces, [x_m, y_m]) = (skull, skull.axes_m());
        let face = [x_m.len(), y_m.len().max(1)];
        let faces = [&face[..1 + usize::from(has_y)], &[found.len()]].concat();
        let mut fields = vec![doubles(&[x_m.len(), 1], x_m)];
        fields.extend(has_y.then(|| doubles(&[y_m.len(), 1], y_m)));
        fields.extend([
            doubles(&faces, &surfaces.z_m.concat()),
            logicals(&found),
            row(&surfaces.confidence),
            logical_array(&faces, &skull.measured.concat()),
            doubles(&face, &skull.delay_s),
            text(&skull.doubt()),
        ]);
        fields
    })
}

pub fn info(Report { dims, info, weights, b_mode, singular_values }: &Report) -> Result<*mut mxArray> {
    let stages = Stage::ALL.map(|stage| format!("{stage:?}"));
    let times: Vec<_> =
        stages.iter().zip(info.stage_times).map(|(name, seconds)| (name.as_str(), row(&[seconds]))).collect();
    let warning = |index: usize| vec![text(info.warnings[index].id), text(&info.warnings[index].message)];
    let mut fields = vec![
        ("Backend", text(if info.gpu_name.is_some() { "gpu" } else { "cpu" })),
        ("DeviceName", text(info.gpu_name.as_deref().unwrap_or("CPU"))),
        ("Uploaded", logicals(&[info.uploaded])),
        ("StageTimes", record(&times)),
        ("Warnings", structs(&["Identifier", "Message"], info.warnings.len(), warning)),
    ];
    fields.extend(info.surfaces.as_ref().map(|frames| ("Surfaces", surfaces(frames))));
    // Flow keeps nothing, so its images have one dimension besides the pixels'.
    let pixels = &dims[..dims.len() - 1];
    let of_blocks = |values: &[f32]| [pixels, &[values.len() / pixels.iter().product::<usize>()]].concat();
    for (name, values) in [("Power", &info.power), ("BMode", b_mode), ("Weights", weights)] {
        let Some(values) = values else { continue };
        let mut array =
            ImageArray::new(ImageClass::Single, &if name == "Weights" { dims.clone() } else { of_blocks(values) })?;
        if let Image::Single(memory) = array.memory() {
            memory.copy_from_slice(values);
        }
        fields.push((name, array.into_array()));
    }
    if let Some(blocks) = singular_values {
        fields.push(("SingularValues", doubles(&[blocks[0].len(), blocks.len()], &blocks.concat())));
    }
    Ok(record(&fields))
}
