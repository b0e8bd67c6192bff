use std::sync::LazyLock;

use echoform_assets::Rigid;
use glam::{Quat, vec3};

use super::bank::Bank;
use super::mixer::Mixer;
use super::*;

const RATE_HZ: f32 = 48_000.0;
const STILL: Listener = Listener { world_from_head: Rigid::IDENTITY, volume: 1.0, speed_mps: 0.0, rewinding: false };

static BANK: LazyLock<Bank> = LazyLock::new(Bank::synthesise);

/// Half a second of what a stereo device would be given after `act`.
fn record(listener: Listener, act: impl FnOnce(&Sound)) -> Vec<[f32; 2]> {
    let (messages, inbox) = sync_channel(QUEUE_LENGTH);
    let (sound, mut mixer) = (Sound { messages, _alive: channel().0 }, Mixer::new(BANK.clone(), RATE_HZ));
    let mut frames = vec![[0.0; 2]; 24_000];
    sound.listen(listener);
    device::fill(frames[..2_000].as_flattened_mut(), 2, &mut mixer, &inbox);
    act(&sound);
    device::fill(frames.as_flattened_mut(), 2, &mut mixer, &inbox);
    frames
}

/// Each ear's samples of one sound, less the ambience.
fn heard(listener: Listener, position_m: Vec3) -> [Vec<f32>; 2] {
    let (with, without) =
        (record(listener, |sound| sound.play("shatter", Some(position_m), 1.0)), record(listener, |_| {}));
    [0, 1].map(|ear| with.iter().zip(&without).map(|(with, without)| with[ear] - without[ear]).collect())
}

fn level(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

/// How much of the sound is in high frequencies.
fn brightness(samples: &[f32]) -> f32 {
    level(&samples.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()) / level(samples)
}

#[test]
fn a_sound_on_the_right_reaches_the_left_ear_later_quieter_and_duller() {
    let [left, right] = heard(STILL, vec3(3.0, 0.0, 0.0));
    let onset_s = |samples: &[f32]| samples.iter().position(|&sample| sample != 0.0).unwrap() as f32 / RATE_HZ;
    let delay_s = onset_s(&left) - onset_s(&right);
    assert!((0.000_6..0.000_72).contains(&delay_s), "{delay_s} s");
    assert!(level(&left) < level(&right) * 0.5);
    assert!(brightness(&left) < brightness(&right) * 0.6);
}

#[test]
fn turning_to_face_a_sound_centres_it_and_turning_away_dulls_it() {
    let facing =
        |turn_rad: f32| Listener { world_from_head: Rigid::new(Vec3::Y, Quat::from_rotation_y(turn_rad)), ..STILL };
    let [left, right] = heard(facing(-std::f32::consts::FRAC_PI_2), vec3(3.0, 1.0, 0.0));
    assert!((level(&left) / level(&right) - 1.0).abs() < 0.01);
    let [behind, _] = heard(facing(std::f32::consts::FRAC_PI_2), vec3(3.0, 1.0, 0.0));
    assert!(brightness(&behind) < brightness(&left) * 0.9);
}

#[test]
fn twice_as_far_is_half_as_loud() {
    let [near, far] = [-3.0, -6.0].map(|z| level(&heard(STILL, vec3(0.0, 0.0, z))[0]));
    assert!((far / near - 0.5).abs() < 0.03, "{near} and {far}");
}

#[test]
fn a_flood_of_sounds_and_bad_numbers_stays_within_range() {
    let frames = record(STILL, |sound| {
        sound.listen(Listener { volume: f32::NAN, ..STILL });
        for position_m in [Vec3::ZERO, Vec3::NAN, Vec3::MAX, Vec3::X].into_iter().cycle().take(10 * QUEUE_LENGTH) {
            sound.play("thrust", Some(position_m), 1.0);
        }
    });
    assert!(frames.as_flattened().iter().all(|sample| sample.abs() <= 1.0));
    assert!(level(frames.as_flattened()) > 0.3);
}

#[test]
fn speed_and_rewinding_are_heard_and_no_volume_is_silence() {
    let level_of = |listener| level(record(listener, |sound| sound.play("click", None, 1.0)).as_flattened());
    assert!(level_of(Listener { speed_mps: 20.0, ..STILL }) > level_of(STILL) * 2.0);
    assert!(level_of(Listener { rewinding: true, ..STILL }) > level_of(STILL) * 2.0);
    assert_eq!(level_of(Listener { volume: 0.0, speed_mps: 20.0, ..STILL }), 0.0);
}
