//! Turns poses into transforms for an avatar's own nodes, relative to their parents.

use echoform_assets::{Channel, Interpolation, Keys, RawClip, Take, Transform};
use glam::{Affine3A, Quat, Vec3};

use super::{Drive, Retarget};

/// A node that is nearer than this to its rest is written as at rest, so that rounding makes no keys.
const SAME_PLACE_M: f32 = 1e-4;
const SAME_ROTATION: f32 = 1e-5;

/// Which of an avatar's nodes an export moves.
#[derive(Clone, Debug)]
pub struct Locals {
    /// What no bone carries stays where the file has it, so that an export moves only the skeleton.
    is_carried: Vec<bool>,
    animated: Vec<usize>,
}

impl Locals {
    /// The nodes that the body drives, and `more`.
    pub fn new(retarget: &Retarget, more: impl IntoIterator<Item = usize>) -> Locals {
        let mut is_carried: Vec<bool> = Vec::with_capacity(retarget.node_count());
        for (node, parent) in retarget.parents.iter().enumerate() {
            is_carried.push(retarget.is_bone(node) || parent.is_some_and(|parent| is_carried[parent]));
        }
        let driven =
            (0..retarget.node_count()).filter(|&node| !matches!(retarget.drives[node].0, Drive::Carried { .. }));
        Locals { animated: driven.chain(more).filter(|&node| is_carried[node]).collect(), is_carried }
    }

    /// Every node in the T-pose, which may not be the file's rest pose.
    pub fn at_rest(&self, retarget: &Retarget) -> Vec<Transform> {
        (0..retarget.node_count()).map(|node| self.local(retarget, &retarget.t_pose, node)).collect()
    }

    /// Overwrites those of `locals` that move.
    pub fn update(&self, retarget: &Retarget, body_from_nodes: &[Affine3A], locals: &mut [Transform]) {
        self.animated.iter().for_each(|&node| locals[node] = self.local(retarget, body_from_nodes, node));
    }

    fn local(&self, retarget: &Retarget, body_from_nodes: &[Affine3A], node: usize) -> Transform {
        let body_from = |node: usize| if self.is_carried[node] { body_from_nodes[node] } else { retarget.t_pose[node] };
        let body_from_parent = retarget.parents[node].map_or(retarget.body_from_model, body_from);
        let (local, rest) = (body_from_parent.inverse() * body_from(node), retarget.rest_locals[node]);
        if !local.is_finite() && body_from(node).is_finite() {
            return rest;
        }
        let rotation = rotation_of(local, rest.scale);
        let turns = ![rotation, -rotation].iter().any(|rotation| rotation.abs_diff_eq(rest.rotation, SAME_ROTATION));
        // Rounding grows with the distance travelled.
        let noise_m = SAME_PLACE_M + 1e-6 * body_from_parent.translation.length();
        let stays =
            body_from_parent.transform_vector3(Vec3::from(local.translation) - rest.translation).length() <= noise_m;
        Transform {
            translation: if stays { rest.translation } else { local.translation.into() },
            rotation: if turns { rotation } else { rest.rotation },
            scale: rest.scale,
        }
    }
}

impl Retarget {
    /// A take as an animation of the avatar's nodes, in the model's own space, with a key for each frame.
    pub fn clip(&self, take: &Take) -> RawClip {
        let moved = Locals::new(self, []);
        let (mut posed, mut locals) = (self.t_pose.clone(), moved.at_rest(self));
        let mut tracks = vec![(Vec::new(), Vec::new()); self.node_count()];
        let all: Vec<usize> = (0..self.node_count()).collect();
        for (index, frame) in take.frames.iter().enumerate() {
            self.stage_from_nodes(&self.fit(&take.proportions, &frame.pose.transformed(frame.root)).into(), &mut posed);
            moved.update(self, &posed, &mut locals);
            // The other nodes need at most one key, where the T-pose is not the file's rest pose.
            for &node in if index == 0 { &all } else { &moved.animated } {
                let (Transform { translation, rotation, .. }, (translations, rotations)) =
                    (locals[node], &mut tracks[node]);
                // Importers that blend components, Blender among them, need neighbours on one hemisphere.
                let flipped = rotations.last().is_some_and(|&last: &Quat| last.dot(rotation) < 0.0);
                rotations.push(if flipped { -rotation } else { rotation });
                translations.push(translation);
            }
        }

        let mut channels = Vec::new();
        for (node, (translations, rotations)) in tracks.into_iter().enumerate().filter(|_| !take.frames.is_empty()) {
            let times_s: Vec<f32> = (0..rotations.len()).map(|frame| (frame as f64 / take.fps) as f32).collect();
            let rest = self.rest_locals[node];
            let moves = translations.iter().any(|&at| at != rest.translation);
            let turns = rotations.iter().any(|&turn| turn != rest.rotation && -turn != rest.rotation);
            let keys = [
                moves.then_some(Keys::Translation(translations)),
                (turns || self.is_bone(node)).then_some(Keys::Rotation(rotations)),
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

    fn is_bone(&self, node: usize) -> bool {
        self.bone_nodes.0.contains(&Some(node))
    }
}

/// The rotation that makes `local` together with the node's own `scale`, which may mirror any axis.
pub fn rotation_of(local: Affine3A, scale: Vec3) -> Quat {
    let rotation = (local * Affine3A::from_scale(scale.signum())).to_scale_rotation_translation().1;
    if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY }
}
