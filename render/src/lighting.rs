//! The light that everything is seen in.

use glam::Vec3;

/// What is behind the characters and props. All but the world leave out the sky, the fog and the level's scenery.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Backdrop {
    /// The level and the sky.
    #[default]
    World,
    /// Nothing, at an alpha of zero, for a headset to show the real room through. The level's mirrors and loose props stay.
    Room,
    /// One linear colour, for a stream to key out.
    Color(Vec3),
    /// Nothing, at an alpha of zero.
    Transparent,
}

/// A lamp that casts no shadow. The four that matter most to the viewer are used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is.
    pub position: Vec3,
    /// Linear, and about what falls on a surface 0.7 m away.
    pub color: Vec3,
    /// Beyond this it lights nothing.
    pub reach_m: f32,
}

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
    /// From 0, a plain gradient over plain ground, to 1, dusk's: a luminous band, a sea of cloud, and light round edges.
    pub(crate) afterglow: f32,
    /// The share of the screen's range, at the top, that is kept for squeezing in what is brighter than white.
    pub roll_off: f32,
    /// Whether the level casts shadows.
    pub(crate) scenery_shadows: bool,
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
        afterglow: 1.0,
        roll_off: 0.4,
        scenery_shadows: true,
    };

    /// A high white sun in a blue sky.
    pub const DAY: Sky = Sky {
        toward_sun: Vec3::new(0.45, 0.72, 0.53),
        sun_color: Vec3::new(0.8, 0.73, 0.6),
        zenith: Vec3::new(0.13, 0.29, 0.68),
        horizon: Vec3::new(0.58, 0.68, 0.8),
        sunset: Vec3::new(0.8, 0.8, 0.8),
        haze: Vec3::new(0.27, 0.24, 0.2),
        ambient: 0.9,
        fog_per_m: 0.002,
        clouds: 0.4,
        stars: 0.0,
        afterglow: 0.0,
        roll_off: 0.3,
        scenery_shadows: true,
    };

    /// Moonlight, for a level that brings lamps of its own.
    pub const NIGHT: Sky = Sky {
        sun_color: Vec3::new(0.07, 0.09, 0.14),
        zenith: Vec3::new(0.003, 0.006, 0.02),
        horizon: Vec3::new(0.02, 0.03, 0.06),
        sunset: Vec3::new(0.04, 0.05, 0.09),
        haze: Vec3::new(0.008, 0.009, 0.014),
        ambient: 3.0,
        stars: 1.6,
        ..Sky::DAY
    };

    /// White light under a grey sky, adding up to one on the side that faces -Z, so that colours show as they were painted.
    pub const STUDIO: Sky = Sky {
        toward_sun: Vec3::new(-0.33, 0.5, -0.8),
        sun_color: Vec3::splat(0.7),
        zenith: Vec3::splat(0.3),
        horizon: Vec3::splat(0.4),
        sunset: Vec3::splat(0.4),
        haze: Vec3::splat(0.25),
        ambient: 1.0,
        fog_per_m: 0.002,
        clouds: 0.0,
        stars: 0.0,
        afterglow: 0.0,
        roll_off: 0.04,
        scenery_shadows: false,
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
        ..Sky::DUSK
    };
}
