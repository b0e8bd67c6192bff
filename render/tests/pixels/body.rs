//! A body that is made of particles: its colours, its density, its rim, its shadow, and blows on it.

use echoform_assets::effect::Effects;
use echoform_assets::{Material, Model};
use echoform_render::{Aura, Blow, DrawList, Look};
use glam::{Affine3A, Vec2, Vec3, vec3};

use crate::studio::*;

/// A dark list with the model as a red aura of one layer, placed so.
fn as_particles(model: &Model, world_from_model: Affine3A, layer: &str) -> DrawList {
    let mut list = dark_list();
    let json = format!(r#"{{"test": [{{"rate": 16000, "size_m": [0.06], "color": [[1, 1, 1, 1]], {layer}}}]}}"#);
    list.effects = Effects::parse(&json).unwrap();
    let aura = list.effects.find("test").map(|effect| Aura { effect, tint: Vec3::X, strength: 1.0 });
    let model = renderer().uploader().creature(model).unwrap();
    list.add(&model, world_from_model, Look { solid: false, aura, ..Look::default() });
    list
}

fn sheet() -> Model {
    square(2.0, Material::default())
}

#[test]
fn particles_take_the_textures_colours() {
    let mut model = square(2.0, Material { base_color_image: Some(0), ..Material::default() });
    model.images.push(stripes([0, 255, 0, 255], [0, 0, 255, 255]));
    let picture = shoot(&as_particles(&model, Affine3A::IDENTITY, r#""skin": 1"#));
    let shown = [-0.5, 0.5].map(|x| picture.at(Vec3::X * x).map(|value| value > 60));
    assert_eq!(shown, [[false, true, false], [false, false, true]]);
}

#[test]
fn ten_layers_get_no_more_particles_than_one() {
    let mut model = square(1.0, Material::default());
    let layer = |shift: Vec3| {
        let mut primitive = model.meshes[0].primitives[0].clone();
        primitive.positions.iter_mut().for_each(|position| *position += shift);
        primitive
    };
    let stacked = (0..10).map(|nth| layer(vec3(0.6, 0.0, nth as f32 * 1e-3)));
    model.meshes[0].primitives = stacked.chain([layer(Vec3::X * -0.6)]).collect();
    let picture = shoot(&as_particles(&model, Affine3A::IDENTITY, r#""skin": 1, "size_variation": 1"#));
    // By area alone, the light's middle would be 16 pixels to the right.
    let middle = picture.light(0, 0).1;
    assert!((middle.x - 64.0).abs() < 4.0, "{middle}");
}

#[test]
fn the_rim_lights_only_skin_that_is_seen_from_the_side() {
    let redness = |turn_rad: f32| {
        let model = square(0.6, Material { base_color: Vec3::Y.extend(1.0), ..Material::default() });
        shoot(&as_particles(&model, Affine3A::from_rotation_y(turn_rad), r#""skin": 1, "rim": 1"#)).light(0, 0).0
    };
    assert_eq!(redness(0.0), 0.0);
    assert!(redness(1.4) > 20.0);
}

#[test]
fn a_blow_scatters_what_is_near_it_which_then_gathers_again() {
    let mut list = as_particles(&sheet(), Affine3A::IDENTITY, r#""tinted": 1"#);
    let whole = shoot(&list);
    let (position, direction) = (vec3(0.7, 0.0, 0.0), Vec3::X);
    list.blows.push(Blow { position, direction, age_s: 0.3, reach_m: 0.5, ..Blow::default() });
    let struck = shoot(&list);
    let beyond = Vec3::X * 1.15;
    assert_eq!([&whole, &struck].map(|picture| picture.at(beyond)[0] > 0), [false, true]);
    assert_eq!(struck.at(Vec3::NEG_X * 0.5), whole.at(Vec3::NEG_X * 0.5));
    list.blows[0].age_s = Blow::LASTS_S;
    assert_eq!(shoot(&list).image.rgba, whole.image.rgba);
}

#[test]
fn its_shadow_lets_some_of_the_sun_through() {
    // It hangs out of sight, between the sun and the middle of a wall.
    let mut list = as_particles(&sheet(), Affine3A::from_translation(vec3(0.0, 3.0, 3.0)), r#""tinted": 1"#);
    (list.sky.toward_sun, list.sky.sun_color) = (vec3(0.0, 1.0, 1.0), Vec3::splat(0.6));
    list.add(
        &level(&square(4.0, Material { roughness: 1.0, ..Material::default() })),
        Affine3A::IDENTITY,
        Look::default(),
    );
    let picture = shoot(&list);
    let light = |at: Vec2| (f32::from(picture.at(at.extend(0.0))[1]) / 255.0).powf(2.2);
    let shaded = (0..400).map(|index| light(Vec2::new((index % 20) as f32, (index / 20) as f32) * 0.08 - 0.8));
    let share = shaded.sum::<f32>() / 400.0 / light(Vec2::new(1.7, 0.0));
    assert!((0.3..0.9).contains(&share), "{share}");
}
