//! An echo: it finds its way to the player, waits its turn, and performs a move at them.

use echoform_assets::Side;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::body::{Body, Wish};
use crate::STEP_S;
use crate::figure::{ramp, yaw_rad};
use crate::level::Layer;
use crate::nav::Guide;
use crate::player::Presence;
use crate::routine::{Blow, Move, PACES, Routine, RoutineId, Strike};
use crate::step::Step;

const CHASE_MPS: f32 = 3.0;
/// How fast it shuffles into range between the blows of a performance.
const SHUFFLE_MPS: f32 = 1.6;
/// A performance starts this long before the take's first frame, to blend in and take aim.
const LEAD_IN_S: f32 = 0.6;
const BLEND_S: f32 = 0.25;
const REST_S: f32 = 0.7;
/// A throw can be made from anywhere, so it comes less often than a blow.
const REST_AFTER_THROW_S: f32 = 1.8;
/// A player who gets this much further away than a move is for is chased again.
const GIVE_UP_M: f32 = 2.0;
/// Where it waits for its turn.
const WAITING_M: f32 = 2.8;
/// One that has had the turn this long without getting to use it goes to the back of the queue.
const LONGEST_TURN_S: f32 = 4.0;
/// The next move of a combination starts this long after the last blow of the one before.
const LINK_S: f32 = 0.2;
const LONGEST_COMBINATION: u8 = 3;
/// Held up for the first of these, as by a heavy prop, it sidesteps until the second.
const STUCK_S: [f32; 2] = [0.5, 1.1];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Echo {
    pub routine: RoutineId,
    /// The one being performed, or else the one that it is closing in for.
    pub move_index: u8,
    pub performing: bool,
    /// In the move. It stands still while the pose blends out.
    pub time_s: f32,
    /// The move that this one followed straight on from, and how far that had got.
    pub linked_from: Option<(u8, f32)>,
    /// How many moves it has begun, in all and since it last rested.
    moves_made: u8,
    combination: u8,
    /// How much quicker it is than its routine, as a share.
    pub haste: f32,
    /// How far the pose is the move's, not the graph's.
    pub weight: f32,
    /// How far the legs are the graph's all the same, to show a shuffle.
    pub shuffle_weight: f32,
    pub rest_s: f32,
    /// Since it last had a go. The longest wait has the next turn.
    pub waited_s: f32,
    turn_s: f32,
    stuck_s: f32,
    /// For each hand, the end of the last blow that met the player. A blow lands once.
    pub spent_until_s: [f32; 2],
    /// The same for each foot.
    pub kicked_until_s: [f32; 2],
    pub striking: [bool; 2],
    pub kicking: [bool; 2],
    pub wind_up: f32,
    /// The weapon in each hand.
    pub held: [Option<u8>; 2],
}

/// What an echo knows of the others, for one step.
#[derive(Clone, Copy)]
pub(super) struct Crowd {
    /// Points away from those that are too near.
    pub shove: Vec3,
    /// Whether it may attack.
    pub has_turn: bool,
    /// Its own number, which varies what it does from its neighbours.
    pub id: u32,
}

impl Echo {
    pub fn new(routine: RoutineId) -> Echo {
        Echo { routine, ..Echo::default() }
    }

    pub fn is_valid(&self) -> bool {
        let weights = [self.weight, self.shuffle_weight, self.wind_up];
        let times_s = [self.time_s, self.rest_s, self.waited_s, self.haste, self.linked_from.map_or(0.0, |it| it.1)];
        weights.iter().all(|it| (0.0..=1.0).contains(it))
            && times_s.iter().chain(&[self.turn_s, self.stuck_s]).all(|it| it.abs() < 1e9)
    }

    fn pace(&self, routine: &Routine) -> f32 {
        (routine.pace * (1.0 + self.haste)).clamp(*PACES.start(), *PACES.end())
    }

    /// Moves and turns for one step, and gives the move's time before it.
    pub fn steer(
        &mut self,
        (body, routine): (&mut Body, &Routine),
        (crowd, guide): (Crowd, &mut Guide),
        presence: &Presence,
        step: &mut Step,
    ) -> f32 {
        let chest_m = body.spine_m(&step.collision)[1];
        let mut wish = Wish { look: Some(presence.head_m - chest_m), ..Wish::default() };
        let (mut is_guided, mut before_s) = (false, self.time_s);
        if !body.is_whole() {
            self.performing = false;
        } else if self.performing {
            self.keep_performing((body, routine), (presence.chest_m() - chest_m).with_y(0.0), crowd, &mut wish, step);
        } else {
            is_guided = self.close_in((body, routine), (crowd, guide), presence, &mut wish, step);
        }
        if self.time_s < before_s {
            before_s = f32::MIN;
        }
        let speed_mps = wish.velocity_mps.length();
        if !is_guided && speed_mps > 0.0 && body.faces_a_drop(wish.velocity_mps / speed_mps, &step.collision) {
            wish.velocity_mps = Vec3::ZERO;
        }
        ramp(&mut self.weight, self.performing, BLEND_S);
        body.obey(&wish, step);

        let (performed, time_s) = (routine.get(self.move_index), if self.performing { self.time_s } else { 0.0 });
        // After a throw the hand stays empty until the arm has come down.
        if self.performing || self.weight == 0.0 {
            self.held =
                Side::BOTH.map(|side| performed.held(side, time_s).and_then(|name| step.world.weapon_named(name)));
        }
        before_s
    }

    /// Tells whether it is following the navigation mesh, which knows which edges to go over.
    fn close_in(
        &mut self,
        (body, routine): (&Body, &Routine),
        (crowd, guide): (Crowd, &mut Guide),
        presence: &Presence,
        wish: &mut Wish,
        step: &Step,
    ) -> bool {
        let (feet_m, chest_m) = (body.walker.feet(&step.collision), body.spine_m(&step.collision)[1]);
        let (to_player_m, pace) = (presence.chest_m() - chest_m, self.pace(routine));
        let (level_m, distance_m) = (to_player_m.with_y(0.0), to_player_m.with_y(0.0).length());
        if self.weight == 0.0 {
            self.move_index =
                self.choose(routine, distance_m, crowd.id, None).unwrap_or_else(|| nearest(routine, distance_m));
        }
        self.wait(crowd.has_turn, pace);
        let next = routine.get(self.move_index);
        let throws = next.strikes.first().is_some_and(|strike| strike.blow == Blow::Throw);
        let in_range = distance_m <= next.range_m()[1] && (throws || to_player_m.y.abs() < 1.5);
        let has_shot = in_range && step.collision.fixed().ray(chest_m, to_player_m, Layer::Projectiles).is_none();
        if has_shot && crowd.has_turn && self.rest_s == 0.0 && self.weight == 0.0 {
            self.begin(self.move_index, -LEAD_IN_S, None);
        }

        let corner_m = if has_shot { None } else { guide.corner(feet_m, presence.feet_m) };
        let (toward, speed_mps) = match corner_m {
            Some(corner_m) => ((corner_m - feet_m).with_y(0.0), CHASE_MPS * pace),
            None => {
                let stand_m = Strike::stand_off_m(next.strikes.first()).min(next.range_m()[1]);
                let waiting_m = WAITING_M + 0.6 * (crowd.id % 3) as f32;
                let gap_m = distance_m - if crowd.has_turn { stand_m } else { stand_m.max(waiting_m) };
                // With a clear shot a thrower holds its ground, and without one it comes as near as it must.
                let gap_m = if throws && has_shot {
                    gap_m.min(0.0)
                } else if throws {
                    distance_m
                } else {
                    gap_m
                };
                (level_m, (gap_m * 3.0).clamp(-SHUFFLE_MPS, CHASE_MPS * pace))
            }
        };
        let toward = toward.normalize_or_zero();
        // Sidestepping as well as backing off lets it slip past one who is in the way.
        let aside = toward.cross(Vec3::Y) * if crowd.id.is_multiple_of(2) { 1.0 } else { -1.0 };
        let shove = crowd.shove + aside * (-crowd.shove.dot(toward)).max(0.0) * f32::from(speed_mps > 1.0);
        let is_held_up = speed_mps > 1.0 && body.walker.ground_velocity().length() < 0.3;
        self.stuck_s =
            if is_held_up || self.stuck_s >= STUCK_S[0] { (self.stuck_s + STEP_S) % STUCK_S[1] } else { 0.0 };
        let is_sidestepping = self.stuck_s >= STUCK_S[0];
        // Each try goes the other way from the one two seconds before.
        let way = if is_sidestepping { aside * (1.0 - 2.0 * (self.waited_s as u32 / 2 % 2) as f32) } else { toward };
        wish.facing = Some(toward);
        wish.velocity_mps = way * speed_mps + shove.clamp_length_max(0.8) * CHASE_MPS;
        corner_m.is_some() && !is_sidestepping
    }

    fn wait(&mut self, has_turn: bool, pace: f32) {
        self.rest_s = (self.rest_s - STEP_S * pace).max(0.0);
        self.waited_s += STEP_S;
        self.turn_s = if has_turn { self.turn_s + STEP_S } else { 0.0 };
        if self.turn_s > LONGEST_TURN_S {
            (self.turn_s, self.waited_s) = (0.0, 0.0);
        }
    }

    /// One of the moves that are for this distance, taking them in rotation.
    fn choose(&self, routine: &Routine, distance_m: f32, id: u32, but: Option<u8>) -> Option<u8> {
        let count = routine.moves.len() as u32;
        let mut rotation = (0..count).map(|offset| ((id % count + u32::from(self.moves_made) + offset) % count) as u8);
        rotation.find(|&index| Some(index) != but && off_range_m(routine.get(index), distance_m) == 0.0)
    }

    fn begin(&mut self, move_index: u8, time_s: f32, linked_from: Option<(u8, f32)>) {
        (self.move_index, self.performing, self.time_s, self.linked_from) = (move_index, true, time_s, linked_from);
        self.combination = if linked_from.is_some() { self.combination.saturating_add(1) } else { 1 };
        self.moves_made = self.moves_made.wrapping_add(1);
        (self.spent_until_s, self.kicked_until_s, self.waited_s, self.turn_s) = ([-1.0; 2], [-1.0; 2], 0.0, 0.0);
    }

    fn keep_performing(
        &mut self,
        (body, routine): (&Body, &Routine),
        to_player_m: Vec3,
        crowd: Crowd,
        wish: &mut Wish,
        step: &Step,
    ) {
        let (performed, played_s) = (routine.get(self.move_index), STEP_S * self.pace(routine));
        let world_from_move = body.walker.world_from_stage(&step.collision).rotation;
        let stride_m = performed.travel_m(self.time_s + played_s) - performed.travel_m(self.time_s);
        self.time_s += played_s;
        let next = performed.strikes.iter().find(|strike| self.time_s <= strike.end_s);
        let aimed = next.or(performed.strikes.last());
        let throws = aimed.is_some_and(|strike| strike.blow == Blow::Throw);
        let gap_m = if throws { 0.0 } else { to_player_m.length() - Strike::stand_off_m(aimed) };
        let is_committed = !throws && next.is_some_and(|strike| self.time_s >= strike.commit_s());

        let mut shuffle_mps = Vec3::ZERO;
        if !is_committed {
            // It turns so that the coming blow, whichever way the performer threw it, is toward the player.
            wish.facing =
                Some(Quat::from_rotation_y(-aimed.map_or(0.0, |strike| yaw_rad(strike.reach_m))) * to_player_m);
            let slack_m = if next.is_some() { 0.03 } else { 0.4 };
            let closing_mps = (gap_m - gap_m.clamp(-slack_m, slack_m)) * 6.0;
            shuffle_mps = (to_player_m.normalize_or_zero() * closing_mps + crowd.shove).clamp_length_max(SHUFFLE_MPS);
        }
        wish.velocity_mps = (world_from_move * stride_m / STEP_S).clamp_length_max(10.0) + shuffle_mps;
        wish.exactly = true;
        ramp(&mut self.shuffle_weight, shuffle_mps.length() > 0.4, BLEND_S);

        // Moves are linked at one moment only, so that a player who was out of range then has got away.
        let link_s = aimed.map_or(f32::MAX, |last| last.end_s + LINK_S).min(performed.duration_s());
        let may_link = next.is_none()
            && (link_s..link_s + played_s).contains(&self.time_s)
            && self.combination < LONGEST_COMBINATION;
        let is_lost =
            !is_committed && gap_m > GIVE_UP_M + 0.5 && to_player_m.length() > performed.range_m()[1] + GIVE_UP_M;
        if may_link && let Some(index) = self.choose(routine, to_player_m.length(), crowd.id, Some(self.move_index)) {
            self.begin(index, 0.0, Some((self.move_index, self.time_s)));
        } else if self.time_s >= performed.duration_s() || is_lost {
            (self.performing, self.rest_s) = (false, if throws { REST_AFTER_THROW_S } else { REST_S });
        }
    }
}

/// How far outside a move's range a distance is.
fn off_range_m(performed: &Move, distance_m: f32) -> f32 {
    let [least_m, most_m] = performed.range_m();
    (least_m - distance_m).max(distance_m - most_m).max(0.0)
}

/// The move that takes least walking to get in range for.
fn nearest(routine: &Routine, distance_m: f32) -> u8 {
    let gaps_m = routine.moves.iter().map(|it| off_range_m(it, distance_m)).zip(0..);
    gaps_m.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, index)| index)
}
