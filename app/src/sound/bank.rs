//! The samples of every sound, made once before the device starts.

use echoform_assets::builtin::{SOUNDS, sound};

/// These are heard many times in a row, so each has several variants.
const OFTEN_HEARD: [&str; 5] = ["footstep", "impact", "hit", "throw", "catch"];
const VARIANTS: u32 = 4;

/// One of the built-in sounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SoundId(usize);

impl SoundId {
    pub fn named(name: &str) -> Option<SoundId> {
        SOUNDS.iter().position(|&known| known == name).map(SoundId)
    }
}

/// Each sound's variants.
#[derive(Clone)]
pub struct Bank(Vec<Vec<Vec<f32>>>);

impl Bank {
    pub fn synthesise() -> Bank {
        let count = |name| if OFTEN_HEARD.contains(name) { VARIANTS } else { 1 };
        Bank(SOUNDS.iter().map(|name| (0..count(name)).map(|variant| sound(name, variant)).collect()).collect())
    }

    /// Any `variant` is valid.
    pub fn samples(&self, sound: SoundId, variant: usize) -> &[f32] {
        let variants = &self.0[sound.0];
        &variants[variant % variants.len()]
    }
}
