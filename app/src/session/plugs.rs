//! Where a game plugs its own code into a session.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use echoform_assets::{Error, Result};
use echoform_body::{Registry, Tracking};
use echoform_sim::{Command, Extensions, Game};

use super::View;

/// Something that tracks a body, or part of one, besides the headset or the simulator.
///
/// It is called on the frame's thread, so a socket or a device belongs on a thread of its own.
pub trait Source: Send {
    /// Changes or replaces this frame's sample, which is in stage space. Leave its time as it is.
    fn track(&mut self, tracking: &mut Tracking);

    /// The next command for the game, if there is one. It is asked until there is none.
    fn next_command(&mut self) -> Option<Command> {
        None
    }
}

/// Something that is told what the game does: a file, a socket or a device.
///
/// It is called on the frame's thread. An error ends the run, once its files are closed.
pub trait Sink: Send {
    /// After each step of the 120 Hz clock, paused and rewound ones too.
    fn step(&mut self, _view: View<'_>) -> Result<()> {
        Ok(())
    }

    /// After each frame's steps, when the live body is as new as the tracking.
    fn frame(&mut self, _view: View<'_>) -> Result<()> {
        Ok(())
    }

    /// Once, when the run ends.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// One of a game's own commands, of any type, which can be sent any number of times.
#[derive(Clone)]
pub(crate) struct OwnCommand(Arc<dyn Fn(&mut Game) + Send + Sync>);

impl OwnCommand {
    pub fn new(command: impl Any + Clone + Send + Sync) -> OwnCommand {
        OwnCommand(Arc::new(move |game| game.send(command.clone())))
    }

    pub fn send(&self, game: &mut Game) {
        self.0(game);
    }
}

/// A game's own commands, by the names that scripts and keys give.
#[derive(Clone, Default)]
pub(crate) struct OwnCommands(pub BTreeMap<&'static str, OwnCommand>);

impl OwnCommands {
    pub fn get(&self, name: &str) -> Result<&OwnCommand> {
        self.0.get(name).ok_or_else(|| {
            let known: Vec<_> = self.0.keys().collect();
            Error::new(format!("there is no command called `{name}`; this game has {known:?}"))
        })
    }
}

/// Makes one for each session, given its data folder.
type Opener<T> = Arc<dyn Fn(&Path) -> Result<Box<T>> + Send + Sync>;

/// What a game adds to each session.
#[derive(Clone, Default)]
pub(crate) struct Plugs {
    pub stages: Registry,
    pub extensions: Extensions,
    pub commands: OwnCommands,
    pub sources: Vec<Opener<dyn Source>>,
    pub sinks: Vec<Opener<dyn Sink>>,
}
