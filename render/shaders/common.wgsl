// What every shader shares. `src/uniforms.rs` has the same structures, field for field.
//
// `build/flatten.rs` inlines every function, so one that is not an entry point may return only at its end. A function
// whose name ends in `_half` may be run in half precision.

const TAU = 6.28318530718;
const NONE = 0xffffffffu;

// What a pipeline is specialised for, as in `src/recipe.rs`. It is a constant by the time that a driver compiles the
// shader, so a branch on it costs nothing.
var<private> traits: u32;
const POSED = 0x1u;
const TWO_SIDED = 0x2u;
const CUT = 0x4u;
const BLEND = 0x8u;
// It takes a `Look`: a glow, a dissolve, a ghost's outline. Scenery does not.
const FIGURE = 0x10u;
const OUTLINE = 0x20u;
const WIDE_SHADOWS = 0x40u;
const MAPS = 0x80u;
const INSET = 0x100u;
const CLOUDS = 0x200u;
const SEA = 0x400u;
const SKIN = 0x800u;
const BURST = 0x1000u;
const POINT_TRAIL = 0x2000u;
const BODY_TRAIL = 0x4000u;
const AURA = 0x8000u;

fn has(any_of: u32) -> bool {
    return (traits & any_of) != 0u;
}

struct View {
    clip_from_world: mat4x4f,
    // w: the angle that one pixel covers.
    eye: vec4f,
    // The ray through clip position (x, y) is ahead + x * across + y * down.
    ahead: vec4f,
    across: vec4f,
    down: vec4f,
}

// Four lamps side by side, which are worked out together with no loop.
struct Lamps {
    // The x, y and z of each; then one over the square of its reach.
    places: array<vec4f, 4>,
    // Red, green and blue. Scenery has a level's own lamps baked into it, so it sees those as black.
    colors: array<vec4f, 3>,
    colors_on_scenery: array<vec4f, 3>,
}

struct Blow {
    // w: one over the square of its reach.
    position: vec4f,
    // w: its age.
    direction: vec4f,
}

// All that the CPU can work out from the sky alone.
struct Daylight {
    // w: the brightness above which colours roll off.
    toward_sun: vec4f,
    // w: what is left above that.
    sun_color: vec4f,
    // Ambient light on average, what facing up adds, and what facing sideways adds, away from and toward the sun.
    // The first w: how much it differs by compass bearing.
    ambient: array<vec4f, 4>,
    // w: the share of the sun that comes round an edge.
    rim_light: vec4f,
    // w: the fill from the viewer's side.
    toon_light: vec4f,
    // Clouds' undersides, away from and toward the sun. w: the noise at which they start; how bright the stars are.
    undersides: array<vec4f, 2>,
    // w: the fog's density.
    haze: vec4f,
}

struct Frame {
    // Two eyes, their two reflections, and the sun's views for the moving and the still shadows.
    views: array<View, 6>,
    day: Daylight,
    // For each shadow map, a texel in metres and as a share of the map.
    shadow_texels: vec4f,
    // Where the viewer stands in the still shadow map.
    shadow_focus: vec4f,
    // For each shadow map, its strength in its middle and how that falls toward its edge.
    shadow_fades: vec4f,
    fade: vec4f,
    // w: how far the vignette has closed.
    gaze: vec4f,
    lamps: Lamps,
    blows: array<Blow, 2>,
    scenery_light_count: u32,
    light_count: u32,
    emitter_count: u32,
    newest_trail_slot: u32,
    // Wraps at 100 TAU, so that any frequency in hundredths stays continuous.
    time_s: f32,
    newest_trail_age_s: f32,
    cloud_drift: f32,
    unused: f32,
}

// But for the view, meanings differ by shader.
struct Draw {
    a: vec4f,
    b: vec4f,
    c: vec4f,
    first_view: u32,
    first: u32,
    count: u32,
    stride: u32,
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
@group(0) @binding(11) var sky_table: texture_2d<f32>;
@group(0) @binding(12) var table_sampler: sampler;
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

// Leaves colours below the knee alone and rolls the rest off toward white, keeping their hue. `grain` adds up to half a
// step of the sRGB target, which hides the bands in a slow gradient.
fn tone_map_half(color: vec3f, grain: f32) -> vec3f {
    let peak = max(max(color.r, color.g), max(color.b, 1e-4));
    let knee = frame.day.toward_sun.w;
    let room = frame.day.sun_color.w;
    // Three short chains that do not wait for each other, since a GPU idles between dependent steps.
    let over = max(peak - knee, 0.0);
    let shown = min(peak, knee) + over * room / (over + room);
    let lost = max(peak - (knee + 0.6 * room), 0.0);
    let whitened = lost / (lost + 5.0);
    return (color * ((1.0 - whitened) / peak) + whitened) * (shown + grain * sqrt(min(peak, 1.0)));
}

fn to_screen(color: vec3f, pixel: vec2f) -> vec3f {
    return tone_map_half(color, fract(dot(pixel, vec2f(0.7548777, 0.5698403))) * (1.0 / 120.0) - 0.5 / 120.0);
}

// The corners of one triangle that covers the screen.
fn screen_corner(vertex: u32) -> vec2f {
    return vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0;
}

