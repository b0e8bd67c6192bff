//! Runs the built binary in a folder of its own.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::{Row, read_trace};

/// The root of the checkout.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are inside the checkout").to_owned()
}

/// The `echoform` that was built beside this test.
pub fn binary() -> PathBuf {
    let test = std::env::current_exe().expect("a running test has a path");
    let profile = test.ancestors().nth(2).expect("tests are built in target/PROFILE/deps");
    let binary = profile.join(format!("echoform{}", std::env::consts::EXE_SUFFIX));
    assert!(binary.is_file(), "{} is missing: run `cargo build --workspace`, or tests/run", binary.display());
    binary
}

/// Says that the running test is skipped, past the harness's capture of output.
pub fn skip(why: &str) {
    let thread = std::thread::current();
    writeln!(std::io::stderr(), "SKIPPED {}: {why}", thread.name().unwrap_or("a test")).expect("stderr is open");
}

/// A file of other people's sample data, which is kept beside the checkout. Without it, says that the test is skipped.
pub fn sample_data(name: &str) -> Option<PathBuf> {
    let path = repository().join("../shared/data").join(name);
    if !path.exists() {
        skip(&format!("the sample file {name} is not beside the checkout"));
    }
    path.canonicalize().ok()
}

/// Polls `ready`. The limit is generous because it only guards against a hang.
pub fn wait_until(what: &str, mut ready: impl FnMut() -> bool) {
    let start = Instant::now();
    while !ready() {
        assert!(start.elapsed() < Duration::from_secs(180), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// A scratch folder, which is the binary's working folder and holds its data folder.
pub struct Product {
    folder: tempfile::TempDir,
    program: PathBuf,
}

impl Default for Product {
    fn default() -> Product {
        Product { folder: tempfile::tempdir().expect("a scratch folder"), program: binary() }
    }
}

impl Product {
    /// Runs the build of the binary that [`Product::allocations`] can read from now on.
    pub fn count_allocations(&mut self) {
        self.program.set_file_name(format!("counted{}", std::env::consts::EXE_SUFFIX));
    }

    /// How many heap allocations the running binary's frame thread has made.
    pub fn allocations(&self) -> u64 {
        // The second figure to arrive was read after this call began.
        let path = self.path("allocations");
        for _ in 0..2 {
            let _ = std::fs::remove_file(&path);
            wait_until("the allocations are counted", || path.exists());
        }
        std::fs::read_to_string(path).expect("it is there").parse().expect("a number")
    }

    /// A path in the scratch folder. The data folder is `home`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file in the scratch folder.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().expect("inside the scratch folder")).expect("a writable scratch folder");
        std::fs::write(&path, contents).expect("a writable scratch folder");
        path
    }

    /// The binary with no display and no OpenXR runtime, ready for arguments.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command.env("ECHOFORM_HOME", self.path("home")).env("XR_RUNTIME_JSON", self.path("no-runtime.json"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs the binary to its end, however that goes.
    pub fn attempt(&self, args: &[impl AsRef<OsStr>]) -> Output {
        self.command().args(args).output().expect("the binary starts")
    }

    /// Runs the binary, which must succeed, and gives its standard output.
    pub fn run(&self, args: &[impl AsRef<OsStr>]) -> String {
        let output = self.attempt(args);
        assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Runs the binary, which must exit with status 1, and gives its message.
    pub fn refusal(&self, args: &[impl AsRef<OsStr>]) -> String {
        let output = self.attempt(args);
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(1), "{message}");
        message
    }

    /// Plays a script headless and gives the trace.
    pub fn play(&self, seconds: f32, script: &serde_json::Value, more_args: &[&str]) -> Vec<Row> {
        self.write("script.json", script.to_string());
        let seconds = seconds.to_string();
        let args = ["--headless", "--seconds", &seconds, "--script", "script.json", "--trace", "trace.jsonl"];
        self.run(&[&args, more_args].concat());
        read_trace(&self.path("trace.jsonl"))
    }
}
