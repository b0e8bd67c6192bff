//! Sums the playing sounds into two ears. It knows no device, and never allocates once made.

use arrayvec::ArrayVec;
use echoform_assets::Rigid;
use echoform_assets::builtin::SOUND_RATE_HZ;
use glam::Vec3;

use super::bank::{Bank, SoundId};
use super::ears::{Path, paths};

const MOST_VOICES: usize = 48;
/// How long levels take to follow a change, which keeps a snap turn from clicking.
const GLIDE_S: f32 = 0.015;
const LOOP_GLIDE_S: f32 = 0.12;
/// The speeds at which the wind of flight begins, and is loudest.
const WIND_MPS: [f32; 2] = [5.0, 22.0];
/// Above this level the mix is squeezed rather than clipped.
const KNEE: f32 = 0.7;

/// Who is listening.
#[derive(Clone, Copy, Debug)]
pub struct Listener {
    /// The head, or the camera.
    pub world_from_head: Rigid,
    /// From 0 to 1.
    pub volume: f32,
    /// How fast the player is going, which is heard as wind.
    pub speed_mps: f32,
    /// Whether time is running backward.
    pub rewinding: bool,
}

impl Listener {
    const ABSENT: Listener =
        Listener { world_from_head: Rigid::IDENTITY, volume: 0.0, speed_mps: 0.0, rewinding: false };
}

/// What the frame thread tells the mixer.
#[derive(Clone, Copy, Debug)]
pub enum Message {
    Listen(Listener),
    /// A sound with no position is heard in both ears alike.
    Play {
        sound: SoundId,
        position_m: Option<Vec3>,
        /// From 0 to 1.
        gain: f32,
    },
}

struct Voice {
    sound: SoundId,
    variant: usize,
    position_m: Option<Vec3>,
    gain: f32,
    /// In the sound's own samples.
    cursor: f32,
    paths: [Path; 2],
    filtered: [f32; 2],
}

#[derive(Clone, Copy, Default)]
struct Loop {
    cursor: f64,
    gain: f32,
}

pub struct Mixer {
    bank: Bank,
    listener: Listener,
    volume: f32,
    voices: ArrayVec<Voice, MOST_VOICES>,
    loops: [Loop; 3],
    started: usize,
    /// The device's samples a second.
    pub rate_hz: f32,
}

/// The value between samples, with silence before and after them.
fn read(samples: &[f32], cursor: f32) -> f32 {
    match samples.get(cursor as usize..cursor as usize + 2) {
        Some(&[from, to]) if cursor >= 0.0 => from + (to - from) * cursor.fract(),
        _ => 0.0,
    }
}

fn paths_to(listener: &Listener, position_m: Option<Vec3>, rate_hz: f32) -> [Path; 2] {
    let in_head_m = position_m.map(|position_m| listener.world_from_head.inverse().transform_point(position_m));
    in_head_m.filter(|point| point.length().is_finite()).map_or([Path::DIRECT; 2], |point| paths(point, rate_hz))
}

impl Mixer {
    pub fn new(bank: Bank, rate_hz: f32) -> Mixer {
        let (voices, loops) = (ArrayVec::new(), [Loop::default(); 3]);
        Mixer { bank, listener: Listener::ABSENT, volume: 0.0, voices, loops, started: 0, rate_hz }
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Listen(listener) if listener.volume.is_finite() && listener.speed_mps.is_finite() => {
                self.listener = listener;
            }
            Message::Listen(_) => {}
            Message::Play { sound, position_m, gain } => {
                if self.voices.is_full() {
                    let loudness = |index: &usize| {
                        let voice = &self.voices[*index];
                        voice.gain * voice.paths[0].gain / (1.0 + voice.cursor / 1000.0)
                    };
                    let faintest = (0..MOST_VOICES).min_by(|a, b| loudness(a).total_cmp(&loudness(b)));
                    self.voices.swap_remove(faintest.unwrap_or(0));
                }
                self.started = self.started.wrapping_add(1);
                let paths = paths_to(&self.listener, position_m, self.rate_hz);
                self.voices.push(Voice {
                    sound,
                    variant: self.started,
                    position_m,
                    gain: if gain.is_finite() { gain.clamp(0.0, 1.0) } else { 0.0 },
                    cursor: 0.0,
                    paths,
                    filtered: [0.0; 2],
                });
            }
        }
    }

    /// Overwrites `frames`, each a left and a right sample within ±1.
    pub fn render(&mut self, frames: &mut [[f32; 2]]) {
        frames.fill([0.0; 2]);
        self.add_voices(frames);
        self.add_loops(frames);
        // Squared, a volume slider feels even along its length.
        let (volume, glide) = (self.listener.volume.clamp(0.0, 1.0).powi(2), 1.0 / (GLIDE_S * self.rate_hz));
        for frame in frames {
            self.volume += (volume - self.volume).clamp(-glide, glide);
            *frame = frame.map(|sample| {
                let (sample, room) = (sample * self.volume, 1.0 - KNEE);
                let over = (sample.abs() - KNEE).max(0.0);
                (sample.abs().min(KNEE) + room * over / (room + over)).copysign(sample)
            });
        }
    }

    fn add_voices(&mut self, frames: &mut [[f32; 2]]) {
        let (step, glide) = (SOUND_RATE_HZ as f32 / self.rate_hz, 1.0 / (GLIDE_S * self.rate_hz));
        self.voices.retain(|voice| {
            let samples = self.bank.samples(voice.sound, voice.variant);
            for (ear, target) in paths_to(&self.listener, voice.position_m, self.rate_hz).into_iter().enumerate() {
                let (path, filtered) = (&mut voice.paths[ear], &mut voice.filtered[ear]);
                for (index, frame) in frames.iter_mut().enumerate() {
                    *path = path.lerp(target, glide);
                    let cursor = voice.cursor + index as f32 * step - path.delay_s * SOUND_RATE_HZ as f32;
                    *filtered += (read(samples, cursor) - *filtered) * path.clarity;
                    frame[ear] += *filtered * path.gain * voice.gain;
                }
            }
            voice.cursor += frames.len() as f32 * step;
            voice.cursor < samples.len() as f32
        });
    }

    fn add_loops(&mut self, frames: &mut [[f32; 2]]) {
        let rush = ((self.listener.speed_mps - WIND_MPS[0]) / (WIND_MPS[1] - WIND_MPS[0])).clamp(0.0, 1.0);
        let levels = [("ambience", 1.0), ("wind", rush), ("rewind", f32::from(self.listener.rewinding))];
        let (step, glide) = (f64::from(SOUND_RATE_HZ) / f64::from(self.rate_hz), 1.0 / (LOOP_GLIDE_S * self.rate_hz));
        for (playing, (name, level)) in self.loops.iter_mut().zip(levels) {
            let Some(sound) = SoundId::named(name).filter(|_| level > 0.0 || playing.gain > 0.0) else { continue };
            let samples = self.bank.samples(sound, 0);
            for frame in frames.iter_mut() {
                playing.gain += (level - playing.gain).clamp(-glide, glide);
                playing.cursor = (playing.cursor + step) % samples.len() as f64;
                // Each ear hears a different moment, which puts the sound all round the listener.
                for (sample, ahead) in frame.iter_mut().zip([0, SOUND_RATE_HZ as usize / 37]) {
                    let [from, to] =
                        [0, 1].map(|next| samples[(playing.cursor as usize + ahead + next) % samples.len()]);
                    *sample += (from + (to - from) * playing.cursor.fract() as f32) * playing.gain;
                }
            }
        }
    }
}
