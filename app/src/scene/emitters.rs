//! Says which effects the game is giving off: bursts from its recent events, and trails from its history.

use echoform_assets::Side;
use echoform_assets::effect::{EffectId, Effects};
use echoform_render::{Backdrop, Burst, DrawList, Emitters, Light, Moment, Source, Trails};
use echoform_sim::{AxeMotion, Enemy, Event, EventKind, FlightPhase, Player, STEP_HZ, State};
use glam::Vec3;

use super::palette;
use super::posing::{Body, Outfits, Posing, behind_s, between};
use crate::files::settings::AvatarLook;
use crate::session::View;

const TICKS_PER_MOMENT: i64 = (STEP_HZ / Trails::RATE_HZ) as i64;
/// How long a burst lights its surroundings.
const FLASH_S: f32 = 0.3;
/// Enemies' ids start from zero, and this keeps them apart from the player's.
const FIRST_ENEMY_SOURCE: u32 = 2;

macro_rules! names {
    ($($name:ident)*) => {
        /// The effects that the game uses, looked up once.
        pub(super) struct Names {
            $(pub $name: Option<EffectId>,)*
        }

        impl Names {
            pub fn new(effects: &Effects) -> Names {
                Names { $($name: effects.find(stringify!($name)),)* }
            }

            #[cfg(test)]
            pub fn all(&self) -> Vec<Option<EffectId>> {
                vec![$(self.$name),*]
            }
        }
    };
}

names!(axe_trail block cloud dissolve dust exhaust fire_burst fireball form hand_trail hit ignite motes shatter shed sparks wisps);

pub(super) fn fill(view: View<'_>, outfits: &Outfits, names: &Names, posing: &mut Posing, list: &mut DrawList) {
    let game = view.game;
    for (index, event) in game.state().recent_events().iter().enumerate() {
        let twins = game.state().recent_events()[..index].iter().rev().take_while(|earlier| earlier.tick == event.tick);
        burst(event, twins.count() as u32, names, list);
    }
    // Over a key colour or a real room, they would be dirt on the picture.
    let motes = names.motes.filter(|_| list.backdrop == Backdrop::World);
    list.trails.update(list.time_s, |moment, emitters| {
        let state = match moment {
            Moment::Now => Some(game.state()),
            // Tick 0 is from before any tracking.
            Moment::Past(moment) => u64::try_from(moment * TICKS_PER_MOMENT)
                .ok()
                .filter(|&tick| tick > 0)
                .and_then(|tick| game.state_at(tick)),
        };
        if let Some(state) = state {
            Instant { view, outfits, names, motes, state, is_now: moment == Moment::Now }.describe(posing, emitters);
        }
    });
}

/// `twin` counts the events before this one in its tick.
fn burst(event: &Event, twin: u32, names: &Names, list: &mut DrawList) {
    use EventKind as Kind;
    let (at, feet) = (event.position_m, event.position_m - Vec3::Y);
    let (effect, position, tint, scale, flash) = match event.kind {
        Kind::Footstep | Kind::EnemyFootstep => (names.dust, at, Vec3::ONE, 0.8, 0.0),
        Kind::Jump => (names.dust, at, Vec3::ONE, 1.2, 0.0),
        Kind::Land => (names.dust, at, Vec3::ONE, 2.0, 0.0),
        Kind::Teleport | Kind::Respawn => (names.form, at, palette::PLAYER, 0.8, 1.5),
        Kind::Thrust => (names.ignite, at + event.direction * 0.8, palette::FIRE, 1.0, 4.0),
        Kind::Catch => (names.block, at, palette::PLAYER, 0.35, 0.0),
        Kind::PropImpact => (names.dust, at, Vec3::ONE, 0.5 + event.strength, 0.0),
        Kind::Parry => (names.sparks, at, palette::FIRE, 1.3, 4.0),
        Kind::Impact => (names.sparks, at, palette::FIRE, 1.0, 2.0),
        Kind::Shatter => (names.shatter, at, palette::PLAYER, 1.0, 3.0),
        Kind::Echo => (names.form, feet, palette::ECHO, 1.0, 4.0),
        Kind::DummyForms => (names.form, feet, palette::DUMMY, 1.0, 3.0),
        Kind::Dissolve => (names.dissolve, at, palette::ECHO, 1.0, 4.0),
        Kind::EnemyHit => (names.hit, at, palette::ECHO, 1.0, 2.0),
        Kind::PlayerHit => (names.hit, at, palette::ECHO, 0.5, 1.0),
        Kind::Block => (names.block, at, palette::PLAYER, 1.0, 2.0),
        Kind::Fireball => (names.ignite, at, palette::FIRE, 0.3, 0.0),
        Kind::FireBurst => (names.fire_burst, at, palette::FIRE, 1.0, 8.0),
        _ => return,
    };
    let age_s = (list.time_s - event.tick as f64 / f64::from(STEP_HZ)) as f32;
    let (direction, seed) = (event.direction, (event.tick as u32).wrapping_mul(16).wrapping_add(twin));
    list.bursts.extend(effect.map(|effect| Burst { effect, position, direction, age_s, seed, tint, scale }));
    if flash > 0.0 && (0.0..FLASH_S).contains(&age_s) {
        let color = tint * flash * (1.0 - age_s / FLASH_S).powi(2);
        list.lights.push(Light { position: at + direction * 0.25, color, reach_m: 4.0 });
    }
}

pub(super) fn enemy_color(enemy: &Enemy) -> Vec3 {
    if enemy.is_echo() { palette::ECHO } else { palette::DUMMY }
}

/// How hard the player's thrust is burning, from 0 to 1.
pub(super) fn burn(player: &Player) -> f32 {
    player.flight().map_or(0.0, |flight| match flight.phase() {
        FlightPhase::WindUp => 0.12 * flight.phase_time_s(),
        FlightPhase::Burn => 1.0,
        FlightPhase::CoolDown => (1.0 - flight.phase_time_s() / 0.4).max(0.0).powi(2),
        _ => 0.0,
    })
}

/// One moment of the game.
struct Instant<'a> {
    view: View<'a>,
    outfits: &'a Outfits,
    names: &'a Names,
    motes: Option<EffectId>,
    state: &'a State,
    /// Whether it is the frame's own, which lies between two steps.
    is_now: bool,
}

impl Instant<'_> {
    fn describe(&self, posing: &mut Posing, emitters: &mut Emitters<'_>) {
        let Instant { view, names, state, is_now, .. } = *self;
        let game = view.game;
        let figure = match is_now {
            true => game.player_figure(view.fraction),
            false => state.player().figure(&game.world().level.at(state.tick())),
        };
        self.player(&posing.body(self.outfits.player(), &figure), emitters);

        for enemy in state.enemies() {
            let figure = posing.enemy(game, state, enemy);
            self.enemy(enemy, &posing.body(self.outfits.enemy(view, enemy.avatar()), &figure), emitters);
        }
        for axe in state.axes() {
            let Some(source) = source(axe.id, names.axe_trail, palette::PLAYER) else { break };
            if matches!(axe.motion, AxeMotion::Flying { .. } | AxeMotion::Returning { .. }) {
                let earlier = game.previous_state().axes().iter().find(|earlier| is_now && earlier.id == axe.id);
                let pose = between(earlier.unwrap_or(axe).world_from_axe, axe.world_from_axe, view.fraction);
                let blade = game.world().weapons.get(usize::from(axe.weapon)).map_or(&[][..], |weapon| &weapon.blade_m);
                let edge = blade.iter().sum::<Vec3>() / blade.len().max(1) as f32;
                emitters.point(source, pose.transform_point(edge), pose.rotation * Vec3::Y, 1.0);
            }
        }
        for fireball in state.fireballs() {
            let Some(source) = source(fireball.born_tick as u32, names.fireball, palette::FIRE) else { break };
            let position = fireball.position_m - fireball.velocity_mps * if is_now { behind_s(view) } else { 0.0 };
            emitters.point(source, position, -fireball.velocity_mps, 1.0);
        }
    }

    fn player(&self, body: &Body<'_>, emitters: &mut Emitters<'_>) {
        let (names, player) = (self.names, self.state.player());
        let effect = match self.outfits.look(self.view) {
            AvatarLook::Particles => names.wisps,
            AvatarLook::Solid => None,
            _ => names.shed,
        };
        if let Some(shed) = source(0, effect, palette::PLAYER) {
            body.emit(emitters, shed, 1.0);
        }
        // A body that runs or flies is not swinging its hands.
        let swinging = 1.0 - (player.walker().velocity().length() / 2.0).min(1.0);
        for side in Side::BOTH {
            if let Some(trail) = source(side as u32, names.hand_trail, palette::PLAYER) {
                emitters.point(trail, body.fist(side), Vec3::Y, if player.flight().is_some() { 1.0 } else { swinging });
            }
        }
        if let Some((exhaust, flight)) = source(0, names.exhaust, palette::FIRE).zip(player.flight()) {
            emitters.point(exhaust, body.between_feet(), flight.world_from_body() * Vec3::Z, burn(player));
        }
        if let Some(motes) = source(0, self.motes, Vec3::ONE) {
            emitters.point(motes, body.between_feet() + Vec3::Y, Vec3::Y, 1.0);
        }
    }

    fn enemy(&self, enemy: &Enemy, body: &Body<'_>, emitters: &mut Emitters<'_>) {
        let (names, color) = (self.names, enemy_color(enemy));
        let id = enemy.id().wrapping_mul(4).wrapping_add(FIRST_ENEMY_SOURCE);
        let (effect, strength) = match enemy.solidity() {
            solidity if enemy.health() <= 0.0 => (names.dissolve, (solidity * 2.0).min(1.0)),
            solidity if solidity < 1.0 => (names.form, 1.0 - solidity),
            _ => (names.shed.filter(|_| enemy.is_echo()), 1.0),
        };
        if let Some(source) = source(id, effect, color) {
            body.emit(emitters, source, strength);
        }
        let fists = Side::BOTH.map(|side| (enemy.striking()[side as usize], body.fist(side)));
        let feet = Side::BOTH.map(|side| (enemy.kicking()[side as usize], body.toes(side)));
        for (limb, (hurts, at)) in (0..).zip(fists.into_iter().chain(feet)) {
            if let Some(trail) = source(id.wrapping_add(limb), names.hand_trail, color).filter(|_| hurts) {
                emitters.point(trail, at, Vec3::Y, 1.0);
            }
        }
    }
}

fn source(id: u32, effect: Option<EffectId>, tint: Vec3) -> Option<Source> {
    effect.map(|effect| Source { id, effect, tint })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_effect_that_the_game_names_is_built_in() {
        assert!(Names::new(&Effects::builtin()).all().iter().all(Option::is_some));
    }
}
