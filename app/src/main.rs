//! The `echoform` program.

fn main() -> std::process::ExitCode {
    echoform::Builder::new().main()
}
