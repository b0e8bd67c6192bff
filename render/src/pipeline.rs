//! Render passes with their pipelines, and the cache that makes the next start quicker.

use std::ffi::CStr;
use std::sync::{Arc, Mutex, OnceLock};

use ash::vk;

use crate::gpu::lock;
use crate::gpu::owned::Owned;
use crate::pass::{PassKind, SAMPLES};
use crate::program::Program;
use crate::recipe::{Drawing, Output, Recipe, Shader, Stencil, Vertices};
use crate::uniforms::{Influences, Instance, Shape, Vertex};
use crate::{Error, Gpu, Quality, Result, UiVertex, Uploader};

/// The binding of the buffer that steps once an instance.
pub(crate) const INSTANCE_BINDING: u32 = 1;
pub(crate) const INFLUENCE_BINDING: u32 = 2;

/// Makes each kind of pass once.
pub(crate) struct Passes {
    uploader: Uploader,
    cache: Arc<Owned<vk::PipelineCache>>,
    made: Mutex<Vec<Arc<Pass>>>,
}

pub(crate) struct Pass {
    pub raw: Owned<vk::RenderPass>,
    kind: PassKind,
    pipelines: Vec<(Program, OnceLock<Owned<vk::Pipeline>>)>,
    cache: Arc<Owned<vk::PipelineCache>>,
    uploader: Uploader,
}

impl Passes {
    /// `saved` is ignored unless it came whole from [`Pipelines::cache`] on this driver: drivers trust what is behind their header.
    pub fn new(uploader: &Uploader, saved: &[u8]) -> Result<Passes> {
        let (gpu, empty) = (&uploader.0.gpu, vk::PipelineCacheCreateInfo::default());
        let intact = saved.split_first_chunk().filter(|(sum, data)| u32::from_le_bytes(**sum) == checksum(gpu, data));
        let mut info = empty;
        if let Some((_, data)) = intact.filter(|(_, data)| !data.is_empty()) {
            info = info.initial_data(data);
        }
        Ok(Passes {
            uploader: uploader.clone(),
            cache: Arc::new(gpu.create(&info).or_else(|_| gpu.create(&empty))?),
            made: Mutex::default(),
        })
    }

    pub fn pipelines(&self, quality: Quality) -> Pipelines {
        Pipelines { passes: lock(&self.made).clone(), quality }
    }

    pub fn get(&self, kind: PassKind) -> Result<Arc<Pass>> {
        let mut made = lock(&self.made);
        if let Some(pass) = made.iter().find(|pass| pass.kind == kind) {
            return Ok(pass.clone());
        }
        let gpu = self.cache.gpu();
        let pass = Arc::new(Pass {
            raw: kind.create(gpu)?,
            kind,
            pipelines: Program::all_in(kind).into_iter().map(|program| (program, OnceLock::new())).collect(),
            cache: self.cache.clone(),
            uploader: self.uploader.clone(),
        });
        made.push(pass.clone());
        Ok(pass)
    }
}

fn checksum(gpu: &Gpu, cache: &[u8]) -> u32 {
    let (driver, mut checksum) = (&gpu.abilities().properties, crc32fast::Hasher::new());
    checksum.update(bytemuck::bytes_of(&[driver.vendor_id, driver.device_id, driver.driver_version]));
    checksum.update(&driver.pipeline_cache_uuid);
    checksum.update(cache);
    checksum.finalize()
}

/// The pipelines of a renderer's targets, which any thread may build.
pub struct Pipelines {
    passes: Vec<Arc<Pass>>,
    quality: Quality,
}

impl Pipelines {
    /// Builds all that the renderer's quality uses. Otherwise each is built by the first frame that needs it, which is then late.
    pub fn build(&self) -> Result<()> {
        self.passes.iter().try_for_each(|pass| pass.build_all(&self.quality))
    }

    /// The driver's compiled pipelines, to keep for [`Renderer::with_pipeline_cache`](crate::Renderer::with_pipeline_cache).
    pub fn cache(&self) -> Result<Vec<u8>> {
        let Some(Pass { cache, .. }) = self.passes.first().map(Arc::as_ref) else { return Ok(Vec::new()) };
        // SAFETY: the cache is live, and synchronises itself.
        let data = unsafe { cache.gpu().device().get_pipeline_cache_data(cache.raw) }?;
        Ok([&checksum(cache.gpu(), &data).to_le_bytes(), data.as_slice()].concat())
    }
}

impl Pass {
    fn build_all(&self, quality: &Quality) -> Result<()> {
        let wanted: Vec<Program> = self.pipelines.iter().map(|it| it.0).filter(|it| it.suits(quality)).collect();
        let build = |some: &[Program]| some.iter().try_for_each(|&program| self.pipeline(program).map(drop));
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(4);
        std::thread::scope(|scope| {
            let shares = wanted.chunks(wanted.len().div_ceil(threads));
            let workers: Vec<_> = shares.map(|share| scope.spawn(move || build(share))).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    pub fn pipeline(&self, program: Program) -> Result<vk::Pipeline> {
        let found = self.pipelines.binary_search_by_key(&program, |(known, _)| *known);
        let missing = |_| Error::Vulkan(format!("{:?} has no pipeline for {program:?}", self.kind));
        let (_, cell) = &self.pipelines[found.map_err(missing)?];
        if let Some(pipeline) = cell.get() {
            return Ok(pipeline.raw);
        }
        let pipeline = match program.recipe(self.kind) {
            Recipe::Draw(drawing) => self.build(&drawing)?,
            Recipe::Compute { kernel, traits } => self.build_kernel(kernel, traits)?,
        };
        if let Some(census) = &self.uploader.0.census {
            census.shaders(&self.name_of(program), pipeline.raw)?;
        }
        Ok(cell.get_or_init(|| pipeline).raw)
    }

    /// What a census calls one of this pass's pipelines.
    pub fn name_of(&self, program: Program) -> String {
        let pass = match self.kind {
            PassKind::Scene { .. } => "scene",
            PassKind::Shadow => "shadow",
            PassKind::Panel => "panel",
        };
        format!("{pass} {program:?}")
    }

    fn flags(&self) -> vk::PipelineCreateFlags {
        match self.raw.gpu().abilities().describes_shaders {
            true => vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR,
            false => vk::PipelineCreateFlags::empty(),
        }
    }

    fn build_kernel(&self, kernel: Shader, traits: u32) -> Result<Owned<vk::Pipeline>> {
        let gpu = self.raw.gpu();
        let (module, specialised) = (kernel.module(gpu)?, specialised_for(&traits));
        let info = vk::ComputePipelineCreateInfo::default()
            .flags(self.flags())
            .stage(kernel.stage(vk::ShaderStageFlags::COMPUTE, &module, &specialised))
            .layout(self.uploader.0.layouts.pipeline.raw);
        // SAFETY: all that `info` points to is alive until this returns.
        let created = unsafe { gpu.device().create_compute_pipelines(self.cache.raw, &[info], None) };
        Ok(Owned::adopt(gpu, created.map_err(|(_, error)| error)?[0]))
    }

    fn build(&self, recipe: &Drawing) -> Result<Owned<vk::Pipeline>> {
        let gpu = self.raw.gpu();
        let specialised = specialised_for(&recipe.traits);
        let (mut modules, mut stages) = (Vec::new(), Vec::new());
        let shaders =
            [(vk::ShaderStageFlags::VERTEX, Some(recipe.vertex)), (vk::ShaderStageFlags::FRAGMENT, recipe.fragment)];
        for (stage, shader) in shaders {
            let Some(shader) = shader else { continue };
            let module = shader.module(gpu)?;
            stages.push(shader.stage(stage, &module, &specialised));
            modules.push(module);
        }

        let (bindings, attributes) = vertex_layout(recipe.vertices);
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(recipe.cull)
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0)
            .depth_bias_enable(self.kind == PassKind::Shadow)
            .depth_bias_constant_factor(-2.0)
            .depth_bias_slope_factor(-1.0);
        let is_scene = matches!(self.kind, PassKind::Scene { .. });
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(if is_scene {
            SAMPLES
        } else {
            vk::SampleCountFlags::TYPE_1
        });
        let depth = depth_state(recipe);
        let blends = [blend_state(recipe.output)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(if self.kind == PassKind::Shadow {
            &[]
        } else {
            &blends
        });
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.flags())
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(self.uploader.0.layouts.pipeline.raw)
            .render_pass(self.raw.raw);
        // SAFETY: all that `info` points to is alive until this returns.
        let created = unsafe { gpu.device().create_graphics_pipelines(self.cache.raw, &[info], None) };
        Ok(Owned::adopt(gpu, created.map_err(|(_, error)| error)?[0]))
    }
}

impl Shader {
    fn module(self, gpu: &Gpu) -> Result<Owned<vk::ShaderModule>> {
        let words: Vec<u32> = self.code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        gpu.create(&vk::ShaderModuleCreateInfo::default().code(&words))
    }

    fn stage<'a>(
        self,
        stage: vk::ShaderStageFlags,
        module: &Owned<vk::ShaderModule>,
        specialised: &'a vk::SpecializationInfo<'a>,
    ) -> vk::PipelineShaderStageCreateInfo<'a> {
        let name = CStr::from_bytes_until_nul(self.name.as_bytes()).unwrap_or_default();
        let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.raw);
        info.name(name).specialization_info(specialised)
    }
}

fn specialised_for(traits: &u32) -> vk::SpecializationInfo<'_> {
    let entries = &[vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 }];
    vk::SpecializationInfo::default().map_entries(entries).data(bytemuck::bytes_of(traits))
}

fn depth_state(recipe: &Drawing) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let (compare, pass) = match recipe.stencil {
        Stencil::Mark => (vk::CompareOp::ALWAYS, vk::StencilOp::REPLACE),
        Stencil::WhereMarked | Stencil::Ignore => (vk::CompareOp::EQUAL, vk::StencilOp::KEEP),
    };
    let stencil =
        vk::StencilOpState::default().compare_op(compare).pass_op(pass).reference(1).compare_mask(1).write_mask(1);
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(recipe.depth_test.is_some())
        .depth_compare_op(recipe.depth_test.unwrap_or_default())
        .depth_write_enable(recipe.depth_write)
        .stencil_test_enable(recipe.stencil != Stencil::Ignore)
        .front(stencil)
        .back(stencil)
}

fn blend_state(output: Output) -> vk::PipelineColorBlendAttachmentState {
    let channels = if output == Output::None { Default::default() } else { vk::ColorComponentFlags::RGBA };
    vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(channels)
        .blend_enable(output == Output::Premultiplied)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
}

fn vertex_layout(
    vertices: Vertices,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    use vk::{Format as F, VertexInputRate as Rate};
    /// One binding: its rate, its stride, and each attribute's format and size.
    type Stream = (Rate, usize, &'static [(F, u32)]);
    let mesh: [Stream; 3] = [
        (
            Rate::VERTEX,
            size_of::<Vertex>(),
            &[
                (F::R32G32B32_SFLOAT, 12),
                (F::R16G16_SNORM, 4),
                (F::R32G32_SFLOAT, 8),
                (F::R8G8B8A8_UNORM, 4),
                (F::R32G32_UINT, 8),
            ],
        ),
        (Rate::INSTANCE, size_of::<Instance>(), &[(F::R32G32_UINT, 8)]),
        (Rate::VERTEX, size_of::<Influences>(), &[(F::R16G16B16A16_UINT, 8), (F::R8G8B8A8_UNORM, 4)]),
    ];
    let streams: &[Stream] = match vertices {
        Vertices::None => &[],
        Vertices::Still => &mesh[..2],
        Vertices::Posed => &mesh,
        Vertices::Shapes => &[(Rate::INSTANCE, size_of::<Shape>(), &[(F::R32G32B32A32_SFLOAT, 16); 4])],
        Vertices::Ui => &[(
            Rate::VERTEX,
            size_of::<UiVertex>(),
            &[(F::R32G32_SFLOAT, 8), (F::R32G32_SFLOAT, 8), (F::R8G8B8A8_UNORM, 4)],
        )],
    };
    let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
    for (binding, &(input_rate, stride, formats)) in (0..).zip(streams) {
        bindings.push(vk::VertexInputBindingDescription { binding, stride: stride as u32, input_rate });
        let mut offset = 0;
        for &(format, size) in formats {
            attributes.push(vk::VertexInputAttributeDescription {
                location: attributes.len() as u32,
                binding,
                format,
                offset,
            });
            offset += size;
        }
    }
    (bindings, attributes)
}
