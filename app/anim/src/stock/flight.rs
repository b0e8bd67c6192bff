//! Thrust flight. The game turns the body toward its aim, so these hold only the attitude: a wind-up for each kind of
//! turn, two burns and level flight. The last three lie head first along -Z.

use std::f32::consts::TAU;

use echoform_assets::Proportions;

use super::actions::keyed;
use super::bake;
use super::figure::{Arm, Figure, STANDING, arm, leg};
use crate::Clip;

/// How long a wind-up takes, and a burn.
const STAGE_S: f32 = 0.6;
const FLY_S: f32 = 2.4;

/// Open and loose: the breath before a wind-up.
const OPEN: Figure = Figure {
    hips_m: [0.0, 0.02, 0.0],
    pelvis: [6.0, 0.0, 0.0],
    chest: [-5.0, 0.0, 0.0],
    head: [-4.0, 0.0, 0.0],
    arms: [arm(12.0, 38.0, 40.0, 0.2); 2],
    legs: [leg(14.0, 5.0, 26.0, 20.0), leg(8.0, 5.0, 20.0, 20.0)],
};

/// Wound tight, with the fists drawn back, ready to spring.
const COILED: Figure = Figure {
    hips_m: [0.0, -0.12, 0.08],
    pelvis: [36.0, 0.0, 0.0],
    chest: [56.0, 0.0, 0.0],
    head: [10.0, 0.0, 0.0],
    arms: [arm(-38.0, 20.0, 108.0, 1.0); 2],
    legs: [leg(98.0, 8.0, 122.0, 22.0), leg(84.0, 8.0, 118.0, 28.0)],
};

/// Stretched out behind the right fist.
const DART: Figure = Figure {
    hips_m: [0.0, 0.0, -0.04],
    pelvis: [90.0, 0.0, 0.0],
    chest: [77.0, 0.0, -5.0],
    head: [24.0, 0.0, 0.0],
    arms: [arm(-16.0, 12.0, 14.0, 1.0), Arm { roll: -65.0, wrist: 0.0, twist: 0.0, ..arm(166.0, 9.0, 5.0, 1.0) }],
    legs: [leg(10.0, 1.0, 34.0, 48.0), leg(-3.0, 0.0, 3.0, 55.0)],
};

pub fn clips() -> Vec<(String, Clip)> {
    let proportions = &Proportions::default();
    let mut clips = Vec::new();
    let mut add =
        |name: &str, keys: &[(f32, Figure)]| clips.push((name.to_owned(), keyed(keys, |at| at.body(proportions))));
    for (size, amount) in [("small", 0.5), ("large", 1.0)] {
        let right = wind_up(&veer(amount));
        add(&format!("turn_{size}_right"), &right);
        add(&format!("turn_{size}_left"), &right.each_ref().map(|(time_s, figure)| (*time_s, figure.mirrored())));
        add(&format!("turn_{size}_up"), &wind_up(&arch(amount)));
        add(&format!("turn_{size}_down"), &wind_up(&pike(amount)));
    }
    add("turn_back", &somersault());
    add("burn", &burn());
    add("burn_roll", &burn_roll());
    clips.push(("fly".to_owned(), bake(FLY_S, |time_s| fly(time_s).body(proportions)).looped()));
    clips
}

/// Opens, throws itself into `turn`, then coils, a little too far.
fn wind_up(turn: &Figure) -> [(f32, Figure); 5] {
    let tightest = Figure { chest: [62.0, -0.15 * turn.chest[1], -0.2 * turn.chest[2]], ..COILED };
    [(0.0, STANDING), (0.09, OPEN), (0.27, *turn), (0.5, tightest), (STAGE_S, COILED)]
}

/// To the right: the head leads, the inner arm reaches back, the outer wraps round and the legs swing wide.
fn veer(amount: f32) -> Figure {
    Figure {
        hips_m: [-0.05 * amount, -0.04, 0.03],
        pelvis: [16.0, -8.0 * amount, 22.0 * amount],
        chest: [20.0, 36.0 * amount, 34.0 * amount],
        head: [2.0, 58.0 * amount, 14.0 * amount],
        arms: [
            Arm { across: 80.0 * amount, ..arm(0.0, 55.0 + 40.0 * amount, 75.0, 0.7) },
            Arm { across: -25.0 * amount, ..arm(0.0, 50.0 + 30.0 * amount, 22.0, 0.1) },
        ],
        legs: [leg(22.0, 6.0 + 16.0 * amount, 34.0, 36.0), leg(50.0 + 25.0 * amount, 4.0, 100.0, 30.0)],
    }
}

/// Upward: the chest lifts, the arms sweep overhead and the heels trail.
fn arch(amount: f32) -> Figure {
    Figure {
        hips_m: [0.0, 0.03, -0.08 * amount],
        pelvis: [-6.0 * amount, 0.0, 0.0],
        chest: [-34.0 * amount, 0.0, 0.0],
        head: [-58.0 * amount, 0.0, 0.0],
        arms: [Arm { twist: 25.0, ..arm(55.0 + 85.0 * amount, 36.0, 34.0, 0.1) }; 2],
        legs: [leg(30.0, 5.0, 84.0, 38.0), leg(-20.0 * amount, 5.0, 50.0, 44.0)],
    }
}

/// Downward: the head drops, the body folds over straight legs and the arms fly up behind.
fn pike(amount: f32) -> Figure {
    Figure {
        hips_m: [0.0, 0.02, 0.1 * amount],
        pelvis: [14.0 + 26.0 * amount, 0.0, 0.0],
        chest: [26.0 + 50.0 * amount, 0.0, 0.0],
        head: [24.0 + 56.0 * amount, 0.0, 0.0],
        arms: [arm(-25.0 - 32.0 * amount, 36.0, 16.0, 0.1); 2],
        legs: [leg(36.0 + 44.0 * amount, 3.0, 28.0, 42.0), leg(30.0 + 42.0 * amount, 3.0, 20.0, 44.0)],
    }
}

/// Reaches up, snaps into a ball with the hands on the shins, and starts to open.
fn somersault() -> [(f32, Figure); 5] {
    let ball = Figure {
        hips_m: [0.0, -0.05, 0.12],
        pelvis: [4.0, 0.0, 0.0],
        chest: [54.0, 0.0, 0.0],
        head: [72.0, 0.0, 0.0],
        arms: [Arm { twist: -40.0, ..arm(58.0, 20.0, 62.0, 0.65) }; 2],
        legs: [leg(118.0, 7.0, 138.0, 42.0); 2],
    };
    let held = Figure { head: [52.0, 0.0, 0.0], pelvis: [10.0, 0.0, 0.0], ..ball };
    [(0.0, STANDING), (0.12, arch(0.8)), (0.29, ball), (0.44, held), (STAGE_S, COILED)]
}

/// Springs out past straight, and settles.
fn burn() -> [(f32, Figure); 4] {
    let sprung = Figure {
        hips_m: [0.0, 0.0, -0.12],
        pelvis: [95.0, 0.0, 0.0],
        chest: [72.0, 0.0, -7.0],
        legs: [leg(-7.0, 2.0, 6.0, 58.0); 2],
        ..DART
    };
    [(0.0, COILED), (0.13, sprung), (0.34, DART), (STAGE_S, Figure { chest: [75.0, 0.0, -3.0], ..DART })]
}

/// The same spring, as a corkscrew: the shoulders lead the roll, one arm wraps in and the legs scissor.
fn burn_roll() -> [(f32, Figure); 4] {
    let wrapped = Figure {
        chest: [80.0, 14.0, 18.0],
        head: [40.0, 14.0, 20.0],
        arms: [Arm { twist: -65.0, ..arm(28.0, 12.0, 118.0, 1.0) }, DART.arms[1]],
        legs: [leg(12.0, -3.0, 16.0, 56.0), leg(-10.0, -2.0, 8.0, 56.0)],
        ..DART
    };
    let unwound = Figure { arms: [arm(-8.0, 52.0, 20.0, 0.2), DART.arms[1]], head: [24.0, -5.0, -8.0], ..DART };
    [(0.0, COILED), (0.14, wrapped), (0.42, unwound), (STAGE_S, DART)]
}

/// Gliding on swept-back arms, with a slow wave running from the chest to the toes.
fn fly(time_s: f32) -> Figure {
    let wave = |count: f32, lag: f32| (TAU * count * (time_s / FLY_S - lag)).sin();
    let arm = |sign: f32| Arm {
        roll: -45.0,
        wrist: -6.0 + 7.0 * wave(2.0, 0.2),
        ..arm(-16.0 + 4.0 * wave(1.0, 0.15), 36.0 + 5.0 * sign * wave(1.0, 0.35), 15.0 + 4.0 * wave(2.0, 0.1), 0.12)
    };
    let leg = |bend: f32, lag: f32| {
        leg(
            0.2 * bend + 4.0 * wave(2.0, lag),
            3.0,
            bend + 7.0 * wave(2.0, lag - 0.08),
            48.0 + 6.0 * wave(2.0, lag + 0.08),
        )
    };
    Figure {
        hips_m: [0.012 * wave(1.0, 0.3), 0.02 * wave(1.0, 0.0), 0.0],
        pelvis: [82.0 + 2.0 * wave(1.0, 0.2), 0.0, 2.0 * wave(1.0, 0.4)],
        chest: [66.0 + 2.0 * wave(1.0, 0.1), 0.0, -2.0 * wave(1.0, 0.3)],
        head: [16.0, 0.0, 0.0],
        arms: [arm(-1.0), arm(1.0)],
        legs: [leg(34.0, 0.0), leg(12.0, 0.25)],
    }
}
