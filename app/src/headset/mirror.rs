//! The desktop window that shows what the headset sees.
//!
//! It has a thread of its own, because Windows holds up a window's thread while its title bar is dragged.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Context, Result};
use echoform_render::{GpuOptions, Renderer, WindowTarget};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::HasDisplayHandle;
use winit::window::{Window, WindowId};

use super::Happening;

pub(super) struct Mirror {
    window: Arc<Window>,
    happenings: Receiver<Happening>,
    closed: Arc<AtomicBool>,
}

struct Handler {
    size: [u32; 2],
    opened: Option<Sender<Result<Arc<Window>>>>,
    happenings: Sender<Happening>,
    closed: Arc<AtomicBool>,
}

impl Mirror {
    pub fn open(size: [u32; 2]) -> Result<Mirror> {
        let ((opened, window), (sender, happenings)) = (channel(), channel());
        let closed = Arc::new(AtomicBool::new(false));
        let mut handler = Handler { size, opened: Some(opened), happenings: sender, closed: closed.clone() };
        std::thread::Builder::new().name("mirror window".into()).spawn(move || {
            let mut events = EventLoop::builder();
            #[cfg(target_os = "linux")]
            winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut events, true);
            #[cfg(windows)]
            winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut events, true);
            if let (Err(error), Some(opened)) = (events.build().and_then(|it| it.run_app(&mut handler)), handler.opened)
            {
                let _ = opened.send(Err(anyhow::anyhow!("{error}")));
            }
        })?;
        // winit panics, on its own thread, where one of X11's libraries is missing.
        let window = window.recv().context("a library that windows need is missing, such as libxkbcommon-x11")??;
        Ok(Mirror { window, happenings, closed })
    }

    /// Set once the window's close button has been pressed.
    pub fn closed(&self) -> &AtomicBool {
        &self.closed
    }
}

impl super::Window for Mirror {
    fn gpu_options(&self) -> GpuOptions {
        GpuOptions { display: self.window.display_handle().ok().map(|display| display.as_raw()), ..Default::default() }
    }

    fn target(&self, renderer: &Renderer) -> echoform_render::Result<WindowTarget> {
        WindowTarget::new(renderer, self.window.clone(), self.window.inner_size().into())
    }

    fn next_happening(&self) -> Option<Happening> {
        self.happenings.try_recv().ok()
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(opened) = self.opened.take() else { return };
        let size = LogicalSize::<u32>::from(self.size);
        let window = events.create_window(Window::default_attributes().with_title("Echoform").with_inner_size(size));
        // A send fails only once the run is over.
        let _ = opened.send(window.map(Arc::new).map_err(|error| anyhow::anyhow!("{error}")));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let happening = match event {
            WindowEvent::CloseRequested => return self.closed.store(true, Ordering::Relaxed),
            WindowEvent::Resized(size) => Happening::Resized(size.into()),
            WindowEvent::DroppedFile(path) => Happening::Dropped(path),
            _ => return,
        };
        let _ = self.happenings.send(happening);
    }
}
