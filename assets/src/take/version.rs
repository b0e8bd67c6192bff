//! The version of a recording that an edit asks for: as tracked or as seen, with or without its travel and its legs.

use glam::{Quat, Vec3};

use super::source::around;
use super::{Edit, Frames, TakeFrame};
use crate::{BodyPose, Bone, BoneMask, Rigid};

const UPPER_BODY: BoneMask = BoneMask::subtree(Bone::Spine);

#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub take: &'a dyn Frames,
    pub edit: &'a Edit,
}

/// A version at one time.
pub(super) struct Moment {
    pub frame: TakeFrame,
    /// Brings a loose prop into the space of `frame.pose`.
    pub stage_from_origin: Rigid,
    /// The height of what the body stands on.
    pub floor_m: f32,
}

impl Version<'_> {
    pub fn at(self, time_s: f64) -> Moment {
        let mut frame = match around(self.take, time_s) {
            Some((before, after, fraction)) => self.shown(before).lerp(&self.shown(after), fraction),
            None => self.take.sample(time_s),
        };
        let (mut stage_from_origin, mut floor_m) = (frame.root.inverse(), 0.0);
        if self.edit.upper_body {
            stage_from_origin =
                stand_still(&mut frame.pose, self.take.proportions().offsets_m[Bone::Hips]) * stage_from_origin;
            frame.root = Rigid::IDENTITY;
        } else if self.edit.root_motion {
            (stage_from_origin, floor_m) = (Rigid::IDENTITY, frame.root.position.y);
            (frame.pose, frame.root) = (frame.pose.transformed(frame.root), Rigid::IDENTITY);
        }
        Moment { frame, stage_from_origin, floor_m }
    }

    /// The spot on the floor under the hips, without the cost of the rest of the pose.
    pub fn spot_m(self, time_s: f64) -> Vec3 {
        let Some((before, after, fraction)) = around(self.take, time_s).filter(|_| !self.edit.upper_body) else {
            return Vec3::ZERO;
        };
        let (before, after) = (self.shown(before), self.shown(after));
        let root = if self.edit.root_motion { before.root.lerp(after.root, fraction) } else { Rigid::IDENTITY };
        root.transform_point(before.pose.hips_m.lerp(after.pose.hips_m, fraction)).with_y(0.0)
    }

    fn shown(self, index: usize) -> TakeFrame {
        let mut frame = self.take.frame(index);
        match self.take.seen(index).filter(|_| !self.edit.tracked_only) {
            Some(seen) if self.edit.root_motion => frame.pose = seen.pose,
            // Legs that walk on the spot would be wrong, but a throw belongs to the performance.
            Some(seen) if seen.gesture > 0.0 => {
                for bone in UPPER_BODY.iter() {
                    frame.pose.local[bone] = frame.pose.local[bone].lerp(seen.pose.local[bone], seen.gesture.min(1.0));
                }
            }
            _ => (),
        }
        frame
    }
}

/// Puts the upper body on hips and legs at rest, keeping its lean. Gives how the room moves round it.
fn stand_still(pose: &mut BodyPose, rest_hips_m: Vec3) -> Rigid {
    let unturn = heading(pose.local[Bone::Hips]).conjugate();
    let new_from_old = Rigid::new(rest_hips_m - unturn * pose.hips_m, unturn);
    pose.local[Bone::Spine] = unturn * pose.local[Bone::Hips] * pose.local[Bone::Spine];
    (!UPPER_BODY).iter().for_each(|bone| pose.local[bone] = Quat::IDENTITY);
    pose.hips_m = rest_hips_m;
    new_from_old
}

/// The turn about the vertical that is nearest to `rotation`.
pub(super) fn heading(rotation: Quat) -> Quat {
    glam::Vec4::new(0.0, rotation.y, 0.0, rotation.w).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}
