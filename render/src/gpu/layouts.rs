//! The two descriptor sets that all shaders share.

use ash::vk;
use vk::{DescriptorType as Type, ShaderStageFlags as Stages};

use super::Gpu;
use super::memory::{Buffer, Image};
use super::owned::Owned;
use crate::{Result, uniforms};

/// The most storage buffers that one stage can see.
pub(super) const STORAGE_BUFFERS: u32 = 8;

/// A binding's type, and the stages that see it.
type Slot = (Type, Stages);

const VERTEX: Stages = Stages::VERTEX;
const COMPUTE: Stages = Stages::COMPUTE;
const DRAWING: Stages = Stages::from_raw(VERTEX.as_raw() | Stages::FRAGMENT.as_raw());
const PLACING: Stages = Stages::from_raw(VERTEX.as_raw() | COMPUTE.as_raw());
/// All that see the push constants.
pub(super) const ALL_STAGES: Stages = Stages::from_raw(DRAWING.as_raw() | COMPUTE.as_raw());

const TEXTURE: Slot = (Type::SAMPLED_IMAGE, DRAWING);
const SAMPLER: Slot = (Type::SAMPLER, DRAWING);

const fn storage(stages: Stages) -> Slot {
    (Type::STORAGE_BUFFER, stages)
}

/// Set 0, in the order that `Frame::bind` fills it.
const FRAME: [Slot; 17] = [
    (Type::UNIFORM_BUFFER, ALL_STAGES),
    // Objects, joints, emitters, trails and surface points.
    storage(VERTEX),
    storage(PLACING),
    storage(COMPUTE),
    storage(COMPUTE),
    storage(COMPUTE),
    // The shadow maps, noise and the sky's table.
    TEXTURE,
    TEXTURE,
    SAMPLER,
    TEXTURE,
    SAMPLER,
    TEXTURE,
    SAMPLER,
    // Posed materials, morph sums, morph jobs and particles.
    storage(DRAWING),
    storage(PLACING),
    storage(COMPUTE),
    storage(PLACING),
];

/// Set 1: a texture and its sampler, which are all that the interface uses; still materials, nodes and morph offsets;
/// and a material's other textures.
const BATCH: [Slot; 14] = {
    let mut slots = [TEXTURE; 14];
    (slots[1], slots[2], slots[3], slots[4]) = (SAMPLER, storage(VERTEX), storage(VERTEX), storage(COMPUTE));
    slots
};

/// What one binding of a set points to.
#[derive(Clone, Copy)]
pub(crate) enum Binding<'a> {
    Uniform(&'a Buffer),
    Storage(&'a Buffer),
    Texture(&'a Image),
    Sampler(vk::Sampler),
}

pub(crate) struct Layouts {
    pub pipeline: Owned<vk::PipelineLayout>,
    frame: Owned<vk::DescriptorSetLayout>,
    batch: Owned<vk::DescriptorSetLayout>,
}

/// Descriptor sets that are freed together.
pub(crate) struct Sets {
    pub raw: Vec<vk::DescriptorSet>,
    pool: Owned<vk::DescriptorPool>,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Result<Layouts> {
        let set_layout = |types: &[Slot]| {
            let binding = |(index, &(kind, stages))| {
                let binding = vk::DescriptorSetLayoutBinding::default().binding(index).descriptor_type(kind);
                binding.descriptor_count(1).stage_flags(stages)
            };
            let bindings: Vec<_> = (0..).zip(types).map(binding).collect();
            gpu.create(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings))
        };
        let (frame, batch) = (set_layout(&FRAME)?, set_layout(&BATCH)?);
        let sets = [frame.raw, batch.raw];
        let constants =
            [vk::PushConstantRange::default().stage_flags(ALL_STAGES).size(size_of::<uniforms::Draw>() as u32)];
        let pipeline =
            gpu.create(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants))?;
        Ok(Layouts { pipeline, frame, batch })
    }

    pub fn frame_set(&self) -> Result<Sets> {
        Sets::new(&self.frame, &FRAME, 1)
    }

    pub fn batch_sets(&self, count: usize) -> Result<Sets> {
        Sets::new(&self.batch, &BATCH, count.max(1))
    }
}

impl Sets {
    fn new(layout: &Owned<vk::DescriptorSetLayout>, types: &[Slot], count: usize) -> Result<Sets> {
        let gpu = layout.gpu();
        let sizes: Vec<_> =
            types.iter().map(|&(ty, _)| vk::DescriptorPoolSize { ty, descriptor_count: count as u32 }).collect();
        let pool = gpu.create(&vk::DescriptorPoolCreateInfo::default().max_sets(count as u32).pool_sizes(&sizes))?;
        let layouts = vec![layout.raw; count];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw).set_layouts(&layouts);
        // SAFETY: the pool is new, and has room for exactly these.
        Ok(Sets { raw: unsafe { gpu.device().allocate_descriptor_sets(&info) }?, pool })
    }

    /// Points the first bindings of one set at resources. No frame in flight may be using the set.
    pub fn write(&self, set: usize, bindings: &[Binding<'_>]) {
        for (index, binding) in (0..).zip(bindings) {
            let whole =
                |buffer: &Buffer| vk::DescriptorBufferInfo::default().buffer(buffer.raw()).range(vk::WHOLE_SIZE);
            let (mut buffers, mut images) = ([Default::default()], [vk::DescriptorImageInfo::default()]);
            let write = vk::WriteDescriptorSet::default().dst_set(self.raw[set]).dst_binding(index);
            let write = match *binding {
                Binding::Uniform(buffer) => {
                    buffers[0] = whole(buffer);
                    write.descriptor_type(Type::UNIFORM_BUFFER).buffer_info(&buffers)
                }
                Binding::Storage(buffer) => {
                    buffers[0] = whole(buffer);
                    write.descriptor_type(Type::STORAGE_BUFFER).buffer_info(&buffers)
                }
                Binding::Texture(image) => {
                    images[0] =
                        images[0].image_view(image.view.raw).image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
                    write.descriptor_type(Type::SAMPLED_IMAGE).image_info(&images)
                }
                Binding::Sampler(sampler) => {
                    images[0].sampler = sampler;
                    write.descriptor_type(Type::SAMPLER).image_info(&images)
                }
            };
            // SAFETY: the set is idle, and whoever owns it owns the resources too.
            unsafe { self.pool.gpu().device().update_descriptor_sets(&[write], &[]) }
        }
    }
}
