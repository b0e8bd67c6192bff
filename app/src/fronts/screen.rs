//! What a front end shows: the game, or for a while the benchmark that the menu asked for.

use echoform_render::{DrawList, Renderer, Stats, Uploader};

use super::benchmark::Interlude;
use crate::builder::Builder;
use crate::report;
use crate::scene::picture::{Darkroom, Orders};
use crate::scene::{self, LoadedArtwork, Painter, Shot};
use crate::session::{Session, View};

/// A frame that takes less than this share of its time has room for a picture.
const SPARE_BELOW: f32 = 0.8;

pub(super) struct Screen {
    pub painter: Painter,
    artwork: LoadedArtwork,
    darkroom: Darkroom,
    pub benchmark: Option<Interlude>,
    /// How long the last frame kept the CPU or the GPU busy.
    busy_ms: f32,
}

impl Screen {
    /// Blocks until what the session has now is ready to draw. Whatever it takes up later loads on other threads.
    pub fn new(uploader: &Uploader, view: View<'_>, builder: &Builder) -> anyhow::Result<Screen> {
        Ok(Screen {
            painter: Painter::new(uploader, view)?,
            artwork: builder.artwork.load(uploader)?,
            darkroom: Darkroom::default(),
            benchmark: None,
            busy_ms: 0.0,
        })
    }

    /// Replaces the list's world with this frame's. Add pointers to it afterwards.
    pub fn build(
        &mut self,
        session: &mut Session,
        shot: &Shot,
        renderer: &mut Renderer,
        list: &mut DrawList,
    ) -> anyhow::Result<()> {
        let preset = scene::preset(renderer.gpu(), &session.settings);
        renderer.set_quality(preset)?;
        // A headset has taken this by now. The simulator has no raw tracking to add.
        if session.front.report.take().is_some() {
            report::note("GPU", renderer.gpu().name());
            session.write_report(Vec::new());
        }
        if std::mem::take(&mut session.front.benchmark) && self.benchmark.is_none() {
            self.benchmark = Some(Interlude::start(session, renderer, preset, shot)?);
        }
        match self.benchmark.as_mut().map(|benchmark| benchmark.build(session.view(), shot, renderer, list)) {
            Some(Ok(true)) => return Ok(()),
            Some(Err(error)) => {
                self.benchmark = None;
                session.notices.problem(format_args!("The benchmark could not run: {error:#}"));
            }
            Some(Ok(false)) | None => {}
        }
        if let Some(problem) = self.painter.follow(session.view(), renderer) {
            session.notices.problem(problem);
        }
        self.painter.paint(session.view(), shot, list);
        self.artwork.draw(session.view(), &mut self.painter, list);
        Ok(())
    }

    /// Draws one of the menu's pictures, if the last frame left time for it. `frame_s` is the time between frames.
    pub fn develop(&mut self, orders: &mut Orders, renderer: &mut Renderer, frame_s: f32) -> anyhow::Result<()> {
        // Below 45 frames a second there is no pace left to keep.
        let has_time = self.busy_ms < SPARE_BELOW * 1e3 * frame_s || frame_s > 1.0 / 45.0;
        Ok(self.darkroom.develop(orders, &mut self.painter, renderer, has_time)?)
    }

    /// Takes the figures of the frame that was just drawn.
    pub fn drawn(&mut self, session: &mut Session, stats: &Stats) {
        self.busy_ms = stats.cpu_ms.max(stats.gpu_ms.unwrap_or(0.0));
        report::frame(stats.cpu_ms, stats.gpu_ms);
        if self.benchmark.take_if(|benchmark| benchmark.drawn(session, stats)).is_some() {
            self.painter.forget_list();
        }
    }
}
