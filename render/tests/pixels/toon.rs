//! MToon on a ball, against the specification's formulas.

use std::f32::consts::{PI, TAU};

use echoform_assets::{AlphaMode, Material, Model, OutlineWidth, Toon};
use echoform_render::{Backdrop, Camera, DrawList, Fov, Look, Sky};
use glam::{Affine3A, Vec2, Vec3, vec3};

use crate::studio::*;

const LIT: Vec3 = vec3(0.5, 0.0, 0.0);
const SHADE: Vec3 = vec3(0.0, 0.0, 0.25);

fn material(toon: Toon) -> Material {
    Material { base_color: LIT.extend(1.0), toon_shade: Some(SHADE), toon: Some(toon), ..Material::default() }
}

/// One of radius 1, with one texture: green on its left and black on its right.
fn ball(toon: Toon) -> Model {
    const STEPS: u32 = 48;
    let mut model = square(1.0, material(toon));
    let primitive = &mut model.meshes[0].primitives[0];
    let grid = (0..=STEPS).flat_map(|y| (0..=STEPS).map(move |x| Vec2::new(x as f32, y as f32) / STEPS as f32));
    let on_ball = |uv: Vec2| {
        vec3(-(uv.x * TAU).sin() * (uv.y * PI).sin(), (uv.y * PI).cos(), -(uv.x * TAU).cos() * (uv.y * PI).sin())
    };
    primitive.uvs = grid.collect();
    primitive.positions = primitive.uvs.iter().copied().map(on_ball).collect();
    primitive.normals = primitive.positions.clone();
    let corners = (0..STEPS).flat_map(|y| (0..STEPS).map(move |x| y * (STEPS + 1) + x));
    primitive.indices =
        corners.flat_map(|at| [at, at + STEPS + 1, at + 1, at + 1, at + STEPS + 1, at + STEPS + 2]).collect();
    model.images.push(stripes([0, 255, 0, 255], [0, 0, 0, 255]));
    model
}

/// Seen from so far that a point's x is its normal's, under a white light of one from +X.
fn lit(model: &Model) -> DrawList {
    let mut list = dark_list();
    (list.sky.toward_sun, list.sky.sun_color) = (Vec3::X, Vec3::ONE);
    list.set_camera(Camera::looking_at(Vec3::Z * 100.0, Vec3::ZERO, Fov::symmetric(0.0256, 1.0)));
    list.add(&prop(model), Affine3A::IDENTITY, Look { shadow: false, ..Look::default() });
    list
}

#[track_caller]
fn assert_shows(picture: &Picture, x: f32, light: Vec3) {
    let pixel = picture.at(Vec3::X * x);
    let shown = Vec3::from(pixel.map(|value| (f32::from(value) / 255.0).powf(2.2)));
    assert!(shown.abs_diff_eq(light, 0.02), "{shown} at {x} is not {light}");
}

#[test]
fn the_shade_follows_shift_and_toony() {
    for (shift, toony) in [(0.0, 0.0), (0.4, 0.5), (-0.3, 1.0)] {
        let picture = shoot(&lit(&ball(Toon { shift, toony, ..Toon::default() })));
        for x in [-0.71, -0.21, 0.21, 0.71] {
            let share = ((x + shift + 1.0 - toony) / (2.0 - 2.0 * toony)).clamp(0.0, 1.0);
            assert_shows(&picture, x, SHADE.lerp(LIT, share));
        }
    }
}

#[test]
fn a_mask_shifts_the_shade_and_a_texture_colours_it() {
    let mut model = ball(Toon { shift_image: Some(1), shift_image_scale: 1.0, toony: 1.0, ..Toon::default() });
    model.images.push(stripes([128, 0, 0, 255], [0, 0, 0, 255]));
    let picture = shoot(&lit(&model));
    assert_shows(&picture, -0.41, LIT);
    assert_shows(&picture, -0.61, SHADE);
    assert_shows(&shoot(&lit(&ball(Toon { shade_image: Some(0), ..Toon::default() }))), -0.61, Vec3::ZERO);
}

#[test]
fn the_rim_follows_its_power_and_lift_and_adds_the_matcap() {
    let rim = Toon { rim_color: Vec3::Y * 0.5, rim_power: 2.0, rim_lift: 0.2, ..Toon::default() };
    let picture = shoot(&lit(&ball(rim)));
    for x in [0.31f32, 0.61, 0.87] {
        assert_shows(&picture, x, LIT + Vec3::Y * 0.5 * (1.2 - (1.0 - x * x).sqrt()).powi(2));
    }
    let picture = shoot(&lit(&ball(Toon { matcap_image: Some(0), matcap_color: Vec3::splat(0.3), ..Toon::default() })));
    assert_shows(&picture, -0.51, SHADE + Vec3::Y * 0.3);
    assert_shows(&picture, 0.51, LIT);
}

#[test]
fn an_outline_has_its_width_in_metres_or_in_the_picture_and_follows_its_mask() {
    let outlined = Toon { outline_color: Vec3::Y * 0.5, outline_lighting_mix: 0.0, ..Toon::default() };
    // The picture is 2.56 m high.
    for outline in [OutlineWidth::World(0.128), OutlineWidth::Screen(0.05)] {
        let picture = shoot(&lit(&ball(Toon { outline, outline_image: Some(0), ..outlined.clone() })));
        for (x, light) in [(-0.91, SHADE), (-1.03, Vec3::Y * 0.5), (-1.09, Vec3::Y * 0.5), (-1.17, Vec3::ZERO)] {
            assert_shows(&picture, x, light);
        }
        assert_shows(&picture, 1.05, Vec3::ZERO);
    }
}

#[test]
fn textures_scroll_and_turn_with_time() {
    let scrolls = Toon { uv_scroll_per_s: Vec2::X * 0.25, ..Toon::default() };
    for toon in [scrolls, Toon { uv_rotation_rad_per_s: PI / 2.0, ..Toon::default() }] {
        let mut model = ball(toon);
        (model.materials[0].emissive, model.materials[0].emissive_image) = (Vec3::splat(0.5), Some(0));
        let mut list = lit(&model);
        assert_shows(&shoot(&list), 0.71, LIT);
        list.time_s = 2.0;
        assert_shows(&shoot(&list), 0.71, LIT + Vec3::Y * 0.5);
    }
}

#[test]
fn blended_materials_are_drawn_in_their_order_and_may_write_depth() {
    let shown = |[front, back]: [(i32, bool); 2]| {
        let glass = |color: Vec3, (render_order, blend_writes_depth)| Material {
            emissive: color * 0.5,
            alpha: AlphaMode::Blend,
            ..material(Toon { render_order, blend_writes_depth, ..Toon::default() })
        };
        let mut model = square(1.0, glass(Vec3::Y, front));
        model.materials.push(glass(Vec3::Z, back));
        let mut behind = model.meshes[0].primitives[0].clone();
        behind.material = Some(1);
        behind.positions.iter_mut().for_each(|position| position.z -= 0.1);
        model.meshes[0].primitives.push(behind);
        let mut list = dark_list();
        list.add(&prop(&model), Affine3A::IDENTITY, Look::default());
        shoot(&list).at(Vec3::ZERO).map(|value| value > 100)
    };
    assert_eq!(shown([(1, false), (0, false)]), [false, true, false]);
    assert_eq!(shown([(0, false), (1, false)]), [false, false, true]);
    assert_eq!(shown([(0, true), (1, false)]), [false, true, false]);
}

#[test]
fn the_studio_light_shows_colours_as_they_were_painted() {
    let painted = vec3(0.9, 0.6, 0.45);
    let mut model = ball(Toon::default());
    model.materials[0].base_color = painted.extend(1.0);
    let mut list = lit(&model);
    (list.sky, list.backdrop) = (Sky::STUDIO, Backdrop::Color(Vec3::ZERO));
    list.set_camera(Camera::looking_at(Vec3::NEG_Z * 100.0, Vec3::ZERO, list.eyes[0].fov));
    assert_shows(&shoot(&list), 0.0, painted);
}
