//! `echoform doctor`: what this machine has for playing, and the fix for whatever it lacks.

use std::fmt::Display;
use std::io::Write;

use echoform_render::{Gpu, GpuOptions};
use echoform_xr::{Capabilities, ErrorKind, Host, Runtime};

use crate::files::home::Home;
use crate::fronts::headset;

#[derive(Default)]
struct Report(String);

impl Report {
    fn line(&mut self, mark: &str, subject: &str, finding: impl Display) {
        self.0 += &format!("{mark:<8} {subject:<14} {finding}\n");
    }

    fn ok(&mut self, subject: &str, finding: impl Display) {
        self.line("ok", subject, finding);
    }

    fn lacks(&mut self, mark: &str, subject: &str, cause: impl Display, fix: Option<&str>) {
        self.line(mark, subject, cause);
        fix.into_iter().for_each(|fix| self.line("", "", format_args!("fix: {fix}")));
    }

    /// An optional feature, by its extension.
    fn feature(&mut self, subject: &str, present: bool, extension: &str, fix: Option<&str>) {
        if present {
            self.ok(subject, extension)
        } else {
            self.lacks("absent", subject, format_args!("no {extension}"), fix)
        }
    }
}

/// Prints the report. A missing headset is a finding, not a failure.
pub(crate) fn run() -> anyhow::Result<()> {
    let (host, mut report) = (&Host::default(), Report::default());
    report.ok("Echoform", format_args!("{} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS));
    report.ok("Data folder", Home::find(None).root().display());
    if let Ok(loader) = Runtime::find_loader(host) {
        let origin = match loader.is_absolute() {
            true if std::env::current_exe().is_ok_and(|program| program == loader) => ", built in",
            true => "",
            false => ", from the system",
        };
        report.ok("OpenXR loader", format_args!("{}{origin}", loader.display()));
    }
    let runtime = headset::connect();
    let gpu = match &runtime {
        Ok(runtime) => {
            let Capabilities { runtime: name, headset, eye_size: [width, height], .. } = runtime.capabilities();
            report.ok("Runtime", name);
            report.ok("Headset", format_args!("{headset}, {width}x{height} an eye"));
            headset::open_gpu(runtime, &GpuOptions::default())
        }
        Err(error) => {
            let subject = match error.kind() {
                ErrorKind::NoLoader => "OpenXR loader",
                ErrorKind::NoHeadset => "Headset",
                _ => "Runtime",
            };
            report.lacks("MISSING", subject, error.cause(), error.fix());
            Gpu::new(&GpuOptions::default())
        }
    };
    match &gpu {
        Ok(gpu) if gpu.is_software() => {
            let fix = "install the Vulkan driver for your GPU";
            report.lacks("slow", "GPU", format_args!("{}, which draws on the CPU", gpu.name()), Some(fix));
        }
        Ok(gpu) => report.ok("GPU", gpu.name()),
        Err(error) => report.lacks("MISSING", "GPU", error, None),
    }
    if let Ok(runtime) = &runtime {
        describe_extensions(runtime.capabilities(), gpu.as_ref().is_ok_and(Gpu::supports_foveation), &mut report);
    }
    let verdict = match (&runtime, &gpu) {
        (_, Err(_)) => "Nothing can be drawn. convert, inspect and --headless still work.".to_owned(),
        (Err(_), Ok(_)) => "Tracking source: the desktop simulator, since there is no headset.".to_owned(),
        (Ok(runtime), Ok(_)) => format!("Tracking source: {}.", source(runtime.capabilities())),
    };
    Ok(writeln!(std::io::stdout(), "{}\n{verdict}", report.0)?)
}

fn describe_extensions(has: &Capabilities, gpu_foveates: bool, report: &mut Report) {
    let body_fix = "with a Quest, use Virtual Desktop's VDXR or Link with developer features on; SteamVR has none";
    report.feature("Body", has.body, "XR_FB_body_tracking", Some(body_fix));
    if has.body {
        report.feature("Legs", has.full_body, "XR_META_body_tracking_full_body", None);
        report.feature("Arms by camera", has.body_fidelity, "XR_META_body_tracking_fidelity", None);
        report.feature("Body height", has.body_height, "XR_META_body_tracking_calibration", None);
    }
    report.feature(
        "Fingers",
        has.hands,
        "XR_EXT_hand_tracking",
        Some("turn hand tracking on in the headset's settings"),
    );
    let trackers_fix = (!has.body).then_some("use SteamVR, and give each tracker a role there");
    report.feature("Vive trackers", has.trackers, "XR_HTCX_vive_tracker_interaction", trackers_fix);
    report.feature("Face by camera", has.face_camera, "XR_FB_face_tracking2 with a face camera", None);
    report.feature("Face by voice", has.face_microphone, "XR_FB_face_tracking2 with audio", None);
    report.feature("Eye gaze", has.gaze, "XR_EXT_eye_gaze_interaction", None);
    report.feature("Passthrough", has.passthrough, "XR_FB_passthrough or ALPHA_BLEND", None);
    report.feature("Refresh rates", has.refresh_rates, "XR_FB_display_refresh_rate", None);
    report.feature(
        "Foveation",
        has.foveation && gpu_foveates,
        "XR_FB_foveation with VK_EXT_fragment_density_map",
        None,
    );
    report.ok("Extensions", has.extensions.join(&format!("\n{:24}", "")));
}

fn source(has: &Capabilities) -> String {
    let fingers = if has.hands { "tracked fingers when the hands are seen" } else { "fingers curled by the buttons" };
    match (has.full_body, has.body, has.trackers) {
        (true, ..) => "the runtime's full body, 84 joints".to_owned(),
        (_, true, _) => "the runtime's upper body, 70 joints, with estimated legs".to_owned(),
        (.., true) => format!("head, controllers and any Vive trackers, with {fingers}"),
        _ => format!("head and controllers, with {fingers}"),
    }
}
