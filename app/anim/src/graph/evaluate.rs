//! From a graph's state to a pose.

use glam::Quat;

use super::machine::Layer;
use super::state::{Carry, LayerState, Play, Values};
use super::tree::{Leaf, Mix, Source};
use super::{Graph, GraphState, offsets};
use crate::Pose;

/// Working memory for one graph, so that nothing allocates as it plays. Any number of characters can share one.
#[derive(Clone, Debug)]
pub struct Scratch {
    pub(super) output: Pose,
    pub(super) work: Work,
    /// A layer's pose before and after a change, each now and an instant later.
    pub(super) change: [Pose; 4],
}

#[derive(Clone, Debug)]
pub(super) struct Work {
    layer: Pose,
    fading: Pose,
    leaf: Pose,
}

/// What a pose depends on, apart from the layers' own states.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub values: &'a Values,
    pub blocks: &'a [offsets::Block],
    pub tracked: Option<&'a Pose>,
}

impl Graph {
    /// Working memory for [`Graph::advance`] and [`Graph::evaluate`].
    pub fn scratch(&self) -> Scratch {
        let pose = || self.skeleton.rest().clone();
        Scratch {
            output: pose(),
            work: Work { layer: pose(), fading: pose(), leaf: pose() },
            change: std::array::from_fn(|_| pose()),
        }
    }

    /// The pose, as a pure function of `state` and of `tracked`, which is what `{"source": "tracked"}` plays. Without
    /// it such a node shows the layers beneath. A state that belongs to another graph gives the rest pose.
    pub fn evaluate<'a, const BLOCKS: usize>(
        &self,
        state: &GraphState<BLOCKS>,
        tracked: Option<&Pose>,
        scratch: &'a mut Scratch,
    ) -> &'a Pose {
        let layers = if self.fits(&state.layers) { state.layers.as_slice() } else { &[] };
        let context = Context { values: &state.values, blocks: &state.blocks, tracked };
        self.stack(layers, context, &mut scratch.output, &mut scratch.work);
        &scratch.output
    }

    /// The first layers, one over another.
    pub(super) fn stack(&self, layers: &[LayerState], context: Context, output: &mut Pose, work: &mut Work) {
        output.clone_from(self.skeleton.rest());
        for (index, (layer, state)) in self.layers.iter().zip(layers).enumerate() {
            let weight = layer.weight(context.values);
            let idle = layer.state(&state.current).tree.is_none() && state.fade.is_none() && state.carry.is_none();
            if weight == 0.0 || idle {
                continue;
            }
            let pose = self.layer_pose(index, state, context, output, work);
            match &layer.mask {
                Some(mask) => output.blend_masked(pose, weight, mask),
                None if weight < 1.0 => output.blend(pose, weight),
                None => std::mem::swap(output, pose),
            }
        }
    }

    /// One layer over `below`, before its weight and mask.
    pub(super) fn layer_pose<'a>(
        &self,
        index: usize,
        state: &LayerState,
        context: Context,
        below: &Pose,
        work: &'a mut Work,
    ) -> &'a mut Pose {
        let (layer, Work { layer: pose, fading, leaf }) = (&self.layers[index], work);
        self.play(layer, &state.current, context, below, pose, leaf);
        if let Some((ramp, previous)) = &state.fade {
            self.play(layer, previous, context, below, fading, leaf);
            pose.blend(fading, 1.0 - ramp.weight());
        }
        match state.carry {
            Some((ramp, Carry::Inertia)) => {
                offsets::apply(context.blocks, index as u8, ramp.elapsed_s, ramp.duration_s, pose);
            }
            Some((ramp, Carry::Frozen)) => {
                fading.clone_from(self.skeleton.rest());
                offsets::apply(context.blocks, index as u8, 0.0, 1.0, fading);
                pose.blend(fading, 1.0 - ramp.weight());
            }
            None => {}
        }
        pose
    }

    fn play(&self, layer: &Layer, play: &Play, context: Context, below: &Pose, pose: &mut Pose, spare: &mut Pose) {
        let state = layer.state(play);
        let mut mix = Mix::default();
        mix.weigh(state, context.values);
        let mut total = 0.0;
        for leaf in mix.leaves.iter().filter(|leaf| !leaf.additive) {
            let first = total == 0.0;
            total += leaf.weight;
            let target = if first { &mut *pose } else { &mut *spare };
            if self.sample(leaf, play, context, target).is_none() {
                target.clone_from(below);
            }
            if !first {
                pose.blend(spare, leaf.weight / total);
            }
        }
        if total == 0.0 {
            pose.clone_from(below);
        }
        for leaf in mix.leaves.iter().filter(|leaf| leaf.additive) {
            if let Some(reference) = self.sample(leaf, play, context, spare) {
                pose.add(spare, reference, leaf.weight);
            }
        }
        if total > 0.0 {
            layer.facing_joints.iter().for_each(|&joint| self.keep_facing(joint, below, pose));
        }
        if let Some(weight) = state.shot.map(|shot| shot.weight(play.elapsed_s)).filter(|&weight| weight < 1.0) {
            pose.blend(below, 1.0 - weight);
        }
    }

    /// Writes a leaf's pose and gives its reference pose, unless it has no pose of its own.
    fn sample(&self, leaf: &Leaf, play: &Play, context: Context, pose: &mut Pose) -> Option<&Pose> {
        match leaf.source {
            Source::Clip(index) => {
                let playable = &self.playables[usize::from(index)];
                let time_s = playable.time_s(play.phases[usize::from(leaf.clock)]);
                playable.clip.as_ref()?.sample(time_s, pose);
                if let Some(root) = &playable.root {
                    root.remove(time_s, pose);
                }
                Some(&playable.reference)
            }
            Source::Tracked => {
                pose.clone_from(context.tracked.filter(|pose| pose.joint_count() == self.skeleton.joint_count())?);
                Some(self.skeleton.rest())
            }
            Source::Below => None,
        }
    }

    /// Turns `joint` about the vertical so that, hung from its parent in `below`, it faces as it does in `pose`.
    fn keep_facing(&self, joint: usize, below: &Pose, pose: &mut Pose) {
        let parent_rotation = |pose: &Pose| {
            std::iter::successors(self.skeleton.parent(joint), |&joint| self.skeleton.parent(joint))
                .fold(Quat::IDENTITY, |inner, joint| pose.get(joint).rotation * inner)
        };
        let beneath = parent_rotation(below);
        let turn = parent_rotation(pose) * beneath.conjugate();
        // The correction fades as the parents come to lie apart, where a heading means nothing.
        let upright = turn.y * turn.y + turn.w * turn.w;
        if upright > 1e-6 {
            let yaw = Quat::IDENTITY.lerp(Quat::from_xyzw(0.0, turn.y, 0.0, turn.w).normalize(), upright * upright);
            let mut local = pose.get(joint);
            local.rotation = beneath.conjugate() * yaw * beneath * local.rotation;
            pose.set(joint, local);
        }
    }
}
