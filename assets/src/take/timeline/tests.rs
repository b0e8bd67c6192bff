use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::take::testing::{dance, distance_m, performed};
use crate::take::{Packed, PropTrack, Seen, decode, encode, find_loop, joined};
use crate::{BodyPose, Marker, Side};

fn edited(seconds: f32, change: impl FnOnce(&mut Edit)) -> (Take, Take) {
    let mut take = dance(seconds);
    for time_s in [0.1, 1.1, 1.9] {
        take.add_marker(time_s, Marker::HIT);
    }
    change(&mut take.edit);
    (take.edited(), take)
}

fn marker_times_ms(take: &Take) -> Vec<u32> {
    take.markers.iter().map(|marker| (marker.time_s * 1000.0).round() as u32).collect()
}

/// The largest change of any joint's velocity from one frame to the next, in metres a frame.
fn worst_jerk_m(frames: &[TakeFrame]) -> f32 {
    let joints: Vec<_> = frames.iter().map(|frame| frame.pose.joints(&Proportions::default())).collect();
    let jerk = |three: &[crate::Joints], bone: Bone| {
        (three[0][bone].position - 2.0 * three[1][bone].position + three[2][bone].position).length()
    };
    joints.windows(3).flat_map(|three| Bone::ALL.map(|bone| jerk(three, bone))).fold(0.0, f32::max)
}

#[test]
fn trimming_keeps_the_frames_and_markers_between_its_ends() {
    let (result, source) = edited(2.0, |edit| (edit.start_s, edit.end_s) = (0.5, Some(1.1)));
    assert_eq!((result.frames.len(), marker_times_ms(&result)), (73, vec![600]));
    assert!(result.frames.iter().zip(&source.frames[60..]).all(|(a, b)| distance_m(&a.pose, &b.pose) < 1e-5));
    assert_eq!(result.edit, Edit::default());
}

#[test]
fn a_cut_takes_out_its_range_and_leaves_no_jump() {
    let (result, source) = edited(2.0, |edit| edit.cuts = vec![1.2..1.5, 1.0..1.3]);
    assert_eq!((result.duration_s(), marker_times_ms(&result)), (1.5, vec![100, 1400]));
    assert!(result.frames[150].pose.local[Bone::Head].angle_between(source.frames[210].pose.local[Bone::Head]) < 1e-3);
    let spliced = [&source.frames[..120], &source.frames[180..]].concat();
    assert!(worst_jerk_m(&spliced) > 0.4, "{}", worst_jerk_m(&spliced));
    assert!(worst_jerk_m(&result.frames) < 0.03, "{}", worst_jerk_m(&result.frames));
}

#[test]
fn a_loop_ends_as_it_begins_and_runs_smoothly_over_the_seam() {
    for in_place in [false, true] {
        let (result, _) = edited(2.0, |edit| (edit.loop_blend_s, edit.in_place) = (Some(0.4), in_place));
        assert_eq!(result.duration_s(), 2.0);
        assert!(distance_m(&result.frames[0].pose, &result.frames[240].pose) < 1e-4);
        let twice = [&result.frames[..], &result.frames[1..]].concat();
        assert!(worst_jerk_m(&twice) < 0.015, "{}", worst_jerk_m(&twice));
    }
}

#[test]
fn mirroring_reflects_a_lopsided_performer_and_twice_is_nothing() {
    let mut take = dance(0.5);
    take.proportions.offsets_m[Bone::LeftHand].x = -0.3;
    take.edit.mirror = true;
    let mut mirrored = take.edited();
    let hand = |take: &Take, bone: Bone| {
        take.frames[30].pose.transformed(take.frames[30].root).joints(&take.proportions)[bone]
    };
    assert!(hand(&mirrored, Bone::RightHand).position.distance(reflected(hand(&take, Bone::LeftHand).position)) < 1e-5);
    assert!(mirrored.frames[0].estimated.contains(Bone::LeftHand));
    mirrored.edit.mirror = true;
    assert!(distance_m(&mirrored.edited().frames[30].pose, &take.frames[30].pose) < 1e-5);
}

#[test]
fn speed_scales_time_and_keeps_the_frame_rate() {
    let (result, source) = edited(2.0, |edit| edit.speed = 2.0);
    assert_eq!((result.fps, result.duration_s(), marker_times_ms(&result)), (120.0, 1.0, vec![50, 550, 950]));
    assert!(distance_m(&result.frames[50].pose, &source.frames[100].pose) < 1e-5);
}

#[test]
fn in_place_takes_away_travel_but_not_height() {
    let (result, source) = edited(2.0, |edit| edit.in_place = true);
    for (still, moving) in result.frames.iter().zip(&source.frames) {
        assert!(still.pose.hips_m.distance(Vec3::Y * moving.pose.hips_m.y) < 1e-4);
    }
}

#[test]
fn the_root_track_moves_the_body_only_when_asked() {
    let (result, source) = edited(2.0, |edit| edit.root_motion = true);
    let frame = source.frames[200];
    assert!(distance_m(&result.frames[200].pose, &frame.pose.transformed(frame.root)) < 1e-4);
    assert_eq!(result.frames[200].root, Rigid::IDENTITY);
    let (result, _) = edited(2.0, |edit| edit.end_s = Some(1.9));
    assert!(distance_m(&result.frames[200].pose, &frame.pose) < 1e-4);
}

#[test]
fn any_frame_rate_keeps_the_duration_and_both_ends() {
    let take = dance(2.025);
    for fps in [7.0, 24.0, 29.97, 90.0, 240.0] {
        let result = Timeline::new(&take).bake(fps);
        assert_eq!(result.fps, fps);
        assert!((result.duration_s() - 2.025).abs() <= 0.5 / fps);
        assert!(distance_m(&result.frames.last().unwrap().pose, &take.frames[243].pose) < 1e-5);
    }
}

#[test]
fn a_throw_is_played_at_once_the_legs_with_travel_and_neither_when_only_tracking_is_asked_for() {
    let (mut take, animated) = (performed(0.1, |_, _| ()), dance(0.0).frames[0].pose);
    take.seen = vec![Some(Seen { pose: animated, gesture: 1.0 }); take.frames.len()];
    let mut is_animated = |root_motion, tracked_only| {
        (take.edit.root_motion, take.edit.tracked_only) = (root_motion, tracked_only);
        let pose = take.edited().frames[5].pose;
        [Bone::RightUpperArm, Bone::LeftUpperLeg].map(|bone| pose.local[bone].abs_diff_eq(animated.local[bone], 1e-4))
    };
    assert_eq!(is_animated(false, false), [true, false]);
    assert_eq!(is_animated(true, false), [true, true]);
    assert_eq!(is_animated(true, true), [false, false]);
}

#[test]
fn in_place_is_a_steady_treadmill_for_a_walk_and_leaves_a_sway_alone() {
    let mut walk = performed(3.0, |time_s, frame| frame.pose.hips_m.z = -1.2 * time_s + 0.05 * (time_s * 2.0944).sin());
    walk.edit.in_place = true;
    let timeline = Timeline::new(&walk);
    assert!((timeline.treadmill_mps().unwrap() - 1.2).abs() < 1e-3);
    let floor_m = |time_s| timeline.sample_with_floor(time_s).1.z;
    for time_s in [0.0, 0.7, 2.9] {
        assert!((floor_m(time_s + 0.1) - floor_m(time_s) - 0.12).abs() < 1e-4);
    }
    let mut sway = performed(3.0, |time_s, frame| frame.pose.hips_m.x = 2.0 + 0.2 * time_s.sin());
    sway.edit.in_place = true;
    let taken_m = |index: usize| sway.frames[index].pose.hips_m - sway.edited().frames[index].pose.hips_m;
    assert!(taken_m(0).distance(taken_m(200)) < 1e-5);
    assert_eq!(Timeline::new(&sway).treadmill_mps(), None);
}

#[test]
fn in_place_keeps_a_winding_walk_over_the_origin() {
    let mut take =
        performed(8.0, |time_s, frame| frame.pose.hips_m += Vec3::new(time_s.cos(), 0.0, time_s.sin()) * 2.0);
    take.edit.in_place = true;
    assert!(take.edited().frames.iter().all(|frame| frame.pose.hips_m.with_y(0.0).length() < 0.1));
}

#[test]
fn the_upper_body_alone_keeps_its_shape_on_legs_at_rest() {
    let (result, source) = edited(2.0, |edit| edit.upper_body = true);
    let joints = |pose: &BodyPose| pose.joints(&source.proportions);
    let (old, new) = (joints(&source.frames[100].pose), joints(&result.frames[100].pose));
    let rest = joints(&BodyPose::rest(&source.proportions));
    assert!(new[Bone::LeftFoot].position.distance(rest[Bone::LeftFoot].position) < 1e-5);
    let rise_m = |joints: &crate::Joints| joints[Bone::RightHand].position.y - joints[Bone::Spine].position.y;
    assert!((rise_m(&old) - rise_m(&new)).abs() < 1e-4);
}

#[test]
fn a_prop_keeps_its_place_beside_the_body_through_every_edit() {
    let mut take = dance(2.0);
    let (mut loose, mut held) = (PropTrack::default(), PropTrack::default());
    let hand_from_prop = Rigid::new(Vec3::new(0.1, 0.02, 0.0), Quat::from_rotation_y(1.0));
    held.put(0, Some(Place::Held { side: Side::Right, hand_from_prop }));
    for (index, frame) in take.frames.iter().enumerate() {
        loose.put(index, Some(Place::Loose(frame.root * held.at(0).unwrap().in_stage(frame, &take.proportions))));
    }
    take.props = vec![loose, held];
    for (root_motion, mirror, in_place) in [(false, false, false), (true, true, false), (false, true, true)] {
        take.edit = Edit { start_s: 0.25, cuts: vec![0.5..1.0], root_motion, mirror, in_place, ..Edit::default() };
        let played = take.edited();
        let [loose, held] =
            [0, 1].map(|prop| played.props[prop].at(90).unwrap().in_stage(&played.frames[90], &played.proportions));
        assert!(loose.position.distance(held.position) < 1e-3);
        assert!(loose.rotation.angle_between(held.rotation) < 2e-3);
    }
}

/// A dance past a prop that lies still.
fn past_a_prop() -> Take {
    let mut prop = PropTrack::default();
    prop.put(0, Some(Place::Loose(Rigid::new(Vec3::new(30.0, 0.5, -2.0), Quat::from_rotation_x(1.0)))));
    Take { props: vec![prop], ..dance(2.0) }
}

fn prop_m(take: &dyn Frames, index: usize) -> Vec3 {
    take.props()[0].at(index).unwrap().in_stage(&take.frame(index), &take.proportions()).position
}

#[test]
fn a_prop_that_rests_slides_past_on_one_key_however_often_it_is_played() {
    let take = past_a_prop();
    for (in_place, upper_body, mirror) in [(true, false, false), (true, false, true), (false, true, false)] {
        let edit = Edit { in_place, upper_body, mirror, ..Edit::default() };
        let timeline = Timeline::over(&take, &edit);
        let once = Packed::of(&timeline.at_rate(120.0)).unwrap();
        let twice = Timeline::over(&once, &once.edit).bake(120.0);
        assert_eq!([once.props[0].keys.len(), twice.props[0].keys.len()], [1, 1]);
        let (written, _) = decode(&encode(&twice).unwrap()).unwrap();
        for index in [0, 77, 240] {
            let time_s = index as f64 / 120.0;
            let place = timeline.places(time_s).next().unwrap().unwrap();
            let wanted_m = place.in_stage(&timeline.sample(time_s), &take.proportions).position;
            for found in [&once as &dyn Frames, &twice, &written] {
                assert!(prop_m(found, index).distance(wanted_m) < 1e-3, "frame {index}");
            }
        }
    }
}

#[test]
fn a_prop_that_rests_needs_no_more_keys_in_a_joined_take() {
    let take = past_a_prop();
    let both = joined(&[&take, &take]).unwrap();
    assert_eq!(both.props.iter().map(|track| track.keys.len()).collect::<Vec<_>>(), [2, 2]);
    assert!(prop_m(&both, 200).distance(prop_m(&take, 200)) < 1e-3);
}

#[test]
fn the_loop_that_is_found_is_whole_cycles_and_not_the_standing_before_them() {
    let take = performed(6.0, |time_s, frame| {
        let swing_rad = 0.6 * ((time_s - 2.0).max(0.0) * std::f32::consts::TAU / 1.175).sin();
        frame.pose.local[Bone::LeftUpperLeg] = Quat::from_rotation_x(swing_rad);
    });
    let found = find_loop(&take, &take.edit).unwrap();
    let cycles = (found.end - found.start) / 1.175;
    assert!(found.start >= 2.0, "{found:?}");
    assert!((cycles - cycles.round().max(1.0)).abs() < 0.01, "{found:?}");
    assert_eq!(find_loop(&dance(0.3), &Edit::default()), None);
}

#[test]
fn joined_takes_run_on_without_a_jump_and_keep_their_markers() {
    let (first, mut second) = (dance(1.0), dance(1.5));
    second.add_marker(0.5, Marker::HIT);
    let take = joined(&[&first, &second]).unwrap();
    let played = Timeline::over(&take, &take.edit).bake(120.0);
    assert_eq!((played.duration_s(), marker_times_ms(&played)), (2.5, vec![1500]));
    assert!(worst_jerk_m(&played.frames) < 0.03, "{}", worst_jerk_m(&played.frames));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn any_edit_plays_finite_poses(
        numbers in prop::array::uniform8(prop_oneof![6 => -0.1..0.4f64, 1 => Just(f64::NAN), 1 => Just(f64::INFINITY)]),
        [mirror, in_place, root_motion] in any::<[bool; 3]>(),
    ) {
        let [start_s, end_s, a, b, c, d, blend_s, speed] = numbers;
        let mut take = dance(0.3);
        let (end_s, loop_blend_s) = (Some(end_s), Some(blend_s));
        take.edit = Edit { start_s, end_s, cuts: vec![a..b, c..d], loop_blend_s, mirror, speed: 8.0 * speed, in_place, root_motion, ..Edit::default() };
        let result = take.edited();
        prop_assert!(!result.frames.is_empty());
        prop_assert!(result.duration_s() <= 3.01);
        prop_assert!(result.frames.iter().all(|frame| frame.pose.joints(&result.proportions).0.iter().all(|joint| joint.is_finite())));
    }
}
