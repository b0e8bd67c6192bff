//! The games that come with Echoform. They use only what the crate makes public, as anyone's game would.

mod arena;
mod flight;
#[cfg(test)]
mod tests;

use crate::Builder;

/// Adds the arena and the timed flight.
pub fn built_in_games(builder: Builder) -> Builder {
    flight::add(arena::add(builder))
}

/// Ends whichever game is on.
#[derive(Clone, Copy)]
struct Leave;

fn ticks(seconds: f32) -> u64 {
    (seconds * crate::sim::STEP_HZ as f32) as u64
}

fn seconds(ticks: u64) -> f32 {
    ticks as f32 * crate::sim::STEP_S
}
