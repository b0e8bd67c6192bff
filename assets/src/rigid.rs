//! A position with an orientation.

use std::ops::Mul;

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// A rigid transform. Name one for its spaces, so that `a_from_b * b_from_c` reads as `a_from_c`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rigid {
    /// The inner space's origin, in the outer space.
    pub position: Vec3,
    /// A unit quaternion, applied before `position`.
    pub rotation: Quat,
}

impl Rigid {
    /// The transform that changes nothing.
    pub const IDENTITY: Rigid = Rigid::new(Vec3::ZERO, Quat::IDENTITY);

    /// A transform that turns by `rotation` and then moves by `position`.
    pub const fn new(position: Vec3, rotation: Quat) -> Rigid {
        Rigid { position, rotation }
    }

    /// From `[x, y, z, qx, qy, qz, qw]`, unchecked.
    pub const fn from_array([x, y, z, qx, qy, qz, qw]: [f32; 7]) -> Rigid {
        Rigid::new(Vec3::new(x, y, z), Quat::from_xyzw(qx, qy, qz, qw))
    }

    /// As `[x, y, z, qx, qy, qz, qw]`.
    pub fn to_array(self) -> [f32; 7] {
        let (p, q) = (self.position, self.rotation);
        [p.x, p.y, p.z, q.x, q.y, q.z, q.w]
    }

    /// The same transform as a matrix.
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }

    /// The transform that undoes this one.
    pub fn inverse(self) -> Rigid {
        let rotation = self.rotation.conjugate();
        Rigid::new(rotation * -self.position, rotation)
    }

    /// Takes a point from the inner space to the outer one.
    pub fn transform_point(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// Where the inner space's -Z points.
    pub fn forward(self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// Part of the way to `other`, turning the short way round.
    pub fn lerp(self, other: Rigid, fraction: f32) -> Rigid {
        Rigid::new(self.position.lerp(other.position, fraction), self.rotation.lerp(other.rotation, fraction))
    }

    /// Whether no component is NaN or infinite.
    pub fn is_finite(self) -> bool {
        self.position.is_finite() && self.rotation.is_finite()
    }
}

impl Mul for Rigid {
    type Output = Rigid;

    fn mul(self, inner: Rigid) -> Rigid {
        Rigid::new(self.transform_point(inner.position), self.rotation * inner.rotation)
    }
}
