//! glTF, VRM and VRMA, through to an avatar, its face, its springs and its first clip.
//!
//! An input is a whole file, or else JSON, a zero byte and a binary chunk, so that the JSON can change its length.
#![no_main]

use echoform_assets::export;
use echoform_fuzz::{check_model, glb, mutate_as_text, sample_take, seed};
use libfuzzer_sys::fuzz_target;

/// Each has morph targets, expressions, MToon, springs, instances and a light.
const VRMS: [&[u8]; 2] = [include_bytes!("../seeds/vrm0.gltf"), include_bytes!("../seeds/vrm1.gltf")];

fn unpacked(file: &[u8]) -> Option<Vec<u8>> {
    let length = u32::from_le_bytes(*file.strip_prefix(b"glTF")?.get(8..)?.first_chunk()?) as usize;
    Some([file.get(20..20 + length)?, b"\0", file.get(28 + length..)?].concat())
}

fn seeds() -> Vec<Vec<u8>> {
    let vrma = unpacked(&export::vrma(&sample_take(2), "wave").unwrap()).unwrap();
    let given = std::env::var_os("FUZZ_CORPUS").into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let given = given.filter_map(|entry| unpacked(&std::fs::read(entry.path()).ok()?));
    std::iter::once(vrma).chain(VRMS.map(<[u8]>::to_vec)).chain(given).collect()
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| {
    let file = match data.iter().position(|&byte| byte == 0) {
        Some(end) if !data.starts_with(b"glTF") => glb(&data[..end], &data[end + 1..]),
        _ => data.to_vec(),
    };
    check_model(&file);
});

mutate_as_text!();
