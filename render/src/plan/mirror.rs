//! Chooses the one mirror that reflects in a frame. Any other is drawn as polished metal.

use std::ops::Range;

use glam::{Vec3, Vec4};

use crate::camera::reflection;
use crate::cull::{Sphere, Volume};
use crate::model::{BatchKind, plane_through};
use crate::{Camera, DrawList};

/// A mirror clouds over between these distances, in its own radii, and beyond them costs nothing.
const CLOUDS_OVER: Range<f32> = 7.0..9.0;
/// A small mirror still works across a room.
const MIN_RADIUS_M: f32 = 1.5;

pub(crate) struct Mirror {
    pub item: usize,
    pub batch: usize,
    pub indices: Range<u32>,
    pub instance: u32,
    /// Its normal points to the viewer's side.
    pub plane: Vec4,
    pub reflected_eye: Vec3,
    pub volume: Volume,
    /// From 0, clear, to 1, where the reflection is hidden.
    pub clouding: f32,
}

impl Mirror {
    /// The mirror in view that looks largest.
    pub fn nearest(list: &DrawList, eyes: &[Camera; 2], seen: &Volume) -> Option<Mirror> {
        let [left, right] = eyes.map(|eye| eye.world_from_eye.position);
        let head = left.midpoint(right);
        let mut best: Option<Mirror> = None;
        let mut best_radii = CLOUDS_OVER.end;
        for (item, placed) in list.items.iter().enumerate().filter(|(_, item)| item.look.solid) {
            for (batch, kind) in placed.model.0.batches.iter().map(|batch| &batch.kind).enumerate() {
                let BatchKind::Mirror { indices, corners } = kind else { continue };
                let corners = corners.map(|corner| placed.world_from_model.transform_point3(corner));
                let bounds = Sphere::around_points(corners.into_iter());
                let normal = (corners[1] - corners[0]).cross(corners[3] - corners[0]).normalize_or_zero();
                let plane = plane_through(corners[0], normal * normal.dot(head - corners[0]).signum());
                let both_in_front = [left, right].iter().all(|eye| plane.dot(eye.extend(1.0)) > 0.01);
                let radii = bounds.center.distance(head) / bounds.radius_m.max(MIN_RADIUS_M);
                if both_in_front && radii < best_radii && seen.admits_polygon(&corners) {
                    best_radii = radii;
                    best = Some(Mirror {
                        item,
                        batch,
                        indices: indices.clone(),
                        instance: 0,
                        plane,
                        reflected_eye: reflection(plane).transform_point3(head),
                        volume: Volume::through_mirror(eyes, plane, corners),
                        clouding: ((radii - CLOUDS_OVER.start) / (CLOUDS_OVER.end - CLOUDS_OVER.start)).max(0.0),
                    });
                }
            }
        }
        best
    }
}
