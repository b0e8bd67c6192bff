//! The level's colours and surfaces. Stone is pale or slate; cyan marks what moves or can be used, amber is for
//! signs and lamps, and magenta for the arena.

use glam::{Vec2, Vec3, Vec4};

use super::font;
use crate::builtin::field::{ease, noise, random};
use crate::builtin::shape::{image, srgb};
use crate::{AlphaMode, Image, Material, Wrap};

pub const PALE: u32 = 0xe2d8cc;
pub const PAVING: u32 = 0xa39daa;
pub const SLATE: u32 = 0x4a516c;
pub const INK: u32 = 0x232739;
pub const COPPER: u32 = 0xd9834a;
pub const CYAN: u32 = 0x3fdcff;
pub const AMBER: u32 = 0xffa648;
pub const MAGENTA: u32 = 0xff4f9e;
pub const WHITE: u32 = 0xffffff;

/// The width of one repeat of the stone's texture.
pub const TILE_M: f32 = 2.0;

/// An index into [`materials`].
#[derive(Clone, Copy)]
pub enum Surface {
    Stone,
    Rock,
    Light,
    /// Lettering, the haze round lights and the shade at the foot of walls: all that is see-through.
    Decal,
    Cube,
    Mirror,
    /// Loose things.
    Prop,
}

/// One material for each [`Surface`], and their textures.
pub fn materials() -> (Vec<Material>, Vec<Image>) {
    let plain = |name: &str| Material { name: name.into(), ..Material::default() };
    let bright = |gain: f32| Vec4::new(gain, gain, gain, 1.0);
    let materials = vec![
        Material { base_color_image: Some(0), roughness: 0.55, ..plain("stone") },
        Material { base_color_image: Some(1), roughness: 0.95, ..plain("rock") },
        Material { base_color: bright(1.9), unlit: true, ..plain("light") },
        Material {
            base_color: bright(1.3),
            base_color_image: Some(2),
            unlit: true,
            alpha: AlphaMode::Blend,
            ..plain("decal")
        },
        Material {
            base_color_image: Some(3),
            emissive: srgb(CYAN) * 1.8,
            emissive_image: Some(4),
            roughness: 0.4,
            ..plain("cube")
        },
        Material { metallic: 1.0, roughness: 0.0, ..plain("mirror") },
        Material { base_color_image: Some(5), roughness: 0.5, ..plain("prop") },
    ];
    let [cube, cube_light] = cube();
    (materials, vec![paving(), strata(), font::atlas(), cube, cube_light, panel()])
}

/// Slabs with a fine joint, and a small cross in the middle of each to judge distance by.
fn paving() -> Image {
    image([256; 2], |uv| {
        let from_centre = (uv - 0.5).abs();
        let joint = ease(0.492, 0.499, from_centre.max_element());
        let cross = ease(0.008, 0.003, from_centre.min_element()) * ease(0.036, 0.030, from_centre.max_element());
        let grain = random((uv.x * 256.0) as u32 + (uv.y * 256.0) as u32 * 256) * 0.05;
        Vec3::splat((1.0 - grain) * (1.0 - 0.42 * joint) * (1.0 - 0.25 * cross))
    })
}

/// Layers of rock up V, which give way to turf as U nears 1, where the ground is level.
fn strata() -> Image {
    let layers = image([64, 512], |uv| {
        let wave = |count: f32| {
            let angle = uv.y * std::f32::consts::TAU;
            noise(Vec3::new(angle.cos(), angle.sin(), 0.1) * count)
        };
        let layer = ease(-0.08, 0.08, wave(1.7)) * 0.55 + ease(-0.12, 0.12, wave(6.0)) * 0.45;
        let bedding = 0.92 + 0.1 * wave(45.0) - 0.25 * ease(0.55, 0.7, wave(23.0));
        let rock = srgb(0x96595c).lerp(srgb(0xdcb79e), layer) * bedding;
        // Patches of heather follow the contours of the turf.
        let turf = srgb(0x4f9490).lerp(srgb(0x7a86b0), ease(0.15, 0.3, wave(7.0) + (uv.x - 0.9) * 2.0));
        let lip = 1.0 - 0.35 * ease(0.06, 0.0, (uv.x - 0.70).abs());
        rock.lerp(turf, ease(0.70, 0.72, uv.x)) * lip
    });
    Image { wrap: [Wrap::Clamp, Wrap::Repeat], ..layers }
}

/// A plain panel, sunk in a darker frame.
fn panel() -> Image {
    image([128; 2], |uv| {
        let from_centre = (uv - 0.5).abs().max_element();
        let shadow = 0.45 * ease(0.34, 0.39, from_centre);
        Vec3::splat(1.0 - shadow).lerp(Vec3::splat(0.42), ease(0.39, 0.40, from_centre))
    })
}

/// Two faces side by side: a plain one, and one with a lit square.
fn cube() -> [Image; 2] {
    let from_centre = |uv: Vec2| (Vec2::new(uv.x.fract() * 2.0 % 1.0, uv.y) - 0.5).abs().max_element();
    let lit = |uv: Vec2| f32::from(uv.x > 0.5);
    let base = image([128, 64], |uv| {
        let panel = srgb(PALE).lerp(srgb(INK), lit(uv) * ease(0.40, 0.37, from_centre(uv)));
        panel * (0.8 + 0.2 * ease(0.42, 0.46, from_centre(uv)))
    });
    [base, image([128, 64], |uv| Vec3::splat(lit(uv) * ease(0.34, 0.31, from_centre(uv))))]
}
