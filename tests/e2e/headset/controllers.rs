//! Scripted controllers and bare hands play the game and work the menu.

use std::f32::consts::{FRAC_PI_2, TAU};

use echoform_assets::{Bone, Rigid, Side, Take, TakeFrame, take};
use echoform_tests::RemoteController;
use echoform_xr_layer::{BODY, META};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::monado::{Headset, with_monado};
use super::{Stance, perform, settings, start};

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;
/// The menu as it opens for eyes that look along -Z: its middle from the eyes, and its size.
const MENU_OFFSET_M: Vec3 = Vec3::new(0.0, -0.18, -1.2);
const MENU_POINTS: Vec2 = Vec2::new(1120.0, 700.0);
const METRES_PER_POINT: f32 = 1.3 / 1120.0;

/// Presses something on one controller, and lets it go.
pub fn tap(headset: &mut Headset, side: usize, press: impl FnOnce(&mut RemoteController)) {
    let resting = headset.remote.controllers[side];
    press(&mut headset.remote.controllers[side]);
    headset.apply();
    headset.remote.controllers[side] = resting;
    headset.apply();
}

fn wait_for_event(headset: &mut Headset, name: &str) {
    headset.wait_for(name, |headset| headset.events(name) > 0);
}

/// The menu's controls, each as its left, top, right and bottom in points. There are none while it is closed.
fn menu_controls(headset: &Headset) -> std::collections::BTreeMap<String, [f32; 4]> {
    serde_json::from_slice(&std::fs::read(headset.product.path("menu.json")).unwrap_or_default()).unwrap_or_default()
}

/// Where a point `across` a control is in the room, for a menu that was opened by these eyes.
fn find(headset: &mut Headset, eyes: Vec3, name: &str, across: f32) -> Vec3 {
    headset.wait_for(name, |headset| menu_controls(headset).contains_key(name));
    let [left, top, right, bottom] = menu_controls(headset)[name];
    let from_middle = Vec2::new(left + (right - left) * across, (top + bottom) / 2.0) - MENU_POINTS / 2.0;
    let tilt = Quat::from_rotation_arc(Vec3::NEG_Z, MENU_OFFSET_M.normalize());
    eyes + MENU_OFFSET_M + tilt * Vec3::new(from_middle.x, -from_middle.y, 0.0) * METRES_PER_POINT
}

fn click(headset: &mut Headset, side: usize, name: &str, across: f32) {
    let target = find(headset, headset.remote.head.position, name, across);
    let pose = &mut headset.remote.controllers[side].pose;
    pose.rotation = Quat::from_rotation_arc(Vec3::NEG_Z, (target - pose.position).normalize());
    headset.settle(0.15);
    tap(headset, side, |it| it.trigger = 1.0);
}

/// Opens the menu, clicks the middle of each of these in turn, and closes it.
pub fn choose(headset: &mut Headset, names: &[&str]) {
    open_and_click(headset, &[names, &["Close"]].concat());
}

/// As [`choose`], where the last of them closes the menu.
pub fn open_and_click(headset: &mut Headset, names: &[&str]) {
    let resting = headset.remote.controllers[RIGHT];
    tap(headset, LEFT, |it| it.pad_force = 1.0);
    names.iter().for_each(|name| click(headset, RIGHT, name, 0.5));
    headset.wait_for("the menu closes", |headset| menu_controls(headset).is_empty());
    headset.remote.controllers[RIGHT] = resting;
}

#[test]
fn controllers_keep_a_take_and_trim_it_in_the_menu() {
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        start(&mut headset, &[]);
        headset.settle(1.0);
        tap(&mut headset, LEFT, |it| it.b = true);
        let path = headset.product.path("home/takes/take-001.take");
        headset.wait_for("the take is kept", |_| take::read(&path).is_ok());
        let whole_s = take::read(&path).unwrap().0.duration_s();

        tap(&mut headset, LEFT, |it| it.pad_force = 1.0);
        let steps =
            [("Takes", 0.5), ("File: take-001", 0.5), ("Timeline", 0.3), ("Start here", 0.5), ("Timeline", 0.8)];
        for (name, across) in steps {
            click(&mut headset, RIGHT, name, across);
        }
        click(&mut headset, LEFT, "End here", 0.5);
        headset.wait_for("the trim is written", |_| take::read(&path).unwrap().0.edit.end_s.is_some());
        let edit = take::read(&path).unwrap().0.edit;
        let kept = [edit.start_s, edit.end_s.unwrap()].map(|time_s| time_s / whole_s);
        assert!((kept[0] - 0.3).abs() < 0.04, "{kept:?}");
        assert!((kept[1] - 0.8).abs() < 0.04, "{kept:?}");
        assert!(headset.calls("vibrate /user/hand/right") >= steps.len(), "each click is felt");

        click(&mut headset, RIGHT, "Close", 0.5);
        headset.wait_for("the menu closes", |headset| menu_controls(headset).is_empty());
        headset.quit();
    });
}

#[test]
fn a_steady_frame_allocates_nothing_from_a_tracked_body_to_the_compositor() {
    with_monado(|| {
        let mut headset = Headset::new(&[&META[..], &[BODY]].concat());
        headset.product.count_allocations();
        Stance::Kick.take_up(&mut headset);
        headset.remote.controllers[LEFT].stick = [0.0, 1.0];
        start(&mut headset, &["--record", "a.take"]);
        headset.settle(2.0);
        let before = headset.product.allocations();
        headset.settle(2.0);
        assert!(before > 0, "{}", headset.output());
        assert!(headset.output().contains("84 joints"), "{}", headset.output());
        assert_eq!(headset.product.allocations() - before, 0);
        headset.quit();
    });
}

#[test]
fn a_controller_calls_an_axe_and_throws_it() {
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        start(&mut headset, &[]);
        headset.remote.controllers[LEFT].squeeze = 1.0;
        headset.apply();
        wait_for_event(&mut headset, "catch");
        headset.wait_for("the catch is felt", |headset| headset.calls("vibrate /user/hand/left") > 0);

        // The hand circles at 6 m/s, so that it is fast whichever frame sees it open.
        let began = std::time::Instant::now();
        while headset.events("throw") == 0 {
            let time_s = began.elapsed().as_secs_f32();
            assert!(time_s < 60.0, "the axe is not thrown");
            let hand = &mut headset.remote.controllers[LEFT];
            hand.pose.position = Vec3::new(-0.25, 1.4, -0.1) + Quat::from_rotation_x(-12.0 * time_s) * Vec3::Y * 0.5;
            hand.squeeze = f32::from(time_s < 1.0);
            headset.remote.send();
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        wait_for_event(&mut headset, "impact");
        headset.quit();
    });
}

#[test]
fn the_buttons_move_turn_teleport_thrust_rewind_and_record() {
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        settings(&headset, serde_json::json!({"snap_degrees": 90, "countdown_s": 0, "refresh_rate_hz": 90}));
        start(&mut headset, &[]);
        for profile in ["oculus/touch", "valve/index", "htc/vive", "microsoft/motion", "khr/simple"] {
            assert_eq!(headset.calls(&format!("bind /interaction_profiles/{profile}_controller")), 1, "{profile}");
        }
        assert!(headset.output().contains("Asked for a refresh rate"), "{}", headset.output());

        tap(&mut headset, RIGHT, |it| it.stick = [1.0, 0.0]);
        headset.remote.controllers[LEFT].stick = [0.0, 1.0];
        let walking = headset.settle(0.4).velocity;
        assert!(walking.x > 1.5, "forward is +X after a right turn, not {walking}");
        assert!(walking.z.abs() < 0.1, "forward is +X after a right turn, not {walking}");
        headset.remote.controllers[LEFT].stick = [0.0; 2];

        let from = headset.settle(0.4).feet;
        tap(&mut headset, RIGHT, |it| it.stick = [0.0, 1.0]);
        assert!(headset.settle(0.3).feet.x > from.x + 2.0);
        assert_eq!(headset.events("teleport"), 1);

        tap(&mut headset, LEFT, |it| it.stick_click = true);
        let paused = headset.settle(0.05).tick;
        assert_eq!(headset.settle(0.1).tick, paused);
        tap(&mut headset, LEFT, |it| it.a = true);
        assert!(headset.latest().tick < paused);
        tap(&mut headset, LEFT, |it| it.stick_click = true);

        headset.remote.controllers[LEFT].b = true;
        headset.apply();
        wait_for_event(&mut headset, "record_start");
        headset.remote.controllers[LEFT].b = false;
        tap(&mut headset, RIGHT, |it| it.a = true);
        tap(&mut headset, RIGHT, |it| it.stick_click = true);
        tap(&mut headset, RIGHT, |it| it.b = true);
        ["jump", "echo", "thrust"].into_iter().for_each(|name| wait_for_event(&mut headset, name));
        headset.quit();
        assert!(take::read(&headset.product.path("home/takes/take-001.take")).unwrap().0.duration_s() > 0.5);
    });
}

#[test]
fn touch_and_simple_controllers_open_the_menu_and_teleport() {
    type Press = fn(&mut RemoteController);
    // Monado's Index controllers can pose as these two only.
    let kinds: [(&str, Press, Press); 2] = [
        ("touch_controller", |it| it.system = true, |it| it.stick = [0.0, 1.0]),
        ("simple_controller", |it| it.b = true, |it| it.trigger = 1.0),
    ];
    with_monado(|| {
        for (profile, menu, teleport) in kinds {
            let mut headset = Headset::new(&[]);
            headset.situation.only_profile = Some(profile.into());
            start(&mut headset, &[]);
            tap(&mut headset, RIGHT, teleport);
            assert!(headset.settle(0.3).feet.z < -2.0, "{profile}");
            tap(&mut headset, LEFT, menu);
            headset.wait_for(profile, |headset| !menu_controls(headset).is_empty());
            headset.quit();
        }
    });
}

#[test]
fn bare_hands_teleport_and_work_the_menu_by_pinching() {
    fn pinch(headset: &mut Headset, side: usize, seconds: f32) {
        headset.situation.pinching[side] = true;
        headset.settle(seconds);
        headset.situation.pinching[side] = false;
        headset.apply();
    }
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        Stance::Pointing.take_up(&mut headset);
        headset.situation.bare_hands = true;
        start(&mut headset, &[]);
        let from = headset.settle(0.2).feet;
        pinch(&mut headset, RIGHT, 0.4);
        assert!((headset.settle(0.3).feet - from).xz().dot(Vec2::NEG_Y) > 2.0);

        Stance::PalmToFace.take_up(&mut headset);
        pinch(&mut headset, LEFT, 0.0);
        headset.wait_for("the menu opens", |headset| !menu_controls(headset).is_empty());

        // Stepping aside and crouching carries the ray to a control, wherever that is.
        Stance::Pointing.take_up(&mut headset);
        let (eyes, ray) = Stance::Pointing.eyes_and_ray();
        let target = find(&mut headset, eyes, "Close", 0.5);
        let reached = ray.position + ray.forward() * ((target.z - ray.position.z) / ray.forward().z);
        Stance::Pointing.take_up_at(&mut headset, Rigid::new(target - reached, Quat::IDENTITY));
        headset.settle(0.3);
        pinch(&mut headset, RIGHT, 0.4);
        headset.wait_for("the menu closes", |headset| menu_controls(headset).is_empty());
        assert_eq!(headset.events("teleport"), 1, "a pinch on the menu is not a teleport");
        headset.quit();
    });
}

#[test]
fn a_bare_hand_that_goes_out_of_sight_calls_its_teleport_off() {
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        Stance::Pointing.take_up(&mut headset);
        headset.situation.only_profile = Some("simple_controller".into());
        (headset.situation.bare_hands, headset.situation.hands_pose_as_controllers) = (true, true);
        start(&mut headset, &[]);
        for (is_lost, teleports) in [(true, 0), (false, 1)] {
            (headset.situation.pinching[RIGHT], headset.situation.hands_lost) = (false, false);
            headset.settle(0.2);
            headset.situation.pinching[RIGHT] = true;
            headset.settle(0.4);
            (headset.situation.pinching[RIGHT], headset.situation.hands_lost) = (is_lost, is_lost);
            headset.settle(0.3);
            assert_eq!(headset.events("teleport"), teleports);
        }
        headset.quit();
    });
}

/// Has the performer stand with the right arm straight, at each of these angles above ahead in turn, twenty a second.
fn swing_arm(headset: &mut Headset, angles_rad: &[f32], is_fist: bool) {
    let frame = |&angle_rad: &f32| {
        let mut pose = Stance::T.pose();
        pose.local[Bone::RightUpperArm] = Quat::from_rotation_x(angle_rad) * Quat::from_rotation_y(FRAC_PI_2);
        let curl = Quat::from_rotation_z(if is_fist { -1.3 } else { -0.2 });
        Bone::fingers(Side::Right)[1..].as_flattened().iter().for_each(|&bone| pose.local[bone] = curl);
        TakeFrame { pose, ..TakeFrame::default() }
    };
    perform(headset, Take { fps: 20.0, frames: angles_rad.iter().map(frame).collect(), ..Take::default() });
    headset.apply();
}

#[test]
fn a_bare_fist_calls_an_axe_from_overhead_and_throws_it_by_opening() {
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        Stance::T.take_up(&mut headset);
        headset.situation.bare_hands = true;
        start(&mut headset, &[]);
        // The first fist drops the axe that the player starts with, and the second has none in reach.
        for _ in 0..2 {
            swing_arm(&mut headset, &[0.0], true);
            headset.settle(0.1);
            swing_arm(&mut headset, &[0.0], false);
            headset.settle(1.0);
        }
        assert_eq!(headset.events("throw"), 1);
        assert_eq!([headset.events("recall"), headset.events("catch")], [0, 0], "a fist for punching calls nothing");
        swing_arm(&mut headset, &[FRAC_PI_2], false);
        swing_arm(&mut headset, &[FRAC_PI_2], true);
        wait_for_event(&mut headset, "catch");

        // Two turns a second, so that the hand is fast whichever frame sees it open.
        let circle = Vec::from_iter((0..=10).map(|step| step as f32 * -TAU / 10.0));
        // However slowly the frames come, the arm moves only a little between two.
        headset.situation.longest_frame_s = Some(0.02);
        swing_arm(&mut headset, &circle, true);
        headset.settle(0.4);
        assert_eq!(headset.events("throw"), 1, "the axe stays in the fist");
        let impacts = headset.events("impact");
        swing_arm(&mut headset, &circle, false);
        headset.wait_for("the axe is thrown", |headset| headset.events("throw") == 2);
        headset.situation.longest_frame_s = None;
        headset.apply();
        headset.wait_for("the axe lands", |headset| headset.events("impact") > impacts);
        assert_eq!(headset.events("teleport"), 0, "a fist is no pinch");
        headset.quit();
    });
}
