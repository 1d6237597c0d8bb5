//! Reads the clutter filter and the blocks. They need no geometry, so every call may bring its own.

use crate::api::input::Input;
use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::{G, Result, fail};
use crate::model::{Ensemble, Filter, Plan, Product, Unit, Value};

const RATES: [Setting; 2] = [Setting::FrameRate, Setting::PulseRepetitionFrequency];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Auto,
    None,
    Polynomial,
    Svd,
    HighPass,
}

/// The settings as they were given, so that a later call can change some of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EnsembleSettings {
    kind: Option<Kind>,
    /// `[low, high]`, with no `high` for one number. There is none for 'auto'.
    order: Option<(usize, Option<usize>)>,
    cutoff_hz: Option<f64>,
    length: Option<usize>,
    step: Option<usize>,
    burst: Option<usize>,
    threshold_db: Option<f64>,
    /// A bad rate is an error only where one is needed.
    rate_hz: Option<Result<f64>>,
    /// Whether it was given as a rate of firings.
    fires_evenly: bool,
}

impl EnsembleSettings {
    /// These, with all that `settings` decide. A plan that makes no flow has none.
    pub fn changed_by(&self, settings: &Settings, plan: &Plan) -> Result<Self> {
        fn read<T: Copy>(
            settings: &Settings,
            setting: Setting,
            old: Option<T>,
            read: impl FnOnce(&Input) -> Result<T>,
        ) -> Result<Option<T>> {
            if settings.decide(setting) { settings.read(setting, |input| read(input)) } else { Ok(old) }
        }
        if !plan.product.is_flow() {
            return Ok(Self::default());
        }
        let kinds = [
            ("auto", Kind::Auto),
            ("none", Kind::None),
            ("polynomial", Kind::Polynomial),
            ("svd", Kind::Svd),
            ("highpass", Kind::HighPass),
        ];
        let frames = |setting, old, least, meaning| {
            read(settings, setting, old, |input| input.whole(least, Ensemble::LONGEST, meaning))
        };
        let has_rate = RATES.iter().any(|&setting| settings.decide(setting));
        Ok(Self {
            kind: read(settings, Setting::ClutterFilter, self.kind, |input| input.choice(&kinds))?,
            order: read(settings, Setting::ClutterOrder, Some(self.order), order)?.flatten(),
            cutoff_hz: read(settings, Setting::ClutterCutoff, self.cutoff_hz, |input| input.number())?,
            length: frames(Setting::EnsembleLength, self.length, 2, "the frames in a block")?,
            step: frames(Setting::EnsembleStep, self.step, 1, "the frames from one block's start to the next")?,
            burst: frames(Setting::BurstLength, self.burst, 2, "the frames from one pause to the next")?,
            threshold_db: read(settings, Setting::BubbleThreshold, self.threshold_db, |input| input.number())?,
            fires_evenly: if has_rate { settings.has(Setting::PulseRepetitionFrequency) } else { self.fires_evenly },
            rate_hz: if has_rate {
                frame_rate_hz(settings, plan.transmits.count()).transpose()
            } else {
                self.rate_hz.clone()
            },
        })
    }

    /// Those that have a value, and that a filter or its blocks may leave unused.
    pub fn optional(&self) -> impl Iterator<Item = Setting> {
        let given = [
            self.order.map(|_| Setting::ClutterOrder),
            self.cutoff_hz.map(|_| Setting::ClutterCutoff),
            self.step.map(|_| Setting::EnsembleStep),
        ];
        given.into_iter().flatten()
    }

    /// The filter and blocks that they make, if the product has them.
    pub fn ensemble(&self, product: Product) -> Result<Option<Ensemble>> {
        if !product.is_flow() {
            return Ok(None);
        }
        let filter = match (self.kind.unwrap_or(Kind::Auto), self.order) {
            (Kind::None, _) => Filter::None,
            (Kind::Auto, None) => Filter::Auto,
            (Kind::Polynomial, None) => Filter::AutoPolynomial,
            (Kind::Svd, None) => Filter::AutoSvd,
            (Kind::Auto | Kind::Polynomial, Some((degree, None))) => Filter::Polynomial(degree),
            (Kind::Auto | Kind::Polynomial, _) => fail!(
                Size,
                "`clutter_order` has two numbers; expected one, the polynomial's degree. For a band of singular vectors, set `clutter_filter` to 'svd'."
            ),
            (Kind::Svd, Some((count, None))) => Filter::Svd(count),
            (Kind::Svd, Some((low, Some(high)))) => Filter::SvdBand(low, high),
            (Kind::HighPass, _) => match self.cutoff_hz {
                Some(cutoff_hz) => Filter::HighPass(cutoff_hz),
                None => {
                    fail!(MissingField, "`settings` lacks `.clutter_cutoff`, which 'highpass' needs. Add it, in Hz.")
                }
            },
        };
        // A block that is a burst is cut short where a call has only a part of one.
        let length = self.length.filter(|_| self.length != self.burst);
        let ensemble = Ensemble {
            length,
            step: self.step,
            burst: self.burst,
            fires_evenly: self.fires_evenly,
            threshold_db: self.threshold_db,
            ..Ensemble::default()
        }
        .with_filter(filter);
        let frame_rate_hz = self.rate_hz.clone().filter(|_| ensemble.needs_rate(product)).transpose()?;
        Ok(Some(Ensemble { frame_rate_hz, ..ensemble }))
    }
}

fn order(input: &Input) -> Result<Option<(usize, Option<usize>)>> {
    if matches!(input.value, Value::Text(text) if text.eq_ignore_ascii_case("auto")) {
        return Ok(None);
    }
    let values = input.real("one number, [low high] or 'auto'")?.real;
    if values.count() != 2 {
        let meaning = "the polynomial's degree, the singular vectors to remove, or [low high]";
        return Ok(Some((input.whole(0, Ensemble::LONGEST, meaning)?, None)));
    }
    let [low, high] = [0, 1].map(|end| values.at(end));
    if !(low >= 0.0 && low <= Ensemble::LONGEST as f64 && low < high) || low.fract() > 0.0 || high.fract() > 0.0 {
        fail!(
            Value,
            "`clutter_order` is [{} {}]; expected whole numbers with 0 <= low < high, or Inf for high. Singular vectors low + 1 to high are kept.",
            G(low),
            G(high)
        );
    }
    Ok(Some((low as usize, Some(high as usize))))
}

/// Velocity needs a rate, in one form or the other.
pub fn required(settings: &Settings, product: Product) -> Vec<Setting> {
    let lacking = product.is_velocity() && RATES.iter().all(|&setting| !settings.has(setting));
    if lacking { vec![Setting::FrameRate] } else { Vec::new() }
}

fn frame_rate_hz(settings: &Settings, transmits: usize) -> Result<Option<f64>> {
    let [frames, firings] = RATES.map(|setting| settings.read(setting, |input| input.quantity(&Unit::RATE)));
    let (frames, from_firings) = (frames?, firings?.map(|rate| rate / transmits as f64));
    if let (Some(stated), Some(derived)) = (frames, from_firings)
        // A scanner rounds its interval to a microsecond, and its user may not.
        && (stated / derived - 1.0).abs() > 0.01
    {
        fail!(
            Value,
            "`frame_rate` is {}, but `pulse_repetition_frequency` over {transmits} transmits gives {}. Remove one; with pauses between frames, keep `.frame_rate`.",
            G(stated),
            G(derived)
        );
    }
    Ok(frames.or(from_firings))
}
