//! A path as text, for saves and settings. One that is not Unicode is spelt out after a NUL, which no path holds.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn encode(path: &Path) -> String {
    path.to_str().map_or_else(|| format!("\0{}", serde_json::json!(path.as_os_str())), str::to_owned)
}

pub(crate) fn decode(text: &str) -> PathBuf {
    let spelt = text.strip_prefix('\0').and_then(|json| serde_json::from_str::<OsString>(json).ok());
    spelt.map_or_else(|| text.into(), PathBuf::from)
}

/// For `#[serde(with)]`.
pub(crate) fn serialize<S: Serializer>(path: &Option<PathBuf>, out: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(encode).serialize(out)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(text: D) -> Result<Option<PathBuf>, D::Error> {
    Ok(Option::<String>::deserialize(text)?.as_deref().map(decode))
}
