//! Models on the GPU.

mod bake;
mod build;
mod chunks;
mod flags;
mod materials;
pub(crate) mod morphs;
mod shrink;
mod simplify;
mod surface;
mod textures;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use ash::vk;
use echoform_assets::{Avatar, Model};
use glam::{Affine3A, Vec3, Vec4};

pub use materials::Paint;
pub(crate) use materials::Style;
pub(crate) use surface::CARRIERS;

use crate::cull::Sphere;
use crate::gpu::layouts::{Binding, Sets};
use crate::gpu::lock;
use crate::gpu::memory::{self, Buffer};
use crate::gpu::upload::{self, Upload};
use crate::level_lights::Lamp;
use crate::library::{Library, SURFACE_SLOTS};
use crate::{Light, Result, uniforms};

/// What a model is for, which decides how it is prepared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Level,
    Prop,
    Avatar,
}

/// Triangles that can be drawn together.
pub(crate) struct Batch {
    pub style: Style,
    pub kind: BatchKind,
}

pub(crate) enum BatchKind {
    /// Still triangles in model space, in neighbourhoods that follow each other in the index buffer.
    Merged { chunks: Vec<(Range<u32>, Sphere)> },
    /// One mesh at many still nodes, which start at `first_node`.
    Instanced { indices: Range<u32>, first_node: u32, instances: Vec<Sphere>, bounds: Sphere },
    /// Triangles that follow joints: whole, as the wearer sees them, and simplified.
    Posed { whole: Range<u32>, worn: Range<u32>, coarse: Range<u32> },
    /// A flat, still mesh, with a rectangle round it.
    Mirror { indices: Range<u32>, corners: [Vec3; 4] },
}

/// A node that vertices follow.
#[derive(Clone, Copy)]
pub(crate) struct Joint {
    pub node: usize,
    /// Otherwise it stays at rest, and is a joint only because MToon's meshes all have one.
    pub moves: bool,
    pub node_from_bind: Affine3A,
    pub model_from_node_at_rest: Affine3A,
    /// Round the vertices that it pulls, in bind space.
    pub reach: Sphere,
}

/// A model that is ready to draw. Clones share it, and it is freed once no clone and no frame needs it.
#[derive(Clone)]
pub struct GpuModel(pub(crate) Arc<Loaded>);

pub(crate) struct Loaded {
    pub role: Role,
    /// Differs between all models, and rises with each.
    pub id: u64,
    pub batches: Vec<Batch>,
    pub joints: Vec<Joint>,
    /// Those of the triangles that follow joints, which each placing has its own copy of.
    pub posed_materials: Vec<uniforms::Material>,
    /// Which of the model's materials each of those is.
    pub posed_sources: Vec<usize>,
    pub morphs: morphs::Morphs,
    /// The lights that are baked into it.
    pub lamps: Vec<Light>,
    /// Round all that is still, in model space.
    pub still_bounds: Option<Sphere>,
    pub vertices: Arc<Buffer>,
    pub influences: Arc<Buffer>,
    pub indices: Arc<Buffer>,
    pub index_type: vk::IndexType,
    /// One for each batch.
    pub sets: Sets,
    pub surface: Option<Surface>,
    pub uploads: Mutex<VecDeque<Upload>>,
    pub uploader: Uploader,
    _tables: [Arc<Buffer>; 3],
    _textures: Vec<Arc<memory::Image>>,
}

/// An avatar's share of the points that particles start from.
pub(crate) struct Surface {
    pub first_point: u32,
    /// The joints that trails remember.
    pub carriers: Vec<usize>,
    /// The square root of its silhouette's mean area, in the first carrier's bind space.
    pub breadth: f32,
}

impl Drop for Loaded {
    fn drop(&mut self) {
        if let Some(surface) = &self.surface {
            lock(&self.uploader.0.free_surfaces).push(surface.first_point);
        }
    }
}

impl std::fmt::Debug for GpuModel {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "GpuModel({:?} {})", self.0.role, self.0.id)
    }
}

/// Prepares models for one [`Renderer`](crate::Renderer), on any thread and without touching the queue. Their
/// bytes reach the GPU with the first frame that draws them, or a little at a time through
/// [`Renderer::stream`](crate::Renderer::stream).
#[derive(Clone)]
pub struct Uploader(pub(crate) Arc<Library>);

impl Uploader {
    /// A place. Its animated nodes and those with a `mass` can be posed; the rest is merged, instanced and shadowed once.
    ///
    /// These `extras` of a node pass to its children: `visible`, `mirror`, `shadow` and `backfaces`.
    pub fn level(&self, model: &Model) -> Result<GpuModel> {
        self.load(model, Role::Level, &[])
    }

    /// The same with its lights and its occlusion baked into its still triangles, which can take seconds. Returns what
    /// to give as `cache` next time, to skip most of that. A cache from anything else is ignored.
    pub fn baked_level(&self, model: &Model, cache: &[u8]) -> Result<(GpuModel, Vec<u8>)> {
        let (mut built, lamps) = (build::build(model, Role::Level, &[], self.wants(true))?, Lamp::all_in(model));
        let cache = bake::light(&mut built, &lamps, cache);
        Ok((self.upload(model, Role::Level, built, lamps.iter().map(Lamp::unbaked).collect())?, cache))
    }

    /// A thing that moves as a whole.
    pub fn prop(&self, model: &Model) -> Result<GpuModel> {
        self.load(model, Role::Prop, &[])
    }

    /// A character: every mesh follows its nodes, the wearer can be spared the head, and the skin gives off particles.
    pub fn avatar(&self, avatar: &Avatar) -> Result<GpuModel> {
        self.load(&avatar.model, Role::Avatar, &avatar.head_nodes())
    }

    /// A character of any shape, with no head to hide.
    pub fn creature(&self, model: &Model) -> Result<GpuModel> {
        self.load(model, Role::Avatar, &[])
    }

    fn load(&self, model: &Model, role: Role, head_nodes: &[bool]) -> Result<GpuModel> {
        self.upload(model, role, build::build(model, role, head_nodes, self.wants(false))?, Vec::new())
    }

    fn wants(&self, baking: bool) -> build::Wants {
        build::Wants { maps: self.0.gpu.is_discrete() || self.0.draws_maps.load(Ordering::Relaxed), baking }
    }

    fn upload(&self, model: &Model, role: Role, built: build::Built, lamps: Vec<Light>) -> Result<GpuModel> {
        use vk::BufferUsageFlags as Usage;
        let Library { gpu, layouts, white, .. } = &*self.0;
        let mut uploads = Vec::new();

        let textures = textures::upload(gpu, model, &built.maps, &built.batches, &mut uploads)?;
        let materials = upload::buffer(gpu, Usage::STORAGE_BUFFER, &built.still_materials, &mut uploads)?;
        let nodes = upload::buffer(gpu, Usage::STORAGE_BUFFER, &built.nodes, &mut uploads)?;
        let offsets = upload::buffer(gpu, Usage::STORAGE_BUFFER, &built.morph_offsets, &mut uploads)?;
        let sets = layouts.batch_sets(built.batches.len())?;
        for (index, Batch { style, .. }) in built.batches.iter().enumerate() {
            let own = style.textures.map(|texture| textures.get(&texture?));
            let [base, others @ ..] = own.map(|texture| Binding::Texture(texture.map_or(white, |it| &it.image)));
            let first = own.into_iter().flatten().next();
            let (nearest, wrap) = first.map_or_else(Default::default, |texture| (texture.nearest, texture.wrap));
            let sampler = Binding::Sampler(self.0.sampler(nearest, wrap)?);
            let tables = [&materials, &nodes, &offsets].map(|buffer| Binding::Storage(buffer));
            sets.write(index, &[&[base, sampler][..], &tables, &others].concat());
        }

        let (indices, index_type) = if built.vertices.len() <= usize::from(u16::MAX) {
            let short: Vec<u16> = built.indices.iter().map(|&index| index as u16).collect();
            (upload::buffer(gpu, Usage::INDEX_BUFFER, &short, &mut uploads)?, vk::IndexType::UINT16)
        } else {
            (upload::buffer(gpu, Usage::INDEX_BUFFER, &built.indices, &mut uploads)?, vk::IndexType::UINT32)
        };
        let vertices = upload::buffer(gpu, Usage::VERTEX_BUFFER, &built.vertices, &mut uploads)?;
        let influences = upload::buffer(gpu, Usage::VERTEX_BUFFER, &built.influences, &mut uploads)?;
        let surface = if role == Role::Avatar { self.surface(model, &built, &mut uploads)? } else { None };

        Ok(GpuModel(Arc::new(Loaded {
            role,
            id: crate::unique(),
            batches: built.batches,
            joints: built.joints,
            posed_materials: built.posed_materials,
            posed_sources: built.posed_sources,
            morphs: built.morphs,
            lamps,
            still_bounds: built.still_bounds,
            vertices,
            influences,
            indices,
            index_type,
            sets,
            surface,
            uploads: Mutex::new(uploads.into()),
            uploader: self.clone(),
            _tables: [materials, nodes, offsets],
            _textures: textures.into_values().map(|texture| texture.image).collect(),
        })))
    }

    fn surface(&self, model: &Model, built: &build::Built, uploads: &mut Vec<Upload>) -> Result<Option<Surface>> {
        let Some((points, carriers, breadth)) = surface::scatter(model, built) else { return Ok(None) };
        let Some(first_point) = lock(&self.0.free_surfaces).pop() else {
            tracing::warn!("over {SURFACE_SLOTS} avatars are loaded, so this one gives off no particles");
            return Ok(None);
        };
        let offset = first_point as usize * size_of::<uniforms::SurfacePoint>();
        let upload = Upload::to_buffer(&self.0.gpu, &self.0.surface_points, offset, bytemuck::cast_slice(&points));
        uploads.push(upload.inspect_err(|_| lock(&self.0.free_surfaces).push(first_point))?);
        Ok(Some(Surface { first_point, carriers, breadth }))
    }
}

/// The plane through `point` with this unit normal.
pub(crate) fn plane_through(point: Vec3, normal: Vec3) -> Vec4 {
    normal.extend(-normal.dot(point))
}
