//! Every state of a session, and every way of losing one.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use echoform_assets::{Rigid, Take, take};
use echoform_tests::Product;
use echoform_xr_layer::{BODY, Link, META, PRESENCE, Recentre};
use glam::{Quat, Vec3};

use super::monado::{Headset, with_monado};
use super::{Stance, prepare, start};

/// A take that was closed in order, and so opens with no warning.
fn closed_take(path: &Path) -> Take {
    let (take, warnings) = take::read(path).unwrap();
    assert!(warnings.is_empty(), "{warnings:?}");
    take
}

#[test]
fn without_a_runtime_xr_and_doctor_give_the_cause_and_the_fix() {
    let product = Product::default();
    let message = product.refusal(&["--xr"]);
    let line = message.lines().find(|line| line.starts_with("echoform: no OpenXR")).expect(&message);
    assert!(line.contains("install") || line.contains("start SteamVR"), "{line}");
    let report = product.run(&["doctor"]);
    assert!(report.contains("MISSING"), "{report}");
    assert!(report.contains("fix: "), "{report}");
}

#[test]
fn doctor_names_the_runtime_the_gpu_and_the_tracking_source() {
    with_monado(|| {
        let full_body = [&[BODY][..], &META].concat();
        for (extensions, source) in [(&[][..], "source: head and controllers"), (&full_body, "full body, 84 joints")] {
            let output = Headset::new(extensions).command().arg("doctor").output().unwrap();
            let report = String::from_utf8_lossy(&output.stdout);
            assert!(output.status.success(), "{report}");
            for finding in ["libopenxr_loader", "Monado", "llvmpipe", "XR_EXT_hand_tracking", source] {
                assert!(report.contains(finding), "no {finding} in {report}");
            }
        }
    });
}

/// The pixels of the mirror window, whose size is 96x54.
fn mirror_pixels() -> Vec<[u8; 4]> {
    let dump = Command::new("xwd").args(["-silent", "-nobdrs", "-name", "Echoform"]).output().unwrap().stdout;
    dump[dump.len().saturating_sub(96 * 54 * 4)..].as_chunks().0.to_vec()
}

#[test]
fn a_tracked_picture_shows_in_the_headset_and_the_mirror_while_a_file_is_slow_to_open() {
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        prepare(&headset);
        // Opening a pipe takes until its other end is opened.
        let pipe = headset.product.path("pipe.jsonl");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        headset.launch(&["--level", "floor.gltf", "--pose-stream", "pipe.jsonl", "--size", "96x54"]);
        headset.wait_for("the mirror has a picture", |_| BTreeSet::from_iter(mirror_pixels()).len() > 20);
        let sky = |pixels: &[[u8; 4]]| pixels[..96].iter().map(|pixel| i32::from(pixel[2])).sum::<i32>() / 96;
        let level = sky(&mirror_pixels());
        headset.remote.head.rotation = Quat::from_rotation_x(-0.5);
        headset.apply();
        headset.wait_for("the picture follows the head", |_| (sky(&mirror_pixels()) - level).abs() > 8);
        assert!(headset.calls(&format!("frame {} with 1 layers", headset.situation.stamp)) > 1);
        assert_eq!(headset.steps(), 0);

        std::thread::spawn(|| std::fs::read(pipe));
        headset.settle(0.1);
        headset.quit();
    });
}

#[test]
fn the_mirror_can_show_an_audience_the_avatar_on_a_key_colour() {
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        prepare(&headset);
        headset.start(&["--level", "floor.gltf", "--size", "96x54", "--audience", "front", "--background", "green"]);
        let is_green = |pixel: &[u8; 4]| pixel[..3] == [0, 255, 0];
        headset.wait_for("the mirror is keyed", |_| mirror_pixels().first().is_some_and(is_green));
        headset.settle(0.2);
        let green = mirror_pixels().into_iter().filter(is_green).count();
        assert!((96 * 54 / 2..96 * 54 - 50).contains(&green), "{green} pixels are green");
        headset.quit();
    });
}

#[test]
fn neither_a_recentre_nor_a_change_of_space_moves_the_player_or_the_take() {
    with_monado(|| {
        let mut headset = Headset::new(&[BODY]);
        Stance::Pointing.take_up(&mut headset);
        start(&mut headset, &["--record", "run.take"]);
        let before = headset.settle(1.5);
        let from = headset.steps();
        for (pose_valid, x, yaw) in [(true, 1.5, 2.0), (false, -0.7, -1.0)] {
            let origin = Rigid::new(Vec3::new(x, 0.0, 0.9), Quat::from_rotation_y(yaw));
            headset.situation.recentres.push(Recentre { origin, pose_valid });
            headset.settle(0.4);
        }
        for no_floor in [true, false] {
            headset.situation.no_floor = no_floor;
            headset.settle(0.2);
        }
        assert!(headset.output().contains("floor is a guess"), "{}", headset.output());
        let rows = headset.trace();
        headset.quit();
        for (row, bone) in rows[from..].iter().flat_map(|row| ["head", "rightHand", "hips"].map(|bone| (row, bone))) {
            assert!(row.bones[bone].distance(before.bones[bone]) < 0.01, "{bone} moved at tick {}", row.tick);
            assert!(row.feet.distance(before.feet) < 0.01, "the feet moved at tick {}", row.tick);
        }
        let frames = &closed_take(&headset.product.path("run.take")).frames[before.tick as usize..];
        assert!(frames.len() > 120);
        for frame in frames {
            let (pose, first) = (frame.pose.transformed(frame.root), frames[0].pose.transformed(frames[0].root));
            assert!(pose.hips_m.distance(first.hips_m) < 0.01);
            assert!(pose.local.0[0].angle_between(first.local.0[0]) < 0.02);
        }
    });
}

#[test]
fn without_focus_the_game_waits_and_the_held_axe_is_not_thrown() {
    with_monado(|| {
        let mut headset = Headset::new(&[PRESENCE]);
        start(&mut headset, &["--record", "run.take"]);
        for by_taking_it_off in [false, true] {
            headset.remote.controllers[1].squeeze = 1.0;
            headset.settle(0.2);
            (headset.situation.unfocused, headset.situation.taken_off) = (!by_taking_it_off, by_taking_it_off);
            let waiting = headset.settle(0.1);
            headset.remote.controllers[1].squeeze = 0.0;
            (headset.remote.controllers[0].stick, headset.remote.controllers[1].a) = ([0.0, 1.0], true);
            assert_eq!(headset.settle(0.3).hash, waiting.hash);
            assert!(headset.calls(&format!("frame {} with 1 layers", headset.situation.stamp)) > 1, "it keeps drawing");

            headset.remote.controllers[0].stick = [0.0; 2];
            headset.apply();
            (headset.situation.unfocused, headset.situation.taken_off) = (false, false);
            assert!(headset.settle(0.3).tick > waiting.tick);
            headset.remote.controllers[1].a = false;
        }
        assert_eq!([headset.events("throw"), headset.events("jump")], [0, 0]);

        headset.situation.hidden = true;
        headset.apply();
        assert!(headset.calls(&format!("frame {} with 0 layers", headset.situation.stamp)) > 1);
        headset.quit();
        let frames = closed_take(&headset.product.path("run.take")).frames.len();
        assert!(frames.abs_diff(headset.latest().tick as usize) <= 1, "every tick that was played, and no others");
    });
}

#[test]
fn a_presence_sensor_that_never_sees_anybody_is_not_believed() {
    with_monado(|| {
        let mut headset = Headset::new(&[PRESENCE]);
        headset.situation.taken_off = true;
        start(&mut headset, &[]);
        assert!(headset.settle(0.2).tick > 0);
        headset.quit();
    });
}

#[test]
fn a_recording_outlives_twenty_sleeps_and_three_lost_sessions() {
    with_monado(|| {
        let mut headset = Headset::new(&[BODY]);
        Stance::Pointing.take_up(&mut headset);
        start(&mut headset, &["--record", "run.take"]);
        let before = headset.settle(0.5);
        for cycle in 1..=20 {
            headset.situation.asleep = true;
            headset.publish();
            headset.wait_for("the session ends", |headset| headset.calls("end session") == cycle);
            headset.situation.asleep = false;
            headset.apply();
        }
        assert_eq!([headset.calls("begin session"), headset.calls("create session")], [21, 1]);

        for (losses, link) in [(1, Link::Unplugged), (2, Link::Severed), (3, Link::ClockBroken)] {
            let tries = headset.calls("no system");
            headset.situation.link = link;
            headset.publish();
            headset.wait_for("it looks for the headset", |headset| headset.calls("no system") > tries);
            assert_eq!(headset.calls("destroy session"), losses);
            // The room's origin is somewhere else when the headset comes back.
            let origin = Rigid::new(Vec3::new(2.0, 0.0, 1.0), Quat::from_rotation_y(1.0));
            headset.situation.recentres.push(Recentre { origin, pose_valid: false });
            headset.situation.link = Link::Connected;
            let lost_at = headset.latest().tick;
            let after = headset.settle(0.7);
            assert!(after.tick > lost_at);
            assert!(after.bones["head"].distance(before.bones["head"]) < 0.02);
            assert!(headset.calls(&format!("frame {} with 1 layers", headset.situation.stamp)) > 1);
        }
        headset.quit();
        let frames = closed_take(&headset.product.path("run.take")).frames.len();
        assert!(frames.abs_diff(headset.latest().tick as usize) <= 1);
    });
}

#[test]
fn a_runtime_that_dies_fails_the_run_after_the_recording_is_closed() {
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        start(&mut headset, &["--record", "run.take"]);
        let played = headset.settle(0.5).tick;
        headset.signal_runtime("KILL");
        assert_eq!(headset.wait_for_exit().code(), Some(1), "{}", headset.output());
        assert!(headset.output().lines().any(|line| line.starts_with("echoform: ") && line.contains("OpenXR")));
        assert!(closed_take(&headset.product.path("run.take")).frames.len() as u64 >= played);
    });
}

#[test]
fn a_runtime_that_hangs_does_not_hold_the_program_or_its_recording() {
    with_monado(|| {
        for (hangs_on_exit, status) in [(true, 0), (false, 1)] {
            let mut headset = Headset::new(&[]);
            headset.situation.hangs_on_exit = hangs_on_exit;
            start(&mut headset, &["--record", "run.take"]);
            headset.settle(0.2);
            if hangs_on_exit {
                headset.quit();
            } else {
                // Ctrl-C comes once the program is stuck in the middle of a frame.
                headset.signal_runtime("STOP");
                std::thread::sleep(std::time::Duration::from_secs(2));
                headset.signal("INT");
            }
            assert_eq!(headset.wait_for_exit().code(), Some(status));
            assert!(headset.output().contains("does not answer"), "{}", headset.output());
            assert!(closed_take(&headset.product.path("run.take")).frames.len() > 20);
        }
    });
}
