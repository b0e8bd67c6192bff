//! The whole loop through the menu, with a real pointer in the real window.

use std::collections::BTreeMap;

use echoform_assets::take::{self, Timeline};
use echoform_assets::{BodyPose, Bone, Proportions, Take, TakeFrame, read_motion};
use echoform_tests::{Display, Product, Row, Running, read_trace, wait_until};
use glam::Quat;

/// A right jab every second, with the left arm down.
fn jabs() -> Take {
    let proportions = Proportions::default();
    let frame = |index: u16| {
        let stretch = (1.0 - (f32::from(index) / 120.0 - 0.5).abs() / 0.15).max(0.0);
        let mut pose = BodyPose::rest(&proportions);
        pose.local[Bone::LeftUpperArm] = Quat::from_rotation_z(1.4);
        pose.local[Bone::RightUpperArm] =
            Quat::from_rotation_y(1.6) * Quat::from_rotation_z(-0.3 - 1.5 * (1.0 - stretch));
        pose.local[Bone::RightLowerArm] = Quat::from_rotation_z(1.2 * (1.0 - stretch));
        TakeFrame { pose, ..TakeFrame::default() }
    };
    Take { fps: 120.0, proportions, frames: (0..=120).map(frame).collect(), ..Take::default() }
}

/// One large triangle, which a software driver draws far sooner than the built-in level.
fn write_floor(product: &Product) {
    let corners = [-40.0f32, 0.0, 30.0, 40.0, 0.0, 30.0, 0.0, 0.0, -50.0];
    product.write("floor.bin", corners.map(f32::to_le_bytes).as_flattened());
    let floor = serde_json::json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"name": "spawn"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-40, 0, -50], "max": [40, 0, 30]}
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "floor.bin", "byteLength": 36}],
    });
    product.write("floor.gltf", floor.to_string());
}

struct Window {
    // First, so that the program ends before its display does.
    _run: Running,
    display: Display,
    product: Product,
    id: String,
}

impl Window {
    fn open(product: Product, more: &[&str]) -> Window {
        let display = Display::start(640, 480);
        let mut command = product.command();
        command.args(["--sim", "--size", "400x250", "--level", "floor.gltf", "--trace", "trace.jsonl"]).args(more);
        let run = Running(command.env("DISPLAY", &display.name).env("ECHOFORM_MENU_MAP", "menu.json").spawn().unwrap());
        wait_until("it runs", || !read_trace(&product.path("trace.jsonl")).is_empty());
        let id = display.xdotool(&["search", "--name", "Echoform"]);
        display.xdotool(&["windowfocus", "--sync", &id]);
        Window { _run: run, display, product, id }
    }

    fn rows(&self) -> Vec<Row> {
        read_trace(&self.product.path("trace.jsonl"))
    }

    fn controls(&self) -> BTreeMap<String, [f32; 4]> {
        serde_json::from_slice(&std::fs::read(self.product.path("menu.json")).unwrap_or_default()).unwrap_or_default()
    }

    /// Waits for the steps of a few frames, however slow those are.
    fn settle(&self) {
        let size = || self.product.path("trace.jsonl").metadata().unwrap().len();
        for _ in 0..3 {
            let before = size();
            wait_until("the next frame", || size() > before);
        }
    }

    fn open_menu(&self) {
        wait_until("the menu has closed", || self.controls().is_empty());
        self.display.xdotool(&["key", "Tab"]);
    }

    /// Clicks a control, `across` of the way from its left to its right.
    fn click_at(&self, name: &str, across: f32) {
        let mut edges = None;
        wait_until(&format!("the menu shows {name}"), || {
            edges = self.controls().get(name).copied();
            edges.is_some()
        });
        let [left, top, right, bottom] = edges.unwrap();
        let [x, y] = [left + (right - left) * across, top.midpoint(bottom)].map(|at| at.round().to_string());
        self.display.xdotool(&["mousemove", "--window", &self.id, &x, &y, "click", "1"]);
        self.settle();
    }

    fn click(&self, name: &str) {
        self.click_at(name, 0.5);
    }
}

#[test]
fn record_trim_spawn_be_hit_rewind_save_and_export() {
    let product = Product::default();
    take::write(&product.path("jabs.take"), &jabs()).unwrap();
    write_floor(&product);
    product.write("home/settings.json", r#"{"countdown_s": 0.5, "avatar_look": "solid", "trail": "off"}"#);
    // The motion goes on jabbing with the axe in its hand, and a sharp one would often destroy the echo first.
    let mut weapons: serde_json::Value = serde_json::from_str(include_str!("../../app/sim/data/weapons.json")).unwrap();
    weapons[0]["swung_damage"] = 0.into();
    product.write("home/weapons.json", weapons.to_string());
    let window = Window::open(product, &["--motion", "jabs.take"]);
    let file = |name: &str| window.product.path(name);
    let recorded = || take::read(&file("home/takes/take-001.take")).map(|(take, _)| take).unwrap_or_default();

    window.open_menu();
    window.click("Record");
    wait_until("three seconds are recorded", || recorded().frames.len() >= 360);
    window.open_menu();
    window.click("Stop");

    window.click("Takes");
    window.click("File: take-001");
    window.click_at("Timeline", 0.25);
    window.click("Start here");
    window.click_at("Timeline", 0.75);
    window.click("End here");
    wait_until("the trim is saved", || recorded().edit.end_s.is_some());
    let take = recorded();
    let trimmed_s = Timeline::new(&take).duration_s();
    assert!((0.48..0.58).contains(&(trimmed_s / take.duration_s())), "{trimmed_s} of {} s", take.duration_s());

    window.click("Fight it");
    wait_until("the echo lands a blow", || {
        let rows = window.rows();
        rows.iter().skip_while(|row| !row.has("echo")).any(|row| row.has("player_hit"))
    });

    window.open_menu();
    window.click("Play");
    window.click("Pause");
    let paused_tick = window.rows().last().unwrap().tick;
    window.click_at("History", 0.3);
    wait_until("time has gone back", || window.rows().last().unwrap().tick + 120 < paused_tick);
    window.settle();
    let rewound_tick = window.rows().last().unwrap().tick;

    window.click("Quick save");
    wait_until("the save is written", || file("home/saves/quick.save").is_file());
    window.product.run(&[
        "--headless",
        "--load",
        "home/saves/quick.save",
        "--seconds",
        "0.1",
        "--trace",
        "loaded.jsonl",
    ]);
    assert_eq!(read_trace(&file("loaded.jsonl"))[0].tick, rewound_tick + 1);

    // The editor is still open on the take.
    window.click("Takes");
    for (button, name) in [("BVH", "take-001.bvh"), ("GLB", "take-001.glb"), ("VRMA", "take-001.vrma")] {
        window.click(button);
        let path = file("home/exports").join(name);
        wait_until(name, || path.is_file());
        let exported = read_motion(&path, None).unwrap();
        assert!((exported.duration_s() - trimmed_s).abs() < 0.01, "{name}");
        assert!(!exported.hit_windows().is_empty(), "{name}");
    }
}

#[test]
fn a_throw_is_kept_trimmed_and_thrown_back() {
    let product = Product::default();
    write_floor(&product);
    product.write("home/settings.json", r#"{"keep_s": 10, "avatar_look": "solid", "trail": "off"}"#);
    let window = Window::open(product, &[]);
    let path = window.product.path("home/takes/take-001.take");
    let has_happened = |event: &str| window.rows().iter().any(|row| row.has(event));

    wait_until("there is something to trim", || window.rows().len() > 360);
    // The first click only takes the mouse.
    wait_until("a click throws", || {
        window.display.xdotool(&["mousemove", "--window", &window.id, "200", "125", "click", "1"]);
        window.settle();
        has_happened("throw")
    });
    let thrown = window.rows().len();
    wait_until("the arm has come down", || window.rows().len() > thrown + 120);
    window.display.xdotool(&["key", "k"]);
    wait_until("it is kept", || take::read(&path).is_ok());

    window.open_menu();
    window.click("Takes");
    window.click("File: take-001");
    window.click_at("Timeline", 0.15);
    window.click("Start here");
    wait_until("the trim is saved", || take::read(&path).is_ok_and(|(take, _)| take.edit.start_s > 0.0));
    assert!(take::read(&path).unwrap().0.edit.polish);
    window.click("Fight it");
    wait_until("the echo throws", || has_happened("enemy_throw"));
}
