//! Guards against two habits of X11's libraries, for any thread that opens a window.

use std::cell::Cell;
use std::io::Write;

use crate::session::recorder;

/// winit panics where this library is missing, as it is on a plain Debian.
pub(crate) fn check_libraries() -> anyhow::Result<()> {
    #[cfg(target_os = "linux")]
    {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_x11 = is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY");
        anyhow::ensure!(
            !is_x11 || xkbcommon_dl::x11::xkbcommon_x11_option().is_some(),
            "a window needs libxkbcommon-x11, which is libxkbcommon-x11-0 on Debian and Ubuntu"
        );
    }
    Ok(())
}

/// Runs an event loop. When its server dies, Xlib calls `exit` from inside it, and all that runs then is the
/// destructors of the thread's locals: so one of those closes the recording.
pub(crate) fn outlive<T>(event_loop: impl FnOnce() -> T) -> T {
    GUARD.with(|guard| guard.is_armed.set(true));
    let _on_return_or_panic = Disarm;
    event_loop()
}

thread_local!(static GUARD: Guard = const { Guard { is_armed: Cell::new(false) } });

struct Disarm;

impl Drop for Disarm {
    fn drop(&mut self) {
        GUARD.with(|guard| guard.is_armed.set(false));
    }
}

struct Guard {
    is_armed: Cell<bool>,
}

impl Drop for Guard {
    fn drop(&mut self) {
        if self.is_armed.get() {
            recorder::close_all();
            // The log needs thread locals of its own, which may have gone.
            let _ = writeln!(std::io::stderr(), "echoform: the display has gone; any recording was closed first");
        }
    }
}
