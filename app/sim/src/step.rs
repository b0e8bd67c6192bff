//! One fixed step: platforms, movement, the body, then weapons and enemies.

use echoform_body::{Solved, Tracking};
use glam::Vec3;

use crate::axe::aim_point_m;
use crate::command::Controls;
use crate::enemy::Routines;
use crate::event::EventLog;
use crate::world::Animator;
use crate::{Collision, Event, EventKind, State, World, fireball};

/// What every part of a step can read, and where it reports what happened.
pub(crate) struct Step<'a> {
    pub world: &'a World,
    /// At the tick being stepped to, which is all it takes to move the platforms.
    pub collision: Collision<'a>,
    pub animator: &'a mut Animator,
    pub routines: &'a Routines,
    pub events: &'a mut EventLog,
}

impl Step<'_> {
    pub fn tick(&self) -> u64 {
        self.collision.tick()
    }

    /// Reports an event, and gives it back for its direction or hand to be set.
    pub fn emit(&mut self, kind: EventKind, position_m: Vec3) -> &mut Event {
        self.events.push(Event::new(kind, self.collision.tick(), position_m))
    }
}

/// What comes from outside the state.
pub(crate) struct Input<'a> {
    pub tracking: &'a Tracking,
    pub controls: &'a Controls,
    /// What was performed so many seconds ago.
    pub past: &'a dyn Fn(f32) -> Option<Solved>,
}

pub(crate) fn step(state: &mut State, input: &Input, world: &World, animator: &mut Animator, routines: &Routines) {
    state.tick += 1;
    let State { tick, player, axes, enemies, fireballs, events } = state;
    let step = &mut Step { world, collision: world.level.at(*tick), animator, routines, events };

    player.travel(input, step);
    let releases_throw = player.perform(input, step);
    let presence = player.presence(axes, step);
    let aimed_at_m = releases_throw.then(|| aim_point_m(player, input.controls, enemies, step));
    axes.handle(player, &presence, input.controls, aimed_at_m, step);
    axes.fly(&presence, enemies, step);
    enemies.take_blows(&presence, step);
    enemies.act(player, &presence, fireballs, step);
    fireball::fly(fireballs, player, &presence, step);
    if player.recover() {
        step.emit(EventKind::Defeat, presence.chest_m());
        enemies.dismiss_echoes(step);
    }
}
