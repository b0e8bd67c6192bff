//! Where the doll's edge loops run: round each limb, and closer together at the joints.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

use super::anatomy::{self, Anatomy, Finger};
use super::cage::Cage;
use crate::builtin::field::ease;

/// From the hips to inside the head: height, half width, half depth and the centre's z.
const TRUNK_ROWS: [[f32; 4]; 17] = [
    [0.900, 0.170, 0.100, 0.010],
    [0.950, 0.162, 0.105, 0.012],
    [1.000, 0.142, 0.098, 0.004],
    [1.055, 0.120, 0.088, -0.004],
    [1.110, 0.110, 0.085, -0.008],
    [1.165, 0.112, 0.088, -0.008],
    [1.215, 0.126, 0.095, -0.006],
    [1.262, 0.142, 0.102, -0.002],
    [1.305, 0.150, 0.108, -0.002],
    [1.348, 0.158, 0.112, -0.002],
    [1.395, 0.170, 0.112, 0.0],
    [1.440, 0.168, 0.096, 0.006],
    [1.478, 0.145, 0.072, 0.012],
    [1.500, 0.092, 0.056, 0.014],
    [1.525, 0.054, 0.050, 0.012],
    [1.560, 0.045, 0.045, 0.004],
    [1.605, 0.042, 0.042, 0.0],
];
/// The lowest of the four rows that the arm grows from.
const ARMPIT_ROW: usize = 9;

/// Down the leg and along the foot: the centre's y and z, half width, half depth, and the ring's tilt in radians.
const LEG_RINGS: [[f32; 5]; 20] = [
    [0.825, 0.0, 0.075, 0.080, 0.0],
    [0.770, 0.0, 0.072, 0.082, 0.0],
    [0.710, 0.0, 0.070, 0.080, 0.0],
    [0.650, -0.004, 0.064, 0.072, 0.0],
    [0.595, -0.004, 0.055, 0.060, 0.0],
    [0.550, -0.003, 0.049, 0.052, 0.0],
    [0.515, -0.004, 0.047, 0.052, 0.0],
    [0.482, -0.003, 0.045, 0.050, 0.0],
    [0.445, 0.006, 0.045, 0.050, 0.0],
    [0.390, 0.016, 0.052, 0.057, 0.0],
    [0.325, 0.016, 0.051, 0.055, 0.0],
    [0.255, 0.010, 0.037, 0.042, 0.0],
    [0.185, 0.006, 0.030, 0.031, 0.0],
    [0.125, 0.004, 0.029, 0.031, 0.05],
    [0.080, 0.004, 0.034, 0.050, 0.45],
    [0.046, 0.002, 0.038, 0.068, 0.72],
    [0.040, -0.035, 0.038, 0.050, 1.10],
    [0.030, -0.085, 0.044, 0.033, 1.45],
    [0.022, -0.130, 0.048, 0.024, 1.57],
    [0.017, -0.175, 0.035, 0.018, 1.57],
];

/// Along the arm: x in arm space, and the radius.
const ARM_RINGS: [[f32; 2]; 11] = [
    [0.065, 0.055],
    [0.110, 0.048],
    [0.160, 0.045],
    [0.210, 0.042],
    [0.250, 0.036],
    [0.280, 0.035],
    [0.312, 0.038],
    [0.360, 0.041],
    [0.415, 0.036],
    [0.465, 0.028],
    [0.505, 0.024],
];

fn ring(count: usize, centre: Vec3, first_axis: Vec3, second_axis: Vec3) -> Vec<Vec3> {
    let angles = (0..count).map(|index| index as f32 * TAU / count as f32);
    angles.map(|angle| centre + first_axis * angle.cos() + second_axis * angle.sin()).collect()
}

/// The right half of a level ellipse, from front to back.
fn half_ring(sides: usize, [y, half_width, half_depth, z]: [f32; 4]) -> impl Iterator<Item = Vec3> {
    (0..=sides).map(move |index| {
        let (sin, cos) = (index as f32 * PI / sides as f32).sin_cos();
        vec3(if index == sides { 0.0 } else { half_width * sin }, y, z - half_depth * cos)
    })
}

/// The right half of everything but the head, as one surface.
pub fn body(anatomy: &Anatomy) -> Cage {
    let mut cage = Cage::default();
    let rows = TRUNK_ROWS.map(|row| cage.add(half_ring(8, row)));
    cage.wall(&rows);
    cage.close_wall(&rows[rows.len() - 1], vec3(0.0, 1.645, 0.0));
    leg(&mut cage, &rows[0]);
    let wrist = arm(&mut cage, anatomy, &rows[ARMPIT_ROW..ARMPIT_ROW + 4]);
    hand(&mut cage, anatomy, &wrist);

    // Only the junctions are evened out: elsewhere the rings are where the joints need them.
    let thumb_web = anatomy.bind_from_hand().transform_point3(vec3(0.045, -0.005, -0.035));
    let junctions = [(vec3(0.17, 1.44, 0.0), 0.15), (vec3(0.0, 0.86, 0.0), 0.14), (thumb_web, 0.04)];
    let slack = |p: Vec3| junctions.iter().map(|&(at, reach)| ease(reach, reach * 0.5, p.distance(at))).sum();
    let field = |p| anatomy.body(p);
    cage.shrink_onto(&field, slack);
    cage.subdivide();
    cage.shrink_onto(&field, slack);
    cage
}

fn leg(cage: &mut Cage, hips: &[u32]) {
    // The hips' lowest row dips toward the crotch, as the crease of the thigh does.
    for &index in hips {
        let point = &mut cage.points[index as usize];
        point.y += (point.x - 0.12) * 0.2;
    }
    let rim = [hips, &cage.add([vec3(0.0, 0.845, 0.005)])].concat();
    let rings = LEG_RINGS.map(|[y, z, half_width, half_depth, tilt]| {
        ring(10, vec3(0.091, y, z), Vec3::X * half_width, vec3(0.0, -tilt.sin(), tilt.cos()) * half_depth)
    });
    let toes = cage.tube(&rim, rings);
    cage.close_tube(&toes, vec3(0.091, 0.014, -0.2));
}

fn arm(cage: &mut Cage, anatomy: &Anatomy, rows: &[Vec<u32>]) -> Vec<u32> {
    let corners = [(0, 3), (0, 4), (0, 5), (1, 5), (2, 5), (3, 5), (3, 4), (3, 3), (2, 3), (1, 3)];
    let rim = corners.map(|(row, column)| rows[row][column]);
    cage.open(&[&rim[..], &[rows[1][4], rows[2][4]]].concat());
    let shoulder = ring(10, vec3(0.025, 0.005, 0.0), vec3(-0.025, 0.055, 0.0), Vec3::Z * 0.06);
    let rings = ARM_RINGS.map(|[x, radius]| ring(10, Vec3::X * x, Vec3::Y * radius, Vec3::Z * radius));
    let in_bind = |ring: Vec<Vec3>| ring.into_iter().map(|p| anatomy.bind_from_arm.transform_point3(p)).collect();
    cage.tube(&rim, [shoulder].into_iter().chain(rings).map(in_bind))
}

fn hand(cage: &mut Cage, anatomy: &Anatomy, wrist: &[u32]) {
    let bind_from_hand = anatomy.bind_from_hand();
    let in_bind = |p: Vec3| bind_from_hand.transform_point3(p);
    // Five points across the back from the thumb's side, one on the edge, five back across the palm, one on the edge.
    let section = |x: [f32; 5], half_width: f32, [top, bottom]: [f32; 2]| {
        let across = |i: usize, y: f32| {
            let inset = if i.is_multiple_of(4) { 0.72 } else { 1.0 };
            vec3(x[i], y * inset, half_width * [-0.88, -0.49, 0.01, 0.51, 0.88][i])
        };
        let (back, palm) = ((0..5).map(|i| across(i, top)), (0..5).rev().map(|i| across(i, bottom)));
        let edges = [vec3(x[4], 0.0, half_width), vec3(x[0], 0.0, -half_width)];
        back.chain([edges[0]]).chain(palm).chain([edges[1]]).map(in_bind).collect::<Vec<_>>()
    };
    let webs = [0.104, 0.106, 0.105, 0.099, 0.094];
    let sections = [
        section([-0.004; 5], 0.028, [0.019, -0.019]),
        section([0.016; 5], 0.034, [0.018, -0.024]),
        section([0.064, 0.052, 0.048, 0.048, 0.048], 0.042, [0.016, -0.020]),
        section(webs.map(|x| x - 0.020), 0.043, [0.014, -0.014]),
        section(webs, 0.042, [0.009, -0.009]),
    ];
    let mut rings = vec![wrist.to_vec()];
    for points in sections {
        rings.push(cage.tube(&rings[rings.len() - 1], [points]));
    }

    let thumb_rim = [rings[2][0], rings[3][0], rings[3][11], rings[3][10], rings[2][10], rings[2][11]];
    cage.open(&thumb_rim);
    digit(cage, anatomy, &anatomy.fingers[0], &thumb_rim, 0.032);

    let end = &rings[5];
    let between = cage.add([1, 2, 3].map(|i| in_bind(vec3(webs[i] + 0.001, 0.0, [-0.0205, 0.0005, 0.0213][i - 1]))));
    let middles = [end[11], between[0], between[1], between[2], end[5]];
    for (i, finger) in anatomy.fingers[1..].iter().enumerate() {
        digit(cage, anatomy, finger, &[end[i], end[i + 1], middles[i + 1], end[9 - i], end[10 - i], middles[i]], 0.021);
    }
}

/// A finger whose first ring is `start_m` past its base joint.
fn digit(cage: &mut Cage, anatomy: &Anatomy, finger: &Finger, rim: &[u32], start_m: f32) {
    let (along, bind_from_hand) = (finger.direction(), anatomy.bind_from_hand());
    let first = (1, start_m - finger.points[0].distance(finger.points[1]));
    let stations = [first, (1, -0.006), (1, 0.006), (2, -0.005), (2, 0.005), (3, 0.002)];
    let rings = stations.map(|(point, past_m)| {
        let radius = finger.radii[point];
        let points = ring(6, finger.points[point] + along * past_m, along.cross(Vec3::Y) * radius, Vec3::Y * radius);
        points.into_iter().map(|p| bind_from_hand.transform_point3(p)).collect()
    });
    let last = cage.tube(rim, rings);
    cage.close_tube(&last, bind_from_hand.transform_point3(finger.points[3] + along * finger.radii[3]));
}

/// The right half of the head.
pub fn head() -> Cage {
    let centre = vec3(0.0, 1.648, -0.02);
    let on_surface = |toward: Vec3| {
        let direction = toward.normalize();
        centre + direction * (0..12).fold(0.05, |reach, _| reach - anatomy::head(centre + direction * reach) * 0.8)
    };
    let mut cage = Cage::default();
    let rows = [-70.0, -55.0, -40.0, -24.0, -9.0, 5.0, 20.0, 40.0, 64.0_f32].map(|latitude| {
        let (sin, cos) = latitude.to_radians().sin_cos();
        cage.add(half_ring(8, [sin, cos * 0.85, cos, 0.0]).map(on_surface))
    });
    cage.wall(&rows);
    cage.close_wall(&rows[0], on_surface(Vec3::NEG_Y));
    cage.close_wall(&rows[rows.len() - 1], on_surface(Vec3::Y));
    cage.subdivide();
    cage.shrink_onto(&anatomy::head, |_| 0.0);
    cage
}
