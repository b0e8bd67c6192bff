//! The frame loop: loading behind a tracked picture, sleeping, losing the headset and finding it again, and leaving.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use echoform_render::{Backdrop, DrawList, Gpu, Pipelines, Uploader};
use echoform_sim::Recording;
use echoform_xr::{ErrorKind, FaceSensors, Host, Phase, Pose, Runtime};

use super::link::Link;
use super::wearer::Wearer;
use super::{APPLICATION, Happening, Shell, Window, face, haptics, loading};
use crate::builder::Builder;
use crate::files::home::Home;
use crate::files::settings::Settings;
use crate::fronts::screenshot;
use crate::options::Options;
use crate::scene;
use crate::session::INTERRUPTED;

const RECONNECT_EVERY: Duration = Duration::from_secs(1);
/// How long the runtime gets to walk the session down in order.
const FAREWELL: Duration = Duration::from_secs(2);

/// What a watchdog needs to end the run in the frame loop's place. No lock is held while the runtime may block.
#[derive(Default)]
pub(super) struct Shared {
    wearer: Mutex<Option<Box<Wearer>>>,
    failure: Mutex<Option<anyhow::Error>>,
    /// Goes up at each turn of the loop.
    pub turns: AtomicU32,
    /// The files are closed, and only the runtime remains to be left.
    pub ending: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    /// Closes the recording and whatever else is being written.
    pub fn close_files(&self) {
        if let Some(Err(error)) = lock(&self.wearer).as_deref_mut().map(Wearer::finish) {
            self.fail(error);
        }
        self.turns.fetch_add(1, Relaxed);
        self.ending.store(true, Relaxed);
    }

    fn fail(&self, error: anyhow::Error) {
        match &mut *lock(&self.failure) {
            Some(_) => tracing::warn!("{error:#}"),
            first => *first = Some(error),
        }
    }

    pub fn take_failure(&self) -> Option<anyhow::Error> {
        lock(&self.failure).take()
    }
}

pub(super) struct Run<'a> {
    pub host: Host,
    pub options: &'a Options,
    pub builder: &'a Builder,
    pub window: Option<&'a dyn Window>,
    pub shared: &'a Shared,
}

/// A wearer comes back even if their graphics fail, since they may have a recording open.
type Loaded = (Option<Box<Wearer>>, Result<()>);

/// What carries over from one session to the next.
struct Progress<'scope> {
    home: Home,
    /// Holds the wearer while their files are read or their graphics prepared.
    loader: Option<ScopedJoinHandle<'scope, Loaded>>,
    /// As they were on disk until the session has loaded, and then as it has them.
    settings: Settings,
    /// The sensors whose permissions have been asked for.
    asked: FaceSensors,
    last_head: Option<Pose>,
}

impl<'a> Run<'a> {
    /// Plays, closes the files and leaves the runtime. Follow it with [`Run::finish`].
    pub fn play(&self, runtime: Runtime, shell: &mut dyn Shell) {
        let home = Home::find(self.options.home.clone());
        // The session reports a broken file as it loads.
        let settings = Settings::read(&home.settings_path()).unwrap_or_default();
        std::thread::scope(|scope| {
            let mut progress = Progress { home, loader: None, settings, asked: Default::default(), last_head: None };
            let mut link = None;
            let played = self.sessions(scope, runtime, &mut link, &mut progress, shell);
            played.unwrap_or_else(|error| self.shared.fail(error));
            self.finish_loading(&mut progress).unwrap_or_else(|error| self.shared.fail(error));
            self.shared.close_files();
            if let Some(link) = &mut link {
                take_leave(link, shell).unwrap_or_else(|error| tracing::debug!("while leaving: {error}"));
            }
            lock(&self.shared.wearer).iter_mut().for_each(|wearer| wearer.lose_graphics());
        });
    }

    /// Writes any screenshot, which is too slow to be watched for a hang, and gives the run's first failure.
    pub fn finish(&self) -> Result<()> {
        if let Some(Err(error)) =
            lock(&self.shared.wearer).as_mut().map(|it| screenshot::write(&mut it.session, self.options, self.builder))
        {
            self.shared.fail(error);
        }
        self.shared.take_failure().map_or(Ok(()), Err)
    }

    /// Plays one session after another until the run is over. The last is left in `link`, to be closed after the files.
    fn sessions<'scope>(
        &self,
        scope: &'scope Scope<'scope, 'a>,
        mut runtime: Runtime,
        link: &mut Option<Link>,
        progress: &mut Progress<'scope>,
        shell: &mut dyn Shell,
    ) -> Result<()> {
        loop {
            let opened = Link::open(runtime, &progress.settings, progress.last_head, &progress.home, self.window);
            let played = opened.and_then(|opened| {
                let (options, builder, renderer) = (self.options, self.builder, &opened.renderer);
                let graphics = (renderer.gpu().clone(), renderer.pipelines(), renderer.uploader().clone());
                let earlier = lock(&self.shared.wearer).take();
                let thread = std::thread::Builder::new().name("loading".into());
                progress.loader = Some(thread.spawn_scoped(scope, move || load(earlier, options, builder, graphics))?);
                self.frames(link.insert(opened), progress, shell)
            });
            match played {
                Err(error) if error.downcast_ref().map(echoform_xr::Error::kind) == Some(ErrorKind::Lost) => {
                    tracing::warn!("The game is paused, because {error}");
                }
                over => return over,
            }
            self.finish_loading(progress)?;
            lock(&self.shared.wearer).iter_mut().for_each(|wearer| wearer.lose_graphics());
            *link = None;
            let Some(found) = self.reconnect(shell)? else { return Ok(()) };
            runtime = found;
        }
    }

    fn finish_loading(&self, progress: &mut Progress) -> Result<()> {
        let Some(loader) = progress.loader.take() else { return Ok(()) };
        let (wearer, loaded) = loader.join().map_err(|_| anyhow!("loading stopped unexpectedly"))?;
        *lock(&self.shared.wearer) = wearer;
        loaded
    }

    fn goes_on(&self, idle: bool, shell: &mut dyn Shell) -> bool {
        self.shared.turns.fetch_add(1, Relaxed);
        shell.pump(idle)
            && !INTERRUPTED.load(Relaxed)
            && !lock(&self.shared.wearer).as_ref().is_some_and(|wearer| wearer.session.is_over())
    }

    /// Waits for the headset for as long as the runtime is there.
    fn reconnect(&self, shell: &mut dyn Shell) -> Result<Option<Runtime>> {
        let mut tried = Instant::now();
        while self.goes_on(true, shell) {
            if tried.elapsed() >= RECONNECT_EVERY {
                match Runtime::connect(&self.host, APPLICATION) {
                    Err(error) if error.kind() == ErrorKind::NoHeadset => tried = Instant::now(),
                    found => return Ok(Some(found?)),
                }
            }
        }
        Ok(None)
    }

    fn frames(&self, link: &mut Link, progress: &mut Progress, shell: &mut dyn Shell) -> Result<()> {
        let mut list = DrawList::default();
        let mut phase = Phase::Running;
        while self.goes_on(phase == Phase::Idle, shell) {
            if progress.loader.as_ref().is_some_and(ScopedJoinHandle::is_finished) {
                self.finish_loading(progress)?;
            }
            // A file that is dropped during loading waits in the window's queue.
            while let Some(happening) =
                self.window.filter(|_| progress.loader.is_none()).and_then(Window::next_happening)
            {
                match happening {
                    Happening::Resized(size) => link.resize_mirror(size),
                    Happening::Dropped(path) => {
                        lock(&self.shared.wearer).iter_mut().for_each(|it| it.session.open(path.clone()))
                    }
                }
            }
            let sensors = face::sensors(&progress.settings);
            if face::adds_a_sensor(std::mem::replace(&mut progress.asked, sensors), sensors) {
                shell.ask_for(sensors);
            }
            phase = link.session.poll()?;
            match phase {
                Phase::Exit => break,
                Phase::Idle => lock(&self.shared.wearer).iter_mut().for_each(|wearer| wearer.suspend()),
                Phase::Running => self.frame(link, progress, &mut list)?,
            }
        }
        Ok(())
    }

    fn frame(&self, link: &mut Link, progress: &mut Progress, list: &mut DrawList) -> Result<()> {
        let frame = link.session.begin_frame()?;
        progress.last_head = link.session.input().head.or(progress.last_head);
        let (mut pulses, mut audience) = ([None; 2], None);
        list.backdrop = if link.session.shows_passthrough() { Backdrop::Room } else { Backdrop::World };
        match &mut *lock(&self.shared.wearer) {
            Some(wearer) => {
                pulses = wearer.frame(&frame, link, list)?;
                audience = link.mirror_aspect.and_then(|aspect| wearer.audience(aspect));
                // A slider that is being dragged would rebuild the swapchain in every frame.
                if !wearer.is_clicking() && progress.settings != wearer.session.settings {
                    progress.settings.clone_from(&wearer.session.settings);
                }
            }
            None => loading::draw(&frame, link.session.input(), list),
        }
        haptics::play(&link.session, pulses);
        if let Some(stats) = link.show(&frame, list, audience)? {
            lock(&self.shared.wearer).iter_mut().for_each(|wearer| wearer.drawn(&frame, &stats, link));
        }
        if let Some(window) = self.window {
            // The lock is let go first, so that the watchdog can have it if the display hangs.
            let recording = lock(&self.shared.wearer).as_ref().map(|wearer| wearer.session.game.recording());
            window.show_recording(recording.unwrap_or(Recording::Off));
        }
        link.follow(&progress.settings)
    }
}

/// The slow part of starting.
fn load(
    earlier: Option<Box<Wearer>>,
    options: &Options,
    builder: &Builder,
    graphics: (Gpu, Pipelines, Uploader),
) -> Loaded {
    let (gpu, pipelines, uploader) = graphics;
    match earlier.map_or_else(|| Wearer::load(options, builder).map(Box::new), Ok) {
        Ok(mut wearer) => {
            let loaded = scene::prepare_pipelines(&gpu, &pipelines, &wearer.session.home)
                .and_then(|()| wearer.load_graphics(&uploader, builder));
            (Some(wearer), loaded)
        }
        Err(error) => (None, Err(error)),
    }
}

/// Runtimes fade to their home room only after an orderly exit.
fn take_leave(link: &mut Link, shell: &mut dyn Shell) -> echoform_xr::Result<()> {
    let (session, began) = (&mut link.session, Instant::now());
    session.end_frame()?;
    session.request_exit()?;
    while began.elapsed() < FAREWELL {
        match session.poll()? {
            Phase::Exit => break,
            Phase::Idle => drop(shell.pump(true)),
            Phase::Running => session.begin_frame().and_then(|_| session.end_frame())?,
        }
    }
    Ok(())
}
