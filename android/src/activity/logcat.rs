//! Sends the log and panics to logcat, under the tag `echoform`, and the log to the report as well.

use std::ffi::{CString, c_int};
use std::io::{self, Write};

use ndk_sys::android_LogPriority as Priority;
use tracing::{Level, Metadata};
use tracing_subscriber::fmt::MakeWriter;

/// Takes over the log and the panic hook.
pub fn start() {
    // logcat shows the time and the level itself.
    let log = tracing_subscriber::fmt().with_writer(Logcat).without_time().with_level(false).with_target(false);
    let _ = log.try_init();
    // Written directly, since the process may end before a forwarded standard error is read.
    std::panic::set_hook(Box::new(|panic| write(Priority::ANDROID_LOG_FATAL, &panic.to_string())));
}

/// One entry a line, because logcat cuts an entry off at 4 kB.
fn write(priority: Priority, text: &str) {
    for line in text.lines().filter_map(|line| CString::new(line.replace('\0', " ")).ok()) {
        // SAFETY: both strings end in a zero and outlive the call.
        unsafe { ndk_sys::__android_log_write(priority.0 as c_int, c"echoform".as_ptr(), line.as_ptr()) };
    }
}

struct Logcat;

/// The subscriber writes each event whole, in one call.
struct Entry(Priority);

impl MakeWriter<'_> for Logcat {
    type Writer = Entry;

    fn make_writer(&self) -> Entry {
        Entry(Priority::ANDROID_LOG_INFO)
    }

    fn make_writer_for(&self, event: &Metadata<'_>) -> Entry {
        Entry(match *event.level() {
            Level::ERROR => Priority::ANDROID_LOG_ERROR,
            Level::WARN => Priority::ANDROID_LOG_WARN,
            Level::INFO => Priority::ANDROID_LOG_INFO,
            _ => Priority::ANDROID_LOG_DEBUG,
        })
    }
}

impl Write for Entry {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        write(self.0, &String::from_utf8_lossy(bytes));
        echoform::report::Log.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
