use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use serde_json::Value;

use super::*;
use crate::take::testing::{dance, performed};
use crate::{Avatar, Bone, Face, FaceShape, Preset, RawClip, Take, builtin};

fn bvh_text(take: &Take, units: Units) -> String {
    let mut text = Vec::new();
    bvh(take, units, &mut text, &mut |_| Ok(())).unwrap();
    String::from_utf8(text).unwrap()
}

fn bvh_rows(text: &str) -> Vec<Vec<f32>> {
    let lines = text.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(1);
    lines.map(|line| line.split(' ').map(|number| number.parse().unwrap()).collect()).collect()
}

/// A GLB's JSON and buffer.
fn split_glb(file: &[u8]) -> (Value, &[u8]) {
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&file[20..20 + length]).unwrap(), &file[28 + length..])
}

/// Two turns of the hips about `axis`, with each quaternion on the side of positive `w`, as a tracker may give them.
fn spin(axis: Vec3) -> Take {
    performed(2.0, |time_s, frame| {
        let turn = Quat::from_axis_angle(axis.normalize(), TAU * time_s);
        frame.pose.local[Bone::Hips] = if turn.w < 0.0 { -turn } else { turn };
    })
}

#[test]
fn bvh_angles_are_continuous_through_two_turns_about_any_axis() {
    for axis in
        [Vec3::X, Vec3::Y, Vec3::Z, Vec3::new(1.0, 0.02, 0.03), Vec3::new(0.1, 1.0, 0.2), Vec3::new(1.0, 2.0, 3.0)]
    {
        let rows = bvh_rows(&bvh_text(&spin(axis), Units::Metres));
        let steps = rows.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).abs()));
        let largest = steps.fold(0.0, f32::max);
        assert!(largest < 10.0, "a step of {largest} degrees in a spin of 3 a frame about {axis}");
    }
    let rows = bvh_rows(&bvh_text(&spin(Vec3::Y), Units::Metres));
    assert!((rows[240][5] - 720.0).abs() < 0.01, "{:?}", &rows[240][..6]);
}

#[test]
fn bvh_is_the_stage_turned_half_round() {
    let take = performed(0.0, |_, frame| frame.pose.hips_m = Vec3::new(1.0, 0.9, -2.0));
    assert_eq!(bvh_rows(&bvh_text(&take, Units::Metres))[0][..3], [-1.0, 0.9, 2.0]);
    let text = bvh_text(&take, Units::Centimetres);
    assert_eq!(bvh_rows(&text)[0][..3], [-100.0, 90.0, 200.0]);
    let hand = text.split("JOINT leftHand").nth(1).unwrap().split_whitespace().skip(2).take(3);
    assert_eq!(hand.collect::<Vec<_>>(), ["25.000000", "0.000000", "0.000000"]);
}

#[test]
fn vrma_quaternions_never_change_side() {
    let file = vrma(&spin(Vec3::Y), "spin").unwrap();
    let (json, buffer) = split_glb(&file);
    let accessor = &json["accessors"][json["animations"][0]["samplers"][1]["output"].as_u64().unwrap() as usize];
    let start = json["bufferViews"][accessor["bufferView"].as_u64().unwrap() as usize]["byteOffset"].as_u64().unwrap();
    let keys: Vec<Quat> = buffer[start as usize..].chunks(16).take(241).map(bytemuck::pod_read_unaligned).collect();
    assert_eq!(accessor["count"], 241);
    assert!(keys.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.99));
    assert!(keys[120].w < -0.99);
}

#[test]
fn awkward_names_stay_names() {
    let name = "a\"b\\c\n}],\u{0}é";
    let mut take = dance(0.1);
    take.add_marker(0.05, name);
    let (json, _) = split_glb(&vrma(&take, name).unwrap());
    assert_eq!(json["animations"][0]["name"], name);
    assert_eq!(json["animations"][0]["extras"]["markers"][0]["name"], name);

    let mut doll = builtin::doll();
    doll.model.nodes[0].name = name.to_owned();
    assert_eq!(split_glb(&glb(&doll, &RawClip::default()).unwrap()).0["nodes"][0]["name"], name);
}

#[test]
fn a_take_with_no_frames_or_a_nan_is_refused() {
    assert!(vrma(&Take::default(), "").is_err());
    let take = performed(1.0, |time_s, frame| frame.pose.hips_m.x = (0.5 - time_s).sqrt());
    assert_eq!(vrma(&take, "").unwrap_err().to_string(), "frame 61: the pose is not a number");
}

/// An avatar's nodes in the T-pose, and how far its skin then reaches along each axis.
fn t_pose(Avatar { model, rig, .. }: &Avatar) -> (Vec<glam::Affine3A>, Vec3) {
    let nodes: Vec<_> = model.model_from_nodes(&rig.t_pose).iter().map(|&node| rig.body_from_model * node).collect();
    let skin = &model.skins[0];
    let skinned = model.meshes[0].primitives.iter().flat_map(|primitive| {
        primitive.positions.iter().zip(&primitive.joints).map(|(&position, joints)| {
            let joint = usize::from(joints[0]);
            (nodes[skin.joints[joint]] * skin.joint_from_bind[joint]).transform_point3(position)
        })
    });
    let reach_m = skinned.fold(Vec3::ZERO, Vec3::max);
    (nodes, reach_m)
}

#[test]
fn a_reshaped_avatar_has_the_performers_joints_and_its_skin_follows() {
    let doll = builtin::doll();
    let wanted = doll.rig.proportions.scaled(0.8).with_arms_scaled(1.2);
    let (nodes, reach_m) = t_pose(&reshaped(&doll, &wanted));
    for bone in Bone::ALL {
        let at_m = Vec3::from(nodes[doll.rig.nodes[bone].unwrap()].translation);
        assert!(at_m.distance(wanted.rest_position_m(bone)) < 1e-5, "{bone:?}");
    }
    let longer_arm_m = (wanted.wrist_span_m() - 0.8 * doll.rig.proportions.wrist_span_m()) / 2.0;
    assert!(reach_m.distance(0.8 * t_pose(&doll).1 + Vec3::X * longer_arm_m) < 0.005, "{reach_m}");
}

#[test]
fn reshaping_passes_over_a_morphing_primitive_that_has_no_weights() {
    let mut doll = builtin::doll();
    let face = doll.model.nodes[doll.model.node_named("face").unwrap()].mesh.unwrap();
    for primitive in &mut doll.model.meshes[face].primitives {
        (primitive.joints, primitive.weights) = Default::default();
    }
    let result = reshaped(&doll, &doll.rig.proportions.scaled(0.8));
    assert_eq!(result.model.meshes[face].primitives[0].positions, doll.model.meshes[face].primitives[0].positions);
}

#[test]
fn a_vrma_keeps_the_parts_of_a_face_that_move_and_no_others() {
    let mut take = dance(0.5);
    take.faces = vec![Face::REST; take.frames.len()];
    let face = &mut take.faces[30];
    face.set_preset(Preset::Happy, 0.75);
    face.set_shape(FaceShape::JawOpen, 0.25);
    face.gaze_rad = glam::vec2(0.3, -0.2);
    let model = crate::parse_model(&vrma(&take, "").unwrap()).unwrap();
    let (vrm, mut locals) = (model.vrm.as_ref().unwrap(), model.rest_locals());
    assert_eq!(vrm.expression_nodes.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["happy", "JawOpen"]);
    model.clips[0].sample(0.25, &mut locals);
    assert_eq!(vrm.face(&locals).weights, take.faces[30].weights);
    assert!(vrm.face(&locals).gaze_rad.distance(take.faces[30].gaze_rad) < 1e-5);
    // The specification's gaze is +Z turned: to the left is +X, and up is +Y.
    let looking = locals[vrm.gaze_node.unwrap()].rotation * Vec3::Z;
    assert!(looking.cmpgt(Vec3::splat(0.1)).all(), "{looking}");
}

#[test]
fn a_glb_holds_named_animations_with_their_weights_and_props() {
    let (doll, folder) = (builtin::doll(), tempfile::tempdir().unwrap());
    let face = doll.model.node_named("face").unwrap();
    let mut glb = Glb::new(&doll, folder.path()).unwrap();
    glb.add_prop("hat", Some(&doll.model)).unwrap();
    for name in ["first", "second"] {
        glb.begin(name, 10.0, &[]).unwrap();
        for frame in 0..=20 {
            let mut keyframe = Keyframe::rest(&doll.model);
            keyframe.weights[face][0] = if name == "second" && frame >= 10 { 1.0 } else { 0.0 };
            keyframe.props = vec![(frame >= 10).then(|| crate::Rigid::new(Vec3::new(1.0, 2.0, 3.0), Quat::IDENTITY))];
            glb.push(&keyframe).unwrap();
        }
    }
    let mut file = Vec::new();
    assert_eq!(glb.finish(&mut file).unwrap(), [""; 0]);
    assert_eq!(split_glb(&file).0["animations"][1]["extras"]["fps"], 10.0);

    let model = crate::parse_model(&file).unwrap();
    let [first, second] = &model.clips[..] else { panic!("{} clips", model.clips.len()) };
    assert_eq!([&first.name, &second.name], ["first", "second"]);
    assert!(first.morph_channels.is_empty());
    let mut faces = model.clip_faces(second).unwrap();
    assert_eq!([0.9, 1.0].map(|time_s| faces(time_s).shape(FaceShape::EyeBlinkLeft)), [0.0, 1.0]);
    assert_eq!(model.triangle_count(), 2 * doll.model.triangle_count());
    let (hat, mut locals) = (model.node_named("hat").unwrap(), model.rest_locals());
    first.sample(0.95, &mut locals);
    assert_eq!(locals[hat].scale, Vec3::ZERO);
    first.sample(1.0, &mut locals);
    assert_eq!(locals[hat].to_affine().transform_point3(Vec3::NEG_Z), Vec3::new(-1.0, 2.0, -2.0));
}

#[test]
fn keys_that_wait_in_a_file_come_out_in_order_and_leave_nothing_behind() {
    let (folder, frames) = (tempfile::tempdir().unwrap(), 24_000);
    let turn = |frame: usize, bone: Bone| Quat::from_rotation_y(frame as f32 * 1e-4 + f32::from(bone as u8) * 0.01);
    let mut vrma = Vrma::new(&Default::default(), "", 128.0, &[], folder.path());
    for frame in 0..frames {
        let pose = crate::BodyPose { hips_m: Vec3::Y, local: crate::PerBone::from_fn(|bone| turn(frame, bone)) };
        vrma.push(&pose, &Face::REST).unwrap();
    }
    let mut file = Vec::new();
    vrma.finish(&mut file).unwrap();
    assert!(file.len() > document::HELD_BYTES);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    let model = crate::parse_model(&file).unwrap();
    let (head, mut locals) = (model.node_named("head").unwrap(), model.rest_locals());
    for frame in (0..frames).step_by(997) {
        model.clips[0].sample(frame as f32 / 128.0, &mut locals);
        assert!(locals[head].rotation.abs_diff_eq(turn(frame, Bone::Head), 1e-6), "frame {frame}");
    }
}

#[test]
fn a_glb_says_what_it_leaves_out() {
    let mut doll = builtin::doll();
    (doll.model.vrm, doll.model.materials[0].toon) = (Some(Default::default()), Some(Default::default()));
    doll.model.clips.push(RawClip::default());
    let warnings = Glb::new(&doll, "".as_ref()).unwrap().finish(&mut Vec::new()).unwrap().join("\n");
    for word in ["animations", "toon", "baked"] {
        assert!(warnings.contains(word), "{word} is not in: {warnings}");
    }
    let mut glb = Glb::new(&doll, "".as_ref()).unwrap();
    glb.begin("still", 60.0, &[]).unwrap();
    glb.push(&Keyframe { is_baked: true, ..Keyframe::rest(&doll.model) }).unwrap();
    assert!(!glb.finish(&mut Vec::new()).unwrap().join("\n").contains("baked"));
}
