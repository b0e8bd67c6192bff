//! Turns a list into one submitted frame.

use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use crate::canvas::Destination;
use crate::frame::Frame;
use crate::gpu::commands::Commands;
use crate::gpu::lock;
use crate::gpu::upload::Upload;
use crate::pipeline::Pass;
use crate::plan::Plan;
use crate::record::Recorder;
use crate::sun_maps::SunMaps;
use crate::ui::UiTextures;
use crate::{DrawList, Economy, Quality, Result, Stats, Uploader};

/// What the main view and the interface's pictures are both drawn with.
pub(crate) struct Painter {
    pub uploader: Uploader,
    pub quality: Quality,
    pub panel_pass: Arc<Pass>,
    pub maps: SunMaps,
    pub ui_textures: UiTextures,
    /// For the next frame to carry out.
    pub uploads: Vec<Upload>,
}

impl Painter {
    /// `frame` has been reclaimed. `after` records what the target does with the image.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        plan: &mut Plan,
        list: &DrawList,
        to: Destination<'_>,
        economy: Economy,
        after: impl FnOnce(Commands<'_>),
    ) -> Result<Stats> {
        let started = Instant::now();
        plan.make(list, &self.quality, economy, to.canvas.views, to.size[1]);
        let redraws_panel =
            !list.panel.ui.is_empty() && self.ui_textures.fit_panel(&self.uploader, &self.panel_pass, &list.panel)?;

        frame.fill(list, plan, &self.uploader, &self.maps)?;
        frame.uploads.append(&mut self.uploads);
        frame.ui_textures.extend(self.ui_textures.all().cloned());
        for model in list.models() {
            if frame.models.last().is_none_or(|last| last.0.id != model.0.id) {
                frame.uploads.extend(lock(&model.0.uploads).drain(..));
                frame.models.push(model.clone());
            }
        }

        let commands = frame.begin()?;
        Upload::record_all(&frame.uploads, commands);
        let census = self.uploader.0.census.as_ref();
        census.inspect(|census| census.begin_frame(commands));
        let mut recorder = Recorder {
            commands,
            layout: self.uploader.0.layouts.pipeline.raw,
            frame,
            list,
            plan,
            ui_textures: &self.ui_textures,
            census,
            stats: Stats::default(),
            bound: vk::Pipeline::null(),
        };
        recorder.compute(&self.maps.pass)?;
        recorder.shadows(&mut self.maps)?;
        recorder.scene(redraws_panel.then_some(&*self.panel_pass), &to)?;
        let counted = recorder.stats;
        after(commands);
        frame.submit(to.window)?;
        census.map_or(Ok(()), |census| census.end_frame())?;
        Ok(Stats {
            particles: plan.particles.count,
            mirror: plan.mirror.is_some(),
            cpu_ms: started.elapsed().as_secs_f32() * 1e3,
            ..counted
        })
    }
}
