//! FBX in and out, beside programs that we did not write.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use echoform_assets::{Bone, Model, read_avatar, read_model};
use echoform_tests::{Product, repository, sample_data};
use glam::{Affine3A, Vec3};
use serde::Deserialize;

use crate::exports::write_dance;

type Joints = BTreeMap<String, Vec3>;

/// What Blender made of a file. The meshes are posed as in the last frame.
#[derive(Deserialize)]
struct Imported {
    fps: f32,
    frames: Vec<Joints>,
    meshes: BTreeMap<String, ImportedMesh>,
}

#[derive(Deserialize)]
struct ImportedMesh {
    triangles: usize,
    shapes: Vec<String>,
    vertices: Vec<Vec3>,
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}, which tests/run installs: {error}"));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}: {printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

fn blender(product: &Product, files: &[impl AsRef<Path>]) -> Vec<Imported> {
    let mut command = Command::new("blender");
    command.args(["--background", "--factory-startup", "--threads", "1", "--python-exit-code", "1", "--python"]);
    command.arg(repository().join("tests/importers/blender_fbx.py")).arg("--").current_dir(product.path(""));
    output_of(command.args(files.iter().map(AsRef::as_ref)));
    let result = |file: &Path| product.path(&format!("{}.json", file.file_name().unwrap().display()));
    files.iter().map(|file| serde_json::from_slice(&std::fs::read(result(file.as_ref())).unwrap()).unwrap()).collect()
}

/// Each node's place at a time of the first animation, if there is one.
fn placed(model: &Model, time_s: f32) -> Vec<Affine3A> {
    let mut locals = model.rest_locals();
    model.clips.first().inspect(|clip| clip.sample(time_s, &mut locals));
    model.model_from_nodes(&locals)
}

fn joints(model: &Model, time_s: f32) -> Joints {
    model.nodes.iter().zip(placed(model, time_s)).map(|(node, at)| (node.name.clone(), at.translation.into())).collect()
}

/// Every joint of `wanted` must be in `found`, frame by frame.
#[track_caller]
fn assert_within_a_millimetre(what: &str, found: &[Joints], wanted: &[Joints]) {
    assert_eq!(found.len(), wanted.len(), "{what}");
    let mut worst_m = 0.0f32;
    for (frame, (found, wanted)) in found.iter().zip(wanted).enumerate() {
        assert!(wanted.len() >= 12, "{what}");
        for (name, at_m) in wanted {
            let error_m = found.get(name).unwrap_or_else(|| panic!("{what} has no {name}")).distance(*at_m);
            assert!(error_m < 0.001, "{what}: {name} is {error_m} m off in frame {frame}");
            worst_m = worst_m.max(error_m);
        }
    }
    println!("{what}: within {:.3} mm", worst_m * 1000.0);
}

/// Blender and ufbx must find these joints in each frame of a file at 30 a second, and assimp must find its animation.
fn assert_all_read(product: &Product, files: &[(String, Vec<Joints>)]) {
    let imported = blender(product, &files.iter().map(|file| &file.0).collect::<Vec<_>>());
    for ((file, wanted), imported) in files.iter().zip(imported) {
        assert_eq!(imported.fps, 30.0);
        assert_within_a_millimetre(&format!("{file} in Blender"), &imported.frames, wanted);
        let model = read_model(&product.path(file)).unwrap();
        let frames: Vec<Joints> = (0..wanted.len()).map(|frame| joints(&model, frame as f32 / 30.0)).collect();
        assert_within_a_millimetre(&format!("{file} in ufbx"), &frames, wanted);
        let info = output_of(Command::new("assimp").args(["info", file, "--raw"]).current_dir(product.path("")));
        assert!(info.lines().any(|line| line.split_whitespace().eq(["Animations:", "1"])), "{info}");
    }
}

#[test]
fn blender_ufbx_and_assimp_read_the_performers_skeleton() {
    let product = Product::default();
    let take = write_dance(&product, "dance.take");
    product.run(&["convert", "dance.take", "dance.fbx", "--fps", "30"]);
    let frame = |frame: u32| {
        let joints = take.sample(f64::from(frame) / 30.0).pose.joints(&take.proportions);
        joints.iter().map(|(bone, joint)| (bone.name().into(), joint.position * Vec3::new(-1.0, 1.0, -1.0))).collect()
    };
    assert_all_read(&product, &[("dance.fbx".into(), (0..=60).map(frame).collect())]);
}

#[test]
fn an_avatars_fbx_has_its_bone_names_and_moves_as_its_glb_does() {
    let Some(data) = sample_data("") else { return };
    let product = Product::default();
    write_dance(&product, "dance.take");
    let export = |(index, name): (usize, &str)| {
        let (path, fbx) = (data.join(name), format!("{index}.fbx"));
        for file in [&fbx, "same.glb"] {
            product.run(&["convert", "dance.take", file, "--fps", "30", "--avatar", path.to_str().unwrap()]);
        }
        let (avatar, glb) = (read_avatar(&path).unwrap(), read_model(&product.path("same.glb")).unwrap());
        let names: Vec<_> =
            Bone::ALL.iter().filter_map(|&bone| Some(&avatar.model.nodes[avatar.rig.nodes[bone]?].name)).collect();
        let bones = |joints: Joints| joints.into_iter().filter(|(name, _)| names.contains(&name)).collect::<Joints>();
        let mut resting = Model { clips: Vec::new(), ..glb.clone() };
        for (node, t_pose) in
            avatar.model.nodes.iter().zip(&avatar.rig.t_pose).filter(|(node, _)| !node.name.is_empty())
        {
            let index = resting.node_named(&node.name).unwrap();
            resting.nodes[index].local.translation = t_pose.translation;
        }
        let rest = bones(joints(&resting, 0.0));
        let own_rest = joints(&Model { clips: Vec::new(), ..read_model(&product.path(&fbx)).unwrap() }, 0.0);
        assert_within_a_millimetre(&format!("{name} at rest"), &[own_rest], &[rest]);
        (fbx, (0..=60).map(|frame| bones(joints(&glb, frame as f32 / 30.0))).collect())
    };
    // The last has its hips straight up the axis of a root bone.
    let names =
        ["avatars/vrm0_crimsom.vrm", "avatars/rigged_figure.glb", "fbx/maya_kenney_character.fbx", "fbx/test_kun.fbx"];
    assert_all_read(&product, &names.into_iter().enumerate().map(export).collect::<Vec<_>>());
}

#[test]
fn an_fbx_avatars_motion_is_written_in_the_unit_of_its_bones() {
    let Some(folder) = sample_data("fbx") else { return };
    let product = Product::default();
    write_dance(&product, "dance.take");
    // The bones of both are in metres: one by the file's unit, and one by its armature's scale.
    for path in ["test_kun.fbx", "maya_kenney_character.fbx"].map(|name| folder.join(name)) {
        product.run(&["convert", "dance.take", "dance.fbx", "--fps", "30", "--avatar", path.to_str().unwrap()]);
        let [own, written] = [path, product.path("dance.fbx")].map(|file| {
            let avatar = read_avatar(&file).unwrap();
            avatar.rig.t_pose[avatar.rig.nodes[Bone::LeftLowerLeg].unwrap()].translation.length()
        });
        assert!((written / own - 1.0).abs() < 0.01, "a thigh of {own} is written as {written}");
    }
}

/// A node's vertices as its skin poses them.
fn surface(model: &Model, node: usize, placed: &[Affine3A]) -> Vec<Vec3> {
    let mut points = Vec::new();
    for primitive in &model.meshes[model.nodes[node].mesh.unwrap()].primitives {
        let skin = &model.skins[model.nodes[node].skin.unwrap()];
        for ((&at, joints), weights) in primitive.positions.iter().zip(&primitive.joints).zip(&primitive.weights) {
            let pulled = |joint: usize| (placed[skin.joints[joint]] * skin.joint_from_bind[joint]).transform_point3(at);
            points.push(joints.iter().zip(weights).map(|(&joint, &weight)| pulled(joint.into()) * weight).sum());
        }
    }
    points
}

#[test]
fn other_peoples_files_are_read_as_blender_reads_them() {
    let Some(folder) = sample_data("fbx") else { return };
    let (product, files) =
        (Product::default(), ["maya_kenney_character.fbx", "test_kun.fbx"].map(|name| folder.join(name)));
    for (file, theirs) in files.iter().zip(blender(&product, &files)) {
        let (model, what) = (read_model(file).unwrap(), file.file_name().unwrap().to_string_lossy());
        let time_s = |frame: usize| frame as f32 / theirs.fps;
        let frames: Vec<Joints> = (0..theirs.frames.len()).map(|frame| joints(&model, time_s(frame))).collect();
        assert_within_a_millimetre(&what, &frames, &theirs.frames);
        assert_eq!(model.triangle_count(), theirs.meshes.values().map(|mesh| mesh.triangles).sum::<usize>(), "{what}");
        let placed = placed(&model, time_s(frames.len() - 1));
        for (name, mesh) in &theirs.meshes {
            let node = model.node_named(name).unwrap();
            assert_eq!(model.morphs(node).iter().map(|morph| morph.name.clone()).collect::<Vec<_>>(), mesh.shapes);
            let ours = surface(&model, node, &placed);
            let gap_m = |theirs: &Vec3| ours.iter().map(|ours| ours.distance(*theirs)).fold(f32::MAX, f32::min);
            let worst_m =
                mesh.vertices.iter().step_by(mesh.vertices.len().div_ceil(200)).map(gap_m).fold(0.0, f32::max);
            println!("{what}: the surface of {name} is within {:.3} mm", worst_m * 1000.0);
            assert!(worst_m < 0.001, "{what}: {name}");
        }
    }
    // Blender reads no ASCII.
    let skeleton = read_avatar(&folder.join("maya_human_ik_ascii.fbx")).unwrap();
    assert!((1.4..1.9).contains(&skeleton.rig.proportions.eye_height_m()));
}

#[test]
#[cfg(unix)]
fn push_converts_an_fbx_for_the_headset() {
    use std::os::unix::fs::PermissionsExt;
    let product = Product::default();
    write_dance(&product, "dance.take");
    product.run(&["convert", "dance.take", "my dance.FBX", "--fps", "30"]);
    std::fs::copy(repository().join("assets/tests/fbx/scene.fbx"), product.path("room.fbx")).unwrap();
    // A stand-in for adb, which keeps what it is given under the name of its shelf.
    let script = "#!/bin/bash\nif [ \"$1\" = push ]; then to=${3#*/files/}; cp \"$2\" \"${to/\\//-}\"; fi\n";
    std::fs::set_permissions(product.write("adb", script), std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", product.path("").display(), std::env::var("PATH").unwrap());
    let mut push = Command::new("bash");
    push.arg(repository().join("android/files"))
        .args(["push", "my dance.FBX", "room.fbx"])
        .current_dir(product.path(""));
    output_of(push.env("PATH", path).env("ECHOFORM", product.command().get_program()));
    assert_eq!(echoform_assets::read_motion(&product.path("takes-my dance.take"), None).unwrap().frames.len(), 61);
    assert_eq!(read_model(&product.path("avatars-room.glb")).unwrap().triangle_count(), 3);
}
