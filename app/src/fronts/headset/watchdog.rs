//! Ends the program, with its files closed, when the runtime hangs and the run is meant to be over.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::run::Shared;
use crate::report;
use crate::session::INTERRUPTED;

const CHECK_EVERY: Duration = Duration::from_millis(100);
/// Five seconds. Counting checks, not time, keeps a suspended PC from looking like a hang.
const PATIENCE_CHECKS: u32 = 50;

/// Watches the frame loop until the other end of `running` is dropped.
pub(super) fn watch(shared: &Shared, window_closed: &AtomicBool, running: &Receiver<()>, home: &Path) {
    let (mut last_turn, mut silent_checks) = (0, 0);
    while running.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) {
        let turn = shared.turns.load(Relaxed);
        silent_checks = if std::mem::replace(&mut last_turn, turn) == turn { silent_checks + 1 } else { 0 };
        let is_ending = [&shared.ending, &INTERRUPTED, window_closed].iter().any(|flag| flag.load(Relaxed));
        if silent_checks >= PATIENCE_CHECKS && is_ending {
            shared.close_files();
            let failure = shared.take_failure().inspect(|error| tracing::error!("echoform: {error:#}"));
            tracing::warn!("The OpenXR runtime does not answer. All files are closed; leaving without it.");
            let cause =
                failure.as_ref().map_or("the OpenXR runtime does not answer".into(), |error| format!("{error:#}"));
            report::fatal(home, &cause);
            _exit(i32::from(failure.is_some() || INTERRUPTED.load(Relaxed)));
        }
    }
}

// `exit` would run the hung runtime's destructors, and hang too.
#[allow(unsafe_code, reason = "the C library's `_exit` has no precondition")]
unsafe extern "C" {
    safe fn _exit(status: i32) -> !;
}
