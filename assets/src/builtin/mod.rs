//! The avatar, level, props and sounds that need no file. Code makes each one, the same every time.

mod doll;
mod field;
mod level;
mod props;
mod refine;
mod shape;
mod sound;

pub use doll::doll;
pub use level::level;
pub use props::axe;
pub use sound::{SOUND_RATE_HZ, SOUNDS, sound};
