//! A live body in and out on loopback, judged by the `vmc` crate and by a second Echoform.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use echoform_assets::{BodyPose, Bone, PerBone, Proportions, Take, TakeFrame, read_motion, take};
use echoform_tests::{Product, Row, Running, read_trace, wait_until};
use glam::{Quat, Vec3};
use vmc::{BoneTransform, IntoOSCPacket, Message, rosc};

fn socket() -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(180))).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

fn start(product: &Product, args: &[&str]) -> Running {
    let common = ["--headless", "--real-time", "--seconds", "600", "--trace", "trace.jsonl"];
    let run = Running(product.command().args(common).args(args).spawn().unwrap());
    play_on(product, 1);
    run
}

/// The newest step, after so many more.
fn play_on(product: &Product, more_steps: usize) -> Row {
    let path = product.path("trace.jsonl");
    let steps = || std::fs::read_to_string(&path).unwrap_or_default().matches('\n').count();
    let until = steps() + more_steps;
    wait_until("it runs on", || steps() >= until);
    read_trace(&path).pop().unwrap()
}

/// A pose in which no two bones are alike, and a product that has it as `held.take`.
fn holding_a_pose() -> (Product, BodyPose) {
    let turn = |bone: Bone| Vec3::from([1.0, 2.3, 3.7].map(|axis| 0.2 * (axis * (1.0 + f32::from(bone as u8))).sin()));
    let pose = BodyPose { hips_m: Vec3::Y, local: PerBone::from_fn(|bone| Quat::from_scaled_axis(turn(bone))) };
    let frames = vec![TakeFrame { pose, ..TakeFrame::default() }; 600];
    let product = Product::default();
    product.write("held.take", take::encode(&Take { fps: 1.0, frames, ..Take::default() }).unwrap());
    (product, pose)
}

fn decode(socket: &UdpSocket) -> rosc::OscPacket {
    let mut packet = [0; 2000];
    let length = socket.recv(&mut packet).unwrap();
    assert!(length <= 1472, "{length} bytes");
    rosc::decoder::decode_udp(&packet[..length]).unwrap().1
}

#[test]
fn another_implementation_accepts_all_that_is_sent_and_finds_the_pose() {
    for perfect_sync in [false, true] {
        let ((product, pose), (socket, address)) = (holding_a_pose(), socket());
        let link = serde_json::json!({"on": true, "address": address});
        product.write(
            "home/settings.json",
            serde_json::json!({"vmc_out": link, "perfect_sync": perfect_sync}).to_string(),
        );
        let _run = start(&product, &["--motion", "held.take"]);
        let messages: Vec<_> = (0..30).flat_map(|_| vmc::parse(decode(&socket)).unwrap()).collect();
        let has_shapes = messages.iter().any(|it| matches!(it, Message::BlendShape(shape) if shape.key == "JawOpen"));
        assert_eq!(has_shapes, perfect_sync);
        for (name, bone) in [("LeftLowerArm", Bone::LeftLowerArm), ("RightThumbProximal", Bone::RightThumbMetacarpal)] {
            let found = messages.iter().find_map(|message| match message {
                Message::BoneTransform(it) if it.bone == name => Some(it.rotation),
                _ => None,
            });
            let vmc::Quat { x, y, z, w } = found.unwrap();
            assert!(Quat::from_xyzw(-x, -y, z, w).dot(pose.local[bone]).abs() > 0.99999, "{name}");
        }
    }
}

#[test]
fn vrchat_is_sent_its_trackers() {
    let (product, (socket, address)) = (Product::default(), socket());
    let _run = start(&product, &["--vrchat-out", &address.to_string()]);
    let rosc::OscPacket::Bundle(bundle) = decode(&socket) else { panic!("not a bundle") };
    let rosc::OscPacket::Message(hips) = &bundle.content[0] else { panic!("not a message") };
    assert_eq!(hips.addr, "/tracking/trackers/1/position");
    assert!((0.85..1.1).contains(&hips.args[1].clone().float().unwrap()), "{hips:?}");
}

/// A T-pose with the left arm straight up, as the `vmc` crate says it, a message to a packet.
fn raised_arm() -> Vec<Vec<u8>> {
    let bone = |bone: Bone| {
        let (name, at) = (bone.name(), Proportions::default().offsets_m[bone]);
        let turn = Quat::from_rotation_z(if bone == Bone::LeftUpperArm { -std::f32::consts::FRAC_PI_2 } else { 0.0 });
        let message = BoneTransform::new(name[..1].to_uppercase() + &name[1..], [at.x, at.y, -at.z], turn.to_array());
        rosc::encoder::encode(&message.into_osc_packet()).unwrap()
    };
    Bone::ALL.into_iter().filter(|bone| !bone.is_finger()).map(bone).collect()
}

fn left_hand_m(row: &Row) -> f32 {
    row.bones["leftHand"].y - row.feet.y
}

fn resident_kb(run: &Running) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", run.0.id())).unwrap();
    status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn another_implementation_drives_the_avatar_through_a_flood_and_it_falls_back_and_replays() {
    let (mut product, (sender, _), (stranger, _), (_, address)) = (Product::default(), socket(), socket(), socket());
    product.count_allocations();
    let (port, (_receiver, out)) = (address.port().to_string(), socket());
    let run = start(&product, &["--vmc-in", &port, "--pose-stream", "raw.jsonl", "--vmc-out", &out.to_string()]);
    let packets = raised_arm();
    let send = || packets.iter().for_each(|packet| _ = sender.send_to(packet, address));
    wait_until("the arm is raised", || {
        send();
        left_hand_m(&play_on(&product, 1)) > 1.9
    });

    let (allocations, before_kb) = (product.allocations(), resident_kb(&run));
    for round in 0..3000 {
        // Backwards, with a third lost, among rubbish.
        packets.iter().rev().skip(round % 3).step_by(3).for_each(|packet| _ = sender.send_to(packet, address));
        [&sender, &stranger].iter().for_each(|from| _ = from.send_to(&[b'/'; 9000], address));
    }
    assert_eq!(product.allocations(), allocations, "on the frame's thread");
    assert!(resident_kb(&run) < before_kb + 8000, "{before_kb} kB became {}", resident_kb(&run));

    wait_until("the arm hangs again", || left_hand_m(&play_on(&product, 30)) < 1.0);
    drop(run);
    let rows = read_trace(&product.path("trace.jsonl"));
    let leap_m = rows.windows(2).map(|pair| pair[0].bones["leftHand"].distance(pair[1].bones["leftHand"]));
    assert!(leap_m.clone().all(|leap_m| leap_m < 0.1), "{:?}", leap_m.reduce(f32::max));

    product.run(&["convert", "raw.jsonl", "raw.take"]);
    let replay = read_motion(&product.path("raw.take"), None).unwrap();
    assert!(replay.frames.iter().any(|frame| frame.pose.joints(&replay.proportions)[Bone::LeftHand].position.y > 1.9));
}

#[test]
fn two_in_a_row_agree_within_half_a_degree() {
    let ((first, _), second, (_, address)) = (holding_a_pose(), Product::default(), socket());
    let _runs = [
        start(&second, &["--vmc-in", &address.to_string()]),
        start(&first, &["--motion", "held.take", "--vmc-out", &address.to_string()]),
    ];
    let [sent, shown] = [play_on(&first, 240), play_on(&second, 120)];
    let mut compared = 0;
    for (bone, parent) in Bone::ALL.into_iter().filter_map(|bone| Some((bone.name(), bone.parent()?.name()))) {
        let [sent, shown] = [&sent, &shown].map(|row| Some(row.bones.get(bone)? - row.bones.get(parent)?));
        if let Some(degrees) = sent.zip(shown).map(|(sent, shown)| sent.angle_between(shown).to_degrees()) {
            assert!(degrees < 0.5, "{bone} is {degrees} degrees off");
            compared += 1;
        }
    }
    assert_eq!(compared, Bone::COUNT - 1);
}

#[test]
fn a_taken_port_or_a_bad_address_is_named() {
    let (product, (_taken, address)) = (Product::default(), socket());
    for (flag, value, wanted) in [
        (
            "--vmc-in",
            &*address.port().to_string(),
            &*format!("cannot listen on {address}: another program has that port"),
        ),
        ("--vmc-in", "70000", "`70000` is not an address and a port"),
        ("--vmc-out", "127.0.0:9", "`127.0.0:9` is not an address and a port"),
    ] {
        let message = product.refusal(&["--headless", "--real-time", flag, value]);
        assert!(message.contains(&format!("{flag}: {wanted}")), "{message}");
    }
}

#[test]
fn no_socket_is_open_unless_one_is_asked_for() {
    let product = Product::default();
    product.write("home/settings.json", r#"{"vmc_in": {"address": "39539"}, "vmc_out": {"address": "127.0.0.1"}}"#);
    let sockets = |run: Running| {
        let files = std::fs::read_dir(format!("/proc/{}/fd", run.0.id())).unwrap();
        let opened = files.flatten().filter(|file| !["0", "1", "2"].map(Into::into).contains(&file.file_name()));
        opened
            .filter(|file| file.path().read_link().is_ok_and(|it| it.to_string_lossy().starts_with("socket:")))
            .count()
    };
    assert_eq!(sockets(start(&product, &[])), 0);
    assert_eq!(sockets(start(&Product::default(), &["--vmc-in", &{ socket().1 }.to_string()])), 1);
}

#[test]
fn hearing_nothing_and_hearing_oneself_are_each_told_once() {
    let (product, address) = (Product::default(), { socket().1 }.to_string());
    let count = |more: &[&str], words: &str| {
        let args = ["--headless", "--real-time", "--seconds", "0.1", "--vmc-in", address.as_str()];
        let output = product.command().args(args).args(more).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stderr).matches(words).count()
    };
    assert_eq!(count(&[], "no VMC arrived"), 1);
    assert_eq!(count(&["--vmc-out", address.as_str()], "hears itself"), 1);
}
