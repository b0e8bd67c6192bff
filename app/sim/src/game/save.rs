//! `.save` files. docs/take-format.md has the layout.

use std::collections::BTreeMap;
use std::sync::Arc;

use echoform_assets::{Error, Marker, Proportions, Result, Take, TakeFrame, limits};
use echoform_body::Solved;
use serde::{Deserialize, Serialize};

use super::view::Viewer;
use super::{Game, Poser};
use crate::enemy::{MAX_MARKERS, Routines};
use crate::{Enemy, Figure, Playback, Routine, State, World};

const MAGIC: [u8; 8] = *b"ECHOSAVE";
const VERSION: u32 = 1;
/// The magic number, the version, the payload's length and the checksum.
const HEADER_BYTES: usize = 20;
/// Seventeen echoes with the longest routines come to 72 MB.
const MAX_UNPACKED_BYTES: usize = 128 << 20;
const MAX_NESTING: usize = 32;
const PARSER_STACK_BYTES: usize = 16 << 20;
/// Over a quarter of a million years, which leaves every later tick in range.
const MAX_TICK: u64 = 1 << 50;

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
#[derive(Clone, Debug)]
pub struct Save {
    /// The files that it was made with.
    pub cast: Cast,
    state: Box<State>,
    routines: Routines,
    performed_before: Vec<Solved>,
    /// What the state's platform numbers and graph positions refer to.
    platform_names: Arc<[String]>,
    graph_fingerprint: u32,
}

/// Fields are stored by name, so a later version can add one with a default and still read this.
#[derive(Serialize, Deserialize)]
struct Payload {
    cast: Cast,
    state: Box<State>,
    #[serde(deserialize_with = "limits::bounded::<{ crate::MAX_ENEMIES }, _, _>")]
    routines: Vec<StoredRoutine>,
    performed_before: Vec<Solved>,
    #[serde(deserialize_with = "limits::bounded::<{ limits::NODES + 1 }, _, _>")]
    platform_names: Vec<String>,
    graph_fingerprint: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredRoutine {
    id: crate::enemy::RoutineId,
    fps: f64,
    proportions: Proportions,
    frames: Vec<TakeFrame>,
    #[serde(deserialize_with = "limits::bounded::<MAX_MARKERS, _, _>")]
    markers: Vec<Marker>,
}

impl Save {
    /// The file's bytes. This compresses, so keep it off the frame's thread.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let routines = self.routines.iter().map(|routine| {
            let Take { fps, proportions, frames, markers, .. } = routine.take.clone();
            StoredRoutine { id: routine.id, fps, proportions, frames, markers }
        });
        let payload = Payload {
            cast: self.cast.clone(),
            state: self.state.clone(),
            routines: routines.collect(),
            performed_before: self.performed_before.clone(),
            platform_names: self.platform_names.to_vec(),
            graph_fingerprint: self.graph_fingerprint,
        };
        let packed = miniz_oxide::deflate::compress_to_vec(&rmp_serde::to_vec_named(&payload).map_err(Error::new)?, 3);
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
        let Payload { cast, state, routines: stored, performed_before, platform_names, graph_fingerprint } =
            parse(&unpacked).map_err(|error| damaged(&error))?;

        let mut routines = Routines::default();
        for StoredRoutine { id, fps, proportions, frames, markers } in stored {
            let take = Take { fps, proportions, frames, markers, ..Take::default() };
            let routine = Routine::restore(id, take).ok_or_else(|| damaged(&"an echo's take is not a motion"))?;
            routines.insert(Arc::new(routine));
        }
        Ok(Save { cast, state, routines, performed_before, platform_names: platform_names.into(), graph_fingerprint })
    }

    /// Checks that the save can be played in a world. Its platforms are found by name, and its animations restart if
    /// the world's graph is another one.
    ///
    /// # Errors
    /// If it names a platform that the level lacks, or holds values that no game reaches.
    pub fn fit(&mut self, world: &World) -> Result<()> {
        let (state, level) = (&mut *self.state, &*world.level);
        let found: Result<Vec<_>> =
            state.platforms_mut().map(|id| level.find_platform(*id, &self.platform_names)).collect();
        let found = found.map_err(|cause| Error::new(format!("the save does not fit its level: {cause}")))?;
        state.platforms_mut().zip(found).for_each(|(id, found)| *id = found);
        self.platform_names = level.platform_names.clone();
        let fits = state.tick < MAX_TICK
            && state.player.is_valid(level)
            && state.axes.is_valid(level)
            && state.enemies().iter().all(|enemy| enemy.is_valid(level, &self.routines))
            && state.recent_events().iter().all(|event| event.tick <= state.tick && event.position_m.is_finite())
            && state.fireballs().iter().all(|fireball| (fireball.position_m + fireball.velocity_mps).is_finite());
        if !fits {
            return Err(Error::new("the save is damaged: it holds values that no game reaches"));
        }
        let (graph, fingerprint) = (&*world.graph, world.graph.fingerprint());
        let is_same_graph = std::mem::replace(&mut self.graph_fingerprint, fingerprint) == fingerprint;
        if !(is_same_graph
            && graph.is_valid(&state.player.graph)
            && state.enemies().iter().all(|it| it.fits_graph(graph)))
        {
            state.restart_graphs(graph);
        }
        Ok(())
    }

    /// The state, for a preview.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Poses one of its enemies, for a preview in a world that it has been [fitted](Save::fit) to.
    pub fn enemy_figure(&self, enemy: &Enemy, world: &World, poser: &mut Poser) -> Figure {
        poser.pose(&self.state, enemy, world, &self.routines)
    }
}

/// On a thread of its own, because a state is copied at each level of its nesting and the caller's stack may be small.
fn parse(unpacked: &[u8]) -> Result<Payload> {
    let parse = || {
        let mut parser = rmp_serde::Deserializer::from_read_ref(unpacked);
        parser.set_max_depth(MAX_NESTING);
        Payload::deserialize(&mut parser).map_err(Error::new)
    };
    std::thread::scope(|scope| {
        let parsing = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn_scoped(scope, parse)?;
        parsing.join().unwrap_or_else(|_| Err(Error::new("it could not be parsed")))
    })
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
        let mut routines = self.routines.clone();
        routines.retain(|id| self.state.enemies().iter().any(|enemy| enemy.routine() == Some(id)));
        Save {
            cast,
            state: self.state.clone(),
            routines,
            performed_before: self.history.performed_before(self.state.tick),
            platform_names: self.world.level.platform_names.clone(),
            graph_fingerprint: self.world.graph.fingerprint(),
        }
    }

    /// Plays on from a save, in `world`. The history starts there, and a recording goes on after a cut. A player who
    /// has been measured in this game keeps their own measurements, whoever made the save.
    ///
    /// # Errors
    /// As [`Game::new`] and [`Save::fit`], in which case nothing changes.
    pub fn load(&mut self, mut save: Save, world: World) -> Result<()> {
        world.check()?;
        save.fit(&world)?;
        world.pipeline.keep_measurements(&self.state.player.body, &mut save.state.player.body);
        self.set_world(world)?;
        (self.state, self.routines) = (save.state, save.routines);
        self.history.restart(&self.state, &save.performed_before);
        (self.playback, self.is_cut) = (Playback::Playing, true);
        self.viewer = Viewer::arriving(&self.state);
        self.controls.drop_buttons();
        self.summoned.clear();
        Ok(())
    }
}
