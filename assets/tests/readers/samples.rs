//! Other people's files, where they are to hand.

use std::path::{Path, PathBuf};

use echoform_assets::*;
use glam::{Vec3, Vec4};

use crate::files::{assert_refused, sample_data};
use crate::rigs::t_pose;

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension != "bin")).collect()
}

#[test]
fn every_model_is_read_or_refused_with_its_cause() {
    let Some(data) = sample_data() else { return };
    for path in [files_in(&data.join("avatars")), files_in(&data.join("levels"))].concat() {
        let name = path.to_string_lossy();
        let model = read_model(&path).unwrap();
        assert!(model.triangle_count() > 0, "{name}");
        assert!(model.warnings.is_empty(), "{name}");
        let avatar = Avatar::from_model_at(&path, model);
        if ["features", "levels", "fox"].iter().any(|part| name.contains(part)) && !name.contains("RiggedFigure") {
            assert_refused(avatar, &["not a humanoid", "leftLowerLeg"]);
            continue;
        }
        let avatar = avatar.unwrap();
        let (joints, proportions) = (t_pose(&avatar), avatar.rig.proportions);
        for (bone, joint) in joints.iter().filter_map(|(bone, joint)| Some((bone, (*joint)?))) {
            assert!(joint.translation.distance(proportions.rest_position_m(bone)) < 0.001, "{name}: {bone:?}");
        }
        for (bone, along) in
            [(Bone::LeftLowerArm, Vec3::NEG_X), (Bone::RightHand, Vec3::X), (Bone::LeftFoot, Vec3::NEG_Y)]
        {
            assert!(proportions.offsets_m[bone].normalize().distance(along) < 0.001, "{name}: {bone:?}");
        }
        assert!(proportions.offsets_m[Bone::RightToes].z < 0.0, "{name} faces backward");
    }
}

#[test]
fn the_limbs_of_real_rigs_are_found_without_their_names() {
    let Some(data) = sample_data() else { return };
    for name in
        ["kaykit_knight.glb", "valid_meshopt.glb", "vrm0_crimsom.vrm", "vrm0_cryptovoxels.vrm", "vrm1_debug_robot.vrm"]
    {
        let named = read_avatar(&data.join("avatars").join(name)).unwrap();
        let mut model = Model { vrm: None, ..named.model };
        model.nodes.iter_mut().for_each(|node| node.name.clear());
        let nodes = Avatar::from_model("", model).unwrap().rig.nodes;
        for bone in Bone::ALL.into_iter().filter(|bone| !bone.is_finger() && bone.on(Side::Left) != Bone::LeftToes) {
            assert_eq!(nodes[bone], named.rig.nodes[bone], "{name}: {bone:?}");
        }
    }
}

#[test]
fn every_capture_is_a_person_on_the_floor_whose_knees_bend_backward() {
    let Some(data) = sample_data() else { return };
    for path in files_in(&data.join("mocap")) {
        let (take, name) = (read_motion(&path, None).unwrap(), path.display());
        assert!((1.35..1.95).contains(&take.proportions.eye_height_m()), "{name}");
        let joints = || take.frames.iter().step_by(5).map(|frame| frame.pose.joints(&take.proportions));
        let lowest = joints().map(|joints| joints[Bone::LeftFoot].position.y).fold(f32::MAX, f32::min);
        assert!((-0.04..0.15).contains(&lowest), "{name}: the ankle comes down to {lowest} m");
        let behind = take.frames.iter().map(|frame| (frame.pose.local[Bone::LeftLowerLeg] * Vec3::NEG_Y).z);
        assert!(behind.sum::<f32>() / take.frames.len() as f32 > -0.15, "{name}");
    }
}

#[test]
fn the_interpolation_test_follows_the_specifications_formulas() {
    let Some(data) = sample_data() else { return };
    let model = read_model(&data.join("avatars/features/interpolation_test.glb")).unwrap();
    assert_eq!(model.clips.len(), 9);
    for clip in &model.clips {
        let channel = &clip.channels[0];
        let (start_s, end_s) = (channel.times_s[0], channel.times_s[1]);
        let numbers = |key: usize| match &channel.keys {
            Keys::Translation(keys) | Keys::Scale(keys) => keys[key].extend(0.0),
            Keys::Rotation(keys) => Vec4::from(keys[key]),
        };
        for t in [0.0, 0.25, 0.6, 0.99] {
            let (t2, t3, span_s) = (t * t, t * t * t, end_s - start_s);
            let meant = match (clip.name.split_once(' ').unwrap(), channel.interpolation) {
                (("Step", _), Interpolation::Step) => numbers(0),
                (("Linear", "Rotation"), Interpolation::Linear) => {
                    let arc = numbers(0).dot(numbers(1)).acos();
                    (numbers(0) * (arc * (1.0 - t)).sin() + numbers(1) * (arc * t).sin()) / arc.sin()
                }
                (("Linear", _), Interpolation::Linear) => numbers(0) * (1.0 - t) + numbers(1) * t,
                (("CubicSpline", _), Interpolation::Cubic) => {
                    numbers(1) * (2.0 * t3 - 3.0 * t2 + 1.0)
                        + numbers(2) * span_s * (t3 - 2.0 * t2 + t)
                        + numbers(4) * (3.0 * t2 - 2.0 * t3)
                        + numbers(3) * span_s * (t3 - t2)
                }
                other => panic!("{other:?}"),
            };
            let mut local = Transform::IDENTITY;
            channel.sample(start_s + t * span_s, &mut local);
            let error = match channel.keys {
                Keys::Translation(_) => local.translation.distance(meant.truncate()),
                Keys::Scale(_) => local.scale.distance(meant.truncate()),
                Keys::Rotation(_) => Vec4::from(local.rotation).distance(meant.normalize()),
            };
            assert!(error < 1e-4, "{} at {t} is off by {error}", clip.name);
        }
    }
}
