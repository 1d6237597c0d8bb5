//! Finds the bubbles of a filtered block where its frames lie. None of them leaves a GPU.

use std::ops::Range;

use super::localize::{Spot, localize};
use super::movie::{Movie, parts};
use super::noise::{self, Noise};
use super::placing::{Bubble, Sheet};
use crate::backend::bubbles::{Arranged, Haystack};
use crate::backend::{Block, Localization, Magnitudes, Resources};
use crate::error::Result;
use crate::{interrupt, memory};

/// The parts of a block that a GPU searches side by side.
const PARTS_AT_ONCE: usize = 4;

pub struct Localizer<'a> {
    pub sheet: &'a Sheet,
    pub threshold_db: Option<f64>,
    pub resources: &'a Resources,
}

impl Localizer<'_> {
    /// Adds the bubbles of the `wanted` frames of a block that begins with the frame `first`. That uses its filtered images up.
    pub fn search(
        &self,
        (block, first): (Block, usize),
        wanted: Range<usize>,
        backend: &mut dyn Localization,
        found: &mut Vec<Bubble>,
    ) -> Result<()> {
        let (shape, pool) = (self.sheet.shape(), self.resources.workers.pool());
        let (image_of, frame_of) = (|frame| block.filtered + frame - first, |image| first + image - block.filtered);
        let wanted = image_of(wanted.start)..image_of(wanted.end);
        let searched = |part: &Range<usize>| part.start.max(wanted.start)..part.end.min(wanted.end);
        let all =
            parts(block.count, shape).into_iter().map(|part| block.filtered + part.start..block.filtered + part.end);
        let mut keep = |spot: &Spot| memory::push("bubbles", found, self.sheet.placed(spot));
        for parts in Vec::from_iter(all.filter(|part| !searched(part).is_empty())).chunks(PARTS_AT_ONCE) {
            interrupt::check()?;
            let images = parts[0].start..parts[parts.len() - 1].end;
            match backend.magnitudes(images.clone(), Arranged { shape, order: self.sheet.order.as_deref() })? {
                Magnitudes::OnDevice(mut sieve) => {
                    let factors = noise::on_device(&mut *sieve, (parts, shape), self.threshold_db, pool)?;
                    let haystacks = parts.iter().map(searched).zip(factors);
                    let haystacks = Vec::from_iter(haystacks.map(|(images, factors)| Haystack { images, factors }));
                    let fitted = sieve.bubbles(&haystacks)?;
                    fitted.iter().try_for_each(|(image, own)| keep(&Spot::new(own, frame_of(*image))))?;
                }
                Magnitudes::OnHost(all) => {
                    for (part, own) in parts.iter().map(|part| (part, searched(part))) {
                        let values = self.arranged(&all[part.start - images.start..part.end - images.start])?;
                        let movie = Movie::of_magnitudes(&values, shape, frame_of(part.start));
                        let noise =
                            pool.install(|| Noise::of(&movie, self.threshold_db, self.resources.tuning.simd))?;
                        let values = &values[(own.start - part.start) * movie.pixels()..][..own.len() * movie.pixels()];
                        let movie = Movie::of_magnitudes(values, shape, frame_of(own.start));
                        pool.install(|| localize(&movie, &noise))?.iter().try_for_each(&mut keep)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Joins some images, with their pixels in the sheet's order.
    fn arranged(&self, images: &[&[f32]]) -> Result<Vec<f32>> {
        let mut arranged = memory::reserved("bubbles", images.len() * images[0].len())?;
        for image in images {
            match &self.sheet.order {
                Some(order) => arranged.extend(order.iter().map(|&pixel| image[pixel])),
                None => arranged.extend_from_slice(image),
            }
        }
        Ok(arranged)
    }
}
