//! Passthrough by either route, and a log of what each frame is made of.

use openxr::sys::{self, EnvironmentBlendMode as Blend, Handle, Result as Code};

use crate::Link;
use crate::below::next;
use crate::state::with;

pub unsafe extern "system" fn enumerate_blend_modes(
    _: sys::Instance,
    _: sys::SystemId,
    _: sys::ViewConfigurationType,
    capacity: u32,
    count: *mut u32,
    modes: *mut Blend,
) -> Code {
    let offered = &[Blend::OPAQUE, Blend::ALPHA_BLEND][..1 + usize::from(with(|layer| layer.situation.alpha_blend))];
    // SAFETY: the caller passes a place for the count, and room for `capacity` modes.
    unsafe {
        *count = offered.len() as u32;
        if capacity >= *count {
            modes.copy_from(offered.as_ptr(), offered.len());
        }
    }
    Code::SUCCESS
}

fn set_running(part: usize, flags: sys::PassthroughFlagsFB, call: &str) -> Code {
    with(|layer| {
        layer.passthrough_runs[part] = flags.contains(sys::PassthroughFlagsFB::IS_RUNNING_AT_CREATION);
        layer.log(call);
    });
    Code::SUCCESS
}

pub unsafe extern "system" fn create_passthrough(
    _: sys::Session,
    info: *const sys::PassthroughCreateInfoFB,
    handle: *mut sys::PassthroughFB,
) -> Code {
    // SAFETY: the caller passes a structure and a place for the handle.
    unsafe {
        *handle = sys::PassthroughFB::from_raw(0x5EE);
        set_running(0, (*info).flags, "create passthrough feature")
    }
}

pub unsafe extern "system" fn create_passthrough_layer(
    _: sys::Session,
    info: *const sys::PassthroughLayerCreateInfoFB,
    handle: *mut sys::PassthroughLayerFB,
) -> Code {
    // SAFETY: the caller passes a structure and a place for the handle.
    unsafe {
        *handle = sys::PassthroughLayerFB::from_raw(0x5EE1);
        set_running(1, (*info).flags, &format!("create passthrough layer {:?}", (*info).purpose))
    }
}

pub unsafe extern "system" fn pause_passthrough(_: sys::PassthroughFB) -> Code {
    set_running(0, Default::default(), "pause passthrough feature")
}

pub unsafe extern "system" fn destroy_passthrough(_: sys::PassthroughFB) -> Code {
    set_running(0, Default::default(), "destroy passthrough feature")
}

pub unsafe extern "system" fn destroy_passthrough_layer(_: sys::PassthroughLayerFB) -> Code {
    set_running(1, Default::default(), "destroy passthrough layer")
}

/// Logs `frame STAMP with COUNT layers: BLEND_MODE`, then each layer from the back: `, room` or `, picture 24x27`,
/// with `see-through` before a picture that is blended by its premultiplied alpha.
pub unsafe extern "system" fn end_frame(session: sys::Session, info: *const sys::FrameEndInfo) -> Code {
    if with(|layer| layer.situation.link == Link::ClockBroken) {
        return Code::ERROR_TIME_INVALID;
    }
    // SAFETY: the caller passes as many layers as it says, each of the type that it is tagged with.
    with(|layer| unsafe {
        let info = *info;
        let (stamp, mode) = (layer.situation.stamp, info.environment_blend_mode);
        let mut line = format!("frame {stamp} with {} layers: {mode:?}", info.layer_count);
        if mode != Blend::OPAQUE && !layer.situation.alpha_blend {
            return layer.misuse("a blend mode that is not offered", Code::ERROR_ENVIRONMENT_BLEND_MODE_UNSUPPORTED);
        }
        let mut pictures = Vec::new();
        for header in (0..info.layer_count as usize).map(|index| *info.layers.add(index)) {
            if (*header).ty != sys::CompositionLayerPassthroughFB::TYPE {
                let size = (*(*header.cast::<sys::CompositionLayerProjection>()).views).sub_image.image_rect.extent;
                let blended = (*header).layer_flags == sys::CompositionLayerFlags::BLEND_TEXTURE_SOURCE_ALPHA;
                line +=
                    &format!(", {}picture {}x{}", if blended { "see-through " } else { "" }, size.width, size.height);
                pictures.push(header);
            } else if (*header).space != sys::Space::NULL {
                return layer.misuse("a passthrough layer with a space", Code::ERROR_VALIDATION_FAILURE);
            } else if layer.passthrough_runs == [true; 2] {
                line += ", room";
            } else {
                return layer.misuse("a passthrough layer that does not run", Code::ERROR_LAYER_INVALID);
            }
        }
        let passed = sys::FrameEndInfo {
            display_time: sys::Time::from_nanos(info.display_time.as_nanos() + layer.lag_ns),
            environment_blend_mode: Blend::OPAQUE,
            layer_count: pictures.len() as u32,
            layers: if pictures.is_empty() { std::ptr::null() } else { pictures.as_ptr() },
            ..info
        };
        let code = next!(EndFrame(session, &passed));
        layer.log(line);
        code
    })
}
