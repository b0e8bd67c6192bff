//! `XR_FB_body_tracking` and META's additions to it.

use std::ptr;

use openxr::sys::{self, Handle};

use crate::raw::{Complaint, blank, check, link};
use crate::stage::Locator;
use crate::{Body, BodyStatus, Capabilities, pose};

const UPPER_BODY_JOINTS: usize = 70;

/// Owns a body tracker, which `openxr` does not wrap.
pub(crate) struct BodyTracker {
    session: openxr::Session<openxr::Vulkan>,
    functions: openxr::raw::BodyTrackingFB,
    handle: sys::BodyTrackerFB,
    count: usize,
    has_fidelity: bool,
    has_height: bool,
    /// The runtime's `skeletonChangedCount` when the skeleton was last fetched.
    fetched: Option<u32>,
    complaints: [Complaint; 2],
}

impl BodyTracker {
    /// The best tracker on offer, or why there is none.
    pub fn new(session: &openxr::Session<openxr::Vulkan>, offered: &Capabilities) -> Result<BodyTracker, BodyStatus> {
        let extensions = session.instance().exts();
        let functions = extensions.fb_body_tracking.ok_or(BodyStatus::NoExtension)?;
        if !offered.body {
            return Err(BodyStatus::Unsupported);
        }
        let create = |body_joint_set, count| {
            let info = sys::BodyTrackerCreateInfoFB { body_joint_set, ..blank!(sys::BodyTrackerCreateInfoFB) };
            let mut handle = sys::BodyTrackerFB::NULL;
            // SAFETY: the session is alive and both pointers are to locals.
            check(unsafe { (functions.create_body_tracker)(session.as_raw(), &info, &mut handle) })?;
            Ok::<_, sys::Result>((handle, count))
        };
        let full = offered.full_body.then(|| create(sys::BodyJointSetFB::FULL_BODY_M, Body::MAX_JOINTS).ok());
        let created = full.flatten().map_or_else(|| create(sys::BodyJointSetFB::DEFAULT, UPPER_BODY_JOINTS), Ok);
        let (handle, count) = created.map_err(|code| {
            tracing::warn!("xrCreateBodyTrackerFB failed with XR_{code:?}");
            if code == sys::Result::ERROR_PERMISSION_INSUFFICIENT {
                BodyStatus::Refused
            } else {
                BodyStatus::Unsupported
            }
        })?;
        if let Some(fidelity) = extensions.meta_body_tracking_fidelity.filter(|_| offered.body_fidelity) {
            // SAFETY: the tracker was just created. This is only a wish, and `locate` reports whether it came true.
            unsafe { (fidelity.request_body_tracking_fidelity)(handle, sys::BodyTrackingFidelityMETA::HIGH) };
        }
        let (has_fidelity, has_height) = (offered.body_fidelity, offered.body_height);
        let (session, complaints) = (session.clone(), Default::default());
        Ok(BodyTracker { session, functions, handle, count, has_fidelity, has_height, fetched: None, complaints })
    }

    /// Tells the runtime the user's height, or to measure it again. Returns whether it agreed.
    pub fn set_height(&self, height_m: Option<f32>) -> bool {
        let calibration = self.session.instance().exts().meta_body_tracking_calibration;
        let Some(calibration) = calibration.filter(|_| self.has_height) else { return false };
        let code = match height_m {
            Some(body_height) if body_height > 0.5 && body_height < 3.0 => {
                let info = blank!(sys::BodyTrackingCalibrationInfoMETA);
                let info = sys::BodyTrackingCalibrationInfoMETA { body_height, ..info };
                // SAFETY: the tracker is alive, and `info` outlives the call.
                unsafe { (calibration.suggest_body_tracking_calibration_override)(self.handle, &info) }
            }
            Some(_) => return false,
            // SAFETY: the tracker is alive.
            None => unsafe { (calibration.reset_body_tracking_calibration)(self.handle) },
        };
        check(code).is_ok()
    }

    /// Fills in `body`. A failure only makes it inactive: the frame calls report a lost session.
    pub fn locate(&mut self, locator: &Locator, body: &mut Body) {
        let mut fidelity = blank!(sys::BodyTrackingFidelityStatusMETA);
        let mut calibration = blank!(sys::BodyTrackingCalibrationStatusMETA);
        let mut chain = ptr::null_mut();
        if self.has_fidelity {
            link(&mut chain, &mut fidelity, |it| &mut it.next);
        }
        if self.has_height {
            link(&mut chain, &mut calibration, |it| &mut it.next);
        }
        let unknown = sys::BodyJointLocationFB { location_flags: Default::default(), pose: Default::default() };
        let mut joints = [unknown; Body::MAX_JOINTS];
        let mut found = sys::BodyJointLocationsFB {
            next: chain,
            joint_count: self.count as u32,
            joint_locations: joints.as_mut_ptr(),
            ..blank!(sys::BodyJointLocationsFB)
        };
        let info = sys::BodyJointsLocateInfoFB {
            base_space: locator.space.as_raw(),
            time: locator.time,
            ..blank!(sys::BodyJointsLocateInfoFB)
        };
        // SAFETY: the tracker and the space are alive, `joints` has room for `count`, and the chain is of locals.
        let located = check(unsafe { (self.functions.locate_body_joints)(self.handle, &info, &mut found) });
        body.status = match self.complaints[0].log("xrLocateBodyJointsFB", located) {
            // The specification leaves the joints undefined then, even those of an active body.
            Ok(_) if calibration.status == sys::BodyTrackingCalibrationStateMETA::INVALID => BodyStatus::Inactive,
            Ok(_) if found.is_active.into() => BodyStatus::Active,
            Err(sys::Result::ERROR_PERMISSION_INSUFFICIENT) => BodyStatus::Refused,
            _ => BodyStatus::Inactive,
        };
        if body.status != BodyStatus::Active {
            return;
        }
        body.count = self.count;
        body.confidence = found.confidence;
        body.high_fidelity = fidelity.fidelity == sys::BodyTrackingFidelityMETA::HIGH;
        body.calibrating = calibration.status == sys::BodyTrackingCalibrationStateMETA::CALIBRATING;
        for (joint, located) in body.joints.iter_mut().zip(joints) {
            let pose = pose::from_xr(located.pose);
            let usable = pose::is_valid(located.location_flags) && pose.iter().all(|number| number.is_finite());
            *joint = if usable { locator.to_stage(pose) } else { pose::UNKNOWN };
        }
        if self.fetched != Some(found.skeleton_changed_count) && self.fetch_skeleton(body).is_ok() {
            self.fetched = Some(found.skeleton_changed_count);
        }
    }

    fn fetch_skeleton(&mut self, body: &mut Body) -> openxr::Result<()> {
        let unknown = sys::BodySkeletonJointFB { joint: 0, parent_joint: -1, pose: Default::default() };
        let mut joints = [unknown; Body::MAX_JOINTS];
        let mut skeleton = sys::BodySkeletonFB {
            joint_count: self.count as u32,
            joints: joints.as_mut_ptr(),
            ..blank!(sys::BodySkeletonFB)
        };
        // SAFETY: the tracker is alive, and `joints` has room for `count`.
        let fetched = check(unsafe { (self.functions.get_body_skeleton)(self.handle, &mut skeleton) });
        self.complaints[1].log("xrGetBodySkeletonFB", fetched)?;
        body.skeleton = joints.map(|joint| pose::from_xr(joint.pose));
        body.skeleton_version = body.skeleton_version.wrapping_add(1).max(1);
        Ok(())
    }
}

impl Drop for BodyTracker {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner, and `self.session` has kept its parent alive.
        unsafe { (self.functions.destroy_body_tracker)(self.handle) };
    }
}
