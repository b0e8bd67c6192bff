//! Morph targets, repainted materials, and a material's maps.

use echoform_assets::{Material, Morph, MorphOffsets, SurfaceMap};
use echoform_render::{GpuModel, Look, OffscreenTarget, Paint, Preset, Renderer};
use glam::{Affine2, Affine3A, Vec2, Vec3, vec3};

use crate::studio::*;

/// A square whose targets move it all right by 1 m, lift its top edge by 1 m, and turn its normals to +X.
fn shifting(material: Material) -> GpuModel {
    let mut model = square(1.0, material);
    let target = |vertices: &[u32], position, normal| MorphOffsets {
        vertices: vertices.to_vec(),
        positions: vec![position; vertices.len()],
        normals: vec![normal; vertices.len()],
        ..MorphOffsets::default()
    };
    model.meshes[0].morphs = vec![Morph::default(); 3];
    model.meshes[0].primitives[0].morphs = vec![
        target(&[0, 1, 2, 3], Vec3::X, Vec3::ZERO),
        target(&[2, 3], Vec3::Y, Vec3::ZERO),
        target(&[0, 1, 2, 3], Vec3::ZERO, Vec3::X - Vec3::Z),
    ];
    renderer().uploader().creature(&model).unwrap()
}

#[test]
fn morph_targets_add_up_by_their_weights_for_each_placing_alone() {
    let (model, mut list) = (shifting(unlit(Vec3::splat(0.5))), dark_list());
    for (tint, weights) in [(Vec3::X, &[1.0, 0.5, 0.0]), (Vec3::Y, &[0.0; 3]), (Vec3::Z, &[-1.25, 0.0, 0.0])] {
        list.add(&model, Affine3A::IDENTITY, Look { tint: tint.extend(1.0), ..Look::default() });
        list.morph(|_| weights);
    }
    let picture = shoot(&list);
    assert_eq!(picture.stats.largest_instancing, 3);
    // A metre is 32 pixels, and the picture's y is down.
    for (channel, expected) in [Vec2::new(96.0, 56.0), Vec2::new(64.0, 64.0), Vec2::new(24.0, 64.0)].iter().enumerate()
    {
        let middle = picture.light(0, channel).1;
        assert!(middle.distance(*expected) < 0.3, "{middle} is not {expected}");
    }
}

#[test]
fn a_morph_target_turns_normals() {
    let model = shifting(Material { roughness: 1.0, ..Material::default() });
    let brightness = |weight: f32| {
        let (mut list, weights) = (dark_list(), [0.0, 0.0, weight]);
        (list.sky.toward_sun, list.sky.sun_color) = (Vec3::X, Vec3::splat(0.5));
        list.add(&model, Affine3A::IDENTITY, Look { shadow: false, ..Look::default() });
        list.morph(|_| &weights);
        shoot(&list).at(Vec3::ZERO)[0]
    };
    assert_eq!(brightness(0.0), 0);
    // At 45 degrees to the sun, a half becomes 0.35.
    assert!((158..166).contains(&brightness(0.5)), "{}", brightness(0.5));
}

#[test]
fn repainting_changes_one_placing_in_colour_and_in_texture() {
    let mut model = square(1.0, Material { base_color_image: Some(0), ..unlit(Vec3::splat(0.5)) });
    model.images.push(stripes([255, 255, 0, 255], [0, 255, 255, 255]));
    let (model, mut list) = (renderer().uploader().creature(&model).unwrap(), dark_list());
    list.add(&model, Affine3A::from_translation(Vec3::Y), Look::default());
    let (base_color, uv) = (vec3(0.5, 0.0, 0.5).extend(1.0), Affine2::from_translation(Vec2::X * 0.5));
    list.repaint(0, &Paint { base_color, uv, ..Paint::default() });
    list.add(&model, Affine3A::from_translation(Vec3::NEG_Y), Look::default());
    let picture = shoot(&list);
    assert!(is_near(picture.at(vec3(-0.25, 1.0, 0.0)), [0, 0, 188]));
    assert!(is_near(picture.at(vec3(-0.25, -1.0, 0.0)), [188, 188, 0]));
}

fn map(left: [u8; 4], right: [u8; 4]) -> Option<SurfaceMap> {
    let mut file = std::io::Cursor::new(Vec::new());
    let pixels = image::RgbaImage::from_fn(16, 1, |x, _| image::Rgba(if x < 8 { left } else { right }));
    pixels.write_to(&mut file, image::ImageFormat::Png).unwrap();
    let mut map = SurfaceMap::default();
    (map.file, map.factors) = (file.into_inner().into(), [1.0; 2]);
    Some(map)
}

#[test]
fn normal_and_metallic_roughness_maps_are_drawn_only_where_the_quality_asks() {
    let (mut bumpy, mut inlaid) = (Material::default(), Material::default());
    // Its left half leans toward +X, and its right half toward +Y.
    bumpy.maps.normal = map([218, 128, 218, 255], [128, 218, 218, 255]);
    inlaid.maps.metallic_roughness = map([0, 255, 0, 255], [0, 40, 255, 255]);
    let mut quality = echoform_render::Quality::from(Preset::Quest2);
    quality.surface_maps = true;
    let mut renderer = Renderer::new(&validated_gpu(), quality).unwrap();
    let mut list = dark_list();
    for (material, y) in [(bumpy, 1.0), (inlaid, -1.0)] {
        let model = renderer.uploader().prop(&square(1.6, material)).unwrap();
        list.add(&model, Affine3A::from_translation(Vec3::Y * y), Look { shadow: false, ..Look::default() });
    }
    let mut halves = |renderer: &mut Renderer, toward_sun: Vec3, y: f32| {
        (list.sky.toward_sun, list.sky.sun_color) = (toward_sun, Vec3::splat(0.5));
        let picture = capture(renderer, OffscreenTarget::new(renderer, [SIDE; 2]).unwrap(), &list);
        [-0.4, 0.4].map(|x| picture.at(vec3(x, y, 0.0))[0] > 120)
    };
    assert_eq!(halves(&mut renderer, Vec3::X, 1.0), [true, false]);
    assert_eq!(halves(&mut renderer, Vec3::Y, 1.0), [false, true]);
    assert_eq!(halves(&mut renderer, Vec3::Z, -1.0), [true, false], "polished metal is dark but for its highlight");
    renderer.set_quality(Preset::Quest2).unwrap();
    assert_eq!(halves(&mut renderer, Vec3::X, 1.0), [false; 2]);
    assert_eq!(halves(&mut renderer, Vec3::Z, -1.0), [true; 2]);
}
