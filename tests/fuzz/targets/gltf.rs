//! glTF, VRM and VRMA, through to an avatar, its face, its springs and its first clip.
//!
//! An input is a whole file, or else JSON, a zero byte and a binary chunk, so that the JSON can change its length.
#![no_main]

use echoform_anim::Keyer;
use echoform_assets::{Avatar, BodyPose, Face, export, parse_model};
use echoform_fuzz::{assert_playable, glb, mutate_as_text, sample_take, seed};
use libfuzzer_sys::fuzz_target;

fn unpacked(file: &[u8]) -> Option<Vec<u8>> {
    let length = u32::from_le_bytes(*file.strip_prefix(b"glTF")?.get(8..)?.first_chunk()?) as usize;
    Some([file.get(20..20 + length)?, b"\0", file.get(28 + length..)?].concat())
}

fn seeds() -> Vec<Vec<u8>> {
    let vrma = unpacked(&export::vrma(&sample_take(2), "wave").unwrap()).unwrap();
    let given = std::env::var_os("FUZZ_CORPUS").into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let given = given.filter_map(|entry| unpacked(&std::fs::read(entry.path()).ok()?));
    std::iter::once(vrma).chain(given).collect()
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| {
    let file = match data.iter().position(|&byte| byte == 0) {
        Some(end) if !data.starts_with(b"glTF") => glb(&data[..end], &data[end + 1..]),
        _ => data.to_vec(),
    };
    let Ok(model) = parse_model(&file) else { return };
    assert!(model.model_from_nodes(&model.rest_locals()).iter().all(|node| node.is_finite()));
    for primitive in model.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        assert!(primitive.indices.iter().all(|&index| (index as usize) < primitive.positions.len()));
        assert!(primitive.normals.len() == primitive.positions.len() && primitive.normals.iter().all(|n| n.is_normalized()));
        assert!(primitive.weights.iter().all(|weights| (weights.iter().sum::<f32>() - 1.0).abs() < 1e-3));
        assert!(primitive.morphs.iter().flat_map(|it| &it.vertices).all(|&at| (at as usize) < primitive.positions.len()));
    }
    let Ok(avatar) = Avatar::from_model("", model) else { return };
    assert!(avatar.rig.proportions.eye_height_m() > 0.0 && avatar.rig.body_from_model.is_finite());
    let face = Face { weights: [u16::MAX; Face::WEIGHTS], gaze_rad: [0.2, 0.1].into() };
    Keyer::new(&avatar, 60.0, true).key(&BodyPose::rest(&avatar.rig.proportions), &face);
    if let Some(clip) = avatar.model.clips.first().filter(|clip| clip.duration_s < 10.0) {
        assert_playable(&avatar.clip_as_take(clip, 2.0));
    }
});

mutate_as_text!();
