//! A window's title, which tells of a recording even while an audience's picture has no HUD.

use std::cell::Cell;

use echoform_sim::Recording;
use winit::window::Window;

pub(super) const PLAIN: &str = "Echoform";

/// What a window that was opened as [`PLAIN`] is called now.
pub(super) struct Title(Cell<&'static str>);

impl Default for Title {
    fn default() -> Title {
        Title(Cell::new(PLAIN))
    }
}

impl Title {
    /// It has no timer, because setting a title allocates and may wait for the display.
    pub fn follow(&self, window: &Window, recording: Recording) {
        let title = match recording {
            Recording::Countdown { .. } => "Echoform - get ready",
            Recording::On { .. } => "Echoform - recording",
            _ => PLAIN,
        };
        if self.0.replace(title) != title {
            window.set_title(title);
        }
    }
}
