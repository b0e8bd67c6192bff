//! An avatar's animations as takes.

use std::collections::{HashMap, HashSet};

use glam::{Affine3A, EulerRot, Quat, Vec2};

use super::calibrate;
use super::follow::Follower;
use crate::humanoid::measure::transformed;
use crate::humanoid::stance::Stance;
use crate::humanoid::tree::Tree;
use crate::take::FPS_RANGE;
use crate::{
    Avatar, Bone, Channel, Error, Face, Model, PerBone, RawClip, Result, Rigid, Take, Transform, Vrm, limits, text,
};

/// A clip longer than this must have about a key a second, or a few bytes could ask for hours of frames.
const LONGEST_SPARSE_CLIP_S: f32 = 600.0;

impl Avatar {
    /// One of this avatar's clips, as if a performer of its proportions had been recorded.
    ///
    /// A rate that is not in [`FPS_RANGE`] is brought within that.
    pub fn clip_as_take(&self, clip: &RawClip, fps: f64) -> Take {
        let (model, rig) = (&self.model, &self.rig);
        let body_from_nodes = transformed(&model.model_from_nodes(&rig.t_pose), rig.body_from_model);
        let t_pose = Stance { map: &rig.nodes, space_from_nodes: &body_from_nodes };
        let tree = Tree::new(model);
        let follower = Follower::new(&tree, t_pose, &PerBone([Quat::IDENTITY; Bone::COUNT]), &rig.proportions);

        // Hair, props and controls move nothing that a take holds.
        let mut is_needed = vec![false; model.nodes.len()];
        let lineage = |node| std::iter::successors(Some(node), |&node: &usize| model.nodes[node].parent);
        follower.nodes().flat_map(lineage).for_each(|node| is_needed[node] = true);
        let needed: Vec<usize> = (0..is_needed.len()).filter(|&node| is_needed[node]).collect();
        let face_nodes = face_nodes(model);
        let is_read = |node: usize| is_needed.get(node) == Some(&true) || face_nodes.contains(&node);
        let channels = clip.channels.iter().filter(|channel| is_read(channel.node));
        let channels: HashMap<_, &Channel> =
            channels.map(|channel| ((channel.node, std::mem::discriminant(&channel.keys)), channel)).collect();

        let duration_s = f64::from(clip.duration_s);
        let most_frames = limits::FRAMES.min(limits::JOINT_FRAMES / (needed.len() + face_nodes.len()).max(1));
        let fps =
            fps.max(*FPS_RANGE.start()).min(*FPS_RANGE.end()).min((most_frames - 1) as f64 / duration_s.max(1e-3));
        let mut locals = model.rest_locals();
        let mut stage_from_nodes = vec![Affine3A::IDENTITY; locals.len()];
        let mut joints = vec![Rigid::IDENTITY; locals.len()];
        let face_rig = model.vrm.as_ref().filter(|_| clip.channels.iter().any(|it| face_nodes.contains(&it.node)));
        let (mut face_of_morphs, mut faces) = (model.clip_faces(clip), Vec::new());
        let frame = |frame: usize| {
            channels
                .values()
                .for_each(|channel| channel.sample((frame as f64 / fps) as f32, &mut locals[channel.node]));
            let face = face_rig.map(|vrm| vrm.face(&locals));
            faces.extend(face.or_else(|| Some(face_of_morphs.as_mut()?((frame as f64 / fps) as f32))));
            for &node in &needed {
                let stage_from_parent =
                    model.nodes[node].parent.map_or(rig.body_from_model, |parent| stage_from_nodes[parent]);
                stage_from_nodes[node] = stage_from_parent * locals[node].to_affine();
                let placed = Transform::from_affine(stage_from_nodes[node]);
                // A joint that is scaled to nothing, or beyond all numbers, holds its last place.
                if placed.scale.element_product().is_normal()
                    && placed.translation.abs().cmplt(glam::Vec3::splat(limits::MAGNITUDE)).all()
                {
                    joints[node] = Rigid::new(placed.translation, placed.rotation);
                }
            }
            follower.frame(|node| joints[node])
        };
        let frames = (0..=(duration_s * fps).round() as usize).map(frame).collect();
        let markers = clip.markers.clone();
        let mut take = Take { fps, proportions: rig.proportions, frames, faces, markers, ..Take::default() };
        calibrate::choose_floor(&mut take, rig.body_from_model.translation.y);
        take
    }

    /// The same at the clip's own rate.
    ///
    /// # Errors
    /// If it is very long and has hardly any keys, as only a dishonest file's is.
    pub fn clip_at_own_rate(&self, clip: &RawClip) -> Result<Take> {
        let keys = clip.channels.iter().map(|channel| channel.times_s.len()).max().unwrap_or(0);
        if clip.duration_s > LONGEST_SPARSE_CLIP_S.max(keys as f32) {
            let RawClip { name, duration_s, .. } = clip;
            return Err(Error::new(format!("the animation {name:?} claims {duration_s} s with only {keys} keys")));
        }
        Ok(self.clip_as_take(clip, clip.frame_rate()))
    }
}

impl Vrm {
    /// The face that a VRMA's nodes stand for, given each one's transform relative to its parent.
    pub(crate) fn face(&self, locals: &[Transform]) -> Face {
        let mut face = Face::default();
        for (name, node) in &self.expression_nodes {
            face.set_named(name, locals[*node].translation.x);
        }
        if let Some(node) = self.gaze_node {
            let (yaw_rad, pitch_rad, _) = locals[node].rotation.to_euler(EulerRot::YXZ);
            face.gaze_rad = Vec2::new(yaw_rad, pitch_rad);
        }
        face
    }
}

/// The nodes whose places stand for a VRMA's expressions and gaze.
pub fn face_nodes(model: &Model) -> HashSet<usize> {
    let nodes =
        model.vrm.iter().flat_map(|vrm| vrm.expression_nodes.iter().map(|&(_, node)| node).chain(vrm.gaze_node));
    nodes.collect()
}

/// The clip with this name or number.
pub fn pick<'a>(model: &'a Model, name: Option<&str>) -> Result<&'a RawClip> {
    let clips = &model.clips;
    let first = clips.first().ok_or_else(|| Error::new("it has no animation"))?;
    let Some(name) = name else { return Ok(first) };
    let found = (clips.iter().find(|clip| clip.name == name))
        .or_else(|| clips.iter().find(|clip| clip.name.eq_ignore_ascii_case(name)))
        // Blender exports `Walk` as `Armature|Walk`.
        .or_else(|| {
            clips.iter().find(|clip| clip.name.rsplit('|').next().is_some_and(|own| own.eq_ignore_ascii_case(name)))
        })
        .or_else(|| clips.get(name.parse::<usize>().ok()?));
    found.ok_or_else(|| {
        let nearest = text::nearest(name, clips.iter().map(|clip| clip.name.as_str())).unwrap_or_default();
        Error::new(format!("it has no animation {name:?}; the nearest of its {} is {nearest:?}", clips.len()))
    })
}
