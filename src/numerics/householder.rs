//! Reflects a Hermitian matrix into a tridiagonal one, and vectors of that back.
//!
//! A GPU waits for this in every SVD filter. With real and imaginary parts apart, and one pass over the matrix for each
//! reflection, it takes a fraction of the time that faer does at a few hundred rows.

use num_complex::Complex64;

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

impl Rows {
    /// Adds `other` times a factor.
    #[inline(always)]
    fn add(&mut self, other: &Self, Complex64 { re, im }: Complex64) {
        for k in 0..LANES {
            self.re[k] = other.im[k].mul_add(-im, other.re[k].mul_add(re, self.re[k]));
            self.im[k] = other.re[k].mul_add(im, other.im[k].mul_add(re, self.im[k]));
        }
    }

    /// Adds the conjugate of `left` times `right`, row by row.
    #[inline(always)]
    fn add_products(&mut self, left: &Self, right: &Self) {
        for k in 0..LANES {
            self.re[k] = left.im[k].mul_add(right.im[k], left.re[k].mul_add(right.re[k], self.re[k]));
            self.im[k] = left.im[k].mul_add(-right.re[k], left.re[k].mul_add(right.im[k], self.im[k]));
        }
    }

    /// Sets the rows before `first` to 0.
    #[inline(always)]
    fn clear_before(&mut self, first: usize) {
        for k in 0..LANES {
            (self.re[k], self.im[k]) = if k < first { (0.0, 0.0) } else { (self.re[k], self.im[k]) };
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
fn dot(left: &[Rows], right: &[Rows]) -> Complex64 {
    let mut sums = Rows::default();
    for (left, right) in left.iter().zip(right) {
        sums.add_products(left, right);
    }
    sums.total()
}

#[inline(always)]
fn add(to: &mut [Rows], from: &[Rows], factor: Complex64) {
    for (to, from) in to.iter_mut().zip(from) {
        to.add(from, factor);
    }
}

/// Runs work that is all inlined with the widest vector instructions. All of them give the same bits.
#[inline(always)]
fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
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
        vectorised(
            #[inline(always)]
            || reflected.reduce(height),
        );
        reflected
    }

    /// A reflection takes `u w' + w u'` from the rest of the matrix. That is put off until the next one reads it.
    #[inline(always)]
    fn reduce(&mut self, height: usize) {
        let size = self.diagonal.len();
        let [mut u, mut w, mut product] = [(); 3].map(|()| vec![Rows::default(); height]);
        for step in 0..size {
            let (v, rest) = self.columns[step * height..].split_at_mut(height);
            let due = |column: usize| [-at(&w, column).conj(), -at(&u, column).conj()];
            self.diagonal[step] -= 2.0 * (at(&u, step) * at(&w, step).conj()).re;
            if step + 1 == size {
                break;
            }
            let top = (step + 1) / LANES;
            add(&mut v[top..], &u[top..], due(step)[0]);
            add(&mut v[top..], &w[top..], due(step)[1]);
            v[top].clear_before((step + 1) % LANES);
            self.below.push(make_reflection(&mut v[top..], (step + 1) % LANES));

            product.fill(Rows::default());
            for (index, column) in (step + 1..).zip(rest.chunks_exact_mut(height)) {
                let ([of_u, of_w], own, first) = (due(index), at(v, index), index / LANES);
                let mut across = Rows::default();
                let vectors = u[first..].iter().zip(&w[first..]).zip(&v[first..]);
                let mut cleared = index % LANES + 1;
                for ((entries, product), ((u, w), v)) in
                    column[first..].iter_mut().zip(&mut product[first..]).zip(vectors)
                {
                    let mut rows = *entries;
                    rows.add(u, of_u);
                    rows.add(w, of_w);
                    if cleared > 0 {
                        rows.clear_before(std::mem::take(&mut cleared));
                    }
                    *entries = rows;
                    product.add(&rows, own);
                    across.add_products(&rows, v);
                }
                self.diagonal[index] += 2.0 * (at(&u, index) * of_u).re;
                let whole = at(&product, index) + across.total() + own * self.diagonal[index];
                set(&mut product, index, whole);
            }
            let along = dot(v, &product).re;
            add(&mut product, v, (-0.5 * along).into());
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
            vectorised(
                #[inline(always)]
                || {
                    for (step, v) in self.columns.chunks(height).enumerate().take(size - 1).rev() {
                        let top = (step + 1) / LANES;
                        for held in held.chunks_mut(height).take(group.len()) {
                            let part = dot(&v[top..], &held[top..]);
                            add(&mut held[top..], &v[top..], -part);
                        }
                    }
                },
            );
            for (held, vector) in held.chunks(height).zip(group) {
                (0..size).for_each(|row| vector[row] = at(held, row));
            }
        }
    }
}

/// Turns a column into the `v` that reflects it onto its row `first`, and returns what it has there then.
#[inline(always)]
fn make_reflection(column: &mut [Rows], first: usize) -> Complex64 {
    let (squared, head) = (dot(column, column).re, at(column, first));
    if squared < NOTHING {
        column.fill(Rows::default());
        return Complex64::ZERO;
    }
    let (norm, height) = (squared.sqrt(), head.norm_sqr().sqrt());
    let image = if height * height < NOTHING { Complex64::from(-norm) } else { head * (-norm / height) };
    set(column, first, head - image);
    let scale = (2.0 / dot(column, column).re).sqrt();
    for rows in column {
        *rows = Rows { re: rows.re.map(|part| part * scale), im: rows.im.map(|part| part * scale) };
    }
    image
}
