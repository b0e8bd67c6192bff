//! Fits the three-point estimator to motion capture, and reports its error on people it was not fitted to.
//!
//! ```text
//! cargo run --release -p echoform-body --example fit -- FOLDER fit app/body/data/estimator.json
//! cargo run --release -p echoform-body --example fit -- FOLDER score app/body/data/estimator.json
//! cargo run --release -p echoform-body --example fit -- FOLDER cross-validate 3
//! ```
//!
//! The folder holds BVH files from the CMU Graphics Lab's database, in Bruce Hahne's MotionBuilder release.

mod capture;
mod optimise;
mod score;

use std::error::Error;

use serde_json::Value;

use crate::capture::{Bvh, Capture, Variation};
use crate::score::{JOINT_NAMES, Solver};

/// The values that the fit starts from and is held near.
const START: &str = include_str!("start.json");

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, action, argument] = arguments.as_slice() else {
        return Err("usage: fit FOLDER (fit MODEL.json | score MODEL.json | cross-validate FOLDS)".into());
    };
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "bvh") {
            files.extend(Bvh::read(&path).map_err(|error| format!("{}: {error}", path.display()))?);
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    let all: Vec<&Bvh> = files.iter().collect();
    if all.is_empty() {
        return Err(format!("{folder} has no CMU capture that opens on a T-pose").into());
    }
    let scores = match action.as_str() {
        "fit" => {
            let model = fit(&all)?;
            std::fs::write(argument, compact(&model, 0) + "\n")?;
            scores(&model, &all)
        }
        "score" => scores(&serde_json::from_str(&std::fs::read_to_string(argument)?)?, &all),
        "cross-validate" => cross_validate(&all, argument.parse()?)?,
        _ => return Err(format!("`{action}` is not fit, score or cross-validate").into()),
    };
    let row =
        |name: &str, score: [f32; 7]| println!("{name:24}{}", score.map(|value| format!("{value:10.2}")).concat());
    println!("{:24}{}{:>10}", "cm", JOINT_NAMES.map(|name| format!("{name:>10}")).concat(), "jitter");
    scores.iter().for_each(|(name, score)| row(name, *score));
    row("mean", std::array::from_fn(|at| scores.iter().map(|(_, score)| score[at]).sum::<f32>() / scores.len() as f32));
    Ok(())
}

type Scores = Vec<(String, [f32; 7])>;

fn scores(model: &Value, files: &[&Bvh]) -> Scores {
    let solver = Solver::new(model);
    files.iter().map(|file| (file.name.clone(), solver.score(&file.capture(&Variation::NONE), 1))).collect()
}

/// Scores each subject with a model that was fitted without them.
fn cross_validate(files: &[&Bvh], folds: usize) -> Result<Scores, Box<dyn Error>> {
    let mut subjects: Vec<&str> = files.iter().map(|file| file.subject()).collect();
    subjects.dedup();
    let mut all = Scores::new();
    for fold in 0..folds {
        let held_out: Vec<&str> = subjects.iter().copied().skip(fold).step_by(folds).collect();
        let (tested, fitted): (Vec<&Bvh>, Vec<&Bvh>) =
            files.iter().partition(|file| held_out.contains(&file.subject()));
        all.extend(scores(&fit(&fitted)?, &tested));
    }
    all.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(all)
}

/// Fits to each capture, and to its mirror image on a body of other proportions.
fn fit(files: &[&Bvh]) -> Result<Value, Box<dyn Error>> {
    // Multiples of an irrational spread evenly from -1 to 1.
    let mut spread = (1..).map(|count| (count as f32 * 0.618_034).fract() * 2.0 - 1.0);
    let mut next = || spread.next().unwrap_or_default();
    let mut captures: Vec<Capture> = Vec::new();
    for file in files {
        let scales = [0.07, 0.05, 0.05, 0.1].map(|range| 1.0 + range * next());
        let varied = Variation { mirrored: true, scales, head_pitch_rad: 0.2 * next(), late_frames: 45 };
        captures.extend([Variation::NONE, varied].map(|variation| file.capture(&variation)));
    }
    Ok(optimise::legs(&optimise::upper_body(&serde_json::from_str(START)?, &captures), &captures))
}

/// JSON with each list on one line.
fn compact(value: &Value, depth: usize) -> String {
    let Value::Object(map) = value else { return value.to_string().replace(',', ", ") };
    let indent = "  ".repeat(depth);
    let lines: Vec<_> =
        map.iter().map(|(key, item)| format!("{indent}  \"{key}\": {}", compact(item, depth + 1))).collect();
    format!("{{\n{}\n{indent}}}", lines.join(",\n"))
}
