//! Loose triangles under a bounding-volume hierarchy.

use echoform_assets::{Error, Model, Primitive, Result};
use glam::{Affine3A, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::shape::{SharedShape, TriMeshFlags, Triangle};

/// Beyond this, neighbouring `f32` values are further apart than a capsule is wide.
pub(super) const MAX_COORDINATE_M: f32 = 1.0e7;
/// Twice the area under which a triangle is a line, and has no normal to speak of.
const MIN_DOUBLE_AREA_M2: f32 = 1.0e-10;
/// Neighbours share a leaf, which makes the tree several times quicker to build.
const MAX_LEAF_FACES: usize = 4;
/// The tree is split by volume, so flat leaves need some thickness or it comes out lopsided.
const LEAF_MARGIN_M: f32 = 0.01;

/// A triangle in its platform's space.
#[derive(Clone, Copy)]
pub(crate) struct Face {
    pub triangle: Triangle,
    /// The bits of the layers that it is in.
    pub layers: u8,
}

impl Face {
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let Triangle { a, b, c } = self.triangle;
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }
}

pub(crate) struct Soup {
    faces: Vec<Face>,
    /// Leaf `n` holds the faces from `starts[n]` up to `starts[n + 1]`.
    starts: Vec<u32>,
    bvh: Bvh,
}

impl Soup {
    pub(super) fn new(faces: Vec<Face>) -> Soup {
        let mut leaves: Vec<Aabb> = Vec::new();
        let mut starts: Vec<u32> = Vec::new();
        for (index, face) in faces.iter().enumerate() {
            let own = face.bounds().loosened(LEAF_MARGIN_M);
            if let (Some(leaf), Some(&start)) = (leaves.last_mut(), starts.last()) {
                let both = leaf.merged(&own);
                if index - (start as usize) < MAX_LEAF_FACES && both.half_area() <= leaf.half_area() + own.half_area() {
                    *leaf = both;
                    continue;
                }
            }
            leaves.push(own);
            starts.push(index as u32);
        }
        starts.push(faces.len() as u32);
        Soup { faces, starts, bvh: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves) }
    }

    pub fn bounds(&self) -> Option<Aabb> {
        (!self.faces.is_empty()).then(|| self.bvh.root_aabb())
    }

    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    /// Visits, with its index, each face in a layer whose box passes `reaches`. Stops when `visit` gives false.
    #[inline]
    pub fn visit(
        &self,
        layer_bit: u8,
        reaches: impl Fn(Vec3, Vec3) -> bool,
        mut visit: impl FnMut(u32, &Triangle) -> bool,
    ) -> bool {
        self.bvh.leaves(|node| reaches(node.mins(), node.maxs())).all(|leaf| {
            (self.starts[leaf as usize]..self.starts[leaf as usize + 1]).all(|index| {
                let face = &self.faces[index as usize];
                let Aabb { mins, maxs } = face.bounds();
                face.layers & layer_bit == 0 || !reaches(mins, maxs) || visit(index, &face.triangle)
            })
        })
    }
}

/// The same triangles as rapier wants them, two-sided and with no bump at their seams; none if there are none.
pub(crate) fn mesh(triangles: impl Iterator<Item = Triangle>) -> Option<SharedShape> {
    let corners: Vec<Vec3> = triangles.flat_map(|triangle| *triangle.vertices()).collect();
    let indices = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    SharedShape::trimesh_with_flags(corners, indices, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED).ok()
}

pub(super) fn has_area(corners: [Vec3; 3]) -> bool {
    let ([a, b, c], least) = (corners.map(Vec3::as_dvec3), f64::from(MIN_DOUBLE_AREA_M2));
    (b - a).cross(c - a).length_squared() > least * least
}

fn primitives(model: &Model, node: usize) -> &[Primitive] {
    model.nodes[node].mesh.map_or(&[], |mesh| &model.meshes[mesh].primitives)
}

pub(super) fn triangle_count(model: &Model, node: usize) -> usize {
    primitives(model, node).iter().map(|primitive| primitive.indices.len() / 3).sum()
}

/// Adds the triangles of a node's mesh, as it stands at time 0, to its platform's.
pub(super) fn add_faces(
    model: &Model,
    node: usize,
    world_from_nodes: &[Affine3A],
    platform_from_world: Affine3A,
    layers: u8,
    faces: &mut Vec<Face>,
) -> Result<()> {
    let platform_from_node = platform_from_world * world_from_nodes[node];
    let mirrored = platform_from_node.matrix3.determinant() < 0.0;
    for primitive in primitives(model, node) {
        let skin = model.nodes[node].skin.filter(|_| !primitive.joints.is_empty() && !primitive.weights.is_empty());
        let place = |vertex: u32| {
            let position = primitive.positions[vertex as usize];
            let Some(skin) = skin.map(|skin| &model.skins[skin]) else {
                return platform_from_node.transform_point3(position);
            };
            let pulls = primitive.joints[vertex as usize].into_iter().zip(primitive.weights[vertex as usize]);
            let pull = |(joint, weight): (u16, f32)| {
                let in_joint = skin.joint_from_bind.get(usize::from(joint))?.transform_point3(position);
                Some(world_from_nodes[*skin.joints.get(usize::from(joint))?].transform_point3(in_joint) * weight)
            };
            pulls.filter_map(pull).sum()
        };
        for corners in primitive.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(place);
            if ![a, b, c].iter().all(|corner| corner.abs().cmple(Vec3::splat(MAX_COORDINATE_M)).all()) {
                return Err(Error::new(format!("its mesh reaches more than {MAX_COORDINATE_M} m from the origin")));
            }
            if has_area([a, b, c]) {
                let triangle = if mirrored { Triangle::new(a, c, b) } else { Triangle::new(a, b, c) };
                faces.push(Face { triangle, layers });
            }
        }
    }
    Ok(())
}
