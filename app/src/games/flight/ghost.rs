//! The best run of each course: recorded as it is flown, and kept in the data folder as a take.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, RwLock};
use std::thread::JoinHandle;

use super::current;
use super::rules::{LONGEST_S, gates};
use crate::assets::{Error, Result, Take, TakeFrame, take};
use crate::sim::{Level, Playback, STEP_HZ};
use crate::{Sink, View};

const TICKS_A_FRAME: u64 = 4;

/// The best run of the level that is being played, with its poses in the world. Only a worker ever writes it.
pub type Best = Arc<RwLock<Option<Take>>>;

enum Errand {
    Read(PathBuf),
    Offer(PathBuf, Box<Take>),
}

pub struct Keeper {
    folder: PathBuf,
    /// The level whose ghost was last asked for, by address.
    level: usize,
    /// The start of the race that is being recorded.
    start_tick: u64,
    frames: Vec<TakeFrame>,
    worker: Option<(Sender<Errand>, JoinHandle<()>)>,
}

impl Keeper {
    pub fn open(data_folder: &Path, best: &Best) -> Result<Keeper> {
        let ((errands, queue), best) = (channel(), best.clone());
        let work = move || {
            for errand in queue {
                run(errand, &best).unwrap_or_else(|error| tracing::warn!("The best flight: {error}"));
            }
        };
        let worker = Some((errands, std::thread::Builder::new().name("ghost".into()).spawn(work)?));
        Ok(Keeper { folder: data_folder.to_owned(), level: 0, start_tick: 0, frames: Vec::new(), worker })
    }

    /// Each course has a file of its own, named for where its gates are.
    fn path(&self, level: &Level) -> PathBuf {
        let metres = gates(level).flat_map(|gate| gate.platform_from_spot.position.round().to_array());
        let course = metres.fold(0_u32, |sum, metres| sum.wrapping_mul(31).wrapping_add_signed(metres as i32));
        self.folder.join(format!("best-flight-{course:08x}.take"))
    }

    fn send(&self, errand: Errand) {
        // The worker outlives its queue.
        self.worker.as_ref().map(|(errands, _)| errands.send(errand));
    }
}

fn run(errand: Errand, best: &Best) -> Result<()> {
    let replace = |take| best.write().into_iter().next().map(|mut best| std::mem::replace(&mut *best, take));
    match errand {
        Errand::Read(path) => {
            replace(None);
            replace(path.exists().then(|| take::read(&path)).transpose()?.map(|(take, _)| take));
        }
        Errand::Offer(path, take) => {
            if best.read().is_ok_and(|best| best.as_ref().is_none_or(|best| take.duration_s() < best.duration_s())) {
                replace(Some(Take::clone(&take)));
                std::fs::create_dir_all(path.with_file_name("")).map_err(|error| Error::from(error).in_file(&path))?;
                take::write(&path, &take)?;
            }
        }
    }
    Ok(())
}

impl Sink for Keeper {
    fn step(&mut self, view: View<'_>) -> Result<()> {
        let (level, state) = (&view.game.world().level, view.game.state());
        if std::mem::replace(&mut self.level, Arc::as_ptr(level).addr()) != self.level {
            self.send(Errand::Read(self.path(level)));
        }
        let Some(race) = current(view).filter(|_| view.game.playback() == Playback::Playing) else { return Ok(()) };
        if std::mem::replace(&mut self.start_tick, race.start_tick) != race.start_tick {
            self.frames = Vec::with_capacity((LONGEST_S * STEP_HZ as f32) as usize / TICKS_A_FRAME as usize + 2);
        }
        let Some(flown) = state.tick().checked_sub(race.start_tick) else { return Ok(()) };
        let (index, figure) = (flown.div_ceil(TICKS_A_FRAME) as usize, state.player().figure(&level.at(state.tick())));
        // After a rewind the rest is flown again. After a load there is a gap, and such a run leaves no ghost.
        if race.end_tick.is_none_or(|end_tick| end_tick == state.tick()) && index <= self.frames.len() {
            self.frames.truncate(index);
            self.frames
                .push(TakeFrame { pose: figure.pose.transformed(figure.world_from_stage), ..TakeFrame::default() });
            if race.time(level).is_some() && index > 0 {
                // The rate makes its length the race's time exactly.
                let fps = index as f64 * f64::from(STEP_HZ) / flown as f64;
                let take =
                    Take { fps, proportions: figure.proportions, frames: self.frames.clone(), ..Take::default() };
                self.send(Errand::Offer(self.path(level), Box::new(take)));
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let Some((errands, thread)) = self.worker.take() {
            drop(errands);
            thread.join().map_err(|_| Error::new("keeping the best flight failed; see the log"))?;
        }
        Ok(())
    }
}
