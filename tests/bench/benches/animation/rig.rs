//! The benchmark's skeleton and clips, and two ways of playing them: ours, and a plain reference.

use echoform_anim::{Clip, Pose, Skeleton};
use echoform_assets::{Bone, Channel, Interpolation, Keys, Model, Node, Proportions, RawClip, Transform};
use glam::{Affine3A, Quat, Vec3};

pub const JOINTS: usize = 67;
pub const DURATION_S: f32 = 2.0;
pub const BLEND: f32 = 0.3;
const KEYS: usize = 61;

/// A humanoid with fifteen end joints, and two clips that key every joint's rotation and translation at 30 Hz. No
/// track is constant, so there is nothing for a runtime to skip.
pub fn model() -> Model {
    let proportions = Proportions::default();
    let node = |parent, translation| Node {
        parent,
        local: Transform { translation, ..Transform::IDENTITY },
        ..Node::default()
    };
    let bones = Bone::ALL.map(|bone| node(bone.parent().map(|parent| parent as usize), proportions.offsets_m[bone]));
    let ends = (0..JOINTS - Bone::COUNT).map(|end| node(Some(Bone::COUNT - 1 - 3 * end), Vec3::X * 0.03));
    let nodes: Vec<Node> = bones.into_iter().chain(ends).collect();
    Model { clips: vec![clip(&nodes, 3.1), clip(&nodes, 4.7)], nodes, ..Model::default() }
}

fn clip(nodes: &[Node], radians_a_second: f32) -> RawClip {
    let times_s: Vec<f32> = (0..KEYS).map(|key| DURATION_S * key as f32 / (KEYS - 1) as f32).collect();
    let mut channels = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let waves = times_s.iter().map(|time_s| {
            Vec3::from([0.0, 1.3, 2.9].map(|lag| (radians_a_second * time_s + lag + 0.7 * index as f32).sin()))
        });
        let rotations = Keys::Rotation(waves.clone().map(|wave| Quat::from_scaled_axis(0.5 * wave)).collect());
        let translations = Keys::Translation(waves.map(|wave| node.local.translation + 0.02 * wave).collect());
        let channel =
            |keys| Channel { node: index, interpolation: Interpolation::Linear, times_s: times_s.clone(), keys };
        channels.extend([channel(rotations), channel(translations)]);
    }
    RawClip { duration_s: DURATION_S, channels, ..RawClip::default() }
}

/// A way of doing the work.
pub trait Runtime {
    /// Samples both clips at a time, blends them and gives every joint in model space.
    fn pose(&mut self, time_s: f32) -> &[Affine3A];
}

pub struct Ours {
    pub skeleton: Skeleton,
    pub clips: [Clip; 2],
    pub poses: [Pose; 2],
    pub model_from_joints: Vec<Affine3A>,
}

impl Ours {
    pub fn new(model: &Model) -> Ours {
        let skeleton = Skeleton::from_model(model);
        Ours {
            clips: [0, 1].map(|clip| Clip::from_raw(&skeleton, &model.clips[clip])),
            poses: [skeleton.rest().clone(), skeleton.rest().clone()],
            model_from_joints: vec![Affine3A::IDENTITY; JOINTS],
            skeleton,
        }
    }
}

impl Runtime for Ours {
    fn pose(&mut self, time_s: f32) -> &[Affine3A] {
        let [pose, other] = &mut self.poses;
        self.clips[0].sample(time_s, pose);
        self.clips[1].sample(time_s, other);
        pose.blend(other, BLEND);
        self.skeleton.to_model_space(pose, &mut self.model_from_joints);
        &self.model_from_joints
    }
}

/// Figures only compare if the runtimes do the same work.
pub fn check(runtime: &mut dyn Runtime, reference: &mut dyn Runtime) {
    for time_s in [0.0, 0.41, 1.234, 1.99] {
        let same = runtime.pose(time_s).iter().zip(reference.pose(time_s)).all(|(a, b)| a.abs_diff_eq(*b, 2e-3));
        assert!(same, "the poses differ at {time_s} s");
    }
}

/// A search for each channel's keys, then one joint at a time.
pub struct Plain<'a> {
    model: &'a Model,
    locals: [Vec<Transform>; 2],
    model_from_joints: Vec<Affine3A>,
}

impl Plain<'_> {
    pub fn new(model: &Model) -> Plain<'_> {
        Plain { model, locals: [model.rest_locals(), model.rest_locals()], model_from_joints: Vec::new() }
    }
}

impl Runtime for Plain<'_> {
    fn pose(&mut self, time_s: f32) -> &[Affine3A] {
        for (clip, locals) in self.model.clips.iter().zip(&mut self.locals) {
            clip.sample(time_s, locals);
        }
        let blended = self.locals[0].iter().zip(&self.locals[1]).map(|(a, b)| Transform {
            translation: a.translation.lerp(b.translation, BLEND),
            rotation: a.rotation.lerp(b.rotation, BLEND),
            scale: a.scale.lerp(b.scale, BLEND),
        });
        to_model_space(self.model, blended, &mut self.model_from_joints)
    }
}

pub fn to_model_space<'a>(
    model: &Model,
    locals: impl Iterator<Item = Transform>,
    model_from_joints: &'a mut Vec<Affine3A>,
) -> &'a [Affine3A] {
    model_from_joints.clear();
    for (node, local) in model.nodes.iter().zip(locals) {
        let local = local.to_affine();
        model_from_joints.push(node.parent.map_or(local, |parent| model_from_joints[parent] * local));
    }
    model_from_joints
}
