//! Gathers what a game adds to Echoform.

use std::sync::Arc;

use echoform_assets::{Model, Result};
use echoform_body::Stage;

use crate::menu::{Furniture, GamePage, Hud, Page};
use crate::scene::{Artwork, Canvas};
use crate::session::{Plugs, Sink, Source, View};

/// Echoform with a game's additions. The same one runs in a window, in a headset, on a Quest, headless and in `convert`.
///
/// ```no_run
/// use echoform::Builder;
/// use echoform::glam::Vec3;
///
/// fn main() -> std::process::ExitCode {
///     Builder::new()
///         .draw(|_, canvas| canvas.shapes().glow(Vec3::new(0.0, 1.5, -2.0), 0.3, Vec3::ONE))
///         .hud(|view, hud| hud.line(format_args!("{} axes", view.game.state().axes().len())))
///         .main()
/// }
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    pub(crate) plugs: Plugs,
    pub(crate) artwork: Artwork,
    pub(crate) furniture: Furniture,
}

impl Builder {
    /// Echoform with nothing added.
    pub fn new() -> Builder {
        Builder::default()
    }

    /// Adds a processing stage that `stages.json` may name, or replaces the one with its name.
    pub fn stage<S: Stage>(mut self) -> Builder {
        self.plugs.stages = self.plugs.stages.with::<S>();
        self
    }

    /// Adds a source of tracking. `open` is called as a run starts, and its error ends that run.
    pub fn source<S: Source + 'static>(mut self, open: impl Fn() -> Result<S> + Send + Sync + 'static) -> Builder {
        self.plugs.sources.push(Arc::new(move || Ok(Box::new(open()?))));
        self
    }

    /// Adds an output. `open` is called as a run starts, and its error ends that run.
    pub fn sink<S: Sink + 'static>(mut self, open: impl Fn() -> Result<S> + Send + Sync + 'static) -> Builder {
        self.plugs.sinks.push(Arc::new(move || Ok(Box::new(open()?))));
        self
    }

    /// Adds a model for [`Canvas::model`] to place.
    pub fn model(mut self, name: &'static str, model: impl Into<Arc<Model>>) -> Builder {
        self.artwork.models.push((name, model.into()));
        self
    }

    /// Adds a function that draws things in the world, once a frame.
    pub fn draw(mut self, draw: impl Fn(View<'_>, &mut Canvas<'_>) + Send + Sync + 'static) -> Builder {
        self.artwork.drawers.push(Arc::new(draw));
        self
    }

    /// Adds a function that writes on the HUD, once a frame while the menu is closed.
    pub fn hud(mut self, write: impl Fn(View<'_>, &mut Hud) + Send + Sync + 'static) -> Builder {
        self.furniture.huds.push(Arc::new(write));
        self
    }

    /// Adds a page to the menu. `name` is a word for its tab, and `purpose` a line under its title.
    pub fn page(
        mut self,
        name: &'static str,
        purpose: &'static str,
        fill: impl Fn(View<'_>, &mut Page<'_>) + Send + Sync + 'static,
    ) -> Builder {
        self.furniture.pages.push(GamePage { name, purpose, fill: Arc::new(fill) });
        self
    }
}
