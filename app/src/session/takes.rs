//! Making takes: recording after a countdown, and keeping the last seconds after the fact.

use std::path::{Path, PathBuf};

use echoform_assets::{Result, take};
use echoform_sim::Recording;

use super::recorder::Recorder;
use super::{Lane, Session};
use crate::files::home::{self, Shelf};

/// Marks where a pause, a rewind or a load interrupted a recording.
const CUT_MARKER: &str = "cut";

#[derive(Default)]
pub(super) struct Taping {
    recorder: Option<Recorder>,
    /// Whether a take's file is being opened for a recording that is still wanted.
    is_opening: bool,
    /// Whether the take is the one that `--record` asked for, whose loss fails the run.
    is_required: bool,
}

impl Session {
    /// Records the whole run.
    pub(super) fn record_to(&mut self, path: &Path) -> Result<()> {
        self.taping = Taping { recorder: Some(Recorder::start(path)?), is_opening: false, is_required: true };
        self.game.start_recording(0.0);
        Ok(())
    }

    pub(super) fn toggle_recording(&mut self) {
        if self.game.recording() != Recording::Off {
            return self.stop_recording();
        }
        // A second press while the file is still being opened calls the recording off.
        self.taping.is_opening ^= true;
        if !self.taping.is_opening {
            return;
        }
        let home = self.home.clone();
        let open = move || Ok(home.write_numbered(Shelf::Takes, "take", "take", Recorder::start));
        self.jobs.push(Lane::Quick, open, |session, opened| {
            let (is_wanted, (_, recorder)) = (std::mem::take(&mut session.taping.is_opening), opened?);
            if is_wanted {
                session.taping = Taping { recorder: Some(recorder), ..Taping::default() };
                session.game.start_recording(session.settings.countdown_s);
            } else {
                session.jobs.push(Lane::Quick, move || close(recorder), Session::announce_take);
            }
            Ok(())
        });
    }

    /// Makes a take of the last seconds up to the state that is shown.
    pub(crate) fn keep(&mut self, seconds: f32) {
        let (take, home) = (self.game.keep(seconds), self.home.clone());
        let write = move || {
            home.write_numbered(Shelf::Takes, "take", "take", |path| {
                take::write(path, &take).map(|()| take.duration_s())
            })
        };
        self.jobs.push(Lane::Quick, write, |session, (path, duration_s)| {
            session.announce_motion("Kept the last", duration_s, &path);
            Ok(())
        });
    }

    /// Hands the last step's frame to the disk. `waits` is for runs that are faster than real time.
    pub(super) fn record_step(&mut self, waits: bool) {
        let (Some(recorded), Some(recorder)) = (self.game.recorded(), &mut self.taping.recorder) else { return };
        if recorded.follows_cut {
            recorder.mark(CUT_MARKER);
        }
        recorder.attach(recorded.face, recorded.seen, self.game.recorded_props());
        if waits {
            recorder.push_waiting(&recorded.frame, &recorded.proportions)
        } else {
            recorder.push(&recorded.frame, &recorded.proportions)
        }
        match recorder.error().cloned() {
            Some(error) if self.taping.is_required => _ = self.failure.get_or_insert(error),
            // Closing it reports the error.
            Some(_) => self.stop_recording(),
            None => {}
        }
    }

    /// Closes any take on this thread, and calls off one whose file is still being opened.
    pub(super) fn finish_take(&mut self) -> Result<()> {
        self.taping.is_opening = false;
        self.game.stop_recording();
        let Some(recorder) = self.taping.recorder.take() else { return Ok(()) };
        let path = recorder.path().to_owned();
        let closed = close(recorder)?;
        if closed.is_none() && self.taping.is_required {
            tracing::warn!("{}: not written, because a take needs two steps of play", path.display());
        }
        self.announce_take(closed)
    }

    fn stop_recording(&mut self) {
        self.game.stop_recording();
        if let Some(recorder) = self.taping.recorder.take() {
            self.jobs.push(Lane::Quick, move || close(recorder), Session::announce_take);
        }
    }

    fn announce_take(&mut self, closed: Option<(PathBuf, f64)>) -> Result<()> {
        if let Some((path, duration_s)) = closed {
            self.announce_motion("Recorded", duration_s, &path);
        }
        Ok(())
    }

    /// A notice has room for the take's name, and the log for its path.
    fn announce_motion(&mut self, verb: &str, duration_s: f64, path: &Path) {
        self.announce_file(format_args!("{verb} {duration_s:.1} s as {}", home::stem(path)));
        tracing::info!("Wrote {}", path.display());
    }
}

/// The take's file and length. One that holds no motion, after a countdown or on a full disk, leaves no file.
fn close(recorder: Recorder) -> Result<Option<(PathBuf, f64)>> {
    let (path, duration_s) = (recorder.path().to_owned(), recorder.duration_s());
    let closed = recorder.finish();
    let is_empty = duration_s == 0.0 || closed.is_err() && !holds_frames(&path);
    let is_removed = is_empty && path.is_file() && std::fs::remove_file(&path).is_ok();
    closed.map(|path| (!is_removed).then_some((path, duration_s)))
}

fn holds_frames(path: &Path) -> bool {
    // Many chunks' worth. Anything longer is not worth reading, and must never be taken for empty.
    const SURELY_BYTES: u64 = 1 << 16;
    path.metadata().is_ok_and(|file| file.len() > SURELY_BYTES)
        || take::read(path).is_ok_and(|(take, _)| !take.frames.is_empty())
}
