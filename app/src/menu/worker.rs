//! Does the menu's slow work off the frame thread.

use std::sync::mpsc::{Receiver, Sender, channel};

type Job = Box<dyn FnOnce() + Send>;

/// A thread for work that only the eye is waiting for, in the order given. It starts with the first job.
#[derive(Default)]
pub struct Worker {
    jobs: Option<Sender<Job>>,
}

impl Worker {
    pub fn run<T: Send + 'static>(&mut self, job: impl FnOnce() -> T + Send + 'static) -> Pending<T> {
        let (answer, pending) = Pending::channel();
        // Nobody may be waiting for the answer any more, which is fine.
        let job: Job = Box::new(move || drop(answer.send(job())));
        let unsent = match &self.jobs {
            Some(jobs) => jobs.send(job).err().map(|unsent| unsent.0),
            None => Some(job),
        };
        if let Some(first) = unsent {
            let (jobs, queue) = channel::<Job>();
            let work = || std::iter::once(first).chain(queue).for_each(|job| job());
            self.jobs = std::thread::Builder::new().name("menu".into()).spawn(work).ok().map(|_| jobs);
        }
        pending
    }
}

/// A job's result, once there is one.
pub struct Pending<T> {
    result: Receiver<T>,
    value: Option<T>,
}

impl<T> Pending<T> {
    pub fn channel() -> (Sender<T>, Pending<T>) {
        let (answer, result) = channel();
        (answer, Pending { result, value: None })
    }

    pub fn get(&mut self) -> Option<&mut T> {
        self.value = self.value.take().or_else(|| self.result.try_recv().ok());
        self.value.as_mut()
    }
}

/// Takes a finished job's result out of `slot`, leaving it free for the next.
pub fn finished<T>(slot: &mut Option<Pending<T>>) -> Option<T> {
    slot.as_mut()?.get()?;
    slot.take()?.value
}
