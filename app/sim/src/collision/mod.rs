//! Rays, sweeps and overlaps against a level at one tick. Nothing here allocates.

mod frame;
mod loose;
mod nearby;
#[cfg(test)]
mod tests;
mod triangle;

use std::cell::Cell;

use echoform_assets::Rigid;
use glam::{DVec3, Mat3A, Vec3, Vec3A};

use crate::level::{Layer, Level, PlatformId, Soup, TICK_S};
pub(crate) use frame::Frame;
pub(crate) use loose::{Loose, Placed};
pub(crate) use nearby::Nearby;
pub(crate) use triangle::{Contact, Pill, Touch, Triangle};

/// A sweep needs some thickness to have a normal where it touches.
const MIN_RADIUS_M: f64 = 1.0e-4;
/// A platform that goes further than this in a tick has been cut to a new place, as at the end of a loop.
const MAX_PLATFORM_STEP_M: f64 = 0.5;
/// The same for a turn.
const MAX_PLATFORM_TURN_RAD: f64 = 0.3;

/// A sphere or a capsule, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    ends: [Vec3; 2],
    radius_m: f32,
}

impl Shape {
    /// Every point within a radius of a centre.
    pub fn sphere(centre: Vec3, radius_m: f32) -> Shape {
        Shape { ends: [centre; 2], radius_m }
    }

    /// Every point within a radius of a segment. The radius may be zero.
    pub fn capsule(a: Vec3, b: Vec3, radius_m: f32) -> Shape {
        Shape { ends: [a, b], radius_m }
    }

    fn pill(self) -> Pill {
        let [a, b] = self.ends.map(Vec3::as_dvec3);
        Pill { a, b, radius: f64::from(self.radius_m).max(MIN_RADIUS_M) }
    }
}

/// The first thing that a ray or a sweep meets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How much of the motion comes before it, from 0 to 1.
    pub fraction: f32,
    /// On the level's surface, in the world.
    pub point: Vec3,
    /// Out of the surface, on the side that was hit.
    pub normal: Vec3,
    /// Whether that side is the triangle's front.
    pub front: bool,
    /// What the surface belongs to.
    pub platform: PlatformId,
}

/// The deepest place at which a shape is inside the level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// How far the shape has to move along `normal` to be clear of this place.
    pub depth_m: f32,
    /// On the level's surface, in the world.
    pub point: Vec3,
    /// The way out.
    pub normal: Vec3,
    /// What the surface belongs to.
    pub platform: PlatformId,
}

/// A level with its platforms where they are at one tick. [`Level::at`] makes one without the loose props, and
/// [`Game::collision`](crate::Game::collision) one with them.
#[derive(Clone, Copy)]
pub struct Collision<'a> {
    level: &'a Level,
    tick: u64,
    loose: Option<&'a Loose>,
}

impl Level {
    /// The collision world as it stands at a tick. This costs nothing: platforms are posed when a query nears them.
    pub fn at(&self, tick: u64) -> Collision<'_> {
        Collision { level: self, tick, loose: None }
    }
}

impl<'a> Collision<'a> {
    /// The same with the props too.
    pub(crate) fn among(self, loose: &'a Loose) -> Collision<'a> {
        Collision { loose: (!self.level.props().is_empty()).then_some(loose), ..self }
    }

    /// The same without them.
    pub(crate) fn fixed(self) -> Collision<'a> {
        Collision { loose: None, ..self }
    }

    pub(crate) fn loose(&self) -> Option<&'a Loose> {
        self.loose
    }

    /// False for a prop that a system has despawned.
    pub(crate) fn has(&self, platform: PlatformId) -> bool {
        platform.prop().is_none() || self.placed(platform).is_some()
    }

    fn placed(&self, platform: PlatformId) -> Option<&'a Placed> {
        self.loose?.get(platform.prop()?)
    }

    /// The level that this is a moment of.
    pub fn level(&self) -> &'a Level {
        self.level
    }

    /// Which moment it is.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Where a platform is.
    pub fn world_from_platform(&self, platform: PlatformId) -> Rigid {
        self.placed(platform)
            .map_or_else(|| self.level.world_from_platform(platform, self.tick), |it| it.world_from_prop)
    }

    /// How fast the part of a platform at a point in the world moved over the last tick, in metres a second.
    pub fn platform_velocity(&self, platform: PlatformId, point: Vec3) -> Vec3 {
        self.point_velocity(platform, point.as_dvec3()).as_vec3()
    }

    /// The first surface on the way from `origin` to `origin + motion`.
    pub fn ray(&self, origin: Vec3, motion: Vec3, layer: Layer) -> Option<Hit> {
        self.cast_ray(origin.as_dvec3(), motion.as_dvec3(), layer).map(hit)
    }

    /// The first surface that a shape touches as it moves without turning.
    ///
    /// A surface that the shape already overlaps is hit at once if the motion goes deeper, or if it cuts the shape's
    /// segment; otherwise the shape is free to leave it.
    pub fn sweep(&self, shape: Shape, motion: Vec3, layer: Layer) -> Option<Hit> {
        let (pill, motion) = (shape.pill(), motion.as_dvec3());
        self.first(&pill, motion, layer, |triangle| triangle.sweep(&pill, motion, 0.0)).map(hit)
    }

    /// The deepest overlap of a shape with the level's surfaces, which are thin: a solid is hollow inside.
    pub fn overlap(&self, shape: Shape, layer: Layer) -> Option<Overlap> {
        let pill = shape.pill();
        let mut deepest: Option<Contact> = None;
        self.visit_box(pill_bounds(&pill), layer, |triangle| {
            let deeper = |new: &Contact| deepest.is_none_or(|old| (new.distance, new.id) < (old.distance, old.id));
            deepest = triangle.overlap(&pill).filter(deeper).or(deepest);
            true
        });
        deepest.map(|contact| Overlap {
            depth_m: (pill.radius - contact.distance) as f32,
            point: contact.point.as_vec3(),
            normal: contact.normal.as_vec3(),
            platform: contact.id.0,
        })
    }

    /// Whether a shape overlaps nothing, which is quick to deny however much it overlaps.
    pub(crate) fn is_clear(&self, shape: Shape, layer: Layer) -> bool {
        let pill = shape.pill();
        self.visit_box(pill_bounds(&pill), layer, |triangle| triangle.overlap(&pill).is_none())
    }

    pub(crate) fn frame(&self, platform: PlatformId) -> Frame {
        Frame::from(self.world_from_platform(platform))
    }

    /// A platform's frame at the tick before this one.
    pub(crate) fn earlier_frame(&self, platform: PlatformId) -> Frame {
        Frame::from(self.level.world_from_platform(platform, self.tick.saturating_sub(1)))
    }

    pub(crate) fn point_velocity(&self, platform: PlatformId, point: DVec3) -> DVec3 {
        if platform == PlatformId::GROUND {
            return DVec3::ZERO;
        }
        if let Some(prop) = self.placed(platform) {
            return prop.velocity_at(point.as_vec3()).as_dvec3();
        }
        let now = self.frame(platform);
        platform_travel(&self.earlier_frame(platform), &now, now.to_local(point)).unwrap_or_default() / TICK_S
    }

    pub(crate) fn cast_ray(&self, origin: DVec3, motion: DVec3, layer: Layer) -> Option<Touch> {
        self.first(&Pill { a: origin, b: origin, radius: 0.0 }, motion, layer, |triangle| triangle.ray(origin, motion))
    }

    /// The earliest result of `test` among the triangles near a moving pill's path.
    fn first(
        &self,
        pill: &Pill,
        motion: DVec3,
        layer: Layer,
        test: impl Fn(&Triangle) -> Option<Touch>,
    ) -> Option<Touch> {
        if !(pill.a + pill.b + motion + pill.radius).is_finite() {
            return None;
        }
        let (mut best, reach) = (None, Cell::new(1.0));
        let start = pill_bounds(pill);
        let path = |world_from_space: Option<&Frame>| {
            let (centre, half) = local_box(start, world_from_space);
            let motion = world_from_space.map_or(motion, |frame| frame.rotation.conjugate() * motion).as_vec3a();
            // Standing in a tiny motion for none keeps infinities, and so NaN, out of the slab test.
            let per_metre =
                Vec3A::select(motion.abs().cmplt(Vec3A::splat(1.0e-12)), Vec3A::splat(1.0e12), motion.recip());
            let reach = &reach;
            move |mins: Vec3, maxs: Vec3| {
                let enter = (Vec3A::from(mins) - half - centre) * per_metre;
                let leave = (Vec3A::from(maxs) + half - centre) * per_metre;
                let (first, last) = (enter.min(leave).max_element(), enter.max(leave).min_element());
                first <= last && last >= 0.0 && first <= reach.get()
            }
        };
        self.visit(layer, path, |triangle| {
            if let Some(touch) = test(triangle) {
                touch.keep_first(&mut best);
                reach.set(reach.get().min(touch.blocked_at as f32 + 1.0e-5));
            }
            true
        });
        best
    }

    /// Visits the triangles near a box, until `visit` gives false. Tells whether it saw them all.
    pub(crate) fn visit_box(&self, bounds: [DVec3; 2], layer: Layer, visit: impl FnMut(&Triangle) -> bool) -> bool {
        let overlaps = |world_from_space: Option<&Frame>| {
            let (centre, half) = local_box(bounds, world_from_space);
            let (low, high) = (centre - half, centre + half);
            move |mins: Vec3, maxs: Vec3| (Vec3A::from(mins).cmple(high) & Vec3A::from(maxs).cmpge(low)).all()
        };
        self.visit(layer, overlaps, visit)
    }

    /// `test_in` makes the query's test of a box in a platform's space, or with no frame, in the world.
    #[inline]
    fn visit<T: Fn(Vec3, Vec3) -> bool>(
        &self,
        layer: Layer,
        test_in: impl Fn(Option<&Frame>) -> T,
        mut visit: impl FnMut(&Triangle) -> bool,
    ) -> bool {
        let in_world = test_in(None);
        let ground = self.level.platform(0).soup.visit(layer.bit(), &in_world, |index, triangle| {
            visit(&Triangle::new(triangle.vertices().map(Vec3::as_dvec3), (PlatformId::GROUND, index)))
        });
        let mut visit_moved = |id: PlatformId, soup: &Soup| {
            let frame = self.frame(id);
            soup.visit(layer.bit(), test_in(Some(&frame)), |index, triangle| {
                let corners = triangle.vertices().map(|corner| frame.to_world(corner.as_dvec3()));
                visit(&Triangle::new(corners, (id, index)))
            })
        };
        let mut movers = self.level.envelopes.leaves(|node| in_world(node.mins(), node.maxs()));
        ground
            && movers.all(|leaf| visit_moved(PlatformId(leaf), &self.level.platform(leaf).soup))
            && self.loose.is_none_or(|loose| {
                let mut props = loose.passing(&in_world).filter(|(_, prop)| prop.layers & layer.bit() != 0);
                props.all(|(index, _)| visit_moved(PlatformId::of_prop(index), &self.level.props()[index].soup))
            })
    }
}

/// How far a point fixed to a platform goes between two ticks, unless the platform was cut to a new place.
pub(crate) fn platform_travel(before: &Frame, after: &Frame, local: DVec3) -> Option<DVec3> {
    let travel = after.to_world(local) - before.to_world(local);
    let steady = before.rotation.dot(after.rotation).abs() > (MAX_PLATFORM_TURN_RAD / 2.0).cos();
    (steady && travel.length() < MAX_PLATFORM_STEP_M).then_some(travel)
}

#[inline]
fn pill_bounds(pill: &Pill) -> [DVec3; 2] {
    [pill.a.min(pill.b) - pill.radius, pill.a.max(pill.b) + pill.radius]
}

/// The centre and half size of a box in a platform's space that holds a box in the world, whatever the rounding.
#[inline]
fn local_box([low, high]: [DVec3; 2], world_from_space: Option<&Frame>) -> (Vec3A, Vec3A) {
    let (centre, half) = ((low + high) / 2.0, ((high - low) / 2.0).as_vec3a());
    let (centre, half) = match world_from_space {
        Some(frame) => (frame.to_local(centre), Mat3A::from_quat(frame.rotation.conjugate().as_quat()).abs() * half),
        None => (centre, half),
    };
    let centre = centre.as_vec3a();
    (centre, half + (centre.abs() + half) * 1.0e-6 + 1.0e-4)
}

fn hit(Touch { fraction, contact, .. }: Touch) -> Hit {
    let (point, normal) = (contact.point.as_vec3(), contact.normal.as_vec3());
    Hit { fraction: fraction as f32, point, normal, front: contact.front, platform: contact.id.0 }
}
