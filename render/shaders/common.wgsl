// What every shader shares. `src/uniforms.rs` has the same structures, field for field.

const TAU = 6.28318530718;
const MAX_LIGHTS = 4u;

struct View {
    clip_from_world: mat4x4f,
    // w: the angle that one pixel covers.
    eye: vec4f,
    // The ray through clip position (x, y) is ahead + x * across + y * down.
    ahead: vec4f,
    across: vec4f,
    down: vec4f,
}

struct Light {
    // w: one over the square of its reach.
    position: vec4f,
    color: vec4f,
}

struct Frame {
    // Two eyes, their two reflections, and the sun's views for the moving and the still shadows.
    views: array<View, 6>,
    toward_sun: vec4f,
    sun_color: vec4f,
    // w: how bright the stars are.
    zenith: vec4f,
    // w: how much cloud there is.
    horizon: vec4f,
    // w: the strength of the light from the whole sky.
    sunset: vec4f,
    // w: the fog's density.
    haze: vec4f,
    // For each shadow map, a texel in metres and as a share of the map.
    shadow_texels: vec4f,
    // Where the viewer stands in the still shadow map, and one over its reach from there.
    shadow_focus: vec4f,
    fade: vec4f,
    // w: how far the vignette has closed.
    gaze: vec4f,
    lights: array<Light, MAX_LIGHTS>,
    light_count: u32,
    wide_shadow_filter: u32,
    emitter_count: u32,
    newest_trail_slot: u32,
    // Wraps at 100 TAU, so that any frequency in hundredths stays continuous.
    time_s: f32,
    newest_trail_age_s: f32,
    cloud_drift: f32,
    unused: f32,
}

struct Draw {
    // Meaning differs by shader.
    a: vec4f,
    b: vec4f,
    c: vec4f,
    first_view: u32,
}

// The three rows of an affine transform.
struct Rows {
    x: vec4f,
    y: vec4f,
    z: vec4f,
}

var<immediate> draw: Draw;
@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(2) var<storage> joints: array<Rows>;
@group(0) @binding(6) var moving_shadows: texture_depth_2d;
@group(0) @binding(7) var still_shadows: texture_depth_2d;
@group(0) @binding(8) var shadow_sampler: sampler_comparison;
@group(0) @binding(9) var noise: texture_2d<f32>;
@group(0) @binding(10) var noise_sampler: sampler;
@group(1) @binding(0) var base_texture: texture_2d<f32>;
@group(1) @binding(1) var base_sampler: sampler;

fn transform_point(rows: Rows, point: vec3f) -> vec3f {
    let p = vec4f(point, 1.0);
    return vec3f(dot(rows.x, p), dot(rows.y, p), dot(rows.z, p));
}

// By the cofactors, which is right under uneven scale. The result is not of unit length.
fn transform_normal(rows: Rows, n: vec3f) -> vec3f {
    let x = rows.x.xyz;
    let y = rows.y.xyz;
    let z = rows.z.xyz;
    return vec3f(dot(cross(y, z), n), dot(cross(z, x), n), dot(cross(x, y), n));
}

fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

fn blend_joints(indices: vec4u, weights: vec4f) -> Rows {
    let a = joints[indices.x];
    let b = joints[indices.y];
    let c = joints[indices.z];
    let d = joints[indices.w];
    return Rows(mat4x4f(a.x, b.x, c.x, d.x) * weights, mat4x4f(a.y, b.y, c.y, d.y) * weights, mat4x4f(a.z, b.z, c.z, d.z) * weights);
}

// Unfolds a direction from the octahedron that it was stored on.
fn unfold_normal(folded: vec2f) -> vec3f {
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    let overlap = max(-z, 0.0);
    return vec3f(folded + select(vec2f(overlap), vec2f(-overlap), folded >= vec2f(0.0)), z);
}

// Any unit vector at right angles to the unit vector `n`.
fn perpendicular(n: vec3f) -> vec3f {
    return normalize(cross(n, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(n.y) > 0.99)));
}

// Four numbers from 0 to 1 that look unrelated to each other and to those of any other seed.
fn random4(seed: u32) -> vec4f {
    var v = vec4u(seed) * vec4u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du, 0x27d4eb2fu) + vec4u(1u, 77u, 991u, 7919u);
    v = (v ^ (v >> vec4u(15u))) * 0x2c1b3c6du;
    v = (v ^ (v.yzwx >> vec4u(13u))) * 0x297a2d39u;
    return vec4f((v ^ (v >> vec4u(16u))) >> vec4u(8u)) / 16777216.0;
}

// Leaves colours below the knee alone and rolls the rest off toward white, keeping their hue.
fn tone_map(color: vec3f) -> vec3f {
    const KNEE = 0.6;
    let peak = max(max(color.r, color.g), max(color.b, 1e-6));
    let over = max(peak - KNEE, 0.0);
    let shown = min(peak, KNEE) + over * (1.0 - KNEE) / (over + 1.0 - KNEE);
    let lost = peak - shown;
    return mix(color * (shown / peak), vec3f(shown), lost / (lost + 5.0));
}

// Adds half a step of the sRGB target, which hides the bands in a slow gradient.
fn dither(color: vec3f, pixel: vec2f) -> vec3f {
    let grain = fract(dot(pixel, vec2f(0.7548777, 0.5698403))) - 0.5;
    return color + grain * sqrt(max(color, vec3f(0.0))) / 120.0;
}

// The corners of one triangle that covers the screen.
fn screen_corner(vertex: u32) -> vec2f {
    return vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0;
}

