//! The built-in stages. Each type is that stage's settings.

mod blend;
mod bridge;
mod calibrate;
mod effects;
mod seated;
mod smooth;
mod validate;

pub use blend::{Blend, GiveWay};
pub use bridge::Bridge;
pub use calibrate::Calibrate;
pub(crate) use calibrate::t_pose_span_m;
pub use effects::{Delay, Mirror};
pub use seated::Seated;
pub use smooth::Smooth;
pub use validate::Validate;

use crate::Registry;
pub use crate::estimate::Estimate;

pub(crate) fn register(registry: Registry) -> Registry {
    let tracking = registry.with::<Validate>().with::<Bridge>().with::<Smooth>().with::<Calibrate>().with::<Seated>();
    tracking.with::<Estimate>().with::<Delay>().with::<Mirror>().with::<Blend>().with::<GiveWay>()
}
