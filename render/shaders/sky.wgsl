// The sky, and the veil that fades and narrows the view.

// The sky without its details, by a ray's height and its cosine to the sun, from the table in `src/daylight.rs`. Fog and
// reflections take their colour from it, so they all agree. Alpha is how much cloud shows at that height.
fn sky_gradient(height: f32, to_sun: f32) -> vec4f {
    return textureSampleLevel(sky_table, table_sampler, vec2f(to_sun, height) * 0.5 + 0.5, 0.0);
}

struct SkyPixel {
    @builtin(position) position: vec4f,
    @location(0) ray: vec3f,
}

// Infinitely far away, which is at a depth of zero.
fn clip_of_ray(ray: vec3f, view: u32) -> vec4f {
    let clip = frame.views[view].clip_from_world * vec4f(ray, 0.0);
    return vec4f(clip.xy, 0.0, clip.w);
}

// Half of an octahedron an instance: the upper, then the lower.
@vertex
fn sky_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) lower: u32, @builtin(view_index) eye: u32) -> SkyPixel {
    let corner = vertex % 3u;
    let quarter = vertex / 3u + corner;
    let side = 1.0 - f32(quarter & 2u);
    let level = select(vec3f(side, 0.0, 0.0), vec3f(0.0, 0.0, side), (quarter & 1u) == 1u);
    let ray = select(level, vec3f(0.0, 1.0 - 2.0 * f32(lower), 0.0), corner == 2u);
    return SkyPixel(clip_of_ray(ray, draw.first_view + eye), ray);
}

// Above, long bands on a gently curved sheet; below, a sea of billows.
fn cloud_place(ray: vec3f, below: bool) -> vec2f {
    let sheet = ray.xz / (abs(ray.y) + select(0.16, 0.05, below));
    let bands = vec2f(sheet.x * 0.03, sheet.y * 0.085 + sheet.x * 0.02);
    return select(bands, sheet * 0.2, below) + vec2f(frame.cloud_drift, 0.0);
}

fn cloud_cover(density: f32) -> f32 {
    let cover = saturate((density - frame.day.undersides[0].w) * (1.0 / 0.24));
    return cover * cover * (3.0 - 2.0 * cover);
}

@fragment
fn sky_fragment(pixel: SkyPixel) -> @location(0) vec4f {
    let ray = normalize(pixel.ray);
    let to_sun = dot(ray, frame.day.toward_sun.xyz);
    let gradient = sky_gradient(ray.y, to_sun);
    var color = gradient.rgb;
    var sun = saturate(ray.y * 7.7 + 0.23);
    if has(CLOUDS | SEA) {
        // The sample that is shifted toward the sun tells which side is lit.
        let at = cloud_place(ray, has(SEA));
        let shift = frame.day.toward_sun.xz * select(vec2f(0.005, 0.013), vec2f(0.02), has(SEA));
        let wisps = textureSample(noise, noise_sampler, at * 3.0).g - 0.5;
        let body = textureSample(noise, noise_sampler, at).r;
        let slope = body - textureSample(noise, noise_sampler, at + shift).r;
        let sunward = 0.5 + 0.5 * to_sun;
        let underside = frame.day.undersides[0].rgb + frame.day.undersides[1].rgb * (sunward * sunward * sunward);
        if has(SEA) {
            let crest = smoothstep(0.25, 0.85, body + 0.2 * wisps);
            let sunlit = saturate(0.3 + slope * 4.0 + wisps * 0.25) * crest;
            color = mix(color, frame.day.haze.rgb * (0.45 + 0.75 * crest) + underside * (0.42 * sunlit), gradient.a);
        } else {
            let cover = cloud_cover(body + 0.3 * wisps) * gradient.a;
            let lit = saturate(0.45 + slope * 5.0 - wisps * 0.5) * saturate(1.0 - 1.3 * ray.y) * cover;
            let unlit = cover - lit;
            color = color * (1.0 - cover + 0.35 * unlit) + frame.day.haze.rgb * (0.6 * unlit) + underside * lit;
            sun *= 1.0 - 0.7 * cover;
        }
    }
    if !has(SEA) {
        let away = 1.0 - to_sun;
        let disc = saturate(3.0 - away * 12500.0);
        color += frame.day.sun_color.rgb * ((disc * 12.0 + 0.0006 / (away + 0.0008)) * sun);
    }
    return vec4f(to_screen(color, pixel.position.xy), 1.0);
}

// A triangle a star, never smaller than a pixel, so that none flickers.
@vertex
fn star_vertex(@builtin(vertex_index) vertex: u32, @builtin(view_index) eye: u32) -> ParticlePixel {
    let star = random4(vertex / 3u);
    let height = 0.12 + 0.88 * star.x;
    let level = vec2f(cos(star.y * TAU), sin(star.y * TAU)) * sqrt(1.0 - height * height);
    let ray = vec3f(level.x, height, level.y);
    let to_sun = dot(ray, frame.day.toward_sun.xyz);
    let sunward = 0.5 + 0.5 * to_sun;
    let cover = cloud_cover(textureSampleLevel(noise, noise_sampler, cloud_place(ray, false), 0.0).r) * sky_gradient(height, to_sun).a;
    let radius = max(frame.views[eye].eye.w * 1.5, 0.0016);
    let brightness = (0.03 + star.z * star.z * star.z) * 0.0026 / radius * frame.day.undersides[1].w
        * smoothstep(0.12, 0.55, height) * (1.0 - sunward * sunward) * saturate(1.0 - 1.2 * cover);
    let corner = circle_corner(vertex);
    let side = perpendicular(ray);
    let clip = clip_of_ray(ray + (side * corner.x + cross(ray, side) * corner.y) * radius, draw.first_view + eye);
    return ParticlePixel(clip, corner, vec4f(vec3f(brightness), 0.0));
}

@vertex
fn veil_vertex(@builtin(vertex_index) vertex: u32, @builtin(view_index) eye: u32) -> SkyPixel {
    let view = &frame.views[eye];
    let corner = screen_corner(vertex);
    return SkyPixel(vec4f(corner, 0.0, 1.0), view.ahead.xyz + corner.x * view.across.xyz + corner.y * view.down.xyz);
}

// The vignette is a cone round the gaze, so both eyes see its edge in the same direction.
@fragment
fn veil_fragment(pixel: SkyPixel) -> @location(0) vec4f {
    let closed = frame.gaze.w;
    let clear_within = mix(0.35, 0.93, sqrt(closed));
    let edge = 1.0 - smoothstep(clear_within - 0.2, clear_within, dot(normalize(pixel.ray), frame.gaze.xyz));
    let dark = edge * saturate(closed * 4.0);
    return vec4f(frame.fade.rgb * frame.fade.a, 1.0 - (1.0 - dark) * (1.0 - frame.fade.a));
}

