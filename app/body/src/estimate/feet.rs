//! Feet that are locked to the floor while they bear weight, and follow the guess while they do not.
//!
//! Where the head and hands do not show which foot moves, the network glides both. A locked foot that it leaves behind
//! then takes a step of its own to catch up.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, Rigid, Side};
use glam::{Quat, Vec3};

use super::guess::Guess;
use super::sample::Sample;
use crate::figure::{Figure, Limb};
use crate::math::{facing, follow, level, rotation_vector, smoothstep};

/// A foot lifts when its chance of contact falls below the first, and lands when it rises above the second.
const CONTACT: [f32; 2] = [0.3, 0.35];
/// The last foot on the floor leaves it only below this chance. Higher, and a walk skates.
const LAST_CONTACT: f32 = 0.1;
/// How long a foot takes to leave the floor or to come to rest on it.
const TOUCH_S: f32 = 0.06;
/// How far a lifted foot trails the guess.
const CATCH_UP_S: f32 = 0.06;
/// The fastest that it moves: beneath a body that stays where it is, and as a multiple of the body's own speed.
const SPEED_MPS: [f32; 2] = [1.5, 3.0];
/// A locked foot this far from the guess steps at once. Lower, and a standing player shuffles.
const SLACK_M: f32 = 0.29;
/// One that is beyond the first distance steps once the excess, times its duration, reaches the second.
const TIDY_M: f32 = 0.12;
const TIDY_M_S: f32 = 0.25;
/// One that its leg cannot reach steps if it is this far from the guess. Nearer, a step would not help.
const DRAGGED_M: f32 = 0.08;
const STEP_S: f32 = 0.26;
/// Such a step lands where the guess will be this much later, up to so far ahead, and rises by this much.
const LEAD_S: f32 = 0.07;
const LEAD_M: f32 = 0.15;
const STEP_HEIGHT_M: f32 = 0.04;
/// A foot that needs to step this badly does so even while the other is in the air.
const URGENT: f32 = 2.0;
/// A foot that moves is at least this far off the floor.
const CLEARANCE_M: f32 = 0.012;
/// A foot that is guessed this far up does not land, whatever its chance of contact.
const RAISED_M: f32 = 0.15;
/// A locked foot swivels on its ball rather than point further than this from the guess.
const TWIST_RAD: f32 = 0.3;
/// A locked foot that is guessed to tip less than the first is flat, and none tips more than the second.
const HEEL_RAD: [f32; 2] = [0.12, 1.2];
/// The share of its length that a leg straightens to before its heel rises.
const STRAIGHT: f32 = 0.997;

/// Zero at first. Points are on the floor, beneath the ball of the foot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Foot {
    /// Which way it points while locked.
    heading: Quat,
    spot_m: Vec3,
    /// From 0 in the air to 1 on the floor.
    down: f32,
    /// Where the last guess put it.
    goal_m: Vec3,
    /// What is left of a step that it takes to catch up.
    step_left_s: f32,
    /// See [`TIDY_M_S`].
    untidy_m_s: f32,
    is_locked: u32,
    unused: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Feet([Foot; 2]);

/// Where a foot is guessed or tracked to be.
struct Goal {
    hip_m: Vec3,
    ball_m: Vec3,
    rotation: Quat,
    heading: Quat,
    contact: f32,
    is_tracked: bool,
}

impl Goal {
    fn new(figure: &Figure, guess: &Guess, side: Side, sample: &Sample<'_>) -> Goal {
        let (leg, toes) = (Limb::leg(side), Bone::LeftToes.on(side));
        let tracked = sample.joint(leg.end);
        let ankle = tracked.unwrap_or(figure[leg.end]);
        let (ball_m, across) = (ankle.transform_point(sample.proportions.offsets_m[toes]), ankle.rotation * Vec3::X);
        // Only a foot with its sole toward the floor can stand on it.
        let stands = smoothstep(0.1, 0.4, (ankle.rotation * Vec3::Y).y)
            * smoothstep(1.5 * RAISED_M, RAISED_M, ball_m.y / sample.size);
        Goal {
            hip_m: figure[leg.upper].position,
            ball_m,
            rotation: ankle.rotation,
            heading: facing(across),
            contact: guess.contacts[side as usize] * stands,
            is_tracked: tracked.is_some() || super::limbs::is_tracked(leg, sample),
        }
    }
}

impl Feet {
    pub(super) fn recentre(&mut self, new_from_old: Rigid) {
        for foot in &mut self.0 {
            foot.heading = new_from_old.rotation * foot.heading;
            [foot.spot_m, foot.goal_m] =
                [foot.spot_m, foot.goal_m].map(|point| level(new_from_old.transform_point(point)));
        }
    }

    /// Which feet are locked and at rest.
    pub(super) fn planted(&self) -> [bool; 2] {
        self.0.map(|foot| foot.down >= 1.0)
    }

    /// Advances, and gives each ankle that is not tracked. `figure` has the legs as guessed.
    pub(super) fn place(&mut self, figure: &Figure, guess: &Guess, sample: &Sample<'_>) -> [Option<Rigid>; 2] {
        let goals = Side::BOTH.map(|side| Goal::new(figure, guess, side, sample));
        for (foot, goal) in self.0.iter_mut().zip(&goals) {
            // Should a tracker be lost, its foot carries on from where it was.
            if goal.is_tracked || foot.heading.length_squared() < 0.5 {
                let (spot_m, is_locked) = (level(goal.ball_m), !goal.is_tracked && goal.contact > CONTACT[1]);
                let (heading, down, is_locked) = (goal.heading, f32::from(is_locked), is_locked.into());
                *foot = Foot { heading, spot_m, goal_m: spot_m, down, is_locked, ..Foot::zeroed() };
            }
        }
        self.shift_weight(&goals, sample);
        Side::BOTH.map(|side| {
            let (foot, goal) = (&mut self.0[side as usize], &goals[side as usize]);
            (!goal.is_tracked).then(|| {
                foot.advance(goal, guess.travel_mps(), sample);
                foot.ankle(goal, side, sample)
            })
        })
    }

    /// Decides which feet are locked.
    fn shift_weight(&mut self, goals: &[Goal; 2], sample: &Sample<'_>) {
        let needs = Side::BOTH.map(|side| self.0[side as usize].need(&goals[side as usize], side, sample));
        let urges = [0, 1].map(|side| needs[side] - goals[side].contact);
        let order = if urges[1] > urges[0] { [1, 0] } else { [0, 1] };
        for side in order {
            let (goal, other_goal) = (&goals[side], &goals[1 - side]);
            let is_borne = self.0[1 - side].is_locked != 0 || other_goal.is_tracked;
            let foot = &mut self.0[side];
            if foot.is_locked == 0 {
                let must_bear = !is_borne && goal.contact > other_goal.contact.max(LAST_CONTACT + 0.05);
                let lands = foot.step_left_s <= 0.0 && (goal.contact > CONTACT[1] || must_bear);
                foot.is_locked = u32::from(lands && !goal.is_tracked);
            } else if goal.contact < if is_borne { CONTACT[0] } else { LAST_CONTACT } {
                foot.is_locked = 0;
            } else if needs[side] > if is_borne { 1.0 } else { URGENT } {
                (foot.is_locked, foot.step_left_s) = (0, STEP_S);
            }
        }
    }
}

impl Foot {
    /// How badly a locked foot needs to step: above 1, it does when it can.
    fn need(&mut self, goal: &Goal, side: Side, sample: &Sample<'_>) -> f32 {
        let gap_m = self.spot_m.distance(level(goal.ball_m)) / sample.size;
        if self.is_locked == 0 {
            self.untidy_m_s = 0.0;
            return 0.0;
        }
        self.untidy_m_s = (self.untidy_m_s + (gap_m - TIDY_M) * sample.dt_s).clamp(0.0, 1.1 * TIDY_M_S);
        // A foot that its leg cannot reach would be dragged.
        let leg = Limb::leg(side);
        let short_m =
            goal.hip_m.distance(self.standing(goal, side, sample).position) - leg.length_m(sample.proportions);
        let dragged = (short_m / (0.003 * sample.size)).min(gap_m / DRAGGED_M);
        (gap_m / SLACK_M).max(self.untidy_m_s / TIDY_M_S).max(dragged)
    }

    fn advance(&mut self, goal: &Goal, travel_mps: Vec3, sample: &Sample<'_>) {
        let (dt_s, goal_m) = (sample.dt_s, level(goal.ball_m));
        self.down = (self.down + if self.is_locked != 0 { dt_s } else { -dt_s } / TOUCH_S).clamp(0.0, 1.0);
        self.step_left_s = (self.step_left_s - dt_s).clamp(0.0, 1.0);
        let (lead_m, lag_s) = match self.step_left_s > 0.0 {
            true => ((travel_mps * LEAD_S).clamp_length_max(LEAD_M) * sample.size, 0.4 * self.step_left_s + 0.03),
            false => (Vec3::ZERO, CATCH_UP_S),
        };
        let carried_m = self.spot_m + goal_m - std::mem::replace(&mut self.goal_m, goal_m);
        let (free, share) = (1.0 - self.down, follow(dt_s, lag_s));
        let fastest_mps = (SPEED_MPS[0] + SPEED_MPS[1] * travel_mps.length()) * sample.size;
        let wanted_m = carried_m.lerp(goal_m + lead_m, share);
        self.spot_m += (wanted_m - self.spot_m).clamp_length_max(fastest_mps * dt_s) * free;
        let twist_rad = rotation_vector(self.heading.conjugate() * goal.heading).y;
        let forced_rad = twist_rad - twist_rad.clamp(-TWIST_RAD, TWIST_RAD);
        let turn_rad = forced_rad * follow(dt_s, 0.05) + (twist_rad - forced_rad) * free * share;
        self.heading = (self.heading * Quat::from_rotation_y(turn_rad)).normalize();
    }

    /// The ankle of this foot with its ball on the floor, and its heel raised as guessed or as far as the leg needs.
    fn standing(&self, goal: &Goal, side: Side, sample: &Sample<'_>) -> Rigid {
        let (toes, proportions) = (Bone::LeftToes.on(side), sample.proportions);
        let (ball_m, to_ball_m) =
            (self.spot_m.with_y(proportions.rest_position_m(toes).y), proportions.offsets_m[toes]);
        let guessed_rad = (goal.rotation * Vec3::Z).y.clamp(0.0, 1.0).asin();
        let guessed_rad = guessed_rad * smoothstep(HEEL_RAD[0], 3.0 * HEEL_RAD[0], guessed_rad);

        // The ankle circles the ball, so the law of cosines gives the angle at which the leg just reaches it.
        let (hip_m, reach_m) =
            (self.heading.conjugate() * (goal.hip_m - ball_m), STRAIGHT * Limb::leg(side).length_m(proportions));
        let product = (2.0 * hip_m.y.hypot(hip_m.z) * to_ball_m.y.hypot(to_ball_m.z)).max(1e-6);
        let cos = (hip_m.length_squared() + to_ball_m.length_squared() - reach_m * reach_m) / product;
        let apart_rad = (-to_ball_m.z).atan2(-to_ball_m.y) - hip_m.z.atan2(hip_m.y);
        // Near the top of the circle a heel gains little height for much angle, so it is not asked to go there.
        let needed_rad = if hip_m.y > 0.0 { apart_rad - cos.clamp(-1.0, 0.85).acos() } else { 0.0 };

        let rotation = self.heading * Quat::from_rotation_x(-guessed_rad.max(needed_rad).min(HEEL_RAD[1]));
        Rigid::new(ball_m - rotation * to_ball_m, rotation)
    }

    fn ankle(&self, goal: &Goal, side: Side, sample: &Sample<'_>) -> Rigid {
        let (toes, proportions) = (Bone::LeftToes.on(side), sample.proportions);
        let (floor_m, to_ball_m) = (proportions.rest_position_m(toes).y, proportions.offsets_m[toes]);
        let stepping = (PI * self.step_left_s / STEP_S).sin().max(0.0);
        let lowest_m = floor_m + (CLEARANCE_M + STEP_HEIGHT_M * stepping) * sample.size;
        let free = self.heading * goal.heading.conjugate() * goal.rotation;
        // However the foot is turned, its ankle clears the floor too.
        let free_m = goal.ball_m.y.max(lowest_m).max(0.05 * sample.size + (free * to_ball_m).y);
        let rotation = free.lerp(self.standing(goal, side, sample).rotation, self.down);
        Rigid::new(self.spot_m.with_y(free_m + (floor_m - free_m) * self.down) - rotation * to_ball_m, rotation)
    }
}
