//! The parts of a model that follow joints.

use std::collections::BTreeMap;

use echoform_assets::SeenBy;
use glam::{Affine3A, Vec3};

use super::{Builder, Built, Part, Triangle};
use crate::cull::Sphere;
use crate::model::{Batch, BatchKind, Joint, Role, Style, simplify};
use crate::uniforms::{Influences, NONE};
use crate::{Error, Result};

/// About how many triangles an avatar keeps for shadows and for the distance.
const COARSE_TRIANGLES: usize = 3500;
/// The wearer does not see a vertex that the head pulls harder than this, out of 255.
const HEAD_WEIGHT: u32 = 64;

impl Builder<'_> {
    /// The number of a skin's joint, or of a node that carries a rigid mesh. Only those that are used get one.
    fn joint(&mut self, skin: Option<usize>, index: usize) -> Result<u16> {
        let number = *self.joint_numbers.entry((skin, index)).or_insert_with(|| {
            let (node, node_from_bind) = match skin.map(|skin| &self.model.skins[skin]) {
                Some(skin) => (skin.joints[index], skin.joint_from_bind[index]),
                None => (index, Affine3A::IDENTITY),
            };
            let model_from_node_at_rest = self.model_from_nodes[node];
            let moves = skin.is_some() || self.flags[node].moves;
            self.out.joints.push(Joint {
                node,
                moves,
                node_from_bind,
                model_from_node_at_rest,
                reach: Sphere::default(),
            });
            self.out.joint_skins.push(skin);
            self.out.joints.len() - 1
        });
        u16::try_from(number).map_err(|_| Error::Unsupported("a model has over 65,536 moving parts".into()))
    }

    fn influences(&mut self, part: Part<'_>, vertex: usize) -> Result<Influences> {
        let skin = self.model.nodes[part.node].skin;
        let (Some(_), Some(joints), Some(weights)) =
            (skin, part.primitive.joints.get(vertex), part.primitive.weights.get(vertex))
        else {
            return Ok(Influences { joints: [self.joint(None, part.node)?; 4], weights: [255, 0, 0, 0] });
        };
        let mut order = [0, 1, 2, 3];
        order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        let lesser = [1, 2, 3].map(|rank| (weights[order[rank]] * 255.0).round().clamp(0.0, 127.0) as u8);
        // The largest takes up the rounding, since weights that miss one would pull toward the world's origin.
        let weights =
            [lesser.iter().fold(255, |left: u8, &weight| left.saturating_sub(weight)), lesser[0], lesser[1], lesser[2]];
        let mut influences = Influences { joints: [0; 4], weights };
        for (rank, joint) in influences.joints.iter_mut().enumerate() {
            *joint = self.joint(skin, joints[order[if weights[rank] > 0 { rank } else { 0 }]].into())?;
        }
        Ok(influences)
    }

    pub(super) fn add_posed(&mut self, parts: &[Part<'_>], role: Role, head_nodes: &[bool]) -> Result<()> {
        // For each style: what only the wearer sees, what everyone sees, and what only others see.
        let mut groups: BTreeMap<Style, [Vec<Triangle>; 3]> = BTreeMap::new();
        let mut numbers = BTreeMap::new();
        for &part in parts {
            let material = *numbers.entry(part.material as usize).or_insert_with_key(|&source| {
                self.out.posed_materials.push(self.out.still_materials[source]);
                self.out.posed_sources.push(source);
                self.out.posed_sources.len() as u32 - 1
            });
            let first = self.out.influences.len();
            for vertex in 0..part.primitive.positions.len() {
                let influences = self.influences(part, vertex)?;
                self.out.influences.push(influences);
            }
            let inside_out = self.out.model_from_bind(first).matrix3.determinant() < 0.0;
            let triangles = self.add_vertices(Part { material, ..part }, Affine3A::IDENTITY, inside_out);
            let vertices = &mut self.out.vertices[first..];
            vertices.iter_mut().for_each(|vertex| vertex.extra = NONE);
            self.out.morphs.add(part.node, part.primitive, vertices, &mut self.out.morph_offsets);
            let of_head = |&vertex: &u32| {
                let Influences { joints, weights } = self.out.influences[vertex as usize];
                let is_head = |joint: u16| head_nodes.get(self.out.joints[usize::from(joint)].node) == Some(&true);
                (0..4).filter(|&rank| is_head(joints[rank])).map(|rank| u32::from(weights[rank])).sum::<u32>()
                    > HEAD_WEIGHT
            };
            let group = groups.entry(part.style).or_default();
            for triangle in triangles {
                let audience = match self.model.nodes[part.node].seen_by {
                    SeenBy::Wearer => 0,
                    SeenBy::Auto if triangle.iter().any(of_head) => 2,
                    SeenBy::Auto | SeenBy::Everyone => 1,
                    SeenBy::Others => 2,
                };
                group[audience].push(triangle);
            }
        }
        self.out.measure_joints();

        let total: usize = groups.values().flatten().map(Vec::len).sum();
        let simplifies = role == Role::Avatar && total > COARSE_TRIANGLES * 3 / 2;
        let at_rest: Vec<Vec3> = (0..self.out.influences.len()).map(|vertex| self.out.rest_position(vertex)).collect();
        for (style, audiences) in groups {
            let [wearer, everyone, others] = audiences.each_ref().map(|triangles| self.add_indices(triangles));
            let (whole, worn) = (everyone.start..others.end, wearer.start..everyone.end);
            let coarse = if simplifies {
                let triangles = audiences[1..].concat();
                let target = (triangles.len() * COARSE_TRIANGLES / total).max(triangles.len() / 8);
                self.add_indices(&simplify::simplify(&triangles, &at_rest, target))
            } else {
                whole.clone()
            };
            self.out.batches.push(Batch { style, kind: BatchKind::Posed { whole, worn, coarse } });
        }
        Ok(())
    }
}

impl Built {
    /// At rest, by the joint that pulls the vertex hardest.
    fn model_from_bind(&self, vertex: usize) -> Affine3A {
        let joint = &self.joints[usize::from(self.influences[vertex].joints[0])];
        joint.model_from_node_at_rest * joint.node_from_bind
    }

    /// Where a skinned vertex is in the model's rest pose.
    pub fn rest_position(&self, vertex: usize) -> Vec3 {
        let Influences { joints, weights } = self.influences[vertex];
        let pull = |rank: usize| {
            let joint = &self.joints[usize::from(joints[rank])];
            let in_node = joint.node_from_bind.transform_point3(self.vertices[vertex].position);
            joint.model_from_node_at_rest.transform_point3(in_node) * (f32::from(weights[rank]) / 255.0)
        };
        (0..4).filter(|&rank| weights[rank] > 0).map(pull).sum()
    }

    fn measure_joints(&mut self) {
        let mut boxes = vec![(Vec3::MAX, Vec3::MIN); self.joints.len()];
        let mut morphed = vec![0.0; self.morphs.vertices as usize];
        for target in &self.morphs.targets {
            for offset in &self.morph_offsets[target.offsets.start as usize..target.offsets.end as usize] {
                morphed[offset.sum as usize] = target.reach.max(morphed[offset.sum as usize]);
            }
        }
        for (influences, vertex) in self.influences.iter().zip(&self.vertices) {
            let reach = morphed.get(vertex.extra as usize).copied().unwrap_or(0.0);
            for joint in influences.joints {
                let (low, high) = &mut boxes[usize::from(joint)];
                (*low, *high) = (low.min(vertex.position - reach), high.max(vertex.position + reach));
            }
        }
        for (joint, (low, high)) in self.joints.iter_mut().zip(boxes) {
            joint.reach = Sphere::around_points([low, high].into_iter());
        }
    }
}
