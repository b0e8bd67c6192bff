//! Your tracked body drives any avatar: rewind it, keep it, fight it, and open it in Blender.

pub mod convert;
pub mod recorder;
