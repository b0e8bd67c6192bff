//! Compiles each entry point of the WGSL shaders to a SPIR-V file of its own name.

mod flatten;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

const FILES: [&str; 12] =
    ["common", "sky", "light", "placing", "mesh", "toon", "morph", "births", "flight", "particles", "shapes", "ui"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let mut source = String::new();
    for file in FILES {
        source += &fs::read_to_string(format!("shaders/{file}.wgsl"))?;
    }
    let report = |message: String| {
        eprintln!("{message}");
        "a shader does not compile"
    };
    let module = naga::front::wgsl::parse_str(&source).map_err(|error| report(error.emit_to_string(&source)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES | Capabilities::MULTIVIEW)
        .validate(&module)
        .map_err(|error| report(error.emit_to_string(&source)))?;

    // The shaders are ours and work in Vulkan's own clip space, so they need none of the web's guards.
    let options = spv::Options {
        lang_version: (1, 3),
        // For the names, which flattening reads and then drops.
        flags: spv::WriterFlags::DEBUG,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for entry in &module.entry_points {
        let only = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let words = flatten::flatten(&spv::write_vec(&module, &info, &options, Some(&only))?)?;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        fs::write(folder.join(format!("{}.spv", entry.name)), bytes)?;
    }
    Ok(())
}
