//! Works out from a [`Sky`] all that does not depend on the pixel, so that no shader has to.

use glam::{FloatExt, Vec3, Vec4};

use crate::{Sky, uniforms};

/// The table's columns go by a ray's cosine to the sun, and its rows by the ray's height.
pub(crate) const TABLE_SIZE: [u32; 2] = [32, 256];
pub(crate) const TABLE_BYTES: usize = (TABLE_SIZE[0] * TABLE_SIZE[1]) as usize * size_of::<[u16; 4]>();

pub(crate) fn uniforms(sky: &Sky) -> uniforms::Daylight {
    let above = sky.zenith * Vec3::new(2.0, 3.0, 1.9) + sky.haze * 0.45 + sky.horizon * 0.04;
    // Eyes adapt to a blue sky, so most of its colour is kept out of the light that it sheds.
    let plain = halfway_up(sky).lerp(Vec3::splat(halfway_up(sky).element_sum() / 3.0), 0.75);
    let above = plain.lerp(above, sky.afterglow);
    let below = sky.haze.lerp(sky.haze * 0.35 + sky.sun_color * 0.035, sky.afterglow);
    let mean_and_change = |from: Vec3, to: Vec3| [to + from, to - from].map(|sum| sum * 0.5 * sky.ambient);
    let [mean, upward] = mean_and_change(below, above);
    let [sideways, sunward] = mean_and_change(sky.horizon * 0.12, sky.sunset * 0.08);
    let roll_off = sky.roll_off.clamp(0.01, 1.0);
    let rim_light = (sky.horizon * 0.5 + sky.zenith * 2.0) * sky.afterglow;
    uniforms::Daylight {
        toward_sun: sky.toward_sun.normalize_or(Vec3::Y).extend(1.0 - roll_off),
        sun_color: sky.sun_color.extend(roll_off),
        ambient: [mean.extend(1.0), upward.extend(0.0), sideways.extend(0.0), sunward.extend(0.0)],
        rim_light: rim_light.extend(0.35 * sky.afterglow),
        toon_light: toon_light(sky.sun_color, mean).extend(0.16 * sky.ambient * (4.0 * above.max_element()).min(1.0)),
        undersides: [
            (sky.horizon * 1.25).extend(0.75 - 0.5 * sky.clouds),
            (sky.sunset * 1.5 - sky.horizon * 1.25).extend(sky.stars),
        ],
        haze: sky.haze.extend(sky.fog_per_m),
    }
}

/// MToon is painted for a light of about one. A brighter sun is brought down to that, and loses some of its colour.
fn toon_light(sun: Vec3, ambient: Vec3) -> Vec3 {
    let room = (1.0 - ambient.min_element()).max(0.3);
    let excess = (sun.max_element() / room).max(1.0);
    (sun / excess).lerp(Vec3::splat(room), 0.5 * (excess - 1.0).min(1.0))
}

fn halfway_up(sky: &Sky) -> Vec3 {
    sky.zenith.lerp(sky.horizon, 0.35)
}

/// The table's texels in half floats: the sky without its details, and how much cloud shows at that height.
pub(crate) fn table(sky: &Sky) -> impl Iterator<Item = [u16; 4]> {
    let [columns, rows] = TABLE_SIZE;
    let middle = |index: u32, count: u32| (2 * index + 1) as f32 / count as f32 - 1.0;
    (0..columns * rows).map(move |index| {
        let (to_sun, height) = (middle(index % columns, columns), middle(index / columns, rows));
        let texel: Vec4 = gradient(sky, height, to_sun).extend(cloud_share(sky, height));
        texel.to_array().map(half_float)
    })
}

fn gradient(sky: &Sky, height: f32, to_sun: f32) -> Vec3 {
    let near_sun = (0.5 + 0.5 * to_sun).powi(3);
    let low2 = (1.0 - height.max(0.0)).powi(2);
    let low4 = low2 * low2;
    let band = sky.horizon.lerp(sky.sunset, near_sun * near_sun);
    let middle = sky.zenith * Vec3::new(2.0, 3.2, 2.4) + sky.haze * 0.3 + sky.sunset * (0.05 * near_sun);
    let middle = halfway_up(sky).lerp(middle, sky.afterglow);
    let halo = sky.sun_color * (0.0002 / (1.05 - to_sun).powi(2) * ease(-0.03, 0.1, height));
    let above = sky.zenith.lerp(middle, low2).lerp(band, low4 * low4.lerp(1.0, near_sun)) + halo;
    let high = 1.0 - (-height * 2.2).clamp(0.0, 1.0);
    (sky.haze * (0.55 + 0.45 * high)).lerp(above, high.powi(3))
}

fn cloud_share(sky: &Sky, height: f32) -> f32 {
    let bands = 0.85 * ease(0.015, 0.13, height) * (1.0 - ease(0.3, 0.85, height)) * (sky.clouds * 4.0).min(1.0);
    bands + ease(0.01, 0.3, -height) * (sky.clouds * 1.5).min(1.0) * sky.afterglow
}

fn ease(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Scaling by 2^-112 gives a float a half's exponent, so that its upper bits are that half. Negatives become zero.
fn half_float(value: f32) -> u16 {
    const SCALE: f32 = f32::from_bits((127 - 112) << 23);
    let value = if value > 0.0 { value.min(65_000.0) } else { 0.0 };
    (((value * SCALE).to_bits() + (1 << 12)) >> 13) as u16
}

#[test]
fn half_floats_have_the_standard_bits() {
    assert_eq!([0.0, 1.0, 0.333_25, 5.96e-8, -2.0, f32::NAN].map(half_float), [0, 0x3c00, 0x3555, 1, 0, 0]);
}
