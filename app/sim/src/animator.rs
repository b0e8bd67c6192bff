//! Runs the animation graph for any character.

use std::sync::Arc;

use echoform_anim::{Graph, GraphState, Scratch};
use echoform_assets::BodyPose;
use glam::Vec3;

use crate::STEP_S;
use crate::cues::{Cue, Cues, Fired};

/// A world's graph with the room to run it, which all characters share.
pub(crate) struct Animator {
    pub graph: Arc<Graph>,
    pub cues: Cues,
    scratch: Scratch,
}

impl Animator {
    pub fn new(graph: &Arc<Graph>) -> Animator {
        Animator { graph: graph.clone(), cues: Cues::new(graph), scratch: graph.scratch() }
    }

    /// Tells whether the graph has such a transition and took it.
    pub fn trigger<const ROOM: usize>(&self, state: &mut GraphState<ROOM>, cue: Cue) -> bool {
        self.cues.key(cue).is_some_and(|key| self.graph.trigger(state, key))
    }

    /// `velocity_mps` and `look`, a direction, are in the character's frame.
    pub fn advance<const ROOM: usize>(
        &mut self,
        state: &mut GraphState<ROOM>,
        velocity_mps: Vec3,
        look: Vec3,
    ) -> Fired {
        let mut fired = Fired::default();
        self.cues.set_parameters(state, velocity_mps, look);
        self.graph.advance(state, STEP_S, None, &mut self.scratch, |event| self.cues.note(event, &mut fired));
        fired
    }

    pub fn pose<const ROOM: usize>(&mut self, state: &GraphState<ROOM>) -> BodyPose {
        self.graph.evaluate(state, None, &mut self.scratch).to_body()
    }
}
