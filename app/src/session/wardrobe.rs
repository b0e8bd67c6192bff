//! The avatars that the player and the echoes wear.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use echoform_anim::Retarget;
use echoform_assets::{Avatar, Result, Take, builtin, read_avatar};
use echoform_body::polish::Physique;
use echoform_sim::{AvatarId, Playback, Routine, State};

use super::{Lane, Session, absolute};

/// An avatar, ready to be posed.
pub(crate) struct Costume {
    /// `None` for the built-in doll.
    pub path: Option<PathBuf>,
    pub avatar: Arc<Avatar>,
    pub retarget: Retarget,
    /// How thick its limbs, head and trunk are, for keeping contacts.
    pub physique: Arc<Physique>,
}

impl Costume {
    pub fn read(path: Option<&Path>) -> Result<Arc<Costume>> {
        Ok(Costume::new(path, path.map_or_else(|| Ok(builtin::doll()), read_avatar)?))
    }

    pub(super) fn new(path: Option<&Path>, avatar: Avatar) -> Arc<Costume> {
        avatar.model.warnings.iter().for_each(|warning| tracing::warn!("{}: {warning}", avatar.name));
        let (retarget, physique) = (Retarget::new(&avatar), Arc::new(Physique::new(&avatar)));
        Arc::new(Costume { path: path.map(absolute), retarget, physique, avatar: Arc::new(avatar) })
    }

    /// The same for the same file, and never the default id, which means the player's own avatar.
    pub(super) fn id(&self) -> AvatarId {
        let mut hasher = std::hash::DefaultHasher::new();
        self.path.hash(&mut hasher);
        AvatarId(hasher.finish() as u32 | 1)
    }
}

/// The avatars that are in use.
pub(crate) struct Wardrobe {
    /// The player's.
    pub worn: Arc<Costume>,
    pub(super) echoes: BTreeMap<u32, Arc<Costume>>,
}

impl Wardrobe {
    /// What an enemy wears.
    pub fn get(&self, id: AvatarId) -> &Arc<Costume> {
        self.echoes.get(&id.0).unwrap_or(&self.worn)
    }
}

impl Session {
    /// Changes avatar once it has loaded; `None` is the doll. A bad file is a notice, and the old avatar stays.
    pub(super) fn wear(&mut self, path: Option<PathBuf>) {
        self.jobs.push(Lane::Slow, move || Costume::read(path.as_deref()), Session::put_on);
    }

    pub(super) fn put_on(&mut self, costume: Arc<Costume>) -> Result<()> {
        self.notices.say(format_args!("Wearing {}", costume.avatar.name));
        self.settings.avatar.clone_from(&costume.path);
        self.content.wardrobe.worn = costume;
        self.game.clear_history();
        Ok(())
    }

    /// Turns a take, with its edit, into an enemy: on the player's avatar, or on another (`Some(None)` is the doll).
    pub(super) fn summon(&mut self, take: Arc<Take>, avatar: Option<Option<PathBuf>>) {
        let loaded =
            self.content.wardrobe.echoes.values().find(|costume| Some(&costume.path) == avatar.as_ref()).cloned();
        let prepare = move || {
            let costume = avatar.map(|path| loaded.map_or_else(|| Costume::read(path.as_deref()), Ok)).transpose()?;
            Ok((Routine::new(&take), costume))
        };
        self.jobs.push(Lane::Slow, prepare, |session, (routine, costume)| {
            // An earlier echo is in no state until a step has been played since it was summoned.
            let earlier_step = std::mem::replace(&mut session.content.summoned_step, session.pace.steps);
            if session.game.playback() == Playback::Playing && earlier_step < session.pace.steps {
                session.forget_unworn();
            }
            let id = costume.as_ref().map_or(AvatarId::default(), |costume| costume.id());
            session.content.wardrobe.echoes.extend(costume.map(|costume| (id.0, costume)));
            session.game.summon(Arc::new(routine), id);
            Ok(())
        });
    }

    /// Lets go of the avatars that no design has, and no enemy in the history.
    fn forget_unworn(&mut self) {
        let enemies = self.game.history().filter_map(|tick| self.game.state_at(tick)).flat_map(State::enemies);
        let in_use: BTreeSet<u32> = enemies.map(|enemy| enemy.avatar().0).collect();
        self.content.wardrobe.echoes.retain(|id, _| in_use.contains(id));
        self.content.bestiary.dress(&mut self.content.wardrobe);
    }
}
