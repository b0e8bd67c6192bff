//! The doll's form, as distance fields. Only the right half is described; x is never negative.
//!
//! The skin is bound with the arms lowered, half way between the T-pose and where arms usually are, so that
//! neither end of their range crushes the shoulder. *Arm space* has the shoulder joint at its origin and the arm along
//! +X, palm down; *hand space* is the same with the wrist at its origin.

use glam::{Affine3A, Quat, Vec3};

use crate::builtin::field::{ellipsoid, limb, smooth_max, smooth_min};
use crate::{Bone, Proportions, Side};

/// How far below level the arms are bound.
pub const ARM_DROP_RAD: f32 = 0.66;

/// One finger or thumb, in hand space.
#[derive(Clone, Copy)]
pub struct Finger {
    pub bones: [Bone; 3],
    /// The three joints, then the centre of the fingertip.
    pub points: [Vec3; 4],
    /// The radius at each of `points`.
    pub radii: [f32; 4],
}

impl Finger {
    /// The unit vector from base to tip.
    pub fn direction(&self) -> Vec3 {
        (self.points[3] - self.points[0]).normalize()
    }

    /// How far past one of `points` a point is.
    pub fn past(&self, point: usize, p: Vec3) -> f32 {
        (p - self.points[point]).dot(self.direction())
    }

    /// The distance to the finger from `points[first]` on.
    pub fn distance(&self, first: usize, p: Vec3) -> f32 {
        let segment = |i: usize| limb(p, self.points[i], self.radii[i], self.points[i + 1], self.radii[i + 1]);
        (first..3).map(segment).fold(f32::MAX, f32::min)
    }
}

/// The landmarks that the form, its paint and its weights share.
pub struct Anatomy {
    pub bind_from_arm: Affine3A,
    arm_from_bind: Affine3A,
    /// In arm space, along X.
    pub elbow_m: f32,
    /// In arm space, along X.
    pub wrist_m: f32,
    /// Thumb first.
    pub fingers: [Finger; 5],
}

impl Anatomy {
    pub fn new(proportions: &Proportions) -> Anatomy {
        let at = |bone| proportions.rest_position_m(bone);
        let (shoulder, wrist) = (at(Bone::RightUpperArm), at(Bone::RightHand));
        let bind_from_arm = Affine3A::from_rotation_translation(Quat::from_rotation_z(-ARM_DROP_RAD), shoulder);
        let sizes = [
            ([0.0180, 0.0125, 0.0108, 0.0092], 0.021),
            ([0.0106, 0.0094, 0.0084, 0.0074], 0.016),
            ([0.0106, 0.0095, 0.0085, 0.0075], 0.017),
            ([0.0102, 0.0091, 0.0081, 0.0072], 0.016),
            ([0.0096, 0.0083, 0.0074, 0.0066], 0.014),
        ];
        let fingers = std::array::from_fn(|finger| {
            let (bones, (radii, tip_m)) = (Bone::fingers(Side::Right)[finger], sizes[finger]);
            let [base, middle, last] = bones.map(|bone| at(bone) - wrist);
            Finger { bones, points: [base, middle, last, last + (last - middle).normalize() * tip_m], radii }
        });
        Anatomy {
            bind_from_arm,
            arm_from_bind: bind_from_arm.inverse(),
            elbow_m: at(Bone::RightLowerArm).x - shoulder.x,
            wrist_m: wrist.x - shoulder.x,
            fingers,
        }
    }

    pub fn in_arm(&self, p: Vec3) -> Vec3 {
        self.arm_from_bind.transform_point3(p)
    }

    pub fn in_hand(&self, p: Vec3) -> Vec3 {
        self.in_arm(p) - Vec3::X * self.wrist_m
    }

    pub fn bind_from_hand(&self) -> Affine3A {
        self.bind_from_arm * Affine3A::from_translation(Vec3::X * self.wrist_m)
    }

    /// Everything but the head. Parts too far away to matter are skipped.
    pub fn body(&self, p: Vec3) -> f32 {
        let p = Vec3::new(p.x.abs(), p.y, p.z);
        if p.x > 0.50 {
            smooth_min(self.forearm(self.in_arm(p)), self.hand(self.in_hand(p)), 0.008)
        } else if p.x > 0.32 {
            self.arm(self.in_arm(p))
        } else if p.y > 1.12 {
            smooth_min(trunk(p), self.arm(self.in_arm(p)), 0.016)
        } else if p.y > 0.72 {
            smooth_min(trunk(p), leg(p), 0.03)
        } else if p.y > 0.22 {
            leg(p)
        } else {
            smooth_max(smooth_min(leg(p), foot(p), 0.02), -p.y, 0.008)
        }
    }

    fn arm(&self, p: Vec3) -> f32 {
        let bone = limb(p, [0.0, 0.0, 0.0], 0.045, [self.elbow_m, 0.0, 0.002], 0.032);
        let biceps = ellipsoid(p, [0.165, -0.002, -0.013], [0.088, 0.037, 0.038]);
        let triceps = ellipsoid(p, [0.135, 0.0, 0.015], [0.105, 0.039, 0.039]);
        let deltoid = ellipsoid(p, [0.058, 0.008, 0.0], [0.078, 0.051, 0.058]);
        let upper = smooth_min(smooth_min(bone, smooth_min(biceps, triceps, 0.008), 0.012), deltoid, 0.01);
        smooth_min(upper, self.forearm(p), 0.008)
    }

    fn forearm(&self, p: Vec3) -> f32 {
        let bone = limb(p, [self.elbow_m, 0.0, 0.003], 0.032, [self.wrist_m - 0.008, 0.0, 0.0], 0.018);
        let muscle = ellipsoid(p, [self.elbow_m + 0.078, 0.0, -0.002], [0.105, 0.037, 0.042]);
        let wrist = ellipsoid(p, [self.wrist_m - 0.05, 0.0, 0.0], [0.085, 0.018, 0.028]);
        smooth_min(smooth_min(bone, muscle, 0.014), wrist, 0.01)
    }

    fn hand(&self, p: Vec3) -> f32 {
        let [thumb, fingers @ ..] = &self.fingers;
        let (mut palm, mut digits) = (ellipsoid(p, [0.042, -0.008, 0.021], [0.042, 0.015, 0.016]), f32::MAX);
        for finger in fingers {
            let knuckle = finger.points[0];
            let metacarpal = limb(p, [0.014, -0.001, knuckle.z * 0.42], 0.0135, knuckle, finger.radii[0] + 0.001);
            palm = smooth_min(palm, metacarpal, 0.009);
            digits = digits.min(finger.distance(0, p));
        }
        smooth_min(smooth_min(palm, thumb.distance(0, p), 0.012), digits, 0.004)
    }
}

fn trunk(p: Vec3) -> f32 {
    let ribs = ellipsoid(p, [0.0, 1.320, -0.002], [0.130, 0.170, 0.102]);
    let belly = ellipsoid(p, [0.0, 1.125, -0.012], [0.111, 0.190, 0.081]);
    let pelvis = ellipsoid(p, [0.0, 0.970, 0.004], [0.132, 0.125, 0.088]);
    let mut trunk = smooth_min(smooth_min(ribs, belly, 0.035), pelvis, 0.035);
    for (centre, radii, fillet) in [
        ([0.052, 1.376, -0.054], [0.082, 0.070, 0.048], 0.016), // pectoral
        ([0.080, 1.330, 0.024], [0.060, 0.150, 0.060], 0.020),  // latissimus
        ([0.070, 1.390, 0.052], [0.072, 0.078, 0.050], 0.020),  // shoulder blade
        ([0.034, 1.150, 0.036], [0.040, 0.140, 0.038], 0.015),  // beside the spine
        ([0.056, 0.935, 0.036], [0.074, 0.090, 0.068], 0.020),  // gluteal
    ] {
        trunk = smooth_min(trunk, ellipsoid(p, centre, radii), fillet);
    }
    // The chest and back muscles run out to the arm, and fill the hollow in front of the shoulder.
    trunk = smooth_min(trunk, ellipsoid(p, [0.105, 1.402, 0.0], [0.085, 0.050, 0.068]), 0.03);
    let trapezius = limb(p, [0.0, 1.492, 0.026], 0.040, [0.150, 1.443, 0.012], 0.039);
    let neck = limb(p, [0.0, 1.460, 0.012], 0.050, [0.0, 1.605, -0.002], 0.042);
    smooth_min(smooth_min(trunk, trapezius, 0.025), neck, 0.018)
}

fn leg(p: Vec3) -> f32 {
    let thigh = limb(p, [0.086, 0.900, 0.0], 0.070, [0.090, 0.510, 0.0], 0.045);
    let shin = limb(p, [0.090, 0.490, 0.0], 0.043, [0.090, 0.100, 0.006], 0.026);
    let mut leg = smooth_min(thigh, shin, 0.008);
    for (centre, radii, fillet) in [
        ([0.100, 0.735, -0.018], [0.068, 0.185, 0.068], 0.015), // quadriceps
        ([0.088, 0.740, 0.022], [0.060, 0.165, 0.058], 0.015),  // hamstrings
        ([0.090, 0.508, -0.028], [0.032, 0.042, 0.028], 0.012), // kneecap
        ([0.092, 0.360, 0.020], [0.052, 0.118, 0.054], 0.020),  // calf
    ] {
        leg = smooth_min(leg, ellipsoid(p, centre, radii), fillet);
    }
    leg
}

fn foot(p: Vec3) -> f32 {
    let sole = limb(p, [0.090, 0.026, 0.028], 0.034, [0.092, 0.010, -0.110], 0.030);
    let instep = limb(p, [0.090, 0.078, -0.004], 0.031, [0.089, 0.022, -0.120], 0.024);
    let toes = ellipsoid(p, [0.091, 0.012, -0.122], [0.047, 0.030, 0.078]);
    smooth_min(smooth_min(sole, instep, 0.02), toes, 0.018)
}

/// The head, which is one rigid piece that the neck goes into.
pub fn head(p: Vec3) -> f32 {
    let p = Vec3::new(p.x.abs(), p.y, p.z);
    let cranium = ellipsoid(p, [0.0, 1.672, 0.0], [0.074, 0.084, 0.097]);
    let face = ellipsoid(p, [0.0, 1.632, -0.036], [0.060, 0.074, 0.060]);
    let jaw = limb(p, [0.0, 1.615, -0.014], 0.061, [0.0, 1.572, -0.058], 0.031);
    let skull = smooth_min(smooth_min(cranium, face, 0.025), jaw, 0.02);
    // Two flat cheeks meet in a soft keel down the face.
    let cheek = (p.x.hypot(0.012) * 0.62 - p.z * 0.78) - 0.084 + (1.64 - p.y).max(0.0) * 0.08;
    smooth_max(skull, cheek, 0.014)
}
