//! One tick of a walker: ride, get clear, turn, follow the head, move, and settle on a platform.

use glam::{DQuat, DVec3};

use super::{LIFT_OFF_MPS, MAX_DISTANCE_M, MAX_SPEED_MPS, Mode, WalkEvents, WalkInput, Walker, upright};
use crate::capsule::{Capsule, Ground, Planes, Pushed, SKIN_M, Slid};
use crate::collision::{Collision, Nearby, Shape, platform_travel};
use crate::level::{Layer, PlatformId, TICK_S};
use crate::movement::{self, Tuning};

/// From the eyes to the top of the capsule.
const CROWN_M: f64 = 0.12;
const MAX_HEIGHT_M: f64 = 4.0;
/// A head further than this from the stage's origin is a fault in the tracking.
const MAX_HEAD_DISTANCE_M: f32 = 10_000.0;
/// A platform that is this far into a capsule has crushed it. Any further, and it would come out on the wrong side.
const CRUSH_DEPTH_M: f64 = 0.12;
/// A placed walker that is this near above ground starts on it.
const SETTLE_M: f64 = 0.1;
/// The view starts to fade with a surface at the first distance from the eyes, and is black at the second.
const FADE_FROM_M: f32 = 0.11;
const FADE_TO_M: f32 = 0.04;

/// A walker during its step, when its place is held in the world.
struct Step<'a> {
    walker: &'a mut Walker,
    tuning: &'a Tuning,
    collision: &'a Collision<'a>,
    capsule: Capsule<'a>,
    base: DVec3,
    /// The rotation of `world_from_stage`.
    facing: DQuat,
    /// Ground that has come up under it in the air.
    caught_by: Option<Ground>,
    events: WalkEvents,
}

impl Walker {
    /// Advances by one tick, to the tick of `collision`. This does not allocate.
    pub fn step(&mut self, input: &WalkInput, tuning: &Tuning, collision: &Collision) -> WalkEvents {
        let head_is_sound = input.head.length() < MAX_HEAD_DISTANCE_M;
        let head = if head_is_sound { input.head.as_dvec3() } else { self.anchor.with_y(self.height_m - CROWN_M) };
        let wish =
            if input.wish.is_finite() { input.wish.as_dvec3().with_y(0.0).clamp_length_max(1.0) } else { DVec3::ZERO };
        if !self.anchored {
            (self.anchor, self.anchored) = (head.with_y(0.0), true);
        }
        let radius_m = f64::from(tuning.radius_m);
        let min_height_m = f64::from(tuning.min_height_m).max(2.0 * radius_m);
        let wanted_height_m = (head.y + CROWN_M).min(MAX_HEIGHT_M).max(min_height_m);
        self.radius_m = radius_m;
        self.height_m =
            if self.placed { wanted_height_m } else { self.height_m.min(wanted_height_m).max(2.0 * radius_m) };
        self.ease_m *= (-TICK_S / f64::from(tuning.step_ease_s)).exp();

        let (base, facing, carry) = self.ride(collision);
        // Room for the velocity and this tick's gain, the platform's travel and the head's.
        let travel =
            self.velocity.abs() * TICK_S + carry.abs() + (0.01 + (head - self.anchor).with_y(0.0).length().min(0.1));
        let mut nearby = Nearby::new(*collision);
        nearby.fetch(Capsule::reach(base, wanted_height_m, travel, tuning));
        let capsule = Capsule::new(&nearby, self.height_m, tuning);
        let mut step = Step {
            walker: self,
            tuning,
            collision,
            capsule,
            base,
            facing,
            caught_by: None,
            events: WalkEvents::default(),
        };

        if carry != DVec3::ZERO {
            step.base = Capsule { ignored: Some(step.walker.platform), ..capsule }.slide(base, carry).base;
        }
        if input.mode != Mode::Walk || capsule.min_up > 1.0 {
            step.leave_ground(step.walker.climb_mps());
            step.walker.jump_allowed_s = 0.0;
        }
        step.get_clear(min_height_m, input.mode);
        step.grow(wanted_height_m);
        step.turn(input.turn_rad, head);
        step.follow(head);
        step.jump(input.jump);
        step.travel(step.facing * wish, input.mode);
        step.walker.head_fade = step.fade(head);
        step.finish()
    }

    /// Where the walker was in the world a tick ago, which way it faces now, and how far its platform has gone since.
    fn ride(&mut self, collision: &Collision) -> (DVec3, DQuat, DVec3) {
        if let Some(prop) = self.ground.map(|ground| ground.platform).filter(|platform| platform.prop().is_some()) {
            self.platform = prop;
            return (self.base, self.rotation, collision.point_velocity(prop, self.base) * TICK_S);
        }
        if self.platform == PlatformId::GROUND {
            return (self.base, self.rotation, DVec3::ZERO);
        }
        let (before, now) = (collision.earlier_frame(self.platform), collision.frame(self.platform));
        let (base, faced) = (before.to_world(self.base), upright(before.rotation * self.rotation));
        // A platform that is cut to a new place leaves its riders behind.
        let Some(carry) = platform_travel(&before, &now, self.base) else { return (base, faced, DVec3::ZERO) };
        let facing = upright(now.rotation * self.rotation);
        if let Some(ground) = &mut self.ground {
            let turn = facing * faced.conjugate();
            (self.velocity, ground.normal) = (turn * self.velocity, (turn * ground.normal).normalize());
        }
        (base, facing, carry)
    }
}

impl Step<'_> {
    /// Gets out of whatever has moved into the capsule, or whatever it was placed in.
    fn get_clear(&mut self, min_height_m: f64, mode: Mode) {
        let start = self.base;
        let mut pushed = self.capsule.push_out(start);
        let squeeze_m = |pushed: &Pushed| pushed.squeeze.map_or(0.0, |contact| self.capsule.depth(&contact));
        if pushed.squeeze.is_some_and(|contact| contact.distance > 0.0) {
            // Duck right down; growing again comes next, and stops at the ceiling.
            let ducked =
                Capsule { spine: min_height_m - 2.0 * self.walker.radius_m, ..self.capsule }.push_out(pushed.base);
            if squeeze_m(&ducked) < squeeze_m(&pushed) - 1.0e-6 {
                pushed = Pushed { pusher: pushed.pusher, ..ducked };
                self.set_height(min_height_m);
            }
        }
        self.base = pushed.base;
        let squeeze_m = pushed.squeeze.map_or(0.0, |contact| self.capsule.depth(&contact));
        if std::mem::take(&mut self.walker.placed) {
            if squeeze_m > SKIN_M {
                self.base = self.capsule.find_room(start).unwrap_or(self.base);
            }
            if mode == Mode::Walk
                && self.walker.velocity.y <= LIFT_OFF_MPS
                && let Some((base, ground)) = self.capsule.drop_to_ground(self.base, SETTLE_M, None, DVec3::ZERO)
            {
                (self.base, self.walker.ground, self.walker.velocity.y) = (base, Some(ground), 0.0);
                // At rest means at rest on the platform, not sliding across it.
                self.walker.carried = self.collision.point_velocity(ground.platform, base);
                self.walker.platform = ground.platform;
            }
            return;
        }
        // A prop gives way in the end, so nobody is crushed by one.
        let is_by_prop = [pushed.pusher, pushed.squeeze].iter().flatten().any(|contact| contact.id.0.prop().is_some());
        self.events.crushed = squeeze_m > CRUSH_DEPTH_M.min(self.capsule.radius / 2.0) && !is_by_prop;
        if let Some(pusher) = pushed.pusher.filter(|_| self.walker.ground.is_none()) {
            let theirs = self.collision.point_velocity(pusher.id.0, pusher.point) - self.walker.carried;
            let closing_mps = (theirs - self.walker.velocity).dot(pusher.normal);
            if closing_mps > 0.0 {
                self.caught_by =
                    self.capsule.ground_at(self.base).filter(|_| mode == Mode::Walk).map(|(_, ground)| ground);
                if self.caught_by.is_none() {
                    self.walker.velocity += pusher.normal * closing_mps;
                }
            }
        }
    }

    fn grow(&mut self, wanted_height_m: f64) {
        let height_m = self.walker.height_m;
        if wanted_height_m > height_m {
            self.set_height(height_m + self.capsule.headroom(self.base, wanted_height_m - height_m));
        }
    }

    fn set_height(&mut self, height_m: f64) {
        self.walker.height_m = height_m;
        self.capsule.spine = height_m - 2.0 * self.walker.radius_m;
    }

    /// Turns the stage, leaving both the head and the capsule where they are in the world.
    fn turn(&mut self, right_rad: f32, head: DVec3) {
        if right_rad != 0.0 && right_rad.is_finite() {
            let turn = DQuat::from_rotation_y(-f64::from(right_rad));
            let under_head = head.with_y(0.0);
            self.facing = (self.facing * turn).normalize();
            self.walker.anchor = under_head + turn.conjugate() * (self.walker.anchor - under_head);
        }
    }

    /// Brings the capsule under the head as far as the level allows. The stage stays put, so nobody is pushed back.
    fn follow(&mut self, head: DVec3) {
        let under_head = head.with_y(0.0);
        let wanted = self.facing * (under_head - self.walker.anchor);
        if wanted.length_squared() < 1.0e-12 {
            return;
        }
        let start = self.base;
        match self.walker.ground {
            Some(ground) => drop(self.walk(ground, wanted, f64::INFINITY)),
            None => self.base = self.capsule.slide(start, self.capsule.steep_slopes(start).clip(wanted)).base,
        }
        let anchor = self.walker.anchor + self.facing.conjugate() * (self.base - start).with_y(0.0);
        // Only a head that goes on and on past an obstacle drags the stage back.
        self.walker.anchor = under_head + (anchor - under_head).clamp_length_max(f64::from(self.tuning.max_lean_m));
    }

    /// Comes before friction, so that a jump on landing loses no speed.
    fn jump(&mut self, pressed: bool) {
        let (walker, tick_s) = (&mut *self.walker, TICK_S as f32);
        let wanted = pressed || walker.jump_wanted_s > 0.0;
        let allowed = walker.ground.is_some() || walker.jump_allowed_s > 0.0;
        let count_down = |left_s: f32| (left_s - tick_s).max(0.0);
        walker.jump_wanted_s = if pressed { self.tuning.jump_buffer_s } else { count_down(walker.jump_wanted_s) };
        walker.jump_allowed_s =
            if walker.ground.is_some() { self.tuning.coyote_s } else { count_down(walker.jump_allowed_s) };
        if wanted && allowed {
            walker.velocity.y = movement::jump_speed(walker.velocity.y + walker.climb_mps(), self.tuning);
            (walker.ground, walker.jump_wanted_s, walker.jump_allowed_s) = (None, 0.0, 0.0);
            self.events.jumped = true;
        }
    }

    fn travel(&mut self, wish: DVec3, mode: Mode) {
        let (velocity, gravity) = (self.walker.velocity, f64::from(self.tuning.gravity_mps2));
        match (self.walker.ground, mode) {
            (Some(ground), _) => {
                self.walker.velocity = movement::on_ground(velocity, wish, self.tuning, TICK_S);
                self.run(ground, 1.0);
            }
            (None, Mode::Fly { gravity_mps2 }) => {
                self.fall(if gravity_mps2.is_finite() { f64::from(gravity_mps2) } else { 0.0 }, false);
            }
            (None, _) => {
                // Steering into a steep slope would be turned upward by it, and so climb it.
                let on_foot = mode == Mode::Walk && wish != DVec3::ZERO;
                let wish = if on_foot { self.capsule.steep_slopes(self.base).clip(wish) } else { wish };
                self.walker.velocity = movement::in_air(velocity, wish, self.tuning, TICK_S);
                self.fall(gravity, mode == Mode::Walk);
            }
        }
    }

    /// Moves along the ground at the walker's velocity for part of the tick.
    fn run(&mut self, ground: Ground, part: f64) {
        let time_s = TICK_S * part;
        let launch_rise = f64::from(self.tuning.launch_speed_mps) * time_s;
        let (walls, parting_rise) = self.walk(ground, self.walker.velocity * time_s, launch_rise);
        self.bump(&walls);
        if self.walker.ground.is_none() && time_s > 0.0 {
            self.walker.velocity.y = parting_rise / time_s;
        }
    }

    fn walk(&mut self, ground: Ground, motion: DVec3, launch_rise: f64) -> (Planes, f64) {
        let walked = self.capsule.walk(self.base, ground, motion, launch_rise);
        (self.base, self.walker.ground) = (walked.base, walked.ground);
        let most_ease_m = self.capsule.step * 1.5;
        self.walker.ease_m = (self.walker.ease_m - walked.stepped).min(most_ease_m).max(-most_ease_m);
        (walked.walls, walked.parting_rise)
    }

    /// Moves through the air. The mean of the velocities before and after gravity gives the exact parabola.
    fn fall(&mut self, gravity: f64, may_land: bool) {
        let gain = DVec3::NEG_Y * (gravity * TICK_S);
        let motion = (self.walker.velocity + gain / 2.0) * TICK_S;
        self.walker.velocity += gain;
        let capsule = if may_land { self.capsule } else { self.capsule.slippery() };
        let slid = match self.caught_by.filter(|_| !self.events.jumped) {
            Some(ground) => Slid { base: self.base, planes: Planes::default(), ground: Some(ground), left: 1.0 },
            None => capsule.fall(self.base, motion, f64::from(self.tuning.launch_speed_mps) * TICK_S),
        };
        self.base = slid.base;
        self.events.touched_ground = slid.planes.0.iter().any(|normal| normal.y >= self.capsule.min_up);
        let falling_mps = -self.walker.velocity.y;
        self.bump(&slid.planes);
        if let Some(ground) = slid.ground {
            let theirs = self.collision.point_velocity(ground.platform, self.base) - self.walker.carried;
            self.events.landed_mps = Some((falling_mps + theirs.y).max(0.0) as f32);
            // Landing keeps the level velocity as it is, so that a fall on to a slope does not turn into a slide.
            self.walker.velocity.y = 0.0;
            self.run(ground, slid.left);
        }
    }

    fn bump(&mut self, planes: &Planes) {
        let allowed = planes.clip(self.walker.velocity);
        self.events.bumped_mps += allowed.distance(self.walker.velocity) as f32;
        self.walker.velocity = allowed;
    }

    fn leave_ground(&mut self, climb_mps: f64) {
        self.walker.velocity.y += climb_mps;
        self.walker.ground = None;
    }

    fn fade(&self, head: DVec3) -> f32 {
        let floor = self.base - DVec3::Y * self.capsule.radius;
        let eyes = floor + self.facing * (head - self.walker.anchor);
        let spine = self.base.with_y(eyes.y.min(self.base.y + self.capsule.spine).max(self.base.y));
        if spine.distance(eyes) + f64::from(FADE_FROM_M) <= self.capsule.radius {
            return 0.0;
        }
        if self.collision.cast_ray(spine, eyes - spine, Layer::View).is_some() {
            return 1.0;
        }
        let near = self.collision.overlap(Shape::sphere(eyes.as_vec3(), FADE_FROM_M), Layer::View);
        near.map_or(0.0, |near| (near.depth_m / (FADE_FROM_M - FADE_TO_M)).min(1.0))
    }

    /// Holds the walker relative to what it now stands on, with no change to its place or level velocity in the world.
    fn finish(self) -> WalkEvents {
        let Step { walker, collision, base, facing, events, .. } = self;
        let base = base.clamp_length_max(MAX_DISTANCE_M);
        let platform = walker.ground.map_or(PlatformId::GROUND, |ground| ground.platform);
        let carried = collision.point_velocity(platform, base);
        if platform != walker.platform || platform == PlatformId::GROUND {
            let change = walker.carried - carried;
            walker.velocity += if walker.ground.is_some() { change.with_y(0.0) } else { change };
        }
        walker.velocity = walker.velocity.clamp_length_max(MAX_SPEED_MPS);
        // On a prop it is held in the world, so that its place can be read with the level alone.
        let platform = if platform.prop().is_some() { PlatformId::GROUND } else { platform };
        (walker.platform, walker.carried, walker.base, walker.rotation) = (platform, carried, base, facing);
        if platform != PlatformId::GROUND {
            let frame = collision.frame(platform);
            (walker.base, walker.rotation) = (frame.to_local(base), (frame.rotation.conjugate() * facing).normalize());
        }
        WalkEvents {
            touched_ground: events.touched_ground || walker.ground.is_some(),
            fell_out: base.y < f64::from(collision.level().kill_height_m()),
            ..events
        }
    }
}
