//! Collarbones and elbows.

use bytemuck::{Pod, Zeroable};
use echoform_assets::{BodyPose, Bone, Rigid, Side};
use glam::{Quat, Vec3, Vec4};

use super::guess::Guess;
use super::limbs;
use super::sample::Sample;
use crate::figure::{Figure, Limb};
use crate::math::{Glide, arc, facing, smoothstep};

/// How long an arm takes to drop when its wrist is lost, and to come back when it is found.
const EASE_S: [f32; 2] = [0.7, 0.3];
/// An elbow swings round its arm no faster than this, so it cannot flip.
const SWIVEL_RAD_PER_S: f32 = 12.0;
/// Collarbones help before an arm is quite straight, where the elbow would snap.
const COMFORTABLE_REACH: f32 = 0.995;
/// How far a collarbone rises under a straight arm that points up, and comes forward behind one that points ahead.
const RAISE_RAD: f32 = 0.25;
const FORWARD_RAD: f32 = 0.12;
/// A lost arm hangs while the body travels slower than the first, and swings as guessed above the second.
const SWINGING_MPS: [f32; 2] = [0.4, 1.2];
/// How far above the floor an elbow or a wrist is when it rests on it.
const LOWEST_M: f32 = 0.03;

/// What one arm remembers. Zero at first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Arm {
    elbow: Swivel,
    glide: Glide,
    was_tracked: [u32; 4],
}

impl Arm {
    pub(super) fn recentre(&mut self, new_from_old: Rigid) {
        self.glide.recentre(new_from_old);
    }

    /// Brings the guessed arm to its wrist, or as near as it reaches.
    pub(super) fn solve(
        &mut self,
        figure: &mut Figure,
        side: Side,
        guess: &Guess,
        previous: Option<&BodyPose>,
        sample: &Sample<'_>,
    ) {
        let (arm, proportions) = (Limb::arm(side), sample.proportions);
        let length_m = arm.length_m(proportions);
        if sample.joint(arm.end).or(sample.joint(arm.lower)).is_none() {
            hang(figure, side, smoothstep(SWINGING_MPS[1], SWINGING_MPS[0], guess.travel_mps().length()), sample);
        }
        limbs::attach(figure, arm, sample);
        let hand = self.hand(figure, arm, previous, sample);
        figure[arm.end].rotation = hand.rotation;
        if limbs::is_tracked(arm, sample) {
            figure.shrug(side, hand.position, 1.001 * length_m, proportions);
            figure.reach(arm, hand.position, proportions);
            self.elbow = Swivel::zeroed();
            return;
        }
        if sample.joint(Bone::LeftShoulder.on(side)).is_none() {
            follow_reach(figure, side, hand.position, sample);
        }
        figure.shrug(side, hand.position, COMFORTABLE_REACH * length_m, proportions);
        limbs::attach(figure, arm, sample);

        let chest = figure[Bone::UpperChest].rotation;
        let sunk_m = (3.0 * LOWEST_M * sample.size - figure[arm.lower].position.y).max(0.0);
        let clear_m = (Vec3::Y + chest * Vec3::X * side.sign()) * 1.5 * sunk_m;
        let pole_m = limbs::pole_m(figure, arm, hand.position, sample) + clear_m;
        self.elbow.solve(figure, arm, hand.position, pole_m, chest, sample);
    }

    /// The tracked hand joint, or else the guessed one. One that comes or goes eases across.
    fn hand(&mut self, figure: &Figure, arm: Limb, previous: Option<&BodyPose>, sample: &Sample<'_>) -> Rigid {
        let (tracked, guessed) = (sample.joint(arm.end), figure[arm.end]);
        let above_floor_m = guessed.position.with_y(guessed.position.y.max(LOWEST_M * sample.size));
        let hand = tracked.unwrap_or(Rigid::new(above_floor_m, guessed.rotation));
        let is_tracked = u32::from(tracked.is_some());
        let changed = std::mem::replace(&mut self.was_tracked[0], is_tracked) != is_tracked;
        if let Some(previous) = previous.filter(|_| changed) {
            self.glide = Glide::new(Figure::new(previous, sample.proportions)[arm.end], hand);
        }
        self.glide.apply(hand, sample.dt_s, EASE_S[is_tracked as usize])
    }
}

/// Raises a shoulder as its hand goes up, and brings it forward with a long reach. Real collarbones do, but those of
/// most captures hardly move, so the network cannot learn it.
fn follow_reach(figure: &mut Figure, side: Side, wrist_m: Vec3, sample: &Sample<'_>) {
    let (collar, arm, chest) = (Bone::LeftShoulder.on(side), Limb::arm(side), figure[Bone::UpperChest].rotation);
    let reach = chest.conjugate() * (wrist_m - figure[arm.upper].position) / arm.length_m(sample.proportions);
    let (raise_rad, forward_rad) =
        (RAISE_RAD * smoothstep(0.2, 1.0, reach.y), FORWARD_RAD * smoothstep(0.6, 1.0, -reach.z));
    let turn = Quat::from_scaled_axis(chest * Vec3::new(0.0, forward_rad, raise_rad) * side.sign());
    figure[collar].rotation = turn * figure[collar].rotation;
    figure.attach(arm.upper, sample.proportions);
}

/// Turns an arm by `share` toward hanging with its palm to the thigh, unless it is too near the floor to hang.
fn hang(figure: &mut Figure, side: Side, share: f32, sample: &Sample<'_>) {
    let (arm, across) = (Limb::arm(side), figure[Bone::UpperChest].rotation * Vec3::X);
    let share = share * smoothstep(0.45, 0.7, figure[arm.upper].position.y / sample.size);
    let upper = facing(across) * Quat::from_rotation_x(-0.08) * Quat::from_rotation_z(-1.43 * side.sign());
    let lower = upper * Quat::from_rotation_y(0.35 * side.sign());
    for (bone, hanging) in [(arm.upper, upper), (arm.lower, lower), (arm.end, lower)] {
        figure[bone].rotation = figure[bone].rotation.lerp(hanging, share);
    }
}

/// Which way an arm and its elbow last pointed, in the space of the chest. Zero at first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Swivel {
    along: Vec4,
    pole: Vec4,
}

impl Swivel {
    /// Poses an arm with its end at `target_m`. The elbow is carried along, and turns toward `pole_m`.
    fn solve(
        &mut self,
        figure: &mut Figure,
        arm: Limb,
        target_m: Vec3,
        pole_m: Vec3,
        chest: Quat,
        sample: &Sample<'_>,
    ) {
        let along = (chest.conjugate() * (target_m - figure[arm.upper].position)).normalize_or(Vec3::NEG_Y);
        let wanted_m = (chest.conjugate() * pole_m / sample.size).reject_from_normalized(along);
        let carried = (arc(self.along.truncate(), along) * self.pole.truncate()).reject_from_normalized(along);
        let pole = match carried.try_normalize() {
            Some(pole) => {
                let angle_rad = wanted_m.dot(along.cross(pole)).atan2(wanted_m.dot(pole));
                // A pole that lies along the arm has no direction worth following.
                let (step_rad, limit_rad) =
                    (angle_rad * smoothstep(0.0, 0.04, wanted_m.length()), SWIVEL_RAD_PER_S * sample.dt_s);
                let (sin, cos) = step_rad.clamp(-limit_rad, limit_rad).sin_cos();
                pole * cos + along.cross(pole) * sin
            }
            None => wanted_m.normalize_or(Vec3::Z),
        };
        *self = Swivel { along: along.extend(0.0), pole: pole.extend(0.0) };
        figure.solve(arm, target_m, chest * pole, sample.proportions);
    }
}
