//! Synthesised sounds.

/// Samples a second in every built-in sound.
pub const SOUND_RATE_HZ: u32 = 32_000;

/// The names that [`sound`] knows.
pub const SOUNDS: [&str; 1] = ["click"];

/// Mono samples within ±1, or none for an unknown name. Each `variant` differs a little, so repeats sound natural.
pub fn sound(name: &str, variant: u32) -> Vec<f32> {
    let count = if SOUNDS.contains(&name) { SOUND_RATE_HZ / 20 } else { 0 };
    let times_s = (0..count).map(|index| index as f32 / SOUND_RATE_HZ as f32);
    times_s.map(|t| (t * (9000.0 + 100.0 * variant as f32)).sin() * (-t * 120.0).exp() * 0.5).collect()
}
