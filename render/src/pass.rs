//! The three render passes: the scene, a shadow map and the panel's texture.

use ash::vk;
use vk::{AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};

use crate::Result;
use crate::gpu::Gpu;
use crate::gpu::owned::Owned;

pub(crate) const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;
pub(crate) const SHADOW_FORMAT: vk::Format = vk::Format::D16_UNORM;
/// Not sRGB, because interface colours are blended as they are stored.
pub(crate) const UI_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// Which pass, and all that its pipelines depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PassKind {
    Scene { format: vk::Format, views: u32, foveated: bool },
    Shadow,
    Panel,
}

impl PassKind {
    pub fn create(self, gpu: &Gpu) -> Result<Owned<vk::RenderPass>> {
        let reference = |attachment, layout| vk::AttachmentReference { attachment, layout };
        let subpass = vk::SubpassDescription::default().pipeline_bind_point(vk::PipelineBindPoint::GRAPHICS);
        let cleared = |format, final_layout| {
            vk::AttachmentDescription::default()
                .format(format)
                .samples(vk::SampleCountFlags::TYPE_1)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
                .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE)
                .final_layout(final_layout)
        };
        let color = [reference(0, Layout::COLOR_ATTACHMENT_OPTIMAL)];
        let dependencies = self.dependencies();
        let info = vk::RenderPassCreateInfo::default().dependencies(&dependencies);
        match self {
            PassKind::Shadow => {
                let attachments = [cleared(SHADOW_FORMAT, Layout::SHADER_READ_ONLY_OPTIMAL)];
                let depth = reference(0, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
                gpu.create(&info.attachments(&attachments).subpasses(&[subpass.depth_stencil_attachment(&depth)]))
            }
            PassKind::Panel => {
                let attachments = [cleared(UI_FORMAT, Layout::COLOR_ATTACHMENT_OPTIMAL)];
                gpu.create(&info.attachments(&attachments).subpasses(&[subpass.color_attachments(&color)]))
            }
            PassKind::Scene { format, views, foveated } => {
                // The multisampled attachments never leave the tile: only their resolved colour is stored.
                let transient = |format, layout| {
                    cleared(format, layout).samples(SAMPLES).store_op(vk::AttachmentStoreOp::DONT_CARE)
                };
                let density = Layout::FRAGMENT_DENSITY_MAP_OPTIMAL_EXT;
                let attachments = [
                    transient(format, Layout::COLOR_ATTACHMENT_OPTIMAL),
                    transient(gpu.abilities().depth_format, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
                        .stencil_load_op(vk::AttachmentLoadOp::CLEAR),
                    cleared(format, Layout::COLOR_ATTACHMENT_OPTIMAL).load_op(vk::AttachmentLoadOp::DONT_CARE),
                    cleared(vk::Format::R8G8_UNORM, density)
                        .initial_layout(density)
                        .load_op(vk::AttachmentLoadOp::LOAD)
                        .store_op(vk::AttachmentStoreOp::DONT_CARE),
                ];
                let depth = reference(1, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
                let resolved = [reference(2, Layout::COLOR_ATTACHMENT_OPTIMAL)];
                let subpasses =
                    [subpass.color_attachments(&color).resolve_attachments(&resolved).depth_stencil_attachment(&depth)];
                let masks = [(1 << views) - 1];
                let mut multiview =
                    vk::RenderPassMultiviewCreateInfo::default().view_masks(&masks).correlation_masks(&masks);
                let mut foveation = vk::RenderPassFragmentDensityMapCreateInfoEXT::default()
                    .fragment_density_map_attachment(reference(3, density));
                let mut info = info.attachments(&attachments[..if foveated { 4 } else { 3 }]).subpasses(&subpasses);
                if views > 1 {
                    info = info.push_next(&mut multiview);
                }
                if foveated {
                    info = info.push_next(&mut foveation);
                }
                gpu.create(&info)
            }
        }
    }

    /// Frames in flight share their attachments, so each pass waits for the last frame's writers and readers.
    fn dependencies(self) -> [vk::SubpassDependency; 2] {
        let depth = (
            Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
            Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
        );
        let color = (Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE);
        let sampled = (Stage::FRAGMENT_SHADER, Access::SHADER_READ);
        let ((stages, access), earlier_readers, (next_stages, next_access)) = match self {
            PassKind::Shadow => (depth, sampled.0, sampled),
            PassKind::Panel => (color, sampled.0, color),
            PassKind::Scene { .. } => ((color.0 | depth.0, color.1 | depth.1), Stage::TRANSFER, color),
        };
        let before = vk::SubpassDependency::default()
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(stages | earlier_readers)
            .src_access_mask(access)
            .dst_stage_mask(stages)
            .dst_access_mask(access);
        let after = vk::SubpassDependency::default()
            .dst_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(stages)
            .src_access_mask(access)
            .dst_stage_mask(next_stages)
            .dst_access_mask(next_access);
        [before, after]
    }
}

pub(crate) fn framebuffer(
    pass: &Owned<vk::RenderPass>,
    attachments: &[vk::ImageView],
    [width, height]: [u32; 2],
) -> Result<Owned<vk::Framebuffer>> {
    let info = vk::FramebufferCreateInfo::default().render_pass(pass.raw).attachments(attachments);
    pass.gpu().create(&info.width(width).height(height).layers(1))
}
