//! A camera that shows the player well, for a picture that no one is there to frame.

use echoform_assets::Bone;
use echoform_render::{Camera, Fov};
use echoform_sim::{Layer, Shape};
use glam::{Quat, Vec3};

use crate::session::View;

const FOV_RAD: f32 = 0.72;
/// Bearings from straight in front of the player, best first.
const BEARINGS_DEG: [f32; 8] = [-32.0, 32.0, -65.0, 65.0, -110.0, 110.0, -155.0, 155.0];
/// An enemy this near is taken into the picture.
const COMPANY_M: f32 = 5.0;

/// A three-quarter view from the front, or from the side of a fight or a flight, that no wall blocks.
pub(crate) fn portrait(view: View<'_>, aspect: f32) -> Camera {
    let (game, state) = (view.game, view.game.state());
    let figure = game.player_figure(view.fraction);
    let joints = figure.world_joints();
    let collision = game.world().level.at(state.tick());
    let hips = joints[Bone::Hips].position;

    let enemies = state.enemies().iter().map(|enemy| enemy.walker().feet(&collision));
    let company = enemies.filter(|feet| feet.distance(hips) < COMPANY_M).flat_map(|feet| [feet, feet + Vec3::Y * 1.8]);
    let crown = joints[Bone::Head].position + Vec3::Y * 0.25;
    let points = joints.0.iter().map(|joint| joint.position).chain([crown]).chain(company.clone());
    let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
    let target = low.midpoint(high);
    let size_m = (high.y - low.y).max((high - low).with_y(0.0).length() / aspect.min(1.4)).max(1.6);
    let flight = state.player().flight();
    let distance_m = size_m * if flight.is_some() { 1.1 } else { 0.68 } / (FOV_RAD / 2.0).tan();

    let facing = flight
        .map_or(figure.world_from_stage.rotation * state.player().body().heading(), |flight| flight.world_from_body());
    let ahead = (facing * Vec3::NEG_Z).with_y(0.0).normalize_or(Vec3::NEG_Z);
    let from_the_side = if flight.is_some() || company.count() > 0 { 2 } else { 0 };
    let mut best = (0.0, target + ahead * 0.5);
    for degrees in BEARINGS_DEG.iter().cycle().skip(from_the_side).take(BEARINGS_DEG.len()) {
        let away = (Quat::from_rotation_y(degrees.to_radians()) * ahead + Vec3::Y * 0.09).normalize() * distance_m;
        let clear = collision.sweep(Shape::sphere(target, 0.15), away, Layer::View).map_or(1.0, |hit| hit.fraction);
        if clear > best.0 + 0.05 {
            best = (clear, target + away * clear);
        }
    }
    // Pushed in by a wall, it widens to keep the whole body.
    let fov_rad = (2.0 * ((FOV_RAD / 2.0).tan() / best.0.max(0.1)).atan()).min(1.6);
    Camera::looking_at(best.1, target, Fov::symmetric(fov_rad, aspect))
}
