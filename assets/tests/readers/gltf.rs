//! Each feature of glTF that is read.

use std::f32::consts::FRAC_PI_2;

use echoform_assets::*;
use glam::{Quat, Vec3, vec2, vec3, vec4};
use image::ImageFormat;
use serde_json::json;

use crate::files::{Glb, picture};
use crate::rigs::{FAMILIES, a_pose, build, degrees_between};

fn model(glb: &Glb) -> Model {
    parse_model(&glb.bytes()).unwrap()
}

fn primitive(glb: &Glb) -> Primitive {
    model(glb).meshes.remove(0).primitives.remove(0)
}

#[test]
fn a_mesh_with_no_normals_or_indices_is_flat_shaded() {
    let triangle = primitive(&Glb::triangle());
    assert_eq!((triangle.indices, triangle.normals), (vec![0, 1, 2], vec![Vec3::Z; 3]));
}

#[test]
fn strips_and_fans_keep_their_winding_and_lines_are_left_out() {
    let strip = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let fan = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
    for (mode, corners, normals) in [(5, strip, 6), (6, fan, 6), (1, fan, 0)] {
        let mut glb = Glb::triangle();
        *glb.primitive() = json!({"mode": mode, "attributes": {"POSITION": glb.floats("VEC3", &corners)}});
        let read: Vec<Vec3> = model(&glb).meshes[0].primitives.iter().flat_map(|part| part.normals.clone()).collect();
        assert_eq!(read, vec![Vec3::Z; normals]);
    }
}

#[test]
fn quantised_interleaved_and_sparse_data_and_default_morphs_are_applied() {
    let mut glb = Glb::triangle();
    let packed: [i16; 12] = [0, 0, 0, 77, 32767, 0, 0, 77, 0, -32768, 0, 77];
    let positions = glb.accessor("VEC3", 5122, 3, bytemuck::cast_slice(&packed));
    glb.json["accessors"][positions]["normalized"] = true.into();
    glb.json["bufferViews"][1]["byteStride"] = 8.into();
    let (indices, values) = (glb.view(&[1]), glb.view(bytemuck::cast_slice(&[0f32, 0.0, 4.0])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let target = glb.push("accessors", json!({"type": "VEC3", "componentType": 5126, "count": 3, "sparse": sparse}));
    *glb.primitive() = json!({"attributes": {"POSITION": positions}, "targets": [{"POSITION": target, "NORMAL": -1}]});
    glb.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(primitive(&glb).positions, [Vec3::ZERO, vec3(1.0, 0.0, 2.0), Vec3::NEG_Y]);
    glb.json["nodes"][0]["weights"] = json!([0.25]);
    assert_eq!(primitive(&glb).positions[1], vec3(1.0, 0.0, 1.0), "a node's weights override its mesh's");
}

#[test]
fn the_four_strongest_weights_are_kept_and_sum_to_one() {
    let mut glb = Glb::triangle();
    (0..6).for_each(|_| _ = glb.push("nodes", json!({})));
    glb.json["nodes"][0]["skin"] = 0.into();
    glb.json["skins"] = json!([{"joints": [1, 2, 3, 4, 5, 6]}]);
    let weights =
        [[[1.0, 4.0, 0.5, 2.0], [0.0; 4], [f32::NAN, 3.0, -1.0, 0.0]], [[3.0, 0.25, 0.0, 0.0], [0.0; 4], [0.0; 4]]];
    for (set, (joints, weights)) in [[0, 1, 2, 3], [4, 5, 255, 255]].into_iter().zip(weights).enumerate() {
        glb.primitive()["attributes"][format!("JOINTS_{set}")] =
            glb.accessor("VEC4", 5121, 3, &joints.repeat(3)).into();
        glb.primitive()["attributes"][format!("WEIGHTS_{set}")] = glb.floats("VEC4", weights.as_flattened()).into();
    }
    let read = primitive(&glb);
    let pulls = |vertex: usize| {
        let pull = |joint| {
            (0..4).filter(|&at| read.joints[vertex][at] == joint).map(|at| read.weights[vertex][at]).sum::<f32>()
        };
        [0, 1, 2, 3, 4, 5].map(pull)
    };
    assert_eq!(pulls(0), [0.1, 0.4, 0.0, 0.2, 0.3, 0.0]);
    assert_eq!(pulls(1), [1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(pulls(2), [0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn png_jpeg_and_webp_are_decoded_with_their_sampler() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let mut glb = Glb::triangle();
        let view = glb.view(&picture(format, 4, [200, 100, 50]));
        glb.texture(json!({"bufferView": view}));
        if format == ImageFormat::WebP {
            glb.json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
        }
        glb.json["textures"][0]["sampler"] = glb.push("samplers", json!({"magFilter": 9728, "wrapT": 33071})).into();
        let image = model(&glb).images.remove(0);
        assert_eq!((image.width, image.height, image.nearest, image.wrap), (4, 2, true, [Wrap::Repeat, Wrap::Clamp]));
        assert!(
            image.rgba.iter().zip([200, 100, 50, 255]).all(|(read, meant)| read.abs_diff(meant) <= 2),
            "{format:?}"
        );
        assert_eq!(image.file.is_empty(), format == ImageFormat::WebP);
    }
}

#[test]
fn a_texture_transform_is_applied_to_the_set_that_it_names() {
    let mut glb = Glb::triangle();
    glb.texture(json!({"uri": "absent.png"}));
    glb.primitive()["attributes"]["TEXCOORD_1"] = glb.floats("VEC2", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]).into();
    glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"] =
        json!({"offset": [0, 1], "rotation": FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 1});
    // The extension's own example: the lower-left quarter of the image, turned.
    for (read, meant) in primitive(&glb).uvs.into_iter().zip([vec2(0.0, 1.0), vec2(0.0, 0.5), vec2(0.5, 1.0)]) {
        assert!(read.distance(meant) < 1e-6, "{read} is not {meant}");
    }
}

#[test]
fn materials_keep_colour_emission_alpha_and_toon_shade() {
    let mut glb = Glb::triangle();
    glb.json["materials"] = json!([
        {"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 1, 0.5], "metallicFactor": 0.25}, "alphaMode": "BLEND",
         "emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}},
        {"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true, "extensions": {"KHR_materials_unlit": {}}},
        {"extensions": {"KHR_materials_unlit": {}, "VRMC_materials_mtoon": {"shadeColorFactor": [0.5, 0.5, 1]}}},
        {"extensions": {"KHR_materials_unlit": {}}},
    ]);
    let toon = json!({"shader": "VRM/MToon", "vectorProperties": {"_ShadeColor": [0.5, 1, 0, 1]}});
    let first_person = json!({"meshAnnotations": [{"mesh": 0, "firstPersonFlag": "ThirdPersonOnly"}]});
    glb.json["extensions"]["VRM"] = json!({"materialProperties": [{}, {}, {}, toon], "firstPerson": first_person});
    let model = model(&glb);
    let [glow, leaf, new_toon, old_toon] = &model.materials[..] else { panic!() };
    assert_eq!((glow.base_color, glow.emissive), (vec4(0.5, 0.25, 1.0, 0.5), vec3(4.0, 2.0, 0.0)));
    assert_eq!((glow.alpha, glow.metallic, glow.roughness, glow.unlit), (AlphaMode::Blend, 0.25, 1.0, false));
    assert_eq!((leaf.alpha, leaf.double_sided, leaf.unlit), (AlphaMode::Mask(0.25), true, true));
    assert_eq!((new_toon.toon_shade, new_toon.unlit, old_toon.unlit), (Some(vec3(0.5, 0.5, 1.0)), false, false));
    assert!(old_toon.toon_shade.unwrap().distance(vec3(0.214, 1.0, 0.0)) < 0.001);
    assert_eq!(model.nodes[0].seen_by, SeenBy::Others);
}

#[test]
fn the_default_scene_is_read_parents_first() {
    let matrix = [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1];
    let nodes = json!([
        {"name": "child", "translation": [1, 0, 0], "extras": {"collide": "none"}},
        {"name": "elsewhere"},
        {"name": "parent", "children": [0], "matrix": matrix},
    ]);
    let model = model(&Glb::new(json!({"nodes": nodes, "scene": 1, "scenes": [{"nodes": [1]}, {"nodes": [2]}]})));
    assert_eq!(
        model.nodes.iter().map(|node| (&*node.name, node.parent)).collect::<Vec<_>>(),
        [("parent", None), ("child", Some(0))]
    );
    assert_eq!(model.nodes[1].extras["collide"], "none");
    assert!(model.model_from_nodes(&model.rest_locals())[1].translation.distance(vec3(1.0, 4.0, 3.0).into()) < 1e-5);
}

fn sampled(path: &str, interpolation: &str, values: &[f32], time_s: f32) -> Transform {
    let mut glb = Glb::triangle();
    let (input, output) =
        (glb.floats("SCALAR", &[1.0, 3.0]), glb.floats(if path == "rotation" { "VEC4" } else { "VEC3" }, values));
    let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
    glb.push(
        "animations",
        json!({"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}]}),
    );
    let mut locals = [Transform::IDENTITY];
    model(&glb).clips[0].sample(time_s, &mut locals);
    locals[0]
}

#[test]
fn sampling_follows_the_specifications_formulas() {
    let ends = [1.0, 0.0, 0.0, 5.0, 0.0, 0.0];
    assert_eq!(
        [0.0, 2.9, 3.0, 9.0].map(|at| sampled("translation", "STEP", &ends, at).translation.x),
        [1.0, 1.0, 5.0, 5.0]
    );
    assert_eq!(sampled("scale", "LINEAR", &ends, 1.5).scale.x, 2.0);
    // At t = 1/4 over 2 s: 27/32 * 1 + 2 * 9/64 * 3 + 5/32 * 5 + 2 * -3/64 * -2.
    let spline = [9.0, 1.0, 3.0, -2.0, 5.0, 9.0].map(|x| [x, 0.0, 0.0]);
    assert_eq!(sampled("translation", "CUBICSPLINE", spline.as_flattened(), 1.5).translation.x, 2.65625);
    // The second key is given with the far sign; a quarter of the short way is half a radian.
    let turn = [Quat::IDENTITY, -Quat::from_rotation_y(2.0)].map(|key| key.to_array());
    assert!(
        degrees_between(sampled("rotation", "LINEAR", turn.as_flattened(), 1.5).rotation, Quat::from_rotation_y(0.5))
            < 0.01
    );
}

/// Reads a meshopt stream as positions, or as indices of vertices whose x is their number.
fn positions(mode: &str, filter: &str, stride: usize, count: usize, stream: &[u8], component: u32) -> Primitive {
    let mut glb = Glb::triangle();
    let view = glb.view(stream);
    let mut packed = glb.json["bufferViews"][view].clone();
    (packed["mode"], packed["filter"]) = (mode.into(), filter.into());
    (packed["count"], packed["byteStride"]) = (count.into(), stride.into());
    glb.json["bufferViews"][view] = json!({"byteStride": stride, "extensions": {"KHR_meshopt_compression": packed}});
    let kind = if mode == "ATTRIBUTES" { "VEC3" } else { "SCALAR" };
    let accessor =
        glb.push("accessors", json!({"bufferView": view, "type": kind, "componentType": component, "count": count}));
    if mode == "ATTRIBUTES" {
        glb.primitive()["attributes"]["POSITION"] = accessor.into();
    } else {
        let numbered: Vec<f32> = (0..300).flat_map(|vertex| [vertex as f32, 0.0, 0.0]).collect();
        *glb.primitive() = json!({"attributes": {"POSITION": glb.floats("VEC3", &numbered)}, "indices": accessor});
    }
    primitive(&glb)
}

#[test]
fn meshopt_streams_decode_as_the_extension_describes() {
    let xs = |primitive: Primitive| primitive.positions.iter().map(|position| position.x as i32).collect::<Vec<_>>();
    // Four-bit deltas with two escapes for the first byte, then three bytes that never change, then the baseline.
    let deltas = [2, 0x17, 0x5f, 0xf0, 0xbc, 0x77, 0xa9, 0x21, 0x00, 0x34, 0xb5, 0, 0, 0];
    let stream = [&[0xa0][..], &deltas, &[0; 28], &[100, 0, 0, 0]].concat();
    assert_eq!(xs(positions("ATTRIBUTES", "NONE", 4, 6, &stream, 5121)), [99, 95, 92, 118, 27, 27]);
    // Version 1: literal bytes for the first of a 16-bit lane, whose carry must reach the second.
    let stream = [&[0xa1, 0b1010_1011, 2, 2, 1][..], &[0; 19], &[255, 7, 0, 0, 1]].concat();
    assert_eq!(
        positions("ATTRIBUTES", "NONE", 4, 3, &stream, 5121).positions,
        [0.0, 1.0, 0.0].map(|x| vec3(x, 8.0, 0.0))
    );
    // A new triangle, one on its last edge but one, and one spelt out in full.
    let stream = [&[0xe1, 0xf0, 0x10, 0xff, 0xff, 0x90, 0x03, 0x02, 0x03][..], &[0; 16]].concat();
    assert_eq!(xs(positions("TRIANGLES", "NONE", 2, 9, &stream, 5123)), [0, 1, 2, 2, 1, 3, 200, 201, 199]);
    assert_eq!(xs(positions("INDICES", "NONE", 4, 3, &[0xd1, 20, 37, 2, 0, 0, 0, 0], 5125)), [5, 9, 4]);

    let constant = |element: &[u8]| [&[0xa0][..], &[0; 32], element].concat();
    let filtered = |filter, element: &[u8], kind| {
        positions("ATTRIBUTES", filter, element.len(), 3, &constant(element), kind).positions[2]
    };
    assert_eq!(filtered("OCTAHEDRAL", &[127, 127, 127, 0], 5120), vec3(0.0, 0.0, -127.0));
    assert_eq!(filtered("QUATERNION", &[0, 0, 0, 0, 0xff, 0x7f, 0xfe, 0x7f], 5122), vec3(0.0, 23170.0, 23170.0));
    assert_eq!(filtered("EXPONENTIAL", &[3, 0, 0, 255, 255, 255, 255, 2, 0, 0, 0, 0], 5126), vec3(1.5, -4.0, 0.0));
    assert_eq!(filtered("COLOR", &[100, 20, 246, 255], 5121), vec3(130.0, 90.0, 90.0));
}

#[test]
fn maps_that_are_not_drawn_survive_an_export() {
    let (mut glb, png) = (Glb::triangle(), picture(ImageFormat::Png, 4, [128, 128, 255]));
    let view = glb.view(&png);
    glb.texture(json!({"bufferView": view}));
    let surface = json!({"metallicRoughnessTexture": {"index": 0}, "roughnessFactor": 0.5});
    glb.json["materials"][0] = json!({
        "normalTexture": {"index": 0, "scale": 0.25},
        "occlusionTexture": {"index": 0, "texCoord": 1},
        "pbrMetallicRoughness": surface,
    });
    (glb.json["samplers"], glb.json["textures"][0]["sampler"]) = (json!([{"wrapS": 33071}]), 0.into());
    assert!(model(&glb).warnings[0].contains("laid on otherwise"));
    let mut avatar = Avatar::from_model("", build(&FAMILIES[0], &a_pose(), Transform::IDENTITY)).unwrap();
    avatar.model.materials = model(&glb).materials;
    let exported = parse_model(&export::glb(&avatar, &RawClip::default()).unwrap()).unwrap();
    let material = &exported.materials[0];
    let [normal, surface] = [&material.maps.normal, &material.maps.metallic_roughness].map(|map| map.clone().unwrap());
    assert_eq!((&normal.file[..], normal.factors[0], normal.wrap), (&png[..], 0.25, [Wrap::Clamp, Wrap::Repeat]));
    assert_eq!(&surface.file[..], &png[..]);
    assert_eq!((material.metallic, surface.factors, &material.maps.occlusion), (0.0, [1.0, 0.5], &None));
}

#[test]
fn textures_that_share_an_image_keep_their_own_samplers() {
    let mut glb = Glb::triangle();
    let view = glb.view(&picture(ImageFormat::Png, 4, [9; 3]));
    glb.texture(json!({"bufferView": view}));
    glb.json["samplers"] = json!([{"wrapT": 33648}]);
    glb.json["textures"] = json!([{"source": 0}, {"source": 0, "sampler": 0}, {"source": 0}]);
    glb.json["materials"] = (0..3).map(|index| json!({"emissiveTexture": {"index": index}})).collect();
    let model = model(&glb);
    let wraps = model.materials.iter().map(|material| model.images[material.emissive_image.unwrap()].wrap[1]);
    assert_eq!((wraps.collect(), model.images.len()), (vec![Wrap::Repeat, Wrap::Mirror, Wrap::Repeat], 2));
}

#[test]
fn nothing_glows_that_is_unlit_or_has_lost_its_emissive_texture() {
    let mut glb = Glb::triangle();
    glb.texture(json!({"uri": "gone.png"}));
    glb.json["materials"] = json!([
        {"emissiveFactor": [1, 1, 1]},
        {"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}},
        {"emissiveFactor": [1, 1, 1], "extensions": {"KHR_materials_unlit": {}}},
    ]);
    assert_eq!(model(&glb).materials.iter().map(|material| material.emissive.x).collect::<Vec<_>>(), [1.0, 0.0, 0.0]);
}

#[test]
fn instances_become_nodes() {
    let mut glb = Glb::triangle();
    let attributes = json!({"TRANSLATION": glb.floats("VEC3", &[1.0, 0.0, 0.0, 2.0, 0.0, 0.0])});
    glb.json["nodes"][0] =
        json!({"mesh": 0, "scale": [3, 3, 3], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let model = model(&glb);
    let placed = model.model_from_nodes(&model.rest_locals());
    let drawn = model.nodes.iter().zip(placed).filter_map(|(node, placed)| node.mesh.map(|_| placed.translation.x));
    assert_eq!(drawn.collect::<Vec<_>>(), [3.0, 6.0]);
}

#[test]
fn another_scenes_character_is_left_out() {
    let mut glb = Glb::triangle();
    glb.primitive()["attributes"]["JOINTS_0"] = glb.accessor("VEC4", 5121, 3, &[0; 12]).into();
    glb.primitive()["attributes"]["WEIGHTS_0"] = glb.floats("VEC4", &[1.0; 12]).into();
    glb.json["nodes"] = json!([{"children": [1]}, {"mesh": 0, "skin": 0}, {"name": "shown"}, {"mesh": 0, "skin": 1}]);
    glb.json["skins"] = json!([{"joints": [0]}, {"joints": [2]}]);
    (glb.json["scenes"], glb.json["scene"]) = (json!([{"nodes": [0]}, {"nodes": [3]}]), 1.into());
    let model = model(&glb);
    assert_eq!((model.triangle_count(), &*model.nodes[model.skins[1].joints[0]].name), (1, "shown"));
}

#[test]
fn each_animation_has_its_own_markers_whatever_its_name() {
    let mut glb = Glb::triangle();
    let animation = |name| json!({"extras": {"markers": [{"name": name, "time": 0}]}});
    glb.json["animations"] = json!([animation("hit"), animation("release")]);
    assert_eq!(model(&glb).clips.iter().map(|clip| &clip.markers[0].name).collect::<Vec<_>>(), ["hit", "release"]);
}

#[test]
fn an_integer_may_be_written_with_a_point() {
    let mut glb = Glb::triangle();
    (glb.json["nodes"][0]["mesh"], glb.json["accessors"][0]["count"]) = (0.0.into(), 3.0.into());
    assert_eq!(model(&glb).triangle_count(), 1);
    glb.json["accessors"][0]["count"] = 2.5.into();
    crate::files::assert_refused(parse_model(&glb.bytes()), &["accessors[0].count", "2.5"]);
}
