//! Making takes: recording after a countdown, and keeping the last seconds after the fact.

use std::path::PathBuf;

use echoform_assets::{Result, take};
use echoform_sim::Recording;

use super::App;
use crate::home::{self, Shelf};
use crate::recorder::Recorder;

/// Marks where a pause, a rewind or a load interrupted a recording.
const CUT_MARKER: &str = "cut";

impl App {
    /// Starts the countdown to a new take, or ends the one that is being counted down to or recorded.
    pub(crate) fn toggle_recording(&mut self) {
        if self.game.recording() != Recording::Off {
            self.game.stop_recording();
            return self.close_take();
        }
        // A second press while the file is still being opened calls the recording off.
        self.wants_to_record ^= true;
        if !self.wants_to_record {
            return;
        }
        let home = self.home.clone();
        let open =
            move || Ok(home.numbered_path_for(Shelf::Takes, "take", "take").and_then(|path| Recorder::start(&path)));
        self.in_background(open, |app, recorder| {
            let (is_wanted, recorder) = (std::mem::take(&mut app.wants_to_record), recorder?);
            if is_wanted {
                (app.recorder, app.take_is_required) = (Some(recorder), false);
                app.game.start_recording(app.settings.countdown_s);
            } else {
                app.in_background(move || close(recorder), App::announce_take);
            }
            Ok(())
        });
    }

    /// Makes a take of the last seconds up to the state that is shown.
    pub(crate) fn keep(&mut self, seconds: f32) {
        let (take, home) = (self.game.keep(seconds), self.home.clone());
        let write = move || {
            let path = home.numbered_path_for(Shelf::Takes, "take", "take")?;
            take::write(&path, &take).map(|()| (path, take.duration_s()))
        };
        self.in_background(write, |app, (path, duration_s)| {
            app.announce_file(format_args!("Kept the last {duration_s:.1} s as {}", home::stem(&path)));
            Ok(())
        });
    }

    /// Hands the last step's frame to the disk. `waits` is for runs that are faster than real time.
    pub(super) fn record_step(&mut self, waits: bool) -> Result<()> {
        let (Some(recorded), Some(recorder)) = (self.game.recorded(), &mut self.recorder) else { return Ok(()) };
        if recorded.follows_cut {
            recorder.mark(CUT_MARKER);
        }
        if waits {
            recorder.push_waiting(&recorded.frame, &recorded.proportions)
        } else {
            recorder.push(&recorded.frame, &recorded.proportions)
        }
        recorder.error().cloned().map_or(Ok(()), Err)
    }

    pub(super) fn close_take(&mut self) {
        if let Some(recorder) = self.recorder.take() {
            self.in_background(move || close(recorder), App::announce_take);
        }
    }

    pub(super) fn announce_take(&mut self, closed: Option<(PathBuf, f64)>) -> Result<()> {
        if let Some((path, duration_s)) = closed {
            self.announce_file(format_args!("Recorded {duration_s:.1} s as {}", home::stem(&path)));
        }
        Ok(())
    }
}

/// The take's file and length. A recording that was stopped during its countdown leaves no file.
pub(super) fn close(recorder: Recorder) -> Result<Option<(PathBuf, f64)>> {
    let duration_s = recorder.duration_s();
    let path = recorder.finish()?;
    let is_removed = duration_s == 0.0 && std::fs::remove_file(&path).is_ok();
    Ok((!is_removed).then_some((path, duration_s)))
}
