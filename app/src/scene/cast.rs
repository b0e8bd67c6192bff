//! Draws the player and their past, the enemies, and the axes and fireballs between them.

use echoform_assets::{Bone, Rigid, Side};
use echoform_render::{Aura, Backdrop, Blow, DrawList, GpuModel, Light, Look};
use echoform_sim::{AxeMotion, Enemy, EventKind, Figure, Layer, Playback, STEP_HZ, State};
use glam::{Vec3, Vec4};

use super::emitters::{Names, burn, enemy_color};
use super::posing::{Body, Outfits, Posing, behind_s, between};
use super::troupe::{Acting, Who};
use super::{Shot, guides, palette};
use crate::files::settings::{AvatarLook, Trail};
use crate::session::View;

const TRAIL_POSES: u64 = 8;
/// An earlier pose is left out unless a hand, a foot or the head is this far from where it is in the next.
const TRAIL_GAP_M: f32 = 0.15;
/// A head this near the viewer's eyes is one that they are inside.
const INSIDE_HEAD_M: f32 = 0.35;
/// The shade under a body fades out as the body rises this far.
const SHADE_HEIGHT_M: f32 = 4.0;
/// Beyond this, an enemy's hair is too small to be seen swinging.
const SWINGS_WITHIN_M: f32 = 10.0;
/// How much of a body of particles a blow scatters.
const BLOW_REACH_M: f32 = 0.5;

pub(super) struct Cast<'a> {
    pub view: View<'a>,
    pub shot: &'a Shot,
    pub outfits: &'a Outfits,
    pub weapons: &'a [GpuModel],
    pub names: &'a Names,
}

impl Cast<'_> {
    pub fn draw(&self, posing: &mut Posing, list: &mut DrawList) {
        let (game, fraction) = (self.view.game, self.view.fraction);
        let figure = game.player_figure(fraction);
        let grips = self.player(&figure, posing, list);
        self.trail(&figure, posing, list);
        for enemy in game.state().enemies() {
            if self.view.settings.enemy_debug {
                game.enemy_lines(enemy, &mut posing.poser, |kind, ends| guides::enemy_line(list, kind, ends));
            }
            let figure = posing.enemy_between_steps(game, enemy, fraction);
            let hips = figure.world_from_stage.transform_point(figure.pose.hips_m);
            // A ragdoll's floor is not its stage's.
            let is_planted = enemy.health() > 0.0;
            let acting = Acting::new(Who::Enemy(enemy.id()), game.enemy_face(enemy), enemy.walker(), self.view);
            let acting = Acting { is_near: hips.distance(self.eye()) < SWINGS_WITHIN_M, is_planted, ..acting };
            self.enemy(enemy, &posing.character(self.outfits.enemy(self.view, enemy.avatar()), &figure, &acting), list);
        }
        self.axes(grips, list);
        for fireball in game.state().fireballs() {
            let position = fireball.position_m - fireball.velocity_mps * behind_s(self.view);
            list.shapes.glow(position, 0.9, palette::FIRE * 1.6);
            list.lights.push(Light { position, color: palette::FIRE * 5.0, reach_m: 5.0 });
        }
    }

    /// Returns where the drawn hands hold things, unless they are hidden.
    fn player(&self, figure: &Figure, posing: &mut Posing, list: &mut DrawList) -> Option<[Rigid; 2]> {
        let (game, shot) = (self.view.game, self.shot);
        let is_double = game.is_out_of_body();
        if shot.first_person && !shot.hide_body && game.playback() != Playback::Playing {
            // Time has stopped, but the wearer has not: they are a ghost beside their own body.
            let live = game.live_body();
            let world_from_stage = game.world_from_wearer(self.view.fraction);
            let wearer = Figure { world_from_stage, pose: live.shown.pose, proportions: live.proportions };
            let look =
                Look { ghost: 1.0, glow: palette::PLAYER, tint: Vec3::ONE.extend(0.7), worn: true, ..Look::default() };
            posing.body(self.outfits.player(), &wearer).draw(list, look);
        }
        if shot.hide_body && !is_double {
            return None;
        }

        let player = game.state().player();
        let face = if game.playback() == Playback::Playing { game.live_body() } else { player.body() }.shown_face;
        let acting = Acting::new(Who::Player, face, player.walker(), self.view);
        let body = posing.character(self.outfits.player(), figure, &acting);
        // On a solid body the particles are those that it sheds: a cloud that lay still on it would look like dirt.
        let solid = self.outfits.look(self.view) != AvatarLook::Particles;
        let aura =
            self.names.cloud.filter(|_| !solid).map(|effect| Aura { effect, tint: palette::PLAYER, strength: 1.0 });
        let worn = shot.first_person && game.playback() == Playback::Playing || self.is_inside(&body);
        let glow = if is_double { palette::PAST * 0.9 } else { Vec3::ZERO };
        body.draw(list, Look { worn, solid, aura, glow, ..Look::default() });
        self.shade(&body, if solid { 1.0 } else { 0.4 }, list);
        self.blows(list);

        let burning = burn(player);
        if burning > 0.0 {
            list.shapes.glow(body.between_feet(), 0.9, palette::FIRE * 1.5 * burning);
            list.lights.push(Light {
                position: body.between_feet(),
                color: palette::FIRE * 5.0 * burning,
                reach_m: 6.0,
            });
        }
        Some(Side::BOTH.map(|side| body.grip(game, side)))
    }

    /// The blows that the player has just taken, carried along with them.
    fn blows(&self, list: &mut DrawList) {
        let game = self.view.game;
        let feet = |state: &State| state.player().walker().feet(&game.world().level.at(state.tick()));
        for event in game.state().recent_events().iter().filter(|event| event.kind == EventKind::PlayerHit) {
            let age_s = (list.time_s - event.tick as f64 / f64::from(STEP_HZ)) as f32;
            let Some(then) = game.state_at(event.tick).filter(|_| age_s < Blow::LASTS_S) else { continue };
            let now = feet(game.previous_state()).lerp(feet(game.state()), self.view.fraction);
            let (position, direction) = (event.position_m + now - feet(then), event.direction);
            list.blows.push(Blow { position, direction, age_s, reach_m: BLOW_REACH_M, ..Blow::default() });
        }
    }

    /// Earlier poses, at whole multiples of the spacing so that they stand still while time moves.
    fn trail(&self, shown: &Figure, posing: &mut Posing, list: &mut DrawList) {
        let (game, settings) = (self.view.game, self.view.settings);
        if settings.trail == Trail::Off || game.playback() == Playback::Playing && !settings.trail_always {
            return;
        }
        let spacing = ((settings.trail_spacing_s * STEP_HZ as f32).round() as u64).max(1);
        let (now, latest) = (game.shown_tick(self.view.fraction), game.state().tick() / spacing);
        let mut later = shown.world_joints();
        // Tick 0 is from before any tracking.
        for tick in (latest.saturating_sub(TRAIL_POSES - 1).max(1)..=latest).rev().map(|step| step * spacing) {
            let Some(state) = game.state_at(tick) else { break };
            let figure = state.player().figure(&game.world().level.at(tick));
            let joints = figure.world_joints();
            let ends = [Bone::Head, Bone::LeftHand, Bone::RightHand, Bone::LeftFoot, Bone::RightFoot];
            if ends.iter().all(|&bone| joints[bone].position.distance(later[bone].position) < TRAIL_GAP_M) {
                continue;
            }
            later = joints;
            let age = ((now - tick as f64) as f32 / (TRAIL_POSES * spacing) as f32).clamp(0.0, 1.0);
            let (color, alpha) = (palette::PLAYER.lerp(palette::PAST, (age * 1.6).min(1.0)), 0.95 * (1.0 - age * age));
            if settings.trail == Trail::Skeletons {
                guides::skeleton(&mut list.shapes, &joints, |_| (color * 1.5).extend(alpha));
                continue;
            }
            let body = posing.body(self.outfits.player(), &figure);
            let worn = self.is_inside(&body);
            body.draw(
                list,
                Look { ghost: 1.0, glow: color * 1.5, tint: Vec3::ONE.extend(alpha), worn, ..Look::default() },
            );
        }
    }

    fn enemy(&self, enemy: &Enemy, body: &Body<'_>, list: &mut DrawList) {
        let color = enemy_color(enemy);
        // An echo is the player's dark twin; a dummy is painted like a target.
        let (tint, outline) =
            if enemy.is_echo() { (Vec3::new(0.055, 0.035, 0.09), 1.3) } else { (Vec3::new(0.95, 0.55, 0.2), 0.2) };
        let glow = (color * outline + palette::WARNING * enemy.wind_up().powi(2))
            .lerp(Vec3::splat(3.0), enemy.flinch().powi(3));
        let solidity = enemy.solidity();
        let worn = self.is_inside(body);
        body.draw(list, Look { tint: tint.extend(1.0), glow, dissolve: 1.0 - solidity, worn, ..Look::default() });
        self.shade(body, solidity, list);
        for (side, _) in Side::BOTH.into_iter().zip(enemy.striking()).filter(|(_, striking)| *striking) {
            list.shapes.glow(body.fist(side), 0.3, color * 3.0);
        }
        for (side, _) in Side::BOTH.into_iter().zip(enemy.kicking()).filter(|(_, kicking)| *kicking) {
            list.shapes.glow(body.toes(side), 0.3, color * 3.0);
        }
        for (side, weapon) in Side::BOTH.into_iter().zip(enemy.held()) {
            if let Some(model) = weapon.and_then(|weapon| self.weapon(weapon)) {
                let look = Look { glow, dissolve: 1.0 - solidity, ..Look::default() };
                list.add(model, body.grip(self.view.game, side).to_affine(), look);
            }
        }
        if enemy.health() > 0.0 && enemy.health() < 1.0 {
            let middle = body.at(Bone::Head) + Vec3::Y * 0.42;
            let half = (self.eye() - middle).cross(Vec3::NEG_Y).normalize_or_zero() * 0.22;
            list.shapes.line(middle - half, middle + half, 0.026, palette::SHADE.extend(0.7));
            list.shapes.line(
                middle - half,
                middle + half * (2.0 * enemy.health() - 1.0),
                0.016,
                (color * 1.6).extend(1.0),
            );
        }
    }

    fn axes(&self, grips: Option<[Rigid; 2]>, list: &mut DrawList) {
        let game = self.view.game;
        for axe in game.state().axes() {
            let earlier = game.previous_state().axes().iter().find(|earlier| earlier.id == axe.id).unwrap_or(axe);
            let world_from_axe = match (axe.motion, grips) {
                // The drawn hand is newer than the state, and the axe must not lag behind it.
                (AxeMotion::Held(side), Some(grips)) => grips[side as usize],
                (AxeMotion::Held(_), None) => continue,
                _ => between(earlier.world_from_axe, axe.world_from_axe, self.view.fraction),
            };
            let glow = if matches!(axe.motion, AxeMotion::Returning { .. }) { palette::PLAYER } else { Vec3::ZERO };
            if let Some(model) = self.weapon(axe.weapon) {
                list.add(model, world_from_axe.to_affine(), Look { glow, ..Look::default() });
            }
        }
    }

    fn weapon(&self, index: u8) -> Option<&GpuModel> {
        self.weapons.get(usize::from(index)).or(self.weapons.first())
    }

    /// A soft patch on the ground, which plants a body there at any distance and in any shadow.
    fn shade(&self, body: &Body<'_>, strength: f32, list: &mut DrawList) {
        if !matches!(list.backdrop, Backdrop::World | Backdrop::Room) {
            return;
        }
        let game = self.view.game;
        let from = body.between_feet().lerp(body.at(Bone::Hips), 0.4);
        let collision = game.collision();
        if let Some(ground) = collision.ray(from, Vec3::NEG_Y * SHADE_HEIGHT_M, Layer::View) {
            let color: Vec4 = palette::SHADE.extend(0.6 * strength * (1.0 - ground.fraction).powi(2));
            list.shapes.blot(ground.point + ground.normal * 0.02, ground.normal, 0.48 + 0.5 * ground.fraction, color);
        }
    }

    fn eye(&self) -> Vec3 {
        self.shot.eyes[0].world_from_eye.position.midpoint(self.shot.eyes[1].world_from_eye.position)
    }

    fn is_inside(&self, body: &Body<'_>) -> bool {
        body.at(Bone::Head).distance(self.eye()) < INSIDE_HEAD_M
    }
}
