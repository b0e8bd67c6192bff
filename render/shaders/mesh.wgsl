// The pixels of meshes: what all materials share, then lit ones, ghosts and the mirror's glass.

@group(1) @binding(5) var emissive_texture: texture_2d<f32>;
@group(1) @binding(12) var normal_texture: texture_2d<f32>;
@group(1) @binding(13) var metal_rough_texture: texture_2d<f32>;

// The samples that a cut-out covers are given as a mask and not as alpha, so that alpha stays true for passthrough.
struct Masked {
    @location(0) color: vec4f,
    @builtin(sample_mask) mask: u32,
}

// The normal on the side that is seen, bent by any map. `bend` multiplies the map's tilt.
fn seen_normal(pixel: MeshPixel, uv: vec2f, bend: f32) -> vec3f {
    var normal = unit(pixel.normal);
    if normal_varies() {
        let across = dpdx(pixel.to_eye);
        let down = dpdy(pixel.to_eye);
        let plane = cross(across, down);
        let facing = dot(plane, normal);
        if has(MAPS) {
            // The texture's own axes on the surface, from how it changes across the screen.
            let by_across = cross(down, normal);
            let by_down = cross(normal, across);
            let along_u = by_across * dpdx(uv.x) + by_down * dpdy(uv.x);
            let along_v = by_across * dpdx(uv.y) + by_down * dpdy(uv.y);
            let tilt = textureSample(normal_texture, base_sampler, uv).xyz * 2.0 - 1.0;
            normal = unit(normal * tilt.z + (unit(along_v) * tilt.y - unit(along_u) * tilt.x) * (bend * sign(facing)));
        }
        // The triangle's own plane says which side is seen, however mirrors and negative scales have turned its winding.
        if has(TWO_SIDED) && facing * dot(plane, pixel.to_eye) < 0.0 {
            normal = -normal;
        }
    }
    return normal;
}

// How far a pixel is from being cut away by dissolving. Below zero it is gone.
fn margin(pixel: MeshPixel) -> f32 {
    var left = 1.0;
    if has(FIGURE) && has(CUT | BLEND) && pixel.look.x > 0.0 {
        let at = pixel.grain.xyz;
        let blotches = textureSampleLevel(noise, noise_sampler, (at.xy + at.z * vec2f(0.7, 0.4)) * 0.4, 0.0).g;
        left = 0.04 + 0.52 * blotches + 0.4 * saturate(0.5 - 0.5 * pixel.grain.w) - pixel.look.x;
    }
    return left;
}

fn ghostly(pixel: MeshPixel, color: vec3f, edge: f32) -> vec3f {
    return pixel.glow.rgb * (0.3 + 1.7 * edge * edge) + color * 0.15;
}

// Adds the object's look and the fog to a shaded colour. In a cut-out, alpha is the share of the pixel that is covered.
fn finish(pixel: MeshPixel, angles: Angles, shaded: vec3f, own_alpha: f32) -> vec4f {
    var color = shaded;
    var alpha = 1.0;
    if has(CUT) {
        alpha = saturate((own_alpha - pixel.mode.y) / max(fwidth(own_alpha), 1e-4) + 0.5);
    } else if has(BLEND) {
        alpha = mix(step(pixel.mode.y, own_alpha), own_alpha, pixel.mode.z);
    }
    if has(FIGURE) {
        let edge = 1.0 - saturate(angles.normal_eye);
        color += pixel.glow.rgb * (0.012 + 2.2 * edge * edge * edge);
        if has(BLEND) {
            color = mix(color, ghostly(pixel, color, edge), pixel.glow.w);
            alpha *= pixel.look.z * mix(1.0, 0.35 + 0.65 * edge, pixel.glow.w);
        }
        if has(CUT | BLEND) {
            let left = margin(pixel);
            let heat = saturate(1.0 - left / 0.035);
            color += (pixel.glow.rgb * 6.0 + vec3f(0.5, 1.0, 1.2)) * (heat * heat);
            alpha *= step(0.0, left);
        }
    }
    let fog = fog_share(pixel.position.y, pixel.to_eye.y, angles.distance_m);
    color = to_screen(mix(color, sky_gradient(-angles.to_eye.y, -angles.eye_sun).rgb, fog), pixel.clip.xy);
    return vec4f(color * select(1.0, alpha, has(BLEND)), alpha);
}

fn masked(color: vec4f) -> Masked {
    return Masked(vec4f(color.rgb, 1.0), (1u << u32(color.a * 4.0 + 0.5)) - 1u);
}

// After the lamps it has no branch, so that the compiler can fill each wait with other work.
fn lit_color(pixel: MeshPixel) -> vec4f {
    let base = pixel.color * textureSample(base_texture, base_sampler, pixel.uv);
    let emissive = pixel.emissive.rgb * textureSample(emissive_texture, base_sampler, pixel.uv).rgb;
    let angles = angles_of(seen_normal(pixel, pixel.uv, pixel.factors.z), pixel.to_eye);
    var metal_rough = vec2f(pixel.mode.w, pixel.emissive.w);
    if has(MAPS) {
        metal_rough = max(textureSample(metal_rough_texture, base_sampler, pixel.uv).bg * pixel.factors.xy, vec2f(0.0, 0.12));
    }
    var light = pixel.light.rgb + lamps(pixel.position, angles.normal);
    var environs = Environs(vec3f(0.0), pixel.still, pixel.moving);
    if normal_varies() {
        environs = environs_at(pixel.position, angles.normal);
        light += environs.ambient * pixel.light.w;
    }
    if has(FIGURE) {
        // Characters and props get a little fill from the viewer's side, so that a face in the shade can be read.
        light += frame.day.toon_light.w * pixel.look.y * saturate(angles.normal_eye);
    }
    var color = shade(angles, base.rgb, metal_rough.x, metal_rough.y, sunlight(environs), light, pixel.light.w);
    if has(FIGURE) {
        let edge = 1.0 - saturate(angles.normal_eye);
        let backlight = saturate(-angles.eye_sun);
        let rim_light = frame.day.rim_light.rgb + frame.day.sun_color.rgb * (frame.day.rim_light.w * backlight * backlight);
        color += rim_light * (edge * edge * edge * pixel.look.y * saturate(0.7 + angles.normal.y));
    }
    return finish(pixel, angles, color * pixel.mode.x + (base.rgb * (1.0 - pixel.mode.x) + emissive), base.a);
}

@fragment
fn lit_fragment(pixel: MeshPixel) -> @location(0) vec4f {
    return lit_color(pixel);
}

@fragment
fn lit_cut_fragment(pixel: MeshPixel) -> Masked {
    return masked(lit_color(pixel));
}

// So little of a ghost's own colour shows that it is not worth lighting.
@fragment
fn ghost_fragment(pixel: MeshPixel) -> @location(0) vec4f {
    let base = pixel.color * textureSample(base_texture, base_sampler, pixel.uv);
    var angles = angles_of(unit(pixel.normal), pixel.to_eye);
    angles.normal_eye = abs(angles.normal_eye);
    return finish(pixel, angles, base.rgb * 0.6, base.a);
}

// Depth alone, with the holes left open: for shadows, and for the nearest surface of a ghost or a body of particles.
@fragment
fn holes_fragment(pixel: MeshPixel) {
    let alpha = textureSample(base_texture, base_sampler, pixel.uv).a * pixel.color.a;
    if alpha < max(pixel.mode.y, pixel.mode.z - 0.5) || margin(pixel) < 0.0 {
        discard;
    }
}

// The glass in front of a reflection: a faint cool film, which thickens with distance until the mirror is bare metal.
@fragment
fn glass_fragment(pixel: MeshPixel) -> @location(0) vec4f {
    let ray = reflect(-unit(pixel.to_eye), pixel.normal);
    let sky = sky_gradient(ray.y, dot(ray, frame.day.toward_sun.xyz)).rgb;
    return vec4f(tone_map_half(sky * pixel.color.rgb * 1.2, 0.0), 1.0) * mix(0.06, 1.0, draw.a.x);
}

