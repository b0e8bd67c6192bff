//! Which input of each controller feeds which action.

use crate::ControllerKind;

/// The actions, each of which exists for both hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    Grip,
    Aim,
    Trigger,
    Squeeze,
    Stick,
    StickClick,
    Pad,
    PadClick,
    Primary,
    Secondary,
    Menu,
    TriggerTouch,
    ThumbTouch,
    Haptic,
}
use Control::*;

pub(crate) const HANDS: [&str; 2] = ["/user/hand/left", "/user/hand/right"];

type Inputs = &'static [(Control, &'static str)];

/// An interaction profile. One path that it lacks would make the runtime reject all of its bindings.
pub(crate) struct Profile {
    pub kind: ControllerKind,
    pub path: &'static str,
    both: Inputs,
    one_sided: [Inputs; 2],
}

const EVERY_CONTROLLER: Inputs = &[(Grip, "input/grip/pose"), (Aim, "input/aim/pose"), (Haptic, "output/haptic")];

pub(crate) const PROFILES: [Profile; 5] = [
    Profile {
        kind: ControllerKind::Touch,
        path: "/interaction_profiles/oculus/touch_controller",
        both: &[
            (Trigger, "input/trigger/value"),
            (Squeeze, "input/squeeze/value"),
            (Stick, "input/thumbstick"),
            (StickClick, "input/thumbstick/click"),
            (TriggerTouch, "input/trigger/touch"),
            (ThumbTouch, "input/thumbstick/touch"),
            (ThumbTouch, "input/thumbrest/touch"),
        ],
        one_sided: [
            &[
                (Primary, "input/x/click"),
                (Secondary, "input/y/click"),
                (Menu, "input/menu/click"),
                (ThumbTouch, "input/x/touch"),
                (ThumbTouch, "input/y/touch"),
            ],
            &[
                (Primary, "input/a/click"),
                (Secondary, "input/b/click"),
                (ThumbTouch, "input/a/touch"),
                (ThumbTouch, "input/b/touch"),
            ],
        ],
    },
    Profile {
        kind: ControllerKind::Index,
        path: "/interaction_profiles/valve/index_controller",
        both: &[
            (Trigger, "input/trigger/value"),
            (Squeeze, "input/squeeze/value"),
            (Stick, "input/thumbstick"),
            (StickClick, "input/thumbstick/click"),
            (Primary, "input/a/click"),
            (Secondary, "input/b/click"),
            (Menu, "input/trackpad/force"),
            (TriggerTouch, "input/trigger/touch"),
            (ThumbTouch, "input/thumbstick/touch"),
            (ThumbTouch, "input/trackpad/touch"),
            (ThumbTouch, "input/a/touch"),
            (ThumbTouch, "input/b/touch"),
        ],
        one_sided: [&[], &[]],
    },
    Profile {
        kind: ControllerKind::Vive,
        path: "/interaction_profiles/htc/vive_controller",
        both: &[
            (Trigger, "input/trigger/value"),
            (Squeeze, "input/squeeze/click"),
            (Stick, "input/trackpad"),
            (StickClick, "input/trackpad/click"),
            (Menu, "input/menu/click"),
            (ThumbTouch, "input/trackpad/touch"),
        ],
        one_sided: [&[], &[]],
    },
    Profile {
        kind: ControllerKind::WindowsMr,
        path: "/interaction_profiles/microsoft/motion_controller",
        both: &[
            (Trigger, "input/trigger/value"),
            (Squeeze, "input/squeeze/click"),
            (Stick, "input/thumbstick"),
            (StickClick, "input/thumbstick/click"),
            (Pad, "input/trackpad"),
            (PadClick, "input/trackpad/click"),
            (Menu, "input/menu/click"),
            (ThumbTouch, "input/trackpad/touch"),
        ],
        one_sided: [&[], &[]],
    },
    Profile {
        kind: ControllerKind::Simple,
        path: "/interaction_profiles/khr/simple_controller",
        both: &[(Trigger, "input/select/click"), (Menu, "input/menu/click")],
        one_sided: [&[], &[]],
    },
];

impl Profile {
    /// Each control with the full path of an input for it.
    pub fn bindings(&self) -> impl Iterator<Item = (Control, String)> {
        HANDS.into_iter().zip(self.one_sided).flat_map(|(hand, own)| {
            let inputs = EVERY_CONTROLLER.iter().chain(self.both).chain(own);
            inputs.map(move |(control, input)| (*control, format!("{hand}/{input}")))
        })
    }
}

pub(crate) const TRACKER_PROFILE: &str = "/interaction_profiles/htc/vive_tracker_htcx";

/// The roles of `TrackerRole::ALL`, then two that stand in for the feet and that older runtimes reject.
pub(crate) const TRACKER_ROLES: [&str; 10] = [
    "waist",
    "chest",
    "left_elbow",
    "right_elbow",
    "left_knee",
    "right_knee",
    "left_foot",
    "right_foot",
    "left_ankle",
    "right_ankle",
];
