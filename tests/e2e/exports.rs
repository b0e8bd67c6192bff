//! Exports, as programs that we did not write see them.

mod whole;

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::process::Command;

use echoform_anim::Retarget;
use echoform_assets::{BodyPose, Bone, Marker, PerBone, Proportions, Take, TakeFrame, read_avatar, take};
use echoform_tests::{Product, repository, sample_data};
use glam::{Quat, Vec3};

const FPS: &str = "30";

/// Each frame's joints by name, in the file's space.
type Frames = Vec<BTreeMap<String, Vec3>>;

/// A short performer with long arms spins twice and walks off, while every bone waves.
pub fn write_dance(product: &Product, name: &str) -> Take {
    let proportions = Proportions::default().scaled(0.9).with_arms_scaled(1.15);
    let frame = |index: u32| {
        let time_s = index as f32 / 120.0;
        let mut local = PerBone::from_fn(|bone| {
            let phase = Vec3::new(3.1, 4.3, 5.9) * time_s + Vec3::new(1.0, 2.0, 3.0) * f32::from(bone as u8);
            Quat::from_scaled_axis(phase.map(f32::sin) * 0.3)
        });
        local[Bone::Hips] *= Quat::from_rotation_y(TAU * time_s);
        local[Bone::LeftLowerLeg] *= Quat::from_rotation_x(-time_s);
        let hips_m = Vec3::new(0.4 * time_s, 0.9, 1.0 - time_s);
        TakeFrame { pose: BodyPose { hips_m, local }, ..TakeFrame::default() }
    };
    let mut take = Take { fps: 120.0, proportions, frames: (0..=240).map(frame).collect(), ..Take::default() };
    take.add_marker(1.25, Marker::HIT);
    take::write(&product.path(name), &take).unwrap();
    take
}

fn run_importer(product: &Product, program: &str, before: &[&str], script: &str, args: &[&str]) -> String {
    let script = repository().join("tests/importers").join(script);
    let output = Command::new(program).args(before).arg(script).args(args).current_dir(product.path("")).output();
    let output = output.unwrap_or_else(|error| panic!("{program}, which tests/run installs: {error}"));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{program}: {printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

fn blender(product: &Product, files: &[&str]) -> Vec<Frames> {
    let flags = ["--background", "--factory-startup", "--threads", "1", "--python-exit-code", "1", "--python"];
    run_importer(product, "blender", &flags, "blender_joints.py", &[&["--", FPS], files].concat());
    let frames = |file| serde_json::from_slice(&std::fs::read(product.path(&format!("{file}.json"))).unwrap());
    files.iter().map(|file| frames(file).unwrap()).collect()
}

fn validate(product: &Product, files: &[&str]) -> BTreeMap<String, Vec<String>> {
    serde_json::from_str(&run_importer(product, "node", &[], "validate.js", files)).unwrap()
}

/// `ours` gives the joints that must be found, by name and in stage space.
fn assert_within_a_millimetre(what: &str, theirs: &Frames, ours: impl Fn(f64) -> Vec<(String, Vec3)>) {
    assert_eq!(theirs.len(), 61, "{what}");
    let mut worst_m = 0.0f32;
    for (index, frame) in theirs.iter().enumerate() {
        for (name, at_m) in ours(index as f64 / 30.0) {
            let error_m = frame[&name].distance(at_m * Vec3::new(-1.0, 1.0, -1.0));
            assert!(error_m < 0.001, "{what}: {name} is {error_m} m off in frame {index}");
            worst_m = worst_m.max(error_m);
        }
    }
    println!("{what}: within {:.3} mm", worst_m * 1000.0);
}

fn performed(take: &Take, time_s: f64) -> Vec<(String, Vec3)> {
    let joints = take.sample(time_s).pose.joints(&take.proportions);
    joints.iter().map(|(bone, joint)| (bone.name().to_owned(), joint.position)).collect()
}

#[test]
fn blender_finds_every_joint_of_the_bvh_and_the_glb_where_it_was_recorded() {
    let product = Product::default();
    let take = write_dance(&product, "dance.take");
    let files = ["dance.bvh", "dance.glb"];
    for file in files {
        product.run(&["convert", "dance.take", file, "--fps", FPS]);
    }
    for (file, frames) in files.iter().zip(blender(&product, &files)) {
        assert_within_a_millimetre(file, &frames, |time_s| performed(&take, time_s));
    }
}

#[test]
fn blender_finds_the_joints_of_other_avatars_where_we_put_them() {
    let names = ["quaternius_ual/AnimationLibrary_Godot_Standard.gltf", "vrm0_crimsom.vrm", "rigged_figure.glb"];
    let Some(folder) = sample_data("avatars") else { return };
    let product = Product::default();
    let take = write_dance(&product, "dance.take");
    let files = ["0.glb", "1.glb", "2.glb"];
    for (name, file) in names.iter().zip(files) {
        product.run(&["convert", "dance.take", file, "--fps", FPS, "--avatar", folder.join(name).to_str().unwrap()]);
    }
    for (name, frames) in names.iter().zip(blender(&product, &files)) {
        let avatar = read_avatar(&folder.join(name)).unwrap();
        let retarget = Retarget::new(&avatar);
        assert_within_a_millimetre(name, &frames, |time_s| {
            let joints = retarget.joints(&retarget.fit(&take.proportions, &take.sample(time_s).pose).into());
            let named = |bone| Some((avatar.model.nodes[avatar.rig.nodes[bone]?].name.clone(), joints[bone].position));
            Bone::ALL.into_iter().filter_map(named).collect()
        });
    }
}

#[test]
fn khronos_s_validator_finds_nothing_wrong_with_the_glb_or_the_vrma() {
    let product = Product::default();
    write_dance(&product, "dance.take");
    let files = ["dance.glb", "dance.vrma", "still.glb", "still.vrma"];
    for file in files {
        product.run(&["convert", "dance.take", file, "--to", if file.starts_with("still") { "0" } else { "2" }]);
    }
    let found = validate(&product, &files);
    assert!(found["errors"].is_empty(), "{found:#?}");
    assert!(found["warnings"].is_empty(), "{found:#?}");

    // It does find something when there is something to find.
    let mut broken = std::fs::read(product.path("dance.vrma")).unwrap();
    *broken.last_mut().unwrap() = 0x42;
    product.write("broken.vrma", broken);
    assert!(!validate(&product, &["broken.vrma"])["errors"].is_empty());
}

#[test]
fn khronos_s_validator_finds_no_error_with_any_sample_avatar() {
    let Some(folder) = sample_data("avatars") else { return };
    let product = Product::default();
    write_dance(&product, "dance.take");
    let mut files = Vec::new();
    for avatar in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let file = format!("{}.glb", avatar.file_stem().unwrap().display());
        let args = ["convert", "dance.take", &file, "--to", "0.2", "--avatar", avatar.to_str().unwrap()];
        // Not everything there is a humanoid.
        if product.attempt(&args).status.success() {
            files.push(file);
        }
    }
    assert!(files.len() >= 5, "only {files:?} were exported");
    let found = validate(&product, &files.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(found["errors"].is_empty(), "{:#?}", found["errors"]);
}

#[test]
fn three_vrm_plays_the_vrma_as_it_was_recorded() {
    let product = Product::default();
    let take = write_dance(&product, "dance.take");
    product.run(&["convert", "dance.take", "dance.vrma", "--fps", FPS]);
    // Anything else on its output would be a complaint about the file.
    let frames = serde_json::from_str(&run_importer(&product, "node", &[], "three_vrm.js", &["dance.vrma", FPS]));
    assert_within_a_millimetre("dance.vrma", &frames.unwrap(), |time_s| performed(&take, time_s));
}
