//! One search outward from the player, which every enemy shares and which goes only as far as they need.
//!
//! Its answers depend on the mesh and the two positions alone, however much of it has been done before. So it is only a
//! cache, and paths rewind with the positions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

use super::{NavMesh, SIDES};
use crate::figure::nearest_on_segment;

/// The search starts again when the player has gone this many cells.
const GOAL_CELLS: f32 = 8.0;
/// Walking is preferred to a drop that saves less than this many cells, since there is no way back up.
const DROP_COST: f32 = 12.0;
/// How many rooms ahead to look for one that can be gone straight to.
const LOOK_AHEAD: [usize; 5] = [12, 7, 4, 2, 1];
/// This near to the way through a door or over a ledge, in cells, a character takes it.
const THRESHOLD_CELLS: f32 = 1.2;

/// The way on from a room.
#[derive(Clone, Copy, Default)]
struct Exit {
    /// The search that wrote this.
    search: u32,
    is_final: bool,
    cost: f32,
    /// In this room, and then in the next.
    points: [Vec2; 2],
    next: u32,
    is_drop: bool,
}

#[derive(Default)]
pub(crate) struct Guide {
    mesh: Option<Arc<NavMesh>>,
    goal: Option<(u32, Vec2)>,
    search: u32,
    exits: Vec<Exit>,
    /// Rooms by the bits of their cost, which sort as positive numbers do.
    frontier: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Guide {
    /// With all the room that any search can need.
    pub fn new(mesh: Arc<NavMesh>) -> Guide {
        let ways = mesh.rooms.iter().map(|room| room.doors.len() + room.drops.len()).sum::<usize>();
        let (exits, frontier) = (vec![Exit::default(); mesh.rooms.len()], BinaryHeap::with_capacity(ways + 1));
        Guide { mesh: Some(mesh), goal: None, search: 0, exits, frontier }
    }

    pub fn mesh(&self) -> Option<&Arc<NavMesh>> {
        self.mesh.as_ref()
    }

    /// Visits the corners of the whole way, for showing it.
    pub fn trace(&mut self, mut from_m: Vec3, to_m: Vec3, mut visit: impl FnMut(Vec3)) {
        for _ in 0..64 {
            let Some(corner_m) = self.corner(from_m, to_m) else { break };
            visit(corner_m);
            from_m = corner_m;
        }
        visit(to_m);
    }

    /// Where a character with its feet at one point goes first to get to another. None if nothing is in the way, or no
    /// way is known.
    pub fn corner(&mut self, from_m: Vec3, to_m: Vec3) -> Option<Vec3> {
        let mesh = self.mesh.clone()?;
        let (from, to) = (mesh.locate(from_m)?, mesh.locate(to_m)?);
        if mesh.is_open(from, to) {
            return None;
        }
        self.aim(&mesh, to);
        let own = self.exit(&mesh, from.0)?;
        // Nothing beyond a drop can be gone straight to.
        let onward =
            |&room: &u32| Some(self.exits[room as usize]).filter(|it| room != to.0 && !it.is_drop).map(|it| it.next);
        let rooms: ArrayVec<u32, { LOOK_AHEAD[0] + 1 }> =
            std::iter::successors(Some(from.0), onward).take(LOOK_AHEAD[0] + 1).collect();
        let ahead = LOOK_AHEAD.iter().map(|&ahead| ahead.min(rooms.len() - 1)).filter(|&ahead| ahead > 0);
        let mut shortcuts = ahead.map(|ahead| (rooms[ahead], self.exits[rooms[ahead] as usize].points[0]));
        let shortcut = shortcuts.find(|&shortcut| mesh.is_open(from, shortcut));

        // The true position, since one that is going over a ledge has left the mesh.
        let here = ((Vec2::new(from_m.x, from_m.z) - mesh.corner_m) / super::CELL_M).extend(0.0);
        let is_at_exit =
            nearest_on_segment(own.points.map(|point| point.extend(0.0)), here).distance(here) < THRESHOLD_CELLS;
        Some(mesh.in_world_m(shortcut.unwrap_or(if is_at_exit {
            (own.next, own.points[1])
        } else {
            (from.0, own.points[0])
        })))
    }

    /// Starts the search afresh if its goal has moved.
    fn aim(&mut self, mesh: &NavMesh, (index, point): (u32, Vec2)) {
        let room = &mesh.rooms[index as usize];
        let point = ((point / GOAL_CELLS).round() * GOAL_CELLS).clamp(room.low + 0.5, room.high - 0.5);
        if self.goal.replace((index, point)) != Some((index, point)) {
            self.search += 1;
            self.frontier.clear();
            self.offer(index, Exit { points: [point; 2], next: index, ..Exit::default() });
        }
    }

    /// The way on from a room, unless there is none.
    fn exit(&mut self, mesh: &NavMesh, wanted: u32) -> Option<Exit> {
        while !(self.exits[wanted as usize].search == self.search && self.exits[wanted as usize].is_final) {
            let Reverse((_, next)) = self.frontier.pop()?;
            if std::mem::replace(&mut self.exits[next as usize].is_final, true) {
                continue;
            }
            let (Exit { cost, points: [point, _], .. }, room) = (self.exits[next as usize], &mesh.rooms[next as usize]);
            for door in &room.doors {
                // A cell in from the door's ends where there is room, so as not to brush a wall or an edge.
                let margin = ((door.cells[1] - door.cells[0]) / 2.0).min(Vec2::ONE);
                let entry = point.clamp(door.cells[0] + margin, door.cells[1] - margin);
                let (cost, points) = (cost + point.distance(entry) + 1.0, [entry + SIDES[door.side], entry]);
                self.offer(door.to, Exit { cost, points, next, ..Exit::default() });
            }
            for drop in &room.drops {
                let (cost, points) = (cost + point.distance(drop.landing) + DROP_COST, [drop.take_off, drop.landing]);
                self.offer(drop.from, Exit { cost, points, next, is_drop: true, ..Exit::default() });
            }
        }
        Some(self.exits[wanted as usize])
    }

    fn offer(&mut self, room: u32, exit: Exit) {
        let known = &mut self.exits[room as usize];
        if known.search != self.search || (!known.is_final && exit.cost < known.cost) {
            *known = Exit { search: self.search, ..exit };
            self.frontier.push(Reverse((exit.cost.to_bits(), room)));
        }
    }
}
