//! The typed plan and session give what the ten inputs give.

mod common;

use common::{Inputs, doubles, noise, number, speckle, text};
use tui::call::Value;
use tui::model::{Grid, Kind, Numbers, Placement, Probe, Processor, Sampling, Skull, Transmits, Window};
use tui::{Beamformer, Filter, Gateway, Keep, OwnedImage, Plan, Product, Scan, Session};

const ELEMENTS: usize = 7;

fn steps(count: usize, first: f64, step: f64) -> Vec<f64> {
    (0..count).map(|k| first + k as f64 * step).collect()
}

fn grid() -> Grid {
    Grid { x_m: steps(5, -2e-3, 0.21e-3), z_m: steps(30, 0.5e-3, 0.33e-3) }
}

/// The same as `inputs`, on any scan.
fn plan_on(scan: Scan) -> Plan {
    let probe = Probe { x_m: steps(ELEMENTS, -1e-3, 0.3e-3), z_m: vec![0.0; ELEMENTS] };
    let sampling = Sampling {
        samples: 203,
        rate_hz: 10e6,
        center_hz: 2.5e6,
        start_s: 0.0,
        bandwidth: 1.0,
        demodulation_hz: 2.5e6,
    };
    let processor = if common::backend() == "gpu" { Processor::Gpu } else { Processor::Cpu };
    Plan::new(probe, sampling, scan, 1540.0).placement(Placement { processor, device: None })
}

fn plan() -> Plan {
    plan_on(Scan::Grid(grid()))
}

fn inputs() -> Inputs<'static> {
    Inputs::plain(ELEMENTS, 5, 30)
}

fn rf<'a>(inputs: &Inputs<'a>) -> Numbers<'a> {
    let Value::Array(array) = &inputs.0[5] else { unreachable!() };
    array.real
}

fn values(image: OwnedImage) -> Vec<f32> {
    match image {
        OwnedImage::Single(values) => values,
        OwnedImage::Complex(re, im) => [re, im].concat(),
        OwnedImage::Int32(_) => panic!("a typed plan gives singles"),
    }
}

#[test]
fn each_method_is_its_field_of_setup() {
    let delays = [0.0, 2e-8].map(|step| steps(ELEMENTS, 0.0, step));
    let waves = inputs()
        .with("TransmitDelays", doubles(&[2, ELEMENTS], (0..2 * ELEMENTS).map(|k| delays[k % 2][k / 2])))
        .with("RfData", noise(&[203, ELEMENTS, 2, 4], 2));
    let map = Value::record([
        ("X", number(0.0)),
        ("Z", doubles(&[1, 2], [0.0, 0.01])),
        ("Speed", doubles(&[2, 1], [1500.0, 1700.0])),
    ]);
    let cases = [
        (plan(), inputs()),
        (
            plan().aperture(0.5, Window::Hann),
            inputs().with("AcceptanceAngle", number(0.5)).with("Window", text("hann")),
        ),
        (
            plan().weights((0..1050).map(|k| k as f32).collect()),
            inputs().with("Dir", doubles(&[5, 30, ELEMENTS], (0..1050).map(f64::from))),
        ),
        (
            plan().keep(Keep::Receivers).product(Product::Complex),
            inputs().with("Keep", text("receivers")).with("OutputType", text("complex")),
        ),
        (
            plan().beamformer(Beamformer::MinimumVariance { subarray: 0.4, loading: 0.1 }),
            inputs()
                .with("Beamformer", text("mv"))
                .with("SubarrayLength", number(0.4))
                .with("DiagonalLoading", number(0.1)),
        ),
        (
            plan().transmits(Transmits::Single(vec![6, 0])),
            inputs()
                .with("TransmitElement", doubles(&[1, 2], [7.0, 1.0]))
                .with("RfData", noise(&[203, ELEMENTS, 2], 3)),
        ),
        (
            plan()
                .transmits(Transmits::Delayed(delays.to_vec()))
                .product(Product::Velocity)
                .frame_rate(800.0)
                .filter(Filter::Svd(2)),
            waves
                .with("OutputType", text("velocity"))
                .with("FrameRate", number(800.0))
                .with("ClutterFilter", text("svd"))
                .with("ClutterOrder", number(2.0)),
        ),
        (plan().lens(1e-3, 970.0), inputs().searching().with("NumberOfSurfaces", number(0.0))),
        (
            plan().speed_map(Grid { x_m: vec![0.0], z_m: vec![0.0, 0.01] }, vec![1500.0, 1700.0]),
            inputs().with("ProcessingType", number(3.0)).with("SoundSpeedMap", map),
        ),
    ];
    let mut gateway = Gateway::default();
    for (case, (plan, inputs)) in cases.into_iter().enumerate() {
        let (mut session, expected) = (Session::new(plan), inputs.image(&mut gateway));
        for uploads in [true, false] {
            let (image, report) = session.image(rf(&inputs)).unwrap();
            // Noise has no velocity to be sure of.
            let is_quiet = report.info.warnings.iter().all(|own| own.id == "TUI:aliased");
            assert!(report.info.uploaded == uploads && is_quiet, "{case} {report:?}");
            assert!(values(image) == expected, "{case}");
        }
    }
}

#[test]
fn times_through_a_skull_go_out_and_come_back_on_a_list() {
    let points: Vec<[f64; 2]> = (0..150).map(|pixel| Scan::Grid(grid()).point_m(pixel * 7 % 150)).collect();
    let [x_m, z_m] = [0, 1].map(|axis| points.iter().map(|point| point[axis]).collect());
    let (list, inputs) = (Scan::List { shape: [10, 15], x_m, z_m }, inputs());
    let faces = Skull::new(vec![-4e-3, 4e-3], Vec::new(), vec![vec![3e-3, 3.4e-3], vec![6e-3, 6e-3]]);
    let through_skull = |product| {
        let mut session = Session::new(plan_on(list.clone()).skull(3200.0, 1540.0).lens(1e-3, 970.0).product(product));
        session.set_surfaces(Some(&faces));
        session.image(rf(&inputs)).unwrap()
    };
    let (times, report) = through_skull(Product::Times);
    assert_eq!(report.dims, [10, 15, ELEMENTS, 1]);
    let given = plan_on(list.clone()).travel_times(values(times)).weights(report.info.weights.unwrap());
    let again = values(Session::new(given).image(rf(&inputs)).unwrap().0);
    let expected = values(through_skull(Product::Envelope).0);
    let peak = expected.iter().copied().fold(0.0, f32::max);
    assert!(peak > 0.0 && again.iter().zip(expected).all(|(a, b)| (a - b).abs() < 5e-3 * peak));
}

#[test]
fn a_refined_skull_goes_out_and_comes_back() {
    let Value::Array(echoes) = speckle(19) else { unreachable!() };
    let probe = Probe { x_m: (0..19).map(|k| f64::from(k - 9) * 0.3e-3).collect(), z_m: vec![0.0; 19] };
    let sampling = Sampling {
        samples: 403,
        rate_hz: 10e6,
        center_hz: 2.5e6,
        start_s: 0.0,
        bandwidth: 1.0,
        demodulation_hz: 2.5e6,
    };
    let plan = Plan::new(probe, sampling, Scan::Grid(grid()), 1540.0)
        .skull(3000.0, 1540.0)
        .anisotropic_bone([3000.0, 3400.0], 1.4);
    let mut session = Session::new(plan.assumed_thickness(2e-3).refine().search_once());
    let outer = Skull::new(vec![-4e-3, 4e-3], Vec::new(), vec![vec![3e-3, 3.4e-3], vec![f64::NAN; 2]]);
    session.set_surfaces(Some(&outer));
    let (image, report) = session.image(echoes.real).unwrap();
    let skull = report.info.surfaces.unwrap().remove(0);
    assert!(skull.delay_s.iter().any(|&delay| delay != 0.0) && skull.found().eq([true, false]), "{skull:?}");
    assert_eq!(skull.doubt(), "The inner surface was not found.");
    session.set_surfaces(Some(&skull));
    assert!(values(session.image(echoes.real).unwrap().0) == values(image));
}

#[test]
fn a_bad_plan_or_frame_is_an_error_and_the_session_goes_on() {
    let frame = rf(&inputs());
    let short_list = Scan::List { shape: [3, 3], x_m: vec![0.0; 8], z_m: vec![0.0; 8] };
    let (size, value) = (Kind::Size, Kind::Value);
    let volume = Scan::Volume { grid: grid(), y_m: Vec::new() };
    let flow = || plan().product(Product::Power);
    let bad = [
        (plan().travel_times(vec![0.0; 3]), size, Some("travel_times")),
        (plan().travel_times(vec![f32::NAN; 1050]), value, Some("travel_times")),
        (plan().speed_map(grid(), vec![1540.0]), size, Some("sound_speed_map")),
        (plan().transmits(Transmits::Delayed(vec![vec![0.0; 2]])), size, Some("transmit_delays")),
        (plan().transmits(Transmits::Single(Vec::new())), size, None),
        (plan().transmits(Transmits::Single(vec![ELEMENTS])), value, Some("transmit_element")),
        (plan().receive_elements(&[vec![Some(0)], vec![]]), size, Some("receive_elements")),
        (plan().receive_elements(&[vec![Some(0)], vec![Some(1)]]), size, Some("receive_elements")),
        (plan().receive_elements(&[vec![Some(usize::MAX)]]), value, Some("receive_elements")),
        (plan().transmit_gains(vec![1.0; 2]), size, Some("transmit_gain")),
        (plan().start_times(vec![0.8]), value, Some("start_time")),
        (plan().element_y(vec![0.0]), size, Some("element_y")),
        (plan().lens(1.3, 970.0), value, Some("lens_thickness")),
        (plan().lens(1e-3, 0.97), value, Some("lens_sound_speed")),
        (plan().skull(f64::NAN, 1540.0), value, Some("bone_sound_speed")),
        (plan().outer_depths([9e-3, 2e-3]).half_space(3000.0), value, Some("outer_depth_range")),
        (plan().aperture(40.0, Window::Hann), value, Some("acceptance_angle")),
        (plan().weights(vec![1.0]), size, Some("weights")),
        (
            plan().beamformer(Beamformer::MinimumVariance { subarray: 9.0, loading: 0.1 }),
            value,
            Some("subarray_length"),
        ),
        (flow().keep(Keep::Transmits), value, Some("keep")),
        (flow().blocks(2, 0), value, Some("ensemble_step")),
        (flow().filter(Filter::SvdBand(3, 3)), value, Some("clutter_order")),
        (flow().filter(Filter::Polynomial(usize::MAX)), value, Some("clutter_order")),
        (flow().filter(Filter::HighPass(50.0)), Kind::MissingField, Some("frame_rate")),
        (plan_on(short_list), size, Some("medium_x")),
        (plan_on(volume), size, Some("medium_y")),
    ];
    for (plan, kind, setting) in bad {
        let error = Session::new(plan).image(frame).unwrap_err();
        assert_eq!((error.kind, error.setting()), (kind, setting), "{error}");
    }
    let mut session = Session::new(plan().skull(3000.0, 1540.0));
    for z_m in [vec![vec![3e-3]], vec![vec![3e-3], vec![]], vec![vec![3.0], vec![6.0]]] {
        session.set_surfaces(Some(&Skull::new(vec![0.0], Vec::new(), z_m)));
        assert_eq!(session.image(frame).unwrap_err().setting(), Some("surfaces"));
    }
    let mut session = Session::new(plan());
    assert_eq!(session.image(Numbers::Single(&[0.0; 5])).unwrap_err().kind, Kind::Size);
    assert_eq!(session.image_iq(frame, Numbers::Single(&[0.0])).unwrap_err().kind, Kind::Size);
    assert_eq!(session.image_iq(frame, frame).unwrap().1.dims, [30, 5, 1]);
}

#[test]
fn what_a_plan_leaves_unused_is_told_once() {
    let times = || plan().lens(1e-3, 970.0).travel_times(vec![3e-6; 1050]);
    for plan in [plan().refine(), plan().filter(Filter::Svd(2)), times()] {
        let mut session = Session::new(plan);
        for expected in [&["TUI:unusedField"][..], &[]] {
            let (_, report) = session.image(rf(&inputs())).unwrap();
            assert_eq!(Vec::from_iter(report.info.warnings.iter().map(|warning| warning.id)), expected);
        }
    }
}

#[test]
fn a_volume_and_its_faces() {
    let (y_m, element_y_m) =
        (steps(2, -1.2e-3, 0.4e-3), Vec::from_iter((0..ELEMENTS).map(|k| (k % 3) as f64 * 0.3e-3)));
    let inputs = inputs()
        .domed()
        .with("MediumY", doubles(&[1, 2], y_m.clone()))
        .with("ElementY", doubles(&[1, ELEMENTS], element_y_m.clone()));
    let (expected, dims, info) = Gateway::default().image(inputs.0[..].try_into().unwrap()).unwrap();
    let (skull, volume) = (&info.surfaces.unwrap()[0], Scan::Volume { grid: grid(), y_m });
    assert_eq!((dims, skull.y_m.len()), ([30, 5, 2], 2));

    let along = |axis: usize| (0..volume.pixels()).map(|voxel| volume.voxel_m(voxel)[axis]).collect();
    let listed = Scan::Voxels { shape: [30, 5, 2], x_m: along(0), y_m: along(1), z_m: along(2) };
    for scan in [volume, listed] {
        let mut session =
            Session::new(plan_on(scan).element_y(element_y_m.clone()).lens(1e-3, 970.0).skull(3200.0, 1540.0));
        session.set_surfaces(Some(skull));
        assert!(session.image(rf(&inputs)).unwrap().0 == expected);
    }
}
