//! Both eyes in one multiview pass.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use echoform_assets::builtin;
use echoform_render::{Burst, Camera, DrawList, Fov, Look, OffscreenTarget};
use glam::{Affine3A, Vec3, vec3};

use crate::studio::*;

fn shoot_stereo(list: &DrawList) -> Picture {
    let mut renderer = renderer();
    let target = OffscreenTarget::stereo(&renderer, [SIDE; 2]).unwrap();
    capture(&mut renderer, target, list)
}

#[test]
fn the_eyes_differ_by_the_parallax_of_each_distance() {
    let mut list = dark_list();
    list.set_stereo(list.eyes[0].stereo(0.064));
    let distances_m = [0.25, 1.0, 4.0];
    for (channel, distance_m) in distances_m.into_iter().enumerate() {
        let at = vec3(0.0, (channel as f32 - 1.0) * 0.5 * distance_m, 2.0 - distance_m);
        list.add(
            &prop(&square(0.3 * distance_m, unlit(Vec3::AXES[channel] * 0.5))),
            Affine3A::from_translation(at),
            Look::default(),
        );
    }
    let picture = shoot_stereo(&list);
    for (channel, distance_m) in distances_m.into_iter().enumerate() {
        let shift = picture.light(0, channel).1 - picture.light(1, channel).1;
        // At 90 degrees, the focal length is half the picture's width.
        let expected = 0.064 * (SIDE as f32 / 2.0) / distance_m;
        assert!((shift.x - expected).abs() < 0.25, "{shift} at {distance_m} m, not {expected}");
        assert!(shift.y.abs() < 0.05, "{shift} at {distance_m} m, not {expected}");
    }
}

/// Mesa before 23 drops clipped triangles from the second layer, so this runs itself again on a newer one.
#[test]
fn each_eye_of_a_whole_scene_is_what_it_would_see_alone() {
    const INSIDE: &str = "ECHOFORM_ON_NEW_MESA";
    if std::env::var_os(INSIDE).is_none() {
        let program = std::env::current_exe().unwrap();
        let status = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/with-monado"))
            .arg("--no-runtime")
            .arg(&program)
            .arg("each_eye_of_a_whole_scene")
            .env(INSIDE, "1")
            .env("SHOW", program.parent().unwrap())
            .status();
        return match status.map(|status| status.code()) {
            Ok(Some(77)) | Err(_) if std::env::var_os("CI").is_none() => {
                // Past the harness, which hides what a passing test prints.
                writeln!(std::io::stderr(), "SKIPPED the whole scene in stereo: tests/with-monado cannot run here")
                    .unwrap()
            }
            code => assert_eq!(code.unwrap(), Some(0)),
        };
    }
    let (doll, mut list) = (builtin::doll(), DrawList::default());
    let (place, body) = (level(&builtin::level()), renderer().uploader().avatar(&doll).unwrap());
    list.add(&place, Affine3A::IDENTITY, Look::default());
    list.add(&body, Affine3A::from_translation(vec3(-0.6, 0.0, -6.0)) * doll.rig.body_from_model, Look::default());
    let (effect, position) = (list.effects.find("fire_burst").unwrap(), vec3(0.8, 1.2, -6.0));
    list.bursts.push(Burst { effect, position, direction: Vec3::Y, age_s: 0.2, seed: 0, tint: Vec3::ONE, scale: 1.0 });
    let eyes = Camera::looking_at(vec3(0.0, 1.6, -4.0), vec3(0.0, 1.3, -8.0), Fov::symmetric(1.5, 1.0)).stereo(0.3);
    list.set_stereo(eyes);
    let both = shoot_stereo(&list);
    assert!(both.stats.mirror);
    assert!(both.stats.particles > 0);
    for (view, eye) in (0..).zip(eyes) {
        list.set_camera(eye);
        let alone = shoot(&list);
        let differing = |view: u32| {
            let differs = |&(x, y): &(u32, u32)| {
                both.pixel(view * SIDE + x, y).iter().zip(alone.pixel(x, y)).any(|(a, b)| a.abs_diff(b) > 24)
            };
            (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)).filter(differs).count()
        };
        assert!(differing(view) < 80, "{} and {}", differing(view), differing(1 - view));
        assert!(differing(1 - view) > 500, "{} and {}", differing(view), differing(1 - view));
    }
}
