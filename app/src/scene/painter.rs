//! Paints one frame of one game: the place, then the cast, their effects and the guides over them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use echoform_render::{DrawList, GpuModel, Renderer, Uploader};
use echoform_sim::{HISTORY_TICKS, Playback, STEP_HZ};
use glam::Vec4;

use super::cast::Cast;
use super::emitters::{self, Names};
use super::models::Models;
use super::posing::{Outfits, Posing};
use super::scenery::Scenery;
use super::{Shot, guides, palette};
use crate::files::settings::AvatarLook;
use crate::session::{Place, View};

/// The vignette is fully closed at this speed, or this rate of smooth turning.
const VIGNETTE_MPS: f32 = 4.0;
const VIGNETTE_RAD_PER_S: f32 = 1.5;
/// It closes quickly, and opens slowly enough not to pump with each step.
const VIGNETTE_CLOSES_S: f32 = 0.12;
const VIGNETTE_OPENS_S: f32 = 0.35;
const HURT_FADES_S: f32 = 0.6;

pub(crate) struct Painter {
    scenery: Scenery,
    outfits: Outfits,
    weapons: Vec<GpuModel>,
    names: Names,
    posing: Posing,
    /// What the list's trails were made from.
    past: Option<(RangeInclusive<u64>, AvatarLook)>,
    vignette: f32,
    clock_s: f64,
}

impl Painter {
    pub fn new(uploader: &Uploader, view: View<'_>) -> anyhow::Result<Painter> {
        let mut costumes = Models::new(|uploader, costume: &crate::session::Costume| uploader.avatar(&costume.avatar));
        let mut props = Models::new(Uploader::prop);
        for enemy in view.game.state().enemies() {
            costumes.load_now(view.wardrobe.get(enemy.avatar()), uploader)?;
        }
        let worn = (view.wardrobe.worn.clone(), costumes.load_now(&view.wardrobe.worn, uploader)?);
        let weapons = view.rules.weapon_models.iter().map(|model| props.load_now(model, uploader));
        Ok(Painter {
            scenery: Scenery::new(uploader, view)?,
            outfits: Outfits { models: costumes, worn },
            weapons: weapons.collect::<Result<_, _>>()?,
            names: Names::new(&view.rules.effects),
            posing: Posing::default(),
            past: None,
            vignette: 0.0,
            clock_s: view.clock_s,
        })
    }

    /// Takes up any level or avatar that the session has changed to, without blocking. Returns what to tell the player.
    pub fn follow(&mut self, view: View<'_>, renderer: &mut Renderer) -> Option<String> {
        let Outfits { models: costumes, worn } = &mut self.outfits;
        costumes.ask_for(&view.wardrobe.worn, renderer.uploader());
        for enemy in view.game.state().enemies() {
            costumes.ask_for(view.wardrobe.get(enemy.avatar()), renderer.uploader());
        }
        let level_problem =
            self.scenery.follow(view, renderer).map(|cause| format!("The level cannot be drawn: {cause}"));
        let avatar_problem = costumes.advance(renderer).map(|cause| format!("The avatar cannot be drawn: {cause}"));
        if let Some(model) = costumes.get(&view.wardrobe.worn).filter(|_| !Arc::ptr_eq(&worn.0, &view.wardrobe.worn)) {
            *worn = (view.wardrobe.worn.clone(), model.clone());
        }
        level_problem.or(avatar_problem)
    }

    /// The levels and avatars that are on the GPU, which the menu's pictures share.
    pub(super) fn stores(&mut self) -> (&mut Models<Place>, &mut Outfits) {
        (&mut self.scenery.models, &mut self.outfits)
    }

    /// Blocks until the level's light is baked, for a picture that must be the same every time.
    pub fn wait_for_light(&mut self, view: View<'_>) {
        self.scenery.wait_for_light(view);
    }

    /// For when something else has filled the list since this last did.
    pub fn forget_list(&mut self) {
        self.past = None;
    }

    pub fn paint(&mut self, view: View<'_>, shot: &Shot, list: &mut DrawList) {
        let tick = view.game.shown_tick(view.fraction);
        list.clear_world();
        list.set_stereo(shot.eyes);
        list.time_s = tick / f64::from(STEP_HZ);
        let was_cut = self.check_past(view, list);
        self.posing.troupe.begin_frame(list.time_s, was_cut);

        self.scenery.draw(view, list);
        Cast { view, shot, outfits: &self.outfits, weapons: &self.weapons, names: &self.names }
            .draw(&mut self.posing, list);
        emitters::fill(view, &self.outfits, &self.names, &mut self.posing, list);
        guides::draw(view, list);

        let since_s = (view.clock_s - std::mem::replace(&mut self.clock_s, view.clock_s)) as f32;
        let wanted = if shot.headset { view.settings.vignette * unrest(view) } else { 0.0 };
        let lag_s = if wanted > self.vignette { VIGNETTE_CLOSES_S } else { VIGNETTE_OPENS_S };
        self.vignette += (wanted - self.vignette) * (1.0 - (-since_s / lag_s).exp());
        // The veil is a pass over every pixel, so it is left out once it cannot be seen.
        list.vignette = if self.vignette > 0.01 { self.vignette } else { 0.0 };
        if shot.first_person {
            list.fade = fade(view);
        }
    }

    /// Drops the list's trails unless the past that they were made from is still the game's. Returns whether it did.
    fn check_past(&mut self, view: View<'_>, list: &mut DrawList) -> bool {
        let (ticks, look) = (view.game.history(), self.outfits.look(view));
        // History only loses its start by being full, or by being started again.
        let is_full = ticks.end() - ticks.start() >= HISTORY_TICKS as u64;
        match self.past.replace((ticks.clone(), look)) {
            Some((last, last_look)) if last_look == look && (is_full || last.start() == ticks.start()) => return false,
            Some(_) => list.trails.clear(),
            None => {
                list.trails.clear();
                list.effects.clone_from(&view.rules.effects);
            }
        }
        true
    }
}

/// How much the view is moving without the wearer, from 0 to 1.
fn unrest(view: View<'_>) -> f32 {
    if view.game.playback() != Playback::Playing {
        return 0.0;
    }
    let [from, to] = [0.0, 1.0].map(|fraction| view.game.world_from_stage(fraction));
    let speed_mps = view.game.state().player().walker().velocity().length();
    // The arc cosine of a rotation this small would be all rounding.
    let turn_rad_per_s = 2.0 * (from.rotation.inverse() * to.rotation).y.abs() * STEP_HZ as f32;
    (speed_mps / VIGNETTE_MPS).max(turn_rad_per_s / VIGNETTE_RAD_PER_S).min(1.0)
}

/// Black for a head in a wall or a jump in place, over a wash of red that says the player was hurt.
fn fade(view: View<'_>) -> Vec4 {
    let player = view.game.state().player();
    let is_hurt = player.health() < 1.0 && view.game.playback() == Playback::Playing;
    let hurt = if is_hurt { 0.22 * (1.0 - player.unhurt_s() / HURT_FADES_S).max(0.0) } else { 0.0 };
    let dark = view.game.fade();
    let alpha = 1.0 - (1.0 - hurt) * (1.0 - dark);
    if alpha > 0.0 { (palette::HURT * (hurt * (1.0 - dark) / alpha)).extend(alpha) } else { Vec4::ZERO }
}
