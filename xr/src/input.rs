//! Everything that a headset senses in one frame, as plain data.

use crate::{Face, FaceStatus, Pose, pose};

/// One frame's tracking and buttons. Without focus, only the head is filled in. Pairs are left, then right.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Input {
    /// The point between the eyes, with -Z ahead.
    pub head: Option<Pose>,
    /// The controllers that are in use.
    pub controllers: [Option<Controller>; 2],
    /// The hands whose joints are known.
    pub hands: [Option<Hand>; 2],
    /// Vive trackers, in the order of [`TrackerRole::ALL`]. Each sits however it was strapped on.
    pub trackers: [Option<Pose>; 8],
    /// The runtime's own body tracking.
    pub body: Body,
    /// The face, while [`FaceSensors`](crate::FaceSensors) allow it and the runtime has it.
    pub face: Option<Face>,
    /// Whether there is a face, and why not.
    pub face_status: FaceStatus,
    /// Where both eyes look, along -Z, while [`FaceSensors`](crate::FaceSensors) allow it and the runtime has it.
    pub gaze: Option<Pose>,
}

/// A hand. As a number it indexes the pairs in [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Index 0.
    Left,
    /// Index 1.
    Right,
}

/// The interaction profile that the runtime chose. Other controllers pose as the nearest of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ControllerKind {
    /// Quest and Rift. Only the left one has `menu`.
    #[default]
    Touch,
    /// Valve Index. Pressing the trackpad is `menu`.
    Index,
    /// The Vive wand. Its trackpad is `stick` and `stick_click`; it has no `primary` or `secondary`.
    Vive,
    /// Windows Mixed Reality. Clicking the trackpad's lower half is `primary`, and its upper half `secondary`.
    WindowsMr,
    /// Khronos's simple controller, with only `trigger` and `menu`.
    Simple,
}

/// One controller. Inputs that its kind lacks stay at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controller {
    /// Which inputs it has.
    pub kind: ControllerKind,
    /// The middle of the fist: -Z runs from the little finger to the thumb.
    pub grip: Option<Pose>,
    /// The pointing ray, along -Z.
    pub aim: Option<Pose>,
    /// The index finger, from 0 to 1.
    pub trigger: f32,
    /// The other fingers, from 0 to 1.
    pub squeeze: f32,
    /// Right and forward, each from -1 to 1, with no dead zone.
    pub stick: [f32; 2],
    /// The stick is pressed in.
    pub stick_click: bool,
    /// A or X.
    pub primary: bool,
    /// B or Y.
    pub secondary: bool,
    /// The application's menu button.
    pub menu: bool,
    /// The index finger rests on the trigger.
    pub trigger_touched: bool,
    /// The thumb rests on any control.
    pub thumb_touched: bool,
    #[doc(hidden)]
    pub _more: (),
}

/// One hand of `XR_EXT_hand_tracking`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hand {
    /// Palm, wrist, then four joints of the thumb and five of each finger: -Z toward the tips, +Y out of the back.
    pub joints: [Pose; 26],
    /// The joints are made up from a held controller, so the gestures below mean nothing.
    pub from_controller: bool,
    /// A steady pointing ray, along -Z.
    pub aim: Option<Pose>,
    /// How nearly the thumb and index finger touch, from 0 to 1.
    pub pinch: f32,
    /// How nearly the hand is a fist, from 0 to 1.
    pub grasp: f32,
    /// The palm is turned to the face. A pinch then means "menu", to us or to the system, and not "select".
    pub palm_to_face: bool,
    /// The gesture for the application's menu is being made.
    pub menu: bool,
    #[doc(hidden)]
    pub _more: (),
}

/// Where a Vive tracker is worn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum TrackerRole {
    Waist,
    Chest,
    LeftElbow,
    RightElbow,
    LeftKnee,
    RightKnee,
    LeftFoot,
    RightFoot,
}

impl TrackerRole {
    /// Every role. As a number, a role indexes this and [`Input::trackers`].
    pub const ALL: [TrackerRole; 8] = {
        use TrackerRole::*;
        [Waist, Chest, LeftElbow, RightElbow, LeftKnee, RightKnee, LeftFoot, RightFoot]
    };
}

/// Whether the runtime is tracking the body, and why not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyStatus {
    /// The runtime lacks `XR_FB_body_tracking`.
    #[default]
    NoExtension,
    /// The runtime has the extension, but not for this headset.
    Unsupported,
    /// The user has not granted the permission. It is tried again each time that focus returns.
    Refused,
    /// The runtime does not see the body now. Some runtimes report a refused permission this way too.
    Inactive,
    /// Joints are arriving.
    Active,
}

/// `XR_FB_body_tracking`, in Meta's joint order and axes. A joint that is not known has an all-zero quaternion.
#[derive(Clone, Debug)]
pub struct Body {
    /// Whether there are joints, and why not.
    pub status: BodyStatus,
    /// The runtime's trust in the whole body, from 0 to 1.
    pub confidence: f32,
    /// The runtime is using its cameras to follow the arms and torso.
    pub high_fidelity: bool,
    /// The runtime is still measuring the user.
    pub calibrating: bool,
    /// Changes whenever [`Body::skeleton`] does; zero before the first.
    pub skeleton_version: u32,
    pub(crate) count: usize,
    pub(crate) joints: [Pose; Body::MAX_JOINTS],
    pub(crate) skeleton: [Pose; Body::MAX_JOINTS],
}

impl Body {
    /// With META's full body. There are 70 without.
    pub(crate) const MAX_JOINTS: usize = 84;

    /// The 70 or 84 joints in the stage, while the body is tracked.
    pub fn joints(&self) -> Option<&[Pose]> {
        (self.status == BodyStatus::Active).then(|| &self.joints[..self.count])
    }

    /// The user's T-pose, exactly as the runtime last gave it.
    pub fn skeleton(&self) -> Option<&[Pose]> {
        (self.skeleton_version != 0).then(|| &self.skeleton[..self.count])
    }
}

impl Default for Body {
    fn default() -> Body {
        Body {
            status: BodyStatus::default(),
            confidence: 0.0,
            high_fidelity: false,
            calibrating: false,
            skeleton_version: 0,
            count: 0,
            joints: [pose::UNKNOWN; Body::MAX_JOINTS],
            skeleton: [pose::UNKNOWN; Body::MAX_JOINTS],
        }
    }
}
