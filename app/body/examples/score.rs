//! Measures the estimator on captures, for each set of sensors. See docs/estimator.md.
//!
//! ```text
//! cargo run --release -p echoform-body --example score -- FOLDER [WEIGHTS]
//! ```

use std::error::Error;
use std::path::Path;

use echoform_assets::{BodyPose, Bone, Proportions, Rigid, Side, Take, TakeFrame, read_motion};
use echoform_body::stages::Estimate;
use echoform_body::{Context, Pipeline, PipelineState, Tracking};
use glam::{Quat, Vec3};

use Bone::*;

const STEP_HZ: f64 = 120.0;
/// Poses are compared at every so many steps.
const EVERY: usize = 2;
/// On the left, and then on the right. The first five are judged.
const JOINTS: [Bone; 7] = [LeftUpperArm, LeftLowerArm, LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes, LeftHand];
const COLUMNS: [&str; 9] = ["Shoulders", "Elbows", "Hips", "Knees", "Ankles", "Mean", "Jitter", "Skating", "Fidgeting"];

const HANDS: &[Bone] = &[LeftHand, RightHand];
const FEET: &[Bone] = &[LeftFoot, RightFoot];
const ELBOWS: &[Bone] = &[LeftLowerArm, RightLowerArm];
const KNEES: &[Bone] = &[LeftLowerLeg, RightLowerLeg];
const TRUNK: &[Bone] =
    &[Hips, Spine, Chest, UpperChest, Neck, LeftShoulder, RightShoulder, LeftUpperArm, RightUpperArm];
/// What is tracked besides the head. Where the whole trunk is, the skeleton is known too, as it is from Meta.
const RIGS: [(&str, &[&[Bone]]); 10] = [
    ("Head alone", &[]),
    ("Head and one hand", &[&[RightHand]]),
    ("Head and hands", &[HANDS]),
    ("Hands, waist", &[HANDS, &[Hips]]),
    ("Hands, feet", &[HANDS, FEET]),
    ("Hands, waist, feet", &[HANDS, &[Hips], FEET]),
    ("Those and chest", &[HANDS, &[Hips, UpperChest], FEET]),
    ("Those and elbows", &[HANDS, &[Hips, UpperChest], FEET, ELBOWS]),
    ("Those and knees", &[HANDS, &[Hips, UpperChest], FEET, ELBOWS, KNEES]),
    ("Meta's upper body", &[HANDS, TRUNK, ELBOWS]),
];

type Places = [[Vec3; JOINTS.len()]; 2];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let ([folder] | [folder, _]) = arguments.as_slice() else { return Err("usage: score FOLDER [WEIGHTS]".into()) };
    let estimate: Estimate = serde_json::from_value(serde_json::json!({ "weights": arguments.get(1) }))?;
    let mut pipeline = Pipeline::default();
    pipeline.configure(&estimate)?;
    let takes = read_folder(Path::new(folder))?;

    println!("| Sensors | {} |\n|---|{}", COLUMNS.join(" | "), "---|".repeat(COLUMNS.len()));
    for (name, sensors) in RIGS {
        let (mut live, mut hindsight) = (Score::default(), Score::default());
        for take in &takes {
            let (frames, proportions) = solve(&pipeline, take, &sensors.concat(), true);
            live.add(take, frames.iter().map(|frame| frame.pose), &proportions);
            if sensors == [HANDS] {
                let again = estimate.hindsight(frames.into_iter(), STEP_HZ / EVERY as f64, &proportions);
                hindsight.add(take, again.map(|(frame, _)| frame.pose), &proportions);
            }
        }
        live.print(name);
        if sensors == [HANDS] {
            hindsight.print("The same, with hindsight");
        }
    }
    let mut exact = Score::default();
    for take in &takes {
        let (frames, proportions) = solve(&pipeline, take, &[HANDS, &[Hips], FEET].concat(), false);
        exact.add(take, frames.iter().map(|frame| frame.pose), &proportions);
    }
    exact.print("Hands, waist, feet, exactly on the joints");
    Ok(())
}

fn read_folder(folder: &Path) -> Result<Vec<Take>, Box<dyn Error>> {
    let mut takes = Vec::new();
    for entry in std::fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bvh")) {
            takes.push(read_motion(&path, None)?);
        }
    }
    takes.retain(|take| take.duration_s() > 0.5);
    if takes.is_empty() { Err(format!("{} has no BVH file", folder.display()).into()) } else { Ok(takes) }
}

/// Plays a capture through the stages, as these sensors would report it. Trackers are calibrated, or else exact.
fn solve(pipeline: &Pipeline, take: &Take, sensors: &[Bone], is_calibrated: bool) -> (Vec<TakeFrame>, Proportions) {
    let (mut state, mut frames, body) = (PipelineState::default(), Vec::new(), &take.proportions);
    // A T-pose calibrates each tracker to the joint of the likeliest body, and not to the performer's own.
    let likely = Estimate::default().proportions(body.eye_height_m(), body.wrist_span_m());
    let mount = |bone: Bone| {
        let [ours, theirs] = [&likely, body].map(|body| body.rest_position_m(bone) - body.rest_position_m(Head));
        let gap_m = if bone >= LeftUpperLeg { (ours - theirs).with_x(0.0) } else { ours - theirs };
        let is_tracker = is_calibrated && !HANDS.contains(&bone) && !sensors.contains(&Spine);
        Rigid::new(if is_tracker { gap_m } else { Vec3::ZERO }, Quat::IDENTITY)
    };
    for step in 0..=(take.duration_s() * STEP_HZ) as usize {
        let time_s = step as f64 / STEP_HZ;
        let whole = Tracking::from_pose(&take.sample(time_s).pose, body, time_s);
        let mut tracking = Tracking::three_point(time_s, whole.head.unwrap_or_default(), [None; 2]);
        for &bone in sensors {
            tracking.set_point(bone, whole.point(bone).map(|point| point * mount(bone)));
        }
        (tracking.eye_height_m, tracking.wrist_span_m) = (Some(body.eye_height_m()), Some(body.wrist_span_m()));
        tracking.proportions = whole.proportions.filter(|_| sensors.contains(&Spine));
        pipeline.run(&mut state, &tracking, &Context::new(1.0 / STEP_HZ as f32));
        if step % EVERY == 0 {
            let performed = state.performed;
            frames.push(TakeFrame { pose: performed.pose, estimated: performed.estimated, ..TakeFrame::default() });
        }
    }
    (frames, state.proportions)
}

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f32,
    count: f32,
}

impl Mean {
    fn add(&mut self, value: f32) {
        *self = Mean { sum: self.sum + value, count: self.count + 1.0 };
    }

    fn value(self) -> f32 {
        self.sum / self.count
    }
}

#[derive(Default)]
struct Score {
    /// Each capture counts once in these two.
    errors_cm: [Mean; 5],
    jitter: Mean,
    /// While a true foot is planted: the speed of the slowest ankle or toe, as solved and as captured.
    skating_mps: [Mean; 2],
    /// The mean speed of the ankles and toes, in the middle of a second for which the true ones rest.
    fidgeting_cmps: Mean,
}

impl Score {
    fn add(&mut self, take: &Take, poses: impl Iterator<Item = BodyPose>, proportions: &Proportions) {
        let hz = STEP_HZ / EVERY as f64;
        let places = |pose: BodyPose, body: &Proportions| -> Places {
            let joints = pose.joints(body);
            Side::BOTH.map(|side| JOINTS.map(|bone| joints[bone.on(side)].position))
        };
        let solved: Vec<_> = poses.map(|pose| places(pose, proportions)).collect();
        let truth: Vec<_> =
            (0..solved.len()).map(|frame| places(take.sample(frame as f64 / hz).pose, &take.proportions)).collect();
        for (joint, error_cm) in self.errors_cm.iter_mut().enumerate() {
            let gaps_m =
                solved.iter().zip(&truth).flat_map(|(a, b)| [0, 1].map(|side| a[side][joint].distance(b[side][joint])));
            error_cm.add(50.0 * gaps_m.sum::<f32>() / solved.len() as f32);
        }
        self.jitter.add(acceleration(&solved) / acceleration(&truth));

        let [solved_mps, true_mps] = [&solved, &truth].map(|frames| foot_speeds_mps(frames, hz as f32));
        let slowest = |speeds: &[f32; 4]| speeds.iter().copied().fold(f32::MAX, f32::min);
        for (solved, truth) in solved_mps.iter().zip(&true_mps).filter(|(_, truth)| slowest(truth) <= 0.1) {
            self.skating_mps[0].add(slowest(solved));
            self.skating_mps[1].add(slowest(truth));
        }
        for (start, second) in true_mps.windows(hz as usize).enumerate() {
            if second.as_flattened().iter().all(|&speed_mps| speed_mps <= 0.15) {
                self.fidgeting_cmps.add(25.0 * solved_mps[start + second.len() / 2].iter().sum::<f32>());
            }
        }
    }

    fn print(&self, name: &str) {
        let errors_cm = self.errors_cm.map(Mean::value);
        let (mean_cm, skating) =
            (errors_cm.iter().sum::<f32>() / 5.0, self.skating_mps[0].sum / self.skating_mps[1].sum);
        let rest = [mean_cm, self.jitter.value(), skating, self.fidgeting_cmps.value()];
        let cells: Vec<_> = errors_cm.iter().chain(&rest).map(|value| format!("{value:.2}")).collect();
        println!("| {name} | {} |", cells.join(" | "));
    }
}

/// The sum of the limbs' joints' accelerations, at every other frame.
fn acceleration(frames: &[Places]) -> f32 {
    let at = |five: &[Places], side: usize, joint: usize| {
        five[0][side][joint] - 2.0 * five[2][side][joint] + five[4][side][joint]
    };
    let joints = || {
        (0..2)
            .flat_map(|side| (0..JOINTS.len()).map(move |joint| (side, joint)))
            .filter(|&(_, joint)| JOINTS[joint] != LeftToes)
    };
    frames
        .windows(5)
        .step_by(2)
        .flat_map(|five| joints().map(move |(side, joint)| at(five, side, joint).length()))
        .sum()
}

/// How fast each ankle and toe goes over the floor, across three frames.
fn foot_speeds_mps(frames: &[Places], hz: f32) -> Vec<[f32; 4]> {
    let speeds = |four: &[Places]| {
        [(0, 4), (0, 5), (1, 4), (1, 5)]
            .map(|(side, joint)| (four[3][side][joint] - four[0][side][joint]).with_y(0.0).length() * hz / 3.0)
    };
    frames.windows(4).map(speeds).collect()
}
