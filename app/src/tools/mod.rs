//! The commands that do a job and end, with no game to play.

pub(crate) mod bench;
pub(crate) mod convert;
#[cfg(not(target_os = "android"))]
pub(crate) mod doctor;
pub(crate) mod inspect;
