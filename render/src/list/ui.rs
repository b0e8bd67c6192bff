//! Interface triangles, in the form that egui makes them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use echoform_assets::Rigid;
use glam::Vec2;

/// A corner of an interface triangle.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct UiVertex {
    /// In points from the top left.
    pub position: [f32; 2],
    /// In the texture, from 0 to 1.
    pub uv: [f32; 2],
    /// Premultiplied sRGB.
    pub color: [u8; 4],
}

#[derive(Clone, Debug)]
pub(crate) struct UiBatch {
    pub texture: u64,
    pub clip: [Vec2; 2],
    pub indices: Range<u32>,
}

/// Textured, clipped triangles, drawn in order.
#[derive(Clone, Debug, Default)]
pub struct Ui {
    /// The size of the whole surface in points. The triangles are stretched to fill their target.
    pub size_points: Vec2,
    pub(crate) vertices: Vec<UiVertex>,
    pub(crate) indices: Vec<u32>,
    pub(crate) batches: Vec<UiBatch>,
}

impl Ui {
    /// Removes all triangles.
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.indices.clear();
        self.batches.clear();
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    pub(crate) fn digest(&self) -> u32 {
        let mut digest = crc32fast::Hasher::new();
        digest.update(bytemuck::bytes_of(&self.size_points));
        digest.update(bytemuck::cast_slice(&self.vertices));
        digest.update(bytemuck::cast_slice(&self.indices));
        for UiBatch { texture, clip, indices } in &self.batches {
            digest.update(bytemuck::bytes_of(&[*texture, indices.end.into()]));
            digest.update(bytemuck::bytes_of(clip));
        }
        digest.finalize()
    }

    /// Adds a mesh that shows between the two corners of `clip`, in points. `texture` is an id given to
    /// [`Renderer::set_ui_texture`](crate::Renderer::set_ui_texture). Triangles with an index out of range are left out.
    pub fn add(
        &mut self,
        texture: u64,
        clip: [Vec2; 2],
        vertices: impl IntoIterator<Item = UiVertex>,
        indices: &[u32],
    ) {
        let (first_vertex, first_index) = (self.vertices.len() as u32, self.indices.len() as u32);
        self.vertices.extend(vertices);
        let count = self.vertices.len() as u32 - first_vertex;
        let whole = indices.as_chunks::<3>().0.iter().filter(|triangle| triangle.iter().all(|&index| index < count));
        self.indices.extend(whole.flatten().map(|index| first_vertex + index));
        let end = self.indices.len() as u32;
        match self.batches.last_mut() {
            Some(last) if last.texture == texture && last.clip == clip => last.indices.end = end,
            _ => self.batches.push(UiBatch { texture, clip, indices: first_index..end }),
        }
    }
}

/// An interface on a flat rectangle in the world. Nothing solid hides it, so a wall never swallows a menu.
#[derive(Clone, Debug)]
pub struct Panel {
    /// What is on it. While that is empty there is no panel.
    pub ui: Ui,
    /// The pose of its middle. It is read from its +Z side, with +X to the right.
    pub world_from_panel: Rigid,
    /// Its width and height.
    pub size_m: Vec2,
    /// How finely its texture is drawn.
    pub pixels_per_point: f32,
    #[doc(hidden)]
    pub _more: (),
}

impl Default for Panel {
    fn default() -> Panel {
        Panel {
            _more: (),
            ui: Ui::default(),
            world_from_panel: Rigid::IDENTITY,
            size_m: Vec2::ONE,
            pixels_per_point: 1.5,
        }
    }
}
