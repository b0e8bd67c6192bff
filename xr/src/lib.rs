//! OpenXR sessions, frames, actions and body tracking as plain data.
