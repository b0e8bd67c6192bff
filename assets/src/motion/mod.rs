//! Reads any motion file as a take.

mod bvh;
mod calibrate;
mod capture;
mod clip;
mod dropped;
mod follow;

use std::path::Path;

use crate::gltf::Textures;
use crate::humanoid::overrides;
use crate::{Avatar, Error, Model, Result, Take, limits, read, take, text};
use bvh::Bvh;
pub use capture::Capture;

/// Reads a take, BVH, VRMA, FBX or glTF, known by its content, with the `NAME.bones.json` beside it if there is one.
///
/// `clip` picks one of a model's animations by name or number; the default is the first. A take's edit is not applied.
pub fn read_motion(path: &Path, clip: Option<&str>) -> Result<Take> {
    Ok(read_motion_with_warnings(path, clip)?.0)
}

/// [`read_motion`], with what was doubtful, worked round or left out. Each warning names the file.
pub fn read_motion_with_warnings(path: &Path, clip: Option<&str>) -> Result<(Take, Vec<String>)> {
    let bytes = limits::read_file(path, limits::FILE_BYTES)?;
    let (take, warnings) = parse(&bytes, Some(path), clip).map_err(|error| error.in_file(path))?;
    Ok((take, warnings.into_iter().map(|warning| Error::new(warning).in_file(path).to_string()).collect()))
}

/// Reads a take, BVH, VRMA, FBX or glTF that has no side files.
pub fn parse_motion(bytes: &[u8], clip: Option<&str>) -> Result<Take> {
    Ok(parse(bytes, None, clip)?.0)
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

fn animation(model: Model, path: Option<&Path>, name: Option<&str>) -> Result<(Take, Vec<String>)> {
    clip::pick(&model, name)?;
    let avatar = match path {
        Some(path) => Avatar::from_model_at(path, model)?,
        None => Avatar::from_model("", model)?,
    };
    let clip = clip::pick(&avatar.model, name)?;
    let take = avatar.clip_at_own_rate(clip)?;
    let mut warnings = avatar.model.warnings.clone();
    if name.is_none() && avatar.model.clips.len() > 1 {
        let others: Vec<&str> = avatar.model.clips[1..].iter().map(|clip| clip.name.as_str()).collect();
        let (first, others) = (dropped::some_of(&[&clip.name]), dropped::some_of(&others));
        warnings.push(format!("only its first animation, {first}, is read; --clip picks another: {others}"));
    }
    warnings.extend(dropped::from_clip(&avatar, clip));
    Ok((take, warnings))
}

fn parse(bytes: &[u8], path: Option<&Path>, clip: Option<&str>) -> Result<(Take, Vec<String>)> {
    let is_named =
        |extension: &str| path.and_then(Path::extension).is_some_and(|own| own.eq_ignore_ascii_case(extension));
    if read::is_model(bytes) {
        return animation(read::model(bytes, path, Textures::Skip)?, path, clip);
    }
    if let Some(name) = clip {
        return Err(Error::new(format!("it has no animation {name:?}: only a glTF or an FBX holds more than one")));
    }
    let start = text::decode(&bytes[..bytes.len().min(4096)]).to_ascii_uppercase();
    if bytes.is_empty() {
        Err(Error::new("the file is empty"))
    } else if bytes.starts_with(&take::MAGIC[..]) || (is_named("take") && !start.contains("HIERARCHY")) {
        take::decode(bytes)
    } else if is_named("bvh") || start.contains("HIERARCHY") {
        capture(bytes, path).map(|capture| (capture.take, capture.warnings))
    } else {
        Err(Error::new("this is not a take, BVH, VRMA, FBX or glTF file"))
    }
}
