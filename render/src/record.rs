//! Records a planned frame: two shadow maps, the panel's texture, then the scene in one pass.

use std::ops::Range;

use ash::vk;
use glam::{Vec2, Vec3, Vec4};

use crate::canvas::Destination;
use crate::frame::{Frame, UiBuffers};
use crate::gpu::census::Census;
use crate::gpu::commands::{Commands, Use};
use crate::gpu::memory::Buffer;
use crate::pipeline::{INFLUENCE_BINDING, INSTANCE_BINDING, Pass};
use crate::plan::{MeshDraw, Mirror, Plan};
use crate::program::{Heavens, Program};
use crate::sun_maps::{SunMap, SunMaps};
use crate::ui::{UiTexture, UiTextures};
use crate::uniforms::{self, EYES, MOVING_SHADOW_VIEW, REFLECTED_EYES, STILL_SHADOW_VIEW};
use crate::{Backdrop, DrawList, Result, Shapes, Stats, Ui};

/// Half of an octahedron.
const HALF_SKY_VERTICES: u32 = 12;
const STARS: u32 = 700;

pub(crate) struct Recorder<'a> {
    pub commands: Commands<'a>,
    pub layout: vk::PipelineLayout,
    pub frame: &'a Frame,
    pub list: &'a DrawList,
    pub plan: &'a Plan,
    pub ui_textures: &'a UiTextures,
    pub census: Option<&'a Census>,
    pub stats: Stats,
    pub bound: vk::Pipeline,
}

impl Recorder<'_> {
    /// Redraws whichever shadow maps are out of date.
    pub fn shadows(&mut self, maps: &mut SunMaps) -> Result<()> {
        let (plan, are_new) = (self.plan, std::mem::take(&mut maps.are_new));
        if plan.redraws_still_shadows || are_new {
            self.begin_shadows(&maps.pass, &maps.still, STILL_SHADOW_VIEW, &plan.still_shadows)?;
            self.end();
        }
        if plan.has_moving_shadows || are_new {
            self.begin_shadows(&maps.pass, &maps.moving, MOVING_SHADOW_VIEW, &plan.moving_shadows)?;
            for specks in plan.particles.shadows().filter(|_| plan.has_moving_shadows) {
                let values = [Vec4::X * specks.radius_m, Vec4::ZERO, Vec4::ZERO];
                let (first_view, first, stride) = (MOVING_SHADOW_VIEW, specks.first, specks.stride);
                self.commands.push(self.layout, &uniforms::Draw { values, first_view, first, count: 0, stride });
                self.plain(&maps.pass, Program::ParticleShadows, 0..specks.count * 3, 0..1)?;
            }
            self.end();
        }
        Ok(())
    }

    /// With no `panel_pass`, the panel's texture is kept as it is.
    pub fn scene(&mut self, panel_pass: Option<&Pass>, to: &Destination<'_>) -> Result<()> {
        let Recorder { list, plan, .. } = *self;
        let panel = self.ui_textures.panel.as_ref().filter(|_| !list.panel.ui.is_empty());
        if let Some((texture, panel_pass)) = panel.zip(panel_pass) {
            self.panel_texture(panel_pass, texture)?;
        }

        let pass = &*to.canvas.pass;
        let background = match list.backdrop {
            Backdrop::World => Vec4::W,
            Backdrop::Color(color) => color.extend(1.0),
            Backdrop::Room | Backdrop::Transparent => Vec4::ZERO,
        };
        self.begin(pass, to.canvas.framebuffer(to.image), to.size, background);
        self.push(EYES, []);
        self.meshes(pass, plan.direct.iter().filter(|draw| draw.is_solid()))?;
        if let Some(mirror) = &plan.mirror {
            self.mirror(pass, mirror, to.size)?;
        }
        if list.backdrop == Backdrop::World {
            self.sky(pass, false)?;
        }
        self.see_through(pass, &plan.direct, false)?;
        if list.fade.w > 0.0 || list.vignette > 0.0 {
            self.plain(pass, Program::Veil, 0..3, 0..1)?;
        }
        if let Some(texture) = panel {
            self.panel(pass, texture)?;
        }
        self.shapes(pass, Program::ShapesOnTop, &list.on_top, &self.frame.shapes_on_top)?;
        self.ui(pass, &list.overlay, &self.frame.overlay, to.size)?;
        self.end();
        Ok(())
    }

    /// A multiview pass forgets all that was bound before it, so every pass starts afresh.
    fn begin(&mut self, pass: &Pass, framebuffer: vk::Framebuffer, size: [u32; 2], color: Vec4) {
        self.commands.begin_pass(pass.raw.raw, framebuffer, size, color.into());
        self.commands.bind_set(self.layout, 0, self.frame.set.raw[0]);
        self.commands.bind_vertices(INSTANCE_BINDING, &self.frame.instances);
        self.bound = vk::Pipeline::null();
    }

    fn end(&self) {
        self.count_as(None);
        self.commands.end_pass();
    }

    pub(crate) fn count_as(&self, pipeline: Option<(&Pass, Program)>) {
        if let Some(census) = self.census {
            census.count_as(self.commands, pipeline.map(|(pass, program)| pass.name_of(program)));
        }
    }

    fn begin_shadows(&mut self, pass: &Pass, map: &SunMap, view: u32, draws: &[MeshDraw]) -> Result<()> {
        self.begin(pass, map.framebuffer.raw, map.image.shape.size, Vec4::ZERO);
        self.push(view, []);
        self.meshes(pass, draws.iter())
    }

    /// Opens a hole in the depth buffer where the mirror shows, draws the reflected world in it, and closes it again.
    fn mirror(&mut self, pass: &Pass, mirror: &Mirror, size: [u32; 2]) -> Result<()> {
        let glass = |recorder: &mut Self, program| {
            recorder.bind(pass, program)?;
            recorder.bind_batch(mirror.item, mirror.batch);
            recorder.indexed(mirror.indices.clone(), mirror.instance..mirror.instance + 1);
            Result::<()>::Ok(())
        };
        glass(self, Program::MirrorMark)?;
        self.commands.set_viewport(size, 0.0);
        glass(self, Program::MirrorOpen)?;
        self.commands.set_viewport(size, 1.0);

        let draws = &self.plan.reflected;
        self.push(REFLECTED_EYES, []);
        self.meshes(pass, draws.iter().filter(|draw| draw.is_solid()))?;
        self.sky(pass, true)?;
        self.see_through(pass, draws, true)?;

        self.push(EYES, [Vec4::X * mirror.clouding]);
        glass(self, Program::MirrorGlass)
    }

    fn sky(&mut self, pass: &Pass, reflected: bool) -> Result<()> {
        let (sky, program) = (&self.list.sky, |part| Program::Sky { part, reflected });
        if sky.clouds > 0.0 {
            self.plain(pass, program(Heavens::Clouds), 0..HALF_SKY_VERTICES, 0..1)?;
            self.plain(pass, program(Heavens::Sea), 0..HALF_SKY_VERTICES, 1..2)?;
        } else {
            self.plain(pass, program(Heavens::Clear), 0..HALF_SKY_VERTICES, 0..2)?;
        }
        self.plain(pass, program(Heavens::Stars), 0..STARS * 3, 0..(sky.stars > 0.0).into())
    }

    fn see_through(&mut self, pass: &Pass, draws: &[MeshDraw], reflected: bool) -> Result<()> {
        self.meshes(pass, draws.iter().filter(|draw| !draw.is_solid() && !draw.is_ghost()))?;
        self.shapes(pass, Program::Shapes { reflected }, &self.list.shapes, &self.frame.shapes)?;
        for (particles, rim) in &self.plan.particles.runs {
            self.push(if reflected { REFLECTED_EYES } else { EYES }, [rim.unwrap_or_default().extend(0.0)]);
            let program = Program::Particles { skin: rim.is_some(), reflected };
            self.plain(pass, program, particles.start * 3..particles.end * 3, 0..1)?;
        }
        self.meshes(pass, draws.iter().filter(|draw| draw.is_ghost()))
    }

    fn meshes<'d>(&mut self, pass: &Pass, draws: impl Iterator<Item = &'d MeshDraw>) -> Result<()> {
        let mut bound = None;
        for draw in draws {
            self.bind(pass, draw.program)?;
            if bound.replace((draw.item, draw.batch)) != Some((draw.item, draw.batch)) {
                self.bind_batch(draw.item, draw.batch);
            }
            self.stats.largest_instancing = self.stats.largest_instancing.max(draw.instances.len() as u32);
            self.indexed(draw.indices.clone(), draw.instances.clone());
        }
        Ok(())
    }

    fn bind_batch(&self, item: usize, batch: usize) {
        let model = &self.list.items[item].model.0;
        self.commands.bind_set(self.layout, 1, model.sets.raw[batch]);
        self.commands.bind_vertices(0, &model.vertices);
        self.commands.bind_vertices(INFLUENCE_BINDING, &model.influences);
        self.commands.bind_indices(&model.indices, model.index_type);
    }

    fn shapes(&mut self, pass: &Pass, program: Program, shapes: &Shapes, buffer: &Buffer) -> Result<()> {
        self.commands.bind_vertices(0, buffer);
        self.plain(pass, program, 0..6, 0..shapes.0.len() as u32)
    }

    fn panel_texture(&mut self, pass: &Pass, texture: &UiTexture) -> Result<()> {
        let Some((framebuffer, _)) = &texture.target else { return Ok(()) };
        let size = texture.image.shape.size;
        self.begin(pass, framebuffer.raw, size, Vec4::ZERO);
        self.ui(pass, &self.list.panel.ui, &self.frame.panel, size)?;
        self.end();
        self.commands.fill_mips(&texture.image, Use::Attachment);
        Ok(())
    }

    fn panel(&mut self, pass: &Pass, texture: &UiTexture) -> Result<()> {
        let (pose, size_m) = (self.list.panel.world_from_panel, self.list.panel.size_m);
        let (across, down) = (pose.rotation * Vec3::X * size_m.x, pose.rotation * Vec3::NEG_Y * size_m.y);
        self.push(EYES, [(pose.position - (across + down) / 2.0).extend(1.0), across.extend(0.0), down.extend(0.0)]);
        self.commands.bind_set(self.layout, 1, texture.set.raw[0]);
        self.plain(pass, Program::Panel, 0..6, 0..1)
    }

    fn ui(&mut self, pass: &Pass, ui: &Ui, buffers: &UiBuffers, size_px: [u32; 2]) -> Result<()> {
        if ui.is_empty() {
            return Ok(());
        }
        self.bind(pass, Program::Ui)?;
        self.push(EYES, [(2.0 / ui.size_points).extend(0.0).extend(0.0)]);
        self.commands.bind_vertices(0, &buffers.vertices);
        self.commands.bind_indices(&buffers.indices, vk::IndexType::UINT32);
        let size_px = glam::UVec2::from(size_px);
        for batch in &ui.batches {
            let pixel = |point: Vec2| (point / ui.size_points * size_px.as_vec2()).round().as_uvec2().min(size_px);
            let [low, high] = batch.clip.map(pixel);
            if let Some(texture) = self.ui_textures.get(batch.texture).filter(|_| low.cmplt(high).all()) {
                self.commands.set_scissor(low.into(), (high - low).into());
                self.commands.bind_set(self.layout, 1, texture.set.raw[0]);
                self.indexed(batch.indices.clone(), 0..1);
            }
        }
        Ok(())
    }

    fn push<const N: usize>(&self, first_view: u32, values: [Vec4; N]) {
        let mut constants = uniforms::Draw { first_view, ..Default::default() };
        constants.values[..N].copy_from_slice(&values);
        self.commands.push(self.layout, &constants);
    }

    fn bind(&mut self, pass: &Pass, program: Program) -> Result<()> {
        let pipeline = pass.pipeline(program)?;
        if std::mem::replace(&mut self.bound, pipeline) != pipeline {
            self.commands.bind_pipeline(pipeline);
            self.count_as(Some((pass, program)));
        }
        Ok(())
    }

    fn plain(&mut self, pass: &Pass, program: Program, vertices: Range<u32>, instances: Range<u32>) -> Result<()> {
        if !vertices.is_empty() && !instances.is_empty() {
            self.bind(pass, program)?;
            self.count(vertices.len(), instances.len());
            self.commands.draw(vertices, instances);
        }
        Ok(())
    }

    fn indexed(&mut self, indices: Range<u32>, instances: Range<u32>) {
        self.count(indices.len(), instances.len());
        self.commands.draw_indexed(indices, instances);
    }

    fn count(&mut self, vertices: usize, instances: usize) {
        self.stats.draws += 1;
        self.stats.triangles += (vertices / 3 * instances) as u64;
    }
}
