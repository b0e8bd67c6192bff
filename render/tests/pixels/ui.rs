//! Interface triangles, over the picture and on a panel.

use echoform_assets::Rigid;
use echoform_render::{DrawList, OffscreenTarget, Renderer, Ui, UiVertex};
use glam::{Quat, Vec2, vec3};

use crate::studio::*;

/// Fills 100 by 100 points with a texture, clipped to the top 75.
fn fill(ui: &mut Ui, texture: u64) {
    let corner = |[x, y]: [f32; 2]| UiVertex { position: [x * 100.0, y * 100.0], uv: [x, y], color: [255; 4] };
    ui.size_points = Vec2::splat(100.0);
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(corner);
    ui.add(texture, [Vec2::splat(-1e9), Vec2::new(1e9, 75.0)], corners, &[0, 1, 2, 0, 2, 3, 0, 1, 99]);
}

/// Grey, with its right half patched to red.
fn make_texture(id: u64) {
    let mut renderer = renderer();
    renderer.set_ui_texture(id, None, [16, 16], &[128, 128, 128, 255].repeat(256)).unwrap();
    renderer.set_ui_texture(id, Some([8, 0]), [8, 16], &[200, 0, 0, 255].repeat(128)).unwrap();
    assert!(renderer.set_ui_texture(id, Some([9, 0]), [8, 16], &[0; 512]).is_err(), "a patch over the edge");
    assert!(renderer.set_ui_texture(id, None, [8, 8], &[0; 7]).is_err(), "too few bytes");
}

#[test]
fn an_overlay_keeps_its_srgb_colours_and_its_clip() {
    make_texture(1);
    let mut list = dark_list();
    fill(&mut list.overlay, 1);
    let picture = shoot(&list);
    assert!(is_near(picture.pixel(20, 20), [128; 3]));
    assert!(is_near(picture.pixel(100, 20), [200, 0, 0]));
    assert_eq!(picture.pixel(20, 110), [0; 3]);
    renderer().free_ui_texture(1);
    assert_eq!(shoot(&list).pixel(20, 20), [0; 3]);
}

#[test]
fn a_panel_hangs_where_it_is_put_the_right_way_round() {
    make_texture(2);
    let mut list = dark_list();
    fill(&mut list.panel.ui, 2);
    (list.panel.world_from_panel, list.panel.size_m) =
        (Rigid::new(vec3(0.5, 0.0, 0.0), Quat::IDENTITY), Vec2::splat(2.0));
    let picture = shoot(&list);
    assert!(is_near(picture.at(vec3(0.0, 0.7, 0.0)), [128; 3]));
    assert!(is_near(picture.at(vec3(1.0, 0.7, 0.0)), [200, 0, 0]));
    assert_eq!([picture.at(vec3(0.0, -0.8, 0.0)), picture.at(vec3(-0.8, 0.7, 0.0))], [[0; 3]; 2]);
}

#[test]
fn a_panel_is_drawn_into_its_texture_only_when_it_changes() {
    make_texture(3);
    let (mut list, mut renderer) = (dark_list(), renderer());
    fill(&mut list.panel.ui, 3);
    let shoot = |renderer: &mut Renderer, list: &DrawList| {
        let picture = capture(renderer, OffscreenTarget::new(renderer, [SIDE; 2]).unwrap(), list);
        (picture.stats.draws, picture.at(vec3(-0.3, 0.3, 0.0)))
    };
    let [(draws, grey), again] = [(); 2].map(|()| shoot(&mut renderer, &list));
    assert_eq!(again, (draws - 1, grey));
    renderer.set_ui_texture(3, None, [1, 1], &[0, 255, 0, 255]).unwrap();
    assert_eq!(shoot(&mut renderer, &list), (draws, [0, 255, 0]));
}
