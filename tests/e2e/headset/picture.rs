//! What reaches the compositor: how much the governor lets be drawn, and the room behind it.

use echoform_xr_layer::{PASSTHROUGH, PERFORMANCE, PICTURE_FILE};
use glam::{Quat, Vec3};

use super::controllers::{LEFT, choose, open_and_click};
use super::monado::{Headset, with_monado};
use super::{settings, start};

/// The width of the picture in the newest frame.
fn width_px(headset: &Headset) -> f32 {
    headset.composition().rsplit([' ', 'x']).nth(1).and_then(|width| width.parse().ok()).unwrap_or(0.0)
}

#[test]
fn the_governor_shrinks_the_picture_for_a_slow_gpu_and_gives_it_back() {
    with_monado(|| {
        let mut headset = Headset::new(&[PERFORMANCE]);
        start(&mut headset, &[]);
        for level in ["set level CPU SUSTAINED_HIGH", "set level GPU SUSTAINED_HIGH"] {
            assert_eq!(headset.calls(level), 1, "{level}");
        }
        let wait_for_width = |headset: &mut Headset, rate_hz, share: f32| {
            headset.situation.refresh_rate_hz = Some(rate_hz);
            headset.apply();
            // The image is a quarter as wide as the 320 that Monado's null compositor recommends.
            headset.wait_for("the picture changes size", |headset| (width_px(headset) - 80.0 * share).abs() < 1.0);
        };
        // No GPU draws in ten microseconds, and any does in a minute.
        wait_for_width(&mut headset, 100_000.0, 0.7);
        wait_for_width(&mut headset, 1.0 / 60.0, 1.0);
        wait_for_width(&mut headset, 100_000.0, 0.7);

        choose(&mut headset, &["Settings", "Hold the frame rate"]);
        headset.apply();
        assert_eq!(width_px(&headset), 80.0);
        headset.quit();
    });
}

fn left_eye(headset: &Headset) -> Vec<[u8; 4]> {
    std::fs::read(headset.product.path("layer").join(PICTURE_FILE)).unwrap().as_chunks().0.to_vec()
}

/// The shares of the left eye's pixels that are wholly clear, and wholly opaque.
fn clear_and_opaque(headset: &Headset) -> [f32; 2] {
    let pixels = left_eye(headset);
    let share = |is_one: fn(&&[u8; 4]) -> bool| pixels.iter().filter(is_one).count() as f32 / pixels.len() as f32;
    [share(|&&pixel| pixel == [0; 4]), share(|pixel| pixel[3] == 255)]
}

#[test]
fn the_room_shows_through_the_picture_by_a_layer_or_by_the_blend_mode() {
    let routes = [
        (&[PASSTHROUGH][..], false, "OPAQUE, room, see-through picture 80x60"),
        (&[], true, "ALPHA_BLEND, see-through picture 80x60"),
    ];
    with_monado(|| {
        for (extensions, alpha_blend, composition) in routes {
            let mut headset = Headset::new(extensions);
            (headset.situation.alpha_blend, headset.situation.photographs) = (alpha_blend, true);
            settings(&headset, serde_json::json!({"passthrough": true, "hold_frame_rate": false}));
            let ahead = std::mem::replace(&mut headset.remote.head.rotation, Quat::from_rotation_x(-1.2));
            start(&mut headset, &[]);
            headset.settle(0.3);
            assert_eq!(headset.composition(), composition);
            let [clear, opaque] = clear_and_opaque(&headset);
            assert!(clear > 0.4, "the floor is left out, but only {clear} of the picture is clear");
            assert!(opaque > 0.01, "the player sees their body, but only {opaque} of the picture is opaque");

            headset.remote.head.rotation = ahead;
            choose(&mut headset, &["Studio", "Show my room"]);
            headset.apply();
            assert_eq!(headset.composition(), "OPAQUE, picture 80x60");
            assert_eq!(clear_and_opaque(&headset)[0], 0.0);
            assert_eq!(headset.calls("destroy passthrough"), 2 * extensions.len());
            headset.quit();
        }
    });
}

#[test]
fn passthrough_is_made_again_when_asked_and_gives_way_to_the_world_when_it_fails() {
    with_monado(|| {
        let mut headset = Headset::new(&[PASSTHROUGH]);
        headset.situation.photographs = true;
        settings(&headset, serde_json::json!({"passthrough": true, "hold_frame_rate": false}));
        start(&mut headset, &[]);
        headset.situation.passthrough_is_stale = true;
        headset.settle(0.3);
        assert_eq!([headset.calls("create passthrough"), headset.calls("destroy passthrough")], [4, 2]);
        assert_eq!(headset.composition(), "OPAQUE, room, see-through picture 80x60");

        headset.situation.passthrough_has_failed = true;
        headset.settle(0.3);
        assert_eq!(headset.composition(), "OPAQUE, picture 80x60");
        assert_eq!(clear_and_opaque(&headset)[0], 0.0);
        headset.quit();
    });
}

#[test]
fn a_runtime_without_passthrough_says_so_and_keeps_the_world() {
    with_monado(|| {
        let mut headset = Headset::new(&[]);
        headset.situation.photographs = true;
        settings(&headset, serde_json::json!({"passthrough": true, "hold_frame_rate": false}));
        start(&mut headset, &[]);
        assert!(headset.output().contains("Your room cannot be shown"), "{}", headset.output());
        assert_eq!(headset.composition(), "OPAQUE, picture 80x60");
        assert_eq!(clear_and_opaque(&headset)[0], 0.0);
        headset.quit();
    });
}

/// How many pixels above the horizon are the HUD's: dark, and all but opaque. An arm is opaque or, at its edge, at
/// most three quarters so, and a HUD that is not on the wrist hangs below the horizon.
fn raised_hud_pixels(headset: &Headset) -> usize {
    let pixels = left_eye(headset);
    let is_hud = |&&[red, green, blue, alpha]: &&[u8; 4]| red.max(green).max(blue) < 80 && (200..255).contains(&alpha);
    pixels[..pixels.len() / 2].iter().filter(is_hud).count()
}

#[test]
fn the_arena_shows_its_score_over_the_wrist_that_is_looked_at() {
    with_monado(|| {
        let mut headset = Headset::new(&[PASSTHROUGH]);
        headset.situation.photographs = true;
        settings(&headset, serde_json::json!({"passthrough": true, "hold_frame_rate": false, "render_scale": 1}));
        headset.remote.controllers[LEFT].pose.position = headset.remote.head.position + Vec3::new(0.0, -0.1, -0.45);
        start(&mut headset, &[]);
        headset.settle(0.3);
        assert_eq!(raised_hud_pixels(&headset), 0);
        open_and_click(&mut headset, &["Arena", "Enter the arena"]);
        headset.settle(0.5);
        let shown = raised_hud_pixels(&headset);
        assert!(shown > 200, "only {shown} pixels are the HUD's");
        headset.quit();
    });
}
