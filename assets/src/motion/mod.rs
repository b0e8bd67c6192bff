//! Reads any motion file as a take.

use std::path::Path;

use crate::{Avatar, Error, RawClip, Result, Take};

/// Reads a take, BVH, VRMA or animated glTF. `clip` picks one of a glTF's animations; the default is the first.
pub fn read_motion(path: &Path, _clip: Option<&str>) -> Result<Take> {
    Err(Error::new("motion is not read yet").in_file(path))
}

/// Reads a take, BVH, VRMA or animated glTF that has no side files.
pub fn parse_motion(_bytes: &[u8], _clip: Option<&str>) -> Result<Take> {
    Err(Error::new("motion is not read yet"))
}

/// Reads a BVH file.
pub fn parse_bvh(_bytes: &[u8]) -> Result<Take> {
    Err(Error::new("BVH is not read yet"))
}

impl Avatar {
    /// One of this avatar's clips, as if a performer of its proportions had been recorded.
    pub fn clip_as_take(&self, _clip: &RawClip, fps: f64) -> Take {
        Take { fps, ..Take::default() }
    }
}
