//! A character's body in a level: a capsule under a head, in a stage that rides on a platform.

mod step;
#[cfg(test)]
mod tests;

use echoform_assets::Rigid;
use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::capsule::{Ground, SKIN_M};
use crate::collision::Collision;
use crate::level::{Level, PlatformId};
use crate::movement::{Tuning, heading};

/// No input or save can make a walker faster than this, which keeps every later sum finite.
const MAX_SPEED_MPS: f64 = 10_000.0;
/// The same for its distance from the origin.
const MAX_DISTANCE_M: f64 = 1.0e9;
/// A velocity that leaves the ground's plane faster than this is a launch.
const LIFT_OFF_MPS: f64 = 0.05;

/// Which rules move a walker.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Mode {
    /// Stands, walks, jumps and falls.
    #[default]
    Walk,
    /// Nothing is ground: it slides on everything without friction, steering as in the air.
    Slide,
    /// The caller steers with [`Walker::set_velocity`]. It slides along what it meets and never stands.
    Fly {
        /// Downward.
        gravity_mps2: f32,
    },
}

/// What a character wants for one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WalkInput {
    /// Which way to go, in the stage after `turn_rad`. A length of 1 is full speed, and the upward part is ignored.
    pub wish: Vec3,
    /// Whether jump was pressed. Left on, it hops again at each landing.
    pub jump: bool,
    /// A turn of the stage about the head, positive to the right.
    pub turn_rad: f32,
    /// The eyes, in the stage. The capsule follows them across the floor, and its height follows theirs.
    pub head: Vec3,
    /// Which rules apply.
    pub mode: Mode,
    #[doc(hidden)]
    pub _more: (),
}

impl Default for WalkInput {
    /// Standing still at the stage's origin, with eyes 1.65 m up.
    fn default() -> WalkInput {
        WalkInput { _more: (), wish: Vec3::ZERO, jump: false, turn_rad: 0.0, head: Vec3::Y * 1.65, mode: Mode::Walk }
    }
}

/// What happened to a walker in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WalkEvents {
    /// It jumped.
    pub jumped: bool,
    /// It landed, having been falling this fast.
    pub landed_mps: Option<f32>,
    /// It stands on ground, or in a mode that does not stand, met something that it could have stood on.
    pub touched_ground: bool,
    /// The speed that it lost to walls and ceilings.
    pub bumped_mps: f32,
    /// A platform has pressed it against something, with no way out. The caller should put it somewhere else.
    pub crushed: bool,
    /// It is under the level's kill height. The caller should put it somewhere else.
    pub fell_out: bool,
}

/// The whole state of a moving character, as plain data.
///
/// Its place is held relative to the platform that it stands on, so reading it in the world takes the [`Collision`] of
/// the tick that it was last stepped to.
///
/// ```
/// use echoform_sim::{Level, Tuning, WalkInput, Walker};
/// use glam::Vec3;
///
/// let (level, tuning) = (Level::new(&echoform_assets::builtin::level())?, Tuning::default());
/// let mut walker = Walker::new(level.spawn(), &tuning);
/// let forward = WalkInput { wish: Vec3::NEG_Z, ..WalkInput::default() };
/// for tick in 1..=60 {
///     walker.step(&forward, &tuning, &level.at(tick));
/// }
/// assert!(walker.feet(&level.at(60)).z < -1.0);
/// # Ok::<(), echoform_assets::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walker {
    platform: PlatformId,
    /// The centre of the capsule's lower sphere, in the platform's space.
    base: DVec3,
    /// The rotation of `platform_from_stage`, which keeps the stage upright in the world.
    rotation: DQuat,
    /// Where the capsule stands on the stage's floor.
    anchor: DVec3,
    radius_m: f64,
    height_m: f64,
    /// Along the world's axes, relative to the platform. It is level while there is ground.
    velocity: DVec3,
    /// The platform's own velocity at the capsule.
    carried: DVec3,
    ground: Option<Ground>,
    /// How far above its true height the stage is shown, to ease it over steps.
    ease_m: f64,
    head_fade: f32,
    /// How much longer a press of jump waits for ground.
    jump_wanted_s: f32,
    /// How much longer a jump is allowed without ground.
    jump_allowed_s: f32,
    /// It has been put here, and the next step has to find it room and ground.
    placed: bool,
    /// Whether `anchor` is to be trusted. If not, the next step puts the head over the capsule.
    anchored: bool,
}

impl Walker {
    /// A walker at rest with its feet at a spot, and its stage facing the spot's way.
    pub fn new(world_from_feet: Rigid, tuning: &Tuning) -> Walker {
        let radius_m = f64::from(tuning.radius_m);
        Walker {
            platform: PlatformId::GROUND,
            base: world_from_feet.position.as_dvec3() + DVec3::Y * radius_m,
            rotation: heading(world_from_feet.rotation).as_dquat().normalize(),
            anchor: DVec3::ZERO,
            radius_m,
            height_m: 2.0 * radius_m,
            velocity: DVec3::ZERO,
            carried: DVec3::ZERO,
            ground: None,
            ease_m: 0.0,
            head_fade: 0.0,
            jump_wanted_s: 0.0,
            jump_allowed_s: 0.0,
            placed: true,
            anchored: false,
        }
    }

    /// Puts the feet at a spot in the world, at rest and facing as before. The next step brings the head over them,
    /// and finds room nearby if there is none.
    pub fn place(&mut self, feet: Vec3, collision: &Collision) {
        if feet.is_finite() {
            *self = Walker {
                platform: PlatformId::GROUND,
                base: feet.as_dvec3().clamp_length_max(MAX_DISTANCE_M / 2.0) + DVec3::Y * self.radius_m,
                rotation: upright(collision.frame(self.platform).rotation * self.rotation),
                velocity: DVec3::ZERO,
                carried: DVec3::ZERO,
                ground: None,
                ease_m: 0.0,
                jump_allowed_s: 0.0,
                placed: true,
                anchored: false,
                ..*self
            };
        }
    }

    /// Turns the stage of a walker that has just been placed, and brings the head over it at once.
    pub(crate) fn set_stage(&mut self, world_from_stage: glam::Quat, head: Vec3) {
        (self.rotation, self.anchor) = (upright(world_from_stage.as_dquat()), head.as_dvec3().with_y(0.0));
    }

    /// Sets the velocity in the world. One that leaves the ground is a launch, which nothing snaps back.
    pub fn set_velocity(&mut self, velocity_mps: Vec3) {
        if velocity_mps.is_finite() {
            self.velocity = velocity_mps.as_dvec3().clamp_length_max(MAX_SPEED_MPS) - self.carried;
            if self.ground.is_some_and(|ground| ground.normal.dot(self.velocity) <= LIFT_OFF_MPS) {
                self.velocity.y = 0.0;
            } else {
                (self.ground, self.jump_allowed_s) = (None, 0.0);
            }
        }
    }

    /// Sets the level velocity relative to the platform without ever leaving the ground, as root motion needs to.
    pub fn set_ground_velocity(&mut self, velocity_mps: Vec3) {
        if velocity_mps.is_finite() {
            self.velocity = velocity_mps.as_dvec3().clamp_length_max(MAX_SPEED_MPS).with_y(self.velocity.y);
        }
    }

    /// Keeps the walker and its view still in the world when the tracking system moves the stage's origin.
    pub fn recentre(&mut self, new_from_old: Rigid) {
        if new_from_old.is_finite() {
            self.anchor = new_from_old.transform_point(self.anchor.as_vec3()).as_dvec3().with_y(0.0);
            self.rotation = (self.rotation * upright(new_from_old.rotation.as_dquat()).conjugate()).normalize();
        }
    }

    /// What the stage rides on. In the air or on a loose prop, that is the ground.
    pub fn platform(&self) -> PlatformId {
        self.platform
    }

    /// What it stands on, which may be a loose prop.
    pub fn footing(&self) -> Option<PlatformId> {
        self.ground.map(|ground| ground.platform)
    }

    pub(crate) fn platforms_mut(&mut self) -> impl Iterator<Item = &mut PlatformId> {
        self.ground.iter_mut().map(|ground| &mut ground.platform).chain([&mut self.platform])
    }

    /// The stage on its platform, eased over steps.
    pub fn platform_from_stage(&self) -> Rigid {
        let base_in_stage = self.anchor + DVec3::Y * (self.radius_m + SKIN_M - self.ease_m);
        Rigid::new((self.base - self.rotation * base_in_stage).as_vec3(), self.rotation.as_quat())
    }

    /// The stage in the world. It is always upright, even on a platform that tilts.
    pub fn world_from_stage(&self, collision: &Collision) -> Rigid {
        collision.world_from_platform(self.platform) * self.platform_from_stage()
    }

    /// The capsule's lowest point, in the world.
    pub fn feet(&self, collision: &Collision) -> Vec3 {
        (collision.frame(self.platform).to_world(self.base) - DVec3::Y * self.radius_m).as_vec3()
    }

    /// The velocity in the world, in metres a second. Walking in the room is not part of it.
    pub fn velocity(&self) -> Vec3 {
        (self.velocity + DVec3::Y * self.climb_mps() + self.carried).as_vec3()
    }

    /// The velocity relative to the platform, along the world's axes: what the legs have to show.
    pub fn ground_velocity(&self) -> Vec3 {
        self.velocity.as_vec3()
    }

    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// The normal of what it stands on.
    pub fn ground_normal(&self) -> Option<Vec3> {
        self.ground.map(|ground| ground.normal.as_vec3())
    }

    /// The capsule's height, which under a low ceiling is less than the head asks for.
    pub fn height_m(&self) -> f32 {
        self.height_m as f32
    }

    /// The capsule's radius.
    pub fn radius_m(&self) -> f32 {
        self.radius_m as f32
    }

    /// How much of the view to black out: 0 in the open, and 1 with the head in or beyond a wall.
    pub fn head_fade(&self) -> f32 {
        self.head_fade
    }

    /// Whether a walker that came from a file can be stepped in a level.
    pub fn is_valid(&self, level: &Level) -> bool {
        let ground_is_valid = |ground: Ground| {
            let is_floor = ground.normal.is_normalized() && ground.normal.y > 0.1;
            is_floor && ground.footing.abs() < 10.0 && level.has_platform(ground.platform)
        };
        level.has_platform(self.platform)
            && self.platform.prop().is_none()
            && [self.base, self.anchor].iter().all(|point| point.length() <= 2.0 * MAX_DISTANCE_M)
            && [self.velocity, self.carried].iter().all(|velocity| velocity.length() <= 2.0 * MAX_SPEED_MPS)
            && self.rotation.is_normalized()
            && [self.radius_m, self.height_m].iter().all(|size| (0.01..=10.0).contains(size))
            && self.ease_m.abs() < 10.0
            && [self.head_fade, self.jump_wanted_s, self.jump_allowed_s].iter().all(|value| (0.0..=2.0).contains(value))
            && self.ground.is_none_or(ground_is_valid)
    }

    /// How fast the slope underfoot lifts it.
    fn climb_mps(&self) -> f64 {
        self.ground.filter(|ground| ground.on_face).map_or(0.0, |ground| ground.rise(self.velocity))
    }
}

/// The part of a rotation that is about the vertical.
fn upright(rotation: DQuat) -> DQuat {
    let twist = DQuat::from_xyzw(0.0, rotation.y, 0.0, rotation.w);
    if twist.length_squared() > 1.0e-12 { twist.normalize() } else { DQuat::IDENTITY }
}
