//! How much a file may ask for. Each limit is far above real files, and is checked before the memory is taken.

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::de::{self, Deserialize, Deserializer};

use crate::{Error, Result};

/// The size of a model or motion file, and of a model's side files together.
pub const FILE_BYTES: u64 = 512 << 20;
/// The size of a JSON file that people edit.
pub const JSON_BYTES: u64 = 64 << 20;
/// The values in any JSON, with an object counted as four. Each takes far more memory than text.
pub const JSON_VALUES: usize = 8_000_000;
/// The nodes of a model, with each instance of a mesh as one; and its meshes.
pub const NODES: usize = 200_000;
/// The materials of a model; and its textures, images, skins, animations and buffers.
pub const PARTS: usize = 20_000;
/// How deep nodes or BVH joints nest.
pub const DEPTH: usize = 256;
/// The joints of one skin or BVH file.
pub const JOINTS: usize = 4096;
/// The nodes of an avatar, or of a model read for its motion.
pub const AVATAR_NODES: usize = 16_384;
/// The triangles drawn, counting a shared mesh each time.
pub const TRIANGLES: usize = 20_000_000;
/// The triangles of an avatar.
pub const AVATAR_TRIANGLES: usize = 3_000_000;
/// The vertices that morph targets move, counting each target, and a shared mesh each time.
pub(crate) const MORPHED_VERTICES: usize = 50_000_000;
/// A model's vertices, indices and animation keys once decoded, in bytes.
pub const DECODED_BYTES: usize = 1 << 30;
/// The width or height of a texture.
pub const TEXTURE_SIDE: u32 = 8192;
/// The pixels of all of a model's textures.
pub const TEXTURE_PIXELS: u64 = 320 << 20;
/// The length of an animation.
pub const DURATION_S: f32 = 4.0 * 3600.0;
/// The frames of a BVH file, or of an animation read as a take: over an hour at 120 a second.
pub const FRAMES: usize = 500_000;
/// The frames times the joints of a motion.
pub const JOINT_FRAMES: usize = 100_000_000;
/// The size of any coordinate or scale, in the file's units.
pub const MAGNITUDE: f32 = 1e9;

thread_local!(static READS: RefCell<Option<Vec<PathBuf>>> = const { RefCell::new(None) });

/// Runs `load`, and also gives every file that it read through [`read_file`] on this thread: a model's buffers and
/// textures, say, as well as the model. That is what a program must not write over.
pub fn noting_reads<T>(load: impl FnOnce() -> T) -> (T, Vec<PathBuf>) {
    let outer = READS.replace(Some(Vec::new()));
    let loaded = load();
    let reads = READS.take().unwrap_or_default();
    READS.set(outer.map(|outer| [outer, reads.clone()].concat()));
    (loaded, reads)
}

/// Reads a whole file of at most `max_bytes`. An error names it.
pub fn read_file(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    READS.with_borrow_mut(|reads| reads.iter_mut().for_each(|reads| reads.push(path.to_owned())));
    let read = || {
        let metadata = std::fs::metadata(path)?;
        // Opening a pipe would block, and a device might never end.
        if !metadata.is_file() {
            return Err(Error::new(if metadata.is_dir() { "is a folder, not a file" } else { "is not a plain file" }));
        }
        if metadata.len() > max_bytes {
            let (size, limit) = (metadata.len().div_ceil(1 << 20), max_bytes >> 20);
            return Err(Error::new(format!("the file is {size} MB; the limit is {limit} MB")));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error| error.in_file(path))
}

/// Refuses `count` of `what` if that is more than `limit`.
pub(crate) fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::new(format!("{count} {what}; the limit is {limit}")));
    }
    Ok(())
}

/// For serde's `deserialize_with`: a list that is refused as soon as it passes `MOST` items.
pub fn bounded<'de, const MOST: usize, T: Deserialize<'de>, D: Deserializer<'de>>(list: D) -> Result<Vec<T>, D::Error> {
    struct Bounded<T>(usize, PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Bounded<T> {
        type Value = Vec<T>;

        fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            out.write_str("a sequence")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
            let mut items = Vec::new();
            while let Some(item) = list.next_element()? {
                if items.len() == self.0 {
                    return Err(de::Error::custom(format_args!("there are more than the limit of {}", self.0)));
                }
                items.push(item);
            }
            Ok(items)
        }
    }

    list.deserialize_seq(Bounded(MOST, PhantomData))
}
