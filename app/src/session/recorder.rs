//! Streams a take to disk on a thread of its own, so that a kill or a flat battery loses at most the last second.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use arrayvec::{ArrayString, ArrayVec};
use echoform_assets::take::{Edit, Place, PropSample, Seen, Writer};
use echoform_assets::{Error, Face, Proportions, Result, TakeFrame, create_exclusively};
use glam::Vec3;

/// One frame for each step of the game.
const FPS: f64 = 120.0;
/// How many frames can wait for a slow disk.
const QUEUE_FRAMES: usize = 512;
/// The most props in one frame, and the most bytes of a name.
const FRAME_PROPS: usize = 32;
const NAME_BYTES: usize = 64;
/// When no frame comes for this long, as in a pause, the unfinished chunk is written. Nor is the disk synced more
/// often than this, which would slow a headless run to the disk's pace.
const IDLE: Duration = Duration::from_millis(250);

static OPEN_TAKES: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// Closes every take, for when the process is about to end and their owners cannot be reached. It waits at most 3 s.
pub fn close_all() {
    IS_EXITING.store(true, SeqCst);
    let began = Instant::now();
    while OPEN_TAKES.load(SeqCst) > 0 && began.elapsed() < Duration::from_secs(3) {
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A recording in progress, at 120 frames a second. Dropping it closes the take.
pub struct Recorder {
    path: PathBuf,
    queue: Option<SyncSender<Message>>,
    thread: Option<JoinHandle<()>>,
    error: Arc<OnceLock<Error>>,
    frames: u32,
    /// Frames that found the queue full. The next that fits stands in for them, which keeps the take's timing.
    overflowed: u32,
    marker: Option<ArrayString<32>>,
    beside: Beside,
}

/// What goes beside a frame.
#[derive(Default)]
struct Beside {
    face: Option<Face>,
    seen: Option<Seen>,
    props: ArrayVec<Prop, FRAME_PROPS>,
}

/// A [`PropSample`] that owns its names, so that it can go to another thread without allocating.
struct Prop {
    id: u64,
    name: ArrayString<NAME_BYTES>,
    model: ArrayString<NAME_BYTES>,
    bounds_m: [Vec3; 2],
    persists: bool,
    place: Place,
}

impl Prop {
    fn new(PropSample { id, name, model, bounds_m, persists, place }: PropSample) -> Prop {
        let [name, model] = [name, model]
            .map(|text| ArrayString::from(&text[..text.floor_char_boundary(NAME_BYTES)]).unwrap_or_default());
        Prop { id, name, model, bounds_m, persists, place }
    }

    fn sample(&self) -> PropSample<'_> {
        let Prop { id, bounds_m, persists, place, .. } = *self;
        PropSample { id, name: &self.name, model: &self.model, bounds_m, persists, place }
    }
}

struct Message {
    frame: TakeFrame,
    beside: Beside,
    /// The first frame's are the take's. They are not known sooner: a performer may be measured during the countdown.
    proportions: Proportions,
    copies: u32,
    marker: Option<ArrayString<32>>,
}

impl Recorder {
    /// Creates the file, replacing any that is there, unless another run is writing that.
    pub fn start(path: &Path) -> Result<Recorder> {
        let named = |error: std::io::Error| Error::from(error).in_file(path);
        let file = create_exclusively(path)?;
        let (queue, messages) = sync_channel(QUEUE_FRAMES);
        let error = Arc::new(OnceLock::new());
        let thread = std::thread::Builder::new().name("recorder".into()).spawn({
            let (path, error) = (path.to_owned(), error.clone());
            move || {
                OPEN_TAKES.fetch_add(1, SeqCst);
                if let Err(cause) = stream(&file, &messages) {
                    error.get_or_init(|| cause.in_file(path));
                }
                OPEN_TAKES.fetch_sub(1, SeqCst);
            }
        });
        let (queue, thread) = (Some(queue), Some(thread.map_err(named)?));
        Ok(Recorder {
            path: path.to_owned(),
            queue,
            thread,
            error,
            frames: 0,
            overflowed: 0,
            marker: None,
            beside: Beside::default(),
        })
    }

    /// Adds a frame without blocking or allocating. If the disk is over four seconds behind, the pose holds instead.
    pub fn push(&mut self, frame: &TakeFrame, proportions: &Proportions) {
        let message = self.message(frame, proportions);
        if let Some(queue) = &self.queue
            && let Err(TrySendError::Full(message)) = queue.try_send(message)
        {
            (self.overflowed, self.marker) = (message.copies, message.marker);
        }
    }

    /// Adds a frame, waiting for the disk if need be: for runs that are faster than real time.
    pub fn push_waiting(&mut self, frame: &TakeFrame, proportions: &Proportions) {
        let message = self.message(frame, proportions);
        if let Some(queue) = &self.queue {
            // It only fails once the thread has stopped, and `error` says why.
            let _ = queue.send(message);
        }
    }

    fn message(&mut self, frame: &TakeFrame, proportions: &Proportions) -> Message {
        self.frames += 1;
        Message {
            frame: *frame,
            beside: std::mem::take(&mut self.beside),
            proportions: *proportions,
            copies: 1 + std::mem::take(&mut self.overflowed),
            marker: self.marker.take(),
        }
    }

    /// Puts a face, what was seen and the props beside the next frame.
    pub fn attach<'a>(&mut self, face: Option<Face>, seen: Option<Seen>, props: impl Iterator<Item = PropSample<'a>>) {
        self.beside = Beside { face, seen, props: props.take(FRAME_PROPS).map(Prop::new).collect() };
    }

    /// Puts a marker on the next frame. Its name is cut to 32 bytes.
    pub fn mark(&mut self, name: &str) {
        self.marker = ArrayString::from(&name[..name.floor_char_boundary(32)]).ok();
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How much has been recorded.
    pub fn duration_s(&self) -> f64 {
        f64::from(self.frames.saturating_sub(1)) / FPS
    }

    /// Why recording has stopped, if it has: a full disk, say. What was written before still opens.
    pub fn error(&self) -> Option<&Error> {
        self.error.get()
    }

    /// Starts closing the take without waiting for the disk. Later frames are ignored.
    pub fn stop(&mut self) {
        self.queue = None;
    }

    /// Closes the take, waits until it is on the disk, and gives its path.
    pub fn finish(mut self) -> Result<PathBuf> {
        self.join();
        self.error().cloned().map_or_else(|| Ok(self.path.clone()), Err)
    }

    fn join(&mut self) {
        self.stop();
        if let Some(Err(_)) = self.thread.take().map(JoinHandle::join) {
            self.error.get_or_init(|| Error::new("the recorder stopped unexpectedly").in_file(&self.path));
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.join();
    }
}

fn stream(file: &File, messages: &Receiver<Message>) -> Result<()> {
    let Ok(first) = messages.recv() else { return Ok(()) };
    let mut writer = Writer::new(file, FPS, &first.proportions)?;
    let mut first = Some(first);
    let (mut frames, mut synced_frames, mut synced_at) = (0, 0, Instant::now());
    loop {
        let mut written = false;
        let message = match first.take() {
            Some(first) => Ok(first),
            None if IS_EXITING.load(SeqCst) => messages.try_recv().or(Err(RecvTimeoutError::Disconnected)),
            None => messages.recv_timeout(IDLE),
        };
        match message {
            Ok(Message { frame, beside, copies, marker, .. }) => {
                for _ in 0..copies {
                    writer.note_props(beside.props.iter().map(Prop::sample));
                    written |= writer.push_with(&frame, beside.face.as_ref(), beside.seen.as_ref())?;
                }
                frames += copies;
                if let Some(name) = marker {
                    writer.mark((f64::from(frames - 1) / FPS) as f32, &name)?;
                }
            }
            Err(RecvTimeoutError::Timeout) => {
                writer.flush()?;
                written = frames > synced_frames;
            }
            Err(RecvTimeoutError::Disconnected) => {
                let mut edit = Edit::default();
                edit.polish = true;
                return Ok(writer.finish(&edit)?.sync_all()?);
            }
        }
        if written && synced_at.elapsed() >= IDLE {
            file.sync_data()?;
            (synced_frames, synced_at) = (frames, Instant::now());
        }
    }
}

#[cfg(test)]
mod tests {
    use echoform_assets::{Marker, take};

    use super::*;

    fn frame(index: u32) -> TakeFrame {
        let mut frame = TakeFrame::default();
        frame.pose.hips_m.x = index as f32 / 64.0;
        frame
    }

    #[test]
    fn a_run_faster_than_the_disk_keeps_every_frame_and_marker() {
        let folder = tempfile::tempdir().unwrap();
        let mut recorder = Recorder::start(&folder.path().join("fast.take")).unwrap();
        for index in 0..3000 {
            if index == 240 {
                recorder.mark(Marker::HIT);
            }
            recorder.push_waiting(&frame(index), &Proportions::default());
        }
        let (take, warnings) = take::read(&recorder.finish().unwrap()).unwrap();
        assert!(warnings.is_empty(), "{warnings:?}");
        assert_eq!(take.frames, (0..3000).map(frame).collect::<Vec<_>>());
        assert_eq!(take.markers, [Marker { time_s: 2.0, name: Marker::HIT.into() }]);
    }

    #[test]
    fn an_overflowing_queue_keeps_the_timing() {
        let folder = tempfile::tempdir().unwrap();
        let mut recorder = Recorder::start(&folder.path().join("flood.take")).unwrap();
        (0..5000).for_each(|index| recorder.push(&frame(index), &Proportions::default()));
        recorder.push_waiting(&frame(5000), &Proportions::default());
        let (take, _) = take::read(&recorder.finish().unwrap()).unwrap();
        assert_eq!((take.frames.len(), take.frames[5000]), (5001, frame(5000)));
    }

    #[test]
    fn a_pause_puts_the_unfinished_chunk_on_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let mut recorder = Recorder::start(&folder.path().join("paused.take")).unwrap();
        (0..70).for_each(|index| recorder.push(&frame(index), &Proportions::default()));
        let arrived = (0..400).any(|_| {
            std::thread::sleep(Duration::from_millis(50));
            take::read(&recorder.path).is_ok_and(|(take, _)| take.frames.len() == 70)
        });
        assert!(arrived);
    }
}
