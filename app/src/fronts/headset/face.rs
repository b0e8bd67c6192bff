//! Which of the face's sensors the player has turned on, and what to tell them when one gives nothing.

use echoform_xr::{Capabilities, FaceSensors, FaceStatus};

use crate::files::settings::Settings;

pub(super) fn sensors(settings: &Settings) -> FaceSensors {
    let (camera, microphone, gaze) = (settings.face_camera, settings.face_microphone, settings.eye_tracking);
    FaceSensors { camera, microphone, gaze, ..FaceSensors::default() }
}

/// Whether `now` has a sensor on that `before` had not.
pub(super) fn adds_a_sensor(before: FaceSensors, now: FaceSensors) -> bool {
    (now.camera && !before.camera) || (now.microphone && !before.microphone) || (now.gaze && !before.gaze)
}

/// Why the face, and why the gaze, cannot be had though they are turned on.
pub(super) fn obstacles(status: FaceStatus, on: FaceSensors, offered: &Capabilities) -> [Option<&'static str>; 2] {
    let face = match status {
        FaceStatus::Refused if on.microphone => {
            Some("the face needs the face tracking and microphone permissions; allow them in the app's settings")
        }
        FaceStatus::Refused => Some("the face needs the face tracking permission; allow it in the app's settings"),
        FaceStatus::Unsupported if offered.face_microphone && !on.microphone => {
            Some("this headset has no face camera, but can follow your mouth by its microphone")
        }
        FaceStatus::Unsupported => Some("this headset cannot track a face"),
        _ => None,
    };
    [face, (on.gaze && !offered.gaze).then_some("this headset cannot follow your eyes")]
}
