//! From what a runtime reports to [`crate::Tracking`].

mod controllers;
mod face;
pub(crate) mod fusion;
mod handover;
mod hands;
mod meta;
pub(crate) mod raw;
pub(crate) mod remote;
pub(crate) mod status;
mod trackers;
