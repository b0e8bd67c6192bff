//! Gathers the floor's cells into rectangles, and finds the doors and drops between those.

use super::floor::{Floor, NONE};
use super::{Door, Drop, Room};

/// Larger rooms make the search's distances, which pass through one point of each, too rough.
const MOST_CELLS: usize = 40;
/// A room rises no more than this, so that its height tells it from the storey above.
const MOST_RISE_M: f32 = 0.7;

pub(super) fn divide(floor: &Floor) -> Vec<Room> {
    let (mut rooms, mut room_of) = (Vec::new(), vec![NONE; floor.cells.len()]);
    for first in 0..floor.cells.len() {
        if room_of[first] == NONE {
            rooms.push(grow(floor, first as u32, rooms.len() as u32, &mut room_of));
        }
    }
    for (cell, &own) in floor.cells.iter().zip(&room_of) {
        for (side, &beside) in cell.beside.iter().enumerate() {
            if beside == NONE {
                let Some(below) = floor.landing(cell, side) else { continue };
                let (drops, landing) = (&mut rooms[room_of[below] as usize].drops, floor.cells[below].point);
                // One every two metres is plenty.
                if !drops.iter().any(|drop| drop.from == own && drop.take_off.distance(cell.point) < 8.0) {
                    drops.push(Drop { from: own, take_off: cell.point, landing });
                }
            } else if room_of[beside as usize] != own {
                let (doors, to) = (&mut rooms[own as usize].doors, room_of[beside as usize]);
                let adjoins =
                    |door: &&mut Door| (door.to, door.side) == (to, side) && door.cells[1].distance(cell.point) < 1.1;
                match doors.iter_mut().find(adjoins) {
                    Some(door) => door.cells[1] = cell.point,
                    None => doors.push(Door { to, side, cells: [cell.point; 2] }),
                }
            }
        }
    }
    rooms
}

/// The room that has a cell at its lowest corner. It grows a row and a column in turn, so it tends to be square.
fn grow(floor: &Floor, first: u32, index: u32, room_of: &mut [u32]) -> Room {
    let cell = |index: u32| &floor.cells[index as usize];
    room_of[first as usize] = index;
    // The cells along its sides toward +x and toward +z.
    let (mut edges, mut can_grow) = ([vec![first], vec![first]], [true; 2]);
    let mut heights_m = [cell(first).height_m; 2];
    for side in [0, 1].into_iter().cycle().take(2 * (MOST_CELLS - 1)) {
        if !can_grow[side] {
            continue;
        }
        let line: Vec<u32> = edges[side].iter().map(|&own| cell(own).beside[side]).collect();
        can_grow[side] = line.iter().all(|&new| new != NONE && room_of[new as usize] == NONE)
            && line.windows(2).all(|pair| cell(pair[0]).beside[1 - side] == pair[1]);
        if can_grow[side] {
            let widen =
                |[low_m, high_m]: [f32; 2], &new: &u32| [low_m.min(cell(new).height_m), high_m.max(cell(new).height_m)];
            let wider_m = line.iter().fold(heights_m, widen);
            can_grow[side] = wider_m[1] - wider_m[0] <= MOST_RISE_M;
            if can_grow[side] {
                line.iter().for_each(|&new| room_of[new as usize] = index);
                edges[1 - side].extend(line.last());
                (edges[side], heights_m) = (line, wider_m);
            }
        }
    }
    let (low, high) = (cell(first).point - 0.5, cell(edges[0][edges[0].len() - 1]).point + 0.5);
    Room { low, high, heights_m, doors: Vec::new(), drops: Vec::new() }
}
