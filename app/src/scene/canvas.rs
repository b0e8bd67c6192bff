//! What a game draws its own things on.

use std::sync::Arc;

use echoform_assets::Model;
use echoform_render::{Burst, DrawList, GpuModel, Light, Look, Result, Shapes, Uploader};
use echoform_sim::{Figure, STEP_HZ};
use glam::{Affine3A, Vec3};

use super::Painter;
use super::posing::{Outfit, Posing};
use crate::session::View;

/// One frame of the world, with the level and the characters already in it.
///
/// Everything is in world space, and colours are linear. Draw from the state alone, and the picture rewinds with it.
pub struct Canvas<'a> {
    list: &'a mut DrawList,
    models: &'a [(&'static str, GpuModel)],
    outfit: Outfit<'a>,
    posing: &'a mut Posing,
}

impl Canvas<'_> {
    /// Lines, rings and glows, which solid things hide.
    pub fn shapes(&mut self) -> &mut Shapes {
        &mut self.list.shapes
    }

    /// Lights the surroundings. Only the few lamps that matter most to the viewer are used.
    pub fn light(&mut self, light: Light) {
        self.list.lights.push(light);
    }

    /// Places a model that [`crate::Builder::model`] was given.
    ///
    /// # Panics
    /// If it was given none of that name.
    pub fn model(&mut self, name: &str, world_from_model: Affine3A, look: Look) {
        let model = self.models.iter().find(|(known, _)| *known == name);
        self.list.add(&model.unwrap_or_else(|| panic!("no model is called `{name}`")).1, world_from_model, look);
    }

    /// The player's avatar in any pose, such as a ghost of an earlier run.
    pub fn figure(&mut self, figure: &Figure, look: Look) {
        self.posing.body(self.outfit, figure).draw(self.list, look);
    }

    /// Shows one of `effects.json` as it is now, having been fired at `tick`. Call it until its particles have died.
    pub fn burst(&mut self, effect: &str, position: Vec3, tint: Vec3, tick: u64) {
        let (age_s, seed) = ((self.list.time_s - tick as f64 / f64::from(STEP_HZ)) as f32, tick as u32);
        let burst = |effect| Burst { effect, position, direction: Vec3::Y, age_s, seed, tint, scale: 1.0 };
        self.list.bursts.extend(self.list.effects.find(effect).map(burst));
    }
}

type Drawer = Arc<dyn Fn(View<'_>, &mut Canvas<'_>) + Send + Sync>;

/// What a game adds to the scene.
#[derive(Clone, Default)]
pub(crate) struct Artwork {
    pub models: Vec<(&'static str, Arc<Model>)>,
    pub drawers: Vec<Drawer>,
}

/// The same, ready for one GPU.
pub(crate) struct LoadedArtwork {
    models: Vec<(&'static str, GpuModel)>,
    drawers: Vec<Drawer>,
    posing: Posing,
}

impl Artwork {
    pub fn load(&self, uploader: &Uploader) -> Result<LoadedArtwork> {
        let models = self.models.iter().map(|(name, model)| Ok((*name, uploader.prop(model)?)));
        Ok(LoadedArtwork {
            models: models.collect::<Result<_>>()?,
            drawers: self.drawers.clone(),
            posing: Posing::default(),
        })
    }
}

impl LoadedArtwork {
    pub fn draw(&mut self, view: View<'_>, painter: &mut Painter, list: &mut DrawList) {
        let mut canvas =
            Canvas { list, models: &self.models, outfit: painter.stores().1.player(), posing: &mut self.posing };
        self.drawers.iter().for_each(|draw| draw(view, &mut canvas));
    }
}
