//! Turns a model's nodes and primitives into compact vertices and as few batches as can be.

mod divide;
mod posed;

use std::collections::BTreeMap;
use std::ops::Range;

use echoform_assets::{Material, Model, Primitive, SurfaceMap};
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec4};

use super::flags::{self, Flags};
use super::materials::Styles;
use super::morphs::Morphs;
use super::{Batch, BatchKind, Joint, Role, Style, chunks};
use crate::cull::Sphere;
use crate::uniforms::{self, Influences, MorphOffset, Rows, Vertex, fold_normal};
use crate::{Error, Result};

/// A mesh at fewer nodes than this is copied into the merged triangles, which saves a draw...
const MIN_INSTANCES: usize = 16;
/// ...unless the copies would come to more triangles than this.
const MAX_COPIED_TRIANGLES: usize = 50_000;
/// Baking copies a mesh however many nodes have it, until that has added this many triangles to the level.
const MAX_COPIED_FOR_BAKING: usize = 500_000;
/// The baked light of a vertex that no lamp reaches and that sees the whole sky.
const UNBAKED: u32 = u32::from_le_bytes([0, 0, 0, 255]);

type Triangle = [u32; 3];

/// A model in the form that the GPU takes.
#[derive(Default)]
pub(super) struct Built {
    /// Those that follow joints come first.
    pub vertices: Vec<Vertex>,
    pub influences: Vec<Influences>,
    pub indices: Vec<u32>,
    pub batches: Vec<Batch>,
    pub still_materials: Vec<uniforms::Material>,
    pub posed_materials: Vec<uniforms::Material>,
    /// Which of the model's materials each posed one is.
    pub posed_sources: Vec<usize>,
    pub maps: Vec<SurfaceMap>,
    pub morphs: Morphs,
    pub morph_offsets: Vec<MorphOffset>,
    /// The first is the identity.
    pub nodes: Vec<Rows>,
    pub joints: Vec<Joint>,
    /// Each joint's skin, unless it carries a rigid mesh.
    pub joint_skins: Vec<Option<usize>>,
    pub still_bounds: Option<Sphere>,
}

/// What to prepare a model for.
#[derive(Clone, Copy)]
pub(super) struct Wants {
    /// Normal and metallic-roughness maps.
    pub maps: bool,
    /// Light that is kept at vertices, which needs them to be close together and not shared between nodes.
    pub baking: bool,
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
    flags: &'a [Flags],
    model_from_nodes: Vec<Affine3A>,
    joint_numbers: BTreeMap<(Option<usize>, usize), usize>,
    out: Built,
}

pub(super) fn build(model: &Model, role: Role, head_nodes: &[bool], wants: Wants) -> Result<Built> {
    // After the model's own materials come the default one and a mirror's.
    let silver =
        Material { base_color: Vec4::new(0.75, 0.85, 0.9, 1.0), metallic: 1.0, roughness: 0.1, ..Default::default() };
    let spare = [Material::default(), silver];
    let materials: Vec<&Material> = model.materials.iter().chain(&spare).collect();
    let (styles, all_flags) = (Styles::new(&materials, wants.maps), flags::of_nodes(model, role));

    let (mut posed, mut mirrors) = (Vec::new(), Vec::new());
    let mut still: BTreeMap<(usize, usize, Style), Vec<Part<'_>>> = BTreeMap::new();
    for (node, &flags) in all_flags.iter().enumerate() {
        let Some(mesh) = model.nodes[node].mesh.filter(|_| flags.visible) else { continue };
        let mirror = flags.mirror && !flags.moves;
        for (index, primitive) in model.meshes[mesh].primitives.iter().enumerate() {
            if primitive.indices.iter().any(|&vertex| vertex as usize >= primitive.positions.len()) {
                return Err(Error::Unsupported(format!("mesh {mesh} has an index past its last vertex")));
            }
            let material =
                if mirror { materials.len() - 1 } else { primitive.material.unwrap_or(model.materials.len()) };
            let part = Part { node, primitive, style: styles.at(material, flags), material: material as u32 };
            match primitive.indices.len() {
                0..3 => {}
                _ if flags.moves || part.style.toon => posed.push(part),
                _ if mirror => mirrors.push(part),
                _ => still.entry((mesh, index, part.style)).or_default().push(part),
            }
        }
    }

    let still_materials = materials.into_iter().map(uniforms::Material::new).collect();
    let mut builder = Builder {
        model,
        flags: &all_flags,
        model_from_nodes: model.model_from_nodes(&model.rest_locals()),
        joint_numbers: BTreeMap::new(),
        out: Built { still_materials, maps: styles.maps, nodes: vec![Affine3A::IDENTITY.into()], ..Built::default() },
    };
    builder.add_posed(&posed, role, head_nodes)?;
    builder.add_still(still.into_values(), wants.baking);
    mirrors.into_iter().for_each(|part| builder.add_mirror(part));
    Ok(builder.out)
}

impl Builder<'_> {
    /// Adds a part's vertices, moved by `transform`, and returns its triangles.
    fn add_vertices(&mut self, part: Part<'_>, transform: Affine3A, inside_out: bool) -> Vec<Triangle> {
        let Primitive { positions, normals, uvs, colors, indices, .. } = part.primitive;
        // MToon ignores vertex colours, and VRM exporters leave all sorts in them.
        let colors = if part.style.toon { &[][..] } else { &colors[..] };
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
                extra: UNBAKED,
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

    /// Each of `uses` is one primitive at all the nodes that draw it in one style.
    fn add_still<'p>(&mut self, uses: impl Iterator<Item = Vec<Part<'p>>>, baking: bool) {
        let mut merged: BTreeMap<Style, Vec<Triangle>> = BTreeMap::new();
        let mut instanced = Vec::new();
        let mut spare = if baking { MAX_COPIED_FOR_BAKING } else { 0 };
        for parts in uses {
            let copied = (parts.len() - 1) * parts[0].primitive.indices.len() / 3;
            let for_baking = if parts.len() >= MIN_INSTANCES { copied } else { 0 };
            if for_baking > spare || copied > MAX_COPIED_TRIANGLES {
                instanced.push(parts);
                continue;
            }
            spare -= for_baking;
            for part in parts {
                let transform = self.model_from_nodes[part.node];
                let triangles = self.add_vertices(part, transform, transform.matrix3.determinant() < 0.0);
                merged.entry(part.style).or_default().extend(triangles);
            }
        }
        if baking {
            let corners = |triangle: &Triangle| triangle.map(|vertex| self.out.vertices[vertex as usize].position);
            let longest_m = divide::longest_edge_m(merged.values().flatten().map(corners));
            for triangles in merged.values_mut() {
                *triangles = divide::divide(std::mem::take(triangles), &mut self.out.vertices, longest_m);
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

#[test]
fn baking_copies_only_so_many_triangles_however_many_meshes_repeat() {
    use echoform_assets::{Mesh, Node};
    let positions = vec![Vec3::ZERO, Vec3::X * 0.1, Vec3::Y * 0.1];
    let primitive = Primitive { positions, indices: [0, 1, 2].repeat(1000), ..Primitive::default() };
    let model = Model {
        nodes: vec![Node { mesh: Some(0), ..Node::default() }; 51],
        meshes: vec![Mesh { primitives: vec![primitive; 12], ..Mesh::default() }],
        ..Model::default()
    };
    let built = build(&model, Role::Level, &[], Wants { maps: false, baking: true }).unwrap();
    assert_eq!(built.batches.iter().filter(|batch| matches!(batch.kind, BatchKind::Instanced { .. })).count(), 2);
}
