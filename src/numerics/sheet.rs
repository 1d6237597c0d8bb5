//! Values over x and y: a bone's face in a volume, and what goes with it.

use nalgebra::SVector;

use super::curve::Curve;

/// The sections that are worked out side by side.
const SECTIONS: usize = 8;

/// The tensor product of not-a-knot splines, which goes on along its tangents. With one row it is the same at every y.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    y: Vec<f64>,
    rows: Vec<Curve>,
}

impl Sheet {
    /// The sheet through the points whose `z` is not NaN, if there is one. `z` is `[y][x]`; one row needs no `y`.
    pub fn through(x: &[f64], y: &[f64], z: &[f64]) -> Option<Self> {
        let row = |(k, z)| Some((y.get(k).copied().unwrap_or(0.0), Curve::through(x, z)?));
        let (y, rows): (Vec<f64>, Vec<Curve>) = z.chunks(x.len().max(1)).enumerate().filter_map(row).unzip();
        (!rows.is_empty()).then_some(Self { y, rows })
    }

    /// The same sheet, `depth` deeper.
    pub fn lowered(&self, depth: f64) -> Self {
        Self { y: self.y.clone(), rows: self.rows.iter().map(|row| row.lowered(depth)).collect() }
    }

    /// The first row, which in a plane is the only one.
    pub fn profile(&self) -> &Curve {
        &self.rows[0]
    }

    /// Its depths at every pair of an `x` and a `y`, as `[y][x]`.
    pub fn on(&self, x: &[f64], y: &[f64]) -> Vec<f64> {
        let mut depths = vec![0.0; x.len() * y.len()];
        for (first, run) in (0..).step_by(SECTIONS).zip(x.chunks(SECTIONS)) {
            let across =
                |row: &Curve| SVector::<f64, SECTIONS>::from_fn(|k, _| run.get(k).map_or(0.0, |&x| row.at(x)[0]));
            let sections = Curve::through_all(self.y.clone(), self.rows.iter().map(across).collect(), SVector::zeros());
            for (depths, &y) in depths.chunks_mut(x.len()).zip(y) {
                depths[first..].iter_mut().zip(&sections.at(y)[0]).for_each(|(depth, own)| *depth = *own);
            }
        }
        depths
    }
}

/// The two points of an increasing axis around `at`, each with its share. Past an end, that end has it all.
pub fn between(axis: &[f64], at: f64) -> [(usize, f64); 2] {
    let next = axis.partition_point(|&point| point <= at);
    let (before, after) = (next.saturating_sub(1), next.min(axis.len().saturating_sub(1)));
    let share = if before == after { 0.0 } else { (at - axis[before]) / (axis[after] - axis[before]) };
    [(before, 1.0 - share), (after, share)]
}

/// Interpolates linearly in `value`, which takes an index into `[y][x]`. It is flat past the ends, and with no `y`.
pub fn bilinear([x, y]: [&[f64]; 2], value: impl Fn(usize) -> f64, at: [f64; 2]) -> f64 {
    blend([between(x, at[0]), between(y, at[1])], x.len(), value)
}

/// The same at every pair of some other x and y, with x fastest.
pub fn resampled([x, y]: [&[f64]; 2], values: &[f64], [to_x, to_y]: [&[f64]; 2]) -> Vec<f64> {
    let (columns, mut all) = (Vec::from_iter(to_x.iter().map(|&at| between(x, at))), Vec::new());
    for rows in to_y.iter().map(|&at| between(y, at)) {
        all.extend(columns.iter().map(|&columns| blend([columns, rows], x.len(), |k| values[k])));
    }
    all
}

#[inline]
fn blend([columns, rows]: [[(usize, f64); 2]; 2], width: usize, value: impl Fn(usize) -> f64) -> f64 {
    let along = |row: usize| columns.iter().map(|&(column, share)| share * value(row * width + column)).sum::<f64>();
    rows.iter().map(|&(row, share)| share * along(row)).sum()
}

/// Every pair of an `x` and a `y`, with x fastest. No `y` stands for 0.
pub fn pairs<'a>(x: &'a [f64], y: &'a [f64]) -> impl Iterator<Item = [f64; 2]> + Clone + 'a {
    let y = if y.is_empty() { &[0.0] } else { y };
    y.iter().flat_map(move |&y| x.iter().map(move |&x| [x, y]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sheet_gives_back_a_bicubic_and_skips_nan() {
        let exact = |[x, y]: [f64; 2]| 1.0 + x * y - 0.3 * x.powi(3) + 0.2 * (x * y).powi(2) + 0.1 * y.powi(3);
        let (x, y) = ([-1.0, -0.4, 0.1, 0.5, 1.2], [0.0, 0.3, 0.5, 1.1, 1.5]);
        let mut z: Vec<f64> = pairs(&x, &y).map(exact).collect();
        z[7] = f64::NAN;
        z[15..20].fill(f64::NAN);
        let (wanted_x, wanted_y) = ([-0.7, 0.1, 0.9], [0.2, 1.3]);
        let found = Sheet::through(&x, &y, &z).unwrap().on(&wanted_x, &wanted_y);
        assert!(pairs(&wanted_x, &wanted_y).zip(found).all(|(point, z)| (z - exact(point)).abs() < 1e-12));
    }

    #[test]
    fn one_row_is_the_same_at_every_y() {
        assert_eq!(Sheet::through(&[0.0, 1.0], &[], &[2.0, 4.0]).unwrap().on(&[0.5], &[-3.0, 7.0]), [3.0, 3.0]);
        assert_eq!(bilinear([&[0.0, 1.0], &[]], |k| [2.0, 4.0][k], [0.5, 9.0]), 3.0);
    }
}
