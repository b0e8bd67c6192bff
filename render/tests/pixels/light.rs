//! The sky, shadows, lamps, the mirror and the veil.

use std::f32::consts::FRAC_PI_2;

use echoform_assets::Material;
use echoform_render::{Camera, Fov, Light, Look, OffscreenTarget, Sky};
use glam::{Affine3A, Vec3, Vec4, vec3};

use crate::studio::*;

#[test]
fn the_sky_is_brightest_at_the_sun_and_blue_overhead() {
    let mut list = dark_list();
    list.sky = Sky::DUSK;
    let sun = Sky::DUSK.toward_sun.normalize();
    list.set_camera(Camera::looking_at(Vec3::ZERO, sun + Vec3::Y * 0.5, Fov::symmetric(1.6, 1.0)));
    let picture = shoot(&list);
    let (low, high) = (picture.at(sun.with_y(0.01)), picture.at(sun.with_y(2.2)));
    assert!(picture.at(sun).iter().all(|&value| value > 220), "{:?}", picture.at(sun));
    assert!(low[0] > low[2] + 60, "{low:?} and {high:?}");
    assert!(high[2] > high[0] + 20, "{low:?} and {high:?}");
}

#[test]
fn scenery_and_things_that_move_both_cast_shadows() {
    let mut list = dark_list();
    (list.sky.toward_sun, list.sky.sun_color) = (vec3(0.0, 1.0, 1.0), Vec3::splat(0.6));
    list.set_camera(Camera::looking_at(vec3(0.0, 4.0, 0.1), Vec3::ZERO, Fov::symmetric(1.2, 1.0)));
    let flat = |at: Vec3| Affine3A::from_translation(at) * Affine3A::from_rotation_x(-FRAC_PI_2);
    let tile = square(0.6, Material::default());
    list.add(&level(&square(6.0, Material::default())), flat(Vec3::ZERO), Look::default());
    list.add(&level(&tile), flat(vec3(-1.0, 1.0, 0.5)), Look::default());
    list.add(&prop(&tile), flat(vec3(1.0, 1.0, 0.5)), Look::default());
    let mut renderer = renderer();
    let [first, second] = [(); 2].map(|()| {
        let target = OffscreenTarget::new(&renderer, [SIDE; 2]).unwrap();
        capture(&mut renderer, target, &list)
    });
    assert!(second.stats.draws < first.stats.draws, "the scenery's shadows are drawn once");
    for picture in [&first, &second] {
        let [still, open, moving] = [-1.0, 0.0, 1.0].map(|x| picture.at(vec3(x, 0.0, -0.5))[0]);
        assert!(still < 10, "{still}, {open}, {moving}");
        assert!(moving < 10, "{still}, {open}, {moving}");
        assert!((170..185).contains(&open), "{still}, {open}, {moving}");
    }

    let wearer = list.eyes[0];
    let [_, back] = [Camera::looking_at(Vec3::X * 40.0, Vec3::ZERO, wearer.fov), wearer].map(|camera| {
        list.turn_to_audience(camera);
        let target = OffscreenTarget::new(&renderer, [SIDE; 2]).unwrap();
        capture(&mut renderer, target, &list)
    });
    assert_eq!(back.stats.draws, second.stats.draws, "a far audience leaves the scenery's shadows where they are");
}

#[test]
fn a_lamp_lights_only_what_is_within_its_reach() {
    let mut list = dark_list();
    list.add(&prop(&square(4.0, Material::default())), Affine3A::IDENTITY, Look::default());
    list.lights.push(Light { position: vec3(-1.0, 0.0, 0.4), color: Vec3::Y * 0.35, reach_m: 1.5 });
    let picture = shoot(&list);
    assert!(picture.at(Vec3::NEG_X)[1] > 150);
    assert_eq!(picture.at(Vec3::NEG_X)[0], 0);
    assert_eq!(picture.at(Vec3::X), [0; 3]);
}

#[test]
fn a_mirror_shows_what_is_before_it_and_hides_what_is_behind() {
    let mut glass = square(2.0, Material::default());
    glass.nodes[0].extras.insert("mirror".into(), true.into());
    let mut list = dark_list();
    list.add(&level(&glass), Affine3A::IDENTITY, Look::default());
    let facing_mirror = |at: Vec3| Affine3A::from_translation(at) * Affine3A::from_rotation_y(2.0 * FRAC_PI_2);
    // Behind the viewer, so seen only in the mirror.
    list.add(&prop(&square(1.0, unlit(Vec3::X * 0.5))), facing_mirror(vec3(1.0, 0.5, 3.0)), Look::default());
    list.add(&prop(&square(1.0, unlit(Vec3::X * 0.5))), facing_mirror(vec3(-3.6, 0.0, 3.0)), Look::default());
    let behind = prop(&square(8.0, Material { double_sided: true, ..unlit(Vec3::Y * 0.5) }));
    list.add(&behind, Affine3A::from_translation(vec3(0.0, -3.0, -1.0)), Look::default());
    list.add(
        &prop(&square(0.2, unlit(Vec3::Z * 0.5))),
        Affine3A::from_translation(vec3(-0.3, -0.3, 0.5)),
        Look::default(),
    );
    let picture = shoot(&list);
    let [red, green, _] = picture.at(vec3(1.0, 0.5, -3.0));
    assert!(picture.stats.mirror, "the reflection is {red}, {green}");
    assert!(red > 175, "the reflection is {red}, {green}");
    assert_eq!(green, 0, "the reflection is {red}, {green}");
    assert_eq!(picture.at(vec3(-3.6, 0.0, -3.0))[0], 0, "a reflection shows outside the mirror");
    assert_eq!(picture.at(vec3(0.3, -0.6, 0.0)), [0; 3], "what is behind the mirror shows");
    assert!(is_near(picture.at(vec3(-0.3, -0.3, 0.5)), [0, 0, 188]));
    assert!(is_near(picture.at(vec3(1.5, -0.6, 0.0)), [0, 188, 0]));
}

#[test]
fn the_fade_and_the_vignette_cover_the_world_but_not_what_is_on_top() {
    let mut list = dark_list();
    list.add(&prop(&square(4.0, unlit(Vec3::splat(0.5)))), Affine3A::IDENTITY, Look::default());
    list.shapes.line(vec3(-1.0, 0.5, -1.0), vec3(1.0, 0.5, -1.0), 0.2, Vec4::ONE);
    list.on_top.line(vec3(-1.0, -0.5, -1.0), vec3(1.0, -0.5, -1.0), 0.2, Vec4::ONE);
    (list.fade, list.vignette) = (Vec4::W * 0.5, 1.0);
    let picture = shoot(&list);
    assert!(is_near(picture.at(vec3(0.0, 0.5, -1.0)), [137; 3]), "{:?}", picture.at(vec3(0.0, 0.5, -1.0)));
    assert_eq!((picture.at(vec3(0.0, -0.5, -1.0)), picture.pixel(4, 4)), ([255; 3], [0; 3]));
}
