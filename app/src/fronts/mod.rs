//! The three ends that a session can have: a headset, a window, or none.

pub(crate) mod benchmark;
#[cfg(not(target_os = "android"))]
mod choose;
#[cfg(not(target_os = "android"))]
mod desktop;
#[cfg(not(target_os = "android"))]
mod display;
mod headless;
pub(crate) mod headset;
mod screen;
pub(crate) mod screenshot;
#[cfg(not(target_os = "android"))]
mod title;
mod tour;

#[cfg(not(target_os = "android"))]
pub(crate) use choose::play;
