//! The triangles around a character, fetched from the tree once for all the sweeps of its step.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3A};

use super::triangle::Triangle;
use super::{Collision, Contact, Layer, Pill, Touch, local_box, pill_bounds};
use crate::level::PlatformId;

/// With more than this around, each query does better to prune the tree for itself.
const CAPACITY: usize = 96;

struct Entry {
    low: Vec3A,
    high: Vec3A,
    triangle: Triangle,
}

/// A cache of [`Layer::Characters`]. A query that leaves the cached box goes to the level, with the same result.
pub(crate) struct Nearby<'a> {
    pub collision: Collision<'a>,
    bounds: Option<[DVec3; 2]>,
    entries: ArrayVec<Entry, CAPACITY>,
}

impl<'a> Nearby<'a> {
    /// An empty cache. It is filled in place because it is too large to move cheaply.
    #[inline]
    pub fn new(collision: Collision<'a>) -> Nearby<'a> {
        Nearby { collision, bounds: None, entries: ArrayVec::new() }
    }

    pub fn fetch(&mut self, bounds: [DVec3; 2]) {
        self.entries.clear();
        let complete = self.collision.visit_box(bounds, Layer::Characters, |&triangle| {
            let [a, b, c] = triangle.corners.map(|corner| corner.as_vec3a());
            self.entries.try_push(Entry { low: a.min(b).min(c), high: a.max(b).max(c), triangle }).is_ok()
        });
        self.bounds = complete.then_some(bounds);
    }

    /// As [`Triangle::sweep`], for the first of all the triangles but one platform's.
    pub fn sweep(&self, pill: &Pill, motion: DVec3, slack: f64, ignored: Option<PlatformId>) -> Option<Touch> {
        self.first(pill, motion, |triangle| {
            if Some(triangle.id.0) == ignored { None } else { triangle.sweep(pill, motion, slack) }
        })
    }

    pub fn ray(&self, origin: DVec3, motion: DVec3) -> Option<Touch> {
        self.first(&Pill { a: origin, b: origin, radius: 0.0 }, motion, |triangle| triangle.ray(origin, motion))
    }

    /// Visits the contact with each triangle that a pill overlaps.
    pub fn overlaps(&self, pill: &Pill, mut visit: impl FnMut(Contact)) {
        let bounds = pill_bounds(pill);
        match self.within(bounds) {
            Some(triangles) => triangles.filter_map(|triangle| triangle.overlap(pill)).for_each(visit),
            None => {
                self.collision.visit_box(bounds, Layer::Characters, |triangle| {
                    triangle.overlap(pill).map(&mut visit);
                    true
                });
            }
        }
    }

    #[inline]
    fn first(&self, pill: &Pill, motion: DVec3, test: impl Fn(&Triangle) -> Option<Touch>) -> Option<Touch> {
        let [low, high] = pill_bounds(pill);
        let Some(triangles) = self.within([low + motion.min(DVec3::ZERO), high + motion.max(DVec3::ZERO)]) else {
            return self.collision.first(pill, motion, Layer::Characters, test);
        };
        let mut best = None;
        triangles.filter_map(test).for_each(|touch| touch.keep_first(&mut best));
        best
    }

    /// The triangles near a box, if the cache covers it.
    #[inline]
    fn within(&self, query: [DVec3; 2]) -> Option<impl Iterator<Item = &Triangle>> {
        let [low, high] = self.bounds?;
        (query[0].cmpge(low).all() && query[1].cmple(high).all()).then(|| {
            let (centre, half) = local_box(query, None);
            let (low, high) = (centre - half, centre + half);
            let near = move |entry: &&Entry| (entry.low.cmple(high) & entry.high.cmpge(low)).all();
            self.entries.iter().filter(near).map(|entry| &entry.triangle)
        })
    }
}
