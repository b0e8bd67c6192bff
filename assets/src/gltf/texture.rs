//! Decodes the images that materials use, each once.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::accessor::Data;
use super::container::{Bytes, SideFiles, Unread};
use super::{Textures, lookup, schema};
use crate::{Error, Image, Model, Result, SurfaceMap, Wrap, limits};

/// An image of more than `FREE_PIXELS` must have a byte for each `PIXELS_PER_BYTE`, so a bare header gets no memory.
const FREE_PIXELS: u64 = 1024 * 1024;
const PIXELS_PER_BYTE: u64 = 16_384;
/// Enough for a few rows of the widest texture.
const PNG_SPARE_BYTES: u64 = 512 << 10;

/// The images decoded so far.
pub struct Images<'a> {
    document: &'a schema::Document,
    data: &'a Data<'a>,
    files: &'a SideFiles,
    textures: Textures,
    /// Each of the file's images is in the model once for each way in which it is sampled.
    places: HashMap<usize, Vec<usize>>,
    images: Vec<Image>,
    kept_files: HashMap<usize, Option<Arc<[u8]>>>,
    pixels: u64,
    pub warnings: Vec<String>,
}

impl<'a> Images<'a> {
    pub fn new(document: &'a schema::Document, data: &'a Data<'a>, files: &'a SideFiles, textures: Textures) -> Self {
        let (places, images, kept_files, warnings) = Default::default();
        Images { document, data, files, textures, places, images, kept_files, pixels: 0, warnings }
    }

    pub fn move_into(self, model: &mut Model) {
        model.images = self.images;
        model.warnings.extend(self.warnings);
    }

    /// The model's image for a texture. One that is missing or damaged is left out with a warning.
    pub fn get(&mut self, texture: Option<&schema::TextureUse>) -> Result<Option<usize>> {
        self.numbered(texture.and_then(|texture| usize::try_from(texture.index).ok()))
    }

    pub fn has(&self, texture: usize) -> bool {
        texture < self.document.textures.len()
    }

    /// [`Images::get`] for one of the file's textures.
    pub fn numbered(&mut self, index: Option<usize>) -> Result<Option<usize>> {
        let Some(index) = index.filter(|_| self.textures == Textures::Decode) else { return Ok(None) };
        let texture = lookup("textures", &self.document.textures, index)?;
        let Some(source) = source(texture) else {
            self.warnings.push(format!("textures[{index}] is left out: it has no PNG, JPEG or WebP image"));
            return Ok(None);
        };
        let (nearest, wrap) = self.sampling(texture);
        let is_sampled_so = |&place: &usize| (self.images[place].nearest, self.images[place].wrap) == (nearest, wrap);
        let image = match self.places.get(&source).map(|places| (places.iter().copied().find(is_sampled_so), places)) {
            Some((Some(place), _)) => return Ok(Some(place)),
            Some((None, places)) => {
                let Some(decoded) = places.first().map(|&place| &self.images[place]) else { return Ok(None) };
                count_pixels(u64::from(decoded.width) * u64::from(decoded.height), &mut self.pixels)
                    .map(|()| decoded.clone())
            }
            None => self.decode(lookup("images", &self.document.images, source)?),
        };
        let places = self.places.entry(source).or_default();
        match image {
            Ok(image) => {
                places.push(self.images.len());
                self.images.push(Image { nearest, wrap, ..image });
            }
            Err(Unread::Missing(error)) => self.warnings.push(format!("images[{source}] is left out: {error}")),
            Err(Unread::Refused(error)) => return Err(error.at(format!("images[{source}]"))),
        }
        Ok(places.last().copied())
    }

    /// A texture that is kept as a file. Any trouble leaves it out with a warning.
    pub fn map(&mut self, used: &schema::TextureUse, factors: [f32; 2]) -> Option<SurfaceMap> {
        let texture = self.document.textures.get(usize::try_from(used.index).ok()?)?;
        let source = source(texture).filter(|_| self.textures == Textures::Decode)?;
        if !self.kept_files.contains_key(&source) {
            let file = self.bytes(self.document.images.get(source)?).and_then(|file| match format(&file) {
                Ok(_) => Ok(Arc::from(&*file)),
                Err(error) => Err(Unread::Missing(error)),
            });
            if let Err(Unread::Missing(error) | Unread::Refused(error)) = &file {
                self.warnings.push(format!("images[{source}] is left out: {error}"));
            }
            self.kept_files.insert(source, file.ok());
        }
        Some(SurfaceMap { file: self.kept_files[&source].clone()?, wrap: self.sampling(texture).1, factors })
    }

    /// Whether it is magnified with no smoothing, and how it wraps.
    fn sampling(&self, texture: &schema::Texture) -> (bool, [Wrap; 2]) {
        let sampler = texture.sampler.and_then(|sampler| self.document.samplers.get(sampler));
        // OpenGL's numbers, as glTF uses them.
        let wrap = |code| match code {
            33071 => Wrap::Clamp,
            33648 => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        sampler.map_or_else(Default::default, |it| (it.mag_filter == 9728, [it.wrap_s, it.wrap_t].map(wrap)))
    }

    fn bytes(&self, image: &schema::Image) -> Result<Bytes<'a>, Unread> {
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Bytes::Own(self.data.view(view).map_err(Unread::Refused)?),
            (None, Some(uri)) => self.files.read(uri)?,
            (None, None) => return Err(Unread::Missing(Error::new("it has neither a uri nor a bufferView"))),
        };
        self.data.spend(bytes.len(), 1).map_err(Unread::Refused)?;
        Ok(bytes)
    }

    fn decode(&mut self, image: &schema::Image) -> Result<Image, Unread> {
        decode_image(&self.bytes(image)?, &mut self.pixels)
    }
}

fn source(texture: &schema::Texture) -> Option<usize> {
    texture.extensions["EXT_texture_webp"]["source"].as_u64().map(|source| source as usize).or(texture.source)
}

fn format(file: &[u8]) -> Result<ImageFormat> {
    match image::guess_format(file) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => Ok(format),
        _ => Err(Error::new("it is not PNG, JPEG or WebP")),
    }
}

impl SurfaceMap {
    /// Its pixels, which are plain numbers and not sRGB. `pixels_so_far` counts those of one model's maps, which are
    /// refused once they pass [`limits::TEXTURE_PIXELS`].
    pub fn decode(&self, pixels_so_far: &mut u64) -> Result<Image> {
        let image = decode_image(&self.file, pixels_so_far).map_err(|(Unread::Missing(e) | Unread::Refused(e))| e)?;
        Ok(Image { wrap: self.wrap, ..image })
    }
}

/// Decodes a PNG, JPEG or WebP file, and adds its pixels to those of the model so far.
pub fn decode_image(file: &[u8], pixels_so_far: &mut u64) -> Result<Image, Unread> {
    let damaged = |cause: &dyn std::fmt::Display| Unread::Missing(Error::new(cause));
    let refused = |cause: String| Err(Unread::Refused(Error::new(cause)));
    let format = format(file).map_err(Unread::Missing)?;
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    if format == ImageFormat::Png {
        // This bounds the decoder's own buffers, into which it inflates colour profiles and comments.
        let mut most = image::Limits::default();
        most.max_alloc = Some(PNG_SPARE_BYTES + 3 * file.len() as u64);
        reader.limits(most);
    }
    let decoder = reader.into_decoder().map_err(|error| damaged(&error))?;
    let (width, height) = decoder.dimensions();
    if format == ImageFormat::WebP && !is_one_webp_frame(file, [width, height]) {
        return Err(damaged(&"it is animated, or its picture is not the size of its canvas"));
    }
    let pixels = u64::from(width) * u64::from(height);
    if width.max(height) > limits::TEXTURE_SIDE {
        return refused(format!("it is {width} by {height} pixels; the limit is {} a side", limits::TEXTURE_SIDE));
    }
    if pixels == 0 || pixels > FREE_PIXELS.max(file.len() as u64 * PIXELS_PER_BYTE) {
        return Err(damaged(&format!("it claims {width} by {height} pixels in {} bytes", file.len())));
    }
    count_pixels(pixels, pixels_so_far)?;
    let rgba = DynamicImage::from_decoder(decoder).map_err(|error| damaged(&error))?.into_rgba8().into_raw();
    let file = if format == ImageFormat::WebP { Vec::new() } else { file.to_vec() };
    Ok(Image { width, height, rgba, file, ..Image::default() })
}

fn count_pixels(pixels: u64, so_far: &mut u64) -> Result<(), Unread> {
    *so_far += pixels;
    if *so_far > limits::TEXTURE_PIXELS {
        let cause = format!("the textures pass the limit of {} megapixels", limits::TEXTURE_PIXELS >> 20);
        return Err(Unread::Refused(Error::new(cause)));
    }
    Ok(())
}

/// A WebP's frames have sizes of their own, which its decoder allocates before it compares them with the canvas.
fn is_one_webp_frame(file: &[u8], canvas: [u32; 2]) -> bool {
    let mut rest = file.get(12..).unwrap_or_default();
    while let Some(([name @ .., a, b, c, d], body)) = rest.split_first_chunk::<8>() {
        let side = |at: usize| Some(u32::from(u16::from_le_bytes(*body.get(at..)?.first_chunk()?) & 0x3FFF));
        if name == b"ANMF" || (name == b"VP8 " && [side(6), side(8)] != canvas.map(Some)) {
            return false;
        }
        let length = u32::from_le_bytes([*a, *b, *c, *d]) as usize;
        rest = body.get(length.saturating_add(length % 2)..).unwrap_or_default();
    }
    true
}
