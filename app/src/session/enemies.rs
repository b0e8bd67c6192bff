//! The enemies that people have designed: read from their files, and again whenever one of those changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, SystemTime};

use echoform_assets::{Error, Result, limits, text};
use echoform_sim::{AvatarId, EnemyDesign, EnemyKind, Weapon};

use super::{Costume, Session, Wardrobe};
use crate::files::home::{Shelf, extension, stem};
use crate::files::motion::load_motion;

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// An enemy with the file that it came from.
#[derive(Clone)]
pub(crate) struct Designed {
    pub path: PathBuf,
    pub design: EnemyDesign,
    pub kind: EnemyKind,
    costume: Option<Arc<Costume>>,
}

/// Each design's file, read or refused.
type Reading = Vec<(PathBuf, Result<Designed>)>;
/// Every file that a reading depended on, with when it was written.
type Stamps = Vec<(PathBuf, Option<SystemTime>)>;

#[derive(Default)]
pub(super) struct Bestiary {
    pub designs: Vec<Designed>,
    /// Dropping the sender ends the thread that watches.
    watcher: Option<(Sender<()>, Receiver<Reading>)>,
}

impl Bestiary {
    /// The wardrobe always has the designs' avatars, since any of them may be summoned in the next step.
    pub fn dress(&self, wardrobe: &mut Wardrobe) {
        let costume = |designed: &Designed| Some((designed.kind.avatar.0, designed.costume.clone()?));
        wardrobe.echoes.extend(self.designs.iter().filter_map(costume));
    }
}

fn read(path: &Path) -> Result<Designed> {
    let mut design = EnemyDesign::parse(&text::decode(&limits::read_file(path, limits::JSON_BYTES)?))?;
    if design.name.is_empty() {
        design.name = stem(path);
    }
    let beside = |name: &str| path.with_file_name("").join(name);
    let named = |error: Error| Error::new(error);
    let routine = design.routine(|take| load_motion(&beside(take), None).map_err(named))?;
    let costume = design.avatar.as_ref().map(|name| Costume::read(Some(&beside(name)))).transpose().map_err(named)?;
    let kind = EnemyKind::new(&design.name, routine, costume.as_ref().map_or(AvatarId::default(), |it| it.id()));
    Ok(Designed { path: path.to_owned(), design, kind, costume })
}

/// What becomes of each weapon that a design names and the rules lack.
fn unknown_weapons(design: &EnemyDesign, weapons: &[Weapon]) -> Vec<String> {
    let named: BTreeSet<&str> = design.moves.iter().filter_map(|it| it.weapon.as_deref()).collect();
    let unknown = named.into_iter().filter(|&name| !name.is_empty() && weapons.iter().all(|it| it.name != name));
    let instead = weapons.first().map_or("none".to_owned(), |first| format!("`{}`", first.name));
    unknown.map(|name| format!("there is no weapon called `{name}`, so {instead} is used")).collect()
}

/// The designs in some folders, those of an earlier folder first.
fn list(folders: &[PathBuf]) -> Vec<PathBuf> {
    let in_folder = |folder: &PathBuf| {
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        // An empty file is a name that the menu has claimed, and is about to fill.
        let is_design = |path: &PathBuf| extension(path) == "json" && path.metadata().is_ok_and(|file| file.len() > 0);
        files.filter(is_design).collect::<BTreeSet<_>>()
    };
    folders.iter().flat_map(in_folder).collect()
}

fn stamps(paths: impl IntoIterator<Item = PathBuf>) -> Stamps {
    paths.into_iter().map(|path| (path.clone(), path.metadata().and_then(|file| file.modified()).ok())).collect()
}

/// The designs, and the takes and avatars that they name.
fn read_all(listed: &Stamps) -> (Reading, Stamps) {
    let each = || listed.iter().map(|(path, _)| (path.clone(), read(path))).collect();
    let began = SystemTime::now();
    let (designs, reads) = limits::noting_reads(each);
    let (mut used, meanwhile) = (stamps(reads), began..SystemTime::now());
    // A file that was written meanwhile may have been read as it was before, so the next look must find it changed.
    for (_, written) in &mut used {
        written.take_if(|written| meanwhile.contains(written));
    }
    (designs, used)
}

/// Sends the designs each time that they differ from what `known` says was read, or at once if nothing was.
fn watch(folders: &[PathBuf], mut known: Option<[Stamps; 2]>, alive: &Receiver<()>, out: &Sender<Reading>) {
    while known.is_none() || alive.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
        let listed = stamps(list(folders));
        let is_same = |[was_listed, used]: &[Stamps; 2]| {
            *was_listed == listed && *used == stamps(used.iter().map(|(path, _)| path.clone()))
        };
        if !known.as_ref().is_some_and(is_same) {
            let (designs, used) = read_all(&listed);
            known = Some([listed, used]);
            // If the session has gone, the next wait ends the loop.
            let _ = out.send(designs);
        }
    }
}

impl Session {
    /// The level's own come first, so that its spawners get what its author meant.
    fn enemy_folders(&self) -> Vec<PathBuf> {
        let beside_level = self.content.place.path.as_ref().map(|level| level.with_file_name("enemies"));
        let mut folders: Vec<_> = beside_level.into_iter().chain([self.home.folder(Shelf::Enemies)]).collect();
        folders.dedup();
        folders
    }

    /// Reads the designs on this thread.
    pub(super) fn read_enemies(&mut self, watches: bool) -> Result<()> {
        // They are made on first use, which must not be in the middle of a fight.
        if watches {
            EnemyKind::built_in();
        }
        let listed = stamps(list(&self.enemy_folders()));
        let (designs, used) = read_all(&listed);
        self.take_up_enemies(designs)?;
        if watches { self.watch_enemies(Some([listed, used])) } else { Ok(()) }
    }

    /// A new level may have designs of its own. A run that watches no files reads them here, so that it repeats.
    pub(super) fn change_enemies(&mut self) -> Result<()> {
        if self.content.bestiary.watcher.is_some() { self.watch_enemies(None) } else { self.read_enemies(false) }
    }

    /// With nothing `known`, they are read again at once.
    pub(crate) fn watch_enemies(&mut self, known: Option<[Stamps; 2]>) -> Result<()> {
        let (folders, (alive, watched), (out, news)) = (self.enemy_folders(), channel(), channel());
        std::thread::Builder::new().name("enemies".into()).spawn(move || watch(&folders, known, &watched, &out))?;
        self.content.bestiary.watcher = Some((alive, news));
        Ok(())
    }

    pub(super) fn reload_enemies(&mut self) -> Result<()> {
        let news = self.content.bestiary.watcher.as_ref().and_then(|(_, news)| news.try_recv().ok());
        news.map_or(Ok(()), |designs| self.take_up_enemies(designs))
    }

    /// A design that has become broken is a notice, and stays as it was.
    fn take_up_enemies(&mut self, designs: Reading) -> Result<()> {
        let (old, mut new) = (std::mem::take(&mut self.content.bestiary.designs), Vec::new());
        for (path, designed) in designs {
            match designed {
                Ok(designed) => new.push(designed),
                Err(error) => {
                    new.extend(old.iter().find(|old| old.path == path).cloned());
                    self.notices.problem(error.in_file(path));
                }
            }
        }

        let mut world = self.game.world().clone();
        world.enemies = new.iter().map(|designed| designed.kind.clone()).collect();
        let level = self.content.place.path.as_deref().unwrap_or(Path::new("the built-in level")).display();
        world.warnings().iter().for_each(|warning| self.notices.problem(format_args!("{level}: {warning}")));
        for designed in &new {
            for warning in unknown_weapons(&designed.design, &world.weapons) {
                self.notices.problem(format_args!("{}: {warning}", designed.path.display()));
            }
        }
        self.content.bestiary.designs = new;
        self.content.bestiary.dress(&mut self.content.wardrobe);
        self.game.set_world(world)
    }
}
