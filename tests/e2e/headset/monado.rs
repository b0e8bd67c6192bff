//! Runs a test inside `tests/with-monado`, and the binary there behind the test layer.

use std::fs::File;
use std::process::{Command, ExitStatus, Stdio};

use echoform_xr_layer::{self as layer, Situation};

use echoform_tests::{Product, Remote, Row, Running, binary, read_trace, repository, skip, wait_until};

const VALIDATION: &str = "XR_APILAYER_LUNARG_core_validation";
/// The wrapper's status on a machine that cannot run it.
const CANNOT_RUN: i32 = 77;

/// Runs `test` against a Monado of its own, by starting this one test again inside the wrapper, whose network is
/// private. Where the wrapper cannot run, the test is skipped; or fails, under `CI=true`.
pub fn with_monado(test: impl FnOnce()) {
    if std::env::var_os("MONADO_PID").is_some() {
        return test();
    }
    let name = std::thread::current().name().expect("a test's thread has its name").to_owned();
    let built = binary().parent().expect("the binary is in a folder").to_owned();
    let mut command = Command::new("bash");
    command.arg(repository().join("tests/with-monado")).arg(std::env::current_exe().expect("a test has a path"));
    command.args(["--exact", &name, "--nocapture"]).current_dir(repository()).env("SHOW", &built).env("SCALE", "10");
    // Compiling shaders is most of what a short run costs the software driver.
    command.env("MESA_SHADER_CACHE_DIR", built.join("shader-cache"));
    // The null compositor takes the frames without drawing them a second time.
    command.env("XRT_COMPOSITOR_NULL", "1").env_remove("TMPDIR").stdin(Stdio::null());
    let output = command.output().expect("bash starts");
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    if output.status.code() == Some(CANNOT_RUN) && !std::env::var("CI").is_ok_and(|ci| ci == "true") {
        return skip(said.trim());
    }
    assert!(output.status.success(), "{said}");
    assert!(said.contains(" 1 passed"), "{said}");
    print!("{said}");
}

/// The binary in a headset. Change the public fields, then [`Headset::apply`].
pub struct Headset {
    running: Option<Running>,
    /// Its folder. The trace is `trace.jsonl`, and the menu's map `menu.json`.
    pub product: Product,
    /// What the layer makes up.
    pub situation: Situation,
    /// What Monado tracks.
    pub remote: Remote,
    layers: String,
}

impl Headset {
    /// A runtime that has these of the layer's extensions. Call it inside [`with_monado`].
    pub fn new(extensions: &[&str]) -> Headset {
        let product = Product::default();
        let library = std::env::current_exe().expect("a test has a path").with_file_name("libechoform_xr_layer.so");
        product.write("layer/manifest/layer.json", layer::manifest(&library, extensions));
        // Validation goes first, to see the program's own calls, unless it is too old to know the extensions.
        let is_too_old = extensions.contains(&layer::META[0]) || extensions.contains(&layer::FACE[1]);
        // Nor does it take a passthrough layer's null space, which the specification demands.
        let order = if is_too_old || extensions.contains(&layer::PASSTHROUGH) {
            [layer::NAME, VALIDATION]
        } else {
            [VALIDATION, layer::NAME]
        };
        let (situation, remote) = (Situation::default(), Remote::connect());
        Headset { running: None, product, situation, remote, layers: order.join(":") }
    }

    /// The binary, set up to use this runtime.
    pub fn command(&mut self) -> Command {
        self.publish();
        let mut command = self.product.command();
        for name in ["XR_RUNTIME_JSON", "DISPLAY"] {
            command.env(name, std::env::var_os(name).expect("the wrapper sets it"));
        }
        let manifests = self.product.path("layer/manifest");
        command.env("XR_API_LAYER_PATH", format!("{}:/usr/share/openxr/1/api_layers/explicit.d", manifests.display()));
        command.env("XR_ENABLE_API_LAYERS", &self.layers).env(layer::FOLDER_VARIABLE, self.product.path("layer"));
        command.env("ECHOFORM_MENU_MAP", self.product.path("menu.json"));
        command
    }

    /// Starts playing, and waits for the game's first steps.
    pub fn start(&mut self, args: &[&str]) {
        self.launch(args);
        self.wait_for("the game runs", |headset| headset.steps() > 0);
        self.apply();
    }

    /// Starts playing, and waits for nothing.
    pub fn launch(&mut self, args: &[&str]) {
        let output = File::create(self.product.path("output.txt")).expect("a writable scratch folder");
        let mut command = self.command();
        command.args(["play", "--xr", "--trace", "trace.jsonl"]).args(args);
        command.stdout(output.try_clone().expect("a file can be shared")).stderr(output);
        self.running = Some(Running(command.spawn().expect("the binary starts")));
    }

    /// Hands the changes over without waiting for the program.
    pub fn publish(&mut self) {
        self.situation.stamp += 1;
        let draft = self.product.write("layer/draft", serde_json::to_string(&self.situation).expect("plain data"));
        std::fs::rename(&draft, draft.with_file_name(layer::SITUATION_FILE)).expect("a writable scratch folder");
        self.remote.send();
    }

    /// Hands the changes over, and waits until whole frames have seen them.
    pub fn apply(&mut self) {
        self.publish();
        let frame = format!("frame {} ", self.situation.stamp);
        self.wait_for("the program runs frames", |headset| headset.calls(&frame) >= 2);
    }

    /// Applies the changes, lets the game run for a while, and gives its latest step.
    pub fn settle(&mut self, seconds: f32) -> Row {
        self.apply();
        let until = self.steps() + (seconds * 120.0) as usize;
        self.wait_for("the game steps", |headset| headset.steps() >= until);
        self.latest()
    }

    /// Waits for something, failing at once if the program exits first.
    pub fn wait_for(&mut self, what: &str, mut ready: impl FnMut(&Headset) -> bool) {
        wait_until(what, || {
            let exited = self.exit_status();
            let is_ready = ready(self);
            assert!(is_ready || exited.is_none(), "{exited:?} before {what}:\n{}", self.output());
            is_ready
        });
    }

    fn exit_status(&mut self) -> Option<ExitStatus> {
        self.running.as_mut()?.0.try_wait().expect("a child can be waited for")
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.product.path(name)).unwrap_or_default()
    }

    /// What the program and the validation layers have printed.
    pub fn output(&self) -> String {
        self.text("output.txt")
    }

    /// How many of the calls that the layer has logged start with this text.
    pub fn calls(&self, start: &str) -> usize {
        self.text(&format!("layer/{}", layer::CALLS_FILE)).lines().filter(|line| line.starts_with(start)).count()
    }

    /// What the newest frame was made of, as the layer describes it.
    pub fn composition(&self) -> String {
        let calls = self.text(&format!("layer/{}", layer::CALLS_FILE));
        let mut whole_lines = calls.rsplit('\n').skip(1);
        whole_lines.find_map(|line| line.split_once(" layers: ")).expect("a frame has ended").1.to_owned()
    }

    /// How many steps the trace has.
    pub fn steps(&self) -> usize {
        self.text("trace.jsonl").matches('\n').count()
    }

    /// The trace so far.
    pub fn trace(&self) -> Vec<Row> {
        read_trace(&self.product.path("trace.jsonl"))
    }

    /// The newest step.
    pub fn latest(&self) -> Row {
        let text = self.text("trace.jsonl");
        serde_json::from_str(text.rsplit('\n').nth(1).expect("the game has stepped")).expect("a trace line is JSON")
    }

    /// How many steps so far have had this event.
    pub fn events(&self, name: &str) -> usize {
        self.text("trace.jsonl").matches(&format!("\"{name}\"")).count()
    }

    /// Waits for the program to exit by itself.
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        wait_until("the program exits", || self.exit_status().is_some());
        self.exit_status().expect("it has exited")
    }

    /// Quits from the runtime's menu. The program must succeed, with nothing for any layer to complain of.
    pub fn quit(&mut self) {
        self.situation.quit = true;
        self.publish();
        let (status, output) = (self.wait_for_exit(), self.output());
        assert!(status.success(), "{status}:\n{output}");
        assert!(!output.contains("VALID_ERROR"), "{output}");
        assert!(!output.contains("Validation Error"), "{output}");
        assert_eq!(self.calls(layer::MISUSE), 0, "{}", self.text(&format!("layer/{}", layer::CALLS_FILE)));
    }

    /// Sends a signal to the program.
    pub fn signal(&self, name: &str) {
        signal(&self.running.as_ref().expect("the program was started").0.id().to_string(), name);
    }

    /// Sends a signal to this test's own Monado.
    pub fn signal_runtime(&self, name: &str) {
        signal(&std::env::var("MONADO_PID").expect("the wrapper sets it"), name);
    }
}

fn signal(process: &str, name: &str) {
    let sent = Command::new("bash").args(["-c", "kill -s \"$0\" \"$1\"", name, process]).status();
    assert!(sent.expect("bash starts").success());
}
