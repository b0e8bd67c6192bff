//! What makes an avatar whole: morph targets, expressions, MToon, springs and constraints.

use echoform_assets::*;
use glam::{Vec2, Vec3, vec2, vec3};
use serde_json::{Value, json};

use crate::files::{Glb, assert_refused, picture, sample_data};

fn model(glb: &Glb) -> Model {
    parse_model(&glb.bytes()).unwrap()
}

/// A quad whose morph targets each lift its third corner.
fn with_morphs(names: &[&str]) -> Glb {
    let mut glb = Glb::triangle();
    let positions = glb.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
    let lift = glb.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0]);
    let indices = glb.accessor("SCALAR", 5121, 6, &[0, 1, 2, 2, 1, 3]);
    let targets = vec![json!({"POSITION": lift}); names.len()];
    *glb.primitive() = json!({"attributes": {"POSITION": positions}, "indices": indices, "targets": targets});
    glb.json["meshes"][0]["extras"] = json!({"targetNames": names});
    glb.json["materials"] = json!([{"name": "skin"}]);
    glb
}

fn binds(model: &Model, name: &str) -> Vec<(usize, f32)> {
    let expression = model.face_expressions().into_iter().find(|expression| expression.name == name);
    expression.unwrap_or_default().morphs.iter().map(|bind| (bind.morph, bind.weight)).collect()
}

#[test]
fn a_morph_target_keeps_only_the_vertices_that_move_and_survives_an_export() {
    let mut glb = with_morphs(&["lift", "é\""]);
    glb.json["meshes"][0]["weights"] = json!([0.25, 0]);
    let read = model(&glb);
    let mesh = &read.meshes[0];
    // Flat shading has made two of the corner.
    assert_eq!(mesh.primitives[0].morphs[1].vertices, [2, 3]);
    assert_eq!(mesh.primitives[0].positions[2], vec3(0.0, 1.0, 0.5));
    let again = parse_model(&export::model(&read).unwrap()).unwrap().meshes.remove(0);
    assert_eq!(again.morphs, mesh.morphs);
    assert_eq!(again.primitives[0].morphs, mesh.primitives[0].morphs);
    assert_eq!(again.primitives[0].positions, mesh.primitives[0].positions);
}

#[test]
fn weights_are_animated_and_read_as_a_face() {
    let mut glb = with_morphs(&["other", "jawOpen"]);
    let sampler =
        json!({"input": glb.floats("SCALAR", &[0.0, 2.0]), "output": glb.floats("SCALAR", &[1.0, 0.0, 0.0, 1.0])});
    glb.push("animations", json!({"samplers": [sampler], "channels": [{"target": {"node": 0, "path": "weights"}}]}));
    let read = parse_model(&export::model(&model(&glb)).unwrap()).unwrap();
    assert_eq!([0, 1].map(|morph| read.clips[0].morph_channels[0].weight(morph, 0.5)), [0.75, 0.25]);
    assert_eq!(read.clip_faces(&read.clips[0]).unwrap()(2.0).shape(FaceShape::JawOpen), 1.0);
    glb.json["animations"][0]["samplers"][0]["output"] = glb.floats("SCALAR", &[0.0; 3]).into();
    let damaged = parse_model(&glb.bytes()).unwrap();
    assert_eq!(damaged.clips[0].morph_channels.len(), 0);
    assert_eq!(damaged.warnings, [r#"morph weights are left out of "": 3 values for 2 times"#]);
}

#[test]
fn a_vowel_with_two_morph_targets_is_read_from_the_one_in_use() {
    for weights in [[0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]] {
        let mut glb = with_morphs(&["vrc.v_aa", "あ"]);
        let sampler = json!({"input": glb.floats("SCALAR", &[0.0, 2.0]), "output": glb.floats("SCALAR", &weights)});
        let channel = json!({"target": {"node": 0, "path": "weights"}});
        glb.push("animations", json!({"samplers": [sampler], "channels": [channel]}));
        let read = model(&glb);
        assert_eq!(read.clip_faces(&read.clips[0]).unwrap()(2.0).preset(Preset::Aa), 1.0, "{weights:?}");
    }
}

#[test]
fn a_plain_model_gets_its_presets_from_the_names_of_its_shapes_and_visemes() {
    let read = model(&with_morphs(&["blendShape1.eyeBlink_L", "EyeBlinkRight", "viseme_O", "jawOpen", "a:b.vrc_v_ou"]));
    assert_eq!(binds(&read, "eyeBlinkLeft"), [(0, 1.0)]);
    assert_eq!(binds(&read, "blink"), [(0, 1.0), (1, 1.0)]);
    assert_eq!(binds(&read, "oh"), [(2, 1.0)]);
    assert_eq!(binds(&read, "ou"), [(4, 1.0)]);
    assert_eq!(binds(&read, "aa"), [(3, 0.7)]);
    assert_eq!(binds(&read, "happy"), []);
}

#[test]
fn version_0_expressions_are_converted_and_bind_every_node_of_a_mesh() {
    let mut glb = with_morphs(&["a"]);
    glb.push("nodes", json!({"mesh": 0}));
    let values = json!([
        {"materialName": "skin", "propertyName": "_Color", "targetValue": [0.5, 1, 0, 0.5]},
        {"materialName": "skin", "propertyName": "_MainTex_ST", "targetValue": [1, 0.25, 0.5, 0.25]},
    ]);
    let binds = json!([{"mesh": 0, "index": 0, "weight": 50}, {"mesh": 0, "index": 9}]);
    let group = json!({"name": "Smile", "presetName": "joy", "binds": binds, "materialValues": values});
    glb.json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"] = json!([group]);
    let read = model(&glb);
    let happy = &read.expressions[0];
    assert_eq!(happy.name, "happy");
    assert_eq!(happy.morphs, [0, 1].map(|node| MorphBind { node, morph: 0, weight: 0.5 }));
    assert!(happy.colors[0].target.distance(glam::vec4(0.214, 1.0, 0.0, 0.5)) < 0.001);
    assert_eq!(happy.textures, [TextureBind { material: 0, scale: vec2(1.0, 0.25), offset: Vec2::splat(0.5) }]);
    assert!(read.warnings[0].contains("\"happy\""), "{:?}", read.warnings);
}

#[test]
fn both_versions_of_mtoon_give_the_same_parameters() {
    let mut glb = Glb::triangle();
    let new = json!({
        "shadingShiftFactor": 0.125, "shadingToonyFactor": 0.625, "giEqualizationFactor": 0.75,
        "parametricRimColorFactor": [1, 0, 0], "parametricRimFresnelPowerFactor": 2, "rimLightingMixFactor": 0.5,
        "outlineWidthMode": "screenCoordinates", "outlineWidthFactor": 0.25, "outlineLightingMixFactor": 0,
        "uvAnimationScrollYSpeedFactor": -1, "transparentWithZWrite": true, "renderQueueOffsetNumber": 3,
    });
    let floats = json!({
        "_ShadeShift": -0.5, "_ShadeToony": 0.5, "_IndirectLightIntensity": 0.25, "_RimFresnelPower": 2,
        "_RimLightingMix": 0.5, "_OutlineWidthMode": 2, "_OutlineWidth": 50, "_UvAnimScrollY": 1, "_ZWrite": 1,
    });
    let old = json!({
        "shader": "VRM/MToon", "floatProperties": floats, "vectorProperties": {"_RimColor": [1, 0, 0, 1]},
        "keywordMap": {"_ALPHABLEND_ON": true}, "renderQueue": 2504, "textureProperties": {"_ShadeTexture": 7},
    });
    glb.json["materials"] = json!([{"extensions": {"VRMC_materials_mtoon": new}}, {}]);
    glb.json["extensions"]["VRM"]["materialProperties"] = json!([{}, old]);
    let materials = model(&glb).materials;
    assert_eq!(materials[0].toon.as_ref().unwrap().outline, OutlineWidth::Screen(0.25));
    assert_eq!(materials[0].toon, materials[1].toon);
    assert_eq!(materials[1].alpha, AlphaMode::Blend);
}

#[test]
fn version_0_moves_a_texture_as_unity_does() {
    let mut glb = Glb::triangle();
    let view = glb.view(&picture(image::ImageFormat::Png, 2, [255; 3]));
    glb.texture(json!({"bufferView": view}));
    glb.primitive()["attributes"]["TEXCOORD_0"] = glb.floats("VEC2", &[1.0; 6]).into();
    let properties = json!({"shader": "VRM/MToon", "vectorProperties": {"_MainTex": [0.5, 0.25, 2, 0.5]}});
    glb.json["extensions"]["VRM"]["materialProperties"] = json!([properties]);
    assert_eq!(model(&glb).meshes[0].primitives[0].uvs[0], vec2(2.5, 0.75));
}

fn chain(extensions: Value) -> Glb {
    Glb::new(json!({"nodes": [{"children": [1]}, {"children": [2, 3]}, {}, {}], "extensions": extensions}))
}

fn joints(model: &Model) -> Vec<(usize, Option<usize>)> {
    let mut joints: Vec<_> = model.springs[0].joints.iter().map(|joint| (joint.node, joint.tail)).collect();
    joints.sort_unstable();
    joints
}

#[test]
fn version_0_springs_take_every_descendant_and_leave_unitys_axes() {
    let ahead = json!({"x": 0, "y": 0, "z": 1});
    let group =
        json!({"bones": [1, 2], "stiffiness": 3, "gravityDir": ahead, "gravityPower": 2, "colliderGroups": [0]});
    let colliders = json!([{"node": 0, "colliders": [{"offset": ahead, "radius": 0.5}]}]);
    let read =
        model(&chain(json!({"VRM": {"secondaryAnimation": {"boneGroups": [group], "colliderGroups": colliders}}})));
    assert_eq!(joints(&read), [(1, Some(2)), (2, None), (3, None)]);
    assert_eq!((read.springs[0].joints[0].stiffness, read.springs[0].joints[0].gravity), (3.0, vec3(0.0, 0.0, -2.0)));
    assert_eq!(
        read.colliders[0].shape,
        ColliderShape::Capsule { ends: [Vec3::NEG_Z; 2], radius: 0.5, keeps_inside: false }
    );
}

#[test]
fn version_1_springs_may_skip_nodes_and_extend_their_colliders() {
    let plane = json!({"VRMC_springBone_extended_collider": {"shape": {"plane": {"normal": [0, 2, 0]}}}});
    let read = model(&chain(json!({"VRMC_springBone": {
        "colliders": [{"node": 99, "shape": {"sphere": {}}}, {"node": 0, "shape": {"sphere": {}}, "extensions": plane}],
        "colliderGroups": [{"colliders": [0, 1]}],
        "springs": [{"joints": [{"node": 0}, {"node": 3}, {"node": 2}], "colliderGroups": [0], "center": 0}],
    }})));
    assert_eq!(joints(&read), [(0, Some(3))]);
    assert_eq!(read.springs[0].colliders, [0]);
    assert_eq!(read.colliders[0].shape, ColliderShape::Plane { point: Vec3::ZERO, normal: Vec3::Y });
    assert!(read.warnings[0].contains("it has 2"), "{:?}", read.warnings);
}

#[test]
fn a_constraint_on_a_node_with_no_parent_is_warned_of() {
    let mut glb = chain(json!({}));
    for node in [0, 2] {
        glb.json["nodes"][node]["extensions"]["VRMC_node_constraint"] =
            json!({"constraint": {"rotation": {"source": 3}}});
    }
    let read = model(&glb);
    assert_eq!(read.constraints.len(), 1);
    assert!(read.warnings.iter().any(|it| it.contains("nodes[0]") && it.contains("no parent")), "{:?}", read.warnings);
}

#[test]
fn lights_and_the_scenes_extras_survive_an_export() {
    let light = json!({"type": "spot", "intensity": 5, "range": 9, "spot": {"outerConeAngle": 0.5}});
    let mut glb = chain(json!({"KHR_lights_punctual": {"lights": [light]}}));
    glb.json["nodes"][2]["extensions"]["KHR_lights_punctual"] = json!({"light": 0});
    glb.json["scenes"] = json!([{"nodes": [0], "extras": {"sky": "night"}}]);
    let read = parse_model(&export::model(&model(&glb)).unwrap()).unwrap();
    let kind = LightKind::Spot { inner_rad: 0.0, outer_rad: 0.5 };
    assert_eq!(
        read.nodes[2].light,
        Some(Light { kind, color: Vec3::ONE, intensity: 5.0, range_m: Some(9.0), _more: () })
    );
    assert_eq!(read.extras["sky"], "night");
}

#[test]
fn what_is_left_out_is_named_and_what_only_changes_the_look_is_not_refused() {
    let mut glb = Glb::triangle();
    glb.primitive()["mode"] = 1.into();
    glb.json["nodes"][0]["camera"] = 0.into();
    glb.json["extensionsRequired"] = json!(["KHR_materials_clearcoat", "ACME_materials_fur"]);
    glb.json["extensionsUsed"] = json!(["KHR_audio", "KHR_materials_unlit"]);
    let warnings = model(&glb).warnings.join("\n");
    for word in ["ACME_materials_fur, KHR_audio, KHR_materials_clearcoat,", "lines", "cameras"] {
        assert!(warnings.contains(word), "{word} is not in: {warnings}");
    }
}

#[test]
fn damaged_draco_data_is_refused_with_its_place() {
    let mut glb = Glb::triangle();
    let view = glb.view(b"DRACO\x02\x02\x01\x01\0\0\xff\xff\xff\xff\x0f\xff\xff\xff\xff\x0f");
    glb.primitive()["extensions"]["KHR_draco_mesh_compression"] =
        json!({"bufferView": view, "attributes": {"POSITION": 0}});
    assert_refused(parse_model(&glb.bytes()), &["meshes[0], primitives[0]", "Draco"]);
}

#[test]
fn the_draco_knight_agrees_with_the_uncompressed_one() {
    let Some(data) = sample_data() else { return };
    let [packed, plain] =
        ["knight_draco.glb", "kaykit_knight.glb"].map(|name| read_model(&data.join("avatars").join(name)).unwrap());
    assert_eq!(packed.triangle_count(), plain.triangle_count());
    let pull = |model: &Model, node: &Node, part: &Primitive, vertex: usize| -> Vec<(String, f32)> {
        let Some(skin) = node.skin else { return Vec::new() };
        let name = |joint: u16| model.nodes[model.skins[skin].joints[usize::from(joint)]].name.clone();
        part.joints[vertex].map(name).into_iter().zip(part.weights[vertex]).collect()
    };
    for node in packed.nodes.iter().filter(|node| node.mesh.is_some()) {
        let twin = &plain.nodes[plain.node_named(&node.name).unwrap()];
        let (ours, theirs) =
            (&packed.meshes[node.mesh.unwrap()].primitives[0], &plain.meshes[twin.mesh.unwrap()].primitives[0]);
        // Draco puts the vertices in an order of its own.
        for vertex in 0..ours.positions.len() {
            let own = pull(&packed, node, ours, vertex);
            let agrees = |other: usize| {
                let share = |pulls: &[(String, f32)], name: &String| {
                    pulls.iter().filter(|it| it.0 == *name).map(|it| it.1).sum::<f32>()
                };
                ours.positions[vertex].distance(theirs.positions[other]) < 0.0005
                    && ours.normals[vertex].distance(theirs.normals[other]) < 0.02
                    && ours.uvs[vertex].distance(theirs.uvs[other]) < 0.001
                    && own.iter().all(|(name, _)| {
                        (share(&own, name) - share(&pull(&plain, twin, theirs, other), name)).abs() < 0.01
                    })
            };
            assert!((0..theirs.positions.len()).any(agrees), "{}: vertex {vertex}", node.name);
        }
    }
}
