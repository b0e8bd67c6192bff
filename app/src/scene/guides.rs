//! Lines that explain: the teleport arc, the debug skeletons, and enemies' reach and paths.

use echoform_assets::{Bone, Joints, Rigid, Side};
use echoform_body::Tracking;
use echoform_render::{DrawList, Shapes};
use echoform_sim::{EnemyLine, Figure, TeleportArc};
use glam::{Vec3, Vec4};

use super::palette;
use crate::files::settings::Skeletons;
use crate::session::View;

const AXIS_M: f32 = 0.06;
/// Where the processed skeleton stands when it is beside the player, in their own frame. The raw one is opposite.
const BESIDE_M: Vec3 = Vec3::new(0.9, 0.0, -1.6);

pub(super) fn draw(view: View<'_>, list: &mut DrawList) {
    if let Some(arc) = view.game.teleport_arc() {
        teleport(&arc, view.clock_s, &mut list.shapes);
    }
    let (game, player) = (view.game, view.game.state().player());
    let offset_m = match view.settings.skeletons {
        Skeletons::Off => return,
        Skeletons::InPlace => Vec3::ZERO,
        Skeletons::Beside => BESIDE_M,
    };
    let figure = game.player_figure(view.fraction);
    let shifted =
        |offset_m: Vec3| figure.world_from_stage * Rigid::new(player.body().heading() * offset_m, glam::Quat::IDENTITY);
    let joints = Figure { world_from_stage: shifted(offset_m), ..figure }.world_joints();
    let estimated = player.body().shown.estimated;
    skeleton(&mut list.on_top, &joints, |bone| {
        if estimated.contains(bone) { palette::ESTIMATED } else { palette::TRACKED }.extend(1.0)
    });
    joints.iter().filter(|(bone, _)| !bone.is_finger()).for_each(|(_, joint)| axes(&mut list.on_top, joint));
    let world_from_raw = shifted(Vec3::new(-offset_m.x, offset_m.y, offset_m.z));
    raw(&mut list.on_top, &player.raw().transformed(world_from_raw));
}

pub(super) fn enemy_line(list: &mut DrawList, kind: EnemyLine, [from, to]: [Vec3; 2]) {
    let (color, width_m) = match kind {
        EnemyLine::Hitting => (palette::ECHO, 0.03),
        EnemyLine::HitWindow => (palette::ESTIMATED, 0.015),
        EnemyLine::Path => (palette::TRACKED, 0.02),
        _ => (palette::RAW, 0.012),
    };
    list.on_top.line(from, to, width_m, color.extend(0.9));
}

pub(super) fn skeleton(shapes: &mut Shapes, joints: &Joints, color: impl Fn(Bone) -> Vec4) {
    for (bone, joint) in joints.iter() {
        let width_m = if bone.is_finger() { 0.004 } else { 0.012 };
        if let Some(parent) = bone.parent() {
            shapes.line(joints[parent].position, joint.position, width_m, color(bone));
        }
        shapes.dot(joint.position, width_m, color(bone));
    }
    let skull = joints[Bone::Head].transform_point(Vec3::Y * 0.09);
    shapes.ring(skull, Vec3::ZERO, 0.1, 0.012, color(Bone::Head));
}

/// Only what the source gave: each point, joined to its parent where that was given too.
fn raw(shapes: &mut Shapes, tracking: &Tracking) {
    for bone in Bone::ALL.into_iter().filter(|bone| !bone.is_finger()) {
        let Some(point) = tracking.point(bone) else { continue };
        let color = palette::RAW.extend(if tracking.guessed.contains(bone) { 0.35 } else { 0.9 });
        if let Some(parent) = bone.parent().and_then(|parent| tracking.point(parent)) {
            shapes.line(parent.position, point.position, 0.005, color);
        }
        let is_main = bone == Bone::Head || Side::BOTH.iter().any(|&side| bone == Bone::LeftHand.on(side));
        shapes.ring(point.position, Vec3::ZERO, if is_main { 0.04 } else { 0.022 }, 0.005, color);
        axes(shapes, &point);
    }
}

/// X is red, Y green and Z blue.
fn axes(shapes: &mut Shapes, joint: &Rigid) {
    for axis in Vec3::AXES {
        shapes.line(joint.position, joint.transform_point(axis * AXIS_M), 0.004, (axis * 0.95 + 0.05).extend(1.0));
    }
}

fn teleport(arc: &TeleportArc, clock_s: f64, shapes: &mut Shapes) {
    let color = if arc.landing.is_some() { palette::PLAYER * 1.6 } else { palette::ECHO * 0.8 };
    // Beads run along the arc toward where it lands.
    let along = (clock_s * 3.0).fract() as f32;
    for (index, &[from, to]) in arc.points.array_windows().enumerate() {
        let alpha = (0.25 + index as f32 * 0.25).min(1.0);
        let width_m = (0.012 + index as f32 * 0.003).min(0.05);
        shapes.line(from, to, width_m, color.extend(0.7 * alpha));
        shapes.dot(from.lerp(to, along), width_m, (color + 0.3).extend(alpha));
    }
    if let Some(feet) = arc.landing.map(|feet| feet + Vec3::Y * 0.03) {
        shapes.blot(feet, Vec3::Y, 0.6, color.extend(0.4));
        shapes.ring(feet, Vec3::Y, 0.38, 0.035, color.extend(1.0));
        shapes.ring(feet, Vec3::Y, 0.1, 0.1, (color + 0.3).extend(0.9));
    }
}
