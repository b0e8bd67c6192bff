//! Applies changed settings to the game, and writes them once they have settled.

use echoform_sim::STEP_HZ;

use super::{Lane, Session};
use crate::files::settings::Settings;
use crate::options::Overrides;

/// Settings are written once they have stopped changing for this long, not at each step of a slider.
const SETTLE_STEPS: u64 = STEP_HZ as u64 / 2;

pub(super) struct Preferences {
    pub applied: Settings,
    pub overrides: Overrides,
    /// When they are to be written, if they have changed.
    pub due_step: Option<u64>,
}

impl Session {
    pub(super) fn follow_settings(&mut self) {
        self.apply_settings();
        if self.preferences.due_step.take_if(|due_step| *due_step <= self.pace.steps).is_some() {
            let (settings, path) = (self.settings.clone(), self.home.settings_path());
            self.jobs.push(Lane::Quick, move || settings.write(&path), |_, ()| Ok(()));
        }
    }

    pub(super) fn finish_settings(&mut self) {
        self.apply_settings();
        if self.preferences.due_step.take().is_some() {
            self.settings.write(&self.home.settings_path()).unwrap_or_else(|error| self.notices.problem(error));
        }
    }

    fn apply_settings(&mut self) {
        let (settings, overrides, applied) =
            (&self.settings, self.preferences.overrides, &mut self.preferences.applied);
        if settings == applied {
            return;
        }
        if (&settings.stages, &settings.movement, settings.studio)
            != (&applied.stages, &applied.movement, applied.studio)
        {
            let mut world = self.game.world().clone();
            let outcome = self.content.rules.apply(settings, overrides, &mut world).and(self.game.set_world(world));
            outcome.unwrap_or_else(|error| self.notices.problem(error));
        }
        applied.clone_from(settings);
        self.preferences.due_step = Some(self.pace.steps + SETTLE_STEPS);
    }
}
