//! The training dummy, which shows the graph's layers at once: it walks, watches the player and punches fireballs.

use echoform_assets::{Rigid, Side};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::body::{Body, Wish};
use crate::cues::Cue;
use crate::figure::fist_m;
use crate::player::Presence;
use crate::step::Step;
use crate::{Collision, EventKind, Layer, PlatformId, STEP_S, Spot, plausible};

const BEAT_RADIUS_M: f32 = 1.5;
const BEAT_RAD_PER_S: f32 = 0.7;
const WATCH_RANGE_M: f32 = 14.0;
const ATTACK_RANGE_M: f32 = 6.5;
const RELOAD_S: f32 = 2.5;
const REFORM_S: f32 = 3.0;
/// How far round it turns its head, as a cosine.
const NECK_LIMIT: f32 = -0.3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Dummy {
    pub platform: PlatformId,
    platform_from_home: Rigid,
    /// How far round its beat it should be.
    beat_rad: f32,
    /// Until it punches, or once destroyed until it forms again.
    wait_s: f32,
    /// Eased, so that the head turns and does not snap. It is in the dummy's own frame.
    gaze: Vec3,
}

impl Dummy {
    pub fn new(spot: &Spot) -> Dummy {
        let (platform, platform_from_home) = (spot.platform, spot.platform_from_spot);
        Dummy { platform, platform_from_home, beat_rad: 0.0, wait_s: RELOAD_S, gaze: Vec3::NEG_Z }
    }

    pub fn is_valid(&self) -> bool {
        plausible::rigid(self.platform_from_home)
            && plausible::vector(self.gaze)
            && self.beat_rad.is_finite()
            && self.wait_s.is_finite()
    }

    pub fn world_from_home(&self, collision: &Collision) -> Rigid {
        collision.world_from_platform(self.platform) * self.platform_from_home
    }

    /// Gives where a fireball leaves its fist, if one does.
    pub fn act(&mut self, body: &mut Body, presence: &Presence, step: &mut Step) -> Option<Vec3> {
        if step.world.studio && body.health > 0.0 {
            body.dissolve(step);
        }
        let world_from_home = self.world_from_home(&step.collision);
        self.wait_s -= STEP_S;
        if body.health <= 0.0 {
            if body.solidity > 0.0 || step.world.studio {
                self.wait_s = REFORM_S;
            } else if self.wait_s <= 0.0 {
                (*body, self.wait_s) = (Body::new(world_from_home, step.world), RELOAD_S);
                step.emit(EventKind::DummyForms, world_from_home.position + Vec3::Y);
            }
        }

        let [low_m, eyes_m] = body.spine_m(&step.collision);
        let to_player_m = presence.head_m - eyes_m;
        let attacks = body.is_whole()
            && to_player_m.length() < ATTACK_RANGE_M
            && step.collision.ray(eyes_m, to_player_m, Layer::Projectiles).is_none();
        if !attacks && body.health > 0.0 {
            self.wait_s = self.wait_s.max(RELOAD_S / 2.0);
        } else if attacks && self.wait_s <= 0.0 && step.animator.trigger(&mut body.graph, Cue::Punch) {
            self.wait_s = RELOAD_S;
        }

        self.beat_rad = (self.beat_rad + BEAT_RAD_PER_S * STEP_S) % std::f32::consts::TAU;
        let post_m = world_from_home.position + Quat::from_rotation_y(self.beat_rad) * Vec3::NEG_Z * BEAT_RADIUS_M;
        let mut velocity_mps = ((post_m - low_m).with_y(0.0) * 2.0).clamp_length_max(1.5);
        if !body.is_whole() || body.faces_a_drop(velocity_mps.normalize_or_zero(), &step.collision) {
            velocity_mps = Vec3::ZERO;
        }
        let world_from_dummy = body.walker.world_from_stage(&step.collision).rotation;
        let toward_player = world_from_dummy.conjugate() * to_player_m.normalize_or_zero();
        let watches = to_player_m.length() < WATCH_RANGE_M && -toward_player.z > NECK_LIMIT;
        self.gaze = self.gaze.lerp(if watches { toward_player } else { Vec3::NEG_Z }, 6.0 * STEP_S);

        let facing = if attacks { Some(to_player_m) } else { velocity_mps.try_normalize() };
        let wish = Wish { velocity_mps, facing, look: Some(world_from_dummy * self.gaze), exactly: false };
        (body.obey(&wish, step).fireball && body.is_whole()).then(|| {
            let joints = body.animated_figure(&step.collision, step.animator).world_joints();
            let ahead = to_player_m.normalize_or_zero();
            let fists_m = Side::BOTH.map(|side| fist_m(&joints, side));
            if fists_m[0].dot(ahead) > fists_m[1].dot(ahead) { fists_m[0] } else { fists_m[1] }
        })
    }
}
