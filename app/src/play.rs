//! Chooses where to play: in a headset, in a window or headless.

use std::sync::atomic::Ordering;

use echoform_body::Registry;

use crate::app::{App, INTERRUPTED};
use crate::cli::PlayArgs;
use crate::{desktop, headless, headset, tour};

pub(crate) fn run(args: &PlayArgs, stages: &Registry) -> anyhow::Result<()> {
    // The first Ctrl-C ends the run in order. The second is for when that hangs.
    let handler = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    };
    ctrlc::set_handler(handler).unwrap_or_else(|error| tracing::warn!("Ctrl-C will not close a recording: {error}"));
    if args.headless {
        headless::play(App::new(args, stages)?, args)?;
    } else if args.sim {
        play_without_headset(args, stages)?;
    } else {
        match headset::connect() {
            Ok(runtime) => headset::play(runtime, args, stages)?,
            Err(error) if args.xr || args.pose_stream.is_some() => return Err(error.into()),
            Err(error) => {
                tracing::info!("No headset, because {} (see `echoform doctor`): opening the simulator", error.cause());
                play_without_headset(args, stages)?;
            }
        }
    }
    anyhow::ensure!(
        !INTERRUPTED.load(Ordering::Relaxed),
        "interrupted; any recording, save and trace were closed first"
    );
    Ok(())
}

fn play_without_headset(args: &PlayArgs, stages: &Registry) -> anyhow::Result<()> {
    match desktop::Display::open() {
        Ok(display) => desktop::play(display, App::new(args, stages)?, args),
        Err(error) if args.sim => anyhow::bail!("{error}; --headless needs no window"),
        Err(error) => {
            tracing::info!("No window either, because {error}: playing a short tour without one");
            tour::play(App::new(args, stages)?, args)
        }
    }
}
