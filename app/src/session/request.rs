//! What the menu and the keys ask of a session.

use std::path::PathBuf;
use std::sync::Arc;

use echoform_assets::{Error, Result, Take};
use echoform_body::RawTracking;
use echoform_sim::{Command, EnemyKind};

use super::{Lane, OwnCommand, Session};
use crate::files::home::stem;
use crate::files::settings::Settings;
use crate::report;

pub(crate) enum Request {
    Command(Command),
    Send(OwnCommand),
    Settings(Box<Settings>),
    /// Starts the countdown to a new take, or ends the one that is being counted down to or recorded.
    ToggleRecording,
    /// Makes a take of the last seconds.
    Keep,
    /// Saves into a named slot.
    Save(String),
    /// Saves into a slot's file, whatever its owner has renamed that to.
    SaveOver(PathBuf),
    Load(PathBuf),
    /// `None` is the doll.
    Wear(Option<PathBuf>),
    /// Turns a take into an enemy: on the player's avatar, or on another (`Some(None)` is the doll).
    Summon(Arc<Take>, Option<Option<PathBuf>>),
    /// Forms an enemy that is ready, with its avatar.
    Challenge(EnemyKind),
    Delete(PathBuf),
    Say(String),
    /// Says that a take or a save has been written or renamed.
    Wrote(String),
    Problem(String),
    DismissNotice,
    Calibrate,
    Benchmark,
    /// A report for a bug, with the last seconds of raw tracking or without.
    Report(bool),
    Quit,
    /// Work on files, which is finished even if the run ends, and what follows from it. An error becomes a notice.
    Work(Lane, Box<dyn FnOnce() -> Result<Option<Request>> + Send>),
}

impl Session {
    /// Nothing here waits for the disk.
    pub fn obey(&mut self, request: Request) {
        match request {
            Request::Command(command) => self.command(command),
            Request::Send(command) => command.send(&mut self.game),
            Request::Settings(settings) => self.settings = *settings,
            Request::ToggleRecording => self.toggle_recording(),
            Request::Keep => self.keep(self.settings.keep_s),
            Request::Save(slot) => self.save(&slot),
            Request::SaveOver(path) => self.save_to(|| Ok(path)),
            Request::Load(path) => self.load(path),
            Request::Wear(path) => self.wear(path),
            Request::Summon(take, avatar) => self.summon(take, avatar),
            Request::Challenge(kind) => self.game.summon(kind.routine, kind.avatar),
            Request::Delete(path) => self.obey(Request::Work(Lane::Quick, Box::new(|| delete(path)))),
            Request::Say(text) => self.notices.say(text),
            Request::Wrote(text) => self.announce_file(text),
            Request::Problem(text) => self.notices.problem(text),
            Request::DismissNotice => self.notices.dismiss_newest(),
            Request::Calibrate => self.front.calibrate = true,
            Request::Benchmark => self.front.benchmark = true,
            Request::Report(with_tracking) => self.front.report = Some(with_tracking),
            Request::Quit => self.front.quit = true,
            Request::Work(lane, work) => self.jobs.push(lane, work, |session, next| {
                next.into_iter().for_each(|request| session.obey(request));
                Ok(())
            }),
        }
    }

    /// Writes a report for a bug, with this raw tracking beside it if there is any.
    pub fn write_report(&mut self, tracking: Vec<RawTracking>) {
        let home = self.home.root().to_owned();
        let write = move || Ok(Some(Request::Say(report::on_request(&home, &tracking)?)));
        self.obey(Request::Work(Lane::Quick, Box::new(write)));
    }
}

fn delete(path: PathBuf) -> Result<Option<Request>> {
    std::fs::remove_file(&path).map_err(|error| Error::from(error).in_file(&path))?;
    Ok(Some(Request::Wrote(format!("Deleted {}", stem(&path)))))
}
