//! Save files, with the level and avatars that they name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use echoform_assets::{Error, Result, limits, write_atomically};
use echoform_sim::{AvatarId, Cast, Save};

use super::{Costume, Lane, Place, Session, Wardrobe};
use crate::files::home::{self, Shelf};
use crate::files::path_text;

/// The slot of the quick save.
pub(crate) const QUICK_SLOT: &str = "quick";

/// A save with everything that it needs, ready to be played or previewed.
pub(crate) struct Restored {
    pub save: Save,
    pub place: Arc<Place>,
    pub wardrobe: Wardrobe,
}

/// What is loaded already, and need not be again.
#[derive(Clone, Default)]
pub(crate) struct AtHand {
    pub(super) place: Option<Arc<Place>>,
    pub(super) costume: Option<Arc<Costume>>,
    /// Whether these stand in for the ones that the save names, as `--level` and `--avatar` do.
    pub(super) overrule: bool,
}

impl Restored {
    /// This reads files, so keep it off the frame's thread.
    pub fn read(path: &Path, at_hand: &AtHand) -> Result<Restored> {
        let save = Save::decode(&limits::read_file(path, limits::FILE_BYTES)?).map_err(|error| error.in_file(path))?;
        let needs =
            |what: &str, error: Error| Error::new(format!("the save's {what} cannot be opened: {error}")).in_file(path);
        let as_path = |name: &Option<String>| name.as_deref().map(path_text::decode);
        let costume = |name: &Option<String>, overrule: bool| {
            let known = at_hand.costume.clone().filter(|costume| overrule || costume.path == as_path(name));
            known.map_or_else(|| Costume::read(as_path(name).as_deref()), Ok).map_err(|error| needs("avatar", error))
        };
        let level = as_path(&save.cast.level);
        let place = at_hand.place.clone().filter(|place| at_hand.overrule || place.path == level);
        let place = place.map_or_else(|| Place::read(level.as_deref()), Ok).map_err(|error| needs("level", error))?;
        let is_used = |id: &u32| save.state().enemies().iter().any(|enemy| enemy.avatar().0 == *id);
        let echoes = save.cast.echo_avatars.iter().filter(|(id, _)| is_used(id));
        let echoes = echoes.map(|(&id, name)| Ok((id, costume(name, false)?))).collect::<Result<_>>()?;
        let wardrobe = Wardrobe { worn: costume(&save.cast.avatar, at_hand.overrule)?, echoes };
        Ok(Restored { save, place, wardrobe })
    }
}

impl Session {
    /// Saves the state that is shown into a named slot, replacing what was there.
    pub(crate) fn save(&mut self, slot: &str) {
        let (home, slot) = (self.home.clone(), slot.to_owned());
        self.save_to(move || home.path_for(Shelf::Saves, &slot, "save"));
    }

    pub(super) fn save_to(&mut self, path: impl FnOnce() -> Result<PathBuf> + Send + 'static) {
        let save = self.snapshot();
        let work = move || path().and_then(|path| write(&save, &path).map(|()| path));
        self.jobs.push(Lane::Quick, work, |session, path| {
            session.announce_file(format_args!("Saved {}", home::stem(&path)));
            Ok(())
        });
    }

    /// Plays on from a save once it has loaded. A bad one is a notice, and play goes on as it was.
    pub(super) fn load(&mut self, path: PathBuf) {
        let at_hand = self.view().at_hand();
        self.jobs.push(
            Lane::Quick,
            move || Restored::read(&path, &at_hand).map(|restored| (restored, path)),
            |session, (restored, path)| {
                session.restore(restored).map_err(|error| error.in_file(&path))?;
                session.notices.say(format_args!("Loaded {}", home::stem(&path)));
                Ok(())
            },
        );
    }

    pub(crate) fn quick_load(&mut self) {
        self.load(self.home.folder(Shelf::Saves).join(QUICK_SLOT).with_extension("save"));
    }

    pub(super) fn restore(&mut self, Restored { save, place, wardrobe }: Restored) -> Result<()> {
        let mut world = self.game.world().clone();
        world.level = place.level.clone();
        self.game.load(save, world)?;
        let is_new_level = !Arc::ptr_eq(&place, &self.content.place);
        (self.content.place, self.content.wardrobe) = (place, wardrobe);
        self.content.bestiary.dress(&mut self.content.wardrobe);
        if is_new_level { self.change_enemies() } else { Ok(()) }
    }

    pub(super) fn snapshot(&self) -> Save {
        let name = |path: &Option<PathBuf>| path.as_deref().map(path_text::encode);
        let ids =
            self.game.state().enemies().iter().map(|enemy| enemy.avatar()).filter(|&id| id != AvatarId::default());
        let mut cast = Cast::default();
        (cast.level, cast.avatar) = (name(&self.content.place.path), name(&self.content.wardrobe.worn.path));
        cast.echo_avatars = ids.map(|id| (id.0, name(&self.content.wardrobe.get(id).path))).collect::<BTreeMap<_, _>>();
        self.game.save(cast)
    }
}

pub(super) fn write(save: &Save, path: &Path) -> Result<()> {
    write_atomically(path, &save.encode().map_err(|error| error.in_file(path))?)
}
