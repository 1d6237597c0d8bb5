//! Finds the brightest smooth ridge across a search's picture, by dynamic programming.

use std::ops::Range;

use super::picture::{Picture, brightest, greater};

/// A ridge moves at most this many rows from one column to the next.
const STEP: usize = 2;
const MOVES: usize = 2 * STEP + 1;
/// What a ridge pays per squared row of movement. Its best pixel earns 1.
const STIFFNESS: f32 = 0.04;
/// The rows on each side of a ridge that give its background: past its own width, but still nearby.
const SURROUNDINGS: std::ops::RangeInclusive<usize> = 6..=13;

/// A ridge in one column.
#[derive(Clone, Copy, Debug)]
pub struct RidgePoint {
    /// The peak's row, with its fraction.
    pub row: f32,
    /// The envelope there; 0 if the ridge has no peak in this column.
    pub strength: f32,
    /// The variance of the Gaussian that fits the peak, in rows squared.
    pub variance: f32,
    /// The envelope's typical level above the ridge and below it; infinite at the picture's edge.
    pub background: [f32; 2],
}

/// What the peak at each row of a column counts for, from 0 to 1. It lowers values that start at 1.
pub trait Shares: Fn(usize, &mut [f32]) + Sync {}
impl<F: Fn(usize, &mut [f32]) + Sync> Shares for F {}

/// Fills in the share of each row of a column that is a peak within `rows`, and 0 elsewhere.
pub fn peaks(picture: &Picture, index: usize, rows: Range<usize>, shares: &impl Shares, peaks: &mut [f32]) {
    let column = picture.column(index);
    peaks.fill(0.0);
    for (((peak, here), above), below) in peaks[rows.clone()]
        .iter_mut()
        .zip(&column[rows.start..])
        .zip(&column[rows.start - 1..])
        .zip(&column[rows.start + 1..])
    {
        *peak = if (here > above) & (here >= below) { 1.0 } else { 0.0 };
    }
    shares(index, peaks);
}

/// `rows` gives those of each column that the ridge may lie in, which leave out the first and the last.
/// The loops over rows have no branches, since a frame waits for them.
pub fn trace(picture: &Picture, rows: &[Range<usize>], shares: &impl Shares) -> Vec<RidgePoint> {
    let (count, height) = (picture.columns(), picture.rows() + 2 * STEP);
    // Only a peak and its two neighbours have any merit, so the flank of a brighter echo has none. The root keeps a
    // wire, which is bright in a few columns, from outweighing a surface.
    let (mut totals, mut counted) = (vec![0.0f32; count * height], vec![0.0; count * picture.rows()]);
    let columns = totals.chunks_mut(height).zip(counted.chunks_mut(picture.rows())).collect();
    let bests = picture.each(columns, 2, |(index, (merits, counted))| {
        peaks(picture, index, rows[index].clone(), shares, counted);
        let near = counted.iter().zip(&counted[1..]).zip(&counted[2..]);
        for ((merit, value), ((&above, &here), &below)) in
            merits[STEP + 1..].iter_mut().zip(&picture.column(index)[1..]).zip(near)
        {
            *merit = (value * greater(greater(above, here), below)).sqrt();
        }
        brightest(merits) as f32
    });
    let best = brightest(&bests) as f32;
    let rows = if picture.grid.is_area() {
        across_area(&mut totals, picture, best)
    } else {
        along_line(&mut totals, picture, best)
    };
    let point = |(index, row): (usize, usize)| {
        let peak = (row.saturating_sub(1)..picture.rows().min(row + 2))
            .find(|&near| counted[index * picture.rows() + near] > 0.0);
        measure(picture.column(index), row, peak)
    };
    picture.each(rows, 1, point)
}

/// Gives each row of `here` the best that a ridge can bring to it from the column `before`. Both have `STEP` more rows
/// at each end. `tolls` are the costs of the moves, from `-STEP` on.
#[inline(always)]
fn advance(before: &[f32], here: &mut [f32], tolls: [f32; MOVES]) {
    // A band's margins alone have more rows than this.
    const LANES: usize = 16;
    let last = here.len() - 2 * STEP - LANES;
    for first in (0..last + LANES).step_by(LANES) {
        let (first, mut most) = (first.min(last), [f32::NEG_INFINITY; LANES]);
        let from = &before[first..][..LANES + 2 * STEP];
        for (step, toll) in tolls.iter().enumerate() {
            for lane in 0..LANES {
                most[lane] = greater(from[lane + step] - toll, most[lane]);
            }
        }
        here[STEP + first..][..LANES].copy_from_slice(&most);
    }
}

/// The cost of each move, where a move by one row costs `unit`.
fn tolls(unit: f32) -> [f32; MOVES] {
    std::array::from_fn(|step| unit * step.abs_diff(STEP).pow(2) as f32)
}

/// The row of the best ridge in each column, from their merits, of which `best` is the greatest.
fn along_line(totals: &mut [f32], picture: &Picture, best: f32) -> Vec<usize> {
    let height = picture.rows() + 2 * STEP;
    let (tolls, mut brought) = (tolls(best * STIFFNESS), vec![0.0; height]);
    for index in 1..picture.columns() {
        let (before, here) = totals[(index - 1) * height..][..2 * height].split_at_mut(height);
        advance(before, &mut brought, tolls);
        here.iter_mut().zip(&brought).for_each(|(total, brought)| *total += brought);
    }
    let (mut ridge, mut reachable) = (Vec::<usize>::with_capacity(picture.columns()), 0..picture.rows());
    for totals in totals.chunks(height).rev() {
        let earned = |row: usize| totals[STEP + row] - ridge.last().map_or(0.0, |next| tolls[row + STEP - next]);
        let row =
            reachable.clone().fold(reachable.start, |best, row| if earned(row) > earned(best) { row } else { best });
        ridge.push(row);
        reachable = row.saturating_sub(STEP)..picture.rows().min(row + STEP + 1);
    }
    ridge.reverse();
    ridge
}

/// The same over an area, where no search is both exact and quick. Each voxel first takes the mean merit of the best ridge
/// through it along x. Those merits then go the same way along y, and each column takes its best.
fn across_area(totals: &mut [f32], picture: &Picture, best: f32) -> Vec<usize> {
    let ([width, slices], height) = (picture.grid.counts(), picture.rows() + 2 * STEP);
    // Columns are twice as far apart as a line's, and a ridge takes two steps from one to the next.
    let tolls = tolls(best * STIFFNESS / 2.0);
    for is_along_x in [true, false] {
        let mut lines = Vec::from_iter((0..if is_along_x { slices } else { width }).map(|_| Vec::new()));
        for (index, column) in totals.chunks_mut(height).enumerate() {
            lines[if is_along_x { index / width } else { index % width }].push(column);
        }
        picture.each(lines, 2, |(_, mut line)| {
            picture.resources.tuning.simd.run(
                #[inline(always)]
                || through_each(&mut line, tolls),
            )
        });
    }
    let best_row = |(_, totals): (usize, &[f32])| {
        let totals = &totals[STEP..][..picture.rows()];
        let most = brightest(totals) as f32;
        totals.iter().position(|&total| total == most).unwrap_or(0)
    };
    picture.each(totals.chunks(height).collect(), 1, best_row)
}

/// Gives each voxel of a line of columns the mean merit of the best ridge through it.
#[inline(always)]
fn through_each(line: &mut [&mut [f32]], tolls: [f32; MOVES]) {
    let (count, height) = (line.len(), line[0].len());
    // What comes to each column from before it, and from after it.
    let mut brought = vec![0.0; count * height];
    for backwards in [false, true] {
        let (mut carried, mut halfway) = (vec![0.0; height], vec![0.0; height]);
        for k in (0..count).map(|k| if backwards { count - 1 - k } else { k }) {
            for ((all, carried), own) in brought[k * height..].iter_mut().zip(&mut carried).zip(&*line[k]) {
                *all += *carried;
                *carried += own;
            }
            advance(&carried, &mut halfway, tolls);
            advance(&halfway, &mut carried, tolls);
        }
    }
    for (column, brought) in line.iter_mut().zip(brought.chunks(height)) {
        column.iter_mut().zip(brought).for_each(|(own, all)| *own = (*own + all) / count as f32);
    }
}

fn measure(column: &[f32], row: usize, peak: Option<usize>) -> RidgePoint {
    let side = |sign: isize| {
        let near = SURROUNDINGS.filter_map(|distance| column.get(row.wrapping_add_signed(sign * distance as isize)));
        let (sum, count) = near.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        if count >= 4.0 { sum / count } else { f32::INFINITY }
    };
    let mut point = RidgePoint { row: row as f32, strength: 0.0, variance: 0.0, background: [-1, 1].map(side) };
    if let Some(peak) = peak {
        // An echo's envelope is nearly Gaussian, so its logarithm is nearly a parabola.
        let [above, below] = [peak - 1, peak + 1].map(|near| (column[near] / column[peak]).clamp(1e-6, 1.0).ln());
        point.variance = -1.0 / (above + below).min(-1e-12);
        point.row = peak as f32 + 0.5 * (below - above) * point.variance;
        point.strength = column[peak];
    }
    point
}
