//! Runs on a virtual clock, as fast as it can, with no display or sound.

use echoform_body::Tracking;
use echoform_sim::Command;

use crate::app::App;
use crate::cli::PlayArgs;
use crate::screenshot;

/// How long a run lasts when neither `--seconds`, a script nor a motion says.
const IDLE_S: f64 = 1.0;

pub(crate) fn play(mut app: App, args: &PlayArgs) -> anyhow::Result<()> {
    app.end_naturally(IDLE_S);
    app.command(Command::Puppet(!app.plays_motion()));
    let mut film = screenshot::Film::start(&app, args)?;
    while !app.is_over() {
        app.frame_of_one_step(&Tracking::standing(app.clock_s()));
        if let Some(Err(error)) = film.as_mut().map(|film| film.expose(&mut app)) {
            // A recording is still closed properly.
            app.finish()?;
            return Err(error);
        }
    }
    app.finish()?;
    screenshot::write(&mut app, args)
}
