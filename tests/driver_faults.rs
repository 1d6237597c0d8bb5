//! Every call to the driver can fail. Each test runs again in a process that has the stand-in for its driver.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]
#![allow(unsafe_code)]

mod common;

use std::ffi::{CStr, c_char, c_int, c_long, c_void};
use std::process::Command;
use std::sync::Once;

use common::device::{OnDevice, lend};
use common::{Inputs, axis, noise, number, plates, text};
use tui::Gateway;
use tui::model::{Error, Kind};

const OUT_OF_MEMORY: c_int = 2;
const ILLEGAL_ADDRESS: c_int = 700;
const LAUNCH_TIMEOUT: c_int = 702;
const UNKNOWN: c_int = 999;

/// In the test's first process: runs it again with the stand-in, and gives false. In that second process: true.
fn with_stand_in(settings: &[(&str, &str)]) -> bool {
    static BUILT: Once = Once::new();
    if std::env::var_os("STANDIN_ACTIVE").is_some() {
        return true;
    }
    BUILT.call_once(|| {
        assert!(Command::new("make").args(["--silent", "-C", "tests/standin"]).status().unwrap().success())
    });
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
        .envs([("STANDIN_ACTIVE", "1"), ("LD_LIBRARY_PATH", "build/standin"), ("TUI_TEST_BACKEND", "gpu")])
        .envs(settings.iter().copied())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && report.contains("1 passed") && !report.contains("stand-in driver:"), "{report}");
    println!("{}", report.lines().filter(|line| line.contains("driver calls")).collect::<Vec<_>>().join("\n"));
    false
}

/// The stand-in's own functions, and some of the driver's, each with its type in tests/standin/driver.cpp.
mod driver {
    use super::*;

    fn symbol<F: Copy>(name: &str) -> F {
        // SAFETY: each caller gives the function's true type.
        unsafe { *cudarc::driver::sys::culib().get::<F>(name.as_bytes()).unwrap() }
    }

    pub fn fail(call: c_long, status: c_int) {
        symbol::<extern "C" fn(c_long, c_int)>("standin_fail")(call, status);
    }

    pub fn failed() -> String {
        // SAFETY: the name is a static C string.
        unsafe { CStr::from_ptr(symbol::<extern "C" fn() -> *const c_char>("standin_failed")()) }
            .to_string_lossy()
            .into()
    }

    pub fn handles() -> c_long {
        symbol::<extern "C" fn() -> c_long>("standin_handles")()
    }

    /// Makes a device's context current, as another library would.
    pub fn make_current(device: c_int) {
        let mut context = std::ptr::null_mut();
        symbol::<extern "C" fn(*mut *mut c_void, c_int) -> c_int>("cuDevicePrimaryCtxRetain")(&mut context, device);
        symbol::<extern "C" fn(*mut c_void) -> c_int>("cuCtxSetCurrent")(context);
    }

    pub fn current_device() -> c_int {
        let mut device = -1;
        symbol::<extern "C" fn(*mut c_int) -> c_int>("cuCtxGetDevice")(&mut device);
        device
    }
}

fn small() -> Inputs<'static> {
    Inputs::plain(2, 2, 2).with("MediumZ", axis(2, 4e-3, 1e-3))
}

fn assert_says(error: &Error, kind: Kind, facts: &[&str]) {
    assert!(error.kind == kind && facts.iter().all(|fact| error.message.contains(fact)), "{error}");
}

/// Fails each driver call that `inputs` makes, one at a time, with or without an `earlier` session.
fn fail_every_call(earlier: Option<&Inputs>, inputs: &Inputs, status: c_int) {
    let expected = {
        let mut gateway = Gateway::default();
        earlier.map(|earlier| earlier.image(&mut gateway));
        inputs.image(&mut gateway)
    };
    for call in 1.. {
        let mut gateway = Gateway::default();
        let kept = earlier.map(|earlier| (earlier.again(), earlier.image(&mut gateway)));
        driver::fail(call, status);
        let outcome = inputs.call(&mut gateway);
        if outcome.is_ok() {
            gateway.release(None);
        }
        let failed = driver::failed();
        driver::fail(0, 0);
        match outcome {
            // A failure while freeing has nobody to be told to, and does not touch the image.
            Ok((image, _)) => assert!(image == expected, "{failed}"),
            Err(error) => {
                let cause = if status == OUT_OF_MEMORY { "CUDA_ERROR_OUT_OF_MEMORY" } else { "CUDA_ERROR_UNKNOWN" };
                let mend =
                    if status == OUT_OF_MEMORY && failed != "cuInit" { "TUI_Main('release')" } else { "nvidia-smi" };
                assert_says(&error, Kind::Gpu, &[cause, mend]);
                assert!(kept.is_none_or(|(again, image)| again.image(&mut gateway) == image), "{failed}");
            }
        }
        drop(gateway);
        assert_eq!(driver::handles(), 0, "after {failed}, call {call}");
        if failed.is_empty() {
            println!("{} driver calls", call - 1);
            return assert!(call > 50);
        }
    }
}

#[test]
fn each_call_of_a_first_upload_fails() {
    if with_stand_in(&[]) {
        fail_every_call(None, &small(), OUT_OF_MEMORY);
    }
}

#[test]
fn each_call_of_an_upload_with_a_search_fails() {
    if with_stand_in(&[]) {
        let searching = small().searching().with("RfData", plates(2)).with("BoneThicknessRange", axis(2, 2e-3, 2e-3));
        assert!(searching.call(&mut Gateway::default()).unwrap().1.surfaces.unwrap()[0].found().all(|found| found));
        fail_every_call(Some(&small()), &searching, UNKNOWN);
    }
}

#[test]
fn each_call_of_an_upload_that_loads_more_kernels_fails() {
    if with_stand_in(&[]) {
        fail_every_call(None, &small().mapped().listed(3, 2).with("Beamformer", text("mv")), OUT_OF_MEMORY);
        fail_every_call(None, &small().layered().with("OutputType", text("times")), UNKNOWN);
    }
}

#[test]
fn each_call_of_a_volume_fails() {
    if with_stand_in(&[]) {
        let volume = Inputs::plain(4, 2, 2).with("MediumZ", axis(2, 4e-3, 4e-3)).matrix(4, 2, 0.3e-3, 2).domed();
        let waves = volume.clone().with("TransmitDelays", axis(4, 0.0, 0.0)).with("RfData", noise(&[203, 4], 1));
        fail_every_call(Some(&small()), &waves, OUT_OF_MEMORY);
        fail_every_call(None, &volume.with("OutputType", text("times")), UNKNOWN);
    }
}

#[test]
fn each_call_of_a_growing_ensemble_fails() {
    if with_stand_in(&[]) {
        let doppler = small()
            .with("OutputType", text("power"))
            .with("ClutterFilter", text("svd"))
            .with("RfData", noise(&[80, 2, 2, 2], 1));
        fail_every_call(Some(&doppler), &doppler.again().with("RfData", noise(&[80, 2, 2, 17], 2)), OUT_OF_MEMORY);
    }
}

#[test]
fn each_call_with_arrays_on_the_device_fails() {
    if !with_stand_in(&[]) {
        return;
    }
    let flow = small().with("RfData", noise(&[75, 2, 2, 3], 1)).with("OutputType", text("velocity"));
    let flow = flow.with("FrameRate", number(1e3));
    for (inputs, way) in [(flow.clone(), [true, true]), (flow.with("Backend", text("cpu")), [true, false])] {
        let mut arrays = OnDevice::new(&inputs, &Gateway::default(), way, 0);
        let expected = inputs.image(&mut Gateway::default());
        let handles = driver::handles();
        for call in 1.. {
            // The session has met no such array, so this call also makes what they need.
            let mut gateway = Gateway::default();
            inputs.image(&mut gateway);
            driver::fail(call, UNKNOWN);
            let (outcome, failed) = (arrays.run(&inputs.again(), &mut gateway, true), driver::failed());
            driver::fail(0, 0);
            outcome.err().inspect(|error| assert_says(error, Kind::Gpu, &["CUDA_ERROR_UNKNOWN"]));
            assert!(arrays.call(&inputs.again(), &mut gateway, true).unwrap().0 == expected, "{failed}");
            drop(gateway);
            assert_eq!(driver::handles(), handles, "after {failed}, call {call}");
            if failed.is_empty() {
                assert!(call > 10);
                break;
            }
        }
    }
}

#[test]
fn arrays_on_another_gpu_and_from_a_pool() {
    if !with_stand_in(&[("STANDIN_DEVICES", "80,90"), ("STANDIN_POOLED", "1")]) {
        return;
    }
    let (inputs, gateway) = (small(), &mut Gateway::default());
    let expected = inputs.image(gateway);
    // The session is on the second GPU, and these are on the first.
    let mut arrays = OnDevice::new(&inputs, gateway, [true, true], 0);
    let facts = ["session is on GPU 2", "memory on GPU 1", "Setup.Device = 1"];
    assert_says(&arrays.call(&inputs.again(), gateway, true).unwrap_err(), Kind::Gpu, &facts);
    assert!(inputs.again().call_with(Some(&arrays.frames.as_ref().unwrap().1), gateway).unwrap().0 == expected);

    let (image, info) = arrays.call(&inputs, gateway, true).unwrap();
    assert!(image == expected && info.gpu_name.unwrap() == "Stand-in 1");
    let (memory, _) = lend(0, &inputs.0[5], 0);
    let too_long = memory.array(tui::Class::Int16, false, &[203, 2, 2, 1 << 22]);
    assert_says(&inputs.again().call_with(Some(&too_long), gateway).unwrap_err(), Kind::Size, &["ends sooner"]);
}

#[test]
fn an_image_on_a_gpu_that_is_too_old() {
    if with_stand_in(&[("STANDIN_DEVICES", "61")]) {
        let (inputs, gateway) = (small().with("Backend", text("auto")), &mut Gateway::default());
        let error = OnDevice::new(&inputs, gateway, [true, true], 0).call(&inputs, gateway, true).unwrap_err();
        assert_says(&error, Kind::Gpu, &["runs on the CPU", "compute capability 6.1", "remove Setup.OutputDevice"]);
    }
}

#[test]
fn two_sessions_that_do_not_fit() {
    if with_stand_in(&[("STANDIN_MEGABYTES", "2")]) {
        let (inputs, mut gateway) = (Inputs::plain(8, 128, 100), Gateway::default());
        let image = inputs.image(&mut gateway);
        assert_says(&inputs.call(&mut gateway).unwrap_err(), Kind::TooLarge, &["GPU has no room", "'release'"]);
        assert!(inputs.again().image(&mut gateway) == image);
    }
}

#[test]
fn frames_that_do_not_fit_go_through_in_batches() {
    if with_stand_in(&[("STANDIN_MEGABYTES", "1")]) {
        let image = small().with("RfData", noise(&[203, 2, 2, 1000], 1)).image(&mut Gateway::default());
        let few = small().with("RfData", noise(&[203, 2, 2, 16], 1)).image(&mut Gateway::default());
        assert!(image[..64] == few && image[3996..].iter().all(|&value| value > 0.0));
    }
}

/// With no usable GPU, `'gpu'` is an error, and `'auto'` warns once in the process.
fn falls_back_because(reason: &str) {
    assert_says(&small().call(&mut Gateway::default()).unwrap_err(), Kind::Gpu, &[reason, "'cpu'"]);
    let auto = || small().with("Backend", text("auto")).call(&mut Gateway::default()).unwrap().1;
    let (first, second) = (auto(), auto());
    assert!(
        first.gpu_name.is_none() && first.warnings[0].id == "TUI:noGpu" && first.warnings[0].message.contains(reason)
    );
    assert!(second.warnings.is_empty());
    let devices = tui::devices().unwrap();
    assert!(devices.problem.unwrap().contains(reason) && devices.gpus.iter().all(|gpu| !gpu.usable));
}

#[test]
fn an_old_driver() {
    if with_stand_in(&[("STANDIN_VERSION", "11040")]) {
        falls_back_because("CUDA 11.4, and 11.8 is needed. Install driver 520");
    }
}

#[test]
fn no_device() {
    if with_stand_in(&[("STANDIN_DEVICES", "")]) {
        falls_back_because("sees no GPU");
    }
}

#[test]
fn only_an_old_device() {
    if with_stand_in(&[("STANDIN_DEVICES", "61")]) {
        falls_back_because("compute capability 6.1");
    }
}

#[test]
fn several_devices_of_which_the_first_is_too_old() {
    if with_stand_in(&[("STANDIN_DEVICES", "61,75,86")]) {
        let devices = tui::devices().unwrap();
        let listed: Vec<_> = devices.gpus.iter().map(|gpu| (gpu.name.as_str(), gpu.capability, gpu.usable)).collect();
        assert_eq!(listed, [("Stand-in 1", 61, false), ("Stand-in 2", 75, true), ("Stand-in 3", 86, true)]);
        assert!(devices.problem.is_none() && driver::handles() == 0);
        let name = |inputs: Inputs| inputs.call(&mut Gateway::default()).map(|(_, info)| info.gpu_name.unwrap());
        assert_eq!(name(small()).unwrap(), "Stand-in 3");
        assert_says(
            &name(small().with("Device", number(1.0))).unwrap_err(),
            Kind::Gpu,
            &["Setup.Device is 1", "6.1", "Set it to 3"],
        );
        assert_says(
            &name(small().with("Device", number(4.0))).unwrap_err(),
            Kind::Gpu,
            &["Setup.Device is 4", "the last GPU is 3"],
        );
        driver::make_current(1);
        assert_eq!(name(small()).unwrap(), "Stand-in 2");
        assert_eq!(name(small().with("Device", number(3.0))).unwrap(), "Stand-in 3");
        assert_eq!(driver::current_device(), 1);
    }
}

#[test]
fn a_launch_that_the_watchdog_ends() {
    if with_stand_in(&[]) {
        let mut gateway = Gateway::default();
        small().image(&mut gateway);
        driver::fail(15, LAUNCH_TIMEOUT);
        for inputs in [small().again(), small()] {
            let facts = ["watchdog", "fewer pixels", "TdrDelay", "restart MATLAB or Octave"];
            assert_says(&inputs.call(&mut gateway).unwrap_err(), Kind::Gpu, &facts);
        }
    }
}

#[test]
fn an_error_that_poisons_the_context() {
    if with_stand_in(&[]) {
        let mut gateway = Gateway::default();
        small().image(&mut gateway);
        driver::fail(15, ILLEGAL_ADDRESS);
        for inputs in [small().again(), small().again(), small(), small().with("Backend", text("auto"))] {
            assert_says(
                &inputs.call(&mut gateway).unwrap_err(),
                Kind::Gpu,
                &["CUDA_ERROR_ILLEGAL_ADDRESS", "restart MATLAB or Octave"],
            );
        }
        assert!(small().with("Backend", text("cpu")).with("SessionId", number(1.0)).image(&mut gateway)[0] > 0.0);
        drop(gateway);
        assert_eq!(driver::handles(), 0);
    }
}
