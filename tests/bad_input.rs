//! Any inputs give a finite image or an error that is not `TUI:internal`, and never harm the session.
//!
//! `TUI_FUZZ_SECONDS` turns this into a fuzzer, from the seed `TUI_FUZZ_SEED`: see docs/reference/reliability.md.

mod common;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use common::{Inputs, Random, axis, doubles, noise, number, plates, text};
use tui::Gateway;
use tui::call::{Array, Command, NAMES, Value, field_names};
use tui::model::{Kind, Numbers};

const OTHER_NAMES: [&str; 2] = ["BoneSoundSped", "\u{e9}\u{e9}\u{e9}"];
const WORDS: &str = "hann tukey complex int32 single power velocity times coherence transmits receivers cf dmas mv svd none \
    filtered highpass polynomial parabola first cpu status %s%n \u{1f600}";
const NUMBERS: [f64; 34] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    2.0,
    3.0,
    5.0,
    0.5,
    0.01,
    -0.01,
    0.25,
    1e-3,
    4e-3,
    -1e-3,
    1e-6,
    1e-9,
    1e-300,
    5e-324,
    100.0,
    203.0,
    1540.0,
    1e4,
    2e4,
    1.25e6,
    5e6,
    4e7,
    1e10,
    4294967296.0,
    9007199254740992.0,
    1e30,
    1e300,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
];
const ELEMENTS: usize = 3;
const COLUMNS: usize = 4;
const ROWS: usize = 6;

/// Calls that succeed, to be spoilt.
fn good_calls() -> Vec<Inputs<'static>> {
    let plain = Inputs::plain(ELEMENTS, COLUMNS, ROWS)
        .with("MediumZ", axis(ROWS, 0.0, 1.5e-3))
        .with("AcceptanceAngle", number(1.5));
    let ray = |k: usize| {
        (-2e-3 + (k % COLUMNS) as f64 * 0.21e-3 + 1e-3 - (k / COLUMNS) as f64 * 0.3e-3).hypot(1.5e-3) / 970.0
    };
    let lens = plain.clone().layered().with("LensIndex", axis(COLUMNS, 1.0, 0.0));
    // A wave lights only the pixels under its elements.
    let waves = plain
        .clone()
        .with("ElementX", axis(3, -2e-3, 0.3e-3))
        .with("TransmitDelays", doubles(&[2, 3], [0.0, 0.0, 0.0, 1e-8, 0.0, 2e-8]))
        .with("RfData", noise(&[40, 3, 2, 5], 2));
    let staircase = Value::record([
        ("X", axis(6, -4e-3, 1.5e-3)),
        ("Z", doubles(&[6, 2], [3, 3, 4, 4, 4, 5, 6, 6, 7, 7, 7, 7].map(|mm| f64::from(mm) * 1e-3))),
        ("Delay", axis(6, 0.0, 1e-8)),
        ("Screens", axis(6, 2e-8, -1e-8)),
    ]);
    let volume = plain.clone().matrix(ELEMENTS, 2, 0.3e-3, 2);
    vec![
        volume.clone().domed().with("SurfaceSmoothing", number(1e-3)).with("BoneSoundSpeed", axis(2, 3000.0, 500.0)),
        volume.clone().with("Dir", noise(&[COLUMNS, ROWS, 2, 3], 4)).with("Keep", text("receivers")),
        volume
            .clone()
            .listed(ROWS, COLUMNS)
            .with("MediumY", number(1e-3))
            .with("ElementZ", doubles(&[1, 3], [0.0, 0.0, -1e-4])),
        volume.domed().with("OutputType", text("times")).with("TimesAt", doubles(&[1, 3], [0.0, 1e-3, 9e-3])),
        waves
            .clone()
            .matrix(ELEMENTS, 2, 2.5e-3, 2)
            .with("MediumX", axis(COLUMNS, -0.9e-3, 0.21e-3))
            .searching()
            .with("OuterDepthRange", axis(2, 2e-3, 0.3e-3))
            .with("OutputType", text("power"))
            .with("Refine", number(1.0)),
        plain.clone(),
        plain
            .clone()
            .with("TransmitElement", number(2.0))
            .with("RfData", noise(&[90, 3], 3))
            .with("Dir", noise(&[COLUMNS, ROWS, 3], 4)),
        plain.clone().searching().with("RfData", plates(ELEMENTS)),
        plain
            .clone()
            .searching()
            .with("RfData", plates(ELEMENTS))
            .with("Refine", number(1.0))
            .with("BoneThickness", number(4e-3)),
        plain
            .clone()
            .layered()
            .with("Surfaces", staircase)
            .with("SurfaceSmoothing", number(1e-3))
            .with("BoneSoundSpeed", axis(2, 3000.0, 500.0)),
        plain
            .clone()
            .layered()
            .listed(ROWS, COLUMNS)
            .with("Beamformer", text("mv"))
            .with("DiagonalLoading", number(0.01)),
        plain
            .clone()
            .layered()
            .with("ElementZ", doubles(&[1, 3], [-2e-5, 0.0, -2e-5]))
            .with("OutputType", text("coherence")),
        plain
            .clone()
            .layered()
            .with("OutputType", text("times"))
            .with("TimesAt", doubles(&[2, 2], [0.0, 1e-3, 5e-3, 9e-3])),
        plain.clone().mapped().with("Keep", text("transmits")),
        plain
            .clone()
            .with("ProcessingType", number(3.0))
            .with("TravelTimes", doubles(&[ROWS, COLUMNS, ELEMENTS], (0..72).map(|k| f64::from(k) * 1e-7)))
            .with("Keep", text("receivers")),
        lens.with("LensArrivalTime", doubles(&[COLUMNS, ELEMENTS], (0..COLUMNS * ELEMENTS).map(ray))),
        waves
            .clone()
            .with("OutputType", text("filtered"))
            .with("ClutterFilter", text("svd"))
            .with("ClutterOrder", axis(2, 1.0, 2.0))
            .with("EnsembleLength", number(3.0))
            .with("EnsembleStep", number(2.0)),
        waves
            .clone()
            .with("OutputType", text("power"))
            .with("ClutterFilter", text("highpass"))
            .with("ClutterCutoff", number(100.0))
            .with("BurstLength", number(5.0))
            .with("FrameRate", number(1e3)),
        waves
            .clone()
            .with("ReceiveElements", doubles(&[2, 3], [1.0, 3.0, 2.0, 0.0, 0.0, 1.0]))
            .with("TransmitDelays", doubles(&[2, 3], [0.0, 0.0, 1.5e-7, 1e-8, 0.0, 2e-8]))
            .with("TransmitGain", axis(2, 1.0, -2.0))
            .with("StartTime", axis(2, 0.0, 1e-7)),
        waves
            .clone()
            .layered()
            .with("OutputType", text("vector"))
            .with("PulseRepetitionFrequency", number(2e3))
            .with("ClutterFilter", text("auto"))
            .with("ClutterOrder", text("auto")),
        waves.clone().with("MotionCorrection", text("rigid")),
        waves.clone().with("OutputType", text("bubbles")).with("BubbleThreshold", number(3.0)),
        waves
            .layered()
            .with("OutputType", text("velocity"))
            .with("FrameRate", number(1e3))
            .with("ClutterFilter", text("svd")),
        plain
            .with("RfData", noise(&[100, 4, 2], 5))
            .with("NumberOfSamples", number(30.0))
            .with("ReceiveChannel", axis(3, 4.0, -1.0))
            .with("AcquisitionStart", axis(3, 1.0, 35.0)),
    ]
}

/// Memory for the values of one case.
struct Arena<'a>(&'a mut [f64]);

impl<'a> Arena<'a> {
    fn numbers(&mut self, values: impl ExactSizeIterator<Item = f64>) -> Numbers<'a> {
        let taken = self.0.split_off_mut(..values.len()).expect("the arena is large enough");
        taken.iter_mut().zip(values).for_each(|(to, from)| *to = from);
        Numbers::Double(taken)
    }
}

/// Something of any class, shape and value.
fn anything<'a>(random: &mut Random, arena: &mut Arena<'a>) -> Value<'a> {
    let sizes = [0, 1, 1, 1, 2, 2, ELEMENTS, ELEMENTS, COLUMNS, ROWS];
    let dims: Vec<usize> = match random.below(12) {
        0 => return Value::Empty,
        1 => return Value::Other(random.pick(&["cell", "sparse double", "function_handle"]).into()),
        2 | 3 => return text(random.pick(&WORDS.split(' ').collect::<Vec<_>>())),
        4 => {
            let fields = |_| {
                ["X", "Z"]
                    .map(|name| (name.to_string(), Value::row(&NUMBERS[random.below(32)..][..random.below(3)])))
                    .into()
            };
            return Value::Structs((0..2).map(fields).collect());
        }
        5..=8 => vec![1, 1],
        _ => (0..2 + random.below(7) / 3).map(|_| random.pick(&sizes)).collect(),
    };
    let (count, first, step) = (dims.iter().product(), random.pick(&NUMBERS), random.pick(&NUMBERS));
    let real = match random.below(12) {
        0 => Numbers::Logical(&[1; 1296][..count]),
        1 => Numbers::Int32(&[i32::MIN; 1296][..count]),
        2 => Numbers::Uint64(&[u64::MAX; 1296][..count]),
        3..=6 => arena.numbers((0..count).map(|_| random.pick(&NUMBERS))),
        _ => arena.numbers((0..count).map(|k| if k == 0 { first } else { first + k as f64 * step })),
    };
    Value::Array(Array { dims, real, imaginary: (random.below(20) == 0).then_some(real) })
}

/// Something close to `value`, which gets past more of the checks.
fn nearly<'a>(value: &Value<'a>, random: &mut Random, arena: &mut Arena<'a>) -> Value<'a> {
    match value.clone() {
        Value::Array(mut array) => {
            let (old, chosen, by) = (array.real, random.below(array.real.count().max(1)), random.pick(&NUMBERS));
            let values = (0..old.count()).map(|k| (k, old.at(k)));
            match random.below(6) {
                0 => array.dims.reverse(),
                1 => array.imaginary = Some(old),
                2 => array.real = arena.numbers(values.map(|(k, value)| if k == chosen { by } else { value })),
                3 => array.real = arena.numbers(values.map(|(_, value)| value + by)),
                _ => array.real = arena.numbers(values.map(|(_, value)| value * by)),
            }
            Value::Array(array)
        }
        Value::Structs(mut elements) if !elements.is_empty() && !elements[0].is_empty() => {
            let field = random.below(elements[0].len());
            elements[0][field].1 = nearly(&elements[0][field].1, random, arena);
            Value::Structs(elements)
        }
        _ => anything(random, arena),
    }
}

/// Gives a case's settings to one of an imager's commands, which leave the sessions alone.
fn try_command<'a>(inputs: &Inputs<'a>, random: &mut Random, arena: &mut Arena<'a>, gateway: &mut Gateway) {
    let (rf, any) = (inputs.0[5].clone(), if random.below(4) == 0 { anything(random, arena) } else { Value::Empty });
    let point = Value::row(&[1e-3, 9e-3]);
    let mut values = match random.below(5) {
        0 => vec![text("calibrate"), rf, any],
        1 => vec![text("check"), rf],
        2 => vec![text("boneSpeed"), rf],
        3 => vec![text("times"), nearly(&point, random, arena), any, Value::row(&[1.0])],
        _ => vec![text("defaults")],
    };
    values.push(inputs.0[1].clone());
    values.extend([2, 3, 4, 6, 7, 8, 9].into_iter().flat_map(|input| [text(NAMES[input]), inputs.0[input].clone()]));
    let before = gateway.status().sessions;
    let reply = Command::read(&values, 1).and_then(|command| match command {
        Command::Named(named) => gateway.answer(named),
        Command::Image(_) => panic!("these give no image"),
    });
    match reply {
        Ok(reply) => assert!(!reply.outputs.is_empty()),
        Err(error) => assert!(error.kind != Kind::Internal && error.message.ends_with('.'), "{error}"),
    }
    assert_eq!(gateway.status().sessions, before);
}

/// Whether the case made an image.
fn try_case(seed: u64, good: &[Inputs<'static>], memory: &mut [f64], gateway: &mut Gateway) -> bool {
    let (mut random, mut arena) = (Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)), Arena(memory));
    let mut inputs = random.pick(good);
    let before = (random.below(8) == 0).then(|| (inputs.again(), inputs.image(gateway)));
    if let Some((again, _)) = before.as_ref().filter(|_| random.below(2) == 0) {
        inputs = again.clone();
    }
    let names: Vec<&str> = NAMES.into_iter().chain(field_names()).chain(OTHER_NAMES).collect();
    for _ in 0..1 + random.below(3) {
        if random.below(2) == 0 {
            let position = random.pick(&[1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
            inputs.0[position] = nearly(&inputs.0[position], &mut random, &mut arena);
        } else {
            inputs = inputs.with(random.pick(&names), anything(&mut random, &mut arena));
        }
    }
    // Other counts of inputs are refused at once.
    let _ = Command::read(&inputs.0[random.below(10)..][..1], random.below(3));
    if random.below(4) == 0 {
        try_command(&inputs, &mut random, &mut arena, gateway);
    }
    match inputs.call(gateway) {
        Ok((image, _)) => {
            assert!(image.iter().all(|value| value.is_finite()));
            gateway.release(None);
            true
        }
        Err(error) => {
            assert!(error.kind != Kind::Internal && error.message.ends_with('.'), "{error}");
            assert!(!error.message.contains('`'), "{error}");
            assert!(before.is_none_or(|(again, image)| again.image(gateway) == image));
            false
        }
    }
}

#[test]
fn any_input_gives_a_finite_image_or_a_clear_error() {
    let setting = |name: &str| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (first, seconds) = (setting("TUI_FUZZ_SEED").unwrap_or(0), setting("TUI_FUZZ_SECONDS"));
    let cases = if common::backend() == "cpu" { 5000 } else { 300 };
    let (good, mut memory, mut gateway, started) =
        (good_calls(), vec![0.0; 1 << 14], Gateway::default(), Instant::now());
    // This keeps the GPU's context alive between the cases.
    let mut keeper = Gateway::default();
    for (k, inputs) in good.iter().enumerate() {
        assert!(inputs.image(&mut keeper).iter().any(|&value| value != 0.0), "good call {k} gives zeros");
    }

    let (mut tried, mut images, mut failures) = (0, 0, Vec::new());
    while seconds.map_or(tried < cases, |seconds| started.elapsed().as_secs() < seconds) && failures.len() < 20 {
        match catch_unwind(AssertUnwindSafe(|| try_case(first + tried, &good, &mut memory, &mut gateway))) {
            Ok(imaged) => images += u64::from(imaged),
            Err(_) => failures.push(first + tried),
        }
        tried += 1;
    }
    println!("{tried} cases, of which {images} made an image");
    assert!(failures.is_empty(), "these seeds failed: {failures:?}");
    assert!(images > tried / 20 && images < tried);
}
