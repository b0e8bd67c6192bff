// Draws the particles that `flight.wgsl` has worked out, with one triangle each.

// No particle covers more than this angle from its middle, which bounds overdraw.
const MAX_RADIUS_RAD = 0.2;

// All but the position is in half floats and bytes.
struct Particle {
    position: vec3f,
    // Its radius; how much it hides; how firmly it lies on the skin.
    style: u32,
    // Its streak, and the folded normal of the skin.
    streak: vec2u,
    color: vec2u,
}

@group(0) @binding(16) var<storage> particles: array<Particle>;

struct ParticlePixel {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

// A corner of the smallest triangle round the unit circle.
fn circle_corner(vertex: u32) -> vec2f {
    let index = vertex % 3u;
    return select(vec2f(-1.0, select(1.732, -1.732, index == 1u)), vec2f(2.0, 0.0), index == 0u);
}

// draw.a: for particles on a skin, the light at its outline.
@vertex
fn particle_vertex(@builtin(vertex_index) vertex: u32, @builtin(view_index) eye: u32) -> ParticlePixel {
    let particle = particles[vertex / 3u];
    let view = &frame.views[draw.first_view + eye];
    let to_eye = view.eye.xyz - particle.position;
    let square = dot(to_eye, to_eye) + 1e-8;
    let facing = to_eye * inverseSqrt(square);
    let distance_m = square * inverseSqrt(square);
    let true_radius = unpack2x16float(particle.style).x;
    let style = unpack4x8unorm(particle.style).zw;
    var color = vec4f(unpack2x16float(particle.color.x), unpack2x16float(particle.color.y));
    if has(SKIN) {
        let square_on = dot(unit(unfold_normal(unpack4x8snorm(particle.streak.y).zw)), facing);
        let edge = saturate(1.0 - 1.5 * abs(square_on));
        color = vec4f(color.rgb + draw.a.rgb * (edge * edge * style.y), color.a * (1.0 - 0.8 * style.y * saturate(-3.0 * square_on)));
    }

    // One smaller than a pixel would twinkle, so it is drawn a pixel wide and fainter.
    let radius = min(max(true_radius, 1.1 * distance_m * view.eye.w), distance_m * MAX_RADIUS_RAD);
    // Square to the eye and to its streak, which gets a nudge so that there always is one.
    let across = cross(facing, vec3f(unpack2x16float(particle.streak.x), unpack2x16float(particle.streak.y).x) + vec3f(3e-6, 1e-5, 2e-6));
    let streak2 = dot(across, across) + 1e-20;
    let side = across * inverseSqrt(streak2);
    let half_streak = min(0.5 * streak2 * inverseSqrt(streak2), distance_m * MAX_RADIUS_RAD);
    let half_length = radius + half_streak;
    color.a *= saturate(true_radius * (true_radius + half_streak) / (radius * half_length)) * saturate((distance_m - true_radius - 0.14) * 6.25);

    // One that cannot be seen shrinks to a point.
    let corner = circle_corner(vertex) * step(0.002, color.a);
    // A large puff stands a little forward, so that the surface it came from does not slice it.
    let middle = particle.position + facing * min(radius * 0.5, distance_m * 0.1);
    let world = middle + cross(side, facing) * (corner.x * half_length) + side * (corner.y * radius);
    return ParticlePixel(view.clip_from_world * vec4f(world, 1.0), corner, vec4f(color.rgb, style.x) * color.a);
}

@fragment
fn particle_fragment(pixel: ParticlePixel) -> @location(0) vec4f {
    let inside = saturate(1.0 - dot(pixel.corner, pixel.corner));
    return pixel.color * inside * inside;
}

// One of each draw.stride from draw.first, as a solid speck whose full radius is draw.a.x.
@vertex
fn particle_shadow_vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let particle = particles[draw.first + vertex / 3u * draw.stride];
    let corner = circle_corner(vertex) * (draw.a.x * sqrt(unpack2x16float(particle.color.y).y));
    let side = perpendicular(frame.day.toward_sun.xyz);
    let world = particle.position + side * corner.x + cross(frame.day.toward_sun.xyz, side) * corner.y;
    return frame.views[draw.first_view].clip_from_world * vec4f(world, 1.0);
}

