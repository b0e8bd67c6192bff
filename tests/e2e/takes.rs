//! Recording and converting takes, and what faults leave behind.

mod batches;
mod props;

use std::process::{Command, Output, Stdio};

use echoform_assets::take::{self, Timeline};
use echoform_assets::{Bone, Marker, Take, read_motion};
use echoform_tests::{Product, Running, binary, read_trace, sample_data, wait_until};
use glam::{Quat, Vec3};

use crate::exports::write_dance;

/// The furthest that any joint of `b` is from its place in `a`.
fn worst_error_m(a: &Take, b: &Take) -> f32 {
    assert_eq!(a.frames.len(), b.frames.len());
    let errors = a.frames.iter().zip(&b.frames).flat_map(|(from, to)| {
        let (from, to) = (from.pose.joints(&a.proportions), to.pose.joints(&b.proportions));
        Bone::ALL.map(|bone| from[bone].position.distance(to[bone].position))
    });
    errors.fold(0.0, f32::max)
}

/// Runs the binary where no file can grow past 20 kB, which fails a write just as a full disk does.
fn with_a_small_disk(product: &Product, args: &[&str]) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"trap "" XFSZ; ulimit -f 40; exec "$@""#, "sh"]).arg(binary()).args(args);
    shell.current_dir(product.path("")).env("ECHOFORM_HOME", product.path("home")).output().unwrap()
}

fn files_in(product: &Product) -> Vec<String> {
    let names = std::fs::read_dir(product.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).filter(|name| name != "home").collect();
    names.sort();
    names
}

#[test]
fn a_dance_with_fingers_at_120_hz_fits_20_kb_a_second_within_a_millimetre() {
    let Some(source) = sample_data("mocap/dialects/rokoko_dance_fingers.bvh") else { return };
    let product = Product::default();
    let mut recorded = Timeline::new(&read_motion(&source, None).unwrap()).bake(120.0);
    // That file has fingers, but holds them still. These flex all the time, with a hand tracker's jitter.
    for (index, frame) in recorded.frames.iter_mut().enumerate() {
        for bone in Bone::ALL.into_iter().filter(|bone| bone.is_finger()) {
            let seed = f32::from(bone as u8);
            let jitter =
                (Vec3::new(12.9, 78.2, 37.7) * (index as f32 + seed)).map(|x| (x.sin() * 437.5).fract()) * 0.005;
            let curl = Vec3::new(0.0, 0.1, 0.6) * (index as f32 * 0.1 + seed).sin();
            frame.pose.local[bone] *= Quat::from_scaled_axis(curl + jitter);
        }
    }
    take::write(&product.path("dance.take"), &recorded).unwrap();
    let bytes_per_s = product.path("dance.take").metadata().unwrap().len() as f64 / recorded.duration_s();
    let error_m = worst_error_m(&recorded, &take::read(&product.path("dance.take")).unwrap().0);
    println!("{:.1} kB/s, within {:.2} mm", bytes_per_s / 1000.0, error_m * 1000.0);
    assert!(bytes_per_s <= 20_000.0);
    assert!(error_m < 0.001);
}

#[test]
fn a_kill_while_recording_loses_at_most_the_last_second() {
    let product = Product::default();
    write_dance(&product, "dance.take");
    // The trace goes down a pipe, so the run stops dead when we stop reading, as if between two frames.
    let args = ["--headless", "--seconds", "600", "--motion", "dance.take", "--record", "killed.take"];
    let child = product.command().args(args).args(["--trace", "/dev/stdout"]).stdout(Stdio::piped()).spawn();
    let mut running = Running(child.unwrap());
    let mut trace = std::io::BufReader::new(running.0.stdout.take().unwrap());
    assert_eq!(std::io::BufRead::lines(&mut trace).take(400).count(), 400);
    let path = product.path("killed.take");
    wait_until("three seconds are on the disk", || take::read(&path).is_ok_and(|(take, _)| take.frames.len() >= 360));
    running.0.kill().unwrap();
    running.0.wait().unwrap();

    std::io::copy(&mut trace, &mut std::fs::File::create(product.path("rest.jsonl")).unwrap()).unwrap();
    let steps = 400 + read_trace(&product.path("rest.jsonl")).len();
    let (take, warnings) = take::read(&path).unwrap();
    assert!(take.frames.len() + 120 >= steps, "{} frames of {steps}", take.frames.len());
    assert!(warnings[0].contains("killed.take: the take was cut short"), "{warnings:?}");
    let output = product.attempt(&["convert", "killed.take", "rescued.bvh"]);
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("cut short"));
}

#[test]
fn a_full_disk_ends_a_recording_with_a_message_and_what_fitted_opens() {
    let product = Product::default();
    write_dance(&product, "dance.take");
    let args = ["--headless", "--seconds", "30", "--motion", "dance.take", "--record", "full.take"];
    let output = with_a_small_disk(&product, &args);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1), "{message}");
    assert!(message.contains("full.take: File too large"), "{message}");
    assert!(take::read(&product.path("full.take")).unwrap().0.duration_s() > 0.9);
}

#[test]
fn a_full_disk_leaves_the_old_export_and_no_half_file() {
    let product = Product::default();
    write_dance(&product, "dance.take");
    for file in ["old.bvh", "old.glb", "old.vrma"] {
        product.write(file, "the last export");
        let output = with_a_small_disk(&product, &["convert", "dance.take", file]);
        assert!(output.status.code() == Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(file));
        assert_eq!(std::fs::read(product.path(file)).unwrap(), b"the last export");
    }
    assert_eq!(files_in(&product), ["dance.take", "old.bvh", "old.glb", "old.vrma"]);
}

#[test]
fn ctrl_c_in_the_middle_of_an_export_leaves_no_half_file() {
    let product = Product::default();
    write_dance(&product, "dance.take");
    let args = ["convert", "dance.take", "long.bvh", "--speed", "0.1", "--fps", "1000"];
    let mut run = Running(product.command().args(args).stderr(Stdio::piped()).spawn().unwrap());
    wait_until("it is writing", || files_in(&product).len() > 1);
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", run.0.id())]).status().unwrap().success());
    let message = std::io::read_to_string(run.0.stderr.take().unwrap()).unwrap();
    // On a busy machine it may have finished first.
    let expected: &[&str] = if run.0.wait().unwrap().success() { &["dance.take", "long.bvh"] } else { &["dance.take"] };
    assert_eq!(files_in(&product), expected, "{message}");
    assert!(message.contains("interrupted") || message.contains("Wrote"), "{message}");
}

#[test]
fn our_own_exports_read_back_as_the_same_motion() {
    let product = Product::default();
    let dance = write_dance(&product, "dance.take");
    for file in ["dance.vrma", "dance.glb", "dance.bvh"] {
        product.run(&["convert", "dance.take", file]);
        product.run(&["convert", file, "back.take"]);
        let (mut back, _) = take::read(&product.path("back.take")).unwrap();
        assert!((back.fps - 120.0).abs() < 0.01, "{file}: {}", back.fps);
        // A BVH does not say where its floor is, so the reader looks for it under the feet.
        let lift_m = dance.frames[0].pose.hips_m.y - back.frames[0].pose.hips_m.y;
        back.frames.iter_mut().for_each(|frame| frame.pose.hips_m.y += lift_m);
        assert!(worst_error_m(&dance, &back) < 0.001, "{file}: {} m", worst_error_m(&dance, &back));
        assert!(file == "dance.bvh" || back.markers == dance.markers, "{file}: {:?}", back.markers);
    }
}

#[test]
fn options_come_after_the_takes_own_edit_and_a_plain_copy_keeps_that_undoable() {
    let product = Product::default();
    let mut dance = write_dance(&product, "dance.take");
    dance.edit.start_s = 0.5;
    take::write(&product.path("dance.take"), &dance).unwrap();
    product.run(&["convert", "dance.take", "copy.take"]);
    assert_eq!(std::fs::read(product.path("copy.take")).unwrap(), std::fs::read(product.path("dance.take")).unwrap());

    product.run(&["convert", "dance.take", "short.take", "--from", "0.25", "--speed", "2", "--fps", "24"]);
    let (short, _) = take::read(&product.path("short.take")).unwrap();
    assert_eq!((short.fps, short.duration_s()), (24.0, 0.625));
    assert_eq!(short.markers, [Marker { time_s: 0.25, name: Marker::HIT.into() }]);
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    let product = Product::default();
    write_dance(&product, "dance.take");
    for (args, cause) in [
        (&["dance.take", "out.bvh", "--from", "3"][..], "dance.take: --from 3 is past its end, at 2.00 s"),
        (&["dance.take", "out.bvh", "--from", "1", "--to", "0.5"], "--to 0.5 is before --from 1"),
        (&["dance.take", "./dance.take", "--mirror"], "this is the input too"),
        (&["dance.take", "nowhere/out.bvh"], "nowhere/out.bvh: No such file"),
        (&["missing.take", "out.bvh"], "missing.take: No such file"),
    ] {
        let message = product.refusal(&[&["convert"], args].concat());
        assert!(message.contains(cause), "{message}");
    }
    for args in [&["out.dae"][..], &["out.bvh", "--fps", "0"], &["out.bvh", "--from", "nan"]] {
        assert_eq!(product.attempt(&[&["convert", "dance.take"], args].concat()).status.code(), Some(2), "{args:?}");
    }
    assert_eq!(files_in(&product), ["dance.take"]);
}

#[test]
fn a_recording_says_where_it_went_or_why_there_is_none() {
    let product = Product::default();
    for (seconds, wanted) in [("0.009", "a.take: not written"), ("0.1", "Wrote a.take")] {
        let output = product.attempt(&["--headless", "--seconds", seconds, "--record", "a.take"]);
        assert!(String::from_utf8_lossy(&output.stderr).contains(wanted), "{output:?}");
    }
}
