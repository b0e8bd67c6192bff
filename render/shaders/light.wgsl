// Sun, sky, lamps and fog on a surface.

struct Surface {
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    albedo: vec3f,
    metallic: f32,
    roughness: f32,
}

fn shadow_tap(map: texture_depth_2d, at: vec3f, texel: f32) -> f32 {
    let uv = at.xy * 0.5 + 0.5;
    if frame.wide_shadow_filter == 0u {
        // Two samples, each already a blend of four texels, are enough to lose the staircase.
        let offset = vec2f(0.45, 0.3) * texel;
        return 0.5 * (textureSampleCompareLevel(map, shadow_sampler, uv + offset, at.z)
            + textureSampleCompareLevel(map, shadow_sampler, uv - offset, at.z));
    }
    let a = vec2f(0.95, 0.4) * texel;
    let b = vec2f(-a.y, a.x);
    return 0.25 * (textureSampleCompareLevel(map, shadow_sampler, uv + a, at.z)
        + textureSampleCompareLevel(map, shadow_sampler, uv - a, at.z)
        + textureSampleCompareLevel(map, shadow_sampler, uv + b, at.z)
        + textureSampleCompareLevel(map, shadow_sampler, uv - b, at.z));
}

// How much of the sun reaches a point. Each map fades out toward its edge, so no border shows.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    // Looking from a little way off the surface keeps it from shadowing itself.
    let lift = normal * 1.8 + frame.toward_sun.xyz;
    var light = 1.0;
    let still = (frame.views[5].clip_from_world * vec4f(position + lift * frame.shadow_texels.z, 1.0)).xyz;
    let from_viewer = abs(still.xy - frame.shadow_focus.xy) * frame.shadow_focus.z;
    let still_share = saturate(5.0 - 5.0 * max(from_viewer.x, from_viewer.y));
    if still_share > 0.0 {
        light = mix(1.0, shadow_tap(still_shadows, still, frame.shadow_texels.w), still_share);
    }
    let moving = (frame.views[4].clip_from_world * vec4f(position + lift * frame.shadow_texels.x, 1.0)).xyz;
    let moving_share = saturate(8.0 - 8.0 * max(abs(moving.x), abs(moving.y)));
    if moving_share * light > 0.0 {
        light *= mix(1.0, shadow_tap(moving_shadows, moving, frame.shadow_texels.y), moving_share);
    }
    return light;
}

// Light from the whole sky: blue from above, warm from the sunset's side, and a little thrown back by the ground.
fn ambient(normal: vec3f) -> vec3f {
    let above = frame.zenith.rgb * vec3f(2.0, 3.0, 1.9) + frame.haze.rgb * 0.45 + frame.horizon.rgb * 0.04;
    let below = frame.haze.rgb * 0.35 + frame.sun_color.rgb * 0.035;
    let sunward = 0.5 + 0.5 * dot(normal, frame.toward_sun.xyz);
    let sideways = 1.0 - normal.y * normal.y;
    let glow = mix(frame.horizon.rgb * 0.12, frame.sunset.rgb * 0.08, sunward) * sideways;
    // Out of the sun, this is all that tells one wall of a room from the next.
    let bearing = 1.0 + 0.28 * normal.x - 0.1 * normal.z;
    return (mix(below, above, 0.5 + 0.5 * normal.y) + glow) * (bearing * frame.sunset.w);
}

fn lamps(position: vec3f, normal: vec3f) -> vec3f {
    var light = vec3f(0.0);
    for (var index = 0u; index < frame.light_count; index++) {
        let lamp = frame.lights[index];
        let toward = lamp.position.xyz - position;
        let square = dot(toward, toward);
        let reach = saturate(1.0 - square * lamp.position.w);
        let facing = saturate(0.15 + 0.85 * dot(normal, toward) * inverseSqrt(square + 1e-4));
        light += lamp.color.rgb * (facing * reach * reach / (square + 0.5));
    }
    return light;
}

fn shade(surface: Surface) -> vec3f {
    let n = surface.normal;
    let facing_sun = saturate(dot(n, frame.toward_sun.xyz));
    var sun = vec3f(0.0);
    if facing_sun > 0.0 {
        sun = frame.sun_color.rgb * facing_sun * sunlight(surface.position, n);
    }
    let sky = ambient(n);
    let lamp_light = lamps(surface.position, n);
    let diffuse = surface.albedo * (1.0 - surface.metallic) * (sun + sky + lamp_light);

    // GGX, with its visibility and Fresnel terms folded into one that needs only the half vector.
    let half = unit(frame.toward_sun.xyz + surface.to_eye);
    let n_h = saturate(dot(n, half));
    let l_h = dot(frame.toward_sun.xyz, half);
    let rough = max(surface.roughness, 0.12);
    let alpha2 = rough * rough * rough * rough;
    let lobe = n_h * n_h * (alpha2 - 1.0) + 1.0;
    let highlight = min(alpha2 / (lobe * lobe * max(l_h * l_h, 0.1) * (rough * 4.0 + 2.0)), 60.0);
    let reflectance = mix(vec3f(0.04), surface.albedo, surface.metallic);

    let n_v = saturate(dot(n, surface.to_eye));
    let grazing = (1.0 - n_v) * (1.0 - n_v);
    let gloss = 1.0 - surface.roughness;
    let fresnel = mix(reflectance, max(vec3f(gloss * gloss), reflectance), grazing * grazing);
    let reflected = mix(sky_gradient(reflect(-surface.to_eye, n)) * 1.2, sky, rough * rough) + lamp_light * 0.5;
    return diffuse + reflectance * highlight * sun + fresnel * reflected;
}

// MToon: two tones with a soft border, and little of the light's own colour, so that faces stay as they were painted.
fn shade_toon(surface: Surface, shade_color: vec3f) -> vec3f {
    let facing_sun = dot(surface.normal, frame.toward_sun.xyz);
    let lit = smoothstep(-0.1, 0.15, facing_sun) * sunlight(surface.position + frame.toward_sun.xyz * 0.15, surface.normal);
    let sky = ambient(vec3f(0.0, 1.0, 0.0));
    let dim = shade_color * (sky * 0.7 + 0.3);
    return mix(dim, surface.albedo * (sky * 0.6 + frame.sun_color.rgb * 0.14 + 0.4), lit)
        + surface.albedo * lamps(surface.position, surface.normal);
}

// How much of a thing the fog hides. It lies thicker low down.
fn fog_share(position: vec3f, to_eye: vec3f) -> f32 {
    let midway_height = position.y + 0.5 * to_eye.y;
    let depth = length(to_eye) * frame.haze.w * clamp(exp2(-midway_height * 0.05), 0.4, 4.0);
    return 1.0 - exp2(-depth * (0.7 + depth));
}

