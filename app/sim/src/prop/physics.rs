//! Moves the props on by a tick, at no cost while they all sleep.
//!
//! Rapier is given only the props that have woken and what they come near, and is thrown away whenever the last of them
//! falls asleep. So what follows such a moment depends on the state alone. At other moments it also depends on the
//! contact impulses that rapier keeps from step to step, which a restore loses.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

use super::Prop;
use super::solver::Solver;
use crate::STEP_S;
use crate::collision::Loose;
use crate::entity::{Component, Entities, Id};
use crate::event::{Event, EventKind, EventLog};
use crate::level::{Layer, Level, PlatformId};

/// A sleeper this near to where a moving prop can get in a step is woken. It is more than rapier looks ahead.
const WAKING_GAP_M: f32 = 0.03;
/// A change of velocity in one step is heard from the first, and in full at the second.
const HEARD_MPS: [f32; 2] = [0.7, 6.0];
const IMPACT_QUIET_TICKS: u8 = 14;
/// A collapsing wall would otherwise push everything else out of the log of events.
const MOST_IMPACTS_A_STEP: usize = 2;

/// What is worked out from the props to save time. None of it is part of the state.
#[derive(Default)]
pub(crate) struct Physics {
    loose: Loose,
    /// The entity of each of the level's props.
    ids: Vec<Option<Id>>,
    count: usize,
    /// The props that lie where a platform could reach them, with that platform.
    exposed: Vec<(usize, PlatformId)>,
    solver: Option<Box<Solver>>,
    waking: Vec<usize>,
}

impl Physics {
    pub fn loose(&self) -> &Loose {
        &self.loose
    }

    /// The prop with an index in the level.
    pub fn prop<'a>(&self, entities: &'a mut Entities, index: usize) -> Option<&'a mut Prop> {
        entities.get_mut((*self.ids.get(index)?)?)
    }

    /// Starts afresh from entities that have been replaced.
    pub fn restart(&mut self, entities: &mut Entities, level: &Level) {
        self.solver = None;
        self.ids.clear();
        self.ids.resize(level.props().len(), None);
        entities.query_mut::<(&Id, &Prop)>().into_iter().for_each(|(&id, prop)| self.ids[prop.index()] = Some(id));
        self.count = entities.count::<Prop>();
        self.place(entities.query_mut::<&Prop>().into_iter(), level);
    }

    /// Has the collision queries see these props.
    pub fn place<'a>(&mut self, props: impl Iterator<Item = &'a Prop>, level: &Level) {
        self.loose.fill(level.props().len(), props.map(|prop| prop.placed(level)));
        self.exposed.clear();
        for (index, prop) in self.loose.iter() {
            self.exposed.extend(platforms_near(level, prop.bounds.loosened(WAKING_GAP_M)).map(|id| (index, id)));
        }
    }

    /// Steps the props to `tick`.
    pub fn advance(&mut self, entities: &mut Entities, level: &Level, tick: u64, events: &mut EventLog) {
        if level.props().is_empty() {
            return;
        }
        self.waking.clear();
        self.waking.extend(entities.query_mut::<&Prop>().into_iter().filter(|prop| !prop.asleep).map(Prop::index));
        let is_moved =
            |&&(index, platform): &&(usize, PlatformId)| is_reached(&self.loose, index, platform, level, tick);
        self.waking.extend(self.exposed.iter().filter(is_moved).map(|&(index, _)| index));
        if self.waking.is_empty() {
            return;
        }
        self.waking.sort_unstable();
        self.waking.dedup();
        let mut solver = self.solver.take().unwrap_or_else(|| Box::new(Solver::new(level)));
        self.wake(&mut solver, entities, level, tick);
        solver.step(level, tick);
        let is_any_awake = self.read_back(&solver, entities, level, tick, events);
        self.solver = is_any_awake.then_some(solver);
        self.place(entities.query_mut::<&Prop>().into_iter(), level);
    }

    /// Wakes what a despawned prop may have held up. This comes before the state is packed, which has no trace of it.
    pub fn lose_despawned(&mut self, entities: &mut Entities, level: &Level) {
        if level.props().is_empty() || entities.count::<Prop>() == self.count {
            return;
        }
        for (index, gone) in self.loose.iter() {
            if self.prop(entities, index).is_none() {
                for (near, _) in self.loose.near(gone.bounds.loosened(WAKING_GAP_M)) {
                    self.prop(entities, near).into_iter().for_each(|prop| prop.asleep = false);
                }
            }
        }
        self.restart(entities, level);
    }

    /// Gives rapier the props in `waking`, then the sleepers that those could touch, and so on.
    fn wake(&mut self, solver: &mut Solver, entities: &mut Entities, level: &Level, tick: u64) {
        let (mut next, already_awake) = (0, self.waking.len());
        while let Some(&index) = self.waking.get(next) {
            next += 1;
            let source = &level.props()[index];
            let Some(prop) = self.prop(entities, index).filter(|_| next <= already_awake || !solver.has(index)) else {
                continue;
            };
            // parry panics on a box that is not a number.
            if !prop.is_valid() {
                prop.send_home(level);
            }
            solver.write(prop, source);
            let bounds = source.bounds_at(prop.world_from_prop);
            let fastest_mps =
                prop.velocity_mps.length() + prop.spin_rad_per_s.length() * bounds.half_extents().length();
            // It may have been moved since the last step, from under something.
            let was = self.loose.get(index).map_or(bounds, |placed| placed.bounds);
            for reach in [bounds.loosened(fastest_mps * STEP_S + WAKING_GAP_M), was.loosened(WAKING_GAP_M)] {
                platforms_near(level, reach).for_each(|platform| solver.include(platform, level, tick));
                self.waking.extend(self.loose.near(reach).map(|(near, _)| near).filter(|&near| !solver.has(near)));
                if was == bounds {
                    break;
                }
            }
        }
    }

    /// Tells whether any prop is still awake.
    fn read_back(
        &self,
        solver: &Solver,
        entities: &mut Entities,
        level: &Level,
        tick: u64,
        events: &mut EventLog,
    ) -> bool {
        let (mut is_any_awake, mut impacts) = (false, 0);
        for (index, before) in self.loose.iter().filter(|&(index, _)| solver.has(index)) {
            let Some(prop) = self.prop(entities, index) else { continue };
            let steered_mps = prop.velocity_mps;
            solver.read(prop);
            if !prop.is_valid() || prop.world_from_prop.position.y < level.kill_height_m() {
                prop.send_home(level);
            } else if prop.asleep {
                (prop.quiet_ticks, prop.untouchable_ticks) = (0, 0);
            } else {
                prop.quiet_ticks = prop.quiet_ticks.saturating_sub(1);
                prop.untouchable_ticks = prop.untouchable_ticks.saturating_sub(1);
                let jolt_mps = prop.velocity_mps - if prop.hand.is_some() { steered_mps } else { before.velocity_mps };
                if jolt_mps.length() > HEARD_MPS[0] && prop.quiet_ticks == 0 && impacts < MOST_IMPACTS_A_STEP {
                    (prop.quiet_ticks, impacts) = (IMPACT_QUIET_TICKS, impacts + 1);
                    events.push(impact(prop, jolt_mps, level, tick));
                }
            }
            is_any_awake |= !prop.asleep;
        }
        is_any_awake
    }
}

/// The event of a sudden change of velocity, at the part of the prop that faces where it came from.
fn impact(prop: &Prop, jolt_mps: Vec3, level: &Level, tick: u64) -> Event {
    let [low_m, high_m] = level.props()[prop.index()].bounds_m;
    let toward_blow = prop.world_from_prop.rotation.conjugate() * -jolt_mps.normalize();
    let at_m = prop.world_from_prop.transform_point((toward_blow * (high_m - low_m) / 2.0).clamp(low_m, high_m));
    let mut event = Event::new(EventKind::PropImpact, tick, at_m);
    event.toward(jolt_mps).as_strong_as(jolt_mps.length() / HEARD_MPS[1]).hand = prop.hand;
    event
}

/// The moving platforms that could ever be in a box.
fn platforms_near(level: &Level, bounds: Aabb) -> impl Iterator<Item = PlatformId> {
    level.envelopes.leaves(move |node| node.aabb().intersects(&bounds)).map(PlatformId)
}

/// Whether a platform moves in the step to `tick`, and has some triangle near a prop as it starts.
fn is_reached(loose: &Loose, index: usize, platform: PlatformId, level: &Level, tick: u64) -> bool {
    let [before, now] = [tick - 1, tick].map(|tick| level.world_from_platform(platform, tick));
    let Some(prop) = loose.get(index).filter(|_| before != now) else { return false };
    let is_near = |world_from_platform: &echoform_assets::Rigid| {
        let corners = prop.bounds.vertices().map(|corner| world_from_platform.inverse().transform_point(corner));
        let bounds = Aabb::from_points(corners).loosened(WAKING_GAP_M);
        let meets = |mins, maxs| bounds.intersects(&Aabb::new(mins, maxs));
        !level.platform(platform.0).soup.visit(Layer::Projectiles.bit(), meets, |_, _| false)
    };
    [before, now].iter().any(is_near)
}
