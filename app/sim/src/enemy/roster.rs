//! The systems that act on all the enemies together.

use std::cmp::Reverse;

use arrayvec::ArrayVec;
use echoform_assets::Side;
use glam::Vec3;

use super::echo::Crowd;
use super::{Enemy, Hurl, MAX_ENEMIES, Role};
use crate::collision::Collision;
use crate::entity::{Entities, Id};
use crate::event::EventKind;
use crate::figure::nearest_on_segment;
use crate::fireball;
use crate::nav::Guide;
use crate::player::{Player, Presence};
use crate::routine::Routines;
use crate::step::Step;

const BODY_RADIUS_M: f32 = 0.25;
/// Enemies that are nearer than this to one another step apart.
const ELBOW_ROOM_M: f32 = 0.8;
/// A player has two hands to guard with.
const MOST_ATTACKERS: usize = 2;
/// An echo further than this out of range comes after all those who are nearer.
const QUEUE_M: f32 = 4.5;

pub(crate) fn dismiss_echoes(entities: &mut Entities, step: &mut Step) {
    for echo in in_order(entities).into_iter().filter(|enemy| enemy.is_echo() && enemy.body.health > 0.0) {
        echo.body.dissolve(step);
    }
}

fn in_order(entities: &mut Entities) -> ArrayVec<&mut Enemy, MAX_ENEMIES> {
    let mut enemies: ArrayVec<_, MAX_ENEMIES> = entities.query_mut::<&mut Enemy>().into_iter().collect();
    enemies.sort_unstable_by_key(|enemy| enemy.id);
    enemies
}

/// The first enemy that a ball touches on its way between two points, and where on the way it is nearest.
pub(crate) fn first_passed(
    entities: &Entities,
    path_m: [Vec3; 2],
    radius_m: f32,
    collision: &Collision,
) -> Option<(Id, Vec3)> {
    let mut enemies = entities.query::<&Enemy>();
    let touched = enemies.iter().filter(|enemy| enemy.body.is_whole()).filter_map(|enemy| {
        let spine_m = enemy.body.spine_m(collision);
        // Two rounds of nearest points are as good as exact for a path that is mostly across the spine.
        let on_path_m = nearest_on_segment(path_m, spine_m[0].midpoint(spine_m[1]));
        let on_path_m = nearest_on_segment(path_m, nearest_on_segment(spine_m, on_path_m));
        let gap_m = nearest_on_segment(spine_m, on_path_m).distance(on_path_m);
        (gap_m < BODY_RADIUS_M + radius_m).then_some((Id(enemy.id), on_path_m))
    });
    touched.min_by(|a, b| a.1.distance(path_m[0]).total_cmp(&b.1.distance(path_m[0])).then(a.0.cmp(&b.0)))
}

/// Lets the player's fists and held weapons land.
pub(crate) fn take_blows(entities: &mut Entities, presence: &Presence, step: &mut Step) {
    for side in Side::BOTH {
        let hand = presence.hands[side as usize];
        let path_m = [hand.striker_m - hand.striker_mps * crate::STEP_S, hand.striker_m];
        if let Some(damage) = hand.damage
            && let Some((id, _)) = first_passed(entities, path_m, 0.03, &step.collision)
            && let Some(enemy) = entities.get_mut::<Enemy>(id)
            && enemy.body.flinch_s == 0.0
        {
            step.emit(EventKind::Impact, hand.striker_m).toward(-hand.striker_mps).felt_in(side);
            enemy.hurt(damage, hand.striker_m, hand.striker_mps, step);
        }
    }
}

/// Lets every enemy move and attack, and gives the weapons that they throw.
pub(crate) fn act(
    entities: &mut Entities,
    guide: &mut Guide,
    (player, presence): (&mut Player, &Presence),
    step: &mut Step,
) -> ArrayVec<Hurl, MAX_ENEMIES> {
    let (mut fireballs_m, mut gone) = (ArrayVec::<Vec3, MAX_ENEMIES>::new(), ArrayVec::<Id, MAX_ENEMIES>::new());
    let (enemies, routines, mut hurls) = (in_order(entities), step.routines, ArrayVec::new());
    let feet_m: ArrayVec<Vec3, MAX_ENEMIES> = enemies.iter().map(|it| it.body.walker.feet(&step.collision)).collect();
    let waiting = waiting(&enemies, &feet_m, presence.feet_m, routines);
    for (Enemy { id, body, role, .. }, &own_m) in enemies.into_iter().zip(&feet_m) {
        match role {
            Role::Echo(echo) if body.fall.is_none() => {
                let Some(routine) = routines.get(echo.routine) else { continue };
                let crowding =
                    feet_m.iter().map(|&other_m| own_m - other_m).filter(|gap_m| gap_m.length() < ELBOW_ROOM_M);
                let shove =
                    crowding.map(|gap_m| gap_m.with_y(0.0).normalize_or_zero() * (1.0 - gap_m.length() / ELBOW_ROOM_M));
                let crowd = Crowd { shove: shove.sum(), has_turn: !waiting.contains(id), id: *id };
                let before_s = echo.steer((body, routine), (crowd, guide), presence, step);
                hurls.extend(echo.attack((body, routine.get(echo.move_index)), before_s, (player, presence), step));
            }
            Role::Echo(_) => body.fade(),
            Role::Dummy(dummy) => fireballs_m.extend(dummy.act(body, presence, step)),
        }
        if matches!(role, Role::Echo(_)) && body.health <= 0.0 && body.solidity == 0.0 {
            gone.push(Id(*id));
        }
    }
    gone.into_iter().for_each(|id| _ = entities.despawn(id));
    fireballs_m.into_iter().for_each(|from_m| fireball::throw(entities, from_m, presence.chest_m(), step));
    hurls
}

/// The echoes that have to wait, because enough others are attacking, or are near and have waited longer.
fn waiting(enemies: &[&mut Enemy], feet_m: &[Vec3], player_m: Vec3, routines: &Routines) -> ArrayVec<u32, MAX_ENEMIES> {
    let mut queue = ArrayVec::<_, MAX_ENEMIES>::new();
    for (enemy, feet_m) in enemies.iter().zip(feet_m).filter(|(enemy, _)| enemy.body.is_whole()) {
        let Some((echo, routine)) = enemy.performance(routines) else {
            continue;
        };
        let performed = routine.get(echo.move_index);
        let is_far = feet_m.distance(player_m) > performed.range_m()[1] + QUEUE_M;
        if !performed.strikes.is_empty() {
            queue.push((!echo.performing, is_far, Reverse(echo.waited_s.to_bits()), enemy.id));
        }
    }
    queue.sort_unstable();
    queue.iter().skip(MOST_ATTACKERS).map(|&(.., id)| id).collect()
}
