//! Wandering in levels that were made to be played.

use std::io::Write;
use std::path::Path;

use echoform_assets::{Model, builtin, read_model};

use super::*;
use crate::level::testing::{fixed_triangles, penetration};

/// Runs, turns and jumps at random from the spawn and from each named place, all of which must be ground to stand on.
fn wander(model: &Model, seconds: u32) {
    let (level, tuning) = (Level::new(model).unwrap(), Tuning::default());
    let triangles = fixed_triangles(&level);
    let places = level.spots().iter().filter(|spot| !matches!(spot.kind, crate::SpotKind::Axe | crate::SpotKind::Gate));
    let places =
        places.map(|spot| (spot.name.clone(), level.world_from_platform(spot.platform, 0) * spot.platform_from_spot));
    let starts: Vec<_> = places.chain([("spawn".to_owned(), level.spawn())]).collect();
    let walker = Walker::new(level.spawn(), &tuning);
    let mut run =
        Run { level, world_from_scene: Rigid::IDENTITY, tuning, walker, input: WalkInput::default(), tick: 0 };
    let mut random = Random(4);
    for (name, start) in starts {
        (run.walker, run.input, run.tick) = (Walker::new(start, &tuning), WalkInput::default(), 0);
        assert!(run.play(0.25).last().unwrap().grounded, "{name}: {}", run.feet());
        assert!(run.feet().distance(start.position) < 0.3, "{name}: {}", run.feet());
        let mut walked_m = 0.0;
        for second in 0..seconds {
            (run.input.turn_rad, run.input.jump) = (random.range(-1.6, 1.6), second % 3 == 2);
            let path = run.forward(1.0, 1.0);
            let around = |[a, b, c]: &&[Vec3; 3]| {
                let (low, high) = (a.min(*b).min(*c), a.max(*b).max(*c));
                path[60].feet.clamp(low, high).distance(path[60].feet) < spread(&path).length() + 2.0
            };
            let near: Triangles = triangles.iter().filter(around).copied().collect();
            for sample in path.iter().step_by(4) {
                assert!(penetration(sample.feet, 1.45, 0.25, &near) < 0.0, "from {name}, at {}", sample.feet);
            }
            walked_m += path.windows(2).map(|pair| (pair[1].feet - pair[0].feet).with_y(0.0).length()).sum::<f32>();
            if path.iter().any(|sample| sample.events.fell_out || sample.events.crushed) {
                run.place(start.position);
            }
        }
        assert!(walked_m > 0.5 * seconds as f32, "from {name}: {walked_m} m");
    }
}

#[test]
fn the_built_in_level() {
    wander(&builtin::level(), 6);
}

#[test]
fn an_arena_from_another_game() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/levels/zdm2.glb");
    if path.exists() {
        wander(&read_model(&path).unwrap(), 120);
    } else {
        // Written directly, past the harness's capture of output.
        writeln!(std::io::stderr(), "SKIPPED an_arena_from_another_game: there is no {}", path.display()).unwrap();
    }
}
