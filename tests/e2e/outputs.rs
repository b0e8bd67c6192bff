//! Nothing that a run writes may destroy what it reads, or what another run is writing.

use std::process::Stdio;

use echoform_assets::{builtin, export, take};
use echoform_tests::{Product, Running, wait_until};

/// With `doll.glb`, `a.take` and `a.save`.
fn product_with_files() -> Product {
    let product = Product::default();
    product.write("doll.glb", export::glb(&builtin::doll(), &Default::default()).unwrap());
    product.run(&["--headless", "--seconds", "0.2", "--record", "a.take", "--save", "a.save", "--avatar", "doll.glb"]);
    product
}

#[test]
fn an_output_that_is_an_input_is_refused_and_the_input_is_whole() {
    let product = product_with_files();
    product.write("doll.bones.json", "{}");
    std::fs::hard_link(product.path("a.take"), product.path("link.take")).unwrap();
    std::fs::copy(product.path("doll.glb"), product.path("00003.png")).unwrap();
    for (input, arguments) in [
        ("doll.glb", "convert a.take ./doll.glb --avatar doll.glb"),
        ("a.take", "convert a.take link.take"),
        ("a.take", "--headless --motion a.take --record link.take"),
        ("doll.glb", "--headless --level doll.glb --screenshot doll.glb"),
        ("doll.bones.json", "--headless --avatar doll.glb --trace doll.bones.json"),
        ("doll.glb", "--headless --load a.save --save doll.glb"),
        ("a.save", "--headless --load a.save --trace a.save"),
        ("00003.png", "--headless --avatar 00003.png --frames ."),
    ] {
        let before = std::fs::read(product.path(input)).unwrap();
        let message = product.refusal(&arguments.split(' ').collect::<Vec<_>>());
        assert!(message.contains("another"), "{arguments}: {message}");
        assert!(std::fs::read(product.path(input)).unwrap() == before, "{arguments}");
    }
}

#[test]
fn two_outputs_cannot_share_a_file_but_a_save_can_be_played_on_from() {
    let product = product_with_files();
    let message = product.refusal(&["--headless", "--record", "both", "--trace", "./both"]);
    assert!(message.contains("--record writes this file too"), "{message}");
    assert!(!product.path("both").exists());

    let before = std::fs::read(product.path("a.save")).unwrap();
    product.run(&["--headless", "--seconds", "0.2", "--load", "a.save", "--save", "./a.save"]);
    assert!(std::fs::read(product.path("a.save")).unwrap() != before);
}

#[test]
fn a_second_run_cannot_record_over_the_first() {
    let product = Product::default();
    let mut first = product.command();
    first.args(["--headless", "--real-time", "--seconds", "600", "--record", "shared.take"]);
    let _first = Running(first.spawn().unwrap());
    let frames = || take::read(&product.path("shared.take")).map_or(0, |(take, _)| take.frames.len());
    wait_until("the first run has recorded", || frames() > 0);
    let before = frames();
    let message = product.refusal(&["--headless", "--record", "shared.take"]);
    assert!(message.contains("another run is writing this file"), "{message}");
    assert!(frames() >= before);
}

#[test]
fn a_full_disk_leaves_no_empty_take() {
    let product = Product::default();
    // With the signal ignored, a limit on the size of files makes each write fail as a full disk does.
    let mut limited = std::process::Command::new("bash");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" --headless --record full.take"#]);
    limited.arg(echoform_tests::binary()).current_dir(product.path("")).env("ECHOFORM_HOME", product.path("home"));
    let output = limited.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("full.take"), "{output:?}");
    assert!(!product.path("full.take").exists());
}

#[test]
fn a_closed_standard_error_is_no_failure() {
    let product = product_with_files();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = product.command().args(["convert", "a.take", "a.bvh"]).stderr(Stdio::from(writer)).status().unwrap();
    assert_eq!(status.code(), Some(0));
    assert!(product.path("a.bvh").is_file());
}

#[test]
#[cfg(target_os = "linux")]
fn a_save_finds_an_avatar_whose_path_is_not_unicode() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let (product, name) = (product_with_files(), OsStr::from_bytes(b"poup\xe9e.glb"));
    std::fs::rename(product.path("doll.glb"), product.path("").join(name)).unwrap();
    product.run(&[OsStr::new("--headless"), OsStr::new("--save=b.save"), OsStr::new("--avatar"), name]);
    product.run(&["--headless", "--load", "b.save"]);
}

#[test]
fn a_background_alone_is_seen_from_the_front() {
    let product = Product::default();
    let picture = |more: &[&str]| {
        let args = ["--headless", "--seconds", "0.1", "--size", "48x32", "--background", "green"];
        product.run(&[&args[..], &["--screenshot", "s.png"][..], more].concat());
        std::fs::read(product.path("s.png")).unwrap()
    };
    assert_ne!(picture(&[]), picture(&["--view", "first"]));
}
