//! Who has the mouse.

use winit::window::{CursorGrabMode, Window};

use super::keys::Mode;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pointer {
    /// The player has clicked in the window, and has not left it since.
    pub is_claimed: bool,
    grab: Grab,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Grab {
    #[default]
    Free,
    /// Hidden behind the crosshair, and kept inside the window.
    Crosshair,
    /// Hidden and held still, to look about with.
    Look,
}

impl Pointer {
    pub fn is_held(&self) -> bool {
        self.grab != Grab::Free
    }

    /// Holds or frees the mouse, as the mode and the menu need.
    pub fn follow(&mut self, window: &Window, mode: Mode, is_menu_open: bool) {
        let grab = match mode {
            _ if is_menu_open || !self.is_claimed => Grab::Free,
            Mode::Aim => Grab::Crosshair,
            Mode::Look | Mode::PoseHands => Grab::Look,
        };
        if grab != std::mem::replace(&mut self.grab, grab) {
            let modes: &[CursorGrabMode] = match grab {
                Grab::Free => &[CursorGrabMode::None],
                Grab::Crosshair => &[CursorGrabMode::Confined, CursorGrabMode::None],
                // Each platform has only one of these.
                Grab::Look => &[CursorGrabMode::Locked, CursorGrabMode::Confined],
            };
            if !modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok()) {
                tracing::debug!("the mouse could not be held in the window");
            }
            window.set_cursor_visible(grab == Grab::Free);
        }
    }
}
