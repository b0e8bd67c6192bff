//! A game of someone else's, which has only the public builder.

use std::process::Command;

use echoform_tests::{Product, binary, read_trace};
use serde_json::json;

/// The `lanterns` example, in the product's folder.
fn lanterns(product: &Product, arguments: &str) -> std::process::Output {
    let mut command = Command::new(binary().with_file_name("examples").join("lanterns"));
    command.current_dir(product.path("")).env("ECHOFORM_HOME", product.path("home"));
    command.arg("--headless").args(arguments.split(' ')).output().expect("tests/run builds the examples")
}

#[test]
fn the_example_game_rewinds_and_saves_with_no_code_for_either() {
    let product = Product::default();
    let hashes = |arguments: &str| -> Vec<_> {
        let output = lanterns(&product, &format!("{arguments} --trace trace.jsonl"));
        assert!(output.status.success(), "{output:?}");
        read_trace(&product.path("trace.jsonl")).into_iter().map(|row| (row.tick, row.hash)).collect()
    };
    let whole = hashes("--seconds 3");
    hashes("--seconds 1.5 --save half.save");
    assert_eq!(hashes("--seconds 1.5 --load half.save"), whole[180..]);

    product.write("rewind.json", json!([{"at": 2, "press": "rewind"}, {"at": 3, "release": "rewind"}]).to_string());
    for (tick, hash) in hashes("--seconds 4.5 --script rewind.json") {
        assert_eq!(hash, whole[tick as usize - 1].1, "at tick {tick}");
    }

    product.write("restart.json", json!([{"at": 1, "command": "restart"}]).to_string());
    let restarted = hashes("--seconds 3 --script restart.json");
    assert_eq!(restarted[..120], whole[..120]);
    assert_ne!(restarted[120], whole[120]);

    let message = product.refusal(&["--headless", "--load", "half.save"]);
    assert!(message.contains("that this game lacks"), "{message}");
    let message = product.refusal(&["--headless", "--script", "restart.json"]);
    assert!(message.contains("restart.json: there is no command called `restart`"), "{message}");
}

#[test]
fn the_example_game_scores_and_draws() {
    let product = Product::default();
    // A hand is held where the first lantern rises.
    let pose = |[x, y, z]: [f32; 3]| [x, y, z, 0.0, 0.0, 0.0, 1.0];
    let line = |t| json!({"t": t, "head": pose([0.0, 1.65, 0.0]), "right_wrist": pose([0.0, 1.25, -0.4])}).to_string();
    product.write("reach.jsonl", [0.0, 5.0].map(line).join("\n"));
    let arguments = "--seconds 3 --motion reach.jsonl --trace trace.jsonl --screenshot a.png --size 64x48";
    let output = lanterns(&product, arguments);
    assert!(output.status.success(), "{output:?}");
    assert!(read_trace(&product.path("trace.jsonl")).iter().any(|row| row.has("fire_burst")));
    assert!(product.path("a.png").is_file());
}
