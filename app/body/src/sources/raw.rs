//! Tracking as a runtime gives it: plain arrays, in the axes of whichever extension made them.

use arrayvec::ArrayVec;
use echoform_assets::{Face, PerBone, Rigid};
use glam::{Quat, Vec4};
use serde::{Deserialize, Serialize};

use crate::{Calibration, Emotion};

/// `[x, y, z, qx, qy, qz, qw]` in stage space. One that is not finite, or has no rotation, counts as not tracked.
pub type RawPose = [f32; 7];

/// The 70 or 84 joints of `XR_FB_body_tracking`, in its order and Meta's axes; empty when there are none.
pub type RawBody = ArrayVec<RawPose, 84>;

/// The joints of `XR_EXT_hand_tracking`, in its order and axes.
pub type RawHand = [RawPose; 26];

/// Everything that a runtime reported for one instant: one line of a pose stream. Pairs are left, then right.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RawTracking {
    /// On any clock that does not run backwards.
    pub time_s: f64,
    /// Between the eyes, with -Z ahead.
    pub head: Option<RawPose>,
    /// Wrists that need no conversion: -Z to the fingertips and +Y out of the back of the hand.
    pub wrists: [Option<RawPose>; 2],
    /// The controllers that are in the hands.
    pub controllers: [Option<RawController>; 2],
    /// The hands that are seen.
    pub hands: [Option<RawHand>; 2],
    /// Vive trackers, indexed by [`TrackerRole`].
    pub trackers: [Option<RawPose>; TrackerRole::ALL.len()],
    /// The body, while it is active.
    pub fb_body: RawBody,
    /// The body's T-pose. Give it when it changes, or with every sample; the last one given holds.
    pub fb_skeleton: RawBody,
    /// Why `fb_body` is empty.
    pub no_body: Option<Unavailable>,
    /// The face, while it is valid.
    pub fb_face: Option<RawFace>,
    /// The gaze of `XR_EXT_eye_gaze_interaction`, with -Z ahead.
    pub gaze: Option<RawPose>,
    /// The emotion that the player is asking for, as with a gesture.
    pub expression: Option<Emotion>,
    /// What another program is sending.
    pub vmc: Option<RawRemote>,
    /// The standing eye height, if known. The last one given holds.
    pub eye_height_m: Option<f32>,
    /// The distance between the wrists in a T-pose, if known. The last one given holds.
    pub wrist_span_m: Option<f32>,
    /// The player says that they stand in a T-pose now: measure them, and how their trackers are mounted.
    pub calibrate: bool,
    #[doc(hidden)]
    pub _more: (),
}

/// The face of `XR_FB_face_tracking2`, by camera or by microphone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RawFace {
    /// In its order, from 0 to 1.
    pub weights: [f32; 70],
    /// Whether the eight weights that turn the eyes are valid.
    pub eyes_follow: bool,
    /// Those of `XR_META_face_tracking_visemes`, in its order. They are used while every weight is zero.
    pub visemes: Option<[f32; 15]>,
    #[doc(hidden)]
    pub _more: (),
}

impl Default for RawFace {
    fn default() -> RawFace {
        RawFace { weights: [0.0; 70], eyes_follow: false, visemes: None, _more: () }
    }
}

/// A body or a face that another program tracks, as [`crate::vmc::Receiver`] gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RawRemote {
    /// The hips in the sender's space, and each other bone relative to the nearest above it that the sender's model has.
    /// The axes are ours and the rotations normalised.
    pub bones: PerBone<Option<RawPose>>,
    /// The face and the gaze.
    pub face: Option<Face>,
    #[doc(hidden)]
    pub _more: (),
}

/// A controller, with the inputs that curl the fingers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RawController {
    /// OpenXR's grip pose.
    pub grip: RawPose,
    /// From 0 to 1.
    pub trigger: f32,
    /// From 0 to 1.
    pub squeeze: f32,
    /// Whether the index finger rests on the trigger.
    pub trigger_touched: bool,
    /// Whether the thumb rests on the stick, a button or the thumb rest.
    pub thumb_touched: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: (),
}

/// Where a Vive tracker is worn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrackerRole {
    /// On the pelvis.
    Waist,
    /// On the rib cage.
    Chest,
    /// Just above the left elbow.
    LeftElbow,
    /// Just above the right elbow.
    RightElbow,
    /// Just above the left knee.
    LeftKnee,
    /// Just above the right knee.
    RightKnee,
    /// On the left foot.
    LeftFoot,
    /// On the right foot.
    RightFoot,
}

impl TrackerRole {
    /// Every role, in the order of [`RawTracking::trackers`].
    pub const ALL: [TrackerRole; 8] = {
        use TrackerRole::*;
        [Waist, Chest, LeftElbow, RightElbow, LeftKnee, RightKnee, LeftFoot, RightFoot]
    };

    /// The role's name in `XR_HTCX_vive_tracker_interaction` and in pose streams.
    pub const fn name(self) -> &'static str {
        ["waist", "chest", "left_elbow", "right_elbow", "left_knee", "right_knee", "left_foot", "right_foot"]
            [self as usize]
    }
}

/// Why a runtime gives no body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unavailable {
    /// The runtime lacks `XR_FB_body_tracking`.
    NoExtension,
    /// The runtime has the extension, but this headset cannot track a body.
    Unsupported,
    /// The player refused the permission.
    PermissionRefused,
    /// The tracker exists but reports no body.
    Inactive,
    /// The joints that it reports are not numbers, or are all in one place.
    Unusable,
}

impl std::fmt::Display for Unavailable {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Unavailable::NoExtension => "the runtime has no XR_FB_body_tracking",
            Unavailable::Unsupported => "this headset cannot track a body",
            Unavailable::PermissionRefused => {
                "the body tracking permission was refused; allow it in the app's settings"
            }
            Unavailable::Inactive => "body tracking is inactive",
            Unavailable::Unusable => "the runtime's body joints are unusable",
        })
    }
}

/// No room is this large, and squares of such distances stay far from overflow.
pub(crate) const FARTHEST_M: f32 = 10_000.0;

/// A raw pose with a unit rotation, unless it is unusable.
pub(crate) fn checked(pose: RawPose) -> Option<Rigid> {
    sound(Rigid::from_array(pose))
}

impl Calibration {
    /// Puts the measurements in a run's first sample. They hold until the player is measured again, and a pose stream
    /// records them.
    pub fn restore(&self, raw: &mut RawTracking) {
        (raw.eye_height_m, raw.wrist_span_m) = (Some(self.eye_height_m), self.wrist_span_m);
    }
}

/// The pose with a unit rotation, unless it is unusable.
pub(crate) fn sound(pose: Rigid) -> Option<Rigid> {
    let rotation = Vec4::from(pose.rotation);
    let usable =
        pose.position.length_squared() < FARTHEST_M * FARTHEST_M && (0.01..100.0).contains(&rotation.length_squared());
    usable.then(|| Rigid::new(pose.position, Quat::from_vec4(rotation.normalize())))
}
