//! Everything that affects the future, as plain data.

use std::hash::Hasher;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use crate::axe::Armoury;
use crate::enemy::Roster;
use crate::event::EventLog;
use crate::fireball::MAX_FIREBALLS;
use crate::{Axe, Enemy, Event, Fireball, PlatformId, Player, SpotKind, World};

/// One tick of the game. It holds no pointer, so copying it keeps it and copying it back rewinds.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub(crate) tick: u64,
    pub(crate) player: Player,
    pub(crate) axes: Armoury,
    pub(crate) enemies: Roster,
    pub(crate) fireballs: ArrayVec<Fireball, MAX_FIREBALLS>,
    pub(crate) events: EventLog,
}

impl State {
    /// The start of a level.
    pub(crate) fn new(world: &World) -> State {
        let mut state = State {
            tick: 0,
            player: Player::new(world),
            axes: Armoury::new(world),
            enemies: Roster::default(),
            fireballs: ArrayVec::new(),
            events: EventLog::default(),
        };
        for spot in world.level.spots().iter().filter(|spot| spot.kind == SpotKind::Dummy) {
            state.enemies.add_dummy(spot, world);
        }
        state
    }

    /// Every mention of a platform.
    pub(crate) fn platforms_mut(&mut self) -> impl Iterator<Item = &mut PlatformId> {
        let enemies = self.enemies.all.iter_mut().flat_map(Enemy::platforms_mut);
        self.player.walker.platforms_mut().chain(self.axes.platforms_mut()).chain(enemies)
    }

    pub(crate) fn restart_graphs(&mut self, graph: &echoform_anim::Graph) {
        self.player.graph = graph.start();
        self.enemies.all.iter_mut().for_each(|enemy| enemy.restart_graph(graph));
    }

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
        &self.axes.all
    }

    /// The echoes and training dummies.
    pub fn enemies(&self) -> &[Enemy] {
        &self.enemies.all
    }

    /// The fireballs in the air.
    pub fn fireballs(&self) -> &[Fireball] {
        &self.fireballs
    }

    /// The last few dozen events up to this tick, oldest first: what is still giving off particles.
    pub fn recent_events(&self) -> &[Event] {
        self.events.as_slice()
    }

    /// A digest of the whole state. Equal states have equal ones, in one build.
    pub fn hash(&self) -> u64 {
        let mut digest = Digest(std::hash::DefaultHasher::new());
        // Neither the encoding of plain data nor the digest can fail.
        let _ = rmp_serde::encode::write(&mut digest, self);
        digest.0.finish()
    }
}

impl Clone for State {
    fn clone(&self) -> State {
        State {
            tick: self.tick,
            player: self.player.clone(),
            axes: self.axes.clone(),
            enemies: self.enemies.clone(),
            fireballs: self.fireballs.clone(),
            events: self.events.clone(),
        }
    }

    /// Copies only the slots that are in use, which is most of what makes a snapshot cheap.
    fn clone_from(&mut self, source: &State) {
        let State { tick, player, axes, enemies, fireballs, events } = source;
        (self.tick, self.axes.next_id, self.enemies.next_id) = (*tick, axes.next_id, enemies.next_id);
        self.player.clone_from(player);
        self.axes.all.clone_from(&axes.all);
        self.enemies.all.clone_from(&enemies.all);
        self.fireballs.clone_from(fireballs);
        self.events.clone_from(events);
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
