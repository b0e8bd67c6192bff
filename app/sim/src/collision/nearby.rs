//! The triangles around a character, fetched from the tree once for all the sweeps of its step.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3A};

use super::triangle::Triangle;
use super::{Collision, Contact, Pill, Touch, local_box, pill_bounds};
use crate::level::{Layer, PlatformId};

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
        // What is underfoot goes first, since its touch lets a drop to the ground pass over most of the others.
        let middle = (bounds[0] + bounds[1]).as_vec3a();
        let off_m2 = |entry: &Entry| (entry.low + entry.high - middle).with_y(0.0).length_squared().to_bits();
        if let Some(nearest) = (0..self.entries.len()).min_by_key(|&index| off_m2(&self.entries[index])) {
            self.entries.swap(0, nearest);
        }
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
        let mut test = |triangle: &Triangle| {
            triangle.overlap(pill).map(&mut visit);
            true
        };
        if self.covers(pill, DVec3::ZERO) {
            let reach = Reach::new(pill, DVec3::ZERO);
            self.entries.iter().filter(|entry| reach.meets(entry)).all(|entry| test(&entry.triangle));
        } else {
            self.collision.visit_box(pill_bounds(pill), Layer::Characters, test);
        }
    }

    #[inline]
    fn first(&self, pill: &Pill, motion: DVec3, test: impl Fn(&Triangle) -> Option<Touch>) -> Option<Touch> {
        if !self.covers(pill, motion) {
            return self.collision.first(pill, motion, Layer::Characters, test);
        }
        // Each touch shortens the motion that the triangles after it have to be within reach of.
        let (mut best, mut needed, mut reach) = (None, motion, Reach::new(pill, motion));
        for entry in &self.entries {
            let is_near = || reach.meets(entry);
            let is_in_time = || best.is_none() || !entry.triangle.is_clear(pill, needed, pill.radius + 1.0e-5);
            if is_near()
                && is_in_time()
                && let Some(touch) = test(&entry.triangle)
            {
                touch.keep_first(&mut best);
                needed = motion * best.map_or(1.0, |best: Touch| best.blocked_at);
                reach = Reach::new(pill, needed);
            }
        }
        best
    }

    #[inline]
    fn covers(&self, pill: &Pill, motion: DVec3) -> bool {
        let [from, to] = swept(pill_bounds(pill), motion);
        self.bounds.is_some_and(|[low, high]| from.cmpge(low).all() && to.cmple(high).all())
    }
}

/// A box with rounded edges that holds a moving pill. It hugs a capsule's foot, where a plain box takes in the floor.
struct Reach {
    low: Vec3A,
    high: Vec3A,
    radius: f32,
}

impl Reach {
    #[inline]
    fn new(pill: &Pill, motion: DVec3) -> Reach {
        let (centre, half) = local_box(swept([pill.a.min(pill.b), pill.a.max(pill.b)], motion), None);
        Reach { low: centre - half, high: centre + half, radius: pill.radius as f32 }
    }

    #[inline]
    fn meets(&self, entry: &Entry) -> bool {
        (entry.low - self.high).max(self.low - entry.high).max(Vec3A::ZERO).length_squared()
            <= self.radius * self.radius
    }
}

#[inline]
fn swept([low, high]: [DVec3; 2], motion: DVec3) -> [DVec3; 2] {
    [low + motion.min(DVec3::ZERO), high + motion.max(DVec3::ZERO)]
}
