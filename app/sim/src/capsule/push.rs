//! Getting a capsule out of things.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{Capsule, Planes, SKIN_M, SLACK_M};
use crate::collision::Contact;

const MAX_PUSHES: usize = 8;
/// A steep surface this near counts as being slid on.
const STEEP_RANGE_M: f64 = 0.02;
/// The spacing of the spots tried around a capsule that cannot be pushed free, and how many rings of them there are.
const SEARCH_STEP_M: f64 = 0.15;
const SEARCH_RINGS: u32 = 14;

/// A capsule after it has been pushed out of what it was in.
pub(crate) struct Pushed {
    pub base: DVec3,
    /// The deepest thing that it was in.
    pub pusher: Option<Contact>,
    /// The deepest thing that it is still in, for want of room.
    pub squeeze: Option<Contact>,
}

impl Capsule<'_> {
    /// Pushes the capsule clear. Each push is swept, so one thing never pushes it through another.
    pub fn push_out(&self, base: DVec3) -> Pushed {
        // A prop may lift the capsule, but one that falls on it or rolls into it gives way, and never moves the view.
        let pushes = |contact: &Contact| contact.id.0.prop().is_none() || contact.normal.y >= self.min_up;
        let pusher = self.deepest(base, pushes);
        let mut pushed = Pushed { base, pusher, squeeze: pusher };
        for _ in 0..MAX_PUSHES {
            let Some(contact) = pushed.squeeze else { break };
            let depth = self.depth(&contact);
            // Ground pushes straight up, so that it moves nobody downhill.
            let wanted = if contact.normal.y >= self.min_up { DVec3::Y } else { contact.normal };
            let mut planes = Planes::default();
            let before = pushed.base;
            loop {
                // Along a wall that is in the way it takes a longer push to gain the same clearance.
                let way = planes.clip(if planes.0.is_empty() { wanted } else { contact.normal });
                let gain = way.dot(contact.normal);
                if gain < 1.0e-4 {
                    break;
                }
                let left = (depth - (pushed.base - before).dot(contact.normal)).max(0.0);
                let motion = (way * (left / gain)).clamp_length_max(depth.max(self.radius));
                let touch = self.cast(pushed.base, motion);
                pushed.base += motion * touch.map_or(1.0, |touch| touch.fraction);
                if !touch.is_some_and(|touch| planes.add(touch.contact.normal)) {
                    break;
                }
            }
            if pushed.base == before {
                break;
            }
            pushed.squeeze = self.deepest(pushed.base, pushes);
        }
        pushed
    }

    /// How far a contact is inside the capsule's skin.
    pub fn depth(&self, contact: &Contact) -> f64 {
        self.radius - contact.distance
    }

    /// Whether the capsule itself, skin aside, overlaps nothing.
    pub fn fits(&self, base: DVec3) -> bool {
        self.deepest(base, |_| true).is_none_or(|contact| self.depth(&contact) <= SKIN_M)
    }

    /// The nearest place with room, for a capsule that was put somewhere with none. It may be beyond a wall.
    pub fn find_room(&self, base: DVec3) -> Option<DVec3> {
        let around = |height: f64| (0..8).map(move |i| DVec3::new(0.0, height, 1.0).rotate_y(f64::from(i) * TAU / 8.0));
        let ways = || [DVec3::Y].into_iter().chain(around(0.05)).chain(around(1.0)).map(DVec3::normalize);
        let mut spots =
            (1..=SEARCH_RINGS).flat_map(|ring| ways().map(move |way| way * (f64::from(ring) * SEARCH_STEP_M)));
        spots.find(|&offset| self.fits(base + offset)).map(|offset| base + offset)
    }

    /// The level normals of the too-steep slopes that the capsule is on.
    pub fn steep_slopes(&self, base: DVec3) -> Planes {
        let mut slopes = Planes::default();
        let wider = Capsule { radius: self.radius + STEEP_RANGE_M, ..*self };
        self.nearby.overlaps(&wider.pill(base), |contact| {
            if contact.on_face && (0.01..self.min_up).contains(&contact.normal.y) {
                slopes.add(contact.normal.with_y(0.0).normalize_or(DVec3::X));
            }
        });
        slopes
    }

    fn deepest(&self, base: DVec3, counts: impl Fn(&Contact) -> bool) -> Option<Contact> {
        let mut deepest: Option<Contact> = None;
        let inner = Capsule { radius: self.radius - 2.0 * SLACK_M, ..*self };
        self.nearby.overlaps(&inner.pill(base), |contact| {
            if counts(&contact) && deepest.is_none_or(|old| (contact.distance, contact.id) < (old.distance, old.id)) {
                deepest = Some(contact);
            }
        });
        deepest
    }
}
