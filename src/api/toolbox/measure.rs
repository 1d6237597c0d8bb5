//! The command that measures points and regions.

use super::given::Pixels;
use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::output::{Output, Reply};
use crate::api::rows::Form;
use crate::api::sessions::Sessions;
use crate::api::task::Run;
use crate::error::{Result, fail};
use crate::measure::{contrast, spots};
use crate::memory;
use crate::model::Unit;
use crate::numerics::vector::distance;
use crate::pixels::Space;

pub fn measure(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let pixels = Pixels::read(&arguments, &Run::read(&arguments.get("image"))?.dims)?;
    let (image, has_y) = (pixels.envelope(&arguments.get("image"))?, pixels.has_y);
    memory::expect_room("the measures", 96 * image.len())?;
    let regions = arguments.read("inside", |inside| regions(inside, arguments.get("outside"), &pixels))?;
    let space = Space::new(pixels.places)?;
    if regions.is_none() && (!arguments.has("points") || arguments.has("outside")) {
        fail!(MissingField, "Give '`points`', or a region with '`inside`'.");
    }
    let apex_m = arguments.read("apex", |apex| apex.point(has_y))?;
    let (mut members, mut warnings) = (Vec::new(), Vec::new());
    let written = if has_y { "[x y z]" } else { "[x z], or [x y z] with '`.medium_y`'" };
    if let Some(points) = arguments.read("points", |points| points.rows(Form { written, ..Form::place(has_y) }))? {
        let (radius_m, found) = (arguments.quantity("radius", &Unit::LENGTH)?.unwrap_or(2e-3), points.places()?);
        let (found, own) = spots(&image, &space, &found, (radius_m, apex_m), has_y)?;
        members.extend([
            ("position", Output::points(&Vec::from_iter(found.iter().map(|spot| spot.place_m)), has_y)),
            ("width", Output::points(&Vec::from_iter(found.iter().map(|spot| spot.widths_m)), has_y)),
            ("peak", Output::column(found.iter().map(|spot| spot.peak))),
        ]);
        warnings = own;
    }
    if let Some(masks) = regions {
        let extents = space.extents();
        let regions = masks.map(|mask| {
            Vec::from_iter((0..image.len()).filter(|&k| mask[k] && extents[k] > 0.0).map(|k| (image[k], extents[k])))
        });
        if let [inside @ ..4, outside] | [inside, outside @ ..4] = regions.each_ref().map(Vec::len) {
            fail!(
                Value,
                "`inside` has {inside} pixels and `outside` has {outside}; expected 4 or more in each. Check that they lie in the image."
            );
        }
        members.extend(["contrast", "gcnr"].into_iter().zip(contrast(regions).map(Output::number)));
    }
    Ok(Reply::new(Output::record(members), warnings))
}

enum Region {
    Mask(Vec<bool>),
    /// Each pixel's distance from the centre of a circle or sphere, over its radius.
    Ball(Vec<f64>),
}

impl Region {
    fn read(input: &Input, pixels: &Pixels) -> Result<Self> {
        let axes = 2 + usize::from(pixels.has_y);
        if input.value.numeric().is_some_and(|array| array.real.count() <= axes + 2) {
            let ball = input.series(&Unit::POSITION, Some(axes + 1))?;
            let radius_m = Unit::LENGTH.check(format_args!("{}[{axes}]", input.name), ball[axes])?;
            let centre_m = [ball[0], if pixels.has_y { ball[1] } else { 0.0 }, ball[axes - 1]];
            return Ok(Self::Ball(pixels.places.iter().map(|place| distance(place, centre_m) / radius_m).collect()));
        }
        let mask = pixels.frame(input)?;
        if mask.imaginary.is_some() || mask.real.iter().any(|value| value != 0.0 && value != 1.0) {
            let ball = if pixels.has_y { "[x y z radius]" } else { "[x z radius]" };
            fail!(Value, "`{}` has other values than 0 and 1; expected a mask, or {ball}.", input.name);
        }
        Ok(Self::Mask(mask.real.iter().map(|value| value == 1.0).collect()))
    }

    fn mask(&self) -> Vec<bool> {
        match self {
            Self::Mask(mask) => mask.clone(),
            Self::Ball(radii) => radii.iter().map(|&radius| radius <= 1.0).collect(),
        }
    }
}

/// The masks of a region and of its background.
fn regions(inside: &Input, outside: Input, pixels: &Pixels) -> Result<[Vec<bool>; 2]> {
    const GAP: f64 = 1.2;
    let region = Region::read(inside, pixels)?;
    let inside = region.mask();
    let outside = match (outside.given(), region) {
        (Some(outside), _) => Region::read(&outside, pixels)?
            .mask()
            .iter()
            .zip(&inside)
            .map(|(&is_out, &is_in)| is_out && !is_in)
            .collect(),
        (None, Region::Ball(radii)) => {
            // A ring in a plane and a shell in a volume, each of about the region's own size.
            let is_solid = !pixels.places.is_plane()
                && (0..3).all(|k| pixels.places.iter().any(|place| place[k] != pixels.places.at(0)[k]));
            let reach = if is_solid { (GAP.powi(3) + 1.0).cbrt() } else { GAP.hypot(1.0) };
            radii.iter().map(|radius| (GAP..=reach).contains(radius)).collect()
        }
        (None, Region::Mask(_)) => fail!(MissingField, "'`inside`' is a mask, so give '`outside`' too."),
    };
    Ok([inside, outside])
}
