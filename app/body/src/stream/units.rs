//! Notices a pose stream whose positions are not in metres.

use crate::{RawPose, RawTracking};

/// Positions are multiplied by the first, and the second says why. `None` until a sample has a tracked head.
pub(super) fn judge(raw: &RawTracking) -> Option<(f32, Option<String>)> {
    const META_HEAD: usize = 7;
    let is_tracked = |pose: &&RawPose| pose[1].is_finite() && pose[3..] != [0.0; 4];
    let head_m = raw.head.iter().chain(raw.fb_body.get(META_HEAD)).find(is_tracked)?[1];
    let read_as = |unit: &str| {
        Some(format!("the head is {head_m} above the floor, so positions were read as {unit}, not metres"))
    };
    Some(match head_m {
        750.0..2600.0 => (0.001, read_as("millimetres")),
        // Any less could be a tall player in inches.
        85.0..260.0 => (0.01, read_as("centimetres")),
        -0.5..4.0 => (1.0, None),
        _ => (
            1.0,
            Some(format!("the head is {head_m} above the floor; positions must be in metres, with the floor at 0")),
        ),
    })
}

pub(super) fn scale(raw: &mut RawTracking, metres_per_unit: f32) {
    let single = [&mut raw.head, &mut raw.gaze].into_iter().chain(&mut raw.wrists).chain(&mut raw.trackers).flatten();
    let grips = raw.controllers.iter_mut().flatten().map(|held| &mut held.grip);
    let joints = raw.hands.iter_mut().flatten().flatten().chain(&mut raw.fb_body).chain(&mut raw.fb_skeleton);
    single.chain(grips).chain(joints).for_each(|pose| pose[..3].iter_mut().for_each(|at| *at *= metres_per_unit));
}
