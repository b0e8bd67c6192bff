//! Chooses where to play: in a headset, in a window or headless.

use std::sync::atomic::Ordering;

use super::{desktop, headless, headset, tour};
use crate::builder::Builder;
use crate::files::home::Home;
use crate::options::Options;
use crate::report;
use crate::session::{INTERRUPTED, Session};

pub(crate) fn play(options: &Options, builder: &Builder) -> anyhow::Result<()> {
    if options.pose_stream.is_some() && options.vmc_in.is_none() && (options.sim || options.headless) {
        let cause = "--pose-stream has nothing to record without a headset or --vmc-in\n";
        return Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, cause).into());
    }
    // The first Ctrl-C ends the run in order. The second is for when that hangs.
    let handler = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    };
    ctrlc::set_handler(handler).unwrap_or_else(|error| tracing::warn!("Ctrl-C will not close a recording: {error}"));
    let home = Home::find(options.home.clone());
    report::catch_panics(home.root().to_owned());
    if options.headless {
        headless::play(Session::new(options, &builder.plugs)?, options, builder)?;
    } else {
        play_on_display(options, builder).inspect_err(|error| report::fatal(home.root(), &format!("{error:#}")))?;
    }
    anyhow::ensure!(
        !INTERRUPTED.load(Ordering::Relaxed),
        "interrupted; any recording, save and trace were closed first"
    );
    Ok(())
}

fn play_on_display(options: &Options, builder: &Builder) -> anyhow::Result<()> {
    if options.sim {
        return play_without_headset(options, builder);
    }
    match headset::connect() {
        Ok(runtime) => headset::play(runtime, options, builder),
        Err(error) if options.xr || (options.pose_stream.is_some() && options.vmc_in.is_none()) => Err(error.into()),
        Err(error) => {
            tracing::info!("No headset, because {} (see `echoform doctor`): opening the simulator", error.cause());
            // Only a run that is meant for the simulator writes VMC's pose stream itself.
            play_without_headset(&Options { sim: options.pose_stream.is_some(), ..options.clone() }, builder)
        }
    }
}

fn play_without_headset(options: &Options, builder: &Builder) -> anyhow::Result<()> {
    match desktop::Display::open() {
        Ok(display) => desktop::play(display, Session::new(options, &builder.plugs)?, options, builder),
        Err(error) if options.sim => anyhow::bail!("{error}; --headless needs no window"),
        Err(error) => {
            tracing::info!("No window either, because {error}: playing a short tour without one");
            tour::play(options, builder)
        }
    }
}
