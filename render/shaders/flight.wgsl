// Particles with no state. Each is worked out afresh, once a frame, from its number, its age and where its emitter was
// at its birth, so they run backwards as readily as forwards.

const DISC = 2u;
const RING = 3u;
const LINE = 4u;

// A body that is struck has gathered again after this long, as in `src/list/mod.rs`.
const BLOW_S = 1.1;

@group(0) @binding(16) var<storage, read_write> new_particles: array<Particle>;

// Swirls that neither gather particles nor thin them, since no component varies along its own axis.
fn eddies(at: vec3f, time_s: f32) -> vec3f {
    let broad = sin(at.yzx + time_s * vec3f(0.9, 0.7, 1.1)) + cos(at.zxy * 1.13 - time_s * 0.6);
    let fine = sin(at.zxy * 2.3 + broad.yzx * 0.9 + time_s * 1.3);
    return broad * 0.5 + fine * 0.35;
}

fn key_weights(position: f32) -> vec4f {
    return max(1.0 - abs(position - vec4f(0.0, 1.0, 2.0, 3.0)), vec4f(0.0));
}

fn fold_normal(n: vec3f) -> vec2f {
    let flat = n.xy / (abs(n.x) + abs(n.y) + abs(n.z));
    return select(flat, (1.0 - abs(flat.yx)) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0)), n.z < 0.0);
}

// A random place in the emitter's shape: the direction from its middle, and how far out as a share of its size.
fn in_shape(shape: u32, luck: vec4f) -> vec4f {
    let round = vec2f(cos(luck.x * TAU), sin(luck.x * TAU));
    var place = vec4f(round, 0.0, 1.0);
    if shape == DISC {
        place.w = sqrt(luck.y);
    } else if shape == LINE {
        place = vec4f(0.0, 0.0, sign(luck.y - 0.5), abs(luck.y - 0.5));
    } else if shape != RING {
        let height = luck.z * 2.0 - 1.0;
        place = vec4f(round * sqrt(1.0 - height * height), height, pow(luck.y, 1.0 / 3.0));
    }
    return place;
}

struct Motion {
    position: vec3f,
    velocity: vec3f,
    // How far a blow has torn it from the skin, from 0 to 1.
    loose: f32,
}

// Throws out what lies near a blow, and draws it back along a curl, each particle at its own pace.
fn struck(before: Motion, blow: Blow, luck: vec4f) -> Motion {
    var motion = before;
    let away = before.position - blow.position.xyz;
    let near = saturate(1.0 - dot(away, away) * blow.position.w);
    let through = blow.direction.w / (BLOW_S * (0.55 + 0.45 * luck.w));
    if near * blow.position.w > 0.0 && through < 1.0 {
        let unspent = exp(-14.0 * through);
        let back = saturate(through * 1.4 - 0.4);
        let out = (1.0 - unspent) * (1.0 - back * back * (3.0 - 2.0 * back));
        let rate = 14.0 * unspent - 8.4 * back * (1.0 - back);
        let curl = eddies(away * 9.0 + blow.position.xyz * 3.0, through * 2.5);
        let way = (unit(away) * 0.55 + blow.direction.xyz * 0.6 + (luck.xyz - 0.5) * 0.3 + curl * (0.15 + 0.4 * through))
            * (near * near * (0.25 + luck.x * luck.x) * inverseSqrt(blow.position.w) * 1.6);
        motion = Motion(before.position + way * out, before.velocity + way * (rate * 0.04), max(before.loose, saturate(near * out * 2.5)));
    }
    return motion;
}

// draw.first and draw.count: the particles whose emitters have this pipeline's source.
@compute @workgroup_size(64)
fn particle_kernel(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= draw.count {
        return;
    }
    let slot = draw.first + thread.x;
    let index = emitter_of(slot);
    let emitter = &emitters[index];
    let nth = slot - emitter.first_particle;
    let kept = emitter.kept;
    let later = nth / kept * 16u + nth % kept;
    let seed = (emitter.first_number + later) * 3u + emitter.seed;
    let fate = random4(seed);
    let ranges = emitter.ranges;
    let age_s = emitter.position.w - f32(later) * emitter.direction.w;
    let life_s = mix(ranges.x, ranges.y, fate.x);
    if age_s < 0.0 || age_s >= life_s {
        new_particles[slot] = Particle();
        return;
    }

    let on_body = has(BODY_TRAIL | AURA);
    var point: SurfacePoint;
    if on_body {
        // Consecutive particles take consecutive points, which lie evenly over the skin.
        point = surface_points[emitter.first_point + (emitter.first_number + later) % SURFACE_POINTS];
    }
    let birth = birth_of(index, age_s, point);
    let by_speed = emitter.by_speed;
    if !(fate.y < birth.strength * mix(by_speed.z, 1.0, smoothstep(by_speed.x, by_speed.y, length(birth.velocity)))) {
        new_particles[slot] = Particle();
        return;
    }

    let launch = emitter.launch;
    let style = emitter.style;
    let options = emitter.options;
    let along = unit(birth.direction + vec3f(0.0, 1e-12, 0.0));
    let side = perpendicular(along);
    let basis = mat3x3f(side, cross(along, side), along);
    let luck = random4(seed + 1u);
    let aim = random4(seed + 2u);
    let place = in_shape(emitter.shape, luck);
    // Far more particles than points would stack up on them, so each is moved a little along the skin.
    let scatter = vec3f(aim.zw - 0.5, 0.0) * select(0.0, 0.012, on_body);
    let start = birth.position + basis * (place.xyz * (place.w * launch.x * style.w) + scatter);
    let cosine = mix(1.0, launch.y, aim.x);
    let heading = vec3f(vec2f(cos(aim.y * TAU), sin(aim.y * TAU)) * sqrt(saturate(1.0 - cosine * cosine)), cosine);
    let thrown = basis * (heading * mix(ranges.z, ranges.w, fate.z) + place.xyz * launch.z) * style.w + birth.velocity * launch.w;

    // Drag and gravity in closed form.
    let forces = emitter.forces;
    let flown_s = mix(age_s, life_s - age_s, options.y);
    let remaining = exp(-forces.x * flown_s);
    let coasted_s = (1.0 - remaining) / forces.x;
    let gravity = vec3f(0.0, -forces.y, 0.0);
    var motion = Motion(start + thrown * coasted_s + gravity * (flown_s - coasted_s) / forces.x, thrown * remaining + gravity * coasted_s, 0.0);
    if forces.z > 0.0 {
        let born_s = frame.time_s - age_s;
        let carried_m = forces.z * flown_s * flown_s / (flown_s + 0.25);
        let midway = motion.position + eddies(start * forces.w, born_s) * (0.5 * carried_m);
        let flow = eddies(midway * forces.w, born_s);
        motion.position += flow * carried_m;
        motion.velocity += flow * forces.z;
    }

    let lived = age_s / life_s;
    var color = emitter.colors * key_weights(lived * options.z);
    var tint = emitter.tint.rgb;
    if on_body {
        // It passes its own point halfway through its life, so that a pattern on the skin stays where it is.
        let flow = unit(birth.along_limb) * (emitter.rim.w * (0.5 + fate.z));
        motion.position += flow * (age_s - 0.5 * life_s);
        motion.velocity += flow;
        let root = unpack4x8unorm(point.color).rgb;
        let light = 0.75 + 0.25 * dot(along, frame.day.toward_sun.xyz) + 0.15 * along.y;
        tint += root * root * (emitter.tint.w * light);
    }
    if has(AURA) {
        motion = struck(struck(motion, frame.blows[0], luck), frame.blows[1], luck);
        tint += (emitter.rim.rgb * 0.2 + tint * 0.3) * motion.loose;
    }

    let to_eye = frame.views[0].eye.xyz - motion.position;
    color = vec4f(color.rgb * tint, color.a * (1.0 - fog_share(motion.position.y, to_eye.y, length(to_eye))));
    let radius = 0.5 * style.w * dot(emitter.sizes, key_weights(lived * options.w)) * (1.0 - style.x * fate.w);
    let streak = motion.velocity * style.y;
    new_particles[slot] = Particle(
        motion.position,
        pack2x16float(vec2f(radius, 0.0)) | pack4x8unorm(vec4f(0.0, 0.0, style.z, 1.0 - motion.loose)),
        vec2u(pack2x16float(streak.xy), pack2x16float(vec2f(streak.z, 0.0)) | pack4x8snorm(vec4f(0.0, 0.0, fold_normal(along)))),
        vec2u(pack2x16float(color.rg), pack2x16float(color.ba)),
    );
}

