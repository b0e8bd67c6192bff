//! Spring bones beside three-vrm's: 150 joints of hair on a swaying head, each tested against eight colliders.

use std::f32::consts::TAU;
use std::path::Path;
use std::process::Command;

use echoform_anim::{AvatarPose, Keyer, Moment, Puppet, Puppetry};
use echoform_assets::{Avatar, BodyPose, Bone, Face, Preset, Proportions, builtin, parse_avatar};
use echoform_bench::{Bench, Cost};
use glam::{Quat, Vec3};

const STRANDS: usize = 30;
const JOINTS_A_STRAND: usize = 5;
const FRAMES: usize = 120;

pub fn measure(bench: &mut Bench) {
    let file = vrm();
    let avatar = parse_avatar("hair", file.as_bytes()).expect("a sound VRM");
    let mut puppet = Puppet::new(Puppetry::new(&avatar).into());
    assert_eq!(puppet.puppetry().spring_joints(), STRANDS * JOINTS_A_STRAND);
    let poses: Vec<AvatarPose> = (0..FRAMES).map(|frame| swaying(frame).into()).collect();
    let moment = Moment { dt_s: 1.0 / 60.0, swings: true, ..Moment::default() };
    let mut step = |frame: usize| puppet.update(&poses[frame], &Face::REST, moment);
    let ours = bench.measure("pose an avatar and step 150 spring joints", FRAMES, &mut step);
    assert_eq!(allocation_counter::measure(|| (0..FRAMES).for_each(&mut step)).count_total, 0);
    // Under callgrind nothing is timed.
    if ours.nanoseconds > 0.0 {
        match three_vrm(&file, &avatar) {
            Ok(theirs) => {
                println!("{:<58}{theirs}", "  three-vrm, the springs alone");
                bench.compare("ours / three-vrm (goal: at most 0.2)", ours, theirs);
            }
            Err(cause) => println!("Skipped three-vrm, which tests/run installs: {cause}"),
        }
    }

    let mut doll = Puppet::new(Puppetry::new(&builtin::doll()).into());
    bench.measure("pose the doll, with a new face and its plume", FRAMES, |frame| {
        let mut face = Face::REST;
        face.set_preset(Preset::Happy, frame as f32 / FRAMES as f32);
        doll.update(&poses[frame], &face, moment);
    });
}

/// One round of a loop.
fn swaying(frame: usize) -> BodyPose {
    let (sin, cos) = (TAU * frame as f32 / FRAMES as f32).sin_cos();
    let mut pose = BodyPose::rest(&Proportions::default());
    pose.hips_m += Vec3::new(0.4 * sin, 0.0, 0.4 * cos);
    pose.local[Bone::Head] = Quat::from_scaled_axis(Vec3::new(0.5 * cos, sin, sin * cos));
    pose
}

/// A VRM 1.0 with no meshes.
fn vrm() -> String {
    let strand_root = |strand: usize| Bone::COUNT + strand * (JOINTS_A_STRAND + 1);
    let node = |name: &str, offset: Vec3, children: Vec<usize>| {
        format!(r#"{{"name": "{name}", "translation": {offset}, "children": {children:?}}}"#)
    };
    let bone = |bone: Bone| {
        let bones = Bone::ALL.into_iter().filter(|child| child.parent() == Some(bone)).map(|child| child as usize);
        let children = bones.chain((0..STRANDS).filter(|_| bone == Bone::Head).map(strand_root));
        node(bone.name(), Proportions::default().offsets_m[bone] * Vec3::new(-1.0, 1.0, -1.0), children.collect())
    };
    let (mut nodes, mut springs) = (Bone::ALL.map(bone).to_vec(), Vec::new());
    for strand in 0..STRANDS {
        let (root, outward) =
            (strand_root(strand), Quat::from_rotation_y(TAU * strand as f32 / STRANDS as f32) * Vec3::Z);
        let members = root..=root + JOINTS_A_STRAND;
        for at in members.clone() {
            let offset = if at == root { outward * 0.11 + Vec3::Y * 0.12 } else { outward * 0.005 - Vec3::Y * 0.07 };
            nodes.push(node(&format!("hair{at}"), offset, (at + 1..=*members.end()).take(1).collect()));
        }
        let joint = |at| {
            format!(r#"{{"node": {at}, "stiffness": 0.7, "dragForce": 0.4, "gravityPower": 0.1, "hitRadius": 0.02}}"#)
        };
        springs.push(format!(r#"{{"joints": [{}], "colliderGroups": [0]}}"#, list(members.map(joint))));
    }
    let spheres = [Bone::Head, Bone::Neck, Bone::UpperChest, Bone::Chest, Bone::LeftHand, Bone::RightHand]
        .map(|bone| (bone, r#""sphere": {"offset": [0, 0.05, 0], "radius": 0.09}"#.to_owned()));
    let capsules = [(Bone::LeftUpperArm, 0.28), (Bone::RightUpperArm, -0.28)]
        .map(|(bone, x)| (bone, format!(r#""capsule": {{"offset": [0, 0, 0], "tail": [{x}, 0, 0], "radius": 0.05}}"#)));
    let collider = |(bone, shape): (Bone, String)| format!(r#"{{"node": {}, "shape": {{{shape}}}}}"#, bone as usize);
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "scene": 0, "scenes": [{{"nodes": [0]}}], "nodes": [{}],
        "extensionsUsed": ["VRMC_vrm", "VRMC_springBone"], "extensions": {{
          "VRMC_vrm": {{"specVersion": "1.0", "humanoid": {{"humanBones": {{{}}}}},
            "meta": {{"name": "hair", "licenseUrl": "https://vrm.dev/licenses/1.0/"}}}},
          "VRMC_springBone": {{"specVersion": "1.0", "colliders": [{}], "springs": [{}],
            "colliderGroups": [{{"colliders": [0, 1, 2, 3, 4, 5, 6, 7]}}]}}}}}}"#,
        list(nodes),
        list(Bone::ALL.map(|bone| format!(r#""{}": {{"node": {}}}"#, bone.name(), bone as usize))),
        list(spheres.into_iter().chain(capsules).map(collider)),
        list(springs),
    )
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// Times three-vrm on the same file and the same movement.
fn three_vrm(file: &str, avatar: &Avatar) -> Result<Cost, Box<dyn std::error::Error>> {
    let mut keyer = Keyer::new(avatar, 60.0, false);
    let frames = (0..FRAMES).map(|frame| {
        let locals = &keyer.key(&swaying(frame), &Face::REST).locals;
        let moved = [Bone::Hips, Bone::Head].map(|bone| {
            let local = locals[avatar.rig.nodes[bone].expect("the VRM has every bone")];
            format!(r#""{}": {{"translation": {}, "rotation": {}}}"#, bone.name(), local.translation, local.rotation)
        });
        format!(r#"{{"locals": {{{}}}}}"#, list(moved))
    });
    let paths = ["hair.gltf", "swaying.json"].map(|name| Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    std::fs::write(&paths[0], file)?;
    std::fs::write(&paths[1], format!("[{}]", list(frames)))?;
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../importers/three_vrm_avatar.js");
    let output = Command::new("node").arg(script).args(paths).arg("--time").output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let microseconds: f64 = String::from_utf8(output.stdout)?.trim().parse()?;
    Ok(Cost { nanoseconds: microseconds * 1000.0, instructions: None })
}
