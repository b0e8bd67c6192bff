use std::path::Path;
use std::sync::Arc;

use echoform_assets::{Rigid, Take, builtin, export};
use echoform_sim::AxeMotion;
use glam::{Quat, Vec3, vec3};

use super::*;
use crate::files::home::Shelf;
use crate::options::Options;

fn session_in(folder: &Path) -> Session {
    Session::new(&Options { home: Some(folder.to_owned()), ..Options::default() }, &Plugs::default()).unwrap()
}

/// Nodding, and swinging the right hand at up to 1.3 m/s.
pub(crate) fn dancing(time_s: f64) -> Tracking {
    let wave = (4.0 * time_s).sin() as f32;
    let head = Rigid::new(vec3(0.05 * wave, 1.62, 0.0), Quat::from_rotation_x(0.2 * wave));
    let wrist = |x: f32| Rigid::new(vec3(x, 1.2 + 0.25 * wave, -0.3 - 0.2 * wave), Quat::from_rotation_x(wave / 2.0));
    Tracking::three_point(time_s, head, [Some(wrist(-0.2)), Some(wrist(0.25))])
}

#[test]
fn tracking_at_72_90_and_120_hz_gives_the_same_take_and_the_same_throw() {
    let perform = |hz: u32| -> (Take, Vec3) {
        let folder = tempfile::tempdir().unwrap();
        let mut session = session_in(folder.path());
        session.inputs.script =
            Script::parse(r#"[{"at": 1, "press": "grip_right"}, {"at": 1.6, "release": "grip_right"}]"#).unwrap();
        (0..=2 * hz).for_each(|frame| session.frame(&dancing(f64::from(frame) / f64::from(hz))));
        let thrown = session.game.state_at(194).unwrap().axes()[0].motion;
        let AxeMotion::Flying { velocity_mps, .. } = thrown else { panic!("{thrown:?}") };
        (session.game.keep(10.0), velocity_mps)
    };
    let (expected, expected_mps) = perform(120);
    for hz in [72, 90] {
        let (take, velocity_mps) = perform(hz);
        assert!(velocity_mps.distance(expected_mps) < 0.01 * expected_mps.length(), "{velocity_mps} {expected_mps}");
        assert_eq!(take.frames.len(), expected.frames.len());
        let joints = |take: &Take| -> Vec<Rigid> {
            take.frames.iter().flat_map(|frame| frame.pose.joints(&take.proportions).0).collect()
        };
        let pairs = joints(&take).into_iter().zip(joints(&expected));
        let errors_mm: Vec<f32> = pairs.map(|(a, b)| 1e3 * a.position.distance(b.position)).collect();
        // Straight lines between samples cut a curve's corners, and the estimated elbows magnify that.
        let mean_mm = errors_mm.iter().sum::<f32>() / errors_mm.len() as f32;
        let worst_mm = errors_mm.into_iter().fold(0.0, f32::max);
        assert!(mean_mm < 0.2, "{hz} Hz: {mean_mm} mm on average, {worst_mm} at worst");
        assert!(worst_mm < 3.0, "{hz} Hz: {mean_mm} mm on average, {worst_mm} at worst");
    }
}

#[test]
fn displays_at_72_90_and_120_hz_give_the_same_path() {
    let path = |hz: u32| -> Vec<Vec3> {
        let folder = tempfile::tempdir().unwrap();
        let mut session = session_in(folder.path());
        let script = r#"[{"at": 0.2, "move": [0.3, 1]}, {"at": 0.7, "press": "jump"}, {"at": 0.8, "release": "jump"},
            {"at": 1, "turn": 70}, {"at": 2, "move": [-1, 0]}, {"at": 2.5, "move": [0, 0]}]"#;
        session.inputs.script = Script::parse(script).unwrap();
        (0..=3 * hz + 3).for_each(|frame| session.frame(&dancing(f64::from(frame) / f64::from(hz))));
        let feet =
            |tick| session.game.state_at(tick).unwrap().player().walker().feet(&session.content.place.level.at(tick));
        (1..=360).map(feet).collect()
    };
    let expected = path(120);
    assert!(expected[0].distance(expected[359]) > 2.0);
    assert!(expected.iter().any(|feet| feet.y > expected[0].y + 0.9));
    for hz in [72, 90] {
        let furthest_m = path(hz).iter().zip(&expected).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        assert!(furthest_m < 0.001, "{hz} Hz strays {furthest_m} m");
    }
}

#[test]
fn a_bad_avatar_is_a_notice_and_the_old_one_stays() {
    let folder = tempfile::tempdir().unwrap();
    let (mut session, path) = (session_in(folder.path()), folder.path().join("broken.vrm"));
    std::fs::write(&path, "glTF").unwrap();
    let worn = session.content.wardrobe.worn.clone();
    session.open(path);
    session.finish_jobs(true);
    assert!(Arc::ptr_eq(&worn, &session.content.wardrobe.worn));
    assert!(session.notices.shown()[0].is_problem);
    assert!(session.notices.shown()[0].text.contains("broken.vrm"));
}

#[test]
fn a_dropped_take_becomes_an_echo_a_dropped_avatar_is_worn_and_a_dropped_save_is_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(folder.path());
    let play = |session: &mut Session| {
        session.finish_jobs(true);
        (0..30).for_each(|_| session.frame_of_one_step(&dancing(session.clock_s())));
    };
    let echoes = |session: &Session| session.game.state().enemies().iter().filter(|enemy| enemy.is_echo()).count();
    play(&mut session);
    session.keep(1.0);
    session.save("alone");
    let avatar = folder.path().join("my dóll.GLB");
    std::fs::write(&avatar, export::glb(&builtin::doll(), &Default::default()).unwrap()).unwrap();
    play(&mut session);
    for path in [session.home.list(Shelf::Takes).remove(0), avatar.clone()] {
        session.open(path);
        play(&mut session);
    }
    assert_eq!((echoes(&session), &session.content.wardrobe.worn.path), (1, &Some(avatar)));
    session.open(session.home.list(Shelf::Saves).remove(0));
    play(&mut session);
    assert_eq!((echoes(&session), &session.content.wardrobe.worn.path, session.game.state().tick()), (0, &None, 60));
}

#[test]
fn a_broken_rules_file_and_a_misspelt_stage_in_the_data_folder_are_notices() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("stages.json"), "{").unwrap();
    std::fs::write(folder.path().join("settings.json"), r#"{"stages": {"seatd": true}}"#).unwrap();
    let session = session_in(folder.path());
    let [broken, misspelt] = session.notices.shown() else { panic!("{:?}", session.notices) };
    assert!(broken.text.contains("stages.json"));
    assert!(misspelt.text.contains("`seatd`"));
}

#[test]
fn an_edited_graph_reloads_and_a_broken_edit_keeps_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let (path, json) = (folder.path().join("graph.json"), echoform_anim::builtin::CHARACTER_JSON);
    std::fs::write(&path, json).unwrap();
    let options = Options { home: Some(folder.path().to_owned()), graph: Some(path.clone()), ..Options::default() };
    let mut session = Session::new(&options, &Plugs::default()).unwrap();
    for (edit, is_broken) in [(json.replace('{', "["), true), (format!("{json}\n\n"), false)] {
        let graph = session.game.world().graph.clone();
        session.notices = Notices::default();
        std::fs::write(&path, edit).unwrap();
        for _ in 0..3000 {
            if session.notices.shown().is_empty() {
                std::thread::sleep(std::time::Duration::from_millis(20));
                session.begin_frame(&Tracking::default());
            }
        }
        assert_eq!(session.notices.shown()[0].is_problem, is_broken);
        assert_eq!(Arc::ptr_eq(&graph, &session.game.world().graph), is_broken);
    }
}

#[test]
fn the_studio_flag_outlasts_a_change_of_settings_and_is_not_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options { home: Some(folder.path().to_owned()), studio: true, ..Options::default() };
    let mut session = Session::new(&options, &Plugs::default()).unwrap();
    session.settings.movement = "moon".into();
    session.finish().unwrap();
    assert!(session.game.world().studio);
    assert!(!session_in(folder.path()).game.world().studio);
}

#[test]
fn a_preset_in_capitals_and_a_weapon_that_is_not_there_are_notices() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("movement.json"), r#"{"Standard": {"jump_height_m": 2}, "fast": {}}"#).unwrap();
    std::fs::create_dir(folder.path().join("enemies")).unwrap();
    let design =
        r#"{"moves": [{"take": "builtin:chop", "weapon": "sword"}, {"take": "builtin:chop", "weapon": "axe"}]}"#;
    std::fs::write(folder.path().join("enemies/knight.json"), design).unwrap();
    let session = session_in(folder.path());
    let [preset, weapon] = session.notices.shown() else { panic!("{:?}", session.notices) };
    assert!(preset.text.contains("movement.json: `Standard`"));
    assert!(weapon.text.contains("knight.json: there is no weapon called `sword`"));
    assert_eq!(session.view().enemies.len(), 1);
}

#[test]
fn two_echoes_that_are_ready_in_one_frame_each_keep_their_avatar() {
    let folder = tempfile::tempdir().unwrap();
    let (mut session, avatar) = (session_in(folder.path()), folder.path().join("other.glb"));
    std::fs::write(&avatar, export::glb(&builtin::doll(), &Default::default()).unwrap()).unwrap();
    (0..30).for_each(|_| session.frame_of_one_step(&dancing(session.clock_s())));
    let take = Arc::new(session.game.keep(1.0));
    session.summon(take.clone(), Some(Some(avatar)));
    session.summon(take, Some(None));
    session.finish_jobs(true);
    assert_eq!(session.content.wardrobe.echoes.len(), 2);
}

#[test]
fn a_broken_design_keeps_its_place_and_holds_on_to_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, json: &str| std::fs::write(folder.path().join("enemies").join(name), json).unwrap();
    std::fs::create_dir(folder.path().join("enemies")).unwrap();
    for name in ["a.json", "b.json", "c.json"] {
        write(name, r#"{"moves": [{"take": "builtin:chop"}]}"#);
    }
    let mut session = session_in(folder.path());
    write("a.json", "{");
    // Like the designs of a level that has been left, it is still there but is not listed.
    write("c.json", "");
    session.read_enemies(false).unwrap();
    let names: Vec<_> = session.view().enemies.iter().map(|designed| designed.design.name.as_str()).collect();
    assert_eq!(names, ["a", "b"]);
}

#[test]
fn a_run_that_ends_as_a_recording_starts_leaves_no_empty_take() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(folder.path());
    session.obey(Request::ToggleRecording);
    session.finish().unwrap();
    assert_eq!(std::fs::read_dir(session.home.folder(Shelf::Takes)).unwrap().count(), 0);
}
