//! Writes a skeleton and its animations as binary FBX 7.4, with +Y up, facing +Z.

mod document;
mod records;
mod skeleton;
mod spool;

use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use super::Keyframe;
use crate::{Avatar, BodyPose, Error, Marker, Proportions, Result, Rigid, take};
use skeleton::Skeleton;
use spool::{Spool, Track};

/// Changes smaller than these, in centimetres and in a quaternion's numbers, are rounding.
const STILL_CM: f32 = 1e-3;
const STILL_ROTATION: f32 = 1e-6;

/// An FBX file with a skeleton and animations but no mesh, gathered a frame at a time in bounded memory.
///
/// ```
/// use echoform_assets::{BodyPose, Proportions, export::Fbx};
///
/// let body = Proportions::default();
/// let mut fbx = Fbx::of_body(&body, &std::env::temp_dir())?;
/// fbx.begin("Stand", 30.0, &[])?;
/// fbx.push_pose(&BodyPose::rest(&body))?;
/// let mut file = Vec::new();
/// fbx.finish(&mut file)?;
/// assert!(file.starts_with(b"Kaydara FBX Binary"));
/// # Ok::<(), echoform_assets::Error>(())
/// ```
pub struct Fbx {
    skeleton: Skeleton,
    animations: Vec<Animation>,
    spool: Spool,
    scratch_folder: PathBuf,
}

struct Animation {
    name: String,
    fps: f64,
    markers: Vec<Marker>,
    frame_count: usize,
    /// Each joint's translations and rotations.
    tracks: Vec<[Track; 2]>,
}

impl Fbx {
    /// With an avatar's own joints, names and rest pose, in centimetres unless it is from an FBX with another unit.
    /// Keys wait in unnamed files in `scratch_folder`.
    pub fn new(avatar: &Avatar, scratch_folder: &Path) -> Result<Fbx> {
        Fbx::with(Skeleton::of_avatar(avatar), scratch_folder)
    }

    /// With the humanoid bones of a performer, under their VRM 1.0 names and at rest in the T-pose.
    pub fn of_body(proportions: &Proportions, scratch_folder: &Path) -> Result<Fbx> {
        Fbx::with(Skeleton::of_body(proportions), scratch_folder)
    }

    fn with(skeleton: Skeleton, scratch_folder: &Path) -> Result<Fbx> {
        // The folder of a bare file name is empty.
        let scratch_folder = Path::new(".").join(scratch_folder);
        let spool = Spool::new(tempfile::tempfile_in(&scratch_folder)?);
        Ok(Fbx { skeleton, animations: Vec::new(), spool, scratch_folder })
    }

    /// Starts an animation. The file's own rate is that of the first.
    pub fn begin(&mut self, name: &str, fps: f64, markers: &[Marker]) -> Result<()> {
        if !take::FPS_RANGE.contains(&fps) {
            return Err(Error::new(format!("{fps} is not a frame rate")));
        }
        for track in self.animations.last_mut().into_iter().flat_map(|last| last.tracks.as_flattened_mut()) {
            track.flush(&mut self.spool)?;
        }
        let tracks = self.skeleton.joints.iter().map(|_| [STILL_CM, STILL_ROTATION].map(Track::new)).collect();
        self.animations.push(Animation { name: name.into(), fps, markers: markers.into(), frame_count: 0, tracks });
        Ok(())
    }

    /// Adds a frame to a file made by [`Fbx::new`]. Its weights and props are left out.
    pub fn push(&mut self, keyframe: &Keyframe) -> Result<()> {
        let locals = self.skeleton.keyframe_locals(&keyframe.locals);
        self.push_locals(&locals.ok_or_else(|| Error::new("the keyframe is not of this skeleton"))?)
    }

    /// Adds a frame to a file made by [`Fbx::of_body`].
    pub fn push_pose(&mut self, pose: &BodyPose) -> Result<()> {
        let locals = self.skeleton.pose_locals(pose);
        self.push_locals(&locals.ok_or_else(|| Error::new("an avatar's skeleton takes keyframes, not poses"))?)
    }

    fn push_locals(&mut self, locals: &[Rigid]) -> Result<()> {
        let animation = self.animations.last_mut().ok_or_else(|| Error::new("no animation has been begun"))?;
        if !locals.iter().all(|local| local.is_finite()) {
            return Err(Error::new("the pose is not a number").at(format_args!("frame {}", animation.frame_count)));
        }
        for ([translations, rotations], local) in animation.tracks.iter_mut().zip(locals) {
            translations.push(local.position.extend(0.0), &mut self.spool)?;
            rotations.push(local.rotation.into(), &mut self.spool)?;
        }
        animation.frame_count += 1;
        Ok(())
    }

    /// Writes the file.
    pub fn finish(mut self, out: &mut dyn Write) -> Result<()> {
        if self.animations.is_empty() || self.animations.iter().any(|animation| animation.frame_count == 0) {
            return Err(Error::new("the take has no frames"));
        }
        // Each of FBX's records starts with where it ends, so the file is made where it can be gone back over.
        let mut file = tempfile::tempfile_in(&self.scratch_folder)?;
        let sink = BufWriter::with_capacity(1 << 16, &mut file);
        document::write(&self.skeleton, &self.animations, &mut self.spool, sink)?;
        drop(self);
        file.rewind()?;
        std::io::copy(&mut file, out)?;
        Ok(())
    }
}
