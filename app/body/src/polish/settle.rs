//! Poses one frame so that its limbs meet their goals and nothing is under the floor, which is at y = 0.

use echoform_assets::{BodyPose, Bone, Rigid, Side};
use glam::{Quat, Vec3};

use super::build::{ARMS, Build, LIMBS, shifted};
use crate::figure::{Figure, Limb};
use crate::math::{arc, smoothstep};

/// The trunk moves sooner than let a held limb stretch past this share of its length. Any straighter, and a millimetre
/// at the foot is degrees at the knee, which is what makes one pop.
const STRAIGHTEST: f32 = 0.992;
/// Past this share, a limb falls short of its goal more and more, and never locks.
const SOFT_FROM: f32 = 0.995;
/// A bent limb gives this share of what it has left before the trunk moves.
const GIVE: f32 = 0.7;
/// The share of its length that a limb which is quite free may fall short by.
const SLACK: f32 = 0.5;
const ROUNDS: usize = 3;
/// The furthest that a large head is tipped out of the floor's way.
const HEAD_TIP_RAD: f32 = 1.3;

/// Where a hand or a foot should be.
#[derive(Clone, Copy, Debug, Default)]
pub struct Goal {
    pub end: Rigid,
    /// From 0, at which it goes along when the trunk moves, to 1, at which it stays and the trunk must let it.
    pub hold: f32,
}

/// One for each of [`LIMBS`].
pub type Goals = [Goal; 4];

impl Goal {
    pub fn after_shift_m(&self, shift_m: Vec3) -> Vec3 {
        self.end.position + shift_m * (1.0 - self.hold)
    }
}

/// The share of its length that a limb is stretched to.
pub fn stretch(figure: &Figure, limb: Limb, build: &Build) -> f32 {
    figure[limb.upper].position.distance(figure[limb.end].position) / limb.length_m(&build.proportions)
}

/// The shift of the trunk nearest to `shift_m` that lets held limbs reach, and keeps the rest above the floor if asked.
/// Where both cannot be, as for a handstand under a huge head, the limbs win, short of sinking a knee or an elbow.
pub fn trunk_shift_m(figure: &Figure, goals: &Goals, build: &Build, mut shift_m: Vec3, minds_floor: bool) -> Vec3 {
    let trunk_m = build.trunk().map(|shape| shape.clearance_m(figure)).into_iter().fold(f32::INFINITY, f32::min);
    for _ in 0..ROUNDS {
        if minds_floor {
            shift_m.y = shift_m.y.max(-trunk_m);
        }
        for (limb, goal) in LIMBS.into_iter().zip(goals).filter(|(_, goal)| goal.hold > 0.0) {
            let own = stretch(figure, limb, build);
            // A limb that is letting go may fall short, or it would tether the trunk and then drop it.
            let allowed = (own + GIVE * (1.0 - own)).min(STRAIGHTEST) + (1.0 - goal.hold) * SLACK;
            let allowed_m = allowed * limb.length_m(&build.proportions);
            let span_m = goal.after_shift_m(shift_m) - figure[limb.upper].position - shift_m;
            shift_m += (span_m - span_m.clamp_length_max(allowed_m)) * goal.hold;
        }
        if minds_floor {
            shift_m.y += sunk_joint_m(figure, goals, build, shift_m);
        }
    }
    shift_m
}

/// How deep the lowest knee or elbow would be.
fn sunk_joint_m(figure: &Figure, goals: &Goals, build: &Build, shift_m: Vec3) -> f32 {
    let is_low = |(limb, _): &(Limb, &Goal)| {
        figure[limb.lower].position.y + shift_m.y < build.knee_m + 0.3 * limb.length_m(&build.proportions)
    };
    let depth_m = |(limb, goal): (Limb, &Goal)| {
        let mut posed = shifted(figure, shift_m);
        posed.reach(limb, goal.after_shift_m(shift_m), &build.proportions);
        build.knee_m - posed[limb.lower].position.y
    };
    LIMBS.into_iter().zip(goals).filter(is_low).map(depth_m).fold(0.0, f32::max)
}

/// How far to tip the head back, or forward if negative, to bring it out of the floor.
pub fn head_tip_rad(figure: &Figure, build: &Build) -> f32 {
    let depth_m = (-build.head.clearance_m(figure)).max(0.0);
    // On its back, a body tucks its chin in.
    let backward = ((0.5 - figure[Bone::Head].forward().y) * 4.0).clamp(-1.0, 1.0);
    (2.0 * depth_m / build.head.centre_m.length().max(1e-3)).min(HEAD_TIP_RAD) * backward
}

pub fn tip_head(figure: &mut Figure, tip_rad: f32) {
    figure[Bone::Head].rotation *= Quat::from_rotation_x(tip_rad);
}

/// Lifts the goals that are in the floor onto it.
pub fn lift(goals: &mut Goals, build: &Build) {
    for side in Side::BOTH {
        let foot = &mut goals[side as usize].end;
        foot.position.y = foot.position.y.max(build.standing_ankle_m(side, foot.rotation));
        let hand = &mut goals[ARMS + side as usize].end;
        hand.position.y = hand.position.y.max(build.wrist_m);
    }
}

/// Bends each limb to its goal.
pub fn reach(figure: &mut Figure, goals: &Goals, build: &Build) {
    for (limb, goal) in LIMBS.into_iter().zip(goals) {
        let (root_m, length_m) = (figure[limb.upper].position, limb.length_m(&build.proportions));
        let (span_m, soft_from) = (goal.end.position - root_m, stretch(figure, limb, build).max(SOFT_FROM));
        let (over, room) = ((span_m.length() / length_m - soft_from).max(0.0), (1.0 - soft_from).max(1e-6));
        let allowed_m = (soft_from + room * over / (over + room)) * length_m;
        figure.reach(limb, root_m + span_m.clamp_length_max(allowed_m), &build.proportions);
        let turn = goal.end.rotation * figure[limb.end].rotation.conjugate();
        figure[limb.end].rotation = goal.end.rotation;
        if let Some(side) = limb.end.side().filter(|&side| limb.end == Bone::LeftFoot.on(side)) {
            let toes = Bone::LeftToes.on(side);
            figure[toes].rotation = turn * figure[toes].rotation;
            figure.attach(toes, &build.proportions);
        }
    }
}

/// Straightens the fingers of a hand whose palm is on the floor, since curled ones would be in it.
pub fn open_hands(figure: &Figure, build: &Build, pose: &mut BodyPose) {
    for side in Side::BOTH {
        let wrist = figure[Bone::LeftHand.on(side)];
        let is_low = 1.0 - smoothstep(0.6 * build.hand_m, 1.2 * build.hand_m, wrist.position.y - build.wrist_m);
        let share = is_low * smoothstep(0.0, 0.4, (wrist.rotation * Vec3::Y).y);
        for bone in Bone::fingers(side).into_iter().flatten().filter(|_| share > 0.0) {
            pose.local[bone] = pose.local[bone].lerp(Quat::IDENTITY, share);
        }
    }
}

/// Bends wrists and toes just enough to keep their tips out of the floor.
pub fn lift_tips(figure: &mut Figure, build: &Build) {
    for side in Side::BOTH {
        let (hand, toes) = (Bone::LeftHand.on(side), Bone::LeftToes.on(side));
        let toe_m = Vec3::NEG_Z * 0.4 * build.ball_m(side).length();
        let toe_height_m = build.proportions.rest_position_m(toes).y;
        // Each bends back from its palm or sole, which tells the way even when it points straight down.
        for (bone, tip_m, least_m) in
            [(hand, build.fingertips_m(side), 0.3 * build.wrist_m), (toes, toe_m, toe_height_m)]
        {
            let joint = figure[bone];
            let (along, back) = ((joint.rotation * tip_m).normalize_or_zero(), joint.rotation * Vec3::Y);
            let lowest = ((least_m - joint.position.y) / tip_m.length().max(1e-6)).clamp(-1.0, 0.0);
            if along.y < lowest && build.bones.contains(bone) {
                let outward = (along.with_y(0.0) + back.with_y(0.0) * along.y.powi(2) * 0.5).normalize_or(Vec3::X);
                let wanted = outward * (1.0 - lowest * lowest).sqrt() + Vec3::Y * lowest;
                // The turn toward `back` sets in with the depth, so that a tip which only grazes is not swung round.
                let grazing =
                    along.with_y(0.0).normalize_or(outward) * (1.0 - lowest * lowest).sqrt() + Vec3::Y * lowest;
                let wanted = grazing.lerp(wanted, ((lowest - along.y) * 5.0).min(1.0));
                figure[bone].rotation = arc(along, wanted) * joint.rotation;
            }
        }
    }
}
