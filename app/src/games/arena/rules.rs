//! Ten waves, each of which brings echoes of how you won the last.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use crate::games::{Choice, choice, ticks, world_from_spot};
use crate::glam::{Quat, Vec3};
use crate::sim::{AvatarId, Component, Enemy, EnemyKind, EventKind, Layer, Play, RoutineId, Shape, SpotKind};

pub const WAVES: u32 = 10;
pub const BREATHER_S: f32 = 5.0;
/// How long the result stays on the HUD.
const RESULT_S: f32 = 12.0;
pub const MOST_REWIND_S: f32 = 6.0;
const REWIND_A_WAVE_S: f32 = 2.0;
const HEALTH_A_WAVE: f32 = 35.0;
const ENTRANCES_EVERY_S: f32 = 2.0;
/// How far from the middle enemies form. Much nearer, and they form on top of the player.
const ENTRANCE_M: f32 = 7.5;
/// A blow and its wind-up, and the flight of a thrown axe.
const LESSON_S: f32 = 2.5;
const LESSONS: usize = 3;
const MOST_STREAK: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    Breather,
    Fight,
    Won,
    Lost,
}

/// A run of the arena. There is one only while it is being played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arena {
    pub phase: Phase,
    /// When the phase began or, in a fight, when the last enemy came in.
    pub since_tick: u64,
    /// From 1.
    pub wave: u32,
    pub score: u32,
    /// What the next kill is multiplied by. A blow taken puts it back to 1.
    pub streak: u32,
    /// How many of this wave have come in, and how many of those still stand.
    pub entered: u32,
    pub standing: u32,
    pub middle_m: Vec3,
    /// The player's winning moves of the last wave, and of this one.
    pub learnt: ArrayVec<RoutineId, LESSONS>,
    learning: ArrayVec<RoutineId, LESSONS>,
}

impl Component for Arena {
    const NAME: &'static str = "arena";

    fn is_valid(&self) -> bool {
        (1..=WAVES).contains(&self.wave)
            && (1..=MOST_STREAK).contains(&self.streak)
            && self.entered <= self.size()
            && self.standing <= self.entered
            && self.middle_m.length() < 1e6
    }

    fn routines(&self, visit: &mut dyn FnMut(RoutineId)) {
        self.learnt.iter().chain(&self.learning).copied().for_each(visit);
    }
}

impl Arena {
    /// How many enemies this wave has.
    pub fn size(&self) -> u32 {
        1 + self.wave
    }

    /// How many of them fight at once.
    fn crowd(&self) -> u32 {
        1 + self.wave.div_ceil(3) - u32::from(self.wave == 1)
    }

    fn begin(&mut self, phase: Phase, play: &Play) {
        (self.phase, self.since_tick) = (phase, play.tick());
    }
}

pub fn run(play: &mut Play) {
    let choice = choice(play);
    let found = play.entities.query_mut::<(&crate::sim::Id, &Arena)>().into_iter().next();
    if let Some((id, mut arena)) = found.map(|(id, arena)| (*id, arena.clone())) {
        if choice.is_none() && advance(&mut arena, play) {
            play.entities.insert(id, arena);
        } else {
            play.entities.despawn(id);
            set_terms(play, false);
        }
    }
    if choice == Some(Choice::Arena) {
        enter(play);
    }
}

fn set_terms(play: &mut Play, is_in_arena: bool) {
    play.dismiss_echoes();
    play.heal_player(100.0);
    play.set_healing(!is_in_arena);
    play.ration_rewind(is_in_arena.then_some(MOST_REWIND_S));
}

/// At the level's `place_arena`, or where the player stands if it has none.
fn enter(play: &mut Play) {
    let level = &play.world().level;
    let spot = level.spots().iter().find(|spot| spot.kind == SpotKind::Place && spot.name == "arena");
    let start = spot.map(|spot| world_from_spot(level, spot, play.tick()));
    start.into_iter().for_each(|start| play.place_player(start));
    set_terms(play, true);
    let middle_m = start.map_or(play.feet_m(), |start| start.position + start.forward() * 4.0);
    let (learnt, learning) = Default::default();
    let (phase, since_tick) = (Phase::Breather, play.tick());
    let (wave, score, streak, entered, standing) = (1, 0, 1, 0, 0);
    play.entities.spawn((Arena {
        phase,
        since_tick,
        wave,
        score,
        streak,
        entered,
        standing,
        middle_m,
        learnt,
        learning,
    },));
}

/// Tells whether the run is still there to be shown.
fn advance(arena: &mut Arena, play: &mut Play) -> bool {
    let waited = play.tick().saturating_sub(arena.since_tick);
    match arena.phase {
        Phase::Won | Phase::Lost => return waited < ticks(RESULT_S),
        Phase::Fight if play.were_echoes_dismissed() => return false,
        _ if happened(play, EventKind::Defeat) => {
            arena.begin(Phase::Lost, play);
            play.set_healing(true);
        }
        Phase::Breather if waited >= ticks(BREATHER_S) => {
            arena.begin(Phase::Fight, play);
            bring_in(arena, play);
        }
        Phase::Breather if waited.is_multiple_of(ticks(1.0)) && waited >= ticks(BREATHER_S - 3.0) => {
            play.emit(EventKind::Countdown, arena.middle_m);
        }
        Phase::Breather => {}
        Phase::Fight => {
            keep_score(arena, play);
            if arena.entered == arena.size() && arena.standing == 0 {
                clear_wave(arena, play);
            } else if arena.entered < arena.size()
                && arena.standing < arena.crowd()
                && waited >= ticks(ENTRANCES_EVERY_S)
            {
                bring_in(arena, play);
            }
        }
    }
    true
}

fn happened(play: &Play, kind: EventKind) -> bool {
    play.events().any(|event| event.kind == kind)
}

/// Marks the enemies that a wave brought in, so that others, such as an echo that the player made, earn nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Challenger;

impl Component for Challenger {
    const NAME: &'static str = "arena_challenger";
    const CAPACITY: usize = crate::sim::MAX_ENEMIES;
}

fn keep_score(arena: &mut Arena, play: &mut Play) {
    let challengers = play.entities.query_mut::<(&Enemy, &Challenger)>().into_iter();
    let standing = challengers.filter(|(enemy, _)| enemy.health() > 0.0).count() as u32;
    let fallen = std::mem::replace(&mut arena.standing, standing).saturating_sub(standing);
    for _ in 0..fallen {
        arena.score = arena.score.saturating_add(100 * arena.streak);
        arena.streak = (arena.streak + 1).min(MOST_STREAK);
    }
    if happened(play, EventKind::Parry) {
        arena.score = arena.score.saturating_add(25 * arena.streak);
    }
    if happened(play, EventKind::PlayerHit) {
        arena.streak = 1;
    }
    if fallen > 0 {
        let lesson = play.remember(LESSON_S);
        if play.strike_count(lesson) > 0 {
            arena.learning.truncate(LESSONS - 1);
            arena.learning.insert(0, lesson);
        }
    }
}

fn clear_wave(arena: &mut Arena, play: &mut Play) {
    arena.score = arena.score.saturating_add(100 * arena.wave + (200.0 * play.player().health()) as u32);
    play.emit(EventKind::RecordStart, arena.middle_m);
    if arena.wave == WAVES {
        play.set_healing(true);
        return arena.begin(Phase::Won, play);
    }
    (arena.wave, arena.entered, arena.learnt) = (arena.wave + 1, 0, std::mem::take(&mut arena.learning));
    play.heal_player(HEALTH_A_WAVE);
    play.grant_rewind(REWIND_A_WAVE_S);
    arena.begin(Phase::Breather, play);
}

/// Every other enemy is the player's own move. The rest are built in, a harder one joining every second wave.
fn bring_in(arena: &mut Arena, play: &mut Play) {
    let (turn, kinds) = (arena.entered as usize / 2, EnemyKind::built_in());
    let own = arena.learnt.get(turn % arena.learnt.len().max(1)).filter(|_| arena.entered.is_multiple_of(2));
    let kind = &kinds[(arena.wave + arena.entered) as usize % kinds.len().min(1 + arena.wave as usize / 2)];
    let routine = own.copied().unwrap_or_else(|| play.adopt(&kind.routine));
    let entrance_m = entrance_m(arena, play);
    if let Some(id) = play.summon(routine, AvatarId::default(), entrance_m) {
        let later = (arena.wave - 1) as f32;
        play.entities
            .get_mut::<Enemy>(id)
            .into_iter()
            .for_each(|it| it.toughen(1.0 + 0.08 * later, 0.85 + 0.04 * later));
        arena.standing += u32::from(play.entities.insert(id, Challenger));
    }
    (arena.entered, arena.since_tick) = (arena.entered + 1, play.tick());
}

/// Open floor in sight of the middle and away from the player, if there is any. Each is a golden angle from the last.
fn entrance_m(arena: &Arena, play: &Play) -> Option<Vec3> {
    let (collision, chest_m) = (play.collision(), arena.middle_m + Vec3::Y);
    (0..8).find_map(|attempt| {
        let turn_rad = 2.4 * (3 * arena.wave + arena.entered + attempt) as f32;
        let out_m = Quat::from_rotation_y(turn_rad) * Vec3::X * ENTRANCE_M;
        let free =
            collision.sweep(Shape::sphere(chest_m, 0.5), out_m, Layer::Characters).map_or(1.0, |hit| hit.fraction);
        let floor = collision.ray(chest_m + out_m * free * 0.95, Vec3::NEG_Y * 2.0, Layer::Characters)?;
        (floor.normal.y > 0.8 && floor.point.distance(play.feet_m()) > 4.0).then_some(floor.point + Vec3::Y * 0.02)
    })
}
