//! Every spot of a grid, on every storey, where a character has room to stand.

use glam::{DVec3, UVec2, Vec2, Vec3};

use super::{CELL_M, SIDES};
use crate::collision::{Pill, Triangle};
use crate::level::{Layer, Level, PlatformId, Soup};
use crate::movement::Tuning;

/// An echo's, which never ducks.
const HEIGHT_M: f32 = 1.77;
/// Surfaces nearer than this to one another are one floor.
const SAME_FLOOR_M: f32 = 0.05;
/// Lets a step modelled at exactly the step height be one.
const STEP_TOLERANCE_M: f32 = 0.005;
/// A ledge is left for a floor this many cells out: clear of the wall beneath it, or of a bank that is slid down.
const DROP_CELLS: std::ops::RangeInclusive<u8> = 3..=12;
/// Runs of this many columns with no triangle are passed over with one query.
const RUN: u32 = 16;
pub(super) const NONE: u32 = u32::MAX;

pub(super) struct Cell {
    /// Its middle.
    pub point: Vec2,
    pub height_m: f32,
    /// The cell that can be walked to and back from on each side, or [`NONE`].
    pub beside: [u32; 4],
}

pub(super) struct Floor<'a> {
    /// Row by row, and in each column from the bottom up.
    pub cells: Vec<Cell>,
    /// The first cell of each column, and then their number.
    starts: Vec<u32>,
    size: UVec2,
    corner_m: Vec2,
    soup: &'a Soup,
    radius_m: f32,
    step_m: f32,
    min_up: f64,
}

impl<'a> Floor<'a> {
    pub fn survey(level: &'a Level, tuning: &Tuning, corner_m: Vec2, size: UVec2) -> Floor<'a> {
        let mut floor = Floor {
            cells: Vec::new(),
            starts: Vec::with_capacity(size.element_product() as usize + 1),
            size,
            corner_m,
            soup: &level.platform(0).soup,
            radius_m: tuning.radius_m + 0.01,
            step_m: tuning.step_height_m + STEP_TOLERANCE_M,
            min_up: f64::from(tuning.max_slope_deg).to_radians().cos() - 1.0e-4,
        };
        let (span_m, mut heights_m) = ([level.bounds().0.y - 1.0, level.bounds().1.y + 1.0], Vec::new());
        for (z, first_x) in (0..size.y).flat_map(|z| (0..size.x).step_by(RUN as usize).map(move |x| (z, x))) {
            let run = [UVec2::new(first_x, z), UVec2::new(first_x + RUN, z + 1)].map(|corner| corner.as_vec2());
            let is_empty =
                floor.visit([floor.in_world_m(run[0], span_m[0]), floor.in_world_m(run[1], span_m[1])], |_| false);
            for point in (first_x..size.x.min(first_x + RUN)).map(|x| UVec2::new(x, z).as_vec2() + 0.5) {
                floor.starts.push(floor.cells.len() as u32);
                if !is_empty {
                    floor.surfaces(point, span_m, &mut heights_m);
                    heights_m.retain(|&height_m| floor.is_clear(point, [height_m; 2]));
                    floor.cells.extend(heights_m.iter().map(|&height_m| Cell { point, height_m, beside: [NONE; 4] }));
                }
            }
        }
        floor.starts.push(floor.cells.len() as u32);
        for (index, side) in (0..floor.cells.len()).flat_map(|index| [(index, 0), (index, 1)]) {
            let cell = &floor.cells[index];
            let is_free = |other: &Cell| other.beside[side + 2] == NONE && floor.can_walk(cell, other, &mut heights_m);
            if let Some(other) = floor.find(cell.point + SIDES[side], is_free) {
                (floor.cells[index].beside[side], floor.cells[other].beside[side + 2]) = (other as u32, index as u32);
            }
        }
        floor
    }

    /// The cell that a character lands on by walking off one side of another. No fall hurts, however far.
    pub fn landing(&self, cell: &Cell, side: usize) -> Option<usize> {
        let out = |cells: u8| cell.point + SIDES[side] * f32::from(cells);
        let is_open = |cells: u8| self.is_clear(out(cells), [cell.height_m; 2]);
        if !is_open(1) {
            return None;
        }
        let (cells, below) = DROP_CELLS.into_iter().find_map(|cells| {
            let below = self.find(out(cells), |other| other.height_m < cell.height_m + self.step_m)?;
            self.is_clear(out(cells), [self.cells[below].height_m, cell.height_m]).then_some((cells, below))
        })?;
        (cell.height_m - self.cells[below].height_m > self.step_m && (2..cells).all(is_open)).then_some(below)
    }

    /// The highest cell of a column that passes a test.
    fn find(&self, point: Vec2, mut test: impl FnMut(&Cell) -> bool) -> Option<usize> {
        let is_inside = point.cmpgt(Vec2::ZERO).all() && point.cmplt(self.size.as_vec2()).all();
        let column = is_inside.then(|| point.y as usize * self.size.x as usize + point.x as usize)?;
        (self.starts[column] as usize..self.starts[column + 1] as usize).rfind(|&index| test(&self.cells[index]))
    }

    /// Narrow stairs can have two steps between neighbouring cells.
    fn can_walk(&self, from: &Cell, to: &Cell, heights_m: &mut Vec<f32>) -> bool {
        let (low_m, high_m) = (from.height_m.min(to.height_m), from.height_m.max(to.height_m));
        if high_m - low_m > self.step_m && high_m - low_m < 2.0 * self.step_m {
            self.surfaces(from.point.midpoint(to.point), [high_m - self.step_m, low_m + self.step_m], heights_m);
            return !heights_m.is_empty();
        }
        high_m - low_m <= self.step_m
    }

    /// The heights of the gentle surfaces over a point, between two heights, from the bottom up.
    fn surfaces(&self, point: Vec2, span_m: [f32; 2], heights_m: &mut Vec<f32>) {
        let ends_m = span_m.map(|height_m| self.in_world_m(point, height_m));
        heights_m.clear();
        self.visit(ends_m, |triangle| {
            let touch = triangle.ray(ends_m[0].as_dvec3(), DVec3::Y * f64::from(span_m[1] - span_m[0]));
            heights_m
                .extend(touch.filter(|_| triangle.normal.y.abs() >= self.min_up).map(|it| it.contact.point.y as f32));
            true
        });
        heights_m.sort_by(|a, b| b.total_cmp(a));
        heights_m.dedup_by(|lower, higher| *higher - *lower < SAME_FLOOR_M);
        heights_m.reverse();
    }

    /// Whether a character fits over a point with its feet anywhere between two heights, apart from what it steps over.
    fn is_clear(&self, point: Vec2, [low_m, high_m]: [f32; 2]) -> bool {
        let (low_m, high_m) = (low_m + self.step_m + self.radius_m, high_m + HEIGHT_M - self.radius_m);
        let [a, b] = [low_m, high_m.max(low_m)].map(|height_m| self.in_world_m(point, height_m));
        let pill = Pill { a: a.as_dvec3(), b: b.as_dvec3(), radius: self.radius_m.into() };
        self.visit([a - self.radius_m, b + self.radius_m], |triangle| triangle.overlap(&pill).is_none())
    }

    /// Tells whether `visit` was true of every triangle near a box.
    fn visit(&self, [low_m, high_m]: [Vec3; 2], mut visit: impl FnMut(&Triangle) -> bool) -> bool {
        let meets = |mins: Vec3, maxs: Vec3| (mins.cmple(high_m) & maxs.cmpge(low_m)).all();
        self.soup.visit(Layer::Characters.bit(), meets, |index, triangle| {
            visit(&Triangle::new(triangle.vertices().map(Vec3::as_dvec3), (PlatformId::GROUND, index)))
        })
    }

    fn in_world_m(&self, point: Vec2, height_m: f32) -> Vec3 {
        let Vec2 { x, y: z } = self.corner_m + point * CELL_M;
        Vec3::new(x, height_m, z)
    }
}
