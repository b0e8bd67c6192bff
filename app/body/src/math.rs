//! Small pieces of geometry and easing that the stages and the estimator share.

use bytemuck::{Pod, Zeroable};
use echoform_assets::Rigid;
use glam::{Quat, Vec3};

/// A longer wait between two samples counts as this long.
pub(crate) const LONGEST_STEP_S: f32 = 0.25;

/// 0 at `from`, 1 at `to`, and level at both.
pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// `value` held between zero and `most`. What is not a number counts as zero.
#[inline]
pub(crate) fn up_to(value: f32, most: f32) -> f32 {
    if value > 0.0 { value.min(most) } else { 0.0 }
}

/// How far a low-pass filter moves toward its input in one step. It trails a steady movement by `lag_s` at any rate.
pub(crate) fn follow(dt_s: f32, lag_s: f32) -> f32 {
    dt_s / (dt_s + lag_s.max(1e-4))
}

/// The part of a vector that lies in the floor's plane.
pub(crate) fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// The turn about the vertical that is nearest to `rotation`. It holds steady when looking straight up or down.
pub(crate) fn heading(rotation: Quat) -> Quat {
    let twist = Quat::from_xyzw(0.0, rotation.y, 0.0, rotation.w);
    if twist.length_squared() > 1e-8 { twist.normalize() } else { Quat::IDENTITY }
}

/// The turn about the vertical of a body whose right is toward `across`.
#[inline]
pub(crate) fn facing(across: Vec3) -> Quat {
    Quat::from_rotation_y((-across.z).atan2(across.x))
}

/// The shortest turn from one direction to another. Neither need be of unit length.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    let lengths = (from.length_squared() * to.length_squared()).sqrt();
    let (axis, w) = (from.cross(to), lengths + from.dot(to));
    if lengths < 1e-12 {
        Quat::IDENTITY
    } else if w < 1e-6 * lengths {
        Quat::from_axis_angle(from.any_orthogonal_vector().normalize(), std::f32::consts::PI)
    } else {
        Quat::from_xyzw(axis.x, axis.y, axis.z, w).normalize()
    }
}

/// Axis times angle, the short way round.
pub(crate) fn rotation_vector(rotation: Quat) -> Vec3 {
    if rotation.w < 0.0 { -rotation } else { rotation }.to_scaled_axis()
}

/// A [`Rigid`] and a timer with no padding between them, so that a stage's memory can hold it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Timed {
    pub(crate) rotation: Quat,
    pub(crate) position: Vec3,
    pub(crate) time_s: f32,
}

impl Timed {
    pub(crate) fn new(pose: Rigid, time_s: f32) -> Timed {
        Timed { rotation: pose.rotation, position: pose.position, time_s }
    }

    /// Zeroed memory holds no pose.
    pub(crate) fn pose(&self) -> Option<Rigid> {
        (self.rotation.length_squared() > 0.5).then_some(Rigid::new(self.position, self.rotation))
    }

    pub(crate) fn recentre(&mut self, new_from_old: Rigid) {
        if let Some(pose) = self.pose() {
            *self = Timed::new(new_from_old * pose, self.time_s);
        }
    }
}

/// Hides a step in a pose: it starts as the whole step, and fades while the pose moves freely beneath it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Glide(Timed);

impl Glide {
    /// Makes `to` appear at `from`.
    pub(crate) fn new(from: Rigid, to: Rigid) -> Glide {
        Glide(Timed {
            rotation: to.rotation.conjugate() * from.rotation,
            position: from.position - to.position,
            time_s: 1.0,
        })
    }

    /// Advances, and gives `pose` with what is left of the step.
    pub(crate) fn apply(&mut self, pose: Rigid, dt_s: f32, duration_s: f32) -> Rigid {
        let left = &mut self.0.time_s;
        *left = (*left - dt_s / duration_s.max(1e-3)).max(0.0);
        if *left == 0.0 {
            return pose;
        }
        let share = smoothstep(0.0, 1.0, *left);
        Rigid::new(pose.position + self.0.position * share, pose.rotation * Quat::IDENTITY.lerp(self.0.rotation, share))
    }

    pub(crate) fn recentre(&mut self, new_from_old: Rigid) {
        self.0.position = new_from_old.rotation * self.0.position;
    }
}
