// Puts a mesh's vertices in the world, still or posed, and hands their materials to the pixels.

struct Object {
    world_from_model: Rows,
    tint: vec4f,
    // w: how much of a ghost it is.
    glow: vec4f,
    // How far it has dissolved; the height of its middle and one over its radius; how strong its rim light is.
    dissolve: vec4f,
    first_joint: u32,
    first_material: u32,
    // Its morph sums, or NONE; and the length that one step of them is.
    first_sum: u32,
    morph_step: f32,
}

struct Material {
    base_color: vec4f,
    // w: roughness.
    emissive: vec4f,
    // Whether it is lit; the alpha below which it is cut away; whether alpha blends; metallic.
    mode: vec4f,
    // The rows of the transform of its texture coordinates.
    u: vec4f,
    v: vec4f,
    // What multiplies its maps' metallic, roughness and normal.
    maps: vec4f,
    // The rest is MToon's. Each w: the shift, the rim's power and lift, and the outline's lighting mix.
    shade: vec4f,
    rim: vec4f,
    matcap: vec4f,
    outline: vec4f,
    // The steepness of the shade's edge, ambient evenness, the rim's lighting mix and the scale of the shift's mask.
    toon: vec4f,
    // The outline's width in metres and as a share of the picture; radians a second; whether it uses the rarer terms.
    extra: vec4f,
    // A quarter turn of the texture, by columns; then what it turns about, and its scrolling a second.
    quarter_turn: vec4f,
    scroll: vec4f,
}

@group(0) @binding(1) var<storage> objects: array<Object>;
@group(0) @binding(13) var<storage> posed_materials: array<Material>;
@group(0) @binding(14) var<storage> morph_sums: array<vec4i>;
@group(1) @binding(2) var<storage> still_materials: array<Material>;
@group(1) @binding(3) var<storage> nodes: array<Rows>;
@group(1) @binding(11) var outline_texture: texture_2d<f32>;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec2f,
    @location(2) uv: vec2f,
    // The square root of the colour, which spends eight bits where the eye wants them.
    @location(3) color: vec4f,
    // Its material; then for a still vertex its baked light, and for a posed one its place among the morph sums.
    @location(4) extra: vec2u,
    // For each instance: its node and its object.
    @location(5) instance: vec2u,
}

struct Influences {
    @location(6) joints: vec4u,
    @location(7) weights: vec4f,
}

// A pipeline pays only for the fields that its fragment shader reads.
struct MeshPixel {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) to_eye: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) @interpolate(perspective, centroid) color: vec4f,
    // Baked and, where the vertex works it out, ambient light. w: how much of the sky it sees.
    @location(5) light: vec4f,
    @location(6) still: vec3f,
    @location(7) moving: vec3f,
    // A place that stays with the surface as it moves, in metres; and the height in the object, from -1 to 1.
    @location(8) grain: vec4f,
    @location(9) @interpolate(flat) emissive: vec4f,
    @location(10) @interpolate(flat) mode: vec4f,
    @location(11) @interpolate(flat) glow: vec4f,
    // The object's dissolve, rim light and opacity.
    @location(12) @interpolate(flat) look: vec3f,
    // For MToon the object's tint, and otherwise the material's `maps`.
    @location(13) @interpolate(flat) factors: vec3f,
    @location(14) @interpolate(flat) material: u32,
    // MToon's animation, which Mesa's software driver would not read from `material` for the neighbours of a pixel.
    @location(15) @interpolate(flat) quarter_turn: vec4f,
    @location(16) @interpolate(flat) scroll: vec4f,
    // Radians a second, and whether it uses the rarer terms.
    @location(17) @interpolate(flat) extra: vec2f,
}

struct Placed {
    position: vec3f,
    normal: vec3f,
    // Metres to one of the vertex's own units.
    scale: f32,
}

fn place_still(vertex: Vertex) -> Placed {
    let node = nodes[vertex.instance.x];
    let object = objects[vertex.instance.y].world_from_model;
    let normal = transform_normal(object, unit(transform_normal(node, unfold_normal(vertex.normal))));
    return Placed(transform_point(object, transform_point(node, vertex.position)), unit(normal), 1.0);
}

fn place_posed(vertex: Vertex, influences: Influences) -> Placed {
    let object = &objects[vertex.instance.y];
    var position = vertex.position;
    var normal = unfold_normal(vertex.normal);
    if max(object.first_sum, vertex.extra.y) != NONE {
        let sum = (object.first_sum + vertex.extra.y) * 2u;
        position += vec3f(morph_sums[sum].xyz) * object.morph_step;
        normal = unit(normal) + vec3f(morph_sums[sum + 1u].xyz) * MORPH_NORMAL_STEP;
    }
    let skin = blend_joints(influences.joints + object.first_joint, influences.weights);
    return Placed(transform_point(skin, position), unit(transform_normal(skin, normal)), length(skin.x.xyz));
}

fn normal_varies() -> bool {
    return has(TWO_SIDED | MAPS);
}

fn mesh_pixel(vertex: Vertex, placed: Placed, material: Material, view: u32) -> MeshPixel {
    let object = &objects[vertex.instance.y];
    let dissolve = object.dissolve;
    let tint = object.tint;
    var position = placed.position;
    let to_eye = frame.views[view].eye.xyz - position;
    if has(INSET) {
        position -= unit(to_eye) * 0.05;
    }
    var pixel: MeshPixel;
    pixel.clip = frame.views[view].clip_from_world * vec4f(position, 1.0);
    pixel.position = position;
    pixel.to_eye = to_eye;
    pixel.normal = placed.normal;
    pixel.uv = vertex.uv;
    pixel.color = vec4f(vertex.color.rgb * vertex.color.rgb * tint.rgb, vertex.color.a) * material.base_color;
    pixel.light = vec4f(0.0, 0.0, 0.0, 1.0);
    if has(POSED) {
        pixel.uv = vec2f(dot(material.u.xyz, vec3f(vertex.uv, 1.0)), dot(material.v.xyz, vec3f(vertex.uv, 1.0)));
    } else {
        let baked = unpack4x8unorm(vertex.extra.y);
        pixel.light = vec4f(baked.rgb * baked.rgb * 4.0, baked.a);
    }
    if !normal_varies() {
        let environs = environs_at(position, placed.normal);
        pixel.light += vec4f(environs.ambient * pixel.light.w, 0.0);
        pixel.still = environs.still;
        pixel.moving = environs.moving;
    }
    pixel.grain = vec4f(vertex.position * placed.scale, (position.y - dissolve.y) * dissolve.z);
    pixel.emissive = material.emissive;
    pixel.mode = material.mode;
    pixel.glow = object.glow;
    pixel.look = vec3f(dissolve.xw, tint.a);
    pixel.factors = material.maps.xyz;
    return pixel;
}

@vertex
fn still_vertex(vertex: Vertex, @builtin(view_index) eye: u32) -> MeshPixel {
    return mesh_pixel(vertex, place_still(vertex), still_materials[vertex.extra.x], draw.first_view + eye);
}

@vertex
fn posed_vertex(vertex: Vertex, influences: Influences, @builtin(view_index) eye: u32) -> MeshPixel {
    let material = posed_materials[objects[vertex.instance.y].first_material + vertex.extra.x];
    return mesh_pixel(vertex, place_posed(vertex, influences), material, draw.first_view + eye);
}

@vertex
fn toon_vertex(vertex: Vertex, influences: Influences, @builtin(view_index) eye: u32) -> MeshPixel {
    let object = &objects[vertex.instance.y];
    let index = object.first_material + vertex.extra.x;
    let material = posed_materials[index];
    let view = &frame.views[draw.first_view + eye];
    var placed = place_posed(vertex, influences);
    if has(OUTLINE) {
        let picture_height_m = 2.0 * length(view.down.xyz) * (view.clip_from_world * vec4f(placed.position, 1.0)).w;
        let width_m = material.extra.x + material.extra.y * picture_height_m;
        placed.position += placed.normal * (width_m * textureSampleLevel(outline_texture, base_sampler, vertex.uv, 0.0).g);
    }
    var pixel = mesh_pixel(vertex, placed, material, draw.first_view + eye);
    if has(OUTLINE) {
        // Where its width is nothing, it must still lie behind the surface.
        pixel.clip.z -= 1e-6 * pixel.clip.w;
    }
    if !normal_varies() {
        let environs = toon_environs(placed.position, placed.normal);
        pixel.still = environs.still;
        pixel.moving = environs.moving;
    }
    pixel.factors = object.tint.rgb;
    pixel.material = index;
    pixel.quarter_turn = material.quarter_turn;
    pixel.scroll = material.scroll;
    pixel.extra = material.extra.zw;
    return pixel;
}

@vertex
fn still_shadow_vertex(vertex: Vertex) -> @builtin(position) vec4f {
    return frame.views[draw.first_view].clip_from_world * vec4f(place_still(vertex).position, 1.0);
}

@vertex
fn posed_shadow_vertex(vertex: Vertex, influences: Influences) -> @builtin(position) vec4f {
    return frame.views[draw.first_view].clip_from_world * vec4f(place_posed(vertex, influences).position, 1.0);
}

