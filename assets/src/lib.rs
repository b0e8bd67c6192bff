//! Echoform's editable data and its file formats: humanoid bones, models, raw clips and takes.
//!
//! Lengths are metres. Spaces are right-handed with +Y up, and a body faces -Z, so its right hand is at +X.

mod body;
mod bone;
pub mod builtin;
mod clip;
mod error;
mod model;
mod rig;
mod rigid;
pub mod take;
pub mod text;

pub use body::{BodyPose, Joints, Proportions};
pub use bone::{Bone, BoneMask, PerBone, Side};
pub use clip::{Channel, Interpolation, Keys, RawClip};
pub use error::{Error, Result};
pub use model::{AlphaMode, Image, Material, Mesh, Model, Node, Primitive, Skin, Transform};
pub use rig::{Avatar, Rig};
pub use rigid::Rigid;
pub use take::{Marker, Take, TakeFrame};
