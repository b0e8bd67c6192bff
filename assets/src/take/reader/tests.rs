use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::take::testing::{dance, distance_m, performed};
use crate::take::{Place, PropLog, PropSample, Seen, TakeFrame, Writer, encode};
use crate::{Bone, BoneMask, Face, PerBone, Preset, Rigid, Side};

fn worst_error_m(a: &[TakeFrame], b: &[TakeFrame]) -> f32 {
    assert_eq!(a.len(), b.len());
    let placed = |frame: &TakeFrame| frame.pose.transformed(frame.root);
    a.iter().zip(b).map(|(a, b)| distance_m(&placed(a), &placed(b))).fold(0.0, f32::max)
}

fn chunk_offsets(file: &[u8], tag: chunk::Tag) -> Vec<usize> {
    chunk::sound_chunks(file, PREAMBLE_BYTES).filter(|chunk| chunk.tag == tag).map(|chunk| chunk.offset).collect()
}

/// What `version-1.take` holds. Never change this, nor that file.
fn version_1_take() -> Take {
    let mut take = dance(0.75);
    take.add_marker(0.25, Marker::HIT);
    take.edit = Edit { start_s: 0.1, cuts: vec![0.3..0.4, 0.5..0.6], mirror: true, speed: 1.5, ..Edit::default() };
    take
}

#[test]
fn an_edit_that_could_not_be_read_back_is_not_written() {
    let mut take = dance(0.1);
    take.edit.ignored_contacts = vec![(Bone::LeftFoot, 0.5); 20_000];
    assert!(encode(&take).unwrap_err().to_string().contains("bytes of edits"));
}

#[test]
fn the_committed_version_1_file_opens() {
    let (take, warnings) = decode(include_bytes!("version-1.take")).unwrap();
    let expected = version_1_take();
    assert!(warnings.is_empty(), "{warnings:?}");
    assert!(worst_error_m(&take.frames, &expected.frames) < 0.001);
    assert_eq!(take.frames[90].estimated, expected.frames[90].estimated);
    assert_eq!(Take { frames: Vec::new(), ..take }, Take { frames: Vec::new(), ..expected });
}

#[test]
fn a_dance_with_every_finger_trembling_fits_20_kb_a_second_within_a_millimetre() {
    let mut take = dance(4.0);
    let mut seed = 1u32;
    let mut noise = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    for frame in &mut take.frames {
        for bone in Bone::ALL {
            let tremble_rad = if bone.is_finger() { 0.5f32 } else { 0.05 }.to_radians();
            frame.pose.local[bone] *= Quat::from_scaled_axis(Vec3::new(noise(), noise(), noise()) * tremble_rad);
        }
    }
    let file = encode(&take).unwrap();
    assert!(file.len() <= 4 * 20_000, "{} bytes", file.len());
    let (decoded, _) = decode(&file).unwrap();
    assert!(worst_error_m(&take.frames, &decoded.frames) < 0.001);
    assert!(take.frames.iter().zip(&decoded.frames).all(|(a, b)| a.estimated == b.estimated));
}

#[test]
fn saving_again_loses_nothing_more() {
    let file = encode(&version_1_take()).unwrap();
    assert_eq!(encode(&decode(&file).unwrap().0).unwrap(), file);
}

#[test]
fn a_pose_that_is_not_a_number_holds_the_one_before() {
    let mut take = dance(0.2);
    take.frames[10].pose.hips_m.x = f32::NAN;
    take.frames[10].pose.local = PerBone([Quat::from_xyzw(0.0, 0.0, 0.0, 0.0); Bone::COUNT]);
    let (decoded, _) = decode(&encode(&take).unwrap()).unwrap();
    assert_eq!(decoded.frames[10].pose, decoded.frames[9].pose);
}

#[test]
fn a_damaged_chunk_is_bridged_and_the_rest_keep_their_times() {
    let mut file = encode(&dance(2.0)).unwrap();
    let (whole, _) = decode(&file).unwrap();
    let second = chunk_offsets(&file, chunk::POSE)[1];
    file[second + 100] ^= 4;
    let (take, warnings) = decode(&file).unwrap();
    assert!(warnings.contains(&"the motion from 0.50 to 1.00 s is lost".to_owned()), "{warnings:?}");
    assert_eq!((&take.frames[..60], &take.frames[120..]), (&whole.frames[..60], &whole.frames[120..]));
    assert_eq!(take.frames[90].estimated, BoneMask::ALL);
}

#[test]
fn a_damaged_start_is_made_up_for_by_the_spare_header() {
    let mut file = encode(&dance(1.0)).unwrap();
    let (whole, _) = decode(&file).unwrap();
    file[..200].fill(0xFF);
    let (take, warnings) = decode(&file).unwrap();
    assert_eq!(take, whole);
    assert_eq!(warnings[0], "its first bytes are damaged");
}

#[test]
fn a_file_that_was_never_closed_gives_its_whole_chunks() {
    let file = encode(&dance(2.0)).unwrap();
    let (take, warnings) = decode(&file[..chunk_offsets(&file, chunk::POSE)[3] + 50]).unwrap();
    assert_eq!(take.frames.len(), 180);
    assert_eq!(warnings, ["the take was cut short; its first 1.49 s were recovered"]);
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let mut header = Header::new(120.0, &Default::default()).unwrap().encode();
    header[0] = 2;
    let mut file = b"ECHOTAKE\x02\x00".to_vec();
    assert!(decode(&file).unwrap_err().to_string().contains("version 2, from a newer Echoform"));
    chunk::write(&mut file, chunk::HEAD, &header).unwrap();
    assert!(decode(&file).unwrap_err().to_string().contains("version 2, from a newer Echoform"));
}

#[test]
fn new_chunks_and_longer_ones_are_passed_over() {
    let old = encode(&dance(1.0)).unwrap();
    let mut grown = old[..PREAMBLE_BYTES].to_vec();
    for chunk in chunk::sound_chunks(&old, PREAMBLE_BYTES) {
        chunk::write(&mut grown, chunk.tag, &[chunk.payload, b"new fields"].concat()).unwrap();
        chunk::write(&mut grown, *b"FACE", b"a new kind of track").unwrap();
    }
    chunk::write(&mut grown, chunk::EDIT, br#"{"reverse": false}"#).unwrap();
    assert_eq!(decode(&grown).unwrap(), decode(&old).unwrap());
}

#[test]
fn a_frame_number_claims_no_memory() {
    let old = encode(&performed(0.1, |_, _| ())).unwrap();
    let mut file = old.clone();
    let mut payload = chunk::sound_chunks(&old, PREAMBLE_BYTES).nth(1).unwrap().payload.to_vec();
    payload[..4].copy_from_slice(&1_000_000u32.to_le_bytes());
    chunk::write(&mut file, chunk::POSE, &payload).unwrap();
    assert_eq!(decode(&file).unwrap().0.frames.len(), 26);
}

#[test]
fn a_full_disk_is_an_error_and_what_fitted_opens() {
    let (take, mut disk) = (dance(3.0), [0; 12_000]);
    let mut writer = Writer::new(&mut disk[..], take.fps, &take.proportions).unwrap();
    assert!(take.frames.iter().any(|frame| writer.push(frame).is_err()));
    let (saved, _) = decode(&disk).unwrap();
    assert!(saved.frames.len() >= 60);
    assert!(worst_error_m(&saved.frames, &take.frames[..saved.frames.len()]) < 0.001);
}

/// An axe that is thrown, breaks, and comes again; and a crate that is knocked along.
fn props_at(frame: usize) -> impl Iterator<Item = PropSample<'static>> {
    let flying = Place::Loose(Rigid::new(Vec3::NEG_Z * frame as f32, Quat::from_rotation_x(frame as f32)));
    let held = Place::Held { side: Side::Right, hand_from_prop: Rigid::new(Vec3::X * 0.08, Quat::IDENTITY) };
    let axe = PropSample {
        id: 1,
        name: "axe",
        model: "axe",
        bounds_m: [Vec3::ZERO, Vec3::ONE],
        persists: false,
        place: held,
    };
    let samples = [
        (0..50, axe),
        (50..130, PropSample { place: flying, ..axe }),
        (200..241, PropSample { id: 2, ..axe }),
        (100..110, PropSample { id: 3, name: "crate", model: "", persists: true, place: flying, ..axe }),
    ];
    samples.into_iter().filter(move |(frames, _)| frames.contains(&frame)).map(|(_, sample)| sample)
}

/// A dance with a growing smile, a second of another pose seen over it, and props.
fn whole_take() -> Take {
    let (mut take, mut log) = (dance(2.0), PropLog::default());
    for index in 0..take.frames.len() {
        let mut face = Face::default();
        face.set_preset(Preset::Happy, index as f32 / 240.0);
        face.gaze_rad.x = 0.25;
        take.faces.push(face);
        take.seen.push((70..190).contains(&index).then(|| Seen { pose: take.frames[240 - index].pose, gesture: 0.5 }));
        log.note(index, props_at(index));
    }
    Take { props: log.into_tracks(), ..take }
}

#[test]
fn faces_seen_poses_and_props_come_back() {
    let take = whole_take();
    let (read, warnings) = decode(&encode(&take).unwrap()).unwrap();
    assert_eq!(warnings, [""; 0]);
    assert_eq!(read.props, take.props);
    for index in 0..take.frames.len() {
        assert!((read.faces[index].preset(Preset::Happy) - index as f32 / 240.0).abs() < 5e-4);
        assert_eq!(read.faces[index].gaze_rad, take.faces[index].gaze_rad);
        assert_eq!(read.seen[index].map(|seen| seen.gesture), take.seen[index].map(|seen| seen.gesture));
        assert!(read.seen[index].zip(take.seen[index]).is_none_or(|(a, b)| distance_m(&a.pose, &b.pose) < 0.001));
    }
}

#[test]
fn props_that_are_streamed_keep_their_keys_and_share_the_tracks_of_those_gone() {
    let take = whole_take();
    let mut writer = Writer::new(Vec::new(), take.fps, &take.proportions).unwrap();
    for (index, frame) in take.frames.iter().enumerate() {
        writer.note_props(props_at(index));
        writer.push(frame).unwrap();
    }
    let props = decode(&writer.finish(&Edit::default()).unwrap()).unwrap().0.props;
    assert_eq!(props, take.props);
    assert_eq!(props.iter().map(|track| track.keys.len()).collect::<Vec<_>>(), [83, 10]);
    assert_eq!([49, 150, 220].map(|frame| props[0].at(frame).is_some()), [true, false, true]);
    assert_eq!(props[1].at(0), props[1].at(100));
}

#[test]
fn the_new_tracks_leave_the_chunks_of_the_body_as_they_were() {
    let body_chunks = |take: &Take| {
        let file = encode(take).unwrap();
        let known = [chunk::HEAD, chunk::POSE, chunk::DONE];
        let chunks = chunk::sound_chunks(&file, PREAMBLE_BYTES).filter(|chunk| known.contains(&chunk.tag));
        chunks.map(|chunk| chunk.payload.to_vec()).collect::<Vec<_>>()
    };
    assert_eq!(body_chunks(&whole_take()), body_chunks(&dance(2.0)));
}

#[test]
fn a_packed_take_gives_the_same_frames_in_any_order() {
    let file = encode(&dance(8.0)).unwrap();
    let (take, packed) = (decode(&file).unwrap().0, Packed::decode(file).unwrap().0);
    for index in (0..961).map(|step| step * 389 % 961) {
        assert_eq!(packed.frame(index), take.frames[index]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn any_pose_comes_back_within_a_millimetre(turns in prop::collection::vec(prop::array::uniform3(-7.0f32..7.0), 52 * 3)) {
        let mut turns = turns.into_iter().map(|turn| Quat::from_scaled_axis(turn.into()));
        let take = performed(2.0 / 120.0, |_, frame| frame.pose.local = PerBone::from_fn(|_| turns.next().unwrap()));
        prop_assert!(worst_error_m(&take.frames, &decode(&encode(&take).unwrap()).unwrap().0.frames) < 0.001);
    }

    #[test]
    fn damage_is_always_noticed(at in any::<prop::sample::Index>(), flip in 1..=255u8, cut in any::<bool>()) {
        let mut file = include_bytes!("version-1.take").to_vec();
        let at = at.index(file.len());
        if cut { file.truncate(at) } else { file[at] ^= flip }
        prop_assert!(decode(&file).map_or(true, |(_, warnings)| !warnings.is_empty()));
    }

    #[test]
    fn nonsense_in_the_other_tracks_plays_finite_or_is_refused(changes in any::<[(prop::sample::Index, u8); 2]>(), victim in 2..16usize) {
        static FILE: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| encode(&whole_take()).unwrap());
        let mut file = FILE[..PREAMBLE_BYTES].to_vec();
        for (index, chunk) in chunk::sound_chunks(&FILE, PREAMBLE_BYTES).enumerate() {
            let mut payload = chunk.payload.to_vec();
            changes.iter().filter(|_| index == victim).for_each(|(at, byte)| payload[at.index(chunk.payload.len())] = *byte);
            chunk::write(&mut file, chunk.tag, &payload).unwrap();
        }
        if let Ok((take, _)) = Packed::decode(file) {
            let played = crate::take::Timeline::over(&take, &take.edit).bake(10.0);
            prop_assert!(played.frames.iter().all(|frame| frame.pose.hips_m.is_finite()));
            prop_assert!(played.props.iter().flat_map(|track| &track.keys).filter_map(|key| key.1).all(|place| place.parts().1.is_finite()));
        }
    }

    /// Checksums keep a fuzzer away from the decoders, so this mends them after the damage.
    #[test]
    fn nonsense_under_good_checksums_gives_finite_poses_or_an_error(
        changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
        victim in 0..7usize,
    ) {
        let old = include_bytes!("version-1.take");
        let mut file = old[..PREAMBLE_BYTES].to_vec();
        for (index, chunk) in chunk::sound_chunks(old, PREAMBLE_BYTES).enumerate() {
            let mut payload = chunk.payload.to_vec();
            for (at, byte) in changes.iter().filter(|_| index == victim) {
                payload[at.index(chunk.payload.len())] = *byte;
            }
            chunk::write(&mut file, chunk.tag, &payload).unwrap();
        }
        if let Ok((take, _)) = decode(&file) {
            let finite = |frame: &TakeFrame| frame.pose.joints(&take.proportions).0.iter().all(|joint| joint.is_finite());
            prop_assert!(take.edited().frames.iter().all(finite));
        }
    }
}
