//! The player in the world for one step: what can be hit, what can block, and what can hit back.

use echoform_assets::{Bone, Rigid, Side};
use glam::Vec3;

use super::Player;
use crate::axe::Armoury;
use crate::figure::{fist_m, nearest_on_segment};
use crate::step::Step;

const BODY_RADIUS_M: f32 = 0.17;
/// How near to a raised forearm or a held weapon a blow has to pass to be stopped.
const GUARD_RADIUS_M: f32 = 0.12;
/// A slower fist or weapon only touches.
const BLOW_SPEED_MPS: f32 = 3.0;
const FIST_DAMAGE: f32 = 10.0;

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
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Presence {
    pub head_m: Vec3,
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
    /// Also notes where the hands have moved to, for throws.
    pub(crate) fn presence(&mut self, axes: &Armoury, step: &Step) -> Presence {
        let world_from_stage = self.walker.world_from_stage(&step.collision);
        let joints = self.body.shown.pose.joints(&self.body.proportions);
        let in_world = |bone: Bone| world_from_stage.transform_point(joints[bone].position);
        let hands = Side::BOTH.map(|side| {
            let stage_from_grip = step.animator.cues.grip(&step.animator.graph, &joints, side);
            let weapon = axes.held_in(side).map(|axe| step.world.weapon(axe.weapon));
            let swing = &mut self.swings[side as usize];
            swing.follow(stage_from_grip, weapon.map_or(Vec3::ZERO, |weapon| weapon.centre_m));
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
            }
        });
        Presence {
            head_m: in_world(Bone::Head),
            hips_m: in_world(Bone::Hips),
            ankles_m: in_world(Bone::LeftFoot).midpoint(in_world(Bone::RightFoot)),
            hands,
        }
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
