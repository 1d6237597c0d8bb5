//! The bone's speed comes back from the echoes of a flat plate, whose rays are known exactly.

mod common;

use std::f64::consts::TAU;

use tui::model::{Grid, Kind, Numbers, Placement, Probe, Processor, Sampling, Transmits};
use tui::{Method, Plan, Scan, Session};

const ELEMENTS: usize = 32;
const SAMPLES: usize = 200;
const PITCH_M: f64 = 0.3e-3;
const CENTER_HZ: f64 = 2.5e6;
const RATE_HZ: f64 = 10e6;
const SKIN_M_S: f64 = 1540.0;
const SKIN_M: f64 = 4e-3;
const BONE_M: f64 = 3.5e-3;

/// The time of the inner face's echo at an offset, by Snell's law.
fn inner_echo_s(offset_m: f64, bone_m_s: f64) -> f64 {
    let along = |slowness: f64, part: fn(f64, f64) -> f64| -> f64 {
        let layers = [(SKIN_M, SKIN_M_S), (BONE_M, bone_m_s)];
        layers.iter().map(|&(thickness_m, speed)| 2.0 * thickness_m * part((slowness * speed).asin(), speed)).sum()
    };
    let [mut low, mut high] = [0.0, bone_m_s.recip()];
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        *if along(middle, |angle, _| angle.tan()) < offset_m { &mut low } else { &mut high } = middle;
    }
    along(low, |angle, speed| (speed * angle.cos()).recip())
}

/// The real and imaginary parts of a full matrix, mixed down by a frequency, whose transmits start at these times.
fn echoes(bone_m_s: f64, mixer_hz: f64, start_s: impl Fn(usize) -> f64) -> [Vec<f32>; 2] {
    let mut parts = [Vec::new(), Vec::new()];
    for trace in 0..ELEMENTS * ELEMENTS {
        let offset_m = (trace % ELEMENTS).abs_diff(trace / ELEMENTS) as f64 * PITCH_M;
        let faces = [(1.0, offset_m.hypot(2.0 * SKIN_M) / SKIN_M_S), (-0.4, inner_echo_s(offset_m, bone_m_s))];
        for time_s in (0..SAMPLES).map(|k| start_s(trace / ELEMENTS) + k as f64 / RATE_HZ) {
            for (values, quarter) in parts.iter_mut().zip([0.0, 0.25]) {
                let echo = |(size, arrival_s): (f64, f64)| {
                    let periods = (time_s - arrival_s) * CENTER_HZ;
                    size * (-1.4 * periods * periods).exp() * (TAU * (periods - mixer_hz * time_s - quarter)).cos()
                };
                values.push(faces.map(echo).iter().sum::<f64>() as f32);
            }
        }
    }
    parts
}

fn plan() -> Plan {
    let probe = Probe { x_m: (0..ELEMENTS).map(|k| k as f64 * PITCH_M).collect(), z_m: vec![0.0; ELEMENTS] };
    let sampling = Sampling {
        samples: SAMPLES,
        rate_hz: RATE_HZ,
        center_hz: CENTER_HZ,
        start_s: 0.0,
        bandwidth: 1.0,
        demodulation_hz: 2e6,
    };
    let processor = if common::backend() == "gpu" { Processor::Gpu } else { Processor::Cpu };
    let scan = Scan::Grid(Grid { x_m: vec![0.0], z_m: vec![0.0] });
    Plan::new(probe, sampling, scan, SKIN_M_S).placement(Placement { processor, device: None })
}

fn session(plan: Plan) -> Session {
    Session::new(plan.skull(2000.0, SKIN_M_S).outer_depths([3e-3, 5e-3]).bone_thicknesses([2e-3, 6e-3]))
}

#[test]
fn the_speed_is_found_from_rf_and_from_iq_whose_records_start_apart() {
    let late_s = |transmit: usize| (transmit % 3) as f64 * 0.33e-6;
    let ([rf, _], [in_phase, quadrature]) = (echoes(2800.0, 0.0, |_| 0.0), echoes(3600.0, 2e6, late_s));
    let mut staggered = session(plan().start_times((0..ELEMENTS).map(late_s).collect()));
    for (true_m_s, found) in [
        (2800.0, session(plan()).calibrate(Numbers::Single(&rf), None, None).unwrap()),
        (3600.0, staggered.calibrate(Numbers::Single(&in_phase), Some(Numbers::Single(&quadrature)), None).unwrap()),
    ] {
        let [across_m_s, along_m_s] = found.speeds_m_s.unwrap_or_else(|| panic!("{found:?}"));
        assert!((across_m_s / true_m_s - 1.0).abs() < 0.01 && across_m_s == along_m_s, "{found:?}");
        assert!(found.method == Method::Moveout && found.quality > 0.95 && found.warnings.is_empty(), "{found:?}");
    }
}

#[test]
fn what_cannot_be_measured_has_no_speed_and_says_why() {
    let [rf, _] = echoes(2800.0, 0.0, |_| 0.0);
    let middle = Numbers::Single(&rf[15 * ELEMENTS * SAMPLES..][..2 * ELEMENTS * SAMPLES]);
    let found = session(plan().transmits(Transmits::Single(vec![15, 16]))).calibrate(middle, None, None).unwrap();
    assert_eq!((found.speeds_m_s, found.method), (None, Method::None));
    assert_eq!(found.warnings.last().unwrap().id, "TUI:boneSpeed");

    let check = session(plan()).check(Numbers::Single(&vec![0.0; rf.len()]), None).unwrap();
    assert!(!check.trusted && check.warnings.last().unwrap().message.contains("outer surface was not found"));

    let error = session(plan()).calibrate(Numbers::Single(&rf), None, Some(15.0)).unwrap_err();
    assert_eq!((error.kind, error.setting()), (Kind::Value, Some("anisotropy")));
    assert_eq!(Session::new(plan()).check(Numbers::Single(&rf), None).unwrap_err().kind, Kind::MissingField);
}
