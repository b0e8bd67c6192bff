//! Starts a game: from a command line, or from a Quest's entry point.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use echoform_xr::Host;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::builder::Builder;
use crate::cli::{Cli, Job, play_options, with_hint};
use crate::fronts::{self, headset::Shell};
use crate::options::Options;
use crate::report;
#[cfg(not(target_os = "android"))]
use crate::tools::doctor;
use crate::tools::{bench, convert, inspect};

impl Builder {
    /// Runs the command line, with every command and option that `echoform` has.
    ///
    /// The status is 0, 1 for a failure and 2 for a usage error.
    #[cfg(not(target_os = "android"))]
    pub fn main(self) -> ExitCode {
        let cli = Cli::try_parse().unwrap_or_else(|error| with_hint(error).exit());
        let level =
            std::env::var("ECHOFORM_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::INFO);
        // Libraries chatter about the desktop that they find, which only matters when something is being looked into.
        let others = if level > tracing::Level::INFO { level } else { tracing::Level::ERROR };
        let wanted = Targets::new().with_target("echoform", level).with_default(others);
        // With standard error closed there is nowhere to say so, and trying to would panic.
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
        let log = tracing_subscriber::registry().with(lines.without_time().with_target(false).with_level(false));
        let log =
            log.with(tracing_subscriber::fmt::layer().with_writer(|| report::Log).without_time().with_target(false));
        // A program that embeds this one may have a log of its own already.
        let _ = log.with(wanted).try_init();
        let done = match cli.job {
            None => fronts::play(&cli.play, &self),
            Some(Job::Play(args)) => fronts::play(&args, &self),
            Some(Job::Convert(args)) => convert::run(&args, &self.plugs.stages),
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

    /// Plays on a headset that is its own computer, until the player quits or `shell` says to stop.
    ///
    /// `home` is the data folder, and `arguments` are options of `echoform play`. It opens no window, installs no log or
    /// signal handler, never exits the process, and may be called again.
    pub fn run_standalone(
        &self,
        host: Host,
        home: PathBuf,
        arguments: &[String],
        shell: &mut dyn Shell,
    ) -> anyhow::Result<()> {
        let options = Options { home: Some(home), ..play_options(arguments)? };
        fronts::headset::play_standalone(host, &options, self, shell)
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "echoform", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
