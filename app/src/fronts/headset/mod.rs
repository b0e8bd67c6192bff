//! Playing in a headset, on a PC or on a Quest.

mod controls;
mod face;
mod governor;
mod haptics;
mod link;
mod loading;
#[cfg(not(target_os = "android"))]
mod mirror;
mod panel;
#[cfg(not(target_os = "android"))]
mod pc;
mod placement;
mod raw;
mod recent;
mod run;
#[cfg(not(target_os = "android"))]
mod watchdog;
mod wearer;

use std::path::PathBuf;

use anyhow::Result;
use echoform_render::{GpuOptions, Renderer, WindowTarget};
use echoform_sim::Recording;
use echoform_xr::{FaceSensors, Host, Runtime};
#[cfg(not(target_os = "android"))]
pub(crate) use link::open_gpu;
#[cfg(not(target_os = "android"))]
pub(crate) use pc::{connect, play};

use crate::builder::Builder;
use crate::options::Options;

/// The name that a runtime shows.
const APPLICATION: &str = "Echoform";

/// The platform's own event loop, which the headset's frame loop keeps turning.
pub trait Shell {
    /// Handles the platform's events, and returns whether to go on. While `idle`, no frames are being paced by the
    /// runtime, and this should wait some tens of milliseconds.
    fn pump(&mut self, idle: bool) -> bool;

    /// Asks the player for whichever permissions these sensors need and lack, without waiting for the answer. It is
    /// called when one of them is turned on.
    fn ask_for(&mut self, _sensors: FaceSensors) {}
}

/// A window that shows the headset's view.
trait Window {
    fn gpu_options(&self) -> GpuOptions;
    fn size(&self) -> [u32; 2];
    fn target(&self, renderer: &Renderer) -> echoform_render::Result<WindowTarget>;
    fn next_happening(&self) -> Option<Happening>;
    fn show_recording(&self, recording: Recording);
}

/// What someone at the desk did to the window.
#[cfg_attr(target_os = "android", allow(dead_code, reason = "a Quest has no window"))]
enum Happening {
    Resized([u32; 2]),
    Dropped(PathBuf),
}

/// Plays on a headset that is its own computer, until the player quits or `shell` says to stop.
pub(crate) fn play_standalone(host: Host, options: &Options, builder: &Builder, shell: &mut dyn Shell) -> Result<()> {
    let runtime = Runtime::connect(&host, APPLICATION)?;
    let run = run::Run { host, options, builder, window: None, shared: &Default::default() };
    run.play(runtime, shell);
    run.finish()
}
