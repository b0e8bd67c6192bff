//! One line of JSON for each step of the clock, for tests and for finding out what happened.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use echoform_anim::Retarget;
use echoform_assets::{Error, Result, create_exclusively};
use echoform_body::fit_live;
use echoform_sim::{Game, Level, LevelProp};
use glam::Vec3;

use super::{Sink, View};

pub(super) struct Trace {
    path: PathBuf,
    out: BufWriter<File>,
    /// Whether each frame's lines reach the file at once, for someone who is watching it.
    is_live: bool,
}

impl Trace {
    pub fn create(path: &Path, is_live: bool) -> Result<Trace> {
        Ok(Trace { path: path.to_owned(), out: BufWriter::with_capacity(1 << 16, create_exclusively(path)?), is_live })
    }
}

impl Sink for Trace {
    fn step(&mut self, view: View<'_>) -> Result<()> {
        let written = write_line(&mut self.out, view.game, &view.wardrobe.worn.retarget);
        written.map_err(|error| Error::from(error).in_file(&self.path))
    }

    fn frame(&mut self, _: View<'_>) -> Result<()> {
        if self.is_live { self.finish() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        self.out.flush().map_err(|error| Error::from(error).in_file(&self.path))
    }
}

fn write_line(out: &mut impl Write, game: &Game, avatar: &Retarget) -> std::io::Result<()> {
    let state = game.state();
    let (walker, collision) = (state.player().walker(), game.world().level.at(state.tick()));
    write!(out, r#"{{"tick": {}, "hash": "{:016x}""#, state.tick(), state.hash())?;
    write_vector(out, ", ", "feet", walker.feet(&collision))?;
    write_vector(out, ", ", "velocity", walker.velocity())?;
    write!(out, r#", "grounded": {}, "events": ["#, walker.is_grounded())?;
    for (index, event) in game.events().iter().enumerate() {
        write!(out, r#"{}"{}""#, if index == 0 { "" } else { ", " }, event.kind.name())?;
    }
    write!(out, r#"], "bones": {{"#)?;
    let figure = state.player().figure(&collision);
    let joints = avatar.joints(&fit_live(avatar, &figure.pose, &figure.proportions));
    for (index, (bone, joint)) in joints.iter().filter(|(bone, _)| avatar.has(*bone)).enumerate() {
        let position = figure.world_from_stage.transform_point(joint.position);
        write_vector(out, if index == 0 { "" } else { ", " }, bone.name(), position)?;
    }
    write!(out, r#"}}, "props": {{"#)?;
    for (index, prop) in state.props().iter().enumerate() {
        write!(out, "{}", if index == 0 { "" } else { ", " })?;
        write_prop_key(out, &game.world().level, prop.index())?;
        write!(out, ": ")?;
        serde_json::to_writer(&mut *out, &prop.world_from_node(&game.world().level).to_array())?;
    }
    writeln!(out, "}}}}")
}

/// The node's name. A later prop with the same one has its node's number after it, as in `crate#12`.
fn write_prop_key(out: &mut impl Write, level: &Level, index: usize) -> serde_json::Result<()> {
    let LevelProp { name, node, .. } = &level.props()[index];
    match level.props()[..index].iter().any(|earlier| earlier.name == *name) {
        true => serde_json::to_writer(out, &format_args!("{name}#{node}")),
        false => serde_json::to_writer(out, name),
    }
}

fn write_vector(out: &mut impl Write, separator: &str, key: &str, vector: Vec3) -> std::io::Result<()> {
    write!(out, r#"{separator}"{key}": "#)?;
    Ok(serde_json::to_writer(out, &vector)?)
}
