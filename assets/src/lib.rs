//! Echoform's editable data and its file formats: humanoid bones, models, raw clips and takes.
//!
//! Lengths are metres. Spaces are right-handed with +Y up, and a body faces -Z, so its right hand is at +X.

mod atomic;
mod body;
mod bone;
pub mod builtin;
pub mod effect;
mod error;
pub mod export;
mod face;
mod fbx;
mod gltf;
mod humanoid;
pub mod limits;
mod model;
mod motion;
mod read;
mod rig;
mod rigid;
pub mod take;
pub mod text;

pub use atomic::{create_exclusively, write_atomically, write_atomically_with};
pub use body::{BodyPose, Joints, Proportions};
pub use bone::{Bone, BoneMask, PerBone, Side};
pub use error::{Error, Result};
pub use face::{Face, FaceShape, Preset};
pub use humanoid::{parse_avatar, read_avatar};
pub use model::{
    AlphaMode, Channel, Collider, ColliderShape, ColorBind, Constraint, ConstraintKind, Expression, GazeMap, Image,
    Interpolation, Keys, Light, LightKind, LookAt, Material, MaterialColor, Mesh, Model, Morph, MorphBind,
    MorphChannel, MorphOffsets, Node, OutlineWidth, Override, Primitive, RawClip, SeenBy, Skin, Spring, SpringJoint,
    SurfaceMap, SurfaceMaps, TextureBind, Toon, Transform, Vrm, Wrap,
};
pub use motion::{Capture, parse_bvh, parse_motion, read_bvh, read_motion, read_motion_with_warnings};
pub use read::{parse_model, read_model};
pub use rig::{Avatar, FoundBy, Rig};
pub use rigid::Rigid;
pub use take::{Marker, Take, TakeFrame};
