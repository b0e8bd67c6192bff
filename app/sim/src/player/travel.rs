//! How the player gets about: walking, thrust flight, teleports and respawns.

use echoform_assets::{Bone, Rigid};
use echoform_body::{Pipeline, Tracking};
use glam::{Quat, Vec3};

use super::Player;
use crate::command::Controls;
use crate::cues::Cue;
use crate::step::{Input, Step};
use crate::{
    Action, Collision, EventKind, Flight, FlightPhase, Mode, STEP_S, TeleportArc, Tuning, Turn, WalkEvents, WalkInput,
    Walker, stick_direction, teleport_arc,
};

/// A drop shorter than this, as off a kerb, is not shown as a fall.
pub(super) const FALL_AFTER_S: f32 = 0.15;
/// A softer landing makes no sound or dust.
const HARD_LANDING_MPS: f32 = 2.0;

impl Player {
    pub(crate) fn travel(&mut self, input: &Input, step: &mut Step) {
        let (controls, head) = (input.controls, self.head(input.tracking));
        let was_moved = self.relocate(controls, head, step);
        if let Some(velocity_mps) = controls.once.velocity_mps {
            self.walker.set_velocity(velocity_mps);
        }
        // Where the stage would be if the player only rode along, so that lifts stay out of the root track.
        let world_from_carried_stage = self.walker.world_from_stage(&step.collision);
        self.steer_flight(controls, head, step);

        let mode = match self.flight.map(|flight| flight.phase()) {
            Some(FlightPhase::WindUp) if self.walker.is_grounded() => Mode::Walk,
            Some(_) => Mode::Fly { gravity_mps2: 0.0 },
            None => Mode::Walk,
        };
        let on_foot = self.flight.is_none();
        let wish = stick_direction(controls.stick, controls.stick_frame.unwrap_or(head.rotation));
        let walk = WalkInput {
            wish: if on_foot { wish } else { Vec3::ZERO },
            jump: on_foot && controls.held(Action::Jump),
            turn_rad: (controls.once.turn_degrees + controls.turn_degrees_per_s * STEP_S).to_radians(),
            head: head.position,
            mode,
            ..WalkInput::default()
        };
        let toward = self.walker.ground_velocity() + world_from_carried_stage.rotation * walk.wish;
        let walked = self.walker.step(&walk, &step.world.tuning, &step.collision);
        step.pushes.walker(&mut self.walker, &walked, toward, &step.collision);
        if !was_moved && step.tick() > 1 {
            self.travel =
                self.travel * world_from_carried_stage.inverse() * self.walker.world_from_stage(&step.collision);
            self.travel.rotation = self.travel.rotation.normalize();
        }
        self.react(&walked, step);
    }

    /// Says that `tracking` does not follow on from the last sample, so that the gap is not taken for a stride.
    /// Tells whether that moves the head in the world.
    pub(crate) fn cut_to(&mut self, tracking: &Tracking, pipeline: &Pipeline) -> bool {
        let (Some(old), Some(new)) = (self.raw.head, tracking.head.filter(|head| head.is_finite())) else {
            return false;
        };
        let new_from_old = Rigid::new((new.position - old.position).with_y(0.0), Quat::IDENTITY);
        // Less than a step of ordinary movement needs nothing, which lets a replay retrace its path exactly.
        let has_moved = new_from_old.position.length() > 0.03;
        if has_moved {
            self.recentred_m += new_from_old.position.as_dvec3();
            self.walker.recentre(new_from_old);
            pipeline.recentre(&mut self.body, new_from_old);
            (self.swings, self.ankles_m) = Default::default();
        }
        has_moved
    }

    /// Where a teleport along `aim` would go.
    pub(crate) fn teleport_arc(&self, aim: Option<Rigid>, tuning: &Tuning, collision: &Collision) -> TeleportArc {
        let aim = self.world_from_aim(aim, self.body.eyes(), collision);
        teleport_arc(aim.position, aim.forward(), self.walker.height_m(), tuning, collision)
    }

    pub(crate) fn world_from_aim(&self, aim: Option<Rigid>, head: Rigid, collision: &Collision) -> Rigid {
        self.walker.world_from_stage(collision) * aim.map_or(head, |aim| self.lifted(aim))
    }

    /// The eyes in the stage, raised as seated mode raises the body.
    fn head(&self, tracking: &Tracking) -> Rigid {
        let is_sound = |head: &Rigid| head.position.is_finite() && (head.rotation.length() - 1.0).abs() < 0.1;
        tracking.head.filter(is_sound).map_or_else(|| self.body.eyes(), |head| self.lifted(head))
    }

    fn lifted(&self, pose: Rigid) -> Rigid {
        Rigid::new(pose.position + Vec3::Y * self.body.lift_m, pose.rotation)
    }

    /// Carries out a `Place` or a teleport, and tells whether there was one.
    fn relocate(&mut self, controls: &Controls, head: Rigid, step: &mut Step) -> bool {
        let teleport = controls.released(Action::Teleport).then(|| {
            let aim = self.world_from_aim(controls.aim, head, &step.collision);
            teleport_arc(aim.position, aim.forward(), self.walker.height_m(), &step.world.tuning, &step.collision)
        });
        let Some(feet_m) = controls.once.place.or(teleport.and_then(|arc| arc.landing)) else { return false };
        self.place(feet_m, step);
        true
    }

    fn place(&mut self, feet_m: Vec3, step: &mut Step) {
        self.walker.place(feet_m, &step.collision);
        self.end_flight(Cue::Land, step);
        step.emit(EventKind::Teleport, feet_m);
    }

    /// A teleport that also turns the stage, so that the eyes look along a heading.
    pub(crate) fn place_facing(&mut self, world_from_feet: Rigid, step: &mut Step) {
        self.place(world_from_feet.position, step);
        let eyes = self.body.eyes();
        let world_from_stage = crate::heading(world_from_feet.rotation) * crate::heading(eyes.rotation).conjugate();
        self.walker.set_stage(world_from_stage, eyes.position);
    }

    fn steer_flight(&mut self, controls: &Controls, head: Rigid, step: &mut Step) {
        let is_free = self.flight.is_none_or(|flight| flight.phase() == FlightPhase::Level);
        let world_from_stage = self.walker.world_from_stage(&step.collision);
        let hips_m = world_from_stage.transform_point(self.body.shown.pose.hips_m);
        if is_free && controls.pressed(Action::Thrust) {
            let upright = world_from_stage.rotation * crate::heading(self.body.shown.pose.local[Bone::Hips]);
            let world_from_body = self.flight.map_or(upright, |flight| flight.world_from_body());
            let aim = self.world_from_aim(controls.aim, head, &step.collision).forward().normalize_or(Vec3::Y);
            let flight = Flight::begin(world_from_body, aim, self.walker.is_grounded());
            step.animator.trigger(&mut self.graph, Cue::Turn(flight.turn()));
            step.emit(EventKind::WindUp, hips_m).toward(aim);
            self.flight = Some(flight);
        } else if is_free && controls.pressed(Action::Jump) {
            self.end_flight(Cue::Fall, step);
        }

        let Some(flight) = &mut self.flight else { return };
        match flight.advance() {
            Some(FlightPhase::Burn) => {
                let cue = if flight.turn() == Turn::Back { Cue::BurnRoll } else { Cue::Burn };
                step.animator.trigger(&mut self.graph, cue);
                step.emit(EventKind::Thrust, hips_m).toward(flight.world_from_body() * Vec3::Z);
            }
            Some(FlightPhase::CoolDown) => _ = step.animator.trigger(&mut self.graph, Cue::Fly),
            _ => {}
        }
        if flight.phase() != FlightPhase::WindUp || !self.walker.is_grounded() {
            self.walker.set_velocity(flight.accelerate(self.walker.velocity(), controls.stick.x));
        }
        self.world_from_flyer = flight.world_from_body();
    }

    fn end_flight(&mut self, cue: Cue, step: &mut Step) {
        if self.flight.take().is_some() {
            step.animator.trigger(&mut self.graph, cue);
            self.airborne_s = self.airborne_s.max(FALL_AFTER_S);
        }
    }

    /// Turns what the capsule met into animation and events.
    fn react(&mut self, walked: &WalkEvents, step: &mut Step) {
        let feet_m = self.walker.feet(&step.collision);
        if self.flight.is_some_and(|flight| flight.ends(walked.touched_ground, self.walker.velocity())) {
            self.end_flight(Cue::Fall, step);
        }
        if walked.landed_mps.is_some_and(|speed_mps| speed_mps > HARD_LANDING_MPS) {
            step.emit(EventKind::Land, feet_m);
        }
        if walked.jumped {
            step.animator.trigger(&mut self.graph, Cue::Jump);
            step.emit(EventKind::Jump, feet_m);
            self.airborne_s = FALL_AFTER_S;
        } else if !self.walker.is_grounded() {
            let was_falling = self.airborne_s >= FALL_AFTER_S;
            self.airborne_s += STEP_S;
            if !was_falling && self.airborne_s >= FALL_AFTER_S && self.flight.is_none() {
                step.animator.trigger(&mut self.graph, Cue::Fall);
            }
        } else if std::mem::take(&mut self.airborne_s) >= FALL_AFTER_S && self.flight.is_none() {
            step.animator.trigger(&mut self.graph, Cue::Land);
        }

        if walked.fell_out || walked.crushed {
            self.walker = Walker::new(step.world.level.spawn(), &step.world.tuning);
            self.end_flight(Cue::Land, step);
            step.emit(EventKind::Respawn, step.world.level.spawn().position);
        }
    }
}
