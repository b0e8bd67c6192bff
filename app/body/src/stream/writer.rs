//! Writes a pose stream without holding up a frame.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::thread::JoinHandle;

use echoform_assets::{Error, Result, create_exclusively};

use super::line::Line;
use crate::{RawBody, RawTracking};

/// About four seconds of samples may wait for a slow disk.
const QUEUE: usize = 512;

/// Writes samples on a thread of its own, flushing whenever it has caught up.
#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    queue: Option<SyncSender<RawTracking>>,
    thread: Option<JoinHandle<io::Result<()>>>,
    dropped: usize,
}

impl Writer {
    /// Creates or replaces the file.
    pub fn create(path: &Path) -> Result<Writer> {
        let in_file = |error: io::Error| Error::from(error).in_file(path);
        let file = create_exclusively(path)?;
        let (queue, samples) = sync_channel(QUEUE);
        let thread = std::thread::Builder::new().name("pose stream".to_owned());
        let thread = thread.spawn(move || write_queued(file, &samples)).map_err(in_file)?;
        Ok(Writer { path: path.to_owned(), queue: Some(queue), thread: Some(thread), dropped: 0 })
    }

    /// Queues a sample, without allocating or waiting. A failure is reported by [`Writer::finish`].
    pub fn push(&mut self, raw: &RawTracking) {
        if let Some(queue) = &self.queue
            && let Err(TrySendError::Full(_)) = queue.try_send(raw.clone())
        {
            self.dropped += 1;
        }
    }

    /// Writes what is queued and closes the file. Dropping the writer does so too, but cannot report a failure.
    pub fn finish(mut self) -> Result<()> {
        self.close().map_err(|error| error.in_file(&self.path))
    }

    fn close(&mut self) -> Result<()> {
        self.queue = None;
        if let Some(thread) = self.thread.take() {
            thread.join().map_err(|_| Error::new("the writing thread failed"))??;
        }
        match self.dropped {
            0 => Ok(()),
            dropped => Err(Error::new(format!("the disk was too slow, and {dropped} samples are missing"))),
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

/// Creates or replaces a file with these samples, and returns once it is written.
pub fn write(path: &Path, samples: impl IntoIterator<Item = RawTracking>) -> Result<()> {
    let written = Lines::new(create_exclusively(path)?).write(samples);
    written.map_err(|error| Error::from(error).in_file(path))
}

fn write_queued(file: File, samples: &Receiver<RawTracking>) -> io::Result<()> {
    let mut lines = Lines::new(file);
    samples.iter().try_for_each(|first| lines.write(std::iter::once(first).chain(samples.try_iter())))
}

/// A stream's file, and what has been said in it that holds.
struct Lines {
    out: BufWriter<File>,
    skeleton: RawBody,
    started: bool,
}

impl Lines {
    fn new(file: File) -> Lines {
        Lines { out: BufWriter::new(file), skeleton: RawBody::new(), started: false }
    }

    fn write(&mut self, samples: impl IntoIterator<Item = RawTracking>) -> io::Result<()> {
        for mut raw in samples {
            let header = if self.started { None } else { Line::header(&raw) };
            let is_new = !raw.fb_skeleton.is_empty()
                && bytemuck::cast_slice::<_, u32>(&raw.fb_skeleton) != bytemuck::cast_slice::<_, u32>(&self.skeleton);
            if is_new {
                self.skeleton.clone_from(&raw.fb_skeleton);
            }
            if !is_new || !self.started {
                raw.fb_skeleton.clear();
            }
            self.started = true;
            for line in header.into_iter().chain([Line::new(&raw)]) {
                serde_json::to_writer(&mut self.out, &line)?;
                self.out.write_all(b"\n")?;
            }
        }
        self.out.flush()
    }
}
