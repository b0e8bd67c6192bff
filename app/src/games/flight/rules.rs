//! A race through the level's gates, in order.

use serde::{Deserialize, Serialize};

use crate::assets::Rigid;
use crate::games::{Choice, choice, ticks, world_from_spot};
use crate::glam::Vec3;
use crate::sim::{Component, EventKind, Id, Level, Play, Spot, SpotKind};

pub const COUNTDOWN_S: f32 = 3.0;
pub const LONGEST_S: f32 = 180.0;
pub const GATE_RADIUS_M: f32 = 5.0;
/// How long the result stays on the HUD.
const RESULT_S: f32 = 10.0;

/// There is one only while it is being flown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Race {
    /// When the countdown ends.
    pub start_tick: u64,
    pub gates_passed: usize,
    pub passed_tick: u64,
    /// When it was finished, or lost by falling, teleporting or dawdling.
    pub end_tick: Option<u64>,
}

impl Component for Race {
    const NAME: &'static str = "race";

    fn is_valid(&self) -> bool {
        self.start_tick < 1 << 48 && self.gates_passed < 1 << 24 && self.end_tick.is_none_or(|tick| tick < 1 << 48)
    }
}

impl Race {
    /// How many ticks it took, if every gate was passed.
    pub fn time(&self, level: &Level) -> Option<u64> {
        self.end_tick.filter(|_| self.gates_passed == gates(level).count())?.checked_sub(self.start_tick)
    }
}

pub fn gates(level: &Level) -> impl Iterator<Item = &Spot> + Clone {
    level.spots().iter().filter(|spot| spot.kind == SpotKind::Gate)
}

/// The level's named place that is nearest the first gate, or else its spawn.
fn start(level: &Level, tick: u64) -> Option<Rigid> {
    let gate_m = world_from_spot(level, gates(level).next()?, tick).position;
    let places = level.spots().iter().filter(|spot| spot.kind == SpotKind::Place);
    let places = places.map(|spot| world_from_spot(level, spot, tick)).chain([level.spawn()]);
    places.min_by(|a, b| a.position.distance(gate_m).total_cmp(&b.position.distance(gate_m)))
}

pub fn run(play: &mut Play) {
    let (level, tick) = (&*play.world().level, play.tick());
    let choice = choice(play);
    let found = play.entities.query_mut::<(&Id, &Race)>().into_iter().next().map(|(id, race)| (*id, *race));
    if let Some((id, mut race)) = found {
        let is_shown = race.end_tick.is_none_or(|end_tick| tick < end_tick + ticks(RESULT_S));
        if choice.is_some() || !is_shown {
            play.entities.despawn(id);
        } else if race.end_tick.is_none() {
            advance(&mut race, play);
            play.entities.insert(id, race);
        }
    }
    if choice == Some(Choice::Flight)
        && let Some(start) = start(level, tick)
    {
        play.place_player(start);
        play.emit(EventKind::Countdown, start.position);
        let start_tick = tick + ticks(COUNTDOWN_S);
        play.entities.spawn((Race { start_tick, gates_passed: 0, passed_tick: 0, end_tick: None },));
    }
}

fn advance(race: &mut Race, play: &mut Play) {
    let (level, tick) = (&*play.world().level, play.tick());
    let chest_m = play.feet_m() + Vec3::Y;
    if let Some(left) = race.start_tick.checked_sub(tick) {
        if left.is_multiple_of(ticks(1.0)) {
            play.emit(if left == 0 { EventKind::RecordStart } else { EventKind::Countdown }, chest_m);
        }
        // A false start is put back.
        let start = start(level, tick).filter(|start| start.position.distance(play.feet_m()) > 2.0);
        return start.into_iter().for_each(|start| play.place_player(start));
    }
    let Some(gate) = gates(level).nth(race.gates_passed) else { return race.end_tick = Some(tick) };
    let has_jumped = play.events().any(|event| matches!(event.kind, EventKind::Teleport | EventKind::Respawn));
    if has_jumped || tick - race.start_tick >= ticks(LONGEST_S) {
        race.end_tick = Some(tick);
    } else if world_from_spot(level, gate, tick).position.distance(chest_m) < GATE_RADIUS_M {
        (race.gates_passed, race.passed_tick) = (race.gates_passed + 1, tick);
        let is_last = gates(level).nth(race.gates_passed).is_none();
        race.end_tick = is_last.then_some(tick);
        play.emit(if is_last { EventKind::RecordStart } else { EventKind::Countdown }, chest_m);
    }
}
