//! A small skeleton whose clips can be worked out by hand, and a character to play them.

use std::path::{Path, PathBuf};

use echoform_anim::{Clip, Clips, Graph, GraphState, Joint, Pose, Scratch, Skeleton};
use echoform_assets::{Rigid, Transform};
use glam::{Quat, Vec3};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

/// A chain of five joints, `j0` to `j4`, so that it fills one SIMD group and starts another.
pub fn skeleton() -> Skeleton {
    let joint = |index: usize| Joint { name: format!("j{index}"), parent: index.checked_sub(1), ..Joint::default() };
    Skeleton::new((0..5).map(joint)).unwrap()
}

/// Every joint has the transform that `local` gives for the time.
pub fn clip(duration_s: f32, local: impl Fn(f32) -> Transform) -> Clip {
    Clip::from_fn(&skeleton(), duration_s, 30.0, |time_s, pose| (0..5).for_each(|joint| pose.set(joint, local(time_s))))
}

/// Every joint is at `x = start + speed * t`.
pub fn slide(start: f32, speed: f32, duration_s: f32) -> Clip {
    clip(duration_s, |time_s| Transform { translation: Vec3::X * (start + speed * time_s), ..Transform::IDENTITY })
}

/// Every joint is turned about Y by `start + speed * t` radians.
pub fn spin(start: f32, speed: f32, duration_s: f32) -> Clip {
    clip(duration_s, |time_s| Transform {
        rotation: Quat::from_rotation_y(start + speed * time_s),
        ..Transform::IDENTITY
    })
}

pub fn hold(x: f32) -> Clip {
    slide(x, 0.0, 0.0)
}

pub struct Player {
    pub graph: Graph,
    pub state: GraphState,
    scratch: Scratch,
    pub tracked: Option<Pose>,
    pub events: Vec<String>,
    pub travelled: Rigid,
}

impl Player {
    pub fn new<const N: usize>(json: Value, clips: [(&str, Clip); N]) -> Player {
        let clips: Clips = clips.into_iter().collect();
        Player::of(Graph::parse(&json.to_string(), &skeleton(), &clips).unwrap_or_else(|error| panic!("{error}")))
    }

    pub fn of(graph: Graph) -> Player {
        let (state, scratch) = (graph.start(), graph.scratch());
        Player { graph, state, scratch, tracked: None, events: Vec::new(), travelled: Rigid::IDENTITY }
    }

    pub fn set(&mut self, parameter: &str, value: f32) -> &mut Player {
        self.state.set(self.graph.parameter(parameter).unwrap(), value);
        self
    }

    pub fn offer(&mut self, key: &str) -> bool {
        self.graph.trigger(&mut self.state, self.graph.key(key).unwrap())
    }

    #[track_caller]
    pub fn press(&mut self, key: &str) -> &mut Player {
        assert!(self.offer(key), "`{key}` was refused");
        self
    }

    pub fn advance(&mut self, dt_s: f32) -> &mut Player {
        let note = |event| self.events.push(self.graph.event_name(event).to_owned());
        let moved = self.graph.advance(&mut self.state, dt_s, self.tracked.as_ref(), &mut self.scratch, note);
        self.travelled = self.travelled * moved;
        self
    }

    /// Advances in steps of 1/120 s.
    pub fn play(&mut self, seconds: f32) -> &mut Player {
        for _ in 0..(seconds * 120.0).round() as usize {
            self.advance(1.0 / 120.0);
        }
        self
    }

    pub fn pose(&mut self) -> &Pose {
        self.graph.evaluate(&self.state, self.tracked.as_ref(), &mut self.scratch)
    }

    pub fn x_of(&mut self, joint: usize) -> f32 {
        self.pose().get(joint).translation.x
    }

    pub fn x(&mut self) -> f32 {
        self.x_of(0)
    }

    /// The first joint's turn about Y, within half a turn.
    pub fn angle(&mut self) -> f32 {
        let forward = self.pose().get(0).rotation * Vec3::Z;
        forward.x.atan2(forward.z)
    }

    pub fn count(&self, event: &str) -> usize {
        self.events.iter().filter(|name| *name == event).count()
    }

    pub fn state_name(&self) -> String {
        self.graph.describe(&self.state)[0].states[0].name.to_owned()
    }
}

#[track_caller]
pub fn near(got: f32, wanted: f32) {
    assert!((got - wanted).abs() < 1e-3, "got {got}, wanted {wanted}");
}

/// The angle between two rotations, exact for small ones too.
pub fn angle_between(a: Quat, b: Quat) -> f32 {
    let difference = a.conjugate() * b;
    2.0 * difference.xyz().length().atan2(difference.w.abs())
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() }
}

/// A file of the optional sample data. Without it, the caller skips.
pub fn sample_data(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(name);
    if !path.exists() {
        // Written past the test harness's capture, so that the skip is seen.
        let _ =
            std::io::Write::write_all(&mut std::io::stderr(), format!("SKIPPED: no {}\n", path.display()).as_bytes());
    }
    path.exists().then_some(path)
}
