//! `.save` files. docs/time.md has the layout.

mod fit;
mod v1;

use std::collections::BTreeMap;
use std::sync::Arc;

use echoform_assets::{Error, Result, limits};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Game;
use super::history::Performed;
use super::view::Viewer;
use crate::routine::{Routines, StoredRoutine};
use crate::terms::Ration;
use crate::{Enemy, Figure, Playback, Poser, Routine, State, World};

const MAGIC: [u8; 8] = *b"ECHOSAVE";
const VERSION: u32 = 2;
/// The magic number, the version, the payload's length and the checksum.
const HEADER_BYTES: usize = 20;
/// Seventeen echoes with the longest routines come to 72 MB.
const MAX_UNPACKED_BYTES: usize = 128 << 20;
/// Each enemy's, and those that a game's own components keep.
const MAX_ROUTINES: usize = 1024;
const MAX_NESTING: usize = 32;

/// The files that a save was made with. The game only keeps their names; `None` is the built-in one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Cast {
    /// The level.
    pub level: Option<String>,
    /// The player's avatar.
    pub avatar: Option<String>,
    /// The avatar for each [`crate::AvatarId`] but the default that an echo has.
    pub echo_avatars: BTreeMap<u32, Option<String>>,
}

/// One state of a game, with the takes and the history that it needs to go on.
///
/// ```
/// use echoform_sim::{Cast, Game, Level, Save, World};
///
/// let world = World::new(Level::new(&echoform_assets::builtin::level())?);
/// let mut game = Game::new(world.clone())?;
/// game.step(&echoform_body::Tracking::standing(0.0));
/// let bytes = game.save(Cast::default()).encode()?;
///
/// let mut later = Game::new(world.clone())?;
/// later.load(Save::decode(&bytes)?, world)?;
/// assert_eq!(later.state().hash(), game.state().hash());
/// # Ok::<(), echoform_assets::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Save {
    /// The files that it was made with.
    pub cast: Cast,
    state: State,
    routines: Routines,
    performed_before: Vec<Performed>,
    /// What the state's platform and prop numbers and graph positions refer to.
    platform_names: Arc<[String]>,
    prop_names: Arc<[String]>,
    graph_fingerprint: u32,
    rewound: Ration,
}

/// Fields are stored by name, so a later version can add one with a default and still read this.
#[derive(Serialize, Deserialize)]
struct Payload {
    cast: Cast,
    state: State,
    #[serde(deserialize_with = "limits::bounded::<MAX_ROUTINES, _, _>")]
    routines: Vec<StoredRoutine>,
    performed_before: Vec<Performed>,
    #[serde(deserialize_with = "limits::bounded::<{ limits::NODES + 1 }, _, _>")]
    platform_names: Vec<String>,
    #[serde(deserialize_with = "limits::bounded::<{ crate::MAX_PROPS }, _, _>")]
    prop_names: Vec<String>,
    graph_fingerprint: u32,
    rewound: Ration,
}

impl Save {
    /// The file's bytes. This compresses, so keep it off the frame's thread.
    ///
    /// # Errors
    /// If a game's component cannot be written, or the save is too large to be read again.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let payload = Payload {
            cast: self.cast.clone(),
            state: self.state.clone(),
            routines: self.routines.iter().map(|routine| routine.store()).collect(),
            performed_before: self.performed_before.clone(),
            platform_names: self.platform_names.to_vec(),
            prop_names: self.prop_names.to_vec(),
            graph_fingerprint: self.graph_fingerprint,
            rewound: self.rewound,
        };
        let unpacked = rmp_serde::to_vec_named(&payload).map_err(Error::new)?;
        let (count, megabytes) = (payload.routines.len(), unpacked.len() >> 20);
        if count > MAX_ROUTINES || unpacked.len() > MAX_UNPACKED_BYTES {
            return Err(Error::new(format!(
                "the save has {count} routines in {megabytes} MB, and the limits are {MAX_ROUTINES} and {} MB",
                MAX_UNPACKED_BYTES >> 20
            )));
        }
        let packed = miniz_oxide::deflate::compress_to_vec(&unpacked, 3);
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &(packed.len() as u32).to_le_bytes()].concat();
        bytes.extend(checksum(&bytes, &packed).to_le_bytes());
        bytes.extend(packed);
        Ok(bytes)
    }

    /// Reads a file's bytes.
    ///
    /// # Errors
    /// Says whether it is not a save, is damaged, or is from a newer version.
    pub fn decode(bytes: &[u8]) -> Result<Save> {
        let damaged = |how: &dyn std::fmt::Display| Error::new(format!("the save is damaged: {how}"));
        if !bytes.starts_with(&MAGIC) {
            return Err(Error::new("this is not an Echoform save"));
        }
        let (header, packed) = bytes.split_at_checked(HEADER_BYTES).ok_or_else(|| damaged(&"it is cut short"))?;
        let [version, length, expected] = [0, 1, 2].map(|word| u32::from_le_bytes(header[8..].as_chunks().0[word]));
        if version > VERSION {
            return Err(Error::new(format!("the save has version {version}, and this Echoform reads up to {VERSION}")));
        }
        if packed.len() < length as usize {
            return Err(damaged(&format_args!("it is cut short, at {} of {length} bytes", packed.len())));
        }
        if checksum(&header[..HEADER_BYTES - 4], packed) != expected {
            return Err(damaged(&"its checksum is wrong"));
        }
        let unpacked = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MAX_UNPACKED_BYTES);
        let unpacked = unpacked.map_err(|error| damaged(&error))?;
        let payload = if version < 2 { parse(&unpacked).and_then(v1::Payload::convert) } else { parse(&unpacked) };
        let Payload {
            cast,
            state,
            routines: stored,
            performed_before,
            platform_names,
            prop_names,
            graph_fingerprint,
            rewound,
        } = payload.map_err(|error| damaged(&error))?;

        let mut routines = Routines::default();
        for stored in stored {
            let routine = Routine::restore(stored).ok_or_else(|| damaged(&"an echo's take is not a motion"))?;
            routines.insert(Arc::new(routine));
        }
        let (platform_names, prop_names) = (platform_names.into(), prop_names.into());
        Ok(Save { cast, state, routines, performed_before, platform_names, prop_names, graph_fingerprint, rewound })
    }

    /// The state, for a preview.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Poses one of its enemies, for a preview in a world that it has been [fitted](Save::fit) to.
    pub fn enemy_figure(&self, enemy: &Enemy, world: &World, poser: &mut Poser) -> Figure {
        poser.pose(enemy, self.state.tick, world, &self.routines)
    }
}

fn parse<T: DeserializeOwned>(unpacked: &[u8]) -> Result<T> {
    let mut parser = rmp_serde::Deserializer::from_read_ref(unpacked);
    parser.set_max_depth(MAX_NESTING);
    T::deserialize(&mut parser).map_err(Error::new)
}

fn checksum(header: &[u8], packed: &[u8]) -> u32 {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(header);
    checksum.update(packed);
    checksum.finalize()
}

impl Game {
    /// The state that is shown, even if it is a rewound one. Nothing about the game changes.
    pub fn save(&self, cast: Cast) -> Save {
        let (state, mut routines) = (self.state(), self.routines.clone());
        routines.retain_named(|visit| state.entities.routines(visit));
        Save {
            cast,
            state: state.clone(),
            routines,
            performed_before: self.history.performed_before(state.tick),
            platform_names: self.world.level.platform_names.clone(),
            prop_names: self.world.level.prop_names.clone(),
            graph_fingerprint: self.world.graph.fingerprint(),
            rewound: self.rewound_if_resumed(),
        }
    }

    /// As [`Save::fit`], after reading this game's own components.
    fn fit(&self, save: &mut Save, world: &World) -> Result<()> {
        let is_known = |name: &&str| self.live.entities.kinds().iter().any(|kind| kind.name == *name);
        if let Some(name) = save.state.entities.names().find(|name| !is_known(name)) {
            return Err(Error::new(format!("the save has a component {name:?} that this game lacks")));
        }
        let read = save.state.entities.read(&self.extensions.kinds);
        read.map_err(|cause| Error::new(format!("the save does not fit this game: {cause}")))?;
        save.fit(world)
    }

    /// Plays on from a save, in `world`. The history starts there, and a recording goes on after a cut. A player who
    /// has been measured in this game keeps their own measurements, whoever made the save.
    ///
    /// # Errors
    /// As [`Game::new`] and [`Save::fit`], or if the save has a component that this game lacks or cannot read, which it
    /// names. Nothing changes.
    pub fn load(&mut self, mut save: Save, world: World) -> Result<()> {
        world.check()?;
        self.fit(&mut save, &world)?;
        world.pipeline.keep_measurements(&self.state().player.body, &mut save.state.player.body);
        self.set_world(world)?;
        self.live.unpack(&save.state, &self.world);
        self.history.restart(&mut self.live, &save.performed_before);
        (self.shown_tick, self.routines, self.rewound) = (self.live.tick, save.routines, save.rewound);
        (self.playback, self.is_cut) = (Playback::Playing, true);
        self.viewer = Viewer::arriving(&self.live.player);
        self.controls.drop_buttons();
        self.summoned.clear();
        self.commands.clear();
        Ok(())
    }
}
