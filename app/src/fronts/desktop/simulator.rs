//! Turns keys and the mouse into the tracking and commands that a headset would give, and places the camera.

use std::f32::consts::{PI, TAU};

use echoform_assets::{Rigid, Side};
use echoform_body::Tracking;
use echoform_render::{Camera, Fov};
use echoform_sim::{Action, Command, Game, Layer, Shape};
use glam::{EulerRot, Quat, Vec2, Vec3, vec2, vec3};

use super::keys::{Hold, Mode};
use super::performer::{Performer, Posture, Stance};
use crate::session::{Session, View};

const FIRST_PERSON_FOV_RAD: f32 = 1.35;
const THIRD_PERSON_FOV_RAD: f32 = 1.0;
const LOOK_RAD_PER_PX: f32 = 0.0022;
const KEY_LOOK_RAD_PER_S: f32 = 2.0;
const STEEPEST_PITCH_RAD: f32 = 1.5;
const HAND_M_PER_PX: f32 = 0.0015;
const HAND_M_PER_NOTCH: f32 = 0.05;
/// How fast the character comes round to the crosshair.
const AIM_TURN_RAD_PER_S: f32 = 6.0;
/// In aim mode, a crosshair within this share of the picture from its edge turns the camera.
const EDGE: f32 = 0.15;
/// What the third-person camera orbits, from the eyes: over the right shoulder, so that the crosshair is clear.
const SHOULDER_VIEW_M: Vec3 = vec3(0.5, -0.2, 0.0);

#[derive(Debug)]
pub(super) struct Simulator {
    mode: Mode,
    third_person: bool,
    has_audience: bool,
    /// Where the camera looks in the stage: yaw to the left, then pitch up.
    look_rad: Vec2,
    /// The same for the head. It differs while orbiting and aiming.
    head_rad: Vec2,
    boom_m: f32,
    /// From (0, 0) at the picture's top left to (1, 1).
    cursor: Vec2,
    held: u32,
    grips: [bool; 2],
    last_posed: Side,
    performer: Performer,
}

impl Simulator {
    /// With a motion file to watch, a third-person camera starts facing the player.
    pub fn new(third_person: bool, view: View<'_>) -> Simulator {
        let has_audience = view.has_audience();
        Simulator {
            mode: Mode::Look,
            third_person,
            has_audience,
            look_rad: if third_person && view.plays_motion { vec2(0.5, -0.15) } else { Vec2::ZERO },
            head_rad: Vec2::ZERO,
            boom_m: 3.4,
            cursor: Vec2::splat(0.5),
            held: 0,
            grips: [false; 2],
            last_posed: Side::Right,
            performer: Performer::new(if third_person || has_audience { Stance::Relaxed } else { Stance::Ready }),
        }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn is_third_person(&self) -> bool {
        self.third_person
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
        self.third_person |= mode == Mode::Aim;
        self.take_stance();
    }

    pub fn switch_view(&mut self) {
        self.third_person = !self.third_person;
        if self.mode == Mode::Aim {
            self.mode = Mode::Look;
        }
        if self.mode != Mode::PoseHands {
            self.take_stance();
        }
    }

    /// Arms are held up only to be seen through the player's own eyes, or to be posed.
    fn relaxes(&self) -> bool {
        (self.third_person || self.has_audience) && self.mode != Mode::PoseHands
    }

    fn take_stance(&mut self) {
        self.performer.take_stance(if self.relaxes() { Stance::Relaxed } else { Stance::Ready });
    }

    pub fn hold(&mut self, hold: Hold, down: bool, game: &mut Game) {
        self.held = self.held & !(1 << hold as u32) | u32::from(down) << hold as u32;
        match (hold, self.mode) {
            (Hold::LeftButton, Mode::PoseHands) => self.last_posed = Side::Left,
            (Hold::RightButton, Mode::PoseHands) => self.last_posed = Side::Right,
            (Hold::LeftButton, _) => self.button(Action::Throw, down, game),
            (Hold::RightButton, _) => self.button(Action::Recall, down, game),
            // Sent on a change only, so that a script's stick holds while the keys are left alone.
            (Hold::Forward | Hold::Back | Hold::Left | Hold::Right, _) => {
                game.command(Command::Move(vec2(
                    self.axis(Hold::Left, Hold::Right),
                    self.axis(Hold::Back, Hold::Forward),
                )));
            }
            _ => {}
        }
    }

    pub fn button(&mut self, action: Action, down: bool, game: &mut Game) {
        if let Some(side) = Side::BOTH.into_iter().find(|&side| Action::grip(side) == action) {
            self.grips[side as usize] = down;
        }
        game.command(if down { Command::Press(action) } else { Command::Release(action) });
    }

    /// For when the keys' releases will go elsewhere: to the menu or another window.
    pub fn let_go(&mut self, game: &mut Game) {
        (self.held, self.grips) = (0, [false; 2]);
        game.command(Command::Cancel);
    }

    /// The mouse has moved right and down by this much.
    pub fn move_mouse(&mut self, by_px: Vec2) {
        let by_px = vec2(by_px.x, -by_px.y);
        let mut is_posing = false;
        for side in self.dragged_hands() {
            is_posing = true;
            match self.holds(Hold::TurnHand) {
                true => self.performer.turn_hand(side, by_px * 3.0 * LOOK_RAD_PER_PX),
                false => self.performer.move_hand(side, self.mirrored_if_facing(by_px * HAND_M_PER_PX).extend(0.0)),
            }
        }
        if !is_posing && (self.mode != Mode::Aim || self.holds(Hold::Orbit)) {
            self.turn_camera(by_px * LOOK_RAD_PER_PX);
        }
    }

    pub fn point_at(&mut self, cursor: Vec2) {
        self.cursor = cursor.clamp(Vec2::ZERO, Vec2::ONE);
    }

    pub fn scroll(&mut self, notches: f32) {
        if self.mode != Mode::PoseHands {
            self.boom_m = (self.boom_m * 0.88_f32.powf(notches)).clamp(0.8, 20.0);
            return;
        }
        let dragged = self.dragged_hands();
        for side in dragged.clone().chain(Some(self.last_posed).filter(|_| dragged.count() == 0)) {
            self.performer.move_hand(side, Vec3::NEG_Z * notches * HAND_M_PER_NOTCH);
        }
    }

    /// Moves the pretend player on, and tells the game where they aim. `camera` is the last frame's.
    pub fn advance(&mut self, session: &mut Session, camera: &Camera, time_s: f64, dt_s: f32) -> Tracking {
        let relaxed = self.relaxes();
        self.has_audience = session.view().has_audience();
        if self.relaxes() != relaxed {
            self.take_stance();
        }
        let keys = vec2(self.axis(Hold::LookLeft, Hold::LookRight), self.axis(Hold::LookDown, Hold::LookUp));
        let push = (self.cursor - self.cursor.clamp(Vec2::splat(EDGE), Vec2::splat(1.0 - EDGE))) / EDGE;
        let push = if self.mode == Mode::Aim { vec2(push.x, -0.4 * push.y) } else { Vec2::ZERO };
        self.turn_camera((keys + push) * KEY_LOOK_RAD_PER_S * dt_s);

        let aim = self.third_person.then(|| self.aim(&session.game, camera));
        match aim.filter(|_| self.mode == Mode::Aim) {
            Some((_, wanted_rad)) => self.turn_head_toward(wanted_rad, AIM_TURN_RAD_PER_S * dt_s),
            None if !self.third_person => self.head_rad = self.look_rad,
            // Posing hands from outside is easier if the body stays put while the camera goes round it.
            None if self.holds(Hold::Orbit) || self.mode == Mode::PoseHands => {}
            None => self.turn_head_toward(self.look_rad * vec2(1.0, 0.6), 3.0 * AIM_TURN_RAD_PER_S * dt_s),
        }
        session.command(Command::Aim(aim.map(|(ray, _)| ray)));
        session.command(Command::MoveRelativeTo(self.third_person.then(|| Quat::from_rotation_y(self.look_rad.x))));
        session.command(Command::Puppet(self.relaxes() && !session.view().plays_motion));

        let axes = session.game.state().axes();
        let holds_axe = |side| axes.iter().any(|axe| axe.motion == echoform_sim::AxeMotion::Held(side));
        let posture = Posture {
            yaw_rad: self.head_rad.x,
            pitch_rad: self.head_rad.y,
            crouches: self.holds(Hold::Crouch),
            lean: self.axis(Hold::LeanLeft, Hold::LeanRight),
            fists: Side::BOTH.map(|side| self.grips[side as usize] || holds_axe(side)),
        };
        self.performer.track(&posture, time_s, dt_s)
    }

    /// Where the crosshair is in the picture, unless the mouse is not for aiming.
    pub fn crosshair(&self) -> Option<Vec2> {
        match self.mode {
            Mode::Look => Some(Vec2::splat(0.5)),
            Mode::PoseHands => None,
            Mode::Aim => Some(self.cursor),
        }
    }

    pub fn camera(&self, view: View<'_>, aspect: f32) -> Camera {
        let game = view.game;
        if !self.third_person {
            let head = view.tracking.head.filter(|head| head.is_finite()).unwrap_or_else(|| game.live_body().eyes());
            let world_from_eye = game.world_from_viewer(view.fraction) * head;
            return Camera { world_from_eye, fov: Fov::symmetric(FIRST_PERSON_FOV_RAD, aspect) };
        }
        // It follows the state that is shown, so a rewind is watched from behind the double.
        let (world_from_stage, player) = (game.world_from_stage(view.fraction), game.state().player());
        let rotation =
            world_from_stage.rotation * Quat::from_euler(EulerRot::YXZ, self.look_rad.x, self.look_rad.y, 0.0);
        let body = if game.is_out_of_body() { player.body() } else { game.live_body() };
        let eyes_m = body.eyes().position;
        // Between the eyes and the hips, so that the picture does not swing with each nod.
        let pivot_m = world_from_stage.transform_point(eyes_m.midpoint(body.performed.pose.hips_m).with_y(eyes_m.y));
        let shoulder_m = if view.plays_motion { Vec3::NEG_Y * 0.6 } else { SHOULDER_VIEW_M };
        let boom_m = rotation * (shoulder_m + Vec3::Z * self.boom_m);
        let collision = game.world().level.at(game.state().tick());
        let free = collision.sweep(Shape::sphere(pivot_m, 0.15), boom_m, Layer::View).map_or(1.0, |hit| hit.fraction);
        Camera {
            world_from_eye: Rigid::new(pivot_m + boom_m * free, rotation),
            fov: Fov::symmetric(THIRD_PERSON_FOV_RAD, aspect),
        }
    }

    /// The ray through the crosshair in the stage, from level with the player so that nothing behind them is hit,
    /// and the yaw and pitch at which the head faces what it meets.
    fn aim(&self, game: &Game, camera: &Camera) -> (Rigid, Vec2) {
        let world_from_stage = game.world_from_viewer(1.0);
        let eyes_m = world_from_stage.transform_point(game.live_body().eyes().position);
        let direction = camera.ray(self.crosshair().unwrap_or(Vec2::splat(0.5)));
        let origin_m =
            camera.world_from_eye.position + direction * direction.dot(eyes_m - camera.world_from_eye.position);
        let hit = game.world().level.at(game.state().tick()).ray(origin_m, direction * 50.0, Layer::Projectiles);
        let target_m = hit.map_or(origin_m + direction * 50.0, |hit| hit.point);

        let stage_from_world = world_from_stage.inverse();
        let angles_rad = |direction: Vec3| {
            let direction = stage_from_world.rotation * direction;
            vec2((-direction.x).atan2(-direction.z), direction.y.atan2(direction.with_y(0.0).length()))
        };
        let ray_rad = angles_rad(direction);
        let rotation = Quat::from_euler(EulerRot::YXZ, ray_rad.x, ray_rad.y, 0.0);
        (
            Rigid::new(stage_from_world.transform_point(origin_m), rotation),
            angles_rad(target_m - eyes_m) * vec2(1.0, 0.6),
        )
    }

    /// To the right and up.
    fn turn_camera(&mut self, by_rad: Vec2) {
        self.look_rad = vec2(
            self.look_rad.x - by_rad.x,
            (self.look_rad.y + by_rad.y).clamp(-STEEPEST_PITCH_RAD, STEEPEST_PITCH_RAD),
        );
    }

    fn turn_head_toward(&mut self, wanted_rad: Vec2, most_rad: f32) {
        let off_rad = vec2((wanted_rad.x - self.head_rad.x + PI).rem_euclid(TAU) - PI, wanted_rad.y - self.head_rad.y);
        self.head_rad += off_rad.clamp_length_max(most_rad);
    }

    /// Seen from the front, the body's right is the picture's left.
    fn mirrored_if_facing(&self, by: Vec2) -> Vec2 {
        vec2(by.x * (self.look_rad.x - self.head_rad.x).cos().signum(), by.y)
    }

    fn dragged_hands(&self) -> impl Iterator<Item = Side> + Clone + use<> {
        let drags =
            [Hold::LeftButton, Hold::RightButton].map(|button| self.mode == Mode::PoseHands && self.holds(button));
        Side::BOTH.into_iter().filter(move |&side| drags[side as usize])
    }

    fn holds(&self, hold: Hold) -> bool {
        self.held >> hold as u32 & 1 == 1
    }

    fn axis(&self, negative: Hold, positive: Hold) -> f32 {
        f32::from(self.holds(positive)) - f32::from(self.holds(negative))
    }
}
