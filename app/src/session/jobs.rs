//! Work that must not hold up a frame: each lane runs in order on a thread, and its outcome is applied between frames.

use std::sync::mpsc::{Receiver, Sender, channel};

use echoform_assets::{Error, Result};

use super::Session;

/// What a finished job does to the session, on the frame's thread.
type Outcome = Box<dyn FnOnce(&mut Session) -> Result<()> + Send>;
type Job = Box<dyn FnOnce() -> Result<Outcome> + Send>;

#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Quick,
    /// For work that can take seconds, such as an export, which a recording or a save must not wait behind.
    Slow,
}

pub(super) struct Jobs {
    lanes: [Sender<Job>; 2],
    outcomes: Receiver<Result<Outcome>>,
    unfinished: usize,
}

impl Jobs {
    pub fn start() -> Result<Jobs> {
        let (done, outcomes) = channel();
        Ok(Jobs { lanes: [start_lane(done.clone())?, start_lane(done)?], outcomes, unfinished: 0 })
    }

    /// Runs `work` off the frame's thread, then `apply` on it. An error from either becomes a notice.
    pub fn push<T: Send + 'static>(
        &mut self,
        lane: Lane,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        apply: impl FnOnce(&mut Session, T) -> Result<()> + Send + 'static,
    ) {
        let job = move || work().map(|made| Box::new(move |session: &mut Session| apply(session, made)) as Outcome);
        self.unfinished += usize::from(self.lanes[lane as usize].send(Box::new(job)).is_ok());
    }

    /// Whether something is still being loaded or written.
    pub fn is_busy(&self) -> bool {
        self.unfinished > 0
    }
}

fn start_lane(done: Sender<Result<Outcome>>) -> Result<Sender<Job>> {
    let (lane, jobs) = channel::<Job>();
    std::thread::Builder::new().name("jobs".into()).spawn(move || {
        for job in jobs {
            // A bug in one job must not take the later ones, such as a save, with it.
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(job));
            // Nobody is left to tell once the session has gone.
            let _ = done.send(outcome.unwrap_or_else(|_| Err(Error::new("a background task failed; see the log"))));
        }
    })?;
    Ok(lane)
}

impl Session {
    /// Applies the outcomes that are ready, or with `wait` all of them.
    pub(crate) fn finish_jobs(&mut self, wait: bool) {
        while self.jobs.is_busy() {
            let outcome = if wait { self.jobs.outcomes.recv().ok() } else { self.jobs.outcomes.try_recv().ok() };
            let Some(outcome) = outcome else { break };
            self.jobs.unfinished -= 1;
            if let Err(error) = outcome.and_then(|apply| apply(self)) {
                self.notices.problem(error);
            }
        }
    }
}
