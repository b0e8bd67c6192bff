//! Decodes the images that materials use, each once.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::accessor::Data;
use super::container::{SideFiles, Unread};
use super::{Textures, lookup, schema};
use crate::{Error, Image, Model, Result, Wrap, limits};

/// An image of more than `FREE_PIXELS` must have a byte for each `PIXELS_PER_BYTE`, so a bare header gets no memory.
const FREE_PIXELS: u64 = 1024 * 1024;
const PIXELS_PER_BYTE: u64 = 16_384;

/// The images decoded so far.
pub struct Images<'a> {
    document: &'a schema::Document,
    data: &'a Data<'a>,
    files: &'a SideFiles,
    textures: Textures,
    places: HashMap<usize, Option<usize>>,
    images: Vec<Image>,
    kept_files: HashMap<usize, Option<Arc<[u8]>>>,
    pixels: u64,
    warnings: Vec<String>,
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
        let index = texture.and_then(|texture| usize::try_from(texture.index).ok());
        let Some(index) = index.filter(|_| self.textures == Textures::Decode) else { return Ok(None) };
        let texture = lookup("textures", &self.document.textures, index)?;
        let webp = texture.extensions["EXT_texture_webp"]["source"].as_u64().map(|source| source as usize);
        let Some(source) = webp.or(texture.source) else { return Ok(None) };
        if let Some(&place) = self.places.get(&source) {
            return Ok(place);
        }
        let place = match self.decode(lookup("images", &self.document.images, source)?) {
            Ok(mut image) => {
                if let Some(sampler) = texture.sampler.and_then(|sampler| self.document.samplers.get(sampler)) {
                    image.nearest = sampler.mag_filter == 9728;
                    image.wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
                        33071 => Wrap::Clamp,
                        33648 => Wrap::Mirror,
                        _ => Wrap::Repeat,
                    });
                }
                self.images.push(image);
                Some(self.images.len() - 1)
            }
            Err(Unread::Missing(error)) => {
                self.warnings.push(format!("images[{source}] is left out: {error}"));
                None
            }
            Err(Unread::Refused(error)) => return Err(error.at(format!("images[{source}]"))),
        };
        self.places.insert(source, place);
        Ok(place)
    }

    /// The PNG or JPEG file of a texture that is not drawn. Nothing depends on it, so any trouble just leaves it out.
    pub fn file(&mut self, texture: Option<&schema::TextureUse>) -> Option<Arc<[u8]>> {
        let texture = texture.filter(|texture| self.textures == Textures::Decode && texture.tex_coord == 0)?;
        let source = self.document.textures.get(usize::try_from(texture.index).ok()?)?.source?;
        if !self.kept_files.contains_key(&source) {
            let file = self.bytes(self.document.images.get(source)?).ok();
            let is_plain =
                |file: &Cow<[u8]>| matches!(image::guess_format(file), Ok(ImageFormat::Png | ImageFormat::Jpeg));
            self.kept_files.insert(source, file.filter(is_plain).map(Arc::from));
        }
        self.kept_files[&source].clone()
    }

    fn bytes(&self, image: &schema::Image) -> Result<Cow<'a, [u8]>, Unread> {
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => {
                let bytes = self.data.view(view).map_err(Unread::Refused)?;
                self.data.spend(bytes.len(), 1).map_err(Unread::Refused)?;
                Ok(Cow::Borrowed(bytes))
            }
            (None, Some(uri)) => self.files.read(uri).map(Cow::Owned),
            (None, None) => Err(Unread::Missing(Error::new("it has neither a uri nor a bufferView"))),
        }
    }

    fn decode(&mut self, image: &schema::Image) -> Result<Image, Unread> {
        let damaged = |cause: &dyn std::fmt::Display| Unread::Missing(Error::new(cause));
        let refused = |cause: String| Err(Unread::Refused(Error::new(cause)));
        let file = self.bytes(image)?;
        let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(&file) else {
            return Err(damaged(&"it is not PNG, JPEG or WebP"));
        };
        let decoder = ImageReader::with_format(Cursor::new(&*file), format).into_decoder().map_err(|e| damaged(&e))?;
        let (width, height) = decoder.dimensions();
        let pixels = u64::from(width) * u64::from(height);
        if width.max(height) > limits::TEXTURE_SIDE {
            return refused(format!("it is {width} by {height} pixels; the limit is {} a side", limits::TEXTURE_SIDE));
        }
        if pixels == 0 || pixels > FREE_PIXELS.max(file.len() as u64 * PIXELS_PER_BYTE) {
            return Err(damaged(&format!("it claims {width} by {height} pixels in {} bytes", file.len())));
        }
        self.pixels += pixels;
        if self.pixels > limits::TEXTURE_PIXELS {
            return refused(format!("the textures pass the limit of {} megapixels", limits::TEXTURE_PIXELS >> 20));
        }
        let rgba = DynamicImage::from_decoder(decoder).map_err(|error| damaged(&error))?.into_rgba8().into_raw();
        let file = if format == ImageFormat::WebP { Vec::new() } else { file.into_owned() };
        Ok(Image { width, height, rgba, file, ..Image::default() })
    }
}
