//! A glTF file being put together: its JSON, its one buffer, and the GLB container round both.

use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use serde_json::{Map, Value, json};
use tempfile::SpooledTempFile;

use crate::{Error, Result};

/// How many bytes of keys are held in memory before they go to a file.
pub const HELD_BYTES: usize = 16 << 20;
const TOO_LARGE: &str = "a GLB file cannot be larger than 4 GiB";

/// An accessor's element: its `componentType` and `type`.
#[derive(Clone, Copy)]
pub struct Element(u32, &'static str);

impl Element {
    pub const FLOAT: Element = Element(5126, "SCALAR");
    pub const VEC2: Element = Element(5126, "VEC2");
    pub const VEC3: Element = Element(5126, "VEC3");
    pub const VEC4: Element = Element(5126, "VEC4");
    pub const MAT4: Element = Element(5126, "MAT4");
    pub const JOINTS: Element = Element(5123, "VEC4");
    pub const INDEX: Element = Element(5125, "SCALAR");

    pub fn accessor(self, count: usize) -> Value {
        json!({"componentType": self.0, "type": self.1, "count": count})
    }
}

/// A stretch of the buffer.
pub enum Piece {
    Held(Vec<u8>),
    /// From [`Document::spool`].
    Spooled(Range<u64>),
}

impl Piece {
    fn len(&self) -> u64 {
        match self {
            Piece::Held(bytes) => bytes.len() as u64,
            Piece::Spooled(range) => range.end - range.start,
        }
    }
}

pub struct Document {
    pub root: Map<String, Value>,
    pieces: Vec<Piece>,
    buffer_bytes: u64,
    spool: SpooledTempFile,
    spooled_bytes: u64,
}

impl Document {
    /// With a folder, what is spooled goes to an unnamed file there once it is large.
    pub fn new(scratch_folder: Option<&Path>) -> Document {
        let asset = json!({"version": "2.0", "generator": concat!("Echoform ", env!("CARGO_PKG_VERSION"))});
        let spool = match scratch_folder {
            // The folder of a bare file name is empty.
            Some(folder) => SpooledTempFile::new_in(HELD_BYTES, Path::new(".").join(folder)),
            None => SpooledTempFile::new(usize::MAX),
        };
        let root = Map::from_iter([("asset".to_owned(), asset)]);
        Document { root, pieces: Vec::new(), buffer_bytes: 0, spool, spooled_bytes: 0 }
    }

    /// Appends to a top-level array and gives the index. Arrays appear only with a member, as glTF requires.
    pub fn push(&mut self, array: &str, member: Value) -> usize {
        append(self.root.entry(array).or_insert(Value::Null), member)
    }

    pub fn count(&self, array: &str) -> usize {
        self.root.get(array).and_then(Value::as_array).map_or(0, Vec::len)
    }

    /// The top-level object of an extension, which is then listed as used.
    pub fn extension(&mut self, name: &str) -> &mut Value {
        self.use_extension(name);
        &mut self.root.entry("extensions").or_insert(Value::Null)[name]
    }

    pub fn use_extension(&mut self, name: &str) {
        if !self.root.get("extensionsUsed").and_then(Value::as_array).is_some_and(|used| used.contains(&json!(name))) {
            self.push("extensionsUsed", json!(name));
        }
    }

    /// Puts numbers by, to be part of a later view.
    pub fn spool(&mut self, numbers: &[f32]) -> Result<Piece> {
        let start = self.spooled_bytes;
        self.spooled_bytes += size_of_val(numbers) as u64;
        u32::try_from(self.spooled_bytes).map_err(|_| Error::new(TOO_LARGE))?;
        self.spool.write_all(bytemuck::cast_slice(numbers))?;
        Ok(Piece::Spooled(start..self.spooled_bytes))
    }

    /// Adds a buffer view; `target` is for vertices and indices.
    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let view = self.view_of(vec![Piece::Held(bytes.to_vec())]);
        if let Some(target) = target {
            self.root["bufferViews"][view]["target"] = json!(target);
        }
        view
    }

    pub fn view_of(&mut self, pieces: Vec<Piece>) -> usize {
        let length: u64 = pieces.iter().map(Piece::len).sum();
        let view = json!({"buffer": 0, "byteOffset": self.buffer_bytes, "byteLength": length});
        self.pieces.extend(pieces);
        self.pieces.push(Piece::Held(vec![0; (length.next_multiple_of(4) - length) as usize]));
        self.buffer_bytes += length.next_multiple_of(4);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod>(&mut self, values: &[T], element: Element, target: Option<u32>) -> usize {
        let view = self.view(bytemuck::cast_slice(values), target);
        self.accessor_of(view, element, values.len())
    }

    pub fn accessor_of(&mut self, view: usize, element: Element, count: usize) -> usize {
        let mut accessor = element.accessor(count);
        accessor["bufferView"] = json!(view);
        self.push("accessors", accessor)
    }

    pub fn set_bounds(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        let accessor = &mut self.root["accessors"][accessor];
        (accessor["min"], accessor["max"]) = (json!(min), json!(max));
    }

    pub fn write(mut self, out: &mut dyn Write) -> Result<()> {
        if self.buffer_bytes > 0 {
            self.push("buffers", json!({"byteLength": self.buffer_bytes}));
        }
        let mut text = serde_json::to_vec(&self.root).map_err(Error::new)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = 20 + text.len() as u64 + if self.buffer_bytes > 0 { 8 + self.buffer_bytes } else { 0 };
        let length = u32::try_from(length).map_err(|_| Error::new(TOO_LARGE))?;
        let word = u32::to_le_bytes;
        out.write_all([*b"glTF", word(2), word(length), word(text.len() as u32), *b"JSON"].as_flattened())?;
        out.write_all(&text)?;
        if self.buffer_bytes > 0 {
            out.write_all([word(self.buffer_bytes as u32), *b"BIN\0"].as_flattened())?;
        }
        let mut block = Vec::new();
        for piece in &self.pieces {
            out.write_all(match piece {
                Piece::Held(bytes) => bytes,
                Piece::Spooled(range) => {
                    block.resize(piece.len() as usize, 0);
                    self.spool.seek(SeekFrom::Start(range.start))?;
                    self.spool.read_exact(&mut block)?;
                    &block
                }
            })?;
        }
        Ok(())
    }
}

/// Appends to an array, which is made if it is not there, and gives the index.
pub fn append(array: &mut Value, member: Value) -> usize {
    if !array.is_array() {
        *array = json!([]);
    }
    array.as_array_mut().map_or(0, |members| {
        members.push(member);
        members.len() - 1
    })
}
