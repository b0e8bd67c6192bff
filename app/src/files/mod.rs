//! The files that the program reads and writes, apart from any running game.

pub(crate) mod export;
pub(crate) mod home;
pub(crate) mod model_kind;
pub(crate) mod motion;
pub(crate) mod outputs;
pub(crate) mod path_text;
pub(crate) mod settings;
