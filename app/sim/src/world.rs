//! What the game is played in and with. None of it changes in a step.

use std::sync::Arc;

use echoform_anim::Graph;
use echoform_assets::{Error, Result};
use echoform_body::Pipeline;

use crate::level::{SpotKind, markers};
use crate::routine::EnemyKind;
use crate::{Level, Tuning, Weapon};

/// The level and the rules. It is cheap to clone.
///
/// ```
/// use echoform_sim::{Game, Level, World};
///
/// let mut world = World::new(Level::new(&echoform_assets::builtin::level())?);
/// world.tuning.gravity_mps2 = 1.6;
/// world.weapons = [].into();
/// assert!(Game::new(world)?.state().axes().is_empty());
/// # Ok::<(), echoform_assets::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct World {
    /// What there is to stand on and run into.
    pub level: Arc<Level>,
    /// How characters move.
    pub tuning: Tuning,
    /// What happens to tracking on its way to the avatar.
    pub pipeline: Pipeline,
    /// What animates every character. It runs on the humanoid skeleton.
    pub graph: Arc<Graph>,
    /// The player starts with the first, if there are any.
    pub weapons: Arc<[Weapon]>,
    /// For performing: the hands are empty but for what they pick up, and the only enemies are those asked for.
    pub studio: bool,
    /// What the level's spawners can name, besides [`EnemyKind::built_in`].
    pub enemies: Arc<[EnemyKind]>,
}

impl World {
    /// A level with the built-in rules.
    pub fn new(level: impl Into<Arc<Level>>) -> World {
        World {
            level: level.into(),
            tuning: Tuning::default(),
            pipeline: Pipeline::default(),
            graph: Arc::new(echoform_anim::builtin::character_graph()),
            weapons: Weapon::parse_list(Weapon::BUILT_IN_JSON).expect("the built-in weapons are valid").into(),
            studio: false,
            enemies: [].into(),
        }
    }

    /// What the level asks for that these rules lack.
    pub fn warnings(&self) -> Vec<String> {
        let unknown =
            markers::counted(self.level.spots(), SpotKind::Enemy).filter(|it| self.enemy_named(&it.name).is_none());
        unknown
            .map(|spot| format!("node \"enemy_{}\" stays empty: there is no enemy of that name", spot.name))
            .collect()
    }

    /// A spawner's name may have a copy's number after it.
    pub(crate) fn enemy_named(&self, name: &str) -> Option<&EnemyKind> {
        let named =
            |name: &str| self.enemies.iter().chain(EnemyKind::built_in()).find(|it| it.name.eq_ignore_ascii_case(name));
        named(name).or_else(|| named(name.rsplit_once('.')?.0)).or_else(|| named(markers::unnumbered(name)))
    }

    /// A name that the list lacks, as in a take made with other weapons, is the first.
    pub(crate) fn weapon_named(&self, name: &str) -> Option<u8> {
        let index = self.weapons.iter().position(|weapon| weapon.name == name);
        (!self.weapons.is_empty()).then_some(index.unwrap_or(0) as u8)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.level.spots().iter().any(|spot| spot.kind == SpotKind::Enemy) {
            // They are made now, and not in the step that first needs one.
            EnemyKind::built_in();
        }
        if !self.graph.is_humanoid() {
            return Err(Error::new("the game's animation graph must run on the humanoid skeleton"));
        }
        self.tuning.check()?;
        Weapon::check_list(&self.weapons)
    }

    pub(crate) fn arms_the_player(&self) -> bool {
        !self.studio && !self.weapons.is_empty()
    }

    /// An index past the end, as in a save made with other weapons, is the first. With none there are no axes to ask.
    pub(crate) fn weapon(&self, index: u8) -> &Weapon {
        self.weapons.get(usize::from(index)).unwrap_or(&self.weapons[0])
    }
}
