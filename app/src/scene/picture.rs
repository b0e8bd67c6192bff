//! The menu's pictures, drawn by the real renderer into interface textures, one a frame when frames have time.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use echoform_assets::{Bone, Face, Model};
use echoform_render::{Backdrop, Camera, DrawList, Look, Renderer, Result, Sky, Uploader};
use echoform_sim::Figure;
use glam::{Affine3A, Vec3, Vec4};

use super::models::Models;
use super::posing::Posing;
use super::scenery::sky_of;
use super::troupe::Acting;
use super::{Painter, palette};
use crate::session::{Costume, Place};

/// Above the numbers that egui gives its own textures.
const FIRST_TEXTURE: u64 = 1 << 48;
/// When no frame has had time for this many frames, one is made late instead: a menu must not stay blank.
const MOST_FRAMES_WAITED: u32 = 12;
/// How far a ruled floor reaches, and the gap between its lines, in the sitter's heights.
const FLOOR_REACH: f32 = 0.7;
const FLOOR_RULE: f32 = 0.25;

/// What one picture shows, as plain data that a worker can put together.
pub(crate) struct Picture {
    pub size_px: [u32; 2],
    pub camera: Camera,
    pub ground: Ground,
    pub bodies: Vec<(Arc<Costume>, Figure, Face, Look)>,
    pub things: Vec<(Arc<Model>, Affine3A)>,
    /// From, to, width in metres and colour. Nothing hides them.
    pub lines: Vec<(Vec3, Vec3, f32, Vec4)>,
}

pub(crate) enum Ground {
    /// Nothing but a floor, ruled so that travel shows, round a spot where someone of this height stands.
    Floor { spot_m: Vec3, height_m: f32 },
    /// A level, with where each of its nodes is.
    Level(Arc<Place>, Vec<Affine3A>),
}

/// A texture that pictures are drawn into. It is freed when this is dropped.
pub(crate) struct Print(Arc<Paper>);

struct Paper {
    texture: u64,
    is_drawn: AtomicBool,
}

impl Default for Print {
    fn default() -> Print {
        static NEXT: AtomicU64 = AtomicU64::new(FIRST_TEXTURE);
        Print(Arc::new(Paper { texture: NEXT.fetch_add(1, Relaxed), is_drawn: AtomicBool::new(false) }))
    }
}

impl Print {
    /// The renderer's number for it, once it has a picture.
    pub fn texture(&self) -> Option<u64> {
        self.0.is_drawn.load(Relaxed).then_some(self.0.texture)
    }
}

/// The pictures that are waiting to be drawn, oldest first.
#[derive(Default)]
pub(crate) struct Orders(Vec<(Weak<Paper>, Picture)>);

impl Orders {
    /// Asks for a picture, in place of any that the print is still waiting for.
    pub fn add(&mut self, print: &Print, picture: Picture) {
        let paper = Arc::downgrade(&print.0);
        match self.0.iter_mut().find(|(waiting, _)| waiting.ptr_eq(&paper)) {
            Some((_, waiting)) => *waiting = picture,
            None => self.0.push((paper, picture)),
        }
    }
}

/// Draws pictures on one GPU.
pub(crate) struct Darkroom {
    list: DrawList,
    posing: Posing,
    things: Models<Model>,
    prints: Vec<(Weak<Paper>, u64)>,
    frames_waited: u32,
}

impl Default for Darkroom {
    fn default() -> Darkroom {
        let (list, posing, things) = (DrawList::default(), Posing::default(), Models::new(Uploader::prop));
        Darkroom { list, posing, things, prints: Vec::new(), frames_waited: 0 }
    }
}

impl Darkroom {
    /// Draws the oldest picture whose models are on the GPU, and starts loading the others' in the painter's stores.
    pub fn develop(
        &mut self,
        orders: &mut Orders,
        painter: &mut Painter,
        renderer: &mut Renderer,
        has_time: bool,
    ) -> Result<()> {
        for (_, texture) in self.prints.extract_if(.., |(paper, _)| paper.strong_count() == 0) {
            renderer.free_ui_texture(texture);
        }
        self.things.advance(renderer).into_iter().for_each(|cause| tracing::warn!("A prop cannot be drawn: {cause}"));
        orders.0.retain(|(paper, _)| paper.strong_count() > 0);
        self.frames_waited = if orders.0.is_empty() { 0 } else { self.frames_waited.saturating_add(1) };
        if !has_time && self.frames_waited <= MOST_FRAMES_WAITED {
            return Ok(());
        }
        // Only the first few are loaded at once, or a page of avatars would all be in memory together.
        let mut first = orders.0.iter().take(3);
        let Some(ready) = first.position(|(_, picture)| self.fill(picture, painter, renderer.uploader()).is_some())
        else {
            // One whose model has failed must not hold up the rest.
            let shift = orders.0.len().min(usize::from(self.frames_waited.is_multiple_of(256)));
            orders.0.rotate_left(shift);
            return Ok(());
        };
        let (weak, picture) = orders.0.remove(ready);
        if let Some(paper) = weak.upgrade() {
            renderer.draw_picture(paper.texture, picture.size_px, &self.list)?;
            if !paper.is_drawn.swap(true, Relaxed) {
                self.prints.push((weak, paper.texture));
            }
        }
        self.list.clear();
        self.frames_waited = 0;
        Ok(())
    }

    /// Fills the list, unless a model is still loading.
    fn fill(&mut self, picture: &Picture, painter: &mut Painter, uploader: &Uploader) -> Option<()> {
        let ((places, outfits), list) = (painter.stores(), &mut self.list);
        picture.bodies.iter().for_each(|(costume, ..)| outfits.models.ask_for(costume, uploader));
        picture.things.iter().for_each(|(model, _)| self.things.ask_for(model, uploader));
        list.clear();
        list.set_camera(picture.camera);
        match &picture.ground {
            &Ground::Floor { spot_m, height_m } => {
                (list.backdrop, list.sky) = (Backdrop::Transparent, Sky::STUDIO);
                floor(spot_m, height_m, list);
            }
            Ground::Level(place, world_from_nodes) => {
                places.ask_for(place, uploader);
                (list.backdrop, list.sky) = (Backdrop::World, sky_of(place).0);
                list.add_posed(places.get(place)?, Affine3A::IDENTITY, |node| world_from_nodes[node], Look::default());
            }
        }
        self.posing.troupe.begin_frame(0.0, true);
        for (costume, figure, face, look) in &picture.bodies {
            let body = self.posing.character(outfits.of(costume)?, figure, &Acting::still(*face));
            body.draw(list, *look);
            if let Ground::Floor { height_m, .. } = picture.ground {
                for at_m in [Bone::LeftFoot, Bone::RightFoot, Bone::Hips].map(|bone| body.at(bone)) {
                    let shade = palette::SHADE.extend(0.7 / (1.0 + 4.0 * at_m.y.abs() / height_m));
                    list.shapes.blot(at_m.with_y(0.0), Vec3::Y, 0.13 * height_m + 0.25 * at_m.y.abs(), shade);
                }
            }
        }
        for (model, world_from_model) in &picture.things {
            list.add(self.things.get(model)?, *world_from_model, Look::default());
        }
        picture.lines.iter().for_each(|&(from, to, width_m, color)| list.on_top.line(from, to, width_m, color));
        Some(())
    }
}

/// A pool of light, with lines that stay where they are in the world and fade toward its edge.
fn floor(spot_m: Vec3, height_m: f32, list: &mut DrawList) {
    const PIECES_A_RULE: i32 = 4;
    let (reach_m, piece_m) = (FLOOR_REACH * height_m, FLOOR_RULE * height_m / PIECES_A_RULE as f32);
    list.shapes.blot(spot_m, Vec3::Y, 1.2 * reach_m, palette::PLAYER.extend(0.12));
    let (middle, pieces) = ((spot_m / piece_m).round().as_ivec3(), (reach_m / piece_m) as i32);
    for (x, z) in (-pieces..=pieces).flat_map(|x| (-pieces..=pieces).map(move |z| (middle.x + x, middle.z + z))) {
        let from_m = Vec3::new(x as f32, 0.0, z as f32) * piece_m;
        for (_, along) in [(z, Vec3::X), (x, Vec3::Z)].into_iter().filter(|(line, _)| line % PIECES_A_RULE == 0) {
            let pool = (1.0 - (from_m + along * piece_m / 2.0).distance_squared(spot_m) / reach_m.powi(2)).max(0.0);
            let color = palette::PLAYER.extend(0.35 * pool * pool);
            list.shapes.line(from_m, from_m + along * piece_m, 0.005 * height_m, color);
        }
    }
}
