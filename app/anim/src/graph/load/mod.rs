//! Checking a graph file and resolving its names. An error's place is the JSON path to the value at fault.

mod clips;
mod layer;
mod library;
mod tree;

use std::path::{Path, PathBuf};

use echoform_assets::{Error, Proportions, Result, Rigid, text};
use glam::{Mat3, Quat, Vec3};

use self::library::Library;
use super::format::{self, GraphFile, Value};
use super::machine::{Parameter, Playable};
use super::socket::Socket;
use super::state::{MAX_LAYERS, MAX_PARAMETERS};
use super::tree::Input;
use super::{EventId, Graph, KeyId};
use crate::{Clips, Skeleton, stock};

impl Graph {
    /// Reads a graph file and the clips that it names, whose paths are relative to it.
    ///
    /// Unless the file names a `skeleton`, the graph runs on the humanoid with default proportions: clips from files
    /// are retargeted to that, and the [`crate::builtin::clips`] are there too.
    pub fn load(path: impl AsRef<Path>) -> Result<Graph> {
        Graph::load_noting(path.as_ref(), &mut Vec::new())
    }

    /// Builds a graph on `skeleton` from JSON that names `clips`. Paths in it are relative to the working directory.
    pub fn parse(json: &str, skeleton: &Skeleton, clips: &Clips) -> Result<Graph> {
        let file: GraphFile = text::parse_json(json)?;
        if file.skeleton.is_some() {
            return Err(fault("skeleton", "the program supplies this graph's skeleton, so the file may not name one"));
        }
        build(&file, &mut Library::new(Path::new(""), skeleton.clone(), clips.clone()))
    }

    /// As [`Graph::load`], adding to `files` each one that it tried to read, even when it fails.
    pub(super) fn load_noting(path: &Path, files: &mut Vec<PathBuf>) -> Result<Graph> {
        let file: GraphFile = text::read_json(path)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut library = Library::new(folder, Skeleton::humanoid(&Proportions::default()), Clips::default());
        let graph = match &file.skeleton {
            Some(model) => library.take_skeleton_from(model).map_err(|cause| fault("skeleton", cause)),
            None => {
                library.supplied = stock::clips();
                Ok(())
            }
        };
        let graph = graph.and_then(|()| build(&file, &mut library));
        for tried in library.tried {
            if !files.contains(&tried) {
                files.push(tried);
            }
        }
        graph.map_err(|error| error.in_file(path))
    }
}

/// A graph under construction.
struct Loader<'a> {
    file: &'a GraphFile,
    library: &'a mut Library,
    playables: Vec<Playable>,
    keys: Vec<String>,
    events: Vec<String>,
    /// In all trees so far, with a named tree counted at each use.
    nodes: usize,
}

fn build(file: &GraphFile, library: &mut Library) -> Result<Graph> {
    let parameters = parameters(file)?;
    for (index, name) in file.files.iter().enumerate() {
        library.search_too(name).map_err(|cause| fault(&format!("files[{index}]"), cause))?;
    }
    let mut loader = Loader { file, library, playables: Vec::new(), keys: Vec::new(), events: Vec::new(), nodes: 0 };
    // What no state uses yet is checked too, so that a mistake shows when it is made.
    for name in file.clips.names() {
        let place = format!("clips.{name}");
        require(file.trees.get(name).is_none(), &place, "a tree has this name too")?;
        loader.playable(name, &place)?;
    }
    for (name, tree) in &file.trees.0 {
        loader.tree(tree, &format!("trees.{name}"), Some(name))?;
    }
    let count = file.layers.len();
    require((1..=MAX_LAYERS).contains(&count), "layers", format!("a graph has 1 to {MAX_LAYERS} layers, not {count}"))?;
    let mut layers = Vec::new();
    for (index, layer) in file.layers.iter().enumerate() {
        let place = format!("layers[{index}]");
        let unique = file.layers[..index].iter().all(|other| other.name != layer.name);
        require(unique, &place, format!("another layer is named `{}`", layer.name))?;
        layers.push(loader.layer(layer, &place)?);
    }
    let sockets = file.sockets.0.iter().map(|(name, socket)| loader.socket(name, socket)).collect::<Result<_>>()?;
    let Loader { playables, keys, events, .. } = loader;
    Ok(Graph {
        skeleton: library.skeleton.clone(),
        has_root_motion: playables.iter().any(|playable| playable.root.is_some()),
        files: library.tried.clone(),
        reaches: super::offsets::reaches(&library.skeleton),
        parameters,
        playables,
        layers,
        sockets,
        keys,
        events,
    })
}

fn parameters(file: &GraphFile) -> Result<Vec<Parameter>> {
    let count = file.parameters.0.len();
    require(count <= MAX_PARAMETERS, "parameters", format!("there are {count}, and the most is {MAX_PARAMETERS}"))?;
    let parameter = |(name, written): &(String, format::Parameter)| {
        let place = format!("parameters.{name}");
        let range @ [least, most] = written.range.unwrap_or([-LARGEST, LARGEST]);
        let ordered = -LARGEST <= least && least <= most && most <= LARGEST;
        require(ordered, &format!("{place}.range"), "it must be [least, most], within a billion of zero")?;
        let inside = (least..=most).contains(&written.default);
        require(inside, &format!("{place}.default"), format!("{} is outside the range", written.default))?;
        let half_life_s = seconds(written.half_life, &format!("{place}.half_life"))?;
        Ok(Parameter { name: name.clone(), default: written.default, range, half_life_s })
    };
    file.parameters.0.iter().map(parameter).collect()
}

impl Loader<'_> {
    fn parameter(&self, name: &str, place: &str) -> Result<usize> {
        find("parameter", name, self.file.parameters.names(), place)
    }

    fn joint(&self, name: &str, place: &str) -> Result<usize> {
        find("bone", name, self.library.skeleton.names(), place)
    }

    fn input(&self, value: &Value, place: &str) -> Result<Input> {
        match value {
            Value::Number(number) => finite(*number, place).map(Input::Constant),
            Value::Name(name) => self.parameter(name, place).map(Input::Parameter),
        }
    }

    /// An input that is 1 unless given.
    fn factor(&self, value: Option<&Value>, place: &str) -> Result<Input> {
        value.map_or(Ok(Input::Constant(1.0)), |value| self.input(value, place))
    }

    fn key(&mut self, name: &str) -> KeyId {
        KeyId(intern(&mut self.keys, name))
    }

    fn event(&mut self, name: &str) -> EventId {
        EventId(intern(&mut self.events, name))
    }

    fn socket(&self, name: &str, written: &format::Socket) -> Result<Socket> {
        let place = format!("sockets.{name}");
        let joint = self.joint(&written.bone, &format!("{place}.bone"))?;
        let position = Vec3::from(written.position);
        require(position.is_finite(), &format!("{place}.position"), "a number is too large")?;
        let back = -written.forward.map_or(Vec3::NEG_Z, Vec3::from).normalize_or_zero();
        let right = written.up.map_or(Vec3::Y, Vec3::from).cross(back).try_normalize();
        let right = right.ok_or_else(|| fault(&place, "`forward` and `up` must be two different directions"))?;
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
        let (name, avatar_nodes) = (name.to_owned(), written.avatar_nodes.clone());
        Ok(Socket { name, joint, joint_from_socket: Rigid::new(position, rotation), avatar_nodes })
    }
}

/// No number in a graph is larger, so that sums and products of a few stay finite.
const LARGEST: f32 = 1e9;

fn intern(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    })
}

fn fault(place: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(cause).at(place)
}

fn require(holds: bool, place: &str, cause: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(fault(place, cause)) }
}

fn finite(number: f32, place: &str) -> Result<f32> {
    require(number.abs() <= LARGEST, place, "the number is too large").map(|()| number)
}

fn seconds(time_s: f32, place: &str) -> Result<f32> {
    require(time_s >= 0.0, place, format!("a time cannot be negative, and this is {time_s}"))?;
    // Anything shorter than a microsecond is none, so that it is safe to divide by the rest.
    finite(if time_s < 1e-6 { 0.0 } else { time_s }, place)
}

fn unknown<'a>(kind: &str, name: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    match text::nearest(name, names) {
        Some(nearest) => format!("unknown {kind} `{name}`; the nearest is `{nearest}`"),
        None => format!("unknown {kind} `{name}`; there are none"),
    }
}

fn find<'a>(kind: &str, name: &str, names: impl Iterator<Item = &'a str> + Clone, place: &str) -> Result<usize> {
    names.clone().position(|known| known == name).ok_or_else(|| fault(place, unknown(kind, name, names)))
}
