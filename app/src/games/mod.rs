//! The games that come with Echoform. They use only what the crate makes public, as anyone's game would.

mod arena;
mod flight;
#[cfg(test)]
mod tests;

use crate::Builder;
use crate::assets::Rigid;
use crate::sim::{Level, Play, Spot};

/// Adds the arena and the timed flight.
pub fn built_in_games(builder: Builder) -> Builder {
    flight::add(arena::add(builder)).command("leave", Choice::Neither)
}

/// The command that ends whichever game is on, and starts this one afresh.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Arena,
    Flight,
    Neither,
}

fn choice(play: &Play) -> Option<Choice> {
    play.commands().last().copied()
}

fn world_from_spot(level: &Level, spot: &Spot, tick: u64) -> Rigid {
    level.world_from_platform(spot.platform, tick) * spot.platform_from_spot
}

fn ticks(seconds: f32) -> u64 {
    (seconds * crate::sim::STEP_HZ as f32) as u64
}

fn seconds(ticks: u64) -> f32 {
    ticks as f32 * crate::sim::STEP_S
}
