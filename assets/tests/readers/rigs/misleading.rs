//! Rigs whose names mislead, or that lack a joint, and motions that hold more than a body.

use echoform_assets::*;
use glam::{Quat, Vec3};

use super::reports::{name_of, without_names};
use super::{DIGITS, ENGLISH, Extra, FAMILIES, Family, a_pose, build};
use crate::bvh::Dialect;
use crate::files::Glb;

const TRUNK: [&str; 6] = ["Hips", "Spine", "Chest", "UpperChest", "Neck", "Head"];
const ARM: [&str; 4] = ["@Collar", "@UpperArm", "@LowerArm", "@Hand"];
const LEG: [&str; 4] = ["@Thigh", "@Shin", "@Foot", "@Toe"];

fn family(arm: [&'static str; 4], leg: [&'static str; 4], finger: &'static str) -> Family {
    let bones = [&TRUNK[..], &arm, &leg].concat().try_into().unwrap();
    Family { name: "", sides: ["Left", "Right"], bones, finger, fingers: ENGLISH, joints: DIGITS, extras: &[] }
}

fn model(family: &Family) -> Model {
    build(family, &a_pose(), Transform::IDENTITY)
}

#[track_caller]
fn assert_mapped(family: &Family) -> Avatar {
    let avatar = Avatar::from_model("", model(family)).unwrap();
    for bone in Bone::ALL {
        assert_eq!(name_of(&avatar, bone), family.name_of(bone).unwrap_or_default(), "{bone:?}");
    }
    avatar
}

#[test]
fn no_common_rig_is_doubted() {
    for family in &FAMILIES {
        assert_eq!(Avatar::from_model("", model(family)).unwrap().model.warnings, [""; 0], "{}", family.name);
    }
}

#[test]
fn an_arm_that_is_named_one_joint_off_is_found_by_its_shape_with_a_warning() {
    for arm in [
        ["@UpperArm", "@Arm2", "@LowerArm", "@Hand"],
        ["@UpperArm", "@LowerArm", "@Hand", "@Thing"],
        ["@Arm", "@Arm2", "@Elbow", "@Hand"],
    ] {
        for finger in ["@#%", ""] {
            let warnings = assert_mapped(&family(arm, LEG, finger)).model.warnings;
            assert_eq!(warnings.len(), 1, "{arm:?}");
            assert!(warnings[0].contains("by their shape"), "{warnings:?}");
        }
    }
}

#[test]
fn a_vrm_map_that_is_unlike_a_body_is_kept_with_a_warning() {
    let mut model = model(&FAMILIES[0]);
    let mut bones = Avatar::from_model("", model.clone()).unwrap().rig.nodes;
    for side in Side::BOTH {
        bones[Bone::LeftUpperArm.on(side)] = bones[Bone::LeftShoulder.on(side)].take();
    }
    model.vrm = Some(Vrm { bones, ..Vrm::default() });
    let avatar = Avatar::from_model("", model).unwrap();
    assert_eq!(avatar.rig.nodes, bones);
    assert!(avatar.model.warnings[0].contains("may be wrong"), "{:?}", avatar.model.warnings);
}

#[test]
fn make_humans_names_are_understood() {
    use Bone::*;
    assert_mapped(&Family {
        sides: ["L", "R"],
        fingers: ["1", "2", "3", "4", "5"],
        extras: &[
            Extra::Between(LeftUpperArm, "shoulder01.@", 0.5),
            Extra::Between(LeftLowerArm, "upperarm02.@", 0.3),
            Extra::Between(LeftHand, "lowerarm02.@", 0.5),
            Extra::Between(LeftThumbMetacarpal, "__finger1-1.@", 2.0),
            Extra::Between(LeftIndexProximal, "metacarpal1.@", 0.3),
            Extra::Between(LeftIndexIntermediate, "__finger2-2.@", 0.9),
            Extra::Between(LeftUpperLeg, "__upperleg01.@", 0.5),
        ],
        ..family(
            ["clavicle.@", "upperarm01.@", "lowerarm01.@", "wrist.@"],
            ["upperleg01.@", "lowerleg01.@", "foot.@", "toe1-1.@"],
            "finger#-%.@",
        )
    });
}

#[test]
fn miku_miku_dances_names_are_understood() {
    use Bone::*;
    assert_mapped(&Family {
        name: "",
        sides: ["左", "右"],
        bones: [
            "腰",
            "上半身",
            "上半身2",
            "上半身3",
            "首",
            "頭",
            "@肩",
            "@腕",
            "@ひじ",
            "@手首",
            "@足D",
            "@ひざD",
            "@足首D",
            "@足先EX",
        ],
        finger: "@#%",
        fingers: ["親指", "人指", "中指", "薬指", "小指"],
        joints: ["１", "２", "３"],
        extras: &[
            Extra::Between(LeftLowerArm, "@腕捩", 0.6),
            Extra::Between(LeftHand, "@手捩", 0.6),
            Extra::Beside(LeftLowerArm, "@腕袖", 0.1),
            Extra::Control(LeftFoot, "@足ＩＫ"),
            Extra::Control(LeftFoot, "@足首"),
            Extra::Control(LeftUpperLeg, "@足"),
        ],
    });
}

#[test]
fn missing_hands_and_feet_are_put_where_the_mesh_ends_with_or_without_names() {
    // The flesh of the hands and feet is given to the joints before them.
    let whole = family(ARM, [LEG[0], LEG[1], LEG[2], ""], "");
    let mut model = build(&whole, &PerBone::default(), Transform::IDENTITY);
    for bone in [Bone::LeftHand, Bone::RightHand, Bone::LeftFoot, Bone::RightFoot] {
        let node = model.node_named(&whole.name_of(bone).unwrap()).unwrap();
        let (parent, skin) = (model.nodes[node].parent.unwrap(), &mut model.skins[0]);
        let slot = skin.joints.iter().position(|&joint| joint == node).unwrap();
        skin.joints[slot] = parent;
        skin.joint_from_bind[slot] = model.nodes[node].local.to_affine() * skin.joint_from_bind[slot];
        model.nodes[node] = Node::default();
    }
    model.nodes[0].local.rotation = Quat::from_rotation_y(std::f32::consts::PI);
    for avatar in [Avatar::from_model("", model.clone()).unwrap(), without_names(model)] {
        assert_eq!(name_of(&avatar, Bone::LeftLowerArm), "LeftLowerArm");
        assert_eq!(name_of(&avatar, Bone::RightUpperLeg), "RightThigh");
        let body = avatar.rig.proportions;
        assert!(
            body.offsets_m[Bone::RightHand].distance(Vec3::X * 0.255) < 0.01,
            "{}",
            body.offsets_m[Bone::RightHand]
        );
        assert!(body.rest_position_m(Bone::LeftFoot).y.abs() < 0.01, "{}", body.rest_position_m(Bone::LeftFoot));
    }
}

#[test]
fn what_a_take_cannot_hold_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let warnings = |name: &str, bytes: &[u8], clip| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        read_motion_with_warnings(&folder.path().join(name), clip).unwrap().1.join("\n")
    };
    let text = Dialect::default().write();
    assert_eq!(warnings("plain.bvh", text.as_bytes(), None), "");
    let (hierarchy, rows) = text.split_once("0.033333\n").unwrap();
    let hierarchy = hierarchy.replace("}\nMOTION", "JOINT Tail { OFFSET 0 0 -9 CHANNELS 1 Xrotation }\n}\nMOTION");
    let rows: String = rows.lines().enumerate().map(|(frame, row)| format!("{row} {frame}\n")).collect();
    assert!(warnings("tail.bvh", format!("{hierarchy}0.033333\n{rows}").as_bytes(), None).contains("\"Tail\""));

    let model = model(&FAMILIES[0]);
    let mut glb = Glb::skeleton(&model);
    let (times, scales) = (glb.floats("SCALAR", &[0.0, 1.0]), glb.floats("VEC3", &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]));
    for name in ["Swell", "Again"] {
        let target = serde_json::json!({"node": model.node_named("mixamorig1:Head"), "path": "scale"});
        let (channels, samplers) = (
            [serde_json::json!({"sampler": 0, "target": target})],
            [serde_json::json!({"input": times, "output": scales})],
        );
        glb.push("animations", serde_json::json!({"name": name, "channels": channels, "samplers": samplers}));
    }
    let said = warnings("swell.glb", &glb.bytes(), None);
    assert!(said.contains("scale of \"mixamorig1:Head\""), "{said}");
    assert!(said.contains("--clip picks another: \"Again\""), "{said}");
    assert!(!warnings("swell.glb", &glb.bytes(), Some("Again")).contains("--clip"));
}
