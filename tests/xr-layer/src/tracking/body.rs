//! `XR_FB_body_tracking` and META's additions, as a Quest has them.

use glam::Quat;
use openxr::sys::{self, Handle, Result as Code};

use super::{chain, to_xr, valid};
use crate::performer::meta_parent;
use crate::state::with;
use crate::{BodyFault, META, SkeletonForm};

pub unsafe extern "system" fn create_tracker(
    _: sys::Session,
    info: *const sys::BodyTrackerCreateInfoFB,
    tracker: *mut sys::BodyTrackerFB,
) -> Code {
    // SAFETY: the caller passes a structure and a place for the handle.
    let (info, tracker) = unsafe { (&*info, &mut *tracker) };
    with(|layer| {
        if layer.situation.body_fault == BodyFault::Refused {
            return Code::ERROR_PERMISSION_INSUFFICIENT;
        }
        let count = match info.body_joint_set {
            sys::BodyJointSetFB::DEFAULT => 70,
            sys::BodyJointSetFB::FULL_BODY_M if layer.has(META[0]) => 84,
            _ => return layer.misuse("an unknown body joint set", Code::ERROR_VALIDATION_FAILURE),
        };
        layer.body_joint_count = count;
        layer.log(format_args!("create body tracker {count}"));
        *tracker = sys::BodyTrackerFB::from_raw(0xB0D1);
        Code::SUCCESS
    })
}

pub unsafe extern "system" fn destroy_tracker(_: sys::BodyTrackerFB) -> Code {
    with(|layer| layer.log("destroy body tracker"));
    Code::SUCCESS
}

pub unsafe extern "system" fn locate_joints(
    _: sys::BodyTrackerFB,
    info: *const sys::BodyJointsLocateInfoFB,
    found: *mut sys::BodyJointLocationsFB,
) -> Code {
    // SAFETY: the caller passes both structures, room for `joint_count` joints, and a valid chain.
    with(|layer| unsafe {
        let (time, found) = ((*info).time, &mut *found);
        if found.joint_count as usize != layer.body_joint_count {
            return layer.misuse("the wrong number of body joints", Code::ERROR_VALIDATION_FAILURE);
        }
        let fault = layer.situation.body_fault;
        let performer = layer.performer(time).filter(|_| fault != BodyFault::Dropout && layer.has_focus());
        (found.is_active, found.confidence) = (performer.is_some().into(), 0.9);
        (found.skeleton_changed_count, found.time) = (layer.skeleton_changes, time);
        let joints = std::slice::from_raw_parts_mut(found.joint_locations, layer.body_joint_count);
        joints.fill(sys::BodyJointLocationFB { location_flags: Default::default(), pose: Default::default() });
        for (joint, mut pose) in joints.iter_mut().zip(performer.map(|it| it.meta_body()).unwrap_or_default()) {
            if fault == BodyFault::ZeroQuaternions {
                pose.rotation = Quat::from_array([0.0; 4]);
            }
            *joint = sys::BodyJointLocationFB { location_flags: valid(), pose: to_xr(pose) };
        }
        for (ty, link) in chain(found.next) {
            if ty == sys::BodyTrackingFidelityStatusMETA::TYPE {
                (*link.cast::<sys::BodyTrackingFidelityStatusMETA>()).fidelity = sys::BodyTrackingFidelityMETA::HIGH;
            } else if ty == sys::BodyTrackingCalibrationStatusMETA::TYPE {
                let calibrated = sys::BodyTrackingCalibrationStateMETA::VALID;
                (*link.cast::<sys::BodyTrackingCalibrationStatusMETA>()).status = calibrated;
            }
        }
        Code::SUCCESS
    })
}

pub unsafe extern "system" fn get_skeleton(_: sys::BodyTrackerFB, skeleton: *mut sys::BodySkeletonFB) -> Code {
    // SAFETY: the caller passes a structure with room for `joint_count` joints.
    let joints = unsafe { std::slice::from_raw_parts_mut((*skeleton).joints, (*skeleton).joint_count as usize) };
    with(|layer| {
        let Some(t_pose) = layer.t_pose().filter(|_| joints.len() == layer.body_joint_count) else {
            return layer.misuse("the wrong number of skeleton joints", Code::ERROR_VALIDATION_FAILURE);
        };
        if layer.situation.skeleton == SkeletonForm::Missing {
            return Code::ERROR_RUNTIME_FAILURE;
        }
        let poses = t_pose.meta_skeleton();
        for (index, joint) in joints.iter_mut().enumerate() {
            let (mut pose, parent) = (poses[index], meta_parent(index));
            match (layer.situation.skeleton, parent) {
                (SkeletonForm::Relative, Some(parent)) => pose = poses[parent].inverse() * pose,
                (SkeletonForm::ZeroQuaternions, _) => pose.rotation = Quat::from_array([0.0; 4]),
                _ => {}
            }
            let parent_joint = parent.map_or(-1, |parent| parent as i32);
            *joint = sys::BodySkeletonJointFB { joint: index as i32, parent_joint, pose: to_xr(pose) };
        }
        layer.log("get skeleton");
        Code::SUCCESS
    })
}

pub unsafe extern "system" fn request_fidelity(_: sys::BodyTrackerFB, level: sys::BodyTrackingFidelityMETA) -> Code {
    with(|layer| layer.log(format_args!("request fidelity {level:?}")));
    Code::SUCCESS
}

pub unsafe extern "system" fn suggest_height(
    _: sys::BodyTrackerFB,
    info: *const sys::BodyTrackingCalibrationInfoMETA,
) -> Code {
    // SAFETY: the caller passes a structure.
    let height_m = unsafe { (*info).body_height };
    with(|layer| {
        if !(0.5..=3.0).contains(&height_m) {
            return layer.misuse("a height out of range", Code::ERROR_VALIDATION_FAILURE);
        }
        layer.log(format_args!("suggest height {height_m:.2}"));
        Code::SUCCESS
    })
}

pub unsafe extern "system" fn reset_height(_: sys::BodyTrackerFB) -> Code {
    with(|layer| layer.log("reset height"));
    Code::SUCCESS
}
