//! Props in the player's hands. A held one stays a rigid body that is steered, so walls still stop it.

use echoform_assets::{Rigid, Side};
use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;

use super::contact::touch;
use super::{Physics, Prop};
use crate::command::{Action, Controls};
use crate::entity::Entities;
use crate::event::EventKind;
use crate::figure::shortest_turn_rad;
use crate::level::Layer;
use crate::player::{Grasp, Player, Presence};
use crate::step::Step;
use crate::{GRAVITY_MPS2, STEP_S};

/// How near to its surface a hand has to close.
const REACH_M: f32 = 0.14;
const HEAVIEST_KG: f32 = 25.0;
/// The share of its distance from the hand that a prop closes in a step. At 1 it would ring against a wall.
const STIFFNESS: f32 = 0.7;
/// A prop that something holds this far back is let go of.
const SLIP_M: f32 = 0.9;
/// A prop of this mass leaves the hand at the hand's own speed; a lighter one is helped, as an axe is.
const NEUTRAL_KG: f32 = 5.0;
const GAINS: [f32; 2] = [0.6, 1.5];
/// A prop that leaves the hand slower than this is dropped, with no sound.
const THROWN_MPS: f32 = 1.5;
const ANIMATED_THROW_MPS: f32 = 10.0;
const CLEARING_TICKS: u8 = 24;

/// Closes an empty hand on the nearest prop in reach, and tells whether there was one.
pub(crate) fn grab(
    entities: &mut Entities,
    physics: &Physics,
    player: &mut Player,
    (side, world_from_grip): (Side, Rigid),
    step: &mut Step,
) -> bool {
    let (sources, hand_m) = (step.world.level.props(), world_from_grip.position);
    let underfoot = player.walker.footing().and_then(|footing| footing.prop());
    let near = physics.loose().near(Aabb::from_half_extents(hand_m, Vec3::splat(REACH_M))).map(|(index, _)| index);
    let light = near.filter(|&it| sources[it].mass_kg <= HEAVIEST_KG && sources[it].hinge.is_none());
    let gaps_m = light.filter(|&index| Some(index) != underfoot).filter_map(|index| {
        Some((index, touch(physics.prop(entities, index)?, &sources[index], [hand_m; 2], REACH_M)?.dist))
    });
    let Some((index, _)) = gaps_m.min_by(|a, b| a.1.total_cmp(&b.1)) else { return false };
    let Some(prop) = physics.prop(entities, index) else { return false };
    if let Some(other) = prop.hand.replace(side) {
        player.grasps[other as usize] = None;
    }
    let grip_from_prop = world_from_grip.inverse() * prop.world_from_prop;
    player.grasps[side as usize] = Some(Grasp { prop: prop.index, grip_from_prop });
    step.emit(EventKind::Grab, hand_m).felt_in(side);
    true
}

/// Steers each held prop after its hand, or throws it. `aimed_at_m` is where the animated throw is going.
pub(crate) fn carry(
    entities: &mut Entities,
    physics: &Physics,
    (player, presence): (&mut Player, &Presence),
    (controls, aimed_at_m): (&Controls, Option<Vec3>),
    step: &mut Step,
) {
    for side in Side::BOTH {
        let Some(grasp) = player.grasps[side as usize] else { continue };
        let Some(prop) = physics.prop(entities, grasp.prop.into()).filter(|prop| prop.hand == Some(side)) else {
            player.grasps[side as usize] = None;
            continue;
        };
        let wanted = presence.hands[side as usize].world_from_grip * grasp.grip_from_prop;
        let gain = (NEUTRAL_KG / step.world.level.props()[prop.index()].mass_kg).sqrt().clamp(GAINS[0], GAINS[1]);
        if let Some(target_m) = aimed_at_m.filter(|_| side == Side::Right) {
            lob(prop, target_m, ANIMATED_THROW_MPS * gain);
        } else if controls.released(Action::grip(side)) {
            let (velocity_mps, spin_rad_per_s) = player.release(side, gain, &step.collision);
            prop.launch(velocity_mps, spin_rad_per_s);
        } else if steer(prop, wanted, player.walker.velocity(), presence.head_m, step) {
            continue;
        }
        (player.grasps[side as usize], prop.hand, prop.untouchable_ticks) = (None, None, CLEARING_TICKS);
        if prop.velocity_mps.distance(player.walker.velocity()) > THROWN_MPS {
            step.emit(EventKind::Throw, prop.world_from_prop.position).felt_in(side);
        }
    }
}

/// Tells whether the hand keeps its hold.
fn steer(prop: &mut Prop, wanted: Rigid, carried_mps: Vec3, head_m: Vec3, step: &Step) -> bool {
    let is_hidden = |point_m: Vec3| step.collision.fixed().ray(head_m, point_m - head_m, Layer::Projectiles).is_some();
    if wanted.position.distance(prop.world_from_prop.position) > SLIP_M {
        if is_hidden(wanted.position) {
            prop.launch(Vec3::ZERO, Vec3::ZERO);
            return false;
        }
        // After a teleport or a snap turn.
        prop.world_from_prop = Rigid::new(wanted.position, wanted.rotation.normalize());
    }
    let turn_rad = shortest_turn_rad(wanted.rotation * prop.world_from_prop.rotation.conjugate());
    let closing_mps = (wanted.position - prop.world_from_prop.position) * (STIFFNESS / STEP_S);
    prop.launch(
        closing_mps.clamp_length_max(20.0) + carried_mps,
        (turn_rad * STIFFNESS / STEP_S).clamp_length_max(40.0),
    );
    true
}

/// Launches a prop toward a point, on the arc through it if that is within range.
fn lob(prop: &mut Prop, target_m: Vec3, speed_mps: f32) {
    let gap_m = (target_m - prop.world_from_prop.position).clamp_length_max(speed_mps);
    let time_s = (gap_m.length() / speed_mps).max(0.02);
    prop.launch(gap_m / time_s + Vec3::Y * GRAVITY_MPS2 * time_s / 2.0, prop.spin_rad_per_s.clamp_length_max(6.0));
}
