//! Judges a map by the skeleton's own geometry and hierarchy, whatever its names say.

use std::ops::Range;

use super::map::{LIMBS, LimbPair, pair};
use super::shape;
use super::stance::angle;
use super::tree::{BoneMap, Tree};
use crate::Bone;

/// An upper bone's length over the lower one's. Narrower, and cartoons with their own right names would be doubted.
const UPPER_OVER_LOWER: Range<f32> = 0.4..2.5;
/// An arm that starts nearer the middle of the body than this share of its length starts with the collar bone.
const LEAST_ARM_SPREAD: f32 = 0.13;
/// Fingers that branch off further than this many forearms past the hand show that the real hand is there.
const LONGEST_PALM: f32 = 0.7;
/// One limb's length over its twin's.
const LEFT_OVER_RIGHT: Range<f32> = 0.75..1.33;
/// A limb that is put in place of the named one must be this straight, or a shin and a foot would pass for a leg.
const MOST_BEND_RAD: f32 = 1.0;

pub fn plural(limb: [Bone; 3]) -> &'static str {
    if limb == LIMBS[0] { "arms" } else { "legs" }
}

/// Why these joints are not like a pair of arms or legs, if they are not.
pub fn fault(tree: &Tree, limb: [Bone; 3], joints: LimbPair) -> Option<&'static str> {
    let is_arm = limb == LIMBS[0];
    let length = |[upper, lower, end]: [usize; 3]| tree.distance(upper, lower) + tree.distance(lower, end);
    let spread = 0.5 * tree.distance(joints[0][0], joints[1][0]);
    let has_fingers = |node: usize| tree.finger_count(node) >= 3;
    let own_fault = |joints @ [upper, lower, end]: [usize; 3]| {
        let is_far = |node: usize| tree.distance(end, node) > LONGEST_PALM * tree.distance(lower, end);
        let before_end = || tree.lineage(end).skip(1).take_while(|&node| node > lower);
        if is_arm && spread < LEAST_ARM_SPREAD * length(joints) {
            Some("they start at the spine, as collar bones do")
        } else if is_arm && !has_fingers(end) && tree.descendants(end).into_iter().any(|n| has_fingers(n) && is_far(n))
        {
            Some("they end far short of the fingers")
        } else if is_arm && tree.is_within(end, lower) && before_end().any(has_fingers) {
            Some("they end in a finger")
        } else if !UPPER_OVER_LOWER.contains(&(tree.distance(upper, lower) / tree.distance(lower, end))) {
            Some("one of their bones is over twice as long as the other")
        } else {
            None
        }
    };
    let is_lopsided = !LEFT_OVER_RIGHT.contains(&(length(joints[0]) / length(joints[1])));
    joints.into_iter().find_map(own_fault).or(is_lopsided.then_some("one is much longer than the other"))
}

/// Other joints of the same two chains that make a sound pair of limbs, in place of some that do not.
pub fn better(tree: &Tree, limb: [Bone; 3], joints: LimbPair) -> Option<LimbPair> {
    fault(tree, limb, joints)?;
    let other = shape::along(tree, limb, joints)?;
    let bone = |from: usize, to: usize| tree.positions[to] - tree.positions[from];
    let is_straight = other.iter().all(|&[a, b, c]| angle(bone(a, b), bone(b, c)) < MOST_BEND_RAD);
    (is_straight && fault(tree, limb, other).is_none()).then_some(other)
}

/// Each pair of limbs that is unlike a body's, and why.
pub fn doubts(tree: &Tree, map: &BoneMap) -> Vec<([Bone; 3], &'static str)> {
    let doubt = |limb| {
        let joints = pair(map, limb)?;
        let is_on_head = map[Bone::Head].is_some_and(|head| tree.is_within(joints[0][0], head));
        Some((limb, if is_on_head { "they hang from the head" } else { fault(tree, limb, joints)? }))
    };
    LIMBS.into_iter().filter_map(doubt).collect()
}
