//! From what a runtime reports to [`crate::Tracking`].

mod controllers;
mod face;
pub(crate) mod fusion;
mod hands;
mod meta;
pub(crate) mod raw;
pub(crate) mod status;
mod trackers;
