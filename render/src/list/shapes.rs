//! Lines and discs.

use glam::{Vec3, Vec4};

use crate::uniforms::Shape;

/// Lines and discs, drawn in the order that they were added, with one draw for them all.
pub struct Shapes(pub(crate) Vec<Shape>);

impl Shapes {
    /// A straight line, never thinner than a pixel.
    pub fn line(&mut self, from: Vec3, to: Vec3, width_m: f32, color: Vec4) {
        self.0.push(Shape { a: from.extend(width_m / 2.0), b: to.extend(0.0), color, band: Vec4::ZERO });
    }

    /// A band `width_m` wide inside a circle. With a zero `normal` it faces the eye.
    pub fn ring(&mut self, center: Vec3, normal: Vec3, radius_m: f32, width_m: f32, color: Vec4) {
        let band = Vec4::X * width_m / radius_m;
        self.0.push(Shape { a: center.extend(radius_m), b: normal.normalize_or_zero().extend(1.0), color, band });
    }

    /// A filled circle that faces the eye.
    pub fn dot(&mut self, center: Vec3, radius_m: f32, color: Vec4) {
        self.ring(center, Vec3::ZERO, radius_m, radius_m, color);
    }

    /// A patch that fades toward its edge, such as the shade under someone's feet.
    pub fn blot(&mut self, center: Vec3, normal: Vec3, radius_m: f32, color: Vec4) {
        self.0.push(Shape {
            a: center.extend(radius_m),
            b: normal.normalize_or_zero().extend(2.0),
            color,
            band: Vec4::ZERO,
        });
    }

    /// A halo that adds light and faces the eye.
    pub fn glow(&mut self, center: Vec3, radius_m: f32, color: Vec3) {
        self.0.push(Shape { a: center.extend(radius_m), b: Vec4::W * 3.0, color: color.extend(1.0), band: Vec4::ZERO });
    }
}
