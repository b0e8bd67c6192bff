//! The structures that the shaders read, field for field. The shaders say what each spare `w` holds.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec4};

pub(crate) const MAX_LIGHTS: usize = 4;
/// In place of an index.
pub(crate) const NONE: u32 = u32::MAX;
/// What the particle kernel writes for each.
pub(crate) const PARTICLE_BYTES: usize = 32;

/// Where each pass finds its views in [`Frame::views`].
pub(crate) const EYES: u32 = 0;
pub(crate) const REFLECTED_EYES: u32 = 2;
pub(crate) const MOVING_SHADOW_VIEW: u32 = 4;
pub(crate) const STILL_SHADOW_VIEW: u32 = 5;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct View {
    pub clip_from_world: Mat4,
    pub eye: Vec4,
    pub ahead: Vec4,
    pub across: Vec4,
    pub down: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Lamps {
    pub places: Mat4,
    pub colors: [Vec4; 3],
    pub colors_on_scenery: [Vec4; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Daylight {
    pub toward_sun: Vec4,
    pub sun_color: Vec4,
    pub ambient: [Vec4; 4],
    pub rim_light: Vec4,
    pub toon_light: Vec4,
    pub undersides: [Vec4; 2],
    pub haze: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Frame {
    pub views: [View; 6],
    pub day: Daylight,
    pub shadow_texels: Vec4,
    pub shadow_focus: Vec4,
    pub shadow_fades: Vec4,
    pub fade: Vec4,
    pub gaze: Vec4,
    pub lamps: Lamps,
    pub blows: [[Vec4; 2]; 2],
    pub scenery_light_count: u32,
    pub light_count: u32,
    pub emitter_count: u32,
    pub newest_trail_slot: u32,
    pub time_s: f32,
    pub newest_trail_age_s: f32,
    pub cloud_drift: f32,
    pub unused: f32,
}

/// The push constants.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Draw {
    pub values: [Vec4; 3],
    pub first_view: u32,
    pub first: u32,
    pub count: u32,
    pub stride: u32,
}

/// The three rows of an affine transform.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Rows(pub [Vec4; 3]);

impl From<Affine3A> for Rows {
    fn from(affine: Affine3A) -> Rows {
        let rows = Mat4::from(affine).transpose();
        Rows([rows.x_axis, rows.y_axis, rows.z_axis])
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Object {
    pub world_from_model: Rows,
    pub tint: Vec4,
    pub glow: Vec4,
    pub dissolve: Vec4,
    pub first_joint: u32,
    pub first_material: u32,
    pub first_sum: u32,
    pub morph_step: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Material {
    pub base_color: Vec4,
    pub emissive: Vec4,
    pub mode: Vec4,
    pub u: Vec4,
    pub v: Vec4,
    /// `w` is whether it has a matcap, which only the CPU reads.
    pub maps: Vec4,
    pub shade: Vec4,
    pub rim: Vec4,
    pub matcap: Vec4,
    pub outline: Vec4,
    pub toon: Vec4,
    pub extra: Vec4,
    pub quarter_turn: Vec4,
    pub scroll: Vec4,
}

/// One vertex of one morph target, in shares of the target's reach.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MorphOffset {
    pub sum: u32,
    pub position: [i16; 3],
    pub normal: [i16; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MorphJob {
    pub first_offset: u32,
    pub count: u32,
    pub position_steps: f32,
    pub normal_steps: f32,
}

/// How far all targets together move one vertex's position and its normal.
pub(crate) type MorphSum = [[i32; 4]; 2];

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: [i16; 2],
    pub uv: [f32; 2],
    pub color: [u8; 4],
    pub material: u32,
    /// For a still vertex its baked light, and for a posed one its place among the morph sums or [`NONE`].
    pub extra: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Influences {
    pub joints: [u16; 4],
    /// They sum to 255, and the first is the largest.
    pub weights: [u8; 4],
}

/// One instance of a mesh.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Instance {
    pub node: u32,
    pub object: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SurfacePoint {
    pub position: Vec3,
    /// Folded: the normal, and the way along the limb.
    pub directions: [[i8; 2]; 2],
    pub influences: Influences,
    pub color: [u8; 3],
    pub carrier: u8,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Emitter {
    pub first_particle: u32,
    pub seed: u32,
    pub source: u32,
    pub track: u32,
    pub first_point: u32,
    pub first_number: u32,
    pub kept: u32,
    pub shape: u32,
    pub position: Vec4,
    pub direction: Vec4,
    pub ranges: Vec4,
    pub launch: Vec4,
    pub forces: Vec4,
    pub by_speed: Vec4,
    pub style: Vec4,
    pub options: Vec4,
    pub tint: Vec4,
    pub rim: Vec4,
    pub sizes: [f32; 4],
    pub colors: [Vec4; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Shape {
    pub a: Vec4,
    pub b: Vec4,
    pub color: Vec4,
    pub band: Vec4,
}

/// Folds a direction onto an octahedron, in two 16-bit numbers.
pub(crate) fn fold_normal(normal: Vec3) -> [i16; 2] {
    let n = normal / normal.abs().element_sum().max(f32::MIN_POSITIVE);
    let folded =
        if n.z >= 0.0 { [n.x, n.y] } else { [(1.0 - n.y.abs()).copysign(n.x), (1.0 - n.x.abs()).copysign(n.y)] };
    folded.map(|value| (value * 32767.0).round() as i16)
}

/// The unit direction that [`fold_normal`] was given.
pub(crate) fn unfold_normal(folded: [i16; 2]) -> Vec3 {
    let [x, y] = folded.map(|value| f32::from(value) / 32767.0);
    let z = 1.0 - x.abs() - y.abs();
    let overlap = (-z).max(0.0);
    Vec3::new(x - overlap.copysign(x), y - overlap.copysign(y), z).normalize()
}
