//! A pose in an animator's terms: a few dozen angles that read like a description and interpolate along arcs.

use bytemuck::{Pod, Zeroable};
use echoform_assets::{BodyPose, Bone, Proportions, Side};
use glam::{Quat, Vec3};

/// Degrees of lean forward, turn to the right and tilt to the right, in the character's frame.
pub type Attitude = [f32; 3];

/// A whole body. Angles are degrees.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Figure {
    /// From where they are in the T-pose.
    pub hips_m: [f32; 3],
    pub pelvis: Attitude,
    /// The spine shares out the difference from `pelvis`.
    pub chest: Attitude,
    /// The neck shares out the difference from `chest`.
    pub head: Attitude,
    /// Left, then right.
    pub arms: [Arm; 2],
    pub legs: [Leg; 2],
}

/// An arm relative to the chest. All zero hangs straight down with the palm inward.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Arm {
    /// Forward and up.
    pub swing: f32,
    /// Outward and up.
    pub spread: f32,
    /// About the vertical, from the side toward the front.
    pub across: f32,
    /// About its own length, carrying a bent forearm outward.
    pub twist: f32,
    pub elbow: f32,
    /// The forearm's twist, turning the palm forward.
    pub roll: f32,
    /// Toward the palm.
    pub wrist: f32,
    /// From 0 for a flat hand to 1 for a fist.
    pub grip: f32,
}

/// A leg in the air, relative to the pelvis. One on the ground is placed by [`super::legs::plant`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Leg {
    /// The thigh, forward and up.
    pub lift: f32,
    pub spread: f32,
    pub knee: f32,
    /// The toes, away from the shin.
    pub point: f32,
}

pub const RELAXED: Arm =
    Arm { swing: 1.0, spread: 8.0, across: 0.0, twist: -12.0, elbow: 16.0, roll: -8.0, wrist: 6.0, grip: 0.27 };

pub const STANDING: Figure = Figure {
    hips_m: [0.0, -0.014, 0.0],
    pelvis: [2.0, 0.0, 0.0],
    chest: [1.0, 0.0, 0.0],
    head: [0.0; 3],
    arms: [RELAXED; 2],
    legs: [leg(8.0, 2.0, 12.0, 0.0); 2],
};

pub const fn arm(swing: f32, spread: f32, elbow: f32, grip: f32) -> Arm {
    Arm { swing, spread, elbow, grip, ..RELAXED }
}

pub const fn leg(lift: f32, spread: f32, knee: f32, point: f32) -> Leg {
    Leg { lift, spread, knee, point }
}

pub fn rotation(&[lean, turn, tilt]: &Attitude) -> Quat {
    about_y(-turn) * about_x(-lean) * about_z(-tilt)
}

pub fn about_x(degrees: f32) -> Quat {
    Quat::from_rotation_x(degrees.to_radians())
}

pub fn about_y(degrees: f32) -> Quat {
    Quat::from_rotation_y(degrees.to_radians())
}

fn about_z(degrees: f32) -> Quat {
    Quat::from_rotation_z(degrees.to_radians())
}

impl Figure {
    /// The reflection, with left and right swapped.
    pub fn mirrored(&self) -> Figure {
        let flip = |&[lean, turn, tilt]: &Attitude| [lean, -turn, -tilt];
        Figure {
            hips_m: [-self.hips_m[0], self.hips_m[1], self.hips_m[2]],
            pelvis: flip(&self.pelvis),
            chest: flip(&self.chest),
            head: flip(&self.head),
            arms: [self.arms[1], self.arms[0]],
            legs: [self.legs[1], self.legs[0]],
        }
    }

    pub fn body(&self, proportions: &Proportions) -> BodyPose {
        let mut body = BodyPose::rest(proportions);
        body.hips_m += Vec3::from(self.hips_m);
        let (pelvis, chest, head) = (rotation(&self.pelvis), rotation(&self.chest), rotation(&self.head));
        let (spine, neck) =
            ((pelvis.conjugate() * chest).to_scaled_axis(), (chest.conjugate() * head).to_scaled_axis());
        body.local[Bone::Hips] = pelvis;
        for (bone, bend) in [
            (Bone::Spine, spine * 0.3),
            (Bone::Chest, spine * 0.35),
            (Bone::UpperChest, spine * 0.35),
            (Bone::Neck, neck * 0.45),
            (Bone::Head, neck * 0.55),
        ] {
            body.local[bone] = Quat::from_scaled_axis(bend);
        }
        for side in Side::BOTH {
            // Limbs are worked out for the right side, and reflected for the left.
            let mut set = |bone: Bone, turn: Quat| {
                body.local[bone.on(side)] = Quat::from_xyzw(turn.x, turn.y * side.sign(), turn.z * side.sign(), turn.w);
            };
            self.arms[side as usize].pose(&mut set);
            let Leg { lift, spread, knee, point } = self.legs[side as usize];
            set(Bone::RightUpperLeg, about_x(lift) * about_z(spread) * about_y(-spread));
            set(Bone::RightLowerLeg, about_x(-knee));
            set(Bone::RightFoot, about_x(-point));
            set(Bone::RightToes, about_x(-0.2 * point));
        }
        body
    }
}

impl Arm {
    fn pose(&self, set: &mut impl FnMut(Bone, Quat)) {
        let upper = about_y(self.across) * about_x(self.swing) * about_z(self.spread - 90.0) * about_x(self.twist);
        // The collarbone follows the arm: up as it rises, and forward as it reaches.
        let toward = upper * Vec3::X;
        let collar = about_y(-13.0 * toward.z) * about_z(5.0 * (1.0 + toward.y).powi(2) - 4.0);
        set(Bone::RightShoulder, collar);
        set(Bone::RightUpperArm, collar.conjugate() * upper);
        set(Bone::RightLowerArm, about_y(self.elbow));
        set(Bone::RightHand, about_x(self.roll) * about_z(-self.wrist));

        let [thumb, fingers @ ..] = Bone::fingers(Side::Right);
        let open = 1.0 - self.grip;
        for (index, finger) in fingers.into_iter().enumerate() {
            // A loose hand curls more toward the little finger, and an open one fans out.
            let curl = self.grip * (1.0 + open * (0.27 * index as f32 - 0.3));
            set(finger[0], about_y((1.2 - index as f32) * 5.0 * open * open) * about_z(-82.0 * curl));
            set(finger[1], about_z(-98.0 * curl));
            set(finger[2], about_z(-62.0 * curl));
        }
        // The thumb lies at 45 degrees to the fingers, and folds under them.
        let hinge = Vec3::new(-0.5, -0.7, -0.5).normalize();
        set(thumb[0], about_x(-14.0 - 26.0 * self.grip) * about_y(-8.0));
        set(thumb[1], Quat::from_axis_angle(hinge, (6.0 + 34.0 * self.grip).to_radians()));
        set(thumb[2], Quat::from_axis_angle(hinge, (6.0 + 44.0 * self.grip).to_radians()));
    }
}
