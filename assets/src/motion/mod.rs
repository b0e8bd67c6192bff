//! Reads any motion file as a take.

mod bvh;
mod calibrate;
mod capture;
mod clip;
mod follow;

use std::path::Path;

use crate::gltf::{self, Textures};
use crate::humanoid::overrides;
use crate::{Avatar, Error, Result, Take, limits, take, text};
use bvh::Bvh;
pub use capture::Capture;

/// Reads a take, BVH, VRMA or animated glTF, known by its content, with the `NAME.bones.json` beside it if there is one.
///
/// `clip` picks one of a glTF's animations by name or number; the default is the first. A take's edit is not applied.
pub fn read_motion(path: &Path, clip: Option<&str>) -> Result<Take> {
    parse(&limits::read_file(path, limits::FILE_BYTES)?, Some(path), clip).map_err(|error| error.in_file(path))
}

/// Reads a take, BVH, VRMA or animated glTF that has no side files.
pub fn parse_motion(bytes: &[u8], clip: Option<&str>) -> Result<Take> {
    parse(bytes, None, clip)
}

/// Reads a BVH file as [`read_motion`] does, and says what was inferred about it.
pub fn read_bvh(path: &Path) -> Result<Capture> {
    capture(&limits::read_file(path, limits::FILE_BYTES)?, Some(path)).map_err(|error| error.in_file(path))
}

/// Reads the bytes of a BVH file.
pub fn parse_bvh(bytes: &[u8]) -> Result<Take> {
    Ok(capture(bytes, None)?.take)
}

fn capture(bytes: &[u8], path: Option<&Path>) -> Result<Capture> {
    let bvh = Bvh::parse(&text::decode(bytes))?;
    let overrides = path.map(|path| overrides::read(path, &bvh.skeleton)).transpose()?;
    capture::interpret(&bvh, &overrides.unwrap_or_default())
}

fn parse(bytes: &[u8], path: Option<&Path>, clip: Option<&str>) -> Result<Take> {
    let is_named =
        |extension: &str| path.and_then(Path::extension).is_some_and(|own| own.eq_ignore_ascii_case(extension));
    if gltf::recognises(bytes) {
        let model = gltf::parse(bytes, path, Textures::Skip)?;
        clip::pick(&model, clip)?;
        let avatar = match path {
            Some(path) => Avatar::from_model_at(path, model)?,
            None => Avatar::from_model("", model)?,
        };
        return avatar.clip_at_own_rate(clip::pick(&avatar.model, clip)?);
    }
    if let Some(name) = clip {
        return Err(Error::new(format!("it has no animation {name:?}: only a glTF holds more than one")));
    }
    let start = text::decode(&bytes[..bytes.len().min(4096)]).to_ascii_uppercase();
    if bytes.is_empty() {
        Err(Error::new("the file is empty"))
    } else if bytes.starts_with(&take::MAGIC[..]) || (is_named("take") && !start.contains("HIERARCHY")) {
        take::decode(bytes).map(|(take, _)| take)
    } else if is_named("bvh") || start.contains("HIERARCHY") {
        Ok(capture(bytes, path)?.take)
    } else {
        Err(Error::new("this is not a take, BVH, VRMA or glTF file"))
    }
}
