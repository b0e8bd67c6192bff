//! Finishing a level with what only its own collision queries can tell.

mod spawn;

use echoform_assets::{Model, Result};

use crate::level::Level;

impl Level {
    /// Builds the level that a model describes. Show its [`Level::warnings`] to the author.
    ///
    /// # Errors
    /// If a node's `extras` hold a value that means nothing, or the level is too large.
    pub fn new(model: &Model) -> Result<Level> {
        let mut level = Level::assemble(model)?;
        level.spawn = spawn::find(model, &level);
        Ok(level)
    }
}
