//! Turns the game into a draw list. It only reads the game, and but for an eased vignette the picture is a function
//! of the state and its history, so it rewinds with them.

mod cast;
mod emitters;
mod guides;
mod models;
mod painter;
mod palette;
mod portrait;
mod posing;
#[cfg(test)]
mod tests;

use echoform_assets::write_atomically;
use echoform_render::{Camera, DrawList, Gpu, Pipelines, Preset, Renderer, Stats, Uploader};
pub(crate) use painter::Painter;
pub(crate) use portrait::portrait;

use crate::app::App;
use crate::bench::Interlude;
use crate::home::Home;
use crate::settings::Settings;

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

/// What a front end shows: the game, or for a while the benchmark that the menu asked for.
pub(crate) struct Scene {
    painter: Painter,
    benchmark: Option<Interlude>,
}

impl Scene {
    /// Blocks until what the app has now is ready to draw. Whatever it takes up later loads on other threads.
    pub fn new(uploader: &Uploader, app: &App) -> anyhow::Result<Scene> {
        Ok(Scene { painter: Painter::new(uploader, app)?, benchmark: None })
    }

    /// Replaces the list's world with this frame's. Add pointers to it afterwards.
    pub fn build(
        &mut self,
        app: &mut App,
        shot: &Shot,
        renderer: &mut Renderer,
        list: &mut DrawList,
    ) -> anyhow::Result<()> {
        let preset = preset(renderer.gpu(), &app.settings);
        renderer.set_quality(preset)?;
        if std::mem::take(&mut app.requests.benchmark) && self.benchmark.is_none() {
            self.benchmark = Some(Interlude::start(app, renderer, preset, shot)?);
        }
        match self.benchmark.as_mut().map(|benchmark| benchmark.build(app, shot, renderer, list)) {
            Some(Ok(true)) => return Ok(()),
            Some(Err(error)) => {
                self.benchmark = None;
                app.notices.problem(format_args!("The benchmark could not run: {error:#}"));
            }
            Some(Ok(false)) | None => {}
        }
        if let Some(problem) = self.painter.follow(app, renderer) {
            app.notices.problem(problem);
        }
        self.painter.paint(app, shot, list);
        Ok(())
    }

    /// Takes the figures of the frame that was just drawn.
    pub fn drawn(&mut self, app: &mut App, stats: &Stats) {
        if self.benchmark.take_if(|benchmark| benchmark.drawn(app, stats)).is_some() {
            self.painter.forget_list();
        }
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

fn preset(gpu: &Gpu, settings: &Settings) -> Preset {
    settings.quality.unwrap_or_else(|| Preset::for_gpu(gpu))
}
