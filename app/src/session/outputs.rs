//! What a session writes besides takes: its sinks, and the save at its end.

use std::path::PathBuf;

use echoform_assets::Result;

use super::{Session, Sink, View, saves};

pub(super) struct Outputs {
    pub sinks: Vec<Box<dyn Sink>>,
    pub final_save: Option<PathBuf>,
    pub files_written: u64,
}

impl Session {
    pub(super) fn tell_sinks(&mut self, tell: impl Fn(&mut dyn Sink, View<'_>) -> Result<()>) {
        let mut sinks = std::mem::take(&mut self.outputs.sinks);
        for sink in &mut sinks {
            if let Err(error) = tell(sink.as_mut(), self.view()) {
                self.failure.get_or_insert(error);
            }
        }
        self.outputs.sinks = sinks;
    }

    /// One failure does not stop the others from being closed.
    pub(super) fn finish_outputs(&mut self) -> Result<()> {
        let mut outcome = self.outputs.final_save.take().map_or(Ok(()), |path| saves::write(&self.snapshot(), &path));
        for mut sink in self.outputs.sinks.drain(..) {
            outcome = outcome.and(sink.finish());
        }
        outcome
    }

    pub(super) fn announce_file(&mut self, text: impl std::fmt::Display) {
        self.outputs.files_written += 1;
        self.notices.say(text);
    }
}
