//! Records what a frame works out before it draws: the sums of morph targets, and every particle.

use ash::vk;
use vk::{AccessFlags as Access, PipelineStageFlags as Stage};

use crate::pipeline::Pass;
use crate::program::Program;
use crate::record::Recorder;
use crate::{Result, uniforms};

/// As the kernels declare it.
const GROUP_THREADS: u32 = 64;

impl Recorder<'_> {
    pub(crate) fn compute(&mut self, pass: &Pass) -> Result<()> {
        let Recorder { commands, layout, frame, list, plan, .. } = *self;
        if plan.particles.count == 0 && list.morphs.sums == 0 {
            return Ok(());
        }
        let computing = (Stage::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE);
        commands.bind_set_to_compute(layout, 0, frame.set.raw[0]);
        if list.morphs.sums > 0 {
            commands.zero(&frame.morph_sums, list.morphs.sums as usize * size_of::<uniforms::MorphSum>());
            commands.barrier((Stage::TRANSFER, Access::TRANSFER_WRITE), computing);
            self.bind_kernel(pass, Program::Morph)?;
        }
        for (item, morphing) in list.items.iter().filter_map(|item| Some((item, item.morphing?))) {
            commands.bind_set_to_compute(layout, 1, item.model.0.sets.raw[0]);
            let (first, count) = (morphing.first_job, morphing.first_sum);
            commands.push(layout, &uniforms::Draw { first, count, ..Default::default() });
            commands.dispatch(morphing.largest_job.div_ceil(GROUP_THREADS), morphing.jobs);
        }
        for (origin, particles) in plan.particles.by_origin() {
            self.bind_kernel(pass, Program::Flight(origin))?;
            let (first, count) = (particles.start, particles.len() as u32);
            commands.push(layout, &uniforms::Draw { first, count, ..Default::default() });
            commands.dispatch(count.div_ceil(GROUP_THREADS), 1);
        }
        self.count_as(None);
        let written = (Stage::COMPUTE_SHADER | Stage::TRANSFER, Access::SHADER_WRITE | Access::TRANSFER_WRITE);
        commands.barrier(written, (Stage::VERTEX_SHADER, Access::SHADER_READ));
        Ok(())
    }

    fn bind_kernel(&mut self, pass: &Pass, program: Program) -> Result<()> {
        self.commands.bind_kernel(pass.pipeline(program)?);
        self.count_as(Some((pass, program)));
        Ok(())
    }
}
