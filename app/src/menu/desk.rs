//! What a page works with, and how it answers.

use echoform_assets::Result;
use echoform_sim::{Action, Command};

use super::library::Library;
use super::worker::{Pending, Worker};
use crate::files::settings::Settings;
use crate::scene::picture::Orders;
use crate::session::{Lane, Request, View};

/// What the menu is drawn on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Surface {
    /// Over the game, in the middle of a window.
    Window,
    /// Filling a panel that hangs in the world.
    Panel,
}

/// Where a page wants to go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Stay,
    /// Out of the editor.
    Back,
    /// Out of the menu.
    Close,
    /// Out of the menu, with time running.
    Play,
}

pub struct Desk<'a> {
    pub view: View<'a>,
    /// A copy to change, which is asked for if it ends up different.
    pub settings: Settings,
    pub requests: Vec<Request>,
    pub library: &'a mut Library,
    pub painter: &'a mut Worker,
    pub orders: &'a mut Orders,
    pub surface: Surface,
}

impl Desk<'_> {
    pub fn ask(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub fn command(&mut self, command: Command) {
        self.ask(Request::Command(command));
    }

    pub fn tap(&mut self, action: Action) {
        self.command(Command::Press(action));
        self.command(Command::Release(action));
    }

    /// Has the session do work on files, and then whatever that asks for.
    pub fn work(&mut self, lane: Lane, work: impl FnOnce() -> Result<Request> + Send + 'static) {
        self.ask(Request::Work(lane, Box::new(|| work().map(Some))));
    }

    /// The same for work whose result the page wants. An error becomes a notice, and the result is then `None`.
    pub fn in_turn<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Pending<Option<T>> {
        let (answer, pending) = Pending::channel();
        let work = move || {
            let outcome = work();
            let error = outcome.as_ref().err().cloned();
            // The page may have been left by now, which is fine.
            let _ = answer.send(outcome.ok());
            error.map_or(Ok(None), Err)
        };
        self.ask(Request::Work(Lane::Quick, Box::new(work)));
        pending
    }
}
