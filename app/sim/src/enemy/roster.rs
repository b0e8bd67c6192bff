//! All the enemies together.

use arrayvec::ArrayVec;
use echoform_assets::{Rigid, Side};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{AvatarId, Body, Dummy, Echo, Enemy, Role, RoutineId};
use crate::figure::{nearest_on_segment, yaw_rad};
use crate::fireball::MAX_FIREBALLS;
use crate::player::Presence;
use crate::step::Step;
use crate::{Collision, EventKind, Fireball, Layer, Player, Shape, Spot, World};

/// Sixteen echoes and a training dummy. Beyond this many, the oldest echo makes way.
pub const MAX_ENEMIES: usize = 17;
const MAX_DUMMIES: usize = 4;
const BODY_RADIUS_M: f32 = 0.25;
/// Enemies that are nearer than this to one another step apart.
const ELBOW_ROOM_M: f32 = 0.8;
const SPAWN_DISTANCE_M: f32 = 3.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roster {
    /// Oldest first.
    pub all: ArrayVec<Enemy, MAX_ENEMIES>,
    pub next_id: u32,
}

impl Roster {
    pub fn add_dummy(&mut self, spot: &Spot, world: &World) {
        if self.all.len() < MAX_DUMMIES {
            let dummy = Dummy::new(spot);
            let body = Body { solidity: 1.0, ..Body::new(dummy.world_from_home(&world.level.at(0)), world) };
            self.add(AvatarId::default(), body, Role::Dummy(dummy));
        }
    }

    /// Forms an echo facing the player, as nearly straight ahead of them as there is room.
    pub fn add_echo(&mut self, routine: RoutineId, avatar: AvatarId, player: &Player, step: &mut Step) {
        let world_from_stage = player.walker.world_from_stage(&step.collision);
        let ahead = world_from_stage.rotation * crate::heading(player.body.eyes().rotation);
        let player_m = player.walker.feet(&step.collision);
        let bearings = (0..16).map(|try_| Quat::from_rotation_y(((try_ + 1) / 2 * (try_ % 2 * 2 - 1)) as f32 * 0.39));
        let offsets_m = [1.0, 0.5].into_iter().flat_map(|scale| {
            bearings.clone().map(move |bearing| ahead * bearing * Vec3::NEG_Z * SPAWN_DISTANCE_M * scale)
        });
        let is_free = |feet_m: &Vec3| {
            self.all.iter().all(|other| other.body.walker.feet(&step.collision).distance(*feet_m) > 0.6)
        };
        let feet_m = offsets_m.filter_map(|offset_m| floor_at(player_m, offset_m, &step.collision)).find(is_free);
        let feet_m = feet_m.unwrap_or(player_m + ahead * Vec3::NEG_Z * 0.1);
        let world_from_feet = Rigid::new(feet_m, Quat::from_rotation_y(yaw_rad(player_m - feet_m)));
        self.add(avatar, Body::new(world_from_feet, step.world), Role::Echo(Echo::new(routine)));
        step.emit(EventKind::Echo, feet_m + Vec3::Y);
    }

    fn add(&mut self, avatar: AvatarId, body: Body, role: Role) {
        if self.all.is_full() {
            self.all.remove(self.all.iter().position(Enemy::is_echo).unwrap_or(0));
        }
        self.all.push(Enemy { id: self.next_id, avatar, body, role });
        self.next_id = self.next_id.wrapping_add(1);
    }

    pub fn dismiss_echoes(&mut self, step: &mut Step) {
        for echo in self.all.iter_mut().filter(|enemy| enemy.is_echo() && enemy.body.health > 0.0) {
            echo.body.dissolve(step);
        }
    }

    /// The first enemy that a ball touches on its way between two points.
    pub fn on_path(&mut self, path_m: [Vec3; 2], radius_m: f32, collision: &Collision) -> Option<&mut Enemy> {
        self.first_passed(path_m, radius_m, collision).map(|(index, _)| &mut self.all[index])
    }

    /// The index of that enemy, and the point of the path that is nearest to its middle.
    pub fn first_passed(&self, path_m: [Vec3; 2], radius_m: f32, collision: &Collision) -> Option<(usize, Vec3)> {
        let whole = self.all.iter().enumerate().filter(|(_, enemy)| enemy.body.is_whole());
        let touched = whole.filter_map(|(index, enemy)| {
            let spine_m = enemy.body.spine_m(collision);
            // Two rounds of nearest points are as good as exact for a path that is mostly across the spine.
            let on_path_m = nearest_on_segment(path_m, spine_m[0].midpoint(spine_m[1]));
            let on_path_m = nearest_on_segment(path_m, nearest_on_segment(spine_m, on_path_m));
            let gap_m = nearest_on_segment(spine_m, on_path_m).distance(on_path_m);
            (gap_m < BODY_RADIUS_M + radius_m).then_some((index, on_path_m))
        });
        touched.min_by(|a, b| a.1.distance(path_m[0]).total_cmp(&b.1.distance(path_m[0])))
    }

    /// Lets the player's fists and held weapons land.
    pub fn take_blows(&mut self, presence: &Presence, step: &mut Step) {
        for side in Side::BOTH {
            let hand = presence.hands[side as usize];
            let path_m = [hand.striker_m - hand.striker_mps * crate::STEP_S, hand.striker_m];
            if let Some(damage) = hand.damage
                && let Some(enemy) = self.on_path(path_m, 0.03, &step.collision)
                && enemy.body.flinch_s == 0.0
            {
                step.emit(EventKind::Impact, hand.striker_m).toward(-hand.striker_mps).felt_in(side);
                enemy.hurt(damage, hand.striker_m, hand.striker_mps, step);
            }
        }
    }

    pub fn act(
        &mut self,
        player: &mut Player,
        presence: &Presence,
        fireballs: &mut ArrayVec<Fireball, MAX_FIREBALLS>,
        step: &mut Step,
    ) {
        let feet_m: ArrayVec<Vec3, MAX_ENEMIES> =
            self.all.iter().map(|enemy| enemy.body.walker.feet(&step.collision)).collect();
        for (enemy, &own_m) in self.all.iter_mut().zip(&feet_m) {
            match &mut enemy.role {
                Role::Echo(echo) => {
                    let crowding =
                        feet_m.iter().map(|&other_m| own_m - other_m).filter(|gap_m| gap_m.length() < ELBOW_ROOM_M);
                    let shove = crowding
                        .map(|gap_m| gap_m.with_y(0.0).normalize_or_zero() * (1.0 - gap_m.length() / ELBOW_ROOM_M));
                    echo.act(&mut enemy.body, shove.sum(), player, presence, step);
                }
                Role::Dummy(dummy) => dummy.act(&mut enemy.body, presence, fireballs, step),
            }
        }
        self.all.retain(|enemy| !enemy.is_echo() || enemy.body.health > 0.0 || enemy.body.solidity > 0.0);
    }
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
