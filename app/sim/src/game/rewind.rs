//! Showing an earlier tick, playing on from it, and what that costs when rewinding is rationed.

use super::Game;
use crate::STEP_S;
use crate::terms::Ration;

impl Game {
    /// How much further back than the state that is shown the player may go, if a system has rationed that.
    pub fn rewind_left_s(&self) -> Option<f32> {
        let gone_ticks = self.live.tick - self.shown_tick;
        self.rationed_ticks().map(|ticks| ticks.saturating_sub(gone_ticks) as f32 * STEP_S)
    }

    /// Brings the live game to the tick that is shown, which costs the ration what has been rewound.
    pub(super) fn restore(&mut self) {
        if self.shown_tick != self.live.tick {
            self.rewound = self.rewound_if_resumed();
            self.live.unpack(self.history.at(self.shown_tick), &self.world);
        }
    }

    pub(super) fn rewound_if_resumed(&self) -> Ration {
        let gone_ticks = (self.live.tick - self.shown_tick) as u32;
        let spend =
            |ration: Ration| Ration { ticks: ration.spent_ticks(self.rewound).saturating_add(gone_ticks), ..ration };
        self.live.terms.ration.map_or(self.rewound, spend)
    }

    /// How far back from the newest tick the ration reaches.
    fn rationed_ticks(&self) -> Option<u64> {
        self.live.terms.ration.map(|ration| ration.ticks.saturating_sub(ration.spent_ticks(self.rewound)).into())
    }

    /// Shows the nearest tick that the history has and the ration allows, without playing.
    pub(super) fn show(&mut self, tick: u64) {
        self.viewer.leave(self.history.at(self.shown_tick), &self.world);
        self.is_cut = true;
        let ticks = self.history.ticks();
        let allowed = self.rationed_ticks().map_or(0, |rationed| ticks.end().saturating_sub(rationed));
        let tick = tick.max(allowed).clamp(*ticks.start(), *ticks.end());
        if std::mem::replace(&mut self.shown_tick, tick) != tick {
            self.live.physics.place(self.history.at(tick).props().iter(), &self.world.level);
        }
    }
}
