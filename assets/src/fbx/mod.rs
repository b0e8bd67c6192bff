//! Reads Autodesk's FBX with ufbx, which is C and so is not in every build. `export` writes it in plain Rust.

#[cfg(all(feature = "fbx", not(target_os = "android")))]
mod read;

#[cfg(all(feature = "fbx", not(target_os = "android")))]
pub(crate) use read::parse;

/// Whether `bytes` start as a binary or an ASCII FBX does.
pub(crate) fn recognises(bytes: &[u8]) -> bool {
    let start = crate::text::decode(&bytes[..bytes.len().min(1024)]);
    let mut lines = start.lines().map(str::trim_start);
    start.starts_with("Kaydara FBX")
        || lines.any(|line| line.starts_with("; FBX") || line.starts_with("FBXHeaderExtension:"))
}

#[cfg(not(all(feature = "fbx", not(target_os = "android"))))]
pub(crate) fn parse(_: &[u8], _: Option<&std::path::Path>, _: crate::gltf::Textures) -> crate::Result<crate::Model> {
    Err(crate::Error::new("this build cannot read FBX; convert it on a PC, as `android/files push` does"))
}
