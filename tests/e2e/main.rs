//! Tests that run the `echoform` binary as a user would. They share one test binary to keep the build quick.

mod builder;
mod exports;
mod fbx;
mod headset;
mod inspect;
mod menu;
mod outputs;
mod play;
mod stages;
mod streaming;
mod takes;
mod window;
