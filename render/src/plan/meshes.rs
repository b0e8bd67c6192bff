//! Culls the list's models for one pass, and groups what is left into instanced draws.

use std::ops::Range;

use glam::Vec3;

use super::programs::{Phase, Treatment, Viewer, programs};
use crate::cull::{Sphere, Volume, largest_scale};
use crate::list::Item;
use crate::model::{Batch, BatchKind, Role};
use crate::program::Program;
use crate::uniforms::Instance;
use crate::{DrawList, Preset, Quality};

/// A merged batch takes at most this many draws in a pass; beyond that, culled triangles between them are drawn too.
const MAX_RUNS: usize = 4;
/// A gap of this many indices is never worth another draw.
const SMALL_GAP: u32 = 3 * 1500;

pub(crate) struct MeshDraw {
    pub program: Program,
    /// An item that has the model.
    pub item: usize,
    pub batch: usize,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    order: (Phase, usize),
}

impl MeshDraw {
    pub fn is_solid(&self) -> bool {
        self.order.0 <= Phase::Cut
    }

    pub fn is_ghost(&self) -> bool {
        self.order.0 >= Phase::GhostDepth
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Detail {
    Worn,
    Whole,
    Coarse,
}

/// Items with equal keys share their draws. Levels sort last, so that what stands in front of them hides their pixels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    is_level: bool,
    model: u64,
    treatment: Treatment,
    detail: Detail,
}

pub(crate) struct Meshes {
    pub instances: Vec<Instance>,
    sorted: Vec<(Key, usize)>,
    runs: Vec<Range<u32>>,
    head: Vec3,
    quality: Quality,
}

impl Meshes {
    pub fn new() -> Meshes {
        let (instances, sorted, runs) =
            (Vec::with_capacity(1 << 14), Vec::with_capacity(256), Vec::with_capacity(1024));
        Meshes { instances, sorted, runs, head: Vec3::ZERO, quality: Preset::Quest2.into() }
    }

    pub fn begin(&mut self, head: Vec3, quality: &Quality) {
        self.instances.clear();
        (self.head, self.quality) = (head, *quality);
    }

    pub fn add_instance(&mut self, item: usize) -> u32 {
        self.instances.push(Instance { node: 0, object: item as u32 });
        self.instances.len() as u32 - 1
    }

    /// Fills `draws` in the order to record them. `open_mirror` is the item and batch that are drawn separately.
    pub fn gather(
        &mut self,
        list: &DrawList,
        viewer: Viewer,
        volume: &Volume,
        open_mirror: Option<(usize, usize)>,
        draws: &mut Vec<MeshDraw>,
    ) {
        draws.clear();
        let mut sorted = std::mem::take(&mut self.sorted);
        sorted.clear();
        sorted.extend(list.items.iter().enumerate().filter_map(|(index, item)| Some((self.key(item, viewer)?, index))));
        sorted.sort_unstable();
        for group in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (key, first_item) = group[0];
            let model = &list.items[first_item].model.0;
            let batches = model.batches.iter().enumerate();
            for (index, batch) in batches.filter(|(_, batch)| viewer.sees(batch, model.role, list.backdrop)) {
                let items = group.iter().map(|&(_, item)| (item, &list.items[item]));
                let first_instance = self.instances.len() as u32;
                self.cull(batch, key.detail, items.filter(|&(item, _)| open_mirror != Some((item, index))), volume);
                let instances = first_instance..self.instances.len() as u32;
                let programs = programs(batch, key.treatment, viewer, key.detail == Detail::Coarse, &self.quality);
                for (phase, program) in programs.into_iter().flatten().filter(|_| !instances.is_empty()) {
                    for indices in self.runs.iter().filter(|run| !run.is_empty()).cloned() {
                        let (instances, order) = (instances.clone(), (phase, draws.len()));
                        draws.push(MeshDraw { program, item: first_item, batch: index, indices, instances, order });
                    }
                }
            }
        }
        draws.sort_unstable_by_key(|draw| draw.order);
        self.sorted = sorted;
    }

    /// How an item is drawn for a viewer, unless it is not.
    fn key(&self, item: &Item, viewer: Viewer) -> Option<Key> {
        let look = &item.look;
        let treatment = Treatment::of(item, viewer);
        let see_through = matches!(treatment, Treatment::SeeThrough | Treatment::Ghost);
        let is_drawn = look.solid || item.is_particles();
        let detail_from = |eye: Vec3| {
            let Sphere { center, radius_m } = item.posed_bounds;
            // By how large it looks, taking a person's bounds to be 1.3 m in radius.
            // A see-through figure is drawn twice and shows little detail, so it gives that up sooner.
            let far =
                center.distance(eye) * if see_through { 5.0 } else { 1.3 } > self.quality.detail_distance_m * radius_m;
            if far && item.model.0.role == Role::Avatar { Detail::Coarse } else { Detail::Whole }
        };
        let (shows, detail) = match viewer {
            Viewer::Eyes => (is_drawn, if look.worn { Detail::Worn } else { detail_from(self.head) }),
            Viewer::Mirror { eye } => (is_drawn, detail_from(eye)),
            Viewer::MovingShadows | Viewer::StillShadows => {
                (item.casts_shadow() && !item.is_particles(), Detail::Coarse)
            }
        };
        let key = Key { is_level: item.model.0.role == Role::Level, model: item.model.0.id, treatment, detail };
        (shows && look.dissolve < 1.0 && look.tint.w > 0.0).then_some(key)
    }

    /// Adds the instances of a batch that may show, and leaves the ranges of its indices to draw in `runs`.
    fn cull<'a>(
        &mut self,
        batch: &Batch,
        detail: Detail,
        items: impl Iterator<Item = (usize, &'a Item)>,
        volume: &Volume,
    ) {
        self.runs.clear();
        match &batch.kind {
            BatchKind::Merged { .. } => {}
            BatchKind::Instanced { indices, .. } | BatchKind::Mirror { indices, .. } => self.runs.push(indices.clone()),
            BatchKind::Posed { worn, .. } if detail == Detail::Worn => self.runs.push(worn.clone()),
            BatchKind::Posed { coarse, .. } if detail == Detail::Coarse => self.runs.push(coarse.clone()),
            BatchKind::Posed { whole, .. } => self.runs.push(whole.clone()),
        }
        for (index, item) in items {
            let scale = largest_scale(&item.world_from_model);
            let shows = |in_model: &Sphere| volume.admits(in_model.scaled(&item.world_from_model, scale));
            let shown = match &batch.kind {
                BatchKind::Posed { .. } => volume.admits(item.posed_bounds),
                BatchKind::Mirror { corners, .. } => shows(&Sphere::around_points(corners.iter().copied())),
                BatchKind::Merged { chunks } => {
                    let before = self.runs.len();
                    self.runs.extend(chunks.iter().filter(|chunk| shows(&chunk.1)).map(|chunk| chunk.0.clone()));
                    self.runs.len() > before
                }
                BatchKind::Instanced { first_node, instances, bounds, .. } => {
                    if shows(bounds) {
                        let nodes = (*first_node..).zip(instances).filter(|(_, bounds)| shows(bounds));
                        self.instances.extend(nodes.map(|(node, _)| Instance { node, object: index as u32 }));
                    }
                    false
                }
            };
            if shown {
                self.add_instance(index);
            }
        }
        join_runs(&mut self.runs);
    }
}

/// Joins ranges of indices across the smallest gaps until few are left.
fn join_runs(runs: &mut Vec<Range<u32>>) {
    runs.sort_unstable_by_key(|run| run.start);
    let mut gap = SMALL_GAP;
    loop {
        runs.dedup_by(|next, run| {
            let joins = next.start <= run.end.saturating_add(gap);
            if joins {
                run.end = run.end.max(next.end);
            }
            joins
        });
        if runs.len() <= MAX_RUNS {
            return;
        }
        gap = gap.saturating_add(gap / 4);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_joined_across_the_smallest_gaps() {
        let starts = [0, 3, 10_000, 100_000, 200_000, 210_000, 400_000];
        let mut runs: Vec<_> = starts.iter().rev().map(|&start| start..start + 3).collect();
        join_runs(&mut runs);
        assert_eq!(runs, [0..10_003, 100_000..100_003, 200_000..210_003, 400_000..400_003]);
    }
}
