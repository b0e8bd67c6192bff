//! The bytes that a pipeline's stages remember, and which stage has which of them.

use std::ops::Range;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::stages;

/// The room that a pipeline's stages share for their [`crate::Stage::Memory`]. The built-in stages count for at most
/// 2,256 bytes of it, however much they really use.
pub const MEMORY_BYTES: usize = 4096;
pub(crate) const ROOM_BYTES: usize = MEMORY_BYTES + stages::EXTRA_BYTES;
/// Stages that remember something, past this many, start afresh when the list changes.
const MAX_PLACES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Memory([u64; ROOM_BYTES / 8]);

/// Where one stage's memory lies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Place {
    /// From [`key`].
    key: u32,
    start: u16,
    end: u16,
}

pub(crate) type Places = ArrayVec<Place, MAX_PLACES>;

/// FNV-1a over words, and never zero. Saves hold its results.
pub(crate) fn hash(words: impl Iterator<Item = u32>) -> u32 {
    words.fold(0x811c_9dc5_u32, |hash, word| (hash ^ word).wrapping_mul(0x0100_0193)) | 1
}

/// What a stage's memory is found by. Memory of another version or size is another stage's.
pub(crate) fn key(name: &str, version: u32, bytes: usize) -> u32 {
    hash(name.bytes().chain(version.to_le_bytes()).chain((bytes as u32).to_le_bytes()).chain([0]).map(u32::from))
}

/// The places of stages that have these keys and these bytes.
pub(crate) fn places(stages: impl Iterator<Item = (u32, Range<usize>)>) -> Places {
    let remembering = stages.filter(|(_, bytes)| !bytes.is_empty()).take(MAX_PLACES);
    remembering.map(|(key, bytes)| Place { key, start: bytes.start as u16, end: bytes.end as u16 }).collect()
}

impl Memory {
    pub(crate) fn at(&mut self, bytes: &Range<usize>) -> &mut [u8] {
        &mut bytemuck::bytes_of_mut(self)[bytes.clone()]
    }

    /// What the stage with this key remembers, if `places` has it.
    pub(crate) fn find(&self, places: &[Place], key: u32) -> Option<&[u8]> {
        let place = places.iter().find(|place| place.key == key)?;
        bytemuck::bytes_of(self).get(place.start.into()..place.end.into())
    }

    /// Replaces `bytes` with as much of `remembered` as fits, and zeros after it.
    pub(crate) fn put(&mut self, bytes: &Range<usize>, remembered: &[u8]) {
        let (room, count) = (self.at(bytes), remembered.len().min(bytes.len()));
        room[..count].copy_from_slice(&remembered[..count]);
        room[count..].fill(0);
    }

    pub(crate) fn from_words(words: &[u64]) -> Memory {
        let mut memory = Memory::zeroed();
        memory.put(&(0..ROOM_BYTES), bytemuck::cast_slice(words));
        memory
    }
}

/// Only the words in use are stored, so the room can differ from one build to the next.
impl Serialize for Memory {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0[..self.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)].serialize(out)
    }
}

impl<'de> Deserialize<'de> for Memory {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Memory, D::Error> {
        Ok(Memory::from_words(&echoform_assets::limits::bounded::<{ u16::MAX as usize / 8 }, _, _>(input)?))
    }
}
