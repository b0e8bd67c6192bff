//! The real window, on a virtual display, driven by real key presses.

use std::process::Stdio;

use echoform_tests::{Display, Product, Row, Running, read_trace, wait_until};

#[test]
fn keys_and_the_mouse_drive_the_simulator_through_a_resize_and_a_minimise() {
    let (product, display) = (Product::default(), Display::start(640, 480));
    let mut command = product.command();
    command.args(["--size", "320x200", "--trace", "trace.jsonl"]).stderr(Stdio::piped());
    let mut run = Running(command.env("DISPLAY", &display.name).env("ECHOFORM_VALIDATION", "1").spawn().unwrap());
    let rows = || read_trace(&product.path("trace.jsonl"));
    let until = |what: &str, holds: &dyn Fn(&Row) -> bool| {
        let seen = rows().len();
        wait_until(what, || rows()[seen..].iter().any(holds));
    };
    let hold = |key: &str, what: &str, holds: &dyn Fn(&Row) -> bool| {
        display.xdotool(&["keydown", key]);
        until(what, holds);
        display.xdotool(&["keyup", key]);
    };
    let runs_on = || {
        let seen = rows().len();
        wait_until("it runs on", || rows().len() > seen + 60);
    };
    until("it stands", &|row| row.grounded);
    let window = display.xdotool(&["search", "--name", "Echoform"]);
    display.xdotool(&["windowfocus", "--sync", &window]);

    hold("s", "it walks back", &|row| row.feet.z > 0.5);
    hold("space", "it jumps", &|row| row.velocity.y > 1.0);
    hold("c", "it crouches", &|row| row.grounded && row.bones["head"].y - row.feet.y < 1.15);

    display.xdotool(&["windowsize", "--sync", &window, "400", "150"]);
    runs_on();
    display.xdotool(&["windowunmap", "--sync", &window]);
    runs_on();
    display.xdotool(&["windowmap", "--sync", &window, "windowfocus", "--sync", &window]);
    runs_on();

    display.xdotool(&["key", "3", "mousemove", "--window", &window, "260", "70"]);
    runs_on();
    display.xdotool(&["click", "1"]);
    wait_until("the click throws", || rows().iter().any(|row| row.has("throw")));
    let newest_tick = rows().last().unwrap().tick;
    hold("r", "time runs backwards", &|row| row.tick < newest_tick - 30);
    display.xdotool(&["key", "k", "key", "F5"]);
    wait_until("a take and a save are written", || {
        product.path("home/takes/take-001.take").is_file() && product.path("home/saves/quick.save").is_file()
    });

    std::process::Command::new("sh").args(["-c", &format!("kill {}", run.0.id())]).status().unwrap();
    let log = std::io::read_to_string(run.0.stderr.take().unwrap()).unwrap();
    assert_eq!(log.lines().filter(|line| line.contains("simulator")).count(), 1, "{log}");
    assert!(!log.contains("Validation"), "{log}");
    assert!(!log.contains("VUID"), "{log}");
    assert!(!log.contains("panicked"), "{log}");
}

#[test]
fn a_steady_frame_allocates_nothing_with_the_keys_the_recording_timer_or_the_rewind_bar_showing() {
    let (mut product, display) = (Product::default(), Display::start(320, 240));
    product.count_allocations();
    let mut command = product.command();
    command.args(["--sim", "--size", "160x100", "--record", "a.take", "--trace", "trace.jsonl"]);
    let _run = Running(command.env("DISPLAY", &display.name).spawn().unwrap());
    let steps = || std::fs::read_to_string(product.path("trace.jsonl")).unwrap_or_default().matches('\n').count();
    let play = |more_steps| {
        let until = steps() + more_steps;
        wait_until("it runs on", || steps() >= until);
    };
    let assert_steady = |what| {
        play(240);
        let before = product.allocations();
        play(240);
        assert!(before > 0, "the allocator is not counting");
        assert_eq!(product.allocations() - before, 0, "while {what}");
    };
    assert_steady("recording");
    display.xdotool(&["search", "--name", "Echoform", "windowfocus", "--sync", "key", "p"]);
    display.xdotool(&["keydown", "r"]);
    let rows = || read_trace(&product.path("trace.jsonl"));
    wait_until("time runs backwards", || !rows().is_sorted_by_key(|row| row.tick));
    display.xdotool(&["keyup", "r"]);
    assert_steady("rewound");
}

fn start_recording(product: &Product, display: &Display) -> Running {
    let mut command = product.command();
    command.args(["--sim", "--size", "64x48", "--record", "a.take", "--trace", "trace.jsonl"]).stderr(Stdio::piped());
    let run = Running(command.env("DISPLAY", &display.name).spawn().unwrap());
    wait_until("it runs", || read_trace(&product.path("trace.jsonl")).len() > 70);
    run
}

fn assert_take_is_whole(product: &Product) {
    let (take, warnings) = echoform_assets::take::read(&product.path("a.take")).unwrap();
    assert_eq!((take.frames.len(), warnings.len()), (read_trace(&product.path("trace.jsonl")).len(), 0));
}

#[test]
fn losing_the_display_closes_the_recording() {
    let (product, display) = (Product::default(), Display::start(320, 240));
    let mut run = start_recording(&product, &display);
    drop(display);
    let log = std::io::read_to_string(run.0.stderr.take().unwrap()).unwrap();
    assert_eq!(run.0.wait().unwrap().code(), Some(1), "{log}");
    assert!(log.contains("recording was closed first"), "{log}");
    assert_take_is_whole(&product);
}

#[test]
fn losing_the_window_closes_the_recording() {
    let (product, display) = (Product::default(), Display::start(320, 240));
    let mut run = start_recording(&product, &display);
    // This destroys the window and its surface outright, where a user's close button would only ask.
    display.xdotool(&["search", "--name", "Echoform", "windowclose"]);
    let log = std::io::read_to_string(run.0.stderr.take().unwrap()).unwrap();
    assert!(matches!(run.0.wait().unwrap().code(), Some(0 | 1)), "{log}");
    assert!(!log.contains("panicked"), "{log}");
    assert_take_is_whole(&product);
}

#[test]
fn with_no_display_it_plays_the_tour_and_says_where_the_picture_is() {
    let product = Product::default();
    let output = product.attempt(&["--size", "320x180"]);
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    assert!(log.contains("echoform-tour.png"), "{log}");
    let picture = image::open(product.path("echoform-tour.png")).unwrap().into_rgb8();
    let colours: std::collections::HashSet<_> = picture.pixels().collect();
    assert_eq!(picture.dimensions(), (320, 180));
    assert!(colours.len() > 1000);
}

#[test]
fn a_pose_stream_of_vmc_falls_back_to_the_window_and_any_other_needs_the_headset() {
    let product = Product::default();
    let refusal = |more: &[&str]| product.refusal(&[&["--pose-stream", "raw.jsonl"], more].concat());
    assert!(refusal(&[]).contains("echoform: no OpenXR"));
    assert!(refusal(&["--vmc-in", "39539"]).contains("there is no display"));
    assert_eq!(product.attempt(&["--pose-stream", "raw.jsonl", "--headless"]).status.code(), Some(2));
}
