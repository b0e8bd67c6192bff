//! Geometry of a skeleton in one pose: which way it stands, and how like a rest pose it is.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::map::{LIMBS, limbs};
use super::tree::BoneMap;
use crate::{Bone, Side, Transform};

/// A body within this angle of the file's axes was meant to lie along them.
const SNAP_RAD: f32 = 0.45;

/// A skeleton with all its required bones, in one pose.
#[derive(Clone, Copy)]
pub struct Stance<'a> {
    pub map: &'a BoneMap,
    pub space_from_nodes: &'a [Affine3A],
}

impl Stance<'_> {
    pub fn node_position(&self, node: usize) -> Vec3 {
        self.space_from_nodes[node].translation.into()
    }

    pub fn node_rotation(&self, node: usize) -> Quat {
        Transform::from_affine(self.space_from_nodes[node]).rotation
    }

    pub fn position(&self, bone: Bone) -> Option<Vec3> {
        self.map[bone].map(|node| self.node_position(node))
    }

    /// From one joint to another; zero if either is missing.
    pub fn between(&self, from: Bone, to: Bone) -> Vec3 {
        self.position(from).zip(self.position(to)).map_or(Vec3::ZERO, |(from, to)| to - from)
    }

    /// From hip to ankle along the bones, as the mean of both legs.
    pub fn leg_length(&self) -> f32 {
        let length = |[a, b, c]: [Bone; 3]| self.between(a, b).length() + self.between(b, c).length();
        0.5 * (length(LIMBS[1]) + length(LIMBS[1].map(Bone::mirrored)))
    }

    /// From the feet to the head.
    pub fn up(&self) -> Vec3 {
        (self.between(Bone::LeftFoot, Bone::Head) + self.between(Bone::RightFoot, Bone::Head)).normalize_or(Vec3::Y)
    }

    /// Turns the pose to stand along +Y and face -Z, just as it is measured.
    pub fn measured_upright(&self) -> Quat {
        let across = |bone: Bone| self.between(bone, bone.mirrored());
        let up = self.up();
        let right = (across(Bone::LeftUpperLeg) + across(Bone::LeftUpperArm)).reject_from_normalized(up);
        let right = right.try_normalize().filter(|right| right.dot(up).abs() < 0.01);
        let right = right.unwrap_or(up.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))).normalize().conjugate()
    }

    /// Turns the pose to stand along +Y and face -Z, keeping its natural lean against the file's axes.
    pub fn upright(&self) -> Quat {
        let measured = self.measured_upright();
        let square = squared(measured);
        let vertical = measured * (square.conjugate() * Vec3::Y);
        if square.angle_between(measured) < SNAP_RAD {
            square
        } else if vertical.angle_between(Vec3::Y) < SNAP_RAD {
            swing(vertical, Vec3::Y) * measured
        } else {
            measured
        }
    }

    /// How far the right limbs are from mirroring the left, in leg lengths.
    pub fn asymmetry(&self) -> f32 {
        let upright = self.measured_upright();
        let error = |bone: Bone| {
            let [left, right] = Side::BOTH.map(|side| upright * self.between(Bone::Hips, bone.on(side)));
            left.with_x(-left.x).distance(right)
        };
        LIMBS.into_iter().flatten().map(error).sum::<f32>() / (6.0 * self.leg_length())
    }

    /// The largest angle between the legs' bones or the trunk and the way up.
    pub fn slouch_rad(&self) -> f32 {
        let legs = limbs().skip(2).flat_map(|[a, b, c]| [self.between(b, a), self.between(c, b)]);
        legs.chain([self.between(Bone::Hips, Bone::Head)]).map(|bone| angle(bone, self.up())).fold(0.0, f32::max)
    }

    /// The largest angle between a limb's bone and its direction in the T-pose.
    pub fn off_t_pose_rad(&self) -> f32 {
        let upright = self.upright();
        let bones = limbs().flat_map(|[a, b, c]| [(a, b), (b, c)]);
        bones.map(|(from, to)| angle(upright * self.between(from, to), t_pose_direction(from))).fold(0.0, f32::max)
    }

    /// Whether the back is level and the hands are down with the feet.
    pub fn is_on_all_fours(&self) -> bool {
        let both = |from: Bone, to: Bone| self.between(from, to) + self.between(from.mirrored(), to.mirrored());
        let down = both(Bone::LeftUpperLeg, Bone::LeftFoot);
        angle(both(Bone::LeftUpperArm, Bone::LeftUpperLeg), down) > 0.9
            && angle(both(Bone::LeftUpperArm, Bone::LeftHand), down) < 0.8
            && both(Bone::LeftUpperLeg, Bone::LeftHand).dot(down) > 0.5 * down.length_squared()
    }
}

/// Where a bone of a limb or finger points in the T-pose.
pub fn t_pose_direction(bone: Bone) -> Vec3 {
    let outward = bone.side().map_or(0.0, Side::sign);
    match bone.on(Side::Left) {
        Bone::LeftUpperLeg | Bone::LeftLowerLeg => Vec3::NEG_Y,
        Bone::LeftThumbMetacarpal | Bone::LeftThumbProximal | Bone::LeftThumbDistal => {
            Vec3::new(outward, 0.0, -1.0).normalize()
        }
        _ => Vec3::X * outward,
    }
}

/// The angle between two vectors; a right angle if either is zero.
pub fn angle(a: Vec3, b: Vec3) -> f32 {
    a.try_normalize()
        .zip(b.try_normalize())
        .map_or(std::f32::consts::FRAC_PI_2, |(a, b)| a.cross(b).length().atan2(a.dot(b)))
}

/// The least rotation that takes one direction to another; none if either is zero.
pub fn swing(from: Vec3, to: Vec3) -> Quat {
    let Some((from, to)) = from.try_normalize().zip(to.try_normalize()) else { return Quat::IDENTITY };
    // Unlike `from_rotation_arc`, this does not round the last twentieth of a degree away.
    let halfway = from.cross(to).extend(1.0 + from.dot(to));
    if halfway.w > 1e-4 { Quat::from_vec4(halfway.normalize()) } else { Quat::from_rotation_arc(from, to).normalize() }
}

/// The angle about the unit vector `axis` that brings `from` nearest to `to`.
pub fn twist_rad(from: Vec3, to: Vec3, axis: Vec3) -> f32 {
    let (from, to) = (from.reject_from_normalized(axis), to.reject_from_normalized(axis));
    from.cross(to).dot(axis).atan2(from.dot(to))
}

/// The nearest rotation that takes axes to axes.
pub fn squared(rotation: Quat) -> Quat {
    let nearest_axis = |vector: Vec3| {
        let axis = vector.abs().max_position();
        Vec3::AXES[axis] * 1f32.copysign(vector[axis])
    };
    let up = nearest_axis(rotation.conjugate() * Vec3::Y);
    let right = nearest_axis((rotation.conjugate() * Vec3::X).reject_from_normalized(up));
    Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))).normalize().conjugate()
}
