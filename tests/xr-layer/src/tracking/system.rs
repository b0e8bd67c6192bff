//! Says that the headset supports what the layer offers.

use openxr::sys::{self, Result as Code};

use super::chain;
use super::face::VISEME_PROPERTIES;
use crate::below::next;
use crate::state::with;

pub unsafe extern "system" fn get_system_properties(
    instance: sys::Instance,
    system: sys::SystemId,
    properties: *mut sys::SystemProperties,
) -> Code {
    let served = [
        sys::SystemBodyTrackingPropertiesFB::TYPE,
        sys::SystemPropertiesBodyTrackingFullBodyMETA::TYPE,
        sys::SystemPropertiesBodyTrackingFidelityMETA::TYPE,
        sys::SystemPropertiesBodyTrackingCalibrationMETA::TYPE,
        sys::SystemUserPresencePropertiesEXT::TYPE,
        sys::SystemFaceTrackingProperties2FB::TYPE,
        sys::SystemEyeGazeInteractionPropertiesEXT::TYPE,
        sys::SystemPassthroughPropertiesFB::TYPE,
        sys::StructureType::from_raw(VISEME_PROPERTIES),
    ];
    // SAFETY: the caller's chain is valid, and is left as it was. Each served structure has a flag after its header.
    unsafe {
        let (own, others): (Vec<_>, Vec<_>) = chain((*properties).next).partition(|link| served.contains(&link.0));
        let first = (*properties).next;
        // A validation layer below would object to structures of extensions that it has not seen enabled.
        let mut code = Code::SUCCESS;
        for link in others.iter().map(|link| link.1).chain([std::ptr::null_mut()]) {
            let rest = link.as_mut().map(|link| std::mem::take(&mut link.next));
            (*properties).next = link.cast();
            code = next!(GetSystemProperties(instance, system, properties));
            if let Some(rest) = rest {
                (*link).next = rest;
            }
        }
        (*properties).next = first;
        for (ty, link) in own {
            (*link.cast::<sys::SystemBodyTrackingPropertiesFB>()).supports_body_tracking = sys::TRUE;
            if ty == sys::SystemFaceTrackingProperties2FB::TYPE {
                let face = &mut *link.cast::<sys::SystemFaceTrackingProperties2FB>();
                face.supports_visual_face_tracking = with(|layer| !layer.situation.no_face_camera).into();
                face.supports_audio_face_tracking = sys::TRUE;
            }
        }
        code
    }
}
