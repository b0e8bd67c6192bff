//! Performances whose feet are exactly planted, and ways to measure what becomes of them.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use echoform_assets::take::Edit;
use echoform_assets::{BodyPose, Bone, Joints, Proportions, Side, Take, TakeFrame, builtin, export};
use echoform_body::polish::{self, Physique};
use glam::{Quat, Vec3};

pub const FPS: f32 = 60.0;
pub const WALK_MPS: f32 = 1.0;

pub fn performed(seconds: f32, perform: impl Fn(f32, &mut BodyPose)) -> Take {
    let frames = (0..=(seconds * FPS).round() as u32).map(|index| {
        let mut pose = BodyPose::rest(&Proportions::default());
        for side in Side::BOTH {
            pose.local[Bone::LeftUpperArm.on(side)] = Quat::from_rotation_z(-1.2 * side.sign());
        }
        perform(index as f32 / FPS, &mut pose);
        TakeFrame { pose, ..TakeFrame::default() }
    });
    Take { fps: FPS.into(), frames: frames.collect(), ..Take::default() }
}

/// Bends a leg under upright hips so that its flat foot is at `z_m`, and `lift_m` off the floor.
pub fn place_foot(pose: &mut BodyPose, side: Side, z_m: f32, lift_m: f32) {
    let (ahead_m, down_m) = (pose.hips_m.z - z_m, pose.hips_m.y - 0.06 - 0.08 - lift_m);
    let (swing_rad, bend_rad) = (ahead_m.atan2(down_m), (ahead_m.hypot(down_m) / 0.84).min(1.0).acos());
    pose.local[Bone::LeftUpperLeg.on(side)] = Quat::from_rotation_x(swing_rad + bend_rad);
    pose.local[Bone::LeftLowerLeg.on(side)] = Quat::from_rotation_x(-2.0 * bend_rad);
    pose.local[Bone::LeftFoot.on(side)] = Quat::from_rotation_x(bend_rad - swing_rad);
}

/// How far a step that starts at 0 and ends at 1 has gone, and how high it is.
pub fn step(phase: f32) -> (f32, f32) {
    let phase = phase.clamp(0.0, 1.0);
    ((1.0 - (PI * phase).cos()) / 2.0, 0.1 * (PI * phase).sin().max(0.0))
}

/// A stride a second. The left foot is down for the first 0.6 s of each, and the right half a second later.
pub fn walk(seconds: f32) -> Take {
    performed(seconds, |time_s, pose| {
        pose.hips_m = Vec3::new(0.0, 0.9 + 0.01 * (2.0 * TAU * time_s).sin(), -WALK_MPS * time_s);
        for (side, lead) in [(Side::Left, 0.0), (Side::Right, 0.5)] {
            let strides = time_s + lead;
            let (gone, lift_m) = step((strides.fract() - 0.6) / 0.4);
            place_foot(pose, side, -WALK_MPS * (strides.floor() + gone + 0.3 - lead), lift_m);
        }
    })
}

/// Straight arms swing together in front until the hands are 3 cm apart, at 1 s.
pub fn clap() -> Take {
    performed(2.0, |time_s, pose| {
        let closed = 1.0 - (time_s - 1.0).abs().powi(2);
        for side in Side::BOTH {
            let turn = |angle_rad: f32| Quat::from_rotation_y(angle_rad * side.sign());
            pose.local[Bone::LeftUpperArm.on(side)] = turn(1.35 * closed);
            pose.local[Bone::LeftLowerArm.on(side)] = turn(1.215 * closed);
            pose.local[Bone::LeftHand.on(side)] = turn((FRAC_PI_2 - 2.565) * closed) * Quat::from_rotation_x(FRAC_PI_2);
        }
    })
}

/// The doll with other limbs.
pub fn physique(arms: f32, legs: f32) -> Physique {
    let mut proportions = Proportions::default().with_arms_scaled(arms);
    for bone in [Bone::LeftLowerLeg, Bone::LeftFoot, Bone::RightLowerLeg, Bone::RightFoot] {
        proportions.offsets_m[bone] *= legs;
    }
    proportions.offsets_m[Bone::Hips].y += 0.84 * (legs - 1.0);
    Physique::new(&export::reshaped(&builtin::doll(), &proportions))
}

pub fn edit(change: impl FnOnce(&mut Edit)) -> Edit {
    let mut edit = Edit::default();
    change(&mut edit);
    edit
}

pub fn play(take: &Take, edit: &Edit, physique: Option<&Physique>) -> Vec<Joints> {
    joints(&polish::play(take, edit, FPS.into(), physique, &mut |_| Ok(())).unwrap().to_take())
}

pub fn joints(take: &Take) -> Vec<Joints> {
    take.frames.iter().map(|frame| frame.pose.joints(&take.proportions)).collect()
}

/// The furthest that a joint gets over the floor from where it starts.
pub fn slide_m(frames: &[Joints], bone: Bone) -> f32 {
    frames
        .iter()
        .map(|joints| (joints[bone].position - frames[0][bone].position).with_y(0.0).length())
        .fold(0.0, f32::max)
}

/// The largest change of a joint's velocity from one frame to the next, in metres a frame.
pub fn jolt_m(frames: &[Joints], bone: Bone) -> f32 {
    let jolt_m = |three: &[Joints]| three[0][bone].position - 2.0 * three[1][bone].position + three[2][bone].position;
    frames.windows(3).map(|three| jolt_m(three).length()).fold(0.0, f32::max)
}
