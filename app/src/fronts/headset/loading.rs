//! What the headset shows until the game is ready: the sky, a floor to stand on and the player's hands.

use echoform_assets::Rigid;
use echoform_render::{Camera, DrawList, Fov};
use echoform_xr::{Eye, Frame, Input};
use glam::{Vec3, Vec4};

const GLOW: Vec3 = Vec3::new(0.25, 0.8, 1.0);
const RINGS: u8 = 8;
const RING_SPACING_M: f32 = 0.75;
/// Slow enough not to be mistaken for the floor moving.
const RIPPLE_S: f64 = 2.5;

/// The frame's eyes as cameras, taken from the stage to the world.
pub(super) fn cameras(eyes: [Eye; 2], world_from_stage: Rigid) -> [Camera; 2] {
    eyes.map(|Eye { pose, fov_rad: [left, right, up, down], .. }| Camera {
        world_from_eye: world_from_stage * Rigid::from_array(pose),
        fov: Fov { left, right, up, down },
    })
}

pub(super) fn draw(frame: &Frame, input: &Input, list: &mut DrawList) {
    let Some(eyes) = frame.eyes else { return };
    list.clear();
    list.set_stereo(cameras(eyes, Rigid::IDENTITY));
    // The rings stand still, and a brightness runs outward through them.
    let phase = (frame.time_s / RIPPLE_S).fract() as f32;
    for ring in 1..=RINGS {
        let outward = f32::from(ring) / f32::from(RINGS + 1);
        let lit = 0.5 + 0.5 * ((outward - phase) * std::f32::consts::TAU).cos();
        let colour: Vec4 = GLOW.extend((0.2 + 0.8 * lit * lit) * (1.0 - outward));
        list.shapes.ring(Vec3::ZERO, Vec3::Y, f32::from(ring) * RING_SPACING_M, 0.03, colour);
    }
    let grips = input.controllers.iter().flatten().filter_map(|controller| controller.grip);
    for pose in grips {
        list.shapes.glow(Vec3::from_slice(&pose), 0.06, GLOW);
    }
    for joint in input.hands.iter().flatten().flat_map(|hand| &hand.joints) {
        list.shapes.dot(Vec3::from_slice(joint), 0.005, GLOW.extend(1.0));
    }
}
