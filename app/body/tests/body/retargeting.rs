//! A performer's pose on avatars of other shapes and sizes.

use std::sync::LazyLock;

use echoform_anim::{AvatarPose, Retarget};
use echoform_assets::{Avatar, BodyPose, Bone, Joints, Model, Node, Proportions, Side, Take, TakeFrame, Transform};
use echoform_body::{Tracking, fit_live};
use glam::{Affine3A, Quat, Vec3};

use crate::player::*;

static AVERAGE: LazyLock<Proportions> = LazyLock::new(Proportions::default);

/// A skeleton that faces +Z, with bones whose axes lie every which way, less those `missing`.
fn avatar(body: &Proportions, missing: &[Bone], twist_bones: bool) -> Avatar {
    let (mut nodes, mut placed) = (Vec::<Node>::new(), Vec::<Affine3A>::new());
    let mut add = |name: &str, parent: Option<Bone>, position: Vec3| {
        let parent = parent.and_then(|bone| nodes.iter().position(|node| node.name == bone.name()));
        let axes = Quat::from_scaled_axis(Vec3::new(1.0, 0.3 * nodes.len() as f32, -0.5));
        placed.push(Affine3A::from_rotation_translation(axes, position * Vec3::new(-1.0, 1.0, -1.0)));
        let local = parent.map_or(Affine3A::IDENTITY, |parent| placed[parent].inverse()) * placed[nodes.len()];
        let (_, rotation, translation) = local.to_scale_rotation_translation();
        nodes.push(Node {
            name: name.into(),
            parent,
            local: Transform { translation, rotation, scale: Vec3::ONE },
            ..Node::default()
        });
    };
    for bone in Bone::ALL.into_iter().filter(|bone| !missing.contains(bone)) {
        let parent = std::iter::successors(bone.parent(), |bone| bone.parent()).find(|bone| !missing.contains(bone));
        add(bone.name(), parent, body.rest_position_m(bone));
    }
    for (name, bone, end) in
        [("forearmTwist", Bone::RightLowerArm, Bone::RightHand), ("armTwist", Bone::RightUpperArm, Bone::RightLowerArm)]
    {
        if twist_bones {
            add(name, Some(bone), body.rest_position_m(bone).lerp(body.rest_position_m(end), 0.6));
        }
    }
    Avatar::from_model("test".to_owned(), Model { nodes, ..Model::default() }).unwrap()
}

/// Long in the leg, short in the arm and wide in the shoulder, from half a metre to three metres tall.
fn odd_avatars() -> Vec<Avatar> {
    let mut body = AVERAGE.with_arms_scaled(0.8);
    for side in Side::BOTH {
        body.offsets_m[Bone::LeftLowerLeg.on(side)].y -= 0.1;
        body.offsets_m[Bone::LeftUpperArm.on(side)].x *= 1.15;
    }
    body.offsets_m[Bone::Hips].y += 0.1;
    let bare = [Bone::Neck, Bone::UpperChest, Bone::LeftShoulder, Bone::RightShoulder];
    [(0.28, &[][..]), (1.0, &bare), (1.6, &[])]
        .map(|(scale, missing)| avatar(&body.scaled(scale), missing, false))
        .into()
}

fn nodes(retarget: &Retarget, pose: &AvatarPose) -> Vec<Affine3A> {
    let mut nodes = vec![Affine3A::IDENTITY; retarget.node_count()];
    retarget.stage_from_nodes(pose, &mut nodes);
    nodes
}

fn lowest_toes_m(joints: &Joints) -> f32 {
    joints[Bone::LeftToes].position.y.min(joints[Bone::RightToes].position.y)
}

#[test]
fn live_eyes_and_wrists_are_the_players_and_the_feet_are_on_the_floor() {
    for avatar in odd_avatars() {
        let (retarget, mut player) = (Retarget::new(&avatar), Player::default());
        for step in 0..360 {
            let whole = tracked_dance(step as f32 * DT_S);
            let performer = player.step(&Tracking::three_point(0.0, whole.head.unwrap(), whole.wrists));
            let pose = fit_live(&retarget, &player.state.shown.pose, &player.state.proportions);
            let (joints, nodes) = (retarget.joints(&pose), nodes(&retarget, &pose));
            let eyes_m = joints[Bone::Head].transform_point(retarget.proportions().eyes_from_head_m * pose.scale);
            assert_below(eyes_m.distance(whole.head.unwrap().position), 0.001, "the eyes");
            for side in Side::BOTH {
                let wrist_m = Vec3::from(nodes[avatar.rig.nodes[Bone::LeftHand.on(side)].unwrap()].translation);
                assert_below(wrist_m.distance(whole.wrists[side as usize].unwrap().position), 0.01, "a wrist");
            }
            let sole_m = lowest_toes_m(&joints) - retarget.proportions().rest_position_m(Bone::LeftToes).y * pose.scale;
            assert_below((sole_m - (lowest_toes_m(&performer) - 0.02)).abs(), 0.01, "the sole");
        }
    }
}

#[test]
fn a_planted_foot_stays_planted_on_any_avatar() {
    for avatar in odd_avatars() {
        let (retarget, mut player, mut first) = (Retarget::new(&avatar), Player::default(), None);
        for step in 0..240 {
            let time_s = step as f32 * DT_S;
            player.step(&ready().transformed(at(0.06 * (time_s * 3.0).sin(), -0.15 * time_s.sin().powi(2), 0.0)));
            let joints = retarget.joints(&fit_live(&retarget, &player.state.shown.pose, &player.state.proportions));
            let toes_m = joints[Bone::LeftToes].position;
            assert_below(toes_m.distance(*first.get_or_insert(toes_m)), 0.01, "slide");
        }
    }
}

#[test]
fn an_exported_clip_keeps_the_limbs_directions_and_the_feet_on_the_floor() {
    let frames = (0..30).map(|frame| TakeFrame { pose: dance(frame as f32 / 10.0), ..TakeFrame::default() }).collect();
    let mut take = Take { fps: 10.0, proportions: *AVERAGE, frames, ..Take::default() };
    for frame in &mut take.frames {
        frame.pose.hips_m.y += 0.02 - lowest_toes_m(&frame.pose.joints(&AVERAGE));
    }
    for avatar in odd_avatars() {
        let (clip, mut locals) = (Retarget::new(&avatar).clip(&take), avatar.model.rest_locals());
        for (index, frame) in take.frames.iter().enumerate() {
            clip.sample(index as f32 / 10.0, &mut locals);
            let (placed, wanted) = (avatar.model.model_from_nodes(&locals), frame.pose.joints(&AVERAGE));
            let at = |bone: Bone| {
                avatar.rig.body_from_model.transform_point3(placed[avatar.rig.nodes[bone].unwrap()].translation.into())
            };
            for end in [Bone::LeftLowerArm, Bone::RightHand, Bone::LeftFoot, Bone::RightLowerLeg, Bone::LeftIndexDistal]
            {
                let start = end.parent().unwrap();
                let error_rad = (at(end) - at(start)).angle_between(wanted[end].position - wanted[start].position);
                assert_below(error_rad.to_degrees(), 1.0, end.name());
            }
            let height_m = avatar.rig.proportions.eye_height_m();
            let sole_m = at(Bone::LeftToes).y.min(at(Bone::RightToes).y)
                - avatar.rig.proportions.rest_position_m(Bone::LeftToes).y;
            assert_below(sole_m.abs() / height_m, 0.005, "the sole");
        }
    }
}

#[test]
fn twist_is_spread_and_continuous_through_170_degrees_each_way() {
    // The node, the bone that twists, and the share of the twist that the node shows.
    let cases = [(false, "rightLowerArm", Bone::RightHand, 0.5), (true, "rightLowerArm", Bone::RightHand, 0.0)];
    let twisted = [(true, "forearmTwist", Bone::RightHand, 0.6), (true, "armTwist", Bone::RightUpperArm, 0.6)];
    for (twist_bones, name, bone, share) in cases.into_iter().chain(twisted) {
        let avatar = avatar(&AVERAGE, &[], twist_bones);
        let (retarget, node) = (Retarget::new(&avatar), avatar.model.node_named(name).unwrap());
        let rotation = |twist_rad: f32| {
            let mut pose = BodyPose::rest(&AVERAGE);
            pose.local[bone] = -Quat::from_rotation_x(twist_rad);
            nodes(&retarget, &pose.into())[node].to_scale_rotation_translation().1
        };
        for twist_rad in (-34..=34).map(|step| (5.0 * step as f32).to_radians()) {
            let wanted = Quat::from_rotation_x(share * twist_rad) * rotation(0.0);
            assert_below(rotation(twist_rad).angle_between(wanted), 0.01, name);
        }
    }
}
