//! How fast a hand is swinging a weapon, remembered so that a late release still throws hard.

use echoform_assets::Rigid;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::figure::shortest_turn_rad;
use crate::{STEP_HZ, STEP_S, plausible};

/// A release looks back 67 ms: people let go after the fastest part of a throw.
const REMEMBERED_STEPS: usize = 8;
/// No arm is this fast, so a greater speed is tracking that jumped.
const FASTEST_HAND_MPS: f32 = 40.0;

/// Motion in the stage, so that heading, stick movement and platforms never enter it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Motion {
    pub velocity_mps: Vec3,
    pub spin_rad_per_s: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Swing {
    stage_from_grip: Option<Rigid>,
    /// Of the grip, newest first.
    recent: [Motion; REMEMBERED_STEPS],
    /// From the grip to the weapon's centre of mass at each of `recent`, in the stage.
    levers_m: [Vec3; REMEMBERED_STEPS],
}

impl Swing {
    /// Notes where the grip is after one more step. `centre_m` is the weapon's centre of mass in the grip's space.
    pub fn follow(&mut self, stage_from_grip: Rigid, centre_m: Vec3) {
        let last = self.stage_from_grip.replace(stage_from_grip).unwrap_or(stage_from_grip);
        let velocity_mps = (stage_from_grip.position - last.position) * STEP_HZ as f32;
        let turn = stage_from_grip.rotation * last.rotation.conjugate();
        let spin_rad_per_s = shortest_turn_rad(turn) / STEP_S;
        let jumped = velocity_mps.length() > FASTEST_HAND_MPS;
        self.recent.rotate_right(1);
        self.levers_m.rotate_right(1);
        self.recent[0] = if jumped { Motion::default() } else { Motion { velocity_mps, spin_rad_per_s } };
        self.levers_m[0] = last.lerp(stage_from_grip, 0.5).rotation * centre_m;
    }

    pub fn is_valid(&self) -> bool {
        let motions = self.recent.iter().flat_map(|motion| [motion.velocity_mps, motion.spin_rad_per_s]);
        self.stage_from_grip.is_none_or(plausible::rigid) && motions.chain(self.levers_m).all(plausible::vector)
    }

    /// The motion of the weapon's centre of mass now.
    pub fn now(&self) -> Motion {
        self.smoothed(0)
    }

    /// The motion of the weapon's centre of mass at its fastest lately.
    pub fn peak(&self) -> Motion {
        let speed = |motion: &Motion| motion.velocity_mps.length_squared();
        let motions = (0..REMEMBERED_STEPS - 1).map(|age| self.smoothed(age));
        motions.max_by(|a, b| speed(a).total_cmp(&speed(b))).unwrap_or_default()
    }

    /// Over two steps, which halves tracking noise. The wrist's flick enters through the lever.
    fn smoothed(&self, age: usize) -> Motion {
        let centre_mps =
            |age: usize| self.recent[age].velocity_mps + self.recent[age].spin_rad_per_s.cross(self.levers_m[age]);
        Motion {
            velocity_mps: centre_mps(age).midpoint(centre_mps(age + 1)),
            spin_rad_per_s: self.recent[age].spin_rad_per_s.midpoint(self.recent[age + 1].spin_rad_per_s),
        }
    }
}
