//! Refuses a CT that is not in Hounsfield units, or warns where that cannot be told.
//!
//! A head has three materials, and the scale fixes their levels: air at -1000, soft tissue near 0, and bone from 300 to
//! about 3000. Another scale moves one of them. So the materials are found by their part in the image, and their levels
//! are compared with those.

use crate::error::{Result, Warning, fail};
use crate::memory;
use crate::numerics::{greatest, greatest_at, least, ranked, sorted};

/// The most values that a level is taken from.
const SAMPLE: usize = 1_000_000;
const INTERCEPT: &str = "Give DICOM's RescaleIntercept as '`intercept`', often -1024; or 0, if they are HU.";
const REREAD: &str = "Read the CT's own file; or give '`intercept`', 0, if they are HU.";

/// Whether a value is part of the scan. Padding lies far under air, or at the top of 16 bits, where a negative value
/// lands if it is read as unsigned.
pub fn is_scanned(units: f64) -> bool {
    (-1100.0..=32000.0).contains(&units)
}

/// The value that this share of them lie under; NaN for none.
fn level(values: impl Iterator<Item = f64> + Clone, share: f64) -> f64 {
    let stride = values.clone().count().div_ceil(SAMPLE).max(1);
    let values = sorted(values.step_by(stride));
    if values.is_empty() { f64::NAN } else { ranked(&values, share) }
}

struct Ct<'a> {
    units: &'a [f64],
    dims: &'a [usize],
}

pub fn check(units: &[f64], dims: &[usize], has_eight_bits: bool) -> Result<Option<Warning>> {
    memory::expect_room("the check of the CT", units.len() + 16 * units.len().min(SAMPLE))?;
    let ct = Ct { units, dims };
    let count = ct.values().count();
    let share = |is_chosen: &dyn Fn(f64) -> bool| ct.count(is_chosen) as f64 / count as f64;
    // A few values prove nothing, and no other scale has a place for air.
    let are_few = units.iter().filter(|value| !value.is_nan()).count() < 100 && !has_eight_bits;
    if are_few || share(&|value| value < -500.0) >= 0.01 && level(ct.values(), 0.5) < 4000.0 {
        return Ok(None);
    }
    let deviation = ct.noise();
    // Padding lies at the ends of 16 bits, and what lies between them is part of a picture.
    let soft = 240f64.min(75f64.max(40.0 + 8.0 * deviation));
    let is_bright = |&value: &f64| value > soft && (is_scanned(value) || value > 33000.0 && value < 60000.0);
    let (bone, top) = (level(units.iter().copied().filter(is_bright), 0.9), greatest(ct.values()));
    // A window piles values up at its ends, which become the black and the white of the picture.
    let has_black = share(&|value| value.abs() <= 1.0) > 0.01 && level(ct.values(), 0.001) > -50.0;
    let below_top = ct.count(&|value| value > 0.97 * top - 2.0 && value < top);
    let is_piled = ct.count(&|value| value == top) > below_top.max(10).max(count / 1000);
    let bits = [8, 10, 11, 12, 13, 14, 15, 16].into_iter().find(|bits| top == f64::from((1 << bits) - 1));
    let (symptom, mend) = if bone > 3200.0 {
        let mend = format!("If it is a picture, read the CT's own file. {INTERCEPT}");
        (format!("has its densest parts at {bone:.0}, which is over any bone"), mend)
    } else if let Some(tissue) = ct.raised_tissue().filter(|_| bone >= 300.0) {
        (format!("has what seems its soft tissue at {tissue:.0}, as a picture or stored values do"), INTERCEPT.into())
    } else if ct.values().all(|value| value.abs() <= 10.0) && top > 0.0 {
        ("has nothing over 10, like a mask or a scaled picture".into(), REREAD.into())
    } else if let Some(bits) = bits.filter(|_| is_piled || least(ct.values()) == 0.0 && top > 3200.0) {
        (format!("ends at {top}, like a picture of {bits} bits"), REREAD.into())
    } else if has_black && bone > 150.0 && bone < 300.0 {
        (format!("runs from 0 to about {bone:.0}, under any bone, like a picture of 8 bits"), REREAD.into())
    } else {
        let is_padded = || units.iter().any(|&value| value > 32000.0);
        let is_in_doubt = bone < 300.0 || bone.is_nan() && (is_padded() || is_piled && deviation > 0.0);
        let message = format!(
            "`hounsfield` has parts that stand out of the soft tissue, but not at the level of bone. It is taken for \
             Hounsfield units, and may be a picture. {REREAD}"
        );
        return Ok(is_in_doubt.then(|| Warning::new("TUI:assumed", message)));
    };
    fail!(Value, "`hounsfield` {symptom}; expected Hounsfield units, with water at 0. {mend}")
}

impl Ct<'_> {
    fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.units.iter().copied().filter(|&value| is_scanned(value))
    }

    fn count(&self, is_chosen: &dyn Fn(f64) -> bool) -> usize {
        self.values().filter(|&value| is_chosen(value)).count()
    }

    fn stride(&self, axis: usize) -> usize {
        self.dims[..axis].iter().product()
    }

    /// It is measured along the longest axis, between voxels too far apart to have been interpolated from the same ones,
    /// and by a low quantile, which edges do not reach.
    fn noise(&self) -> f64 {
        let axis = greatest_at(self.dims.iter().map(|&size| size as f64)).0;
        let lag = self.dims[axis].div_ceil(32) * self.stride(axis);
        let pairs = self.units.iter().zip(&self.units[lag..]).step_by(self.units.len().div_ceil(SAMPLE));
        let scanned = pairs.filter(|&(&one, &other)| is_scanned(one) && is_scanned(other));
        level(scanned.map(|(one, other)| (one - other).abs()), 0.25) / 0.45
    }

    /// The level of the soft tissue, if that lies over 100. Soft tissue is uniform, so it is a narrow peak at the low end
    /// of all that is bright. A drawn bone makes such a peak too, and is told by where it lies.
    fn raised_tissue(&self) -> Option<f64> {
        let tissue = Some(level(self.values().filter(|&value| value > 100.0), 0.25)).filter(|level| !level.is_nan())?;
        let count =
            |least: f64, most: f64| self.count(&|value| (least * tissue..most * tissue).contains(&value)) as f64;
        let peak = count(0.85, 1.12);
        // Less evidence will do at the level where a scanner stores water.
        let is_stored = (tissue - 1025.0).abs() < 125.0;
        let is_peak = peak > if is_stored { 1.0 } else { 2.0 } * count(0.6, 0.85).max(count(1.12, 1.4));
        // With no bone beside it, only its bulk tells.
        let is_bulk = peak > if is_stored { 0.4 } else { 0.9 } * self.values().count() as f64;
        let is_raised = self.values().all(|value| value > 700.0);
        (is_raised || is_peak && (is_bulk || self.lies_beside_bone(tissue, is_stored))).then_some(tissue)
    }

    /// The first voxel of each line along an axis.
    fn lines(&self, axis: usize) -> impl Iterator<Item = usize> {
        let (stride, length) = (self.stride(axis), self.dims[axis]);
        (0..self.units.len() / length).map(move |line| line % stride + line / stride * stride * length)
    }

    /// Scalp and brain lie beside something denser, and fill the head. Diploe lies only between its tables, and a skull
    /// has darker tissue within it. The lines run along the axis that crosses most layers.
    fn lies_beside_bone(&self, tissue: f64, is_stored: bool) -> bool {
        // 1 and 3 lie between these.
        const DARK: u8 = 0;
        const LEVEL: u8 = 2;
        const DENSER: u8 = 4;
        let edges = [100.0, 0.85 * tissue, 1.12 * tissue, 1.3 * tissue];
        let class = |&value: &f64| edges.iter().filter(|&&edge| value > edge && is_scanned(value)).count() as u8;
        let classes = Vec::from_iter(self.units.iter().map(class));
        let line = |axis: usize, first: usize| {
            Vec::from_iter(classes[first..].iter().copied().step_by(self.stride(axis)).take(self.dims[axis]))
        };
        let crossings = |axis: usize| {
            let of = |line: Vec<u8>| line.windows(2).filter(|pair| (pair[0] == DENSER) != (pair[1] == DENSER)).count();
            self.lines(axis).map(|first| of(line(axis, first))).sum::<usize>() as f64
        };
        let axis = greatest_at((0..self.dims.len()).map(crossings)).0;
        let [mut lines, mut wide, mut level, mut staying, mut beside, mut enclosed] = [0usize; 6];
        for line in self.lines(axis).map(|first| line(axis, first)).filter(|line| line.contains(&DENSER)) {
            let count = |is_chosen: &dyn Fn(usize) -> bool| (0..line.len()).filter(|&k| is_chosen(k)).count();
            let between = |least: u8| {
                let is_marked = |&class: &u8| class >= least;
                line.iter().position(is_marked).unwrap_or(0)..=line.iter().rposition(is_marked).unwrap_or(0)
            };
            // The slope of a blurred edge passes this level too, but does not stay there.
            let stays = |k: usize| line[k] == LEVEL && line[(k + 1).min(line.len() - 1)] == LEVEL;
            let (in_bone, in_head) = (between(DENSER), between(LEVEL));
            lines += 1;
            // Under a thin scalp, the brain is told from diploe by its width, on the lines that do not graze the skull.
            wide += usize::from(count(&stays) > 3 * count(&|k| line[k] == DENSER));
            level += count(&|k| line[k] == LEVEL);
            staying += count(&stays);
            beside += count(&|k| stays(k) && !in_bone.contains(&k));
            enclosed += count(&|k| line[k] == DARK && in_head.contains(&k));
        }
        let is_crossed = is_stored || 2 * level > classes.iter().filter(|&&class| class == LEVEL).count();
        staying > enclosed.max(3 * lines) && is_crossed && (10 * beside > staying || 4 * wide > lines)
    }
}
