//! Makes a new take of two, end to end.

use std::path::{Path, PathBuf};

use echoform_assets::take::{self, Frames, Packed};
use echoform_assets::{Result, builtin, export};
use echoform_body::Pipeline;
use echoform_body::polish::{self, Physique};

use super::document::write;
use crate::files::home::{Home, Shelf, stem};
use crate::files::motion::read_recording;

/// Each is played as it is edited, on the first one's performer. Gives the new file, and what was lost to damage.
pub fn join(home: &Home, first: &Path, second: &Path) -> Result<(PathBuf, Vec<String>)> {
    let (opening, mut warnings) = read_recording(first, None, &Pipeline::default())?;
    let (closing, more_warnings) = read_recording(second, None, &Pipeline::default())?;
    warnings.extend(more_warnings);
    let (fps, go_on) = (opening.fps, &mut |_| Ok(()));
    let before = Packed::of(&*polish::play(&*opening.frames, &opening.edit, fps, None, go_on)?)?;
    let physique = Physique::new(&export::reshaped(&builtin::doll(), &before.proportions));
    let is_another_body = closing.edit.mirror || closing.frames.proportions() != before.proportions();
    let after = polish::play(&*closing.frames, &closing.edit, fps, is_another_body.then_some(&physique), go_on)?;
    let mut joined = take::joined(&[&before, &*after])?;
    joined.edit.polish = opening.edit.polish || closing.edit.polish;
    let name = format!("{} and {}", stem(first), stem(second));
    Ok((home.write_numbered(Shelf::Takes, &name, "take", |path| write(path, &joined))?.0, warnings))
}
