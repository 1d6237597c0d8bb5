//! Whether the fitted faces have a shape that their echoes, and a skull, can have.

use crate::model::Doubt;
use crate::skull::grid::SearchGrid;
use crate::skull::search::fit::Face;
use crate::skull::search::reading::Reading;

/// By how many wavelengths in the skin a model may miss a face, rms. In bone that is twice as fast, that is a tenth of a
/// period each way.
const MISFIT: f64 = 0.2;
/// The most that a bone's thickness changes over an area, for each metre along it. In the sample `volume_a` it is 0.06.
const TAPER: f64 = 0.6;

/// A parabola hides the ripple of a real inner face.
pub fn misfit(
    reading @ Reading { outer, outer_m, .. }: &Reading,
    skin_speed_m_s: f64,
    center_hz: f64,
) -> Option<Doubt> {
    let rms = |face: &Face, off_m: &dyn Fn(usize) -> f64| {
        (face.seen().map(|k| (face.z_m[k] - off_m(k)).powi(2)).sum::<f64>() / face.seen().count() as f64).sqrt()
    };
    let found = reading.second_face().into_iter();
    let misfit_m =
        found.map(|(face, z_m)| rms(face, &|k| z_m[k] - outer_m[k])).fold(rms(outer, &|k| outer_m[k]), f64::max);
    (misfit_m > MISFIT * skin_speed_m_s / center_hz).then_some(Doubt::NoParabola { misfit_m })
}

/// Over an area, a fit whose edge has followed a stray echo swings far out beyond it.
pub fn swerve(reading @ Reading { outer_m, .. }: &Reading, grid: &SearchGrid) -> Option<Doubt> {
    let (_, inner_m) = reading.second_face().filter(|_| grid.is_area())?;
    let ([x_m, y_m], [width, _]) = (grid.axes_m(), grid.counts());
    let change_m = |a: usize, b: usize| (inner_m[b] - outer_m[b] - inner_m[a] + outer_m[a]).abs();
    let is_steep = |k: usize| {
        (!k.is_multiple_of(width) && change_m(k - 1, k) > TAPER * (x_m[1] - x_m[0]))
            || (k >= width && change_m(k - width, k) > TAPER * (y_m[1] - y_m[0]))
    };
    (0..grid.columns()).any(is_steep).then_some(Doubt::Swerve)
}
