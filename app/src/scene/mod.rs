//! Turns the game into a draw list. It only reads the game, and but for hair and an eased vignette the picture is a function
//! of the state and its history, so it rewinds with them.

mod audience;
mod canvas;
mod cast;
mod emitters;
mod guides;
mod models;
mod painter;
mod palette;
pub(crate) mod picture;
mod portrait;
mod posing;
mod scenery;
mod troupe;

pub(crate) use audience::Audience;
pub use canvas::Canvas;
pub(crate) use canvas::{Artwork, LoadedArtwork};
use echoform_assets::write_atomically;
use echoform_render::{Camera, Gpu, Pipelines, Preset, Renderer};
pub(crate) use painter::Painter;
pub(crate) use portrait::portrait;

use crate::files::home::Home;
use crate::files::settings::Settings;

const PIPELINES_FILE: &str = "pipelines.bin";

/// Where a frame is seen from, and by whom.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shot {
    /// Left and right, in the world.
    pub eyes: [Camera; 2],
    /// Whether those are the player's own eyes.
    pub first_person: bool,
    /// Whether the view narrows for comfort while the player moves.
    pub headset: bool,
    /// Leaves out the player's body and what it holds, as while the runtime shows hands of its own.
    pub hide_body: bool,
}

impl Shot {
    /// Through one camera, on a screen.
    pub fn new(camera: Camera, first_person: bool) -> Shot {
        Shot { eyes: [camera; 2], first_person, headset: false, hide_body: false }
    }
}

/// A renderer with the quality that the settings ask for, and the pipelines of the last run.
pub(crate) fn renderer(gpu: &Gpu, home: &Home, settings: &Settings) -> anyhow::Result<Renderer> {
    let saved = echoform_assets::limits::read_file(&home.root().join(PIPELINES_FILE), 64 << 20).unwrap_or_default();
    Ok(Renderer::with_pipeline_cache(gpu, preset(gpu, settings), &saved)?)
}

/// Builds the pipelines, so that none is built in the middle of play, and keeps them for the next run. This is slow.
pub(crate) fn prepare_pipelines(gpu: &Gpu, pipelines: &Pipelines, home: &Home) -> anyhow::Result<()> {
    // A software driver compiles at the first draw whatever is done here, so it would only start later.
    if !gpu.is_software() {
        pipelines.build()?;
    }
    let write = || {
        std::fs::create_dir_all(home.root())?;
        anyhow::Ok(write_atomically(&home.root().join(PIPELINES_FILE), &pipelines.cache()?)?)
    };
    // Without the file it only starts more slowly.
    write().unwrap_or_else(|error| tracing::debug!("the pipeline cache was not kept: {error}"));
    Ok(())
}

pub(crate) fn preset(gpu: &Gpu, settings: &Settings) -> Preset {
    settings.quality.unwrap_or_else(|| Preset::for_gpu(gpu))
}
