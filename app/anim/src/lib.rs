//! A skeletal animation runtime: clips, blend trees, state machines and inertialization, authored in JSON.

mod retarget;

pub use retarget::{AvatarPose, Retarget};
