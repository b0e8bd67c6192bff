//! Wrists and fingers from a held controller.

use echoform_assets::{Rigid, Side};
use glam::{Mat3, Quat, Vec3};

use super::raw::RawController;
use crate::math::up_to;

/// A handle lies across the palm at a slant, with its top toward the fingertips.
const HANDLE_SLANT_RAD: f32 = 0.52;
/// From the middle of the fist to the wrist: toward the back of the hand, and toward the elbow.
const WRIST_FROM_FIST_M: Vec3 = Vec3::new(0.0, 0.025, 0.075);

/// The wrist of the hand that holds `grip`, whose -Z runs from the little finger to the thumb, and whose +X leaves the
/// left palm and enters the right.
pub(super) fn wrist(grip: Rigid, side: Side) -> Rigid {
    let (sin, cos) = HANDLE_SLANT_RAD.sin_cos();
    let (back_of_hand, to_elbow) = (Vec3::X * side.sign(), Vec3::new(0.0, cos, sin));
    let rotation = Quat::from_mat3(&Mat3::from_cols(back_of_hand.cross(to_elbow), back_of_hand, to_elbow));
    grip * Rigid::new(rotation * WRIST_FROM_FIST_M, rotation)
}

/// How far each finger is curled, thumb first.
pub(super) fn curls(controller: &RawController) -> [f32; 5] {
    let (trigger, squeeze) = (up_to(controller.trigger, 1.0), up_to(controller.squeeze, 1.0));
    let thumb = if controller.thumb_touched { 0.6 + 0.3 * squeeze } else { 0.0 };
    let index = if controller.trigger_touched || trigger > 0.0 { 0.35 + 0.55 * trigger } else { 0.05 };
    let grasp = |loose: f32| loose + (0.92 - loose) * squeeze;
    [thumb, index, grasp(0.3), grasp(0.36), grasp(0.42)]
}
