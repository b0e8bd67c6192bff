//! Faces, constraints and springs, beside what three-vrm makes of the same avatar and the same bones.

use std::collections::BTreeMap;
use std::path::Path;

use echoform_anim::{Keyer, Moment, Puppet, Puppetry, Retarget};
use echoform_assets::export::Keyframe;
use echoform_assets::{Avatar, BodyPose, Face, Keys, Preset, read_avatar, read_model, take};
use echoform_tests::{Product, sample_data};
use glam::{Quat, Vec2, Vec3, Vec4};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{run_importer, validate, write_dance};

#[derive(Deserialize)]
struct TheirNode {
    position: Vec3,
    rotation: Quat,
    weights: Vec<f32>,
}

#[derive(Deserialize)]
struct TheirFrame {
    nodes: BTreeMap<String, TheirNode>,
    /// By material: its texture's scale and offset.
    textures: BTreeMap<String, Vec4>,
}

/// Our baked frames, and three-vrm's from the same bones.
fn side_by_side(path: &Path, avatar: &Avatar, frames: &[(BodyPose, Face)]) -> Vec<(Keyframe, TheirFrame)> {
    let (product, nodes) = (Product::default(), &avatar.model.nodes);
    let (mut plain, mut baked) = (Keyer::new(avatar, 60.0, false), Keyer::new(avatar, 60.0, true));
    let told = |(pose, face): &(BodyPose, Face)| {
        let locals = nodes.iter().zip(plain.key(pose, &Face::REST).locals.clone()).enumerate();
        let posed =
            locals.filter(|(at, (node, local))| node.local != *local || avatar.rig.nodes.0.contains(&Some(*at)));
        let locals: BTreeMap<_, _> = posed.map(|(_, (node, local))| (&node.name, local)).collect();
        let expressions: BTreeMap<_, _> = Preset::ALL.map(|preset| (preset.name(), face.preset(preset))).into();
        json!({"locals": locals, "expressions": expressions, "gaze": face.gaze_rad.map(f32::to_degrees)})
    };
    product.write("performance.json", frames.iter().map(told).collect::<Value>().to_string());
    let printed =
        run_importer(&product, "node", &[], "three_vrm_avatar.js", &[path.to_str().unwrap(), "performance.json"]);
    let theirs: Vec<TheirFrame> = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
    assert_eq!(theirs.len(), frames.len());
    frames.iter().map(|(pose, face)| baked.key(pose, face).clone()).zip(theirs).collect()
}

fn dancing(avatar: &Avatar) -> Vec<(BodyPose, Face)> {
    let (take, retarget) = (write_dance(&Product::default(), "dance.take"), Retarget::new(avatar));
    take.frames.iter().step_by(2).map(|frame| (retarget.fit(&take.proportions, &frame.pose), Face::REST)).collect()
}

/// Every mix of a few weights of a mood, a blink and a vowel, with a wandering gaze.
fn grimacing(avatar: &Avatar) -> Vec<(BodyPose, Face)> {
    let frame = |index: usize| {
        let mut face = Face { gaze_rad: Vec2::from_angle(index as f32) * (index % 7) as f32 * 0.1, ..Face::REST };
        for (digit, preset) in (0..).zip([Preset::Happy, Preset::Blink, Preset::Aa]) {
            face.set_preset(preset, [0.0, 0.3, 0.7, 1.0][index / 4_usize.pow(digit) % 4]);
        }
        (BodyPose::rest(&avatar.rig.proportions), face)
    };
    (0..64).map(frame).collect()
}

fn degrees_between(a: Quat, b: Quat) -> f32 {
    2.0 * (a.conjugate() * b).xyz().length().min(1.0).asin().to_degrees()
}

/// Runs `worst` on each sample, which must come out under `limit`.
fn assert_samples_within(limit: f32, unit: &str, names: &[&str], worst: impl Fn(&Path, &Avatar) -> f32) {
    let Some(folder) = sample_data("avatars") else { return };
    for name in names {
        let path = folder.join(name);
        let worst = worst(&path, &read_avatar(&path).unwrap());
        println!("{name}: within {worst:.5} {unit}");
        assert!(worst < limit, "{name} is {worst} {unit} from three-vrm");
    }
}

#[test]
fn expressions_agree_with_three_vrm() {
    let names = [
        "vrm/VRMC_vrm_expressions_isBinary_Overridden.vrm",
        "vrm/VRMC_vrm_expressions_isBinary_Overrides.vrm",
        "vrm/vrm0_godette.vrm",
    ];
    assert_samples_within(0.001, "of a weight or a texture", &names, |path, avatar| {
        let (frames, mut puppet) = (grimacing(avatar), Puppet::new(Puppetry::new(avatar).into()));
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for ((pose, face), (keyframe, their_frame)) in frames.iter().zip(side_by_side(path, avatar, &frames)) {
            for (node, weights) in avatar.model.nodes.iter().zip(keyframe.weights) {
                ours.extend(weights);
                theirs.extend(&their_frame.nodes[&node.name].weights);
            }
            puppet.update(&(*pose).into(), face, Moment::default());
            for look in puppet.looks() {
                let material = &avatar.model.materials[look.material];
                let uv = look.uv * material.uv_transform;
                ours.extend([uv.x_axis.x, uv.y_axis.y, uv.translation.x, uv.translation.y]);
                theirs.extend(their_frame.textures[&material.name].to_array());
            }
        }
        assert_eq!(ours.len(), theirs.len());
        assert_ne!(ours[..ours.len() / 64], ours[ours.len() * 63 / 64..], "the face does nothing");
        ours.iter().zip(theirs).map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f32::max)
    });
}

/// The largest angle between our nodes and theirs. Each of ours must move.
fn worst_degrees(avatar: &Avatar, frames: &[(Keyframe, TheirFrame)], nodes: &[usize]) -> f32 {
    assert!(!nodes.is_empty());
    let worst = nodes.iter().map(|&node| {
        let (name, ours) = (&avatar.model.nodes[node].name, |at: usize| frames[at].0.locals[node].rotation);
        assert!((0..frames.len()).any(|at| degrees_between(ours(at), ours(0)) > 1.0), "{name} does not move");
        (0..frames.len()).map(|at| degrees_between(ours(at), frames[at].1.nodes[name].rotation)).fold(0.0, f32::max)
    });
    worst.fold(0.0, f32::max)
}

#[test]
fn constraints_agree_with_three_vrm() {
    assert_samples_within(0.1, "degrees", &["vrm/derived_constraints.vrm"], |path, avatar| {
        let nodes: Vec<usize> = avatar.model.constraints.iter().map(|constraint| constraint.node).collect();
        worst_degrees(avatar, &side_by_side(path, avatar, &dancing(avatar)), &nodes)
    });
}

#[test]
fn eyes_agree_with_three_vrm() {
    assert_samples_within(0.1, "degrees", &["vrm1_debug_robot.vrm"], |path, avatar| {
        let nodes: Vec<usize> = avatar.model.vrm.iter().flat_map(|vrm| vrm.eyes).flatten().collect();
        worst_degrees(avatar, &side_by_side(path, avatar, &grimacing(avatar)), &nodes)
    });
}

#[test]
fn springs_agree_with_three_vrm() {
    let names = [
        "vrm/swing_springbone_stiffness_0p2.vrm",
        "vrm/springbone_collider_sphere_x0p02_r0p05.vrm",
        "vrm/springbone_collider_capsule_x0p02_r0p05.vrm",
        "vrm/vrm0_godette.vrm",
    ];
    assert_samples_within(2.0, "mm", &names, |path, avatar| {
        let (model, frames) = (&avatar.model, side_by_side(path, avatar, &dancing(avatar)));
        let joints = || model.springs.iter().flat_map(|spring| &spring.joints);
        assert!(joints().any(|joint| degrees_between(
            frames[30].0.locals[joint.node].rotation,
            model.nodes[joint.node].local.rotation
        ) > 5.0));
        let worst_mm = frames.iter().map(|(keyframe, theirs)| {
            let ours = model.model_from_nodes(&keyframe.locals);
            let apart_m =
                |node: usize| theirs.nodes[&model.nodes[node].name].position.distance(ours[node].translation.into());
            joints().filter_map(|joint| joint.tail).map(apart_m).fold(0.0, f32::max) * 1000.0
        });
        worst_mm.fold(0.0, f32::max)
    });
}

#[test]
fn a_face_and_baked_springs_reach_the_exports_and_khronos_s_validator_accepts_them() {
    let product = Product::default();
    let mut take = write_dance(&product, "dance.take");
    take.faces = vec![Face::REST; take.frames.len()];
    for face in &mut take.faces[100..] {
        face.set_preset(Preset::Happy, 1.0);
        face.gaze_rad.x = 0.3;
    }
    take::write(&product.path("dance.take"), &take).unwrap();
    product.run(&["convert", "dance.take", "plain.glb"]);
    product.run(&["convert", "dance.take", "baked.glb", "--bake"]);
    product.run(&["convert", "dance.take", "face.vrma"]);
    let found = validate(&product, &["plain.glb", "baked.glb", "face.vrma"]);
    assert_eq!([&found["errors"][..], &found["warnings"]].concat(), [""; 0]);

    for (file, swings) in [("plain.glb", false), ("baked.glb", true)] {
        let model = read_model(&product.path(file)).unwrap();
        let (clip, plume) = (&model.clips[0], model.node_named("plume3").unwrap());
        assert_eq!(clip.channels.iter().any(|it| it.node == plume && matches!(it.keys, Keys::Rotation(_))), swings);
        let mut faces = model.clip_faces(clip).unwrap();
        assert_eq!(
            [0.0, 2.0].map(|time_s| faces(time_s).shape(echoform_assets::FaceShape::MouthSmileLeft).round()),
            [0.0, 1.0]
        );
    }
    let face = *echoform_assets::read_motion(&product.path("face.vrma"), None).unwrap().faces.last().unwrap();
    assert!(face.preset(Preset::Happy) > 0.99);
    assert!((face.gaze_rad.x - 0.3).abs() < 0.01);
}
