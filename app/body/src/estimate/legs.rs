//! Feet that stay planted, and step when the body has moved on.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, Rigid, Side};
use glam::{Quat, Vec3, Vec4};

use super::Frame;
use super::cues::Cues;
use super::model::Gait;
use crate::figure::{Figure, Limb};
use crate::math::{Timed, heading, level, smoothstep};

const TOES_OUT_RAD: f32 = 0.12;
/// A foot that points this far from where it should takes a step.
const TWIST_SLACK_RAD: f32 = 0.75;
/// After standing this long, a foot that is half its slack out of place is tidied up.
const TIDY_AFTER_S: f32 = 1.5;
const HEEL_LIFT_RAD: f32 = 1.1;
/// The fastest that a foot moves beneath a body that stays where it is.
const FOOT_SPEED_MPS: f32 = 2.0;
/// A raised heel lengthens a leg by about this much, and no more.
const DRAGGED_M: f32 = 0.08;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Foot {
    /// The spot on the floor where it stands or has just left, and for how long it has been untidy.
    planted: Timed,
    /// The spot on the floor beneath it, and the share of its step that is left.
    now: Timed,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Memory {
    feet: [Foot; 2],
    /// In `x`, how far the legs have left the floor to carry on from the pelvis, as when lying or upside down.
    free: Vec4,
}

impl Memory {
    pub(super) fn recentre(&mut self, new_from_old: Rigid) {
        for foot in &mut self.feet {
            foot.planted.recentre(new_from_old);
            foot.now.recentre(new_from_old);
        }
    }

    /// Poses both legs beneath the trunk.
    pub(super) fn solve(&mut self, model: &Gait, frame: &Frame<'_>, cues: &Cues, figure: &mut Figure) {
        let speed = cues.velocity_mps.length() / frame.size;
        let pace = speed * speed / (speed * speed + 0.5);
        let homes = Side::BOTH.map(|side| home(model, frame, cues, figure, side, pace));
        let hips_m = [Bone::LeftUpperLeg, Bone::RightUpperLeg].map(|hip| figure[hip].position);
        self.choose_step(model, frame, cues, homes, hips_m, pace);
        let upright = (figure[Bone::Hips].rotation * Vec3::Y).y;
        let lying = smoothstep(0.4, 0.27, hips_m[0].midpoint(hips_m[1]).y / frame.size) * smoothstep(0.6, 0.3, upright);
        self.free.x += (lying.max(smoothstep(-0.35, -0.75, upright)) - self.free.x) * frame.follow(0.2);
        for side in Side::BOTH {
            let (leg, toes, foot) = (Limb::leg(side), Bone::LeftToes.on(side), &mut self.feet[side as usize]);
            let (ankle, toes_rotation) = match frame.tracking.joint(leg.end) {
                Some(ankle) => {
                    // Should the tracker be lost, the foot stays where it was.
                    *foot = Foot::plant(Rigid::new(level(ankle.position), heading(ankle.rotation)));
                    (ankle, frame.tracking.joint(toes).unwrap_or(ankle).rotation)
                }
                None => {
                    let hip_m = hips_m[side as usize];
                    let airborne = smoothstep(0.04, 0.12, (hip_m.y - frame.standing_hip_m) / frame.size);
                    foot.jump(frame, cues, homes[side as usize], airborne);
                    let lift_m = foot.advance(model, frame, cues, homes[side as usize], pace, side);
                    let spot = foot.now.pose().unwrap_or_default();
                    let trailing =
                        smoothstep(-0.1, 0.3, (hip_m - spot.position).dot(spot.forward()) / frame.size) * pace;
                    let softness = model.soft_knee[0] * trailing + model.soft_knee[1] * airborne;
                    stand(spot, Lift { lift_m, softness, airborne, free: self.free.x }, side, frame, figure)
                }
            };
            (figure[leg.end].rotation, figure[toes].rotation) = (ankle.rotation, toes_rotation);
            match [leg.upper, leg.lower].map(|bone| frame.tracking.joint(bone)) {
                [Some(upper), Some(lower)] => {
                    (figure[leg.upper].rotation, figure[leg.lower].rotation) = (upper.rotation, lower.rotation);
                    figure.reach(leg, ankle.position, frame.proportions);
                }
                [_, Some(knee)] => {
                    let pole = knee.position - figure[leg.upper].position + knee.rotation * leg.bulge * 0.1;
                    figure.solve(leg, ankle.position, pole, frame.proportions);
                }
                [_, None] => {
                    // The knee's hinge lies between the pelvis's and the foot's, which holds in a squat and when lying.
                    let hinge = figure[Bone::Hips].rotation * Vec3::X + ankle.rotation * Vec3::X;
                    let along = (ankle.position - figure[leg.upper].position).normalize_or_zero();
                    let pole = hinge.cross(along) + hinge * (model.knees_out * side.sign());
                    figure.solve(leg, ankle.position, pole, frame.proportions);
                }
            }
        }
    }

    /// Lifts the foot that most needs to move, if one does and the other can bear the weight.
    fn choose_step(
        &mut self,
        model: &Gait,
        frame: &Frame<'_>,
        cues: &Cues,
        homes: [Rigid; 2],
        hips_m: [Vec3; 2],
        pace: f32,
    ) {
        let needs = [0, 1].map(|side| {
            let (foot, home) = (&mut self.feet[side], homes[side]);
            let Some(spot) = foot.planted.pose() else {
                *foot = Foot::plant(home);
                return 0.0;
            };
            let away_m = spot.position.distance(home.position + cues.velocity_mps * model.lead_s[0]);
            let twist = spot.rotation.angle_between(home.rotation) / TWIST_SLACK_RAD;
            let slack_m = (model.slack_m[0] + model.slack_m[1] * pace) * frame.size;
            let eager = (model.in_turn[0] * turn(model, cues, Side::BOTH[side], pace)).exp();
            // A foot must leave before the body has gone so far that it would be dragged.
            let hip_m = hips_m[side] + cues.velocity_mps * 0.05;
            let stretch_m =
                hip_m.with_y(hip_m.y.min(frame.standing_hip_m)).distance(spot.position) - frame.standing_hip_m;
            let leaving = cues.velocity_mps.dot(hip_m - spot.position) > 0.0;
            let dragged = if leaving { stretch_m / (DRAGGED_M * frame.size) } else { 0.0 };
            let need = (eager * away_m / slack_m).max(twist).max(dragged);
            foot.planted.time_s = if need > 0.5 && pace < 0.02 { foot.planted.time_s + frame.dt_s } else { 0.0 };
            match foot.step_left() > 0.0 {
                true => 0.0,
                false => need * if foot.planted.time_s > TIDY_AFTER_S { 2.0 } else { 1.0 },
            }
        });
        let side = usize::from(needs[1] > needs[0]);
        // In a run, the next step starts before the last has landed.
        let overlap = 0.45 * smoothstep(1.6, 3.0, cues.velocity_mps.length() / frame.size);
        if needs[side] > 1.0 && self.feet[1 - side].step_left() <= overlap {
            self.feet[side].now.time_s = 1.0;
        }
    }
}

/// From -1 to 1: how surely it is this foot's turn to be in the air. It keeps the steps in time with the player's own.
fn turn(model: &Gait, cues: &Cues, side: Side, pace: f32) -> f32 {
    let [by_hands, by_head, by_swing] = model.turn;
    let vote = by_hands * cues.stride[0] + by_head * cues.stride[1] - by_swing * cues.swing_m;
    side.sign() * (1.5 * pace).min(1.0) * vote / (1.0 + vote * vote).sqrt()
}

/// The spot on the floor where a foot belongs.
fn home(model: &Gait, frame: &Frame<'_>, cues: &Cues, figure: &Figure, side: Side, pace: f32) -> Rigid {
    let hips_m = figure[Bone::LeftUpperLeg].position.midpoint(figure[Bone::RightUpperLeg].position);
    let facing = heading(figure[Bone::Hips].rotation).lerp(cues.facing, 0.3);
    let [stance_m, crouching_m, hurrying_m] = model.stance_m;
    let out_m = stance_m + crouching_m * cues.crouched - hurrying_m * pace;
    let swing_m = (model.arm_swing[0] + model.arm_swing[1] * pace) * cues.swing_m.clamp(-0.6, 0.6);
    // Nobody squats with the head behind the hips, or with the hips on the floor: they sit, with the legs out in front.
    let reclined = smoothstep(-0.15, 0.1, (facing.conjugate() * (frame.head.position - hips_m)).z / frame.size);
    let sitting_m = 0.65 * smoothstep(0.22 + 0.5 * reclined, 0.13, hips_m.y / frame.size);
    let behind_m = model.behind_m[0] + model.behind_m[1] * cues.crouched - swing_m * side.sign() - sitting_m;
    let balance_m = level(hips_m.lerp(frame.head.position, model.under_head));
    let position = balance_m + facing * Vec3::new(out_m * side.sign(), 0.0, behind_m) * frame.size;
    Rigid::new(position, facing * Quat::from_rotation_y(-TOES_OUT_RAD * side.sign()))
}

impl Foot {
    fn plant(spot: Rigid) -> Foot {
        Foot { planted: Timed::new(spot, 0.0), now: Timed::new(spot, 0.0) }
    }

    fn step_left(&self) -> f32 {
        self.now.time_s
    }

    /// In a jump nothing is planted, and the feet travel with the body.
    fn jump(&mut self, frame: &Frame<'_>, cues: &Cues, home: Rigid, airborne: f32) {
        if airborne > 0.0 {
            let under = Rigid::new(home.position + cues.velocity_mps * 0.1, home.rotation);
            let spot = self.planted.pose().unwrap_or(home).lerp(under, airborne * frame.follow(0.1));
            self.planted = Timed::new(spot, 0.0);
        }
    }

    /// Carries on with any step, and returns how far the foot is off the floor.
    fn advance(&mut self, model: &Gait, frame: &Frame<'_>, cues: &Cues, home: Rigid, pace: f32, side: Side) -> f32 {
        let from = self.planted.pose().unwrap_or(home);
        if self.step_left() <= 0.0 {
            self.now = Timed::new(from, 0.0);
            return 0.0;
        }
        let step_s = (model.step_s[0] + model.step_s[1] * pace).max(0.15);
        let hurry = (model.in_turn[1] * turn(model, cues, side, pace)).exp();
        let left = (self.step_left() - hurry * frame.dt_s / step_s).clamp(0.0, 1.0);
        let ahead_m = (cues.velocity_mps * model.lead_s[1]).clamp_length_max(0.35 * frame.size);
        let landing = Rigid::new(home.position + cues.velocity_mps * (left * step_s) + ahead_m, home.rotation);
        let mut spot = from.lerp(landing, smoothstep(1.0, 0.0, left));
        // Where it belongs can change late in a step. It then lands short, and steps again.
        let fastest_mps = FOOT_SPEED_MPS * frame.size + 3.0 * cues.velocity_mps.length();
        spot.position = self.now.position.move_towards(spot.position, fastest_mps * frame.dt_s);
        self.now = Timed::new(spot, left);
        if left == 0.0 {
            self.planted = Timed::new(spot, 0.0);
        }
        let height_m =
            (model.lift_m[0] * frame.size + model.lift_m[1] * from.position.distance(landing.position)).min(0.25);
        // The heel comes up early and the foot skims in low.
        height_m * (0.5 * PI * left * (1.0 + left)).sin()
    }
}

/// What takes a foot off the floor.
struct Lift {
    /// The height of a step.
    lift_m: f32,
    /// The share of its length that the leg would rather not use.
    softness: f32,
    /// From 0 on the floor to 1 in a jump.
    airborne: f32,
    /// From 0 on the feet to 1 when lying or upside down.
    free: f32,
}

/// The ankle of a foot above `spot`, and the rotation of its toes.
fn stand(spot: Rigid, lift: Lift, side: Side, frame: &Frame<'_>, figure: &Figure) -> (Rigid, Quat) {
    let Lift { lift_m, softness, airborne, free } = lift;
    let (leg, proportions) = (Limb::leg(side), frame.proportions);
    let (hip_m, length_m) = (figure[leg.upper].position, leg.length_m(proportions));
    let flat_m = spot.position + Vec3::Y * (proportions.rest_position_m(leg.end).y + lift_m);

    // A leg that is too short for its foot raises the heel, and the toes stay where they are.
    let to_toes_m = proportions.offsets_m[Bone::LeftToes.on(side)];
    let easy_m = length_m * (1.0 - softness);
    let excess_m = hip_m.distance(flat_m) - easy_m;
    let short_m = 0.5 * (excess_m + (excess_m * excess_m + 1e-4 * frame.size).sqrt());
    let heel_rad = HEEL_LIFT_RAD * (1.1 * short_m / (HEEL_LIFT_RAD * to_toes_m.z.abs().max(0.05))).tanh();
    let rotation = spot.rotation * Quat::from_rotation_x(-heel_rad);
    let ankle_m = flat_m + spot.rotation * to_toes_m - rotation * to_toes_m;
    let standing = Rigid::new(
        ankle_m.lerp(ankle_m.move_towards(hip_m, (ankle_m.distance(hip_m) - easy_m).max(0.0)), airborne),
        rotation,
    );

    let pelvis = figure[Bone::Hips].rotation;
    let up = pelvis * Vec3::Y;

    let stretched_m = hip_m - up * (0.995 * length_m);
    let stretched_m = stretched_m.with_y(stretched_m.y.max(flat_m.y));
    let mut ankle = standing.lerp(Rigid::new(stretched_m, pelvis * Quat::from_rotation_x(-0.9)), free);

    // Hips that sink to the floor push the feet out, or an ankle would pass through its hip and flip the knee.
    let (out, sureness) = level(pelvis * Vec3::new(0.0, -1.0, -1.0)).normalize_and_length();
    let low = hip_m.y / frame.size;
    let room_m = (0.55 * smoothstep(0.6, 0.2, low) - 0.25) * frame.size - (ankle.position - hip_m).dot(out);
    ankle.position += out * room_m.max(0.0) * smoothstep(0.2, 0.7, sureness) * smoothstep(0.75, 0.5, low);
    let off_floor = free.max(airborne);
    (ankle, spot.rotation.lerp(ankle.rotation, off_floor))
}
