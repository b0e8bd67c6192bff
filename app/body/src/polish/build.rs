//! A body's flesh as a few simple shapes, and how far each is from the floor. The floor is at y = 0.

use echoform_assets::{BodyPose, Bone, BoneMask, Proportions, Side};
use glam::{Quat, Vec3};

use crate::figure::{Figure, Limb};
use crate::tracking::BODY_BONES;

/// The legs, then the arms, each left before right.
pub const LIMBS: [Limb; 4] =
    [Limb::leg(Side::Left), Limb::leg(Side::Right), Limb::arm(Side::Left), Limb::arm(Side::Right)];
/// Where the arms start in [`LIMBS`].
pub const ARMS: usize = 2;
/// The hip joints of the average adult, whose flesh is given below, are this high.
const AVERAGE_HIP_M: f32 = 0.92;

/// Flesh on a bone, in that bone's space.
#[derive(Clone, Copy, Debug)]
pub struct Ellipsoid {
    pub bone: Bone,
    pub centre_m: Vec3,
    pub radii_m: Vec3,
}

impl Ellipsoid {
    pub fn clearance_m(&self, figure: &Figure) -> f32 {
        let joint = figure[self.bone];
        joint.transform_point(self.centre_m).y - (joint.rotation.conjugate() * Vec3::Y * self.radii_m).length()
    }

    /// What moves a point to `margin_m` outside. It sets in gradually, from a little further out.
    pub fn push_out_m(&self, figure: &Figure, point_m: Vec3, margin_m: f32) -> Vec3 {
        const SOFTNESS: f32 = 0.1;
        let joint = figure[self.bone];
        let from_centre_m = point_m - joint.transform_point(self.centre_m);
        let depth = 1.0 - (joint.rotation.conjugate() * from_centre_m / (self.radii_m + margin_m)).length();
        let push = if depth > SOFTNESS { depth } else { (depth + SOFTNESS).max(0.0).powi(2) / (4.0 * SOFTNESS) };
        from_centre_m * (push / (1.0 - depth).max(1e-3))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub proportions: Proportions,
    /// The bones that can turn.
    pub bones: BoneMask,
    pub pelvis: Ellipsoid,
    pub chest: Ellipsoid,
    pub head: Ellipsoid,
    /// The height of a wrist whose hand lies flat.
    pub wrist_m: f32,
    /// From the wrist to the fingertips.
    pub hand_m: f32,
    /// The height of a knee or an elbow that rests on the floor.
    pub knee_m: f32,
}

impl Build {
    /// An average adult's flesh on these proportions.
    pub fn average(proportions: &Proportions) -> Build {
        let size = hip_height_m(proportions) / AVERAGE_HIP_M;
        let shape = |bone, centre_m: [f32; 3], radii_m: [f32; 3]| Ellipsoid {
            bone,
            centre_m: Vec3::from(centre_m) * size,
            radii_m: Vec3::from(radii_m) * size,
        };
        let hips_over_legs_m = -proportions.offsets_m[Bone::LeftUpperLeg].y / size;
        Build {
            proportions: *proportions,
            bones: BoneMask::ALL,
            pelvis: shape(Bone::Hips, [0.0, 0.03 - hips_over_legs_m, 0.0], [0.15, 0.12, 0.09]),
            chest: shape(Bone::Chest, [0.0, 0.08, 0.0], [0.14, 0.16, 0.09]),
            head: shape(Bone::Head, [0.0, 0.06, -0.01], [0.07, 0.1, 0.09]),
            wrist_m: 0.03 * size,
            hand_m: 0.18 * size,
            knee_m: 0.045 * size,
        }
    }

    /// The same flesh `scale` times as large, with arms `arm_scale` times as long again.
    pub fn scaled(&self, scale: f32, arm_scale: f32) -> Build {
        let [pelvis, chest, head] = self.trunk().map(|shape| Ellipsoid {
            centre_m: shape.centre_m * scale,
            radii_m: shape.radii_m * scale,
            ..shape
        });
        let [wrist_m, hand_m, knee_m] = [self.wrist_m, self.hand_m, self.knee_m].map(|length_m| length_m * scale);
        let proportions = self.proportions.scaled(scale).with_arms_scaled(arm_scale);
        Build { proportions, bones: self.bones, pelvis, chest, head, wrist_m, hand_m, knee_m }
    }

    pub fn trunk(&self) -> [Ellipsoid; 3] {
        [self.pelvis, self.chest, self.head]
    }

    /// The body in a pose. A bone that it lacks stays rigid with its parent, and the children still point as they should.
    pub fn figure(&self, pose: &BodyPose) -> Figure {
        let mut figure = Figure::new(pose, &self.proportions);
        for &bone in &Bone::ALL[1..BODY_BONES] {
            if let Some(parent) = bone.parent().filter(|_| !self.bones.contains(bone)) {
                figure[bone].rotation = figure[parent].rotation;
            }
            figure.attach(bone, &self.proportions);
        }
        figure
    }

    /// From the ankle to the ball of the foot.
    pub fn ball_m(&self, side: Side) -> Vec3 {
        self.proportions.offsets_m[Bone::LeftToes.on(side)]
    }

    /// The height of the ankle of a foot that is turned so and touches the floor, with its heel or its ball.
    pub fn standing_ankle_m(&self, side: Side, rotation: Quat) -> f32 {
        let flat_m = self.proportions.rest_position_m(Bone::LeftFoot.on(side)).y;
        flat_m + (self.ball_m(side).y - (rotation * self.ball_m(side)).y).max(0.0)
    }

    /// From the wrist to the tips of straight fingers.
    pub fn fingertips_m(&self, side: Side) -> Vec3 {
        Vec3::X * side.sign() * self.hand_m
    }

    /// How far the flesh round one of [`SUPPORTS`] is above the floor.
    pub fn clearance_m(&self, figure: &Figure, bone: Bone) -> f32 {
        let height_m = figure[bone].position.y;
        match bone.on(Side::Left) {
            Bone::Hips => self.pelvis.clearance_m(figure),
            Bone::Chest => self.chest.clearance_m(figure),
            Bone::Head => self.head.clearance_m(figure),
            Bone::LeftHand => height_m - self.wrist_m,
            Bone::LeftFoot | Bone::LeftToes => height_m - self.proportions.rest_position_m(bone).y,
            _ => height_m - self.knee_m,
        }
    }
}

/// What a body can rest on: first its lower half, and then its upper.
pub const SUPPORTS: [Bone; 13] = [
    Bone::LeftFoot,
    Bone::LeftToes,
    Bone::RightFoot,
    Bone::RightToes,
    Bone::LeftLowerLeg,
    Bone::RightLowerLeg,
    Bone::Hips,
    Bone::LeftHand,
    Bone::RightHand,
    Bone::LeftLowerArm,
    Bone::RightLowerArm,
    Bone::Chest,
    Bone::Head,
];

/// What travel grows with, from one body to another.
pub fn hip_height_m(proportions: &Proportions) -> f32 {
    proportions.rest_position_m(Bone::LeftUpperLeg).y.max(1e-3)
}

/// The figure, moved.
pub fn shifted(figure: &Figure, shift_m: Vec3) -> Figure {
    let mut figure = *figure;
    Bone::ALL[..BODY_BONES].iter().for_each(|&bone| figure[bone].position += shift_m);
    figure
}
