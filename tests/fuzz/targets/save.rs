//! Saves, and a few steps of playing on from each that is accepted.
//!
//! An input is the payload before compression, so that the damage gets past the checksum.
#![no_main]

use echoform_assets::builtin;
use echoform_body::Tracking;
use echoform_fuzz::seed;
use echoform_sim::{Action, Cast, Command, Game, Level, Save, World};
use libfuzzer_sys::fuzz_target;
use std::cell::RefCell;

/// The magic number, the version, the payload's length and the checksum.
const HEADER_BYTES: usize = 20;
const VERSION_1: &[u8] = include_bytes!("../../../app/sim/src/game/tests/version-1.save");

thread_local! {
    static GAME: RefCell<Game> = Game::new(World::new(Level::new(&builtin::level()).unwrap())).unwrap().into();
}

fn seeds(game: &mut Game) -> Vec<Vec<u8>> {
    let after = |action| {
        game.command(Command::Press(action));
        (0..50).for_each(|step| game.step(&Tracking::standing(f64::from(step) / 120.0)));
        game.save(Cast::default()).encode().unwrap()
    };
    let files = [Action::Throw, Action::Thrust, Action::Echo].map(after).into_iter().chain([VERSION_1.to_vec()]);
    files.map(|file| miniz_oxide::inflate::decompress_to_vec(&file[HEADER_BYTES..]).unwrap()).collect()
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
