//! The neck, spine and pelvis.

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, Rigid, Side};
use glam::{Quat, Vec3};

use super::cues::{Cues, hand_axes};
use super::model::Trunk;
use super::{Frame, arms};
use crate::figure::{Figure, Limb};
use crate::math::{arc, level, smoothstep};

/// The hips' height when lying, and when sitting on the floor.
const LOWEST_HIPS_M: [f32; 2] = [0.11, 0.17];
/// How much of the way from the pelvis to the upper chest each bone of the trunk has turned.
const SPINE: [(Bone, f32); 4] = [(Bone::Hips, 0.0), (Bone::Spine, 0.35), (Bone::Chest, 0.7), (Bone::UpperChest, 1.0)];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Memory {
    /// The chest and the pelvis, relative to the facing.
    lean: [Quat; 2],
    /// The swing that keeps the hips out of the floor, relative to the facing.
    rescue: Quat,
}

fn weigh(weights: &[f32], cues: &[f32]) -> f32 {
    weights.iter().zip(cues).map(|(weight, cue)| weight * cue).sum()
}

fn attitude(pitch: &[f32], roll: &[f32], twist: &[f32], cues: &Cues) -> Quat {
    let pitch_rad = weigh(pitch, &cues.even).clamp(-0.8, 1.9);
    let (roll_rad, twist_rad) = (weigh(roll, &cues.odd).clamp(-0.9, 0.9), weigh(twist, &cues.odd).clamp(-0.9, 0.9));
    Quat::from_scaled_axis(Vec3::new(-pitch_rad, 0.0, -roll_rad)) * Quat::from_rotation_y(twist_rad)
}

impl Memory {
    pub(super) const UPRIGHT: Memory = Memory { lean: [Quat::IDENTITY; 2], rescue: Quat::IDENTITY };

    /// Poses the trunk beneath the head, and the roots of the limbs on it.
    pub(super) fn solve(&mut self, model: &Trunk, frame: &Frame<'_>, cues: &Cues, hands: [Rigid; 2]) -> Figure {
        let facing = cues.facing;
        let mut lean = [
            attitude(&model.chest_pitch, &model.chest_roll, &model.chest_twist, cues),
            attitude(&model.pelvis_pitch, &model.pelvis_roll, &model.pelvis_twist, cues),
        ];
        let mut figure = Figure::default();
        figure[Bone::Head] = frame.head;
        hang(&mut figure, lean.map(|lean| facing * lean), model, frame);
        let torque = facing.conjugate() * arm_torque(&mut figure, model, frame, hands);
        let (off_feet, share) = self.off_feet(frame, facing);
        for (part, give) in [model.chest_give, model.pelvis_give].into_iter().enumerate() {
            let pulled = Quat::from_scaled_axis((torque * Vec3::from(give)).clamp_length_max(0.7)) * lean[part];
            self.lean[part] = self.lean[part].lerp(pulled.lerp(off_feet, share), frame.follow(model.lag_s[part]));
            lean[part] = facing * self.lean[part];
        }
        let tracked = [Bone::UpperChest, Bone::Hips].map(|bone| frame.tracking.joint(bone));
        if let [None, Some(hips)] = tracked {
            // The chest takes half of the correction that the tracker makes to the pelvis.
            lean[0] = lean[0].lerp(hips.rotation * lean[1].conjugate() * lean[0], 0.5);
        }
        let lean = [0, 1].map(|part| tracked[part].map_or(lean[part], |joint| joint.rotation));
        hang(&mut figure, lean, model, frame);
        match tracked[1] {
            Some(hips) => swing_hips(&mut figure, hips.position, frame),
            None => self.keep_off_floor(&mut figure, facing, frame),
        }
        figure
    }

    /// Tips the trunk until the hips clear the floor. Which way can change at once, so the swing is eased.
    fn keep_off_floor(&mut self, figure: &mut Figure, facing: Quat, frame: &Frame<'_>) {
        let (head_m, trunk_m) = (frame.head.position, figure[Bone::Hips].position - frame.head.position);
        let lowest_m = (head_m.y / frame.size).clamp(LOWEST_HIPS_M[0], LOWEST_HIPS_M[1]) * frame.size;
        let mut swing = Quat::IDENTITY;
        if head_m.y + trunk_m.y < lowest_m {
            let down_m = (head_m.y - lowest_m).max(0.0);
            let aside_m = (trunk_m.length_squared() - down_m * down_m).max(0.0).sqrt();
            let away = level(trunk_m).normalize_or(facing * Vec3::Z);
            swing = facing.conjugate() * arc(trunk_m, away * aside_m - Vec3::Y * down_m) * facing;
        }
        self.rescue = self.rescue.lerp(swing, frame.follow(0.12));
        if self.rescue.xyz().length_squared() > 1e-9 {
            swing_hips(figure, head_m + facing * self.rescue * facing.conjugate() * trunk_m, frame);
        }
    }

    /// Captures of people on their feet say nothing of lying down or hanging upside down. There the trunk lines up with
    /// the head. Returns that attitude, relative to the facing, and how far it applies.
    fn off_feet(&self, frame: &Frame<'_>, facing: Quat) -> (Quat, f32) {
        let head = facing.conjugate() * frame.head.rotation;
        let crown = head * Vec3::Y;
        let inverted = smoothstep(-0.6, -0.9, crown.y);
        // A low head that is tipped back is reclining, from higher up than one that is not.
        let (height, tipped) = (frame.head.position.y / frame.standing_head_m, smoothstep(0.2, 0.8, crown.z));
        let lying = smoothstep(0.36 + 0.3 * tipped, 0.22 + 0.25 * tipped, height) * (1.0 - inverted);
        if lying == 0.0 {
            return (head, inverted);
        }
        // A head that is upright near the floor could be propped either way, so the trunk stays on the side it is on.
        let along = level(crown * 2.0 + self.lean[0] * Vec3::Y).normalize_or(Vec3::NEG_Z);
        let rise = ((height - 0.1) / 0.4).clamp(0.0, 0.9);
        let along = along * (1.0 - rise * rise).sqrt() + Vec3::Y * rise;
        (head.lerp(arc(crown, along) * head, lying / (lying + inverted)), inverted + lying)
    }
}

/// Bends the spine between the chest and the pelvis, except where it is tracked.
fn hang(figure: &mut Figure, [chest, pelvis]: [Quat; 2], model: &Trunk, frame: &Frame<'_>) {
    let tracked = |bone: Bone| frame.tracking.joint(bone).map(|joint| joint.rotation);
    for (bone, share) in SPINE {
        figure[bone].rotation = tracked(bone).unwrap_or_else(|| pelvis.lerp(chest, share));
    }
    figure[Bone::Neck].rotation =
        tracked(Bone::Neck).unwrap_or_else(|| chest.lerp(frame.head.rotation, model.neck_share));
    for collar in [Bone::LeftShoulder, Bone::RightShoulder] {
        figure[collar].rotation = tracked(collar).unwrap_or(figure[Bone::UpperChest].rotation);
    }
    figure.hang_trunk(frame.proportions);
}

/// How the arms would turn the trunk about the head: a taut arm pulls its shoulder, and a hand says where its elbow is.
fn arm_torque(figure: &mut Figure, model: &Trunk, frame: &Frame<'_>, hands: [Rigid; 2]) -> Vec3 {
    let mut torque = Vec3::ZERO;
    for side in Side::BOTH {
        let (hand, arm) = (hands[side as usize], Limb::arm(side));
        arms::follow_reach(figure, side, hand.position, frame);
        let (shoulder_m, [upper_m, lower_m]) = (figure[arm.upper].position, arm.lengths_m(frame.proportions));
        let (to_wrist, wrist_m) = (hand.position - shoulder_m).normalize_and_length();
        let excess_m = (wrist_m - model.taut * (upper_m + lower_m)).min(0.3);
        let taut_m = 0.5 * (excess_m + (excess_m * excess_m + 0.0002).sqrt());
        let elbow_m = hand.position - hand_axes(hand.rotation, side)[0] * lower_m;
        let (to_elbow, distance_m) = (elbow_m - shoulder_m).normalize_and_length();
        let pull_m = to_wrist * taut_m + to_elbow * (model.elbow_pull * (distance_m - upper_m).clamp(-0.15, 0.15));
        torque += (shoulder_m - frame.head.position).cross(pull_m);
    }
    torque * 10.0 / (frame.size * frame.size)
}

/// Swings the bones of the trunk that are not tracked, so that the hips come toward `target_m`.
fn swing_hips(figure: &mut Figure, target_m: Vec3, frame: &Frame<'_>) {
    let free = |bone: &Bone| frame.tracking.joint(*bone).is_none();
    let bones = [Bone::Hips, Bone::Spine, Bone::Chest, Bone::UpperChest, Bone::Neck].into_iter().filter(free);
    let along = |bone: Bone| figure[Bone::ALL[bone as usize + 1]].position - figure[bone].position;
    let span_m: Vec3 = bones.clone().map(along).sum();
    if span_m.length_squared() > 0.01 {
        let swing = arc(span_m, span_m + figure[Bone::Hips].position - target_m);
        let collars = [Bone::LeftShoulder, Bone::RightShoulder].into_iter().filter(|_| free(&Bone::UpperChest));
        bones.chain(collars.filter(free)).for_each(|bone| figure[bone].rotation = swing * figure[bone].rotation);
        figure.hang_trunk(frame.proportions);
    }
}
