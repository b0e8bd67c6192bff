//! The player in the world for one step: what can be hit, what can block, and what can hit back.

use echoform_assets::{Bone, Joints, Rigid, Side};
use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;

use super::Player;
use crate::STEP_S;
use crate::collision::Collision;
use crate::figure::{fist_m, nearest_on_segment};
use crate::push::{Limb, LimbKind};
use crate::step::Step;

const BODY_RADIUS_M: f32 = 0.17;
/// How near to a raised forearm or a held weapon a blow has to pass to be stopped.
const GUARD_RADIUS_M: f32 = 0.12;
/// A slower fist or weapon only touches.
const BLOW_SPEED_MPS: f32 = 3.0;
const FIST_DAMAGE: f32 = 10.0;
/// A slower hand drops what it holds, so its velocity is not boosted.
const TOSS_SPEED_MPS: f32 = 1.5;
/// How thick an arm and a leg are to a prop, and how much of the body is behind each.
const ARM: (f32, f32) = (0.045, 4.0);
const LEG: (f32, f32) = (0.06, 8.0);
/// No foot or weapon is further than this from the head.
const MOST_REACH_M: f32 = 3.0;
/// No leg is this fast, so a greater speed is tracking that jumped.
const FASTEST_FOOT_MPS: f32 = 25.0;

/// One of the player's hands. Everything is in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hand {
    pub world_from_grip: Rigid,
    elbow_m: Vec3,
    fist_m: Vec3,
    /// The fist, or the weapon's blade.
    pub striker_m: Vec3,
    pub striker_mps: Vec3,
    /// What the striker does to an enemy that it meets now.
    pub damage: Option<f32>,
    pub has_prop: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Presence {
    pub head_m: Vec3,
    /// The bottom of the capsule.
    pub feet_m: Vec3,
    hips_m: Vec3,
    ankles_m: Vec3,
    pub hands: [Hand; 2],
}

/// What a blow meets first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Met {
    Guard(Side),
    Body,
}

impl Player {
    /// Also notes where the hands have moved to, for throws, and lets the limbs run into props.
    pub(crate) fn presence(&mut self, weapons: [Option<u8>; 2], step: &mut Step) -> Presence {
        let world_from_stage = self.walker.world_from_stage(&step.collision);
        let joints = self.body.shown.pose.joints(&self.body.proportions);
        let in_world = |bone: Bone| world_from_stage.transform_point(joints[bone].position);
        let hands = Side::BOTH.map(|side| {
            let stage_from_grip = step.animator.cues.grip(&step.animator.graph, &joints, side);
            let weapon = weapons[side as usize].map(|weapon| step.world.weapon(weapon));
            let prop_m = self.grasps[side as usize].map(|grasp| grasp.grip_from_prop.position);
            let swing = &mut self.swings[side as usize];
            swing.follow(stage_from_grip, weapon.map(|weapon| weapon.centre_m).or(prop_m).unwrap_or_default());
            let world_from_grip = world_from_stage * stage_from_grip;
            let fist_m = world_from_stage.transform_point(fist_m(&joints, side));
            let tip_m = weapon
                .and_then(|weapon| weapon.points_m().next())
                .map(|(point, _)| world_from_grip.transform_point(point));
            let striker_mps = world_from_stage.rotation * swing.now().velocity_mps;
            // The animated throw is a throw, not a blow.
            let is_blow = striker_mps.length() > BLOW_SPEED_MPS && self.weights.upper_body == 0.0;
            let damage = weapon.map_or(FIST_DAMAGE, |weapon| weapon.swung_damage);
            Hand {
                world_from_grip,
                elbow_m: in_world(Bone::LeftLowerArm.on(side)),
                fist_m,
                striker_m: tip_m.unwrap_or(fist_m),
                striker_mps,
                damage: (is_blow && damage > 0.0).then_some(damage),
                has_prop: prop_m.is_some(),
            }
        });
        self.knock_props(&hands, &joints, world_from_stage, step);
        Presence {
            head_m: in_world(Bone::Head),
            feet_m: self.walker.feet(&step.collision),
            hips_m: in_world(Bone::Hips),
            ankles_m: in_world(Bone::LeftFoot).midpoint(in_world(Bone::RightFoot)),
            hands,
        }
    }

    fn knock_props(&mut self, hands: &[Hand; 2], joints: &Joints, world_from_stage: Rigid, step: &mut Step) {
        let ankles_m = Side::BOTH.map(|side| joints[Bone::LeftFoot.on(side)].position);
        let last_ankles_m = self.ankles_m.replace(ankles_m).unwrap_or(ankles_m);
        let in_world = |bone: Bone| world_from_stage.transform_point(joints[bone].position);
        let head_m = in_world(Bone::Head);
        let within_reach = Aabb::from_half_extents(head_m, Vec3::splat(MOST_REACH_M));
        if step.collision.loose().is_none_or(|loose| loose.near(within_reach).next().is_none()) {
            return;
        }
        let mut push = |ends_m, (radius_m, mass_kg), own_mps: Vec3, kind| {
            let limb = Limb { ends_m, radius_m, velocity_mps: own_mps + self.walker.velocity(), mass_kg, kind };
            step.pushes.limb(limb, self.walker.footing(), &step.collision);
        };
        for (side, hand) in Side::BOTH.into_iter().zip(hands) {
            push([hand.elbow_m, hand.fist_m], ARM, hand.striker_mps, LimbKind::Hand(side));
            if hand.striker_m != hand.fist_m {
                push([hand.fist_m, hand.striker_m], ARM, hand.striker_mps, LimbKind::Hand(side));
            }
            let kick_mps = (ankles_m[side as usize] - last_ankles_m[side as usize]) / STEP_S;
            // Legs that the stick animates are only a picture of walking, which the capsule does.
            if self.weights.legs == 0.0 && kick_mps.length() < FASTEST_FOOT_MPS {
                let [knee_m, ankle_m, toes_m] =
                    [Bone::LeftLowerLeg, Bone::LeftFoot, Bone::LeftToes].map(|bone| in_world(bone.on(side)));
                for ends_m in [[knee_m, ankle_m], [ankle_m, toes_m.with_y(toes_m.y.max(ankle_m.y))]] {
                    push(ends_m, LEG, world_from_stage.rotation * kick_mps, LimbKind::Other);
                }
            }
        }
    }

    /// The velocity and spin, in the world, of what a hand lets go of now. `gain` multiplies a real throw's speed.
    pub(crate) fn release(&self, side: Side, gain: f32, collision: &Collision) -> (Vec3, Vec3) {
        let swing = self.swings[side as usize].peak();
        let world_from_stage = self.walker.world_from_stage(collision).rotation;
        let effort = (swing.velocity_mps.length() / TOSS_SPEED_MPS - 1.0).clamp(0.0, 1.0);
        let velocity_mps = world_from_stage * swing.velocity_mps * (1.0 + (gain - 1.0) * effort);
        (velocity_mps + self.walker.velocity(), world_from_stage * swing.spin_rad_per_s)
    }
}

impl Presence {
    pub fn chest_m(&self) -> Vec3 {
        self.hips_m.lerp(self.head_m, 0.6)
    }

    /// What a ball touches, if anything. Only a hand that is raised to the chest or higher guards.
    pub fn meet(&self, centre_m: Vec3, radius_m: f32) -> Option<Met> {
        let distance_m = |segment| nearest_on_segment(segment, centre_m).distance(centre_m) - radius_m;
        let guards = |side: &Side| {
            let hand = &self.hands[*side as usize];
            let gap_m = distance_m([hand.elbow_m, hand.fist_m]).min(distance_m([hand.fist_m, hand.striker_m]));
            hand.fist_m.y > self.chest_m().y && gap_m < GUARD_RADIUS_M
        };
        let body_m = distance_m([self.head_m, self.hips_m]).min(distance_m([self.hips_m, self.ankles_m]));
        Side::BOTH.into_iter().find(guards).map(Met::Guard).or((body_m < BODY_RADIUS_M).then_some(Met::Body))
    }
}
