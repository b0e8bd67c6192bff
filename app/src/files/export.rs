//! Writes a take in any of our formats, for `convert` and for the menu.

use std::path::Path;

use echoform_anim::Retarget;
use echoform_assets::export::{self, Units};
use echoform_assets::{Avatar, Error, Result, Take, builtin, take, write_atomically, write_atomically_with};

use super::home::extension;

/// A format that motion is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// glTF with a mesh.
    Glb,
    /// Biovision's text format.
    Bvh,
    /// VRM Animation.
    Vrma,
    /// Echoform's own.
    Take,
}

impl Format {
    /// The file extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Glb => "glb",
            Format::Bvh => "bvh",
            Format::Vrma => "vrma",
            Format::Take => "take",
        }
    }

    pub fn of(path: &Path) -> Result<Format> {
        let formats = [Format::Glb, Format::Bvh, Format::Vrma, Format::Take];
        let format = formats.into_iter().find(|format| extension(path) == format.extension());
        format.ok_or_else(|| Error::new("the name must end in .take, .bvh, .glb or .vrma"))
    }
}

/// Writes a take in the format that `path` ends in, or fails and leaves whatever was there.
///
/// With an avatar the motion is retargeted to it. Without one it keeps the performer's proportions, and a GLB has
/// the built-in doll in that shape. `progress` is told the fraction done; an error from it stops the export.
pub fn export(
    take: &Take,
    avatar: Option<&Avatar>,
    path: &Path,
    units: Units,
    progress: &mut dyn FnMut(f32) -> Result<()>,
) -> Result<()> {
    write(take, avatar, path, units, progress).map_err(|error| error.in_file(path))
}

fn write(
    take: &Take,
    avatar: Option<&Avatar>,
    path: &Path,
    units: Units,
    progress: &mut dyn FnMut(f32) -> Result<()>,
) -> Result<()> {
    let format = Format::of(path)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let retargeted = |mut take: Take| {
        if let Some(retarget) = avatar.map(Retarget::new) {
            take.frames.iter_mut().for_each(|frame| frame.pose = retarget.fit(&take.proportions, &frame.pose));
            take.proportions = *retarget.proportions();
        }
        take
    };
    let bytes = match format {
        // Nothing is baked, so the edit can still be undone.
        Format::Take => take::encode(&retargeted(take.clone()))?,
        Format::Bvh => {
            let take = retargeted(take.edited());
            return write_atomically_with(path, |out| export::bvh(&take, units, out, progress));
        }
        Format::Vrma => export::vrma(&retargeted(take.edited()), &name)?,
        Format::Glb => {
            let mut take = take.edited();
            take.frames.iter_mut().for_each(|frame| frame.root = Default::default());
            let doll;
            let avatar = match avatar {
                Some(avatar) => avatar,
                None => {
                    doll = export::reshaped(&builtin::doll(), &take.proportions);
                    &doll
                }
            };
            progress(0.2)?;
            let mut clip = Retarget::new(avatar).clip(&take);
            clip.name = name.into_owned();
            progress(0.7)?;
            export::glb(avatar, &clip)?
        }
    };
    progress(0.9)?;
    write_atomically(path, &bytes)
}
