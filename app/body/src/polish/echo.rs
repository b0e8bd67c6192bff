//! Contacts for a body that is fitted as it is drawn, a frame at a time.

use echoform_anim::AvatarPose;
use echoform_assets::{BodyPose, Proportions};
use glam::Vec3;

use super::build::{ARMS, Build, LIMBS, shifted};
use super::settle::{self, Goal, Goals};
use super::{Physique, hands};
use crate::fit_live;
use crate::math::smoothstep;

/// A hand or foot is held to the floor when it is lower than the first of these, and free above the second.
const NEAR_FLOOR_M: [f32; 2] = [0.1, 0.35];

/// [`fit_live`] for a body that nobody looks out of, standing on y = 0. Its eyes give way, so that what the performer
/// has on the floor is on it, nothing sinks, and its hands stay out of its head and trunk. It does not allocate.
pub fn fit_echo(physique: &Physique, pose: &BodyPose, performer: &Proportions) -> AvatarPose {
    let mut fitted = fit_live(&physique.retarget, pose, performer);
    let (build, performer) = (physique.build.scaled(fitted.scale, fitted.arm_scale), Build::average(performer));
    let (mut figure, performed) = (build.figure(&fitted.body), performer.figure(pose));
    let mut goals: Goals = LIMBS.map(|limb| {
        let (own, wanted) = (figure[limb.end], performed[limb.end]);
        let clearance_m = performer.clearance_m(&performed, limb.end);
        let hold = 1.0 - smoothstep(NEAR_FLOOR_M[0], NEAR_FLOOR_M[1], clearance_m);
        let mut goal = Goal { end: own, hold };
        goal.end.position.y += (clearance_m - build.clearance_m(&figure, limb.end)) * hold;
        if limb.end == LIMBS[ARMS].end || limb.end == LIMBS[ARMS + 1].end {
            goal.end.position = own.position.lerp(wanted.position, hold);
        }
        goal
    });
    settle::lift(&mut goals, &build);
    let tip_rad = settle::head_tip_rad(&figure, &build);
    settle::tip_head(&mut figure, tip_rad);
    let shift_m = settle::trunk_shift_m(&figure, &goals, &build, Vec3::ZERO, true);
    figure = shifted(&figure, shift_m);
    // A blow must land where it was aimed, so the hands do not go along with the trunk.
    goals[..ARMS].iter_mut().for_each(|goal| goal.end.position = goal.after_shift_m(shift_m));
    let shifts_m = hands::shifts_m(&figure, &goals, &build, &performed, &performer);
    for (goal, shift_m) in goals[ARMS..].iter_mut().zip(shifts_m) {
        goal.end.position += shift_m * (1.0 - goal.hold);
    }
    settle::lift(&mut goals, &build);
    settle::reach(&mut figure, &goals, &build);
    settle::lift_tips(&mut figure, &build);
    settle::open_hands(&figure, &build, &mut fitted.body);
    figure.store(&mut fitted.body);
    fitted
}
