//! `convert` with many inputs, and what it says of what it leaves out.

use echoform_assets::take::{self, Edit};
use echoform_assets::{Face, Marker, Preset, read_model, read_motion};
use echoform_tests::Product;

use crate::exports::write_dance;

/// A folder of two dances, with a file between them that is not one.
fn shelf() -> Product {
    let product = Product::default();
    product.write("in/broken.take", "not a take");
    product.write("in/notes.txt", "not a motion");
    write_dance(&product, "in/a dance.take");
    let mut other = write_dance(&product, "in/v1.2.take");
    (other.proportions, other.edit.end_s) = (other.proportions.scaled(1.2), Some(1.5));
    take::write(&product.path("in/v1.2.take"), &other).unwrap();
    product
}

fn said(product: &Product, args: &[&str]) -> String {
    let output = product.attempt(&[&["convert"], args].concat());
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{said}");
    said
}

#[test]
fn a_folder_is_converted_past_a_bad_file() {
    let product = shelf();
    let message = product.refusal(&["convert", "in", "out/", "--format", "bvh", "--fps", "30"]);
    assert!(message.contains("broken.take: this is not an Echoform take"), "{message}");
    assert!(message.contains("1 of 3 files could not be converted"), "{message}");
    let frames = |name| read_motion(&product.path(name), None).unwrap().frames.len();
    assert_eq!(["out/a dance.bvh", "out/v1.2.bvh"].map(frames), [61, 46]);
}

#[test]
fn many_takes_become_the_named_animations_of_one_glb() {
    let product = shelf();
    product.run(&["convert", "in/a dance.take", "in/v1.2.take", "in/a dance.take", "moves.glb", "--fps", "30"]);
    let clips = read_model(&product.path("moves.glb")).unwrap().clips;
    let found: Vec<_> = clips.iter().map(|clip| (&*clip.name, clip.duration_s, clip.markers.len())).collect();
    assert_eq!(found, [("a dance", 2.0, 1), ("v1.2", 1.5, 1), ("a dance 2", 2.0, 1)]);
}

#[test]
fn takes_are_joined_end_to_end() {
    let product = shelf();
    product.run(&["convert", "in/a dance.take", "in/v1.2.take", "both.take", "--join"]);
    let both = take::read(&product.path("both.take")).unwrap().0.edited();
    assert!((both.duration_s() - 3.5).abs() < 1e-6);
    let times_ms = |marker: &Marker| (marker.time_s * 1000.0).round();
    assert_eq!(both.markers.iter().map(times_ms).collect::<Vec<_>>(), [1250.0, 3250.0]);
}

#[test]
fn no_batch_writes_over_an_input_or_over_its_own_output() {
    let product = shelf();
    product.run(&["convert", "in/a dance.take", "in/v1.2.glb"]);
    product.run(&["convert", "in/a dance.take", "hero.glb"]);
    std::fs::copy(product.path("in/a dance.take"), product.path("hero.take")).unwrap();
    let files = || ["in/v1.2.glb", "in/v1.2.take", "hero.glb"].map(|name| std::fs::read(product.path(name)).unwrap());
    let before = files();
    for (args, cause) in [
        (&["in", "out/"][..], "would be written here"),
        (&["in/a dance.take", "in/v1.2.take", "in", "--format", "take"], "this is the input too"),
        (&["hero.take", "in/v1.2.take", ".", "--avatar", "hero.glb"], "this is the input too"),
        (&["in", "in/v1.2.glb"], "this is the input too"),
        (&["in/v1.2.glb", "in/v1.2.glb", "hero.glb"], "it looks like one more input"),
        (&["hero.take", "in/a dance.take", "in/v1.2.take"], "it holds one motion"),
        (&["hero.glb", "./hero.glb", "--model"], "this is the input too"),
    ] {
        let message = product.refusal(&[&["convert"], args].concat());
        assert!(message.contains(cause), "{args:?}: {message}");
    }
    assert!(files() == before);
}

#[test]
fn whatever_a_format_leaves_out_is_named() {
    let product = Product::default();
    let (mut dance, mut smile) = (write_dance(&product, "dance.take"), Face::default());
    smile.set_preset(Preset::Happy, 1.0);
    dance.faces = vec![smile; dance.frames.len()];
    dance.props.push(Default::default());
    dance.props[0].put(0, Some(take::Place::Loose(Default::default())));
    dance.frames.iter_mut().zip(0u8..).for_each(|(frame, index)| frame.root.position.x = f32::from(index) / 100.0);
    take::write(&product.path("dance.take"), &dance).unwrap();
    for (args, lost) in [
        (&["out.bvh"][..], [true, true, true, true]),
        (&["out.fbx"], [false, true, true, true]),
        (&["out.vrma", "--root-motion"], [false, false, true, false]),
        (&["out.glb", "--root-motion"], [false; 4]),
        (&["out.take"], [false; 4]),
    ] {
        let said = said(&product, &[&["dance.take"], args].concat());
        let warned =
            ["markers", "face", "props", "stick's"].map(|what| said.contains(&format!("{}: the {what}", args[0])));
        assert_eq!(warned, lost, "{said}");
    }
}

#[test]
fn a_bvh_at_any_rate_that_we_write_reads_back() {
    let product = Product::default();
    write_dance(&product, "dance.take");
    for fps in ["0.5", "1500", "2000"] {
        product.run(&[
            "convert",
            "dance.take",
            "out.bvh",
            "--fps",
            fps,
            "--from",
            if fps == "0.5" { "0" } else { "1.9" },
        ]);
        assert_eq!(read_motion(&product.path("out.bvh"), None).unwrap().fps.to_string(), fps);
    }
}

#[test]
fn polish_is_an_edit_that_leaves_the_frames_alone_and_a_treadmills_speed_is_reported() {
    let product = Product::default();
    write_dance(&product, "dance.take");
    product.run(&["convert", "dance.take", "polished.take", "--polish"]);
    let [plain, polished] = ["dance.take", "polished.take"].map(|name| take::read(&product.path(name)).unwrap().0);
    assert!(polished.frames == plain.frames);
    assert_ne!(polished.edit, Edit::default());
    let said = said(&product, &["polished.take", "out.vrma", "--in-place"]);
    assert!(said.contains("on a treadmill at 1.07"), "{said}");
}
