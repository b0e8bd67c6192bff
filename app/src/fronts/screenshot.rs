//! Pictures of the game, drawn with no window.

use std::path::{Path, PathBuf};

use anyhow::Context;
use echoform_assets::{Image, write_atomically};
use echoform_render::{Backdrop, Camera, DrawList, Fov, Gpu, GpuOptions, OffscreenTarget, Renderer};
use image::ImageEncoder;

use super::screen::Screen;
use crate::builder::Builder;
use crate::options::{Options, Viewpoint};
use crate::scene::{self, Audience, Shot};
use crate::session::{Session, View};

const FIRST_PERSON_FOV_RAD: f32 = 1.3;
const STEREO_FOV_RAD: f32 = 1.6;
const FILM_FRAMES_PER_S: f64 = 20.0;
const EYE_SEPARATION_M: f32 = 0.064;

/// Takes pictures of one session, as the command line says to frame them.
pub(crate) struct Photographer {
    screen: Screen,
    list: DrawList,
    target: OffscreenTarget,
    renderer: Renderer,
    view: Viewpoint,
    eye_by_eye: bool,
    audience: Audience,
    aspect: f32,
}

impl Photographer {
    pub fn new(view: View<'_>, options: &Options, builder: &Builder) -> anyhow::Result<Photographer> {
        let renderer = scene::renderer(&Gpu::new(&GpuOptions::default())?, view.home, view.settings)?;
        let mut screen = Screen::new(renderer.uploader(), view, builder)?;
        screen.painter.wait_for_light(view);
        let audience = Audience::new(options);
        let (view, [width, height]) = (options.view(), options.size_px());
        let size = [if view == Viewpoint::Stereo { width / 2 } else { width }, height];
        // Mesa's software driver, before version 23, loses clipped triangles from a multiview pass's second eye.
        let eye_by_eye = view == Viewpoint::Stereo && renderer.gpu().is_software();
        let new_target =
            if view == Viewpoint::Stereo && !eye_by_eye { OffscreenTarget::stereo } else { OffscreenTarget::new };
        Ok(Photographer {
            screen,
            list: DrawList::default(),
            target: new_target(&renderer, size)?,
            eye_by_eye,
            renderer,
            view,
            audience,
            aspect: size[0] as f32 / size[1] as f32,
        })
    }

    /// The game as it is now.
    pub fn take(&mut self, session: &mut Session) -> anyhow::Result<Image> {
        let shot = self.shot(session.view());
        self.list.backdrop = Audience::backdrop(session.view());
        self.screen.build(session, &shot, &mut self.renderer, &mut self.list)?;
        let (mut picture, _) = self.renderer.capture(&mut self.target, &self.list)?;
        if self.eye_by_eye {
            self.list.set_camera(self.list.eyes[1]);
            let (right, _) = self.renderer.capture(&mut self.target, &self.list)?;
            let row_bytes = right.width as usize * 4;
            let rows = picture.rgba.chunks(row_bytes).zip(right.rgba.chunks(row_bytes));
            picture.rgba = rows.flat_map(|(left, right)| [left, right]).flatten().copied().collect();
            picture.width *= 2;
        }
        Ok(picture)
    }

    fn write(&mut self, session: &mut Session, path: &Path) -> anyhow::Result<()> {
        let picture = self.take(session).with_context(|| cannot_draw(path))?;
        save_png(path, &picture, self.list.backdrop == Backdrop::Transparent)
    }

    #[cfg(test)]
    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    fn shot(&mut self, view: View<'_>) -> Shot {
        let watched = self.audience.camera(view, self.aspect);
        let camera = match (watched, self.view) {
            (Some(camera), _) => camera,
            (None, Viewpoint::Third) => scene::portrait(view, self.aspect),
            (None, viewpoint) => Camera {
                world_from_eye: view.game.world_from_wearer(view.fraction) * view.game.live_body().eyes(),
                fov: Fov::symmetric(
                    if viewpoint == Viewpoint::Stereo { STEREO_FOV_RAD } else { FIRST_PERSON_FOV_RAD },
                    self.aspect,
                ),
            },
        };
        let shot = Shot::new(camera, watched.is_none() && self.view != Viewpoint::Third);
        if self.view == Viewpoint::Stereo { Shot { eyes: camera.stereo(EYE_SEPARATION_M), ..shot } } else { shot }
    }
}

/// The numbered pictures that `--frames` asks for.
pub(crate) struct Film {
    photographer: Photographer,
    folder: PathBuf,
    from_s: f64,
    written: u32,
}

impl Film {
    pub fn start(view: View<'_>, options: &Options, builder: &Builder) -> anyhow::Result<Option<Film>> {
        let Some(folder) = options.frames.clone() else { return Ok(None) };
        std::fs::create_dir_all(&folder).with_context(|| format!("{}: cannot make the folder", folder.display()))?;
        let photographer = Photographer::new(view, options, builder).with_context(|| cannot_draw(&folder))?;
        Ok(Some(Film { photographer, folder, from_s: options.frames_from.unwrap_or(0.0), written: 0 }))
    }

    /// Writes the next picture, if the clock has reached it.
    pub fn expose(&mut self, session: &mut Session) -> anyhow::Result<()> {
        if (session.clock_s() - self.from_s) * FILM_FRAMES_PER_S > f64::from(self.written) + 1e-6 {
            self.photographer.write(session, &self.folder.join(format!("{:05}.png", self.written)))?;
            self.written += 1;
        }
        Ok(())
    }
}

/// Writes the picture that `--screenshot` asks for, if it does.
pub(crate) fn write(session: &mut Session, options: &Options, builder: &Builder) -> anyhow::Result<()> {
    let Some(path) = &options.screenshot else { return Ok(()) };
    Photographer::new(session.view(), options, builder).with_context(|| cannot_draw(path))?.write(session, path)
}

fn cannot_draw(path: &Path) -> String {
    format!("{}: cannot draw the picture", path.display())
}

pub(crate) fn save_png(path: &Path, picture: &Image, has_alpha: bool) -> anyhow::Result<()> {
    let pixels = picture.rgba.as_chunks::<4>().0;
    let (channels, color) = match has_alpha {
        true => (4, image::ExtendedColorType::Rgba8),
        false => (3, image::ExtendedColorType::Rgb8),
    };
    let bytes: Vec<u8> = pixels.iter().flat_map(|pixel| &pixel[..channels]).copied().collect();
    let mut png = Vec::new();
    image::codecs::png::PngEncoder::new(&mut png).write_image(&bytes, picture.width, picture.height, color)?;
    Ok(write_atomically(path, &png)?)
}
