//! The light that everything is seen in.

use glam::Vec3;

/// The sky, from which the sun, the ambient light, reflections and fog all take their colours. They are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// The direction to the sun.
    pub toward_sun: Vec3,
    /// What a white surface that faces the sun gives back of it.
    pub sun_color: Vec3,
    /// Straight up.
    pub zenith: Vec3,
    /// The horizon, away from the sun.
    pub horizon: Vec3,
    /// The horizon, under the sun.
    pub sunset: Vec3,
    /// Below the horizon.
    pub haze: Vec3,
    /// Multiplies the light that the whole sky sheds.
    pub ambient: f32,
    /// Fog hides about two thirds of what is one over this away, at the height of the origin.
    pub fog_per_m: f32,
    /// From 0, clear, to 1, overcast.
    pub clouds: f32,
    /// How bright the stars are.
    pub stars: f32,
}

impl Sky {
    /// A low amber sun under an indigo sky.
    pub const DUSK: Sky = Sky {
        toward_sun: Vec3::new(0.62, 0.33, 0.71),
        sun_color: Vec3::new(2.35, 1.5, 0.74),
        zenith: Vec3::new(0.01, 0.027, 0.1),
        horizon: Vec3::new(0.6, 0.27, 0.27),
        sunset: Vec3::new(1.35, 0.5, 0.12),
        haze: Vec3::new(0.14, 0.125, 0.27),
        ambient: 1.0,
        fog_per_m: 0.0042,
        clouds: 0.62,
        stars: 1.6,
    };

    /// No light, no fog and nothing to see.
    pub const BLACK: Sky = Sky {
        toward_sun: Vec3::Y,
        sun_color: Vec3::ZERO,
        zenith: Vec3::ZERO,
        horizon: Vec3::ZERO,
        sunset: Vec3::ZERO,
        haze: Vec3::ZERO,
        ambient: 0.0,
        fog_per_m: 0.0,
        clouds: 0.0,
        stars: 0.0,
    };
}
