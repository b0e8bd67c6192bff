//! What happened in a step, for sound, haptics, particles and the trace.

use arrayvec::ArrayVec;
use echoform_assets::Side;
use glam::Vec3;
use serde::{Deserialize, Serialize};

macro_rules! event_kinds {
    ($($(#[$doc:meta])* $kind:ident $name:literal,)*) => {
        /// The things that can happen.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum EventKind {
            $($(#[$doc])* #[serde(rename = $name)] $kind,)*
        }

        impl EventKind {
            /// The name in a trace.
            pub const fn name(self) -> &'static str {
                match self {
                    $(EventKind::$kind => $name,)*
                }
            }
        }
    };
}

event_kinds! {
    /// The player's foot comes down.
    Footstep "footstep",
    /// An echo's or a dummy's foot comes down.
    EnemyFootstep "enemy_footstep",
    /// The player leaves the ground.
    Jump "jump",
    /// The player reaches the ground.
    Land "land",
    /// The player is somewhere else at once.
    Teleport "teleport",
    /// The player fell off the level and is back at its start.
    Respawn "respawn",
    /// A thrust begins to wind up.
    WindUp "wind_up",
    /// A thrust ignites.
    Thrust "thrust",
    /// An axe or a prop leaves the player's hand.
    Throw "throw",
    /// An axe starts back toward a hand.
    Recall "recall",
    /// An axe arrives in a hand.
    Catch "catch",
    /// A flying axe meets the level or a character.
    Impact "impact",
    /// An axe breaks.
    Shatter "shatter",
    /// An echo forms.
    Echo "echo",
    /// A dummy that was destroyed forms again.
    DummyForms "dummy_forms",
    /// An echo or a dummy is destroyed.
    Dissolve "dissolve",
    /// An echo or a dummy is hurt.
    EnemyHit "enemy_hit",
    /// The player is hurt.
    PlayerHit "player_hit",
    /// The player stops a blow or a fireball.
    Block "block",
    /// The player's health runs out, which ends the fight.
    Defeat "defeat",
    /// A dummy throws a fireball.
    Fireball "fireball",
    /// A fireball bursts.
    FireBurst "fire_burst",
    /// A second of the countdown to a recording begins.
    Countdown "countdown",
    /// A recording begins with this step.
    RecordStart "record_start",
    /// Time starts to run backwards.
    Rewind "rewind",
    /// Play goes on with the player somewhere other than where they watched the pause or the rewind from.
    Return "return",
    /// A loose prop hits something, or is hit.
    PropImpact "prop_impact",
    /// The player's hand knocks a loose prop.
    PropTouch "prop_touch",
    /// The player picks up a loose prop.
    Grab "grab",
    /// An echo starts to wind up a blow or a throw.
    EnemyWindUp "enemy_wind_up",
    /// An echo throws its weapon.
    EnemyThrow "enemy_throw",
    /// The player beats a blow aside, which staggers the echo.
    Parry "parry",
}

/// One thing that happened.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What.
    pub kind: EventKind,
    /// When.
    pub tick: u64,
    /// Where, in the world.
    pub position_m: Vec3,
    /// Which way its debris flies: a unit vector in the world.
    pub direction: Vec3,
    /// The player's hand that feels it, if one does.
    pub hand: Option<Side>,
    /// How hard, from 0 to 1, for its loudness and haptics. Only a prop's are less than 1.
    #[serde(default = "in_full")]
    pub strength: f32,
}

fn in_full() -> f32 {
    1.0
}

impl Event {
    pub(crate) fn new(kind: EventKind, tick: u64, position_m: Vec3) -> Event {
        Event { kind, tick, position_m, direction: Vec3::Y, hand: None, strength: 1.0 }
    }

    pub(crate) fn toward(&mut self, direction: Vec3) -> &mut Event {
        self.direction = direction.normalize_or(Vec3::Y);
        self
    }

    pub(crate) fn as_strong_as(&mut self, strength: f32) -> &mut Event {
        self.strength = strength.clamp(0.0, 1.0);
        self
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.position_m.is_finite() && self.direction.is_finite() && (0.0..=1.0).contains(&self.strength)
    }

    pub(crate) fn felt_in(&mut self, hand: Side) {
        self.hand = Some(hand);
    }
}

/// The latest events, oldest first. They are part of the state so that their particles rewind.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct EventLog(ArrayVec<Event, { EventLog::CAPACITY }>);

impl Clone for EventLog {
    fn clone(&self) -> EventLog {
        EventLog(self.0.clone())
    }

    /// As one block, since every step does it.
    fn clone_from(&mut self, source: &EventLog) {
        self.0.clear();
        // The two have the same capacity.
        let _ = self.0.try_extend_from_slice(&source.0);
    }
}

impl EventLog {
    pub const CAPACITY: usize = 48;

    pub fn push(&mut self, event: Event) -> &mut Event {
        if self.0.is_full() {
            // Footsteps and knocks are many and their dust is slight, so an earlier step's give way first.
            let is_slight = |old: &Event| {
                matches!(old.kind, EventKind::EnemyFootstep | EventKind::PropImpact | EventKind::PropTouch)
                    && old.tick < event.tick
            };
            self.0.remove(self.0.iter().position(is_slight).unwrap_or(0));
        }
        self.0.push(event);
        let newest = self.0.len() - 1;
        &mut self.0[newest]
    }

    pub fn as_slice(&self) -> &[Event] {
        &self.0
    }
}
