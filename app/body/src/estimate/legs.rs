//! Feet that stay planted, and step when the body has moved on.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, Rigid, Side};
use glam::{Quat, Vec3};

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
const HEEL_LIFT_RAD: f32 = 0.9;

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
        self.choose_step(model, frame, cues, homes, pace);
        for side in Side::BOTH {
            let (leg, toes, foot) = (Limb::leg(side), Bone::LeftToes.on(side), &mut self.feet[side as usize]);
            let (ankle, toes_rotation) = match frame.tracking.joint(leg.end) {
                Some(ankle) => {
                    // Should the tracker be lost, the foot stays where it was.
                    *foot = Foot::plant(Rigid::new(level(ankle.position), heading(ankle.rotation)));
                    (ankle, frame.tracking.joint(toes).unwrap_or(ankle).rotation)
                }
                None => {
                    let lift_m =
                        foot.advance(model, frame, cues, homes[side as usize], pace, figure[leg.upper].position);
                    stand(foot.now.pose().unwrap_or_default(), lift_m, side, frame, figure)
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
    fn choose_step(&mut self, model: &Gait, frame: &Frame<'_>, cues: &Cues, homes: [Rigid; 2], pace: f32) {
        let needs = [0, 1].map(|side| {
            let (foot, home) = (&mut self.feet[side], homes[side]);
            let Some(spot) = foot.planted.pose() else {
                *foot = Foot::plant(home);
                return 0.0;
            };
            let away_m = spot.position.distance(home.position + cues.velocity_mps * model.lead_s[0]);
            let twist = spot.rotation.angle_between(home.rotation) / TWIST_SLACK_RAD;
            let need = (away_m / (model.slack_m * frame.size)).max(twist);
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

/// The spot on the floor where a foot belongs.
fn home(model: &Gait, frame: &Frame<'_>, cues: &Cues, figure: &Figure, side: Side, pace: f32) -> Rigid {
    let hips_m = figure[Bone::LeftUpperLeg].position.midpoint(figure[Bone::RightUpperLeg].position);
    let facing = heading(figure[Bone::Hips].rotation).lerp(cues.facing, 0.3);
    let [stance_m, crouching_m, hurrying_m] = model.stance_m;
    let out_m = stance_m + crouching_m * cues.crouched - hurrying_m * pace;
    let swing_m = (model.arm_swing[0] + model.arm_swing[1] * pace) * cues.swing_m.clamp(-0.6, 0.6);
    // Hips this low are sitting on the floor, with the legs out in front.
    let sitting_m = 0.65 * smoothstep(0.22, 0.13, hips_m.y / frame.size);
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

    /// Carries on with any step, and returns how far the foot is off the floor.
    fn advance(&mut self, model: &Gait, frame: &Frame<'_>, cues: &Cues, home: Rigid, pace: f32, hip_m: Vec3) -> f32 {
        let mut from = self.planted.pose().unwrap_or(home);
        // In a jump nothing is planted, and the feet travel with the body.
        let airborne = smoothstep(0.07, 0.14, (hip_m.y - frame.standing_hip_m) / frame.size);
        if airborne > 0.0 {
            let under = Rigid::new(home.position + cues.velocity_mps * 0.1, home.rotation);
            from = from.lerp(under, airborne * frame.follow(0.1));
            self.planted = Timed::new(from, 0.0);
        }
        if self.step_left() <= 0.0 {
            self.now = Timed::new(from, 0.0);
            return 0.0;
        }
        let step_s = (model.step_s[0] - model.step_s[1] * pace).max(0.15);
        let left = (self.step_left() - frame.dt_s / step_s).clamp(0.0, 1.0);
        let ahead_m = (cues.velocity_mps * model.lead_s[1]).clamp_length_max(0.35 * frame.size);
        let landing = Rigid::new(home.position + cues.velocity_mps * (left * step_s) + ahead_m, home.rotation);
        let spot = from.lerp(landing, smoothstep(1.0, 0.0, left));
        self.now = Timed::new(spot, left);
        if left == 0.0 {
            self.planted = Timed::new(spot, 0.0);
        }
        let height_m = (0.03 * frame.size + 0.05 * from.position.distance(landing.position)).min(0.15);
        height_m * (PI * left).sin()
    }
}

/// The ankle of a foot that is `lift_m` above `spot`, and the rotation of its toes.
fn stand(spot: Rigid, lift_m: f32, side: Side, frame: &Frame<'_>, figure: &Figure) -> (Rigid, Quat) {
    let (leg, proportions) = (Limb::leg(side), frame.proportions);
    let (hip_m, length_m) = (figure[leg.upper].position, leg.length_m(proportions));
    let flat_m = spot.position + Vec3::Y * (proportions.rest_position_m(leg.end).y + lift_m);

    // A leg that is too short for its foot raises the heel, and the toes stay where they are.
    let to_toes_m = proportions.offsets_m[Bone::LeftToes.on(side)];
    let excess_m = hip_m.distance(flat_m) - length_m;
    let short_m = 0.5 * (excess_m + (excess_m * excess_m + 1e-4 * frame.size).sqrt());
    let heel_rad = HEEL_LIFT_RAD * (1.1 * short_m / (HEEL_LIFT_RAD * to_toes_m.z.abs().max(0.05))).tanh();
    let rotation = spot.rotation * Quat::from_rotation_x(-heel_rad);
    let standing = Rigid::new(flat_m + spot.rotation * to_toes_m - rotation * to_toes_m, rotation);

    // Lying or upside down, the legs carry on from the pelvis.
    let pelvis = figure[Bone::Hips].rotation;
    let up = pelvis * Vec3::Y;
    let lying = smoothstep(0.4, 0.27, hip_m.y / frame.size) * smoothstep(0.6, 0.3, up.y);
    let free = lying.max(smoothstep(-0.35, -0.75, up.y));
    let stretched_m = hip_m - up * (0.995 * length_m);
    let stretched_m = stretched_m.with_y(stretched_m.y.max(flat_m.y));
    let ankle = standing.lerp(Rigid::new(stretched_m, pelvis * Quat::from_rotation_x(-0.9)), free);
    let off_floor = free.max(smoothstep(0.08, 0.2, excess_m / frame.size));
    (ankle, spot.rotation.lerp(ankle.rotation, off_floor))
}
