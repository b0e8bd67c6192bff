//! Synthesised sounds. Those with a pitch share the key of D minor, so that they sit together and with the ambience.

mod synth;

use self::synth::{Envelope, Track, struck, swell};

/// Samples a second in every built-in sound.
pub const SOUND_RATE_HZ: u32 = 32_000;

/// The names that [`sound`] knows. The last three are loops.
pub const SOUNDS: &[&str] = &[
    "footstep",
    "jump",
    "land",
    "teleport",
    "wind_up",
    "thrust",
    "throw",
    "recall",
    "catch",
    "impact",
    "shatter",
    "form",
    "dissolve",
    "hit",
    "block",
    "defeat",
    "fireball",
    "fire_burst",
    "countdown",
    "record_start",
    "click",
    "knock",
    "grab",
    "threat",
    "parry",
    "rewind",
    "wind",
    "ambience",
];

/// D, F, G, A, C and D again.
const SCALE_HZ: [f32; 6] = [293.66, 349.23, 392.0, 440.0, 523.25, 587.33];

/// Mono samples within ±1, or none for an unknown name. Each `variant` differs a little, so repeats sound natural.
pub fn sound(name: &str, variant: u32) -> Vec<f32> {
    let (noisy, tuned) = (Track::new(variant, 0.09), Track::new(variant, 0.0));
    match name {
        "footstep" => footfall(noisy, 1.0).finish(0.22),
        "land" => footfall(noisy, 2.4).finish(0.55),
        "jump" => whoosh(noisy, 0.04, [380.0, 1300.0]).finish(0.2),
        "throw" => throw(noisy).finish(0.45),
        "teleport" => teleport(tuned).finish(0.35),
        "wind_up" => wind_up(noisy).finish(0.4),
        "thrust" => blast(noisy, 1.7, [1500.0, 160.0]).finish(0.8),
        "fireball" => blast(noisy, 0.7, [300.0, 1400.0]).finish(0.55),
        "fire_burst" => blast(noisy, 0.9, [2200.0, 120.0]).finish(0.75),
        "recall" => recall(tuned).finish(0.35),
        "catch" => clash(noisy, 0.12, 880.0).finish(0.45),
        "impact" => clash(noisy, 0.4, 520.0).finish(0.75),
        "block" => clash(noisy, 0.8, 1175.0).finish(0.65),
        "parry" => parry(noisy).finish(0.75),
        "knock" => knock(Track::new(variant, 0.2)).finish(0.6),
        "grab" => footfall(noisy, 0.5).finish(0.25),
        "threat" => threat(tuned).finish(0.4),
        "shatter" => shatter(noisy).finish(0.7),
        "hit" => hit(noisy).finish(0.8),
        "form" => shimmer(tuned, true).finish(0.5),
        "dissolve" => shimmer(tuned, false).finish(0.5),
        "defeat" => chime(tuned, &[440.0, 349.23, 293.66, 146.83], 0.9).finish(0.5),
        "countdown" => chime(tuned, &[880.0], 0.16).finish(0.3),
        "record_start" => chime(tuned, &[880.0, 1174.66], 0.45).finish(0.35),
        "click" => click(tuned).finish(0.2),
        "rewind" => rewind(tuned).looped(1.2, 0.3),
        "wind" => wind(noisy, 4.0, 700.0).looped(4.0, 0.6),
        "ambience" => ambience(tuned).looped(16.0, 0.09),
        _ => Vec::new(),
    }
}

/// A heel, then the scuff of the sole.
fn footfall(mut track: Track, weight: f32) -> Track {
    track.tone(struck(0.0, 0.07 * weight, 0.9), [150.0, 62.0], 0.0);
    track.noise(struck(0.0, 0.05 * weight, 0.8), [1100.0, 450.0], 1.0);
    let sole_s = 0.025 + track.chance() * 0.025;
    track.noise(struck(sole_s, 0.06 * weight, 0.22), [3200.0, 1900.0], 0.9);
    track
}

fn whoosh(mut track: Track, rise_s: f32, glide_hz: [f32; 2]) -> Track {
    track.noise(swell(rise_s, 0.28, 1.0), glide_hz, 1.8);
    track
}

/// The swing, then the axe's first turns going away.
fn throw(track: Track) -> Track {
    let mut track = whoosh(track, 0.05, [1700.0, 500.0]);
    for turn in [1.0, 2.0, 3.0] {
        track.noise(Envelope { start_s: turn * 0.13, ..swell(0.04, 0.13, 0.6 / turn) }, [900.0, 450.0], 3.5);
    }
    track
}

fn teleport(track: Track) -> Track {
    let mut track = whoosh(track, 0.02, [900.0, 3500.0]);
    track.tone(swell(0.02, 0.22, 0.6), [SCALE_HZ[0], SCALE_HZ[0] * 4.0], 0.4);
    track.reverberate(0.4, 0.4);
    track
}

/// A turbine spinning up, for as long as a thrust winds up.
fn wind_up(mut track: Track) -> Track {
    track.tone(swell(0.55, 0.15, 0.5), [70.0, 330.0], 1.6);
    track.tone(swell(0.58, 0.10, 0.2), [420.0, 2000.0], 0.3);
    track.noise(swell(0.58, 0.12, 0.7), [300.0, 3000.0], 3.0);
    track
}

/// A thump, a roar and the crackle of flame.
fn blast(mut track: Track, length_s: f32, roar_hz: [f32; 2]) -> Track {
    track.tone(struck(0.0, length_s * 0.35, 1.3), [120.0, 36.0], 0.5);
    track.noise(swell(0.025, length_s, 1.0), roar_hz, 0.8);
    track.noise(swell(0.06, length_s, 0.9), [170.0, 70.0], 1.2);
    for _ in 0..18 {
        let when = track.chance();
        track.noise(struck(when * length_s * 0.6, 0.012, 0.5 * (1.0 - when)), [3400.0, 2400.0], 1.5);
    }
    track.reverberate(0.5, 0.25);
    track
}

fn recall(track: Track) -> Track {
    let mut track = whoosh(track, 0.25, [500.0, 2200.0]);
    track.metal(swell(0.2, 0.4, 0.5), SCALE_HZ[3] * 2.0);
    track.reverberate(0.4, 0.3);
    track
}

/// A knock, and metal that rings for `ring_s`.
fn clash(mut track: Track, ring_s: f32, pitch_hz: f32) -> Track {
    track.tone(struck(0.0, 0.13, 1.2), [230.0, 75.0], 0.6);
    track.noise(struck(0.0, 0.05, 1.2), [3000.0, 900.0], 0.8);
    track.metal(struck(0.002, ring_s, 0.18 + ring_s * 0.4), pitch_hz);
    track.reverberate(0.1 + ring_s * 0.6, 0.22);
    track
}

/// Hollow wood.
fn knock(mut track: Track) -> Track {
    for (pitch_hz, ring_s, gain) in [(135.0, 0.14, 1.0), (310.0, 0.09, 0.7), (570.0, 0.05, 0.4)] {
        track.tone(struck(0.0, ring_s, gain), [pitch_hz * 1.1, pitch_hz], 0.1);
    }
    track.noise(struck(0.0, 0.03, 0.8), [1900.0, 700.0], 1.0);
    track.reverberate(0.15, 0.15);
    track
}

/// A clash that rings on, a fifth apart, so that it is told from a block by ear.
fn parry(track: Track) -> Track {
    let mut track = clash(track, 1.1, SCALE_HZ[0] * 4.0);
    track.metal(struck(0.03, 0.9, 0.4), SCALE_HZ[3] * 4.0);
    track
}

/// A drawn breath that rises, before an echo's blow.
fn threat(mut track: Track) -> Track {
    track.noise(swell(0.3, 0.08, 0.8), [400.0, 2600.0], 3.0);
    track.tone(swell(0.3, 0.1, 0.5), [SCALE_HZ[0] / 2.0, SCALE_HZ[0]], 1.2);
    track
}

fn shatter(track: Track) -> Track {
    let mut track = clash(track, 0.15, 700.0);
    track.noise(struck(0.0, 0.3, 0.7), [6000.0, 3000.0], 0.8);
    for _ in 0..22 {
        let (when, pitch) = (track.chance().powi(2), track.chance());
        track.metal(struck(when * 0.5, 0.14, 0.26 * (1.1 - when)), 1800.0 + pitch * 4200.0);
    }
    track
}

fn hit(mut track: Track) -> Track {
    track.tone(struck(0.0, 0.22, 1.5), [170.0, 44.0], 1.1);
    track.noise(struck(0.0, 0.09, 1.2), [1500.0, 350.0], 0.9);
    track.tone(struck(0.01, 0.15, 0.22), [900.0, 260.0], 2.0);
    track.reverberate(0.25, 0.15);
    track
}

/// A run of glassy notes over a breath, upward for something that gathers and downward for something that scatters.
fn shimmer(mut track: Track, gathers: bool) -> Track {
    for step in 0..SCALE_HZ.len() {
        let note_hz = SCALE_HZ[if gathers { step } else { SCALE_HZ.len() - 1 - step }] * 2.0;
        track.metal(Envelope { start_s: step as f32 * 0.075, ..swell(0.015, 0.45, 0.25) }, note_hz);
    }
    if gathers {
        track.noise(swell(0.5, 0.3, 0.5), [500.0, 5000.0], 2.5);
        track.tone(swell(0.45, 0.6, 0.6), [SCALE_HZ[0] / 4.0; 2], 1.2);
    } else {
        track.noise(swell(0.01, 1.0, 0.6), [6000.0, 600.0], 2.0);
        track.tone(struck(0.0, 0.6, 0.7), [SCALE_HZ[0] / 2.0, 40.0], 0.8);
    }
    track.reverberate(1.0, 0.5);
    track
}

fn chime(mut track: Track, notes_hz: &[f32], ring_s: f32) -> Track {
    for (index, &note_hz) in notes_hz.iter().enumerate() {
        track.tone(Envelope { start_s: index as f32 * ring_s * 0.2, ..swell(0.006, ring_s, 1.0) }, [note_hz; 2], 0.35);
    }
    track.reverberate(ring_s, 0.3);
    track
}

fn click(mut track: Track) -> Track {
    track.tone(struck(0.0, 0.04, 1.0), [1760.0, 1175.0], 0.0);
    track.noise(struck(0.0, 0.008, 0.5), [4000.0; 2], 1.0);
    track
}

/// Notes that swell and stop short, as a recording played backward does.
fn rewind(mut track: Track) -> Track {
    for step in 0..8_u8 {
        let (start_s, note_hz) = (f32::from(step) * 0.15, SCALE_HZ[usize::from(step * 5) % SCALE_HZ.len()]);
        track.tone(Envelope { start_s, ..swell(0.3, 0.03, 0.5) }, [note_hz * 1.8, note_hz * 2.0], 0.7);
        track.noise(Envelope { start_s, ..swell(0.25, 0.05, 0.35) }, [900.0, 3200.0], 2.5);
    }
    track
}

/// Overlapping gusts.
fn wind(mut track: Track, length_s: f32, pitch_hz: f32) -> Track {
    for gust in 0..8_u8 {
        let glide_hz = [(); 2].map(|()| pitch_hz * (0.5 + track.chance()));
        let envelope =
            Envelope { start_s: f32::from(gust) * length_s / 8.0, ..swell(length_s * 0.2, length_s * 0.5, 1.0) };
        track.noise(envelope, glide_hz, 1.3);
    }
    track
}

/// A breeze, under slow chords.
fn ambience(track: Track) -> Track {
    let mut track = wind(track, 16.0, 320.0);
    for (start_s, chord_hz) in [(0.0, [146.83, 220.0, 349.23]), (8.0, [116.54, 174.61, 293.66])] {
        for note_hz in chord_hz {
            track.tone(Envelope { start_s, ..swell(4.0, 12.0, 0.55) }, [note_hz; 2], 0.0);
        }
    }
    track
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sound_is_audible_within_range_and_ends_without_a_click() {
        for (index, name) in SOUNDS.iter().enumerate() {
            let samples = sound(name, 1);
            assert!(samples.iter().all(|sample| sample.abs() <= 1.0), "{name}");
            let mean =
                |of: fn(f32) -> f32| samples.iter().map(|&sample| of(sample)).sum::<f32>() / samples.len() as f32;
            assert!(mean(|sample| sample * sample).sqrt() > 0.01, "{name} is too quiet");
            assert!(mean(|sample| sample).abs() < 0.005, "{name} is off centre");
            let (first, last) = (samples[0], samples[samples.len() - 1]);
            if index < SOUNDS.len() - 3 {
                assert!(first.abs() < 0.002, "{name} runs from {first} to {last}");
                assert!(last.abs() < 0.002, "{name} runs from {first} to {last}");
            } else {
                let steepest = samples.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
                assert!((first - last).abs() <= steepest, "{name} jumps where it loops");
            }
        }
    }

    #[test]
    fn variants_differ_and_repeat() {
        assert_eq!(sound("footstep", 2), sound("footstep", 2));
        assert_ne!(sound("footstep", 2), sound("footstep", 3));
        assert!(sound("kazoo", 0).is_empty());
    }
}
