//! Hands what egui has drawn to the renderer.

use echoform_render::{Renderer, Result, Ui, UiVertex};
use egui::epaint::{ImageData, ImageDelta, Primitive, Vertex};
use egui::{Color32, FullOutput, Mesh, Rect, TextureId};
use glam::Vec2;

/// Updates the renderer's textures, and replaces `ui` with the frame's triangles. The rest of `output` is the caller's.
pub(crate) fn paint(
    context: &egui::Context,
    output: &mut FullOutput,
    renderer: &mut Renderer,
    ui: &mut Ui,
) -> Result<()> {
    let textures = &mut output.textures_delta;
    let (changed, freed) = (std::mem::take(&mut textures.set), std::mem::take(&mut textures.free));
    for (id, changes) in changed {
        changes.iter().try_for_each(|change| update_texture(renderer, number(id), change))?;
    }
    freed.into_iter().for_each(|id| renderer.free_ui_texture(number(id)));

    restart(ui, context.viewport_rect().size());
    for clipped in context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point) {
        if let Primitive::Mesh(mesh) = clipped.primitive {
            add_mesh(ui, number(mesh.texture_id), clipped.clip_rect, &mesh);
        }
    }
    Ok(())
}

pub(super) fn update_texture(renderer: &mut Renderer, texture: u64, change: &ImageDelta) -> Result<()> {
    let ImageData::Color(image) = &change.image;
    let rgba: Vec<_> = image.pixels.iter().map(Color32::to_array).collect();
    let pixels = |pair: [usize; 2]| pair.map(|pixels| pixels as u32);
    renderer.set_ui_texture(texture, change.pos.map(pixels), pixels(image.size), rgba.as_flattened())
}

pub(super) fn restart(ui: &mut Ui, size_points: egui::Vec2) {
    ui.clear();
    ui.size_points = Vec2::from_array(size_points.into());
}

pub(super) fn add_mesh(ui: &mut Ui, texture: u64, clip: Rect, mesh: &Mesh) {
    let clip = [clip.min, clip.max].map(|corner| Vec2::new(corner.x, corner.y));
    let vertex =
        |from: &Vertex| UiVertex { position: from.pos.into(), uv: from.uv.into(), color: from.color.to_array() };
    ui.add(texture, clip, mesh.vertices.iter().map(vertex), &mesh.indices);
}

fn number(id: TextureId) -> u64 {
    match id {
        TextureId::Managed(number) | TextureId::User(number) => number,
    }
}
