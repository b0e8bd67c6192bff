// Meshes, still and skinned, for the eyes and for the sun.

const LIT = 0.0;
const TOON = 1.0;
const UNLIT = 2.0;

struct Object {
    world_from_model: Rows,
    tint: vec4f,
    // w: how much of a ghost it is.
    glow: vec4f,
    // How far it has dissolved; the height of its middle and one over its radius; how strong its rim light is.
    dissolve: vec4f,
    first_joint: u32,
}

struct Material {
    base_color: vec4f,
    // w: roughness.
    emissive: vec4f,
    // w: metallic.
    shade: vec4f,
    // LIT, TOON or UNLIT; the alpha below which it is cut away; whether alpha blends.
    mode: vec4f,
}

@group(0) @binding(1) var<storage> objects: array<Object>;
@group(1) @binding(2) var emissive_texture: texture_2d<f32>;
@group(1) @binding(3) var<storage> materials: array<Material>;
@group(1) @binding(4) var<storage> nodes: array<Rows>;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec2f,
    @location(2) uv: vec2f,
    // The square root of the colour, which spends eight bits where the eye wants them.
    @location(3) color: vec4f,
    @location(4) material: u32,
    // For each instance: its node and its object.
    @location(5) instance: vec2u,
}

struct Influences {
    @location(6) joints: vec4u,
    @location(7) weights: vec4f,
}

struct MeshPixel {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) to_eye: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) @interpolate(perspective, centroid) color: vec4f,
    // A place that stays with the surface as it moves, in metres; and the height in the object, from -1 to 1.
    @location(5) grain: vec4f,
    @location(6) @interpolate(flat) emissive: vec4f,
    @location(7) @interpolate(flat) shade: vec4f,
    @location(8) @interpolate(flat) glow: vec4f,
    // The material's mode and cut-off; the object's dissolve and rim light.
    @location(9) @interpolate(flat) mode: vec4f,
    // The object's opacity, and whether the material's alpha blends.
    @location(10) @interpolate(flat) opacity: vec2f,
}

fn mesh_pixel(vertex: Vertex, position: vec3f, normal: vec3f, scale: f32, view: u32) -> MeshPixel {
    let object = &objects[vertex.instance.y];
    let material = materials[vertex.material];
    let dissolve = object.dissolve;
    let tint = object.tint;
    var pixel: MeshPixel;
    pixel.clip = frame.views[view].clip_from_world * vec4f(position, 1.0);
    pixel.position = position;
    pixel.to_eye = frame.views[view].eye.xyz - position;
    pixel.normal = unit(normal);
    pixel.uv = vertex.uv;
    pixel.color = vec4f(vertex.color.rgb * vertex.color.rgb * tint.rgb, vertex.color.a) * material.base_color;
    pixel.grain = vec4f(vertex.position * scale, (position.y - dissolve.y) * dissolve.z);
    pixel.emissive = material.emissive;
    pixel.shade = vec4f(material.shade.rgb * tint.rgb, material.shade.w);
    pixel.glow = object.glow;
    pixel.mode = vec4f(material.mode.xy, dissolve.xw);
    pixel.opacity = vec2f(tint.a, material.mode.z);
    return pixel;
}

fn skin_of(instance: vec2u, influences: Influences) -> Rows {
    return blend_joints(influences.joints + objects[instance.y].first_joint, influences.weights);
}

@vertex
fn still_vertex(vertex: Vertex, @builtin(view_index) eye: u32) -> MeshPixel {
    let node = nodes[vertex.instance.x];
    let object = objects[vertex.instance.y].world_from_model;
    let position = transform_point(object, transform_point(node, vertex.position));
    let normal = transform_normal(object, unit(transform_normal(node, unfold_normal(vertex.normal))));
    return mesh_pixel(vertex, position, normal, 1.0, draw.first_view + eye);
}

@vertex
fn posed_vertex(vertex: Vertex, influences: Influences, @builtin(view_index) eye: u32) -> MeshPixel {
    let skin = skin_of(vertex.instance, influences);
    let normal = transform_normal(skin, unfold_normal(vertex.normal));
    return mesh_pixel(vertex, transform_point(skin, vertex.position), normal, length(skin.x.xyz), draw.first_view + eye);
}

@vertex
fn still_shadow_vertex(vertex: Vertex) -> @builtin(position) vec4f {
    let in_model = transform_point(nodes[vertex.instance.x], vertex.position);
    let position = transform_point(objects[vertex.instance.y].world_from_model, in_model);
    return frame.views[draw.first_view].clip_from_world * vec4f(position, 1.0);
}

@vertex
fn posed_shadow_vertex(vertex: Vertex, influences: Influences) -> @builtin(position) vec4f {
    let position = transform_point(skin_of(vertex.instance, influences), vertex.position);
    return frame.views[draw.first_view].clip_from_world * vec4f(position, 1.0);
}

// The colour of a pixel, given its texel and any light of its own to add.
fn mesh_color(pixel: MeshPixel, texel: vec3f, own_light: vec3f) -> vec3f {
    let emissive = pixel.emissive.rgb * textureSample(emissive_texture, base_sampler, pixel.uv).rgb + own_light;
    let to_eye = unit(pixel.to_eye);
    // The triangle's own plane says which side is seen, however mirrors and negative scales have turned its winding.
    let plane = cross(dpdx(pixel.to_eye), dpdy(pixel.to_eye));
    let seen_from_behind = dot(plane, pixel.normal) * dot(plane, to_eye) < 0.0;
    let normal = unit(select(pixel.normal, -pixel.normal, seen_from_behind));
    let surface = Surface(pixel.position, normal, to_eye, pixel.color.rgb * texel, pixel.shade.w, pixel.emissive.w);

    var color = surface.albedo;
    if pixel.mode.x == LIT {
        // Characters and props get a little fill from the viewer's side, so that a face in the shade can be read.
        let fill = 0.16 * pixel.mode.w * frame.sunset.w * saturate(dot(normal, to_eye));
        color = shade(surface) + surface.albedo * fill;
    } else if pixel.mode.x == TOON {
        color = shade_toon(surface, pixel.shade.rgb * texel);
    }
    let edge = 1.0 - saturate(dot(normal, to_eye));
    let rim = edge * edge * edge;
    let backlight = saturate(-dot(to_eye, frame.toward_sun.xyz));
    let rim_light = frame.horizon.rgb * 0.5 + frame.zenith.rgb * 2.0 + frame.sun_color.rgb * (0.35 * backlight * backlight);
    color += rim_light * (rim * pixel.mode.w * saturate(0.7 + normal.y)) + pixel.glow.rgb * (0.012 + 2.2 * rim);
    color = mix(color + emissive, pixel.glow.rgb * (0.3 + 1.7 * edge * edge) + color * 0.15 + own_light, pixel.glow.w);
    color = mix(color, sky_gradient(-to_eye), fog_share(pixel.position, pixel.to_eye));
    return dither(tone_map(color), pixel.clip.xy);
}

// How far a pixel is from being cut away by dissolving. Below zero it is gone.
fn margin(pixel: MeshPixel) -> f32 {
    let at = pixel.grain.xyz;
    let blotches = textureSampleLevel(noise, noise_sampler, (at.xy + at.z * vec2f(0.7, 0.4)) * 0.4, 0.0).g;
    let lasts_until = 0.04 + 0.52 * blotches + 0.4 * saturate(0.5 - 0.5 * pixel.grain.w);
    return select(1.0, lasts_until - pixel.mode.z, pixel.mode.z > 0.0);
}

fn burning_edge(pixel: MeshPixel, left: f32) -> vec3f {
    let heat = saturate(1.0 - left / 0.035);
    return (pixel.glow.rgb * 3.0 + vec3f(0.25, 0.5, 0.6)) * heat * heat * 2.0;
}

@fragment
fn opaque_fragment(pixel: MeshPixel) -> @location(0) vec4f {
    return vec4f(mesh_color(pixel, textureSample(base_texture, base_sampler, pixel.uv).rgb, vec3f(0.0)), 1.0);
}

// Alpha becomes coverage, so that multisampling smooths the edge of a mask.
@fragment
fn cut_fragment(pixel: MeshPixel) -> @location(0) vec4f {
    let texel = textureSample(base_texture, base_sampler, pixel.uv);
    let alpha = texel.a * pixel.color.a;
    let left = margin(pixel);
    let coverage = saturate((alpha - pixel.mode.y) / max(fwidth(alpha), 1e-4) + 0.5) * step(0.0, left);
    return vec4f(mesh_color(pixel, texel.rgb, burning_edge(pixel, left)), coverage);
}

@fragment
fn blend_fragment(pixel: MeshPixel) -> @location(0) vec4f {
    let texel = textureSample(base_texture, base_sampler, pixel.uv);
    let own_alpha = texel.a * pixel.color.a;
    let left = margin(pixel);
    let edge = 1.0 - abs(dot(unit(pixel.normal), unit(pixel.to_eye)));
    let alpha = mix(step(pixel.mode.y, own_alpha), own_alpha, pixel.opacity.y) * step(0.0, left)
        * pixel.opacity.x * mix(1.0, 0.35 + 0.65 * edge, pixel.glow.w);
    return vec4f(mesh_color(pixel, texel.rgb, burning_edge(pixel, left)) * alpha, alpha);
}

// Depth alone, with the holes left open: for shadows, and for the nearest surface of a ghost.
@fragment
fn holes_fragment(pixel: MeshPixel) {
    let alpha = textureSample(base_texture, base_sampler, pixel.uv).a * pixel.color.a;
    if alpha < max(pixel.mode.y, pixel.opacity.y - 0.5) || margin(pixel) < 0.0 {
        discard;
    }
}

// The glass in front of a reflection: a faint cool film, which thickens with distance until the mirror is bare metal.
@fragment
fn glass_fragment(pixel: MeshPixel) -> @location(0) vec4f {
    let alpha = mix(0.06, 1.0, draw.a.x);
    return vec4f(mesh_color(pixel, vec3f(1.0), vec3f(0.0)) * alpha, alpha);
}

