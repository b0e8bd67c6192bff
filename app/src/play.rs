//! Chooses where to play: in a headset, in a window or headless.

use std::sync::atomic::Ordering;

use echoform_body::Registry;

use crate::app::{App, INTERRUPTED};
use crate::cli::PlayArgs;
use crate::headless;

pub(crate) fn run(args: &PlayArgs, stages: &Registry) -> anyhow::Result<()> {
    // The first Ctrl-C ends the run in order. The second is for when that hangs.
    let handler = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    };
    ctrlc::set_handler(handler).unwrap_or_else(|error| tracing::warn!("Ctrl-C will not close a recording: {error}"));
    headless::play(App::new(args, stages)?, args)?;
    anyhow::ensure!(
        !INTERRUPTED.load(Ordering::Relaxed),
        "interrupted; any recording, save and trace were closed first"
    );
    Ok(())
}
