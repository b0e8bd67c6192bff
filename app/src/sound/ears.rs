//! How a sound reaches each ear: later, quieter and duller on the far side of the head, and with distance.

use std::f32::consts::TAU;

use glam::Vec3;

const HEAD_RADIUS_M: f32 = 0.0875;
const SPEED_OF_SOUND_MPS: f32 = 343.0;
/// Within this distance a sound grows no louder.
const FULL_LEVEL_M: f32 = 2.0;
/// Within this distance a sound spreads to both ears, so that passing through the head does not flip it.
const INSIDE_HEAD_M: f32 = 0.25;
const CLEAR_HZ: f32 = 16_000.0;
/// Above this, the head hides a sound that is straight out from the other ear.
const SHADOW_HZ: f32 = 1_400.0;

/// The way from a sound to one ear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Path {
    pub gain: f32,
    pub delay_s: f32,
    /// The share of the way to each new sample that a one-pole low-pass filter goes.
    pub clarity: f32,
}

impl Path {
    /// For a sound that is in no place.
    pub const DIRECT: Path = Path { gain: 0.75, delay_s: 0.0, clarity: 1.0 };

    pub fn lerp(self, other: Path, share: f32) -> Path {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Path {
            gain: mix(self.gain, other.gain),
            delay_s: mix(self.delay_s, other.delay_s),
            clarity: mix(self.clarity, other.clarity),
        }
    }
}

/// The paths to the left and right ears from a point in the head's space.
pub fn paths(source_m: Vec3, rate_hz: f32) -> [Path; 2] {
    let distance_m = source_m.length();
    let toward = source_m / distance_m.max(INSIDE_HEAD_M);
    [-1.0, 1.0].map(|side: f32| {
        let facing = (toward.x * side).clamp(-1.0, 1.0);
        let hidden = (-facing).max(0.0);
        // The outer ear dulls what is behind, which is all that tells it from what is ahead; air dulls what is far.
        let dulling = (1.0 - 0.7 * toward.z.max(0.0)) / (1.0 + distance_m / 30.0);
        let cutoff_hz = CLEAR_HZ * (SHADOW_HZ / CLEAR_HZ).powf(hidden) * dulling;
        Path {
            gain: (Path::DIRECT.gain + 0.25 * facing) * FULL_LEVEL_M / distance_m.max(FULL_LEVEL_M),
            // Woodworth's formula: straight to the edge of a spherical head, then round it.
            delay_s: HEAD_RADIUS_M * (hidden + hidden.asin()) / SPEED_OF_SOUND_MPS,
            clarity: 1.0 - (-TAU * cutoff_hz / rate_hz).exp(),
        }
    })
}
