//! Filters an image along each of its axes. A 0 lies outside the beam, and no filter reaches across one.

use rayon::prelude::*;

use crate::backend::Simd;
use crate::backend::noise::{BEYOND_END, MEDIAN_REACH as REACH};
use crate::error::Result;
use crate::memory;
use crate::numerics::series::strips;

const WINDOW: usize = 2 * REACH + 1;
/// About this many pixels are filtered at a time, and the medians of so many places side by side.
const TOGETHER: usize = 8192;
const LANES: usize = 16;

/// Changes all lines along one axis after another. `change` is given some that follow one another, and their length.
pub fn along_each_axis(
    levels: &mut [f32],
    shape: [usize; 3],
    change: impl Fn(&mut [f32], usize) -> Result<()> + Sync,
) -> Result<()> {
    let mut stride = 1;
    for length in shape.into_iter().filter(|&length| length > 1) {
        let count = TOGETHER.div_ceil(length).max(LANES);
        let of_strip = |mut rows: Vec<&mut [f32]>| {
            let mut lines = memory::filled("the noise", length * rows[0].len(), 0.0)?;
            for (at, row) in rows.iter().enumerate() {
                lines.chunks_exact_mut(length).zip(&**row).for_each(|(line, &level)| line[at] = level);
            }
            change(&mut lines, length)?;
            for (at, row) in rows.iter_mut().enumerate() {
                row.iter_mut().zip(lines.chunks_exact(length)).for_each(|(level, line)| *level = line[at]);
            }
            Ok(())
        };
        if stride == 1 {
            levels.par_chunks_mut(count * length).try_for_each(|lines| change(lines, length))?;
        } else {
            memory::expect_room("the noise", levels.len() / count.min(stride) * 2 * size_of::<&[f32]>())?;
            let slices = levels.par_chunks_mut(stride * length);
            slices.try_for_each(|slice| strips(slice, stride, count).into_par_iter().try_for_each(of_strip))?;
        }
        stride *= length;
    }
    Ok(())
}

/// The stretches of some lines that lie inside the beam.
pub fn stretches(lines: &mut [f32], length: usize) -> impl Iterator<Item = &mut [f32]> {
    lines.chunks_mut(length).flat_map(|line| line.split_mut(|&level| level == 0.0)).filter(|own| !own.is_empty())
}

/// The running median of each stretch.
pub fn medians(lines: &mut [f32], length: usize, simd: Simd) -> Result<()> {
    // An end's own value goes on beyond it if that is higher, which keeps a slope right up to its top.
    let beyond = |end: f32, inside: &[f32]| {
        let mut bits = [0; WINDOW];
        // Levels are in the order of their bits.
        bits.iter_mut().zip(inside).for_each(|(bits, level)| *bits = level.to_bits());
        end.max(f32::from_bits(
            *bits[..inside.len()].select_nth_unstable((BEYOND_END * inside.len() as f32) as usize).1,
        ))
    };
    // The stretches are joined, each between what lies beyond its ends.
    let count: usize = stretches(lines, length).map(|own| own.len() + 2 * REACH).sum();
    let each = count.div_ceil(LANES);
    let mut joined = memory::reserved("the noise", each * LANES + 2 * REACH)?;
    for own in stretches(lines, length) {
        let (last, near) = (own.len() - 1, own.len().min(WINDOW));
        joined.extend([beyond(own[0], &own[..near]); REACH]);
        joined.extend_from_slice(own);
        joined.extend([beyond(own[last], &own[last + 1 - near..]); REACH]);
    }
    joined.resize(each * LANES + 2 * REACH, 0.0);
    let mut side_by_side = memory::filled("the noise", each + 2 * REACH, [0.0; LANES])?;
    for lane in 0..LANES {
        side_by_side.iter_mut().zip(&joined[lane * each..]).for_each(|(lanes, &level)| lanes[lane] = level);
    }
    simd.run(
        #[inline(always)]
        || slide(&mut side_by_side),
    );
    for lane in 0..LANES {
        joined[lane * each..][..each].iter_mut().zip(&side_by_side).for_each(|(level, lanes)| *level = lanes[lane]);
    }
    let mut start = 0;
    for own in stretches(lines, length) {
        own.copy_from_slice(&joined[start..][..own.len()]);
        start += own.len() + 2 * REACH;
    }
    Ok(())
}

/// Gives each place the median of the window that begins there, if that is whole.
#[inline(always)]
fn slide(values: &mut [[f32; LANES]]) {
    // The window is kept sorted, over a value that never leaves.
    let (mut window, mut leaves) = ([[0.0; LANES]; WINDOW + 1], [0.0; LANES]);
    window[WINDOW] = [f32::INFINITY; LANES];
    for last in 0..values.len() {
        // One value leaves and one enters with no branch, since noise would defeat its prediction.
        let (enters, mut under) = (values[last], [0.0; LANES]);
        for rank in 0..WINDOW {
            let (mut own, next) = (window[rank], window[rank + 1]);
            for lane in 0..LANES {
                let rest = if own[lane] < leaves[lane] { own[lane] } else { next[lane] };
                let lesser = if enters[lane] < rest { enters[lane] } else { rest };
                (own[lane], under[lane]) = (if lesser > under[lane] { lesser } else { under[lane] }, rest);
            }
            window[rank] = own;
        }
        if let Some(first) = last.checked_sub(2 * REACH) {
            leaves = std::mem::replace(&mut values[first], window[REACH]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stretch_has_its_own_running_median_with_any_instructions() {
        let level = |k: usize| if k.is_multiple_of(61) || k % 97 == 2 { 0.0 } else { 1.0 + (k * k % 83) as f32 };
        let (given, sorted) = (Vec::from_iter((0..700).map(level)), |own: &[f32]| {
            crate::numerics::sorted(own.iter().map(|&own| own.into()))
        });
        let mut wanted = given.clone();
        for own in stretches(&mut wanted, 70) {
            let (last, near) = (own.len() - 1, own.len().min(WINDOW));
            let beyond =
                |end: usize, first: usize| [own[end].max(sorted(&own[first..][..near])[near * 3 / 5] as f32); REACH];
            let whole = [&beyond(0, 0), &*own, &beyond(last, last + 1 - near)].concat();
            own.iter_mut().zip(whole.windows(WINDOW)).for_each(|(own, window)| *own = sorted(window)[REACH] as f32);
        }
        for simd in [Simd::Portable, Simd::Avx2, Simd::Avx512] {
            let mut found = given.clone();
            medians(&mut found, 70, simd).unwrap();
            assert_eq!(found, wanted);
        }
    }
}
