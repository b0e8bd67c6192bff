//! Four gaits in eight directions. Each foot is still on the ground while it bears weight, so a clip played at its
//! gait's speed does not slide.

use std::f32::consts::{PI, TAU};

use echoform_assets::{BodyPose, Marker, Proportions, Side};
use glam::Vec3;

use super::bake;
use super::figure::{Arm, Figure, RELAXED, STANDING, about_y};
use super::keys::{curve, smooth};
use super::legs::{Foot, headroom_m, plant};
use crate::Clip;

/// The phase at which the left foot is in the middle of its stance, in every gait, so that any two blend.
const LEFT_MID_STANCE: f32 = 0.32;
/// How far ahead of and behind the hips the feet pass when going straight sideways.
const CROSSING_M: f32 = 0.09;

/// A way of moving forward. Angles are degrees.
#[derive(Clone, Copy)]
struct Gait {
    speed_mps: f32,
    /// Two steps.
    cycle_s: f32,
    /// The share of the cycle that each foot is down.
    duty: f32,
    /// The share of its stance that a foot is ahead of the hips.
    ahead: f32,
    /// Between each foot and the line of travel.
    track_m: f32,
    /// How high a foot swings, and how far through its swing it is then.
    lift: (f32, f32),
    /// The foot's roll as it lands, as it leaves and at its most in the air.
    roll: [f32; 3],
    /// The hips' height in mid stance over their mean. A walker vaults over the leg; a runner sinks into it.
    bob_m: f32,
    sway_m: f32,
    lean: f32,
    /// The pelvis's turn with each step, which the chest opposes.
    twist: f32,
    /// The arms' mean swing, and their swing either side of it.
    swing: (f32, f32),
    /// The same for the elbows.
    elbow: (f32, f32),
    grip: f32,
}

const STROLL: Gait = Gait {
    speed_mps: 0.6,
    cycle_s: 1.3,
    duty: 0.64,
    ahead: 0.42,
    track_m: 0.09,
    lift: (0.035, 0.4),
    roll: [-9.0, 26.0, 28.0],
    bob_m: 0.007,
    sway_m: 0.028,
    lean: 2.0,
    twist: 3.5,
    swing: (0.0, 8.0),
    elbow: (19.0, 5.0),
    grip: 0.28,
};

const WALK: Gait = Gait {
    speed_mps: 1.4,
    cycle_s: 1.0,
    duty: 0.6,
    ahead: 0.37,
    track_m: 0.07,
    lift: (0.045, 0.33),
    roll: [-18.0, 52.0, 60.0],
    bob_m: 0.017,
    sway_m: 0.02,
    lean: 3.0,
    twist: 6.0,
    swing: (-2.0, 19.0),
    elbow: (24.0, 12.0),
    grip: 0.3,
};

const JOG: Gait = Gait {
    speed_mps: 2.8,
    cycle_s: 0.75,
    duty: 0.36,
    ahead: 0.34,
    track_m: 0.06,
    lift: (0.16, 0.33),
    roll: [-8.0, 48.0, 72.0],
    bob_m: -0.03,
    sway_m: 0.012,
    lean: 7.0,
    twist: 7.0,
    swing: (-12.0, 27.0),
    elbow: (84.0, 12.0),
    grip: 0.6,
};

const RUN: Gait = Gait {
    speed_mps: 4.5,
    cycle_s: 2.0 / 3.0,
    duty: 0.27,
    ahead: 0.33,
    track_m: 0.05,
    lift: (0.3, 0.33),
    roll: [-4.0, 54.0, 98.0],
    bob_m: -0.034,
    sway_m: 0.008,
    lean: 12.0,
    twist: 9.0,
    swing: (-8.0, 44.0),
    elbow: (90.0, 18.0),
    grip: 0.72,
};

/// Each direction's name, its angle to the right of ahead, and how far the pelvis turns toward it. Neighbours'
/// turns must be close: legs that stride opposite ways relative to the pelvis cancel out when blended.
const DIRECTIONS: [(&str, f32, f32); 8] = [
    ("forward", 0.0, 0.0),
    ("forward_right", 45.0, 26.0),
    ("right", 90.0, 44.0),
    ("back_right", 135.0, 18.0),
    ("back", 180.0, 0.0),
    ("back_left", -135.0, -18.0),
    ("left", -90.0, -44.0),
    ("forward_left", -45.0, -26.0),
];

pub fn clips() -> Vec<(String, Clip)> {
    let proportions = Proportions::default();
    let mut clips = Vec::new();
    for (name, gait) in [("stroll", STROLL), ("walk", WALK), ("jog", JOG), ("run", RUN)] {
        for (direction, bearing, facing) in DIRECTIONS {
            let backwards = bearing.abs() > 90.0;
            let gait = if backwards { gait.backwards() } else { gait };
            // Legs spread less far than they stride.
            let gait =
                Gait { cycle_s: gait.cycle_s * (1.0 - 0.12 * (bearing - facing).to_radians().sin().abs()), ..gait };
            let travel = about_y(-bearing) * Vec3::NEG_Z;
            clips.push((format!("{name}_{direction}"), Cycle { gait, travel, facing, backwards }.clip(&proportions)));
        }
    }
    clips
}

impl Gait {
    /// Going backwards, steps are quicker and lower, and the toes land first.
    fn backwards(&self) -> Gait {
        Gait {
            cycle_s: self.cycle_s * 0.85,
            ahead: 0.6,
            track_m: self.track_m + 0.02,
            lift: (0.03 + self.lift.0 * 0.5, 0.55),
            roll: [38.0, -8.0, 0.0],
            lean: 4.0,
            swing: (self.swing.0, self.swing.1 * 0.6),
            ..*self
        }
    }
}

struct Cycle {
    gait: Gait,
    /// A unit vector.
    travel: Vec3,
    facing: f32,
    backwards: bool,
}

impl Cycle {
    fn clip(&self, proportions: &Proportions) -> Clip {
        // The hips ride as high as lets every planted foot reach the ground.
        let headroom = |side: Side, sample: u8| {
            let phase = self.landing(side) + self.gait.duty * f32::from(sample) / 12.0;
            headroom_m(&self.figure(phase).body(proportions), side, &self.foot(side, phase), proportions)
        };
        let headrooms = (0..=12).flat_map(|sample| Side::BOTH.map(|side| headroom(side, sample)));
        let rise_m = headrooms.fold(f32::INFINITY, f32::min);
        let clip = bake(self.gait.cycle_s, |time_s| self.body(time_s / self.gait.cycle_s, rise_m, proportions));
        let footstep = |side, name: &str| Marker { time_s: self.landing(side) * self.gait.cycle_s, name: name.into() };
        clip.looped().with_markers(vec![footstep(Side::Left, "footstep_left"), footstep(Side::Right, "footstep_right")])
    }

    fn body(&self, phase: f32, rise_m: f32, proportions: &Proportions) -> BodyPose {
        let mut body = self.figure(phase).body(proportions);
        body.hips_m.y += rise_m;
        for side in Side::BOTH {
            plant(&mut body, side, &self.foot(side, phase), proportions);
        }
        body
    }

    /// The phase at which a foot lands.
    fn landing(&self, side: Side) -> f32 {
        LEFT_MID_STANCE - self.gait.duty / 2.0 + 0.5 * side as u8 as f32
    }

    fn figure(&self, phase: f32) -> Figure {
        let Gait { bob_m, sway_m, lean, twist, swing, elbow, grip, .. } = self.gait;
        let since_mid = phase - LEFT_MID_STANCE;
        // 1 when the weight is on the left foot.
        let on_left = |lag: f32| (TAU * (since_mid - lag)).cos();
        // 1 when the right leg is toward the front. Parts further from the hips lag more.
        let right_leads = |lag: f32| (TAU * (since_mid - lag)).sin() * if self.backwards { -1.0 } else { 1.0 };
        let bounce = |lag: f32| (2.0 * TAU * (since_mid - lag)).cos();
        let effort = bob_m.abs() / 0.03;
        let arm = |side: Side| {
            let forward = |lag: f32| -side.sign() * right_leads(lag);
            Arm {
                swing: swing.0 + swing.1 * forward(0.02),
                spread: 9.0 + 0.06 * elbow.0 - 0.08 * swing.1 * forward(0.02),
                twist: -14.0 - 0.25 * swing.1 * forward(0.04),
                elbow: elbow.0 + elbow.1 * forward(0.07),
                wrist: 5.0 + 6.0 * forward(0.16),
                grip: grip + 0.04 * forward(0.2),
                ..RELAXED
            }
        };
        let (ahead, aside) = (-self.travel.z, self.travel.x);
        let lean = if self.backwards { lean } else { lean * (0.4 + 0.6 * ahead) };
        let bank = 0.4 * self.gait.lean * aside;
        let sway_m = about_y(-self.facing) * Vec3::NEG_X * sway_m * on_left(0.02);
        Figure {
            hips_m: [sway_m.x, bob_m * bounce(-0.01), sway_m.z],
            pelvis: [2.0 + 0.7 * lean, self.facing - twist * right_leads(0.0), 3.5 * on_left(-0.08)],
            chest: [
                lean + 1.3 * effort * bounce(0.05),
                0.3 * self.facing + 1.1 * twist * right_leads(0.02),
                bank - 1.3 * on_left(0.0),
            ],
            head: [0.3 * lean + effort * bounce(0.12), 0.15 * twist * right_leads(0.08), 0.3 * bank],
            arms: Side::BOTH.map(arm),
            ..STANDING
        }
    }

    fn foot(&self, side: Side, phase: f32) -> Foot {
        let Gait { speed_mps, cycle_s, duty, ahead, track_m, lift, roll: [landing, leaving, most], .. } = self.gait;
        let since = (phase - self.landing(side) + 1e-6).rem_euclid(1.0);
        let stride_m = speed_mps * cycle_s;
        let (front_m, stance_m) = (stride_m * duty * ahead, stride_m * duty);
        let (along_m, height_m, toes_down) = if since <= duty {
            (front_m - stride_m * since, 0.0, 1.0)
        } else {
            // The foot leaves and meets the ground at the ground's own speed, so it neither scuffs nor stamps.
            let u = (since - duty) / (1.0 - duty);
            let with_ground = u * (1.0 - u).powi(6) - (1.0 - u) * u.powi(6);
            let along_m = front_m - stance_m * (1.0 - smooth(u)) - (stride_m - stance_m) * with_ground;
            let arc = (PI * u.powf(0.5_f32.ln() / lift.1.ln())).sin().max(0.0);
            (along_m, lift.0 * arc.powf(1.5), 1.0 - smooth((3.0 * u).min(1.0)))
        };
        let swung = |part: f32| duty + (1.0 - duty) * part;
        let (flat, rising) = if self.backwards { (0.55, 0.8) } else { (0.2, 0.5) };
        let rolls = [
            (0.0, landing),
            (flat * duty, 0.0),
            (rising * duty, 0.0),
            (duty, leaving),
            (swung(0.22), most),
            (1.0, landing),
        ];
        // Going sideways, the trailing foot crosses in front of the other.
        let pelvis = about_y(-self.facing);
        let lane_m = pelvis * Vec3::new(track_m, 0.0, CROSSING_M * self.travel.dot(pelvis * Vec3::X));
        Foot {
            sole_m: self.travel * along_m + lane_m * side.sign() + Vec3::Y * height_m,
            turn: 1.15 * self.facing + 5.0 * side.sign(),
            roll: curve(&rolls, since),
            toes_down,
        }
    }
}
