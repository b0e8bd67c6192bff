//! Echoform's game: a rewindable fixed-step simulation with a Quake-style capsule controller.
//!
//! A [`Game`] takes [`Command`]s and one sample of tracking a step, and keeps its last ten seconds of [`State`]s. It has
//! no clock, file or GPU. A [`Walker`] in a [`Level`] can also be used on its own.

mod axe;
mod capsule;
mod collision;
mod command;
mod cues;
mod enemy;
mod event;
mod figure;
mod fireball;
mod game;
mod level;
mod movement;
mod player;
mod state;
mod step;
mod teleport;
mod thrust;
mod walker;
mod weapon;
mod world;

pub use axe::{Axe, AxeMotion, MAX_AXES};
pub use capsule::{CapsuleMove, move_capsule};
pub use collision::{Collision, Hit, Layer, Overlap, Shape};
pub use command::{Action, Command};
pub use enemy::{AvatarId, Enemy, LONGEST_ROUTINE_S, MAX_ENEMIES, Routine};
pub use event::{Event, EventKind};
pub use figure::Figure;
pub use fireball::Fireball;
pub use game::{Cast, Game, HISTORY_TICKS, Playback, Poser, Recorded, Recording, Save};
pub use level::{Level, Look, PlatformId, Spot, SpotKind};
pub use movement::{Presets, Tuning, heading, stick_direction};
pub use player::Player;
pub use state::State;
pub use teleport::{TeleportArc, teleport_arc};
pub use thrust::{Flight, FlightPhase, Quadrant, Turn};
pub use walker::{Mode, WalkEvents, WalkInput, Walker};
pub use weapon::Weapon;
pub use world::World;

/// How many steps make a second.
pub const STEP_HZ: u32 = 120;
/// How long a step lasts.
pub const STEP_S: f32 = 1.0 / STEP_HZ as f32;
/// Earth's, for flight, thrown things and the teleport arc. Walking has its own, in [`Tuning`].
const GRAVITY_MPS2: f32 = 9.81;
