//! Standing, jumping, fighting and looking about.

use std::f32::consts::TAU;

use echoform_assets::{BodyPose, Proportions, Side};

use super::bake;
use super::figure::{Arm, Figure, RELAXED, STANDING, arm, leg};
use super::keys::between;
use super::legs::{Foot, plant};
use crate::Clip;

pub fn clips() -> Vec<(String, Clip)> {
    let proportions = &Proportions::default();
    let standing = |figure: &Figure| {
        let mut body = figure.body(proportions);
        Side::BOTH.into_iter().for_each(|side| plant(&mut body, side, &Foot::at_ease(side), proportions));
        body
    };
    let grounded = |keys: &[(f32, Figure)]| keyed(keys, standing);
    let look = |chest, head| bake(0.0, |_| Figure { chest, head, ..STANDING }.body(proportions));
    let clips = [
        ("idle", bake(IDLE_S, |time_s| standing(&idle(time_s))).looped()),
        ("jump", keyed(&jump(), |figure| figure.body(proportions))),
        ("fall", bake(FALL_S, |time_s| fall(time_s).body(proportions)).looped()),
        ("land", grounded(&land())),
        ("punch", grounded(&punch())),
        ("throw", grounded(&throw())),
        ("hit", grounded(&hit())),
        ("look_ahead", look(STANDING.chest, STANDING.head)),
        ("look_left", look([1.0, -22.0, 0.0], [0.0, -90.0, 0.0])),
        ("look_right", look([1.0, 22.0, 0.0], [0.0, 90.0, 0.0])),
        ("look_up", look([-9.0, 0.0, 0.0], [-60.0, 0.0, 0.0])),
        ("look_down", look([11.0, 0.0, 0.0], [60.0, 0.0, 0.0])),
    ];
    clips.map(|(name, clip)| (name.to_owned(), clip)).into()
}

/// A clip that ends at its last key.
pub fn keyed(keys: &[(f32, Figure)], body: impl Fn(&Figure) -> BodyPose) -> Clip {
    bake(keys[keys.len() - 1].0, |time_s| body(&between(keys, time_s)))
}

const IDLE_S: f32 = 7.0;

/// Two breaths, while the weight drifts from one foot to the other and the head wanders.
fn idle(time_s: f32) -> Figure {
    let wave = |count: f32, lag_s: f32| (TAU * count * (time_s - lag_s) / IDLE_S).sin();
    let breath = |lag_s| wave(2.0, lag_s);
    // The third harmonic makes the weight dwell on each foot.
    let on_right = |lag_s| wave(1.0, lag_s) + 0.14 * wave(3.0, lag_s);
    let arm = |side: Side| Arm {
        swing: 1.0 + 1.2 * breath(0.35) + 1.5 * side.sign() * on_right(0.7),
        spread: 8.5 + 0.8 * breath(0.2) + 1.4 * side.sign() * on_right(0.4),
        elbow: 17.0 + 2.0 * side.sign() + 2.0 * breath(0.55),
        grip: 0.29 + 0.035 * wave(1.0, 1.5 + side.sign()),
        ..RELAXED
    };
    Figure {
        hips_m: [0.024 * on_right(0.0), -0.016 + 0.0015 * breath(0.0), 0.005 * wave(2.0, 0.9)],
        pelvis: [2.0, 2.0 * on_right(0.3), -2.4 * on_right(0.0)],
        chest: [0.5 - 1.5 * breath(0.0), -1.2 * on_right(0.6), 1.3 * on_right(0.25)],
        head: [1.0 - 0.9 * breath(0.3), 2.5 * wave(1.0, 2.0) + wave(3.0, 0.4), -0.8 * on_right(0.7)],
        arms: Side::BOTH.map(arm),
        ..STANDING
    }
}

/// It starts in the push, since a game leaves the ground at once: legs drive, arms fling up, then one knee follows.
fn jump() -> [(f32, Figure); 5] {
    let push = Figure {
        hips_m: [0.0, -0.12, 0.0],
        pelvis: [16.0, 0.0, 0.0],
        chest: [22.0, 0.0, 0.0],
        arms: [arm(-35.0, 14.0, 30.0, 0.5); 2],
        legs: [leg(48.0, 3.0, 62.0, -18.0); 2],
        ..STANDING
    };
    let stretch = Figure {
        hips_m: [0.0; 3],
        pelvis: [4.0, 4.0, 0.0],
        chest: [-3.0, -5.0, 0.0],
        head: [-8.0, 0.0, 0.0],
        arms: [arm(15.0, 25.0, 50.0, 0.5), arm(65.0, 16.0, 65.0, 0.6)],
        legs: [leg(18.0, 3.0, 24.0, 38.0), leg(-6.0, 2.0, 5.0, 45.0)],
    };
    let tuck = Figure {
        hips_m: [0.0; 3],
        pelvis: [2.0, 7.0, 0.0],
        chest: [12.0, -7.0, 0.0],
        head: [4.0, 0.0, 0.0],
        arms: [arm(-22.0, 42.0, 55.0, 0.4), arm(48.0, 34.0, 78.0, 0.5)],
        legs: [leg(72.0, 6.0, 102.0, 22.0), leg(12.0, 4.0, 74.0, 36.0)],
    };
    [(0.0, push), (0.11, stretch), (0.34, tuck), (0.62, fall(0.0)), (0.7, fall(0.0))]
}

const FALL_S: f32 = 1.2;

/// Arms out and circling for balance, legs treading and reaching for the ground.
fn fall(time_s: f32) -> Figure {
    let wave = |lag: f32| (TAU * (time_s / FALL_S - lag)).sin();
    let arm = |lag: f32| Arm {
        twist: 15.0 + 10.0 * wave(lag + 0.1),
        across: 14.0 + 13.0 * wave(lag + 0.25),
        wrist: 4.0 + 12.0 * wave(lag + 0.2),
        ..arm(0.0, 64.0 + 11.0 * wave(lag), 38.0 + 9.0 * wave(lag + 0.12), 0.14)
    };
    let leg =
        |lag: f32| leg(24.0 + 14.0 * wave(lag), 6.0, 42.0 + 16.0 * wave(lag - 0.15), 20.0 + 7.0 * wave(lag + 0.1));
    Figure {
        hips_m: [0.0; 3],
        pelvis: [4.0, 3.0 * wave(-0.25), 2.0 * wave(0.0)],
        chest: [8.0, -3.0 * wave(-0.2), -2.0 * wave(0.1)],
        head: [14.0, 0.0, 0.0],
        arms: [arm(0.0), arm(0.45)],
        legs: [leg(-0.25), leg(0.25)],
    }
}

/// The knees take the weight, the chest and arms carry on down, and the body springs a little past upright.
fn land() -> [(f32, Figure); 5] {
    let squash = Figure {
        hips_m: [0.0, -0.17, 0.05],
        pelvis: [17.0, 0.0, 0.0],
        chest: [22.0, 0.0, 0.0],
        head: [12.0, 0.0, 0.0],
        arms: [arm(24.0, 20.0, 36.0, RELAXED.grip); 2],
        ..STANDING
    };
    let rising = Figure { hips_m: [0.0, -0.11, 0.04], pelvis: [14.0, 0.0, 0.0], chest: [24.0, 0.0, 0.0], ..squash };
    let over = Figure {
        chest: [-1.5, 0.0, 0.0],
        head: [-2.0, 0.0, 0.0],
        arms: [arm(-4.0, 8.0, 14.0, RELAXED.grip); 2],
        ..STANDING
    };
    [(0.0, STANDING), (0.1, squash), (0.19, rising), (0.42, over), (0.6, STANDING)]
}

/// A right cross: coil back, drive from the hips, snap straight at 0.36 s, recoil to a guard.
fn punch() -> [(f32, Figure); 7] {
    let guard = Arm { twist: -22.0, wrist: 0.0, ..arm(32.0, 14.0, 122.0, 1.0) };
    let coiled = Figure {
        hips_m: [0.025, -0.05, 0.035],
        pelvis: [3.0, 14.0, 0.0],
        chest: [2.0, 42.0, 4.0],
        head: [5.0, 5.0, 0.0],
        arms: [
            Arm { across: -14.0, elbow: 78.0, swing: 52.0, ..guard },
            Arm { twist: 0.0, roll: 15.0, ..arm(-38.0, 30.0, 122.0, 1.0) },
        ],
        ..STANDING
    };
    let straight = Arm { swing: 0.0, spread: 97.0, across: 54.0, twist: 15.0, elbow: 6.0, roll: -15.0, ..guard };
    let struck = Figure {
        hips_m: [-0.02, -0.06, -0.06],
        pelvis: [7.0, -16.0, 0.0],
        chest: [13.0, -36.0, -4.0],
        head: [7.0, -4.0, -3.0],
        arms: [Arm { swing: 4.0, elbow: 130.0, ..guard }, straight],
        ..STANDING
    };
    let through =
        Figure { chest: [15.0, -41.0, -5.0], arms: [struck.arms[0], Arm { elbow: 10.0, ..straight }], ..struck };
    let guarded = Figure { hips_m: [0.0, -0.04, 0.0], chest: [6.0, 4.0, 0.0], arms: [guard; 2], ..STANDING };
    let ready = Figure { chest: [3.0, 36.0, 3.0], ..coiled };
    [(0.0, STANDING), (0.16, ready), (0.23, coiled), (0.33, struck), (0.43, through), (0.64, guarded), (0.9, STANDING)]
}

/// An overarm throw: the free hand points the way, the chest opens, the elbow leads and the forearm whips through
/// the release at 0.36 s, and the arm follows through across the body.
fn throw() -> [(f32, Figure); 7] {
    let cocked =
        Arm { swing: 0.0, spread: 98.0, across: -12.0, twist: 98.0, elbow: 96.0, roll: 90.0, wrist: -8.0, grip: 0.85 };
    let wound = Figure {
        hips_m: [0.025, -0.035, 0.05],
        pelvis: [-2.0, 18.0, 0.0],
        chest: [-10.0, 50.0, 7.0],
        head: [-2.0, 6.0, 0.0],
        arms: [Arm { across: 38.0, twist: 0.0, ..arm(0.0, 80.0, 22.0, 0.15) }, cocked],
        ..STANDING
    };
    let leading = Figure {
        hips_m: [0.0, -0.05, -0.01],
        pelvis: [2.0, -6.0, 0.0],
        chest: [-3.0, 8.0, -5.0],
        head: [0.0, 0.0, -2.0],
        arms: [
            Arm { across: 25.0, ..arm(0.0, 52.0, 72.0, 0.5) },
            Arm { spread: 118.0, across: 28.0, twist: 108.0, elbow: 104.0, roll: 70.0, ..cocked },
        ],
        ..STANDING
    };
    let loosed =
        Arm { spread: 128.0, across: 60.0, twist: 82.0, elbow: 16.0, roll: 15.0, wrist: 10.0, grip: 0.1, ..cocked };
    let released = Figure {
        hips_m: [-0.015, -0.055, -0.05],
        pelvis: [7.0, -15.0, 0.0],
        chest: [15.0, -24.0, -9.0],
        head: [3.0, -2.0, -3.0],
        arms: [arm(-10.0, 24.0, 92.0, 0.6), loosed],
        ..STANDING
    };
    let through = Figure {
        hips_m: [-0.025, -0.07, -0.05],
        pelvis: [12.0, -19.0, 0.0],
        chest: [28.0, -40.0, -4.0],
        head: [9.0, -5.0, 0.0],
        arms: [
            arm(-36.0, 22.0, 70.0, 0.5),
            Arm { spread: 52.0, across: 84.0, twist: 10.0, elbow: 24.0, roll: -20.0, wrist: 28.0, ..loosed },
        ],
        ..STANDING
    };
    let settling = Figure {
        chest: [7.0, -9.0, 0.0],
        arms: [arm(-6.0, 11.0, 32.0, 0.35), Arm { across: 24.0, ..arm(0.0, 16.0, 34.0, 0.3) }],
        ..STANDING
    };
    [
        (0.0, STANDING),
        (0.2, wound),
        (0.28, leading),
        (0.345, released),
        (0.49, through),
        (0.73, settling),
        (0.92, STANDING),
    ]
}

/// The chest is knocked back and the head whips after it; then the body folds forward and recovers.
fn hit() -> [(f32, Figure); 5] {
    let struck = Figure {
        chest: [-21.0, 13.0, 5.0],
        head: [-27.0, 16.0, 8.0],
        arms: [arm(26.0, 26.0, 52.0, RELAXED.grip), arm(16.0, 32.0, 60.0, RELAXED.grip)],
        ..STANDING
    };
    let folded = Figure {
        chest: [11.0, -4.0, -2.0],
        head: [16.0, -5.0, -3.0],
        arms: [arm(14.0, 12.0, 50.0, RELAXED.grip), arm(8.0, 13.0, 44.0, RELAXED.grip)],
        ..STANDING
    };
    [(0.0, STANDING), (0.07, struck), (0.27, folded), (0.53, STANDING), (0.6, STANDING)]
}
