//! The arena: its rules, what the player is shown of them, and the best score.

pub(super) mod rules;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::JoinHandle;

use rules::{Arena, BREATHER_S, Challenger, MOST_REWIND_S, Phase, WAVES};

use super::{Choice, seconds};
use crate::assets::{Error, Result, text, write_atomically};
use crate::{Builder, Hud, Page, Sink, View};

pub(super) fn add(builder: Builder) -> Builder {
    let best = Arc::new(AtomicU32::new(0));
    let (for_hud, for_page) = (best.clone(), best.clone());
    builder
        .component::<Arena>()
        .component::<Challenger>()
        .system(rules::run)
        .command("arena", Choice::Arena)
        .key('n', "arena")
        .sink(move |data_folder| Ok(Scorer::open(data_folder, &best)))
        .hud(move |view, hud| show_hud(view, hud, for_hud.load(Relaxed)))
        .page("Arena", "Ten waves, and each has learnt from the last", move |view, page| {
            show_page(view, page, for_page.load(Relaxed));
        })
}

fn current<'a>(view: View<'a>) -> Option<&'a Arena> {
    view.game.state().all::<Arena>().next().map(|(_, arena)| arena)
}

fn show_hud(view: View<'_>, hud: &mut Hud, best: u32) {
    let Some(arena @ &Arena { wave, score, streak, .. }) = current(view) else { return };
    match arena.phase {
        Phase::Breather => {
            let left_s = (BREATHER_S - seconds(view.game.state().tick().saturating_sub(arena.since_tick))).ceil();
            let news = if arena.learnt.is_empty() { "" } else { ". It has learnt your moves" };
            hud.line(format_args!("Wave {wave} of {WAVES} in {}{news}", left_s.max(1.0)));
        }
        Phase::Fight => {
            let left = arena.size() - arena.entered + arena.standing;
            hud.line(format_args!("Wave {wave}  ·  {left} left  ·  {score}  ×{streak}"));
        }
        Phase::Won => return hud.line(format_args!("You have won, with {score}. Your best is {best}")),
        Phase::Lost => hud.line(format_args!("Beaten in wave {wave}, with {score}. Your best is {best}")),
    }
    hud.gauge("Rewind", view.game.rewind_left_s().unwrap_or(0.0) / MOST_REWIND_S);
    hud.health();
}

fn show_page(view: View<'_>, page: &mut Page<'_>, best: u32) {
    let (wave, score) = current(view).map_or((0, 0), |arena| (arena.wave, arena.score));
    page.figures(&[("wave", &wave), ("score", &score), ("best", &best)]);
    page.text("The move that destroys an enemy comes back in the next wave, so do not lean on one trick.");
    page.text("Kills without being hit multiply your score, up to five times. A parry scores too.");
    page.text("You heal only between waves. You start with 6 s of rewind, and each wave earns 2 s more.");
    if page.button(if wave == 0 { "Enter the arena" } else { "Start again" }) {
        page.send(Choice::Arena);
        page.play();
    }
    if wave > 0 && page.button("Leave") {
        page.send(Choice::Neither);
        page.play();
    }
}

/// Keeps the best score in the data folder.
struct Scorer {
    path: PathBuf,
    best: Arc<AtomicU32>,
    written: u32,
    writing: Option<JoinHandle<()>>,
}

impl Scorer {
    fn open(data_folder: &Path, best: &Arc<AtomicU32>) -> Scorer {
        let path = data_folder.join("best-arena.json");
        let kept = path.exists().then(|| text::read_json(&path).inspect_err(|error| tracing::warn!("{error}")).ok());
        best.store(kept.flatten().unwrap_or(0), Relaxed);
        Scorer { path, best: best.clone(), written: best.load(Relaxed), writing: None }
    }

    fn write(&mut self) {
        let (path, best) = (self.path.clone(), self.best.load(Relaxed));
        let (earlier, folder) = (self.writing.take(), path.with_file_name(""));
        self.written = best;
        self.writing = Some(std::thread::spawn(move || {
            earlier.map(JoinHandle::join);
            let made = std::fs::create_dir_all(&folder).map_err(|error| Error::from(error).in_file(&folder));
            let written = made.and_then(|()| write_atomically(&path, best.to_string().as_bytes()));
            written.unwrap_or_else(|error| tracing::warn!("The best score was not kept: {error}"));
        }));
    }
}

impl Sink for Scorer {
    fn frame(&mut self, view: View<'_>) -> Result<()> {
        let arena = current(view);
        self.best.fetch_max(arena.map_or(0, |arena| arena.score), Relaxed);
        if self.best.load(Relaxed) > self.written && arena.is_none_or(|arena| arena.phase != Phase::Fight) {
            self.write();
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if self.best.load(Relaxed) > self.written {
            self.write();
        }
        self.writing.take().map(JoinHandle::join);
        Ok(())
    }
}
