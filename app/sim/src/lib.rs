//! Echoform's game: a rewindable fixed-step simulation with a Quake-style capsule controller.

mod capsule;
mod collision;
mod level;
mod movement;
mod teleport;
mod walker;

pub use capsule::{CapsuleMove, move_capsule};
pub use collision::{Collision, Hit, Layer, Overlap, Shape};
pub use level::{Level, Look, PlatformId, Spot, SpotKind};
pub use movement::{Presets, Tuning, TurnStick, TurnStyle, heading, stick_direction};
pub use teleport::{TeleportArc, teleport_arc};
pub use walker::{Mode, WalkEvents, WalkInput, Walker};
