//! The small files with which faults were reported, and the right value for each.

use std::path::PathBuf;

use echoform_assets::*;
use glam::{Quat, Vec3};

use super::t_pose;

fn file(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/reports").join(name)
}

fn avatar(name: &str) -> Avatar {
    read_avatar(&file(name)).unwrap()
}

pub fn name_of(avatar: &Avatar, bone: Bone) -> &str {
    avatar.rig.nodes[bone].map_or("", |node| &avatar.model.nodes[node].name)
}

/// The same file with nothing to go by but its shape. Each node's name is kept in its extras.
pub fn without_names(mut model: Model) -> Avatar {
    for node in &mut model.nodes {
        node.extras.insert("was".into(), std::mem::take(&mut node.name).into());
    }
    let mut avatar = Avatar::from_model("", model).unwrap();
    for node in &mut avatar.model.nodes {
        node.extras.get("was").and_then(|was| was.as_str()).inspect(|was| node.name = was.to_string());
    }
    avatar
}

#[test]
fn each_reported_rig_has_the_right_bones() {
    for (name, bone, node) in [
        ("japanese_pigtails.glb", Bone::LeftUpperArm, "左腕"),
        ("japanese_pigtails.glb", Bone::Head, "頭"),
        ("japanese_pigtails.glb", Bone::RightUpperLeg, "右足"),
        ("japanese_pigtails.glb", Bone::LeftToes, "左つま先"),
        ("mitten_hand.glb", Bone::LeftIndexProximal, "mixamorig:LeftHandIndex1"),
        ("arm_clavicle.glb", Bone::LeftShoulder, "l_Arm_Clavicle"),
        ("arm_clavicle.glb", Bone::LeftUpperArm, "l_Arm_Shoulder"),
        ("digitigrade.glb", Bone::LeftFoot, "foot.L"),
    ] {
        let avatar = avatar(name);
        assert_eq!(name_of(&avatar, bone), node, "{name}");
        assert_eq!(avatar.model.warnings, [""; 0], "{name}");
    }
    let spacers = read_bvh(&file("spacer_fingers.bvh")).unwrap();
    assert_eq!(spacers.joints[Bone::LeftIndexProximal].as_deref(), Some("Index1_L"));
    assert_eq!(spacers.joints[Bone::RightThumbMetacarpal].as_deref(), Some("Thumb1_R"));
}

#[test]
fn pigtails_are_not_arms_even_with_no_names() {
    let avatar = without_names(read_model(&file("japanese_pigtails.glb")).unwrap());
    assert_eq!([Bone::LeftUpperArm, Bone::Head].map(|bone| name_of(&avatar, bone)), ["左腕", "頭"]);
}

#[test]
fn an_arm_with_no_hand_bone_gets_one_and_says_so() {
    for name in ["no_hand_bones.glb", "no_hand_bones_no_collar.glb"] {
        let avatar = avatar(name);
        for bone in [Bone::LeftUpperArm, Bone::LeftLowerArm, Bone::RightHand] {
            assert_eq!(name_of(&avatar, bone), bone.name(), "{name}");
        }
        let forearm_m = avatar.rig.proportions.offsets_m[Bone::RightHand];
        assert!((0.2..0.4).contains(&forearm_m.x), "{name}: {forearm_m}");
        assert!(avatar.model.warnings[0].contains("no leftHand, rightHand"), "{name}");
    }
}

#[test]
fn a_paw_lies_as_it_was_modelled() {
    let avatar = avatar("digitigrade.glb");
    let paw = avatar.rig.proportions.offsets_m[Bone::LeftToes].normalize();
    assert!((paw.y.asin().to_degrees() + 16.7).abs() < 0.5, "{paw}");
    assert!(t_pose(&avatar)[Bone::LeftFoot].unwrap().translation.y < 0.15);
}

#[test]
fn a_limb_under_uneven_scale_keeps_its_length_as_it_turns() {
    let Avatar { model, rig, .. } = avatar("wide_armature.glb");
    let [shoulder, elbow] = [Bone::LeftUpperArm, Bone::LeftLowerArm].map(|bone| rig.nodes[bone].unwrap());
    let mut locals = model.rest_locals();
    locals[shoulder].rotation = Quat::from_rotation_z(-45f32.to_radians());
    let placed = model.model_from_nodes(&locals);
    let arm = Vec3::from(placed[elbow].translation - placed[shoulder].translation);
    assert!(arm.distance(Vec3::new(1.0, -1.0, 0.0).normalize() * 0.35) < 0.01, "{arm}");

    // At rest, its skin is where the file had it.
    let skinning = |model: &Model| {
        let (placed, skin) = (model.model_from_nodes(&model.rest_locals()), &model.skins[0]);
        skin.joints.iter().zip(&skin.joint_from_bind).map(|(&joint, &bind)| placed[joint] * bind).collect::<Vec<_>>()
    };
    for (now, before) in skinning(&model).iter().zip(skinning(&read_model(&file("wide_armature.glb")).unwrap())) {
        assert!(now.abs_diff_eq(before, 1e-5), "{now} was {before}");
    }
}

#[test]
fn a_vrma_that_rests_with_its_hips_at_zero_plays_on_the_floor() {
    let take = read_motion(&file("hips_rest_zero.vrma"), None).unwrap();
    assert!((take.frames[0].pose.hips_m.y - 0.95).abs() < 0.001, "{}", take.frames[0].pose.hips_m);
}

#[test]
fn a_bvh_with_too_few_rows_says_how_many_it_promised() {
    let (take, warnings) = read_motion_with_warnings(&file("half.bvh"), None).unwrap();
    assert_eq!(warnings.len(), 1, "{warnings:?}");
    let said = format!("half.bvh: it says Frames: 60 but has {} whole rows", take.frames.len());
    assert!(warnings[0].contains(&said), "{warnings:?}");
}

#[test]
fn a_minus_sign_parts_two_numbers() {
    let text = std::fs::read_to_string(file("missing_space.bvh")).unwrap();
    let clean = parse_bvh(text.replace("0-1.5", "0 -1.5").as_bytes()).unwrap();
    assert!(parse_bvh(text.as_bytes()).unwrap() == clean);
    assert!(parse_bvh(text.replace("0-1.5", "0-15e-1").as_bytes()).unwrap() == clean);
}
