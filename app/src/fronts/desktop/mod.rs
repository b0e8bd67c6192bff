//! The desktop simulator: a window, with the keyboard and mouse standing in for a headset.

mod input;
mod keys;
mod overlay;
mod performer;
mod pointer;
mod simulator;
mod view;

use anyhow::Context;
use view::Desktop;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::{display, screenshot};
use crate::builder::Builder;
use crate::options::Options;
use crate::session::Session;

/// A connection to the display, which there may be none of.
pub(crate) struct Display(EventLoop<()>);

impl Display {
    pub fn open() -> anyhow::Result<Display> {
        display::check_libraries()?;
        // winit's own message is mostly the place in its source that gave up.
        let events = EventLoop::new().inspect_err(|error| tracing::debug!("{error}"));
        Ok(Display(events.ok().context("there is no display")?))
    }
}

pub(crate) fn play(
    Display(events): Display,
    mut session: Session,
    options: &Options,
    builder: &Builder,
) -> anyhow::Result<()> {
    session.front.tracking_status = "The simulator's head and hands".into();
    let mut run = Run { session, options, builder, desktop: None, outcome: Ok(()) };
    events.set_control_flow(ControlFlow::Poll);
    let ended = display::outlive(|| events.run_app(&mut run)).context("the window's event loop failed");
    let finished = run.session.finish();
    run.outcome.and(ended).and(finished.map_err(Into::into))?;
    screenshot::write(&mut run.session, options, builder)
}

struct Run<'a> {
    session: Session,
    options: &'a Options,
    builder: &'a Builder,
    desktop: Option<Desktop>,
    outcome: anyhow::Result<()>,
}

impl ApplicationHandler for Run<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.desktop.is_none() {
            self.outcome = Desktop::open(events, self.session.view(), self.options, self.builder)
                .map(|desktop| self.desktop = Some(desktop));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(desktop) = &mut self.desktop {
            desktop.handle(&event, &mut self.session);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(desktop), DeviceEvent::MouseMotion { delta: (right, down) }) = (&mut self.desktop, event) {
            desktop.handle_motion(glam::vec2(right as f32, down as f32) * self.session.settings.mouse_sensitivity);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let Some(desktop) = self.desktop.as_mut().filter(|_| self.outcome.is_ok()) {
            self.outcome =
                desktop.frame(&mut self.session).context("drawing has failed; any recording was closed first");
        }
        if self.outcome.is_err() || self.session.is_over() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The files come first, because a driver that has just failed may hang while it is shut down.
        let finished = self.session.finish();
        if self.outcome.is_ok() {
            self.outcome = finished.map_err(Into::into);
        }
        self.desktop = None;
    }
}
