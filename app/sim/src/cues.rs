//! The names by which the game drives an animation graph, resolved once. A graph may leave any of them out.

use echoform_anim::{EventId, Graph, GraphState, KeyId, ParameterId, SocketId};
use echoform_assets::{Bone, Joints, Rigid, Side};
use glam::{Mat3, Quat, Vec3};

use crate::{Quadrant, Turn};

/// A transition that the game asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    Jump,
    Fall,
    Land,
    Burn,
    BurnRoll,
    Fly,
    Punch,
    Throw,
    Hit,
    Turn(Turn),
}

impl Cue {
    const KEYS: [(Cue, &str); 18] = [
        (Cue::Jump, "jump"),
        (Cue::Fall, "fall"),
        (Cue::Land, "land"),
        (Cue::Burn, "burn"),
        (Cue::BurnRoll, "burn_roll"),
        (Cue::Fly, "fly"),
        (Cue::Punch, "punch"),
        (Cue::Throw, "throw"),
        (Cue::Hit, "hit"),
        (Cue::Turn(Turn::Small(Quadrant::Up)), "turn_small_up"),
        (Cue::Turn(Turn::Small(Quadrant::Down)), "turn_small_down"),
        (Cue::Turn(Turn::Small(Quadrant::Left)), "turn_small_left"),
        (Cue::Turn(Turn::Small(Quadrant::Right)), "turn_small_right"),
        (Cue::Turn(Turn::Large(Quadrant::Up)), "turn_large_up"),
        (Cue::Turn(Turn::Large(Quadrant::Down)), "turn_large_down"),
        (Cue::Turn(Turn::Large(Quadrant::Left)), "turn_large_left"),
        (Cue::Turn(Turn::Large(Quadrant::Right)), "turn_large_right"),
        (Cue::Turn(Turn::Back), "turn_back"),
    ];
}

/// The graph's events that the game acts on, as they fired in one step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fired {
    pub footstep: Option<Side>,
    pub release: bool,
    pub fireball: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Cues {
    keys: [Option<KeyId>; Cue::KEYS.len()],
    velocity: [Option<ParameterId>; 2],
    look: [Option<ParameterId>; 2],
    footsteps: [Option<EventId>; 2],
    release: Option<EventId>,
    fireball: Option<EventId>,
    hands: [Option<SocketId>; 2],
}

impl Cues {
    pub fn new(graph: &Graph) -> Cues {
        Cues {
            keys: Cue::KEYS.map(|(_, name)| graph.key(name)),
            velocity: ["right", "forward"].map(|name| graph.parameter(name)),
            look: ["look_yaw", "look_pitch"].map(|name| graph.parameter(name)),
            footsteps: ["footstep_left", "footstep_right"].map(|name| graph.event(name)),
            release: graph.event("release"),
            fireball: graph.event("fireball"),
            hands: ["hand_left", "hand_right"].map(|name| graph.socket(name)),
        }
    }

    pub fn key(&self, cue: Cue) -> Option<KeyId> {
        self.keys[Cue::KEYS.iter().position(|&(known, _)| known == cue)?]
    }

    pub fn has_release(&self) -> bool {
        self.release.is_some()
    }

    /// `velocity_mps` and `look`, a direction, are in the character's frame.
    pub fn set_parameters<const ROOM: usize>(&self, state: &mut GraphState<ROOM>, velocity_mps: Vec3, look: Vec3) {
        let look_rad = [look.x.atan2(-look.z), look.y.atan2(look.with_y(0.0).length())];
        let values = [velocity_mps.x, -velocity_mps.z].into_iter().chain(look_rad);
        for (parameter, value) in self.velocity.iter().chain(&self.look).zip(values) {
            if let Some(parameter) = *parameter {
                state.set(parameter, value);
            }
        }
    }

    pub fn note(&self, event: EventId, fired: &mut Fired) {
        let event = Some(event);
        fired.footstep = Side::BOTH.into_iter().find(|&side| self.footsteps[side as usize] == event).or(fired.footstep);
        fired.release |= event == self.release;
        fired.fireball |= event == self.fireball;
    }

    /// Where a hand holds a weapon, in the space of `joints`.
    pub fn grip(&self, graph: &Graph, joints: &Joints, side: Side) -> Rigid {
        match self.hands[side as usize] {
            Some(socket) => graph.locate_socket(socket, joints),
            None => {
                // In the fist, with the handle out past the thumb and the edge the way that the knuckles point.
                let outward = Vec3::X * side.sign();
                let axes = Mat3::from_cols(Vec3::NEG_Z.cross(-outward), Vec3::NEG_Z, -outward);
                let palm_m = outward * 0.08 - Vec3::Y * 0.025;
                joints[Bone::LeftHand.on(side)] * Rigid::new(palm_m, Quat::from_mat3(&axes))
            }
        }
    }
}
