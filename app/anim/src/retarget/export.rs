//! Turns a take into keys for an avatar's own nodes.

use echoform_assets::{Channel, Interpolation, Keys, RawClip, Take};
use glam::{Affine3A, Quat, Vec3};

use super::{Drive, Retarget};

impl Retarget {
    /// A take as an animation of the avatar's nodes, in the model's own space, with a key for each frame.
    pub fn clip(&self, take: &Take) -> RawClip {
        let is_bone = |node: usize| self.bone_nodes.0.contains(&Some(node));
        // What no bone carries stays where the file has it, so that an export moves only the skeleton.
        let mut is_carried: Vec<bool> = Vec::with_capacity(self.node_count());
        for (node, parent) in self.parents.iter().enumerate() {
            is_carried.push(is_bone(node) || parent.is_some_and(|parent| is_carried[parent]));
        }
        let is_animated = |node: usize| is_carried[node] && !matches!(self.drives[node].0, Drive::Carried { .. });

        let mut tracks = vec![(Vec::new(), Vec::new()); self.node_count()];
        let mut posed = self.t_pose.clone();
        for (index, frame) in take.frames.iter().enumerate() {
            self.stage_from_nodes(&self.fit(&take.proportions, &frame.pose.transformed(frame.root)).into(), &mut posed);
            let body_from = |node: usize| if is_carried[node] { posed[node] } else { self.t_pose[node] };
            // The other nodes need at most one key, where the T-pose is not the file's rest pose.
            for node in (0..self.node_count()).filter(|&node| index == 0 || is_animated(node)) {
                let (translations, rotations) = &mut tracks[node];
                let local = self.parents[node].map_or(self.body_from_model, body_from).inverse() * body_from(node);
                let rotation = rotation_of(local, self.rest_scales[node]);
                // Importers that blend components, Blender among them, need neighbours on one hemisphere.
                let flipped = rotations.last().is_some_and(|&last: &Quat| last.dot(rotation) < 0.0);
                rotations.push(if flipped { -rotation } else { rotation });
                translations.push(Vec3::from(local.translation));
            }
        }

        let mut channels = Vec::new();
        for (node, (translations, rotations)) in tracks.into_iter().enumerate().filter(|_| !take.frames.is_empty()) {
            let times_s: Vec<f32> = (0..rotations.len()).map(|frame| (frame as f64 / take.fps) as f32).collect();
            let (rest, body_from_parent) =
                (self.rest_locals[node], self.parents[node].map(|parent| self.t_pose[parent]));
            let parent_scale = body_from_parent.unwrap_or(self.body_from_model).x_axis.length();
            let rest_rotation = rotation_of(rest, self.rest_scales[node]);
            let moves = translations.iter().any(|at| at.distance(rest.translation.into()) * parent_scale > 1e-4);
            let turns = rotations.iter().any(|turn| turn.dot(rest_rotation).abs() < 1.0 - 1e-6);
            let keys = [
                moves.then_some(Keys::Translation(translations)),
                (turns || is_bone(node)).then_some(Keys::Rotation(rotations)),
            ];
            let channel = |keys| Channel { node, interpolation: Interpolation::Linear, times_s: times_s.clone(), keys };
            channels.extend(keys.into_iter().flatten().map(channel));
        }
        RawClip {
            name: String::new(),
            duration_s: take.duration_s() as f32,
            channels,
            markers: take.markers.clone(),
            ..RawClip::default()
        }
    }
}

/// The rotation that makes `local` together with the node's own `scale`, which may mirror any axis.
fn rotation_of(local: Affine3A, scale: Vec3) -> Quat {
    let rotation = (local * Affine3A::from_scale(scale.signum())).to_scale_rotation_translation().1;
    if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY }
}
