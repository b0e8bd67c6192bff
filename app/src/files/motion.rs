//! Reads any motion file as a take.

use std::path::Path;
use std::sync::Arc;

use echoform_assets::take::{self, Edit, Frames, Packed, Packer};
use echoform_assets::{Error, Proportions, Result, Take, read_motion_with_warnings};
use echoform_body::{Pipeline, polish, stream};

use super::home::extension;

/// A pose stream is solved in the game's steps.
const STREAM_FPS: f64 = 120.0;

/// A motion file with its edit unapplied. A take or a pose stream stays compressed.
#[derive(Clone)]
pub(crate) struct Recording {
    pub frames: Arc<dyn Frames + Send>,
    pub edit: Edit,
    /// The file's own rate, which for a pose stream is not that of `frames`.
    pub fps: f64,
}

impl From<Packed> for Recording {
    fn from(take: Packed) -> Recording {
        Recording { edit: take.edit.clone(), fps: take.fps(), frames: Arc::new(take) }
    }
}

/// Reads any motion file, a pose stream included, as it is to be played: a take's edit is applied.
///
/// `clip` picks one of a glTF's animations. Damage that could be worked round is logged.
pub fn load_motion(path: &Path, clip: Option<&str>) -> Result<Take> {
    let (take, warnings) = read_any(path, clip)?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(if take.edit == Edit::default() && take.seen.is_empty() { take } else { polish::played(&take) })
}

/// Reads any motion file into memory with its edit unapplied, and says what was lost to damage.
pub(crate) fn read_any(path: &Path, clip: Option<&str>) -> Result<(Take, Vec<String>)> {
    match kind(path, clip)? {
        Kind::Take => take::read(path),
        Kind::Stream => {
            let mut reader = stream::Reader::open(path)?;
            let take = stream::solve(&mut reader, &Pipeline::default(), None)?;
            Ok((take, reader.warnings().to_vec()))
        }
        Kind::Other => read_motion_with_warnings(path, clip),
    }
}

/// As [`read_any`] in a tenth of the memory, with the stages that solve a pose stream.
pub(crate) fn read_recording(path: &Path, clip: Option<&str>, pipeline: &Pipeline) -> Result<(Recording, Vec<String>)> {
    match kind(path, clip)? {
        Kind::Take => Packed::read(path).map(|(take, warnings)| (take.into(), warnings)),
        Kind::Stream => {
            let (mut reader, mut packer) =
                (stream::Reader::open(path)?, Packer::new(STREAM_FPS, &Proportions::default())?);
            let (proportions, fps) =
                stream::solve_each(&mut reader, pipeline, &mut |frame, face| packer.push(frame, face, None))?;
            let take = packer.finish(&proportions).map_err(|error| error.in_file(path))?;
            Ok((Recording { fps, ..take.into() }, reader.warnings().to_vec()))
        }
        Kind::Other => {
            let (take, warnings) = read_motion_with_warnings(path, clip)?;
            Ok((Recording { edit: take.edit.clone(), fps: take.fps, frames: Arc::new(take) }, warnings))
        }
    }
}

enum Kind {
    Take,
    Stream,
    Other,
}

fn kind(path: &Path, clip: Option<&str>) -> Result<Kind> {
    match &*extension(path) {
        "take" | "jsonl" if clip.is_some() => {
            Err(Error::new("it holds one motion, so there is no clip to pick").in_file(path))
        }
        "take" => Ok(Kind::Take),
        "jsonl" => Ok(Kind::Stream),
        _ => Ok(Kind::Other),
    }
}
