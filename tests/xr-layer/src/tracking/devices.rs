//! The head, controllers, the gaze, bare hands and Vive trackers: on the performer if there is one, and recentred.

use echoform_assets::{Rigid, Side};
use glam::{Quat, Vec3};
use openxr::sys::{self, Handle, ReferenceSpaceType as Reference, Result as Code};

use super::{from_xr, path_text, to_xr, valid};
use crate::below::next;
use crate::performer::{INDEX_TIP, THUMB_TIP};
use crate::state::{Spot, with};
use crate::{FACE, TRACKERS};

const TRACKER_PREFIX: &str = "/user/vive_tracker_htcx/role/";
const GRIP_SUFFIX: &str = "/input/grip/pose";
const GAZE_INPUT: &str = "/user/eyes_ext/input/gaze_ext/pose";
const ROLES: [&str; 13] = [
    "handheld_object",
    "left_foot",
    "right_foot",
    "left_shoulder",
    "right_shoulder",
    "left_elbow",
    "right_elbow",
    "left_knee",
    "right_knee",
    "waist",
    "chest",
    "camera",
    "keyboard",
];

fn tracker_role(input: &str) -> Option<&str> {
    input.strip_prefix(TRACKER_PREFIX)?.strip_suffix(GRIP_SUFFIX).filter(|role| ROLES.contains(role))
}

pub unsafe extern "system" fn suggest_bindings(
    instance: sys::Instance,
    info: *const sys::InteractionProfileSuggestedBinding,
) -> Code {
    // SAFETY: the caller passes a structure with as many bindings as it says, and it is passed on.
    with(|layer| unsafe {
        let profile = path_text((*info).interaction_profile);
        let bindings = std::slice::from_raw_parts((*info).suggested_bindings, (*info).count_suggested_bindings as _);
        let inputs: Vec<_> = bindings.iter().map(|it| (it.action.into_raw(), path_text(it.binding))).collect();
        let code = if profile == "/interaction_profiles/htc/vive_tracker_htcx" {
            let known = layer.has(TRACKERS) && inputs.iter().all(|input| tracker_role(&input.1).is_some());
            if known { Code::SUCCESS } else { Code::ERROR_PATH_UNSUPPORTED }
        } else if profile == "/interaction_profiles/ext/eye_gaze_interaction" {
            let known = layer.has(FACE[2]) && inputs.iter().all(|input| input.1 == GAZE_INPUT);
            if known { Code::SUCCESS } else { Code::ERROR_PATH_UNSUPPORTED }
        } else if layer.situation.only_profile.as_ref().is_some_and(|only| !profile.ends_with(only)) {
            return Code::SUCCESS;
        } else {
            next!(SuggestInteractionProfileBindings(instance, info))
        };
        if code == Code::SUCCESS {
            layer.log(format_args!("bind {profile}"));
            layer
                .pose_inputs
                .extend(inputs.into_iter().filter(|input| input.1.ends_with(GRIP_SUFFIX) || input.1 == GAZE_INPUT));
        }
        code
    })
}

pub unsafe extern "system" fn create_action_space(
    session: sys::Session,
    info: *const sys::ActionSpaceCreateInfo,
    space: *mut sys::Space,
) -> Code {
    // SAFETY: the caller's arguments are passed on.
    let (code, info, space) = unsafe { (next!(CreateActionSpace(session, info, space)), *info, *space) };
    let side = if path_text(info.subaction_path).ends_with("left") { Side::Left } else { Side::Right };
    with(|layer| {
        if let Some(input) = layer.pose_inputs.get(&info.action.into_raw()) {
            let spot = tracker_role(input).map_or(Spot::Grip(side), |role| Spot::Tracker(role.to_owned()));
            layer.spots.insert(space.into_raw(), if input == GAZE_INPUT { Spot::Gaze } else { spot });
        }
    });
    code
}

pub unsafe extern "system" fn create_reference_space(
    session: sys::Session,
    info: *const sys::ReferenceSpaceCreateInfo,
    space: *mut sys::Space,
) -> Code {
    // SAFETY: the caller's arguments are passed on.
    let (code, info, space) = unsafe { (next!(CreateReferenceSpace(session, info, space)), *info, *space) };
    with(|layer| layer.spots.insert(space.into_raw(), Spot::Reference(info.reference_space_type)));
    code
}

pub unsafe extern "system" fn get_action_state_pose(
    session: sys::Session,
    info: *const sys::ActionStateGetInfo,
    state: *mut sys::ActionStatePose,
) -> Code {
    // SAFETY: the caller's arguments are passed on.
    let (code, state) = unsafe { (next!(GetActionStatePose(session, info, state)), &mut *state) };
    if with(|layer| (layer.situation.bare_hands && !layer.situation.hands_pose_as_controllers) || !layer.has_focus()) {
        state.is_active = sys::FALSE;
    }
    code
}

pub unsafe extern "system" fn locate_space(
    space: sys::Space,
    base: sys::Space,
    time: sys::Time,
    location: *mut sys::SpaceLocation,
) -> Code {
    // SAFETY: the caller's arguments are passed on.
    let (code, location) = unsafe { (next!(LocateSpace(space, base, time, location)), &mut *location) };
    with(|layer| {
        if layer.spots.get(&space.into_raw()) == Some(&Spot::Gaze) {
            layer.log("locate gaze");
        }
        let performed = layer.performer(time).and_then(|performer| match layer.spots.get(&space.into_raw())? {
            Spot::Reference(kind) => (*kind == Reference::VIEW).then(|| performer.eyes()),
            Spot::Grip(side) => Some(performer.grip(*side)),
            Spot::Tracker(role) => performer.tracker(role),
            Spot::Gaze => (!layer.situation.face_refused).then(|| {
                performer.eyes() * Rigid::new(Vec3::ZERO, Quat::from_rotation_y(layer.situation.gaze_left_rad))
            }),
        });
        location.pose = to_xr(performed.unwrap_or(layer.space_from_room() * from_xr(location.pose)));
        if performed.is_some() {
            location.location_flags = valid();
        }
        if layer.situation.no_floor && layer.spots.get(&base.into_raw()) != Some(&Spot::Reference(Reference::LOCAL)) {
            location.location_flags = Default::default();
        }
    });
    code
}

pub unsafe extern "system" fn locate_views(
    session: sys::Session,
    info: *const sys::ViewLocateInfo,
    state: *mut sys::ViewState,
    capacity: u32,
    count: *mut u32,
    views: *mut sys::View,
) -> Code {
    // SAFETY: the caller's arguments are passed on, and it has room for `capacity` views.
    with(|layer| unsafe {
        let code = next!(LocateViews(session, info, state, capacity, count, views));
        let eyes = layer.performer((*info).display_time).map(|performer| performer.eyes());
        for (index, side) in Side::BOTH.into_iter().enumerate().take(capacity as usize) {
            let view = &mut *views.add(index);
            let eye = eyes.map(|eyes| eyes * Rigid::new(Vec3::X * 0.032 * side.sign(), Quat::IDENTITY));
            view.pose = to_xr(eye.unwrap_or(layer.space_from_room() * from_xr(view.pose)));
        }
        code
    })
}

pub unsafe extern "system" fn create_hand_tracker(
    session: sys::Session,
    info: *const sys::HandTrackerCreateInfoEXT,
    tracker: *mut sys::HandTrackerEXT,
) -> Code {
    // SAFETY: the caller's arguments are passed on.
    let (code, info, tracker) = unsafe { (next!(CreateHandTrackerEXT(session, info, tracker)), *info, *tracker) };
    let side = if info.hand == sys::HandEXT::LEFT { Side::Left } else { Side::Right };
    with(|layer| layer.hand_sides.insert(tracker.into_raw(), side));
    code
}

pub unsafe extern "system" fn locate_hand_joints(
    tracker: sys::HandTrackerEXT,
    info: *const sys::HandJointsLocateInfoEXT,
    found: *mut sys::HandJointLocationsEXT,
) -> Code {
    // SAFETY: the caller's arguments are passed on, and it has room for `joint_count` joints.
    with(|layer| unsafe {
        let code = next!(LocateHandJointsEXT(tracker, info, found));
        let joints = std::slice::from_raw_parts_mut((*found).joint_locations, (*found).joint_count as usize);
        for joint in joints.iter_mut() {
            joint.pose = to_xr(layer.space_from_room() * from_xr(joint.pose));
        }
        if let Some(performer) = layer.performer((*info).time).filter(|_| layer.situation.bare_hands) {
            let side = layer.hand_sides[&tracker.into_raw()];
            let mut hand = performer.ext_hand(side);
            if layer.situation.pinching[side as usize] {
                hand[THUMB_TIP].position = hand[INDEX_TIP].position - Vec3::Y * 0.01;
            }
            (*found).is_active = (!layer.situation.hands_lost).into();
            for (joint, pose) in joints.iter_mut().zip(hand) {
                *joint = sys::HandJointLocationEXT { location_flags: valid(), pose: to_xr(pose), radius: 0.008 };
            }
        }
        code
    })
}
