//! Saves, and a few steps of playing on from each that is accepted.
//!
//! An input is the payload before compression, so that the damage gets past the checksum.
#![no_main]

use echoform_assets::builtin;
use echoform_body::Tracking;
use echoform_fuzz::{message_pack, seed};
use echoform_sim::{Action, AvatarId, Cast, Command, EnemyKind, Game, Level, Save, World};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use std::cell::RefCell;

/// The magic number, the version, the payload's length and the checksum.
const HEADER_BYTES: usize = 20;
/// The fuzzer makes no input longer than its longest seed, and what follows a payload is not read.
const ROOM_TO_GROW: [u8; 1024] = [0; 1024];
const VERSION_1: &[u8] = include_bytes!("../../../app/sim/src/game/tests/version-1.save");

thread_local! {
    static GAME: RefCell<Game> = Game::new(World::new(Level::new(&builtin::level()).unwrap())).unwrap().into();
}

fn seeds(game: &mut Game) -> Vec<Vec<u8>> {
    let after = |action| {
        game.command(Command::Press(action));
        if action == Action::Jump {
            game.summon(EnemyKind::built_in()[1].routine.clone(), AvatarId::default());
        }
        (0..50).for_each(|step| game.step(&Tracking::standing(f64::from(step) / 120.0)));
        game.save(Cast::default()).encode().unwrap()
    };
    let files = [Action::Throw, Action::Thrust, Action::Echo, Action::Jump].map(after);
    let payload = |file: &[u8]| miniz_oxide::inflate::decompress_to_vec(&file[HEADER_BYTES..]).unwrap();
    let payloads = files.iter().map(|file| payload(file)).chain([payload(VERSION_1)]);
    payloads.map(|payload| [&payload[..], &ROOM_TO_GROW[..]].concat()).collect()
}

fuzz_target!(init: seed(GAME.with_borrow_mut(seeds)), |data: &[u8]| {
    let _ = Save::decode(data);
    let packed = miniz_oxide::deflate::compress_to_vec(data, 0);
    for version in [1, 2] {
        let header = [&b"ECHOSAVE"[..], &u32::to_le_bytes(version), &(packed.len() as u32).to_le_bytes()].concat();
        let checksum = crc32fast::hash(&[&header[..], &packed].concat()).to_le_bytes();
        let Ok(save) = Save::decode(&[&header[..], &checksum, &packed].concat()) else { continue };
        GAME.with_borrow_mut(|game| {
            if game.load(save, game.world().clone()).is_ok() {
                (0..3).for_each(|step| game.step(&Tracking::standing(f64::from(step) / 120.0)));
            }
        });
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, random: u32| {
    match message_pack::mutated(&data[..size], random).filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});
