//! Runs on a virtual clock with no display or sound: as fast as it can, or held to the wall clock.

use std::time::{Duration, Instant};

use echoform_body::Tracking;
use echoform_sim::Command;

use super::screenshot;
use crate::builder::Builder;
use crate::options::Options;
use crate::session::Session;

/// How long a run lasts when neither `--seconds`, a script nor a motion says.
const IDLE_S: f64 = 1.0;

pub(crate) fn play(mut session: Session, options: &Options, builder: &Builder) -> anyhow::Result<()> {
    session.end_naturally(IDLE_S);
    session.command(Command::Puppet(!session.view().plays_motion));
    let mut film = screenshot::Film::start(session.view(), options, builder)?;
    let started = Instant::now();
    while !session.is_over() {
        if options.real_time {
            std::thread::sleep(Duration::from_secs_f64(session.clock_s()).saturating_sub(started.elapsed()));
        }
        session.frame_of_one_step(&Tracking::standing(session.clock_s()));
        if let Some(Err(error)) = film.as_mut().map(|film| film.expose(&mut session)) {
            // A recording is still closed properly.
            session.finish()?;
            return Err(error);
        }
    }
    session.finish()?;
    screenshot::write(&mut session, options, builder)
}
