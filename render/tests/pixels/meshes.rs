//! Skinning, instancing, materials and looks.

use echoform_assets::{
    AlphaMode, Bone, Channel, Image, Interpolation, Keys, Material, Node, RawClip, Skin, Transform, builtin,
};
use echoform_render::{Camera, Fov, Look};
use glam::{Affine3A, Vec3, Vec4, vec3};

use crate::studio::*;

const BLACK: [u8; 3] = [0; 3];
const GREY: Vec3 = Vec3::splat(0.5);

#[test]
fn linear_half_reads_188_and_only_the_front_shows() {
    let (mut list, grey) = (dark_list(), prop(&square(1.0, unlit(GREY))));
    list.add(&grey, Affine3A::IDENTITY, Look::default());
    list.add(&grey, Affine3A::from_translation(Vec3::X * 1.2) * Affine3A::from_rotation_y(3.1), Look::default());
    let picture = shoot(&list);
    assert!(is_near(picture.at(Vec3::ZERO), [188; 3]), "{:?}", picture.at(Vec3::ZERO));
    assert_eq!(picture.at(Vec3::X * 1.2), BLACK);
}

#[test]
fn edges_have_four_samples() {
    let mut list = dark_list();
    list.add(&prop(&square(2.0, unlit(GREY))), Affine3A::from_rotation_z(0.1), Look::default());
    let picture = shoot(&list);
    // A quarter, a half and three quarters of the light.
    for level in [99, 137, 165] {
        assert!(picture.image.rgba.iter().any(|value| value.abs_diff(level) <= 2), "no pixel is {level}");
    }
}

#[test]
fn skinning_moves_each_vertex_by_its_weights() {
    let mut model = square(1.0, unlit(GREY));
    model.nodes.extend([Node::default(), Node::default()]);
    model.nodes[0].skin = Some(0);
    model.skins.push(Skin { joints: vec![1, 2], joint_from_bind: vec![Affine3A::IDENTITY; 2], ..Skin::default() });
    let primitive = &mut model.meshes[0].primitives[0];
    primitive.joints = vec![[0, 1, 0, 0]; 4];
    primitive.weights = [0.0, 0.0, 0.5, 0.5].map(|second| [1.0 - second, second, 0.0, 0.0]).to_vec();
    let model = renderer().uploader().creature(&model).unwrap();
    let middle_with = |shift: Vec3| {
        let mut list = dark_list();
        let pose = |node| Affine3A::from_translation(if node == 2 { shift } else { Vec3::ZERO });
        list.add_posed(&model, Affine3A::IDENTITY, pose, Look::default());
        shoot(&list).light(0, 0).1
    };
    // The top edge goes half of 2 m, so the middle goes 0.5 m, which is 16 pixels.
    let moved = middle_with(Vec3::X * 2.0) - middle_with(Vec3::ZERO);
    assert!((moved.x - 16.0).abs() < 0.3, "{moved}");
    assert!(moved.y.abs() < 0.3, "{moved}");
}

#[test]
fn many_nodes_of_one_mesh_are_one_draw_and_are_culled() {
    let mut model = square(0.05, unlit(GREY));
    let at = |index: usize| vec3((index % 50) as f32 - 24.5, (index / 50) as f32 - 24.5, 0.0) * 0.07;
    let node = |index| Node {
        mesh: Some(0),
        local: Transform { translation: at(index), ..Transform::IDENTITY },
        ..Node::default()
    };
    model.nodes = (0..2500).map(node).collect();
    let (mut list, field) = (dark_list(), level(&model));
    list.add(&field, Affine3A::IDENTITY, Look { shadow: false, ..Look::default() });
    let all = shoot(&list);
    assert_eq!((all.stats.draws, all.stats.largest_instancing), (2, 2500), "the field and the sky");
    assert!((all.light(0, 0).0 / (2500.0 * 1.6 * 1.6 * 0.5) - 1.0).abs() < 0.06);
    list.set_camera(Camera::looking_at(Vec3::Z * 0.3, Vec3::ZERO, Fov::symmetric(1.57, 1.0)));
    assert!((64..200).contains(&shoot(&list).stats.largest_instancing));
}

#[test]
fn an_animated_node_of_a_level_follows_its_pose_and_a_hidden_one_is_not_drawn() {
    let mut model = square(0.5, unlit(GREY));
    let mut hidden = model.nodes[0].clone();
    hidden.extras.insert("visible".into(), false.into());
    model.nodes.push(hidden);
    let keys = Keys::Translation(vec![Vec3::ZERO]);
    let channel = Channel { node: 0, interpolation: Interpolation::Linear, times_s: vec![0.0], keys };
    model.clips.push(RawClip { channels: vec![channel], ..RawClip::default() });
    let mut list = dark_list();
    list.add_posed(&level(&model), Affine3A::IDENTITY, |_| Affine3A::from_translation(Vec3::Y), Look::default());
    let picture = shoot(&list);
    assert!(is_near(picture.at(Vec3::Y), [188; 3]));
    assert_eq!(picture.at(Vec3::ZERO), BLACK);
}

#[test]
fn textures_are_srgb_mipmapped_and_masked_or_blended() {
    let textured = |alpha, side: u32, texel: fn(u32, u32) -> [u8; 4]| {
        let mut model = square(1.0, echoform_assets::Material { base_color_image: Some(0), alpha, ..unlit(Vec3::ONE) });
        let rgba = (0..side * side).flat_map(|index| texel(index % side, index / side)).collect();
        model.images.push(Image { width: side, height: side, rgba, ..Image::default() });
        prop(&model)
    };
    let checks =
        textured(AlphaMode::Opaque, 256, |x, y| if (x + y) % 2 == 0 { [188, 188, 188, 255] } else { [0, 0, 0, 255] });
    let halves: fn(u32, u32) -> [u8; 4] = |_, y| [188, 0, 0, if y < 8 { 255 } else { 64 }];
    let mut list = dark_list();
    list.add(&checks, Affine3A::IDENTITY, Look::default());
    list.add(&textured(AlphaMode::Mask(0.5), 16, halves), Affine3A::from_translation(Vec3::X * -1.2), Look::default());
    list.add(&textured(AlphaMode::Blend, 16, halves), Affine3A::from_translation(Vec3::X * 1.2), Look::default());
    let picture = shoot(&list);
    for (point, expected) in [
        (vec3(0.0, 0.0, 0.0), [137; 3]),
        (vec3(0.13, 0.21, 0.0), [137; 3]),
        (vec3(-1.2, 0.25, 0.0), [188, 0, 0]),
        (vec3(-1.2, -0.25, 0.0), BLACK),
        (vec3(1.2, 0.25, 0.0), [188, 0, 0]),
        (vec3(1.2, -0.25, 0.0), [99, 0, 0]),
    ] {
        assert!(is_near(picture.at(point), expected), "{:?} at {point}", picture.at(point));
    }
}

#[test]
fn looks_tint_fade_and_dissolve() {
    let grey = prop(&square(2.0, unlit(GREY)));
    let light_with = |look| {
        let mut list = dark_list();
        list.add(&grey, Affine3A::IDENTITY, look);
        shoot(&list).light(0, 0).0
    };
    let whole = light_with(Look::default());
    let share = |look| light_with(look) / whole;
    assert!((share(Look { tint: Vec4::new(0.5, 1.0, 1.0, 1.0), ..Look::default() }) - 0.5).abs() < 0.04);
    assert!((share(Look { tint: Vec4::new(1.0, 1.0, 1.0, 0.25), ..Look::default() }) - 0.25).abs() < 0.04);
    let dissolved = [0.25, 0.5, 0.75, 1.0].map(|dissolve| share(Look { dissolve, ..Look::default() }));
    assert!(dissolved[0] > 0.8, "{dissolved:?}");
    assert!(dissolved.is_sorted_by(|a, b| a > b), "{dissolved:?}");
    assert_eq!(dissolved[3], 0.0, "{dissolved:?}");
}

#[test]
fn the_wearer_sees_no_head_but_the_mirror_does() {
    let doll = builtin::doll();
    let model = renderer().uploader().avatar(&doll).unwrap();
    let mut mirror = square(4.0, unlit(GREY));
    mirror.nodes[0].extras.insert("mirror".into(), true.into());
    let mut list = dark_list();
    let head = doll.rig.proportions.rest_position_m(Bone::Head) + Vec3::Y * 0.1;
    list.set_camera(Camera::looking_at(head + vec3(0.6, 0.0, 1.0), head + Vec3::NEG_Z * 0.5, Fov::symmetric(0.8, 1.0)));
    let mut head_shows = |worn| {
        list.clear();
        list.add(&level(&mirror), Affine3A::from_translation(vec3(0.0, 1.0, -0.6)), Look::default());
        list.add(&model, doll.rig.body_from_model, Look { worn, glow: Vec3::X * 4.0, ..Look::default() });
        let picture = shoot(&list);
        [head, head + Vec3::NEG_Z * 1.2, head - Vec3::Y * 0.35].map(|point| picture.at(point)[0] > 60)
    };
    assert_eq!(head_shows(false), [true, true, true], "head, reflected head, chest");
    assert_eq!(head_shows(true), [false, true, true]);
}

#[test]
fn a_large_texture_arrives_whole_in_bands_over_several_frames() {
    let mut model = square(2.0, Material { base_color_image: Some(0), ..unlit(Vec3::ONE) });
    let rgba = [[255, 0, 0, 255].repeat(4096 * 2048), [0, 0, 255, 255].repeat(4096 * 2048)].concat();
    model.images.push(Image { width: 4096, height: 4096, rgba, ..Image::default() });
    let (model, mut list) = (prop(&model), dark_list());
    let mut frames = 1;
    while !renderer().stream(&model) {
        shoot(&list);
        frames += 1;
    }
    list.add(&model, Affine3A::IDENTITY, Look::default());
    let picture = shoot(&list);
    let [top, bottom] = [0.8, -0.8].map(|y| picture.at(Vec3::Y * y));
    assert!(frames >= 4, "{frames} {top:?} {bottom:?}");
    assert!(top[0] > 200, "{frames} {top:?} {bottom:?}");
    assert!(top[2] < 60, "{frames} {top:?} {bottom:?}");
    assert!(bottom[2] > 200, "{frames} {top:?} {bottom:?}");
    assert!(bottom[0] < 60, "{frames} {top:?} {bottom:?}");
}
