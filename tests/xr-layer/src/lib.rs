//! An OpenXR API layer that serves body tracking and faults to Echoform's tests.
