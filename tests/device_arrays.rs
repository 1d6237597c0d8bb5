//! Arrays on the GPU give the same bits, errors and warnings as the same arrays on the host. These need the GPU back end.
#![allow(unsafe_code)]

mod common;

use common::device::{Memory, OnDevice, lend};
use common::{Inputs, Random, axis, backend, doubles, every_path, noise, number, plates, plates_in, text};
use tui::call::{Array, Value};
use tui::model::{Error, Grid, Kind, Numbers, Placement, Probe, Processor, Result, Sampling};
use tui::{Class, DeviceArray, Gateway, ImageClass, Info, OwnedImage, Plan, Scan, Session};

const BOTH: [bool; 2] = [true, true];

fn small() -> Inputs<'static> {
    Inputs::plain(3, 5, 9).with("RfData", noise(&[72, 3, 3], 1))
}

/// A session that keeps the GPU's context. Making one for each case would take most of a test's time.
fn keep_context() -> Gateway {
    let mut gateway = Gateway::default();
    small().image(&mut gateway);
    gateway
}

/// All that a user could see of a call, but for its times.
fn seen(outcome: Result<(Vec<f32>, Info)>) -> Result<(Vec<u32>, String)> {
    let (image, Info { surfaces, power, warnings, bubbles, .. }) = outcome?;
    Ok((image.into_iter().map(f32::to_bits).collect(), format!("{warnings:?} {surfaces:?} {power:?} {bubbles:?}")))
}

/// Compares an upload from the host with one in each of the `ways`, and returns what they said.
fn compare(inputs: &Inputs, ways: &[[bool; 2]], offset: usize) -> String {
    let mut gateway = Gateway::default();
    let expected = seen(inputs.call(&mut gateway));
    for &way in ways {
        let found = seen(OnDevice::new(inputs, &gateway, way, offset).call(inputs, &mut gateway, true));
        assert!(found == expected, "{way:?}: {:?} against {:?}", found.map(|seen| seen.1), expected.map(|seen| seen.1));
    }
    expected.map_or_else(|error| error.to_string(), |seen| seen.1)
}

fn says(inputs: &Inputs, words: &str) {
    let said = compare(inputs, &[BOTH, [true, false], [false, true]], 0);
    assert!(said.contains(words), "{said}");
}

/// Values in every class. The wide ones hold what neither int16 nor a single can.
fn in_every_class(count: usize, seed: u64) -> [Numbers<'static>; 10] {
    let mut random = Random(seed);
    let bits = Vec::from_iter((0..count).map(|_| (0..3).fold(0, |bits, _| bits << 22 ^ random.below(1 << 22) as i64)));
    macro_rules! all {
        ($($class:ident: $kind:ty),+) => { [$(Numbers::$class(Vec::from_iter(bits.iter().map(|&value| value as $kind)).leak())),+] };
    }
    all!(Double: f64, Single: f32, Int8: i8, Uint8: u8, Int16: i16, Uint16: u16, Int32: i32, Uint32: u32, Int64: i64, Uint64: u64)
}

#[test]
fn every_class_real_and_complex_at_any_length_and_alignment() {
    if backend() != "gpu" {
        return;
    }
    for (samples, offset) in [(72, 0), (72, 1), (523, 3)] {
        let (dims, mut gateway) = (vec![samples, 3, 3, 2], Gateway::default());
        let inputs = small().with("OutputType", text("complex")).with("MediumZ", axis(9, 1e-3, samples as f64 * 8e-6));
        inputs.clone().with("RfData", noise(&dims, 1)).image(&mut gateway);
        for (real, imaginary) in in_every_class(samples * 18, 1).into_iter().zip(in_every_class(samples * 18, 2)) {
            for imaginary in [None, Some(imaginary)] {
                let inputs = inputs.again().with("RfData", Value::Array(Array { dims: dims.clone(), real, imaginary }));
                let found =
                    OnDevice::new(&inputs, &gateway, BOTH, offset).call(&inputs, &mut gateway, false).unwrap().0;
                assert!(found == inputs.image(&mut gateway), "{} {samples} {offset}", real.class());
            }
        }
    }
}

#[test]
fn every_product_in_several_batches() {
    if backend() != "gpu" {
        return;
    }
    let _kept = keep_context();
    let run = small().with("RfData", noise(&[72, 3, 3, 37], 2)).with("FrameRate", number(1e3));
    for product in ["single", "int32", "complex", "coherence", "times", "power", "velocity", "filtered", "bubbles"] {
        let mut inputs = run.clone().with("OutputType", text(product));
        if matches!(product, "power" | "velocity" | "filtered" | "bubbles") {
            inputs = inputs.with("EnsembleLength", number(18.0)).with("EnsembleStep", number(7.0));
        }
        assert!(compare(&inputs, &[BOTH], 0).starts_with('['));
        // Without Info, less comes to the host.
        let gateway = &mut Gateway::default();
        let found = OnDevice::new(&inputs, gateway, BOTH, 1).call(&inputs, gateway, false).unwrap().0;
        assert!(found == inputs.image(gateway), "{product}");
    }
    for keep in ["transmits", "receivers"] {
        let inputs = Inputs::plain(3, 21, 27).with("RfData", noise(&[72, 3, 3, 2], 2)).with("Keep", text(keep));
        assert!(compare(&inputs.with("OutputType", text("complex")), &[BOTH], 0).starts_with('['));
    }
}

#[test]
fn velocity_follows_a_skull_that_moves() {
    if backend() != "gpu" {
        return;
    }
    let run = |first_s: f64| {
        let Value::Array(echoes) = plates_in(19, 203, first_s, 0.0) else { unreachable!() };
        let stirred =
            |frame: usize| echoes.real.iter().enumerate().map(move |(k, echo)| echo + (k * (frame + 3) % 7) as f64);
        doubles(&[203, 19, 19, 4], (0..4).flat_map(stirred))
    };
    let inputs =
        Inputs::plain(19, 3, 45).searching().with("OutputType", text("velocity")).with("FrameRate", number(1e3));
    let gateway = &mut Gateway::default();
    inputs.clone().with("RfData", run(3.6e-6)).image(gateway);
    for first_s in [3.6e-6, 3.6e-6, 4.6e-6, 3.6e-6] {
        let inputs = inputs.again().with("RfData", run(first_s));
        let found = OnDevice::new(&inputs, gateway, BOTH, 0).call(&inputs, gateway, false).unwrap().0;
        assert!(found == inputs.image(gateway), "{first_s}");
    }
}

#[test]
fn every_path_through_the_pipeline() {
    if backend() != "gpu" {
        return;
    }
    let _kept = keep_context();
    for inputs in &every_path() {
        assert!(compare(inputs, &[BOTH], 0).starts_with('['));
    }
}

#[test]
fn a_scanners_buffer_with_junk_between_its_traces() {
    if backend() != "gpu" {
        return;
    }
    let sample = |k: usize| if k % 250 < 3 || k / 250 % 5 == 2 { f64::NAN } else { (k * k % 199) as f64 };
    let dropped = |k: usize| if k / 1250 == 19 && k % 250 > 160 { 0.0 } else { sample(k) };
    let buffer = small()
        .with("RfData", doubles(&[250, 5, 20], (0..25000).map(dropped)))
        .with("NumberOfSamples", number(72.0))
        .with("ReceiveChannel", doubles(&[1, 3], [5.0, 1.0, 2.0]))
        .with("AcquisitionStart", doubles(&[1, 3], [80.0, 4.0, 170.0]));
    says(&buffer.with("OutputType", text("power")), "all zeros: 20.");
}

#[test]
fn no_check_is_lost() {
    if backend() != "gpu" {
        return;
    }
    let _kept = keep_context();
    let frames = |count: usize, value: &dyn Fn(usize) -> f64| {
        small().with("RfData", doubles(&[72, 3, 3, count], (0..648 * count).map(value)))
    };
    let tone = |k: usize| (k as f64 * std::f64::consts::FRAC_PI_2).cos();
    for (bad, words) in [(f64::NAN, "NaN"), (f64::NEG_INFINITY, "-Inf"), (1e39, "1e39")] {
        let spoilt = frames(18, &|k| if k == 17 * 648 + 4 * 72 + 71 { bad } else { tone(k) });
        says(&spoilt, &format!("{words} at sample 72 of receiver 2, transmit 2, frame 18"));
    }
    let Value::Array(mut iq) = doubles(&[72, 3, 3], [1.0; 648]) else { unreachable!() };
    iq.imaginary = Some(Numbers::Double(Vec::from_iter((0..648).map(|k| 1.0 / f64::from(k - 5))).leak()));
    says(&small().with("RfData", Value::Array(iq)), "Inf at sample 6 of receiver 1");
    let nan_in_skull = (0..203 * 9).map(|k| if k == 60 { f64::NAN } else { tone(k) });
    says(&small().searching().with("RfData", doubles(&[203, 3, 3], nan_in_skull)), "NaN at sample 61");

    says(&frames(1, &|k| 3e38 * tone(k)), "The image of RfData is over 3e38");
    let pulsing = frames(4, &|k| 1e25 * tone(k) * (k / 648 % 2) as f64 + 1e24);
    says(&pulsing.with("OutputType", text("power")), "The image of RfData is over 3e38");
    says(&frames(2, &|k| 1e9 * tone(k)).with("OutputType", text("int32")), "TUI:saturated");
    says(&frames(1, &|k| (k as f64 * 2.9).cos()), "TUI:spectrum");
    says(&small().with("MediumZ", axis(9, 0.05, 1e-4)), "TUI:outsideRecord");

    // Frame 2 lacks a transmit. Frame 4 has one value in it, the last and too small for a single.
    let gaps = |k: usize| match (k / 648, k % 648) {
        (3, 431) => 1e-300,
        (1 | 3, 216..432) => -0.0,
        _ => tone(k) * (k % 7) as f64,
    };
    says(&frames(6, &gaps).with("OutputType", text("power")), "all zeros: 2.");
    says(&frames(6, &gaps), "all zeros: 2.");
    says(&frames(2, &|_| 0.0), "all zeros: 1, 2.");

    let Value::Array(echoes) = plates(7) else { unreachable!() };
    let clipped = doubles(&echoes.dims, echoes.real.iter().map(|value| value.clamp(-500.5, 500.5)));
    says(&Inputs::plain(7, 3, 9).searching().with("RfData", clipped), "TUI:clipped");
}

#[test]
fn a_blank_frame_in_a_session_of_iq_and_frames_for_the_cpu() {
    if backend() != "gpu" {
        return;
    }
    let _kept = keep_context();
    for (real, imaginary) in in_every_class(648, 1).into_iter().zip(in_every_class(648, 2)) {
        let iq = Value::Array(Array { dims: vec![72, 3, 3], real, imaginary: Some(imaginary) });
        assert!(
            compare(&small().with("RfData", iq).with("Backend", text("cpu")), &[[true, false]], 1).starts_with('[')
        );
    }
    // No RF can be sampled at this rate.
    let blank = small().with("Fs", number(2.5e6)).with("RfData", doubles(&[72, 3, 3], [0.0; 648]));
    assert!(compare(&blank, &[BOTH], 0).starts_with('['));
}

#[test]
fn a_call_like_the_last_allocates_nothing() {
    if backend() != "gpu" {
        return;
    }
    let inputs = small().with("RfData", noise(&[75, 3, 3, 4], 1)).with("FrameRate", number(1e3));
    let (inputs, gateway) = (inputs.with("OutputType", text("velocity")), &mut Gateway::default());
    let mut arrays = OnDevice::new(&inputs, gateway, BOTH, 0);
    let before = arrays.frames.as_ref().unwrap().0.read();
    arrays.call(&inputs, gateway, true).unwrap();
    let status = gateway.status();
    arrays.call(&inputs.again(), gateway, true).unwrap();
    assert!(gateway.status() == status && arrays.frames.unwrap().0.read() == before);
}

fn refusal<T>(outcome: Result<T>) -> (Kind, String) {
    let Err(error @ Error { kind, .. }) = outcome else { panic!("it was not refused") };
    (kind, error.to_string().split_off(kind.id().len() + 2))
}

#[test]
fn a_typed_session_and_the_memory_that_it_refuses() {
    let probe = Probe { x_m: vec![-3e-4, 0.0, 3e-4], z_m: vec![0.0; 3] };
    let sampling =
        Sampling { samples: 72, rate_hz: 10e6, center_hz: 2.5e6, start_s: 0.0, bandwidth: 1.0, demodulation_hz: 2.5e6 };
    let scan = Scan::Grid(Grid { x_m: vec![0.0, 2e-4], z_m: vec![2e-3, 3e-3, 4e-3] });
    let plan = Plan::new(probe, sampling, scan, 1540.0);
    let rf = noise(&[648], 1);
    let Value::Array(Array { real: Numbers::Int16(values), .. }) = rf else { unreachable!() };
    // SAFETY: these cover no device memory but the test's own.
    let at = |address: u64, class, count: usize| unsafe { DeviceArray::real(address, class, &[count]) };
    if backend() != "gpu" {
        let (kind, message) =
            refusal(Session::new(plan).image_from_device(&at(values.as_ptr() as u64, Class::Int16, 648)));
        return assert!(matches!(kind, Kind::Gpu | Kind::Value) && message.starts_with("`rf` is"), "{message}");
    }
    let mut session = Session::new(plan.placement(Placement { processor: Processor::Gpu, device: None }));
    let ((memory, frames), pixels) = (lend(0, &rf, 0), Memory::new(0, &[0xff; 24], 0));
    let mut image = pixels.array(Class::Single, false, &[6]);
    assert_eq!(session.image_on_device(&frames, &mut image).unwrap().dims, [3, 2, 1]);
    let expected = OwnedImage::Single(pixels.image(ImageClass::Single));

    let start = memory.address();
    let wrong_frames = [
        (at(0, Class::Int16, 648), Kind::Value, "no GPU's memory"),
        (at(values.as_ptr() as u64, Class::Int16, 648), Kind::Value, "no GPU's memory"),
        (at(start + 1, Class::Int16, 648), Kind::Value, "a multiple of 2"),
        (at(start, Class::Int16, 647), Kind::Size, "`rf` is 647"),
        (at(start, Class::Int16, 0), Kind::Size, "`rf` is empty"),
    ];
    let wrong_images = [
        (at(pixels.address(), Class::Single, 5), Kind::Size, "[3, 2, 1]"),
        (at(pixels.address(), Class::Int32, 6), Kind::Size, "Single"),
        (at(values.as_ptr() as u64, Class::Single, 6), Kind::Value, "no GPU's memory"),
        (at(start + 8, Class::Single, 6), Kind::Value, "overlaps `rf`"),
    ];
    let mut check = |frames: &DeviceArray, image: &mut DeviceArray, kind, words| {
        let refused = refusal(session.image_on_device(frames, image));
        assert!(refused.0 == kind && refused.1.contains(words), "{refused:?}");
    };
    wrong_frames.into_iter().for_each(|(frames, kind, words)| check(&frames, &mut image, kind, words));
    wrong_images.into_iter().for_each(|(mut image, kind, words)| check(&frames, &mut image, kind, words));
    // With an image, frames that are too long might be refused for reaching into it.
    let refused = refusal(session.image_from_device(&at(start, Class::Int32, 648)));
    assert!(refused.0 == Kind::Size && refused.1.contains("ends sooner"), "{refused:?}");
    assert!(session.image_from_device(&frames).unwrap().0 == expected);
    assert!(session.image(Numbers::Int16(values)).unwrap().0 == expected);
}

#[test]
fn output_device_needs_a_gpu_and_its_memory() {
    let inputs = small().with("OutputDevice", text("gpu"));
    for (backend, words) in [("cpu", "Setup.Backend is 'cpu'"), ("auto", "run_on_device")] {
        let (kind, message) = refusal(inputs.clone().with("Backend", text(backend)).call(&mut Gateway::default()));
        assert!(kind == Kind::Value && message.contains(words), "{message}");
    }
}
