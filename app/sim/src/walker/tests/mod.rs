mod closed_form;
mod obstacles;
mod platforms;
mod random_play;
mod real_levels;
mod room_scale;

use echoform_assets::Rigid;
use glam::{Quat, Vec3};

use crate::level::testing::{Random, Scene, Triangles};
use crate::{Level, Tuning, WalkEvents, WalkInput, Walker};

const HZ: f32 = 120.0;

/// A walker in a level, with an input that is held. It reports in the scene's own space, wherever that was placed.
struct Run {
    level: Level,
    world_from_scene: Rigid,
    tuning: Tuning,
    walker: Walker,
    input: WalkInput,
    tick: u64,
}

/// A walker after one tick.
#[derive(Clone, Copy, Debug)]
struct Sample {
    feet: Vec3,
    eyes: Vec3,
    grounded: bool,
    events: WalkEvents,
}

impl Run {
    /// Starts at the scene's origin, facing -Z, and settles for half a second.
    fn new(scene: Scene) -> Run {
        let world_from_scene = Rigid::new(scene.0.nodes[0].local.translation, scene.0.nodes[0].local.rotation);
        let (level, tuning) = (scene.marker("spawn", Vec3::Y * 0.05).level(), Tuning::default());
        let walker = Walker::new(level.spawn(), &tuning);
        let mut run = Run { level, world_from_scene, tuning, walker, input: WalkInput::default(), tick: 0 };
        run.play(0.5);
        run
    }

    /// The same ground at several random spots and headings, so that no test passes by lucky rounding.
    fn anywhere(ground: Triangles) -> impl Iterator<Item = Run> {
        let mut random = Random(ground.len() as u64);
        (0..12).map(move |_| Run::new(Scene::new(ground.clone()).placed(random.point(20.0), random.yaw())))
    }

    fn step(&mut self) -> Sample {
        self.tick += 1;
        let events = self.walker.step(&self.input, &self.tuning, &self.level.at(self.tick));
        (self.input.jump, self.input.turn_rad) = (false, 0.0);
        assert!(self.walker.is_valid(&self.level), "{:?}", self.walker);
        Sample { feet: self.feet(), eyes: self.eyes(), grounded: self.walker.is_grounded(), events }
    }

    fn play(&mut self, seconds: f32) -> Vec<Sample> {
        (0..(seconds * HZ).round() as u32).map(|_| self.step()).collect()
    }

    fn forward(&mut self, stick: f32, seconds: f32) -> Vec<Sample> {
        self.input.wish = Vec3::NEG_Z * stick;
        self.play(seconds)
    }

    fn launch(&mut self, velocity_mps: Vec3) {
        self.walker.set_velocity(self.world_from_scene.rotation * velocity_mps);
    }

    fn place(&mut self, feet: impl Into<Vec3>) {
        self.walker.place(self.world_from_scene.transform_point(feet.into()), &self.level.at(self.tick));
    }

    fn feet(&self) -> Vec3 {
        self.world_from_scene.inverse().transform_point(self.walker.feet(&self.level.at(self.tick)))
    }

    fn scene_from_stage(&self) -> Rigid {
        self.world_from_scene.inverse() * self.walker.world_from_stage(&self.level.at(self.tick))
    }

    fn eyes(&self) -> Vec3 {
        self.scene_from_stage().transform_point(self.input.head)
    }

    fn faces(&self, rotation: Quat) -> bool {
        self.scene_from_stage().forward().abs_diff_eq(rotation * Vec3::NEG_Z, 1.0e-3)
    }
}

/// The size of the box around the feet.
fn spread(samples: &[Sample]) -> Vec3 {
    let feet = || samples.iter().map(|sample| sample.feet);
    feet().reduce(Vec3::max).unwrap() - feet().reduce(Vec3::min).unwrap()
}

fn top(samples: &[Sample]) -> f32 {
    samples.iter().map(|sample| sample.feet.y).fold(f32::MIN, f32::max)
}

fn always_grounded(samples: &[Sample]) -> bool {
    samples.iter().all(|sample| sample.grounded)
}

#[track_caller]
fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
