//! One file that explains a failure: the device, runtime, extensions, permissions, frame times and log.
//!
//! What goes into it is gathered for the whole process, so that a panic on any thread can still write it.
//! [`Builder::main`](crate::Builder::main) and the Quest's entry point set this up; another entry point sends its log to
//! [`Log`] and its last error to [`fatal`].

mod journal;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use echoform_assets::{Error, Result};
use echoform_body::{RawTracking, stream};

use self::journal::{FrameTimes, Journal};

static JOURNAL: LazyLock<Mutex<Journal>> = LazyLock::new(Mutex::default);
static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

fn journal() -> MutexGuard<'static, Journal> {
    JOURNAL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps the newest lines that are written to it, for a report. Each write should be whole lines.
#[derive(Clone, Copy, Debug, Default)]
pub struct Log;

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        journal().log(STARTED.elapsed().as_secs_f64(), &String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Sets a line at the head of any later report, in place of an earlier one on the same subject.
pub fn note(subject: &'static str, fact: impl Display) {
    let fact = fact.to_string();
    journal().note(subject, fact);
}

/// Keeps a drawn frame's times. It neither allocates nor waits.
pub(crate) fn frame(cpu_ms: f32, gpu_ms: Option<f32>) {
    if let Ok(mut journal) = JOURNAL.try_lock() {
        journal.frame(FrameTimes { at_s: STARTED.elapsed().as_secs_f64(), cpu_ms, gpu_ms });
    }
}

/// Keeps how many steps the governor has gone down, for the frames that follow. It neither allocates nor waits.
pub(crate) fn economy(steps: usize) {
    if let Ok(mut journal) = JOURNAL.try_lock() {
        journal.economy_steps = steps;
    }
}

/// Writes the report of an error that ends the run into `reports` in the data folder `home`, and logs where it is.
pub fn fatal(home: &Path, cause: &str) {
    match write(home, cause, &[]) {
        Ok(path) => tracing::error!("A report of this failure is in {}", path.display()),
        Err(error) => tracing::error!("No report of this failure could be written: {error}"),
    }
}

/// Makes a panic on any thread write a report, after the hook that was set before.
pub fn catch_panics(home: PathBuf) {
    let earlier = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        earlier(panic);
        let (thread, stack) = (std::thread::current(), std::backtrace::Backtrace::force_capture());
        fatal(&home, &format!("thread {} {panic}\n{stack}", thread.name().unwrap_or("?")));
    }));
}

/// Writes the report that the player asked for, with any raw tracking beside it. Returns what to tell them.
pub(crate) fn on_request(home: &Path, tracking: &[RawTracking]) -> Result<String> {
    let path = write(home, "the player asked for it", tracking)?;
    let name = path.file_name().unwrap_or_default().display();
    Ok(match describe(tracking) {
        Some(tracking) => format!("Wrote reports/{name}, and beside it {tracking}"),
        None => format!("Wrote reports/{name}, with none of your tracking"),
    })
}

fn describe(tracking: &[RawTracking]) -> Option<String> {
    let seconds = tracking.last()?.time_s - tracking.first()?.time_s;
    let has_face = tracking.iter().any(|raw| raw.fb_face.is_some() || raw.gaze.is_some());
    Some(format!("the last {seconds:.0} s of your movements{}", if has_face { ", face and eyes included" } else { "" }))
}

fn write(home: &Path, cause: &str, tracking: &[RawTracking]) -> Result<PathBuf> {
    let folder = home.join("reports");
    let (path, mut file) = claim(&folder).map_err(|error| Error::from(error).in_file(folder))?;
    let beside = path.with_extension("jsonl");
    let name = beside.file_name().unwrap_or_default().display();
    let included = describe(tracking).map_or("none".to_owned(), |tracking| format!("{name} holds {tracking}"));
    // A copy, so that nobody's log line waits for the disk.
    let text = journal().clone().text(cause, &included);
    file.write_all(text.as_bytes()).map_err(|error| Error::from(error).in_file(&path))?;
    if !tracking.is_empty() {
        stream::write(&beside, tracking.iter().cloned())?;
    }
    Ok(path)
}

/// Creates the file after the folder's highest, so that the newest report is always the last in a listing.
fn claim(folder: &Path) -> io::Result<(PathBuf, File)> {
    std::fs::create_dir_all(folder)?;
    let number = |path: PathBuf| path.file_stem()?.to_str()?.strip_prefix("report-")?.parse::<u32>().ok();
    let mut last = u64::from(folder.read_dir()?.filter_map(|entry| number(entry.ok()?.path())).max().unwrap_or(0));
    loop {
        last += 1;
        let path = folder.join(format!("report-{last:03}.txt"));
        match File::create_new(&path) {
            // Another thread has failed too.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return Ok((path, created?)),
        }
    }
}
