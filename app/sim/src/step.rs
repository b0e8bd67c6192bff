//! What every system is handed for one fixed step. `schedule.rs` lists the systems.

use echoform_assets::Face;
use echoform_body::{Solved, Tracking};
use glam::Vec3;

use crate::animator::Animator;
use crate::collision::Collision;
use crate::command::Controls;
use crate::event::{Event, EventKind, EventLog};
use crate::push::Pushes;
use crate::routine::Routines;
use crate::world::World;

/// What every part of a step can read, and where it reports what happened.
pub(crate) struct Step<'a> {
    pub world: &'a World,
    /// At the tick being stepped to, which is all it takes to move the platforms.
    pub collision: Collision<'a>,
    pub animator: &'a mut Animator,
    pub routines: &'a Routines,
    pub events: &'a mut EventLog,
    /// What has run into the props.
    pub pushes: &'a mut Pushes,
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
    pub past: Past<'a>,
}

/// What was performed so many seconds ago.
#[derive(Clone, Copy)]
pub(crate) struct Past<'a> {
    pub body: &'a dyn Fn(f32) -> Option<Solved>,
    pub face: &'a dyn Fn(f32) -> Option<Face>,
}
