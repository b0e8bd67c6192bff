//! Gathers what a game adds to Echoform.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use echoform_assets::{Model, Result};
use echoform_body::Stage;
use echoform_sim::{Component, Play};

use crate::menu::{Furniture, GamePage, Hud, Page};
use crate::scene::{Artwork, Canvas};
use crate::session::{OwnCommand, Plugs, Sink, Source, View};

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
    pub(crate) keys: Vec<OwnKey>,
}

/// A letter that sends one of a game's own commands.
#[derive(Clone)]
pub(crate) struct OwnKey {
    /// In upper case.
    pub label: String,
    pub name: &'static str,
    pub command: OwnCommand,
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

    /// Registers a component of things that come and go, which then rewinds, saves and hashes.
    pub fn component<T: Component>(mut self) -> Builder {
        self.plugs.extensions = self.plugs.extensions.component::<T>();
        self
    }

    /// Registers a value that the game has one of, such as a score. It starts as its default.
    pub fn singleton<T: Component + Default>(mut self) -> Builder {
        self.plugs.extensions = self.plugs.extensions.singleton::<T>();
        self
    }

    /// Adds a system, as [`Extensions::system`](echoform_sim::Extensions::system) does.
    pub fn system(mut self, system: impl Fn(&mut Play<'_>) + Send + Sync + 'static) -> Builder {
        self.plugs.extensions = self.plugs.extensions.system(system);
        self
    }

    /// Names a command, so that a script or a key can send it. Systems find it by its type, in [`Play::commands`].
    pub fn command(mut self, name: &'static str, command: impl Any + Clone + Send + Sync) -> Builder {
        self.plugs.commands.0.insert(name, OwnCommand::new(command));
        self
    }

    /// Has a letter of the keyboard send a command in the window, unless Echoform uses that key itself.
    ///
    /// # Panics
    /// If [`Builder::command`] has not been given that name yet.
    pub fn key(mut self, letter: char, command: &'static str) -> Builder {
        let sent = self.plugs.commands.get(command).unwrap_or_else(|error| panic!("{error}")).clone();
        self.keys.push(OwnKey { label: letter.to_uppercase().collect(), name: command, command: sent });
        self
    }

    /// Adds a source of tracking. `open` is given the data folder as a run starts, and its error ends that run.
    pub fn source<S: Source + 'static>(mut self, open: impl Fn(&Path) -> Result<S> + Send + Sync + 'static) -> Builder {
        self.plugs.sources.push(Arc::new(move |data_folder| Ok(Box::new(open(data_folder)?))));
        self
    }

    /// Adds an output. `open` is given the data folder as a run starts, and its error ends that run.
    pub fn sink<S: Sink + 'static>(mut self, open: impl Fn(&Path) -> Result<S> + Send + Sync + 'static) -> Builder {
        self.plugs.sinks.push(Arc::new(move |data_folder| Ok(Box::new(open(data_folder)?))));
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

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, channel};

    use echoform_body::Tracking;
    use echoform_sim::{Action, Command, EventKind};

    use super::*;
    use crate::options::Options;
    use crate::session::Session;

    /// Moves the head to one side, and jumps once.
    struct Sidestep(Option<Command>);

    impl Source for Sidestep {
        fn track(&mut self, tracking: &mut Tracking) {
            tracking.head.iter_mut().for_each(|head| head.position.x = 0.25);
        }

        fn next_command(&mut self) -> Option<Command> {
            self.0.take()
        }
    }

    /// Tells of each step where the eyes are and whether there was a jump.
    struct Witness(Sender<(f32, bool)>);

    impl Sink for Witness {
        fn step(&mut self, view: View<'_>) -> Result<()> {
            let jumps = view.game.events().iter().any(|event| event.kind == EventKind::Jump);
            self.0.send((view.game.state().player().body().eyes().position.x, jumps)).unwrap();
            Ok(())
        }

        fn finish(&mut self) -> Result<()> {
            Err(echoform_assets::Error::new("the witness could not close"))
        }
    }

    #[test]
    fn a_source_moves_the_body_and_a_sink_sees_each_step_and_can_fail_the_run() {
        let (home, (out, seen)) = (tempfile::tempdir().unwrap(), channel());
        let builder = Builder::new()
            .source(|_| Ok(Sidestep(Some(Command::Press(Action::Jump)))))
            .sink(move |_| Ok(Witness(out.clone())));
        let options = Options { headless: true, home: Some(home.path().to_owned()), ..Options::default() };
        let mut session = Session::new(&options, &builder.plugs).unwrap();
        (0..30).for_each(|_| session.frame_of_one_step(&Tracking::standing(session.clock_s())));
        assert_eq!(session.finish().unwrap_err().to_string(), "the witness could not close");
        let seen: Vec<_> = seen.try_iter().collect();
        assert_eq!(seen.len(), 30);
        assert!((seen[29].0 - 0.25).abs() < 0.01, "{seen:?}");
        assert!(seen.iter().any(|&(_, jumps)| jumps));
    }
}
