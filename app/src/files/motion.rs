//! Reads any motion file as a take.

use std::path::Path;

use echoform_assets::take::{self, Edit};
use echoform_assets::{Error, Result, Take, read_motion};
use echoform_body::{Pipeline, stream};

use super::home::extension;

/// Reads any motion file, a pose stream included, as it is to be played: a take's edit is applied.
///
/// `clip` picks one of a glTF's animations. Damage that could be worked round is logged.
pub fn load_motion(path: &Path, clip: Option<&str>) -> Result<Take> {
    let (take, warnings) = read_any(path, clip)?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(if take.edit == Edit::default() { take } else { take.edited() })
}

/// Reads any motion file with its edit unapplied, and says what was lost to damage.
pub(crate) fn read_any(path: &Path, clip: Option<&str>) -> Result<(Take, Vec<String>)> {
    read_solved(path, clip, None, &Pipeline::default())
}

/// The same, with the stages that solve a pose stream. That has no even rate of its own, so it is solved straight to
/// `stream_fps`, if that is given.
pub(crate) fn read_solved(
    path: &Path,
    clip: Option<&str>,
    stream_fps: Option<f64>,
    pipeline: &Pipeline,
) -> Result<(Take, Vec<String>)> {
    let is_take = extension(path) == "take";
    if clip.is_some() && (is_take || extension(path) == "jsonl") {
        return Err(Error::new("it holds one motion, so there is no clip to pick").in_file(path));
    }
    if is_take {
        return take::read(path);
    }
    if extension(path) == "jsonl" {
        let mut reader = stream::Reader::open(path)?;
        let take = stream::solve(&mut reader, pipeline, stream_fps)?;
        return Ok((take, reader.warnings().to_vec()));
    }
    Ok((read_motion(path, clip)?, Vec::new()))
}
