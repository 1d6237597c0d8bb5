//! Reads the vessels of a simulation, and counts its frames.

use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::rows::Form;
use crate::error::{Result, fail};
use crate::memory;
use crate::model::{Members, Unit, Value};
use crate::simulate::{Moments, Vessel};

const MEMBERS: [&str; 6] = ["path", "radius", "speed", "strength", "profile", "bubbles"];

/// Its travel is as yet the speeds that were given.
fn vessel(members: &Members, has_y: bool) -> Result<Vessel> {
    const RADIUS: Unit = Unit::new(0.0, 0.02, "metres", "Is it in millimetres?");
    const SPEED: Unit = Unit::new(-10.0, 10.0, "m/s", "Is it in mm/s?");
    const STRENGTH: Unit = Unit::new(-1e9, 1e9, "times a point's", "Scale the points too.");
    const BUBBLES: Unit = Unit::new(0.0, 1000.0, "at a time", "Leave it out for blood.");
    let [path, radius, speed, strength, profile, bubbles] =
        MEMBERS.map(|name| Input::new(format!("vessels.{name}"), Value::among(members, name)));
    let path_m = path.rows(Form::place(has_y))?.places()?;
    if path_m.len() < 2 || path_m.windows(2).any(|pair| pair[0] == pair[1]) {
        fail!(Value, "`vessels.path` must be two or more points, each apart from the last.");
    }
    Ok(Vessel {
        path_m,
        radius_m: radius.quantity(&RADIUS)?,
        frame_travel_m: speed.series(&SPEED, None)?,
        travel_m: Vec::new(),
        strengths: strength.given().map_or(Ok(vec![1.0]), |input| input.series(&STRENGTH, None))?,
        is_plug: profile.given().map_or(Ok(false), |input| input.choice(&[("parabolic", false), ("plug", true)]))?,
        bubbles: bubbles.given().map_or(Ok(0.0), |input| input.quantity(&BUBBLES))?,
    })
}

/// `others` are the frames that the points and the motions have. A frame has so many moments.
pub fn read(
    arguments: &Arguments,
    others: [usize; 3],
    (rate_hz, per_frame): (Option<f64>, usize),
    has_y: bool,
) -> Result<(Vec<Vessel>, Moments)> {
    let given = arguments.get("vessels").value;
    let is_sound = |members: &Vec<(String, Value)>| {
        let is_there = |name: &&str| members.iter().any(|(own, _)| own.eq_ignore_ascii_case(name));
        MEMBERS[..3].iter().all(is_there) && MEMBERS.iter().filter(|name| is_there(name)).count() == members.len()
    };
    if !given.is_empty() && (given.elements().is_empty() || !given.elements().iter().all(is_sound)) {
        let names = MEMBERS.map(|name| format!("`.{name}`")).join(", ");
        fail!(Value, "`vessels` must be `:struct`s of {names}. The last three may be left out.");
    } else if !given.is_empty() && rate_hz.is_none() {
        fail!(MissingField, "`vessels` need '`.frame_rate`', in frames per second.");
    }
    let mut vessels = given.elements().iter().map(|members| vessel(members, has_y)).collect::<Result<Vec<_>>>()?;
    let lengths = vessels.iter().flat_map(|own| [own.frame_travel_m.len(), own.strengths.len()]).chain(others);
    let frames = arguments.read("number_of_frames", Input::count)?.unwrap_or(lengths.clone().fold(1, usize::max));
    if let Some(odd) = lengths.filter(|length| ![1, frames].contains(length)).min() {
        fail!(
            Size,
            "There are {frames} frames, but the points, a motion, a `.speed` or a `.strength` have {odd}; expected one for all, or one for each."
        );
    }
    let moments = Moments { frames, per_frame };
    memory::expect_room("the frames", moments.count().saturating_mul(32 * vessels.len()))?;
    for vessel in &mut vessels {
        let rate_hz = Unit::RATE.check(".frame_rate", rate_hz.unwrap_or_default())?;
        let each = |values: &[f64]| Vec::from_iter(values.iter().copied().cycle().take(frames));
        let (speeds_m_s, strengths, mut travel_m) = (each(&vessel.frame_travel_m), each(&vessel.strengths), vec![0.0]);
        speeds_m_s
            .windows(2)
            .for_each(|pair| travel_m.push(travel_m[travel_m.len() - 1] + (pair[0] + pair[1]) / 2.0 / rate_hz));
        let at = |moment: usize| {
            travel_m[moment / per_frame] + speeds_m_s[moment / per_frame] * moments.late(moment) / rate_hz
        };
        vessel.travel_m = (0..moments.count()).map(at).collect();
        vessel.strengths = (0..moments.count()).map(|moment| strengths[moment / per_frame]).collect();
        vessel.frame_travel_m = travel_m;
    }
    Ok((vessels, moments))
}
