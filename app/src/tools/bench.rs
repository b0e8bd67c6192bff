//! `echoform bench`: measures frames of the fixed scene with no display.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use echoform_assets::write_atomically;
use echoform_render::{DrawList, Fov, Gpu, GpuOptions, OffscreenTarget, Preset, Renderer};

use crate::files::outputs::spare_inputs;
use crate::fronts::benchmark::{Report, Workload};
use crate::fronts::screenshot::save_png;

/// A Quest's eye is about this wide and high.
const FOV_RAD: f32 = 1.7;

#[derive(Debug, Args)]
pub(crate) struct BenchArgs {
    /// quest2, quest3 or pc [default: whichever suits the GPU]
    #[arg(long, value_parser = preset)]
    preset: Option<Preset>,
    /// The size of each eye, in pixels [default: 1440x1584, or 240x264 on a software driver]
    #[arg(long, value_name = "WxH", value_parser = crate::options::size)]
    size: Option<[u32; 2]>,
    /// How many frames to measure [default: 900, or 20 on a software driver]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Write the report here too
    #[arg(long, value_name = "FILE.txt")]
    report: Option<PathBuf>,
    /// Write a picture of the scene
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
}

fn preset(name: &str) -> Result<Preset, String> {
    serde_json::from_value(name.to_lowercase().into()).map_err(|_| "it must be quest2, quest3 or pc".into())
}

pub(crate) fn run(args: &BenchArgs) -> anyhow::Result<()> {
    if let Some((report, screenshot)) = args.report.as_ref().zip(args.screenshot.as_ref()) {
        spare_inputs(&[("--report", report), ("--screenshot", screenshot)], &[])?;
    }
    let gpu = Gpu::new(&GpuOptions::default())?;
    let preset = args.preset.unwrap_or_else(|| Preset::for_gpu(&gpu));
    let (size, frames) = if gpu.is_software() { ([240, 264], 20) } else { ([1440, 1584], 900) };
    let (size, frames) = (args.size.unwrap_or(size), args.frames.unwrap_or(frames));
    let mut renderer = Renderer::new(&gpu, preset)?;
    let mut target = OffscreenTarget::stereo(&renderer, size)?;
    if !gpu.is_software() {
        renderer.pipelines().build()?;
    }
    let mut workload = Workload::new(renderer.uploader())?;
    let shot = workload.shot(Fov::symmetric(FOV_RAD, size[0] as f32 / size[1] as f32));

    let mut report =
        Report::new(&gpu, preset, format!("{}x{} for each of two eyes, off screen", size[0], size[1]), frames);
    let mut list = DrawList::default();
    while !report.is_full() {
        let game_ms = workload.frame(&shot, &mut renderer, &mut list);
        report.add(game_ms, &renderer.draw_offscreen(&mut target, &list)?);
    }
    let text = report.to_string();
    std::io::stdout().write_all(text.as_bytes())?;
    if let Some(path) = &args.report {
        write_atomically(path, text.as_bytes())?;
    }
    if let Some(path) = &args.screenshot {
        save_png(path, &renderer.capture(&mut target, &list)?.0, false)?;
    }
    Ok(())
}
