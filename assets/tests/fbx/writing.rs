//! What is written, read back through ufbx.

use echoform_assets::export::Fbx;
use echoform_assets::*;
use glam::{Quat, Vec3};

/// Stands still for a while, and then spins through gimbal lock while every bone waves.
fn pose(frame: usize) -> BodyPose {
    let time_s = frame.saturating_sub(50) as f32 / 72.0;
    let wave = |bone: Bone| (Vec3::new(3.1, 4.3, 5.9) * time_s + f32::from(bone as u8)).map(f32::sin);
    let mut local = PerBone::from_fn(|bone| Quat::from_scaled_axis(wave(bone) * 0.3));
    local[Bone::Hips] = Quat::from_rotation_y(3.0 * time_s);
    BodyPose { hips_m: Vec3::new(0.4 * time_s, 0.9, 1.0), local }
}

fn file(animations: &[(&str, f64, usize)]) -> Vec<u8> {
    let mut fbx = Fbx::of_body(&Proportions::default(), &std::env::temp_dir()).unwrap();
    for &(name, fps, frames) in animations {
        fbx.begin(name, fps, &[Marker { time_s: 0.0, name: "h\"it".into() }]).unwrap();
        (0..frames).for_each(|frame| fbx.push_pose(&pose(frame)).unwrap());
    }
    let mut bytes = Vec::new();
    fbx.finish(&mut bytes).unwrap();
    bytes
}

#[test]
fn each_animation_reads_back_with_its_rate_its_markers_and_its_joints_within_a_tenth_of_a_millimetre() {
    let animations = [("long", 72.0, 2200), ("odd", 37.0, 80), ("one frame", 72.0, 1)];
    let bytes = file(&animations);
    for (name, fps, frames) in animations {
        let take = parse_motion(&bytes, Some(name)).unwrap();
        assert_eq!(take.frames.len(), frames, "{name}");
        assert!(frames == 1 || take.fps == fps, "{name}: {}", take.fps);
        assert_eq!(take.markers[0].name, "h\"it");
        for (index, frame) in take.frames.iter().enumerate() {
            let (read, meant) = (frame.pose.joints(&take.proportions), pose(index).joints(&Proportions::default()));
            for bone in Bone::ALL {
                let error_m = read[bone].position.distance(meant[bone].position);
                assert!(error_m < 1e-4, "{name}: frame {index}: {bone:?} is {error_m} m off");
            }
        }
    }
}

#[test]
fn no_animation_starts_with_the_spins_of_the_one_before() {
    let scene = ufbx::load_memory(&file(&[("spin", 72.0, 500), ("next", 72.0, 60)]), Default::default()).unwrap();
    let largest = scene.anim_curves.iter().map(|curve| curve.keyframes[0].value.abs()).fold(0.0, f64::max);
    assert!(largest < 180.0, "{largest}");
}

#[test]
fn the_rest_pose_is_the_t_pose_facing_z() {
    let model = parse_model(&file(&[("a", 30.0, 60)])).unwrap();
    let placed = model.model_from_nodes(&model.rest_locals());
    for bone in Bone::ALL {
        let meant_m = Proportions::default().rest_position_m(bone) * Vec3::new(-1.0, 1.0, -1.0);
        assert!(meant_m.distance(placed[model.node_named(bone.name()).unwrap()].translation.into()) < 1e-5, "{bone:?}");
    }
}

#[test]
fn a_file_cut_short_is_refused_and_so_is_a_pose_that_is_no_number() {
    let bytes = file(&[("a", 30.0, 60)]);
    for cut in [40, bytes.len() / 2] {
        assert!(parse_motion(&bytes[..cut], None).unwrap_err().to_string().contains("cut short"), "{cut}");
    }
    let mut fbx = Fbx::of_body(&Proportions::default(), &std::env::temp_dir()).unwrap();
    fbx.begin("a", 30.0, &[]).unwrap();
    let error = fbx.push_pose(&BodyPose { hips_m: Vec3::NAN, ..pose(0) }).unwrap_err();
    assert_eq!(error.to_string(), "frame 0: the pose is not a number");
}
