//! What is left of a motion among the surfaces that it has met.

use arrayvec::ArrayVec;
use glam::DVec3;

/// A move gives up after meeting this many surfaces, which bounds its cost.
pub(crate) const MAX_PLANES: usize = 6;
/// The part of its length by which a clipped motion may still point into a plane.
const ROUNDING: f64 = 1.0e-12;

/// The normals of the surfaces that a move has met.
#[derive(Clone, Debug, Default)]
pub(crate) struct Planes(pub ArrayVec<DVec3, MAX_PLANES>);

impl Planes {
    /// Tells whether there was room.
    pub fn add(&mut self, normal: DVec3) -> bool {
        self.0.try_push(normal).is_ok()
    }

    /// The nearest motion to `wanted` that goes into no plane: itself, along a plane, along a crease, or none.
    ///
    /// It never points back against `wanted`, which is why a corner does not shake.
    pub fn clip(&self, wanted: DVec3) -> DVec3 {
        let tolerance = -ROUNDING * wanted.abs().max_element();
        let is_free = |motion: &DVec3| self.0.iter().all(|normal| normal.dot(*motion) >= tolerance);
        if is_free(&wanted) {
            return wanted;
        }
        let opposed = self.0.iter().filter(|normal| normal.dot(wanted) < 0.0);
        opposed.map(|&normal| wanted.reject_from_normalized(normal)).find(is_free).unwrap_or_else(|| {
            let pairs = self.0.iter().enumerate().flat_map(|(i, a)| self.0[..i].iter().map(move |b| a.cross(*b)));
            let creases = pairs.filter(|crease| crease.length_squared() > 1.0e-18);
            (creases.map(|crease| wanted.project_onto(crease)).filter(is_free))
                .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
                .unwrap_or(DVec3::ZERO)
        })
    }
}
