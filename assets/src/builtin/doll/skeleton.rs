//! The doll's nodes: the humanoid bones in order, then a twist bone in each forearm.

use glam::Vec3;

use crate::{Bone, Node, Proportions, Side, Transform};

/// The bones and the two twist bones.
pub const JOINT_COUNT: usize = Bone::COUNT + 2;

/// How far the twist bone is from the elbow to the wrist.
const TWIST_ALONG_FOREARM: f32 = 0.5;

/// The node, and joint of the skin, that spreads one wrist's twist along the forearm.
pub fn twist_joint(side: Side) -> usize {
    Bone::COUNT + side as usize
}

/// The same joint on the other side.
pub fn mirrored_joint(joint: u16) -> u16 {
    match Bone::ALL.get(usize::from(joint)) {
        Some(bone) => bone.mirrored() as u16,
        None => (twist_joint(Side::Left) + twist_joint(Side::Right)) as u16 - joint,
    }
}

/// The joints in the T-pose, each with no rotation.
pub fn nodes(proportions: &Proportions) -> Vec<Node> {
    let node = |name: String, parent: Option<Bone>, translation: Vec3| Node {
        name,
        parent: parent.map(|bone| bone as usize),
        local: Transform { translation, ..Transform::IDENTITY },
        ..Node::default()
    };
    let bones = Bone::ALL.map(|bone| node(bone.name().into(), bone.parent(), proportions.offsets_m[bone]));
    let twists = Side::BOTH.map(|side| {
        let forearm = Bone::LeftLowerArm.on(side);
        let offset_m = proportions.offsets_m[Bone::LeftHand.on(side)] * TWIST_ALONG_FOREARM;
        node(format!("{}Twist", forearm.name()), Some(forearm), offset_m)
    });
    bones.into_iter().chain(twists).collect()
}
