//! Walks the program's session through states that Monado's never enters, and checks its calls in each.

use std::ptr;

use openxr::sys::{self, Handle, ReferenceSpaceType as Space, Result as Code, SessionState as State};

use crate::below::next;
use crate::state::{Event, Layer, with};
use crate::tracking::to_xr;
use crate::{Link, PRESENCE};

impl Layer {
    /// The next state on the way to the one that the situation calls for.
    fn next_state(&self) -> Option<State> {
        let situation = &self.situation;
        let exiting = situation.quit || [State::STOPPING, State::EXITING].contains(&self.real_state);
        let stopping = exiting || situation.asleep;
        let shown = !stopping && [State::VISIBLE, State::FOCUSED].contains(&self.real_state);
        let focused = shown && self.real_state == State::FOCUSED && !situation.unfocused;
        Some(match self.shown_state {
            State::LOSS_PENDING | State::EXITING => return None,
            State::UNKNOWN if self.session != sys::Session::NULL => State::IDLE,
            State::UNKNOWN => return None,
            _ if situation.link == Link::Unplugged => State::LOSS_PENDING,
            State::IDLE if exiting => State::EXITING,
            State::IDLE if !stopping && ![State::UNKNOWN, State::IDLE].contains(&self.real_state) => State::READY,
            State::READY if self.running => State::SYNCHRONIZED,
            State::SYNCHRONIZED if stopping => State::STOPPING,
            State::SYNCHRONIZED if shown => State::VISIBLE,
            State::VISIBLE if focused => State::FOCUSED,
            State::VISIBLE if !shown => State::SYNCHRONIZED,
            State::FOCUSED if !focused => State::VISIBLE,
            State::STOPPING if !self.running => State::IDLE,
            _ => return None,
        })
    }

    fn queue_events(&mut self) {
        let old = self.refresh();
        for &recentre in self.situation.recentres.iter().skip(old.recentres.len()) {
            self.events.extend([Space::LOCAL, Space::STAGE].map(|space| Event::Recentre(space, recentre)));
        }
        if old.taken_off != self.situation.taken_off && self.has(PRESENCE) {
            self.events.push_back(Event::Presence(!self.situation.taken_off));
        }
        if let Some(hz) = self.situation.refresh_rate_hz.filter(|&hz| old.refresh_rate_hz != Some(hz)) {
            self.events.push_back(Event::RefreshRate { hz });
        }
        if self.situation.passthrough_is_stale && !old.passthrough_is_stale {
            self.events.push_back(Event::Passthrough(sys::PassthroughStateChangedFlagsFB::REINIT_REQUIRED));
        }
        if self.situation.passthrough_has_failed && !old.passthrough_has_failed {
            self.events.push_back(Event::Passthrough(sys::PassthroughStateChangedFlagsFB::NON_RECOVERABLE_ERROR));
        }
        while let Some(state) = self.next_state() {
            self.shown_state = state;
            self.events.push_back(Event::State(state));
        }
    }

    /// # Safety
    /// `buffer` is writable.
    unsafe fn write_event(&self, event: Event, buffer: *mut sys::EventDataBuffer) {
        let (next, session, time) = (ptr::null(), self.session, self.newest_time);
        // SAFETY: the buffer is large enough for any event.
        unsafe {
            match event {
                Event::State(state) => {
                    let ty = sys::EventDataSessionStateChanged::TYPE;
                    ptr::write(buffer.cast(), sys::EventDataSessionStateChanged { ty, next, session, state, time });
                }
                Event::Presence(worn) => {
                    let (ty, is_user_present) = (sys::EventDataUserPresenceChangedEXT::TYPE, worn.into());
                    let event = sys::EventDataUserPresenceChangedEXT { ty, next, session, is_user_present };
                    ptr::write(buffer.cast(), event);
                }
                Event::RefreshRate { hz } => {
                    let event = sys::EventDataDisplayRefreshRateChangedFB {
                        ty: sys::EventDataDisplayRefreshRateChangedFB::TYPE,
                        next,
                        from_display_refresh_rate: 0.0,
                        to_display_refresh_rate: hz,
                    };
                    ptr::write(buffer.cast(), event);
                }
                Event::Passthrough(flags) => {
                    let ty = sys::EventDataPassthroughStateChangedFB::TYPE;
                    ptr::write(buffer.cast(), sys::EventDataPassthroughStateChangedFB { ty, next, flags });
                }
                Event::Recentre(reference_space_type, recentre) => {
                    // An invalid pose is undefined, so it is made wrong.
                    let origin = if recentre.pose_valid { recentre.origin } else { recentre.origin.inverse() };
                    let event = sys::EventDataReferenceSpaceChangePending {
                        ty: sys::EventDataReferenceSpaceChangePending::TYPE,
                        next,
                        session,
                        reference_space_type,
                        change_time: sys::Time::from_nanos(time.as_nanos() + 1),
                        pose_valid: recentre.pose_valid.into(),
                        pose_in_previous_space: to_xr(origin),
                    };
                    ptr::write(buffer.cast(), event);
                }
            }
        }
    }
}

pub unsafe extern "system" fn poll_event(instance: sys::Instance, buffer: *mut sys::EventDataBuffer) -> Code {
    // SAFETY: the caller's arguments are passed on, and its buffer is read as the type that it is tagged with.
    unsafe {
        loop {
            (*buffer).ty = sys::EventDataBuffer::TYPE;
            match next!(PollEvent(instance, buffer)) {
                Code::SUCCESS if (*buffer).ty == sys::EventDataSessionStateChanged::TYPE => {
                    with(|layer| layer.real_state = (*buffer.cast::<sys::EventDataSessionStateChanged>()).state);
                }
                Code::EVENT_UNAVAILABLE => break,
                other => return other,
            }
        }
        with(|layer| {
            layer.queue_events();
            let Some(event) = layer.events.pop_front() else { return Code::EVENT_UNAVAILABLE };
            layer.write_event(event, buffer);
            Code::SUCCESS
        })
    }
}

pub unsafe extern "system" fn get_system(
    instance: sys::Instance,
    info: *const sys::SystemGetInfo,
    system: *mut sys::SystemId,
) -> Code {
    if with(|layer| layer.situation.link != Link::Connected) {
        with(|layer| layer.log("no system"));
        return Code::ERROR_FORM_FACTOR_UNAVAILABLE;
    }
    // SAFETY: the caller's arguments are passed on.
    unsafe { next!(GetSystem(instance, info, system)) }
}

pub unsafe extern "system" fn create_session(
    instance: sys::Instance,
    info: *const sys::SessionCreateInfo,
    session: *mut sys::Session,
) -> Code {
    // SAFETY: the caller's arguments are passed on.
    let (code, session) = unsafe { (next!(CreateSession(instance, info, session)), *session) };
    with(|layer| {
        layer.session = session;
        // SAFETY: the program's only link in this chain is its Vulkan binding.
        layer.camera.binding = Some(unsafe { crate::state::Binding::new(&*(*info).next.cast()) });
        layer.log("create session");
    });
    code
}

pub unsafe extern "system" fn destroy_session(session: sys::Session) -> Code {
    with(|layer| layer.log("destroy session"));
    while with(|layer| layer.situation.hangs_on_exit) {
        std::thread::park();
    }
    // SAFETY: the caller's argument is passed on.
    unsafe { next!(DestroySession(session)) }
}

pub unsafe extern "system" fn begin_session(session: sys::Session, info: *const sys::SessionBeginInfo) -> Code {
    with(|layer| {
        if layer.shown_state != State::READY || layer.running {
            return layer.misuse("xrBeginSession before READY", Code::ERROR_SESSION_NOT_READY);
        }
        layer.running = true;
        layer.log("begin session");
        if layer.has(PRESENCE) {
            layer.events.push_back(Event::Presence(!layer.situation.taken_off));
        }
        // Monado's own session runs on through the stops that the layer makes up.
        // SAFETY: the caller's arguments are passed on.
        if layer.real_state == State::READY { unsafe { next!(BeginSession(session, info)) } } else { Code::SUCCESS }
    })
}

pub unsafe extern "system" fn end_session(session: sys::Session) -> Code {
    with(|layer| {
        if layer.shown_state != State::STOPPING || !layer.running {
            return layer.misuse("xrEndSession before STOPPING", Code::ERROR_SESSION_NOT_STOPPING);
        }
        layer.running = false;
        layer.log("end session");
        if layer.real_state != State::STOPPING {
            return Code::SUCCESS;
        }
        layer.real_state = State::EXITING;
        // SAFETY: the caller's argument is passed on.
        unsafe { next!(EndSession(session)) }
    })
}

pub unsafe extern "system" fn wait_frame(
    session: sys::Session,
    info: *const sys::FrameWaitInfo,
    frame: *mut sys::FrameState,
) -> Code {
    with(|layer| {
        if !layer.running {
            return layer.misuse("xrWaitFrame in a stopped session", Code::ERROR_SESSION_NOT_RUNNING);
        }
        if layer.situation.link == Link::Severed {
            return Code::ERROR_SESSION_LOST;
        }
        // SAFETY: the caller's arguments are passed on.
        let (code, frame) = unsafe { (next!(WaitFrame(session, info, frame)), &mut *frame) };
        let real_ns = frame.predicted_display_time.as_nanos();
        if let Some(longest_s) = layer.situation.longest_frame_s {
            layer.lag_ns = layer.lag_ns.max(real_ns - layer.newest_time.as_nanos() - (longest_s * 1e9) as i64);
        }
        layer.newest_time = sys::Time::from_nanos(real_ns - layer.lag_ns);
        frame.predicted_display_time = layer.newest_time;
        if layer.situation.hidden {
            frame.should_render = sys::FALSE;
        }
        code
    })
}

pub unsafe extern "system" fn set_performance_level(
    _: sys::Session,
    domain: sys::PerfSettingsDomainEXT,
    level: sys::PerfSettingsLevelEXT,
) -> Code {
    with(|layer| layer.log(format_args!("set level {domain:?} {level:?}")));
    Code::SUCCESS
}

pub unsafe extern "system" fn sync_actions(session: sys::Session, info: *const sys::ActionsSyncInfo) -> Code {
    if with(|layer| layer.has_focus()) {
        // SAFETY: the caller's arguments are passed on.
        return unsafe { next!(SyncActions(session, info)) };
    }
    Code::SESSION_NOT_FOCUSED
}

pub unsafe extern "system" fn apply_haptic_feedback(
    session: sys::Session,
    info: *const sys::HapticActionInfo,
    haptic: *const sys::HapticBaseHeader,
) -> Code {
    // SAFETY: the caller's arguments are passed on.
    unsafe {
        let hand = crate::tracking::path_text((*info).subaction_path);
        with(|layer| layer.log(format_args!("vibrate {hand}")));
        next!(ApplyHapticFeedback(session, info, haptic))
    }
}
