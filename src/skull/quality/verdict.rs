//! Tells the user when a frame's surfaces are missing or in doubt.

use std::mem::{Discriminant, discriminant};

use crate::error::{Index, Warning};
use crate::model::{Bone, Doubt, Plan, Skull};
use crate::numerics::quantile;

const NAMES: [&str; 2] = ["outer", "inner"];

/// What was wrong with the last frame. A fault is told when it begins, and each kind of warning once in a call at most.
#[derive(Default)]
pub struct Verdict {
    /// Whether the outer and the inner surface were missing.
    lacking: [bool; 2],
    doubts: Vec<Discriminant<Doubt>>,
}

impl Verdict {
    /// `skulls` come with the frames that they were placed for.
    pub fn warn<'s>(
        &mut self,
        plan: &Plan,
        skulls: impl Iterator<Item = (usize, &'s Skull)>,
        warnings: &mut Vec<Warning>,
    ) {
        let Some(bone) = &plan.medium.bone else { return };
        // A host keeps the last warning, so the deeper cause comes later.
        let [mut doubtful, mut lost, mut clipped] = [None, None, None];
        for (frame, skull) in skulls.map(|(frame, skull)| (Index(frame), skull)) {
            let mut is_told = false;
            for (surface, found) in skull.found().enumerate() {
                if !std::mem::replace(&mut self.lacking[surface], !found) && !found {
                    lost.get_or_insert_with(|| loss(bone, skull, surface, frame));
                    is_told = true;
                }
            }
            let earlier = std::mem::replace(&mut self.doubts, skull.doubts.iter().map(discriminant).collect());
            for doubt in skull.doubts.iter().filter(|doubt| !earlier.contains(&discriminant(doubt))) {
                if *doubt == Doubt::Clipped {
                    let spoilt =
                        " `remove_reverberation` predicts from that echo, so it leaves much of the reverberation.";
                    let spoilt = if bone.removes_reverberation { spoilt } else { "" };
                    clipped.get_or_insert_with(|| format!("In frame {frame}, {}{spoilt}", cause(doubt)));
                } else if !is_told {
                    doubtful
                        .get_or_insert_with(|| format!("The skull is in doubt in frame {frame}: {}", causes(skull)));
                }
            }
        }
        let told = [("TUI:doubtfulSurface", doubtful), ("TUI:surfaceNotFound", lost), ("TUI:clipped", clipped)];
        warnings.extend(told.into_iter().filter_map(|(id, message)| Some(Warning { id, message: message? })));
    }
}

impl Skull {
    /// In plain sentences, why these faces should not be trusted; empty if nothing speaks against them. A warning comes
    /// only when a fault begins, and this is there for every frame.
    pub fn doubt(&self) -> String {
        let missing = self
            .found()
            .position(|found| !found)
            .map(|surface| format!("the {} surface was not found.", NAMES[surface]));
        let capitalized = |text: String| text[..1].to_uppercase() + &text[1..];
        missing.into_iter().chain(self.doubts.iter().map(cause)).map(capitalized).collect::<Vec<_>>().join(" ")
    }
}

/// A length in mm, to the few digits that a reader needs.
fn mm(length_m: f64) -> String {
    format!("{:.*} mm", if length_m < 1e-3 { 2 } else { 1 }, length_m * 1e3)
}

fn loss(bone: &Bone, skull: &Skull, surface: usize, frame: Index) -> String {
    let z_m = &skull.z_m;
    let thickness_m = || quantile(z_m[1].iter().zip(&z_m[0]).map(|(inner, outer)| inner - outer), 0.5);
    let shift = format!(
        "Each 1 mm that the bone is thicker than that puts the brain {:.1} mm too shallow. Check `bone_thickness_range` and `bone_sound_speed`",
        1.0 - bone.brain_speed_m_s / bone.speed_m_s
    );
    let is_placed = skull.placed().nth(surface) == Some(true);
    let instead = match (surface, bone.assumed_thickness_m) {
        (0, _) => "the skin goes on downwards. Check `outer_depth_range` and `start_time`".into(),
        (_, None) if is_placed && skull.doubts.contains(&Doubt::Porous) => {
            format!(
                "the bone is {} thick, an estimate from where its scattering ends. {shift}, or give `bone_thickness`",
                mm(thickness_m())
            )
        }
        _ if is_placed => {
            format!("the bone is taken to be {} thick. {shift}, or give `bone_thickness`", mm(thickness_m()))
        }
        (_, Some(_)) => format!("the bone is `bone_thickness` thick. {shift}"),
        (_, None) => "the bone is left out. Give `bone_thickness`, or leave `surfaces` to the search".into(),
    };
    let why = Some(causes(skull))
        .filter(|causes| !causes.is_empty())
        .map_or(String::new(), |causes| format!(" Note that {causes}"));
    format!("The {} surface was not found in frame {frame}, so {instead}.{why}", NAMES[surface])
}

fn causes(skull: &Skull) -> String {
    skull.doubts.iter().filter(|&&doubt| doubt != Doubt::Clipped).map(cause).collect::<Vec<_>>().join(" Also, ")
}

/// What was seen, and its mend.
fn cause(doubt: &Doubt) -> String {
    match *doubt {
        Doubt::Clipped => "the skull's echo is clipped, so its faces may be misplaced or mistaken. Lower the gain near the probe.".into(),
        Doubt::LensRings => "the brightest echo is the lens ringing, as it does in air. Check the gel and the contact.".into(),
        Doubt::SoftTissue { depth_m } => format!(
            "the ridge at z = {} has no second face and hides nothing, so it is taken for soft tissue. If it is bone, supply `surfaces`.",
            mm(depth_m)
        ),
        Doubt::RivalOuter { depth_m, rival_m } => format!(
            "the outer face is put at z = {}, but the ridge at {} could be it. Set `outer_depth_range` about the right one.",
            mm(depth_m),
            mm(rival_m)
        ),
        Doubt::RivalInner { thickness_m, rival_m } => format!(
            "the bone is read as {} thick, but another echo makes it {}. Set `bone_thickness_range` about the right one.",
            mm(thickness_m),
            mm(rival_m)
        ),
        Doubt::Reverberation { thickness_m } => format!(
            "the inner face, {} into the bone, may be a reverberation. Check `bone_thickness_range` and `bone_sound_speed`, or move or tilt the probe.",
            mm(thickness_m)
        ),
        Doubt::Porous => "the bone scatters as a porous one does, and hides its inner face in whole or in part. `refine` mends the blur, but the brain may lie 1 mm or more aside. Look for a thinner window by `info.quality`.".into(),
        Doubt::Unresolved { thickness_m } => format!(
            "the bone is read as {} thick, at which its two echoes overlap. Use a higher frequency or a wider band, or supply `surfaces`.",
            mm(thickness_m)
        ),
        Doubt::SmallArray { width_m, needed_m } => format!(
            "the probe, {} across, is too small to tell the slope of a bone this deep, which moves the brain sideways. Use one of {} or more, a higher frequency, or supply `surfaces`.",
            mm(width_m),
            mm(needed_m)
        ),
        Doubt::Swerve => "the inner face swerves steeply from the outer one, and may have followed a stray echo. Fire plane waves at more angles, or supply `surfaces`.".into(),
        Doubt::Rim { share } => format!(
            "only {:.0}% of the inner face echoes well inside the probe, and the rest may follow the echo of the probe's rim, which moves the brain sideways. Fire more plane waves at gentle angles, use a wider probe, or supply `surfaces`.",
            100.0 * share
        ),
        Doubt::Unlit { surface, share } => format!(
            "only {:.0}% of the {} face was seen, and the rest is a guess. Fire more angles, or hold the probe square to the bone.",
            100.0 * share,
            NAMES[surface]
        ),
        Doubt::Oblique { angle_rad } => format!(
            "every wave meets the bone {:.0} degrees or more off its normal, so a part of it is a guess. Add a wave that meets it squarely, or supply `surfaces`.",
            angle_rad.to_degrees()
        ),
        Doubt::GratingLobe => "a wave is too steep for the probe's pitch, so the echo of its grating lobe can hide a face or pass for one. Steer less, put virtual sources or foci further away, use a lower frequency, or supply `surfaces`.".into(),
        Doubt::NoShadow { depth_m } => format!(
            "the layer at z = {} hides little of what is under it, and may be soft tissue. Check `outer_depth_range`.",
            mm(depth_m)
        ),
        Doubt::NoParabola { misfit_m } => {
            format!("a face is {} rms off its parabola. Set `surface_model` to 'spline'.", mm(misfit_m))
        }
        Doubt::Rough => "a face has steps or ripples too fine for a volume's rays to follow, which blurs the image. Set `surface_smoothing` to about 2 mm.".into(),
        Doubt::NotRefined => "the brain has too little coherent speckle or flow for `refine`, so no delay is applied. Fire more transmits, or record deeper.".into(),
    }
}
