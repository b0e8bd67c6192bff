//! What a test tells the layer.

use std::path::PathBuf;

use echoform_assets::Rigid;
use serde::{Deserialize, Serialize};

/// The state of the user and the headset. The default changes nothing of what Monado does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Situation {
    /// Any new value is logged as `frame STAMP` at the end of each frame, so a test can tell when a change has landed.
    pub stamp: u32,
    /// A motion file, which loops. With one, the head, the grips and everything below follow its performer.
    pub motion: Option<PathBuf>,
    /// Makes the performer this much larger, which changes the skeleton.
    pub growth: f32,
    /// What is wrong with body tracking.
    pub body_fault: BodyFault,
    /// How the skeleton is reported.
    pub skeleton: SkeletonForm,
    /// The controllers are put down, and the hands' joints are tracked.
    pub bare_hands: bool,
    /// As a Quest does, bare hands are controllers too, which stay active while the hands are out of sight.
    pub hands_pose_as_controllers: bool,
    /// The bare hands are out of sight.
    pub hands_lost: bool,
    /// The left and right thumb tips touch their index fingers.
    pub pinching: [bool; 2],
    /// The face's weights that are not zero, by their index among the 70.
    pub face_weights: Vec<(usize, f32)>,
    /// The sound that the mouth is making, by its index among the 15 visemes.
    pub viseme: usize,
    /// How far to the left of straight ahead the performer looks.
    pub gaze_left_rad: f32,
    /// The permissions for the face and the eyes are not granted.
    pub face_refused: bool,
    /// As on a Quest 3, the face is known only from the microphone.
    pub no_face_camera: bool,
    /// The blend mode `ALPHA_BLEND` is offered.
    pub alpha_blend: bool,
    /// The runtime asks for its passthrough to be made again.
    pub passthrough_is_stale: bool,
    /// The runtime's passthrough has failed for good.
    pub passthrough_has_failed: bool,
    /// The display's rate, as the program is told it. A high one makes any GPU too slow, and a low one quick enough.
    pub refresh_rate_hz: Option<f32>,
    /// Each picture that the program draws is copied to [`PICTURE_FILE`](crate::PICTURE_FILE).
    pub photographs: bool,
    /// Only this interaction profile's bindings reach Monado, so its controllers pose as that kind.
    pub only_profile: Option<String>,
    /// The reference spaces `STAGE` and `LOCAL_FLOOR` cannot be located.
    pub no_floor: bool,
    /// Every recentre so far. The layer announces each new one.
    pub recentres: Vec<Recentre>,
    /// A system menu has the focus.
    pub unfocused: bool,
    /// The headset is off the head, though the session keeps its focus.
    pub taken_off: bool,
    /// `shouldRender` is false.
    pub hidden: bool,
    /// Holds the clock back so that no frame seems longer than this, however busy the machine is.
    pub longest_frame_s: Option<f64>,
    /// The session is stopped.
    pub asleep: bool,
    /// The state of the headset's cable.
    pub link: Link,
    /// `xrDestroySession` never returns.
    pub hangs_on_exit: bool,
    /// The runtime asks the program to quit.
    pub quit: bool,
}

/// A failure of `XR_FB_body_tracking`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum BodyFault {
    /// It works.
    #[default]
    None,
    /// `isActive` is false.
    Dropout,
    /// The joints are marked valid, but their quaternions are all zero.
    ZeroQuaternions,
    /// No tracker can be created, for want of permission.
    Refused,
}

/// The specification can be read either way, and Virtual Desktop has a third.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum SkeletonForm {
    /// Every joint is in one space.
    #[default]
    Absolute,
    /// Each joint is relative to its parent.
    Relative,
    /// Absolute positions, with all-zero quaternions.
    ZeroQuaternions,
    /// The call fails.
    Missing,
}

/// A move of the origin of every reference space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recentre {
    /// The new origin in the old space.
    pub origin: Rigid,
    /// Whether the event says so.
    pub pose_valid: bool,
}

/// Whether the headset is connected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Link {
    /// It is.
    #[default]
    Connected,
    /// The session goes to `LOSS_PENDING`, and there is no system.
    Unplugged,
    /// The same with no warning: `xrWaitFrame` fails.
    Severed,
    /// It is, but `xrEndFrame` refuses the time that the runtime gave.
    ClockBroken,
}
