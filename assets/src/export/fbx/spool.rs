//! Keys arrive frame by frame and are written curve by curve, so they wait in a file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use glam::Vec4;

use crate::Result;

/// How many keys a track gathers before it spools them.
const BLOCK: usize = 1024;

pub struct Spool {
    file: File,
    length: u64,
}

impl Spool {
    pub fn new(file: File) -> Spool {
        Spool { file, length: 0 }
    }
}

/// The keys of one property. They are counted, not kept, until one differs from the first.
#[derive(Default)]
pub struct Track {
    tolerance: f32,
    first: Vec4,
    /// How many keys at the start are the first one.
    held: usize,
    /// Where each block is in the spool, and how many keys it has.
    blocks: Vec<(u64, usize)>,
    pending: Vec<Vec4>,
}

impl Track {
    pub fn new(tolerance: f32) -> Track {
        Track { tolerance, ..Track::default() }
    }

    pub fn push(&mut self, key: Vec4, spool: &mut Spool) -> Result<()> {
        if self.held == 0 {
            self.first = key;
        }
        if !self.varies() && key.abs_diff_eq(self.first, self.tolerance) {
            self.held += 1;
            return Ok(());
        }
        self.pending.push(key);
        if self.pending.len() == BLOCK { self.flush(spool) } else { Ok(()) }
    }

    /// Spools the keys that it holds, and frees their memory.
    pub fn flush(&mut self, spool: &mut Spool) -> Result<()> {
        let keys = std::mem::take(&mut self.pending);
        if !keys.is_empty() {
            spool.file.write_all(bytemuck::cast_slice(&keys))?;
            self.blocks.push((spool.length, keys.len()));
            spool.length += size_of_val(&keys[..]) as u64;
        }
        Ok(())
    }

    fn varies(&self) -> bool {
        !self.blocks.is_empty() || !self.pending.is_empty()
    }

    /// Whether it never leaves `rest`.
    pub fn stays_at(&self, rest: Vec4) -> bool {
        !self.varies() && self.first.abs_diff_eq(rest, self.tolerance)
    }

    /// A key for each frame. Nothing may be pushed to any track after this.
    pub fn keys(&self, spool: &mut Spool) -> Result<Vec<Vec4>> {
        let mut keys = vec![self.first; self.held];
        for &(at, count) in &self.blocks {
            let start = keys.len();
            keys.resize(start + count, Vec4::ZERO);
            spool.file.seek(SeekFrom::Start(at))?;
            spool.file.read_exact(bytemuck::cast_slice_mut(&mut keys[start..]))?;
        }
        keys.extend(&self.pending);
        Ok(keys)
    }
}
