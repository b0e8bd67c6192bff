//! A private X server, for tests of the real window.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// A child process that is ended when the test is, even by a failure.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An Xvfb server.
pub struct Display {
    /// The value for `DISPLAY`.
    pub name: String,
    _server: Running,
}

impl Display {
    /// Starts a server whose screen has this size in pixels.
    pub fn start(width: u32, height: u32) -> Display {
        let screen = format!("{width}x{height}x24");
        let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &screen];
        let server = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Running(server.expect("Xvfb is installed by tests/run"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().expect("piped")).read_line(&mut number).expect("Xvfb names its display");
        Display { name: format!(":{}", number.trim()), _server: server }
    }

    /// Runs `xdotool` on this display and gives what it prints.
    pub fn xdotool(&self, args: &[&str]) -> String {
        let output = Command::new("xdotool").args(args).env("DISPLAY", &self.name).output();
        String::from_utf8_lossy(&output.expect("xdotool is installed by tests/run").stdout).trim().to_owned()
    }
}
