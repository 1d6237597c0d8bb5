//! The same input gives the same bits, however the work is shared out.

mod common;

use common::{Inputs, axis, every_path, number, plates, plates_in, searched_volume, text};
use tui::call::{Array, Value};
use tui::model::{Kind, Numbers};
use tui::{Gateway, Simd, Tuning};

fn images(tuning: Tuning) -> Vec<Vec<f32>> {
    let mut gateway = Gateway::with_tuning(tuning);
    every_path().iter().map(|inputs| inputs.image(&mut gateway)).collect()
}

#[test]
fn whatever_the_threads_instructions_and_kernel() {
    let usual = Tuning::from_environment();
    let expected = images(usual);
    assert!(
        expected
            .iter()
            .all(|image| image.iter().all(|value| value.is_finite()) && image.iter().any(|&value| value != 0.0))
    );
    let others = [
        Tuning { threads: 1, simd: Simd::Portable, ..usual },
        Tuning { threads: 7, simd: Simd::Avx2, general_sum: true, ..usual },
    ];
    for tuning in others {
        assert!(images(tuning) == expected, "{tuning:?}");
    }

    // The tensor cores' older instruction adds half as many products at a time, and so rounds elsewhere.
    let others = images(Tuning { oldest_ptx: !usual.oldest_ptx, ..usual });
    for ((inputs, image), other) in every_path().iter().zip(&expected).zip(&others) {
        let is_ensemble =
            matches!(&inputs.0[5], Value::Array(rf) if rf.dims.get(3).is_some_and(|&frames| frames >= 16));
        let error: f32 = image.iter().zip(other).map(|(a, b)| (a - b).powi(2)).sum();
        assert!(image == other || is_ensemble && error < 1e-8 * image.iter().map(|a| a * a).sum::<f32>(), "{error}");
    }
}

#[test]
fn when_the_search_runs_ahead_of_the_upload() {
    let (mut gateway, inputs) = (Gateway::default(), Inputs::plain(19, 9, 45).searching());
    // The bone stays, sinks past what was sent ahead, and stays. Then the record's end is louder than the bone.
    for (k, (first_s, last)) in
        [(3.6e-6, 0.0), (3.7e-6, 0.0), (8e-6, 0.0), (8e-6, 0.0), (8e-6, 1e9), (4e-6, 0.0)].into_iter().enumerate()
    {
        let inputs = inputs.clone().with("RfData", plates_in(19, 700, first_s, last));
        let (image, info) = if k == 0 { inputs.clone() } else { inputs.again() }.call(&mut gateway).unwrap();
        let (expected, anew) = inputs.call(&mut Gateway::default()).unwrap();
        assert!(image == expected && format!("{:?}", info.surfaces) == format!("{:?}", anew.surfaces), "{k}");
        assert!(last > 0.0 || info.surfaces.unwrap()[0].found().all(|found| found), "{k}");
    }
}

#[test]
fn whatever_the_tail_of_a_searched_frame_holds() {
    let Value::Array(plates) = plates_in(19, 701, 3.6e-6, 0.0) else { unreachable!() };
    let Numbers::Double(echoes) = plates.real else { unreachable!() };
    // Every trace has a tail of its own, which ends in one `last` value.
    let frame = |gain: f64, last: f64| {
        let tail = |k: usize| if k % 701 > 300 { (k * 7919 % 101) as f64 } else { 0.0 };
        let mut values = Vec::from_iter(echoes.iter().enumerate().map(|(k, echo)| (gain * echo).round() + tail(k)));
        *values.last_mut().unwrap() = last;
        values
    };
    let integers = |(gain, last)| {
        let values = Vec::from_iter(frame(gain, last).into_iter().map(|value| value as i32));
        Value::array(&plates.dims, Numbers::Int32(values.leak()))
    };
    let iq = |last| {
        let (real, imaginary) = (Numbers::Double(frame(1.0, 0.0).leak()), Numbers::Double(frame(0.5, last).leak()));
        Value::Array(Array { imaginary: Some(imaginary), real, ..plates.clone() })
    };
    let inputs = Inputs::plain(19, 3, 45)
        .searching()
        .with("MediumZ", axis(45, 2e-3, 1.1e-3))
        .with("OutputType", text("complex"));
    let mut gateway = Gateway::default();
    // Frames 2 and 3 do not fit int16. Nor does frame 6, though its head does.
    let frames = [(1.0, 0.0), (1.0, 9.0), (50.0, 0.0), (50.0, 9.0), (1.0, 0.0), (1.0, 9.0), (1.0, 4e4), (1.0, 0.0)];
    for (k, rf) in frames.map(integers).into_iter().enumerate() {
        let inputs = inputs.clone().with("RfData", rf);
        let image = if k == 0 { inputs.clone() } else { inputs.again() }.image(&mut gateway);
        assert!(image == inputs.image(&mut Gateway::default()), "{k}");
    }

    let with_iq = |last| inputs.clone().with("DemodulationFrequency", number(0.0)).with("RfData", iq(last));
    let expected = with_iq(0.0).image(&mut gateway);
    assert_eq!(with_iq(f64::NAN).again().call(&mut gateway).unwrap_err().kind, Kind::Value);
    assert!(with_iq(0.0).again().image(&mut gateway) == expected);
}

#[test]
fn from_several_threads_at_once() {
    let expected = images(Tuning::from_environment());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(images(Tuning::from_environment()) == expected));
        }
    });
}

#[test]
fn when_a_session_passes_from_thread_to_thread() {
    for inputs in [Inputs::plain(19, 21, 45).searching().with("RfData", plates(19)), searched_volume()] {
        pass_on(&inputs);
    }
}

fn pass_on(inputs: &Inputs) {
    let mut gateway = Gateway::default();
    let (expected, info) = inputs.call(&mut gateway).unwrap();
    assert!(info.surfaces.unwrap()[0].found().all(|found| found));
    for _ in 0..4 {
        std::thread::scope(|scope| {
            scope.spawn(|| assert!(inputs.again().image(&mut gateway) == expected)).join().unwrap()
        });
    }
    std::thread::spawn(move || drop(gateway)).join().unwrap();
}
