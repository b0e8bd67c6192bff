//! The desktop window that shows what the headset sees.
//!
//! It has a thread of its own, because Windows holds up a window's thread while its title bar is dragged.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Context, Result};
use echoform_render::{GpuOptions, Renderer, WindowTarget};
use echoform_sim::Recording;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle};
use winit::window::{Window, WindowId};

use super::Happening;
use crate::fronts::display;
use crate::fronts::title::{self, Title};

pub(super) struct Mirror {
    window: Arc<Window>,
    title: Title,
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
        display::check_libraries()?;
        let ((opened, window), (sender, happenings)) = (channel(), channel());
        let closed = Arc::new(AtomicBool::new(false));
        let mut handler = Handler { size, opened: Some(opened), happenings: sender, closed: closed.clone() };
        std::thread::Builder::new().name("mirror window".into()).spawn(move || {
            let mut events = EventLoop::builder();
            #[cfg(target_os = "linux")]
            winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut events, true);
            #[cfg(windows)]
            winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut events, true);
            let ended = events.build().and_then(|events| display::outlive(|| events.run_app(&mut handler)));
            if let (Err(error), Some(opened)) = (ended, handler.opened) {
                let _ = opened.send(Err(anyhow::anyhow!("{error}")));
            }
        })?;
        let window = window.recv().context("its thread stopped unexpectedly")??;
        Ok(Mirror { window, title: Title::default(), happenings, closed })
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

    fn size(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    fn target(&self, renderer: &Renderer) -> echoform_render::Result<WindowTarget> {
        WindowTarget::new(renderer, Arc::new(AnyThread(self.window.clone())), self.size())
    }

    fn next_happening(&self) -> Option<Happening> {
        self.happenings.try_recv().ok()
    }

    fn show_recording(&self, recording: Recording) {
        self.title.follow(&self.window, recording);
    }
}

/// On Windows, winit gives a window's handle only to the thread that made it, unless it is asked like this.
struct AnyThread(Arc<Window>);

impl HasDisplayHandle for AnyThread {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.0.display_handle()
    }
}

impl HasWindowHandle for AnyThread {
    #[cfg(windows)]
    #[allow(unsafe_code, reason = "this is where a window is handed to Vulkan")]
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the handle only goes to `vkCreateWin32SurfaceKHR`, which any thread may call.
        unsafe { winit::platform::windows::WindowExtWindows::window_handle_any_thread(&*self.0) }
    }

    #[cfg(not(windows))]
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        self.0.window_handle()
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(opened) = self.opened.take() else { return };
        let size = LogicalSize::<u32>::from(self.size);
        let window = events.create_window(Window::default_attributes().with_title(title::PLAIN).with_inner_size(size));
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
