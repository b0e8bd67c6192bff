//! Morph targets as the GPU keeps them: 16 bytes for each vertex that a target moves, and nothing for the rest.

use std::ops::Range;

use echoform_assets::Primitive;
use glam::Vec3;

use crate::uniforms::{MorphOffset, NONE, Vertex};

/// A weight is held within this, which keeps 32 such targets on one vertex from overflowing their sum.
pub(crate) const MAX_WEIGHT: f32 = 16.0;
/// The steps in a model's largest offset.
const POSITION_STEPS: f32 = (1 << 22) as f32;
/// A normal can change by this much along an axis.
const NORMAL_REACH: f32 = 2.0;
/// The steps in that change. `shaders/morph.wgsl` has the size of one.
pub(crate) const NORMAL_STEPS: f32 = NORMAL_REACH * (1 << 20) as f32;

#[derive(Default)]
pub(crate) struct Morphs {
    /// A node's are together.
    pub targets: Vec<Target>,
    /// How many vertices any target moves.
    pub vertices: u32,
    /// The length that the sums count in.
    pub step: f32,
}

/// One morph target of one primitive at one node.
pub(crate) struct Target {
    pub node: usize,
    /// Among its mesh's.
    pub index: usize,
    pub offsets: Range<u32>,
    /// The largest offset along any axis, which the others are stored as shares of.
    pub reach: f32,
}

impl Morphs {
    /// Adds a primitive's targets, and gives each of its `vertices` that they move a place among the sums.
    pub fn add(&mut self, node: usize, primitive: &Primitive, vertices: &mut [Vertex], out: &mut Vec<MorphOffset>) {
        for (index, morph) in primitive.morphs.iter().enumerate() {
            let reach = morph.positions.iter().map(|offset| offset.abs().max_element()).fold(1e-20, f32::max);
            let first = out.len() as u32;
            for (nth, (&vertex, &position)) in morph.vertices.iter().zip(&morph.positions).enumerate() {
                let Some(Vertex { extra: sum, .. }) = vertices.get_mut(vertex as usize) else { continue };
                if *sum == NONE {
                    *sum = self.vertices;
                    self.vertices += 1;
                }
                let pack = |share: Vec3| (share * 32767.0).round().to_array().map(|value| value as i16);
                let normal = morph.normals.get(nth).copied().unwrap_or_default();
                out.push(MorphOffset {
                    sum: *sum,
                    position: pack(position / reach),
                    normal: pack(normal / NORMAL_REACH),
                });
            }
            if out.len() as u32 > first {
                self.step = self.step.max(reach / POSITION_STEPS);
                self.targets.push(Target { node, index, offsets: first..out.len() as u32, reach });
            }
        }
    }
}
