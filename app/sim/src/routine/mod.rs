//! What echoes perform, and the store that keeps it out of the state.

mod chain;
mod design;
mod moves;
mod shipped;
mod strikes;

use std::collections::HashSet;
use std::sync::Arc;

pub(crate) use chain::{CHAIN_BLEND_S, Chain};
pub use design::{EnemyDesign, EnemyKind, MoveDesign};
use echoform_assets::{Proportions, Take};
pub(crate) use moves::{Move, StoredMove};
use serde::{Deserialize, Serialize};
pub(crate) use strikes::{Blow, Strike};

/// An echo performs at most this much of a take, or of all its moves together.
pub const LONGEST_ROUTINE_S: f64 = 60.0;
const MAX_MOVES: usize = 8;
pub(crate) const HEALTHS: std::ops::RangeInclusive<f32> = 1.0..=100_000.0;
pub(crate) const PACES: std::ops::RangeInclusive<f32> = 0.25..=3.0;

/// Which avatar to draw an enemy with. The game only keeps the number; the default is the player's own avatar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AvatarId(pub u32);

/// Names a [`Routine`] by its content, so that equal states have equal ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RoutineId(pub(crate) u32);

/// What an echo performs: one take, or the moves of an [`EnemyDesign`].
///
/// ```
/// use echoform_body::Tracking;
/// use echoform_sim::{Action, AvatarId, Command, Game, Level, Routine, World};
///
/// let mut game = Game::new(World::new(Level::new(&echoform_assets::builtin::level())?))?;
/// game.command(Command::Press(Action::Throw));
/// (0..120).for_each(|_| game.step(&Tracking::standing(0.0)));
///
/// let throw = Routine::new(&game.keep(1.0));
/// assert!(throw.strike_count() > 0);
/// game.summon(throw.into(), AvatarId::default());
/// # Ok::<(), echoform_assets::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Routine {
    pub(crate) id: RoutineId,
    /// At least one, all for the same proportions.
    pub(crate) moves: Vec<Move>,
    pub(crate) health: f32,
    pub(crate) pace: f32,
    /// What goes from one move to the next, if there are several.
    pub(crate) chain: Option<Arc<Chain>>,
}

/// A routine in a save.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredRoutine {
    pub id: RoutineId,
    #[serde(deserialize_with = "echoform_assets::limits::bounded::<MAX_MOVES, _, _>")]
    pub moves: Vec<StoredMove>,
    pub health: f32,
    pub pace: f32,
}

impl Routine {
    /// Prepares a take, with its edit and any Polish applied. That takes a while, so keep it off the frame's thread.
    pub fn new(take: &Take) -> Routine {
        Routine::of_moves(vec![Move::new(take, None)], crate::FULL_HEALTH, 1.0)
    }

    fn of_moves(moves: Vec<Move>, health: f32, pace: f32) -> Routine {
        let mut checksum = crc32fast::Hasher::new();
        moves.iter().for_each(|it| it.digest(&mut checksum));
        [health, pace].iter().for_each(|number| checksum.update(&number.to_le_bytes()));
        Routine { id: RoutineId(checksum.finalize()), chain: Chain::new(&moves).map(Arc::new), moves, health, pace }
    }

    pub(crate) fn store(&self) -> StoredRoutine {
        let moves = self.moves.iter().map(Move::store).collect();
        StoredRoutine { id: self.id, moves, health: self.health, pace: self.pace }
    }

    /// A routine from a save, unless it could not be one.
    pub(crate) fn restore(StoredRoutine { id, moves, health, pace }: StoredRoutine) -> Option<Routine> {
        let moves: Vec<Move> = moves.into_iter().map(Move::restore).collect::<Option<_>>()?;
        let is_sound = !moves.is_empty() && HEALTHS.contains(&health) && PACES.contains(&pace);
        is_sound.then(|| Routine { id, chain: Chain::new(&moves).map(Arc::new), moves, health, pace })
    }

    /// How many blows, kicks and throws it has. An echo with none never hurts.
    pub fn strike_count(&self) -> usize {
        self.moves.iter().map(|it| it.strikes.len()).sum()
    }

    pub(crate) fn proportions(&self) -> &Proportions {
        &self.moves[0].take.proportions
    }

    /// An index past the end, as in a damaged save, is the first.
    pub(crate) fn get(&self, index: u8) -> &Move {
        self.moves.get(usize::from(index)).unwrap_or(&self.moves[0])
    }
}

/// Routines never change, so states share them by id.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routines(Vec<Arc<Routine>>);

impl Routines {
    pub fn get(&self, id: RoutineId) -> Option<&Arc<Routine>> {
        self.0.iter().find(|routine| routine.id == id)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Routine>> {
        self.0.iter()
    }

    pub fn insert(&mut self, routine: Arc<Routine>) {
        if self.get(routine.id).is_none() {
            self.0.push(routine);
        }
    }

    /// Keeps only those that `name_all` names.
    pub fn retain_named(&mut self, name_all: impl FnOnce(&mut dyn FnMut(RoutineId))) {
        let mut named = HashSet::new();
        name_all(&mut |id| _ = named.insert(id));
        self.0.retain(|routine| named.contains(&routine.id));
    }
}
