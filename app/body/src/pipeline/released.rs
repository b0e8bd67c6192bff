//! Finds each stage's memory in a state from version 1, which has only a hash of the list that it was laid out for.

use super::registry::Kind;
use crate::Stage;
use crate::memory::{self, Places};
use crate::stages::{Calibrate, RELEASED_BYTES};

/// A stage's name, and its memory's version and size.
type Listed = (&'static str, u32, usize);

/// The places in a state with this hash, if it was made with the default list or with `kinds`.
pub(super) fn places(layout: u32, kinds: impl Iterator<Item = Kind> + Clone) -> Places {
    let default = RELEASED_BYTES.into_iter().map(|(name, bytes)| (name, 0, bytes));
    let own = kinds.map(|kind| {
        let built_in = default.clone().find(|&(name, ..)| kind.is_built_in && name == kind.name);
        built_in.unwrap_or((kind.name, kind.memory_version, kind.memory_bytes))
    });
    matching(layout, default.clone()).or_else(|| matching(layout, own)).unwrap_or_default()
}

fn matching(layout: u32, list: impl Iterator<Item = Listed> + Clone) -> Option<Places> {
    let list = list.scan(0, |end, (name, version, bytes)| {
        *end += bytes;
        Some((name, version, *end - bytes..*end))
    });
    let words =
        list.clone().flat_map(|(name, version, at)| name.bytes().map(u32::from).chain([at.end as u32 ^ version << 16]));
    let keyed = list.map(|(name, version, at)| match (name, version, at.len()) {
        // Today's calibration begins with that one.
        (Calibrate::NAME, 0, 32) => (Kind::of::<Calibrate>().key(), at),
        (_, _, bytes) => (memory::key(name, version, bytes), at),
    });
    (memory::hash(words) == layout).then(|| memory::places(keyed))
}
