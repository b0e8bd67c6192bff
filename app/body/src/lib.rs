//! From VR tracking to an avatar's pose: processing stages, three-point estimation and IK.
