//! Keeps hands that meet together on another body, and out of its head and trunk.

use echoform_assets::{Bone, Rigid, Side};
use glam::Vec3;

use super::build::{ARMS, Build, LIMBS};
use super::settle::{Goals, stretch};
use crate::figure::Figure;
use crate::math::smoothstep;

/// Palms that are nearer than the first of these, in hand lengths, keep the performer's distance. Past the second they
/// go where the new arms put them.
const MEETING: [f32; 2] = [0.8, 2.8];
/// Hands that meet are drawn in to where arms stretched this far can hold them.
const STRAIGHTEST: f32 = 0.98;
const ROUNDS: usize = 4;

fn palm_m(wrist: Rigid, side: Side, build: &Build) -> Vec3 {
    wrist.transform_point(build.fingertips_m(side) * 0.45)
}

/// How far to move each hand's goal. `performed` is the performer's body, whose flesh is `performer`.
pub fn shifts_m(figure: &Figure, goals: &Goals, build: &Build, performed: &Figure, performer: &Build) -> [Vec3; 2] {
    let wrists = [goals[ARMS].end, goals[ARMS + 1].end];
    let palms_m = Side::BOTH.map(|side| palm_m(wrists[side as usize], side, build));
    let [left_m, right_m] = Side::BOTH.map(|side| palm_m(performed[Bone::LeftHand.on(side)], side, performer));
    let apart = (right_m - left_m) / performer.hand_m;
    let meeting = 1.0 - smoothstep(MEETING[0], MEETING[1], apart.length());
    let closing_m = (palms_m[1] - palms_m[0] - apart * build.hand_m) * (meeting / 2.0);
    let mut shifts_m = [closing_m, -closing_m];
    // What moves one of two hands that meet moves the other too.
    let shared = |shifts_m: &mut [Vec3; 2], needed_m: &dyn Fn(Side, Vec3) -> Vec3| {
        for side in Side::BOTH {
            let needed_m = needed_m(side, shifts_m[side as usize]);
            shifts_m[side as usize] += needed_m;
            shifts_m[side.other() as usize] += needed_m * meeting;
        }
    };
    for _ in 0..ROUNDS {
        for shape in build.trunk() {
            shared(&mut shifts_m, &|side, shift_m| {
                let points_m = [wrists[side as usize].position, palms_m[side as usize]];
                let [wrist_m, palm_m] =
                    points_m.map(|point_m| shape.push_out_m(figure, point_m + shift_m, build.wrist_m));
                let (wrist, palm) = (wrist_m.length_squared(), palm_m.length_squared());
                (wrist_m * wrist + palm_m * palm) / (wrist + palm).max(1e-12)
            });
        }
        shared(&mut shifts_m, &|side, shift_m| {
            let arm = LIMBS[ARMS + side as usize];
            let allowed_m = stretch(figure, arm, build).max(STRAIGHTEST) * arm.length_m(&build.proportions);
            let span_m = wrists[side as usize].position + shift_m - figure[arm.upper].position;
            span_m.clamp_length_max(allowed_m) - span_m
        });
    }
    shifts_m
}
