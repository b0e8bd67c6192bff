//! The limbs of a map of bones.

use super::tree::BoneMap;
use crate::{Bone, Side};

/// The three joints of the left arm and of the left leg.
pub const LIMBS: [[Bone; 3]; 2] = [
    [Bone::LeftUpperArm, Bone::LeftLowerArm, Bone::LeftHand],
    [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot],
];

/// The joints of all four limbs.
pub fn limbs() -> impl Iterator<Item = [Bone; 3]> {
    LIMBS.into_iter().flat_map(|limb| Side::BOTH.map(|side| limb.map(|bone| bone.on(side))))
}

/// The three joints of the left limb and of the right.
pub type LimbPair = [[usize; 3]; 2];

pub fn pair(map: &BoneMap, limb: [Bone; 3]) -> Option<LimbPair> {
    let joints = |side| {
        let [upper, lower, end] = limb.map(|bone| map[bone.on(side)]);
        Some([upper?, lower?, end?])
    };
    Some([joints(Side::Left)?, joints(Side::Right)?])
}

pub fn set_pair(map: &mut BoneMap, limb: [Bone; 3], joints: LimbPair) {
    for (side, joints) in Side::BOTH.into_iter().zip(joints) {
        limb.into_iter().zip(joints).for_each(|(bone, node)| map[bone.on(side)] = Some(node));
    }
}

pub fn mirrored(map: &BoneMap) -> BoneMap {
    BoneMap::from_fn(|bone| map[bone.mirrored()])
}
