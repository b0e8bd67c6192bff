//! The VMC protocol and VRChat's trackers, from packets to the shown body and back.

use std::net::SocketAddr;

use echoform_assets::{BodyPose, Bone, Face, FaceShape, Preset, Proportions, Rigid, Side};
use echoform_body::stream::{Reader, write};
use echoform_body::vmc::{Expressions, Performance, Receiver};
use echoform_body::{Fusion, PipelineState, RawRemote, RawTracking, Remote, Source, Tracking};
use glam::{EulerRot, Quat, Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rosc::{OscMessage, OscPacket, OscType};

use crate::player::*;

fn sender(port: u16) -> SocketAddr {
    ([127, 0, 0, 1], port).into()
}

fn performance(time_s: f32) -> Performance {
    let mut performance = Performance::of(&PipelineState::default(), time_s.into());
    performance.pose = dance(time_s);
    performance
}

fn messages(packets: &[Vec<u8>]) -> Vec<OscMessage> {
    let content = |packet: &Vec<u8>| match rosc::decoder::decode_udp(packet).unwrap().1 {
        OscPacket::Bundle(bundle) => bundle.content,
        OscPacket::Message(_) => panic!("not a bundle"),
    };
    let message = |packet| if let OscPacket::Message(message) = packet { message } else { panic!("a nested bundle") };
    packets.iter().flat_map(content).map(message).collect()
}

fn sent(performance: &Performance) -> Vec<OscMessage> {
    messages(&performance.vmc_packets(Expressions::Presets))
}

fn encode(message: OscMessage) -> Vec<u8> {
    rosc::encoder::encode(&OscPacket::Message(message)).unwrap()
}

fn say(address: &str, args: &[OscType]) -> Vec<u8> {
    encode(OscMessage { addr: format!("/VMC/Ext/{address}"), args: args.to_vec() })
}

fn bundle(elements: &[Vec<u8>]) -> Vec<u8> {
    let sized = elements.iter().flat_map(|element| [&(element.len() as u32).to_be_bytes(), &element[..]].concat());
    b"#bundle\0\0\0\0\0\0\0\0\x01".iter().copied().chain(sized).collect()
}

fn name(message: &OscMessage) -> String {
    message.args.first().and_then(|arg| arg.clone().string()).unwrap_or_default()
}

fn floats(message: &OscMessage) -> Vec<f32> {
    message.args.iter().filter_map(|arg| arg.clone().float()).collect()
}

fn heard(packets: impl IntoIterator<Item = Vec<u8>>) -> RawRemote {
    let mut receiver = Receiver::default();
    packets.into_iter().for_each(|packet| _ = receiver.receive(sender(1), &packet, 0.0));
    receiver.latest(0.0).unwrap()
}

fn alone(remote: RawRemote) -> Tracking {
    Fusion::default().convert(&RawTracking { vmc: Some(remote), ..RawTracking::default() })
}

fn worst_degrees(a: &BodyPose, b: &BodyPose) -> f32 {
    let degrees = |bone: Bone| 2.0 * (a.local[bone].conjugate() * b.local[bone]).xyz().length().to_degrees();
    Bone::ALL.into_iter().map(degrees).fold(0.0, f32::max)
}

#[test]
fn the_wire_has_unitys_axes_and_the_old_names() {
    let mut lowered = Performance::of(&PipelineState::default(), 0.0);
    lowered.pose.local[Bone::LeftUpperArm] = Quat::from_rotation_z(1.0);
    lowered.pose.hips_m.z = -2.0;
    lowered.face.set_preset(Preset::Happy, 1.0);
    let all = sent(&lowered);
    let named = |wanted: &str| floats(all.iter().find(|message| name(message) == wanted).unwrap());
    assert_eq!(named("LeftLowerArm")[0], -0.28);
    assert!(named("LeftUpperArm")[5] > 0.4, "a positive turn about z lowers the left arm");
    assert_eq!(named("Hips")[2], 2.0, "ahead is +z");
    assert_eq!(named("RightThumbIntermediate")[..3], [0.03, 0.0, 0.03]);
    assert_eq!(named("Joy"), [1.0]);
    assert!(lowered.vmc_packets(Expressions::PerfectSync).iter().all(|packet| packet.len() <= 1472));
}

#[test]
fn a_moving_body_and_its_face_arrive_as_they_left() {
    let (mut receiver, mut fusion, mut player) =
        (Receiver::default(), Fusion::default(), Player::with("smooth", false));
    for step in 0..150 {
        let mut out = performance(step as f32 * DT_S);
        out.root = Rigid::new(Vec3::new(1.0, 0.0, 2.0), Quat::from_rotation_y(0.7));
        out.face.set_shape(FaceShape::MouthSmileLeft, 0.5);
        out.face.gaze_rad = Vec2::new(0.3, -0.1);
        for packet in out.vmc_packets(Expressions::PerfectSync) {
            assert!(receiver.receive(sender(1), &packet, out.time_s));
        }
        player.step(&fusion.convert(&RawTracking {
            time_s: out.time_s,
            vmc: receiver.latest(out.time_s),
            ..RawTracking::default()
        }));
        let (wanted, face) = (out.pose.transformed(out.root), player.state.performed_face.unwrap());
        assert_below(worst_degrees(&player.state.shown.pose, &wanted), 0.5, "degrees");
        assert_below(player.state.shown.pose.hips_m.distance(wanted.hips_m), 0.001, "the hips");
        assert_eq!(face.weights, out.face.weights);
        assert_below(face.gaze_rad.distance(out.face.gaze_rad), 1e-3, "the gaze");
    }
    assert_eq!(fusion.status().source, Source::Remote);
    assert_below((receiver.reception(1.25).rate_hz as f32 - 120.0).abs(), 2.0, "the error in the rate");
}

#[test]
fn real_senders_habits_give_the_same_body() {
    type Habit = fn(OscMessage) -> OscMessage;
    let negated: Habit = |mut message| {
        message
            .args
            .iter_mut()
            .skip(4)
            .for_each(|arg| *arg = arg.clone().float().map_or(arg.clone(), |it| (-it).into()));
        message
    };
    let new_names: Habit = |mut message| {
        let new =
            name(&message).replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
        if message.addr.ends_with("Bone/Pos") {
            message.args[0] = (new[..1].to_lowercase() + &new[1..]).into();
        }
        message
    };
    let long_and_turned_root: Habit = |mut message| {
        if name(&message) == "root" {
            message.args.splice(1.., [0, 0, 0, 0, 1, 0, 0, 1, 1, 1, 0, 0, 0].map(OscType::Int));
        }
        message
    };
    let no_offsets: Habit = |mut message| {
        if message.addr.ends_with("Bone/Pos") && name(&message) != "Hips" {
            message.args.splice(1..4, [0.0; 3].map(OscType::Double));
        }
        message
    };
    let truth = dance(1.0).joints(&Proportions::default());
    for (index, habit) in [negated, new_names, long_and_turned_root, no_offsets].into_iter().enumerate() {
        let packets: Vec<_> = sent(&performance(1.0)).into_iter().map(habit).map(encode).collect();
        let strange = [say("VRM", &["model.vrm".into()]), say("Bone/Pos", &["Hips".into()]), say("Later", &[])];
        let nested = bundle(&[&strange[..], &packets[..9], &[bundle(&packets[9..])]].concat());
        let joints = Player::default().step(&alone(heard([nested])));
        assert_below(gap_m(&joints, &truth), 0.002, &format!("habit {index}"));
    }
}

#[test]
fn a_model_may_lack_bones_and_rest_with_its_limbs_askew() {
    let mut out = performance(1.0);
    let offsets_m = &mut out.proportions.offsets_m;
    for side in Side::BOTH {
        offsets_m[Bone::LeftLowerArm.on(side)].y = -0.15;
        offsets_m[Bone::LeftFoot.on(side)].z = 0.05;
    }
    let upper_chest_m = std::mem::take(&mut offsets_m[Bone::UpperChest]);
    [Bone::Neck, Bone::LeftShoulder, Bone::RightShoulder].into_iter().for_each(|bone| offsets_m[bone] += upper_chest_m);
    out.pose.local[Bone::UpperChest] = Quat::IDENTITY;
    let kept = |message: &OscMessage| !["UpperChest", "LeftUpperArm", "RightIndexDistal"].contains(&&*name(message));
    let tracking = alone(heard(sent(&out).into_iter().filter(kept).map(encode)));
    assert_eq!(tracking.wrists[0], None, "an arm that is left out is estimated");
    let (joints, truth) = (Player::default().step(&tracking), out.pose.joints(&out.proportions));
    for bone in [Bone::Hips, Bone::Head, Bone::RightLowerArm, Bone::RightHand, Bone::LeftLowerLeg, Bone::LeftFoot] {
        assert_below(joints[bone].position.distance(truth[bone].position), 0.002, bone.name());
    }
}

#[test]
fn expressions_have_either_versions_names_and_wait_for_apply() {
    let weight = |name: &str, weight: f32| say("Blend/Val", &[name.into(), weight.into()]);
    let first = [weight("Joy", 1.0), weight("aa", 2.0), weight("eyeBlink_L", 1.0), weight("lookDown", 0.5)];
    let mut wanted = Face { gaze_rad: Vec2::new(0.0, 0.26), ..Face::REST };
    [Preset::Happy, Preset::Aa].into_iter().for_each(|preset| wanted.set_preset(preset, 1.0));
    wanted.set_shape(FaceShape::EyeBlinkLeft, 1.0);
    assert_eq!(heard(first.clone()).face, Some(wanted), "a sender that never applies");
    assert_eq!(heard(first.into_iter().chain([say("Blend/Apply", &[]), weight("Joy", 0.0)])).face, Some(wanted));
}

#[test]
fn a_gaze_that_is_only_shapes_is_sent() {
    let mut out = performance(1.0);
    out.face.set_shape(FaceShape::EyeLookDownLeft, 1.0);
    for expressions in [Expressions::Presets, Expressions::PerfectSync] {
        let gaze_rad = heard(out.vmc_packets(expressions)).face.unwrap().gaze_rad;
        assert_below(gaze_rad.distance(Vec2::new(0.0, 0.26)), 1e-3, "the gaze");
    }
}

#[test]
fn eye_bones_give_a_gaze_with_no_expressions_beside_them() {
    let by_bones = |gaze_rad: Vec2| {
        let mut out = performance(1.0);
        out.face.gaze_rad = gaze_rad;
        heard(sent(&out).into_iter().filter(|message| message.addr.ends_with("Bone/Pos")).map(encode)).face
    };
    let gaze_rad = Vec2::new(0.1, 0.05);
    assert_below(by_bones(gaze_rad).unwrap().gaze_rad.distance(gaze_rad), 1e-3, "the gaze");
    assert_eq!(by_bones(Vec2::ZERO), None);
}

#[test]
fn it_keeps_to_one_sender_and_counts_what_it_drops() {
    let whole = |time_s: f32| bundle(&sent(&performance(time_s)).into_iter().map(encode).collect::<Vec<_>>());
    let mut receiver = Receiver::default();
    assert!(!receiver.receive(sender(2), b"not osc", 0.0));
    assert!(receiver.receive(sender(1), &whole(1.0), 0.0));
    let before = receiver.latest(0.0);
    let deep = (0..3000).fold(say("T", &[1.0_f32.into()]), |inner, _| bundle(&[inner]));
    let not_a_number = say("Bone/Pos", &[&["Hips".into()][..], &[f32::NAN; 7].map(OscType::Float)].concat());
    let long_name = say("Blend/Val", &["x".repeat(5000).into(), 1.0_f32.into()]);
    for packet in [deep, whole(2.0)[..999].to_vec(), not_a_number, long_name, whole(0.9)] {
        receiver.receive(sender(1), &packet, 0.1);
    }
    assert!(!receiver.receive(sender(2), &whole(3.0), 0.2));
    assert_eq!(receiver.latest(0.2), before);
    let reception = receiver.reception(0.2);
    assert_eq!((reception.sender, reception.bad, reception.ignored), (Some(sender(1)), 5, 2));

    assert_eq!(receiver.latest(0.7), None);
    assert!(receiver.receive(sender(2), &whole(0.0), 1.5), "the first has fallen silent");
    let packet = whole(0.0);
    let read = (0..1000).filter(|_| receiver.receive(sender(2), &packet, 1.6)).count();
    assert!(read * packet.len() <= 400_000, "{read} of a flood were read");
    assert!(receiver.receive(sender(2), &packet, 1.7));
}

#[test]
fn a_slow_lossy_sender_that_starts_and_stops_causes_no_jump() {
    let (mut receiver, mut remote, mut player) = (Receiver::default(), Remote::default(), Player::default());
    let mut step = 0;
    let frames = player.play(6.0, |time_s| {
        step += 1;
        if (1.0..3.5).contains(&time_s) && step % 4 == 0 {
            let mut out = performance(time_s);
            (out.proportions, out.pose.hips_m) = (out.proportions.scaled(0.9), out.pose.hips_m * 0.9);
            let mut packets = out.vmc_packets(Expressions::Presets);
            packets.reverse();
            packets.remove(step / 4 % packets.len());
            packets.iter().for_each(|packet| _ = receiver.receive(sender(1), packet, time_s.into()));
        }
        let mut tracking = ready();
        (tracking.time_s, tracking.eye_height_m) = (time_s.into(), Some(1.65));
        remote.replace(&mut tracking, receiver.latest(time_s.into()).as_ref());
        tracking
    });
    // The two bodies are decimetres apart, which an ease covers at a few metres a second.
    assert_below(largest_step_m(&frames), 0.05, "the largest step");
    assert_below(frames[400][Bone::Head].position.y, 1.45, "the sender's head");
    assert_below((frames[719][Bone::Head].position.y - 1.58).abs(), 0.03, "the simulated head's return");
    assert_below((player.state.proportions.eye_height_m() - 1.65).abs(), 1e-3, "the simulated player's height");
}

#[test]
fn under_a_headset_it_gives_only_the_missing_legs_and_face_and_a_pose_stream_keeps_them() {
    let (room, body) = (Rigid::new(Vec3::new(2.0, 0.0, -1.0), Quat::from_rotation_y(2.0)), Proportions::default());
    let mut out = performance(1.0);
    out.pose.local[Bone::RightUpperLeg] *= Quat::from_rotation_x(1.0);
    let truth = Tracking::from_pose(&out.pose.transformed(room), &body, 0.0);
    // The sender's model is smaller, stands elsewhere, and has the arms wrong.
    (out.proportions, out.pose.hips_m) = (body.scaled(0.8), out.pose.hips_m * 0.8);
    out.pose.local[Bone::LeftUpperArm] = Quat::IDENTITY;
    out.face.set_preset(Preset::Aa, 1.0);
    let raw = RawTracking {
        head: truth.head.map(Rigid::to_array),
        wrists: truth.wrists.map(|wrist| wrist.map(Rigid::to_array)),
        vmc: Some(heard(out.vmc_packets(Expressions::Presets))),
        ..RawTracking::default()
    };
    let tracking = Fusion::default().convert(&raw);
    for bone in [Bone::Head, Bone::LeftHand, Bone::Hips, Bone::RightLowerLeg, Bone::RightFoot] {
        assert_below(
            tracking.point(bone).unwrap().position.distance(truth.point(bone).unwrap().position),
            0.002,
            bone.name(),
        );
    }
    assert_eq!(tracking.joint(Bone::LeftLowerArm), None);
    assert_eq!(tracking.face.unwrap().preset(Preset::Aa), 1.0);

    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("vmc.jsonl"), [raw.clone()]).unwrap();
    assert_eq!(Reader::open(&folder.path().join("vmc.jsonl")).unwrap().next().unwrap().unwrap(), raw);
}

#[test]
fn vrchats_trackers_are_in_unitys_space_with_its_euler_angles() {
    let mut out = performance(1.0);
    out.pose = out.pose.transformed(Rigid::new(Vec3::NEG_Z, Quat::from_rotation_y(1.0)));
    let (all, joints) = (messages(&out.vrchat_packets()), out.pose.joints(&out.proportions));
    assert_eq!(all.len(), 12);
    for (tracker, bone) in [("1", Bone::Hips), ("2", Bone::LeftFoot), ("5", Bone::RightLowerLeg), ("head", Bone::Head)]
    {
        let [position, degrees] = ["position", "rotation"].map(|what| {
            let address = format!("/tracking/trackers/{tracker}/{what}");
            Vec3::from_slice(&floats(all.iter().find(|message| message.addr == address).unwrap()))
        });
        let turn =
            Quat::from_euler(EulerRot::YXZ, degrees.y.to_radians(), degrees.x.to_radians(), degrees.z.to_radians());
        let (flip, point) = (Vec3::new(1.0, 1.0, -1.0), Vec3::new(0.1, 0.2, 0.3));
        assert_below(
            ((position + turn * (point * flip)) * flip).distance(joints[bone].transform_point(point)),
            1e-4,
            tracker,
        );
    }
}

proptest! {
    #![proptest_config(Config { cases: 256, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_packets_leave_a_usable_body(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..40)) {
        let mut bytes = bundle(&sent(&performance(1.0)).into_iter().map(encode).collect::<Vec<_>>());
        let (mut receiver, mut fusion, mut player) = (Receiver::default(), Fusion::default(), Player::default());
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
            receiver.receive(sender(1), &bytes, 0.0);
            player.step(&fusion.convert(&RawTracking { vmc: receiver.latest(0.0), ..RawTracking::default() }));
            prop_assert!(player.state.is_valid());
        }
    }
}
