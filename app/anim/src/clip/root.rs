//! Taking a clip's travel out of its pose, so that the game can move the character by it.

use std::f32::consts::{PI, TAU};

use echoform_assets::{Rigid, Transform};
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};
use serde::Deserialize;

use super::{Clip, locate};
use crate::{Pose, Skeleton};

/// Which part of a root joint's motion is taken out of the pose. Height always stays in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RootMode {
    /// The average velocity over the ground. Sway and surge stay in the pose, which suits a gait.
    Steady,
    /// All travel over the ground.
    Travel,
    /// All travel, and turning about the vertical.
    TravelAndTurn,
}

/// The path over the ground that one joint of a clip follows, in model space.
#[derive(Clone, Debug)]
pub struct RootMotion {
    joint: usize,
    parent_from_model: Affine3A,
    model_from_parent: Affine3A,
    parent_rotation: Quat,
    span_s: [f32; 2],
    /// Position and unwrapped yaw, at even times through `span_s`.
    path: Vec<(Vec3, f32)>,
}

impl RootMotion {
    /// The motion of `joint`, whose ancestors must stand still, over the part of `clip` between two times.
    pub fn new(clip: &Clip, skeleton: &Skeleton, joint: usize, mode: RootMode, span_s: [f32; 2]) -> RootMotion {
        let mut pose = skeleton.rest().clone();
        clip.sample(span_s[0], &mut pose);
        let model_from_parent =
            skeleton.parent(joint).map_or(Affine3A::IDENTITY, |parent| skeleton.model_from_joint(&pose, parent));
        let parent_rotation = model_from_parent.to_scale_rotation_translation().1.normalize();
        let rest = skeleton.rest().get(joint);
        let length_s = span_s[1] - span_s[0];
        let intervals = if mode == RootMode::Steady { 1 } else { ((length_s * 60.0) as usize).clamp(1, 1 << 18) };
        let mut yaw = 0.0;
        let path = (0..=intervals).map(|frame| {
            clip.sample(span_s[0] + length_s * frame as f32 / intervals as f32, &mut pose);
            let local = pose.get(joint);
            if mode == RootMode::TravelAndTurn {
                let turn = parent_rotation * local.rotation * (parent_rotation * rest.rotation).conjugate();
                yaw += (2.0 * turn.y.atan2(turn.w) - yaw + PI).rem_euclid(TAU) - PI;
            }
            (model_from_parent.transform_vector3(local.translation - rest.translation).with_y(0.0), yaw)
        });
        let path = path.collect();
        let parent_from_model = model_from_parent.inverse();
        RootMotion { joint, parent_from_model, model_from_parent, parent_rotation, span_s, path }
    }

    /// The joint that carries a clip's travel: the first to end somewhere else over the ground than it began, or
    /// failing that the first to move at all.
    pub fn find_joint(clip: &Clip, skeleton: &Skeleton) -> Option<usize> {
        let [start, middle, end] = [0.0, 0.4, 1.0].map(|part| {
            let mut pose = skeleton.rest().clone();
            clip.sample(part * clip.duration_s(), &mut pose);
            pose
        });
        let travels = |&joint: &usize| {
            let ground = |pose| skeleton.model_from_joint(pose, joint).translation.xz();
            start.get(joint).translation != end.get(joint).translation && ground(&start).distance(ground(&end)) > 0.01
        };
        let joints = 0..skeleton.joint_count();
        joints.clone().find(travels).or_else(|| joints.clone().find(|&joint| start.get(joint) != middle.get(joint)))
    }

    /// Where the character is at a time of the clip.
    pub fn at(&self, time_s: f32) -> Rigid {
        let (frame, fraction) = locate(time_s - self.span_s[0], self.span_s[1] - self.span_s[0], self.path.len() - 1);
        let ((from, from_yaw), (to, to_yaw)) = (self.path[frame], self.path[frame + 1]);
        Rigid::new(from.lerp(to, fraction), Quat::from_rotation_y(from_yaw + (to_yaw - from_yaw) * fraction))
    }

    /// Where the character is at `to_s`, in its own frame at `from_s`.
    pub fn between(&self, from_s: f32, to_s: f32) -> Rigid {
        self.at(from_s).inverse() * self.at(to_s)
    }

    /// Takes the motion out of `pose`, which is the clip at `time_s`.
    pub fn remove(&self, time_s: f32, pose: &mut Pose) {
        let (back, local) = (self.at(time_s).inverse(), pose.get(self.joint));
        let position = back.transform_point(self.model_from_parent.transform_point3(local.translation));
        let rotation = self.parent_rotation.conjugate() * back.rotation * self.parent_rotation * local.rotation;
        let translation = self.parent_from_model.transform_point3(position);
        pose.set(self.joint, Transform { translation, rotation, ..local });
    }
}
