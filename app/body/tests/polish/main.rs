//! Polish and the edits that keep the feet, on made-up performances whose contacts are known.

mod avatars;
mod edits;
mod mending;
mod performances;
