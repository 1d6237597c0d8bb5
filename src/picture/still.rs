//! One picture: a plane, or the planes of a volume on one scale.

use super::arrows::arrows;
use super::faces::Faces;
use super::frame::Frame;
use super::gain::Gain;
use super::overlay::merged;
use super::planes::{Canvas, NAMES, Through, plane_axes, usual_planes};
use super::shades::{Ranges, Scale};
use crate::error::{G, Result};
use crate::memory;
use crate::numerics::greatest;
use crate::numerics::vector::distance;
use crate::pixels::{Arrangement, Space, View};

pub struct Options {
    /// Its peak, its strongest power and its fastest velocity come from the image, unless they are given below.
    pub ranges: Ranges,
    pub peak: Option<f64>,
    pub strongest: Option<f64>,
    pub fastest_m_s: Option<f64>,
    pub gain: Option<Gain>,
    /// The point from which the gain's depth is taken.
    pub apex_m: Option<[f64; 3]>,
    pub through: Through,
    pub faces: Faces,
}

/// Places are in millimetres.
pub struct Plane {
    /// The letters of the axes across and down.
    pub names: String,
    pub caption: String,
    pub view: View,
    pub shown: Vec<f64>,
    /// These lines end where the image does: some toolkits do not clip them, and none to a sector.
    pub faces_mm: Vec<[f64; 2]>,
    pub ringing_mm: Vec<[f64; 2]>,
    pub arrows_mm: Vec<[f64; 2]>,
}

/// An `overlay` has the flow on pixels of its own. It also says whether the picture is a volume's.
pub fn draw(
    mut frame: Frame,
    space: &Space,
    overlay: Option<(Frame, &Space)>,
    options: Options,
) -> Result<(Vec<Plane>, Scale, bool)> {
    let largest = |values: &[f64]| greatest(values.iter().copied()).max(f64::MIN_POSITIVE);
    let power = overlay.as_ref().map_or(&frame, |own| &own.0).power.as_deref().unwrap_or_default();
    let mut ranges = Ranges { strongest: options.strongest.unwrap_or_else(|| largest(power)), ..options.ranges };
    let speckle = options.gain.and_then(|gain| {
        let apex_m = options.apex_m.or_else(|| match &space.arrangement {
            Arrangement::Triangles(triangles, y_m) => triangles.apex().map(|[x_m, z_m]| [x_m, *y_m, z_m]),
            _ => None,
        });
        let depths_m = space.places.iter().map(|place| apex_m.map_or(place[2], |apex_m| distance(place, apex_m)));
        gain.apply(&mut frame.echo, &Vec::from_iter(depths_m))
    });
    // Speckle lies a little under the middle of the scale, which leaves room for what is brighter.
    let over_speckle = speckle.map(|speckle| speckle * 10f64.powf(0.55 * ranges.echo_db / 20.0));
    ranges.peak = options.peak.or(over_speckle).unwrap_or_else(|| largest(&frame.echo));

    let both;
    let (frame, space) = match overlay {
        Some(overlay) => {
            (frame, both) = merged((frame, space), overlay)?;
            (frame, &both)
        }
        None => (frame, space),
    };
    let (canvas, alongs) = (Canvas::new(space)?, usual_planes(space));
    let views = alongs.iter().map(|&along| canvas.view(space, along)).collect::<Result<Vec<_>>>()?;
    let drawn: usize = views.iter().map(|view| view.scan.covered.len()).sum();
    memory::expect_room("the picture", 24 * canvas.ticks.count() + 72 * drawn)?;
    let frame = canvas.gridded(frame);
    let cut = canvas.cut(options.through, || frame.brightest())?;
    let flat = Vec::from_iter(alongs.iter().zip(&views).map(|(&along, view)| canvas.plane(&frame, view, along, cut)));
    ranges.fastest_m_s = options.fastest_m_s.unwrap_or_else(|| ranges.velocity_limit(&flat));

    let plane = |((along, view), flat): ((usize, View), &Frame)| {
        let seen = |point: [f64; 2]| if view.covers(point) { point } else { [f64::NAN; 2] };
        let faces = options.faces.lines(&canvas, along, cut).into_iter().map(|point| point.map(|metres| 1e3 * metres));
        let ringing_mm = 1e3 * options.faces.ringing_m().filter(|_| !canvas.is_volume).unwrap_or(f64::NAN);
        let caption = match cut {
            _ if !canvas.is_volume => String::new(),
            // Adding 0 makes -0 plain.
            Some(voxel) => {
                format!("{} = {} mm", NAMES[along], G((1e6 * canvas.ticks.0[along][voxel[along]]).round() / 1e3 + 0.0))
            }
            None => format!("max over {}", NAMES[along]),
        };
        Plane {
            names: plane_axes(along).map(|axis| NAMES[axis]).concat(),
            caption,
            shown: (0..flat.echo.len()).map(|pixel| ranges.shade(flat, pixel)).collect(),
            arrows_mm: arrows(flat, &view, along, &ranges).into_iter().map(seen).collect(),
            faces_mm: faces.map(seen).collect(),
            ringing_mm: view.across_mm.iter().map(|&across_mm| seen([across_mm, ringing_mm])).collect(),
            view,
        }
    };
    Ok((alongs.into_iter().zip(views).zip(&flat).map(plane).collect(), ranges.scale(&frame), canvas.is_volume))
}
