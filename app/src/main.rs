//! The `echoform` program.

fn main() -> std::process::ExitCode {
    echoform::main(&echoform_body::Registry::default())
}
