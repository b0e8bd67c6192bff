//! The SIMD runtime against glTF's formulas and against a plain, joint-at-a-time reference.

use echoform_anim::{Clip, Joint, Mask, Pose, Skeleton};
use echoform_assets::{Channel, Interpolation, Keys, RawClip, Transform, read_model};
use glam::{Affine3A, Quat, Vec3, Vec4};
use proptest::prelude::*;

use crate::rig::{angle_between, near, sample_data, seeded, skeleton};

fn sampled(skeleton: &Skeleton, clip: &Clip, time_s: f32) -> Pose {
    let mut pose = skeleton.rest().clone();
    clip.sample(time_s, &mut pose);
    pose
}

fn agree(got: Transform, wanted: Transform, tolerance: f32) -> bool {
    got.translation.distance(wanted.translation) <= tolerance * wanted.translation.length().max(1.0)
        && got.scale.distance(wanted.scale) <= tolerance * wanted.scale.length().max(1.0)
        && angle_between(got.rotation, wanted.rotation) <= tolerance
}

/// Appendix C of the glTF 2.0 specification, term by term.
fn by_the_specification(channel: &Channel, time_s: f32) -> Transform {
    let keys: Vec<Vec4> = match &channel.keys {
        Keys::Translation(keys) | Keys::Scale(keys) => keys.iter().map(|key| key.extend(0.0)).collect(),
        Keys::Rotation(keys) => keys.iter().map(|&key| key.into()).collect(),
    };
    let times = &channel.times_s;
    let time_s = time_s.clamp(times[0], times[times.len() - 1]);
    let k = times.iter().rposition(|&key_s| key_s <= time_s).unwrap().min(times.len() - 2);
    let (td, t) = (times[k + 1] - times[k], (time_s - times[k]) / (times[k + 1] - times[k]));
    let value = match channel.interpolation {
        Interpolation::Step => keys[k + usize::from(t >= 1.0)],
        Interpolation::Linear if matches!(channel.keys, Keys::Rotation(_)) => {
            let dot = keys[k].dot(keys[k + 1]);
            let a = dot.abs().min(1.0).acos().max(1e-4);
            (a * (1.0 - t)).sin() / a.sin() * keys[k] + dot.signum() * (a * t).sin() / a.sin() * keys[k + 1]
        }
        Interpolation::Linear => (1.0 - t) * keys[k] + t * keys[k + 1],
        Interpolation::Cubic => {
            (2.0 * t.powi(3) - 3.0 * t * t + 1.0) * keys[3 * k + 1]
                + td * (t.powi(3) - 2.0 * t * t + t) * keys[3 * k + 2]
                + (-2.0 * t.powi(3) + 3.0 * t * t) * keys[3 * k + 4]
                + td * (t.powi(3) - t * t) * keys[3 * k + 3]
        }
    };
    match channel.keys {
        Keys::Translation(_) => Transform { translation: value.truncate(), ..Transform::IDENTITY },
        Keys::Scale(_) => Transform { scale: value.truncate(), ..Transform::IDENTITY },
        Keys::Rotation(_) => Transform { rotation: Quat::from_vec4(value.normalize()), ..Transform::IDENTITY },
    }
}

/// The one property of `local` that `channel` animates.
fn animated(channel: &Channel, local: Transform) -> Transform {
    match channel.keys {
        Keys::Translation(_) => Transform { translation: local.translation, ..Transform::IDENTITY },
        Keys::Scale(_) => Transform { scale: local.scale, ..Transform::IDENTITY },
        Keys::Rotation(_) => Transform { rotation: local.rotation, ..Transform::IDENTITY },
    }
}

#[test]
fn khronos_interpolation_test_follows_the_specification() {
    let Some(path) = sample_data("avatars/features/interpolation_test.glb") else { return };
    let model = read_model(&path).unwrap();
    let skeleton = Skeleton::from_model(&model);
    assert_eq!(model.clips.len(), 9);
    for raw in &model.clips {
        let (clip, channel) = (Clip::from_raw(&skeleton, raw), &raw.channels[0]);
        let either_side = channel.times_s.iter().flat_map(|&key_s| [key_s - 1e-4, key_s, key_s + 1e-4]);
        for time_s in (-10..250).map(|step| step as f32 * 0.00937).chain(either_side) {
            let got = animated(channel, sampled(&skeleton, &clip, time_s).get(channel.node));
            let wanted = by_the_specification(channel, time_s);
            assert!(agree(got, wanted, 1.5e-3), "{} at {time_s}: {got:?}, not {wanted:?}", raw.name);
        }
    }
}

#[test]
fn step_linear_and_cubic_keys_give_values_worked_out_by_hand() {
    let x = |values: &[f32]| Keys::Translation(values.iter().map(|&x| Vec3::X * x).collect());
    // The cubic leaves 1 with a slope of 4 and arrives at 5 level: 1/2 + 5/2 + 2 * 4 / 8 at its middle.
    for (interpolation, keys, middle) in [
        (Interpolation::Step, x(&[1.0, 5.0]), 1.0),
        (Interpolation::Linear, x(&[1.0, 5.0]), 3.0),
        (Interpolation::Cubic, x(&[0.0, 1.0, 4.0, 0.0, 5.0, 0.0]), 4.0),
    ] {
        let channel = Channel { node: 4, interpolation, times_s: vec![1.0, 3.0], keys };
        let clip =
            Clip::from_raw(&skeleton(), &RawClip { duration_s: 3.0, channels: vec![channel], ..RawClip::default() });
        for (time_s, wanted) in [(-1.0, 1.0), (0.5, 1.0), (2.0, middle), (3.0, 5.0), (9.0, 5.0)] {
            near(sampled(&skeleton(), &clip, time_s).get(4).translation.x, wanted);
        }
    }
}

fn vector(range: std::ops::Range<f32>) -> impl Strategy<Value = Vec3> {
    [range.clone(), range.clone(), range].prop_map(Vec3::from)
}

fn transform() -> impl Strategy<Value = Transform> {
    (vector(-1.0..1.0), vector(-3.5..3.5), vector(0.8..1.2)).prop_map(|(translation, axis, scale)| Transform {
        translation,
        rotation: Quat::from_scaled_axis(axis),
        scale,
    })
}

fn channel() -> impl Strategy<Value = Channel> {
    let interpolation = prop::sample::select(vec![Interpolation::Step, Interpolation::Linear, Interpolation::Cubic]);
    let gap_s = prop_oneof![Just(1.0 / 30.0), 0.001f32..0.5];
    (0..3, interpolation, prop::collection::vec((gap_s, [transform(), transform(), transform()]), 2..8)).prop_map(
        |(property, interpolation, keys)| {
            let times_s = (0..keys.len()).map(|key| keys[..key].iter().map(|key| key.0).sum()).collect();
            let each = if interpolation == Interpolation::Cubic { 3 } else { 1 };
            let values = keys.iter().flat_map(|key| &key.1[..each]);
            let keys = match property {
                0 => Keys::Translation(values.map(|key| key.translation).collect()),
                1 => Keys::Rotation(values.map(|key| key.rotation).collect()),
                _ => Keys::Scale(values.map(|key| key.scale).collect()),
            };
            Channel { node: 0, interpolation, times_s, keys }
        },
    )
}

fn plain_blend(a: Transform, b: Transform, fraction: f32) -> Transform {
    Transform {
        translation: a.translation.lerp(b.translation, fraction),
        rotation: a.rotation.lerp(b.rotation, fraction),
        scale: a.scale.lerp(b.scale, fraction),
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_keys_are_sampled_as_the_specification_says(mut channels in prop::collection::vec(channel(), 1..=5)) {
        channels.iter_mut().enumerate().for_each(|(node, channel)| channel.node = node);
        let duration_s = channels.iter().map(|channel| *channel.times_s.last().unwrap()).fold(0.0, f32::max);
        let (skeleton, raw) = (skeleton(), RawClip { duration_s, channels, ..RawClip::default() });
        let clip = Clip::from_raw(&skeleton, &raw);
        for time_s in (0..=97).map(|step| duration_s * step as f32 / 96.5) {
            let pose = sampled(&skeleton, &clip, time_s);
            for channel in &raw.channels {
                let (got, wanted) = (pose.get(channel.node), by_the_specification(channel, time_s));
                prop_assert!(agree(got, wanted, 2e-3), "at {time_s}: {got:?}, not {wanted:?}");
            }
        }
    }

    #[test]
    fn blending_and_model_space_match_the_plain_reference(
        joints in prop::collection::vec(
            (any::<prop::sample::Index>(), [transform(), transform(), transform()], 0.0f32..1.0),
            1..70,
        ),
        fraction in 0.0f32..1.0,
    ) {
        let parents: Vec<_> = (0..joints.len()).map(|at| joints[at].0.index(at + 1).checked_sub(1)).collect();
        let skeleton = Skeleton::new(parents.iter().map(|&parent| Joint { parent, ..Joint::default() })).unwrap();
        let [a, b, reference] = [0, 1, 2].map(|which| joints.iter().map(|joint| joint.1[which]).collect::<Pose>());
        let weights: Vec<f32> = joints.iter().map(|joint| joint.2).collect();
        let (mut blended, mut masked, mut added) = (a.clone(), a.clone(), a);
        blended.blend(&b, fraction);
        masked.blend_masked(&b, fraction, &Mask::new(&weights));
        added.add(&b, &reference, fraction);
        let mut model_from_joints = vec![Affine3A::IDENTITY; joints.len()];
        skeleton.to_model_space(&blended, &mut model_from_joints);

        let mut plain: Vec<Affine3A> = Vec::new();
        for (joint, &(_, [a, b, reference], weight)) in joints.iter().enumerate() {
            let local = plain_blend(a, b, fraction);
            prop_assert!(agree(blended.get(joint), local, 1e-5));
            prop_assert!(agree(masked.get(joint), plain_blend(a, b, fraction * weight), 1e-5));
            let sum = Transform {
                translation: a.translation + (b.translation - reference.translation) * fraction,
                rotation: a.rotation * Quat::IDENTITY.lerp(reference.rotation.inverse() * b.rotation, fraction),
                scale: a.scale + (b.scale - reference.scale) * fraction,
            };
            prop_assert!(agree(added.get(joint), sum, 1e-5));
            plain.push(parents[joint].map_or(Affine3A::IDENTITY, |parent| plain[parent]) * local.to_affine());
            prop_assert!(model_from_joints[joint].abs_diff_eq(plain[joint], 1e-4));
            prop_assert!(skeleton.model_from_joint(&blended, joint).abs_diff_eq(plain[joint], 1e-4));
        }
    }
}

#[test]
fn a_joint_before_its_parent_is_refused() {
    let error = Skeleton::new([Joint { name: "tail".into(), parent: Some(0), ..Joint::default() }]).unwrap_err();
    assert_eq!(error.to_string(), "joint `tail`: its parent must come before it");
}
