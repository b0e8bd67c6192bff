//! Joints from Vive trackers, which can be strapped on any way round.

use echoform_assets::{Bone, Rigid};
use glam::Quat;

use super::raw::{RawTracking, TrackerRole, checked};
use crate::Tracking;
use crate::calibration::likeliest_body;
use crate::math::{facing, heading, level};
use crate::tracking::t_pose_span_m;

const BONES: [Bone; TrackerRole::ALL.len()] = {
    use Bone::*;
    [Hips, UpperChest, LeftLowerArm, RightLowerArm, LeftLowerLeg, RightLowerLeg, LeftFoot, RightFoot]
};

/// `tracker_from_joint` for each tracker that has been calibrated.
#[derive(Clone, Debug, Default)]
pub(super) struct Mounts([Option<Rigid>; TrackerRole::ALL.len()]);

impl Mounts {
    /// Learns how each tracker sits on a player who stands in a T-pose.
    pub(super) fn calibrate(&mut self, raw: &RawTracking, tracking: &Tracking) {
        let Some(eyes) = tracking.head else { return };
        let span_m = t_pose_span_m(tracking);
        let facing = match (span_m, tracking.wrists) {
            (Some(_), [Some(left), Some(right)]) => facing(right.position - left.position),
            _ => heading(eyes.rotation),
        };
        let height_m = eyes.position.y.max(0.4);
        let body = likeliest_body(height_m, span_m.unwrap_or(0.86 * height_m));
        let head_m = eyes.transform_point(-body.eyes_from_head_m);
        let stage_from_body = Rigid::new(level(head_m - facing * body.rest_position_m(Bone::Head)), facing);
        for ((mount, pose), bone) in self.0.iter_mut().zip(raw.trackers).zip(BONES) {
            let Some(tracker) = pose.and_then(checked) else { continue };
            let mut joint_m = body.rest_position_m(bone);
            if bone >= Bone::LeftUpperLeg {
                // People stand with their feet any distance apart.
                joint_m.x = stage_from_body.inverse().transform_point(tracker.position).x;
            }
            *mount = Some(tracker.inverse() * stage_from_body * Rigid::new(joint_m, Quat::IDENTITY));
        }
    }

    /// Adds each calibrated tracker's joint. Returns how many trackers are in use, and how many await calibration.
    pub(super) fn convert(&self, raw: &RawTracking, tracking: &mut Tracking) -> (u8, u8) {
        let (mut used, mut waiting) = (0, 0);
        for ((mount, pose), bone) in self.0.iter().zip(raw.trackers).zip(BONES) {
            match (pose.and_then(checked), mount) {
                (Some(tracker), Some(mount)) => {
                    // A real foot beats one that the runtime has only estimated, along with the leg above it.
                    if tracking.joint(bone).is_none() || tracking.guessed.contains(bone) {
                        let mut leg = std::iter::successors(Some(bone), |bone| bone.parent());
                        while let Some(above) = leg.next().filter(|&above| tracking.guessed.contains(above)) {
                            tracking.set_joint(above, None);
                            tracking.guessed.set(above, false);
                        }
                        tracking.set_joint(bone, Some(tracker * *mount));
                        used += 1;
                    }
                }
                (Some(_), None) => waiting += 1,
                (None, _) => {}
            }
        }
        (used, waiting)
    }
}
