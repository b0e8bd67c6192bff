//! The terms that the game is played on, which a system may change as it goes.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Terms {
    /// [`World::studio`](crate::World::studio) as of the last step, to tell when it is switched.
    pub studio: bool,
    pub stops_healing: bool,
    pub ration: Option<Ration>,
}

/// An amount of rewinding. The state holds what has been granted in all, so a replay grants nothing twice. What has
/// been spent is outside the state, where a rewind cannot win it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ration {
    /// When the rationing began, which tells one ration from the next.
    pub since_tick: u64,
    pub ticks: u32,
}

impl Ration {
    /// How many ticks of this grant have gone, going by the latest spending.
    pub fn spent_ticks(self, spent: Ration) -> u32 {
        if spent.since_tick == self.since_tick { spent.ticks } else { 0 }
    }
}
