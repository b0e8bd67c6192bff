//! Levels and rules: read from files or built in, and changed while running.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use echoform_anim::{Graph, GraphWatcher};
use echoform_assets::effect::Effects;
use echoform_assets::{Error, Model, Result, builtin, limits, read_model, text};
use echoform_body::{Pipeline, Registry};
use echoform_sim::{Level, Presets, Weapon, World};

use super::enemies::Bestiary;
use super::navigation::Navigation;
use super::{Costume, Lane, Notices, Session, Wardrobe, absolute};
use crate::files::home::{self, Home};
use crate::files::model_kind::{self, ModelKind};
use crate::files::motion::load_motion;
use crate::files::settings::Settings;
use crate::options::{Options, Overrides};

/// What the session has loaded.
pub(super) struct Content {
    pub place: Arc<Place>,
    pub wardrobe: Wardrobe,
    /// When on the clock a take was last made into an echo.
    pub summoned_step: u64,
    pub rules: Rules,
    pub bestiary: Bestiary,
    pub navigation: Navigation,
    pub graph_watcher: Option<(PathBuf, GraphWatcher)>,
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
        Place::new(path, path.map_or_else(|| Ok(builtin::level()), read_model)?)
    }

    fn new(path: Option<&Path>, model: Model) -> Result<Arc<Place>> {
        let name = path.unwrap_or(Path::new("the built-in level"));
        model.warnings.iter().for_each(|warning| tracing::warn!("{}: {warning}", name.display()));
        let level = Level::new(&model).map_err(|error| error.in_file(name))?;
        level.warnings().iter().for_each(|warning| tracing::warn!("{}: {warning}", name.display()));
        Ok(Arc::new(Place { path: path.map(absolute), model: Arc::new(model), level: Arc::new(level) }))
    }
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
    /// Each file is the one on the command line, else the one in the data folder, else built in. A bad one on the
    /// command line is an error, and a bad one in the data folder only a notice.
    pub fn read(options: &Options, home: &Home, stages: &Registry, notices: &mut Notices) -> Result<Rules> {
        let kept = |name| Some(home.root().join(name)).filter(|path| path.is_file());
        let presets = |path: Option<&Path>| path.map_or(Ok(Presets::builtin()), Presets::read);
        let effects = |path: Option<&Path>| path.map_or_else(|| Ok(Effects::builtin()), Effects::read);
        let pipeline = |path: Option<&Path>| match path {
            Some(path) => Pipeline::load(path, stages),
            None => Pipeline::parse(Pipeline::DEFAULT_JSON, stages),
        };
        let (weapons, weapon_models) =
            read_rule(options.weapons.as_deref(), kept("weapons.json"), read_weapons, notices)?;
        let presets = read_rule(options.movement.as_deref(), kept("movement.json"), presets, notices)?;
        let effects = read_rule(options.effects.as_deref(), kept("effects.json"), effects, notices)?;
        for (flag, name, warnings) in [
            (&options.movement, "movement.json", presets.warnings()),
            (&options.effects, "effects.json", effects.warnings()),
        ] {
            let path = flag.clone().unwrap_or_else(|| home.root().join(name));
            warnings.iter().for_each(|warning| notices.problem(format_args!("{}: {warning}", path.display())));
        }
        Ok(Rules {
            presets,
            pipeline: read_rule(options.stages.as_deref(), kept("stages.json"), pipeline, notices)?,
            weapons: weapons.into(),
            weapon_models,
            effects,
        })
    }

    /// Puts the rules that the settings choose into a world. An unknown name is an error, and the rest still applies.
    pub fn apply(&self, settings: &Settings, overrides: Overrides, world: &mut World) -> Result<()> {
        (world.pipeline, world.weapons) = (self.pipeline.clone(), self.weapons.clone());
        world.studio = settings.studio || overrides.studio;
        let mut switched = Ok(());
        for (stage, &enabled) in &settings.stages {
            if !world.pipeline.set_enabled(stage, enabled) {
                switched = Err(Error::new(format!("there is no stage called `{stage}`")).at("the `stages` setting"));
            }
        }
        world.tuning = self.presets.get(&settings.movement).map_err(|error| error.at("the `movement` setting"))?;
        switched
    }
}

/// `read` gives the built-in rules for no path.
fn read_rule<T>(
    given: Option<&Path>,
    kept: Option<PathBuf>,
    read: impl Fn(Option<&Path>) -> Result<T>,
    notices: &mut Notices,
) -> Result<T> {
    match read(given.or(kept.as_deref())) {
        Err(error) if given.is_none() && kept.is_some() => {
            notices.problem(format_args!("{error}. The built-in file is in use."));
            read(None)
        }
        rules => rules,
    }
}

/// The weapons, and the model of each.
fn read_weapons(path: Option<&Path>) -> Result<(Vec<Weapon>, Vec<Arc<Model>>)> {
    let weapons = match path {
        Some(path) => Weapon::parse_list(&text::decode(&limits::read_file(path, limits::JSON_BYTES)?))
            .map_err(|error| error.in_file(path))?,
        None => Weapon::parse_list(Weapon::BUILT_IN_JSON)?,
    };
    let axe = Arc::new(builtin::axe());
    let model = |weapon: &Weapon| match (&weapon.model, path) {
        (Some(name), Some(path)) => read_model(&path.with_file_name("").join(name)).map(Arc::new),
        _ => Ok(axe.clone()),
    };
    let models = weapons.iter().map(model).collect::<Result<_>>()?;
    Ok((weapons, models))
}

/// The graph in a file, which the game has to be able to run.
pub(super) fn playable(graph: Graph, path: &Path) -> Result<Arc<Graph>> {
    let refusal = || Error::new("the game needs a graph on the humanoid skeleton").in_file(path);
    graph.is_humanoid().then(|| Arc::new(graph)).ok_or_else(refusal)
}

impl Session {
    fn enter(&mut self, place: Arc<Place>) -> Result<()> {
        let mut world = self.game.world().clone();
        world.level = place.level.clone();
        self.game.set_world(world)?;
        self.content.place = place;
        self.change_enemies()
    }

    /// Does the natural thing with a file that was dropped on the window.
    pub(crate) fn open(&mut self, path: PathBuf) {
        match home::extension(&path).as_str() {
            "save" => self.load(path),
            "vrm" => self.wear(Some(path)),
            "glb" | "gltf" | "fbx" => self.open_model(path),
            "take" | "bvh" | "vrma" | "jsonl" => self.jobs.push(
                Lane::Slow,
                move || load_motion(&path, None),
                |session, take| {
                    session.summon(Arc::new(take), None);
                    Ok(())
                },
            ),
            _ => self.notices.problem(Error::new("this is not an avatar, a level, a motion or a save").in_file(path)),
        }
    }

    fn open_model(&mut self, path: PathBuf) {
        enum Opened {
            Level(Arc<Place>),
            Avatar(Arc<Costume>),
        }
        let read = move || match model_kind::read(&path)? {
            ModelKind::Level(model) => Place::new(Some(&path), *model).map(Opened::Level),
            ModelKind::Avatar(avatar) => Ok(Opened::Avatar(Costume::new(Some(&path), *avatar))),
        };
        self.jobs.push(Lane::Slow, read, |session, opened| match opened {
            Opened::Level(place) => session.enter(place),
            Opened::Avatar(costume) => session.put_on(costume),
        });
    }

    /// Takes up an edit of the `--graph` file. A broken one is a notice, and the old graph stays.
    pub(super) fn reload_graph(&mut self) -> Result<()> {
        let Some((path, watcher)) = &mut self.content.graph_watcher else { return Ok(()) };
        let Some(graph) = watcher.poll() else { return Ok(()) };
        let mut world = self.game.world().clone();
        world.graph = playable(graph?, path)?;
        self.notices.say(format_args!("Reloaded {}", path.display()));
        self.game.set_world(world)
    }
}
