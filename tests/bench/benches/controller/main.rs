//! The character controller beside rapier's, and its growth with the level. Arguments name more levels to walk in.

mod levels;
mod rapier;

use std::path::Path;

use echoform_assets::{Model, builtin, read_model};
use echoform_bench::{Bench, Cost};
use echoform_sim::{Layer, Level, Shape, Tuning, WalkInput, Walker};
use glam::{Quat, Vec3};

/// A walker before one step, so that each controller can be given the very same places and wishes.
struct Moment {
    walker: Walker,
    input: WalkInput,
    tick: u64,
}

/// Plays from the spawn, starting again from there after a fall.
fn record(level: &Level, ticks: u64, input_at: impl Fn(u64) -> WalkInput) -> Vec<Moment> {
    let tuning = Tuning::default();
    let mut walker = Walker::new(level.spawn(), &tuning);
    let moments = (1..=ticks).map(|tick| {
        let moment = Moment { walker, input: input_at(tick), tick };
        let events = walker.step(&moment.input, &tuning, &level.at(tick));
        if events.fell_out || events.crushed {
            walker = Walker::new(level.spawn(), &tuning);
        }
        moment
    });
    moments.collect()
}

/// Runs, turning every second and jumping every fifth, with a head that sways as a real one does.
fn wander(tick: u64) -> WalkInput {
    let time_s = tick as f32 / 120.0;
    WalkInput {
        wish: Quat::from_rotation_y(time_s.floor().powi(2) * 0.7) * Vec3::NEG_Z,
        jump: tick.is_multiple_of(600),
        head: Vec3::new(0.03 * (5.0 * time_s).sin(), 1.65 + 0.02 * (10.0 * time_s).sin(), 0.0),
        ..WalkInput::default()
    }
}

fn measure(bench: &mut Bench, name: &str, level: &Level, moments: &[Moment]) -> Cost {
    let tuning = Tuning::default();
    let step = |index: usize| {
        let Moment { mut walker, input, tick } = moments[index];
        (walker.step(&input, &tuning, &level.at(tick)), walker)
    };
    assert_eq!(count_allocations(moments.len(), step), 0, "a step allocated");
    bench.measure(&format!("{name}: Walker::step, no allocation"), moments.len(), step)
}

fn beside_rapier(
    bench: &mut Bench,
    name: &str,
    model: &Model,
    ticks: u64,
    skip: usize,
    input_at: fn(u64) -> WalkInput,
) {
    let level = Level::new(model).expect("a sound level");
    let moments = &record(&level, ticks, input_at)[skip..];
    let ours = measure(bench, name, &level, moments);
    let peer = rapier::Peer::new(model, &level, moments);
    let allocations = count_allocations(moments.len(), |index| peer.step(index)) / moments.len();
    let theirs =
        bench.measure(&format!("{name}: rapier, {allocations} allocations"), moments.len(), |index| peer.step(index));
    bench.compare(&format!("{name}: rapier over ours"), theirs, ours);
}

fn growth(bench: &mut Bench) {
    let mut walk = |name: &str, cells: u32, cell_m: f32| {
        let level = Level::new(&levels::hills(cells, cell_m)).expect("a sound level");
        measure(bench, name, &level, &record(&level, 2400, wander))
    };
    let small = walk("20,000 triangles", 100, 2.0);
    let (wider, finer) = (walk("200,000, wider", 316, 2.0), walk("200,000, finer", 316, 200.0 / 316.0));
    bench.compare("10 times the triangles over 10 times the area", wider, small);
    bench.compare("10 times the triangles over the same area", finer, small);
}

fn queries(bench: &mut Bench, model: &Model) {
    bench.measure("built-in level: Level::new", 1, |_| Level::new(model));
    let level = Level::new(model).expect("a sound level");
    let moments = record(&level, 2400, wander);
    bench.measure("built-in level: a thrown axe's sweep", moments.len(), |index| {
        let (Moment { walker, input, tick }, throw) = (&moments[index], Vec3::new(0.0, -0.1, 0.0));
        let collision = level.at(*tick);
        let grip = walker.feet(&collision) + Vec3::Y * (0.1 + 0.2 * (index % 8) as f32);
        collision.sweep(Shape::capsule(grip, grip + Vec3::Y * 0.4, 0.05), throw + input.wish * 0.15, Layer::Projectiles)
    });
}

fn main() {
    let mut bench = Bench::start();
    let built_in = builtin::level();
    beside_rapier(&mut bench, "built-in level", &built_in, 2400, 0, wander);
    beside_rapier(&mut bench, "hills", &levels::hills(100, 2.0), 2400, 0, wander);
    let push_on = |_| WalkInput { wish: Vec3::NEG_Z, ..WalkInput::default() };
    beside_rapier(&mut bench, "acute corner", &levels::corner(), 300, 240, push_on);
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        let model = read_model(Path::new(&path)).unwrap_or_else(|error| panic!("{error}"));
        beside_rapier(
            &mut bench,
            &Path::new(&path).file_stem().unwrap_or_default().to_string_lossy(),
            &model,
            2400,
            0,
            wander,
        );
    }
    growth(&mut bench);
    queries(&mut bench, &built_in);
}

/// How many allocations a number of calls make in all.
fn count_allocations<T>(calls: usize, work: impl Fn(usize) -> T) -> usize {
    allocation_counter::measure(|| (0..calls).for_each(|call| drop(std::hint::black_box(work(call))))).count_total
        as usize
}
