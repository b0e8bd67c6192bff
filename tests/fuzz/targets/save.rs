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

/// The magic number and version; then come the payload's length, the checksum and the payload.
const PREFIX_BYTES: usize = 12;

thread_local! {
    static GAME: RefCell<Game> = Game::new(World::new(Level::new(&builtin::level()).unwrap())).unwrap().into();
    static PREFIX: Vec<u8> = GAME.with_borrow(|game| game.save(Cast::default()).encode().unwrap()[..PREFIX_BYTES].to_vec());
}

fn seeds(game: &mut Game) -> Vec<Vec<u8>> {
    let after = |action| {
        game.command(Command::Press(action));
        (0..50).for_each(|step| game.step(&Tracking::standing(f64::from(step) / 120.0)));
        let file = game.save(Cast::default()).encode().unwrap();
        miniz_oxide::inflate::decompress_to_vec(&file[PREFIX_BYTES + 8..]).unwrap()
    };
    [Action::Throw, Action::Thrust, Action::Echo].map(after).into()
}

fuzz_target!(init: seed(GAME.with_borrow_mut(seeds)), |data: &[u8]| {
    let _ = Save::decode(data);
    let packed = miniz_oxide::deflate::compress_to_vec(data, 0);
    let header = [PREFIX.with(Vec::clone), (packed.len() as u32).to_le_bytes().into()].concat();
    let checksum = crc32fast::hash(&[&header[..], &packed].concat()).to_le_bytes();
    let Ok(save) = Save::decode(&[&header[..], &checksum, &packed].concat()) else { return };
    GAME.with_borrow_mut(|game| {
        if game.load(save, game.world().clone()).is_ok() {
            (0..3).for_each(|step| game.step(&Tracking::standing(f64::from(step) / 120.0)));
        }
    });
});
