//! The shapes that push spring joints. Most tests miss, so four are made at once.

use std::collections::HashMap;
use std::ops::Range;

use echoform_assets::ColliderShape;
use glam::{Affine3A, Vec3A, Vec4};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Kind {
    #[default]
    Outside,
    Inside,
    Plane,
}

/// A capsule from `start` along `along`, or a plane through `start` whose normal is `along`.
#[derive(Clone, Copy, Debug, Default)]
struct Shape {
    kind: Kind,
    start: Vec3A,
    along: Vec3A,
    /// One over the square of `along`'s length; zero for a sphere.
    per_length_squared: f32,
    radius_m: f32,
}

#[derive(Clone, Debug)]
pub struct Colliders {
    /// Each in the space of its slot.
    shapes: Vec<(usize, Shape)>,
    /// Up to four indices into `shapes`, and how many there are. The spare places repeat the last.
    fours: Vec<([usize; 4], usize)>,
    /// The `fours` of each list of colliders, which most springs share.
    lists: HashMap<Vec<usize>, Range<usize>>,
}

/// Four shapes, and the same with one in each lane.
#[derive(Clone, Copy, Debug, Default)]
struct Four {
    start: [Vec4; 3],
    along: [Vec4; 3],
    per_length_squared: Vec4,
    /// Infinite for a shape that may push a joint from any distance.
    reach_m: Vec4,
    members: [usize; 4],
    count: usize,
}

/// The colliders in the world.
#[derive(Clone, Debug)]
pub struct Placed {
    shapes: Vec<Shape>,
    fours: Vec<Four>,
}

impl Colliders {
    pub fn new(shapes: impl Iterator<Item = (usize, ColliderShape)>, unit_m: f32) -> Colliders {
        let shape = |shape| match shape {
            ColliderShape::Capsule { ends: [start, end], radius, keeps_inside } => Shape {
                kind: if keeps_inside { Kind::Inside } else { Kind::Outside },
                start: start.into(),
                along: (end - start).into(),
                radius_m: radius * unit_m,
                ..Shape::default()
            },
            ColliderShape::Plane { point, normal } => {
                Shape { kind: Kind::Plane, start: point.into(), along: normal.into(), ..Shape::default() }
            }
            _ => Shape::default(),
        };
        Colliders {
            shapes: shapes.map(|(slot, it)| (slot, shape(it))).collect(),
            fours: Vec::new(),
            lists: HashMap::new(),
        }
    }

    /// What [`Placed::push_out`] takes for these colliders.
    pub fn list(&mut self, members: &[usize]) -> Range<usize> {
        if let Some(known) = self.lists.get(members) {
            return known.clone();
        }
        let start = self.fours.len();
        let padded = |some: &[usize]| (std::array::from_fn(|lane| some[lane.min(some.len() - 1)]), some.len());
        self.fours.extend(members.chunks(4).map(padded));
        self.lists.entry(members.to_vec()).or_insert(start..self.fours.len()).clone()
    }

    pub fn count(&self, list: Range<usize>) -> usize {
        self.fours[list].iter().map(|(_, count)| count).sum()
    }

    pub fn unplaced(&self) -> Placed {
        Placed { shapes: vec![Shape::default(); self.shapes.len()], fours: vec![Four::default(); self.fours.len()] }
    }

    pub fn place(&self, world_from_slots: &[Affine3A], scale: f32, placed: &mut Placed) {
        for (placed, &(slot, shape)) in placed.shapes.iter_mut().zip(&self.shapes) {
            let along = world_from_slots[slot].transform_vector3a(shape.along);
            *placed = Shape {
                start: world_from_slots[slot].transform_point3a(shape.start),
                along,
                per_length_squared: if along.length_squared() > 1e-12 { along.length_squared().recip() } else { 0.0 },
                radius_m: shape.radius_m * scale,
                ..shape
            };
        }
        for (four, &(members, count)) in placed.fours.iter_mut().zip(&self.fours) {
            let shapes = members.map(|member| &placed.shapes[member]);
            *four = Four {
                start: [0, 1, 2].map(|axis| Vec4::from(shapes.map(|shape| shape.start[axis]))),
                along: [0, 1, 2].map(|axis| Vec4::from(shapes.map(|shape| shape.along[axis]))),
                per_length_squared: shapes.map(|shape| shape.per_length_squared).into(),
                reach_m: shapes.map(|it| if it.kind == Kind::Outside { it.radius_m } else { f32::INFINITY }).into(),
                members,
                count,
            };
        }
    }
}

impl Placed {
    /// Pushes a ball out of each collider of a list in turn. `on_string` brings it back to its length each time.
    #[inline(always)]
    pub fn push_out(
        &self,
        list: Range<usize>,
        mut ball_m: Vec3A,
        radius_m: f32,
        on_string: impl Fn(Vec3A) -> Vec3A,
    ) -> Vec3A {
        for four in &self.fours[list] {
            if four.may_touch(ball_m, radius_m) {
                for &member in &four.members[..four.count] {
                    if let Some(push_m) = self.shapes[member].push(ball_m, radius_m) {
                        ball_m = on_string(ball_m + push_m);
                    }
                }
            }
        }
        ball_m
    }
}

impl Four {
    #[inline(always)]
    fn may_touch(&self, ball_m: Vec3A, radius_m: f32) -> bool {
        let ([start_x, start_y, start_z], [along_x, along_y, along_z]) = (self.start, self.along);
        let (x, y, z) = (ball_m.x - start_x, ball_m.y - start_y, ball_m.z - start_z);
        let share = ((x * along_x + y * along_y + z * along_z) * self.per_length_squared).clamp(Vec4::ZERO, Vec4::ONE);
        let (x, y, z) = (x - along_x * share, y - along_y * share, z - along_z * share);
        let reach_m = self.reach_m + radius_m;
        (x * x + y * y + z * z).cmplt(reach_m * reach_m).any()
    }
}

impl Shape {
    /// How far a ball must move to be clear.
    #[inline(always)]
    fn push(&self, ball_m: Vec3A, radius_m: f32) -> Option<Vec3A> {
        let from_start_m = ball_m - self.start;
        let away_m =
            from_start_m - self.along * (from_start_m.dot(self.along) * self.per_length_squared).clamp(0.0, 1.0);
        let to_distance = |distance_m: f32| away_m.normalize_or_zero() * distance_m - away_m;
        match self.kind {
            Kind::Outside => {
                let least_m = self.radius_m + radius_m;
                (away_m.length_squared() < least_m * least_m).then(|| to_distance(least_m))
            }
            Kind::Inside => (away_m.length() > self.radius_m - radius_m).then(|| to_distance(self.radius_m - radius_m)),
            Kind::Plane => {
                let normal = self.along.normalize_or_zero();
                let depth_m = radius_m - from_start_m.dot(normal);
                (depth_m > 0.0).then(|| normal * depth_m)
            }
        }
    }
}
