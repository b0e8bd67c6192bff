//! Makes a texture smaller before it takes any of the GPU's memory.

use std::borrow::Cow;

use echoform_assets::Image;

use crate::Result;
use crate::gpu::upload::check_pixels;

/// The size and pixels of the image, halved until neither side is over `most_px`.
pub(super) fn to_fit(image: &Image, most_px: u32) -> Result<([u32; 2], Cow<'_, [u8]>)> {
    let (mut size, mut rgba) = ([image.width, image.height], Cow::from(&image.rgba));
    check_pixels(size, &rgba)?;
    while size[0].max(size[1]) > most_px {
        rgba = halved(rgba.as_chunks().0, size.map(|side| side as usize)).into_flattened().into();
        size = size.map(|side| side.div_ceil(2));
    }
    Ok((size, rgba))
}

fn halved(pixels: &[[u8; 4]], [width, height]: [usize; 2]) -> Vec<[u8; 4]> {
    let pixel = |x: usize, y: usize| pixels[y.min(height - 1) * width + x.min(width - 1)];
    let mean = |x: usize, y: usize| {
        let four = [pixel(x, y), pixel(x + 1, y), pixel(x, y + 1), pixel(x + 1, y + 1)];
        std::array::from_fn(|channel| {
            let values = four.iter().map(|pixel| f32::from(pixel[channel]));
            // Colour is mixed as light, for which its square is near enough.
            let mean = if channel == 3 {
                values.sum::<f32>() / 4.0
            } else {
                (values.map(|value| value * value).sum::<f32>() / 4.0).sqrt()
            };
            (mean + 0.5) as u8
        })
    };
    (0..height).step_by(2).flat_map(|y| (0..width).step_by(2).map(move |x| mean(x, y))).collect()
}

#[test]
fn black_and_white_mix_to_half_the_light_and_an_odd_column_is_kept() {
    let mut image = Image::default();
    (image.width, image.height, image.rgba) = (3, 1, [[0; 4], [255; 4], [9; 4]].concat());
    assert_eq!(to_fit(&image, 2).unwrap(), ([2, 1], [[180, 180, 180, 128], [9; 4]].concat().into()));
    assert_eq!(to_fit(&image, 3).unwrap().1, image.rgba);
}
