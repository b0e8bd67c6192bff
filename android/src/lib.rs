//! Echoform's entry point on Meta Quest.
