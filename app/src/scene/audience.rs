//! A steady camera and a flat background for people who watch: in the window, on the mirror or in a film.

use echoform_assets::{Bone, Rigid};
use echoform_render::{Backdrop, Camera, Fov};
use echoform_sim::{Layer, Shape};
use glam::{Quat, Vec3};

use crate::files::settings::{Background, Vantage};
use crate::options::Options;
use crate::session::View;

const FOV_RAD: f32 = 0.75;
/// How much is in the picture from bottom to top, in the performer's eye heights: enough to reach up.
const SPAN: f32 = 1.5;
/// The performer can sway this far, or turn this much, before the camera follows. Less, and it swims with each step.
const SLACK_M: f32 = 0.3;
const SLACK_RAD: f32 = 0.5;
const LAG_S: f32 = 0.6;

pub(crate) struct Audience {
    /// In the world, with its vertical field of view.
    fixed: Option<(Rigid, f32)>,
    is_fixed_for_good: bool,
    /// The spot on the stage's floor that is followed, facing as the camera takes the performer to.
    followed: Option<(Rigid, Vantage)>,
    clock_s: f64,
}

impl Audience {
    pub fn new(options: &Options) -> Audience {
        let fixed = options.camera.map(|[x, y, z, target_x, target_y, target_z, degrees]| {
            let (eye_m, target_m) = (Vec3::new(x, y, z), Vec3::new(target_x, target_y, target_z));
            (Camera::looking_at(eye_m, target_m, Camera::default().fov).world_from_eye, degrees.to_radians())
        });
        Audience { fixed, is_fixed_for_good: fixed.is_some(), followed: None, clock_s: 0.0 }
    }

    /// What is behind the characters.
    pub fn backdrop(view: View<'_>) -> Backdrop {
        match view.overrides.background.unwrap_or(view.settings.background) {
            Background::World => Backdrop::World,
            Background::Green => Backdrop::Color(Vec3::Y),
            Background::Blue => Backdrop::Color(Vec3::Z),
            Background::Magenta => Backdrop::Color(Vec3::X + Vec3::Z),
            Background::Transparent => Backdrop::Transparent,
        }
    }

    /// This frame's camera, unless the audience sees what the player does.
    pub fn camera(&mut self, view: View<'_>, aspect: f32) -> Option<Camera> {
        let vantage = view.overrides.vantage.unwrap_or(view.settings.audience);
        let since_s = (view.clock_s - std::mem::replace(&mut self.clock_s, view.clock_s)) as f32;
        self.followed.take_if(|(_, followed_from)| *followed_from != vantage);
        self.fixed.take_if(|_| vantage != Vantage::Fixed && !self.is_fixed_for_good);
        // Before the first step nobody stands anywhere yet.
        let has_begun = view.game.state().tick() > 0;
        let (world_from_eye, fov_rad) = match (vantage, self.fixed) {
            (Vantage::Player, _) => return None,
            (Vantage::Fixed, Some(fixed)) => fixed,
            _ => (self.follow(view, vantage, since_s, aspect), FOV_RAD),
        };
        self.followed.take_if(|_| !has_begun);
        if vantage == Vantage::Fixed && has_begun {
            self.fixed = Some((world_from_eye, fov_rad));
        }
        Some(Camera { world_from_eye, fov: Fov::symmetric(fov_rad, aspect) })
    }

    /// It is steadied in the stage, so it never falls behind a performer who runs or flies.
    fn follow(&mut self, view: View<'_>, vantage: Vantage, since_s: f32, aspect: f32) -> Rigid {
        let (game, figure) = (view.game, view.game.player_figure(view.fraction));
        let now = Rigid::new(figure.pose.hips_m.with_y(0.0), echoform_sim::heading(figure.pose.local[Bone::Hips]));
        let (spot, _) = self.followed.get_or_insert((now, vantage));
        // From the front the performer may turn their back, as they would on a stage.
        let wanted = Rigid::new(now.position, if vantage == Vantage::Behind { now.rotation } else { spot.rotation });
        *spot = eased(*spot, wanted, 1.0 - (-since_s / LAG_S).exp());

        let (world_from_spot, height_m) =
            (game.world_from_stage(view.fraction) * *spot, figure.proportions.eye_height_m());
        let target_m = world_from_spot.position + Vec3::Y * 0.6 * height_m;
        let toward = if vantage == Vantage::Behind { Vec3::new(0.25, 0.22, 1.0) } else { Vec3::new(0.0, 0.08, -1.0) };
        let distance_m = SPAN * height_m / 2.0 / (FOV_RAD / 2.0).tan() / aspect.min(1.0);
        let away_m = world_from_spot.rotation * toward.normalize() * distance_m;
        let collision = game.world().level.at(game.state().tick());
        let wall = collision.sweep(Shape::sphere(target_m, 0.15), away_m, Layer::View);
        let free = wall.filter(|_| Audience::backdrop(view) == Backdrop::World).map_or(1.0, |hit| hit.fraction);
        Camera::looking_at(target_m + away_m * free.max(0.05), target_m, Camera::default().fov).world_from_eye
    }
}

/// A share of the way toward `wanted`, not counting the slack.
fn eased(spot: Rigid, wanted: Rigid, share: f32) -> Rigid {
    let beyond = |off: f32, slack: f32| share * (1.0 - slack / off.max(slack));
    let along = beyond(spot.position.distance(wanted.position), SLACK_M);
    let round = beyond(spot.rotation.angle_between(wanted.rotation), SLACK_RAD);
    Rigid::new(spot.position.lerp(wanted.position, along), Quat::slerp(spot.rotation, wanted.rotation, round))
}
