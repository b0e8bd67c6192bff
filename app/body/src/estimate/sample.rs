//! One instant of tracking, as every part of the estimator reads it.

use echoform_assets::{Bone, Proportions, Rigid, Side};

use crate::calibration::AVERAGE_EYE_HEIGHT_M;
use crate::{Tracking, hand_joint_from_wrist};

pub(super) struct Sample<'a> {
    pub(super) tracking: &'a Tracking,
    pub(super) proportions: &'a Proportions,
    /// The head joint, which is never missing.
    pub(super) head: Rigid,
    /// The time since the last sample.
    pub(super) dt_s: f32,
    /// The performer's height as a multiple of the average. The estimator's lengths are for a size of 1.
    pub(super) size: f32,
}

impl<'a> Sample<'a> {
    pub(super) fn new(tracking: &'a Tracking, proportions: &'a Proportions, eyes: Rigid, dt_s: f32) -> Sample<'a> {
        let head = Rigid::new(eyes.transform_point(-proportions.eyes_from_head_m), eyes.rotation.normalize());
        Sample { tracking, proportions, head, dt_s, size: proportions.eye_height_m().max(0.01) / AVERAGE_EYE_HEIGHT_M }
    }

    /// Any joint but a finger's, with its normalised rotation, if it is tracked.
    pub(super) fn joint(&self, bone: Bone) -> Option<Rigid> {
        let hand = |side: Side| Some(hand_joint_from_wrist(self.tracking.wrists[side as usize]?, side));
        match bone {
            Bone::Head => Some(self.head),
            Bone::LeftHand => hand(Side::Left),
            Bone::RightHand => hand(Side::Right),
            _ => self.tracking.joint(bone),
        }
    }
}
