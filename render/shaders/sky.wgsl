// The dusk sky, and the veil that fades and narrows the view.

// The sky without its details. Fog, ambient light and reflections take their colour from it, so they all agree.
fn sky_gradient(ray: vec3f) -> vec3f {
    let sunward = 0.5 + 0.5 * dot(ray, frame.toward_sun.xyz);
    let near_sun = sunward * sunward * sunward;
    let low = 1.0 - saturate(ray.y);
    let low2 = low * low;
    let low4 = low2 * low2;
    let band = mix(frame.horizon.rgb, frame.sunset.rgb, near_sun * near_sun);
    let middle = frame.zenith.rgb * vec3f(2.0, 3.2, 2.4) + frame.haze.rgb * 0.3 + frame.sunset.rgb * (0.05 * near_sun);
    let above = mix(mix(frame.zenith.rgb, middle, low2), band, low4 * mix(low4, 1.0, near_sun));
    let high = 1.0 - saturate(-ray.y * 2.2);
    return mix(frame.haze.rgb * (0.55 + 0.45 * high), above, high * high * high);
}

struct SkyPixel {
    @builtin(position) position: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) vertex: u32, @builtin(view_index) eye: u32) -> SkyPixel {
    let view = &frame.views[draw.first_view + eye];
    let corner = screen_corner(vertex);
    return SkyPixel(vec4f(corner, 0.0, 1.0), view.ahead.xyz + corner.x * view.across.xyz + corner.y * view.down.xyz);
}

// At most one star in each cell of a grid over the upper sky, never smaller than a pixel, so that none flickers.
fn stars(ray: vec3f) -> f32 {
    let grid = ray.xz / (1.0 + abs(ray.y)) * 46.0;
    let cell = vec2u(vec2i(floor(grid)) + 64);
    let star = random4(cell.x + 128u * cell.y);
    let radius = max(length(fwidth(grid)) * 0.8, 0.035);
    let spot = saturate(1.0 - distance(fract(grid), 0.2 + 0.6 * star.xy) / radius);
    let brightness = star.z * star.z;
    return spot * brightness * brightness * brightness * step(star.w, 0.4) * (0.06 / radius);
}

@fragment
fn sky_fragment(pixel: SkyPixel) -> @location(0) vec4f {
    let ray = normalize(pixel.ray);
    let to_sun = dot(ray, frame.toward_sun.xyz);
    let sunward = 0.5 + 0.5 * to_sun;
    var color = sky_gradient(ray);

    // Above, long bands on a gently curved sheet; below, a sea of billows. The same three samples serve both, and the
    // one that is shifted toward the sun tells which side is lit.
    let below = ray.y < 0.0;
    let sheet = ray.xz / (abs(ray.y) + select(0.16, 0.05, below));
    let bands = vec2f(sheet.x * 0.03, sheet.y * 0.085 + sheet.x * 0.02);
    let at = select(bands, sheet * 0.2, below) + vec2f(frame.cloud_drift, 0.0);
    let wisps = textureSample(noise, noise_sampler, at * 3.0).g - 0.5;
    let body = textureSample(noise, noise_sampler, at).r;
    let sunnier = textureSample(noise, noise_sampler, at + frame.toward_sun.xz * select(vec2f(0.005, 0.013), vec2f(0.02), below)).r;
    let cover = smoothstep(0.0, 0.24, body + 0.3 * wisps - 0.75 + 0.5 * frame.horizon.w)
        * smoothstep(0.015, 0.13, ray.y) * (1.0 - smoothstep(0.3, 0.85, ray.y)) * saturate(frame.horizon.w * 4.0);
    let lit = saturate(0.45 + (body - sunnier) * 5.0 - wisps * 0.5) * saturate(1.0 - 1.3 * ray.y);
    let underside = mix(frame.horizon.rgb * 1.25, frame.sunset.rgb * 1.5, sunward * sunward * sunward);
    let cloud = mix(frame.haze.rgb * 0.6 + color * 0.35, underside, lit);

    color += stars(ray) * frame.zenith.w * smoothstep(0.12, 0.55, ray.y) * (1.0 - sunward * sunward) * (1.0 - cover);
    color = mix(color, cloud, cover * 0.85);

    let crest = smoothstep(0.25, 0.85, body + 0.2 * wisps);
    let sunlit = saturate(0.3 + (body - sunnier) * 4.0 + wisps * 0.25) * crest;
    let billows = frame.haze.rgb * (0.45 + 0.75 * crest) + underside * (0.42 * sunlit);
    color = mix(color, billows, smoothstep(0.01, 0.3, -ray.y) * saturate(frame.horizon.w * 1.5));

    let away = 1.0 - to_sun;
    let disc = 1.0 - smoothstep(0.00016, 0.00024, away);
    let halo = 0.0007 / (away + 0.0007) + 0.0003 / ((away + 0.05) * (away + 0.05));
    color += frame.sun_color.rgb * (disc * 12.0 + halo * 0.7) * (1.0 - 0.6 * cover) * smoothstep(-0.03, 0.1, ray.y);
    return vec4f(dither(tone_map(color), pixel.position.xy), 1.0);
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

