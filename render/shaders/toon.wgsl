// VRM's MToon 1.0.

@group(1) @binding(6) var shade_texture: texture_2d<f32>;
@group(1) @binding(7) var shift_texture: texture_2d<f32>;
@group(1) @binding(8) var matcap_texture: texture_2d<f32>;
@group(1) @binding(9) var rim_texture: texture_2d<f32>;
@group(1) @binding(10) var uv_animation_texture: texture_2d<f32>;

// The shadow map is too coarse for a fringe's shadow on a face, so it is read from a little nearer the sun.
fn toon_environs(position: vec3f, normal: vec3f) -> Environs {
    return environs_at(position + frame.day.toward_sun.xyz * 0.25, normal);
}

fn animated_uv(pixel: MeshPixel) -> vec2f {
    let time_s = frame.time_s * textureSample(uv_animation_texture, base_sampler, pixel.uv).b;
    let angle = pixel.extra.x * time_s;
    let scroll = pixel.scroll;
    let turn = pixel.quarter_turn;
    let offset = pixel.uv - scroll.xy;
    return scroll.xy + offset * cos(angle) + (turn.xy * offset.x + turn.zw * offset.y) * sin(angle) + scroll.zw * time_s;
}

fn matcap_uv(angles: Angles) -> vec2f {
    let right = unit(vec3f(angles.to_eye.z, 0.0, -angles.to_eye.x));
    return vec2f(dot(right, angles.normal), -dot(cross(angles.to_eye, right), angles.normal)) * 0.495 + 0.5;
}

fn toon_color(pixel: MeshPixel) -> vec4f {
    let material = &posed_materials[pixel.material];
    // The same for a whole triangle, so that texture reads under it still have their neighbours.
    let is_elaborate = pixel.extra.y > 0.0;
    var uv = pixel.uv;
    if is_elaborate {
        uv = animated_uv(pixel);
    }
    let base = pixel.color * textureSample(base_texture, base_sampler, uv);
    let angles = angles_of(seen_normal(pixel, uv, material.maps.z), pixel.to_eye);
    var environs = Environs(pixel.light.rgb, pixel.still, pixel.moving);
    if normal_varies() {
        environs = toon_environs(pixel.position, angles.normal);
    }
    let toon = material.toon;
    let sun = frame.day.toon_light.rgb;
    let all_round = mix(environs.ambient, frame.day.ambient[0].rgb, toon.y) + lamps(pixel.position, angles.normal);

    let shade = material.shade;
    var shift = shade.w;
    var color = base.rgb * all_round + pixel.emissive.rgb * textureSample(emissive_texture, base_sampler, uv).rgb;
    if is_elaborate {
        shift += textureSample(shift_texture, base_sampler, uv).r * toon.w;
        let rim = material.rim;
        let matcap = material.matcap;
        let glint = rim.rgb * pow(max(saturate(1.0 - angles.normal_eye + matcap.w), 1e-5), rim.w)
            + matcap.rgb * textureSample(matcap_texture, base_sampler, matcap_uv(angles)).rgb;
        color += glint * textureSample(rim_texture, base_sampler, uv).rgb * mix(vec3f(1.0), sun + all_round, toon.z);
    }
    let lit = saturate((angles.normal_sun + shift) * toon.x + 0.5) * sunlight(environs);
    color += mix(shade.rgb * pixel.factors * textureSample(shade_texture, base_sampler, uv).rgb, base.rgb, lit) * sun;
    if has(OUTLINE) {
        let outline = material.outline;
        color = outline.rgb * mix(pixel.factors, color, outline.w);
    }
    // Its authors work with no tone mapping, and count on a bright rim clipping toward white.
    return finish(pixel, angles, min(color, vec3f(1.0)), base.a);
}

@fragment
fn toon_fragment(pixel: MeshPixel) -> @location(0) vec4f {
    return toon_color(pixel);
}

@fragment
fn toon_cut_fragment(pixel: MeshPixel) -> Masked {
    return masked(toon_color(pixel));
}

