//! Draws small scenes with the validation layer on, and asserts on their pixels.

mod backdrops;
mod body;
mod levels;
mod lifetime;
mod light;
mod meshes;
mod morphs;
mod particles;
mod stereo;
mod studio;
mod toon;
mod ui;
