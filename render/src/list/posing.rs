//! What changes on a placed model besides its joints: its morph targets and its materials.

use super::DrawList;
use crate::Paint;
use crate::model::morphs::{MAX_WEIGHT, NORMAL_STEPS};
use crate::uniforms::MorphJob;

/// A weight this small moves nothing that could be seen.
const LEAST_WEIGHT: f32 = 1e-4;
/// The least that Vulkan allows in one dimension of a dispatch.
const MAX_JOBS: usize = 65_535;

/// The active morph targets of a frame.
pub(crate) struct Morphs {
    pub jobs: Vec<MorphJob>,
    /// How many vertices they may move.
    pub sums: u32,
}

/// One item's share of them.
#[derive(Clone, Copy)]
pub(crate) struct Morphing {
    pub first_job: u32,
    pub jobs: u32,
    pub largest_job: u32,
    pub first_sum: u32,
}

impl DrawList {
    /// Applies morph targets to the model that was placed last. `weights_at` is asked about each node whose mesh follows
    /// joints and has targets, and gives how far each target is from its weight at rest. One at zero costs nothing.
    pub fn morph<'a>(&mut self, weights_at: impl Fn(usize) -> &'a [f32]) {
        let Some(item) = self.items.last_mut() else { return };
        let (own, Morphs { jobs, sums }) = (&item.model.0.morphs, &mut self.morphs);
        let first_job = jobs.len();
        for targets in own.targets.chunk_by(|a, b| a.node == b.node) {
            let weights = weights_at(targets[0].node);
            jobs.extend(targets.iter().filter_map(|target| {
                let weight = weights.get(target.index).filter(|weight| weight.abs() > LEAST_WEIGHT)?;
                let weight = weight.clamp(-MAX_WEIGHT, MAX_WEIGHT);
                Some(MorphJob {
                    first_offset: target.offsets.start,
                    count: target.offsets.len() as u32,
                    position_steps: weight * target.reach / own.step,
                    normal_steps: weight * NORMAL_STEPS,
                })
            }));
        }
        jobs.truncate(first_job + MAX_JOBS);
        item.morphing = jobs[first_job..].iter().map(|job| job.count).max().map(|largest_job| {
            let first_sum = std::mem::replace(sums, *sums + own.vertices);
            Morphing { first_job: first_job as u32, jobs: (jobs.len() - first_job) as u32, largest_job, first_sum }
        });
    }

    /// Repaints one of the materials of the model that was placed last, on the meshes that follow joints.
    pub fn repaint(&mut self, material: usize, paint: &Paint) {
        let Some(item) = self.items.last() else { return };
        let model = &item.model.0;
        if let Some(index) = model.posed_sources.iter().position(|&source| source == material) {
            self.materials[item.first_material as usize + index] = model.posed_materials[index].repainted(paint);
        }
    }
}
