//! Everything that affects the future, as plain data.

use std::hash::Hasher;

use glam::Affine3A;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::axe::Axe;
use crate::enemy::Enemy;
use crate::entity::{Component, Id, Kind, Snapshot, StoredSnapshot};
use crate::event::{Event, EventLog};
use crate::fireball::Fireball;
use crate::level::Level;
use crate::player::Player;
use crate::prop::{self, Prop};
use crate::terms::Terms;

/// One tick of the game: the player, and a copy of every entity's components in order of [`Id`].
///
/// Its serde form follows its fields. To keep one from release to release, write a [`Save`](crate::Save).
///
/// ```
/// use echoform_sim::{AxeMotion, Game, Level, Prop, World};
///
/// let game = Game::new(World::new(Level::new(&echoform_assets::builtin::level())?))?;
/// let state = game.state();
/// assert!(matches!(state.axes()[0].motion, AxeMotion::Held(_)));
/// for (id, prop) in state.all::<Prop>() {
///     assert_eq!(state.get::<Prop>(id), Some(prop));
/// }
/// # Ok::<(), echoform_assets::Error>(())
/// ```
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub(crate) tick: u64,
    pub(crate) player: Box<Player>,
    pub(crate) terms: Terms,
    pub(crate) events: EventLog,
    #[serde(serialize_with = "store", deserialize_with = "read")]
    pub(crate) entities: Snapshot,
}

/// The components that every game has, with room for this many props.
pub(crate) fn built_in_kinds(props: usize) -> [Kind; 4] {
    [Kind::of::<Axe>(), Kind::of::<Enemy>(), Kind::of::<Fireball>(), Kind::of::<Prop>().with_capacity(props)]
}

fn store<S: Serializer>(entities: &Snapshot, out: S) -> Result<S::Ok, S::Error> {
    entities.store().map_err(serde::ser::Error::custom)?.serialize(out)
}

fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Snapshot, D::Error> {
    StoredSnapshot::deserialize(input)?.read(&built_in_kinds(0)).map_err(serde::de::Error::custom)
}

impl State {
    /// How many steps have been played.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The player.
    pub fn player(&self) -> &Player {
        &self.player
    }

    /// Every axe, held ones too.
    pub fn axes(&self) -> &[Axe] {
        self.entities.values()
    }

    /// The echoes and training dummies.
    pub fn enemies(&self) -> &[Enemy] {
        self.entities.values()
    }

    /// The fireballs in the air.
    pub fn fireballs(&self) -> &[Fireball] {
        self.entities.values()
    }

    /// The level's loose props.
    pub fn props(&self) -> &[Prop] {
        self.entities.values()
    }

    /// Each entity that has a component, oldest first.
    pub fn all<T: Component>(&self) -> impl Iterator<Item = (Id, &T)> {
        self.entities.ids::<T>().iter().copied().zip(self.entities.values())
    }

    /// One component of one entity.
    pub fn get<T: Component>(&self, id: Id) -> Option<&T> {
        self.entities.values().get(self.entities.ids::<T>().binary_search(&id).ok()?)
    }

    /// The game's one value of a type, if that is registered as a singleton.
    pub fn singleton<T: Component>(&self) -> Option<&T> {
        self.get(Id::GAME)
    }

    /// The last few dozen events up to this tick, oldest first: what is still giving off particles.
    pub fn recent_events(&self) -> &[Event] {
        self.events.as_slice()
    }

    /// Brings the platforms and props in a copy of [`Level::world_from_nodes`] to this tick.
    ///
    /// # Panics
    /// If the slice is shorter than that copy.
    pub fn pose_level(&self, level: &Level, world_from_nodes: &mut [Affine3A]) {
        level.pose_nodes(self.tick as f64, world_from_nodes);
        prop::pose(level, [self.props(); 2], 1.0, world_from_nodes);
    }

    /// A digest of the whole state. Equal states have equal ones, in one build.
    pub fn hash(&self) -> u64 {
        let mut digest = Digest(std::hash::DefaultHasher::new());
        let State { tick, player, terms, events, entities } = self;
        // Neither the encoding of plain data nor the digest can fail.
        let _ = rmp_serde::encode::write(&mut digest, &(tick, player, terms, events));
        entities.digest(&mut digest);
        digest.0.finish()
    }
}

impl Clone for State {
    fn clone(&self) -> State {
        let State { tick, player, terms, events, entities } = self;
        State { tick: *tick, player: player.clone(), terms: *terms, events: events.clone(), entities: entities.clone() }
    }

    /// Reuses the room that this state has.
    fn clone_from(&mut self, source: &State) {
        let State { tick, player, terms, events, entities } = source;
        (self.tick, self.terms) = (*tick, *terms);
        self.player.clone_from(player);
        self.events.clone_from(events);
        self.entities.clone_from(entities);
    }
}

struct Digest(std::hash::DefaultHasher);

impl std::io::Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
