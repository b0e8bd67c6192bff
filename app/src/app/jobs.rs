//! Work that must not hold up a frame: each lane runs in order on a thread, and its outcome is applied between frames.

use std::sync::mpsc::{Receiver, Sender, channel};

use echoform_assets::{Error, Result};

use super::App;

/// A save's state is copied several times over on its way to and from the disk.
const STACK_BYTES: usize = 8 << 20;

/// What a finished job does to the app, on the frame's thread.
pub(super) type Outcome = Box<dyn FnOnce(&mut App) -> Result<()> + Send>;
type Job = Box<dyn FnOnce() -> Result<Outcome> + Send>;

pub(super) struct Jobs {
    /// The ordinary lane and the slow one.
    lanes: [Sender<Job>; 2],
    outcomes: Receiver<Result<Outcome>>,
    unfinished: usize,
}

impl Jobs {
    pub fn start() -> Result<Jobs> {
        let (done, outcomes) = channel();
        Ok(Jobs { lanes: [start_lane(done.clone())?, start_lane(done)?], outcomes, unfinished: 0 })
    }

    fn push<T: Send + 'static>(
        &mut self,
        lane: usize,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        apply: impl FnOnce(&mut App, T) -> Result<()> + Send + 'static,
    ) {
        let job = move || work().map(|made| Box::new(move |app: &mut App| apply(app, made)) as Outcome);
        self.unfinished += usize::from(self.lanes[lane].send(Box::new(job)).is_ok());
    }
}

fn start_lane(done: Sender<Result<Outcome>>) -> Result<Sender<Job>> {
    let (lane, jobs) = channel::<Job>();
    std::thread::Builder::new().name("jobs".into()).stack_size(STACK_BYTES).spawn(move || {
        for job in jobs {
            // A bug in one job must not take the later ones, such as a save, with it.
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(job));
            // Nobody is left to tell once the app has gone.
            let _ = done.send(outcome.unwrap_or_else(|_| Err(Error::new("a background task failed; see the log"))));
        }
    })?;
    Ok(lane)
}

impl App {
    /// Runs `work` off the frame's thread, then `apply` on it. An error from either becomes a notice.
    pub(crate) fn in_background<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        apply: impl FnOnce(&mut App, T) -> Result<()> + Send + 'static,
    ) {
        self.jobs.push(0, work, apply);
    }

    /// The same for work that can take seconds, such as an export, which a recording or a save must not wait behind.
    pub(crate) fn in_slow_lane<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        apply: impl FnOnce(&mut App, T) -> Result<()> + Send + 'static,
    ) {
        self.jobs.push(1, work, apply);
    }

    /// Whether something is still being loaded or written.
    pub(crate) fn is_busy(&self) -> bool {
        self.jobs.unfinished > 0
    }

    /// Applies the outcomes that are ready, or with `wait` all of them.
    pub(crate) fn finish_jobs(&mut self, wait: bool) {
        while self.is_busy() {
            let outcome = if wait { self.jobs.outcomes.recv().ok() } else { self.jobs.outcomes.try_recv().ok() };
            let Some(outcome) = outcome else { break };
            self.jobs.unfinished -= 1;
            if let Err(error) = outcome.and_then(|apply| apply(self)) {
                self.notices.problem(error);
            }
        }
    }
}
