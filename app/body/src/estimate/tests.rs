//! The Rust and the trainer must compute the same. `trainer/agreement.py` writes what the trainer makes of a few ticks.

use bytemuck::{Zeroable, cast_slice};
use echoform_assets::{Bone, Rigid, Side};
use glam::{Quat, Vec3};
use serde::Deserialize;

use super::features::{SENSORS, Senses, TICK_S};
use super::guess::Guess;
use super::network::{Future, Network, Outputs, Past};
use super::sample::Sample;
use super::{Estimate, limbs, trunk};
use crate::figure::Limb;
use crate::{Tracking, wrist_from_hand_joint};

#[derive(Deserialize)]
struct Agreement {
    wrist_span_m: f32,
    /// For each tick, each sensor's joint if it is there.
    ticks: Vec<[Option<[f32; 7]>; SENSORS.len()]>,
    /// The outputs after the last tick, and those for the first with hindsight.
    live: Vec<f32>,
    hindsight: Vec<f32>,
    /// From the head, in the facing's space: the wrists and then the ankles that `live` poses.
    ends_m: [Vec3; 4],
}

#[test]
fn the_trainer_computes_the_same() {
    let agreement: Agreement = serde_json::from_str(include_str!("../../data/estimator-agreement.json")).unwrap();
    let estimate = Estimate::default();
    let (network, body) = (&estimate.weights.network, estimate.proportions(1.65, agreement.wrist_span_m));
    let (mut senses, mut past, mut thoughts) = (Senses::zeroed(), Past::zeroed(), Vec::new());
    for joints in &agreement.ticks {
        let mut tracking = Tracking::default();
        for (bone, joint) in SENSORS.into_iter().zip(joints) {
            let joint = joint.map(|joint| Rigid::new(Vec3::from_slice(&joint), Quat::from_slice(&joint[3..])));
            let point = joint.map(|joint| match bone {
                Bone::Head => Rigid::new(joint.transform_point(body.eyes_from_head_m), joint.rotation),
                Bone::LeftHand => wrist_from_hand_joint(joint, Side::Left),
                Bone::RightHand => wrist_from_hand_joint(joint, Side::Right),
                _ => joint,
            });
            tracking.set_point(bone, point);
        }
        let sample = Sample::new(&tracking, &body, tracking.head.unwrap(), TICK_S);
        thoughts.push(network.think(&mut past, &senses.tick(&sample, TICK_S)));
    }
    let gap = |outputs: &Outputs, wanted: &[f32]| {
        let outputs: &[f32] = cast_slice(outputs);
        assert_eq!(outputs.len(), wanted.len());
        outputs.iter().zip(wanted).map(|(a, b)| (a - b).abs()).sum::<f32>() / wanted.len() as f32
    };
    let live = network.foresee(thoughts.last().unwrap());
    assert!(gap(&live, &agreement.live) < 2e-4, "live: {}", gap(&live, &agreement.live));

    let mut future = Future::zeroed();
    thoughts.iter().rev().for_each(|thought| network.look_back(&mut future, thought));
    let hindsight = gap(&network.reconsider(&future, &thoughts[0]), &agreement.hindsight);
    assert!(hindsight < 2e-4, "with hindsight: {hindsight}");

    let high_up = Tracking::three_point(0.0, Rigid::new(Vec3::Y * 3.0, Quat::IDENTITY), [None; 2]);
    let sample = Sample::new(&high_up, &body, high_up.head.unwrap(), TICK_S);
    let mut figure = trunk::solve(&Guess::new(&live, &senses), &sample);
    let ends = Side::BOTH.map(Limb::arm).into_iter().chain(Side::BOTH.map(Limb::leg));
    for (limb, wanted_m) in ends.zip(agreement.ends_m) {
        limbs::attach(&mut figure, limb, &sample);
        let end_m = senses.facing.conjugate() * (figure[limb.end].position - sample.head.position);
        assert!(end_m.distance(wanted_m) < 0.001, "{:?} is at {end_m}, not {wanted_m}", limb.end);
    }
}

#[test]
fn only_a_whole_file_of_weights_is_read() {
    let whole = include_bytes!("../../data/estimator.bin");
    let not_a_number = [&whole[..16], &f32::NAN.to_le_bytes(), &whole[20..]].concat();
    for damaged in [&whole[..0], &whole[..10], &whole[1..], &whole[..whole.len() - 1], &not_a_number] {
        assert!(Network::parse(damaged).is_err(), "{} bytes", damaged.len());
    }
    assert!(Network::parse(&[whole.as_slice(), &[0]].concat()).is_err());
}
