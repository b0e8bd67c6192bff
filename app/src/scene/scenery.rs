//! Draws the level: under its own sky, with its platforms and props in place, and with its light once that is baked.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, Weak};

use echoform_assets::{Model, limits, write_atomically};
use echoform_render::{DrawList, GpuModel, Look, Renderer, Result, Sky, Uploader};
use glam::Affine3A;

use super::models::{Load, Models};
use crate::session::{Place, View};

/// In the data folder. Each level has one file in it, which its next version replaces.
const LIGHT_FOLDER: &str = "baked";
const MAX_LIGHT_BYTES: u64 = 256 << 20;

pub(super) struct Scenery {
    pub models: Models<Place>,
    /// The place that the rest is of.
    place: Weak<Place>,
    sky: Sky,
    /// The same model with its light, which replaces the plain one when it is ready.
    baking: Option<Load>,
    world_from_nodes: Vec<Affine3A>,
    /// For each node whose morph targets are animated.
    morph_weights: BTreeMap<usize, Vec<f32>>,
}

impl Scenery {
    /// Blocks until the level can be drawn, though not for its light.
    pub fn new(uploader: &Uploader, view: View<'_>) -> Result<Scenery> {
        let mut models: Models<Place> = Models::new(|uploader, place| uploader.level(&place.model));
        models.load_now(view.place, uploader)?;
        let (place, world_from_nodes, morph_weights) = Default::default();
        let mut scenery = Scenery { models, place, sky: Sky::DUSK, baking: None, world_from_nodes, morph_weights };
        scenery.move_to(view, uploader);
        Ok(scenery)
    }

    /// Takes up the level that the session has, without blocking. Returns why it cannot be drawn, if that is news.
    pub fn follow(&mut self, view: View<'_>, renderer: &mut Renderer) -> Option<String> {
        self.models.ask_for(view.place, renderer.uploader());
        if self.place.as_ptr() != Arc::as_ptr(view.place) {
            self.move_to(view, renderer.uploader());
        }
        if let Some(cause) = self.baking.as_mut().and_then(|baking| baking.advance(renderer)) {
            tracing::warn!("the level's light could not be baked: {cause}");
        }
        if let Some(Load::Ready(model)) = self.baking.take_if(|baking| matches!(baking, Load::Ready(_))) {
            self.models.replace(view.place, model);
        }
        self.models.advance(renderer)
    }

    /// Blocks until the level has its light.
    pub fn wait_for_light(&mut self, view: View<'_>) {
        if let Some(model) = self.baking.take().and_then(Load::wait) {
            self.models.replace(view.place, model);
        }
    }

    fn move_to(&mut self, view: View<'_>, uploader: &Uploader) {
        let Place { path, model, level, .. } = &**view.place;
        self.place = Arc::downgrade(view.place);
        // A level may have a hundred thousand nodes, so only a new one is copied whole.
        self.world_from_nodes = level.world_from_nodes().to_vec();
        let morphed = model.clips.iter().flat_map(|clip| &clip.morph_channels).map(|channel| channel.node);
        self.morph_weights = morphed.map(|node| (node, vec![0.0; morphs_at(model, node).len()])).collect();
        let (sky, warnings) = sky_of(view.place);
        (self.sky, self.baking) = (sky, None);
        // The built-in level has its light painted in.
        if let Some(path) = path {
            warnings.iter().for_each(|warning| tracing::warn!("{}: {warning}", path.display()));
            let mut name = DefaultHasher::new();
            path.hash(&mut name);
            let file = view.home.root().join(LIGHT_FOLDER).join(format!("{:016x}.light", name.finish()));
            let (uploader, model) = (uploader.clone(), model.clone());
            self.baking = Some(Load::start(move || bake(&uploader, &model, &file)));
        }
    }

    pub fn draw(&mut self, view: View<'_>, list: &mut DrawList) {
        list.sky = if view.settings.studio_light { Sky::STUDIO } else { self.sky };
        let is_followed = self.place.as_ptr() == Arc::as_ptr(view.place);
        let Some(model) = self.models.get(view.place).filter(|_| is_followed) else { return };
        view.game.pose_level(view.fraction, &mut self.world_from_nodes);
        list.add_posed(model, Affine3A::IDENTITY, |node| self.world_from_nodes[node], Look::default());
        if !self.morph_weights.is_empty() {
            self.play_morphs(&view.place.model, list.time_s);
            list.morph(|node| self.morph_weights.get(&node).map_or(&[], Vec::as_slice));
        }
    }

    /// As with platforms, every clip loops on its own length and the first wins.
    fn play_morphs(&mut self, model: &Model, time_s: f64) {
        for clip in model.clips.iter().rev() {
            let time_s = time_s.rem_euclid(f64::from(clip.duration_s).max(1e-6)) as f32;
            for channel in &clip.morph_channels {
                let Some(weights) = self.morph_weights.get_mut(&channel.node) else { continue };
                for (index, (weight, morph)) in weights.iter_mut().zip(morphs_at(model, channel.node)).enumerate() {
                    *weight = channel.weight(index, time_s) - morph.rest_weight;
                }
            }
        }
    }
}

/// A level's sky, and what was wrong with how it asked for it.
pub(super) fn sky_of(place: &Place) -> (Sky, Vec<String>) {
    if place.path.is_some() { Sky::of_level(&place.model) } else { (Sky::DUSK, Vec::new()) }
}

fn morphs_at(model: &Model, node: usize) -> &[echoform_assets::Morph] {
    model.nodes[node].mesh.map_or(&[], |mesh| &model.meshes[mesh].morphs)
}

fn bake(uploader: &Uploader, model: &Model, file: &Path) -> Result<GpuModel> {
    let kept = limits::read_file(file, MAX_LIGHT_BYTES).unwrap_or_default();
    let (baked, cache) = uploader.baked_level(model, &kept)?;
    let keep = || {
        file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        anyhow::Ok(write_atomically(file, &cache)?)
    };
    // Without the file it only bakes again.
    if cache != kept {
        keep().unwrap_or_else(|error| tracing::debug!("the level's light was not kept: {error}"));
    }
    Ok(baked)
}
