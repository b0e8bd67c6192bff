//! The governor against a simulated GPU, whose times are noisy and arrive two frames late.

use super::*;

const HZ: f32 = 72.0;

struct Gpu {
    governor: Governor,
    /// What the whole picture costs without the mirror, in refresh periods.
    slowness: f32,
    /// How much more the mirror makes it.
    mirror_cost: f32,
    in_flight: [f32; 2],
    seed: u32,
}

/// What a stretch of play was like.
#[derive(Default)]
struct Stretch {
    late_frames: usize,
    steps: usize,
    largest_particle_rise: f32,
}

impl Gpu {
    fn new(slowness: f32) -> Gpu {
        Gpu { governor: Governor::default(), slowness, mirror_cost: 1.2, in_flight: [0.5; 2], seed: 1 }
    }

    /// Within 4% either way, and one frame in fifty takes three times as long.
    fn noise(&mut self) -> (f32, bool) {
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (0.96 + 0.08 * (self.seed >> 16) as f32 / 65_536.0, (self.seed >> 8).is_multiple_of(50))
    }

    fn play(&mut self, seconds: f32) -> Stretch {
        let mut stretch = Stretch::default();
        for _ in 0..(seconds * HZ) as usize {
            let (level, drawn) = (self.governor.level(), self.governor.allowance());
            let pixels = 0.6 * drawn.area * drawn.area * 0.92_f32.powi(drawn.more_foveation.into());
            let picture = 0.1 + pixels + 0.2 * drawn.particles + 0.1 * f32::from(drawn.shadows);
            let (noise, spike) = self.noise();
            let load = self.slowness * picture * if drawn.mirror { self.mirror_cost } else { 1.0 } * noise;
            stretch.late_frames += usize::from(load > 1.0);
            self.governor.update(self.in_flight[0], 1.0 / HZ);
            self.in_flight = [self.in_flight[1], if spike { 3.0 * load } else { load }];
            stretch.steps += usize::from(self.governor.level() != level);
            let rise = self.governor.allowance().particles - drawn.particles;
            stretch.largest_particle_rise = stretch.largest_particle_rise.max(rise);
        }
        stretch
    }
}

#[test]
fn a_gpu_that_keeps_up_loses_nothing_to_its_slow_frames() {
    assert_eq!(Gpu::new(0.7).play(600.0).steps, 0);
}

#[test]
fn a_gpu_up_to_three_times_too_slow_is_on_time_within_two_seconds_and_then_left_alone() {
    for percent in (80..=245).step_by(5) {
        let mut gpu = Gpu::new(percent as f32 / 100.0);
        gpu.play(2.0);
        assert_eq!(gpu.play(18.0).late_frames, 0, "at {percent}%");
        // A load at the very edge may take one more step down, or try a step up as the doubts come round.
        let later = gpu.play(120.0);
        assert!(later.steps <= 4, "{} steps at {percent}%", later.steps);
        assert_eq!(later.late_frames, 0, "at {percent}%");
    }
}

#[test]
fn it_gives_up_no_more_than_it_has_to() {
    let mut gpu = Gpu::new(0.85);
    gpu.play(60.0);
    assert_eq!(gpu.governor.allowance(), rung(1, 0.5, 1.0, true, true));
}

#[test]
fn everything_comes_back_one_step_at_a_time_and_particles_gradually() {
    let mut gpu = Gpu::new(5.0);
    gpu.play(5.0);
    assert_eq!(gpu.governor.level(), LADDER.len() - 1);
    gpu.slowness = 0.5;
    let recovery = gpu.play(25.0);
    assert_eq!(gpu.governor.allowance(), LADDER[0]);
    assert_eq!(recovery.steps, LADDER.len() - 1);
    assert!(recovery.largest_particle_rise < 0.01);
}

#[test]
fn a_mirror_that_doubles_the_cost_is_tried_ever_more_rarely_and_returns_once_it_is_cheap() {
    let mut gpu = Gpu { mirror_cost: 2.0, ..Gpu::new(1.7) };
    gpu.play(5.0);
    assert!(!gpu.governor.allowance().mirror);
    // At 30, 90, 210 and 450 seconds.
    assert_eq!(gpu.play(600.0).steps, 2 * 4);
    gpu.mirror_cost = 1.0;
    gpu.play(400.0);
    assert!(gpu.governor.allowance().mirror);
}

#[test]
fn times_that_are_no_numbers_change_nothing() {
    let mut governor = Governor::default();
    [f32::NAN, f32::INFINITY, 0.0, -1.0].repeat(100).into_iter().for_each(|load| governor.update(load, 0.01));
    assert_eq!(governor.level(), 0);
}
