//! From a runtime's arrays to tracking. The Meta body here is written from the axis table, apart from the crate's.

use echoform_assets::{BodyPose, Bone, Joints, Proportions, Rigid, Side};
use echoform_body::{
    Fusion, HandSource, RawBody, RawController, RawTracking, Source, TrackerRole, Tracking, Unavailable,
};
use glam::{Mat3, Quat, Vec3};

use crate::player::*;

/// The bone that carries each of Meta's joints, and whether the joint is a fingertip beyond it.
pub fn meta_joints() -> Vec<(Bone, bool)> {
    use Bone::*;
    let plain = |bones: &[Bone], side: Side| bones.iter().map(|bone| (bone.on(side), false)).collect::<Vec<_>>();
    let mut joints = plain(&[Hips, Hips, Spine, Spine, Chest, UpperChest, Neck, Head], Side::Left);
    joints.extend(
        Side::BOTH
            .iter()
            .flat_map(|&side| plain(&[LeftShoulder, LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand], side)),
    );
    for side in Side::BOTH {
        joints.extend(plain(&[LeftHand, LeftHand], side));
        for (finger, bones) in Bone::fingers(side).into_iter().enumerate() {
            joints.extend((finger > 0).then_some((LeftHand.on(side), false)));
            joints.extend(plain(&bones, side).into_iter().chain([(bones[2], true)]));
        }
    }
    let leg = [LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftFoot, LeftFoot, LeftFoot, LeftToes];
    joints.extend(Side::BOTH.iter().flat_map(|&side| plain(&leg, side)));
    joints
}

fn meta_axes(bone: Bone) -> Quat {
    use Bone::*;
    let (right, up, back) = (Vec3::X, Vec3::Y, Vec3::Z);
    let [x, y, z] = match bone {
        Hips | Spine | Chest | UpperChest | Neck | Head | RightUpperLeg | RightLowerLeg => [-up, -back, right],
        LeftShoulder | LeftUpperArm | LeftLowerArm => [right, -back, up],
        RightShoulder | RightUpperArm | RightLowerArm => [right, back, -up],
        LeftUpperLeg | LeftLowerLeg => [up, back, right],
        LeftFoot | LeftToes => [-back, up, right],
        RightFoot | RightToes => [back, -up, right],
        _ if bone.side() == Some(Side::Left) => [right, -up, -back],
        _ => [right, up, back],
    };
    let is_thumb = bone.name().contains("Thumb");
    let splay =
        Quat::from_rotation_y(if is_thumb { bone.side().unwrap().sign() * std::f32::consts::FRAC_PI_4 } else { 0.0 });
    splay * Quat::from_mat3(&Mat3::from_cols(x, y, z))
}

/// How Meta's own T-pose turns a joint from the table's axes, in the axes of the body's right side.
fn meta_stray(bone: Bone) -> Quat {
    let name = bone.on(Side::Right).name();
    let degrees = [
        ("spine", [2.0, 0.0, 0.0]),
        ("hest", [2.0, 0.0, 0.0]),
        ("neck", [-17.0, 0.0, 0.0]),
        ("Shoulder", [0.0, -28.0, 0.0]),
        ("Arm", [31.0, 0.0, 0.0]),
        ("Hand", [-7.4, 4.6, 4.5]),
        ("ThumbProximal", [-51.6, 0.0, 51.6]),
        ("Thumb", [-58.7, 0.0, 58.7]),
        ("Index", [-9.0, 0.0, 0.0]),
        ("Middle", [-5.0, 0.0, 0.0]),
        ("Ring", [2.0, 0.0, 0.0]),
        ("Little", [10.0, 0.0, 0.0]),
        ("Foot", [0.0, -7.0, -20.0]),
        ("Toes", [0.0, -14.0, -10.0]),
    ];
    let degrees = degrees.into_iter().find(|(part, _)| name.contains(part)).map_or([0.0; 3], |(_, degrees)| degrees);
    let sign = bone.side().map_or(1.0, Side::sign);
    Quat::from_scaled_axis(Vec3::from(degrees.map(f32::to_radians)) * Vec3::new(1.0, sign, sign))
}

/// `roll_rad` turns each limb's axes further about its length, which only a skeleton can reveal.
pub fn meta_body(pose: &BodyPose, body: &Proportions, count: usize, roll_rad: f32) -> RawBody {
    let joints = pose.joints(body);
    let joint = |(bone, is_tip): (Bone, bool)| {
        let roll = Quat::from_rotation_x(if bone.side().is_some() { roll_rad } else { 0.0 });
        (joints[bone]
            * Rigid::new(body.offsets_m[bone] * f32::from(u8::from(is_tip)), meta_stray(bone) * meta_axes(bone) * roll))
        .to_array()
    };
    let mut poses: RawBody = meta_joints().into_iter().take(count).map(joint).collect();
    poses[0] = at(pose.hips_m.x, 0.0, pose.hips_m.z).to_array();
    poses
}

pub fn meta_sample(time_s: f32, body: &Proportions, count: usize) -> RawTracking {
    let turned = BodyPose::rest(body).transformed(Rigid::new(Vec3::ZERO, Quat::from_rotation_y(3.0)));
    let (fb_body, fb_skeleton) = (meta_body(&dance(time_s), body, count, 0.5), meta_body(&turned, body, count, 0.5));
    RawTracking { time_s: time_s.into(), fb_body, fb_skeleton, ..RawTracking::default() }
}

pub fn shown(raw: &RawTracking) -> (Joints, Fusion) {
    let mut fusion = Fusion::default();
    (Player::default().step(&fusion.convert(raw)), fusion)
}

#[test]
fn metas_body_is_read_against_its_skeleton_or_failing_that_its_axes() {
    let body = Proportions::default().scaled(1.04);
    let truth = dance(1.0).joints(&body);
    for count in [70, 84] {
        let reported = meta_sample(1.0, &body, count);
        let unreported = RawTracking { fb_body: meta_body(&dance(1.0), &body, count, 0.0), ..RawTracking::default() };
        let mut zeroed = RawTracking { fb_skeleton: reported.fb_skeleton.clone(), ..unreported.clone() };
        zeroed.fb_skeleton.iter_mut().for_each(|pose| pose[3..].fill(0.0));
        for (name, raw) in [("skeleton", reported), ("no skeleton", unreported), ("zero quaternions", zeroed)] {
            let (joints, fusion) = shown(&raw);
            assert_eq!(fusion.status().source, if count == 70 { Source::UpperBody } else { Source::FullBody });
            for bone in Bone::ALL
                .into_iter()
                .filter(|bone| count == 84 || !(Bone::LeftUpperLeg..=Bone::RightToes).contains(bone))
            {
                let what = format!("{count} joints, {name}, {bone:?}");
                assert_below(joints[bone].position.distance(truth[bone].position), 0.002, &what);
                assert_below(joints[bone].rotation.angle_between(truth[bone].rotation), 0.02, &what);
            }
        }
    }
}

#[test]
fn a_skeleton_given_relative_to_its_parents_is_read_alike() {
    let absolute = meta_sample(1.0, &Proportions::default(), 84);
    let hand = |wrist: usize, forearm: usize| {
        let base = |joint: usize| if [0, 2, 6, 11, 16, 21].contains(&joint) { wrist } else { wrist + joint - 2 };
        (0..26).map(move |joint| if joint == 1 { forearm } else { base(joint) }).collect::<Vec<_>>()
    };
    let trunk = vec![0, 0, 1, 2, 3, 4, 5, 6, 5, 8, 9, 10, 11, 5, 13, 14, 15, 16];
    let parents =
        [trunk, hand(19, 11), hand(45, 16), vec![1, 70, 71, 72, 73, 74, 75, 1, 77, 78, 79, 80, 81, 82]].concat();
    let mut relative = absolute.clone();
    for (joint, &parent) in parents.iter().enumerate().skip(1) {
        let [own, parent] = [joint, parent].map(|joint| Rigid::from_array(absolute.fb_skeleton[joint]));
        relative.fb_skeleton[joint] = (parent.inverse() * own).to_array();
    }
    assert_below(gap_m(&shown(&relative).0, &shown(&absolute).0), 0.001, "gap");
}

pub fn controller(grip: Rigid, trigger: f32, squeeze: f32) -> Option<RawController> {
    Some(RawController { grip: grip.to_array(), trigger, squeeze, ..RawController::default() })
}

#[test]
fn every_change_of_source_is_smooth_and_explained() {
    let (mut fusion, mut statuses) = (Fusion::default(), Vec::new());
    let frames = Player::default().play(9.0, |time_s| {
        let body = Proportions::default().with_arms_scaled(if time_s < 1.0 { 1.0 } else { 1.05 });
        let mut raw = meta_sample(time_s, &body, if time_s < 7.0 { 84 } else { 70 });
        let truth = Tracking::from_pose(&dance(time_s), &Proportions::default(), 0.0);
        raw.head = truth.head.map(Rigid::to_array);
        raw.controllers = truth.wrists.map(|wrist| {
            controller(wrist.unwrap() * Rigid::new(Vec3::NEG_Z * 0.08, Quat::from_rotation_x(0.6)), 1.0, 1.0)
        });
        match time_s as u32 {
            2 => raw.fb_body.iter_mut().for_each(|pose| pose[3..].fill(0.0)),
            4 | 5 => (raw.fb_body, raw.no_body) = (RawBody::new(), Some(Unavailable::Inactive)),
            _ => {}
        }
        let tracking = fusion.convert(&raw);
        statuses.push(fusion.status().to_string());
        tracking
    });
    assert_below(largest_step_m(&frames), 0.025, "the largest step");
    statuses.dedup();
    let fallback = "head and hands (left: controller, right: controller), because";
    let (unusable, inactive) =
        (format!("{fallback} the runtime's body joints are unusable"), format!("{fallback} body tracking is inactive"));
    let full = "full body (84 joints)";
    assert_eq!(statuses, [full, &unusable, full, &inactive, full, "upper body (70 joints)"]);
}

#[test]
fn a_grip_gives_a_wrist_behind_the_fist_and_the_inputs_curl_the_fingers() {
    // A handle held upright: the thumb end, its -Z, points up.
    let grip = Rigid::new(Vec3::new(0.0, 1.0, -0.4), Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let convert = |trigger: f32, squeeze: f32| {
        Fusion::default()
            .convert(&RawTracking { controllers: [controller(grip, trigger, squeeze); 2], ..RawTracking::default() })
    };
    for side in Side::BOTH {
        let wrist = convert(0.0, 0.0).wrists[side as usize].unwrap();
        assert!((wrist.rotation * Vec3::Y).x * side.sign() > 0.99, "the back of the hand is outward");
        assert!(wrist.forward().z < -0.8);
        assert!((0.05..0.1).contains(&(wrist.position.z - grip.position.z)));
        let curl = |trigger: f32, squeeze: f32, finger: usize| {
            convert(trigger, squeeze).fingers[side as usize].unwrap().0[3 * finger].angle_between(Quat::IDENTITY)
        };
        assert!(curl(1.0, 0.0, 1) > curl(0.0, 1.0, 1) + 1.0);
        assert!(curl(0.0, 1.0, 2) > curl(1.0, 0.0, 2) + 0.7);
    }
}

#[test]
fn tracked_hands_give_wrists_and_fingers() {
    let (body, pose) = (Proportions::default(), dance(2.0));
    let truth = pose.joints(&body);
    let hand = |side: Side| {
        let joints = &meta_joints()[18 + 26 * side as usize..][..26];
        Some(std::array::from_fn(|index| {
            let bone = joints[index].0;
            let along = if bone.name().contains("Thumb") {
                Vec3::new(side.sign(), 0.0, -1.0).normalize()
            } else {
                Vec3::X * side.sign()
            };
            let axes = Quat::from_mat3(&Mat3::from_cols(Vec3::Y.cross(-along), Vec3::Y, -along));
            (truth[bone] * Rigid::new(Vec3::ZERO, axes)).to_array()
        }))
    };
    let head = Tracking::from_pose(&pose, &body, 0.0).head.map(Rigid::to_array);
    let (joints, fusion) = shown(&RawTracking { head, hands: Side::BOTH.map(hand), ..RawTracking::default() });
    assert_eq!(fusion.status().hands, [HandSource::Hand; 2]);
    for &bone in Bone::ALL.iter().filter(|bone| bone.is_finger()) {
        assert_below(joints[bone].position.distance(truth[bone].position), 0.012, bone.name());
    }
}

#[test]
fn trackers_wait_for_a_t_pose_and_may_be_mounted_any_way() {
    use Bone::*;
    let worn = [Hips, UpperChest, LeftLowerArm, RightLowerArm, LeftLowerLeg, RightLowerLeg, LeftFoot, RightFoot];
    let (body, room) = (Proportions::default(), Rigid::new(Vec3::new(1.0, 0.0, 2.0), Quat::from_rotation_y(1.0)));
    let sample = |pose: BodyPose, time_s: f32| {
        let (joints, whole) =
            (pose.transformed(room).joints(&body), Tracking::from_pose(&pose.transformed(room), &body, 0.0));
        let mount = |role: TrackerRole| {
            Rigid::new(Vec3::NEG_Z * 0.08, Quat::from_scaled_axis(Vec3::new(1.0, role as u8 as f32, 2.0)))
        };
        RawTracking {
            time_s: time_s.into(),
            head: whole.head.map(Rigid::to_array),
            wrists: whole.wrists.map(|wrist| wrist.map(Rigid::to_array)),
            trackers: TrackerRole::ALL.map(|role| Some((joints[worn[role as usize]] * mount(role)).to_array())),
            ..RawTracking::default()
        }
    };
    let (mut fusion, mut player) = (Fusion::default(), Player::default());
    player.play(1.5, |time_s| fusion.convert(&sample(dance(time_s), time_s)));
    assert!(fusion.status().to_string().ends_with("hold a T-pose to calibrate 8 trackers"));
    player.play(1.2, |time_s| fusion.convert(&sample(BodyPose::rest(&body), 2.0 + time_s)));
    assert_eq!((fusion.status().source, fusion.status().trackers), (Source::Trackers, 8));
    let joints = player.play(2.0, |time_s| fusion.convert(&sample(dance(time_s), 4.0 + time_s)))[239];
    let truth = dance(239.0 * DT_S).transformed(room).joints(&body);
    for bone in [Hips, UpperChest, LeftFoot, RightFoot] {
        assert_below(joints[bone].rotation.angle_between(truth[bone].rotation), 0.05, bone.name());
    }
    for bone in [LeftLowerArm, RightLowerArm, LeftLowerLeg, RightLowerLeg, LeftFoot, RightFoot] {
        // The estimator's build is not this player's, which accounts for half of this.
        assert_below(joints[bone].position.distance(truth[bone].position), 0.1, bone.name());
    }
}
