//! Finds the model's numbers: Gauss-Newton for the upper body, which is smooth, and a pattern search for the steps.

use serde_json::Value;

use crate::capture::Capture;
use crate::score::Solver;

/// How far each number is expected to be from its start, by the first prefix of its path that matches. A number with no
/// match keeps its start. These are what stop two minutes of capture from being learned by heart.
const UPPER_BODY_SPREADS: &[(&str, f64)] = &[
    ("/build/eyes_above_head_m", 0.02),
    ("/build/shoulder_m", 0.03),
    ("/build/span_in_shoulders", 0.1),
    ("/build/upper_arm_share", 0.05),
    ("/build/hip_m", 0.03),
    ("/facing/ahead/0", 1.0),
    ("/facing/across/0", 1.0),
    ("/facing/ahead", 0.3),
    ("/facing/across", 0.3),
    ("/facing/travel", 1.0),
    ("/trunk/chest_give", 0.4),
    ("/trunk/pelvis_give", 0.4),
    ("/trunk/chest", 0.25),
    ("/trunk/pelvis", 0.25),
    ("/trunk/neck_share", 0.1),
    ("/trunk/taut", 0.02),
    ("/trunk/elbow_pull", 0.3),
    ("/elbow/by_hand", 1.0),
    ("/elbow/b", 0.4),
];
const LEG_SPREADS: &[(&str, f64)] = &[
    ("/build/thigh_share", 0.01),
    ("/build/ankle_m", 0.005),
    ("/gait/stance_m", 0.01),
    ("/gait/soft_knee", 0.03),
    ("/gait/behind_m", 0.04),
    ("/gait/under_head", 0.2),
    ("/gait/arm_swing", 0.15),
    ("/gait/slack_m/0", 0.04),
    ("/gait/slack_m/1", 0.15),
    ("/gait/turn/2", 2.0),
    ("/gait/turn", 6.0),
    ("/gait/in_turn", 0.3),
    ("/gait/lift_m/1", 0.03),
    ("/gait/lead_s", 0.06),
    ("/gait/step_s", 0.08),
    ("/gait/knees_out", 0.06),
];
/// The cost of a metre's error at the shoulders, elbows, wrists and hips.
const JOINT_COSTS: [f64; 4] = [100.0, 120.0, 60.0, 80.0];
/// The cost of moving one number by its spread.
const PRIOR_COST: f64 = 0.05;
/// The cost of a squared radian of lean when standing at ease.
const STANDING_COST: f64 = 30.0;
/// Errors below this count as squares, and above it as distances.
const SOFT_M: f64 = 0.015;
const ITERATIONS: usize = 4;

struct Parameter {
    path: String,
    start: f64,
    spread: f64,
}

fn parameters(value: &Value, path: String, spreads: &[(&str, f64)], found: &mut Vec<Parameter>) {
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(key, item)| parameters(item, format!("{path}/{key}"), spreads, found))
        }
        Value::Array(list) => {
            (0..).zip(list).for_each(|(at, item)| parameters(item, format!("{path}/{at}"), spreads, found))
        }
        _ => {
            if let Some(&(_, spread)) = spreads.iter().find(|(prefix, _)| path.starts_with(prefix)) {
                found.push(Parameter { path, start: value.as_f64().unwrap_or_default(), spread });
            }
        }
    }
}

/// A model, with some of its numbers as variables that count spreads from their starts.
struct Space {
    model: Value,
    parameters: Vec<Parameter>,
}

impl Space {
    fn new(model: &Value, spreads: &[(&str, f64)]) -> Space {
        let mut found = Vec::new();
        parameters(model, String::new(), spreads, &mut found);
        Space { model: model.clone(), parameters: found }
    }

    fn model(&self, point: &[f64]) -> Value {
        let mut model = self.model.clone();
        for (parameter, spreads) in self.parameters.iter().zip(point) {
            if let Some(number) = model.pointer_mut(&parameter.path) {
                *number = (((parameter.start + spreads * parameter.spread) * 1e5).round() / 1e5).into();
            }
        }
        model
    }
}

/// Every error as a vector, with its cost. Each capture counts once, however long it is.
fn errors(model: &Value, captures: &[Capture]) -> (Vec<[f32; 3]>, Vec<f64>) {
    let (solver, mut errors, mut costs) = (Solver::new(model), Vec::new(), Vec::new());
    for capture in captures {
        let start = costs.len();
        solver.run(capture, 4, if capture.samples.len() > 1000 { 5 } else { 2 }, |estimate, truth| {
            for joint in (0..12).filter(|joint| joint % 6 < JOINT_COSTS.len()) {
                errors.push((estimate[joint] - truth[joint]).to_array());
                costs.push(JOINT_COSTS[joint % 6]);
            }
        });
        let share = JOINT_COSTS.len() as f64 / ((costs.len() - start) * captures.len()) as f64;
        costs[start..].iter_mut().for_each(|cost| *cost *= share);
    }
    let [pelvis, chest] = solver.standing_lean_rad();
    errors.push([pelvis * 0.1, chest * 0.1, 0.0]);
    costs.push(2.0 * SOFT_M * 100.0 * STANDING_COST);
    (errors, costs)
}

fn soft_length(error: &[f32; 3]) -> f64 {
    (error.iter().map(|&part| f64::from(part * part)).sum::<f64>() + SOFT_M * SOFT_M).sqrt()
}

/// Solves `matrix * x = vector` for a symmetric positive definite matrix.
fn solve(mut matrix: Vec<Vec<f64>>, mut vector: Vec<f64>) -> Vec<f64> {
    for pivot in 0..vector.len() {
        let (pivot_row, pivot_value) = (matrix[pivot].clone(), vector[pivot]);
        for row in (0..vector.len()).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            matrix[row].iter_mut().zip(&pivot_row).for_each(|(entry, above)| *entry -= factor * above);
            vector[row] -= factor * pivot_value;
        }
    }
    (0..vector.len()).map(|row| vector[row] / matrix[row][row]).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let lanes: glam::Vec4 = a.iter().zip(b).map(|(&a, &b)| glam::Vec4::from(a) * glam::Vec4::from(b)).sum();
    f64::from(lanes.element_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>())
}

/// Minimises the mean distances by iteratively reweighted least squares.
pub fn upper_body(start: &Value, captures: &[Capture]) -> Value {
    const NUDGE: f64 = 0.05;
    let space = Space::new(start, UPPER_BODY_SPREADS);
    let cost = |point: &[f64]| {
        let (errors, costs) = errors(&space.model(point), captures);
        let data: f64 = errors.iter().zip(costs).map(|(error, cost)| cost * soft_length(error)).sum();
        data + PRIOR_COST * point.iter().map(|x| x * x).sum::<f64>()
    };
    let mut point = vec![0.0; space.parameters.len()];
    for _ in 0..ITERATIONS {
        let (base, costs) = errors(&space.model(&point), captures);
        let weights =
            base.iter().zip(&costs).flat_map(|(error, cost)| [(0.5 * cost / soft_length(error)).sqrt() as f32; 3]);
        let weights: Vec<f32> = weights.collect();
        let weighted = |errors: &[[f32; 3]]| -> Vec<f32> {
            errors.as_flattened().iter().zip(&weights).map(|(e, w)| e * w).collect()
        };
        let residuals = weighted(&base);
        let slope = |index: usize| -> Vec<f32> {
            let mut nudged = point.clone();
            nudged[index] += NUDGE;
            let moved = weighted(&errors(&space.model(&nudged), captures).0);
            moved.iter().zip(&residuals).map(|(moved, base)| (moved - base) / NUDGE as f32).collect()
        };
        let slopes: Vec<_> = (0..point.len()).map(slope).collect();
        let mut normal: Vec<Vec<f64>> = slopes.iter().map(|a| slopes.iter().map(|b| dot(a, b)).collect()).collect();
        (0..point.len()).for_each(|index| normal[index][index] += PRIOR_COST);
        let downhill = slopes.iter().zip(&point).map(|(slope, x)| -dot(slope, &residuals) - PRIOR_COST * x).collect();
        let step = solve(normal, downhill);
        let tries = [0.0, 0.25, 0.5, 1.0, 1.5, 2.0].map(|length| {
            let point: Vec<f64> = point.iter().zip(&step).map(|(x, step)| x + length * step).collect();
            (cost(&point), point)
        });
        point = tries.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point).unwrap_or(point);
    }
    space.model(&point)
}

/// Minimises the error at the knees and ankles, without more acceleration than real limbs have.
pub fn legs(start: &Value, captures: &[Capture]) -> Value {
    let space = Space::new(start, LEG_SPREADS);
    let cost = |point: &[f64]| {
        let solver = Solver::new(&space.model(point));
        let scores = captures.iter().map(|capture| solver.score(capture, 3));
        // Logarithms stop a clip whose legs cannot be guessed, such as a climb, from outweighing those that can.
        let cost =
            |[.., knees, ankles, jitter]: [f32; 7]| 14.0 * knees.ln() + 5.0 * ankles.ln() + 3.0 * jitter.max(1.1);
        let data: f32 = scores.map(cost).sum();
        f64::from(data) / captures.len() as f64 + 2.0 * PRIOR_COST * point.iter().map(|x| x * x).sum::<f64>()
    };
    let mut point = vec![0.0; space.parameters.len()];
    let mut best = cost(&point);
    for step in [1.0, 1.0, 0.5] {
        for (index, direction) in (0..point.len()).flat_map(|index| [(index, 1.0), (index, -1.0)]) {
            let mut tried = point.clone();
            tried[index] += direction * step;
            let tried_cost = cost(&tried);
            if tried_cost < best {
                (best, point) = (tried_cost, tried);
            }
        }
    }
    space.model(&point)
}
