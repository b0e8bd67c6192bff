//! A pretend person in a headset. It gives the head, wrists and fingers that a real one would.

use echoform_assets::{Rigid, Side};
use echoform_body::{Fingers, Tracking};
use glam::{EulerRot, Quat, Vec2, Vec3, vec3};

const EYE_HEIGHT_M: f32 = 1.65;
/// The head turns about the top of the neck, not about the eyes.
const EYES_FROM_PIVOT_M: Vec3 = vec3(0.0, 0.07, -0.09);
const CROUCH_M: f32 = 0.55;
const LEAN_M: f32 = 0.3;
const LEAN_ROLL_RAD: f32 = 0.3;
const ARM_M: f32 = 0.56;
/// Where the right shoulder is from the head's pivot.
const SHOULDER_M: Vec3 = vec3(0.18, -0.14, 0.0);

/// How the arms are held when the mouse is not posing them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stance {
    /// Hanging at the sides.
    Relaxed,
    /// Up, where their owner can see them.
    Ready,
}

/// A wrist relative to the head's pivot, turned as the body is.
#[derive(Clone, Copy, Debug)]
struct Hand {
    wanted: Rigid,
    now: Rigid,
    curl: f32,
}

/// What the keys ask of the body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Posture {
    /// Positive is to the left, as about +Y.
    pub yaw_rad: f32,
    pub pitch_rad: f32,
    pub crouches: bool,
    /// From -1 for left to 1 for right.
    pub lean: f32,
    pub fists: [bool; 2],
}

#[derive(Debug)]
pub(super) struct Performer {
    hands: [Hand; 2],
    /// The hands follow the head round a little late, as a body does.
    body_yaw_rad: f32,
    crouch: f32,
    lean: f32,
}

impl Performer {
    pub fn new(stance: Stance) -> Performer {
        let hands =
            Side::BOTH.map(|side| Hand { wanted: wrist_in(stance, side), now: wrist_in(stance, side), curl: 0.0 });
        Performer { hands, body_yaw_rad: 0.0, crouch: 0.0, lean: 0.0 }
    }

    pub fn take_stance(&mut self, stance: Stance) {
        for side in Side::BOTH {
            self.hands[side as usize].wanted = wrist_in(stance, side);
        }
    }

    /// Moves a wrist right, up and back, as far as the arm reaches.
    pub fn move_hand(&mut self, side: Side, by_m: Vec3) {
        let (shoulder_m, wrist) = (SHOULDER_M * vec3(side.sign(), 1.0, 1.0), &mut self.hands[side as usize].wanted);
        wrist.position = shoulder_m + (wrist.position + by_m - shoulder_m).clamp_length(0.12, ARM_M);
    }

    /// Rolls a hand to the right and tips it up.
    pub fn turn_hand(&mut self, side: Side, by_rad: Vec2) {
        let wrist = &mut self.hands[side as usize].wanted;
        wrist.rotation =
            (Quat::from_rotation_x(by_rad.y) * wrist.rotation * Quat::from_rotation_z(-by_rad.x)).normalize();
    }

    pub fn track(&mut self, posture: &Posture, time_s: f64, dt_s: f32) -> Tracking {
        let share = |rate_per_s: f32| 1.0 - (-rate_per_s * dt_s).exp();
        self.crouch += (f32::from(posture.crouches) - self.crouch) * share(9.0);
        self.lean += (posture.lean - self.lean) * share(9.0);
        self.body_yaw_rad += (posture.yaw_rad - self.body_yaw_rad) * share(14.0);

        let heading = Quat::from_rotation_y(self.body_yaw_rad);
        let height_m = EYE_HEIGHT_M - EYES_FROM_PIVOT_M.y - CROUCH_M * self.crouch - 0.05 * self.lean.abs();
        let stage_from_body = Rigid::new(heading * vec3(LEAN_M * self.lean, height_m, -0.12 * self.crouch), heading);
        let gaze = Quat::from_euler(EulerRot::YXZ, posture.yaw_rad, posture.pitch_rad, -LEAN_ROLL_RAD * self.lean);
        let head = Rigid::new(stage_from_body.position + gaze * EYES_FROM_PIVOT_M, gaze);

        let mut tracking = Tracking::three_point(time_s, head, [None; 2]);
        for side in Side::BOTH {
            let hand = &mut self.hands[side as usize];
            hand.now = hand.now.lerp(hand.wanted, share(25.0));
            hand.curl += (if posture.fists[side as usize] { 0.9 } else { 0.25 } - hand.curl) * share(20.0);
            tracking.wrists[side as usize] = Some(stage_from_body * hand.now);
            tracking.fingers[side as usize] = Some(Fingers::curled(side, [hand.curl; 5]));
        }
        tracking.eye_height_m = Some(EYE_HEIGHT_M);
        tracking
    }
}

fn wrist_in(stance: Stance, side: Side) -> Rigid {
    // Thumb up, so that a held axe stands upright when the forearm is level.
    let thumb_up = Quat::from_rotation_z(-side.sign() * 1.45);
    let (position_m, inward_rad, pitch_rad) = match stance {
        Stance::Relaxed => (vec3(0.25, -0.645, -0.07), 0.0, -1.25),
        Stance::Ready => (vec3(0.3, -0.2, -0.44), 0.15, -0.3),
    };
    let rotation = Quat::from_rotation_y(side.sign() * inward_rad) * Quat::from_rotation_x(pitch_rad) * thumb_up;
    Rigid::new(position_m * vec3(side.sign(), 1.0, 1.0), rotation)
}
