//! Each source of tracking reaches the avatar, and the changes between them do not show.

use echoform_assets::{Bone, Proportions, Side, read_motion};
use echoform_tests::Row;
use echoform_xr_layer::{BODY, BodyFault, META, SkeletonForm, TRACKERS};

use super::monado::{Headset, with_monado};
use super::{Stance, start};

/// Limbs, as the joints at their two ends.
const ARMS: [[Bone; 2]; 4] = [
    [Bone::LeftUpperArm, Bone::LeftLowerArm],
    [Bone::LeftLowerArm, Bone::LeftHand],
    [Bone::RightUpperArm, Bone::RightLowerArm],
    [Bone::RightLowerArm, Bone::RightHand],
];
const TORSO: [[Bone; 2]; 2] = [[Bone::Hips, Bone::Neck], [Bone::LeftUpperLeg, Bone::RightUpperLeg]];
const RAISED_LEG: [[Bone; 2]; 3] = [
    [Bone::RightUpperLeg, Bone::RightLowerLeg],
    [Bone::RightLowerLeg, Bone::RightFoot],
    [Bone::RightFoot, Bone::RightToes],
];
const HANDS: [[Bone; 2]; 4] = [
    [Bone::LeftHand, Bone::LeftMiddleProximal],
    [Bone::LeftIndexProximal, Bone::LeftLittleProximal],
    [Bone::RightHand, Bone::RightMiddleProximal],
    [Bone::RightIndexProximal, Bone::RightLittleProximal],
];
const FINGERS: [[Bone; 2]; 5] = [
    [Bone::LeftIndexIntermediate, Bone::LeftIndexDistal],
    [Bone::LeftThumbProximal, Bone::LeftThumbDistal],
    [Bone::RightIndexProximal, Bone::RightIndexIntermediate],
    [Bone::RightLittleIntermediate, Bone::RightLittleDistal],
    [Bone::RightThumbProximal, Bone::RightThumbDistal],
];

/// The limb of the avatar that points furthest from the performer's, and by how many degrees.
fn worst(row: &Row, limbs: &[[Bone; 2]]) -> (f32, [Bone; 2]) {
    let truth = Stance::Kick.pose().joints(&Proportions::default());
    let error = |&[from, to]: &[Bone; 2]| {
        let shown = row.bones[to.name()] - row.bones[from.name()];
        (shown.angle_between(truth[to].position - truth[from].position).to_degrees(), [from, to])
    };
    limbs.iter().map(error).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

#[track_caller]
fn assert_follows(row: &Row, limbs: &[&[[Bone; 2]]], within_degrees: f32) {
    let (degrees, limb) = worst(row, &limbs.concat());
    println!("{limb:?} is worst, {degrees:.1} degrees off");
    assert!(degrees < within_degrees, "{limb:?} is {degrees} degrees off");
}

/// A pop would move a joint by decimetres in one step; a blend moves it at a walking pace.
#[track_caller]
fn assert_smooth(rows: &[Row]) {
    for pair in rows.windows(2) {
        for (name, position) in &pair[1].bones {
            let step_m = position.distance(pair[0].bones[name]);
            assert!(step_m < 0.04, "{name} leaps {step_m} m at tick {}", pair[1].tick);
        }
    }
}

#[test]
fn a_quest_3s_84_joints_drive_the_avatar_through_every_fault_and_replay_the_same() {
    with_monado(|| {
        let mut headset = Headset::new(&[&[BODY][..], &META].concat());
        super::settings(&headset, serde_json::json!({"body_height_m": 1.76}));
        Stance::Kick.take_up(&mut headset);
        start(&mut headset, &["--pose-stream", "raw.jsonl"]);
        let whole: [&[_]; 5] = [&ARMS, &TORSO, &RAISED_LEG, &HANDS, &FINGERS];
        assert_follows(&headset.settle(1.0), &whole, 8.0);
        for call in ["create body tracker 84", "request fidelity HIGH", "suggest height 1.76", "get skeleton"] {
            assert_eq!(headset.calls(call), 1, "{call}");
        }

        headset.situation.longest_frame_s = Some(0.05);
        headset.apply();
        let steady_from = headset.steps();
        for (fault, reason) in [(BodyFault::Dropout, "inactive"), (BodyFault::ZeroQuaternions, "unusable")] {
            headset.situation.body_fault = fault;
            assert_follows(&headset.settle(0.7), &[&HANDS], 45.0);
            assert!(headset.output().contains(reason), "{}", headset.output());
            headset.situation.body_fault = BodyFault::None;
            assert_follows(&headset.settle(0.8), &whole, 8.0);
        }
        assert_smooth(&headset.trace()[steady_from..]);
        headset.situation.longest_frame_s = None;

        for (form, growth) in
            [(SkeletonForm::Relative, 0.0), (SkeletonForm::ZeroQuaternions, 0.0), (SkeletonForm::Absolute, 0.05)]
        {
            (headset.situation.skeleton, headset.situation.growth) = (form, growth);
            assert_follows(&headset.settle(0.8), &[&ARMS, &TORSO, &RAISED_LEG[..2], &HANDS], 8.0);
        }
        assert_eq!(headset.calls("get skeleton"), 4);
        headset.quit();
        assert_eq!(headset.calls("destroy body tracker"), 1);

        headset.product.run(&["convert", "raw.jsonl", "replay.take"]);
        let replay = read_motion(&headset.product.path("replay.take"), None).unwrap();
        let joints = replay.sample(replay.duration_s() - 0.4).pose.joints(&replay.proportions);
        let bones = joints.iter().map(|(bone, joint)| (bone.name().to_owned(), joint.position)).collect();
        assert_follows(&Row { bones, ..headset.latest() }, &whole, 8.0);
    });
}

#[test]
fn every_limb_hand_and_finger_is_within_three_degrees_even_with_no_skeleton() {
    let fingers = Side::BOTH.into_iter().flat_map(Bone::fingers);
    let fingers = Vec::from_iter(fingers.flat_map(|[base, middle, end]| [[base, middle], [middle, end]]));
    with_monado(|| {
        for form in [SkeletonForm::Absolute, SkeletonForm::Missing] {
            let mut headset = Headset::new(&[&[BODY][..], &META].concat());
            headset.situation.skeleton = form;
            Stance::Kick.take_up(&mut headset);
            start(&mut headset, &[]);
            assert_follows(&headset.settle(1.0), &[&ARMS, &RAISED_LEG[..2], &[HANDS[0], HANDS[2]], &fingers], 3.0);
            let complaints = headset.output().matches("xrGetBodySkeletonFB failed").count();
            assert_eq!(complaints, usize::from(form == SkeletonForm::Missing));
            headset.quit();
        }
    });
}

#[test]
fn the_70_joints_arrive_once_the_permission_is_granted() {
    with_monado(|| {
        let mut headset = Headset::new(&[BODY]);
        Stance::Kick.take_up(&mut headset);
        headset.situation.body_fault = BodyFault::Refused;
        start(&mut headset, &[]);
        assert!(worst(&headset.settle(0.5), &FINGERS).0 > 45.0, "open controllers cannot make the fist");
        assert!(headset.output().contains("permission"), "{}", headset.output());

        // The system's dialog takes the focus, and gives it back with the answer.
        headset.situation.unfocused = true;
        headset.apply();
        (headset.situation.unfocused, headset.situation.body_fault) = (false, BodyFault::None);
        let row = headset.settle(1.2);
        assert_eq!(headset.calls("create body tracker 70"), 1);
        assert_follows(&row, &[&ARMS, &TORSO, &HANDS, &FINGERS], 10.0);
        assert!(worst(&row, &RAISED_LEG).0 > 30.0, "the legs are not among the 70");
        headset.quit();
    });
}

#[test]
fn vive_trackers_calibrate_in_a_t_pose_and_bare_hands_bring_fingers() {
    with_monado(|| {
        let mut headset = Headset::new(&[TRACKERS]);
        Stance::T.take_up(&mut headset);
        headset.situation.bare_hands = true;
        start(&mut headset, &[]);
        headset.settle(1.5);
        Stance::Kick.take_up(&mut headset);
        let row = headset.settle(1.5);
        assert!(headset.output().contains("hands and 8 trackers"), "{}", headset.output());
        assert_follows(&row, &[&HANDS, &FINGERS], 8.0);
        assert_follows(&row, &[&ARMS, &TORSO, &RAISED_LEG], 15.0);
        headset.quit();
    });
}
