//! What a capsule can stand on.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Capsule, Planes};
use crate::collision::Contact;
use crate::level::PlatformId;

/// A contact whose normal points up less than this is beside the capsule, not under it.
const MIN_PERCH_UP: f64 = 0.02;
/// How far behind a steep contact to look for a tread: past a sharp edge, a bevel and a sloping riser.
const TREAD_PROBES_M: [f64; 3] = [0.02, 0.1, 0.22];
/// Lets a step modelled at exactly the step height be one.
pub(super) const STEP_TOLERANCE_M: f64 = 0.005;
/// How far from level with an edge the surface behind it may be, for a falling capsule to catch it as a ledge.
const LEDGE_TOLERANCE_M: f64 = 0.03;

/// What holds a capsule up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ground {
    /// Of the plane to set off along.
    pub normal: DVec3,
    /// The height of the surface stood on, relative to the base. Steps are measured from here: the round bottom of
    /// the capsule hangs below an edge, and would otherwise climb a little more with each try.
    pub footing: f64,
    pub platform: PlatformId,
    /// False on an edge or in a crevice, where the normal says nothing of the ground's slope.
    pub on_face: bool,
}

impl Ground {
    /// The height gained by going along the ground's plane by a level motion.
    pub fn rise(&self, motion: DVec3) -> f64 {
        rise(self.normal, motion)
    }
}

pub(super) fn rise(normal: DVec3, motion: DVec3) -> f64 {
    -(normal.x * motion.x + normal.z * motion.z) / normal.y
}

impl Capsule<'_> {
    /// The ground that a capsule is touching, or all but.
    pub fn ground_at(&self, base: DVec3) -> Option<(DVec3, Ground)> {
        self.drop_to_ground(base, 0.02, None, DVec3::ZERO)
    }

    /// Lowers the capsule by up to `drop` on to ground, if there is any.
    ///
    /// `footing_y` is the height in the world that it last stood at, if it is walking, and `heading` its level motion.
    pub fn drop_to_ground(
        &self,
        base: DVec3,
        drop: f64,
        footing_y: Option<f64>,
        heading: DVec3,
    ) -> Option<(DVec3, Ground)> {
        let (mut at, mut motion, mut planes) = (base, DVec3::NEG_Y * drop, Planes::default());
        loop {
            let touch = self.cast(at, motion)?;
            at += motion * touch.fraction;
            // Slipping off a leaning wall may undo the last move, but must not be a shortcut down a bank.
            if (at - base).with_y(0.0).length() > heading.length() + 0.01 {
                return None;
            }
            if let Some(ground) = self.support(at, &touch.contact, footing_y, heading) {
                return Some((at, ground));
            }
            if !planes.add(touch.contact.normal) {
                return None;
            }
            if let Some(ground) = self.wedge(&planes, &touch.contact) {
                return Some((at, ground));
            }
            let downhill = planes.clip(DVec3::NEG_Y);
            if downhill.y > -1.0e-6 {
                return None;
            }
            motion = downhill * ((base.y - drop - at.y) / downhill.y);
        }
    }

    /// The ground that one contact gives: a gentle surface, or the steep-feeling edge of a step.
    pub(super) fn support(
        &self,
        base: DVec3,
        contact: &Contact,
        footing_y: Option<f64>,
        heading: DVec3,
    ) -> Option<Ground> {
        let Contact { point, normal, on_face, id: (platform, _), .. } = *contact;
        if normal.y >= self.min_up {
            return Some(Ground { normal, footing: point.y - base.y, platform, on_face });
        }
        if normal.y < MIN_PERCH_UP || self.min_up > 1.0 {
            return None;
        }
        let inward = -normal.with_y(0.0).normalize_or_zero();
        let leaving = heading.dot(inward) < 0.0;
        let tread_y = match footing_y {
            // Going over a cliff, it is better to fall at once than to roll down round the edge.
            Some(_) if leaving && self.nearby.ray(base, DVec3::NEG_Y * (self.radius + self.step + 0.1)).is_none() => {
                None
            }
            Some(footing_y) => {
                let top = footing_y + self.step + STEP_TOLERANCE_M;
                let tread = |&depth: &f64| self.tread(base, point + inward * depth, top, point.y - self.step - 0.01);
                TREAD_PROBES_M.iter().filter(|_| point.y <= top).find_map(tread)
            }
            None if leaving || on_face => None,
            None => {
                let (top, bottom) = (point.y + LEDGE_TOLERANCE_M, point.y - LEDGE_TOLERANCE_M);
                self.tread(base, point + inward * TREAD_PROBES_M[0], top, bottom)
            }
        }?;
        Some(Ground { normal: DVec3::Y, footing: tread_y.min(point.y) - base.y, platform, on_face: false })
    }

    /// Steep surfaces that together stop a fall are ground, or nobody could jump out of a crevice.
    pub(super) fn wedge(&self, planes: &Planes, last: &Contact) -> Option<Ground> {
        if planes.0.len() < 2 || self.min_up > 1.0 {
            return None;
        }
        let normal = (DVec3::Y + planes.clip(DVec3::NEG_Y)).normalize_or_zero();
        let pinched = planes.0.iter().all(|plane| plane.y < self.min_up);
        (pinched && normal.y >= self.min_up).then_some(Ground {
            normal,
            footing: -self.radius,
            platform: last.id.0,
            on_face: false,
        })
    }

    /// The height of gentle ground at a spot, between two heights, if nothing stands between it and the capsule.
    fn tread(&self, base: DVec3, spot: DVec3, top: f64, bottom: f64) -> Option<f64> {
        let above = spot.with_y(top);
        let floor = self.nearby.ray(above, DVec3::Y * (bottom - top))?.contact;
        let axis = base.with_y(top);
        (floor.normal.y >= self.min_up && self.nearby.ray(axis, above - axis).is_none()).then_some(floor.point.y)
    }
}
