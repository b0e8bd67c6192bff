//! What the fuzz targets share: seeds, mutators, and what must hold of a result.

pub mod message_pack;

use echoform_anim::Keyer;
use echoform_assets::{Avatar, BodyPose, Bone, Face, PerBone, Proportions, Take, TakeFrame, export, parse_model};
use glam::{Quat, Vec3};

/// Writes seeds into the folder that `FUZZ_CORPUS` names, before the fuzzer reads it.
pub fn seed<S: AsRef<[u8]>>(seeds: impl IntoIterator<Item = S>) {
    let Some(folder) = std::env::var_os("FUZZ_CORPUS") else { return };
    for (index, seed) in seeds.into_iter().enumerate() {
        std::fs::write(std::path::Path::new(&folder).join(format!("seed-{index}")), seed).unwrap();
    }
}

/// Makes [`mutate_text`] the target's mutator.
#[macro_export]
macro_rules! mutate_as_text {
    () => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, random: u32| {
            $crate::mutate_text(data, size, max_size, random)
        });
    };
}

/// Half of the time, swaps one number in the text for an awkward one. Random bytes seldom get past a parser's syntax.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, random: u32) -> usize {
    const AWKWARD: [&str; 20] = [
        "0",
        "1",
        "2",
        "3",
        "4",
        "7",
        "20",
        "-1",
        "0.5",
        "180",
        "256",
        "65536",
        "1e-7",
        "1e-30",
        "9e8",
        "-9e8",
        "3e38",
        "1e300",
        "4294967296",
        "18446744073709551615",
    ];
    let random = (u64::from(random).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
    let starts: Vec<usize> =
        (1..size).filter(|&at| is_numeric(&data[at]) && b" \t\n:,[".contains(&data[at - 1])).collect();
    if random & 1 == 0 || starts.is_empty() {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let start = starts[(random >> 8) % starts.len()];
    let end = start + data[start..size].iter().take_while(|byte| is_numeric(byte)).count();
    let changed = [&data[..start], AWKWARD[(random >> 1) % AWKWARD.len()].as_bytes(), &data[end..size]].concat();
    let size = changed.len().min(max_size);
    data[..size].copy_from_slice(&changed[..size]);
    size
}

/// A few frames in which every bone turns.
pub fn sample_take(frames: usize) -> Take {
    let frame = |frame: usize| {
        let local =
            PerBone::from_fn(|bone| Quat::from_scaled_axis(Vec3::splat(0.02 * (frame + bone as usize % 5) as f32)));
        TakeFrame {
            pose: BodyPose { hips_m: Vec3::new(0.01 * frame as f32, 0.98, 0.0), local },
            ..TakeFrame::default()
        }
    };
    let frames = (0..frames).map(frame).collect();
    let mut take = Take { fps: 30.0, proportions: Proportions::default(), frames, ..Take::default() };
    take.add_marker(0.05, "hit");
    take
}

/// A take that was accepted must be one that can be played.
pub fn assert_playable(take: &Take) {
    assert!(take.fps > 0.0);
    assert!(take.fps.is_finite());
    assert!(take.proportions.eye_height_m().is_finite());
    for frame in &take.frames {
        assert!(frame.pose.local.0.iter().all(|rotation| rotation.is_normalized()));
        assert!(frame.pose.joints(&take.proportions)[Bone::LeftHand].is_finite());
    }
    assert!([0, take.frames.len()].contains(&take.faces.len()));
    assert!(take.faces.iter().all(|face| face.gaze_rad.is_finite()));
    assert!(take.props.iter().all(|track| track.keys.is_sorted_by_key(|key| key.0)));
}

/// A model that is accepted must be sound, and one that can be exported. If it is an avatar, it must be one that can be
/// posed, with its face and springs, and whose first clip can be played.
pub fn check_model(file: &[u8]) {
    let Ok(model) = parse_model(file) else { return };
    assert!(model.model_from_nodes(&model.rest_locals()).iter().all(|node| node.is_finite()));
    for primitive in model.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let is_vertex = |&index: &u32| (index as usize) < primitive.positions.len();
        assert!(primitive.indices.iter().all(is_vertex));
        assert_eq!(primitive.normals.len(), primitive.positions.len());
        assert!(primitive.normals.iter().all(|normal| normal.is_normalized()));
        assert!(primitive.weights.iter().all(|weights| (weights.iter().sum::<f32>() - 1.0).abs() < 1e-3));
        assert!(primitive.morphs.iter().flat_map(|offsets| &offsets.vertices).all(is_vertex));
    }
    let _ = export::model(&model);
    let Ok(avatar) = Avatar::from_model("", model) else { return };
    assert!(avatar.rig.proportions.eye_height_m() > 0.0);
    assert!(avatar.rig.body_from_model.is_finite());
    let mut face = Face::default();
    face.weights.fill(u16::MAX);
    face.gaze_rad = [0.2, 0.1].into();
    let (mut keyer, mut pose) = (Keyer::new(&avatar, 60.0, true), BodyPose::rest(&avatar.rig.proportions));
    // Springs swing only once the body has moved.
    for _ in 0..2 {
        keyer.key(&pose, &face);
        pose.hips_m.x += 0.05;
    }
    if let Some(clip) = avatar.model.clips.first().filter(|clip| clip.duration_s < 10.0) {
        assert_playable(&avatar.clip_as_take(clip, 2.0));
    }
}

/// A GLB with these two chunks.
pub fn glb(json: &[u8], binary: &[u8]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let head = [*b"glTF", word(2), word(28 + json.len() + binary.len()), word(json.len()), *b"JSON"];
    [head.as_flattened(), json, &word(binary.len()), b"BIN\0", binary].concat()
}
