//! An echo: it closes in on the player and performs a take at them.

use echoform_assets::{Bone, BoneMask, Side};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Body, Wish};
use crate::figure::{blend, eased, fist_m, ramp, yaw_rad};
use crate::player::{Met, Presence};
use crate::routine::{Routine, RoutineId, Strike};
use crate::step::Step;
use crate::{EventKind, Figure, Player, STEP_S};

const CHASE_MPS: f32 = 3.0;
/// How fast it shuffles into range between the blows of a performance.
const SHUFFLE_MPS: f32 = 1.6;
/// A performance starts this long before the take's first frame, to blend in and take aim.
const LEAD_IN_S: f32 = 0.6;
const BLEND_S: f32 = 0.25;
const REST_S: f32 = 0.7;
/// It stands so that its fist stops this far short of the middle of the player.
const FOLLOW_THROUGH_M: f32 = 0.1;
const NEAREST_M: f32 = 0.45;
/// Where an echo with no blows stands to perform.
const AUDIENCE_M: f32 = 1.5;
/// A player who gets this much further away than a blow reaches is chased again.
const GIVE_UP_M: f32 = 2.5;
const FIST_RADIUS_M: f32 = 0.06;
const DAMAGE: f32 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Echo {
    pub routine: RoutineId,
    performing: bool,
    /// In the routine. It stands still while the pose blends out.
    time_s: f32,
    /// How far the pose is the routine's, not the graph's.
    weight: f32,
    /// How far the legs are the graph's all the same, to show a shuffle.
    shuffle_weight: f32,
    rest_s: f32,
    /// For each hand, the end of the last blow that met the player. A blow lands once.
    spent_until_s: [f32; 2],
    pub striking: [bool; 2],
}

impl Echo {
    pub fn new(routine: RoutineId) -> Echo {
        Echo {
            routine,
            performing: false,
            time_s: 0.0,
            weight: 0.0,
            shuffle_weight: 0.0,
            rest_s: 0.0,
            spent_until_s: [-1.0; 2],
            striking: [false; 2],
        }
    }

    /// `shove` points away from the enemies that crowd this one.
    pub fn act(&mut self, body: &mut Body, shove: Vec3, player: &mut Player, presence: &Presence, step: &mut Step) {
        let routines = step.routines;
        let Some(routine) = routines.get(self.routine) else { return };
        let to_player_m = presence.chest_m() - body.spine_m(&step.collision)[1];
        let mut wish = Wish { look: Some(presence.head_m - body.spine_m(&step.collision)[1]), ..Wish::default() };
        if !body.is_whole() {
            self.performing = false;
        } else if self.performing {
            self.keep_performing(body, routine, to_player_m.with_y(0.0), shove, &mut wish, step);
        } else {
            self.close_in(routine, to_player_m, shove, &mut wish);
        }
        if wish.velocity_mps != Vec3::ZERO && body.faces_a_drop(wish.velocity_mps.normalize(), &step.collision) {
            wish.velocity_mps = Vec3::ZERO;
        }
        ramp(&mut self.weight, self.performing, BLEND_S);
        body.obey(&wish, step);
        self.strike(body, routine, player, presence, step);
    }

    fn close_in(&mut self, routine: &Routine, to_player_m: Vec3, shove: Vec3, wish: &mut Wish) {
        let level_m = to_player_m.with_y(0.0);
        let gap_m = level_m.length() - range_m(routine.strikes.first());
        self.rest_s = (self.rest_s - STEP_S).max(0.0);
        wish.facing = Some(level_m);
        let speed_mps = (gap_m * 3.0).clamp(-SHUFFLE_MPS, CHASE_MPS);
        wish.velocity_mps = level_m.normalize_or_zero() * speed_mps + shove * CHASE_MPS;
        if gap_m < 0.5 && to_player_m.y.abs() < 1.5 && self.rest_s == 0.0 && self.weight == 0.0 {
            *self = Echo { performing: true, time_s: -LEAD_IN_S, ..Echo::new(self.routine) };
        }
    }

    fn keep_performing(
        &mut self,
        body: &Body,
        routine: &Routine,
        to_player_m: Vec3,
        shove: Vec3,
        wish: &mut Wish,
        step: &Step,
    ) {
        let world_from_routine = body.walker.world_from_stage(&step.collision).rotation;
        let stride_m = routine.travel_m(self.time_s + STEP_S) - routine.travel_m(self.time_s);
        self.time_s += STEP_S;
        let next = routine.strikes.iter().find(|strike| self.time_s <= strike.window.end_s);
        let gap_m = to_player_m.length() - range_m(next.or(routine.strikes.last()));
        let is_committed = next.is_some_and(|strike| self.time_s >= strike.commit_s);

        let mut shuffle_mps = Vec3::ZERO;
        if !is_committed {
            // It turns so that the coming blow, whichever way the performer threw it, is toward the player.
            let off_rad = next.or(routine.strikes.last()).map_or(0.0, |strike| yaw_rad(strike.reach_m));
            wish.facing = Some(Quat::from_rotation_y(-off_rad) * to_player_m);
            let slack_m = if next.is_some() { 0.03 } else { 0.4 };
            let closing_mps = (gap_m - gap_m.clamp(-slack_m, slack_m)) * 6.0;
            shuffle_mps = (to_player_m.normalize_or_zero() * closing_mps + shove).clamp_length_max(SHUFFLE_MPS);
        }
        wish.velocity_mps = (world_from_routine * stride_m / STEP_S).clamp_length_max(10.0) + shuffle_mps;
        wish.exactly = true;
        ramp(&mut self.shuffle_weight, shuffle_mps.length() > 0.4, BLEND_S);
        if f64::from(self.time_s) >= routine.take.duration_s() || (!is_committed && gap_m > GIVE_UP_M) {
            (self.performing, self.rest_s) = (false, REST_S);
        }
    }

    /// Lets the hands do damage between their hit markers.
    fn strike(&mut self, body: &Body, routine: &Routine, player: &mut Player, presence: &Presence, step: &mut Step) {
        self.striking = [false; 2];
        let (time_s, can_strike) = (self.time_s, self.performing && body.flinch_s == 0.0);
        let is_live = |strike: &&Strike| can_strike && (strike.window.start_s..=strike.window.end_s).contains(&time_s);
        for Strike { window, .. } in routine.strikes.iter().filter(is_live) {
            let hand = window.side as usize;
            if time_s <= self.spent_until_s[hand] {
                continue;
            }
            self.striking[hand] = true;
            let world_from_routine = body.walker.world_from_stage(&step.collision);
            let at_m = fist_m(
                &routine.pose(time_s).transformed(world_from_routine).joints(routine.proportions()),
                window.side,
            );
            let direction = presence.chest_m() - body.spine_m(&step.collision)[1];
            match presence.meet(at_m, FIST_RADIUS_M) {
                None => continue,
                Some(Met::Body) => player.hurt(DAMAGE, at_m, direction, step),
                Some(Met::Guard(side)) => step.emit(EventKind::Block, at_m).toward(-direction).felt_in(side),
            }
            self.spent_until_s[hand] = window.end_s;
        }
    }

    /// Lays the routine over a figure that the graph has posed. A flinch lets the graph's own show through.
    pub fn perform(&self, figure: &mut Figure, routine: &Routine, flinch: f32) {
        let hips_height_m = |proportions: &echoform_assets::Proportions| proportions.offsets_m[Bone::Hips].y;
        figure.pose.hips_m *= hips_height_m(routine.proportions()) / hips_height_m(&figure.proportions);
        figure.proportions = *routine.proportions();
        let weight = eased(self.weight) * (1.0 - 3.0 * flinch * (1.0 - flinch));
        if weight > 0.0 {
            let performed = routine.pose(self.time_s);
            let legs = Side::BOTH.map(|side| BoneMask::subtree(Bone::LeftUpperLeg.on(side)));
            let lower_body = (legs[0] | legs[1]).with(Bone::Hips);
            // The spine makes up for what the hips do not turn, so that the blows still go where they are aimed.
            let mut upper = performed;
            blend(&mut figure.pose, &performed, weight * (1.0 - eased(self.shuffle_weight)), lower_body);
            upper.local[Bone::Spine] =
                figure.pose.local[Bone::Hips].conjugate() * performed.local[Bone::Hips] * performed.local[Bone::Spine];
            blend(&mut figure.pose, &upper, weight, !lower_body);
        }
    }
}

/// How far from the player to stand for a blow.
fn range_m(strike: Option<&Strike>) -> f32 {
    strike.map_or(AUDIENCE_M, |strike| (strike.reach_m.length() + FOLLOW_THROUGH_M).max(NEAREST_M))
}
