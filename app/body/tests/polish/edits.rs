use echoform_assets::take::{Edit, Timeline};
use echoform_assets::{Bone, Side, Take};

use crate::performances::*;

/// The left foot steps 11 cm forward at 1.5 s, and the hips follow.
fn shift_of_stance() -> Take {
    performed(4.0, |time_s, pose| {
        let (gone, lift_m) = step((time_s - 1.5) / 0.5);
        (pose.hips_m.y, pose.hips_m.z) = (0.93, -0.055 * gone);
        place_foot(pose, Side::Left, -0.11 * gone, lift_m);
        place_foot(pose, Side::Right, 0.0, 0.0);
    })
}

#[test]
fn a_loops_seam_slides_a_planted_foot_under_a_centimetre() {
    let mut take = shift_of_stance();
    take.edit.loop_blend_s = Some(Edit::LOOP_BLEND_S);
    assert!(slide_m(&joints(&take.edited())[130..], Bone::LeftToes) > 0.05);
    let short_legs = physique(1.0, 0.6);
    for (polish, in_place, physique) in [(false, false, None), (true, true, None), (true, false, Some(&short_legs))] {
        (take.edit.polish, take.edit.in_place) = (polish, in_place);
        let once = play(&take, &take.edit, physique);
        let twice = [&once[..], &once[1..]].concat();
        for bone in [Bone::LeftFoot, Bone::LeftToes] {
            assert!(slide_m(&twice[130..320], bone) < 0.01, "{bone:?}: {}", slide_m(&twice[130..320], bone));
        }
        assert!(slide_m(&twice, Bone::RightToes) < 0.01, "{}", slide_m(&twice, Bone::RightToes));
        assert!(
            jolt_m(&twice[200..280], Bone::LeftLowerLeg) < 0.003,
            "{}",
            jolt_m(&twice[200..280], Bone::LeftLowerLeg)
        );
    }
}

#[test]
fn a_cut_slides_a_planted_foot_under_a_centimetre() {
    let mut take = shift_of_stance();
    take.edit.cuts.push(1.0..3.0);
    assert!(slide_m(&joints(&take.edited()), Bone::LeftToes) > 0.05);
    let frames = play(&take, &take.edit, None);
    for bone in [Bone::LeftToes, Bone::RightToes] {
        assert!(slide_m(&frames, bone) < 0.01, "{bone:?}: {}", slide_m(&frames, bone));
    }
}

#[test]
fn a_walk_looped_off_its_stride_is_a_treadmill_at_the_reported_speed() {
    let take = walk(4.0);
    let edit = edit(|edit| {
        (edit.start_s, edit.end_s, edit.loop_blend_s) = (0.3, Some(2.38), Some(Edit::LOOP_BLEND_S));
        (edit.in_place, edit.polish) = (true, true);
    });
    let speed_mps = Timeline::with_edit(&take, &edit).treadmill_mps().unwrap();
    assert!((speed_mps - WALK_MPS).abs() < 0.01);
    let once = play(&take, &edit, None);
    let mut moving = [&once[..], &once[1..]].concat();
    for (index, joints) in moving.iter_mut().enumerate() {
        joints[Bone::LeftToes].position.z -= speed_mps * index as f32 / FPS;
    }
    // The left foot is down from 1.7 s, through the seam, to 2.38 s.
    assert!(slide_m(&moving[106..139], Bone::LeftToes) < 0.01, "{}", slide_m(&moving[106..139], Bone::LeftToes));
}

#[test]
fn a_long_loop_has_no_jump_between_windows_and_ends_as_it_begins() {
    let take = performed(150.0, |time_s, pose| {
        (pose.hips_m.y, pose.hips_m.z) = (0.93, 0.05 * time_s.sin());
        Side::BOTH.into_iter().for_each(|side| place_foot(pose, side, 0.0004 * time_s * side.sign(), 0.0));
    });
    let frames = play(&take, &edit(|edit| (edit.polish, edit.loop_blend_s) = (true, Some(0.3))), None);
    assert_eq!(frames.len(), take.frames.len());
    assert!(slide_m(&frames, Bone::LeftToes) < 0.01, "{}", slide_m(&frames, Bone::LeftToes));
    assert!(jolt_m(&frames, Bone::LeftLowerLeg) < 0.005, "{}", jolt_m(&frames, Bone::LeftLowerLeg));
    assert!(Bone::ALL.iter().all(|&bone| frames[0][bone].position.distance(frames[9000][bone].position) < 0.002));
}

#[test]
fn any_edit_of_any_length_plays_finite_poses() {
    let short_legs = physique(0.7, 0.5);
    for (seconds, fps) in [(0.0, 60.0), (0.02, 60.0), (0.1, 2000.0), (3.0, 0.1), (3.0, 1.0)] {
        for switches in 0..16 {
            let is_on = |bit: u32| switches >> bit & 1 == 1;
            let edit = edit(|edit| {
                (edit.polish, edit.upper_body, edit.mirror, edit.in_place) = (is_on(0), is_on(1), is_on(2), is_on(2));
                (edit.loop_blend_s, edit.cuts) = (is_on(3).then_some(0.3), vec![0.05..0.07, 1.0..1.01]);
            });
            let take = walk(seconds);
            let played = echoform_body::polish::play(&take, &edit, fps, Some(&short_legs), &mut |_| Ok(())).unwrap();
            assert_eq!(played.frame_count(), Timeline::with_edit(&take, &edit).bake(fps).frames.len());
            assert!(joints(&played.to_take()).iter().all(|joints| joints[Bone::Hips].position.y > 0.2));
        }
    }
}
