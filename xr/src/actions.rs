//! Controllers, Vive trackers, the gaze and haptics, through OpenXR's actions.

use openxr::{Action, ActionInput, ActionTy, Binding, Haptic, Path, Posef, Space, Vector2f, sys};

use crate::bindings::{Control, HANDS, PROFILES, TRACKER_PROFILE, TRACKER_ROLES};
use crate::raw::{Complaint, blank, check};
use crate::stage::Locator;
use crate::{Capabilities, Controller, ControllerKind, Input, Pose, Side, TrackerRole};

type Session = openxr::Session<openxr::Vulkan>;

struct Controls {
    grip: Action<Posef>,
    aim: Action<Posef>,
    trigger: Action<f32>,
    squeeze: Action<f32>,
    stick: Action<Vector2f>,
    stick_click: Action<bool>,
    pad: Action<Vector2f>,
    pad_click: Action<bool>,
    primary: Action<bool>,
    secondary: Action<bool>,
    menu: Action<bool>,
    trigger_touch: Action<bool>,
    thumb_touch: Action<bool>,
    haptic: Action<Haptic>,
}

impl Controls {
    /// The labels are what a runtime's rebinding screen shows.
    fn new(set: &openxr::ActionSet, hands: &[Path]) -> openxr::Result<Controls> {
        fn action<T: ActionTy>(set: &openxr::ActionSet, hands: &[Path], label: &str) -> openxr::Result<Action<T>> {
            set.create_action(&label.to_lowercase().replace(' ', "_"), label, hands)
        }
        Ok(Controls {
            grip: action(set, hands, "Grip pose")?,
            aim: action(set, hands, "Aim pose")?,
            trigger: action(set, hands, "Trigger")?,
            squeeze: action(set, hands, "Squeeze")?,
            stick: action(set, hands, "Stick")?,
            stick_click: action(set, hands, "Stick click")?,
            pad: action(set, hands, "Pad")?,
            pad_click: action(set, hands, "Pad click")?,
            primary: action(set, hands, "Primary button")?,
            secondary: action(set, hands, "Secondary button")?,
            menu: action(set, hands, "Menu")?,
            trigger_touch: action(set, hands, "Trigger touch")?,
            thumb_touch: action(set, hands, "Thumb touch")?,
            haptic: action(set, hands, "Vibration")?,
        })
    }

    fn binding(&self, control: Control, input: Path) -> Binding<'_> {
        match control {
            Control::Grip => Binding::new(&self.grip, input),
            Control::Aim => Binding::new(&self.aim, input),
            Control::Trigger => Binding::new(&self.trigger, input),
            Control::Squeeze => Binding::new(&self.squeeze, input),
            Control::Stick => Binding::new(&self.stick, input),
            Control::StickClick => Binding::new(&self.stick_click, input),
            Control::Pad => Binding::new(&self.pad, input),
            Control::PadClick => Binding::new(&self.pad_click, input),
            Control::Primary => Binding::new(&self.primary, input),
            Control::Secondary => Binding::new(&self.secondary, input),
            Control::Menu => Binding::new(&self.menu, input),
            Control::TriggerTouch => Binding::new(&self.trigger_touch, input),
            Control::ThumbTouch => Binding::new(&self.thumb_touch, input),
            Control::Haptic => Binding::new(&self.haptic, input),
        }
    }
}

struct HandSlot {
    path: Path,
    grip: Space,
    aim: Space,
}

/// The gaze has an action set of its own, so that the runtime is not asked for it until the user allows that.
struct Gaze {
    set: openxr::ActionSet,
    _action: Action<Posef>,
    space: Space,
    complaint: Complaint,
}

/// The session's action sets, attached.
pub(crate) struct Actions {
    session: Session,
    set: openxr::ActionSet,
    controls: Controls,
    hands: [HandSlot; 2],
    profiles: Vec<(Path, ControllerKind)>,
    /// In the order of `TRACKER_ROLES`.
    trackers: Vec<Space>,
    gaze: Option<Gaze>,
}

impl Actions {
    pub fn new(session: &Session, offered: &Capabilities) -> openxr::Result<Actions> {
        let instance = session.instance();
        let set = instance.create_action_set("play", "Play", 0)?;
        let paths = [instance.string_to_path(HANDS[0])?, instance.string_to_path(HANDS[1])?];
        let controls = Controls::new(&set, &paths)?;

        let mut profiles = Vec::new();
        for profile in &PROFILES {
            let bind = |(control, input): (_, String)| Ok(controls.binding(control, instance.string_to_path(&input)?));
            let bindings = profile.bindings().map(bind).collect::<openxr::Result<Vec<_>>>()?;
            let path = instance.string_to_path(profile.path)?;
            match instance.suggest_interaction_profile_bindings(path, &bindings) {
                Ok(()) => profiles.push((path, profile.kind)),
                Err(code) => tracing::warn!("the runtime refused the bindings for {}: XR_{code:?}", profile.path),
            }
        }
        let trackers = if offered.trackers { bind_trackers(instance, &set)? } else { Vec::new() };
        let no_gaze = |code: &sys::Result| tracing::warn!("Eye gaze is off: XR_{code:?}");
        let gaze = offered.gaze.then(|| bind_gaze(instance).inspect_err(no_gaze).ok()).flatten();
        session.attach_action_sets(&Vec::from_iter([&set].into_iter().chain(gaze.as_ref().map(|(set, _)| set))))?;

        let space = |action: &Action<Posef>, path| action.create_space(session, path, Posef::IDENTITY);
        let slot = |path| -> openxr::Result<_> {
            Ok(HandSlot { path, grip: space(&controls.grip, path)?, aim: space(&controls.aim, path)? })
        };
        // Some releases of SteamVR refuse these, which must not cost everyone else their session.
        let trackers: openxr::Result<Vec<_>> = trackers.iter().map(|action| space(action, Path::NULL)).collect();
        Ok(Actions {
            session: session.clone(),
            hands: [slot(paths[0])?, slot(paths[1])?],
            trackers: trackers
                .inspect_err(|code| tracing::warn!("Vive trackers are off: XR_{code:?}"))
                .unwrap_or_default(),
            gaze: gaze.and_then(|(set, action)| {
                let space = space(&action, Path::NULL).inspect_err(no_gaze).ok()?;
                Some(Gaze { set, _action: action, space, complaint: Complaint::default() })
            }),
            set,
            controls,
            profiles,
        })
    }

    /// Takes this frame's snapshot of the inputs. False means no focus, which can be news before the event is.
    pub fn sync(&self, with_gaze: bool) -> openxr::Result<bool> {
        let gaze = self.gaze.as_ref().filter(|_| with_gaze).map(|gaze| &gaze.set);
        let active = [&self.set, gaze.unwrap_or(&self.set)]
            .map(|set| sys::ActiveActionSet { action_set: set.as_raw(), subaction_path: Path::NULL });
        let info = sys::ActionsSyncInfo {
            count_active_action_sets: 1 + u32::from(gaze.is_some()),
            active_action_sets: active.as_ptr(),
            ..blank!(sys::ActionsSyncInfo)
        };
        // SAFETY: the session and the sets are alive, and `active` outlives the call.
        let code = check(unsafe { (self.session.instance().fp().sync_actions)(self.session.as_raw(), &info) })?;
        Ok(code == sys::Result::SUCCESS)
    }

    pub fn read(&self, locator: &Locator, input: &mut Input) -> openxr::Result<()> {
        for (slot, controller) in self.hands.iter().zip(&mut input.controllers) {
            *controller = self.controller(slot, locator)?;
        }
        input.trackers = Default::default();
        for (role, space) in self.trackers.iter().enumerate() {
            let worn = &mut input.trackers[if role < TrackerRole::ALL.len() { role } else { role - 2 }];
            if worn.is_none() {
                *worn = locator.locate(space)?;
            }
        }
        Ok(())
    }

    /// Without the permission the action is merely inactive, and its space cannot be located.
    pub fn gaze(&mut self, locator: &Locator) -> Option<Pose> {
        let gaze = self.gaze.as_mut()?;
        gaze.complaint.log("locating the gaze", locator.locate(&gaze.space)).ok()?
    }

    fn controller(&self, slot: &HandSlot, locator: &Locator) -> openxr::Result<Option<Controller>> {
        let controls = &self.controls;
        if !controls.grip.is_active(&self.session, slot.path)? {
            return Ok(None);
        }
        let profile = self.session.current_interaction_profile(slot.path)?;
        let kind = self.profiles.iter().find(|known| known.0 == profile).map(|known| known.1).unwrap_or_default();
        let within = |value: f32, low: f32| if value.is_nan() { 0.0 } else { value.clamp(low, 1.0) };
        let stick = self.value(&controls.stick, slot)?;
        let pad_click = self.value(&controls.pad_click, slot)?;
        let upper_half = pad_click && self.value(&controls.pad, slot)?.y > 0.0;
        let trigger = within(self.value(&controls.trigger, slot)?, 0.0);
        Ok(Some(Controller {
            kind,
            grip: locator.locate(&slot.grip)?,
            aim: locator.locate(&slot.aim)?,
            trigger,
            squeeze: within(self.value(&controls.squeeze, slot)?, 0.0),
            stick: [within(stick.x, -1.0), within(stick.y, -1.0)],
            stick_click: self.value(&controls.stick_click, slot)?,
            primary: self.value(&controls.primary, slot)? || (pad_click && !upper_half),
            secondary: self.value(&controls.secondary, slot)? || upper_half,
            menu: self.value(&controls.menu, slot)?,
            trigger_touched: self.value(&controls.trigger_touch, slot)? || trigger > 0.05,
            thumb_touched: self.value(&controls.thumb_touch, slot)?,
            ..Controller::default()
        }))
    }

    fn value<T: ActionInput + Default>(&self, action: &Action<T>, slot: &HandSlot) -> openxr::Result<T> {
        let state = action.state(&self.session, slot.path)?;
        Ok(if state.is_active { state.current_state } else { T::default() })
    }

    pub fn vibrate(&self, side: Side, strength: f32, duration_s: f32) -> openxr::Result<()> {
        let vibration = openxr::HapticVibration::new()
            .amplitude(strength.clamp(0.0, 1.0))
            .frequency(openxr::FREQUENCY_UNSPECIFIED)
            .duration(openxr::Duration::from_nanos((duration_s * 1e9) as i64));
        self.controls.haptic.apply_feedback(&self.session, self.hands[side as usize].path, &vibration)
    }
}

fn bind_gaze(instance: &openxr::Instance) -> openxr::Result<(openxr::ActionSet, Action<Posef>)> {
    let set = instance.create_action_set("eyes", "Eyes", 0)?;
    let action = set.create_action("gaze", "Gaze", &[])?;
    let profile = instance.string_to_path("/interaction_profiles/ext/eye_gaze_interaction")?;
    let input = instance.string_to_path("/user/eyes_ext/input/gaze_ext/pose")?;
    instance.suggest_interaction_profile_bindings(profile, &[Binding::new(&action, input)])?;
    Ok((set, action))
}

/// One action a role, since a runtime may refuse a role as a subaction path while no tracker has it.
fn bind_trackers(instance: &openxr::Instance, set: &openxr::ActionSet) -> openxr::Result<Vec<Action<Posef>>> {
    let mut actions = Vec::new();
    let mut inputs = Vec::new();
    for role in TRACKER_ROLES {
        let label = format!("Tracker: {}", role.replace('_', " "));
        actions.push(set.create_action(&format!("tracker_{role}"), &label, &[])?);
        inputs.push(instance.string_to_path(&format!("/user/vive_tracker_htcx/role/{role}/input/grip/pose"))?);
    }
    let bindings: Vec<_> = actions.iter().zip(inputs).map(|(action, input)| Binding::new(action, input)).collect();
    let profile = instance.string_to_path(TRACKER_PROFILE)?;
    let accepted = |&count: &usize| instance.suggest_interaction_profile_bindings(profile, &bindings[..count]).is_ok();
    let count = [TRACKER_ROLES.len(), TrackerRole::ALL.len()].into_iter().find(accepted).unwrap_or_else(|| {
        tracing::warn!("the runtime refused the bindings for Vive trackers");
        0
    });
    actions.truncate(count);
    Ok(actions)
}
