//! What is behind the characters, what a frame gives up to be quicker, and pictures for the interface.

use echoform_assets::{AlphaMode, Image, Material};
use echoform_render::{Backdrop, DrawList, Economy, Look, OffscreenTarget, Sky, UiVertex};
use glam::{Affine3A, Vec2, Vec3, vec3};

use crate::studio::*;

const SOLID: Vec3 = vec3(-1.2, 1.0, 0.0);
const CUT_OUT: Vec3 = vec3(0.0, 1.0, 0.0);
const VEIL: Vec3 = vec3(1.2, 1.0, 0.0);
const WALL: Vec3 = vec3(-1.2, -1.0, 0.0);
const CRATE: Vec3 = vec3(0.0, -1.0, 0.0);
const MIRROR: Vec3 = vec3(1.2, -1.0, 0.0);

/// Three red props in a row, over three parts of a level, under a bright sky.
fn scene(backdrop: Backdrop) -> DrawList {
    let mut list = dark_list();
    (list.sky, list.backdrop) = (Sky::DUSK, backdrop);
    let red = || unlit(Vec3::X * 0.5);
    let mut cut_out = square(1.0, Material { base_color_image: Some(0), alpha: AlphaMode::Mask(0.5), ..red() });
    let rgba = vec![255, 255, 255, 200, 255, 255, 255, 0];
    cut_out.images.push(Image { width: 1, height: 2, rgba, nearest: true, ..Image::default() });
    let veil = square(1.0, Material { base_color: red().base_color.with_w(0.5), alpha: AlphaMode::Blend, ..red() });
    for (model, at) in [(square(1.0, red()), SOLID), (cut_out, CUT_OUT), (veil, VEIL)] {
        list.add(&prop(&model), Affine3A::from_translation(at), Look::default());
    }
    for (key, at) in [("shadow", WALL), ("mass", CRATE), ("mirror", MIRROR)] {
        let mut model = square(1.0, red());
        model.nodes[0].extras.insert(key.into(), 1.into());
        list.add(&level(&model), Affine3A::from_translation(at), Look::default());
    }
    list
}

#[test]
fn the_room_shows_through_all_but_props_and_mirrors_with_premultiplied_alpha() {
    let picture = shoot(&scene(Backdrop::Room));
    let up = Vec3::Y * 0.25;
    let alphas = [SOLID, CUT_OUT + up, CUT_OUT - up, WALL, CRATE, MIRROR, Vec3::ZERO].map(|at| picture.rgba_at(at)[3]);
    assert_eq!(alphas, [255, 255, 0, 0, 255, 255, 0]);
    let [red, _, _, alpha] = picture.rgba_at(VEIL);
    assert!(is_near([red, alpha, 0], [137, 128, 0]), "{red}, {alpha}");
    assert_eq!(picture.rgba_at(WALL), [0; 4]);
}

#[test]
fn a_transparent_capture_has_straight_alpha_and_no_level() {
    let picture = shoot(&scene(Backdrop::Transparent));
    let [red, _, _, alpha] = picture.rgba_at(VEIL);
    assert!(is_near([red, alpha, 0], [188, 128, 0]), "{red}, {alpha}");
    assert_eq!([WALL, CRATE, MIRROR].map(|at| picture.rgba_at(at)), [[0; 4]; 3]);
}

#[test]
fn a_key_colour_is_exact_wherever_there_is_no_prop() {
    let picture = shoot(&scene(Backdrop::Color(Vec3::Y)));
    assert_eq!([WALL, MIRROR, Vec3::ZERO].map(|at| picture.at(at)), [[0, 255, 0]; 3]);
    assert!(is_near(picture.at(SOLID), [188, 0, 0]));
}

#[test]
fn economy_gives_up_the_mirror_shadows_and_particles_and_gives_them_back() {
    let mut list = scene(Backdrop::World);
    let (effect, position) = (list.effects.find("motes").unwrap(), Vec3::ZERO);
    let (direction, tint) = (Vec3::Y, Vec3::ONE);
    list.bursts.push(echoform_render::Burst { effect, position, direction, age_s: 0.5, seed: 0, tint, scale: 0.1 });
    let mut renderer = renderer();
    let full = Economy::FULL;
    let frugal = Economy { particles: 0.02, mirror: false, ..full };
    let [_, before, lean, unshadowed, after] =
        [full, full, frugal, Economy { shadows: false, ..frugal }, full].map(|it| {
            renderer.set_economy(it);
            let target = OffscreenTarget::new(&renderer, [SIDE; 2]).unwrap();
            capture(&mut renderer, target, &list)
        });
    assert_eq!((before.stats.mirror, before.stats.particles), (true, 4000));
    assert_eq!((lean.stats.mirror, lean.stats.particles), (false, 1000));
    assert!(unshadowed.stats.draws < lean.stats.draws);
    assert_eq!(before.image.rgba, after.image.rgba);
    assert_eq!(Economy { area: 0.75, ..full }.area_px([1440, 1584]), [1080, 1188]);
}

#[test]
fn a_picture_becomes_an_interface_texture() {
    let mut list = dark_list();
    let corner = |[x, y]: [f32; 2]| UiVertex { position: [x, y], uv: [x, y], color: [255; 4] };
    list.overlay.size_points = Vec2::ONE;
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(corner);
    list.overlay.add(77, [Vec2::ZERO, Vec2::ONE], corners, &[0, 1, 2, 0, 2, 3]);
    list.backdrop = Backdrop::Color(Vec3::Z);
    let subject = scene(Backdrop::Transparent);
    for size in [[32, 32], [64, 64]] {
        renderer().draw_picture(77, size, &subject).unwrap();
        let picture = shoot(&list);
        assert!(is_near(picture.at(SOLID), [188, 0, 0]), "{:?}", picture.at(SOLID));
        assert_eq!(picture.at(WALL), [0, 0, 255]);
    }
}
