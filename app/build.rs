//! Gives the program's main thread the stack on Windows that it has elsewhere: a game's state is built on it.

fn main() {
    const STACK_BYTES: u32 = 8 << 20;
    println!("cargo::rerun-if-changed=build.rs");
    let target = ["CARGO_CFG_TARGET_OS", "CARGO_CFG_TARGET_ENV"].map(|key| std::env::var(key).unwrap_or_default());
    match target.each_ref().map(String::as_str) {
        ["windows", "msvc"] => println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}"),
        ["windows", _] => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}"),
        _ => {}
    }
}
