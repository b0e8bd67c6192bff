//! A session: its states, its frames and its settings.

use ash::vk::Handle;
use openxr::{Event, SessionState, Time, sys};

use crate::error::During;
use crate::layers::Layers;
use crate::raw::{blank, check};
use crate::runtime::STEREO;
use crate::sensors::Sensors;
use crate::stage::{self, Stage};
use crate::swapchain::{Plan, Swapchain};
use crate::{
    Error, ErrorKind, FaceSensors, Foveation, Graphics, Images, Input, Pose, Result, Runtime, Side, StageKind,
    performance, pose,
};

/// How a session starts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SessionConfig {
    /// Multiplies the recommended width and height of the images.
    pub render_scale: f32,
    /// Lets the images be the source of a copy, as to a mirror window.
    pub copy_source: bool,
    /// Asks for density maps where the runtime has them. The device must have `VK_EXT_fragment_density_map` on.
    pub density_maps: bool,
    /// Where the head was when an earlier session was lost. The new stage is laid to carry on from there.
    pub last_head: Option<Pose>,
}

impl Default for SessionConfig {
    fn default() -> SessionConfig {
        SessionConfig { render_scale: 1.0, copy_source: false, density_maps: false, last_head: None }
    }
}

/// What the application should be doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Run no frames, as while the headset sleeps, but keep polling.
    Idle,
    /// Run frames.
    Running,
    /// Drop the session and do not start another.
    Exit,
}

/// One eye's camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Eye {
    /// In the stage, looking along -Z.
    pub pose: Pose,
    /// The angles of the left, right, upper and lower edges. Left and lower are normally negative.
    pub fov_rad: [f32; 4],
}

/// A frame that has begun.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// When it will be seen, on the runtime's clock. All input is predicted for this time.
    pub time_s: f64,
    /// The expected time between frames.
    pub period_s: f64,
    /// The time between the display's refreshes. A runtime that halves a slow program's rate doubles only `period_s`.
    pub refresh_period_s: f64,
    /// Left and right; or nothing if this frame should not be drawn.
    pub eyes: Option<[Eye; 2]>,
    /// The user is wearing the headset and no system menu is in the way.
    pub focused: bool,
    /// The runtime moved its origin. The stage did not move, but the user may want panels brought in front.
    pub recentred: bool,
}

/// What `end_frame` needs to know about the frame.
struct OpenFrame {
    time: Time,
    /// In the runtime's space, not the stage.
    views: Option<[sys::View; 2]>,
    acquired: bool,
}

/// A headset in use. After any error, drop it; after [`ErrorKind::Lost`], a new [`Runtime`] may work.
pub struct Session {
    session: openxr::Session<openxr::Vulkan>,
    waiter: openxr::FrameWaiter,
    layers: Layers,
    events: Box<openxr::EventDataBuffer>,
    swapchain: Swapchain,
    stage: Stage,
    sensors: Sensors,
    /// The display's rate, where the runtime says it.
    refresh_rate_hz: Option<f32>,
    shortest_period_s: f64,
    state: SessionState,
    phase: Phase,
    /// What the presence sensor says, once it has seen anybody. Some drivers' never does.
    worn: Option<bool>,
    open: Option<OpenFrame>,
}

impl Session {
    /// Starts a session, which is idle until [`Session::poll`] says otherwise.
    ///
    /// # Safety
    /// `graphics` was made through `runtime` and outlives the session. Its queue is not used by another thread during
    /// a call to the session.
    pub unsafe fn new(runtime: &Runtime, graphics: Graphics, config: &SessionConfig) -> Result<Session> {
        let info = openxr::vulkan::SessionCreateInfo {
            instance: graphics.instance.as_raw() as _,
            physical_device: graphics.physical_device.as_raw() as _,
            device: graphics.device.as_raw() as _,
            queue_family_index: graphics.queue_family,
            queue_index: 0,
        };
        // SAFETY: the caller vouches for the handles.
        let created = unsafe { runtime.instance.create_session::<openxr::Vulkan>(runtime.system, &info) };
        let (session, waiter, stream) = created.during("xrCreateSession")?;

        let capabilities = runtime.capabilities();
        let plan = Plan {
            recommended: capabilities.eye_size,
            largest: runtime.largest_eye_size,
            copy_source: config.copy_source,
            foveated: config.density_maps && capabilities.foveation,
        };
        // Quest would otherwise stretch sRGB colours to a wider gamut. A refusal does no harm.
        if session.instance().exts().fb_color_space.is_some() {
            let _ = session.set_color_space(sys::ColorSpaceFB::REC709);
        }
        Ok(Session {
            swapchain: Swapchain::new(&session, plan, config.render_scale)?,
            stage: Stage::new(&session, config.last_head).during("creating the reference spaces")?,
            sensors: Sensors::new(&session, capabilities)?,
            layers: Layers::new(stream, &runtime.blend_modes),
            refresh_rate_hz: capabilities.refresh_rates.then(|| session.get_display_refresh_rate().ok()).flatten(),
            shortest_period_s: f64::INFINITY,
            session,
            waiter,
            events: Box::default(),
            state: SessionState::IDLE,
            phase: Phase::Idle,
            worn: None,
            open: None,
        })
    }

    /// Handles the runtime's events. Call it before every frame, and regularly while idle.
    pub fn poll(&mut self) -> Result<Phase> {
        let own = self.session.as_raw();
        while let Some(event) = self.session.instance().poll_event(&mut self.events).during("xrPollEvent")? {
            match event {
                Event::SessionStateChanged(change) if change.session() == own => {
                    let state = change.state();
                    self.enter(state)?;
                    // The caller gets to see every stop, however soon the next start follows.
                    if state == SessionState::STOPPING {
                        break;
                    }
                }
                Event::ReferenceSpaceChangePending(change) if change.session() == own => {
                    let origin = change.pose_valid().then(|| change.pose_in_previous_space());
                    self.stage.announce_change(change.reference_space_type(), change.change_time(), origin);
                }
                Event::UserPresenceChangedEXT(change) if change.is_user_present() || self.worn.is_some() => {
                    tracing::info!("The headset is {}", if change.is_user_present() { "on" } else { "off" });
                    self.worn = Some(change.is_user_present());
                }
                Event::DisplayRefreshRateChangedFB(change) => {
                    tracing::info!("The display runs at {:.0} Hz", change.to_display_refresh_rate());
                    self.refresh_rate_hz = Some(change.to_display_refresh_rate());
                }
                Event::PerfSettingsEXT(news) => {
                    let (chip, what, level) = (news.domain(), news.sub_domain(), news.to_level());
                    tracing::warn!("The runtime rates the {chip:?}'s {what:?} state as {level:?}");
                }
                Event::PassthroughStateChangedFB(news) => self.layers.mend_room(&self.session, news.flags()),
                Event::InstanceLossPending(_) => {
                    return Err(Error::new(ErrorKind::NoRuntime, "the OpenXR runtime is shutting down"));
                }
                Event::EventsLost(lost) => tracing::warn!("the runtime dropped {} events", lost.lost_event_count()),
                _ => {}
            }
        }
        Ok(self.phase)
    }

    fn enter(&mut self, state: SessionState) -> Result<()> {
        tracing::info!("The session is {state:?}");
        self.state = state;
        match state {
            SessionState::READY => {
                self.session.begin(STEREO).during("xrBeginSession")?;
                performance::ask_for_speed(&self.session);
                self.phase = Phase::Running;
            }
            SessionState::STOPPING => {
                self.phase = Phase::Idle;
                self.session.end().during("xrEndSession")?;
            }
            // A permission dialog takes the focus, so its answer is known when the focus returns.
            SessionState::FOCUSED => self.sensors.create_missing_trackers(),
            SessionState::EXITING => self.phase = Phase::Exit,
            SessionState::LOSS_PENDING => return Err(Error::new(ErrorKind::Lost, "the headset was disconnected")),
            _ => {}
        }
        Ok(())
    }

    /// Waits for the runtime's pace and reads [`Session::input`]. Follow it with [`Session::end_frame`], drawn or not.
    pub fn begin_frame(&mut self) -> Result<Frame> {
        self.end_frame()?;
        let timing = self.waiter.wait().during("xrWaitFrame")?;
        self.layers.stream.begin().during("xrBeginFrame")?;
        let time = timing.predicted_display_time;
        self.open = Some(OpenFrame { time, views: None, acquired: false });

        let (head, recentred) = self.stage.update(time).during("xrLocateSpace")?;
        self.sensors.input.head = head;
        let focused = self.state == SessionState::FOCUSED && self.worn != Some(false);
        let focused = self.sensors.read(&self.stage.at(time), focused)?;

        let views = if timing.should_render && head.is_some() { self.locate_views(time)? } else { None };
        self.open = Some(OpenFrame { time, views, acquired: false });
        let locator = self.stage.at(time);
        let eye = |sys::View { pose, fov, .. }| Eye {
            pose: locator.to_stage(pose::from_xr(pose)),
            fov_rad: [fov.angle_left, fov.angle_right, fov.angle_up, fov.angle_down],
        };
        let period_s = timing.predicted_display_period.as_nanos() as f64 * 1e-9;
        if period_s > 0.0 {
            self.shortest_period_s = self.shortest_period_s.min(period_s);
        }
        let refresh_rate_hz = self.refresh_rate_hz.filter(|&rate_hz| rate_hz > 0.0);
        let refresh_period_s = refresh_rate_hz.map_or(self.shortest_period_s, |rate_hz| 1.0 / f64::from(rate_hz));
        let (time_s, eyes) = (stage::seconds(time), views.map(|it| it.map(eye)));
        Ok(Frame { time_s, period_s, refresh_period_s, eyes, focused, recentred })
    }

    fn locate_views(&self, time: Time) -> Result<Option<[sys::View; 2]>> {
        let info = sys::ViewLocateInfo {
            view_configuration_type: STEREO,
            display_time: time,
            space: self.stage.at(time).space.as_raw(),
            ..blank!(sys::ViewLocateInfo)
        };
        let (mut state, mut views, mut count) = (blank!(sys::ViewState), [blank!(sys::View); 2], 0);
        let locate = self.session.instance().fp().locate_views;
        // SAFETY: the session and the space are alive, and `views` has room for two.
        check(unsafe { locate(self.session.as_raw(), &info, &mut state, 2, &mut count, views.as_mut_ptr()) })
            .during("xrLocateViews")?;
        let valid = state.view_state_flags.contains(openxr::ViewStateFlags::ORIENTATION_VALID);
        Ok((valid && views.iter().all(|view| pose::sound(view.pose).is_some())).then_some(views))
    }

    /// What was sensed for the newest frame.
    pub fn input(&self) -> &Input {
        &self.sensors.input
    }

    /// The images that [`Session::acquire_image`] chooses from.
    pub fn images(&self) -> &Images {
        &self.swapchain.images
    }

    /// Replaces the images with ones of another scale, between frames. The old ones must be idle and without views.
    pub fn set_render_scale(&mut self, scale: f32) -> Result<()> {
        self.end_frame()?;
        self.swapchain = Swapchain::new(&self.session, self.swapchain.plan, scale)?;
        Ok(())
    }

    /// The index of the image to draw this frame to. Call it once, and only if the frame has eyes.
    pub fn acquire_image(&mut self) -> Result<usize> {
        let Some(frame) = self.open.as_mut().filter(|frame| frame.views.is_some() && !frame.acquired) else {
            return Err(Error::new(ErrorKind::Failed, "acquire_image needs a new frame with eyes from begin_frame"));
        };
        let index = self.swapchain.chain.acquire_image().during("xrAcquireSwapchainImage")?;
        self.swapchain.chain.wait_image(openxr::Duration::INFINITE).during("xrWaitSwapchainImage")?;
        frame.acquired = true;
        Ok(index as usize)
    }

    /// Shows the acquired image, whose drawing must have been submitted; or nothing, if none was acquired.
    pub fn end_frame(&mut self) -> Result<()> {
        let Some(frame) = self.open.take() else { return Ok(()) };
        let views = frame.views.filter(|_| frame.acquired);
        if views.is_some() {
            self.swapchain.chain.release_image().during("xrReleaseSwapchainImage")?;
        }
        let picture = views.map(|views| (&self.swapchain, views));
        self.layers.submit(&self.stage.at(frame.time), picture).during("xrEndFrame")
    }

    /// Says that from now on the picture fills only this much of each eye's image, from its top left corner.
    pub fn set_drawn_size(&mut self, size_px: [u32; 2]) {
        self.layers.drawn_px = size_px;
    }

    /// Shows the real room wherever the picture's alpha, which is premultiplied, lets it through.
    pub fn set_passthrough(&mut self, shown: bool) -> Result<()> {
        self.layers.show_room(&self.session, shown)
    }

    /// Whether the room is behind the picture. It stops being so if the runtime's passthrough fails.
    pub fn shows_passthrough(&self) -> bool {
        self.layers.shows_room()
    }

    /// Starts or stops reading the face and the eyes. None of it is read until this allows it.
    pub fn set_face_sensors(&mut self, allowed: FaceSensors) {
        self.sensors.allow(allowed);
    }

    /// Starts an orderly exit: keep polling and running frames until [`Phase::Exit`].
    pub fn request_exit(&mut self) -> Result<()> {
        match self.phase {
            Phase::Running => self.session.request_exit().during("xrRequestExitSession")?,
            _ => self.phase = Phase::Exit,
        }
        Ok(())
    }

    /// Which reference space the stage rests on at present.
    pub fn stage_kind(&self) -> StageKind {
        self.stage.kind()
    }

    /// Shakes a controller with a strength from 0 to 1, in place of any earlier shake.
    pub fn vibrate(&self, side: Side, strength: f32, duration_s: f32) {
        if self.input().controllers[side as usize].is_some()
            && let Err(code) = self.sensors.actions.vibrate(side, strength, duration_s)
        {
            tracing::debug!("xrApplyHapticFeedback failed with XR_{code:?}");
        }
    }

    /// The display's refresh rates; none if the runtime offers no choice.
    pub fn refresh_rates_hz(&self) -> Vec<f32> {
        let offered = self.session.instance().exts().fb_display_refresh_rate;
        offered.and_then(|_| self.session.enumerate_display_refresh_rates().ok()).unwrap_or_default()
    }

    /// Asks for the offered rate nearest to `wanted_hz`, and returns it. Zero leaves the choice to the runtime.
    pub fn request_refresh_rate(&self, wanted_hz: f32) -> Option<f32> {
        let distance = |rate: &f32| (rate - wanted_hz).abs();
        let nearest = self.refresh_rates_hz().into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let rate = if wanted_hz == 0.0 { 0.0 } else { nearest };
        self.session.request_display_refresh_rate(rate).ok().map(|()| rate)
    }

    /// Sets the level of foveation. It does nothing if the images have no density maps.
    pub fn set_foveation(&self, level: Foveation) -> Result<()> {
        self.swapchain.set_foveation(&self.session, level).during("setting the foveation")
    }

    /// Tells body tracking the user's full height, or with `None` to measure it. Returns whether the runtime agreed.
    pub fn set_body_height(&mut self, height_m: Option<f32>) -> bool {
        self.sensors.set_body_height(height_m)
    }
}
