//! The same input gives the same bits, however the work is shared out.

mod common;

use common::{Inputs, every_path, plates, searched_volume};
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
        Tuning { oldest_ptx: !usual.oldest_ptx, ..usual },
    ];
    for tuning in others {
        assert!(images(tuning) == expected, "{tuning:?}");
    }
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
