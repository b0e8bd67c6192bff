//! Faces, constraints and springs.

use std::sync::LazyLock;

use echoform_anim::{AvatarPose, Keyer, Moment, Puppet, Puppetry, Rigid};
use echoform_assets::*;
use glam::{Affine2, Quat, Vec2, Vec3, Vec4, vec2, vec3};

static DOLL: LazyLock<Avatar> = LazyLock::new(builtin::doll);

fn puppet(avatar: &Avatar) -> Puppet {
    Puppet::new(Puppetry::new(avatar).into())
}

fn node(name: &str) -> usize {
    DOLL.model.node_named(name).unwrap()
}

fn standing() -> BodyPose {
    BodyPose::rest(&DOLL.rig.proportions)
}

/// Steps from side to side and shakes its head.
fn swaying(time_s: f32) -> BodyPose {
    let mut pose = standing();
    pose.hips_m.x = 0.2 * (1.0 - (5.0 * time_s).cos());
    pose.local[Bone::Head] = Quat::from_rotation_y(0.4 * (1.0 - (7.0 * time_s).cos()));
    pose
}

fn frame(hz: f32) -> Moment {
    Moment { dt_s: 1.0 / hz, swings: true, ..Moment::default() }
}

/// The end of the plume, in the head's space.
fn tip_m(puppet: &Puppet) -> Vec3 {
    let nodes = puppet.stage_from_nodes();
    nodes[Bone::Head as usize].inverse().transform_point3(nodes[node("plume6")].translation.into())
}

fn settled(avatar: &Avatar, pose: BodyPose) -> Puppet {
    let mut puppet = puppet(avatar);
    (0..300).for_each(|_| puppet.update(&pose.into(), &Face::REST, frame(60.0)));
    puppet
}

/// The doll with more nodes, each named and on a parent.
fn with_nodes(nodes: &[(&str, usize, Transform)]) -> (Avatar, usize) {
    let mut avatar = DOLL.clone();
    for &(name, parent, local) in nodes {
        avatar.model.nodes.push(Node { name: name.into(), parent: Some(parent), local, ..Node::default() });
        avatar.rig.t_pose.push(local);
    }
    (avatar, DOLL.model.nodes.len())
}

fn face_of(presets: &[(Preset, f32)]) -> Face {
    let mut face = Face::REST;
    presets.iter().for_each(|&(preset, weight)| face.set_preset(preset, weight));
    face
}

/// The doll with no names on its morph targets, and an expression on each of the first few.
fn with_expressions(expressions: Vec<Expression>) -> Avatar {
    let mut avatar = DOLL.clone();
    avatar.model.meshes[1].morphs.iter_mut().for_each(|morph| morph.name.clear());
    let bound = |(morph, it)| Expression { morphs: vec![MorphBind { node: node("face"), morph, weight: 1.0 }], ..it };
    avatar.model.expressions = expressions.into_iter().enumerate().map(bound).collect();
    avatar
}

fn named(name: &str) -> Expression {
    Expression { name: name.into(), ..Expression::default() }
}

fn weights<const N: usize>(avatar: &Avatar, face: &Face) -> [f32; N] {
    let mut puppet = puppet(avatar);
    puppet.update(&standing().into(), face, Moment::default());
    std::array::from_fn(|morph| (puppet.morph_weights(node("face"))[morph] * 1000.0).round() / 1000.0)
}

#[test]
fn overrides_weaken_or_block_their_group_and_binary_expressions_are_all_or_nothing() {
    let avatar = with_expressions(vec![
        Expression { over_blink: Override::Blend, over_mouth: Override::Block, ..named("happy") },
        Expression { over_blink: Override::Block, ..named("blink") },
        named("aa"),
        Expression { is_binary: true, ..named("blinkLeft") },
    ]);
    let shown = |presets: &[_]| weights::<4>(&avatar, &face_of(presets));
    assert_eq!(shown(&[(Preset::Blink, 0.8), (Preset::Aa, 0.5), (Preset::BlinkLeft, 0.6)]), [0.0, 0.8, 0.5, 1.0]);
    assert_eq!(shown(&[(Preset::BlinkLeft, 0.4)]), [0.0; 4]);
    let all = [(Preset::Happy, 0.25), (Preset::Blink, 0.8), (Preset::Aa, 0.5), (Preset::BlinkLeft, 1.0)];
    assert_eq!(shown(&all), [0.25, 0.6, 0.0, 0.0]);
}

#[test]
fn a_shape_drives_itself_or_else_a_preset_but_never_both() {
    let mut face = Face::REST;
    face.set_shape(FaceShape::JawOpen, 0.5);
    assert_eq!(weights(&with_expressions(vec![named("aa"), named("JawOpen")]), &face), [0.0, 0.5]);
    assert_eq!(weights(&with_expressions(vec![named("aa")]), &face), [0.5, 0.0]);
}

#[test]
fn an_expression_moves_colours_and_textures_from_where_they_rest() {
    let colors = vec![ColorBind { material: 0, color: MaterialColor::Base, target: Vec4::ZERO }];
    let textures = vec![TextureBind { material: 0, scale: vec2(0.5, -1.0), offset: vec2(0.75, 1.0) }];
    let mut avatar = with_expressions(vec![Expression { colors, textures, ..named("sad") }]);
    let rest = Affine2::from_scale_angle_translation(vec2(0.5, -1.0), 0.0, vec2(0.25, 1.0));
    avatar.model.materials[0].uv_transform = rest;
    let mut puppet = puppet(&avatar);
    puppet.update(&standing().into(), &face_of(&[(Preset::Sad, 0.5)]), Moment::default());
    assert!(puppet.looks()[0].base_color.abs_diff_eq(Vec4::splat(0.5), 1e-4));
    assert!(puppet.looks()[0].uv.abs_diff_eq(Affine2::from_translation(vec2(0.25, 0.0)), 1e-4));
    puppet.update(&standing().into(), &Face::REST, Moment::default());
    assert_eq!(puppet.looks()[0].uv, Affine2::IDENTITY);
}

#[test]
fn a_clip_sets_morph_weights_until_the_next_update() {
    let count = DOLL.model.morphs(node("face")).len();
    let (times_s, weights) = (vec![0.0, 1.0], [vec![0.0; count], vec![1.0; count]].concat());
    let channel = MorphChannel { node: node("face"), interpolation: Interpolation::Linear, times_s, weights };
    let mut puppet = settled(&DOLL, standing());
    puppet.play_morphs(&RawClip { morph_channels: vec![channel], ..RawClip::default() }, 0.25);
    assert_eq!(puppet.morph_weights(node("face")), vec![0.25; count]);
    puppet.update(&standing().into(), &Face::REST, frame(60.0));
    assert_eq!(puppet.morph_weights(node("face")), vec![0.0; count]);
}

#[test]
fn eyes_turn_by_their_maps_whatever_their_nodes_axes() {
    let tilted = Transform { rotation: Quat::from_rotation_z(1.0) * Quat::from_rotation_x(2.0), ..Transform::IDENTITY };
    let (mut avatar, left) = with_nodes(&[("l", Bone::Head as usize, tilted), ("r", Bone::Head as usize, tilted)]);
    let [inner, outer, down, up] = [0.1, 0.2, 0.3, 0.4].map(|output| GazeMap { limit_rad: 0.5, output });
    let look_at = Some(LookAt { inner, outer, down, up, ..LookAt::default() });
    avatar.model.vrm = Some(Vrm { eyes: [Some(left), Some(left + 1)], look_at, ..Vrm::default() });
    let mut puppet = puppet(&avatar);
    let mut looking = |gaze_rad: Vec2, eye: usize| {
        puppet.update(&standing().into(), &Face { gaze_rad, ..Face::REST }, Moment::default());
        puppet.stage_from_nodes()[eye].transform_vector3(tilted.rotation.conjugate() * Vec3::NEG_Z)
    };
    assert!((looking(vec2(1.0, 0.0), left).x + 0.2_f32.sin()).abs() < 1e-5);
    assert!((looking(vec2(0.25, 0.0), left + 1).x + 0.05_f32.sin()).abs() < 1e-5);
    assert!((looking(vec2(0.0, 1.0), left).y + 0.3_f32.sin()).abs() < 1e-5);
    assert!((looking(vec2(0.0, -1.0), left).y - 0.4_f32.sin()).abs() < 1e-5);
}

#[test]
fn constraints_follow_their_sources_in_any_order() {
    let (head, hand) = (Bone::Head as usize, Bone::LeftHand as usize);
    let (mut avatar, first) = with_nodes(&[("", Bone::Hips as usize, Transform::IDENTITY); 4]);
    let follows = |node, source, kind, weight| Constraint { node, source, kind, weight };
    avatar.model.constraints = vec![
        follows(first, first + 1, ConstraintKind::Rotation, 1.0),
        follows(first + 1, head, ConstraintKind::Rotation, 0.5),
        follows(first + 2, hand, ConstraintKind::Roll(Vec3::X), 1.0),
        follows(first + 3, hand, ConstraintKind::Aim(Vec3::Z), 1.0),
    ];
    let mut pose = standing();
    pose.local[Bone::Head] = Quat::from_rotation_y(0.8);
    // The forearm's twist bone spares the forearm itself from rolling.
    pose.local[Bone::LeftHand] = Quat::from_rotation_z(0.5) * Quat::from_rotation_x(0.6);
    let puppet = settled(&avatar, pose);
    let nodes = puppet.stage_from_nodes();
    let rotation = |node: usize| nodes[node].to_scale_rotation_translation().1;
    assert!(rotation(first).abs_diff_eq(Quat::from_rotation_y(0.4), 1e-4));
    assert!(rotation(first + 2).abs_diff_eq(Quat::from_rotation_x(0.6), 1e-4));
    assert!(
        nodes[first + 3].z_axis.distance((nodes[hand].translation - nodes[first + 3].translation).normalize()) < 1e-4
    );
}

#[test]
fn a_constraint_follows_one_that_follows_a_spring() {
    let (mut avatar, first) = with_nodes(&[("", Bone::Hips as usize, Transform::IDENTITY); 2]);
    let follows = |node, source| Constraint { node, source, kind: ConstraintKind::Rotation, weight: 1.0 };
    avatar.model.constraints =
        vec![follows(first, first + 1), follows(first + 1, avatar.model.springs[0].joints[2].node)];
    let mut puppet = puppet(&avatar);
    let mut most_rad = 0.0_f32;
    for at in 0..60 {
        puppet.update(&swaying(at as f32 / 60.0).into(), &Face::REST, frame(60.0));
        let [outer, inner] =
            [first, first + 1].map(|node| puppet.stage_from_nodes()[node].to_scale_rotation_translation().1);
        assert!(outer.abs_diff_eq(inner, 1e-3), "frame {at}");
        most_rad = most_rad.max(inner.angle_between(Quat::IDENTITY));
    }
    assert!(most_rad > 0.02, "the spring hardly swings: {most_rad}");
}

/// The plume's tip, six times a second, on a display of some rate.
fn swing_m(hz: usize, scale: f32) -> Vec<Vec3> {
    let mut puppet = puppet(&DOLL);
    let tips = (0..=2 * hz).map(|at| {
        let mut body = swaying(at as f32 / hz as f32);
        body.hips_m *= scale;
        puppet.update(&AvatarPose { body, scale, arm_scale: 1.0 }, &Face::REST, frame(hz as f32));
        tip_m(&puppet)
    });
    tips.collect::<Vec<_>>().into_iter().step_by(hz / 6).collect()
}

#[test]
fn springs_swing_alike_on_every_display_and_at_every_size() {
    let wanted_m = swing_m(60, 1.0);
    assert!(wanted_m.iter().any(|tip_m| tip_m.x.abs() > 0.05), "it hardly swings: {wanted_m:?}");
    for (hz, scale) in [(72, 1.0), (90, 1.0), (120, 1.0), (144, 1.0), (60, 0.3), (60, 4.0)] {
        let worst_m = swing_m(hz, scale).iter().zip(&wanted_m).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        assert!(worst_m < 0.002, "{worst_m} m apart at {hz} Hz and {scale} times the size");
    }
}

#[test]
fn a_snap_turn_a_teleport_or_a_cut_leaves_the_hair_as_it_hung_and_a_walk_does_not() {
    let disturbance_m = |world_from_stage: Rigid, was_cut: bool| {
        let mut puppet = settled(&DOLL, standing());
        let before_m = tip_m(&puppet);
        let moved = (0..30).map(|at| {
            let moment = Moment { world_from_stage, was_cut: was_cut && at == 0, ..frame(72.0) };
            puppet.update(&standing().into(), &Face::REST, moment);
            tip_m(&puppet).distance(before_m)
        });
        moved.fold(0.0, f32::max)
    };
    let shifted = |x_m| Rigid::new(Vec3::X * x_m, Quat::IDENTITY);
    assert!(disturbance_m(Rigid::new(Vec3::ZERO, Quat::from_rotation_y(15_f32.to_radians())), false) < 1e-4);
    assert!(disturbance_m(shifted(3.0), false) < 1e-4);
    assert!(disturbance_m(shifted(0.1), true) < 1e-4);
    assert!(disturbance_m(shifted(0.1), false) > 0.05);
}

#[test]
fn a_spring_does_not_feel_its_centre_move() {
    let mut avatar = DOLL.clone();
    avatar.model.springs[0].center = Some(Bone::Hips as usize);
    let mut puppet = settled(&avatar, standing());
    let before_m = tip_m(&puppet);
    for at in 0..20 {
        let pose = BodyPose { local: standing().local, ..swaying(at as f32 / 60.0) };
        puppet.update(&pose.into(), &Face::REST, frame(60.0));
    }
    assert!(tip_m(&puppet).distance(before_m) < 1e-4);
}

#[test]
fn upside_down_the_hair_hangs_the_other_way() {
    let mut pose = standing();
    pose.local[Bone::Hips] = Quat::from_rotation_x(2.8);
    assert!(tip_m(&settled(&DOLL, pose)).distance(tip_m(&settled(&DOLL, standing()))) > 0.05);
}

#[test]
fn each_kind_of_collider_holds_the_hair_on_its_side() {
    let free_m = tip_m(&settled(&DOLL, standing()));
    let near_m = free_m + vec3(0.0, 0.0, -0.01);
    let cases = [
        ColliderShape::Capsule { ends: [near_m - Vec3::X, near_m + Vec3::X], radius: 0.04, keeps_inside: false },
        ColliderShape::Capsule { ends: [free_m + Vec3::Z * 10.03; 2], radius: 10.0, keeps_inside: true },
        ColliderShape::Plane { point: free_m + Vec3::Z * 0.03, normal: Vec3::Z },
    ];
    for shape in cases {
        let mut avatar = DOLL.clone();
        avatar.model.colliders[1] = Collider { node: Bone::Head as usize, shape };
        assert!(tip_m(&settled(&avatar, standing())).z > free_m.z + 0.02, "{shape:?}");
    }
}

#[test]
fn springs_recover_from_a_pose_that_is_not_a_number() {
    let mut puppet = settled(&DOLL, standing());
    let before_m = tip_m(&puppet);
    puppet.update(&BodyPose { hips_m: Vec3::NAN, ..standing() }.into(), &Face::REST, frame(60.0));
    (0..60).for_each(|_| puppet.update(&standing().into(), &Face::REST, frame(60.0)));
    assert!(tip_m(&puppet).distance(before_m) < 1e-3);
}

#[test]
fn only_a_bake_keys_the_springs_and_its_keys_rebuild_what_is_shown() {
    let (mut plain, mut baked) = (Keyer::new(&DOLL, 120.0, false), Keyer::new(&DOLL, 120.0, true));
    let mut shown = settled(&DOLL, swaying(0.0));
    for pose in (0..60).map(|at| swaying(at as f32 / 120.0)) {
        shown.update(&pose.into(), &Face::REST, frame(if pose == swaying(0.0) { 60.0 } else { 120.0 }));
        let rebuilt = DOLL.model.model_from_nodes(&baked.key(&pose, &Face::REST).locals);
        let tip = node("plume6");
        assert!(rebuilt[tip].translation.distance(shown.stage_from_nodes()[tip].translation) < 1e-3);
        assert_eq!(plain.key(&pose, &Face::REST).locals[node("plume3")], DOLL.model.nodes[node("plume3")].local);
    }
}

#[test]
fn a_frame_allocates_nothing() {
    let (mut puppet, mut keyer) = (puppet(&DOLL), Keyer::new(&DOLL, 72.0, true));
    let allocations = allocation_counter::measure(|| {
        for at in 0..100 {
            let (pose, face) = (swaying(at as f32 / 72.0), face_of(&[(Preset::Happy, at as f32 / 100.0)]));
            puppet.update(&pose.into(), &face, Moment { was_cut: at % 30 == 0, ..frame(72.0) });
            keyer.key(&pose, &face);
        }
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn too_many_springs_for_a_quest_are_reported() {
    assert_eq!(Puppetry::new(&DOLL).quest_warnings(), [""; 0]);
    let strand = ("", Bone::Head as usize, Transform { translation: Vec3::Z, ..Transform::IDENTITY });
    let (mut avatar, first) = with_nodes(&[strand; 500]);
    avatar.model.springs[0].joints =
        (first..first + 500).map(|node| SpringJoint { node, ..Default::default() }).collect();
    assert!(Puppetry::new(&avatar).quest_warnings()[0].contains("500 spring joints"));
}
