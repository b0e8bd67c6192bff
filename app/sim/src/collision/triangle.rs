//! Exact distances and sweeps against one triangle, in double precision so that its size does not matter.

use glam::DVec3;

use crate::level::PlatformId;

/// A sweep has converged when it is this close. It approaches from outside, so the error is never a penetration.
const CONVERGED_M: f64 = 1.0e-6;
/// Only a sweep that grazes an edge needs more than three or four.
const MAX_ITERATIONS: usize = 32;
/// How much deeper a shape that starts overlapped may go, so that rounding cannot stop it from sliding.
const ROUNDING_M: f64 = 1.0e-9;

/// A two-sided triangle in the world.
#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub corners: [DVec3; 3],
    /// Out of the front.
    pub normal: DVec3,
    /// Breaks ties, so that no result depends on the order in which triangles are met.
    pub id: (PlatformId, u32),
}

/// Every point within `radius` of the segment from `a` to `b`.
#[derive(Clone, Copy)]
pub(crate) struct Pill {
    pub a: DVec3,
    pub b: DVec3,
    pub radius: f64,
}

/// The part of a triangle nearest to a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// On the triangle.
    pub point: DVec3,
    /// From the triangle toward the segment.
    pub normal: DVec3,
    /// If the segment passes through, minus the length that has to be pulled back out.
    pub distance: f64,
    /// Whether `normal` is the triangle's own, as it is not at an edge or a corner.
    pub on_face: bool,
    pub front: bool,
    pub id: (PlatformId, u32),
}

/// Where a sweep ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    /// The part of the motion that is free.
    pub fraction: f64,
    /// The part after which the slack is used up too. The earliest touch is the one with the least.
    pub blocked_at: f64,
    pub contact: Contact,
}

impl Touch {
    /// Replaces `best` if this comes first.
    #[inline]
    pub fn keep_first(self, best: &mut Option<Touch>) {
        if best.is_none_or(|best| (self.blocked_at, self.contact.id) < (best.blocked_at, best.contact.id)) {
            *best = Some(self);
        }
    }
}

impl Triangle {
    #[inline]
    pub fn new(corners: [DVec3; 3], id: (PlatformId, u32)) -> Triangle {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(DVec3::Y);
        Triangle { corners, normal, id }
    }

    /// The contact with a pill, if they overlap.
    #[inline]
    pub fn overlap(&self, pill: &Pill) -> Option<Contact> {
        if self.is_clear(pill, DVec3::ZERO, pill.radius) {
            return None;
        }
        Some(self.nearest(pill.a, pill.b)).filter(|contact| contact.distance < pill.radius)
    }

    /// Where a moving pill first touches, unless it would go no more than `slack` deep.
    ///
    /// The slack lets a pill that rests on one triangle slide on to the next without catching its edge. A pill that
    /// starts deeper may move in any way that takes it no deeper still.
    #[inline]
    pub fn sweep(&self, pill: &Pill, motion: DVec3, slack: f64) -> Option<Touch> {
        if self.is_clear(pill, motion, pill.radius - slack) {
            return None;
        }
        let mut contact = self.nearest(pill.a, pill.b);
        if contact.distance <= 0.0 {
            // A controller must be free to leave what it is impaled on; a plain query wants to hear of it.
            return (slack == 0.0).then_some(Touch { fraction: 0.0, blocked_at: 0.0, contact });
        }
        // The distance between convex shapes is a convex function of a translation, so Newton's method cannot
        // overshoot. It lands on a face in one step.
        let target = (pill.radius - slack).min(contact.distance - ROUNDING_M);
        let (mut time, mut iterations) = (0.0, 0);
        loop {
            let (gap, closing) = (contact.distance - target, -contact.normal.dot(motion));
            if closing <= 0.0 || closing * (1.0 - time) <= gap {
                return None;
            }
            if gap < CONVERGED_M || iterations == MAX_ITERATIONS {
                let fraction = (time - (pill.radius - contact.distance).max(0.0) / closing).max(0.0);
                return Some(Touch { fraction, blocked_at: time, contact });
            }
            time += gap / closing;
            iterations += 1;
            contact = self.nearest(pill.a + motion * time, pill.b + motion * time);
        }
    }

    /// Where a moving point passes through.
    #[inline]
    pub fn ray(&self, origin: DVec3, motion: DVec3) -> Option<Touch> {
        let height = self.height(origin);
        let fraction = -height / self.normal.dot(motion);
        let point = origin + motion * fraction;
        ((0.0..=1.0).contains(&fraction) && self.is_over(point)).then(|| {
            let normal = if self.normal.dot(motion) < 0.0 { self.normal } else { -self.normal };
            Touch { fraction, blocked_at: fraction, contact: self.contact(point, normal, 0.0) }
        })
    }

    fn nearest(&self, a: DVec3, b: DVec3) -> Contact {
        let (height_a, height_b) = (self.height(a), self.height(b));
        let (near, height) = if height_a.abs() <= height_b.abs() { (a, height_a) } else { (b, height_b) };
        let outward = if height_a + height_b >= 0.0 { self.normal } else { -self.normal };
        if height_a * height_b < 0.0 {
            let crossing = a.lerp(b, height_a / (height_a - height_b));
            if self.is_over(crossing) {
                return self.contact(crossing, outward, -height.abs());
            }
        } else if self.is_over(near) {
            return self.contact(near - self.normal * height, outward, height.abs());
        }
        // Otherwise the segment gets nearer all the way to the triangle's outline, so an edge is nearest.
        let [p, q, r] = self.corners;
        let (mut point, mut offset) = between_segments(p, q, a, b);
        for (from, to) in [(q, r), (r, p)] {
            let other = between_segments(from, to, a, b);
            if other.1.length_squared() < offset.length_squared() {
                (point, offset) = other;
            }
        }
        let distance = offset.length();
        self.contact(point, if distance > 1.0e-12 { offset / distance } else { outward }, distance)
    }

    #[inline]
    fn contact(&self, point: DVec3, normal: DVec3, distance: f64) -> Contact {
        let facing = normal.dot(self.normal);
        Contact { point, normal, distance, on_face: facing.abs() > 0.9999, front: facing >= 0.0, id: self.id }
    }

    #[inline]
    fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    /// Whether the pill's segment is sure to stay `reach` away throughout the motion. This is much cheaper than
    /// [`Triangle::nearest`], and rules out most neighbours of the triangle that a capsule stands on.
    #[inline]
    pub fn is_clear(&self, pill: &Pill, motion: DVec3, reach: f64) -> bool {
        let (a, b, rise) = (self.height(pill.a), self.height(pill.b), self.normal.dot(motion));
        let (a_after, b_after) = (a + rise, b + rise);
        if (a >= reach && b >= reach && a_after >= reach && b_after >= reach)
            || (a <= -reach && b <= -reach && a_after <= -reach && b_after <= -reach)
        {
            return true;
        }
        // Any direction in which the two lie far enough apart will do. The one from an edge that faces the pill is good.
        let (near, far) = if a.abs() <= b.abs() { (pill.a, pill.b) } else { (pill.b, pill.a) };
        let Some([from, to, opposite]) = self.edge_facing(near) else { return false };
        let (edge, apart) = (to - from, near - from);
        let way = apart - edge * (edge.dot(apart) / edge.length_squared()).clamp(0.0, 1.0);
        let triangle_end = way.dot(edge).max(way.dot(opposite - from)).max(0.0);
        let gap = way.dot(apart) + way.dot(far - near).min(0.0) + way.dot(motion).min(0.0) - triangle_end;
        gap > 0.0 && gap * gap > reach * reach * way.length_squared()
    }

    /// Whether a point projects inside.
    #[inline]
    fn is_over(&self, point: DVec3) -> bool {
        self.edge_facing(point).is_none()
    }

    /// The ends of an edge that a point projects outside of, and the third corner. The edge itself is inside, with room
    /// for rounding, so that no ray slips through a seam.
    #[inline]
    fn edge_facing(&self, point: DVec3) -> Option<[DVec3; 3]> {
        let [p, q, r] = self.corners;
        let inside = |from: DVec3, to: DVec3| (to - from).cross(point - from).dot(self.normal) >= -1.0e-12;
        match () {
            () if !inside(p, q) => Some([p, q, r]),
            () if !inside(q, r) => Some([q, r, p]),
            () if !inside(r, p) => Some([r, p, q]),
            () => None,
        }
    }
}

/// The point of the edge `p q` nearest to the segment `a b`, and the way from it to that segment.
#[inline]
fn between_segments(p: DVec3, q: DVec3, a: DVec3, b: DVec3) -> (DVec3, DVec3) {
    let (edge, spine, apart) = (q - p, b - a, a - p);
    let (ee, es, ss) = (edge.length_squared(), edge.dot(spine), spine.length_squared());
    let (ea, sa) = (edge.dot(apart), spine.dot(apart));
    let skew = ee * ss - es * es;
    let mut along_spine = if skew > 1.0e-14 * ee * ss { ((es * ea - ee * sa) / skew).clamp(0.0, 1.0) } else { 0.0 };
    let free = (ea + es * along_spine) / ee;
    let along_edge = free.clamp(0.0, 1.0);
    if along_edge != free && ss > 0.0 {
        along_spine = ((es * along_edge - sa) / ss).clamp(0.0, 1.0);
    }
    (p + edge * along_edge, apart + spine * along_spine - edge * along_edge)
}
