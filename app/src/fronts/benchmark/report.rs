//! The figures of a run, as text that a user can send in.

use std::fmt;

use echoform_render::{Gpu, Preset, Stats};

/// The first frames upload the models, draw the scenery's shadows and, on some drivers, compile shaders.
const WARM_UP_FRAMES: u32 = 4;

pub(crate) struct Report {
    heading: String,
    wanted: usize,
    skipped: u32,
    /// For each frame, the time for the game and the scene, and the renderer's figures.
    frames: Vec<(f32, Stats)>,
}

impl Report {
    pub fn new(gpu: &Gpu, preset: Preset, picture: String, frames: u32) -> Report {
        let kind = if gpu.is_software() { " (a software driver: its times say nothing of any GPU)" } else { "" };
        let build = if cfg!(debug_assertions) { ", a development build" } else { "" };
        let heading = format!(
            "Echoform {} on {} {}{build}\nGPU        {}{kind}\nPreset     {}\nPicture    {picture}\n",
            env!("CARGO_PKG_VERSION"),
            std::env::consts::OS,
            std::env::consts::ARCH,
            gpu.name(),
            preset.label(),
        );
        Report { heading, wanted: frames as usize, skipped: 0, frames: Vec::with_capacity(frames as usize) }
    }

    pub fn add(&mut self, game_ms: f32, stats: &Stats) {
        if self.skipped < WARM_UP_FRAMES {
            self.skipped += 1;
        } else {
            self.frames.push((game_ms, *stats));
        }
    }

    pub fn is_full(&self) -> bool {
        self.frames.len() >= self.wanted
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        type Figure = fn(f32, &Stats) -> Option<f32>;
        let rows: [(&str, usize, Figure); 7] = [
            ("CPU, ms", 2, |game_ms, stats| Some(game_ms + stats.cpu_ms)),
            ("  game and scene", 2, |game_ms, _| Some(game_ms)),
            ("  cull, record, submit", 2, |_, stats| Some(stats.cpu_ms)),
            ("GPU, ms", 2, |_, stats| stats.gpu_ms),
            ("Draws", 0, |_, stats| Some(stats.draws as f32)),
            ("Triangles", 0, |_, stats| Some(stats.triangles as f32)),
            ("Particles", 0, |_, stats| Some(stats.particles as f32)),
        ];
        writeln!(
            out,
            "{}Scene      four echoes, the mirror and the preset's most particles; {} frames\n",
            self.heading,
            self.frames.len()
        )?;
        writeln!(out, "{:24}{:>10}{:>18}", "", "median", "99th percentile")?;
        for (name, decimals, figure) in rows {
            let mut values: Vec<f32> =
                self.frames.iter().filter_map(|(game_ms, stats)| figure(*game_ms, stats)).collect();
            values.sort_by(f32::total_cmp);
            match percentile(&values, 50).zip(percentile(&values, 99)) {
                Some((median, worst)) => writeln!(out, "{name:24}{median:>10.decimals$}{worst:>18.decimals$}")?,
                None => writeln!(out, "{name:24}not measured by this driver")?,
            }
        }
        Ok(())
    }
}

/// The least of `sorted` that this percentage of it does not exceed.
fn percentile(sorted: &[f32], percent: usize) -> Option<f32> {
    sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let values: Vec<f32> = (1..=200).map(|value| value as f32).collect();
        assert_eq!([percentile(&values, 50), percentile(&values, 99)], [Some(100.0), Some(198.0)]);
        assert_eq!([percentile(&values[..1], 99), percentile(&[], 50)], [Some(1.0), None]);
    }
}
