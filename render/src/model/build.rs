//! Turns a model's nodes and primitives into compact vertices and as few batches as can be.

use std::collections::BTreeMap;
use std::ops::Range;

use echoform_assets::{AlphaMode, Material, Model, Primitive, SeenBy};
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec4};

use super::{Batch, BatchKind, Coverage, Joint, Role, Style, chunks, simplify};
use crate::cull::Sphere;
use crate::uniforms::{self, Influences, Rows, Vertex, fold_normal};
use crate::{Error, Result};

/// A mesh at fewer nodes than this is copied into the merged triangles, which saves a draw...
const MIN_INSTANCES: usize = 16;
/// ...unless the copies would come to more triangles than this.
const MAX_COPIED_TRIANGLES: usize = 50_000;
/// About how many triangles an avatar keeps for shadows and for the distance.
const COARSE_TRIANGLES: usize = 3500;
/// The wearer does not see a vertex that the head pulls harder than this, out of 255.
const HEAD_WEIGHT: u32 = 64;

type Triangle = [u32; 3];

/// A model in the form that the GPU takes.
#[derive(Default)]
pub(super) struct Built {
    /// Those that follow joints come first.
    pub vertices: Vec<Vertex>,
    pub influences: Vec<Influences>,
    pub indices: Vec<u32>,
    pub batches: Vec<Batch>,
    pub materials: Vec<uniforms::Material>,
    /// The first is the identity.
    pub nodes: Vec<Rows>,
    pub joints: Vec<Joint>,
    /// Each joint's skin, unless it carries a rigid mesh.
    pub joint_skins: Vec<Option<usize>>,
    pub still_bounds: Option<Sphere>,
}

/// What a node's `extras`, and its ancestors', say about drawing it.
#[derive(Clone, Copy)]
struct Flags {
    visible: bool,
    mirror: bool,
    shadow: bool,
    backfaces: bool,
    moves: bool,
}

/// One primitive at one node.
#[derive(Clone, Copy)]
struct Part<'a> {
    node: usize,
    primitive: &'a Primitive,
    style: Style,
    material: u32,
}

struct Builder<'a> {
    model: &'a Model,
    model_from_nodes: Vec<Affine3A>,
    joint_numbers: BTreeMap<(Option<usize>, usize), usize>,
    out: Built,
}

pub(super) fn build(model: &Model, role: Role, head_nodes: &[bool]) -> Result<Built> {
    // After the model's own materials come the default one and a mirror's.
    let silver =
        Material { base_color: Vec4::new(0.75, 0.85, 0.9, 1.0), metallic: 1.0, roughness: 0.1, ..Default::default() };
    let spare = [Material::default(), silver];
    let materials: Vec<&Material> = model.materials.iter().chain(&spare).collect();

    let (mut posed, mut mirrors) = (Vec::new(), Vec::new());
    let mut still: BTreeMap<(usize, usize, Style), Vec<Part<'_>>> = BTreeMap::new();
    for (node, flags) in node_flags(model, role).into_iter().enumerate() {
        let Some(mesh) = model.nodes[node].mesh.filter(|_| flags.visible) else { continue };
        let mirror = flags.mirror && !flags.moves;
        for (index, primitive) in model.meshes[mesh].primitives.iter().enumerate() {
            if primitive.indices.iter().any(|&vertex| vertex as usize >= primitive.positions.len()) {
                return Err(Error::Unsupported(format!("mesh {mesh} has an index past its last vertex")));
            }
            let material =
                if mirror { materials.len() - 1 } else { primitive.material.unwrap_or(model.materials.len()) };
            let part = Part { node, primitive, style: style_of(materials[material], flags), material: material as u32 };
            match primitive.indices.len() {
                0..3 => {}
                _ if flags.moves => posed.push(part),
                _ if mirror => mirrors.push(part),
                _ => still.entry((mesh, index, part.style)).or_default().push(part),
            }
        }
    }

    let materials = materials.into_iter().map(material_record).collect();
    let mut builder = Builder {
        model,
        model_from_nodes: model.model_from_nodes(&model.rest_locals()),
        joint_numbers: BTreeMap::new(),
        out: Built { materials, nodes: vec![Affine3A::IDENTITY.into()], ..Built::default() },
    };
    builder.add_posed(&posed, role, head_nodes)?;
    builder.add_still(still.into_values());
    mirrors.into_iter().for_each(|part| builder.add_mirror(part));
    Ok(builder.out)
}

fn node_flags(model: &Model, role: Role) -> Vec<Flags> {
    let mut animated = vec![role == Role::Avatar; model.nodes.len()];
    if role == Role::Level {
        model.clips.iter().flat_map(|clip| &clip.channels).for_each(|channel| animated[channel.node] = true);
    }
    let root = Flags { visible: true, mirror: false, shadow: true, backfaces: role == Role::Level, moves: false };
    let mut all: Vec<Flags> = Vec::with_capacity(model.nodes.len());
    for (node, animated) in model.nodes.iter().zip(animated) {
        let parent = node.parent.map_or(root, |parent| all[parent]);
        let switch = |key: &str, inherited: bool| node.switch(key).unwrap_or(inherited);
        all.push(Flags {
            visible: switch("visible", parent.visible),
            mirror: role == Role::Level && switch("mirror", parent.mirror),
            shadow: switch("shadow", parent.shadow),
            backfaces: switch("backfaces", parent.backfaces),
            moves: parent.moves || animated || node.skin.is_some(),
        });
    }
    all
}

fn style_of(material: &Material, flags: Flags) -> Style {
    let coverage = match material.alpha {
        AlphaMode::Opaque => Coverage::Opaque,
        AlphaMode::Mask(_) => Coverage::Cut,
        AlphaMode::Blend => Coverage::Blend,
    };
    Style {
        coverage,
        two_sided: material.double_sided || flags.backfaces,
        casts_shadow: flags.shadow && coverage != Coverage::Blend,
        base_image: material.base_color_image,
        emissive_image: material.emissive_image,
    }
}

fn material_record(material: &Material) -> uniforms::Material {
    let shading = match material.toon_shade {
        Some(_) => 1.0,
        None if material.unlit => 2.0,
        None => 0.0,
    };
    let (cutoff, blends) = match material.alpha {
        AlphaMode::Opaque => (-1.0, 0.0),
        AlphaMode::Mask(cutoff) => (cutoff, 0.0),
        AlphaMode::Blend => (-1.0, 1.0),
    };
    uniforms::Material {
        base_color: material.base_color,
        emissive: material.emissive.extend(material.roughness.clamp(0.0, 1.0)),
        shade: material.toon_shade.unwrap_or_default().extend(material.metallic.clamp(0.0, 1.0)),
        mode: Vec4::new(shading, cutoff, blends, 0.0),
    }
}

impl Builder<'_> {
    /// Adds a part's vertices, moved by `transform`, and returns its triangles.
    fn add_vertices(&mut self, part: Part<'_>, transform: Affine3A, inside_out: bool) -> Vec<Triangle> {
        let Primitive { positions, normals, uvs, colors, indices, .. } = part.primitive;
        // MToon ignores vertex colours, and VRM exporters leave all sorts in them.
        let is_toon = self.model.materials.get(part.material as usize).is_some_and(|it| it.toon_shade.is_some());
        let colors = if is_toon { &[][..] } else { &colors[..] };
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let first = self.out.vertices.len() as u32;
        self.out.vertices.extend(positions.iter().enumerate().map(|(index, &position)| {
            let color = colors.get(index).map_or(Vec4::ONE, |color| color.clamp(Vec4::ZERO, Vec4::ONE));
            Vertex {
                position: transform.transform_point3(position),
                normal: fold_normal(cofactors * normals.get(index).copied().unwrap_or(Vec3::Y)),
                uv: uvs.get(index).unwrap_or(&Vec2::ZERO).to_array(),
                color: [color.x.sqrt(), color.y.sqrt(), color.z.sqrt(), color.w]
                    .map(|value| (value * 255.0 + 0.5) as u8),
                material: part.material,
            }
        }));
        let wind = |&[a, b, c]: &Triangle| if inside_out { [a, c, b] } else { [a, b, c] }.map(|index| first + index);
        indices.as_chunks().0.iter().map(wind).collect()
    }

    fn add_indices(&mut self, triangles: &[Triangle]) -> Range<u32> {
        let start = self.out.indices.len() as u32;
        self.out.indices.extend(triangles.as_flattened());
        start..self.out.indices.len() as u32
    }

    /// The number of a skin's joint, or of a node that carries a rigid mesh. Only those that are used get one.
    fn joint(&mut self, skin: Option<usize>, index: usize) -> Result<u16> {
        let number = *self.joint_numbers.entry((skin, index)).or_insert_with(|| {
            let (node, node_from_bind) = match skin.map(|skin| &self.model.skins[skin]) {
                Some(skin) => (skin.joints[index], skin.joint_from_bind[index]),
                None => (index, Affine3A::IDENTITY),
            };
            let model_from_node_at_rest = self.model_from_nodes[node];
            self.out.joints.push(Joint { node, node_from_bind, model_from_node_at_rest, reach: Sphere::default() });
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

    fn add_posed(&mut self, parts: &[Part<'_>], role: Role, head_nodes: &[bool]) -> Result<()> {
        // For each style: what only the wearer sees, what everyone sees, and what only others see.
        let mut groups: BTreeMap<Style, [Vec<Triangle>; 3]> = BTreeMap::new();
        for &part in parts {
            let first = self.out.influences.len();
            for vertex in 0..part.primitive.positions.len() {
                let influences = self.influences(part, vertex)?;
                self.out.influences.push(influences);
            }
            let inside_out = self.out.model_from_bind(first).matrix3.determinant() < 0.0;
            let triangles = self.add_vertices(part, Affine3A::IDENTITY, inside_out);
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
                let joint_of = |vertex: usize| self.out.influences[vertex].joints[0];
                self.add_indices(&simplify::simplify(&triangles, &at_rest, joint_of, target))
            } else {
                whole.clone()
            };
            self.out.batches.push(Batch { style, kind: BatchKind::Posed { whole, worn, coarse } });
        }
        Ok(())
    }

    /// Each of `uses` is one primitive at all the nodes that draw it in one style.
    fn add_still<'p>(&mut self, uses: impl Iterator<Item = Vec<Part<'p>>>) {
        let mut merged: BTreeMap<Style, Vec<Triangle>> = BTreeMap::new();
        let mut instanced = Vec::new();
        for parts in uses {
            let copied = (parts.len() - 1) * parts[0].primitive.indices.len() / 3;
            if parts.len() >= MIN_INSTANCES || copied > MAX_COPIED_TRIANGLES {
                instanced.push(parts);
                continue;
            }
            for part in parts {
                let transform = self.model_from_nodes[part.node];
                let triangles = self.add_vertices(part, transform, transform.matrix3.determinant() < 0.0);
                merged.entry(part.style).or_default().extend(triangles);
            }
        }
        for (style, triangles) in merged {
            let groups = chunks::group(&triangles, &self.out.vertices);
            let chunks: Vec<_> =
                groups.iter().map(|(triangles, bounds)| (self.add_indices(triangles), *bounds)).collect();
            self.include(Sphere::around(chunks.iter().map(|chunk| chunk.1)));
            self.out.batches.push(Batch { style, kind: BatchKind::Merged { chunks } });
        }
        instanced.iter().for_each(|parts| self.add_instanced(parts));
    }

    fn add_instanced(&mut self, parts: &[Part<'_>]) {
        let triangles = self.add_vertices(parts[0], Affine3A::IDENTITY, false);
        let indices = self.add_indices(&triangles);
        let transforms = parts.iter().map(|part| self.model_from_nodes[part.node]);
        let mut style = parts[0].style;
        style.two_sided |= transforms.clone().any(|transform| transform.matrix3.determinant() < 0.0);
        let mesh_bounds = Sphere::around_points(parts[0].primitive.positions.iter().copied());
        let instances: Vec<Sphere> = transforms.clone().map(|transform| mesh_bounds.transformed(&transform)).collect();
        let first_node = self.out.nodes.len() as u32;
        self.out.nodes.extend(transforms.map(Rows::from));
        let bounds = Sphere::around(instances.iter().copied());
        self.include(bounds);
        self.out.batches.push(Batch { style, kind: BatchKind::Instanced { indices, first_node, instances, bounds } });
    }

    fn add_mirror(&mut self, part: Part<'_>) {
        let triangles = self.add_vertices(part, self.model_from_nodes[part.node], false);
        let position = |vertex: u32| self.out.vertices[vertex as usize].position;
        let area = |&[a, b, c]: &Triangle| (position(b) - position(a)).cross(position(c) - position(a));
        let largest = triangles.iter().max_by(|a, b| area(a).length_squared().total_cmp(&area(b).length_squared()));
        let largest = largest.unwrap_or(&triangles[0]);
        let (origin, normal) = (position(largest[0]), area(largest).normalize_or(Vec3::Z));
        let across = Vec3::Y.cross(normal).normalize_or(Vec3::X);
        let up = normal.cross(across);
        let flat = triangles.as_flattened().iter().map(|&vertex| position(vertex) - origin);
        let flat = flat.map(|offset| Vec2::new(offset.dot(across), offset.dot(up)));
        let (low, high) = flat.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let corners = [(low.x, low.y), (high.x, low.y), (high.x, high.y), (low.x, high.y)];
        let corners = corners.map(|(x, y)| origin + across * x + up * y);
        self.include(Sphere::around_points(corners.into_iter()));
        let indices = self.add_indices(&triangles);
        let style = Style { two_sided: true, ..part.style };
        self.out.batches.push(Batch { style, kind: BatchKind::Mirror { indices, corners } });
    }

    fn include(&mut self, bounds: Sphere) {
        self.out.still_bounds = Some(Sphere::around(self.out.still_bounds.into_iter().chain([bounds])));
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
        for (influences, vertex) in self.influences.iter().zip(&self.vertices) {
            for joint in influences.joints {
                let (low, high) = &mut boxes[usize::from(joint)];
                (*low, *high) = (low.min(vertex.position), high.max(vertex.position));
            }
        }
        for (joint, (low, high)) in self.joints.iter_mut().zip(boxes) {
            joint.reach = Sphere::around_points([low, high].into_iter());
        }
    }
}
