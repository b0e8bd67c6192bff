//! Text and JSON as people's editors save them.

use std::borrow::Cow;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::{Error, Result, limits};

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark. Bytes that are neither become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
        char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    }
}

/// Parses JSON. An error gives the path to the value, its line and its column.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| match error.path().to_string() {
        path if path == "." || path == "?" => Error::new(error.inner()),
        path => Error::new(error.inner()).at(path),
    })?;
    parser.end().map_err(Error::new)?;
    Ok(value)
}

/// Reads a JSON file that a person may have edited.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = limits::read_file(path, limits::JSON_BYTES)?;
    parse_json(&decode(&bytes)).map_err(|error| error.in_file(path))
}

/// The one of `names` that a mistyped `name` most likely meant.
pub fn nearest<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    names.into_iter().min_by_key(|candidate| strsim::damerau_levenshtein(&name, &candidate.to_lowercase()))
}
