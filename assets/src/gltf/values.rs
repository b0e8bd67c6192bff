//! Numbers out of an extension's JSON. What is absent, mistyped or absurd gives `None`.

use glam::{Vec2, Vec3, Vec4};
use serde_json::Value;

use crate::limits;
use crate::model::linear_from_srgb;

pub const MOST_EMISSION: f32 = 1000.0;

pub fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Old UniVRM writes -1 for none.
pub fn index(value: &Value) -> Option<usize> {
    number(value).filter(|number| *number >= 0.0).map(|number| number as usize)
}

pub fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32).filter(|number| number.abs() <= limits::MAGNITUDE)
}

pub fn fraction(value: &Value) -> Option<f32> {
    number(value).map(|number| number.clamp(0.0, 1.0))
}

pub fn pair(array: &Value) -> Option<Vec2> {
    Some(Vec2::new(number(&array[0])?, number(&array[1])?))
}

pub fn vector(array: &Value) -> Option<Vec3> {
    Some(pair(array)?.extend(number(&array[2])?))
}

/// VRM 0.x left its `{x, y, z}` in Unity's axes, whose Z is the other way.
pub fn unity_vector(object: &Value) -> Option<Vec3> {
    Some(Vec3::new(number(&object["x"])?, number(&object["y"])?, -number(&object["z"])?))
}

pub fn color(array: &Value) -> Option<Vec3> {
    vector(array).map(|color| color.clamp(Vec3::ZERO, Vec3::ONE))
}

/// VRM 0.x's colours are sRGB.
pub fn unity_color(array: &Value) -> Option<Vec4> {
    Some(vector(array)?.max(Vec3::ZERO).map(linear_from_srgb).extend(fraction(&array[3]).unwrap_or(1.0)))
}
