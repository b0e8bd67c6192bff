//! Your tracked body drives any avatar: rewind it, keep it, fight it, and open it in Blender.
//!
//! This is the program as a library, so that the Quest's entry point and a game with its own processing stages can
//! start it. The reusable parts are `echoform-anim`, `echoform-body`, `echoform-sim` and `echoform-xr`.
#![cfg_attr(target_os = "android", allow(dead_code, unused_imports, reason = "a Quest has no command line or window"))]

mod app;
mod bench;
mod cli;
pub mod convert;
#[cfg(not(target_os = "android"))]
mod desktop;
#[cfg(not(target_os = "android"))]
mod display;
#[cfg(not(target_os = "android"))]
mod doctor;
mod headless;
pub mod headset;
mod home;
mod inspect;
mod menu;
mod model_kind;
mod motion;
mod notices;
#[cfg(not(target_os = "android"))]
mod play;
mod recorder;
mod scene;
mod screenshot;
mod script;
mod settings;
mod sound;
mod tour;
mod trace;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use cli::{Cli, Job};
use echoform_body::Registry;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Runs the command line. `stages` are the processing stages that a pipeline's JSON may name.
///
/// The status is 0, 1 for a failure and 2 for a usage error.
#[cfg(not(target_os = "android"))]
pub fn main(stages: &Registry) -> ExitCode {
    let cli = Cli::parse();
    let level = std::env::var("ECHOFORM_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::INFO);
    // Libraries chatter about the desktop that they find, which only matters when something is being looked into.
    let others = if level > tracing::Level::INFO { level } else { tracing::Level::ERROR };
    let wanted = Targets::new().with_target("echoform", level).with_default(others);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let log = tracing_subscriber::registry().with(lines.without_time().with_target(false).with_level(false));
    // A program that embeds this one may have a log of its own already.
    let _ = log.with(wanted).try_init();
    let done = match cli.job {
        None => play::run(&cli.play, stages),
        Some(Job::Play(args)) => play::run(&args, stages),
        Some(Job::Convert(args)) => convert::run(&args),
        Some(Job::Bench(args)) => bench::run(&args),
        Some(Job::Inspect(args)) => inspect::run(&args),
        Some(Job::Doctor) => doctor::run(),
        Some(Job::Completions { shell }) => print_completions(shell),
    };
    match done.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Ok(usage)) => usage.exit(),
        Err(Err(error)) => {
            // With nowhere to report to, the status still tells.
            let _ = writeln!(std::io::stderr(), "echoform: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "echoform", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
