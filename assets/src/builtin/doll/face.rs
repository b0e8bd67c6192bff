//! The doll's face: two lights on the visor and a mouth on the chin, with morph targets named as ARKit's shapes.

use glam::{Vec2, Vec3, vec2};

use super::anatomy;
use super::paint::Paint;
use crate::builtin::field::sample;
use crate::{FaceShape, Mesh, Morph, MorphOffsets, Primitive, Side};

/// How far the features stand off the head. Any less, and a blend of two shapes cuts into the keel of the face.
const LIFT_M: f32 = 0.0016;
const COLUMNS: usize = 13;
const ROWS: usize = 3;

const EYE_M: Vec2 = vec2(0.028, 1.641);
const EYE_RADII_M: Vec2 = vec2(0.0105, 0.0115);
const MOUTH_Y_M: f32 = 1.583;
const MOUTH_RADII_M: Vec2 = vec2(0.0125, 0.0011);

/// The shapes that it has, each with its twin on the other side.
const SHAPES: [FaceShape; 16] = {
    use FaceShape::*;
    [
        EyeBlinkLeft,
        EyeSquintLeft,
        EyeWideLeft,
        EyeLookUpLeft,
        EyeLookDownLeft,
        EyeLookInLeft,
        EyeLookOutLeft,
        BrowDownLeft,
        BrowInnerUp,
        JawOpen,
        MouthFunnel,
        MouthPucker,
        MouthSmileLeft,
        MouthFrownLeft,
        MouthStretchLeft,
        MouthClose,
    ]
};

/// A mesh whose one primitive follows the first joint of its skin.
pub fn mesh() -> Mesh {
    let shapes: Vec<FaceShape> = SHAPES.into_iter().flat_map(FaceShape::with_twin).collect();
    let positions = points(None);
    let offsets = |&shape: &FaceShape| {
        let moves = (0..).zip(points(Some(shape)).into_iter().zip(&positions).map(|(moved, &rest)| moved - rest));
        let (vertices, positions) = moves.filter(|(_, offset)| *offset != Vec3::ZERO).unzip();
        MorphOffsets { vertices, positions, ..MorphOffsets::default() }
    };
    let (light, dark) = (Paint { edge_m: 0.008, trim: 0.92 }, Paint { edge_m: 0.004, trim: 0.0 });
    let quad = |at: usize| [at, at + ROWS, at + 1, at + 1, at + ROWS, at + ROWS + 1].map(|corner| corner as u32);
    let is_inside = |at: &usize| at % ROWS < ROWS - 1 && at / ROWS % COLUMNS < COLUMNS - 1;
    let primitive = Primitive {
        morphs: shapes.iter().map(offsets).collect(),
        normals: positions.iter().map(|&point| sample(&anatomy::head, point, 0.003).1).collect(),
        uvs: [light, light, dark].into_iter().flat_map(|paint| [paint.uv(); COLUMNS * ROWS]).collect(),
        joints: vec![[0; 4]; positions.len()],
        weights: vec![[1.0, 0.0, 0.0, 0.0]; positions.len()],
        indices: (0..positions.len()).filter(is_inside).flat_map(quad).collect(),
        positions,
        material: Some(0),
        ..Primitive::default()
    };
    let morphs = shapes.iter().map(|shape| Morph { name: shape.name().into(), ..Morph::default() }).collect();
    Mesh { name: "face".into(), primitives: vec![primitive], morphs, _more: () }
}

/// The left eye, the right eye and the mouth, each a grid that runs upward and then towards the doll's left.
fn points(shape: Option<FaceShape>) -> Vec<Vec3> {
    let grid = (0..COLUMNS * ROWS).map(|at| {
        // Columns crowd at the ends, where the outline turns fastest.
        let across = (std::f32::consts::PI * (at / ROWS) as f32 / (COLUMNS - 1) as f32).cos();
        (across, (at % ROWS) as f32 / (ROWS - 1) as f32)
    });
    let eyes =
        Side::BOTH.into_iter().flat_map(|side| grid.clone().map(move |(across, up)| eye(side, across, up, shape)));
    eyes.chain(grid.clone().map(|(across, up)| mouth(across, up, shape))).map(onto_head).collect()
}

/// `across` runs from -1 to 1 along X, and `up` from 0 at the lower lid to 1 at the upper.
fn eye(side: Side, across: f32, up: f32, shape: Option<FaceShape>) -> Vec2 {
    use FaceShape::*;
    let (outward, round) = (across * side.sign(), (1.0 - across * across).max(0.0).powf(0.4));
    let (mut low, mut high, mut wide, mut shift_m) = (-round, round, 1.0, Vec2::ZERO);
    match shape.map(|shape| if side == Side::Left { shape } else { shape.mirrored() }) {
        Some(EyeBlinkLeft) => (low, high, wide) = (-0.15 - 0.33 * round, -0.15 - 0.17 * round, 1.15),
        Some(EyeSquintLeft) => (low, wide) = (0.7 * round, 1.2),
        Some(EyeWideLeft) => (low, high, wide) = (-1.15 * round, 1.3 * round, 1.15),
        Some(BrowDownLeft) => high = (0.3 + 0.55 * outward).clamp(low, high),
        Some(BrowInnerUp) => high = (0.55 - 0.55 * outward).clamp(low, high),
        Some(EyeLookUpLeft) => shift_m.y = 0.007,
        Some(EyeLookDownLeft) => shift_m.y = -0.007,
        Some(EyeLookInLeft) => shift_m.x = -0.009 * side.sign(),
        Some(EyeLookOutLeft) => shift_m.x = 0.009 * side.sign(),
        _ => {}
    }
    EYE_M * vec2(side.sign(), 1.0) + EYE_RADII_M * vec2(across * wide, low + (high - low) * up) + shift_m
}

fn mouth(across: f32, up: f32, shape: Option<FaceShape>) -> Vec2 {
    use FaceShape::*;
    let round = (1.0 - across * across).max(0.0).sqrt();
    let rest_m = vec2(across * MOUTH_RADII_M.x, (2.0 * up - 1.0) * round * MOUTH_RADII_M.y + 0.001 * across * across);
    let opened = |down_m: f32, up_m: f32| vec2(0.0, round * (up_m * up - down_m * (1.0 - up)));
    let narrowed = |share: f32| vec2(-share * rest_m.x, 0.0);
    let corner = |side: Side, outward_m: f32, up_m: f32| {
        let pull = (across * side.sign()).max(0.0);
        vec2(outward_m * side.sign() * pull, up_m * pull * pull)
    };
    let change_m = match shape {
        Some(JawOpen) => opened(0.016, 0.002) + narrowed(0.1),
        Some(MouthClose) => -opened(0.016, 0.002),
        Some(MouthFunnel) => opened(0.003, 0.004) + narrowed(0.45),
        Some(MouthPucker) => opened(0.002, 0.002) + narrowed(0.7),
        Some(MouthSmileLeft) => corner(Side::Left, 0.005, 0.007) + opened(0.0015, 0.0),
        Some(MouthSmileRight) => corner(Side::Right, 0.005, 0.007) + opened(0.0015, 0.0),
        Some(MouthFrownLeft) => corner(Side::Left, 0.0, -0.006),
        Some(MouthFrownRight) => corner(Side::Right, 0.0, -0.006),
        Some(MouthStretchLeft) => corner(Side::Left, 0.007, 0.0),
        Some(MouthStretchRight) => corner(Side::Right, 0.007, 0.0),
        _ => Vec2::ZERO,
    };
    vec2(0.0, MOUTH_Y_M) + rest_m + change_m
}

/// The point just in front of the head, as seen from straight ahead.
fn onto_head(point_m: Vec2) -> Vec3 {
    (0..24).fold(point_m.extend(-0.15), |point, _| point + Vec3::Z * (anatomy::head(point) - LIFT_M))
}
