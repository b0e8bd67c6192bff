// Interface triangles. Their colours and textures are premultiplied sRGB, as egui makes them.

struct UiPixel {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

// draw.a: clip units a point.
@vertex
fn ui_vertex(@location(0) position: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> UiPixel {
    return UiPixel(vec4f(position * draw.a.xy - 1.0, 0.0, 1.0), uv, color);
}

// Into the panel's texture, which blends sRGB values as egui expects.
@fragment
fn ui_fragment(pixel: UiPixel) -> @location(0) vec4f {
    return pixel.color * textureSample(base_texture, base_sampler, pixel.uv);
}

// draw.a, b and c: the panel's top left corner, and its top and left edges. draw.a.w: its opacity.
@vertex
fn panel_vertex(@builtin(vertex_index) vertex: u32, @builtin(view_index) eye: u32) -> UiPixel {
    let uv = quad_corner(vertex);
    let world = draw.a.xyz + draw.b.xyz * uv.x + draw.c.xyz * uv.y;
    return UiPixel(frame.views[eye].clip_from_world * vec4f(world, 1.0), uv, vec4f(draw.a.w));
}

// Onto the scene, which blends linear values.
@fragment
fn overlay_fragment(pixel: UiPixel) -> @location(0) vec4f {
    let color = pixel.color * textureSampleBias(base_texture, base_sampler, pixel.uv, -0.5);
    let linear = select(pow((color.rgb + 0.055) / 1.055, vec3f(2.4)), color.rgb / 12.92, color.rgb < vec3f(0.04045));
    // A dark pane must hide as much of the scene as it would have in sRGB.
    let clear = 1.0 - color.a;
    let brightness = saturate(max(color.r, max(color.g, color.b)) / max(color.a, 1e-4));
    let alpha = mix(1.0 - clear * clear, color.a * color.a, brightness);
    return vec4f(linear, alpha);
}
