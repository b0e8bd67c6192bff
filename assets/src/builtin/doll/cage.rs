//! A coarse skin of polygons, grown ring by ring and then shrunk onto a distance field.

use std::collections::HashMap;

use glam::Vec3;

use crate::builtin::field::project;

/// The right half of a closed surface. Points with x = 0 stay on that plane.
#[derive(Default)]
pub struct Cage {
    pub points: Vec<Vec3>,
    /// Anticlockwise from outside.
    pub faces: Vec<Vec<u32>>,
}

/// Each corner of a polygon with the next.
fn sides(face: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    (0..face.len()).map(|corner| (face[corner], face[(corner + 1) % face.len()]))
}

/// The nearest point of the field's surface, on the plane of symmetry if `p` is.
pub fn settle(field: &impl Fn(Vec3) -> f32, p: Vec3) -> Vec3 {
    let settled = project(field, p, 1e-4);
    settled.with_x(if p.x == 0.0 { 0.0 } else { settled.x.max(1e-3) })
}

impl Cage {
    pub fn add(&mut self, points: impl IntoIterator<Item = Vec3>) -> Vec<u32> {
        let first = self.points.len() as u32;
        self.points.extend(points);
        (first..self.points.len() as u32).collect()
    }

    /// Joins rows, from the bottom up, that each run from the front of the body round to its back.
    pub fn wall(&mut self, rows: &[Vec<u32>]) {
        for pair in rows.windows(2) {
            for column in 1..pair[0].len() {
                self.faces.push(vec![pair[0][column], pair[0][column - 1], pair[1][column - 1], pair[1][column]]);
            }
        }
    }

    /// Closes the end of a wall with a fan to a point on the plane of symmetry.
    pub fn close_wall(&mut self, row: &[u32], pole: Vec3) {
        let (pole, row) = (self.add([pole])[0], self.facing_open_side(row));
        self.faces.extend(row.windows(3).step_by(2).map(|run| vec![run[0], run[1], run[2], pole]));
    }

    /// Removes the faces that have all their corners among `rim`, to leave a hole for a limb.
    pub fn open(&mut self, rim: &[u32]) {
        self.faces.retain(|face| !face.iter().all(|corner| rim.contains(corner)));
    }

    /// Extends an open `rim` to a ring of points, which may start anywhere, run either way and differ in number.
    pub fn grow(&mut self, rim: &[u32], ring: &[u32]) {
        let rim = self.facing_open_side(rim);
        let across = |corner: usize| (corner * ring.len() + rim.len() / 2) / rim.len();
        let point = |index: u32| self.points[index as usize];
        let stretch = |ring: &[u32]| -> f32 {
            let spans = rim.iter().enumerate().map(|(corner, &from)| (from, ring[across(corner) % ring.len()]));
            spans.map(|(from, to)| point(from).distance_squared(point(to))).sum()
        };
        let (mut best, mut turned) = (ring.to_vec(), ring.to_vec());
        for turn in 0..2 * ring.len() {
            if turn == ring.len() {
                turned.reverse();
            }
            turned.rotate_left(1);
            if stretch(&turned) < stretch(&best) {
                best.clone_from(&turned);
            }
        }
        for (corner, (from, to)) in sides(&rim).enumerate() {
            let far = (across(corner)..=across(corner + 1)).rev().map(|index| best[index % best.len()]);
            self.faces.push([from, to].into_iter().chain(far).collect());
        }
    }

    /// Grows from `rim` through each ring in turn, and gives the last.
    pub fn tube(&mut self, rim: &[u32], rings: impl IntoIterator<Item = Vec<Vec3>>) -> Vec<u32> {
        rings.into_iter().fold(rim.to_vec(), |rim, points| {
            let ring = self.add(points);
            self.grow(&rim, &ring);
            ring
        })
    }

    /// Closes a tube, whose rim has an even number of points, with a fan.
    pub fn close_tube(&mut self, rim: &[u32], tip: Vec3) {
        self.close_wall(&[rim, &rim[..1]].concat(), tip);
    }

    /// `rim` in the order in which a new face on it must run.
    fn facing_open_side(&self, rim: &[u32]) -> Vec<u32> {
        let taken = self.faces.iter().any(|face| sides(face).any(|side| side == (rim[0], rim[1])));
        if taken { rim.iter().rev().copied().collect() } else { rim.to_vec() }
    }

    /// Divides each face into a quadrilateral at each corner.
    pub fn subdivide(&mut self) {
        let mut middles = HashMap::new();
        for face in std::mem::take(&mut self.faces) {
            let centre = face.iter().map(|&corner| self.points[corner as usize]).sum::<Vec3>() / face.len() as f32;
            let centre = self.add([centre])[0];
            let mut middle = |(a, b): (u32, u32)| {
                let point = self.points[a as usize].midpoint(self.points[b as usize]);
                *middles.entry((a.min(b), a.max(b))).or_insert_with(|| self.add([point])[0])
            };
            let cuts: Vec<u32> = sides(&face).map(&mut middle).collect();
            for (index, &corner) in face.iter().enumerate() {
                self.faces.push(vec![corner, cuts[index], centre, cuts[(index + face.len() - 1) % face.len()]]);
            }
        }
    }

    /// Moves every point onto the field's surface, and evens out the spacing of those that `slack` (0 to 1) frees.
    pub fn shrink_onto(&mut self, field: &impl Fn(Vec3) -> f32, slack: impl Fn(Vec3) -> f32) {
        self.points.iter_mut().for_each(|point| *point = settle(field, *point));
        for _ in 0..3 {
            let mut pulls = vec![(Vec3::ZERO, 0.0); self.points.len()];
            for (a, b) in self.faces.iter().flat_map(|face| sides(face)).flat_map(|(a, b)| [(a, b), (b, a)]) {
                pulls[a as usize].0 += self.points[b as usize];
                pulls[a as usize].1 += 1.0;
            }
            for (point, (sum, count)) in self.points.iter_mut().zip(pulls) {
                let slack = slack(*point);
                if slack > 0.0 && count > 0.0 {
                    let moved = point.lerp(sum / count, slack * 0.7);
                    *point = settle(field, if point.x == 0.0 { moved.with_x(0.0) } else { moved });
                }
            }
        }
    }

    /// The faces of a subdivided cage, each cut along its shorter diagonal.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let span = |a: u32, b: u32| self.points[a as usize].distance_squared(self.points[b as usize]);
        let halves = |face: &Vec<u32>| {
            let [a, b, c, d] = [face[0], face[1], face[2], face[3]];
            if span(a, c) < span(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        };
        self.faces.iter().flat_map(halves).collect()
    }
}
