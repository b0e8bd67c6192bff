//! Vectors, quaternions and transforms of four joints at once, one joint a lane.

use std::ops::{Add, Mul, Sub};

use echoform_assets::Transform;
use glam::{Quat, Vec3};
use wide::f32x4;

/// Joints in a [`Group`].
pub(crate) const LANES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vec3x4 {
    pub x: f32x4,
    pub y: f32x4,
    pub z: f32x4,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quatx4 {
    pub x: f32x4,
    pub y: f32x4,
    pub z: f32x4,
    pub w: f32x4,
}

/// The local transforms of four consecutive joints.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Group {
    pub translation: Vec3x4,
    pub rotation: Quatx4,
    pub scale: Vec3x4,
}

impl Vec3x4 {
    pub const ZERO: Vec3x4 = Vec3x4 { x: f32x4::ZERO, y: f32x4::ZERO, z: f32x4::ZERO };
    pub const ONE: Vec3x4 = Vec3x4 { x: f32x4::ONE, y: f32x4::ONE, z: f32x4::ONE };

    #[inline(always)]
    pub fn dot(self, other: Vec3x4) -> f32x4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn lerp(self, other: Vec3x4, fraction: f32x4) -> Vec3x4 {
        self + (other - self) * fraction
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.as_array()[lane], self.y.as_array()[lane], self.z.as_array()[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3) {
        self.x.as_mut_array()[lane] = value.x;
        self.y.as_mut_array()[lane] = value.y;
        self.z.as_mut_array()[lane] = value.z;
    }
}

impl Add for Vec3x4 {
    type Output = Vec3x4;

    #[inline(always)]
    fn add(self, other: Vec3x4) -> Vec3x4 {
        Vec3x4 { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3x4 {
    type Output = Vec3x4;

    #[inline(always)]
    fn sub(self, other: Vec3x4) -> Vec3x4 {
        Vec3x4 { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<f32x4> for Vec3x4 {
    type Output = Vec3x4;

    #[inline(always)]
    fn mul(self, factor: f32x4) -> Vec3x4 {
        Vec3x4 { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl Quatx4 {
    pub const IDENTITY: Quatx4 = Quatx4 { x: f32x4::ZERO, y: f32x4::ZERO, z: f32x4::ZERO, w: f32x4::ONE };

    #[inline(always)]
    pub fn dot(self, other: Quatx4) -> f32x4 {
        self.x * other.x + self.y * other.y + self.z * other.z + self.w * other.w
    }

    #[inline(always)]
    pub fn conjugate(self) -> Quatx4 {
        Quatx4 { x: -self.x, y: -self.y, z: -self.z, w: self.w }
    }

    #[inline(always)]
    pub fn scaled(self, factor: f32x4) -> Quatx4 {
        Quatx4 { x: self.x * factor, y: self.y * factor, z: self.z * factor, w: self.w * factor }
    }

    /// Divides in full: the reciprocal root estimates differ between processors.
    #[inline(always)]
    pub fn normalized(self) -> Quatx4 {
        self.scaled(f32x4::ONE / self.dot(self).sqrt())
    }

    /// `self * own + other * others`, not normalised.
    #[inline(always)]
    pub fn weighted_sum(self, own: f32x4, other: Quatx4, others: f32x4) -> Quatx4 {
        Quatx4 {
            x: self.x * own + other.x * others,
            y: self.y * own + other.y * others,
            z: self.z * own + other.z * others,
            w: self.w * own + other.w * others,
        }
    }

    /// Part of the way to `other`, the short way round.
    #[inline(always)]
    pub fn nlerp(self, other: Quatx4, fraction: f32x4) -> Quatx4 {
        self.weighted_sum(f32x4::ONE - fraction, other, fraction.flipsign(self.dot(other))).normalized()
    }

    /// The rotation about `vector` by its length.
    #[inline]
    pub fn from_rotation_vector(vector: Vec3x4) -> Quatx4 {
        let angle = vector.dot(vector).sqrt().fast_max(f32x4::splat(1e-9));
        let (sin, w) = (angle * f32x4::HALF).sin_cos();
        let Vec3x4 { x, y, z } = vector * (sin / angle);
        Quatx4 { x, y, z, w }
    }

    /// The axis times the angle, of at most half a turn.
    #[inline]
    pub fn to_rotation_vector(self) -> Vec3x4 {
        let axis = Vec3x4 { x: self.x, y: self.y, z: self.z };
        let sin = axis.dot(axis).sqrt().fast_max(f32x4::splat(1e-9));
        let half_angle = sin.atan2(self.w.abs());
        axis * ((half_angle + half_angle) / sin).flipsign(self.w)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Quat {
        let [x, y, z, w] = [&self.x, &self.y, &self.z, &self.w];
        Quat::from_xyzw(x.as_array()[lane], y.as_array()[lane], z.as_array()[lane], w.as_array()[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Quat) {
        self.x.as_mut_array()[lane] = value.x;
        self.y.as_mut_array()[lane] = value.y;
        self.z.as_mut_array()[lane] = value.z;
        self.w.as_mut_array()[lane] = value.w;
    }
}

impl Mul for Quatx4 {
    type Output = Quatx4;

    #[inline(always)]
    fn mul(self, b: Quatx4) -> Quatx4 {
        let a = self;
        Quatx4 {
            x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
            w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        }
    }
}

impl Group {
    pub const IDENTITY: Group = Group { translation: Vec3x4::ZERO, rotation: Quatx4::IDENTITY, scale: Vec3x4::ONE };

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Transform {
        Transform {
            translation: self.translation.lane(lane),
            rotation: self.rotation.lane(lane),
            scale: self.scale.lane(lane),
        }
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Transform) {
        self.translation.set_lane(lane, value.translation);
        self.rotation.set_lane(lane, value.rotation);
        self.scale.set_lane(lane, value.scale);
    }

    /// Moves part of the way to `other`.
    #[inline(always)]
    pub fn blend(&mut self, other: &Group, fraction: f32x4) {
        self.translation = self.translation.lerp(other.translation, fraction);
        self.rotation = self.rotation.nlerp(other.rotation, fraction);
        self.scale = self.scale.lerp(other.scale, fraction);
    }

    /// Adds `weight` times the change from `reference` to `other`.
    #[inline(always)]
    pub fn add(&mut self, other: &Group, reference: &Group, weight: f32x4) {
        self.translation = self.translation + (other.translation - reference.translation) * weight;
        self.rotation = self.rotation * Quatx4::IDENTITY.nlerp(reference.rotation.conjugate() * other.rotation, weight);
        self.scale = self.scale + (other.scale - reference.scale) * weight;
    }
}
