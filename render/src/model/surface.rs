//! Points spread evenly over what can be seen of an avatar, for particles to start from.

use std::f32::consts::TAU;

use echoform_assets::{AlphaMode, Image, Material, Model, Wrap};
use glam::{Vec2, Vec3, Vec4};

use super::BatchKind;
use super::build::Built;
use crate::cull::Sphere;
use crate::library::SURFACE_POINTS;
use crate::uniforms::{SurfacePoint, Vertex, fold_normal, unfold_normal};

/// How many of its joints a trail remembers. Points on the others ride on the nearest ancestor that is one.
pub(crate) const CARRIERS: usize = 32;
/// The points are chosen from this many, by how much of each shows from this many directions.
const CANDIDATES: u32 = 3 * SURFACE_POINTS;
const VIEWS: u32 = 16;

/// A place on a triangle.
struct Candidate {
    at_rest: Vec3,
    in_bind: Vec3,
    nearest_vertex: usize,
    color: Vec3,
}

/// The points, ordered so that any run of them covers the skin evenly; the carriers' joints; and [`Surface::breadth`].
///
/// [`Surface::breadth`]: super::Surface::breadth
pub(super) fn scatter(model: &Model, built: &Built) -> Option<(Vec<SurfacePoint>, Vec<usize>, f32)> {
    let (candidates, area) = candidates(model, built)?;
    let mut total = 0.0;
    let mut running = visible_areas(&candidates, area);
    running.iter_mut().for_each(|own| (*own, total) = (total + *own, total + *own));
    let chosen = (0..SURFACE_POINTS).map(|number| {
        let along = evenly(number, 0.618_033_988_749_9) * total;
        &candidates[running.partition_point(|&area| area < along).min(candidates.len() - 1)]
    });

    let joint_of = |candidate: &Candidate| usize::from(built.influences[candidate.nearest_vertex].joints[0]);
    let mut shares = vec![(0u32, Vec3::ZERO); built.joints.len()];
    for candidate in chosen.clone() {
        let (count, sum) = &mut shares[joint_of(candidate)];
        (*count, *sum) = (*count + 1, *sum + candidate.in_bind);
    }
    let mut carriers: Vec<usize> = (0..shares.len()).collect();
    carriers.sort_by_key(|&joint| std::cmp::Reverse(shares[joint].0));
    carriers.truncate(CARRIERS);
    // Only a joint of the same skin has the same bind space.
    let carrier_of = |joint: usize| {
        let mut lineage = std::iter::successors(Some(built.joints[joint].node), |&node| model.nodes[node].parent);
        let skin = built.joint_skins[joint];
        let stands_in = |carrier: usize| carrier == joint || skin.is_some() && built.joint_skins[carrier] == skin;
        let found =
            lineage.find_map(|node| carriers.iter().position(|&c| built.joints[c].node == node && stands_in(c)));
        found.unwrap_or(CARRIERS) as u8
    };
    // A limb runs from its joint toward the middle of its skin.
    let limb_of = |joint: usize| {
        let (count, sum) = shares[joint];
        sum / count as f32 - Vec3::from(built.joints[joint].node_from_bind.inverse().translation)
    };
    let of_joints: Vec<_> = (0..built.joints.len()).map(|joint| (carrier_of(joint), limb_of(joint))).collect();

    let point = |candidate: &Candidate| {
        let (carrier, limb) = of_joints[joint_of(candidate)];
        let normal = unfold_normal(built.vertices[candidate.nearest_vertex].normal);
        let along_limb = limb.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
        SurfacePoint {
            position: candidate.in_bind,
            directions: [normal, along_limb].map(|direction| fold_normal(direction).map(|wide| (wide >> 8) as i8)),
            influences: built.influences[candidate.nearest_vertex],
            color: candidate.color.to_array().map(|value| (value.sqrt() * 255.0 + 0.5) as u8),
            carrier,
        }
    };
    let first = &built.joints[carriers[0]];
    let breadth = total.sqrt() / (first.model_from_node_at_rest * first.node_from_bind).matrix3.row(0).length();
    Some((chosen.map(point).collect(), carriers, breadth))
}

/// Multiples of an irrational number fill 0 to 1 evenly wherever they start and stop.
fn evenly(number: u32, step: f64) -> f32 {
    (f64::from(number) * step).fract() as f32
}

/// Places at even steps of area, in the triangles' order and without those that are cut away; and the whole area.
fn candidates(model: &Model, built: &Built) -> Option<(Vec<Candidate>, f32)> {
    let at_rest: Vec<Vec3> = (0..built.influences.len()).map(|vertex| built.rest_position(vertex)).collect();
    let mut total = 0.0;
    let mut running_areas = Vec::new();
    for batch in &built.batches {
        let BatchKind::Posed { whole, .. } = &batch.kind else { continue };
        for triangle in built.indices[whole.start as usize..whole.end as usize].as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| at_rest[vertex as usize]);
            total += f64::from((b - a).cross(c - a).length() / 2.0);
            running_areas.push((total, triangle.map(|vertex| vertex as usize)));
        }
    }
    if !(total as f32).is_normal() {
        return None;
    }
    let plain = Material::default();
    let candidate = |number: u32| {
        let along = (f64::from(number) + 0.5) / f64::from(CANDIDATES) * total;
        let triangle = running_areas[running_areas.partition_point(|&(area, _)| area < along)].1;
        let (u, v) = (evenly(number, 0.754_877_666_246_7), evenly(number, 0.569_840_290_998));
        let shares = if u + v > 1.0 { Vec3::new(1.0 - u, 1.0 - v, u + v - 1.0) } else { Vec3::new(u, v, 1.0 - u - v) };
        let blend = |[a, b, c]: [Vec3; 3]| a * shares.x + b * shares.y + c * shares.z;
        let corners = triangle.map(|vertex| &built.vertices[vertex]);
        let nearest = corners[shares.max_position()];
        let uv = blend(corners.map(|corner| Vec2::from(corner.uv).extend(0.0))).truncate();
        let material = model.materials.get(built.posed_sources[nearest.material as usize]).unwrap_or(&plain);
        Some(Candidate {
            at_rest: blend(triangle.map(|vertex| at_rest[vertex])),
            in_bind: blend(corners.map(|corner| corner.position)),
            nearest_vertex: triangle[shares.max_position()],
            color: color_at(model, material, nearest, uv)?,
        })
    };
    let candidates: Vec<Candidate> = (0..CANDIDATES).filter_map(candidate).collect();
    (!candidates.is_empty()).then_some((candidates, total as f32))
}

/// The colour of a place, unless it is more hole than surface.
fn color_at(model: &Model, material: &Material, vertex: &Vertex, uv: Vec2) -> Option<Vec3> {
    let texture = |image: Option<usize>| image.and_then(|image| texel(&model.images[image], uv)).unwrap_or(Vec4::ONE);
    let base = material.base_color * texture(material.base_color_image) * as_light(vertex.color);
    let least_alpha = match material.alpha {
        AlphaMode::Opaque => f32::MIN,
        AlphaMode::Mask(cutoff) => cutoff,
        AlphaMode::Blend => 0.3,
    };
    (base.w >= least_alpha).then(|| base.truncate() + material.emissive * texture(material.emissive_image).truncate())
}

fn texel(image: &Image, uv: Vec2) -> Option<Vec4> {
    let index = |at: f32, side: u32, wrap: Wrap| {
        let share = match wrap {
            Wrap::Repeat => at.rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => at,
        };
        ((share * side as f32) as u32).min(side.saturating_sub(1)) as usize
    };
    let (x, y) = (index(uv.x, image.width, image.wrap[0]), index(uv.y, image.height, image.wrap[1]));
    image.rgba.as_chunks().0.get(y * image.width as usize + x).copied().map(as_light)
}

/// Squaring is near enough to undoing sRGB.
fn as_light(stored: [u8; 4]) -> Vec4 {
    let stored = Vec4::from(stored.map(f32::from)) / 255.0;
    stored * stored.with_w(1.0)
}

/// How much of a picture each candidate takes, as the mean of views from all round. Each cell of a picture is shared
/// among the candidates at its front, so a body under clothes gets nothing, and ten cards of hair get as much as one.
fn visible_areas(candidates: &[Candidate], area: f32) -> Vec<f32> {
    let Sphere { center, radius_m } = Sphere::around_points(candidates.iter().map(|candidate| candidate.at_rest));
    let cell_m = (3.0 * (area / CANDIDATES as f32).sqrt()).max(radius_m / 128.0);
    let side = (2.0 * radius_m / cell_m) as usize + 2;
    let mut areas = vec![0.0; candidates.len()];
    for view in 0..VIEWS {
        let height = (2 * view + 1) as f32 / VIEWS as f32 - 1.0;
        let level = Vec2::from_angle(evenly(view, 0.618_033_988_749_9) * TAU) * (1.0 - height * height).sqrt();
        let ahead = Vec3::new(level.x, height, level.y);
        let (across, down) = ahead.any_orthonormal_pair();
        let project = |candidate: &Candidate| {
            let offset = candidate.at_rest - center;
            let index = |axis: Vec3| (((offset.dot(axis) + radius_m) / cell_m) as usize).min(side - 1);
            (index(down) * side + index(across), offset.dot(ahead))
        };
        let projected: Vec<(usize, f32)> = candidates.iter().map(project).collect();
        let (mut fronts, mut sums) = (vec![f32::MAX; side * side], vec![Vec2::ZERO; side * side]);
        projected.iter().for_each(|&(cell, depth)| fronts[cell] = fronts[cell].min(depth));
        // It falls off steeply, or a scalp would show through the hair that lies a little above it.
        let claim = |&(cell, depth): &(usize, f32)| (1.0 - (depth - fronts[cell]) / cell_m).max(0.0).powi(4);
        let shown = || projected.iter().map(|place| (place.0, claim(place))).enumerate().filter(|it| it.1.1 > 0.0);
        shown().for_each(|(_, (cell, claim))| sums[cell] += Vec2::new(claim, 1.0));
        for (candidate, (cell, claim)) in shown() {
            let Vec2 { x: claims, y: count } = sums[cell];
            // A lone candidate in a cell is at an outline, and does not fill it.
            areas[candidate] += cell_m * cell_m / VIEWS as f32 * (count / 4.0).min(1.0) * claim / claims;
        }
    }
    areas
}
