//! Reads a normalised pose off any skeleton whose T-pose is known.

use glam::{Quat, Vec3};

use crate::humanoid::names::Part;
use crate::humanoid::stance::{Stance, swing};
use crate::humanoid::tree::{BoneMap, Tree};
use crate::{BodyPose, Bone, BoneMask, Joints, PerBone, Proportions, Rigid, Side, TakeFrame};

/// How a hand with no fingers in the file is curled, from the knuckle outward, for the index finger. Flat hands look dead.
const RELAXED_CURL_RAD: [f32; 3] = [0.2, 0.35, 0.2];

pub struct Follower {
    map: BoneMap,
    /// The node whose rotation each bone takes, and what is applied first to make that normalised.
    turning: PerBone<Option<(usize, Quat)>>,
    /// The node at which a bone must point, and where that is in the T-pose.
    aims: PerBone<Option<(usize, Vec3)>>,
    relaxed: BoneMask,
}

impl Follower {
    /// `turns` takes each bone from `reference` to the T-pose, which `proportions` measures.
    pub fn new(tree: &Tree, reference: Stance, turns: &PerBone<Quat>, proportions: &Proportions) -> Follower {
        let map = *reference.map;
        let turning = PerBone::from_fn(|bone| {
            let node = if bone.on(Side::Left) == Bone::LeftHand { palm(tree, map[bone]?) } else { map[bone]? };
            Some((node, (turns[bone] * reference.node_rotation(node)).conjugate()))
        });
        // Twist joints, spare vertebrae and sliding joints lie between bones, so rotations alone would miss the next joint.
        let aims = PerBone::from_fn(|bone| {
            let is_next =
                |&next: &Bone| map[next].is_some() && crate::humanoid::t_pose::mapped_parent(&map, next) == Some(bone);
            let [next] = Bone::ALL.into_iter().filter(is_next).collect::<Vec<_>>()[..] else { return None };
            let along = proportions.rest_position_m(next) - proportions.rest_position_m(bone);
            let is_long = along.length() > 0.02 * proportions.eye_height_m();
            map[next].filter(|_| is_long && !next.is_finger()).map(|node| (node, along))
        });
        let fingers = Side::BOTH.map(|side| Bone::fingers(side).into_iter().flatten());
        let relaxed =
            fingers.into_iter().filter(|bones| bones.clone().all(|bone| map[bone].is_none())).flatten().collect();
        Follower { map, turning, aims, relaxed }
    }

    /// The nodes that [`Follower::frame`] asks for.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.map.0.iter().flatten().copied().chain(self.turning.0.iter().flatten().map(|turning| turning.0))
    }

    /// The body, given where each node is in the stage.
    pub fn frame(&self, stage_from_node: impl Fn(usize) -> Rigid) -> TakeFrame {
        let mut joints = Joints::default();
        for bone in Bone::ALL {
            let (Some(node), Some((turning, node_from_bone))) = (self.map[bone], self.turning[bone]) else {
                joints[bone] = joints[bone.parent().unwrap_or(bone)];
                continue;
            };
            let mut joint =
                Rigid::new(stage_from_node(node).position, stage_from_node(turning).rotation * node_from_bone);
            if let Some((next, along)) = self.aims[bone] {
                joint.rotation =
                    swing(joint.rotation * along, stage_from_node(next).position - joint.position) * joint.rotation;
            }
            joints[bone] = Rigid::new(joint.position, joint.rotation.normalize());
        }
        let mut pose = BodyPose::from_joints(&joints);
        for side in Side::BOTH.into_iter().filter(|&side| self.relaxed.contains(Bone::LeftIndexProximal.on(side))) {
            for (finger, bones) in Bone::fingers(side).into_iter().skip(1).enumerate() {
                for (bone, curl_rad) in bones.into_iter().zip(RELAXED_CURL_RAD) {
                    pose.local[bone] = Quat::from_rotation_z(-side.sign() * curl_rad * (1.0 + 0.2 * finger as f32));
                }
            }
        }
        TakeFrame { pose, estimated: self.relaxed, ..TakeFrame::default() }
    }
}

/// Some rigs split the wrist in two: one joint twists, and the next, at or near the same point, bends.
fn palm(tree: &Tree, wrist: usize) -> usize {
    let forearm = tree.parents[wrist].map_or(0.0, |parent| tree.distance(parent, wrist));
    let is_second = |&node: &usize| match tree.part(node) {
        Part::Hand => tree.labels[node].doubt <= tree.labels[wrist].doubt,
        Part::Palm => tree.distance(wrist, node) < 0.01 * forearm,
        _ => false,
    };
    match tree.children[wrist].iter().copied().filter(is_second).collect::<Vec<_>>()[..] {
        [second] => second,
        _ => wrist,
    }
}
