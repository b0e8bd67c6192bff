//! How a game adds components and systems of its own.

mod play;

use std::sync::Arc;

use echoform_assets::{Error, Result};
pub use play::Play;

use crate::entity::{Component, Kind};
use crate::state::built_in_kinds;

/// Ten seconds of states with this much in each come to 79 MB.
const MAX_OWN_BYTES: usize = 64 << 10;

type System = Arc<dyn Fn(&mut Play<'_>) + Send + Sync>;

/// A game's own components and systems, for [`Game::extended`](crate::Game::extended). It is cheap to clone.
///
/// ```
/// use echoform_body::Tracking;
/// use echoform_sim::{Action, Command, Component, EventKind, Extensions, Game, Level, Play, World};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
/// struct Jumps(usize);
///
/// impl Component for Jumps {
///     const NAME: &'static str = "jumps";
/// }
///
/// fn count_jumps(play: &mut Play) {
///     let jumps = play.events().filter(|event| event.kind == EventKind::Jump).count();
///     play.entities.singleton::<Jumps>().0 += jumps;
/// }
///
/// let world = World::new(Level::new(&echoform_assets::builtin::level())?);
/// let mut game = Game::extended(world, Extensions::default().singleton::<Jumps>().system(count_jumps))?;
/// game.command(Command::Press(Action::Jump));
/// (0..10).for_each(|_| game.step(&Tracking::standing(0.0)));
/// assert_eq!(game.state().singleton(), Some(&Jumps(1)));
///
/// game.command(Command::Scrub { ticks_back: 10 });
/// game.step(&Tracking::standing(0.0));
/// assert_eq!(game.state().singleton(), Some(&Jumps(0)));
/// # Ok::<(), echoform_assets::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Extensions {
    pub(crate) kinds: Vec<Kind>,
    pub(crate) systems: Vec<System>,
}

impl Extensions {
    /// Registers a component of things that come and go.
    pub fn component<T: Component>(mut self) -> Extensions {
        self.kinds.push(Kind::of::<T>());
        self
    }

    /// Registers a value that the game has one of, such as a score. It is the default at the start of a level, and in
    /// a save that was made without it.
    pub fn singleton<T: Component + Default>(mut self) -> Extensions {
        self.kinds.push(Kind::singleton::<T>());
        self
    }

    /// Adds a system. In each step that is played, they run in the order added, after the built-in ones.
    ///
    /// Whatever it has to remember belongs in a component. A clock, a counter or a random source of its own would not
    /// rewind.
    pub fn system(mut self, system: impl Fn(&mut Play<'_>) + Send + Sync + 'static) -> Extensions {
        self.systems.push(Arc::new(system));
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        let all = [&built_in_kinds(0), &self.kinds[..]].concat();
        for (index, kind) in all.iter().enumerate() {
            if all[..index].iter().any(|earlier| earlier.name == kind.name) {
                return Err(Error::new(format!("two components are named {:?}", kind.name)));
            }
        }
        let bytes =
            self.kinds.iter().map(|kind| kind.row_bytes.saturating_mul(kind.capacity)).fold(0, usize::saturating_add);
        if bytes > MAX_OWN_BYTES {
            return Err(Error::new(format!(
                "the game's components take {bytes} bytes a tick at their capacities, and the limit is {MAX_OWN_BYTES}"
            )));
        }
        Ok(())
    }
}
