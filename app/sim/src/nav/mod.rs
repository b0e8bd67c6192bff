//! Finding the way to the player: a mesh of rectangles of floor, and a search over it that keeps nothing of the state.
//!
//! Points on the mesh are in cells from its corner, as (x, z).

mod floor;
mod guide;
mod rooms;

use glam::{Vec2, Vec3, Vec3Swizzles};
pub(crate) use guide::Guide;

use crate::level::Level;
use crate::movement::Tuning;

/// No wider than a character's radius, so that no wall can stand between two cells that both have room.
const CELL_M: f32 = 0.25;
/// The mesh reaches this far from the spawn along each axis, which bounds the time and memory that it takes.
const REACH_M: f32 = 160.0;
/// The side of the squares that rooms are listed under.
const BUCKET_CELLS: f32 = 8.0;
/// A character this far off the mesh, as against a wall, is still on it.
const SNAP_CELLS: f32 = 4.0;
/// And one this far above it, as in a jump.
const HIGHEST_M: f32 = 4.0;

/// Where characters can walk on the parts of a level that stand still.
///
/// ```
/// use echoform_sim::{Game, Level, NavMesh, World};
///
/// let world = World::new(Level::new(&echoform_assets::Model::default())?);
/// let mut game = Game::new(world.clone())?;
/// let building = std::thread::spawn(move || NavMesh::build(&world.level, &world.tuning));
/// // The game plays on meanwhile, and its echoes go straight for the player.
/// game.set_navigation(building.join().expect("it does not panic").into());
/// # Ok::<(), echoform_assets::Error>(())
/// ```
pub struct NavMesh {
    /// The world's (x, z) at the point (0, 0).
    corner_m: Vec2,
    rooms: Vec<Room>,
    /// The rooms within snapping distance of each square, row by row.
    buckets: Vec<Vec<u32>>,
    buckets_a_row: usize,
}

/// A rectangle of floor, in which any straight line can be walked.
struct Room {
    low: Vec2,
    high: Vec2,
    heights_m: [f32; 2],
    doors: Vec<Door>,
    /// The ledges that lead down into it.
    drops: Vec<Drop>,
}

/// A stretch of a room's side that opens on to another, both ways.
#[derive(Clone, Copy)]
struct Door {
    to: u32,
    /// One of [`SIDES`].
    side: usize,
    /// The middles of the first and last of the room's own cells along it.
    cells: [Vec2; 2],
}

#[derive(Clone, Copy)]
struct Drop {
    from: u32,
    take_off: Vec2,
    landing: Vec2,
}

const SIDES: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];

impl NavMesh {
    /// Surveys a level for a character with this tuning. It can take seconds, so keep it off the frame's thread.
    pub fn build(level: &Level, tuning: &Tuning) -> NavMesh {
        let ((low_m, high_m), spawn_m) = (level.bounds(), level.spawn().position.xz());
        let corner_m = low_m.xz().max(spawn_m - REACH_M);
        let size = ((high_m.xz().min(spawn_m + REACH_M) - corner_m) / CELL_M).ceil().max(Vec2::ONE);
        let rooms = rooms::divide(&floor::Floor::survey(level, tuning, corner_m, size.as_uvec2()));

        let last = (size / BUCKET_CELLS).as_usizevec2();
        let mut buckets = vec![Vec::new(); (last.x + 1) * (last.y + 1)];
        for (room, index) in rooms.iter().zip(0..) {
            let [from, to] =
                [room.low - SNAP_CELLS, room.high + SNAP_CELLS].map(|it| (it / BUCKET_CELLS).as_usizevec2().min(last));
            for row in from.y..=to.y {
                (from.x..=to.x).for_each(|column| buckets[row * (last.x + 1) + column].push(index));
            }
        }
        NavMesh { corner_m, rooms, buckets, buckets_a_row: last.x + 1 }
    }

    /// The room that a character with its feet here is in or beside, and the nearest point of that.
    fn locate(&self, feet_m: Vec3) -> Option<(u32, Vec2)> {
        let point = (feet_m.xz() - self.corner_m) / CELL_M;
        let bucket = (point / BUCKET_CELLS).min(Vec2::splat(1e6)).as_usizevec2();
        let near = self.buckets.get(bucket.y * self.buckets_a_row + bucket.x.min(self.buckets_a_row - 1))?;
        let costs = near.iter().filter_map(|&index| {
            let room = &self.rooms[index as usize];
            let inside = point.clamp(room.low + 0.01, room.high - 0.01);
            let (above_m, below_m) = (feet_m.y - room.heights_m[1], room.heights_m[0] - feet_m.y);
            let cost_m = inside.distance(point) * CELL_M + above_m.max(0.0) + 3.0 * below_m.max(0.0);
            (inside.distance(point) <= SNAP_CELLS && above_m < HIGHEST_M && below_m < 0.6)
                .then_some((cost_m, index, inside))
        });
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index, inside)| (index, inside))
    }

    /// Whether the straight line from a point of one room to a point of another passes only through doors.
    fn is_open(&self, (mut index, from): (u32, Vec2), (goal, to): (u32, Vec2)) -> bool {
        let way = to - from;
        while index != goal {
            let room = &self.rooms[index as usize];
            let exits = (Vec2::select(way.cmpgt(Vec2::ZERO), room.high, room.low) - from) / way;
            let exits = Vec2::select(way.cmpeq(Vec2::ZERO), Vec2::INFINITY, exits);
            let axis = usize::from(exits.y < exits.x);
            let (side, along) = (if way[axis] > 0.0 { axis } else { axis + 2 }, (from + way * exits[axis])[1 - axis]);
            let spans = |door: &&Door| (door.cells[0][1 - axis] - 0.5..=door.cells[1][1 - axis] + 0.5).contains(&along);
            match room.doors.iter().filter(|door| door.side == side).find(spans) {
                Some(door) if exits[axis] <= 1.0 => index = door.to,
                _ => return false,
            }
        }
        true
    }

    fn in_world_m(&self, (room, point): (u32, Vec2)) -> Vec3 {
        let (Vec2 { x, y: z }, [low_m, high_m]) = (self.corner_m + point * CELL_M, self.rooms[room as usize].heights_m);
        Vec3::new(x, low_m.midpoint(high_m), z)
    }
}
