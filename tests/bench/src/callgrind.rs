//! Running this program again under callgrind, which writes one profile for each call of [`counted`].

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// Set for the run under callgrind.
const COUNTING: &str = "ECHOFORM_BENCH_COUNTING";
const COUNTED: &str = "echoform_bench::callgrind::counted";

pub fn is_counting() -> bool {
    env::var_os(COUNTING).is_some()
}

#[inline(never)]
pub fn counted(batch: &mut dyn FnMut()) {
    batch();
    // Keeps the call above from becoming a jump, which callgrind would not see return.
    std::hint::black_box(());
}

/// The instructions in each counted batch, in order. The profiles stay beside the program, for `callgrind_annotate`.
pub fn count_batches() -> io::Result<Vec<u64>> {
    let program = env::current_exe()?;
    let folder = program.with_extension("callgrind");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    let run = Command::new("valgrind")
        .args(["--tool=callgrind", "--quiet", &format!("--zero-before={COUNTED}"), &format!("--dump-after={COUNTED}")])
        .arg(format!("--callgrind-out-file={}", folder.join("batch").display()))
        .arg(&program)
        .args(env::args_os().skip(1))
        .env(COUNTING, "1")
        .stdout(Stdio::null())
        .status()?;
    if !run.success() {
        return Err(io::Error::other(format!("the run under it ended with {run}")));
    }
    println!("Profiles, one a line below: {}/batch.N", folder.display());
    let profiles = (1..).map(|number| folder.join(format!("batch.{number}"))).take_while(|profile| profile.exists());
    profiles.map(|profile| total(&profile)).collect()
}

fn total(profile: &Path) -> io::Result<u64> {
    let text = fs::read_to_string(profile)?;
    let total = text.lines().find_map(|line| line.strip_prefix("totals:")?.trim().parse().ok());
    total.ok_or_else(|| io::Error::other(format!("{} has no total", profile.display())))
}
