//! Writes models and their animations as GLB.

use std::io::Write;
use std::path::Path;

use glam::{Affine3A, Vec3};
use serde_json::json;

use super::HALF_TURN;
use super::animation::{Property, write_clip};
use super::document::Document;
use super::nodes::{self, Placed};
use super::tracks::{Timing, Track};
use crate::{Avatar, Error, Marker, Model, RawClip, Result, Rigid, Transform};

/// The bytes of a `.glb` file with the avatar's meshes under their own node names, and `clip`, which animates
/// those nodes. Its markers are in the animation's `extras`.
///
/// One new node above the avatar's puts it in metres and facing +Z, whatever its own file did.
pub fn glb(avatar: &Avatar, clip: &RawClip) -> Result<Vec<u8>> {
    whole(&avatar.model, std::slice::from_ref(clip), Some(top(avatar)))
}

/// The bytes of a `.glb` file with a model as it stands, and all its clips.
pub fn model(model: &Model) -> Result<Vec<u8>> {
    whole(model, &model.clips, None)
}

fn whole(model: &Model, clips: &[RawClip], top: Option<(String, Transform)>) -> Result<Vec<u8>> {
    let (mut document, _) = start(model, clips, top, None)?;
    clips.iter().for_each(|clip| write_clip(clip, &mut document));
    let mut file = Vec::new();
    document.write(&mut file)?;
    Ok(file)
}

fn start(
    model: &Model,
    clips: &[RawClip],
    top: Option<(String, Transform)>,
    scratch_folder: Option<&Path>,
) -> Result<(Document, Placed)> {
    let mut document = Document::new(scratch_folder);
    if !model.licence.is_empty() {
        let fields: Vec<_> = model.licence.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        document.root["asset"]["copyright"] = json!(fields.join("; "));
    }
    let scene =
        document.push("scenes", if model.extras.is_empty() { json!({}) } else { json!({"extras": model.extras}) });
    document.root.insert("scene".into(), json!(scene));
    let placed = nodes::write(&mut document, model, clips, top)?;
    Ok((document, placed))
}

fn top(avatar: &Avatar) -> (String, Transform) {
    let mut name = String::from("Armature");
    while avatar.model.node_named(&name).is_some() {
        name.push_str(" root");
    }
    let file_from_model = Affine3A::from_quat(HALF_TURN) * avatar.rig.body_from_model;
    let (scale, rotation, translation) = file_from_model.to_scale_rotation_translation();
    (name, Transform { translation, rotation, scale })
}

/// One instant of an animation in a [`Glb`].
#[derive(Clone, Debug, Default)]
pub struct Keyframe {
    /// Each of the avatar's nodes, relative to its parent. Their scales are not written.
    pub locals: Vec<Transform>,
    /// For each of the avatar's nodes, the weight of each of its morph targets.
    pub weights: Vec<Vec<f32>>,
    /// Where each prop is in the stage, by the number that [`Glb::add_prop`] gave. `None`, or no entry, hides it.
    pub props: Vec<Option<Rigid>>,
    /// Whether `locals` include what springs and constraints do.
    pub is_baked: bool,
    #[doc(hidden)]
    pub _more: (),
}

impl Keyframe {
    /// A model at rest.
    pub fn rest(model: &Model) -> Keyframe {
        let weights = |node| model.morphs(node).iter().map(|morph| morph.rest_weight).collect();
        Keyframe {
            locals: model.rest_locals(),
            weights: (0..model.nodes.len()).map(weights).collect(),
            ..Keyframe::default()
        }
    }
}

/// Which part of a [`Keyframe`] a track holds.
#[derive(Clone, Copy)]
enum Source {
    Node(Property),
    Prop(usize, Property),
}

/// A `.glb` file, as [`glb`] writes one, with props and any number of animations. It is made a frame at a time, in
/// little memory however long they are.
pub struct Glb<'a> {
    avatar: &'a Avatar,
    document: Document,
    placed: Placed,
    /// Each prop's node, and where it was last seen.
    props: Vec<(usize, Rigid)>,
    animation: Option<Timing>,
    tracks: Vec<(usize, Source, Track)>,
    is_baked: bool,
}

impl<'a> Glb<'a> {
    /// Starts a file of an avatar. Keys wait in an unnamed file in `scratch_folder` once there are many.
    pub fn new(avatar: &'a Avatar, scratch_folder: &Path) -> Result<Glb<'a>> {
        let (document, placed) = start(&avatar.model, &[], Some(top(avatar)), Some(scratch_folder))?;
        Ok(Glb { avatar, document, placed, props: Vec::new(), animation: None, tracks: Vec::new(), is_baked: false })
    }

    /// Adds a root node that carries `model`, and gives its place in [`Keyframe::props`]. Add every prop before the
    /// first animation.
    pub fn add_prop(&mut self, name: &str, model: Option<&Model>) -> Result<usize> {
        let top = Some((name.to_owned(), Transform::IDENTITY));
        nodes::write(&mut self.document, model.unwrap_or(&Model::default()), &[], top)?;
        self.props.push((self.document.count("nodes") - 1, Rigid::default()));
        Ok(self.props.len() - 1)
    }

    /// Starts an animation, and ends the one before. Its markers and frame rate go in its `extras`.
    pub fn begin(&mut self, name: &str, fps: f64, markers: &[Marker]) -> Result<()> {
        self.end()?;
        self.animation = Some(Timing::new(name, fps, markers));
        let rest = Keyframe::rest(&self.avatar.model);
        for (node, (local, weights)) in rest.locals.iter().zip(&rest.weights).enumerate() {
            let mut add = |property, rest: Option<&[f32]>| {
                self.tracks.push((node, Source::Node(property), Track::new(property, rest)));
            };
            if self.placed.has_transform[node] {
                // A bone that stays at rest is keyed too, so that no other animation's pose shows through.
                let is_bone = self.avatar.rig.nodes.0.contains(&Some(node));
                add(Property::Translation, Some(&local.translation.to_array()));
                add(Property::Rotation, Some(&local.rotation.to_array()[..]).filter(|_| !is_bone));
            }
            if self.placed.has_mesh[node] && !weights.is_empty() {
                add(Property::Weights, Some(weights));
            }
        }
        for (prop, &(node, _)) in self.props.iter().enumerate() {
            for property in [Property::Translation, Property::Rotation, Property::Scale] {
                self.tracks.push((node, Source::Prop(prop, property), Track::new(property, None)));
            }
        }
        Ok(())
    }

    /// Adds the next frame of the animation that was begun last.
    pub fn push(&mut self, frame: &Keyframe) -> Result<()> {
        let model = &self.avatar.model;
        let timing = self.animation.as_mut().ok_or_else(|| Error::new("no animation has been begun"))?;
        let weight_counts = (0..model.nodes.len()).map(|node| model.morphs(node).len());
        if frame.locals.len() != model.nodes.len() || !frame.weights.iter().map(Vec::len).eq(weight_counts) {
            return Err(Error::new("the keyframe is of another avatar"));
        }
        for ((_, last_seen), stage_from_prop) in self.props.iter_mut().zip(&frame.props) {
            *last_seen = stage_from_prop.unwrap_or(*last_seen);
        }
        for (node, source, track) in &mut self.tracks {
            let (local, property) = match *source {
                Source::Node(property) => (frame.locals[*node], property),
                Source::Prop(prop, property) => {
                    let Rigid { position, rotation } = self.props[prop].1;
                    let scale = if matches!(frame.props.get(prop), Some(Some(_))) { Vec3::ONE } else { Vec3::ZERO };
                    (Transform { translation: HALF_TURN * position, rotation: HALF_TURN * rotation, scale }, property)
                }
            };
            match property {
                Property::Translation => track.push(&local.translation.to_array(), &mut self.document),
                Property::Rotation => track.push(&local.rotation.to_array(), &mut self.document),
                Property::Scale => track.push(&local.scale.to_array(), &mut self.document),
                Property::Weights => track.push(&frame.weights[*node], &mut self.document),
            }?;
        }
        timing.frame_count += 1;
        self.is_baked |= frame.is_baked;
        Ok(())
    }

    /// Writes the file, and says what the avatar has that the file does not.
    pub fn finish(mut self, out: &mut dyn Write) -> Result<Vec<String>> {
        self.end()?;
        self.document.write(out)?;
        Ok(left_out(&self.avatar.model, self.is_baked))
    }

    fn end(&mut self) -> Result<()> {
        let Some(timing) = self.animation.take() else { return Ok(()) };
        timing.write(self.tracks.drain(..).map(|(node, _, track)| (node, track)), &mut self.document)
    }
}

fn left_out(model: &Model, is_baked: bool) -> Vec<String> {
    let is_unbaked = !is_baked && model.springs.len() + model.constraints.len() > 0;
    let changes_materials = model.expressions.iter().any(|it| !it.colors.is_empty() || !it.textures.is_empty());
    let omissions = [
        (!model.clips.is_empty(), "the avatar's own animations are left out"),
        (model.materials.iter().any(|it| it.toon.is_some()), "the avatar's toon shading becomes plain materials"),
        (changes_materials, "what the avatar's expressions do to colours and textures is left out"),
        // Only a file's own springs are the user's to lose.
        (model.vrm.is_some() && is_unbaked, "the avatar's springs and constraints do not move unless they are baked"),
    ];
    omissions.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.to_owned()).collect()
}
