//! Echoform's game: a rewindable fixed-step simulation with a Quake-style capsule controller.
