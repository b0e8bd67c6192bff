//! A level's own sky, lights, baked occlusion and sides.

use std::f32::consts::{FRAC_PI_2, PI};

use echoform_assets::{Light, LightKind, Material, Model, Node, Transform};
use echoform_render::{GpuModel, Look, Sky};
use glam::{Affine3A, Quat, Vec3, vec3};
use serde_json::json;

use crate::studio::*;

fn node(translation: Vec3, rotation: Quat) -> Node {
    Node { local: Transform { translation, rotation, scale: Vec3::ONE }, ..Node::default() }
}

/// A matt wall that fills the picture, and a second one that stands out from its middle toward the viewer.
fn divided_wall() -> Model {
    let mut model = square(4.0, Material { roughness: 1.0, ..Material::default() });
    model.nodes.push(Node { mesh: Some(0), ..node(Vec3::NEG_Z * 0.5, Quat::from_rotation_y(FRAC_PI_2)) });
    model
}

fn picture(model: &GpuModel, sky: Sky) -> Picture {
    let mut list = dark_list();
    list.sky = sky;
    list.add(model, Affine3A::IDENTITY, Look::default());
    shoot(&list)
}

fn baked(model: &Model, cache: &[u8]) -> (GpuModel, Vec<u8>) {
    renderer().uploader().baked_level(model, cache).unwrap()
}

#[test]
fn a_corner_is_darker_than_the_open_wall_once_it_is_baked() {
    let mut overcast = Sky::STUDIO;
    overcast.sun_color = Vec3::ZERO;
    let darkening = |model: &GpuModel| {
        let picture = picture(model, overcast);
        i32::from(picture.at(Vec3::X * 1.9)[0]) - i32::from(picture.at(Vec3::X * 0.08)[0])
    };
    assert!(darkening(&level(&divided_wall())).abs() <= 2);
    assert!(darkening(&baked(&divided_wall(), &[]).0) > 20);
}

#[test]
fn a_lamp_is_baked_with_its_shadow_in_either_of_blenders_units_and_lights_props_too() {
    for intensity in [2.0, 2.0 * 683.0] {
        let mut model = divided_wall();
        let light = Light { kind: LightKind::Point, color: Vec3::Y, intensity, ..Light::default() };
        model.nodes.push(Node { light: Some(light), ..node(vec3(1.0, 0.0, 1.0), Quat::IDENTITY) });
        let mut list = dark_list();
        list.add(&baked(&model, &[]).0, Affine3A::IDENTITY, Look::default());
        let tile = prop(&square(0.3, Material::default()));
        list.add(&tile, Affine3A::from_translation(vec3(1.0, -1.0, 0.2)), Look::default());
        let picture = shoot(&list);
        // Two over pi, at 1 m, softened and a little occluded.
        assert!((170..190).contains(&picture.at(Vec3::X)[1]), "{:?}", picture.at(Vec3::X));
        assert_eq!(picture.at(Vec3::NEG_X * 0.7), [0; 3]);
        assert!(picture.at(vec3(1.0, -1.0, 0.2))[1] > 100);
    }
}

#[test]
fn a_cache_serves_only_the_level_that_it_came_from() {
    let (mut model, (_, cache)) = (divided_wall(), baked(&divided_wall(), &[]));
    let mut damaged = cache.clone();
    damaged[40] ^= 1;
    for given in [&cache[..], &damaged, &cache[..20]] {
        assert_eq!(baked(&model, given).1, cache);
    }
    model.nodes[1].local.translation.x = 1.0;
    assert_eq!(baked(&model, &cache).1, baked(&model, &[]).1);
}

#[test]
fn the_back_of_a_single_sided_wall_shows_only_if_the_level_asks() {
    let mut model = square(2.0, unlit(Vec3::splat(0.5)));
    model.nodes[0].local.rotation = Quat::from_rotation_y(PI);
    assert_eq!(picture(&level(&model), Sky::BLACK).at(Vec3::ZERO), [0; 3]);
    model.nodes[0].extras.insert("backfaces".into(), true.into());
    assert!(is_near(picture(&level(&model), Sky::BLACK).at(Vec3::ZERO), [188; 3]));
}

#[test]
fn the_sky_comes_from_the_sun_and_the_scenes_properties_and_mistakes_are_named() {
    let light = Light { kind: LightKind::Directional, color: Vec3::ONE, intensity: 683.0 * PI, ..Light::default() };
    let sun = Node { light: Some(light), ..node(Vec3::ZERO, Quat::from_rotation_x(-PI / 4.0)) };
    let extras =
        json!({"Sky": "Night", "fog_distance": "50", "sky_color": "#ff0000", "fog_color": [0, 1, 0, 1], "clouds": 7});
    let model = Model { nodes: vec![sun], extras: extras.as_object().unwrap().clone(), ..Model::default() };
    let (sky, warnings) = Sky::of_level(&model);
    assert!(sky.toward_sun.abs_diff_eq(vec3(0.0, 1.0, 1.0).normalize(), 1e-5));
    assert!(sky.sun_color.abs_diff_eq(Vec3::ONE, 1e-5));
    assert_eq!((sky.zenith, sky.horizon, sky.fog_per_m, sky.stars), (Vec3::X, Vec3::Y, 0.02, Sky::NIGHT.stars));
    assert_eq!(warnings, ["the scene's property clouds is ignored: it must be a number from 0 to 1"]);
}
