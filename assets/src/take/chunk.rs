//! The checksummed chunks that a `.take` file is a row of, and finding the sound ones in a damaged file.

use std::io::{self, Write};

/// Four capital letters that say what a chunk holds.
pub type Tag = [u8; 4];

pub const HEAD: Tag = *b"HEAD";
pub const POSE: Tag = *b"POSE";
pub const SEEN: Tag = *b"SEEN";
pub const EXPR: Tag = *b"EXPR";
pub const ITEM: Tag = *b"ITEM";
pub const PROP: Tag = *b"PROP";
pub const MARK: Tag = *b"MARK";
pub const EDIT: Tag = *b"EDIT";
pub const DONE: Tag = *b"DONE";

/// Room for thousands of cuts. Playing each takes far more memory than naming it.
pub const MAX_EDIT_BYTES: usize = 1 << 18;
/// Tag, length, the payload's checksum, and a checksum of those three.
const PREFIX_BYTES: usize = 16;

pub fn write(out: &mut impl Write, tag: Tag, payload: &[u8]) -> io::Result<()> {
    let mut prefix = [tag, (payload.len() as u32).to_le_bytes(), crc32fast::hash(payload).to_le_bytes(), [0; 4]];
    prefix[3] = crc32fast::hash(prefix[..3].as_flattened()).to_le_bytes();
    out.write_all(prefix.as_flattened())?;
    out.write_all(payload)
}

/// A chunk whose checksums hold.
pub struct Chunk<'a> {
    pub tag: Tag,
    pub payload: &'a [u8],
    /// Where it starts in the file.
    pub offset: usize,
    /// How many damaged bytes lie between it and the sound chunk before.
    pub skipped_bytes: usize,
}

impl Chunk<'_> {
    /// Where the payload is in the file.
    pub fn payload_range(&self) -> std::ops::Range<usize> {
        self.offset + PREFIX_BYTES..self.offset + PREFIX_BYTES + self.payload.len()
    }
}

/// The sound chunks from `start` on. Each byte is checksummed a bounded number of times, whatever the file claims.
pub fn sound_chunks(file: &[u8], start: usize) -> impl Iterator<Item = Chunk<'_>> {
    let mut next = start;
    std::iter::from_fn(move || {
        let expected = next;
        loop {
            let offset = next;
            let mut prefix = Fields(file.get(offset..)?.get(..PREFIX_BYTES)?);
            let (tag, length, payload_crc, prefix_crc) = (prefix.array()?, prefix.u32()?, prefix.u32()?, prefix.u32()?);
            if !tag.iter().all(u8::is_ascii_uppercase) || crc32fast::hash(&file[offset..][..12]) != prefix_crc {
                next += 1;
                continue;
            }
            let payload = file[offset + PREFIX_BYTES..].get(..length as usize)?;
            next += PREFIX_BYTES + payload.len();
            if crc32fast::hash(payload) == payload_crc {
                return Some(Chunk { tag, payload, offset, skipped_bytes: offset - expected });
            }
        }
    })
}

/// The unread rest of a payload. Each read gives `None` at its end.
pub struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn f32(&mut self) -> Option<f32> {
        self.array().map(f32::from_le_bytes)
    }
}
