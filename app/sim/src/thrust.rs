//! Thrust flight: wind-up, burn, cool-down, then level flight under drag.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::STEP_S;

const WIND_UP_S: f32 = 0.6;
const BURN_S: f32 = 0.6;
const COOL_DOWN_S: f32 = 0.4;
const BURN_ACCELERATION_MPS2: f32 = 32.0;
/// Drag is the fraction of the velocity lost a second.
const DRAG_PER_S: f32 = 0.35;
/// Leaves under 3% of the old speed at the end of a half somersault.
const BRAKING_DRAG_PER_S: f32 = 6.0;
/// How quickly the burn and the wings take out velocity across the heading, so that flight goes where it points.
const SIDESLIP_DRAG_PER_S: f32 = 3.0;
/// Above this speed, level flight carries all but `LEAST_WEIGHT` of the flyer's weight.
const FULL_LIFT_SPEED_MPS: f32 = 9.0;
const LEAST_WEIGHT: f32 = 0.08;
const STALL_SPEED_MPS: f32 = 2.5;
const STEERING_RAD_PER_S: f32 = 1.1;
/// A thrust from the ground climbs at least this steeply, as a sine, or it would land at once.
const LEAST_TAKE_OFF_CLIMB: f32 = 0.26;

/// One of the four ways to turn, in the body's own frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Quadrant {
    Up,
    Down,
    Left,
    Right,
}

/// How the body comes round to face a thrust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    /// The aim is within 45 degrees of ahead.
    Small(Quadrant),
    /// The aim is between the other two.
    Large(Quadrant),
    /// The aim is within 45 degrees of behind: a half somersault, then a half roll during the burn.
    Back,
}

impl Turn {
    /// The turn toward a unit vector in the body's frame, whose -Z is ahead.
    pub fn toward(aim: Vec3) -> Turn {
        let quadrant = match (aim.y.abs() >= aim.x.abs(), aim.y >= 0.0, aim.x >= 0.0) {
            (true, true, _) => Quadrant::Up,
            (true, false, _) => Quadrant::Down,
            (false, _, true) => Quadrant::Right,
            (false, _, false) => Quadrant::Left,
        };
        match -aim.z {
            ahead if ahead >= FRAC_1_SQRT_2 => Turn::Small(quadrant),
            ahead if ahead <= -FRAC_1_SQRT_2 => Turn::Back,
            _ => Turn::Large(quadrant),
        }
    }
}

/// The parts of a flight, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FlightPhase {
    /// The body turns toward the aim.
    WindUp,
    /// The body accelerates.
    Burn,
    /// The body coasts, and cannot thrust again yet.
    CoolDown,
    /// The body glides until it lands, stalls or thrusts again.
    Level,
}

/// A flight in progress.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flight {
    phase: FlightPhase,
    phase_ticks: u32,
    turn: Turn,
    /// Where the turn began: `world_from_body`, with -Z ahead.
    start: Quat,
    /// A unit vector in the world.
    heading: Vec3,
    /// Which way is right when the heading is straight up or down.
    right: Vec3,
}

impl Flight {
    /// Starts to wind up toward a unit vector in the world.
    pub(crate) fn begin(world_from_body: Quat, aim: Vec3, grounded: bool) -> Flight {
        let mut heading = aim;
        if grounded && aim.y < LEAST_TAKE_OFF_CLIMB {
            let level = aim.with_y(0.0).normalize_or(world_from_body * Vec3::NEG_Z);
            heading = (level * (1.0 - LEAST_TAKE_OFF_CLIMB.powi(2)).sqrt()).with_y(LEAST_TAKE_OFF_CLIMB).normalize();
        }
        let turn = Turn::toward(world_from_body.inverse() * aim);
        let right = heading.cross(Vec3::Y).try_normalize().unwrap_or(world_from_body * Vec3::X);
        Flight { phase: FlightPhase::WindUp, phase_ticks: 0, turn, start: world_from_body, heading, right }
    }

    /// Which part of the flight this is.
    pub fn phase(&self) -> FlightPhase {
        self.phase
    }

    /// The turn that the flight began with.
    pub fn turn(&self) -> Turn {
        self.turn
    }

    /// How long the phase has lasted.
    pub fn phase_time_s(&self) -> f32 {
        self.phase_ticks as f32 * STEP_S
    }

    /// The fraction of the velocity lost a second. It follows from the phase, so no ending can leave it raised.
    pub fn drag_per_s(&self) -> f32 {
        match (self.phase, self.turn) {
            (FlightPhase::WindUp, Turn::Back) => BRAKING_DRAG_PER_S,
            _ => DRAG_PER_S,
        }
    }

    /// How the body lies, with -Z along its flight. A headset's view does not follow this.
    pub fn world_from_body(&self) -> Quat {
        let upright =
            Quat::from_mat3(&glam::Mat3::from_cols(self.right, self.right.cross(self.heading), -self.heading));
        let upright = upright.normalize();
        match (self.phase, self.turn) {
            (FlightPhase::WindUp, turn) => {
                let progress = overshoot(self.phase_time_s() / WIND_UP_S);
                let (flip_rad, end) = match turn {
                    Turn::Back => (PI, upright * Quat::from_rotation_z(PI)),
                    _ => (0.0, upright),
                };
                // The somersault is explicit, because the shortest way through half a turn could be any way.
                let rest = (self.start * Quat::from_rotation_x(flip_rad)).inverse() * end;
                let rest = if rest.w < 0.0 { -rest } else { rest };
                self.start
                    * Quat::from_rotation_x(flip_rad * progress)
                    * Quat::from_scaled_axis(rest.to_scaled_axis() * progress)
            }
            (FlightPhase::Burn, Turn::Back) => {
                // Eased only at its end, so that the roll takes over from the somersault without a pause.
                let left = 1.0 - (self.phase_time_s() / BURN_S).min(1.0);
                upright * Quat::from_rotation_z(PI * left * left)
            }
            _ => upright,
        }
    }

    /// Advances the sequence by one step, and gives the phase if a new one began.
    pub(crate) fn advance(&mut self) -> Option<FlightPhase> {
        self.phase_ticks = self.phase_ticks.saturating_add(1);
        let (length_s, next) = match self.phase {
            FlightPhase::WindUp => (WIND_UP_S, FlightPhase::Burn),
            FlightPhase::Burn => (BURN_S, FlightPhase::CoolDown),
            FlightPhase::CoolDown => (COOL_DOWN_S, FlightPhase::Level),
            FlightPhase::Level => return None,
        };
        (self.phase_time_s() + STEP_S / 2.0 > length_s).then(|| {
            (self.phase, self.phase_ticks) = (next, 0);
            next
        })
    }

    /// The velocity one step later. `steer` is from -1 for left to 1 for right.
    pub(crate) fn accelerate(&mut self, velocity_mps: Vec3, steer: f32) -> Vec3 {
        let mut velocity_mps = velocity_mps * (-self.drag_per_s() * STEP_S).exp();
        match self.phase {
            FlightPhase::WindUp => velocity_mps.y -= crate::GRAVITY_MPS2 * LEAST_WEIGHT * STEP_S,
            FlightPhase::Burn => {
                velocity_mps -= velocity_mps.reject_from_normalized(self.heading) * SIDESLIP_DRAG_PER_S * STEP_S;
                velocity_mps += self.heading * BURN_ACCELERATION_MPS2 * STEP_S;
            }
            FlightPhase::CoolDown | FlightPhase::Level => {
                let lift = (velocity_mps.with_y(0.0).length() / FULL_LIFT_SPEED_MPS).powi(2).min(1.0 - LEAST_WEIGHT);
                velocity_mps.y -= crate::GRAVITY_MPS2 * (1.0 - lift) * STEP_S;
                if self.phase == FlightPhase::Level {
                    // Lift also flattens a climb or a dive, which is what makes the flight level.
                    velocity_mps.y -= velocity_mps.y * lift * STEP_S;
                    velocity_mps = Quat::from_rotation_y(-steer * STEERING_RAD_PER_S * STEP_S) * velocity_mps;
                }
                self.follow(velocity_mps);
            }
        }
        velocity_mps
    }

    fn follow(&mut self, velocity_mps: Vec3) {
        let wanted = velocity_mps.normalize_or(self.heading);
        self.heading = self.heading.lerp(wanted, 4.0 * STEP_S).normalize_or(wanted);
        let level_right = self.heading.cross(Vec3::Y);
        let right = self.right + level_right * (6.0 * STEP_S);
        self.right = right.reject_from_normalized(self.heading).normalize_or(self.heading.any_orthonormal_vector());
    }

    /// Whether touching the ground or flying this slowly ends the flight.
    pub(crate) fn ends(&self, grounded: bool, velocity_mps: Vec3) -> bool {
        match self.phase {
            FlightPhase::WindUp | FlightPhase::Burn => false,
            FlightPhase::CoolDown => grounded,
            FlightPhase::Level => grounded || velocity_mps.with_y(0.0).length() < STALL_SPEED_MPS,
        }
    }
}

/// From 0 to 1, starting at rest and going about 6% too far before it settles.
fn overshoot(time: f32) -> f32 {
    let time = time.min(1.0);
    time * time * (3.0 - 2.0 * time) + 4.0 * time.powi(3) * (1.0 - time).powi(2) * time * 2.4
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `off_degrees` from ahead, toward `clock_degrees` anticlockwise from the right.
    fn aim(off_degrees: f32, clock_degrees: f32) -> Vec3 {
        let (off, clock) = (off_degrees.to_radians(), clock_degrees.to_radians());
        Vec3::new(off.sin() * clock.cos(), off.sin() * clock.sin(), -off.cos())
    }

    #[test]
    fn every_turn_is_chosen_up_to_its_boundaries() {
        let quadrants =
            [(0.0, Quadrant::Right), (90.0, Quadrant::Up), (180.0, Quadrant::Left), (270.0, Quadrant::Down)];
        for (middle, quadrant) in quadrants {
            for clock in [middle - 44.9, middle, middle + 44.9] {
                assert_eq!(Turn::toward(aim(0.1, clock)), Turn::Small(quadrant));
                assert_eq!(Turn::toward(aim(44.9, clock)), Turn::Small(quadrant));
                assert_eq!(Turn::toward(aim(45.1, clock)), Turn::Large(quadrant));
                assert_eq!(Turn::toward(aim(134.9, clock)), Turn::Large(quadrant));
                assert_eq!(Turn::toward(aim(135.1, clock)), Turn::Back);
            }
        }
    }

    #[test]
    fn the_turn_is_chosen_in_the_bodys_frame() {
        let facing_right = Quat::from_rotation_y(-PI / 2.0);
        assert_eq!(Flight::begin(facing_right, Vec3::NEG_X, false).turn, Turn::Back);
        assert_eq!(Flight::begin(facing_right, Vec3::NEG_Z, false).turn, Turn::Large(Quadrant::Left));
    }

    #[test]
    fn the_body_overshoots_slightly_and_settles_on_the_aim() {
        let mut flight = Flight::begin(Quat::IDENTITY, Vec3::X, false);
        let mut furthest_degrees = 0.0_f32;
        while flight.advance().is_none() {
            let ahead = flight.world_from_body() * Vec3::NEG_Z;
            furthest_degrees = furthest_degrees.max(ahead.angle_between(Vec3::NEG_Z).to_degrees());
        }
        assert!((92.0..100.0).contains(&furthest_degrees), "{furthest_degrees}");
        assert!((flight.world_from_body() * Vec3::NEG_Z).distance(Vec3::X) < 1e-4);
    }

    #[test]
    fn a_back_thrust_somersaults_brakes_and_rolls_upright_without_a_jump() {
        let mut flight = Flight::begin(Quat::IDENTITY, Vec3::Z, false);
        let (mut velocity_mps, mut last) = (Vec3::NEG_Z * 15.0, flight.world_from_body());
        while flight.phase != FlightPhase::Level {
            velocity_mps = flight.accelerate(velocity_mps, 0.0);
            if flight.advance() == Some(FlightPhase::Burn) {
                assert!(velocity_mps.z.abs() < 0.5, "{velocity_mps}");
                assert!((flight.world_from_body() * Vec3::Y).y < -0.99, "upside down at ignition");
                assert_eq!(flight.drag_per_s(), DRAG_PER_S);
            }
            assert!(flight.world_from_body().angle_between(last).to_degrees() < 6.0);
            last = flight.world_from_body();
        }
        assert!(velocity_mps.z > 8.0);
        assert!((last * Vec3::Y).y > 0.99);
    }
}
