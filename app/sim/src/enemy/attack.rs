//! What an echo's move does to the player and the props: its wind-up, blows, kicks and throws.

use echoform_assets::{Bone, Joints, Rigid};
use glam::Vec3;

use super::body::Body;
use super::echo::Echo;
use crate::event::EventKind;
use crate::player::{Met, Player, Presence};
use crate::push::{Limb, LimbKind};
use crate::routine::{Blow, Move, Strike};
use crate::step::Step;

const STRIKER_RADIUS_M: f32 = 0.06;
const PUNCH_DAMAGE: f32 = 12.0;
const KICK_DAMAGE: f32 = 16.0;
/// An echo's weapon does this share of what it does for the player, who is one against many.
const WEAPON_SHARE: f32 = 0.6;
/// How long before a blow its wind-up shows.
const WIND_UP_S: f32 = 0.5;
/// A guard that is moving this fast beats the blow aside.
const PARRY_MPS: f32 = 1.5;
/// How long a parried echo is open for.
const STAGGER_S: f32 = 1.6;
const STAGGER_MPS: f32 = 3.5;
/// How fast a blow goes into a prop, and how much of the body is behind it.
const BLOW_MPS: f32 = 6.0;
const BLOW_KG: f32 = 10.0;

/// A weapon that an echo lets go of.
#[derive(Clone, Copy)]
pub(crate) struct Hurl {
    pub weapon: u8,
    pub world_from_grip: Rigid,
}

impl Echo {
    /// Carries out what the move does between `before_s` and now.
    pub fn attack(
        &mut self,
        (body, performed): (&mut Body, &Move),
        before_s: f32,
        (player, presence): (&mut Player, &Presence),
        step: &mut Step,
    ) -> Option<Hurl> {
        (self.striking, self.kicking, self.wind_up) = ([false; 2], [false; 2], 0.0);
        if !self.performing {
            return None;
        }
        let (time_s, mut hurl) = (self.time_s, None);
        if let Some(next) = performed.strikes.iter().find(|strike| time_s < strike.start_s) {
            self.wind_up = (1.0 - (next.start_s - time_s) / WIND_UP_S).max(0.0);
            if self.wind_up > 0.0 && before_s <= next.start_s - WIND_UP_S {
                step.emit(EventKind::EnemyWindUp, body.spine_m(&step.collision)[1]);
            }
        }
        let is_live = |strike: &&Strike| match strike.blow {
            Blow::Throw => before_s < strike.start_s && strike.start_s <= time_s,
            Blow::Hand | Blow::Kick => (strike.start_s..=strike.end_s).contains(&time_s),
        };
        for strike in performed.strikes.iter().filter(is_live) {
            let (side, is_kick) = (strike.side as usize, strike.blow == Blow::Kick);
            if body.flinch_s > 0.0
                || time_s <= (if is_kick { self.kicked_until_s } else { self.spent_until_s })[side]
                    && strike.blow != Blow::Throw
            {
                continue;
            }
            let world_from_move = body.walker.world_from_stage(&step.collision);
            let joints = performed.pose(time_s).transformed(world_from_move).joints(&performed.take.proportions);
            if strike.blow == Blow::Throw {
                let weapon =
                    performed.held(strike.side, strike.start_s - 1e-3).and_then(|name| step.world.weapon_named(name));
                let world_from_grip = step.animator.cues.grip(&step.world.graph, &joints, strike.side);
                hurl = weapon.map(|weapon| Hurl { weapon, world_from_grip });
                continue;
            }
            (if is_kick { &mut self.kicking } else { &mut self.striking })[side] = true;
            let (ends_m, damage) = self.striker(strike, &joints, step);
            let direction = (world_from_move.rotation * strike.reach_m).normalize_or_zero();
            let limb = Limb {
                ends_m,
                radius_m: STRIKER_RADIUS_M,
                velocity_mps: direction * BLOW_MPS,
                mass_kg: BLOW_KG,
                kind: LimbKind::Other,
            };
            step.pushes.limb(limb, body.walker.footing(), &step.collision);
            if self.land(body, (ends_m, damage, direction), (player, presence), step) {
                (if is_kick { &mut self.kicked_until_s } else { &mut self.spent_until_s })[side] = strike.end_s;
            }
        }
        hurl
    }

    /// The part that strikes, from the fist or foot, and what it does.
    fn striker(&self, strike: &Strike, joints: &Joints, step: &Step) -> ([Vec3; 2], f32) {
        let (at_m, armed) = (strike.striker_m(joints), !step.world.weapons.is_empty());
        match self.held[strike.side as usize].filter(|_| armed).map(|weapon| step.world.weapon(weapon)) {
            _ if strike.blow == Blow::Kick => ([at_m, joints[Bone::LeftFoot.on(strike.side)].position], KICK_DAMAGE),
            None => ([at_m; 2], PUNCH_DAMAGE),
            Some(weapon) => {
                let world_from_grip = step.animator.cues.grip(&step.world.graph, joints, strike.side);
                let tip_m = weapon.points_m().next().map_or(at_m, |(tip_m, _)| world_from_grip.transform_point(tip_m));
                ([at_m, tip_m], weapon.swung_damage * WEAPON_SHARE)
            }
        }
    }

    /// Tells whether the blow met the player or their guard.
    fn land(
        &mut self,
        body: &mut Body,
        ([from_m, to_m], damage, direction): ([Vec3; 2], f32, Vec3),
        (player, presence): (&mut Player, &Presence),
        step: &mut Step,
    ) -> bool {
        let points_m = [from_m, from_m.midpoint(to_m), to_m];
        let met = points_m.into_iter().filter_map(|at_m| Some((at_m, presence.meet(at_m, STRIKER_RADIUS_M)?)));
        match met.min_by_key(|&(_, met)| met == Met::Body) {
            None => return false,
            Some((at_m, Met::Body)) => player.hurt(damage, at_m, direction, step),
            Some((at_m, Met::Guard(side))) => {
                step.emit(EventKind::Block, at_m).toward(-direction).felt_in(side);
                if presence.hands[side as usize].striker_mps.length() > PARRY_MPS {
                    step.emit(EventKind::Parry, at_m).toward(-direction).felt_in(side);
                    (self.performing, self.rest_s) = (false, STAGGER_S);
                    body.reel(-direction * STAGGER_MPS, step);
                }
            }
        }
        true
    }
}
