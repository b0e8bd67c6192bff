//! The built-in stages. Each type is that stage's settings.

mod blend;
mod blink;
mod bridge;
mod calibrate;
mod effects;
mod seated;
mod smooth;
mod validate;

pub use blend::{Blend, GiveWay};
pub use blink::Blink;
pub use bridge::Bridge;
pub use calibrate::Calibrate;
pub use effects::{Delay, Mirror};
pub use seated::Seated;
pub use smooth::Smooth;
pub use validate::Validate;

pub use crate::estimate::Estimate;
use crate::stage::memory_bytes;

/// Version 1's default list, with the size of each stage's memory then.
pub(crate) const RELEASED_BYTES: [(&str, usize); 10] = [
    ("validate", 352),
    ("bridge", 208),
    ("smooth", 720),
    ("calibrate", 32),
    ("seated", 16),
    ("estimate", 912),
    ("delay", 16),
    ("mirror", 0),
    ("blend", 0),
    ("give_way", 0),
];

/// What the built-in stages remember beyond that. It comes on top of [`crate::MEMORY_BYTES`], so that any list that once
/// had room still has.
pub(crate) const EXTRA_BYTES: usize = {
    let now = [
        memory_bytes::<Validate>(),
        memory_bytes::<Bridge>(),
        memory_bytes::<Smooth>(),
        memory_bytes::<Calibrate>(),
        memory_bytes::<Seated>(),
        memory_bytes::<Estimate>(),
        memory_bytes::<Delay>(),
    ];
    let (mut extra, mut stage) = (memory_bytes::<Blink>(), 0);
    while stage < now.len() {
        extra += now[stage].saturating_sub(RELEASED_BYTES[stage].1);
        stage += 1;
    }
    extra
};
