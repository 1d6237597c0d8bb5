//! The command that writes images for other programs.

mod gif;
mod nifti;

use super::given::{Frames, Pixels, expect_volume_for};
use crate::api::arguments::Arguments;
use crate::api::output::Reply;
use crate::api::sessions::Sessions;
use crate::error::{Result, fail, named};
use crate::model::Unit;
use crate::pixels::Places;

pub fn export(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    const OF_GIF: [&str; 7] = ["quantity", "dynamic_range", "peak", "colormap", "view", "through", "along"];
    let file = arguments.get("file").path()?;
    let name = file.to_string_lossy().to_ascii_lowercase();
    let (others, format): (&[&str], _) = match [".gif", ".nii", ".nii.gz"].into_iter().find(|end| name.ends_with(end)) {
        Some(".gif") => (&["thickness"], ".gif"),
        Some(ending) => (&OF_GIF, ending),
        None => fail!(Value, "The file is {}; expected a name that ends in .nii, .nii.gz or .gif.", named(&file)),
    };
    if let Some(other) = others.iter().find(|other| arguments.has(other)) {
        fail!(Value, "A {format} file has no use for '`{other}`'. Remove it.");
    }
    expect_volume_for(&arguments, &["view", "through", "along"])?;
    let rate = arguments.quantity("frame_rate", &Unit::RATE)?;
    let (pixels, run, frames) = Pixels::of_run(&arguments, "image", Frames::Many)?;
    let (count, first_index) = (pixels.places.count(), arguments.settings.first_index);
    Ok(if format == ".gif" {
        let (task, wanted) = gif::Writer::new(&arguments, &file, pixels.places, &run, frames, rate)?;
        sessions.tasks.start(task, wanted, count, first_index)
    } else {
        let thickness_m = arguments.quantity("thickness", &Unit::LENGTH)?;
        if !pixels.has_y && matches!(pixels.places, Places::List(..)) {
            return nifti::refuse_list();
        }
        let layout = nifti::Layout::new(pixels.places, frames, thickness_m, rate)?;
        let (task, wanted) = nifti::Writer::new(&file, layout, run.is_complex, format == ".nii.gz")?;
        sessions.tasks.start(task, wanted, count, first_index)
    })
}
