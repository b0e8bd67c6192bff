//! What a type has to say of itself to be part of the state.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::routine::RoutineId;

/// Names an entity. It stays the same through rewinds and saves, and is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(pub u32);

impl Id {
    /// The entity that holds the singletons.
    pub(crate) const GAME: Id = Id(u32::MAX);
}

/// Plain data on an entity. Once it is registered in [`Extensions`](crate::Extensions), it rewinds, saves and hashes.
///
/// It is cloned once a step, so keep it free of `Vec`s and `String`s if a frame is not to allocate.
///
/// ```
/// use echoform_sim::Component;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
/// struct Coin {
///     position_m: glam::Vec3,
/// }
///
/// impl Component for Coin {
///     const NAME: &'static str = "coin";
///     const CAPACITY: usize = 32;
///
///     fn is_valid(&self) -> bool {
///         self.position_m.is_finite()
///     }
/// }
/// ```
pub trait Component: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Its name in a save.
    const NAME: &'static str;
    /// The most entities that may have it. Each tick of the history has room for this many.
    const CAPACITY: usize = 1;
    /// Fields are saved by name, so one can be added with `#[serde(default)]`. For any other change, raise this and
    /// write [`Component::upgrade`].
    const VERSION: u32 = 0;

    /// Whether a value from a file is one that the game could have reached. If not, the save is refused.
    fn is_valid(&self) -> bool {
        true
    }

    /// Converts what an earlier version saved. With `None`, the save is refused.
    fn upgrade(_version: u32, _saved: serde_json::Value) -> Option<Self> {
        None
    }

    /// Visits each routine that it names, so that those are kept for as long as it is, and saved with it.
    fn routines(&self, _visit: &mut dyn FnMut(RoutineId)) {}
}
