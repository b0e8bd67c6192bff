//! Your tracked body drives any avatar: rewind it, keep it, fight it, and open it in Blender.
//!
//! This is the program as a library. A game starts from a [`Builder`], and needs only `serde` besides, for its
//! derives: the other crates that the signatures name are here too. [`anim`], [`body`], [`sim`] and [`xr`] can also be
//! used on their own.
#![cfg_attr(target_os = "android", allow(dead_code, unused_imports, reason = "a Quest has no command line or window"))]

mod builder;
mod cli;
mod files;
mod fronts;
mod games;
mod launch;
mod menu;
mod options;
pub mod report;
mod scene;
mod session;
#[cfg(test)]
mod soak;
mod sound;
mod tools;

pub use builder::Builder;
pub use games::built_in_games;
pub use menu::{Hud, Page};
pub use scene::Canvas;
pub use session::{Sink, Source, View};
pub use {
    anyhow, bytemuck, echoform_anim as anim, echoform_assets as assets, echoform_body as body,
    echoform_render as render, echoform_sim as sim, echoform_xr as xr, glam,
};

/// The manual's example is compiled with the tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/making-a-game.md")]
struct MakingAGame;

/// Any motion file in, and any of ours out, as `echoform convert` does it.
pub mod convert {
    pub use crate::files::export::export;
    pub use crate::files::motion::load_motion;
}

/// Playing on a headset that is its own computer.
pub mod headset {
    pub use crate::fronts::headset::Shell;

    /// [`Builder::run_standalone`](crate::Builder::run_standalone), with the built-in games.
    pub fn run_standalone(
        host: echoform_xr::Host,
        home: std::path::PathBuf,
        arguments: &[String],
        shell: &mut dyn Shell,
    ) -> anyhow::Result<()> {
        crate::built_in_games(crate::Builder::new()).run_standalone(host, home, arguments, shell)
    }
}

/// [`Builder::main`], with the built-in games, and these processing stages for a pipeline's JSON to name.
#[cfg(not(target_os = "android"))]
pub fn main(stages: &body::Registry) -> std::process::ExitCode {
    let mut builder = built_in_games(Builder::new());
    builder.plugs.stages = stages.clone();
    builder.main()
}
