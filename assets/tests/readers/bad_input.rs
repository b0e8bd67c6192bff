//! Damaged, dishonest and prying files.

use echoform_assets::*;
use image::ImageFormat;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::bvh::Dialect;
use crate::files::{Glb, assert_refused, picture};
use crate::rigs::{FAMILIES, a_pose, build};

#[track_caller]
fn assert_change_refused(change: impl FnOnce(&mut Value), words: &[&str]) {
    let mut glb = Glb::triangle();
    change(&mut glb.json);
    assert_refused(parse_model(&glb.bytes()), words);
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    assert_change_refused(|json| json["extensionsRequired"] = json!(["KHR_texture_basisu"]), &["KHR_texture_basisu"]);
    assert_change_refused(|json| json["extensionsRequired"] = json!(["ACME_fur"]), &["ACME_fur"]);
    assert_change_refused(|json| json["asset"]["version"] = "1.0".into(), &["glTF 1.0"]);
    assert_refused(parse_model(b""), &["empty"]);
    assert_refused(parse_model(b"Kaydara FBX Binary"), &["FBX"]);
    assert_refused(parse_model(b"{}"), &["not glTF"]);
    assert_refused(read_model("no such folder/x.glb".as_ref()), &["x.glb"]);
    assert_refused(read_motion(&std::env::temp_dir(), None), &["folder"]);
}

#[test]
fn a_fault_is_reported_with_its_place() {
    assert_change_refused(|json| json["accessors"][0]["count"] = 4.into(), &["meshes[0]", "accessors[0]", "run past"]);
    assert_change_refused(
        |json| json["bufferViews"][0]["byteOffset"] = u64::MAX.into(),
        &["bufferViews[0]", "run past"],
    );
    assert_change_refused(|json| json["nodes"][0]["mesh"] = 7.into(), &["nodes[0]", "meshes[7]"]);
    assert_change_refused(|json| json["nodes"][0]["scale"] = "big".into(), &["nodes[0].scale", "column"]);
    assert_change_refused(|json| json["nodes"][0]["scale"] = json!([1e30, 1, 1]), &["nodes[0]", "large"]);
    assert_change_refused(|json| json["nodes"] = json!([{"children": [1]}, {"children": [0]}]), &["own ancestor"]);
    assert_change_refused(|json| json["nodes"] = json!([{"children": [2]}, {"children": [2]}, {}]), &["also a child"]);
    let whole = Glb::triangle().bytes();
    (4..whole.len()).for_each(|length| assert_refused(parse_model(&whole[..length]), &["cut short"]));
}

#[test]
fn a_shared_meshs_morph_targets_count_at_each_node() {
    let mut glb = Glb::triangle();
    let (lift, indices) = (glb.floats("VEC3", &[1.0; 9]), glb.accessor("SCALAR", 5121, 3000, &[0, 1, 2].repeat(1000)));
    let targets = vec![json!({"POSITION": lift}); 20];
    *glb.primitive() = json!({"attributes": {"POSITION": lift}, "indices": indices, "targets": targets});
    assert!(parse_model(&glb.bytes()).is_ok());
    glb.json["nodes"] = vec![json!({"mesh": 0}); 1000].into();
    assert_refused(parse_model(&glb.bytes()), &["morph targets", "limit"]);
}

#[test]
fn nothing_is_allocated_on_a_headers_word() {
    let huge = json!({"type": "VEC3", "componentType": 5126, "count": 50_000_000});
    assert_change_refused(|json| json["accessors"][0] = huge, &["accessors[0]", "limit"]);
    let packed = json!({"byteLength": 36, "byteStride": 256, "count": 1u64 << 56, "mode": "ATTRIBUTES"});
    assert_change_refused(|json| json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] = packed, &["limit"]);
    let chain: Vec<Value> = (1..=300).map(|child| json!({"children": [child]})).chain([json!({})]).collect();
    assert_change_refused(|json| json["nodes"] = chain.into(), &["limit of 256"]);

    let mut glb = Glb::triangle();
    let view = glb.view(&picture(ImageFormat::Png, limits::TEXTURE_SIDE + 1, [0; 3]));
    glb.texture(json!({"bufferView": view}));
    assert_refused(parse_model(&glb.bytes()), &["images[0]", "8193", "limit"]);

    let mut glb = Glb::skeleton(&build(&FAMILIES[0], &a_pose(), Transform::IDENTITY));
    let sampler = json!({"input": glb.floats("SCALAR", &[0.0, 14_000.0]), "output": glb.floats("VEC3", &[0.0; 6])});
    glb.push(
        "animations",
        json!({"samplers": [sampler], "channels": [{"target": {"node": 0, "path": "translation"}}]}),
    );
    assert_refused(parse_motion(&glb.bytes(), None), &["14000 s", "2 keys"]);

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::FILE_BYTES + 1).unwrap();
    assert_refused(read_avatar(file.path()), &["513 MB", "512 MB"]);
}

#[test]
fn a_small_file_cannot_multiply_itself() {
    assert_change_refused(
        |json| json["materials"] = vec![json!({}); limits::PARTS + 1].into(),
        &["materials", "limit"],
    );

    // Counted at each mention, these would earn the accessor its memory.
    let folder = tempfile::tempdir().unwrap();
    let mut json = Glb::triangle().json;
    json["buffers"] = vec![json!({"uri": "a.gltf"}); 500].into();
    json["accessors"][0] = json!({"type": "VEC3", "componentType": 5126, "count": 3_000_000});
    std::fs::write(folder.path().join("a.gltf"), json.to_string()).unwrap();
    assert_refused(read_model(&folder.path().join("a.gltf")), &["accessors[0]", "the limit for a file of this size"]);

    let mut glb = Glb::skeleton(&build(&FAMILIES[0], &a_pose(), Transform::IDENTITY));
    let sampler = json!({"input": glb.floats("SCALAR", &[0.0, 0.001, 10.0]), "output": glb.floats("VEC3", &[0.0; 9])});
    glb.push(
        "animations",
        json!({"samplers": [sampler], "channels": [{"target": {"node": 0, "path": "translation"}}]}),
    );
    assert_eq!(parse_motion(&glb.bytes(), None).unwrap().frames.len(), 1201);
}

/// Found by fuzzing.
#[test]
fn a_normal_or_a_rotation_whose_square_all_but_underflows_still_comes_out_of_unit_length() {
    let mut glb = Glb::triangle();
    glb.primitive()["attributes"]["NORMAL"] = glb.floats("VEC3", &[5e-23; 9]).into();
    glb.json["nodes"][0]["rotation"] = json!([5e-23, 0, 0, 5e-23]);
    let model = parse_model(&glb.bytes()).unwrap();
    assert!(model.meshes[0].primitives[0].normals[0].is_normalized());
    assert!(model.nodes[0].local.rotation.is_normalized());
}

/// Found by fuzzing.
#[test]
fn a_body_that_is_flattened_along_any_axis_is_refused_or_sound() {
    let upright = build(&FAMILIES[0], &a_pose(), Transform::IDENTITY);
    let hips = Avatar::from_model("", upright.clone()).unwrap().rig.nodes[Bone::Hips].unwrap();
    let mut refusals = 0;
    for (axis, scale) in (0..3).flat_map(|axis| [(axis, 1e-30), (axis, 0.0)]) {
        let mut model = upright.clone();
        model.nodes[hips].local.scale[axis] = scale;
        match Avatar::from_model("", model) {
            Ok(avatar) => assert!(avatar.rig.t_pose.iter().all(|local| local.to_affine().is_finite())),
            Err(error) => refusals += u32::from(error.to_string().contains("scaled to nothing")),
        }
    }
    assert!(refusals > 0);
}

#[test]
fn a_webp_frame_that_is_larger_than_its_canvas_is_never_decoded() {
    let chunk = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let frame = [0x10, 0, 0, 0x9d, 0x01, 0x2a, 0xff, 0x3f, 0xff, 0x3f];
    let webp = chunk(b"RIFF", &[&b"WEBP"[..], &chunk(b"VP8X", &[0; 10]), &chunk(b"VP8 ", &frame)].concat());
    let mut glb = Glb::triangle();
    let view = glb.view(&webp);
    glb.texture(json!({"bufferView": view}));
    assert!(parse_model(&glb.bytes()).unwrap().warnings[0].contains("not the size of its canvas"));
}

#[test]
fn a_gltf_reads_only_inside_its_own_folder() {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("my módel");
    std::fs::create_dir_all(folder.join("parts")).unwrap();
    let triangle = Glb::triangle();
    for path in [top.path().join("outside.bin"), folder.join("parts/a é.bin")] {
        std::fs::write(path, &triangle.binary).unwrap();
    }
    let read = |uri: &str| {
        let mut json = triangle.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        std::fs::write(folder.join("model.gltf"), format!("\u{feff}{json:#}").replace('\n', "\r\n")).unwrap();
        read_model(&folder.join("model.gltf"))
    };
    for uri in ["parts/a é.bin", "./parts/a%20%C3%A9.bin", "Parts\\A é.BIN"] {
        assert_eq!(read(uri).unwrap().triangle_count(), 1);
    }
    let absolute = top.path().join("outside.bin").display().to_string();
    let as_url = format!("file://{absolute}");
    for uri in
        ["../outside.bin", "parts/../../outside.bin", "%2e%2e%2Foutside.bin", "..\\outside.bin", &absolute, &as_url]
    {
        assert_refused(read(uri), &["model.gltf", "buffers[0]", "outside the model's folder"]);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, folder.join("link.bin")).unwrap();
        assert_refused(read("link.bin"), &["outside the model's folder"]);
    }
    assert_refused(read("gone.bin"), &["gone.bin", "not in the model's folder"]);
}

#[test]
fn a_missing_or_damaged_texture_is_a_warning() {
    let mut glb = Glb::triangle();
    let cut = glb.view(&picture(ImageFormat::Png, 64, [9; 3])[..45]);
    for image in [json!({"uri": "gone.png"}), json!({"bufferView": cut})] {
        glb.texture(image);
        let model = parse_model(&glb.bytes()).unwrap();
        assert_eq!((model.materials[0].base_color_image, model.warnings.len()), (None, 1));
    }
}

#[test]
fn random_damage_gives_a_sound_take_or_a_message() {
    let mut dialect = Dialect::default();
    dialect.frames = 4;
    let bvh = dialect.write().into_bytes();
    let vrma = export::vrma(&parse_bvh(&bvh).unwrap(), "").unwrap();
    let config = ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let damage =
        prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"0123456789e-.\x7f\xff")), 1..4);
    let survives = |damage: Vec<(prop::sample::Index, u8)>| {
        for mut file in [bvh.clone(), vrma.clone()] {
            damage.iter().for_each(|(at, byte)| *at.get_mut(&mut file) = *byte);
            for frame in parse_motion(&file, None).map(|take| take.frames).unwrap_or_default() {
                prop_assert!(frame.pose.hips_m.is_finite());
                prop_assert!(frame.pose.local.0.iter().all(|turn| turn.is_normalized()));
            }
        }
        Ok(())
    };
    TestRunner::new(config).run(&damage, survives).unwrap();
}

#[test]
fn a_message_is_short_and_cannot_command_a_terminal() {
    let mut glb = Glb::triangle();
    glb.json["extensionsRequired"] = json!([format!("\u{1b}[2J{}", "x".repeat(100_000))]);
    let message = parse_model(&glb.bytes()).unwrap_err().to_string();
    assert!(message.len() < 3000);
    assert!(message.contains("\\u{1b}[2J"));
    assert!(!message.contains('\u{1b}'));
}

#[test]
fn json_is_read_as_windows_editors_save_it() {
    for bytes in [&b"[\"caf\xe9 \x80\"]\r\n\x1a"[..], "\u{feff}[\"café €\"]".as_bytes()] {
        assert_eq!(text::parse_json::<[String; 1]>(&text::decode(bytes)).unwrap(), ["café €"]);
    }
    assert_refused(text::parse_json::<Value>("{\n  // why\n}"), &["line 2", "no comments"]);
    assert_refused(text::parse_json::<Value>("{\"é\": “a”}"), &["straight double quotes"]);
    assert_refused(text::parse_json::<Value>(&format!("[{}]", "{},".repeat(2_000_001))), &["JSON values", "limit"]);
}
