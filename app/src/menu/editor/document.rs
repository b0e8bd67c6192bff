//! An open take: its frames, its draft with undo, and keeping its file up to date.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use echoform_assets::take::{self, Frames, HitWindow, Packed, Timeline};
use echoform_assets::{Result, write_atomically_with};
use echoform_body::Pipeline;

use super::draft::Draft;
use crate::files::home::{Home, Shelf, extension, is_numbered_after, stem};
use crate::files::motion::read_recording;
use crate::menu::desk::Desk;
use crate::menu::worker::{Pending, finished};

pub struct Document {
    pub path: PathBuf,
    /// Its own edit and markers are as it was opened: `draft` has the current ones.
    pub take: Packed,
    pub draft: Draft,
    /// In the recording's time.
    pub hits: Vec<HitWindow>,
    /// The drafts so far, oldest first; the last is the one on the disk.
    history: Vec<Draft>,
    /// Counts the saves asked for, so that one which has been overtaken is skipped.
    revision: Arc<AtomicUsize>,
    saving: Option<Pending<Option<Vec<HitWindow>>>>,
    has_failed: bool,
}

impl Document {
    /// Another program's file is never written to, and nor is a damaged one: each is edited as a take of its own.
    pub fn open(home: &Home, path: &Path) -> Result<(Document, Vec<String>)> {
        let (take, warnings) = if extension(path) == "take" {
            Packed::read(path)?
        } else {
            let (recording, warnings) = read_recording(path, None, &Pipeline::default())?;
            (Packed::of(&*recording.frames).map_err(|error| error.in_file(path))?, warnings)
        };
        let is_own = extension(path) == "take" && warnings.is_empty();
        let (path, take) = if is_own { (path.to_owned(), take) } else { working_copy(home, path, take)? };
        let draft = Draft { edit: take.edit.clone(), markers: take.markers.clone(), duration_s: take.duration_s() };
        let (hits, history) = (hits(&take), vec![draft.clone()]);
        let document =
            Document { path, take, draft, hits, history, revision: Arc::default(), saving: None, has_failed: false };
        Ok((document, warnings))
    }

    /// The take as it is now drafted. It shares the frames.
    pub fn snapshot(&self) -> Packed {
        let mut take = self.take.clone();
        (take.edit, take.markers) = (self.draft.edit.clone(), self.draft.markers.clone());
        take
    }

    pub fn can_undo(&self) -> bool {
        self.history.len() > 1
    }

    pub fn undo(&mut self, desk: &mut Desk) {
        if let [.., earlier, _] = &self.history[..] {
            self.draft = earlier.clone();
            self.history.pop();
            self.save(desk);
        }
    }

    /// If the draft has changed, makes that one step of undo and saves it.
    pub fn commit(&mut self, desk: &mut Desk) {
        if self.history.last() != Some(&self.draft) {
            self.history.push(self.draft.clone());
            self.save(desk);
        }
    }

    /// Tries again if the last save failed, as on a disk that was full.
    pub fn retry(&mut self, desk: &mut Desk) {
        if self.has_failed {
            self.save(desk);
        }
    }

    fn save(&mut self, desk: &mut Desk) {
        let (path, take, newest) = (self.path.clone(), self.snapshot(), self.revision.clone());
        let revision = newest.fetch_add(1, Ordering::Relaxed) + 1;
        self.saving = Some(desk.in_turn(move || {
            if revision < newest.load(Ordering::Relaxed) {
                return Ok(Vec::new());
            }
            write(&path, &take).map(|()| hits(&take))
        }));
    }

    /// Takes in a finished save, and says how the file stands.
    pub fn poll(&mut self) -> &'static str {
        if let Some(hits) = finished(&mut self.saving) {
            self.has_failed = hits.map(|hits| self.hits = hits).is_none();
        }
        match (&self.saving, self.has_failed) {
            (Some(_), _) => "Saving",
            (None, true) => "Not saved",
            (None, false) => "Saved",
        }
    }
}

pub(super) fn write(path: &Path, take: &Packed) -> Result<()> {
    write_atomically_with(path, |out| take::write_frames(out, take, &take.edit, &mut |_| Ok(())).map(drop))
}

/// The take that an earlier opening made of a file, with its edits, or else a new one.
fn working_copy(home: &Home, source: &Path, take: Packed) -> Result<(PathBuf, Packed)> {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let copies = home.list(Shelf::Takes).into_iter().filter(|path| {
        extension(path) == "take" && is_numbered_after(path, &stem(source)) && modified(path) >= modified(source)
    });
    let mut copies = copies.filter_map(|path| Some((Packed::read(&path).ok()?.0, path)));
    if let Some((copy, path)) = copies.find(|(copy, _)| is_same_motion(copy, &take)) {
        return Ok((path, copy));
    }
    let (path, ()) = home.write_numbered(Shelf::Takes, &stem(source), "take", |path| write(path, &take))?;
    Ok((path, take))
}

/// Names do not tell: `a.bvh` and `a.vrma` both become `a-001.take`. The limit is well above what packing loses.
fn is_same_motion(one: &impl Frames, other: &impl Frames) -> bool {
    let count = one.frame_count();
    let is_same = |index: usize| {
        let [one, other] = [(one.frame(index), one.proportions()), (other.frame(index), other.proportions())]
            .map(|(frame, body)| frame.pose.joints(&body));
        one.0.iter().zip(&other.0).all(|(one, other)| one.position.distance(other.position) < 0.002)
    };
    count == other.frame_count() && (0..count).step_by(count / 16 + 1).all(is_same)
}

/// When an echo of the take would do damage, in the recording's time.
fn hits(take: &Packed) -> Vec<HitWindow> {
    let timeline = Timeline::over(take, &take.edit);
    let recorded_s = |played_s: f32| timeline.recorded_time_s(played_s.into()) as f32;
    let recorded = |hit: HitWindow| HitWindow { start_s: recorded_s(hit.start_s), end_s: recorded_s(hit.end_s), ..hit };
    take::hit_windows(&timeline.at_rate(take.fps())).into_iter().map(recorded).collect()
}

#[test]
fn each_of_two_files_with_one_name_and_length_keeps_its_own_working_copy() {
    use echoform_assets::{Take, TakeFrame};
    let folder = tempfile::tempdir().unwrap();
    let home = Home::find(Some(folder.path().to_owned()));
    let copy_at = |x_m: f32| {
        let mut frames = vec![TakeFrame::default(); 40];
        frames[20..].iter_mut().for_each(|frame| frame.pose.hips_m.x = x_m);
        let take = Packed::of(&Take { fps: 60.0, frames, ..Take::default() }).unwrap();
        working_copy(&home, &folder.path().join("a.bvh"), take).unwrap().0
    };
    let [first, second, first_again] = [0.0, 0.1, 0.0].map(copy_at);
    assert_ne!(first, second);
    assert_eq!(first, first_again);
}
