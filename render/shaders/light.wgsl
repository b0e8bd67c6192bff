// Sun, sky, lamps and fog on a surface.

// The light at a place. It varies so evenly that a vertex can work it out, unless only the pixel knows the normal.
struct Environs {
    ambient: vec3f,
    // Where it is in each shadow map, and its depth there.
    still: vec3f,
    moving: vec3f,
}

// The directions at a pixel, with the cosines between them that several terms share.
struct Angles {
    normal: vec3f,
    to_eye: vec3f,
    distance_m: f32,
    normal_eye: f32,
    normal_sun: f32,
    eye_sun: f32,
}

fn angles_of(normal: vec3f, to_eye: vec3f) -> Angles {
    let square = dot(to_eye, to_eye);
    let nearness = inverseSqrt(square);
    let eye = to_eye * nearness;
    let sun = frame.day.toward_sun.xyz;
    return Angles(normal, eye, square * nearness, dot(normal, eye), dot(normal, sun), dot(eye, sun));
}

// Light from the whole sky: blue from above, warm from the sunset's side, and a little thrown back by the ground.
fn ambient(normal: vec3f) -> vec3f {
    let terms = &frame.day.ambient;
    let sideways = (terms[2].rgb + terms[3].rgb * dot(normal, frame.day.toward_sun.xyz)) * (1.0 - normal.y * normal.y);
    // Out of the sun, this is all that tells one wall of a room from the next.
    let bearing = 1.0 + (0.28 * normal.x - 0.1 * normal.z) * terms[0].w;
    return (terms[0].rgb + terms[1].rgb * normal.y + sideways) * bearing;
}

fn in_shadow_map(clip_from_world: mat4x4f, position: vec3f) -> vec3f {
    let clip = clip_from_world * vec4f(position, 1.0);
    return vec3f(clip.xy * 0.5 + 0.5, clip.z);
}

fn environs_at(position: vec3f, normal: vec3f) -> Environs {
    // Looking from a little way off the surface keeps it from shadowing itself.
    let lift = normal * 1.8 + frame.day.toward_sun.xyz;
    let still = in_shadow_map(frame.views[5].clip_from_world, position + lift * frame.shadow_texels.z);
    let moving = in_shadow_map(frame.views[4].clip_from_world, position + lift * frame.shadow_texels.x);
    return Environs(ambient(normal), still, moving);
}

// Two samples, each already a blend of four texels, are enough to lose the staircase.
fn shadow_tap(map: texture_depth_2d, at: vec3f, texel: f32) -> f32 {
    let a = select(vec2f(0.45, 0.3), vec2f(0.95, 0.4), has(WIDE_SHADOWS)) * texel;
    var light = textureSampleCompareLevel(map, shadow_sampler, at.xy + a, at.z)
        + textureSampleCompareLevel(map, shadow_sampler, at.xy - a, at.z);
    if has(WIDE_SHADOWS) {
        let b = vec2f(-a.y, a.x);
        light += textureSampleCompareLevel(map, shadow_sampler, at.xy + b, at.z)
            + textureSampleCompareLevel(map, shadow_sampler, at.xy - b, at.z);
    }
    return 1.0 - light * select(0.5, 0.25, has(WIDE_SHADOWS));
}

// How much of the sun reaches a point. Each map fades out toward its edge, so no border shows.
fn sunlight(environs: Environs) -> f32 {
    let from_viewer = abs(environs.still.xy - frame.shadow_focus.xy);
    let from_middle = abs(environs.moving.xy - 0.5);
    let moving_share = saturate(frame.shadow_fades.x - frame.shadow_fades.y * max(from_middle.x, from_middle.y));
    let still_share = saturate(frame.shadow_fades.z - frame.shadow_fades.w * max(from_viewer.x, from_viewer.y));
    return (1.0 - still_share * shadow_tap(still_shadows, environs.still, frame.shadow_texels.w))
        * (1.0 - moving_share * shadow_tap(moving_shadows, environs.moving, frame.shadow_texels.y));
}

fn lamps(position: vec3f, normal: vec3f) -> vec3f {
    var light = vec3f(0.0);
    if select(frame.scenery_light_count, frame.light_count, has(FIGURE | POSED)) > 0u {
        let all = &frame.lamps;
        let x = all.places[0] - position.x;
        let y = all.places[1] - position.y;
        let z = all.places[2] - position.z;
        let square = 1e-4 + x * x + y * y + z * z;
        let reach = saturate(1.0 - square * all.places[3]);
        let leaning = normal * 0.85;
        let facing = saturate(0.15 + (x * leaning.x + y * leaning.y + z * leaning.z) * inverseSqrt(square));
        let shares = facing * reach * reach / (square + 0.5);
        if has(FIGURE | POSED) {
            light = vec3f(dot(all.colors[0], shares), dot(all.colors[1], shares), dot(all.colors[2], shares));
        } else {
            let colors = &all.colors_on_scenery;
            light = vec3f(dot(colors[0], shares), dot(colors[1], shares), dot(colors[2], shares));
        }
    }
    return light;
}

// `light` comes from all round, and `open` is how much of the sky the surface sees.
fn shade(angles: Angles, albedo: vec3f, metallic: f32, roughness: f32, sunlit: f32, light: vec3f, open: f32) -> vec3f {
    let sun = frame.day.sun_color.rgb * (saturate(angles.normal_sun) * sunlit);

    // GGX, with its visibility and Fresnel terms folded into one that needs only the half vector's cosines.
    let sun_half2 = 0.5 + 0.5 * angles.eye_sun;
    let sum = angles.normal_sun + angles.normal_eye;
    let normal_half2 = saturate(0.25 * sum * sum / max(sun_half2, 1e-4));
    let rough2 = roughness * roughness;
    let alpha2 = rough2 * rough2;
    let lobe = normal_half2 * (alpha2 - 1.0) + 1.0;
    let highlight = min(alpha2 / (lobe * lobe * max(sun_half2, 0.1) * (roughness * 4.0 + 2.0)), 60.0);

    let twice = 2.0 * angles.normal_eye;
    let sky = sky_gradient(twice * angles.normal.y - angles.to_eye.y, twice * angles.normal_sun - angles.eye_sun).rgb;
    let grazing = saturate(1.0 - angles.normal_eye) * saturate(1.0 - angles.normal_eye);
    let gloss = (1.0 - roughness) * grazing;
    let reflected = sky * (1.2 * open * (1.0 - rough2)) + light * rough2;
    let diffuse = albedo * (1.0 - metallic);
    let reflectance = albedo - diffuse + 0.04 * (1.0 - metallic);
    let fresnel = reflectance + gloss * gloss * 0.8 * (1.0 - metallic);
    return (diffuse + reflectance * highlight) * sun + diffuse * light + fresnel * reflected;
}

// How much of a thing the fog hides. It lies thicker low down.
fn fog_share(height_m: f32, eye_above_m: f32, distance_m: f32) -> f32 {
    let depth = distance_m * frame.day.haze.w * clamp(exp2(height_m * -0.05 - eye_above_m * 0.025), 0.4, 4.0);
    return 1.0 - exp2(-depth * (0.7 + depth));
}

