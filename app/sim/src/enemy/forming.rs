//! Bringing enemies into the game, and finding room for them.

use echoform_assets::Rigid;
use glam::{Quat, Vec3};

use super::{Body, Dummy, Echo, Enemy, MAX_ENEMIES, Role};
use crate::collision::{Collision, Shape};
use crate::entity::{Entities, Id};
use crate::event::EventKind;
use crate::figure::yaw_rad;
use crate::level::{Layer, SpotKind, markers};
use crate::player::Player;
use crate::routine::{AvatarId, RoutineId};
use crate::step::Step;
use crate::world::World;

const SPAWN_DISTANCE_M: f32 = 3.0;

/// A dummy at each of the level's spots for them. In the studio they wait unformed.
pub(crate) fn populate(entities: &mut Entities, world: &World) {
    for dummy in markers::counted(world.level.spots(), SpotKind::Dummy).map(Dummy::new) {
        let whole = Body { solidity: 1.0, ..Body::new(dummy.world_from_home(&world.level.at(0)), world) };
        let body = if world.studio { Body { solidity: 0.0, health: 0.0, ..whole } } else { whole };
        add(entities, AvatarId::default(), body, Role::Dummy(dummy));
    }
}

/// Forms an echo facing the player: at a spot, or else as nearly straight ahead of them as there is room.
pub(crate) fn summon(
    entities: &mut Entities,
    (routine, avatar): (RoutineId, AvatarId),
    feet_m: Option<Vec3>,
    player: &Player,
    step: &mut Step,
) -> Option<Id> {
    let health = step.routines.get(routine)?.health;
    let feet_m = feet_m.unwrap_or_else(|| room_ahead_m(entities, player, &step.collision));
    let facing = Quat::from_rotation_y(yaw_rad(player.walker.feet(&step.collision) - feet_m));
    step.emit(EventKind::Echo, feet_m + Vec3::Y);
    let body = Body { health, full_health: health, ..Body::new(Rigid::new(feet_m, facing), step.world) };
    add(entities, avatar, body, Role::Echo(Echo::new(routine)))
}

fn room_ahead_m(entities: &Entities, player: &Player, collision: &Collision) -> Vec3 {
    let ahead = player.walker.world_from_stage(collision).rotation * crate::heading(player.body.eyes().rotation);
    let player_m = player.walker.feet(collision);
    let bearings = (0..16).map(|try_| Quat::from_rotation_y(((try_ + 1) / 2 * (try_ % 2 * 2 - 1)) as f32 * 0.39));
    let offsets_m = [1.0, 0.5].into_iter().flat_map(|scale| {
        bearings.clone().map(move |bearing| ahead * bearing * Vec3::NEG_Z * SPAWN_DISTANCE_M * scale)
    });
    let is_free = |feet_m: &Vec3| {
        entities.query::<&Enemy>().iter().all(|other| other.body.walker.feet(collision).distance(*feet_m) > 0.6)
    };
    let feet_m = offsets_m.filter_map(|offset_m| floor_at(player_m, offset_m, collision)).find(is_free);
    feet_m.unwrap_or(player_m + ahead * Vec3::NEG_Z * 0.1)
}

fn add(entities: &mut Entities, avatar: AvatarId, body: Body, role: Role) -> Option<Id> {
    if entities.count::<Enemy>() == MAX_ENEMIES {
        let rank = |enemy: &Enemy| (!enemy.is_echo(), enemy.body.health > 0.0, enemy.id);
        let (.., first_to_go) = entities.query_mut::<&Enemy>().into_iter().map(rank).min()?;
        entities.despawn(Id(first_to_go));
    }
    entities.spawn((Enemy { id: entities.next_id().0, avatar, body, role },))
}

/// The floor that a character could walk to in a straight line, if there is any near that level.
fn floor_at(from_feet_m: Vec3, offset_m: Vec3, collision: &Collision) -> Option<Vec3> {
    let body = Shape::capsule(from_feet_m + Vec3::Y * 0.7, from_feet_m + Vec3::Y * 1.3, 0.2);
    if collision.sweep(body, offset_m, Layer::Characters).is_some() {
        return None;
    }
    let floor = collision.ray(from_feet_m + offset_m + Vec3::Y, Vec3::NEG_Y * 3.0, Layer::Characters)?;
    (floor.normal.y > 0.7).then_some(floor.point + Vec3::Y * 0.05)
}
