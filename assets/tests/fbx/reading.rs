//! A small scene, written by hand.

use echoform_assets::*;
use glam::{Vec2, Vec3, Vec4, vec3};

const SCENE: &str = include_str!("scene.fbx");
const INCH_M: f32 = 0.0254;

fn scene() -> Model {
    parse_model(SCENE.as_bytes()).unwrap()
}

/// Where a mesh's vertices are, in inches, with the nodes at `locals`.
fn corners(model: &Model, name: &str, locals: &[Transform]) -> Vec<Vec3> {
    let (index, placed) = (model.node_named(name).unwrap(), model.model_from_nodes(locals));
    let primitive = &model.meshes[model.nodes[index].mesh.unwrap()].primitives[0];
    let place = |vertex: usize| match model.nodes[index].skin.map(|skin| &model.skins[skin]) {
        None => placed[index],
        Some(skin) => {
            assert_eq!(primitive.weights[vertex], [1.0, 0.0, 0.0, 0.0]);
            let joint = usize::from(primitive.joints[vertex][0]);
            placed[skin.joints[joint]] * skin.joint_from_bind[joint]
        }
    };
    primitive.positions.iter().enumerate().map(|(at, &point)| place(at).transform_point3(point) / INCH_M).collect()
}

#[track_caller]
fn assert_has(corners: &[Vec3], wanted: Vec3) {
    assert!(corners.iter().any(|corner| corner.distance(wanted) < 0.05), "{wanted} is not in {corners:?}");
}

#[test]
fn units_axes_pivots_and_pre_rotations_put_a_mesh_where_its_author_saw_it() {
    let model = scene();
    assert_eq!(model.triangle_count(), 3);
    let door = corners(&model, "Door", &model.rest_locals());
    assert_has(&door, vec3(100.0, 0.0, 0.0));
    assert_has(&door, vec3(100.0, 100.0, -100.0));
    assert_eq!(model.nodes[model.node_named("Door").unwrap()].extras["mass"], 12.5);
}

#[test]
fn a_marker_stands_upright_as_it_would_in_a_gltf() {
    let model = scene();
    let spawn =
        Transform::from_affine(model.model_from_nodes(&model.rest_locals())[model.node_named("spawn").unwrap()]);
    assert!(spawn.translation.distance(vec3(0.0, 0.0, -2.54)) < 1e-4);
    assert!(spawn.rotation.angle_between(glam::Quat::IDENTITY) < 1e-3, "{}", spawn.rotation);
}

#[test]
fn a_skin_moves_the_vertices_that_it_pulls_and_leaves_the_rest() {
    let model = scene();
    assert_eq!(
        corners(&model, "Banner", &model.rest_locals()).iter().map(|at| at.round()).collect::<Vec<_>>(),
        [vec3(0.0, 0.0, 0.0), vec3(100.0, 10.0, 0.0), vec3(0.0, 110.0, 0.0)]
    );
    let mesh = &model.meshes[model.nodes[model.node_named("Banner").unwrap()].mesh.unwrap()];
    assert_eq!(mesh.morphs[0].name, "jawOpen");
    assert_eq!(mesh.primitives[0].morphs[0].vertices, [2]);
    assert_eq!(mesh.primitives[0].morphs[0].positions, [Vec3::Y * 7.0]);
    assert_eq!(mesh.primitives[0].uvs, [Vec2::Y, Vec2::ONE, Vec2::ZERO]);
}

/// The scene with one text replaced, as this program would have written it.
fn banner(creator: &str, from: &str, to: &str) -> Primitive {
    let text = SCENE.replace("FBXVersion: 7400", &format!("FBXVersion: 7400\n\tCreator: \"{creator}\""));
    let model = parse_model(text.replace(from, to).as_bytes()).unwrap();
    model.meshes[model.nodes[model.node_named("Banner").unwrap()].mesh.unwrap()].primitives[0].clone()
}

const MAYA: &str = "FBX SDK/FBX Plugins version 2020.3";
const BLENDER: &str = "Blender (stable FBX IO) - 3.4.1 - 4.37.1";

#[test]
fn full_weights_are_where_a_shape_is_whole_but_from_blender_weigh_its_vertices() {
    let offset = |creator| banner(creator, "a: 100\n", "a: 50\n").morphs[0].positions[0];
    assert_eq!(offset(MAYA), Vec3::Y * 14.0);
    assert_eq!(offset(BLENDER), Vec3::Y * 3.5);
}

#[test]
fn a_textures_scaling_is_its_repeats_but_from_blender_its_size() {
    let scaled = "Properties70:  {\nP: \"Scaling\", \"Vector\", \"\", \"A\",4,1,1\n}\nRelativeFilename:";
    assert_eq!(banner(MAYA, "RelativeFilename:", scaled).uvs[1].x, 4.0);
    assert_eq!(banner(BLENDER, "RelativeFilename:", scaled).uvs[1].x, 0.25);
}

#[test]
fn an_animation_is_its_own_range_of_its_curves() {
    let model = scene();
    let (clip, mut locals) = (&model.clips[0], model.rest_locals());
    assert_eq!((clip.name.as_str(), clip.duration_s), ("Open", 1.0));
    clip.sample(1.0, &mut locals);
    assert_has(&corners(&model, "Door", &locals), Vec3::ZERO);
    let face = model.clip_faces(clip).unwrap()(0.0);
    assert!((face.shape(FaceShape::JawOpen) - 0.45).abs() < 1e-3, "{face:?}");
}

#[test]
fn a_texture_is_found_beside_the_model_and_never_outside_its_folder() {
    let outer = tempfile::tempdir().unwrap();
    let save = |folder: &str| {
        std::fs::create_dir_all(outer.path().join(folder)).unwrap();
        image::RgbImage::new(2, 2).save(outer.path().join(folder).join("cloth.png")).unwrap();
    };
    let path = outer.path().join("model/banner.fbx");
    save("art");
    std::fs::create_dir(outer.path().join("model")).unwrap();
    std::fs::write(&path, SCENE).unwrap();
    let model = read_model(&path).unwrap();
    assert!(model.warnings[0].contains("\"cloth.png\" is left out"), "{:?}", model.warnings);
    assert_eq!(model.materials[0].base_color, Vec4::new(0.5, 0.25, 0.0, 1.0));

    save("model/banner.fbm");
    let model = read_model(&path).unwrap();
    assert_eq!(model.warnings, [""; 0]);
    assert_eq!((model.materials[0].base_color, model.materials[0].base_color_image), (Vec4::ONE, Some(0)));
}

#[test]
fn text_as_windows_saves_it_gives_the_same_scene() {
    let marked = format!("\u{feff}{SCENE}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for form in [SCENE.replace('\n', "\r\n").into_bytes(), marked.into_bytes(), utf16] {
        assert_eq!(parse_model(&form).unwrap().rest_locals(), scene().rest_locals());
    }
}

#[test]
fn damage_is_refused_with_its_cause() {
    let refusal = |from: &str, to: &str| parse_model(SCENE.replace(from, to).as_bytes()).unwrap_err().to_string();
    assert!(refusal("0,1,-3", "0,9,-3").contains("damaged"));
    assert!(refusal("a: 100,0,0", "a: 1e30,0,0").contains("mesh \"Door\""));
    for cut in [SCENE.len() / 2, SCENE.find("Connections").unwrap(), SCENE.len() - 40] {
        assert!(parse_model(&SCENE.as_bytes()[..cut]).unwrap_err().to_string().contains("cut short"), "{cut}");
    }
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let mut accepted = 0;
    for at in (0..SCENE.len()).filter(|&at| SCENE.as_bytes()[at].is_ascii_digit()) {
        let mut bytes = SCENE.as_bytes().to_vec();
        bytes[at] = b"09-"[at % 3];
        if let Ok(model) = parse_model(&bytes) {
            export::model(&model).unwrap();
            accepted += 1;
        }
    }
    assert!(accepted > 100, "{accepted}");
}
