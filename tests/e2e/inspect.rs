//! `echoform inspect`.

use echoform_assets::{BodyPose, Proportions, Take, TakeFrame, take};
use echoform_tests::{Product, repository, sample_data};
use serde_json::{Value, json};

fn report(product: &Product, file: &str) -> Value {
    serde_json::from_str(&product.run(&["inspect", file, "--json"])).unwrap()
}

#[test]
fn a_take_and_its_exports_are_described() {
    let product = Product::default();
    let frames = vec![TakeFrame { pose: BodyPose::rest(&Proportions::default()), ..TakeFrame::default() }; 31];
    let mut take = Take { fps: 60.0, frames, ..Take::default() };
    take.add_marker(0.25, "hit\u{1b}[2J");
    product.write("still.take", take::encode(&take).unwrap());
    product.run(&["convert", "still.take", "still.bvh", "--units", "cm"]);
    product.run(&["convert", "still.take", "still.glb"]);

    let text = product.run(&["inspect", "still.take"]);
    assert!(text.contains("0.5 s"), "{text}");
    assert!(text.contains("1.65 m"), "{text}");
    assert!(!text.contains('\u{1b}'), "{text}");
    let bvh = report(&product, "still.bvh");
    assert_eq!([&bvh["unit_m"], &bvh["up_axis"], &bvh["frames"]], [&json!(0.01), &json!("+Y"), &json!(31)]);
    let glb = report(&product, "still.glb");
    assert_eq!([&glb["kind"], &glb["bones"]["leftHand"]], ["avatar", "leftHand"]);
    assert_eq!(glb["clips"], json!([{"name": "still", "duration_s": 0.5}]));
    assert!(product.refusal(&["inspect", "absent.glb"]).contains("absent.glb"));
}

#[test]
fn a_recording_lists_the_axe_unless_it_was_made_in_the_studio() {
    let product = Product::default();
    product.run(&["--headless", "--seconds", "0.2", "--record", "armed.take"]);
    product.run(&["--headless", "--seconds", "0.2", "--record", "bare.take", "--studio"]);
    assert_eq!(report(&product, "armed.take")["props"], json!(["axe"]));
    let bare = report(&product, "bare.take");
    assert_eq!(bare["props"], json!([]));
    assert_eq!(bare["has_face"], false);
}

#[test]
fn other_peoples_models_are_described_or_refused() {
    let Some(fox) = sample_data("avatars/fox.glb") else { return };
    let (product, beside) = (Product::default(), |name| fox.with_file_name(name).display().to_string());
    assert!(product.refusal(&["inspect", &beside("fox.glb")]).contains("not a humanoid"));
    assert_eq!(report(&product, &beside("vrm0_crimsom.vrm"))["licence"]["licenseName"], "CC0");
    assert!(product.run(&["inspect", &beside("valid_meshopt.glb")]).contains("too heavy for a Quest: 58724 triangles"));
    assert_eq!(report(&product, &beside("../levels/zdm2.glb"))["kind"], "level");
}

#[test]
fn a_level_is_its_own_size_even_with_a_skinned_flag_in_it() {
    let (product, reports) = (Product::default(), repository().join("assets/tests/reports"));
    assert_eq!(report(&product, reports.join("flag.glb").to_str().unwrap())["kind"], "level");
    let floor = echoform_assets::read_model(&reports.join("floor.glb")).unwrap();
    let corners = &floor.meshes[0].primitives[0].positions;
    let size_m =
        corners.iter().fold(glam::Vec3::MIN, |a, &b| a.max(b)) - corners.iter().fold(glam::Vec3::MAX, |a, &b| a.min(b));
    assert_eq!(report(&product, reports.join("floor.glb").to_str().unwrap())["size_m"], json!(size_m));
}

#[test]
fn a_motions_warnings_are_listed() {
    let half = repository().join("assets/tests/reports/half.bvh");
    let warning = report(&Product::default(), half.to_str().unwrap())["warnings"][0].to_string();
    assert!(warning.contains("Frames: 60"), "{warning}");
}
