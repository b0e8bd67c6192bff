//! Sends each of the window's events to the menu, the simulator or the session.

use echoform_sim::Command;
use glam::{Vec2, vec2};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::PhysicalKey;

use super::keys::{Binding, Hold, binding};
use super::view::Desktop;
use crate::menu;
use crate::session::{QUICK_SLOT, Request, Session};

/// How far a touchpad scrolls for one notch of a wheel.
const NOTCH_PX: f32 = 40.0;

impl Desktop {
    pub fn handle(&mut self, event: &WindowEvent, session: &mut Session) {
        let is_menu_open = self.menu.is_open();
        // Input would pile up in egui while it is not being run.
        if is_menu_open || matches!(event, WindowEvent::ScaleFactorChanged { .. } | WindowEvent::Focused(_)) {
            let _ = self.egui.on_window_event(&self.window, event);
        }
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => session.front.quit = true,
            WindowEvent::Resized(size) => self.resize(*size),
            WindowEvent::DroppedFile(path) => session.open(path.clone()),
            WindowEvent::Focused(false) => {
                self.pointer.is_claimed = false;
                self.simulator.let_go(&mut session.game);
            }
            WindowEvent::KeyboardInput {
                event: key @ KeyEvent { physical_key: PhysicalKey::Code(code), state, repeat: false, .. },
                is_synthetic: false,
                ..
            } => match binding(*code) {
                Some(binding) => self.key(binding, state.is_pressed(), session),
                None if state.is_pressed() && !is_menu_open => {
                    let letter = key.logical_key.to_text().unwrap_or_default();
                    let own = self.overlay.own_keys.iter().filter(|own| own.label == letter.to_uppercase());
                    own.for_each(|own| own.command.send(&mut session.game));
                }
                None => {}
            },
            WindowEvent::CursorMoved { position, .. } => {
                // With the menu open, the crosshair rests in the middle, where it does not turn the camera.
                let place = vec2(position.x as f32, position.y as f32) / self.size_px;
                self.simulator.point_at(if is_menu_open { Vec2::splat(0.5) } else { place });
            }
            WindowEvent::CursorLeft { .. } => self.simulator.point_at(Vec2::splat(0.5)),
            WindowEvent::MouseInput { state, button, .. } if !is_menu_open => {
                self.click(*button, state.is_pressed(), session)
            }
            WindowEvent::MouseWheel { delta, .. } if !is_menu_open => self.simulator.scroll(match *delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(by_px) => by_px.y as f32 / NOTCH_PX,
            }),
            _ => {}
        }
        self.pointer.follow(&self.window, self.simulator.mode(), self.menu.is_open());
    }

    pub fn handle_motion(&mut self, by_px: Vec2) {
        if self.pointer.is_held() {
            self.simulator.move_mouse(by_px);
        }
    }

    fn click(&mut self, button: MouseButton, down: bool, session: &mut Session) {
        // The click that takes the mouse does not also throw.
        if !self.pointer.is_claimed {
            self.pointer.is_claimed = down;
            return;
        }
        match button {
            MouseButton::Left => self.simulator.hold(Hold::LeftButton, down, &mut session.game),
            MouseButton::Right => self.simulator.hold(Hold::RightButton, down, &mut session.game),
            MouseButton::Middle => self.simulator.hold(Hold::Orbit, down, &mut session.game),
            _ => {}
        }
    }

    fn key(&mut self, binding: Binding, down: bool, session: &mut Session) {
        match binding {
            Binding::Menu if down => {
                self.menu.set_open(!self.menu.is_open());
                self.egui.egui_input_mut().events.push(menu::LET_GO);
                self.simulator.let_go(&mut session.game);
                self.simulator.point_at(Vec2::splat(0.5));
                self.pointer.is_claimed = true;
            }
            _ if self.menu.is_open() => {}
            Binding::Game(action) => self.simulator.button(action, down, &mut session.game),
            Binding::Hold(hold) => self.simulator.hold(hold, down, &mut session.game),
            _ if !down => {}
            Binding::Menu => {}
            Binding::Mode(mode) => {
                self.simulator.set_mode(mode);
                self.pointer.is_claimed = true;
            }
            Binding::Express(emotion) => {
                let held = session.game.state().player().body().emotion();
                session.command(Command::Express(Some(emotion).filter(|_| held != Some(emotion))));
            }
            Binding::SwitchView => self.simulator.switch_view(),
            Binding::Keep => session.obey(Request::Keep),
            Binding::Record => session.obey(Request::ToggleRecording),
            Binding::QuickSave => session.save(QUICK_SLOT),
            Binding::QuickLoad => session.quick_load(),
            Binding::ShowKeys => self.overlay.shows_keys ^= true,
            Binding::ShowFigures => self.overlay.shows_figures ^= true,
        }
    }
}
