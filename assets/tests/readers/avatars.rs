//! Finding the bones, the T-pose and the measurements.

use std::f32::consts::{FRAC_PI_2, PI};

use echoform_assets::*;
use glam::{Quat, Vec3, vec3};
use serde_json::{Map, Value, json};

use crate::files::{Glb, assert_refused};
use crate::rigs::{FAMILIES, Family, a_pose, axes, build, degrees_between, t_pose};

const MIXAMO: &Family = &FAMILIES[0];

fn placed(rotation: Quat, scale: f32) -> Transform {
    Transform { translation: Vec3::ZERO, rotation, scale: Vec3::splat(scale) }
}

fn avatar(model: Model) -> Avatar {
    Avatar::from_model("test", model).unwrap()
}

fn plain() -> Model {
    build(MIXAMO, &PerBone::default(), Transform::IDENTITY)
}

/// Asserts that the avatar's T-pose is the body that every test rig is made from.
#[track_caller]
fn assert_is_the_body(avatar: &Avatar, what: &str) {
    for (bone, joint) in t_pose(avatar).iter().filter_map(|(bone, joint)| Some((bone, (*joint)?))) {
        let degrees = degrees_between(joint.rotation, axes(bone));
        assert!(degrees < 1.0, "{what}: {bone:?} is turned {degrees} degrees");
        for position in [joint.translation, avatar.rig.proportions.rest_position_m(bone)] {
            let error_m = position.distance(Proportions::default().rest_position_m(bone));
            assert!(error_m < 0.002, "{what}: {bone:?} is {error_m} m off");
        }
    }
}

#[test]
fn every_family_of_names_is_understood_in_any_letter_case() {
    for family in &FAMILIES {
        for case in [str::to_owned, str::to_uppercase, str::to_lowercase] {
            let mut model = build(family, &a_pose(), Transform::IDENTITY);
            model.nodes.iter_mut().for_each(|node| node.name = case(&node.name));
            let avatar = Avatar::from_model("", model).unwrap_or_else(|error| panic!("{}: {error}", family.name));
            assert_eq!(avatar.rig.found_by, FoundBy::Names, "{}", family.name);
            for (bone, node) in avatar.rig.nodes.iter() {
                let found = node.map(|node| avatar.model.nodes[node].name.clone());
                assert_eq!(found, family.name_of(bone).map(|name| case(&name)), "{}: {bone:?}", family.name);
            }
        }
    }
}

#[test]
fn a_skeleton_with_no_names_is_found_by_its_shape() {
    for family in FAMILIES.iter().filter(|family| family.nests_properly() || family.name == "Biped") {
        // With no toes, knees or names to go by, a body is taken to face +Z.
        let facings = if family.name_of(Bone::LeftToes).is_some() { &[0.0, PI][..] } else { &[PI] };
        for (pose, &facing) in
            [PerBone::default(), a_pose()].iter().flat_map(|pose| facings.iter().map(move |facing| (pose, facing)))
        {
            let mut model = build(family, pose, placed(Quat::from_rotation_y(facing), 1.0));
            for node in &mut model.nodes {
                node.extras.insert("was".into(), std::mem::take(&mut node.name).into());
            }
            let avatar = Avatar::from_model("", model).unwrap_or_else(|error| panic!("{}: {error}", family.name));
            assert_eq!(avatar.rig.found_by, FoundBy::Shape);
            // Biped's collar bones hang from its neck, which by shape alone is then the top of the spine.
            let is_clear = |bone| family.nests_properly() || !(Bone::Chest..=Bone::Neck).contains(&bone);
            for (bone, node) in avatar.rig.nodes.iter().filter(|&(bone, _)| is_clear(bone)) {
                let found = node.and_then(|node| avatar.model.nodes[node].extras["was"].as_str());
                // Only its name tells this helper from the toes.
                let found = found.map(|name| name.trim_end_matches("ShareBone"));
                assert_eq!(found, family.name_of(bone).as_deref(), "{}: {bone:?}", family.name);
            }
        }
    }
}

#[test]
fn a_pose_and_t_pose_copies_agree_within_a_degree() {
    for family in &FAMILIES {
        let mut pose = a_pose();
        if family.name_of(Bone::LeftIndexProximal).is_none() {
            // With no knuckles, nothing shows how a forearm is rolled.
            pose[Bone::LeftLowerArm] = Quat::from_rotation_y(-0.5);
            pose[Bone::RightLowerArm] = Quat::from_rotation_y(0.5);
            // Nor, with no toes, where a foot points.
            pose[Bone::LeftFoot] = pose[Bone::LeftUpperLeg].conjugate();
            pose[Bone::RightFoot] = pose[Bone::RightUpperLeg].conjugate();
        }
        for pose in [PerBone::default(), pose] {
            assert_is_the_body(&avatar(build(family, &pose, Transform::IDENTITY)), family.name);
        }
    }
}

#[test]
fn feet_that_tilt_with_their_legs_are_flattened() {
    let mut pose = a_pose();
    (pose[Bone::LeftFoot], pose[Bone::RightFoot]) = (Quat::IDENTITY, Quat::IDENTITY);
    assert_is_the_body(&avatar(build(MIXAMO, &pose, Transform::IDENTITY)), "tilted feet");
}

#[test]
fn facing_up_axis_and_unit_make_no_difference() {
    let turns =
        [0.0, PI, FRAC_PI_2, 0.7].map(Quat::from_rotation_y).into_iter().chain([Quat::from_rotation_x(FRAC_PI_2)]);
    for (rotation, scale) in turns.flat_map(|turn| [1.0, 100.0, 1000.0, 0.01].map(|scale| (turn, scale))) {
        let root = Transform { translation: vec3(3.0, -2.0, 1.0) * scale, ..placed(rotation, scale) };
        assert_is_the_body(&avatar(build(MIXAMO, &a_pose(), root)), &format!("{rotation} times {scale}"));
    }
}

#[test]
fn a_mirrored_model_keeps_its_left_on_the_left() {
    let avatar = avatar(build(MIXAMO, &a_pose(), Transform { scale: vec3(-1.0, 1.0, 1.0), ..Transform::IDENTITY }));
    for (bone, joint) in t_pose(&avatar).iter() {
        let error_m = joint.unwrap().translation.distance(Proportions::default().rest_position_m(bone));
        assert!(error_m < 0.002, "{bone:?} is {error_m} m off");
    }
}

#[test]
fn avatars_from_half_a_metre_to_three_stand_on_the_floor_at_their_own_size() {
    for height_m in [0.5, 1.0, 1.75, 3.0] {
        let scale = height_m / 1.75;
        let avatar =
            avatar(build(MIXAMO, &a_pose(), Transform { translation: Vec3::Y * 0.4, ..placed(Quat::IDENTITY, scale) }));
        let (placed, skin) = (avatar.model.model_from_nodes(&avatar.rig.t_pose), &avatar.model.skins[0]);
        let surface = &avatar.model.meshes[0].primitives[0];
        let heights = surface.positions.iter().zip(&surface.joints).map(|(&position, joints)| {
            let joint = usize::from(joints[0]);
            (avatar.rig.body_from_model * placed[skin.joints[joint]] * skin.joint_from_bind[joint])
                .transform_point3(position)
                .y
        });
        let (low, high) = heights.fold((f32::MAX, f32::MIN), |(low, high), y| (low.min(y), high.max(y)));
        assert!(low.abs() < 0.001, "{height_m} m tall spans {low} to {high}");
        assert!((high - height_m).abs() < 0.002, "{height_m} m tall spans {low} to {high}");
        let eyes = avatar.rig.proportions.eyes_from_head_m / scale;
        assert!(eyes.distance(Proportions::default().eyes_from_head_m) < 0.01, "the eyes are at {eyes}");
    }
}

#[test]
fn nodes_left_in_a_frame_of_animation_give_way_to_the_bind_pose() {
    let mut model = plain();
    let lunge = PerBone::from_fn(|bone| Quat::from_scaled_axis(vec3(0.2, 0.1, -0.15) * (bone as u8 % 3 + 1) as f32));
    for (node, posed) in model.nodes.iter_mut().zip(build(MIXAMO, &lunge, Transform::IDENTITY).nodes) {
        node.local = posed.local;
    }
    assert_is_the_body(&avatar(model.clone()), "lunging");

    // Left in a dive, it still belongs to a file whose +Y is up.
    model.nodes[1].local.rotation = Quat::from_rotation_x(-FRAC_PI_2) * model.nodes[1].local.rotation;
    let diving = avatar(model);
    assert_is_the_body(&diving, "diving");
    assert!(diving.rig.body_from_model.transform_vector3(Vec3::Y).distance(Vec3::Y) < 1e-5);
}

/// A VRM of the test body, with meaningless names. Version 0.x faces -Z and has no rotations.
fn vrm(version: u8) -> Glb {
    let mut model = build(MIXAMO, &PerBone::default(), placed(Quat::from_rotation_y(PI * f32::from(version)), 1.0));
    let nodes = PerBone::from_fn(|bone| model.node_named(&MIXAMO.name_of(bone).unwrap()).unwrap());
    model.nodes.iter_mut().for_each(|node| node.name.clear());
    if version == 1 {
        let bones: Map<String, Value> =
            nodes.iter().map(|(bone, node)| (bone.name().into(), json!({"node": node}))).collect();
        let mut glb = Glb::skeleton(&model);
        glb.json["extensions"]["VRMC_vrm"] = json!({
            "humanoid": {"humanBones": bones},
            "lookAt": {"offsetFromHeadBone": axes(Bone::Head).conjugate() * vec3(0.0, 0.05, -0.11)},
            "meta": {"authors": ["A", "B"], "allowRedistribution": false, "thumbnailImage": 0},
        });
        return glb;
    }
    for (bone, &node) in nodes.iter() {
        model.nodes[node].local =
            Transform { translation: Proportions::default().offsets_m[bone], ..Transform::IDENTITY };
    }
    let old_name =
        |bone: Bone| bone.name().replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal");
    let bones: Vec<Value> = nodes.iter().map(|(bone, node)| json!({"bone": old_name(bone), "node": node})).collect();
    let mut glb = Glb::skeleton(&model);
    let first_person =
        json!({"firstPersonBone": nodes[Bone::Head], "firstPersonBoneOffset": {"x": 0, "y": 0.05, "z": 0.11}});
    glb.json["extensions"]["VRM"] = json!({"humanoid": {"humanBones": bones}, "firstPerson": first_person});
    glb
}

#[test]
fn vrm_0_and_vrm_1_copies_agree_within_a_degree() {
    let [old, new] = [0, 1].map(|version| parse_avatar("", &vrm(version).bytes()).unwrap());
    assert_eq!((old.rig.found_by, new.rig.found_by), (FoundBy::VrmMap, FoundBy::VrmMap));
    assert_eq!(old.rig.nodes, new.rig.nodes);
    assert_is_the_body(&new, "VRM 1.0");
    for (bone, joint) in t_pose(&old).iter() {
        assert!(
            degrees_between(joint.unwrap().rotation * axes(bone), t_pose(&new)[bone].unwrap().rotation) < 1.0,
            "{bone:?}"
        );
        assert!(old.rig.proportions.offsets_m[bone].distance(new.rig.proportions.offsets_m[bone]) < 0.001, "{bone:?}");
    }
    for avatar in [&old, &new] {
        assert!(avatar.rig.proportions.eyes_from_head_m.distance(vec3(0.0, 0.05, -0.11)) < 0.001);
    }
    assert_eq!(new.model.licence, [("authors".into(), "A, B".into()), ("allowRedistribution".into(), "no".into())]);
}

#[test]
fn a_control_rig_is_mended_and_its_clips_move_it_as_before() {
    let mut model = build(&FAMILIES[2], &a_pose(), Transform::IDENTITY);
    let node = model.node_named("DEF-spine.001").unwrap();
    let rest = model.nodes[node].local.rotation;
    let keys = Keys::Rotation(vec![rest, rest * Quat::from_rotation_x(0.8)]);
    let channels = vec![Channel { node, interpolation: Interpolation::Linear, times_s: vec![0.0, 1.0], keys }];
    model.clips.push(RawClip { duration_s: 1.0, channels, ..RawClip::default() });
    let avatar = avatar(model.clone());

    let parent_of = |name| avatar.model.nodes[avatar.model.node_named(name).unwrap()].parent;
    assert_eq!(parent_of("DEF-thigh.L"), avatar.rig.nodes[Bone::Hips]);
    assert_eq!(parent_of("DEF-shoulder.R"), avatar.rig.nodes[Bone::UpperChest]);
    let position = |model: &Model, name: &str| {
        let mut locals = model.rest_locals();
        model.clips[0].sample(0.57, &mut locals);
        model.model_from_nodes(&locals)[model.node_named(name).unwrap()].translation
    };
    for node in &model.nodes {
        assert!(position(&model, &node.name).distance(position(&avatar.model, &node.name)) < 0.001, "{}", node.name);
    }
    let joint_names =
        |model: &Model| model.skins[0].joints.iter().map(|&joint| model.nodes[joint].name.clone()).collect::<Vec<_>>();
    assert_eq!(joint_names(&model), joint_names(&avatar.model));
}

#[test]
fn a_clip_reads_as_the_pose_that_it_puts_the_body_in() {
    let pose = PerBone::from_fn(|bone| Quat::from_scaled_axis(vec3(0.3, -0.2, 0.02 * f32::from(bone as u8))));
    let root = placed(Quat::from_rotation_y(PI), 100.0);
    let mut model = build(MIXAMO, &a_pose(), root);
    let channel = |(node, posed): (usize, &Node)| {
        let keys = Keys::Rotation(vec![posed.local.rotation; 2]);
        Channel { node, interpolation: Interpolation::Linear, times_s: vec![0.0, 0.5], keys }
    };
    let channels = build(MIXAMO, &pose, root).nodes.iter().enumerate().map(channel).collect();
    model.clips.push(RawClip { duration_s: 0.5, channels, ..RawClip::default() });
    let avatar = avatar(model);
    let take = avatar.clip_as_take(&avatar.model.clips[0], 30.0);
    assert_eq!(take.frames.len(), 16);
    for (bone, &rotation) in take.frames[7].pose.local.iter() {
        assert!(degrees_between(rotation, pose[bone]) < 0.2, "{bone:?}");
    }
}

#[test]
fn what_is_not_a_humanoid_is_refused_with_what_it_lacks() {
    let mut snake = plain();
    snake.skins.clear();
    snake.nodes.truncate(11);
    assert_refused(Avatar::from_model("", snake), &["not a humanoid", "rightUpperArm", "leftFoot"]);

    let all_fours = PerBone::from_fn(|bone| match bone {
        Bone::Hips => Quat::from_rotation_x(-FRAC_PI_2),
        Bone::LeftUpperLeg | Bone::RightUpperLeg => Quat::from_rotation_x(FRAC_PI_2),
        Bone::LeftUpperArm | Bone::RightUpperArm => Quat::from_rotation_y(FRAC_PI_2 * bone.side().unwrap().sign()),
        _ => Quat::IDENTITY,
    });
    assert_refused(
        Avatar::from_model("", build(MIXAMO, &all_fours, Transform::IDENTITY)),
        &["all fours", "upright spine"],
    );
}

#[test]
fn a_file_beside_the_avatar_overrides_what_was_found() {
    let folder = tempfile::tempdir().unwrap();
    let (path, overrides) = (folder.path().join("hérø one.vrm"), folder.path().join("hérø one.bones.json"));
    std::fs::write(&path, Glb::skeleton(&plain()).bytes()).unwrap();
    let read = |json: &str| {
        let utf16 = format!("\u{feff}{json}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        std::fs::write(&overrides, utf16).unwrap();
        read_avatar(&path)
    };
    let avatar = read(r#"{"bones": {"Chest": "mixamorig1:spine2", "neck": null}, "eye_height_m": 1.2}"#).unwrap();
    let nodes = &avatar.rig.nodes;
    assert_eq!(nodes[Bone::Chest], avatar.model.node_named("mixamorig1:Spine2"));
    assert_eq!((nodes[Bone::UpperChest], nodes[Bone::Neck], avatar.name.as_str()), (None, None, "hérø one"));
    assert!((avatar.rig.proportions.eye_height_m() - 1.2).abs() < 1e-4);

    assert_refused(read(r#"{"bone": {}}"#), &["one.bones.json", "`bone`", "`bones`"]);
    assert_refused(read(r#"{"bones": {"leftHnad": null}}"#), &["one.bones.json", "leftHnad", "\"leftHand\""]);
    assert_refused(read(r#"{"bones": {"head": "mixamorig1:Hed"}}"#), &["bones.head", "\"mixamorig1:Head\""]);
    assert_refused(read(r#"{"bones": {"leftHand": "Armature"}}"#), &["Armature", "leftHand"]);
    assert_refused(read(r#"{"bones": {"leftHand": null}}"#), &["leftHand"]);
    assert_refused(read(r#"{"bones": {"leftHand": "LeftHand"}}"#), &["did you mean \"mixamorig1:LeftHand\""]);
    assert_refused(read(r#"{"bones": {"leftHand": "mixamorig1:RightHand"}}"#), &["no rightHand", "the leftHand"]);

    std::fs::write(folder.path().join("hérø one.vrm.bones.json"), r#"{"eye_height_m": 1.1}"#).unwrap();
    assert!((read("{}").unwrap().rig.proportions.eye_height_m() - 1.1).abs() < 1e-4);
}

#[test]
fn mending_never_hangs_a_node_from_its_own_child() {
    // The hand is a loose mesh on a twist joint, which also carries the forearm that the hand must hang from.
    let mut model = build(&FAMILIES[5], &PerBone::default(), Transform::IDENTITY);
    let mut bones = avatar(model.clone()).rig.nodes;
    let (parent, local) =
        (model.node_named("lShldrTwist"), Transform { translation: Vec3::X * 0.4, ..Transform::IDENTITY });
    bones[Bone::LeftHand] = Some(model.nodes.len());
    model.nodes.push(Node { parent, local, mesh: Some(0), ..Node::default() });
    model.vrm = Some(Vrm { bones, ..Vrm::default() });
    let avatar = avatar(model);
    let hand = avatar.rig.nodes[Bone::LeftHand].unwrap();
    assert_eq!(avatar.model.nodes[hand].parent, avatar.rig.nodes[Bone::LeftLowerArm]);
}

#[test]
fn mending_never_hangs_a_spacer_from_its_own_child() {
    // With no surface, the spacer that carries both the forearm and the hand looks like a palm.
    let mut model = parse_model(&Glb::skeleton(&build(&FAMILIES[5], &a_pose(), Transform::IDENTITY)).bytes()).unwrap();
    let [spacer, forearm, hand] = ["lShldrTwist", "lForearmBend", "lHand"].map(|name| model.node_named(name).unwrap());
    let placed = model.model_from_nodes(&model.rest_locals());
    model.nodes[spacer].name = "__lForearmBend".into();
    model.nodes[hand].parent = Some(spacer);
    model.nodes[hand].local = Transform::from_affine(placed[spacer].inverse() * placed[hand]);
    let mended = avatar(model).model;
    assert_eq!(mended.nodes[mended.node_named("lHand").unwrap()].parent, Some(forearm));

    // Nor can a map ask for it.
    let mut bones = avatar(plain()).rig.nodes;
    let mut model = plain();
    model.nodes[0].name = "__mixamorig1:Hips".into();
    bones[Bone::Spine] = Some(0);
    model.vrm = Some(Vrm { bones, ..Vrm::default() });
    assert_eq!(avatar(model).rig.nodes[Bone::Spine], None);
}

fn unevenly_scaled() -> (Model, usize) {
    let model = build(MIXAMO, &a_pose(), Transform { scale: vec3(1.0, 1.0, 1.3), ..Transform::IDENTITY });
    let head = model.node_named("mixamorig1:Head").unwrap();
    (model, head)
}

#[test]
fn a_viewpoint_under_uneven_scale_stays_where_it_was() {
    let (mut model, head) = unevenly_scaled();
    model.vrm = Some(Vrm { viewpoint: Some(vec3(0.0, 0.05, -0.11)), ..Vrm::default() });
    let viewpoint = |model: &Model| {
        let in_head = model.vrm.as_ref().unwrap().viewpoint.unwrap();
        model.model_from_nodes(&model.rest_locals())[head].transform_point3(in_head)
    };
    let (before, after) = (viewpoint(&model), viewpoint(&avatar(model).model));
    assert!(before.distance(after) < 1e-4, "{before} became {after}");
}

#[test]
fn a_morphed_surface_under_uneven_scale_faces_as_it_did() {
    let (mut model, head) = unevenly_scaled();
    let (vertices, positions, normals) = (vec![0], vec![Vec3::X], vec![vec3(0.0, 0.6, -0.5)]);
    let part = Primitive {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y],
        normals: vec![Vec3::Z; 3],
        indices: vec![0, 1, 2],
        morphs: vec![MorphOffsets { vertices, positions, normals, ..MorphOffsets::default() }],
        ..Primitive::default()
    };
    model.meshes.push(Mesh { primitives: vec![part], morphs: vec![Morph::default()], ..Mesh::default() });
    model.nodes.push(Node { name: "visor".into(), parent: Some(head), mesh: Some(1), ..Node::default() });
    let facing = |model: &Model| {
        let visor = model.node_named("visor").unwrap();
        let part = &model.meshes[model.nodes[visor].mesh.unwrap()].primitives[0];
        let of_normals = model.model_from_nodes(&model.rest_locals())[visor].matrix3.inverse().transpose();
        (of_normals * (part.normals[0] + part.morphs[0].normals[0])).normalize()
    };
    let (before, after) = (facing(&model), facing(&avatar(model).model));
    assert!(before.distance(after) < 1e-4, "{before} became {after}");
}

#[test]
fn uneven_scale_cannot_multiply_a_shared_mesh() {
    let (mut model, head) = unevenly_scaled();
    model.meshes.push(Mesh { name: "x".repeat(1 << 20), ..Mesh::default() });
    model.nodes.extend(vec![Node { parent: Some(head), mesh: Some(1), ..Node::default() }; 100]);
    assert_refused(Avatar::from_model("", model), &["uneven scale", "limit"]);
}
