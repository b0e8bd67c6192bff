//! Echoform's game: a rewindable fixed-step simulation with a Quake-style capsule controller.
//!
//! A [`Game`] takes [`Command`]s and one sample of tracking a step, and keeps its last ten seconds of [`State`]s. It has
//! no clock, file or GPU. [`Extensions`] add a game's own components and systems, which rewind and save with the rest.
//! A [`Walker`] in a [`Level`] can also be used on its own.
//!
//! ```
//! use echoform_body::Tracking;
//! use echoform_sim::{Action, Command, Game, Level, World};
//!
//! let mut game = Game::new(World::new(Level::new(&echoform_assets::builtin::level())?))?;
//! game.command(Command::Move(glam::Vec2::Y));
//! (0..60).for_each(|_| game.step(&Tracking::standing(0.0)));
//! let half_way = game.state_at(30).expect("it is in the history").hash();
//!
//! game.command(Command::Press(Action::Rewind));
//! (0..30).for_each(|_| game.step(&Tracking::standing(0.0)));
//! assert_eq!(game.state().hash(), half_way);
//! # Ok::<(), echoform_assets::Error>(())
//! ```

mod animator;
mod axe;
mod capsule;
mod collision;
mod command;
mod cues;
mod enemy;
mod entity;
mod event;
mod extension;
mod figure;
mod fireball;
mod game;
mod level;
mod movement;
mod nav;
mod plausible;
mod player;
mod prop;
mod push;
mod routine;
mod schedule;
mod spawner;
mod state;
mod step;
mod survey;
mod teleport;
mod terms;
mod thrust;
mod walker;
mod weapon;
mod world;

pub use axe::{Axe, AxeMotion, MAX_AXES};
pub use capsule::{CapsuleMove, move_capsule};
pub use collision::{Collision, Hit, Overlap, Shape};
pub use command::{Action, Command};
pub use enemy::{Enemy, EnemyLine, MAX_ENEMIES, Poser};
pub use entity::{Component, Entities, Id};
pub use event::{Event, EventKind};
pub use extension::{Extensions, Play};
pub use figure::Figure;
pub use fireball::Fireball;
pub use game::{Cast, Game, HISTORY_TICKS, Playback, Recorded, Recording, Save};
pub use hecs;
pub use level::{Layer, Level, LevelProp, Look, MAX_PROPS, PlatformId, Spot, SpotKind};
pub use movement::{Presets, Tuning, heading, stick_direction};
pub use nav::NavMesh;
pub use player::Player;
pub use prop::Prop;
pub use routine::{AvatarId, EnemyDesign, EnemyKind, LONGEST_ROUTINE_S, MoveDesign, Routine, RoutineId};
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
/// A character's health when unhurt, unless its design says otherwise.
const FULL_HEALTH: f32 = 100.0;
/// The `model` of a level's prop in a take, which tells it from a weapon.
const LOOSE_PROP_MODEL: &str = "box";
/// Earth's, for flight, thrown things and the teleport arc. Walking has its own, in [`Tuning`].
const GRAVITY_MPS2: f32 = 9.81;
