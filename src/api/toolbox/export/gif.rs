//! Writes an animated GIF. It goes through the frames twice: for their scale, and to paint them.

use std::path::Path;

use crate::api::arguments::Arguments;
use crate::api::output::{Output, Reply};
use crate::api::task::{Run, Step, Task, Wanted};
use crate::api::toolbox::show::{colours, through};
use crate::backend::SharedResources;
use crate::error::{G, Result, Warning, fail};
use crate::io::Passing;
use crate::io::gif::{Animation, FASTEST_RATE};
use crate::memory;
use crate::model::{Array, Unit};
use crate::picture::{self, Painter, Quantity, Ranges, Through, usual_planes};
use crate::pixels::{Places, Space};

pub struct Writer {
    painter: Painter,
    quantity: Quantity,
    frames: usize,
    /// The frames that are played, and their rate.
    played: (Vec<usize>, f64),
    /// The parts that it has taken.
    taken: usize,
    peak: Option<f64>,
    largest: f64,
    /// Each voxel's largest magnitude, if the slice goes through the brightest.
    brightest: Option<Vec<f64>>,
    passing: Option<Passing>,
    warning: Option<Warning>,
}

fn frame(index: usize) -> Wanted {
    Wanted { pixels: None, frames: index..index + 1 }
}

fn no_such<T>() -> Result<T> {
    fail!(Value, "The image is complex or negative, so it is no power or velocity. Check '`quantity`'.")
}

impl Writer {
    pub fn new(
        arguments: &Arguments,
        file: &Path,
        places: Places,
        run: &Run,
        frames: usize,
        rate: Option<f64>,
    ) -> Result<(Self, Wanted)> {
        let quantities = [("echo", Quantity::Echo), ("power", Quantity::Power), ("velocity", Quantity::Velocity)];
        let quantity = arguments.read("quantity", |input| input.choice(&quantities))?.unwrap_or(Quantity::Echo);
        if run.is_complex && quantity != Quantity::Echo {
            return no_such();
        }
        let (range_db, peak) =
            (arguments.quantity("dynamic_range", &Unit::DECIBELS)?, arguments.quantity("peak", &Unit::POSITIVE)?);
        let (echo_db, power_db, colours) = (range_db.unwrap_or(60.0), range_db.unwrap_or(30.0), colours(arguments)?);
        let ranges = Ranges {
            echo_db,
            power_db,
            peak: 1.0,
            strongest: 1.0,
            fastest_m_s: 1.0,
            is_map: false,
            top_db: 0.0,
            colours,
        };
        let space = Space::new(places)?;
        let along = arguments.read("along", |input| {
            let given = input.text(|| "Give an axis.".into())?;
            match ["x", "y", "z"].iter().position(|axis| axis.eq_ignore_ascii_case(given)) {
                Some(axis) => Ok(axis),
                None => fail!(Value, "`along` is '{}'; expected an axis: x, y, z.", crate::error::shortened(given)),
            }
        })?;
        if space.slice_m().is_some() && along.is_some_and(|along| along != 1) {
            fail!(Value, "`along` is not 'y', but `medium_y` gives one slice, which is seen along y. Leave it out.");
        }
        let through = through(arguments, Through::Projection)?;
        let painter = Painter::new(&space, quantity, ranges, along.unwrap_or(usual_planes(&space)[0]), through)?;
        let zeros = || memory::filled("the work on a frame", space.places.count(), 0.0);
        let brightest = (through == Through::Brightest).then(zeros).transpose()?;

        let rate = rate.unwrap_or(10.0);
        let played = picture::played(frames, rate, FASTEST_RATE);
        let warning = (played.0.len() < frames).then(|| {
            let message = format!(
                "A GIF shows 50 frames a second at most, so to keep the speed of {} it has {} of the {frames} frames. To see \
                 them all in slow motion, give a '`.frame_rate`' of 50 or less.",
                G(rate),
                played.0.len()
            );
            Warning::new("TUI:framesSkipped", message)
        });
        let passing = Some(Passing::beside(file, ".gif")?);
        Ok((
            Self { painter, quantity, frames, played, taken: 0, peak, largest: 0.0, brightest, passing, warning },
            frame(0),
        ))
    }

    fn scale_by(&mut self, values: &[f64]) -> Result<()> {
        match (values.iter().any(|&value| value < 0.0), self.quantity) {
            (true, Quantity::Echo) => fail!(
                Value,
                "The image has negative values; expected an envelope or a complex image. For a velocity, give the '`quantity`' 'velocity'."
            ),
            (true, Quantity::Power) => return no_such(),
            _ => {}
        }
        let magnitudes = values.iter().map(|value| value.abs());
        self.largest = magnitudes.clone().filter(|value| value.is_finite()).fold(self.largest, f64::max);
        self.brightest.iter_mut().flatten().zip(magnitudes).for_each(|(most, value)| *most = most.max(value));
        if self.taken + 1 == self.frames {
            let (peak, ranges) =
                (self.peak.unwrap_or(if self.largest > 0.0 { self.largest } else { 1.0 }), &mut self.painter.ranges);
            (ranges.peak, ranges.strongest, ranges.fastest_m_s) = (peak, peak, peak);
            self.brightest.take().map_or(Ok(()), |magnitudes| self.painter.aim(magnitudes))?;
        }
        Ok(())
    }

    fn append(&self, index: usize, values: Vec<f64>) -> Result<()> {
        let (pixels, palette) = self.painter.paint(values)?;
        let animation = Animation {
            width: self.painter.columns.len() as u16,
            height: self.painter.rows.len() as u16,
            palette: palette[..].try_into().expect("there are 256 colours"),
            rate: self.played.1,
            frames: self.played.0.len(),
        };
        self.passing.iter().try_for_each(|passing| passing.write(|file| animation.append(file, index, &pixels)))
    }
}

impl Task for Writer {
    fn take(&mut self, part: &Array, _: &SharedResources) -> Result<Step> {
        let values =
            memory::collected("the work on a frame", (0..part.real.count()).map(|pixel| part.magnitude(pixel)))?;
        match self.taken.checked_sub(self.frames) {
            None => self.scale_by(&values)?,
            Some(index) => self.append(index, values)?,
        }
        self.taken += 1;
        let next =
            self.taken.checked_sub(self.frames).map_or(Some(self.taken), |index| self.played.0.get(index).copied());
        if let Some(next) = next {
            return Ok(Step::Wants(frame(next)));
        }
        self.passing.take().map_or(Ok(()), Passing::finish)?;
        Ok(Step::Gives(Reply::new(Output::Empty, self.warning.take())))
    }
}
