//! The crags: a floating island of mesas, spires and an arch, sculpted as a distance field.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::outline::{at, circle, ring};
use super::palette::{CYAN, Surface};
use super::site::{Site, add_mesh};
use super::surface_nets::surface_nets;
use crate::Model;
use crate::builtin::field::{ease, ellipsoid, limb, noise, openness, random, sample, smooth_max, smooth_min};
use crate::builtin::shape::{Shape, Vertex, srgb};

/// Where the bridge from the arena comes ashore, on level ground.
pub const LANDING: Vec3 = vec3(-36.0, 0.0, -40.0);
const BOUNDS: [Vec3; 2] = [vec3(-80.0, -28.0, -118.0), vec3(20.0, 46.0, -30.0)];
const CELL_M: f32 = 2.0;

/// Each tower's foot and top, with its radius at each. They are cut off level at the top.
const TOWERS: [([f32; 3], f32, [f32; 3], f32); 6] = [
    ([-22.0, 0.0, -90.0], 13.0, [-21.0, 31.0, -91.0], 8.0),
    ([-56.0, 0.0, -80.0], 12.0, [-55.0, 17.0, -80.0], 10.0),
    ([-37.0, 0.0, -96.0], 10.0, [-36.0, 23.0, -96.0], 7.0),
    ([-8.0, 0.0, -80.0], 9.0, [-8.0, 16.0, -81.0], 6.5),
    ([-58.0, 0.0, -59.0], 6.0, [-59.0, 7.0, -59.0], 5.0),
    ([-12.0, 0.0, -58.0], 6.0, [-12.0, 4.0, -58.0], 5.5),
];

/// The signed distance to the island, roughly.
pub fn field(p: Vec3) -> f32 {
    let shore = vec3(p.x, 0.0, p.z).distance(LANDING);
    let hills_m = (noise(vec3(p.x, 0.5, p.z) / 13.0) * 1.8 + 0.9) * ease(5.0, 16.0, shore) - 0.08;
    let bulk = ellipsoid(p, [-31.0, 2.0, -74.0], [43.0, 15.0, 38.0]);
    let keel = limb(p, [-33.0, -2.0, -76.0], 20.0, [-28.0, -21.0, -78.0], 2.0);
    let mut rock = smooth_max(smooth_min(bulk, keel, 8.0), p.y - hills_m, 1.5);
    for (foot, foot_radius, top, top_radius) in TOWERS {
        let tower = smooth_max(limb(p, foot, foot_radius, top, top_radius), (p.y - top[1]).max(-p.y), 0.8);
        rock = smooth_min(rock, tower, 4.0);
    }
    let from_arch = p - vec3(-35.0, 2.0, -63.0);
    let arch = vec2((from_arch.xy() * vec2(1.0, 0.85)).length() - 11.5, from_arch.z + from_arch.x * 0.2).length() - 2.5;
    rock = smooth_min(rock, arch.max(-p.y), 3.5);
    let cave = limb(p, [-70.0, 3.5, -86.0], 3.6, [-40.0, 4.5, -76.0], 4.2);
    rock = smooth_max(rock, -cave, 2.0);
    if rock.abs() > 6.0 {
        return rock;
    }
    // Wind cuts ledges, and rain gullies, into whatever stands above or hangs below the ground.
    let weathered = ease(1.0, 5.0, (p.y - hills_m).abs());
    let ledges = ease(-0.35, 0.35, noise(p * vec3(0.03, 0.22, 0.03))) * 1.1 - 0.55;
    let gullies = 0.9 - noise(p * vec3(0.17, 0.025, 0.17)).abs() * 2.8;
    rock + (ledges + gullies) * weathered
}

/// The rock's texture coordinate, where `level` is from 0 on a cliff to 1 on flat ground.
pub fn rock_uv(p: Vec3, level: f32) -> Vec2 {
    vec2(level, (p.y + noise(p * 0.08) * 1.2 + p.x * 0.04) / 22.0)
}

pub fn build(model: &mut Model) {
    let (points, triangles) = surface_nets(&field, BOUNDS, CELL_M);
    let vertex = |&p: &Vec3| {
        let normal = sample(&field, p, 0.3).1;
        let shade = (0.3 + 0.7 * openness(&field, p, normal, 7.0)) * (0.9 + 0.1 * noise(p * 0.3));
        Vertex { uv: rock_uv(p, normal.y * 0.9 + noise(p * 0.21) * 0.1), ..Vertex::new(p, normal, Vec3::splat(shade)) }
    };
    let ground = Shape { vertices: points.iter().map(vertex).collect(), triangles };

    let mut site = Site::default();
    let meadow =
        ground.vertices.iter().filter(|vertex| vertex.normal.y > 0.93 && vertex.position.distance(LANDING) > 7.0);
    for (seed, vertex) in (0..).zip(meadow).filter(|&(seed, _)| random(seed) < 0.036) {
        let grown = if random(seed + 7_000) < 0.55 { tree(seed) } else { crystals(seed) };
        site.add(&grown, at(vertex.position, random(seed + 9_000) * 360.0));
    }
    site.mark("place_crags", at(LANDING + vec3(0.0, 0.0, -2.0), 0.0));
    let group = site.finish(model, "crags", Vec3::ZERO);
    add_mesh(model, "crags_ground", Some(group), vec![(ground, Surface::Rock)], &serde_json::json!({}));
}

/// A leaning trunk under clouds of blossom.
fn tree(seed: u32) -> Site {
    let (mut site, size) = (Site::default(), 0.8 + random(seed + 100) * 0.7);
    let layer = |centre: Vec3, radius: f32, sides| -> Vec<Vec3> {
        ring(&circle(radius, sides), 0.0).into_iter().map(|p| (p + centre) * size).collect()
    };
    let trunk = [(vec3(0.0, -0.4, 0.0), 0.26), (vec3(0.3, 1.4, 0.0), 0.14), (vec3(0.1, 3.2, 0.1), 0.08)];
    site.mass(&trunk.map(|(centre, radius)| (layer(centre, radius, 4), srgb(0x3c2f44))));
    let blossom = srgb(0xf79ad0).lerp(srgb(0xd9b8ff), random(seed + 200));
    for (centre, radius) in [(vec3(0.0, 3.3, 0.1), 1.25), (vec3(1.1, 2.6, -0.4), 0.95), (vec3(-0.8, 2.5, 0.5), 0.8)] {
        let profile = [(-0.5, 0.55, 0.45), (0.0, 1.0, 0.75), (0.6, 0.55, 1.0)];
        let puff = |(up, spread, shade)| (layer(centre + Vec3::Y * up * radius, radius * spread, 5), blossom * shade);
        site.stone.loft(&profile.map(puff));
    }
    site
}

/// A clump of glowing shards.
fn crystals(seed: u32) -> Site {
    let mut site = Site::default();
    for shard in 0..3 {
        let height_m = (0.7 + random(seed * 3 + shard) * 1.5) / (1.0 + shard as f32 * 0.4);
        let layer =
            |up: f32, radius: f32, glow: f32| (ring(&circle(radius * height_m, 4), up * height_m), srgb(CYAN) * glow);
        let mut shape = Shape::default();
        shape.loft(&[layer(-0.2, 0.08, 0.03), layer(0.7, 0.17, 0.35), layer(1.0, 0.005, 1.0)]);
        let lean = Quat::from_rotation_y(shard as f32 * 2.4) * Quat::from_rotation_x(0.1 + 0.3 * shard as f32);
        site.lights.add(&shape, Affine3A::from_quat(lean));
    }
    site
}
