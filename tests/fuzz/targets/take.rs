//! `.take` files, with their checksums made right so that the damage reaches the decoder.
#![no_main]

use echoform_assets::take::{self, Timeline};
use echoform_fuzz::{assert_playable, sample_take, seed};
use libfuzzer_sys::fuzz_target;

fn seeds() -> [Vec<u8>; 2] {
    let mut edited = sample_take(9);
    (edited.edit.mirror, edited.edit.start_s, edited.edit.loop_blend_s) = (true, 0.05, Some(0.1));
    [sample_take(2), edited].map(|take| take::encode(&take).unwrap())
}

/// A chunk is a tag, a length, the payload's checksum, a checksum of those three, and the payload.
fn mend_checksums(file: &mut [u8]) -> Option<()> {
    let mut at = file.windows(4).position(|tag| tag == b"HEAD")?;
    loop {
        let length = u32::from_le_bytes(*file.get(at + 4..)?.first_chunk()?) as usize;
        let payload = crc32fast::hash(file.get(at + 16..at + 16 + length)?);
        file[at + 8..at + 12].copy_from_slice(&payload.to_le_bytes());
        let prefix = crc32fast::hash(&file[at..at + 12]);
        file[at + 12..at + 16].copy_from_slice(&prefix.to_le_bytes());
        at += 16 + length;
    }
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| {
    let mut file = data.to_vec();
    mend_checksums(&mut file);
    let Ok((take, _)) = take::decode(&file) else { return };
    assert_playable(&take);
    if Timeline::new(&take).duration_s() * take.fps < 1000.0 {
        assert_playable(&take.edited());
    }
});
