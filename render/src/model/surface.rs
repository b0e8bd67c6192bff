//! Points spread evenly over an avatar's skin, for particles to start from.

use echoform_assets::Model;
use glam::Vec3;

use super::BatchKind;
use super::build::Built;
use crate::uniforms::SurfacePoint;

/// How many each avatar has.
pub(crate) const SURFACE_POINTS: u32 = 16_384;
/// How many of its joints a trail remembers. Points on the others ride on the nearest ancestor that is one.
pub(crate) const CARRIERS: usize = 32;

/// The points, ordered so that any run of them covers the skin evenly, and the carriers' joints.
pub(super) fn scatter(model: &Model, built: &Built) -> Option<(Vec<SurfacePoint>, Vec<usize>)> {
    let at_rest: Vec<Vec3> = (0..built.influences.len()).map(|vertex| built.rest_position(vertex)).collect();
    let mut total = 0.0;
    let mut running_areas = Vec::new();
    for batch in &built.batches {
        let BatchKind::Posed { whole, .. } = &batch.kind else { continue };
        for triangle in built.indices[whole.start as usize..whole.end as usize].as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| at_rest[vertex as usize]);
            total += f64::from((b - a).cross(c - a).length());
            running_areas.push((total, triangle));
        }
    }
    if !total.is_normal() {
        return None;
    }

    let point = |number: u32| {
        // Multiples of irrational numbers fill a range evenly wherever they start and stop.
        let [along, u, v] = [0.618_033_988_749_9, 0.754_877_666_246_7, 0.569_840_290_998]
            .map(|step| (f64::from(number) * step).fract());
        let triangle = running_areas[running_areas.partition_point(|&(area, _)| area < along * total)].1;
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        let shares = Vec3::new(u as f32, v as f32, (1.0 - u - v) as f32);
        let [a, b, c] = triangle.map(|vertex| built.vertices[vertex as usize].position);
        let nearest = triangle[shares.max_position()] as usize;
        SurfacePoint {
            position: a * shares.x + b * shares.y + c * shares.z,
            normal: built.vertices[nearest].normal,
            influences: built.influences[nearest],
            carrier: 0,
        }
    };
    let mut points: Vec<SurfacePoint> = (0..SURFACE_POINTS).map(point).collect();

    let mut counts = vec![0; built.joints.len()];
    points.iter().for_each(|point| counts[usize::from(point.influences.joints[0])] += 1);
    let mut carriers: Vec<usize> = (0..counts.len()).collect();
    carriers.sort_by_key(|&joint| std::cmp::Reverse(counts[joint]));
    carriers.truncate(CARRIERS);
    // Only a joint of the same skin has the same bind space.
    let carrier_of = |joint: usize| {
        let mut lineage = std::iter::successors(Some(built.joints[joint].node), |&node| model.nodes[node].parent);
        let skin = built.joint_skins[joint];
        let stands_in = |carrier: usize| carrier == joint || skin.is_some() && built.joint_skins[carrier] == skin;
        let found =
            lineage.find_map(|node| carriers.iter().position(|&c| built.joints[c].node == node && stands_in(c)));
        found.unwrap_or(CARRIERS) as u32
    };
    let joint_carriers: Vec<u32> = (0..built.joints.len()).map(carrier_of).collect();
    points.iter_mut().for_each(|point| point.carrier = joint_carriers[usize::from(point.influences.joints[0])]);
    Some((points, carriers))
}
