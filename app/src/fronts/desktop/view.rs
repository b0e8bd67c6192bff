//! The window and its frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use echoform_render::{Camera, DrawList, Gpu, GpuOptions, Renderer, Stats, WindowTarget};
use echoform_sim::{Command, Playback};
use glam::{Vec2, vec4};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::HasDisplayHandle;
use winit::window::Window;

use super::overlay::Overlay;
use super::pointer::Pointer;
use super::simulator::Simulator;
use crate::builder::Builder;
use crate::fronts::screen::Screen;
use crate::fronts::title::{self, Title};
use crate::menu::{self, Menu, Slate, Surface};
use crate::options::{Options, Viewpoint};
use crate::scene::{self, Audience, Shot};
use crate::session::{Session, View};
use crate::sound::Sound;

/// With nothing to draw there is no display to set the pace.
const HIDDEN_FRAME: Duration = Duration::from_millis(15);

pub(super) struct Desktop {
    screen: Screen,
    list: DrawList,
    target: WindowTarget,
    renderer: Renderer,
    pub window: Arc<Window>,
    title: Title,
    /// Kept from the window's events: asking for it waits on the display, and panics once the window has gone.
    pub size_px: Vec2,
    pub egui: egui_winit::State,
    pub menu: Menu,
    pub overlay: Overlay,
    slate: Slate,
    pub simulator: Simulator,
    pub pointer: Pointer,
    sound: Sound,
    audience: Audience,
    /// The one that the player aims through, even while the audience's is shown.
    camera: Camera,
    stats: Stats,
    started: Instant,
    last_frame_s: f64,
}

impl Desktop {
    pub fn open(
        events: &ActiveEventLoop,
        view: View<'_>,
        options: &Options,
        builder: &Builder,
    ) -> anyhow::Result<Desktop> {
        let size: Size = match options.size {
            Some(size_px) => PhysicalSize::<u32>::from(size_px).into(),
            None => LogicalSize::<u32>::from(options.size_px()).into(),
        };
        let attributes = Window::default_attributes().with_title(title::PLAIN).with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        let display = Some(window.display_handle().context("cannot open a window")?.as_raw());
        let gpu = Gpu::new(&GpuOptions { display, ..GpuOptions::default() })?;
        let renderer = scene::renderer(&gpu, view.home, view.settings)?;
        if options.view() == Viewpoint::Stereo {
            tracing::info!("The window shows one eye; --screenshot has both.");
        }
        let mut target = WindowTarget::new(&renderer, window.clone(), window.inner_size().into())?;
        target.prepare(&renderer)?;
        scene::prepare_pipelines(&gpu, &renderer.pipelines(), view.home)?;
        let scale = Some(window.scale_factor() as f32);
        Ok(Desktop {
            screen: Screen::new(renderer.uploader(), view, builder)?,
            list: DrawList::default(),
            target,
            renderer,
            egui: egui_winit::State::new(egui::Context::default(), egui::ViewportId::ROOT, &window, scale, None, None),
            size_px: in_pixels(window.inner_size()),
            window,
            title: Title::default(),
            menu: Menu::new(&builder.furniture),
            overlay: Overlay::new(&builder.keys),
            slate: Slate::new(),
            simulator: Simulator::new(options.view() == Viewpoint::Third, view),
            pointer: Pointer::default(),
            sound: Sound::open(),
            audience: Audience::new(options),
            camera: Camera::default(),
            stats: Stats::default(),
            started: Instant::now(),
            last_frame_s: 0.0,
        })
    }

    pub fn resize(&mut self, size: PhysicalSize<u32>) {
        self.target.resize(size.into());
        self.size_px = in_pixels(size);
    }

    pub fn frame(&mut self, session: &mut Session) -> anyhow::Result<()> {
        let now_s = self.started.elapsed().as_secs_f64();
        let dt_s = (now_s - std::mem::replace(&mut self.last_frame_s, now_s)) as f32;
        if std::mem::take(&mut session.front.calibrate) {
            session.command(Command::Calibrate);
        }
        let tracking = self.simulator.advance(session, &self.camera, now_s, dt_s.min(0.25));
        session.frame(&tracking);
        // The window may have gone, which is one way for a run to end.
        if !session.is_over() {
            self.title.follow(&self.window, session.game.recording());
        }

        let (view, aspect) = (session.view(), self.size_px.x / self.size_px.y);
        self.camera = self.simulator.camera(view, aspect);
        let watched = self.audience.camera(view, aspect);
        let played = Shot::new(self.camera, !self.simulator.is_third_person());
        let shot = watched.map_or(played, |camera| Shot::new(camera, false));
        self.list.backdrop = Audience::backdrop(view);
        self.sound.update(view, shot.eyes[0].world_from_eye);
        self.overlay.count_frame(dt_s, self.stats);
        match watched {
            _ if self.menu.is_open() => self.show_menu(session)?,
            Some(_) => self.list.overlay.clear(),
            None => self.show_hud(view)?,
        }
        self.screen.develop(&mut self.menu.orders, &mut self.renderer, dt_s)?;
        self.screen.build(session, &shot, &mut self.renderer, &mut self.list)?;
        if watched.is_none() {
            self.add_crosshair(session.view());
        }
        match self.renderer.draw_to_window(&mut self.target, &self.list)? {
            Some(stats) => {
                self.screen.drawn(session, &stats);
                self.stats = stats;
            }
            None => std::thread::sleep(HIDDEN_FRAME),
        }
        Ok(())
    }

    fn show_hud(&mut self, view: View<'_>) -> echoform_render::Result<()> {
        let scale = self.window.scale_factor() as f32;
        self.slate.begin((self.size_px / scale).to_array().into(), scale);
        self.overlay.show(&self.slate, view, self.simulator.mode());
        self.menu.hud(view).show(&self.slate, view, Surface::Window);
        self.slate.paint(&mut self.renderer, &mut self.list.overlay)
    }

    fn show_menu(&mut self, session: &mut Session) -> echoform_render::Result<()> {
        let (context, input) = (self.egui.egui_ctx().clone(), self.take_menu_input());
        let (mut output, requests) = self.menu.run(&context, input, session.view(), Surface::Window);
        requests.into_iter().for_each(|request| session.obey(request));
        if output.platform_output.events.iter().any(|event| matches!(event, egui::output::OutputEvent::Clicked(_))) {
            self.sound.click();
        }
        menu::paint(&context, &mut output, &mut self.renderer, &mut self.list.overlay)?;
        self.pointer.follow(&self.window, self.simulator.mode(), self.menu.is_open());
        Ok(())
    }

    fn take_menu_input(&mut self) -> egui::RawInput {
        let (scale, input) = (self.window.scale_factor() as f32, self.egui.egui_input_mut());
        let size_points = (self.size_px / scale).to_array().into();
        (input.time, input.screen_rect) =
            (Some(self.last_frame_s), Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size_points)));
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        input.take()
    }

    fn add_crosshair(&mut self, view: View<'_>) {
        let is_aiming = !self.menu.is_open() && view.game.playback() == Playback::Playing && !view.plays_motion;
        if let Some(place) = self.simulator.crosshair().filter(|_| is_aiming) {
            // A metre out, where one metre is the picture's height times this.
            let height_m = 2.0 * self.camera.fov.up.tan();
            let (eye, ray) = (self.camera.world_from_eye, self.camera.ray(place));
            let centre_m = eye.position + ray / ray.dot(eye.forward());
            self.list.on_top.ring(
                centre_m,
                eye.forward(),
                0.011 * height_m,
                0.0016 * height_m,
                vec4(1.0, 1.0, 1.0, 0.55),
            );
            self.list.on_top.dot(centre_m, 0.0025 * height_m, vec4(1.0, 1.0, 1.0, 0.9));
        }
    }
}

/// Never zero, as a minimised window's is.
fn in_pixels(size: PhysicalSize<u32>) -> Vec2 {
    Vec2::from_array(size.cast::<f32>().into()).max(Vec2::ONE)
}
