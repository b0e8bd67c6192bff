//! The terms that the game is played on, which a system may change as it goes.

use serde::{Deserialize, Serialize};

use crate::entity::Id;
use crate::level::markers::MAX_SPAWNERS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Terms {
    /// [`World::studio`](crate::World::studio) as of the last step, to tell when it is switched.
    pub studio: bool,
    pub stops_healing: bool,
    pub ration: Option<Ration>,
    /// For each of the level's spawners.
    pub posts: [Post; MAX_SPAWNERS],
}

/// What a spawner has made, or how long until it may make another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Post {
    pub enemy: Option<Id>,
    pub wait_ticks: u16,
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
