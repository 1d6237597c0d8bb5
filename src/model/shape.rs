//! The sizes of arrays, first index fastest, as messages show them.

/// A size such as `704x96x96`.
pub fn size_text(dims: &[usize]) -> String {
    dims.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
}

/// Arrays whose axes each language orders in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axes {
    /// Samples, receivers, transmits and frames.
    Channels,
    /// z, x, and then any others.
    Image,
    /// z, x, y, and then any others.
    Volume,
}

impl Axes {
    /// Those of an image, or of a volume.
    pub fn of_pixels(has_y: bool) -> Self {
        if has_y { Self::Volume } else { Self::Image }
    }

    /// A size, for a front end to put in its order.
    pub fn size(self, dims: &[usize]) -> String {
        self.listed(&size_text(dims))
    }

    /// The same for a size such as `704x96xN`, or for names such as `[Nz, Nx, frames]`.
    pub fn listed(self, axes: &str) -> String {
        format!("`={self:?} {axes}`")
    }
}

/// The sizes that are not 1.
pub fn squeezed(dims: &[usize]) -> Vec<usize> {
    dims.iter().copied().filter(|&size| size != 1).collect()
}

/// The size along an axis, which is 1 past the last.
pub fn size_along(dims: &[usize], axis: usize) -> usize {
    dims.get(axis).copied().unwrap_or(1)
}

/// Every other order of three axes.
pub const REORDERINGS: [[usize; 3]; 5] = [[1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// How to reorder the axes of the array `name`, which has three, into `shape`, if that can be done.
pub fn permutation(name: &str, dims: &[usize], shape: [usize; 3]) -> Option<String> {
    let [a, b, c] = REORDERINGS.into_iter().find(|order| order.map(|axis| size_along(dims, axis)) == shape)?;
    dims.iter().skip(3).all(|&size| size == 1).then(|| format!("Use `.{name}.transpose({a}, {b}, {c})`."))
}
