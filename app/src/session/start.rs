//! Starts a session: reads everything that it needs, and only then opens what it writes.

use std::path::{Path, PathBuf};

use echoform_anim::{Graph, GraphWatcher};
use echoform_assets::{Error, Result, limits};
use echoform_body::Tracking;
use echoform_sim::{Game, World};

use super::clock::Clock;
use super::content::{self, Content};
use super::headset::Measuring;
use super::inputs::Inputs;
use super::jobs::Jobs;
use super::motion::Motion;
use super::outputs::Outputs;
use super::preferences::Preferences;
use super::streaming::Streaming;
use super::trace::Trace;
use super::{AtHand, Costume, Front, MAX_FRAME_EVENTS, Notices, Pace, Place, Plugs, Restored, Rules, Script, Session};
use super::{Taping, Wardrobe, steps_in};
use crate::files::home::Home;
use crate::files::outputs::{is_same_file, spare_inputs};
use crate::files::settings::Settings;
use crate::options::Options;

impl Session {
    /// Loads everything that the options and the settings name. This is the slow part of starting.
    pub fn new(options: &Options, plugs: &Plugs) -> Result<Session> {
        let (session, mut inputs) = limits::noting_reads(|| Session::read(options, plugs));
        let mut session = session?;
        inputs.extend(options.motion.clone());
        check_outputs(options, inputs)?;

        session.streaming.open(options, &mut session.notices)?;
        for open in &plugs.sources {
            session.inputs.sources.push(open(session.home.root())?);
        }
        for open in &plugs.sinks {
            session.outputs.sinks.push(open(session.home.root())?);
        }
        if let Some(path) = &options.record {
            session.record_to(path)?;
        }
        if let Some(path) = &options.trace {
            session.outputs.sinks.push(Box::new(Trace::create(path, !options.headless || options.real_time)?));
        }
        Ok(session)
    }

    fn read(options: &Options, plugs: &Plugs) -> Result<Session> {
        let home = Home::find(options.home.clone());
        let mut notices = Notices::default();
        let (settings, problem) = Settings::load(&home.settings_path());
        problem.into_iter().for_each(|problem| notices.problem(problem));
        let script = options.script.as_deref().map(Script::read).transpose()?.unwrap_or_default();
        if let Some((error, path)) =
            script.own_commands().find_map(|name| plugs.commands.get(name).err()).zip(options.script.as_ref())
        {
            return Err(error.in_file(path));
        }
        let read_motion = |path| Motion::read(path, options.clip.as_deref());
        let motion = options.motion.as_deref().map(read_motion).transpose()?;
        let rules = Rules::read(options, &home, &plugs.stages, &mut notices)?;

        let named = AtHand {
            place: options.level.as_deref().map(|path| Place::read(Some(path))).transpose()?,
            costume: options.avatar.as_deref().map(|path| Costume::read(Some(path))).transpose()?,
            overrule: true,
        };
        let restored = options.load.as_deref().map(|path| Restored::read(path, &named)).transpose()?;
        let place = restored.as_ref().map(|restored| restored.place.clone()).or(named.place);
        let place = place.map_or_else(|| Place::read(None), Ok)?;
        let worn = match restored.as_ref().map(|restored| restored.wardrobe.worn.clone()).or(named.costume) {
            Some(costume) => costume,
            None => Costume::read(settings.avatar.as_deref()).or_else(|error| {
                notices.problem(format_args!("{error}. Wearing the built-in avatar."));
                Costume::read(None)
            })?,
        };

        let mut world = World::new(place.level.clone());
        rules.apply(&settings, options.overrides(), &mut world).unwrap_or_else(|error| notices.problem(error));
        if let Some(path) = &options.graph {
            world.graph = content::playable(Graph::load(path)?, path)?;
        }
        let watched = options.graph.clone().filter(|_| !options.headless);
        let graph_watcher = watched.map(|path| (path.clone(), GraphWatcher::new(path, &world.graph)));
        let mut session = Session {
            game: Game::extended(world, plugs.extensions.clone())?,
            preferences: Preferences { applied: settings.clone(), overrides: options.overrides(), due_step: None },
            streaming: Streaming::new(options, &settings),
            settings,
            home,
            notices,
            front: Front::default(),
            measuring: Measuring::default(),
            content: Content {
                place,
                wardrobe: Wardrobe { worn, echoes: Default::default() },
                summoned_step: 0,
                rules,
                bestiary: Default::default(),
                navigation: Default::default(),
                graph_watcher,
            },
            pace: Pace { clock: Clock::default(), steps: 0, last_step: options.seconds.map(steps_in), fraction: 1.0 },
            inputs: Inputs {
                script,
                commands: plugs.commands.clone(),
                motion,
                sources: Vec::new(),
                tracking: Tracking::default(),
            },
            outputs: Outputs { sinks: Vec::new(), final_save: options.save.clone(), files_written: 0 },
            taping: Taping::default(),
            jobs: Jobs::start()?,
            events: Vec::with_capacity(MAX_FRAME_EVENTS),
            failure: None,
        };
        session.read_enemies(!options.headless)?;
        if let Some((restored, path)) = restored.zip(options.load.as_ref()) {
            session.restore(restored).map_err(|error| error.in_file(path))?;
        }
        Ok(session)
    }
}

fn check_outputs(options: &Options, mut inputs: Vec<PathBuf>) -> Result<()> {
    // Playing on from a save, and keeping the progress in it, is what was meant.
    if let Some((load, _)) = options.load.as_ref().zip(options.save.as_ref()).filter(|(a, b)| is_same_file(a, b)) {
        inputs.retain(|input| input != load);
    }
    let outputs = [
        ("--save", &options.save),
        ("--record", &options.record),
        ("--trace", &options.trace),
        ("--pose-stream", &options.pose_stream),
        ("--screenshot", &options.screenshot),
    ];
    let outputs: Vec<_> = outputs.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?))).collect();
    spare_inputs(&outputs, &inputs)?;

    let Some(folder) = &options.frames else { return Ok(()) };
    let is_in_film = |path: &&Path| {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_numbered = name.strip_suffix(".png").is_some_and(|stem| stem.len() >= 5 && stem.parse::<u32>().is_ok());
        is_numbered && is_same_file(&path, &folder.join(&*name))
    };
    let refusal =
        |path| Error::new("a picture of --frames would replace this file; give it another folder").in_file(path);
    let mut others = inputs.iter().map(PathBuf::as_path).chain(outputs.iter().map(|&(_, path)| path));
    others.find(is_in_film).map_or(Ok(()), |path| Err(refusal(path)))
}
