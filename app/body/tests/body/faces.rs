//! The face, from a runtime's weights to what is shown.

use echoform_assets::{Face, FaceShape, Preset, Rigid};
use echoform_body::stream::{Reader, solve, write};
use echoform_body::{Context, Emotion, Fusion, Pipeline, RawFace, RawTracking, Tracking};
use glam::{Quat, Vec2};

use crate::player::*;

fn raw_face(weights: &[(usize, f32)]) -> RawTracking {
    let mut face = RawFace { eyes_follow: true, ..RawFace::default() };
    weights.iter().for_each(|&(index, weight)| face.weights[index] = weight);
    RawTracking { head: Some(looking(0.0, 0.0).to_array()), fb_face: Some(face), ..RawTracking::default() }
}

fn tracked(weights: &[(usize, f32)]) -> Tracking {
    Fusion::default().convert(&raw_face(weights))
}

fn shown(player: &mut Player, seconds: f32, tracking: &Tracking) -> Vec<Face> {
    let steps = 0..(seconds / DT_S) as usize;
    steps.map(|_| (player.step(tracking), player.state.shown_face).1).collect()
}

fn blinks(faces: &[Face]) -> usize {
    faces.windows(2).filter(|pair| pair[0].preset(Preset::Blink) < 0.9 && pair[1].preset(Preset::Blink) >= 0.9).count()
}

#[test]
fn metas_weights_become_arkits_shapes() {
    use FaceShape::*;
    for (index, shape, wanted) in [
        (12, EyeBlinkLeft, 1.0),
        (13, EyeBlinkRight, 1.0),
        (22, BrowInnerUp, 0.5),
        (24, JawOpen, 1.0),
        (33, MouthSmileRight, 1.0),
        (41, MouthPucker, 0.5),
        (68, TongueOut, 1.0),
    ] {
        let mut only = Face::REST;
        only.set_shape(shape, wanted);
        assert_eq!(tracked(&[(index, 1.0), (0, f32::NAN)]).face, Some(only), "{shape:?}");
    }
    let all = tracked(&(0..70).map(|index| (index, 1.0)).collect::<Vec<_>>()).face.unwrap();
    for shape in FaceShape::ALL {
        assert_eq!(all.shape(shape) == 1.0, !shape.name().starts_with("eyeLook"), "{shape:?}");
    }
}

#[test]
fn the_gaze_is_relative_to_the_head_and_positive_to_its_left_and_down() {
    let by_weights = tracked(&[(16, 1.0), (17, 1.0), (20, 0.5), (21, 0.5)]).face.unwrap().gaze_rad;
    assert_below(by_weights.distance(Vec2::new(0.52, -0.26)), 1e-5, "by weights");
    let head = looking(1.0, 0.3);
    let gaze = head * Rigid::new(glam::Vec3::ZERO, Quat::from_rotation_y(0.2) * Quat::from_rotation_x(-0.1));
    let raw = RawTracking { head: Some(head.to_array()), gaze: Some(gaze.to_array()), ..RawTracking::default() };
    assert_below(Fusion::default().convert(&raw).face.unwrap().gaze_rad.distance(Vec2::new(0.2, 0.1)), 1e-4, "by ray");
}

#[test]
fn a_face_blinks_and_glances_by_itself_until_a_source_does() {
    for tracking in [ready(), tracked(&[(24, 0.5)])] {
        let mut player = Player::default();
        let faces = shown(&mut player, 20.0, &tracking);
        assert_eq!(blinks(&faces), 5);
        let farthest_rad = faces.iter().map(|face| face.gaze_rad.length()).fold(0.0, f32::max);
        assert!((0.02..0.1).contains(&farthest_rad), "{farthest_rad}");
        assert_eq!(player.state.performed_face, tracking.face, "a take holds none of it");
    }
    let mut player = Player::default();
    player.step(&tracked(&[(12, 1.0)]));
    let looking_left = tracked(&[(16, 0.5)]);
    assert!(shown(&mut player, 10.0, &looking_left).iter().all(|face| Some(*face) == looking_left.face));
    assert_eq!(blinks(&shown(&mut Player::with("blink", false), 5.0, &ready())), 0);
}

#[test]
fn eyes_that_a_source_turns_with_shapes_are_left_to_it() {
    let (mut face, mut tracking) = (Face::REST, ready());
    face.set_shape(FaceShape::EyeLookDownLeft, 1.0);
    tracking.face = Some(face);
    for seen in shown(&mut Player::default(), 3.0, &tracking) {
        assert_eq!(seen.shapes_as_gaze().gaze_rad, Vec2::new(0.0, 0.26));
    }
}

#[test]
fn an_emotion_eases_in_and_out_and_rewinds() {
    let mut player = Player::default();
    player.step(&ready());
    player.state.express(Some(Emotion::Happy));
    let happy: Vec<_> = shown(&mut player, 0.5, &ready()).iter().map(|face| face.preset(Preset::Happy)).collect();
    assert!(happy.windows(2).all(|pair| (0.0..0.1).contains(&(pair[1] - pair[0]))));
    assert_eq!(player.state.performed_face.unwrap().preset(Preset::Happy), 1.0);

    let saved = serde_json::to_string(&player.state).unwrap();
    let mut gesture = ready();
    gesture.expression = Some(Emotion::Sad);
    let first = shown(&mut player, 0.5, &gesture);
    assert_eq!([Preset::Happy, Preset::Sad].map(|preset| player.state.shown_face.preset(preset)), [0.0, 1.0]);
    player.state = serde_json::from_str(&saved).unwrap();
    assert_eq!(shown(&mut player, 0.5, &gesture), first);
    player.state.express(None);
    player.hold(0.5, &ready());
    assert_eq!(player.state.performed_face, None);
}

#[test]
fn a_face_that_is_lost_relaxes_and_mirror_and_delay_carry_it() {
    let smirk = tracked(&[(32, 1.0)]);
    let mut player = Player::with("mirror", true);
    player.step(&smirk);
    assert_eq!(player.state.performed_face, smirk.face);
    let right: Vec<_> =
        shown(&mut player, 0.3, &ready()).iter().map(|it| it.shape(FaceShape::MouthSmileRight)).collect();
    assert!(right[0] > 0.95, "{right:?}");
    assert_eq!(right.last(), Some(&0.0));

    let mut player = Player::with("delay", true);
    player.hold(1.0, &ready());
    player.step_in(&ready(), Context { past_face: Some(&|_| smirk.face), ..Context::new(DT_S) });
    assert_eq!(player.state.shown_face.shape(FaceShape::MouthSmileLeft), 1.0);
}

#[test]
fn a_pose_stream_keeps_the_face() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("face.jsonl");
    let mut raw = raw_face(&[(24, 0.25)]);
    (raw.gaze, raw.expression) = (Some(looking(0.1, 0.1).to_array()), Some(Emotion::Angry));
    raw.fb_face.as_mut().unwrap().visemes = Some([0.5; 15]);
    write(&path, [RawTracking { time_s: -1.0, head: raw.head, ..RawTracking::default() }, raw.clone()]).unwrap();
    let take = solve(&mut Reader::open(&path).unwrap(), &Pipeline::default(), Some(30.0)).unwrap();
    assert_eq!((take.faces.len(), take.faces[0]), (31, Face::REST));
    assert_eq!(take.faces[30].preset(Preset::Angry), 1.0);
    assert_eq!(Reader::open(&path).unwrap().last().unwrap().unwrap(), raw);
    let error = Reader::from_bytes(br#"{"t": 0, "fb_face": [1]}"#, &path).next().unwrap().unwrap_err();
    assert!(error.to_string().contains("fb_face: has 1 weights, not 70"), "{error}");
}
