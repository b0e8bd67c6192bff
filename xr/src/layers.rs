//! What the compositor is given at the end of a frame: the picture, and behind it the real room if that is wanted.

use openxr::sys::Handle;
use openxr::{
    CompositionLayerBase, CompositionLayerFlags as Flags, EnvironmentBlendMode as Blend, PassthroughFlagsFB, sys,
};

use crate::error::During;
use crate::raw::blank;
use crate::stage::Locator;
use crate::swapchain::Swapchain;
use crate::{Error, ErrorKind, Result};

/// The two ways of showing the room.
enum Room {
    Blended,
    /// The layer is dropped before the feature that it belongs to.
    Layer {
        layer: openxr::PassthroughLayerFB,
        _feature: openxr::Passthrough,
    },
}

pub(crate) struct Layers {
    pub stream: openxr::FrameStream<openxr::Vulkan>,
    /// The part of each eye's image that is shown, from its top left corner.
    pub drawn_px: [u32; 2],
    modes: Vec<Blend>,
    room: Option<Room>,
}

impl Layers {
    pub fn new(stream: openxr::FrameStream<openxr::Vulkan>, modes: &[Blend]) -> Layers {
        Layers { stream, drawn_px: [u32::MAX; 2], modes: modes.to_vec(), room: None }
    }

    pub fn show_room(&mut self, session: &openxr::Session<openxr::Vulkan>, shown: bool) -> Result<()> {
        if !shown {
            self.room = None;
        } else if self.modes.contains(&Blend::ALPHA_BLEND) {
            self.room = Some(Room::Blended);
        } else if session.instance().exts().fb_passthrough.is_none() {
            return Err(Error::new(ErrorKind::Unsupported, "this OpenXR runtime has no passthrough"));
        } else if self.room.is_none() {
            // Both are made running, because `Passthrough::start` in openxr 0.22 pauses.
            let (running, purpose) =
                (PassthroughFlagsFB::IS_RUNNING_AT_CREATION, openxr::PassthroughLayerPurposeFB::RECONSTRUCTION);
            let feature = session.create_passthrough(running).during("xrCreatePassthroughFB")?;
            let layer = session.create_passthrough_layer(&feature, running, purpose);
            self.room = Some(Room::Layer { layer: layer.during("xrCreatePassthroughLayerFB")?, _feature: feature });
        }
        Ok(())
    }

    pub fn shows_room(&self) -> bool {
        self.room.is_some()
    }

    /// Acts on what the runtime says of its passthrough. Losing the room is no reason to lose the session.
    pub fn mend_room(&mut self, session: &openxr::Session<openxr::Vulkan>, news: sys::PassthroughStateChangedFlagsFB) {
        use sys::PassthroughStateChangedFlagsFB as News;
        if news.contains(News::NON_RECOVERABLE_ERROR) {
            tracing::warn!("The runtime's passthrough has failed; the headset may need a restart");
            self.room = None;
        } else if news.contains(News::REINIT_REQUIRED) && matches!(self.room, Some(Room::Layer { .. })) {
            // The old one goes first, because a session can have only one.
            self.room = None;
            if let Err(error) = self.show_room(session, true) {
                tracing::warn!("Passthrough could not be started again: {error}");
            }
        }
    }

    fn blend_mode(&self) -> Blend {
        match self.room {
            Some(Room::Blended) => Blend::ALPHA_BLEND,
            _ if self.modes.contains(&Blend::OPAQUE) => Blend::OPAQUE,
            _ => self.modes.first().copied().unwrap_or(Blend::OPAQUE),
        }
    }

    /// Ends the frame, with the picture that was drawn for these views if there is one.
    pub fn submit(&mut self, locator: &Locator, picture: Option<(&Swapchain, [sys::View; 2])>) -> openxr::Result<()> {
        let (time, mode) = (locator.time, self.blend_mode());
        let room = match &self.room {
            Some(Room::Layer { layer, .. }) => Some(sys::CompositionLayerPassthroughFB {
                // Validation wants some flag to be set, though nothing lies behind this layer.
                flags: sys::CompositionLayerFlags::BLEND_TEXTURE_SOURCE_ALPHA,
                // The specification demands this, though older validation layers refuse it.
                space: sys::Space::NULL,
                layer_handle: layer.as_raw(),
                ..blank!(sys::CompositionLayerPassthroughFB)
            }),
            _ => None,
        };
        // SAFETY: `openxr` does not export its wrapper for this layer. Its base is the header that every layer starts with.
        let room = room.as_ref().map(|room| unsafe { &*std::ptr::from_ref(room).cast::<CompositionLayerBase<_>>() });
        let Some((swapchain, views)) = picture else { return self.stream.end(time, mode, room.as_slice()) };
        let whole = swapchain.images.extent;
        let extent = openxr::Extent2Di {
            width: self.drawn_px[0].clamp(1, whole.width) as i32,
            height: self.drawn_px[1].clamp(1, whole.height) as i32,
        };
        let views = [0, 1].map(|eye| {
            let image = openxr::SwapchainSubImage::new()
                .swapchain(&swapchain.chain)
                .image_array_index(eye as u32)
                .image_rect(openxr::Rect2Di { offset: Default::default(), extent });
            openxr::CompositionLayerProjectionView::new().pose(views[eye].pose).fov(views[eye].fov).sub_image(image)
        });
        let flags = if self.room.is_some() { Flags::BLEND_TEXTURE_SOURCE_ALPHA } else { Flags::EMPTY };
        let picture = openxr::CompositionLayerProjection::new().layer_flags(flags).space(locator.space).views(&views);
        match room {
            Some(room) => self.stream.end(time, mode, &[room, &picture]),
            None => self.stream.end(time, mode, &[&picture]),
        }
    }
}
