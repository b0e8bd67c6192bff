//! All that a game needs to be a Quest app.
#![cfg(target_os = "android")]

#[path = "../../../app/examples/lanterns.rs"]
mod lanterns;

echoform_android::main!(lanterns::game());
