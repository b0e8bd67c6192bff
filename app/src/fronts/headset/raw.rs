//! Hands the runtime's tracking to the body crate, in the form that a pose stream keeps.

use echoform_body::{RawController, RawFace, RawTracking, Unavailable};
use echoform_xr::{BodyStatus, ControllerKind, Input};

pub(super) fn raw_tracking(input: &Input, time_s: f64) -> RawTracking {
    let bare = input.hands.map(|hand| hand.filter(|hand| !hand.from_controller));
    let controllers = [0, 1].map(|side| {
        // A runtime may offer a bare hand as a controller too.
        let held = input.controllers[side].filter(|_| bare[side].is_none())?;
        Some(RawController {
            grip: held.grip?,
            trigger: held.trigger,
            squeeze: held.squeeze,
            trigger_touched: held.trigger_touched,
            thumb_touched: held.thumb_touched,
            ..RawController::default()
        })
    });
    // Only an Index senses each finger. Any other controller's joints say no more than its buttons do.
    let hands = [0, 1].map(|side| {
        let senses_fingers = input.controllers[side].is_none_or(|held| held.kind == ControllerKind::Index);
        input.hands[side].filter(|hand| !hand.from_controller || senses_fingers).map(|hand| hand.joints)
    });
    RawTracking {
        time_s,
        head: input.head,
        controllers,
        hands,
        trackers: input.trackers,
        fb_body: input.body.joints().unwrap_or_default().iter().copied().collect(),
        fb_skeleton: input.body.skeleton().unwrap_or_default().iter().copied().collect(),
        fb_face: input.face.map(|face| RawFace {
            weights: face.weights,
            eyes_follow: face.eyes_follow,
            visemes: face.visemes,
            ..RawFace::default()
        }),
        gaze: input.gaze,
        no_body: match input.body.status {
            BodyStatus::Active => None,
            BodyStatus::NoExtension => Some(Unavailable::NoExtension),
            BodyStatus::Unsupported => Some(Unavailable::Unsupported),
            BodyStatus::Refused => Some(Unavailable::PermissionRefused),
            _ => Some(Unavailable::Inactive),
        },
        ..RawTracking::default()
    }
}

#[test]
fn both_crates_list_the_trackers_in_one_order() {
    assert_eq!(format!("{:?}", echoform_xr::TrackerRole::ALL), format!("{:?}", echoform_body::TrackerRole::ALL));
}
