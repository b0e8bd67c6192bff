//! Where a glTF's bytes are: GLB chunks, `data:` URIs, and side files in its own folder.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::{Error, Result, limits};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A file's JSON, and its binary chunk if it is a GLB.
pub fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if bytes.starts_with(b"glTF") {
        split_glb(bytes)
    } else if super::recognises(bytes) {
        Ok((bytes, None))
    } else {
        Err(Error::new(match bytes {
            [] => "the file is empty",
            _ if bytes.starts_with(b"PK\x03\x04") => "this is a zip archive; unpack it and open the model inside",
            _ if bytes.starts_with(b"version https://git-lfs") => "this is a Git LFS pointer; run `git lfs pull`",
            _ => "this is not a glTF, GLB, VRM or FBX file",
        }))
    }
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut = |needed: usize| Error::new(format!("the file is cut short: it has {} of {needed} bytes", bytes.len()));
    let word = |at: usize| match bytes.get(at..).and_then(|rest| rest.first_chunk()) {
        Some(&word) => Ok(u32::from_le_bytes(word) as usize),
        None => Err(cut(at + 4)),
    };
    let version = word(4)?;
    if version != 2 {
        return Err(Error::new(format!("this is GLB version {version}; only version 2 is read")).at("byte 4"));
    }
    let chunk = |at: usize| {
        let end = (at + 8).saturating_add(word(at)?);
        let body = bytes.get(at + 8..end).ok_or_else(|| cut(end).at(format!("chunk at byte {at}")))?;
        Ok::<_, Error>((&bytes[at + 4..at + 8], body))
    };
    let (kind, json) = chunk(12)?;
    if kind != b"JSON" {
        return Err(Error::new("the first chunk is not JSON").at("byte 16"));
    }
    let next = 20 + json.len();
    if next >= bytes.len().max(word(8)?) {
        return Ok((json, None));
    }
    let (kind, body) = chunk(next)?;
    Ok((json, (kind == b"BIN\0").then_some(body)))
}

/// Why a URI gave no bytes.
pub enum Unread {
    /// The file is not there, or cannot be read.
    Missing(Error),
    /// The URI asks for something that is never allowed.
    Refused(Error),
}

/// Part of the model's own file, or something that it names.
pub enum Bytes<'a> {
    Own(&'a [u8]),
    Named(Rc<Vec<u8>>),
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Own(bytes) => bytes,
            Bytes::Named(bytes) => bytes,
        }
    }
}

/// The folder from which a glTF may read.
pub struct SideFiles {
    folder: Option<PathBuf>,
    /// Each is read and counted once, however often it is named.
    files: RefCell<HashMap<PathBuf, Rc<Vec<u8>>>>,
    bytes_read: Cell<u64>,
}

impl SideFiles {
    pub fn beside(path: Option<&Path>) -> SideFiles {
        let folder = path.and_then(Path::parent).and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
        SideFiles { folder, files: RefCell::default(), bytes_read: Cell::new(0) }
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.get()
    }

    pub fn read(&self, uri: &str) -> Result<Bytes<'static>, Unread> {
        if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            let refused = |cause: String| Unread::Refused(Error::new(format!("a data: URI is damaged: {cause}")));
            let (_, base64) = uri.split_once(";base64,").ok_or_else(|| refused("it is not base64".into()))?;
            return Ok(Bytes::Named(Rc::new(BASE64.decode(base64).map_err(|error| refused(error.to_string()))?)));
        }
        let path = self.locate(uri)?;
        if let Some(file) = self.files.borrow().get(&path) {
            return Ok(Bytes::Named(file.clone()));
        }
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        self.bytes_read.set(self.bytes_read().saturating_add(size));
        if self.bytes_read() > limits::FILE_BYTES {
            let cause = format!("the side files are over the limit of {} MB", limits::FILE_BYTES >> 20);
            return Err(Unread::Refused(Error::new(cause)));
        }
        let file = limits::read_file(&path, limits::FILE_BYTES).map_err(|error| Unread::Missing(Error::new(error)))?;
        Ok(Bytes::Named(self.files.borrow_mut().entry(path).or_insert(Rc::new(file)).clone()))
    }

    fn locate(&self, uri: &str) -> Result<PathBuf, Unread> {
        let outside = || Unread::Refused(Error::new(format!("{uri:?} is outside the model's folder, so is not read")));
        let missing = |cause: &str| Unread::Missing(Error::new(format!("{uri:?} {cause}")));
        // The text is judged before the disk is touched: on Windows, even looking at `\\host\x` uses the network.
        let relative = percent_decode(uri).replace('\\', "/");
        if relative.starts_with('/') || relative.contains(':') || relative.split('/').any(|part| part == "..") {
            return Err(outside());
        }
        let folder = self.folder.as_ref().ok_or_else(|| missing("is a side file, but the model has no folder"))?;
        let path = (folder.join(&relative).canonicalize().ok())
            .or_else(|| find_in_any_case(folder, &relative)?.canonicalize().ok())
            .ok_or_else(|| missing("is not in the model's folder; copy it along with the model"))?;
        // A link inside the folder may lead out of it.
        if path.starts_with(folder) { Ok(path) } else { Err(outside()) }
    }
}

/// Models made on Windows often name `Skin.PNG` and ship `skin.png`.
fn find_in_any_case(folder: &Path, relative: &str) -> Option<PathBuf> {
    relative.split('/').filter(|&part| part != ".").try_fold(folder.to_owned(), |path, part| {
        let mut entries = path.read_dir().ok()?.flatten();
        entries.find(|entry| entry.file_name().eq_ignore_ascii_case(part)).map(|entry| entry.path())
    })
}

fn percent_decode(uri: &str) -> String {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let (mut rest, mut bytes) = (uri.as_bytes(), Vec::new());
    while let [first, after @ ..] = rest {
        if let [b'%', high, low, after @ ..] = rest
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            bytes.push((high * 16 + low) as u8);
            rest = after;
        } else {
            bytes.push(*first);
            rest = after;
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
