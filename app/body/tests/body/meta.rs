//! Meta's body where its rotations and positions disagree, as real frames' do.

use echoform_assets::{BodyPose, Bone, Joints, Proportions, Rigid, Side};
use echoform_body::{Fusion, RawBody, RawTracking};
use glam::{Quat, Vec3};

use crate::player::*;
use crate::sources::{meta_body, meta_sample};

/// The direction of every limb and finger segment, and of each hand along and across its knuckles.
fn segments(joints: &Joints, with_legs: bool) -> Vec<(Bone, Vec3)> {
    let from_parent = |bone: Bone| joints[bone].position - joints[bone.parent().unwrap()].position;
    let mut segments = Vec::new();
    for side in Side::BOTH {
        let limbs = [Bone::LeftLowerArm, Bone::LeftHand, Bone::LeftLowerLeg, Bone::LeftFoot].map(|bone| bone.on(side));
        let (limbs, fingers) = (&limbs[..if with_legs { 4 } else { 2 }], Bone::fingers(side));
        let ends = limbs.iter().chain(fingers.iter().flat_map(|finger| &finger[1..]));
        segments.extend(ends.map(|&bone| (bone, from_parent(bone))));
        segments.push((fingers[2][0], fingers[1..].iter().map(|finger| from_parent(finger[0])).sum()));
        let along = segments[segments.len() - 1].1;
        segments.push((fingers[4][0], (from_parent(fingers[4][0]) - from_parent(fingers[1][0])).reject_from(along)));
    }
    segments
}

fn twisted(mut body: RawBody, joints: [usize; 2], degrees: f32) -> RawBody {
    for joint in joints {
        let turn = Rigid::new(Vec3::ZERO, Quat::from_rotation_z(degrees.to_radians()));
        body[joint] = (Rigid::from_array(body[joint]) * turn).to_array();
    }
    body
}

#[test]
fn every_segment_lies_along_the_reported_positions_on_any_body() {
    let (body, avatar) = (Proportions::default(), Proportions::default().scaled(0.8).with_arms_scaled(1.3));
    let mut rest = BodyPose::rest(&body);
    let mut stretched = body;
    for side in Side::BOTH {
        let droop = Quat::from_rotation_z(-0.21 * side.sign()) * Quat::from_rotation_x(0.2);
        rest.local[Bone::LeftHand.on(side)] = droop;
        stretched.offsets_m[Bone::LeftHand.on(side)] *= 0.93;
    }
    for (count, has_skeleton, pose) in
        [(70, true, dance(1.0)), (84, true, dance(2.0)), (70, false, rest), (84, false, dance(3.0))]
    {
        let fb_body = twisted(twisted(meta_body(&pose, &stretched, count, 0.0), [11, 16], 12.0), [26, 47], 8.0);
        let fb_skeleton = if has_skeleton { meta_body(&rest, &body, count, 0.0) } else { RawBody::new() };
        let mut player = Player::default();
        let shown =
            player.step(&Fusion::default().convert(&RawTracking { fb_body, fb_skeleton, ..RawTracking::default() }));
        let truth = segments(&pose.joints(&stretched), count == 84);
        for joints in [shown, player.state.shown.pose.joints(&avatar)] {
            for (&(bone, wanted), (_, found)) in truth.iter().zip(segments(&joints, count == 84)) {
                let what = format!("{count} joints, skeleton {has_skeleton}, {bone:?}");
                assert_below(found.angle_between(wanted).to_degrees(), 1.0, &what);
            }
        }
    }
}

#[test]
fn a_body_that_is_elsewhere_or_turned_is_brought_to_the_headset() {
    let (body, eyes) = (Proportions::default(), tracked_dance(1.0).head.unwrap());
    for (aside_m, turn_rad) in [(0.58, 0.0), (0.2, 0.0), (0.0, 1.5), (3.0, 3.0)] {
        let astray = Rigid::new(Vec3::X * aside_m, Quat::from_rotation_y(turn_rad));
        let fb_body = meta_body(&dance(1.0).transformed(astray), &body, 84, 0.5);
        let raw = RawTracking { head: Some(eyes.to_array()), fb_body, ..meta_sample(1.0, &body, 84) };
        let joints = Player::default().step(&Fusion::default().convert(&raw));
        let what = format!("{aside_m} m aside and turned {turn_rad} rad");
        assert_below(gap_m(&joints, &dance(1.0).joints(&body)), 0.01, &what);
    }
}
