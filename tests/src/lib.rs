//! Echoform's end-to-end tests.
