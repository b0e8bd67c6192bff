//! A small synthesiser: layers of swept tones, filtered noise and struck metal, summed on one track.

use std::f32::consts::{PI, TAU};

use super::SOUND_RATE_HZ;
use crate::builtin::field::{ease, random};

const RATE_HZ: f32 = SOUND_RATE_HZ as f32;

/// When a layer sounds, and how loudly. It swells for `rise_s`, then dies away over `fall_s`.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub start_s: f32,
    pub rise_s: f32,
    pub fall_s: f32,
    pub gain: f32,
}

/// An envelope that starts at once, as a blow does.
pub fn struck(start_s: f32, fall_s: f32, gain: f32) -> Envelope {
    Envelope { start_s, rise_s: 0.002, fall_s, gain }
}

/// An envelope that swells from the start of the track.
pub fn swell(rise_s: f32, fall_s: f32, gain: f32) -> Envelope {
    Envelope { start_s: 0.0, rise_s, fall_s, gain }
}

/// Samples being summed. The track grows to hold its layers.
pub struct Track {
    samples: Vec<f32>,
    seed: u32,
    /// Multiplies every frequency.
    pitch: f32,
}

impl Track {
    /// Variant 0 is at the written pitch; others are within `detune` of it, with other noise.
    pub fn new(variant: u32, detune: f32) -> Track {
        let pitch = if variant == 0 { 1.0 } else { 1.0 + (random(variant) * 2.0 - 1.0) * detune };
        Track { samples: Vec::new(), seed: variant.wrapping_mul(1 << 22), pitch }
    }

    /// The next of this variant's numbers from 0 to 1.
    pub fn chance(&mut self) -> f32 {
        self.seed = self.seed.wrapping_add(1);
        random(self.seed)
    }

    /// Adds `wave`, which is given a frequency in cycles a sample that glides between two in hertz.
    fn layer(&mut self, envelope: Envelope, [from_hz, to_hz]: [f32; 2], mut wave: impl FnMut(f32) -> f32) {
        let first = (envelope.start_s * RATE_HZ) as usize;
        let count = ((envelope.rise_s + envelope.fall_s) * RATE_HZ) as usize;
        self.samples.resize(self.samples.len().max(first + count), 0.0);
        let (mut frequency, glide) = (from_hz * self.pitch / RATE_HZ, (to_hz / from_hz).powf(1.0 / count as f32));
        for (index, sample) in self.samples[first..first + count].iter_mut().enumerate() {
            let time_s = index as f32 / RATE_HZ;
            let left = (1.0 - (time_s - envelope.rise_s) / envelope.fall_s).min(1.0);
            *sample += wave(frequency) * ease(0.0, envelope.rise_s, time_s) * left * left * left * envelope.gain;
            frequency *= glide;
        }
    }

    /// A sine wave, which `edge` from 0 to about 2 makes brassier.
    pub fn tone(&mut self, envelope: Envelope, glide_hz: [f32; 2], edge: f32) {
        let mut phase = 0.0_f32;
        self.layer(envelope, glide_hz, |frequency| {
            phase = (phase + frequency).fract();
            let sine = (phase * TAU).sin();
            if edge == 0.0 { sine } else { (phase * TAU + sine * edge).sin() }
        });
    }

    /// A band of noise, which `sharpness` from about 0.7 to 10 narrows from a rush to a whistle.
    pub fn noise(&mut self, envelope: Envelope, glide_hz: [f32; 2], sharpness: f32) {
        let (mut seed, mut band, mut low) = (self.chance().to_bits(), 0.0, 0.0);
        self.layer(envelope, glide_hz, |frequency| {
            // A trapezoidal state-variable filter, which stays stable however fast it is swept.
            seed = seed.wrapping_add(1);
            let tuning = PI * frequency;
            let passed =
                (band + tuning * (random(seed) * 2.0 - 1.0 - low)) / (1.0 + tuning * (tuning + 1.0 / sharpness));
            band = 2.0 * passed - band;
            low += 2.0 * tuning * passed;
            passed / (tuning * sharpness).sqrt()
        });
    }

    /// The ring of a metal bar, whose higher modes die sooner.
    pub fn metal(&mut self, envelope: Envelope, pitch_hz: f32) {
        for (ratio, share) in [(1.0, 1.0), (1.008, 0.6), (2.76, 0.55), (5.4, 0.3)] {
            if pitch_hz * ratio < RATE_HZ * 0.4 {
                let mode = Envelope { fall_s: envelope.fall_s * share, gain: envelope.gain * share, ..envelope };
                self.tone(mode, [pitch_hz * ratio; 2], 0.0);
            }
        }
    }

    /// Adds a tail of dense echoes.
    pub fn reverberate(&mut self, tail_s: f32, wetness: f32) {
        self.samples.resize(self.samples.len() + (tail_s * RATE_HZ) as usize, 0.0);
        let dry = self.samples.clone();
        for delay in [953, 1187, 1319, 1601, 1811] {
            let feedback = 0.002_f32.powf(delay as f32 / RATE_HZ / tail_s);
            let (mut line, mut dulled) = (vec![0.0; delay], 0.0);
            for (index, (sample, dry)) in self.samples.iter_mut().zip(&dry).enumerate() {
                dulled += (line[index % delay] - dulled) * 0.55;
                line[index % delay] = dry + dulled * feedback;
                *sample += dulled * wetness * 0.4;
            }
        }
    }

    /// Folds the track round a loop of this length, so that what rings on at the end is heard at the start.
    pub fn looped(mut self, length_s: f32, peak: f32) -> Vec<f32> {
        let length = (length_s * RATE_HZ) as usize;
        self.samples.resize(self.samples.len().max(length), 0.0);
        for (index, sample) in self.samples.split_off(length).into_iter().enumerate() {
            self.samples[index % length] += sample;
        }
        self.finish(peak)
    }

    /// The samples, with the loudest at `peak`.
    pub fn finish(self, peak: f32) -> Vec<f32> {
        let loudest = self.samples.iter().fold(f32::MIN_POSITIVE, |loudest, sample| sample.abs().max(loudest));
        self.samples.into_iter().map(|sample| sample * peak / loudest).collect()
    }
}
