//! Reflects a Hermitian matrix into a tridiagonal one, and vectors of that back.
//!
//! A GPU waits for this in every SVD filter. With real and imaginary parts apart, and one pass over the matrix for each
//! reflection, it takes a fraction of the time that faer does at a few hundred rows.

use num_complex::Complex64;
use pulp::{Arch, Simd, WithSimd};

const LANES: usize = 8;
/// A column whose squared norm is under this is taken for 0. The matrix's norm is 1 at most.
const NOTHING: f64 = 1e-200;
/// Vectors that stay in the cache while the reflections go by.
const GROUP: usize = 16;

/// Some rows of a column.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Rows {
    re: [f64; LANES],
    im: [f64; LANES],
}

/// Adds two products, each fused. Every set of instructions gives the same bits.
#[inline(always)]
fn add_two<S: Simd>(simd: S, sums: &mut [f64; LANES], first: [&[f64; LANES]; 2], second: [&[f64; LANES]; 2]) {
    let vector = |values: &[f64; LANES], k: usize| S::as_simd_f64s(values).0[k];
    for (k, sum) in S::as_mut_simd_f64s(sums).0.iter_mut().enumerate() {
        *sum = simd.mul_add_f64s(vector(first[0], k), vector(first[1], k), *sum);
        *sum = simd.mul_add_f64s(vector(second[0], k), vector(second[1], k), *sum);
    }
}

impl Rows {
    /// Adds `other` times a factor.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, other: &Self, factor: Complex64) {
        let [re, im, minus_im] = [factor.re, factor.im, -factor.im].map(|part| [part; LANES]);
        add_two(simd, &mut self.re, [&other.re, &re], [&other.im, &minus_im]);
        add_two(simd, &mut self.im, [&other.im, &re], [&other.re, &im]);
    }

    /// Adds the conjugate of `left` times `right`, row by row.
    #[inline(always)]
    fn add_products<S: Simd>(&mut self, simd: S, left: &Self, right: &Self) {
        let mut minus_im = [0.0; LANES];
        for (minus, &im) in S::as_mut_simd_f64s(&mut minus_im).0.iter_mut().zip(S::as_simd_f64s(&left.im).0) {
            *minus = simd.neg_f64s(im);
        }
        add_two(simd, &mut self.re, [&left.re, &right.re], [&left.im, &right.im]);
        add_two(simd, &mut self.im, [&left.re, &right.im], [&minus_im, &right.re]);
    }

    /// Sets the rows before `first` to 0.
    #[inline(always)]
    fn clear_before<S: Simd>(&mut self, simd: S, first: usize) {
        const STEP: [f64; 2 * LANES] = [0., 0., 0., 0., 0., 0., 0., 0., 1., 1., 1., 1., 1., 1., 1., 1.];
        let kept = S::as_simd_f64s(&STEP[LANES - first..][..LANES]).0;
        for part in [&mut self.re, &mut self.im] {
            for (part, &kept) in S::as_mut_simd_f64s(part).0.iter_mut().zip(kept) {
                *part = simd.mul_f64s(*part, kept);
            }
        }
    }

    #[inline(always)]
    fn total(&self) -> Complex64 {
        let sum = |[a, b, c, d, e, f, g, h]: [f64; LANES]| ((a + e) + (c + g)) + ((b + f) + (d + h));
        Complex64::new(sum(self.re), sum(self.im))
    }
}

#[inline(always)]
fn at(column: &[Rows], row: usize) -> Complex64 {
    Complex64::new(column[row / LANES].re[row % LANES], column[row / LANES].im[row % LANES])
}

#[inline(always)]
fn set(column: &mut [Rows], row: usize, value: Complex64) {
    (column[row / LANES].re[row % LANES], column[row / LANES].im[row % LANES]) = (value.re, value.im);
}

#[inline(always)]
fn dot<S: Simd>(simd: S, left: &[Rows], right: &[Rows]) -> Complex64 {
    let mut sums = Rows::default();
    for (left, right) in left.iter().zip(right) {
        sums.add_products(simd, left, right);
    }
    sums.total()
}

#[inline(always)]
fn add<S: Simd>(simd: S, to: &mut [Rows], from: &[Rows], factor: Complex64) {
    for (to, from) in to.iter_mut().zip(from) {
        to.add(simd, from, factor);
    }
}

/// A matrix as `H T H'`, where `T` is tridiagonal and `H` a product of reflections `I - v v'`.
pub struct Reflected {
    pub diagonal: Vec<f64>,
    /// The entry under the diagonal in each column but the last.
    pub below: Vec<Complex64>,
    /// Each column holds its `v`, which is 0 down to the diagonal.
    columns: Vec<Rows>,
}

impl Reflected {
    /// `entry` takes a row and a column, and is asked for the lower triangle alone.
    pub fn of(size: usize, entry: impl Fn(usize, usize) -> Complex64) -> Self {
        let height = size.div_ceil(LANES);
        let mut columns = vec![Rows::default(); size * height];
        for (index, column) in columns.chunks_mut(height).enumerate() {
            (index + 1..size).for_each(|row| set(column, row, entry(row, index)));
        }
        let mut reflected = Self { diagonal: (0..size).map(|k| entry(k, k).re).collect(), below: Vec::new(), columns };
        Arch::new().dispatch(Reducing(&mut reflected));
        reflected
    }

    /// A reflection takes `u w' + w u'` from the rest of the matrix. That is put off until the next one reads it.
    #[inline(always)]
    fn reduce<S: Simd>(&mut self, simd: S) {
        let (size, height) = (self.diagonal.len(), self.diagonal.len().div_ceil(LANES));
        let [mut u, mut w, mut product, mut upper] = [(); 4].map(|()| vec![Rows::default(); height]);
        for step in 0..size {
            let (v, rest) = self.columns[step * height..].split_at_mut(height);
            let due = |column: usize| [-at(&w, column).conj(), -at(&u, column).conj()];
            self.diagonal[step] -= 2.0 * (at(&u, step) * at(&w, step).conj()).re;
            if step + 1 == size {
                break;
            }
            let top = (step + 1) / LANES;
            add(simd, &mut v[top..], &u[top..], due(step)[0]);
            add(simd, &mut v[top..], &w[top..], due(step)[1]);
            v[top].clear_before(simd, (step + 1) % LANES);
            self.below.push(make_reflection(simd, &mut v[top..], (step + 1) % LANES));

            // The matrix times `v` comes from the lower triangle, and from the upper one with the diagonal.
            product.fill(Rows::default());
            upper.fill(Rows::default());
            for (index, column) in (step + 1..).zip(rest.chunks_exact_mut(height)) {
                let ([of_u, of_w], own, first) = (due(index), at(v, index), index / LANES);
                let mut across = Rows::default();
                let vectors = u[first..].iter().zip(&w[first..]).zip(&v[first..]);
                let mut cleared = index % LANES + 1;
                for ((entries, product), ((u, w), v)) in
                    column[first..].iter_mut().zip(&mut product[first..]).zip(vectors)
                {
                    let mut rows = *entries;
                    rows.add(simd, u, of_u);
                    rows.add(simd, w, of_w);
                    if cleared > 0 {
                        rows.clear_before(simd, std::mem::take(&mut cleared));
                    }
                    *entries = rows;
                    product.add(simd, &rows, own);
                    across.add_products(simd, &rows, v);
                }
                self.diagonal[index] += 2.0 * (at(&u, index) * of_u).re;
                set(&mut upper, index, across.total() + own * self.diagonal[index]);
            }
            add(simd, &mut product, &upper, Complex64::ONE);
            let along = dot(simd, v, &product).re;
            add(simd, &mut product, v, (-0.5 * along).into());
            u.copy_from_slice(v);
            std::mem::swap(&mut w, &mut product);
        }
    }

    /// Turns vectors of the tridiagonal matrix into those of the first.
    pub fn restore(&self, vectors: &mut [Vec<Complex64>]) {
        let (size, height) = (self.diagonal.len(), self.diagonal.len().div_ceil(LANES));
        let mut held = vec![Rows::default(); GROUP * height];
        for group in vectors.chunks_mut(GROUP) {
            for (held, vector) in held.chunks_mut(height).zip(&*group) {
                (0..size).for_each(|row| set(held, row, vector[row]));
            }
            Arch::new().dispatch(Restoring(self, &mut held[..group.len() * height]));
            for (held, vector) in held.chunks(height).zip(group) {
                (0..size).for_each(|row| vector[row] = at(held, row));
            }
        }
    }
}

struct Reducing<'a>(&'a mut Reflected);

impl WithSimd for Reducing<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.0.reduce(simd);
    }
}

/// The reflections, and some columns that they are to turn.
struct Restoring<'a>(&'a Reflected, &'a mut [Rows]);

impl WithSimd for Restoring<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (Self(Reflected { diagonal, columns, .. }, held), mut parts) = (self, [Complex64::ZERO; GROUP]);
        let height = diagonal.len().div_ceil(LANES);
        for (step, v) in columns.chunks(height).enumerate().take(diagonal.len() - 1).rev() {
            let top = (step + 1) / LANES;
            for (part, held) in parts.iter_mut().zip(held.chunks(height)) {
                *part = dot(simd, &v[top..], &held[top..]);
            }
            for (part, held) in parts.iter().zip(held.chunks_mut(height)) {
                add(simd, &mut held[top..], &v[top..], -part);
            }
        }
    }
}

/// Turns a column into the `v` that reflects it onto its row `first`, and returns what it has there then.
#[inline(always)]
fn make_reflection<S: Simd>(simd: S, column: &mut [Rows], first: usize) -> Complex64 {
    let (squared, head) = (dot(simd, column, column).re, at(column, first));
    if squared < NOTHING {
        column.fill(Rows::default());
        return Complex64::ZERO;
    }
    let (norm, height) = (squared.sqrt(), head.norm_sqr().sqrt());
    let image = if height * height < NOTHING { Complex64::from(-norm) } else { head * (-norm / height) };
    set(column, first, head - image);
    let scale = (2.0 / dot(simd, column, column).re).sqrt();
    for rows in column {
        *rows = Rows { re: rows.re.map(|part| part * scale), im: rows.im.map(|part| part * scale) };
    }
    image
}
