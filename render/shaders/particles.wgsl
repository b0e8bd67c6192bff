// Particles with no state. Each is worked out afresh from its number, its age and where its emitter was at its birth,
// so they run backwards as readily as forwards. One triangle each, and one draw for them all.

const BURST = 0u;
const POINT_TRAIL = 1u;
const BODY_TRAIL = 2u;
const AURA = 3u;

const SPHERE = 1u;
const DISC = 2u;
const RING = 3u;
const LINE = 4u;

// The layout of the trails, as in `src/list/trails.rs`.
const TRAIL_RATE_HZ = 60.0;
const TRAIL_SLOTS = 128u;
const TRACKS = 184u;
const CARRIERS = 32u;
const SLOT_ROWS = 2672u;
const SURFACE_POINTS = 16384u;

// No particle covers more than this angle from its middle, which bounds overdraw.
const MAX_RADIUS_RAD = 0.2;

struct Emitter {
    first_particle: u32,
    seed: u32,
    source: u32,
    // The track, or for an aura the first joint.
    track: u32,
    first_point: u32,
    // The number of the oldest particle that could be alive, and how many of each 16 are drawn.
    first_number: u32,
    kept: u32,
    shape: u32,
    // w: the oldest particle's age.
    position: vec4f,
    // w: the time between births.
    direction: vec4f,
    // The least and most life, then speed.
    ranges: vec4f,
    // The shape's size, the cosine of the spread, the outward speed and the share of velocity inherited.
    launch: vec4f,
    // Drag, gravity, turbulence, and radians of eddy a metre.
    forces: vec4f,
    // The speeds of least and of whole rate, and the least rate.
    by_speed: vec4f,
    // Size variation, stretch, how much it hides, and its scale.
    style: vec4f,
    // Whether it follows, whether it plays backwards, and the last key of colour and of size.
    options: vec4f,
    sizes: vec4f,
    colors: mat4x4f,
}

struct SurfacePoint {
    position: vec3f,
    normal: u32,
    joints: vec2u,
    weights: u32,
    carrier: u32,
}

@group(0) @binding(3) var<storage> emitters: array<Emitter>;
@group(0) @binding(4) var<storage> trails: array<vec4f>;
@group(0) @binding(5) var<storage> surface_points: array<SurfacePoint>;

// Where a particle starts, and what its emitter was doing.
struct Birth {
    position: vec3f,
    direction: vec3f,
    velocity: vec3f,
    strength: f32,
}

fn emitter_of(particle: u32) -> u32 {
    var low = 0u;
    var high = frame.emitter_count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if emitters[middle].first_particle <= particle {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

// A track as one slot of the trails has it.
fn track_in(slot: u32, track: u32, on_body: bool, point: SurfacePoint) -> Birth {
    let header = slot * SLOT_ROWS + track * 2u;
    let place = trails[header];
    if !on_body {
        return Birth(place.xyz, trails[header + 1u].xyz, vec3f(0.0), place.w);
    }
    let first = slot * SLOT_ROWS + TRACKS * 2u + (track * CARRIERS + min(point.carrier, CARRIERS - 1u)) * 3u;
    let rows = Rows(trails[first], trails[first + 1u], trails[first + 2u]);
    let normal = transform_normal(rows, unfold_normal(unpack2x16snorm(point.normal)));
    return Birth(transform_point(rows, point.position), normal, vec3f(0.0), select(0.0, place.w, point.carrier < CARRIERS));
}

// A track `age_s` ago, between the two samples round that time. The slot after the ring holds the present.
fn track_at(age_s: f32, track: u32, on_body: bool, point: SurfacePoint) -> Birth {
    let steps = (age_s - frame.newest_trail_age_s) * TRAIL_RATE_HZ;
    let recent = steps < 0.0;
    let whole = u32(max(steps, 0.0));
    let newer = track_in(select((frame.newest_trail_slot - whole) % TRAIL_SLOTS, TRAIL_SLOTS, recent), track, on_body, point);
    let older = track_in((frame.newest_trail_slot - select(whole + 1u, 0u, recent)) % TRAIL_SLOTS, track, on_body, point);
    let back = select(fract(steps), age_s / frame.newest_trail_age_s, recent);
    let velocity = (newer.position - older.position) * select(TRAIL_RATE_HZ, 1.0 / frame.newest_trail_age_s, recent);
    // Nothing is emitted along a teleport, or while the emitter is only at one end of the step.
    let unbroken = min(newer.strength, older.strength) > 0.0 && dot(velocity, velocity) < 60.0 * 60.0;
    let strength = select(0.0, mix(newer.strength, older.strength, back), unbroken);
    return Birth(mix(newer.position, older.position, back), mix(newer.direction, older.direction, back), velocity, strength);
}

// Swirls that neither gather particles nor thin them, since no component varies along its own axis.
fn eddies(at: vec3f, time_s: f32) -> vec3f {
    let broad = sin(at.yzx + time_s * vec3f(0.9, 0.7, 1.1)) + cos(at.zxy * 1.13 - time_s * 0.6);
    let fine = sin(at.zxy * 2.3 + broad.yzx * 0.9 + time_s * 1.3);
    return broad * 0.5 + fine * 0.35;
}

fn key_weights(position: f32) -> vec4f {
    return max(1.0 - abs(position - vec4f(0.0, 1.0, 2.0, 3.0)), vec4f(0.0));
}

struct ParticlePixel {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

@vertex
fn particle_vertex(@builtin(vertex_index) vertex: u32, @builtin(view_index) eye: u32) -> ParticlePixel {
    let nothing = ParticlePixel(vec4f(0.0, 0.0, -1.0, 1.0), vec2f(0.0), vec4f(0.0));
    let emitter = &emitters[emitter_of(vertex / 3u)];
    let nth = vertex / 3u - emitter.first_particle;
    let kept = emitter.kept;
    let later = nth / kept * 16u + nth % kept;
    let seed = (emitter.first_number + later) * 3u + emitter.seed;
    let fate = random4(seed);
    let ranges = emitter.ranges;
    let age_s = emitter.position.w - f32(later) * emitter.direction.w;
    let life_s = mix(ranges.x, ranges.y, fate.x);
    if age_s < 0.0 || age_s >= life_s {
        return nothing;
    }

    let source = emitter.source;
    let options = emitter.options;
    var birth = Birth(emitter.position.xyz, emitter.direction.xyz, vec3f(0.0), 1.0);
    var point: SurfacePoint;
    if source >= BODY_TRAIL {
        // Consecutive particles take consecutive points, which lie evenly over the skin.
        point = surface_points[emitter.first_point + (emitter.first_number + later) % SURFACE_POINTS];
    }
    if source == AURA {
        let indices = vec4u(point.joints & vec2u(0xffffu), point.joints >> vec2u(16u)).xzyw + emitter.track;
        let skin = blend_joints(indices, unpack4x8unorm(point.weights));
        birth.position = transform_point(skin, point.position);
        birth.direction = transform_normal(skin, unfold_normal(unpack2x16snorm(point.normal)));
    } else if source != BURST {
        birth = track_at(age_s * (1.0 - options.x), emitter.track, source == BODY_TRAIL, point);
    }
    let by_speed = emitter.by_speed;
    let share = mix(by_speed.z, 1.0, smoothstep(by_speed.x, by_speed.y, length(birth.velocity)));
    if !(fate.y < share * birth.strength) {
        return nothing;
    }

    let launch = emitter.launch;
    let style = emitter.style;
    let along = unit(birth.direction + vec3f(0.0, 1e-12, 0.0));
    let side = perpendicular(along);
    let basis = mat3x3f(side, cross(along, side), along);
    let place = random4(seed + 1u);
    let aim = random4(seed + 2u);
    let round = vec2f(cos(place.x * TAU), sin(place.x * TAU));
    var outward = vec3f(round, 0.0);
    var out_m = launch.x;
    let shape = emitter.shape;
    if shape == DISC {
        out_m *= sqrt(place.y);
    } else if shape == LINE {
        outward = vec3f(0.0, 0.0, sign(place.y - 0.5));
        out_m *= abs(place.y - 0.5);
    } else if shape != RING {
        let height = place.z * 2.0 - 1.0;
        outward = vec3f(round * sqrt(1.0 - height * height), height);
        out_m *= pow(place.y, 1.0 / 3.0);
    }
    // Far more particles than points would stack up on them, so each is moved a little along the skin.
    let scatter = vec3f(aim.zw - 0.5, 0.0) * select(0.0, 0.012, source >= BODY_TRAIL);
    let start = birth.position + basis * (outward * out_m * style.w + scatter);
    let cosine = mix(1.0, launch.y, aim.x);
    let heading = vec3f(vec2f(cos(aim.y * TAU), sin(aim.y * TAU)) * sqrt(saturate(1.0 - cosine * cosine)), cosine);
    let thrown = basis * (heading * mix(ranges.z, ranges.w, fate.z) + outward * launch.z) * style.w + birth.velocity * launch.w;

    // Drag and gravity in closed form.
    let forces = emitter.forces;
    let flown_s = mix(age_s, life_s - age_s, options.y);
    let remaining = exp(-forces.x * flown_s);
    let coasted_s = (1.0 - remaining) / forces.x;
    let gravity = vec3f(0.0, -forces.y, 0.0);
    var position = start + thrown * coasted_s + gravity * (flown_s - coasted_s) / forces.x;
    var velocity = thrown * remaining + gravity * coasted_s;
    if forces.z > 0.0 {
        let born_s = frame.time_s - age_s;
        let carried_m = forces.z * flown_s * flown_s / (flown_s + 0.25);
        let midway = position + eddies(start * forces.w, born_s) * (0.5 * carried_m);
        let flow = eddies(midway * forces.w, born_s);
        position += flow * carried_m;
        velocity += flow * forces.z;
    }

    let view = &frame.views[draw.first_view + eye];
    let to_eye = view.eye.xyz - position;
    let distance_m = length(to_eye);
    let facing = to_eye / max(distance_m, 1e-6);
    let lived = age_s / life_s;
    var color = emitter.colors * key_weights(lived * options.z);
    let true_radius = 0.5 * style.w * dot(emitter.sizes, key_weights(lived * options.w)) * (1.0 - style.x * fate.w);
    // One smaller than a pixel would twinkle, so it is drawn a pixel wide and fainter.
    let radius = min(max(true_radius, 1.1 * distance_m * view.eye.w), distance_m * MAX_RADIUS_RAD);
    let faintness = min(true_radius / radius, 1.0);
    let streak = (velocity - facing * dot(velocity, facing)) * style.y;
    let streak_m = min(length(streak), distance_m * MAX_RADIUS_RAD * 2.0);
    let half_length = radius + 0.5 * streak_m;
    color.a *= faintness * (true_radius + 0.5 * streak_m) / max(half_length, true_radius + 0.5 * streak_m)
        * smoothstep(0.14, 0.3, distance_m - true_radius) * (1.0 - fog_share(position, to_eye));
    if !(color.a > 0.002) {
        return nothing;
    }

    let long = select(perpendicular(facing), unit(streak), streak_m > 1e-5);
    let index = vertex % 3u;
    // The smallest triangle round the unit circle.
    let corner = select(vec2f(-1.0, select(1.732, -1.732, index == 1u)), vec2f(2.0, 0.0), index == 0u);
    // A large puff stands a little forward, so that the surface it came from does not slice it.
    let middle = position + facing * min(radius * 0.5, distance_m * 0.1);
    let world = middle + long * (corner.x * half_length) + cross(facing, long) * (corner.y * radius);
    return ParticlePixel(view.clip_from_world * vec4f(world, 1.0), corner, vec4f(color.rgb, style.z) * color.a);
}

@fragment
fn particle_fragment(pixel: ParticlePixel) -> @location(0) vec4f {
    let inside = saturate(1.0 - dot(pixel.corner, pixel.corner));
    return pixel.color * inside * inside;
}

