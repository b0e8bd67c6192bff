//! A take that stays compressed in memory, and is unpacked half a second at a time as it is read.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::header::Header;
use super::{Edit, Frames, Marker, PropTrack, Seen, TakeFrame, Writer, faces, frames};
use crate::{BoneMask, Face, PerBone, Proportions, Result};

/// How many runs stay unpacked: enough for a reader that looks a second each way, and for both sides of a seam.
const CACHED_RUNS: usize = 8;

/// A take at the size of its file, about a tenth of [`super::Take`]'s. Read it through [`Frames`].
///
/// A clone shares the frames.
#[derive(Clone)]
#[non_exhaustive]
pub struct Packed {
    /// The performer's measurements.
    pub proportions: Proportions,
    /// In order of time.
    pub markers: Vec<Marker>,
    /// How it is to be played.
    pub edit: Edit,
    /// What was held, and what moved.
    pub props: Arc<[PropTrack]>,
    store: Arc<Store>,
}

struct Store {
    file: Vec<u8>,
    fps: f64,
    steps: PerBone<u32>,
    /// In order, with no gaps, and never empty.
    runs: Vec<Run>,
    has_face: bool,
    /// The latest used comes last.
    cache: Mutex<Vec<Unpacked>>,
}

/// Consecutive frames, and where in the file the payloads that hold them are.
#[derive(Default)]
pub(super) struct Run {
    pub frames: Range<usize>,
    /// None for frames that were lost, and are bridged.
    pub pose: Option<Range<usize>>,
    pub seen: Option<Range<usize>>,
    pub face: Option<Range<usize>>,
}

struct Unpacked {
    run: usize,
    frames: Vec<TakeFrame>,
    seen: Vec<Option<Seen>>,
    faces: Vec<Face>,
}

impl Packed {
    pub(super) fn new(file: Vec<u8>, header: Header, runs: Vec<Run>) -> Packed {
        let Header { fps, proportions, steps } = header;
        let has_face = runs.iter().any(|run| run.face.is_some());
        let store = Arc::new(Store { file, fps, steps, runs, has_face, cache: Mutex::default() });
        Packed { proportions, markers: Vec::new(), edit: Edit::default(), props: Arc::default(), store }
    }

    /// Packs any frames, with no edit.
    pub fn of(frames: &dyn Frames) -> Result<Packed> {
        let proportions = frames.proportions();
        let mut packer = Packer::new(frames.fps(), &proportions)?;
        for index in 0..frames.frame_count() {
            packer.push(&frames.frame(index), frames.face(index).as_ref(), frames.seen(index).as_ref())?;
        }
        Ok(Packed { markers: frames.markers().to_vec(), props: frames.props().into(), ..packer.finish(&proportions)? })
    }

    fn run_of(&self, index: usize) -> usize {
        self.store.runs.partition_point(|run| run.frames.end <= index)
    }

    /// Calls `read` with a frame's run and its place in that.
    fn unpacked<T>(&self, run: usize, index: usize, read: impl FnOnce(&Unpacked, usize) -> T) -> T {
        let Store { file, steps, runs, cache, .. } = &*self.store;
        let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
        match cache.iter().rposition(|unpacked| unpacked.run == run) {
            Some(at) => cache[at..].rotate_left(1),
            None => {
                if cache.len() == CACHED_RUNS {
                    cache.remove(0);
                }
                let payload = |range: &Option<Range<usize>>| range.clone().map(|range| &file[range]);
                let rows = |range| payload(range).and_then(frames::decode).unwrap_or_default().1;
                cache.push(Unpacked {
                    run,
                    frames: rows(&runs[run].pose).iter().map(|row| frames::restore(row, steps)).collect(),
                    seen: rows(&runs[run].seen).iter().map(|row| frames::restore_seen(row, steps)).collect(),
                    faces: payload(&runs[run].face).and_then(faces::decode).unwrap_or_default().1,
                });
            }
        }
        read(&cache[cache.len() - 1], index - runs[run].frames.start)
    }
}

impl Frames for Packed {
    fn fps(&self) -> f64 {
        self.store.fps
    }

    fn proportions(&self) -> Proportions {
        self.proportions
    }

    fn frame_count(&self) -> usize {
        self.store.runs.last().map_or(0, |run| run.frames.end)
    }

    fn frame(&self, index: usize) -> TakeFrame {
        let run = self.run_of(index);
        let Run { frames, pose, .. } = &self.store.runs[run];
        if pose.is_some() {
            return self.unpacked(run, index, |unpacked, at| unpacked.frames[at]);
        }
        let after = self.frame(frames.end);
        let before = frames.start.checked_sub(1).map_or(after, |before| self.frame(before));
        let fraction = (index + 1 - frames.start) as f32 / (frames.len() + 1) as f32;
        TakeFrame { estimated: BoneMask::ALL, ..before.lerp(&after, fraction) }
    }

    fn markers(&self) -> &[Marker] {
        &self.markers
    }

    fn face(&self, index: usize) -> Option<Face> {
        let read = |unpacked: &Unpacked, at: usize| unpacked.faces.get(at).copied().unwrap_or_default();
        self.store.has_face.then(|| self.unpacked(self.run_of(index), index, read))
    }

    fn seen(&self, index: usize) -> Option<Seen> {
        let run = self.run_of(index);
        self.store.runs[run].seen.as_ref()?;
        self.unpacked(run, index, |unpacked, at| unpacked.seen[at])
    }

    fn props(&self) -> &[PropTrack] {
        &self.props
    }
}

impl std::fmt::Debug for Packed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Packed({} frames in {} bytes)", self.frame_count(), self.store.file.len())
    }
}

/// Makes a [`Packed`] take a frame at a time.
pub struct Packer(Writer<Vec<u8>>);

impl Packer {
    /// `proportions` set how finely rotations are kept, so they need only be about right.
    pub fn new(fps: f64, proportions: &Proportions) -> Result<Packer> {
        Writer::new(Vec::new(), fps, proportions).map(Packer)
    }

    /// Adds the next frame.
    pub fn push(&mut self, frame: &TakeFrame, face: Option<&Face>, seen: Option<&Seen>) -> Result<()> {
        self.0.push_with(frame, face, seen).map(drop)
    }

    /// The take, for a body of these proportions. It must have a frame.
    pub fn finish(self, proportions: &Proportions) -> Result<Packed> {
        let (packed, _) = Packed::decode(self.0.finish(&Edit::default())?)?;
        Ok(Packed { proportions: *proportions, ..packed })
    }
}
