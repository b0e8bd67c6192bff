//! Hands what egui has drawn to the renderer.

use echoform_render::{Renderer, Ui, UiVertex};
use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{FullOutput, TextureId};
use glam::Vec2;

/// Updates the renderer's textures, and replaces `ui` with the frame's triangles. The rest of `output` is the caller's.
pub(crate) fn paint(
    context: &egui::Context,
    output: &mut FullOutput,
    renderer: &mut Renderer,
    ui: &mut Ui,
) -> echoform_render::Result<()> {
    let textures = &mut output.textures_delta;
    let (changed, freed) = (std::mem::take(&mut textures.set), std::mem::take(&mut textures.free));
    for (id, deltas) in changed {
        for delta in deltas {
            let ImageData::Color(image) = &delta.image;
            let pixels = |pair: [usize; 2]| pair.map(|pixels| pixels as u32);
            renderer.set_ui_texture(
                number(id),
                delta.pos.map(pixels),
                pixels(image.size),
                bytemuck::cast_slice(&bytes(image)),
            )?;
        }
    }
    freed.into_iter().for_each(|id| renderer.free_ui_texture(number(id)));

    ui.clear();
    ui.size_points = Vec2::from_array(context.viewport_rect().size().into());
    for clipped in context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point) {
        if let Primitive::Mesh(mesh) = clipped.primitive {
            let clip = [clipped.clip_rect.min, clipped.clip_rect.max].map(|corner| Vec2::new(corner.x, corner.y));
            let vertex = |from: &Vertex| UiVertex {
                position: from.pos.into(),
                uv: from.uv.into(),
                color: from.color.to_array(),
            };
            ui.add(number(mesh.texture_id), clip, mesh.vertices.iter().map(vertex), &mesh.indices);
        }
    }
    Ok(())
}

fn bytes(image: &egui::ColorImage) -> Vec<[u8; 4]> {
    image.pixels.iter().map(egui::Color32::to_array).collect()
}

fn number(id: TextureId) -> u64 {
    match id {
        TextureId::Managed(number) => number,
        TextureId::User(number) => !number,
    }
}
