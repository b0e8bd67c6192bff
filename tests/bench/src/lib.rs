//! Echoform's benchmarks.
