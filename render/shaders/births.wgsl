// Where particles are born: the emitters, and the trails that remember where those have been.

// The layout of the trails, as in `src/list/trails.rs`.
const TRAIL_RATE_HZ = 60.0;
const TRAIL_SLOTS = 128u;
const TRACKS = 184u;
const CARRIERS = 32u;
const SLOT_ROWS = 2672u;
const SURFACE_POINTS = 16384u;

struct Emitter {
    first_particle: u32,
    seed: u32,
    // Which of the traits from BURST to AURA it needs. Only the CPU reads it.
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
    // What multiplies its colour apart from the skin's own. w: the skin's share.
    tint: vec4f,
    // The light at the body's outline. w: the speed along the limbs.
    rim: vec4f,
    sizes: vec4f,
    colors: mat4x4f,
}

struct SurfacePoint {
    position: vec3f,
    // The folded normal, then the folded direction along the limb.
    directions: u32,
    joints: vec2u,
    weights: u32,
    // The square root of the colour, with the carrier in the top byte.
    color: u32,
}

@group(0) @binding(3) var<storage> emitters: array<Emitter>;
@group(0) @binding(4) var<storage> trails: array<vec4f>;
@group(0) @binding(5) var<storage> surface_points: array<SurfacePoint>;

// Where a particle starts, and what its emitter was doing.
struct Birth {
    position: vec3f,
    direction: vec3f,
    along_limb: vec3f,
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

fn on_skin(rows: Rows, point: SurfacePoint, strength: f32) -> Birth {
    let folded = unpack4x8snorm(point.directions);
    let along = unfold_normal(folded.zw);
    let along_limb = vec3f(dot(rows.x.xyz, along), dot(rows.y.xyz, along), dot(rows.z.xyz, along));
    let normal = transform_normal(rows, unfold_normal(folded.xy));
    return Birth(transform_point(rows, point.position), normal, along_limb, vec3f(0.0), strength);
}

// A track as one slot of the trails has it.
fn track_in(slot: u32, track: u32, point: SurfacePoint) -> Birth {
    let header = slot * SLOT_ROWS + track * 2u;
    let place = trails[header];
    var birth = Birth(place.xyz, trails[header + 1u].xyz, vec3f(0.0), vec3f(0.0), place.w);
    if has(BODY_TRAIL) {
        let carrier = point.color >> 24u;
        let first = slot * SLOT_ROWS + TRACKS * 2u + (track * CARRIERS + min(carrier, CARRIERS - 1u)) * 3u;
        birth = on_skin(Rows(trails[first], trails[first + 1u], trails[first + 2u]), point, select(0.0, place.w, carrier < CARRIERS));
    }
    return birth;
}

// A track `age_s` ago, between the two samples round that time. The slot after the ring holds the present.
fn track_at(age_s: f32, track: u32, point: SurfacePoint) -> Birth {
    let steps = (age_s - frame.newest_trail_age_s) * TRAIL_RATE_HZ;
    let recent = steps < 0.0;
    let whole = u32(max(steps, 0.0));
    let newer = track_in(select((frame.newest_trail_slot - whole) % TRAIL_SLOTS, TRAIL_SLOTS, recent), track, point);
    let older = track_in((frame.newest_trail_slot - select(whole + 1u, 0u, recent)) % TRAIL_SLOTS, track, point);
    let back = select(fract(steps), age_s / frame.newest_trail_age_s, recent);
    let velocity = (newer.position - older.position) * select(TRAIL_RATE_HZ, 1.0 / frame.newest_trail_age_s, recent);
    // Nothing is emitted along a teleport, or while the emitter is only at one end of the step.
    let unbroken = min(newer.strength, older.strength) > 0.0 && dot(velocity, velocity) < 60.0 * 60.0;
    let strength = select(0.0, mix(newer.strength, older.strength, back), unbroken);
    let direction = mix(newer.direction, older.direction, back);
    return Birth(mix(newer.position, older.position, back), direction, newer.along_limb, velocity, strength);
}

fn birth_of(index: u32, age_s: f32, point: SurfacePoint) -> Birth {
    let emitter = &emitters[index];
    var birth = Birth(emitter.position.xyz, emitter.direction.xyz, vec3f(0.0), vec3f(0.0), 1.0);
    if has(AURA) {
        let indices = vec4u(point.joints & vec2u(0xffffu), point.joints >> vec2u(16u)).xzyw + emitter.track;
        birth = on_skin(blend_joints(indices, unpack4x8unorm(point.weights)), point, 1.0);
    } else if !has(BURST) {
        birth = track_at(age_s * (1.0 - emitter.options.x), emitter.track, point);
    }
    return birth;
}

