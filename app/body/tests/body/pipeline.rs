//! The list of stages and its state.

use echoform_assets::Rigid;
use echoform_body::{Context, Pipeline, PipelineState, Registry, Tracking};
use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::player::*;

fn three_points(time_s: f32) -> Tracking {
    let whole = tracked_dance(time_s).transformed(at(0.0, 0.0, -0.5 * time_s));
    Tracking::three_point(whole.time_s, whole.head.unwrap(), whole.wrists)
}

#[test]
fn mistakes_in_the_list_are_named() {
    for (stages, wanted) in [
        (
            r#"{"stage": "estimate"}, {"stage": "miror"}"#,
            "stages[1]: no stage is called `miror`; the nearest is `mirror`",
        ),
        (r#"{"stage": "smooth", "min_cutof_hz": 1}"#, "unknown field `min_cutof_hz`"),
        (r#"{"stage": "estimate"}, {"stage": "delay", "seconds": -1}"#, "`seconds` is -1, but must be from 0 to 2"),
        (r#"{"stage": "estimate"}, {"stage": "blend", "bones": ["arm"]}"#, "bones[0]: unknown variant `arm`"),
        (r#"{"stage": "mirror"}, {"stage": "estimate"}"#, "must come after `estimate`"),
        (r#"{"stage": "estimate"}, {"stage": "smooth"}"#, "must come before `estimate`"),
        (r#"{"stage": "smooth"}, {"stage": "smooth"}"#, "is listed twice"),
        (r#"{"stage": "estimate", "enabled": false}"#, "cannot be switched off"),
        (r#"{"stage": "smooth"}"#, "`estimate` stage is missing"),
    ] {
        let error = Pipeline::parse(&format!(r#"{{"stages": [{stages}]}}"#), &Registry::default()).unwrap_err();
        assert!(error.to_string().contains(wanted), "{error}");
    }
}

#[test]
fn a_saved_state_resumes_exactly() {
    assert!(size_of::<PipelineState>() <= 10_500);
    let mut player = Player::default();
    player.play(1.0, three_points);
    let mut restored = Player {
        state: serde_json::from_str(&serde_json::to_string(&player.state).unwrap()).unwrap(),
        ..Player::default()
    };
    let [a, b] = [&mut player, &mut restored].map(|player| player.play(1.0, |time_s| three_points(1.0 + time_s)));
    assert_eq!((a, player.state), (b, restored.state));
}

#[test]
fn a_recentre_changes_nothing_but_the_space() {
    let new_from_old = Rigid::new(Vec3::new(2.0, 0.0, -1.0), Quat::from_rotation_y(2.0));
    let mut stays = Player::default();
    stays.play(1.0, three_points);
    let mut moves = stays.clone();
    moves.pipeline.recentre(&mut moves.state, new_from_old);
    for step in 120..240 {
        let tracking = three_points(step as f32 * DT_S);
        stays.step(&tracking);
        let wanted = stays.state.shown.pose.transformed(new_from_old).joints(&stays.state.proportions);
        assert_below(gap_m(&moves.step(&tracking.transformed(new_from_old)), &wanted), 0.002, "gap");
    }
}

fn any_pose() -> impl Strategy<Value = Option<Rigid>> {
    let number = prop_oneof![20 => -2.0..2.0_f32, 1 => Just(0.0), 1 => prop::num::f32::ANY];
    prop::option::weighted(0.8, prop::array::uniform7(number).prop_map(Rigid::from_array))
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_tracking_leaves_a_usable_pose_and_is_recovered_from(
        samples in prop::collection::vec((prop::collection::vec(any_pose(), 22), prop::num::f32::ANY), 1..12),
        switches: u16,
    ) {
        let mut player = Player::default();
        let names: Vec<_> = player.pipeline.switches().map(|(name, _)| name).collect();
        names.iter().enumerate().for_each(|(bit, name)| _ = player.pipeline.set_enabled(name, switches >> bit & 1 == 1));
        for (points, dt_s) in samples {
            let mut tracking = Tracking::default();
            echoform_assets::Bone::ALL.into_iter().zip(points).for_each(|(bone, point)| tracking.set_point(bone, point));
            player.step_in(&tracking, Context::new(dt_s));
            prop_assert!(player.state.is_valid());
        }
        player.pipeline = Pipeline::default();
        player.hold(1.0, &ready());
        prop_assert!(player.state.eyes().position.distance(ready().head.unwrap().position) < 0.001);
    }

    #[test]
    fn any_bits_in_a_saved_memory_are_survived(words in prop::collection::vec(any::<u64>(), 512)) {
        let mut player = Player::default();
        player.step(&ready());
        let mut saved = serde_json::to_value(&player.state).unwrap();
        saved["memory"] = words.into();
        player.state = serde_json::from_value(saved).unwrap();
        player.hold(0.05, &ready());
        prop_assert!(player.state.is_valid());
    }
}
