//! The pieces that every area is built from: floating decks, bridges, pillars and rings.

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::outline::{at, centred, chamfered, circle, inset, raised, rectangle, ring, upright};
use super::palette::{INK, PALE, PAVING, SLATE};
use super::site::Site;
use super::terrain::rock_uv;
use crate::builtin::field::noise;
use crate::builtin::shape::{Shape, Vertex, facing, srgb};

const DECK_M: f32 = 0.7;

/// A floor at y = 0. Going inward from its edge, each course of paving has a width and a colour; `middle` is the rest.
pub fn deck(outline: &[Vec2], courses: &[(f32, u32)], middle: u32) -> Site {
    let mut site = Site::default();
    let layer = |inward_m: f32, y: f32| ring(&inset(outline, inward_m), y);
    site.solid.loft(&[(layer(0.3, -DECK_M), Vec3::ONE), (layer(0.0, -0.25), Vec3::ONE), (layer(0.0, 0.0), Vec3::ONE)]);
    site.stone.face(&layer(0.3, -DECK_M).into_iter().rev().collect::<Vec<_>>(), srgb(SLATE));
    site.stone.band(&layer(0.3, -DECK_M), &layer(0.0, -0.25), [srgb(INK), srgb(SLATE)]);
    site.stone.band(&layer(0.0, -0.25), &layer(0.0, 0.0), [srgb(PALE); 2]);
    let mut inward_m = 0.0;
    for &(width_m, color) in courses {
        site.stone.band(&layer(inward_m, 0.0), &layer(inward_m + width_m, 0.0), [srgb(color); 2]);
        inward_m += width_m;
    }
    site.stone.face(&layer(inward_m, 0.0), srgb(middle));
    site
}

/// The crag that hangs under a deck whose plan is about the origin.
pub fn crag(outline: &[Vec2], depth_m: f32) -> Site {
    let mut site = Site::default();
    let edge = inset(outline, 0.5);
    let layers = [(0.0, 1.0), (0.14, 0.96), (0.30, 0.74), (0.52, 0.56), (0.74, 0.27), (1.0, 0.03)];
    let rings = layers.map(|(down, spread): (f32, f32)| {
        let point = |&corner: &Vec2| {
            let p = raised(corner * spread, -DECK_M + 0.05 - down * depth_m);
            let rough = noise(p * 4.0 / depth_m + depth_m) * (down * 8.0).min(1.0);
            vec3(p.x * (1.0 + rough * 0.2), p.y + noise(p * 0.7) * down * depth_m * 0.14, p.z * (1.0 + rough * 0.2))
        };
        edge.iter().map(point).collect::<Vec<_>>()
    });
    for (upper, lower) in rings.iter().zip(&rings[1..]) {
        facets(&mut site.rock, lower, upper);
    }
    site.solid.add(&site.rock, Affine3A::IDENTITY);
    site
}

/// A far island with a butte on it, which gives the sky depth and is somewhere to fly to.
pub fn outcrop(radius_m: f32, height_m: f32) -> Site {
    let mut site = Site::default();
    let plan = circle(radius_m, 8);
    let tiers = [(-1.3, 0.02), (-0.6, 0.55), (-0.1, 1.0), (0.0, 0.95), (0.05, 0.62)]
        .map(|(up, spread)| (up * radius_m, spread));
    let butte = [(0.55, 0.5), (0.6, 0.36), (0.98, 0.3), (1.0, 0.0)].map(|(up, spread)| (up * height_m, spread));
    let rough = |p: Vec3| {
        let swell = 1.0 + 0.35 * noise(p * vec3(2.0, 0.7, 2.0) / radius_m + height_m);
        p * vec3(swell, 1.0, swell) + Vec3::X * p.y.max(0.0) * 0.12
    };
    let layer = |&(y, spread): &(f32, f32)| plan.iter().map(|&corner| rough(raised(corner * spread, y))).collect();
    let rings: Vec<Vec<Vec3>> = tiers.iter().chain(&butte).map(layer).collect();
    for pair in rings.windows(2) {
        facets(&mut site.rock, &pair[0], &pair[1]);
    }
    site.solid.add(&site.rock, Affine3A::IDENTITY);
    site
}

/// Joins two rings with flat faces of rock.
fn facets(shape: &mut Shape, lower: &[Vec3], upper: &[Vec3]) {
    for (i, j) in (0..lower.len()).map(|i| (i, (i + 1) % lower.len())) {
        facet(shape, [lower[i], lower[j], upper[j]]);
        if upper[i] != upper[j] {
            facet(shape, [lower[i], upper[j], upper[i]]);
        }
    }
}

fn facet(shape: &mut Shape, corners: [Vec3; 3]) {
    let normal = facing(&corners);
    shape.polygon(
        corners.map(|p| Vertex { uv: rock_uv(p, normal.y * 0.9), ..Vertex::new(p, normal, Vec3::splat(0.85)) }),
    );
}

/// A walkway from the origin along -Z, a little lower than the decks so that its ends can run into them.
pub fn bridge(length_m: f32, color: u32) -> Site {
    let mut span = deck(&rectangle([-1.9, 1.9], [-length_m, 0.0]), &[(0.45, SLATE)], PAVING);
    for x in [-1.68, 1.68] {
        span.light_line([vec3(x, 0.0, -0.6), vec3(x, 0.0, 0.6 - length_m)], Vec3::Y, 0.05, color);
    }
    let mut site = Site::default();
    site.add(&span, at([0.0, -0.02, 0.0], 0.0));
    site
}

/// A tapering fin with a slanted top, and a strip of light down its +Z side.
pub fn pillar(height_m: f32, color: u32) -> Site {
    let mut site = Site::default();
    site.block(&centred(1.0, 1.2), [0.0, 0.5], SLATE);
    let section = |width_m: f32, back_m: f32, y: f32, slant: f32| -> Vec<Vec3> {
        let plan = chamfered(&rectangle([-width_m / 2.0, width_m / 2.0], [-back_m, 0.38]), 0.08);
        plan.into_iter().map(|point| raised(point, y + point.y * slant)).collect()
    };
    site.mass(&[(section(0.66, 0.45, 0.5, 0.0), srgb(PALE) * 0.7), (section(0.42, 0.1, height_m, 1.2), srgb(PALE))]);
    site.lamp([0.9, height_m - 0.1].map(|y| vec3(0.0, y, 0.38)), color);
    site.pool(vec2(0.0, 0.9), 2.0, color, 0.22);
    site
}

/// An upright ring about the Z axis, lit round its inside and on its +Z face.
pub fn hoop(radius_m: f32, thickness_m: f32, color: u32) -> Site {
    let sides = 48;
    let layer = |out: f32, y: f32| ring(&circle(radius_m + out * thickness_m, sides), y * thickness_m);
    let section = [layer(0.0, -0.5), layer(0.8, -0.5), layer(1.0, 0.0), layer(0.8, 0.5), layer(0.0, 0.5)];
    let mut flat = Site::default();
    for (from, to) in section.iter().zip(&section[1..]) {
        flat.stone.band(from, to, [srgb(PALE); 2]);
    }
    flat.stone.band(&section[4], &section[0], [srgb(SLATE); 2]);
    flat.solid.add(&flat.stone, Affine3A::IDENTITY);
    flat.lights.band(&layer(-0.02, 0.18), &layer(-0.02, -0.18), [srgb(color); 2]);
    flat.light_loop(&circle(radius_m + thickness_m * 0.06, sides), thickness_m * 0.5, thickness_m * 0.13, color);
    let mut site = Site::default();
    site.add(&flat, upright(Vec3::ZERO));
    site
}
