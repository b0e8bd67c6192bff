//! The places that a frame can go.

#[cfg(test)]
mod adreno;
mod headset;
mod offscreen;
mod window;

pub use headset::{HeadsetImages, HeadsetTarget};
pub use offscreen::OffscreenTarget;
pub use window::WindowTarget;
