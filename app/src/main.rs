//! The `echoform` program.

fn main() -> std::process::ExitCode {
    echoform::built_in_games(echoform::Builder::new()).main()
}
