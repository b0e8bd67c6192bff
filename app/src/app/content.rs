//! Levels, avatars and rules: read from files or built in, and changed while running.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use echoform_anim::{Graph, Retarget};
use echoform_assets::effect::Effects;
use echoform_assets::{Avatar, Error, Model, Result, Take, builtin, limits, read_avatar, read_model, text};
use echoform_body::{Pipeline, Registry};
use echoform_sim::{AvatarId, Level, Presets, Routine, State, Weapon, World};

use super::App;
use crate::cli::PlayArgs;
use crate::convert;
use crate::home::{self, Home};
use crate::settings::Settings;

/// An avatar, ready to be posed.
pub(crate) struct Costume {
    /// `None` for the built-in doll.
    pub path: Option<PathBuf>,
    pub avatar: Arc<Avatar>,
    pub retarget: Retarget,
}

impl Costume {
    pub fn read(path: Option<&Path>) -> Result<Arc<Costume>> {
        let avatar = path.map_or_else(|| Ok(builtin::doll()), read_avatar)?;
        avatar.model.warnings.iter().for_each(|warning| tracing::warn!("{}: {warning}", avatar.name));
        Ok(Arc::new(Costume { path: path.map(absolute), retarget: Retarget::new(&avatar), avatar: Arc::new(avatar) }))
    }

    /// The same for the same file, and never the default id, which means the player's own avatar.
    fn id(&self) -> AvatarId {
        let mut hasher = std::hash::DefaultHasher::new();
        self.path.hash(&mut hasher);
        AvatarId(hasher.finish() as u32 | 1)
    }
}

/// A level as it is drawn and as it collides.
pub(crate) struct Place {
    /// `None` for the built-in level.
    pub path: Option<PathBuf>,
    pub model: Arc<Model>,
    pub level: Arc<Level>,
}

impl Place {
    pub fn read(path: Option<&Path>) -> Result<Arc<Place>> {
        let model = path.map_or_else(|| Ok(builtin::level()), read_model)?;
        let name = path.unwrap_or(Path::new("the built-in level"));
        model.warnings.iter().for_each(|warning| tracing::warn!("{}: {warning}", name.display()));
        let level = Level::new(&model).map_err(|error| error.in_file(name))?;
        Ok(Arc::new(Place { path: path.map(absolute), model: Arc::new(model), level: Arc::new(level) }))
    }
}

/// So that a save or a setting still finds the file from another working folder.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// What the JSON files say, before the settings choose among it.
pub(crate) struct Rules {
    pub presets: Presets,
    pipeline: Pipeline,
    weapons: Arc<[Weapon]>,
    /// What to draw for each weapon.
    pub weapon_models: Vec<Arc<Model>>,
    pub effects: Effects,
}

impl Rules {
    /// Each file is the one on the command line, else the one in the data folder, else built in.
    pub fn read(args: &PlayArgs, home: &Home, stages: &Registry) -> Result<Rules> {
        let find = |given: &Option<PathBuf>, name| {
            given.clone().or(Some(home.root().join(name)).filter(|path| path.is_file()))
        };
        let weapons_path = find(&args.weapons, "weapons.json");
        let weapons = match &weapons_path {
            Some(path) => Weapon::parse_list(&text::decode(&limits::read_file(path, limits::JSON_BYTES)?))
                .map_err(|error| error.in_file(path))?,
            None => Weapon::parse_list(Weapon::BUILT_IN_JSON)?,
        };
        let axe = Arc::new(builtin::axe());
        let model = |weapon: &Weapon| match (&weapon.model, &weapons_path) {
            (Some(name), Some(path)) => read_model(&path.with_file_name("").join(name)).map(Arc::new),
            _ => Ok(axe.clone()),
        };
        Ok(Rules {
            presets: find(&args.movement, "movement.json")
                .map_or(Ok(Presets::builtin()), |path| Presets::read(&path))?,
            pipeline: match find(&args.stages, "stages.json") {
                Some(path) => Pipeline::load(&path, stages)?,
                None => Pipeline::parse(Pipeline::DEFAULT_JSON, stages)?,
            },
            weapon_models: weapons.iter().map(model).collect::<Result<_>>()?,
            weapons: weapons.into(),
            effects: find(&args.effects, "effects.json")
                .map_or_else(|| Ok(Effects::builtin()), |path| Effects::read(&path))?,
        })
    }

    /// Puts the rules that the settings choose into a world. An unknown preset is an error, and leaves the old tuning.
    pub fn apply(&self, settings: &Settings, world: &mut World) -> Result<()> {
        (world.pipeline, world.weapons) = (self.pipeline.clone(), self.weapons.clone());
        for (stage, &enabled) in &settings.stages {
            world.pipeline.set_enabled(stage, enabled);
        }
        world.tuning = self.presets.get(&settings.movement).map_err(|error| error.at("the `movement` setting"))?;
        Ok(())
    }
}

/// The graph in a file, which the game has to be able to run.
pub(super) fn playable(graph: Graph, path: &Path) -> Result<Arc<Graph>> {
    let refusal = || Error::new("the game needs a graph on the humanoid skeleton").in_file(path);
    graph.is_humanoid().then(|| Arc::new(graph)).ok_or_else(refusal)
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

impl App {
    /// Changes avatar once it has loaded; `None` is the doll. A bad file is a notice, and the old avatar stays.
    pub(crate) fn wear(&mut self, path: Option<PathBuf>) {
        self.in_background(move || Costume::read(path.as_deref()), App::put_on);
    }

    fn put_on(&mut self, costume: Arc<Costume>) -> Result<()> {
        self.notices.say(format_args!("Wearing {}", costume.avatar.name));
        self.settings.avatar.clone_from(&costume.path);
        self.wardrobe.worn = costume;
        self.game.clear_history();
        Ok(())
    }

    /// Starts another level once it has loaded; `None` is the built-in one.
    pub(crate) fn enter_level(&mut self, path: Option<PathBuf>) {
        self.in_background(move || Place::read(path.as_deref()), App::enter);
    }

    fn enter(&mut self, place: Arc<Place>) -> Result<()> {
        let mut world = self.game.world().clone();
        world.level = place.level.clone();
        self.game.set_world(world)?;
        self.place = place;
        Ok(())
    }

    /// Turns a take, with its edit, into an enemy: on the player's avatar, or on another (`Some(None)` is the doll).
    pub(crate) fn summon(&mut self, take: Arc<Take>, avatar: Option<Option<PathBuf>>) {
        let loaded = self.wardrobe.echoes.values().find(|costume| Some(&costume.path) == avatar.as_ref()).cloned();
        let prepare = move || {
            let costume = avatar.map(|path| loaded.map_or_else(|| Costume::read(path.as_deref()), Ok)).transpose()?;
            Ok((Routine::new(&take), costume))
        };
        self.in_background(prepare, |app, (routine, costume)| {
            let enemies = app.game.history().filter_map(|tick| app.game.state_at(tick)).flat_map(State::enemies);
            let in_use: std::collections::BTreeSet<u32> = enemies.map(|enemy| enemy.avatar().0).collect();
            // While time is stopped, echoes that were summoned earlier have not formed yet.
            if app.game.playback() == echoform_sim::Playback::Playing && !app.is_busy() {
                app.wardrobe.echoes.retain(|id, _| in_use.contains(id));
            }
            let id = costume.as_ref().map_or(AvatarId::default(), |costume| costume.id());
            app.wardrobe.echoes.extend(costume.map(|costume| (id.0, costume)));
            if routine.strike_count() == 0 {
                app.notices.say("This echo has no blows. Give its take hit markers, or swing faster.");
            }
            app.game.summon(Arc::new(routine), id);
            Ok(())
        });
    }

    /// Does the natural thing with a file that was dropped on the window.
    pub(crate) fn open(&mut self, path: PathBuf) {
        match home::extension(&path).as_str() {
            "save" => self.load(path),
            "vrm" => self.wear(Some(path)),
            "glb" | "gltf" => self.open_model(path),
            "take" | "bvh" | "vrma" | "jsonl" => self.in_background(
                move || convert::load_motion(&path, None),
                |app, take| {
                    app.summon(Arc::new(take), None);
                    Ok(())
                },
            ),
            _ => self.notices.problem(Error::new("this is not an avatar, a level, a motion or a save").in_file(path)),
        }
    }

    /// A model with a skin is an avatar, and one without is a level.
    fn open_model(&mut self, path: PathBuf) {
        let probe = move || read_model(&path).map(|model| (model.skins.is_empty() && model.vrm.is_none(), path));
        self.in_background(probe, |app, (is_level, path)| {
            if is_level {
                app.enter_level(Some(path))
            } else {
                app.wear(Some(path))
            }
            Ok(())
        });
    }

    /// Takes up an edit of the `--graph` file. A broken one is a notice, and the old graph stays.
    pub(super) fn reload_graph(&mut self) -> Result<()> {
        let Some((path, watcher)) = &mut self.graph_watcher else { return Ok(()) };
        let Some(graph) = watcher.poll() else { return Ok(()) };
        let mut world = self.game.world().clone();
        world.graph = playable(graph?, path)?;
        self.notices.say(format_args!("Reloaded {}", path.display()));
        self.game.set_world(world)
    }
}
