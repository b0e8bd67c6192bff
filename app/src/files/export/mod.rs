//! Writes motion in any of our formats, for `convert` and for the menu. No writer holds the frames in memory.

mod dropped;
pub(crate) mod props;

use std::io::Write;
use std::path::Path;

use echoform_anim::Keyer;
use echoform_assets::export::{self, Fbx, Glb, Units, Vrma};
use echoform_assets::take::{self, Edit, Frames};
use echoform_assets::{Avatar, Error, Result, Take, builtin, write_atomically_with};
use echoform_body::polish::{self, Physique, Progress};

use super::home::{extension, stem};

/// Frames between reports of progress.
const PROGRESS_FRAMES: usize = 256;

/// A format that motion is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// glTF with a mesh
    Glb,
    /// Autodesk's binary format, with a skeleton only
    Fbx,
    /// Biovision's text format
    Bvh,
    /// VRM Animation
    Vrma,
    /// Echoform's own
    Take,
}

impl Format {
    /// The file extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Glb => "glb",
            Format::Fbx => "fbx",
            Format::Bvh => "bvh",
            Format::Vrma => "vrma",
            Format::Take => "take",
        }
    }

    pub fn of(path: &Path) -> Result<Format> {
        let format = <Format as clap::ValueEnum>::value_variants().iter().find(|it| extension(path) == it.extension());
        format.copied().ok_or_else(|| Error::new("the name must end in .take, .bvh, .glb, .fbx or .vrma"))
    }

    /// Whether a file has an avatar's own nodes, and can hold several animations of them.
    pub fn has_nodes(self) -> bool {
        matches!(self, Format::Glb | Format::Fbx)
    }
}

/// The body that motion is put on, and how it is written.
#[derive(Clone, Copy, Default)]
pub(crate) struct Target<'a> {
    /// With none, the performer's proportions are kept, and a GLB has the built-in doll in that shape.
    pub avatar: Option<(&'a Avatar, &'a Physique)>,
    pub units: Units,
    /// Whether springs and constraints are written as keys.
    pub bakes: bool,
}

/// A named animation that is played, and fitted to the target already.
pub(crate) type Clip<'a> = (&'a str, &'a dyn Frames);

/// Writes a take in the format that `path` ends in, or fails and leaves whatever was there.
///
/// With an avatar the motion is retargeted to it. Without one it keeps the performer's proportions, and a GLB has
/// the built-in doll in that shape. `progress` is told the fraction done; an error from it stops the export. What the
/// format has no room for is logged.
pub fn export(
    take: &Take,
    avatar: Option<&Avatar>,
    path: &Path,
    units: Units,
    progress: &mut dyn FnMut(f32) -> Result<()>,
) -> Result<()> {
    let physique = avatar.map(Physique::new);
    let target = Target { avatar: avatar.zip(physique.as_ref()), units, bakes: false };
    let warnings = export_edited(take, &take.edit, take.fps, target, path, progress)?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(())
}

/// Writes a recording as `edit` plays it, and says what was left out. Where it can, a `.take` keeps its frames and its
/// edit apart, so that the edit can still be undone.
pub(crate) fn export_edited(
    take: &dyn Frames,
    edit: &Edit,
    fps: f64,
    target: Target,
    path: &Path,
    progress: Progress,
) -> Result<Vec<String>> {
    let (format, physique) = (Format::of(path).map_err(|error| error.in_file(path))?, target.avatar.map(|it| it.1));
    if format == Format::Take && fps == take.fps() && !(edit.polish && physique.is_some()) {
        let mut write = |take: &dyn Frames| {
            write_atomically_with(path, |out| take::write_frames(out, take, edit, progress).map(drop))
        };
        match physique {
            Some(physique) => write(&polish::retargeted(take, physique))?,
            None => write(take)?,
        }
        return Ok(Vec::new());
    }
    let share = if edit.polish { 0.6 } else { 0.0 };
    let played = polish::play(take, edit, fps, physique, &mut |done| progress(done * share));
    let played = played.map_err(|error| error.in_file(path))?;
    let mut warnings =
        write(&[(&stem(path), &*played)], target, path, &mut |done| progress(share + done * (1.0 - share)))?;
    if played.fps() < fps {
        let (most, fps) = (take::MAX_FRAMES, played.fps());
        warnings.push(format!("{}: to stay within {most} frames, it has only {fps:.1} a second", path.display()));
    }
    Ok(warnings)
}

/// Writes clips, of which only a format that [`Format::has_nodes`] takes more than one. Says what was left out.
pub(crate) fn write(clips: &[Clip], target: Target, path: &Path, progress: Progress) -> Result<Vec<String>> {
    let format = Format::of(path).map_err(|error| error.in_file(path))?;
    let folder = path.parent().unwrap_or(path);
    let mut warnings = dropped::list(clips, format, target);
    let mut job = Job { clips, target, folder, progress, frames_done: 0 };
    write_atomically_with(path, |out| {
        let first = clips.first().filter(|_| clips.iter().all(|clip| clip.1.frame_count() > 0));
        let &(name, take) = first.ok_or_else(|| Error::new("the take has no frames"))?;
        match format {
            Format::Take => take::write_frames(out, take, &Edit::default(), job.progress).map(drop),
            Format::Bvh => export::bvh_of(take, target.units, out, job.progress),
            Format::Vrma => job.vrma(name, take, out),
            Format::Fbx => job.fbx(out),
            Format::Glb => job.glb(out).map(|more| warnings.extend(more)),
        }
    })?;
    Ok(warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect())
}

struct Job<'a> {
    clips: &'a [Clip<'a>],
    target: Target<'a>,
    /// Where keys wait until the file can be put together.
    folder: &'a Path,
    progress: Progress<'a>,
    frames_done: usize,
}

impl Job<'_> {
    fn each_frame(&mut self, take: &dyn Frames, mut write: impl FnMut(usize) -> Result<()>) -> Result<()> {
        let total: usize = self.clips.iter().map(|clip| clip.1.frame_count()).sum();
        for index in 0..take.frame_count() {
            if index.is_multiple_of(PROGRESS_FRAMES) {
                (self.progress)((self.frames_done + index) as f32 / total as f32)?;
            }
            write(index)?;
        }
        self.frames_done += take.frame_count();
        Ok(())
    }

    fn vrma(&mut self, name: &str, take: &dyn Frames, out: &mut dyn Write) -> Result<()> {
        let mut vrma = Vrma::new(&take.proportions(), name, take.fps(), take.markers(), self.folder);
        self.each_frame(take, |index| vrma.push(&take.frame(index).pose, &take.face(index).unwrap_or_default()))?;
        vrma.finish(out)
    }

    fn fbx(&mut self, out: &mut dyn Write) -> Result<()> {
        let Target { avatar, bakes, .. } = self.target;
        let mut fbx = match avatar {
            Some((avatar, _)) => Fbx::new(avatar, self.folder)?,
            None => Fbx::of_body(&self.clips[0].1.proportions(), self.folder)?,
        };
        for &(name, take) in self.clips {
            fbx.begin(name, take.fps(), take.markers())?;
            let mut keyer = avatar.map(|(avatar, _)| Keyer::new(avatar, take.fps(), bakes));
            self.each_frame(take, |index| match &mut keyer {
                Some(keyer) => fbx.push(keyer.key(&take.frame(index).pose, &take.face(index).unwrap_or_default())),
                None => fbx.push_pose(&take.frame(index).pose),
            })?;
        }
        fbx.finish(out)
    }

    fn glb(&mut self, out: &mut dyn Write) -> Result<Vec<String>> {
        let doll;
        let avatar = match self.target.avatar {
            Some((avatar, _)) => avatar,
            None => {
                doll = export::reshaped(&builtin::doll(), &self.clips[0].1.proportions());
                &doll
            }
        };
        let mut glb = Glb::new(avatar, self.folder)?;
        let (slots, slot_count) = props::add(&mut glb, self.clips, &avatar.model)?;
        let mut has_lost_a_face = false;
        for (&(name, take), slots) in self.clips.iter().zip(slots) {
            glb.begin(name, take.fps(), take.markers())?;
            let (mut keyer, proportions) = (Keyer::new(avatar, take.fps(), self.target.bakes), take.proportions());
            self.each_frame(take, |index| {
                let frame = take.frame(index);
                let keyframe = keyer.key(&frame.pose, &take.face(index).unwrap_or_default());
                keyframe.props.resize(slot_count, None);
                for (track, &slot) in take.props().iter().zip(&slots) {
                    keyframe.props[slot] = track.at(index).map(|place| place.in_stage(&frame, &proportions));
                }
                glb.push(keyframe)
            })?;
            has_lost_a_face |= keyer.has_lost_a_face();
        }
        let mut warnings = glb.finish(out)?;
        // The doll is ours, and nobody asked for what it has besides its motion.
        warnings.retain(|_| self.target.avatar.is_some());
        warnings.extend(has_lost_a_face.then(|| "the face is left out: the avatar has no expressions".to_owned()));
        Ok(warnings)
    }
}
