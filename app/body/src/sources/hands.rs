//! Wrists and fingers from `XR_EXT_hand_tracking`.

use echoform_assets::{Rigid, Side};
use glam::{Mat3, Quat, Vec3};

use super::raw::{RawHand, checked};
use crate::fingers::thumb_hinge;
use crate::{Fingers, hand_joint_from_wrist};

pub(super) const WRIST: usize = 1;

/// Which of a hand's 26 joints is one of our 15 finger bones. Only the thumb has its metacarpal among ours.
pub(super) const fn finger_joint(bone: usize) -> usize {
    2 + 5 * (bone / 3) + bone % 3
}

/// The wrist, and the fingers if every one of them is usable.
pub(super) fn convert(hand: &RawHand, side: Side) -> Option<(Rigid, Option<Fingers>)> {
    let wrist = checked(hand[WRIST])?;
    // In the T-pose the thumb points half way between the fingers and straight ahead.
    let (to_base, hinge) = (Vec3::new(-side.sign(), 0.0, 1.0).normalize(), thumb_hinge(side));
    let thumb_at_rest = Quat::from_mat3(&Mat3::from_cols(-hinge, to_base.cross(-hinge), to_base));
    let finger = |bone: usize| {
        let joint = checked(hand[finger_joint(bone)])?;
        Some(match bone < 3 {
            true => joint.rotation * thumb_at_rest.conjugate(),
            false => hand_joint_from_wrist(joint, side).rotation,
        })
    };
    Some((wrist, relative(hand_joint_from_wrist(wrist, side).rotation, finger)))
}

/// Fingers from the normalised rotations, in a common space, of the hand and of each of its 15 bones.
pub(super) fn relative(hand: Quat, finger: impl Fn(usize) -> Option<Quat>) -> Option<Fingers> {
    let (mut fingers, mut parent) = (Fingers::default(), hand);
    for (bone, local) in fingers.0.iter_mut().enumerate() {
        let rotation = finger(bone)?;
        *local = (if bone % 3 == 0 { hand } else { parent }.conjugate() * rotation).normalize();
        parent = rotation;
    }
    Some(fingers)
}
