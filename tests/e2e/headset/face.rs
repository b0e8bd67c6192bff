//! The face, the voice and the eyes are read only once the player turns them on, and then the avatar follows.

use echoform_assets::{Face, FaceShape, Preset, take};
use echoform_xr_layer::FACE;

use super::controllers::{RIGHT, choose, tap};
use super::monado::{Headset, with_monado};
use super::{Stance, settings, start};

/// Indices among Meta's 70 weights and 15 visemes.
const EYES_CLOSED_LEFT: usize = 12;
const JAW_DROP: usize = 24;
const OH: usize = 13;

/// Lets the face settle, and gives the tick at which to look at it.
fn moment(headset: &mut Headset) -> usize {
    let tick = headset.settle(0.4).tick as usize;
    headset.settle(0.1);
    tick
}

/// The avatar's face in each tick of the run, which this ends.
fn recorded_faces(mut headset: Headset) -> Vec<Face> {
    headset.quit();
    take::read(&headset.product.path("run.take")).unwrap().0.faces
}

#[track_caller]
fn assert_near(value: f32, expected: f32) {
    assert!((value - expected).abs() < 0.05, "{value} is not {expected}");
}

#[test]
fn the_face_and_gaze_follow_only_once_turned_on_and_permitted() {
    with_monado(|| {
        let mut headset = Headset::new(&[FACE[0], FACE[2]]);
        headset.situation.face_weights = vec![(JAW_DROP, 0.8), (EYES_CLOSED_LEFT, 1.0)];
        (headset.situation.gaze_left_rad, headset.situation.face_refused) = (0.35, true);
        start(&mut headset, &["--record", "run.take"]);
        let off = moment(&mut headset);
        assert_eq!([headset.calls("ask for a face tracker"), headset.calls("locate gaze")], [0, 0]);

        choose(&mut headset, &["Studio", "Face by camera", "Eye gaze"]);
        let refused = moment(&mut headset);
        assert_eq!(headset.calls("ask for a face tracker [VISUAL]"), 1, "the microphone is still off");
        assert!(headset.output().contains("needs the face tracking permission"), "{}", headset.output());

        // The system's dialog takes the focus, and gives it back with the answer.
        headset.situation.unfocused = true;
        headset.apply();
        (headset.situation.unfocused, headset.situation.face_refused) = (false, false);
        Stance::Kick.take_up(&mut headset);
        let on = moment(&mut headset);

        let faces = recorded_faces(headset);
        for unseen in [off, refused] {
            assert_eq!(faces[unseen].shape(FaceShape::JawOpen), 0.0);
            assert!(faces[unseen].gaze_rad.x.abs() < 0.2);
        }
        assert_near(faces[on].shape(FaceShape::JawOpen), 0.8);
        assert_near(faces[on].shape(FaceShape::EyeBlinkLeft), 1.0);
        assert_near(faces[on].shape(FaceShape::EyeBlinkRight), 0.0);
        assert_near(faces[on].gaze_rad.x, 0.35);
    });
}

#[test]
fn without_a_face_camera_the_voice_moves_the_mouth_and_a_gesture_holds_a_preset() {
    with_monado(|| {
        let mut headset = Headset::new(&FACE);
        (headset.situation.no_face_camera, headset.situation.viseme) = (true, OH);
        settings(&headset, serde_json::json!({"face_camera": true}));
        start(&mut headset, &["--record", "run.take"]);
        assert!(headset.output().contains("can follow your mouth by its microphone"), "{}", headset.output());
        choose(&mut headset, &["Studio", "Face by microphone"]);
        let speaking = moment(&mut headset);
        assert_eq!(headset.calls("ask for a face tracker [AUDIO]"), 1);
        choose(&mut headset, &["Studio", "Face by microphone"]);
        assert_eq!(headset.calls("destroy face tracker"), 1);

        headset.remote.controllers[RIGHT].trigger = 1.0;
        headset.apply();
        tap(&mut headset, RIGHT, |it| it.stick = [0.0, 1.0]);
        headset.remote.controllers[RIGHT].trigger = 0.0;
        let smiling = moment(&mut headset);
        assert_eq!(headset.events("teleport"), 0);

        let faces = recorded_faces(headset);
        assert_near(faces[speaking].preset(Preset::Oh), 1.0);
        assert_near(faces[smiling].preset(Preset::Oh), 0.0);
        assert_near(faces[smiling].preset(Preset::Happy), 1.0);
    });
}
