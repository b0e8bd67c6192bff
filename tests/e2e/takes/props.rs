//! A throw in the simulator, from the recording to Blender.

use std::process::Command;

use echoform_assets::take::{self, Place};
use echoform_assets::{Bone, Marker};
use echoform_body::polish;
use echoform_tests::{Product, repository};
use glam::Vec3;
use serde_json::{Value, json};

#[test]
fn blender_finds_a_thrown_axe_within_a_millimetre_and_the_markers() {
    let product = Product::default();
    let script = json!([{"at": 0.5, "press": "throw"}, {"at": 0.6, "release": "throw"}]);
    product.play(1.5, &script, &["--record", "throw.take"]);
    let (mut take, _) = take::read(&product.path("throw.take")).unwrap();
    assert!(take.edit.polish);
    take.add_marker(0.5, Marker::WIND_UP);
    take.add_marker(0.75, "let \"go\"");
    take::write(&product.path("throw.take"), &take).unwrap();
    product.run(&["convert", "throw.take", "throw.glb", "--fps", "60"]);

    let ours = polish::play(&take, &take.edit, 60.0, None, &mut |_| Ok(())).unwrap().to_take();
    let hand_m = |index: usize| ours.frames[index].pose.joints(&ours.proportions)[Bone::RightHand].position;
    assert!((0..ours.frames.len()).any(|index| hand_m(index).distance(hand_m(20)) > 0.4));
    let axe = &ours.props[0];
    assert!(matches!([axe.at(20), axe.at(55)], [Some(Place::Held { .. }), Some(Place::Loose(_))]));

    let output = Command::new("blender")
        .args(["--background", "--factory-startup", "--threads", "1", "--python-exit-code", "1", "--python"])
        .arg(repository().join("tests/importers/blender_props.py"))
        .args(["--", "throw.glb", &axe.name])
        .current_dir(product.path(""))
        .output()
        .expect("blender, which tests/run installs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    let found: Value = serde_json::from_slice(&std::fs::read(product.path("throw.glb.json")).unwrap()).unwrap();
    assert_eq!(found["fps"], 60);
    assert_eq!(found["markers"], json!([["wind_up", 30], ["let \"go\"", 45]]));
    assert!(found["pose_markers"].as_u64() >= Some(2));
    assert_eq!(found["has_mesh"], true);
    let theirs: Vec<Option<[Vec3; 2]>> = serde_json::from_value(found["places"].clone()).unwrap();
    assert_eq!(theirs.len(), ours.frames.len());
    let mut worst_m = 0.0f32;
    for (index, theirs) in theirs.into_iter().enumerate() {
        let place = axe.at(index).map(|place| place.in_stage(&ours.frames[index], &ours.proportions));
        assert_eq!(theirs.is_some(), place.is_some(), "frame {index}");
        for (point_m, own_m) in theirs.into_iter().flatten().zip([Vec3::ZERO, Vec3::Y * 0.4]) {
            let wanted_m = place.unwrap().transform_point(own_m) * Vec3::new(-1.0, 1.0, -1.0);
            worst_m = worst_m.max(point_m.distance(wanted_m));
        }
    }
    println!("the axe: within {:.3} mm", worst_m * 1000.0);
    assert!(worst_m < 0.001);
}
