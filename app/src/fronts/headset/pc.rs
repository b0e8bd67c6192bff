//! What a PC adds to the frame loop: a mirror window, and a way out when the runtime hangs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use echoform_xr::{Host, Runtime};

use super::mirror::Mirror;
use super::run::{Run, Shared};
use super::{APPLICATION, Shell, Window, watchdog};
use crate::builder::Builder;
use crate::files::home::Home;
use crate::options::Options;

const IDLE_POLL: Duration = Duration::from_millis(20);
const MIRROR_SIZE: [u32; 2] = [960, 540];

struct Desk<'a> {
    window_closed: &'a AtomicBool,
}

impl Shell for Desk<'_> {
    fn pump(&mut self, idle: bool) -> bool {
        if idle {
            std::thread::sleep(IDLE_POLL);
        }
        !self.window_closed.load(Ordering::Relaxed)
    }
}

/// The headset, or in one line why there is none and what to do about it.
pub(crate) fn connect() -> echoform_xr::Result<Runtime> {
    Runtime::connect(&Host::default(), APPLICATION)
}

pub(crate) fn play(runtime: Runtime, options: &Options, builder: &Builder) -> anyhow::Result<()> {
    let open = || {
        Mirror::open(options.size.unwrap_or(MIRROR_SIZE))
            .inspect_err(|error| tracing::info!("No mirror window: {error}"))
    };
    let mirror = if options.no_mirror { None } else { open().ok() };
    let (shared, never) = (&Shared::default(), AtomicBool::new(false));
    let window_closed = mirror.as_ref().map_or(&never, Mirror::closed);
    let window = mirror.as_ref().map(|mirror| mirror as &dyn Window);
    let run = Run { host: Host::default(), options, builder, window, shared };
    std::thread::scope(|scope| {
        let (_running, watched) = std::sync::mpsc::channel();
        let home = Home::find(options.home.clone());
        scope.spawn(move || watchdog::watch(shared, window_closed, &watched, home.root()));
        run.play(runtime, &mut Desk { window_closed });
    });
    run.finish()
}
