//! Calls to the library as a host would make them.
#![allow(dead_code)]

pub mod device;

use tui::call::{Call, Command, NAMES, Value};
use tui::model::{Numbers, Result};
use tui::{DeviceArray, Gateway, Image, ImageClass, Info};

/// A seeded generator, so that a failure can be run again.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }
}

/// The back end under test: `TUI_TEST_BACKEND`, else the CPU.
pub fn backend() -> String {
    std::env::var("TUI_TEST_BACKEND").unwrap_or_else(|_| "cpu".into())
}

/// Doubles that live as long as the test.
pub fn doubles(dims: &[usize], values: impl IntoIterator<Item = f64>) -> Value<'static> {
    Value::array(dims, Numbers::Double(values.into_iter().collect::<Vec<_>>().leak()))
}

pub fn number(value: f64) -> Value<'static> {
    doubles(&[1, 1], [value])
}

pub fn text(text: &str) -> Value<'static> {
    Value::Text(text.into())
}

pub fn axis(count: usize, first: f64, step: f64) -> Value<'static> {
    doubles(&[1, count], (0..count).map(|k| first + k as f64 * step))
}

pub fn noise(dims: &[usize], seed: u64) -> Value<'static> {
    let mut random = Random(seed);
    let values: Vec<i16> = (0..dims.iter().product()).map(|_| random.below(4001) as i16 - 2000).collect();
    Value::array(dims, Numbers::Int16(values.leak()))
}

/// The ten inputs.
#[derive(Clone, Debug)]
pub struct Inputs<'a>(pub Vec<Value<'a>>);

impl<'a> Inputs<'a> {
    /// An upload in type 1, of noise.
    pub fn plain(elements: usize, columns: usize, rows: usize) -> Self {
        let mut inputs = Self(vec![Value::Empty; 10]);
        inputs.0[1] = Value::Structs(vec![Vec::new()]);
        inputs
            .with("TransferDataToDevice", number(1.0))
            .with("ProcessingType", number(1.0))
            .with("Fs", number(10e6))
            .with("Fc", number(2.5e6))
            .with("WaterSoundSpeed", number(1540.0))
            .with("Backend", text(&backend()))
            .with("MediumX", axis(columns, -2e-3, 0.21e-3))
            .with("MediumZ", axis(rows, 0.5e-3, 0.33e-3))
            .with("ElementX", axis(elements, -1e-3, 0.3e-3))
            .with("ElementZ", axis(elements, 0.0, 0.0))
            .with("RfData", noise(&[203, elements, elements], 1))
    }

    /// The same in type 2, which searches for the bone.
    pub fn searching(self) -> Self {
        self.with("ProcessingType", number(2.0))
            .with("LenseThickness", number(1e-3))
            .with("LenseSoundSpeed", number(970.0))
            .with("BoneSoundSpeed", number(3200.0))
            .with("OuterDepthRange", axis(2, 2e-3, 4e-3))
    }

    /// The same through a plate that is supplied.
    pub fn layered(self) -> Self {
        let depths = doubles(&[3, 2], [3.0, 3.1, 3.5, 6.0, 6.4, 6.5].map(|mm| mm * 1e-3));
        self.searching()
            .with("Surfaces", Value::Structs(vec![vec![("X".into(), axis(3, -4e-3, 4e-3)), ("Z".into(), depths)]]))
    }

    /// The same on a list of `rows` by `columns` pixels, which fan out from the array.
    pub fn listed(self, rows: usize, columns: usize) -> Self {
        let polar = move |k: usize| (1e-3 + (k % rows) as f64 * 0.3e-3, (k / rows) as f64 / columns as f64 - 0.4);
        let list = |part: fn(f64) -> f64| {
            doubles(&[rows, columns], (0..rows * columns).map(polar).map(|(r, angle)| r * part(angle)))
        };
        self.with("MediumX", list(f64::sin)).with("MediumZ", list(f64::cos))
    }

    /// The same as a volume of some `slices`, with the elements in rows of `width`.
    pub fn matrix(self, elements: usize, width: usize, pitch: f64, slices: usize) -> Self {
        let places = |place: &dyn Fn(usize) -> usize| {
            doubles(&[1, elements], (0..elements).map(|k| -1e-3 + place(k) as f64 * pitch))
        };
        self.with("ElementX", places(&|k| k % width))
            .with("ElementY", places(&|k| k / width))
            .with("MediumY", axis(slices, -1.2e-3, 0.4e-3))
    }

    /// The same through a supplied plate that changes along y, and has a delay.
    pub fn domed(self) -> Self {
        let depths = [3.0, 3.1, 3.5, 3.3, 3.2, 3.9, 6.0, 6.4, 6.5, 6.1, 6.2, 6.8].map(|mm| mm * 1e-3);
        let plate = Value::record([
            ("X", axis(3, -4e-3, 4e-3)),
            ("Y", axis(2, -3e-3, 5e-3)),
            ("Z", doubles(&[3, 2, 2], depths)),
            ("Delay", doubles(&[3, 2], [0.0, 3e-8, -2e-8, 1e-8, 0.0, 4e-8])),
        ]);
        self.searching().with("Surfaces", plate)
    }

    /// The same in type 3, through a map with a fast layer.
    pub fn mapped(self) -> Self {
        let speeds = doubles(&[4, 2], [1500.0, 1500.0, 3000.0, 1540.0, 1500.0, 3000.0, 3000.0, 1540.0]);
        let map = Value::record([("X", axis(2, -3e-3, 6e-3)), ("Z", axis(4, 1e-3, 1e-3)), ("Speed", speeds)]);
        self.with("ProcessingType", number(3.0)).with("SoundSpeedMap", map)
    }

    /// Replaces an input or a field of `Setup`.
    pub fn with(mut self, name: &str, value: Value<'a>) -> Self {
        if let Some(position) = NAMES.iter().position(|&input| input == name) {
            self.0[position] = value;
        } else if let Value::Structs(setups) = &mut self.0[1]
            && let Some(fields) = setups.first_mut()
        {
            fields.retain(|(field, _)| field != name);
            fields.push((name.into(), value));
        }
        self
    }

    /// The same call with no upload.
    pub fn again(&self) -> Self {
        self.clone().with("TransferDataToDevice", Value::row(&[0.0]))
    }

    /// The image's values, with the imaginary parts after the real ones, and the call's `Info`.
    pub fn call(&self, gateway: &mut Gateway) -> Result<(Vec<f32>, Info)> {
        self.call_with(None, gateway)
    }

    /// The call, with any `frames` on a GPU in place of its `RfData`.
    pub fn read<'v>(&'v self, frames: Option<&'v DeviceArray>) -> Result<Call<'v>> {
        let Command::Image(call) = Command::read(&self.0, 3)? else { panic!("ten inputs make an image") };
        Ok(frames.into_iter().fold(call, Call::with_device_frames))
    }

    pub fn call_with(&self, frames: Option<&DeviceArray>, gateway: &mut Gateway) -> Result<(Vec<f32>, Info)> {
        let call = self.read(frames)?;
        let job = gateway.prepare(&call)?;
        let (count, class) = (job.shape.count(), job.shape.class);
        let mut values = vec![f32::NAN; if class == ImageClass::Complex { 2 * count } else { count }];
        let mut whole = vec![0; if class == ImageClass::Int32 { count } else { 0 }];
        let (real, imaginary) = values.split_at_mut(count);
        let image = match class {
            ImageClass::Single => Image::Single(real),
            ImageClass::Complex => Image::Complex(real, imaginary),
            ImageClass::Int32 => Image::Int32(&mut whole),
        };
        let info = gateway.run(&call, job, image, true)?;
        values.iter_mut().zip(whole).for_each(|(value, whole)| *value = whole as f32);
        Ok((values, info))
    }

    /// The image of a call that must succeed, on the back end that it names.
    pub fn image(&self, gateway: &mut Gateway) -> Vec<f32> {
        let (image, info) = self.call(gateway).unwrap();
        if let Value::Structs(setups) = &self.0[1]
            && let Some((_, Value::Text(backend))) = setups[0].iter().find(|(name, _)| name == "Backend")
        {
            assert!(backend == "auto" || info.gpu_name.is_some() == (backend == "gpu"));
        }
        image
    }
}

/// One call for each way through the pipeline, at odd sizes.
pub fn every_path() -> Vec<Inputs<'static>> {
    let plain = Inputs::plain(19, 21, 45).with("OutputType", text("complex"));
    let delays = doubles(&[3, 19], (0..57).map(|k| f64::from((k % 3 - 1) * (k / 3)) * 2e-8));
    let waves = plain.clone().with("TransmitDelays", delays).with("RfData", noise(&[203, 19, 3, 19], 2));
    let (Value::Array(mut iq), Value::Array(quadrature)) = (noise(&[67, 19, 19], 3), noise(&[67, 19, 19], 4)) else {
        unreachable!()
    };
    iq.imaginary = Some(quadrature.real);
    let run = Inputs::plain(2, 21, 45)
        .with("RfData", noise(&[203, 2, 2, 75], 7))
        .with("ClutterFilter", text("svd"))
        .with("EnsembleLength", number(35.0));
    let volume = Inputs::plain(25, 7, 23)
        .matrix(25, 5, 0.4e-3, 3)
        .with("OutputType", text("complex"))
        .with("TransmitDelays", doubles(&[11, 25], (0..275).map(|k| f64::from(k % 11 * (k / 11 % 5) + k / 55) * 4e-9)))
        .with("RfData", noise(&[203, 25, 11, 3], 9));
    // These have runs of plain traces, in kernels/ensemble.cu's sense, beside others at the acceptance angle.
    let voxels = |step: f64| {
        Inputs::plain(39, 8, 4)
            .matrix(39, 13, 0.7e-3, 8)
            .with("MediumX", axis(8, 0.0, step))
            .with("MediumY", axis(8, -1e-3, step))
            .with("MediumZ", axis(4, 6e-3, step))
            .with("TransmitDelays", axis(39, 0.0, 0.0))
            .with("RfData", noise(&[203, 39, 1, 17], 12))
    };
    vec![
        volume.clone().with("Window", text("hann")),
        volume.clone().domed().with("BoneSoundSpeed", axis(2, 3000.0, 500.0)).with("Beamformer", text("cf")),
        volume
            .with(
                "TransmitDelays",
                doubles(&[1, 25], (0..25).map(|k| -f64::from(k % 5 - 2).hypot(f64::from(k / 5 - 2)) * 9e-8)),
            )
            .with("RfData", noise(&[203, 25], 10)),
        Inputs::plain(4, 3, 23).matrix(4, 2, 0.3e-3, 2).with("RfData", noise(&[203, 4, 4, 17], 11)),
        Inputs::plain(6, 3, 23).matrix(6, 3, 0.3e-3, 2).domed().with("OutputType", text("times")),
        voxels(0.1e-3),
        voxels(0.25e-3),
        searched_volume().with("Refine", number(1.0)),
        plain.clone(),
        Inputs::plain(1, 1, 1).with("MediumZ", number(5e-3)),
        plain.clone().with("MediumZ", axis(33, 1e-3, 0.7e-3)).with("StartTime", number(3e-6)),
        plain
            .clone()
            .with("MediumZ", axis(17, 1e-3, 2e-3))
            .with("RfData", noise(&[1501, 19, 19], 5))
            .with("Fs", number(31e6)),
        plain.clone().with("RfData", Value::Array(iq)).with("Fs", number(3e6)),
        plain.clone().layered().with("Window", text("tukey")),
        plain.clone().layered().with("Dir", noise(&[21, 45, 19], 6)),
        plain.clone().searching().with("RfData", plates(19)),
        plain.clone().searching().with("RfData", plates(19)).with("BoneSoundSpeed", axis(2, 3000.0, 500.0)),
        plain.clone().layered().with("RfData", speckle(19)).with("Refine", number(1.0)),
        waves
            .clone()
            .layered()
            .with("RfData", changing_speckle(19, 3, 7))
            .with("OutputType", text("power"))
            .with("ClutterOrder", number(0.0))
            .with("Refine", number(1.0)),
        plain.clone().layered().listed(31, 9).with("Beamformer", text("mv")),
        plain.clone().layered().with("OutputType", text("times")),
        plain.mapped().with("Keep", text("receivers")),
        waves.clone().listed(31, 9).with("Keep", text("transmits")).with("Beamformer", text("cf")),
        waves.clone().layered(),
        waves
            .clone()
            .with("TransmitDelays", doubles(&[3, 19], (0..57).map(|k| -f64::from(k / 3 - 8 - k % 3).powi(2) * 4e-9)))
            .with("StartTime", axis(3, 0.0, 1e-7)),
        Inputs::plain(19, 21, 45)
            .with("TransmitElement", doubles(&[1, 3], [4.0, 9.0, 4.0]))
            .with("ReceiveElements", doubles(&[3, 5], (0..15).map(f64::from)))
            .with("TransmitGain", axis(3, -1.0, 2.0))
            .with("StartTime", doubles(&[1, 3], [0.0, 1e-6, 0.0]))
            .with("RfData", noise(&[203, 5, 3], 8)),
        run.clone()
            .with("OutputType", text("power"))
            .with("EnsembleLength", number(70.0))
            .with("ClutterOrder", axis(2, 2.0, 9.0)),
        run.with("OutputType", text("filtered")).with("ClutterOrder", number(10.0)).with("EnsembleStep", number(13.0)),
        waves.clone().layered().with("OutputType", text("vector")).with("PulseRepetitionFrequency", number(3e3)),
        waves.clone().with("RfData", receding_speckle(19, 3, 9)).with("MotionCorrection", text("rigid")),
        waves.clone().layered().with("RfData", receding_speckle(19, 3, 17)).with("OutputType", text("power")),
        waves.with("OutputType", text("velocity")).with("FrameRate", number(1e3)).with("ClutterFilter", text("svd")),
    ]
}

/// A volume under a plane wave, which has the echoes of two flat faces.
pub fn searched_volume() -> Inputs<'static> {
    let sample = |k: usize| {
        let echo = |delay: f64| {
            let lag = (k % 203) as f64 / 10e6 - delay;
            (-0.5 * (lag / 0.24e-6).powi(2)).exp() * (std::f64::consts::TAU * 2.5e6 * lag).cos()
        };
        1000.0 * echo(6e-6) - 400.0 * echo(8e-6)
    };
    Inputs::plain(64, 3, 30)
        .matrix(64, 8, 0.4e-3, 2)
        .searching()
        .with("OuterDepthRange", axis(2, 3e-3, 2e-3))
        .with("BoneThicknessRange", axis(2, 2e-3, 2e-3))
        .with("TransmitDelays", axis(64, 0.0, 0.0))
        .with("RfData", doubles(&[203, 64], (0..203 * 64).map(sample)))
}

/// Echoes that are alike in every trace, and so coherent enough to be refined on.
pub fn speckle(elements: usize) -> Value<'static> {
    let mut random = Random(7);
    let trace: Vec<f64> = (0..403).map(|_| random.below(4001) as f64 - 2000.0).collect();
    doubles(&[403, elements, elements], trace.repeat(elements * elements))
}

/// The same for some waves, and new in each of some frames.
pub fn changing_speckle(elements: usize, waves: usize, frames: usize) -> Value<'static> {
    let mut random = Random(8);
    let mut frame = |_| Vec::from_iter((0..403).map(|_| random.below(4001) as f64 - 2000.0)).repeat(elements * waves);
    doubles(&[403, elements, waves, frames], Vec::from_iter((0..frames).flat_map(&mut frame)))
}

/// The same of a head that moves away by a tenth of a sample in each of some frames.
pub fn receding_speckle(elements: usize, waves: usize, frames: usize) -> Value<'static> {
    let mut random = Random(9);
    let echoes = Vec::from_iter((0..403).map(|_| random.below(4001) as f64 - 2000.0));
    let pulse = |lag: f64| (-0.5 * (lag / 2.4).powi(2)).exp() * (std::f64::consts::FRAC_PI_2 * lag).cos();
    let at = |time: f64| (0..).zip(&echoes).map(|(k, echo)| echo * pulse(time - f64::from(k))).sum::<f64>();
    let frame = |frame: usize| Vec::from_iter((0..403).map(|k| at(f64::from(k) - 0.1 * frame as f64)));
    doubles(&[403, elements, waves, frames], (0..frames).flat_map(|own| frame(own).repeat(elements * waves)))
}

/// Doubles with the echoes of two flat faces, for `Inputs::searching`.
pub fn plates(elements: usize) -> Value<'static> {
    plates_in(elements, 203, 6e-6, 0.0)
}

/// The same in so many `samples`, with the first echo at `first_s`, and a `last` sample in each trace.
pub fn plates_in(elements: usize, samples: usize, first_s: f64, last: f64) -> Value<'static> {
    let sample = |k: usize| {
        let (time, offset) =
            ((k % samples) as f64 / 10e6, (k / samples % elements).abs_diff(k / samples / elements) as f64 * 0.3e-3);
        let echo = |delay: f64, speed: f64| {
            let lag = time - delay.hypot(offset / speed);
            (-0.5 * (lag / 0.24e-6).powi(2)).exp() * (std::f64::consts::TAU * 2.5e6 * lag).cos()
        };
        if k % samples + 1 == samples {
            last
        } else {
            1000.0 * echo(first_s, 1400.0) - 400.0 * echo(first_s + 2e-6, 2000.0)
        }
    };
    doubles(&[samples, elements, elements], (0..samples * elements * elements).map(sample))
}
