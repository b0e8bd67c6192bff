//! `.take` files, with their checksums made right so that the damage reaches the decoder.
#![no_main]

use echoform_assets::take::{self, Place, PropTrack, Seen, Timeline};
use echoform_assets::{Bone, Face, FaceShape, Rigid, Side, Take};
use echoform_body::polish;
use echoform_fuzz::{assert_playable, sample_take, seed};
use libfuzzer_sys::fuzz_target;

fn seeds() -> [Vec<u8>; 4] {
    let mut edited = sample_take(9);
    (edited.edit.mirror, edited.edit.start_s, edited.edit.loop_blend_s) = (true, 0.05, Some(0.1));
    let mut polished = with_every_chunk();
    (polished.edit.polish, polished.edit.root_motion, polished.edit.in_place) = (true, true, true);
    polished.edit.cuts.push(0.1..0.15);
    polished.edit.ignored_contacts.push((Bone::LeftFoot, 0.2));
    [sample_take(2), edited, with_every_chunk(), polished].map(|take| take::encode(&take).unwrap())
}

fn with_every_chunk() -> Take {
    // Long enough for a second run of frames.
    let mut take = sample_take(17);
    for (index, frame) in take.frames.iter().enumerate() {
        let mut face = Face::default();
        face.set_shape(FaceShape::JawOpen, 0.05 * index as f32);
        face.gaze_rad.x = 0.02 * index as f32;
        take.faces.push(face);
        take.seen.push((index > 2).then_some(Seen { pose: frame.pose, gesture: 0.5 }));
    }
    let mut axe = PropTrack { name: "axe".into(), model: PropTrack::AXE.into(), ..PropTrack::default() };
    axe.put(0, Some(Place::Held { side: Side::Right, hand_from_prop: Rigid::IDENTITY }));
    axe.put(4, Some(Place::Loose(Rigid::IDENTITY)));
    axe.put(12, None);
    take.props.push(axe);
    take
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
        // Polish takes time by the second as well as by the frame.
        if take.duration_s() < 2.0 && take.frames.len() < 100 {
            assert_playable(&polish::played(&take));
        }
    }
});
