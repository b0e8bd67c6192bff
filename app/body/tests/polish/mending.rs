use echoform_assets::take::Frames;
use echoform_assets::{Bone, Side, Take};
use echoform_body::polish::{self, Contacts};
use glam::{Quat, Vec3};

use crate::performances::*;

fn cleaned(take: &Take) -> Vec<echoform_assets::Joints> {
    joints(&polish::clean(take, &mut |_| Ok(())).unwrap().to_take())
}

#[test]
fn a_walks_contacts_are_its_steps() {
    let take = walk(4.0);
    let contacts = Contacts::find(&take, &take.edit);
    assert!(contacts.all().iter().all(|contact| contact.bone.on(Side::Left) == Bone::LeftFoot));
    let left: Vec<_> = contacts.all().iter().filter(|contact| contact.bone == Bone::LeftFoot).collect();
    assert_eq!(left.len(), 4);
    for (contact, stride) in left.into_iter().zip([0.0, 1.0, 2.0, 3.0]) {
        assert!((contact.span_s.start - stride).abs() < 0.05, "{contact:?}");
        assert!((contact.span_s.end - stride - 0.6).abs() < 0.05, "{contact:?}");
    }
}

#[test]
fn knees_and_seat_are_found_and_kept_on_the_floor() {
    let kneel = performed(1.0, |_, pose| {
        pose.hips_m.y = 0.53;
        Side::BOTH.into_iter().for_each(|side| pose.local[Bone::LeftLowerLeg.on(side)] = Quat::from_rotation_x(-1.9));
    });
    let sit = performed(1.0, |_, pose| {
        pose.hips_m.y = 0.15;
        Side::BOTH.into_iter().for_each(|side| pose.local[Bone::LeftUpperLeg.on(side)] = Quat::from_rotation_x(1.57));
    });
    for (take, bone, heights_m) in [(kneel, Bone::LeftLowerLeg, 0.01..0.07), (sit, Bone::Hips, 0.05..0.2)] {
        assert!(Contacts::find(&take, &take.edit).all().iter().any(|contact| contact.bone == bone), "{bone:?}");
        let height_m = play(&take, &edit(|edit| edit.polish = true), Some(&physique(1.0, 0.6)))[30][bone].position.y;
        assert!(heights_m.contains(&height_m), "{bone:?}: {height_m}");
    }
}

#[test]
fn slide_goes_unless_its_contact_is_switched_off() {
    let take = performed(2.0, |time_s, pose| {
        pose.hips_m.y = 0.93;
        Side::BOTH.into_iter().for_each(|side| place_foot(pose, side, 0.025 * time_s, 0.0));
    });
    let frames =
        play(&take, &edit(|edit| (edit.polish, edit.ignored_contacts) = (true, vec![(Bone::RightFoot, 1.0)])), None);
    assert!(slide_m(&frames, Bone::LeftToes) < 0.002);
    assert!(slide_m(&frames, Bone::RightToes) > 0.045);
}

#[test]
fn jitter_is_halved_and_the_motion_stays() {
    let (true_take, mut take) = (clap(), clap());
    for (index, frame) in take.frames.iter_mut().enumerate() {
        let noise = Vec3::new(12.99, 78.23, 37.72).map(|seed| ((index as f32 * seed).sin() * 437.5).fract());
        frame.pose.local[Bone::RightUpperArm] *= Quat::from_scaled_axis(noise * 0.006);
    }
    let (frames, truth) = (cleaned(&take), joints(&true_take));
    assert!(jolt_m(&frames[3..118], Bone::RightHand) < 0.5 * jolt_m(&joints(&take), Bone::RightHand));
    assert!(
        frames
            .iter()
            .zip(truth)
            .all(|(a, b)| a[Bone::RightHand].position.distance(b[Bone::RightHand].position) < 0.005)
    );
}

#[test]
fn a_hand_that_was_lost_is_bridged() {
    let (true_take, mut take) = (clap(), clap());
    for index in 20..40 {
        take.frames[index].pose = take.frames[19].pose;
        take.frames[index].estimated.set(Bone::RightHand, true);
    }
    let worst_m = |frames: &[echoform_assets::Joints]| {
        let misses = frames.iter().zip(joints(&true_take));
        misses.map(|(a, b)| a[Bone::RightHand].position.distance(b[Bone::RightHand].position)).fold(0.0, f32::max)
    };
    assert!(worst_m(&joints(&take)) > 0.25);
    assert!(worst_m(&cleaned(&take)) < 0.06, "{}", worst_m(&cleaned(&take)));
}
