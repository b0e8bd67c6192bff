// Lines, rings, blots of shade and glows: each a quad whose outline is worked out for each pixel.

const SEGMENT = 0.0;
const CIRCLE = 1.0;
const BLOT = 2.0;
const GLOW = 3.0;

struct Shape {
    // A line's start or a disc's middle. w: its half width or radius.
    @location(0) a: vec4f,
    // A line's end, or a disc's normal. w: the kind.
    @location(1) b: vec4f,
    @location(2) color: vec4f,
    // The share of a circle's radius that its band takes.
    @location(3) band: vec4f,
}

struct ShapePixel {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) kind: vec2f,
}

fn quad_corner(vertex: u32) -> vec2f {
    return vec2f(f32((0x32u >> vertex) & 1u), f32((0x2cu >> vertex) & 1u));
}

@vertex
fn shape_vertex(shape: Shape, @builtin(vertex_index) vertex: u32, @builtin(view_index) eye: u32) -> ShapePixel {
    let view = &frame.views[draw.first_view + eye];
    let corner = quad_corner(vertex) * 2.0 - 1.0;
    var color = shape.color;
    var world: vec3f;
    if shape.b.w == SEGMENT {
        let end = select(shape.a.xyz, shape.b.xyz, corner.x > 0.0);
        let to_eye = view.eye.xyz - end;
        let half_width = max(shape.a.w, 0.6 * length(to_eye) * view.eye.w);
        world = end + unit(cross(shape.b.xyz - shape.a.xyz, to_eye)) * half_width * corner.y;
    } else {
        let to_eye = view.eye.xyz - shape.a.xyz;
        let normal = select(shape.b.xyz, unit(to_eye), dot(shape.b.xyz, shape.b.xyz) == 0.0);
        let side = perpendicular(normal);
        world = shape.a.xyz + (side * corner.x + cross(normal, side) * corner.y) * shape.a.w;
        color.a *= 1.0 - fog_share(shape.a.y, to_eye.y, length(to_eye));
    }
    return ShapePixel(view.clip_from_world * vec4f(world, 1.0), corner, color, vec2f(shape.b.w, shape.band.x));
}

@fragment
fn shape_fragment(pixel: ShapePixel) -> @location(0) vec4f {
    let radius = length(pixel.corner);
    let blur = max(fwidth(radius), 1e-4);
    let inside = saturate(1.0 - radius * radius);
    var alpha = 1.0;
    var hides = 1.0;
    if pixel.kind.x == CIRCLE {
        alpha = saturate((1.0 - radius) / blur) * saturate((radius - 1.0 + pixel.kind.y) / blur + 1.0);
    } else if pixel.kind.x == BLOT {
        alpha = inside * inside;
    } else if pixel.kind.x == GLOW {
        alpha = inside * inside * 0.08 / (radius * radius + 0.08);
        hides = 0.0;
    }
    return vec4f(pixel.color.rgb, hides) * (pixel.color.a * alpha);
}

