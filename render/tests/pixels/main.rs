//! Draws small scenes with the validation layer on, and asserts on their pixels.

mod lifetime;
mod light;
mod meshes;
mod particles;
mod stereo;
mod studio;
mod ui;
