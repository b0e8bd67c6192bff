//! The last ten seconds of states, in a ring that is allocated once.

use echoform_assets::Face;
use echoform_body::Solved;

use crate::STEP_HZ;
use crate::schedule::Live;
use crate::state::State;

/// How far back play can be rewound.
pub const HISTORY_TICKS: usize = 10 * STEP_HZ as usize;
/// How far back a processing stage can look from any state that can be rewound to.
pub(crate) const LOOK_BACK_TICKS: usize = 2 * STEP_HZ as usize;

/// The body and the face before any stage has delayed them.
pub(crate) type Performed = (Solved, Option<Face>);

/// States of consecutive ticks. After a rewind, those past the one shown are its old future.
pub(crate) struct History {
    states: Vec<State>,
    oldest_tick: u64,
    newest_tick: u64,
    /// Reaches further back than `states`, so that a delayed body replays the same from the oldest of them.
    performed: Vec<Performed>,
    oldest_performed_tick: u64,
}

impl History {
    /// Holds only the live game's tick.
    pub fn new(live: &mut Live) -> History {
        let mut history = History {
            states: Vec::new(),
            oldest_tick: 0,
            newest_tick: 0,
            performed: vec![Performed::default(); HISTORY_TICKS + 1 + LOOK_BACK_TICKS],
            oldest_performed_tick: 0,
        };
        history.refit(live);
        history
    }

    /// Starts again with room for another level's entities. The old room goes first, or the peak would be double.
    pub fn refit(&mut self, live: &mut Live) {
        self.states.clear();
        self.states.resize_with(HISTORY_TICKS + 1, || live.blank_state());
        self.restart(live, &[]);
    }

    /// Forgets everything but the live game's tick and the poses that were performed just before it, oldest first.
    pub fn restart(&mut self, live: &mut Live, performed_before: &[Performed]) {
        (self.oldest_tick, self.oldest_performed_tick) = (live.tick, live.tick);
        for (tick, pose) in (0..live.tick).rev().zip(performed_before.iter().rev()).take(LOOK_BACK_TICKS) {
            let slot = slot(tick, self.performed.len());
            (self.performed[slot], self.oldest_performed_tick) = (*pose, tick);
        }
        self.push(live);
    }

    /// Makes the live game's tick the newest, dropping any old future.
    pub fn push(&mut self, live: &mut Live) {
        let (tick, state_count, pose_count) = (live.tick, self.states.len(), self.performed.len());
        live.pack(&mut self.states[slot(tick, state_count)]);
        self.performed[slot(tick, pose_count)] = (live.player.body.performed, live.player.body.performed_face);
        self.newest_tick = tick;
        self.oldest_tick = self.oldest_tick.max((tick + 1).saturating_sub(state_count as u64));
        self.oldest_performed_tick = self.oldest_performed_tick.max((tick + 1).saturating_sub(pose_count as u64));
    }

    /// The state at a tick that is among [`History::ticks`].
    pub fn at(&self, tick: u64) -> &State {
        &self.states[slot(tick, self.states.len())]
    }

    pub fn ticks(&self) -> std::ops::RangeInclusive<u64> {
        self.oldest_tick..=self.newest_tick
    }

    pub fn get(&self, tick: u64) -> Option<&State> {
        self.ticks().contains(&tick).then(|| self.at(tick))
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.ticks().filter_map(|tick| self.get(tick))
    }

    /// What was performed `ago_s` before the step that follows `tick`, or as long before as is known.
    pub fn performed(&self, tick: u64, ago_s: f32) -> &Performed {
        let ago_ticks = ((ago_s * STEP_HZ as f32).round() as u64).clamp(1, LOOK_BACK_TICKS as u64);
        let wanted_tick = (tick + 1).saturating_sub(ago_ticks).max(self.oldest_performed_tick);
        &self.performed[slot(wanted_tick, self.performed.len())]
    }

    /// What [`History::restart`] needs to go on from `tick`.
    pub fn performed_before(&self, tick: u64) -> Vec<Performed> {
        let first_tick = tick.saturating_sub(LOOK_BACK_TICKS as u64).max(self.oldest_performed_tick);
        (first_tick..tick).map(|tick| self.performed[slot(tick, self.performed.len())]).collect()
    }
}

fn slot(tick: u64, slot_count: usize) -> usize {
    (tick % slot_count as u64) as usize
}
