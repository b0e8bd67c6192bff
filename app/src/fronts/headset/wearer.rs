//! One frame of play for the person in the headset: their tracking and buttons in, their picture and haptics out.

use anyhow::Result;
use echoform_assets::{Rigid, Side};
use echoform_body::{Emotion, Fusion, RawTracking, Status, Unavailable, stream};
use echoform_render::{Backdrop, Camera, DrawList, Stats, Uploader};
use echoform_sim::Command;
use echoform_xr::{Frame, Input, StageKind};

use super::controls::{self, Controls, Orders, Style};
use super::haptics::{self, Pulse};
use super::link::Link;
use super::panel::{Panel, Stance};
use super::raw::raw_tracking;
use super::recent::Recent;
use super::{face, loading};
use crate::builder::Builder;
use crate::files::settings::{Locomotion, MoveReference, Settings, Turning};
use crate::fronts::screen::Screen;
use crate::options::Options;
use crate::report;
use crate::scene::{Audience, Shot};
use crate::session::{Request, Session};
use crate::sound::Sound;

/// A longer frame counts as this long for holds and for the panel's motion.
const LONGEST_FRAME_S: f64 = 0.25;

pub(super) struct Wearer {
    pub session: Session,
    /// Lives on the session's GPU, so it goes with a lost session.
    screen: Option<Screen>,
    audience: Audience,
    sound: Sound,
    fusion: Fusion,
    stream: Option<stream::Writer>,
    recent: Recent,
    controls: Controls,
    panel: Panel,
    playing: bool,
    last_frame_s: f64,
    /// The time from the frame before to this one.
    dt_s: f32,
    described: Option<Description>,
}

/// What the menu and the log say about tracking.
#[derive(Clone, Copy, PartialEq)]
struct Description {
    status: Status,
    floor_is_guessed: bool,
    calibrating: bool,
    face_obstacles: [Option<&'static str>; 2],
}

fn style(settings: &Settings) -> Style {
    Style {
        left_handed: settings.left_handed,
        toggle_grip: settings.toggle_grip,
        teleport_only: settings.locomotion == Locomotion::Teleport,
        walk_by_hand: settings.move_relative_to == MoveReference::Hand,
        turning: match settings.turning {
            Turning::Snap => controls::Turning::Snap { degrees: settings.snap_degrees },
            Turning::Smooth => controls::Turning::Smooth { degrees_per_s: settings.smooth_turn_degrees_per_s },
        },
    }
}

impl Wearer {
    /// Slow: it reads every file.
    pub fn load(options: &Options, builder: &Builder) -> Result<Wearer> {
        let mut session = Session::new(options, &builder.plugs)?;
        session.game.set_suspended(true);
        Ok(Wearer {
            panel: Panel::new(&builder.furniture),
            session,
            screen: None,
            audience: Audience::new(options),
            sound: Sound::open(),
            fusion: Fusion::default(),
            stream: options.pose_stream.as_deref().map(stream::Writer::create).transpose()?,
            recent: Recent::new(),
            controls: Controls::default(),
            playing: false,
            last_frame_s: 0.0,
            dt_s: 0.0,
            described: None,
        })
    }

    /// Slow: it prepares the level and the avatar for a session's GPU.
    pub fn load_graphics(&mut self, uploader: &Uploader, builder: &Builder) -> Result<()> {
        self.screen = Some(Screen::new(uploader, self.session.view(), builder)?);
        Ok(())
    }

    pub fn lose_graphics(&mut self) {
        self.suspend();
        self.screen = None;
        // Its textures were on that GPU too.
        self.panel = self.panel.afresh();
    }

    /// Stops the game where it is. Nothing is thrown, and a recording stays open.
    pub fn suspend(&mut self) {
        if std::mem::take(&mut self.playing) {
            self.session.command(self.controls.let_go());
            self.session.game.set_suspended(true);
        }
    }

    pub fn is_clicking(&self) -> bool {
        self.panel.is_clicking()
    }

    /// Closes every file. Calling it again does nothing.
    pub fn finish(&mut self) -> Result<()> {
        let session = self.session.finish();
        let stream = self.stream.take().map_or(Ok(()), stream::Writer::finish);
        Ok(session.and(stream)?)
    }

    /// Plays the frame, and fills the list if the frame is to be drawn. Gives what each hand should feel.
    pub fn frame(&mut self, frame: &Frame, link: &mut Link, list: &mut DrawList) -> Result<[Option<Pulse>; 2]> {
        let dt_s = (frame.time_s - self.last_frame_s).clamp(0.0, LONGEST_FRAME_S) as f32;
        (self.last_frame_s, self.dt_s) = (frame.time_s, dt_s);
        link.refusal.take().into_iter().for_each(|refusal| self.session.notices.problem(refusal));
        let input = link.session.input();
        let rays = Side::BOTH.map(|side| controls::aim(input, side));
        let mut orders = Orders::default();
        if frame.focused && input.head.is_some() {
            if !std::mem::replace(&mut self.playing, true) {
                self.session.game.set_suspended(false);
                self.session.game.cut_tracking();
            }
            orders = self.controls.update(input, &style(&self.session.settings), self.panel.is_under(rays), dt_s);
            self.obey(&orders);
        } else {
            self.suspend();
        }
        self.track(input, self.controls.emotion(), frame.time_s);
        if let Some(with_tracking) = self.session.front.report.take() {
            self.session.write_report(if with_tracking { self.recent.to_vec() } else { Vec::new() });
        }
        if self.playing {
            self.describe(link);
        }

        let world_from_stage = self.session.game.world_from_viewer(self.session.view().fraction);
        let clicked = orders.pointing.filter(|_| orders.clicking && !self.panel.is_clicking());
        let pulses = haptics::strongest(self.session.view().events, clicked, self.session.settings.haptics);
        if clicked.is_some() {
            self.sound.click();
        }
        let Some(head) = input.head.map(Rigid::from_array) else { return Ok(pulses) };
        self.sound.update(self.session.view(), world_from_stage * head);
        if frame.recentred {
            self.panel.bring_in_front();
        }

        let (Some(eyes), Some(screen)) = (frame.eyes, &mut self.screen) else { return Ok(pulses) };
        let eyes = loading::cameras(eyes, world_from_stage);
        // The system draws hands of its own over an application without focus.
        let shot = Shot { eyes, first_person: true, headset: true, hide_body: !self.playing };
        screen.build(&mut self.session, &shot, &mut link.renderer, list)?;
        let stance = Stance { world_from_stage, head, rays, dt_s };
        self.panel.show(&mut self.session, &stance, &orders, &mut link.renderer, list)?;
        screen.develop(&mut self.panel.menu.orders, &mut link.renderer, dt_s)?;
        Ok(pulses)
    }

    /// How a mirror window of this shape should look on, unless it is to show what the player sees.
    pub fn audience(&mut self, aspect: f32) -> Option<(Camera, Backdrop)> {
        let view = self.session.view();
        Some((self.audience.camera(view, aspect)?, Audience::backdrop(view)))
    }

    pub fn drawn(&mut self, frame: &Frame, stats: &Stats, link: &mut Link) {
        let Some(screen) = &mut self.screen else { return };
        screen.drawn(&mut self.session, stats);
        // The benchmark measures the whole picture.
        let is_governed = self.session.settings.hold_frame_rate && screen.benchmark.is_none();
        let load = stats.gpu_ms.map(|gpu_ms| gpu_ms / (frame.refresh_period_s * 1e3) as f32);
        link.govern(load.filter(|_| is_governed), self.dt_s);
    }

    fn obey(&mut self, orders: &Orders) {
        orders.commands.iter().for_each(|&command| self.session.command(command));
        if orders.keep {
            self.session.obey(Request::Keep);
        }
        if orders.toggle_recording {
            self.session.obey(Request::ToggleRecording);
        }
        if orders.toggle_menu {
            self.panel.toggle_menu();
        }
        orders.notice.into_iter().for_each(|notice| self.session.notices.say(notice));
    }

    fn track(&mut self, input: &Input, expression: Option<Emotion>, time_s: f64) {
        let mut raw = RawTracking { expression, ..raw_tracking(input, time_s) };
        if std::mem::take(&mut self.session.front.calibrate) && self.playing {
            raw.calibrate = true;
            self.session.command(Command::Calibrate);
            self.session.notices.say("Calibrated");
        }
        self.session.complete(&mut raw);
        self.stream.iter_mut().for_each(|stream| stream.push(&raw));
        self.session.frame(&self.fusion.convert(&raw));
        self.recent.push(raw);
    }

    fn describe(&mut self, link: &Link) {
        let (session, sensors) = (&link.session, face::sensors(&self.session.settings));
        let body = &session.input().body;
        let now = Description {
            status: self.fusion.status(),
            floor_is_guessed: session.stage_kind() == StageKind::Local,
            calibrating: body.calibrating && body.joints().is_some(),
            face_obstacles: face::obstacles(session.input().face_status, sensors, link.offered()),
        };
        let before = self.described.replace(now);
        if before == Some(now) {
            return;
        }
        let floor = if now.floor_is_guessed { "; the floor is a guess until the room is set up" } else { "" };
        let calibrating = if now.calibrating { "; the headset is measuring you, so stand upright" } else { "" };
        let face: String = now.face_obstacles.iter().flatten().map(|obstacle| format!("; {obstacle}")).collect();
        self.session.front.tracking_status = format!("{}{floor}{calibrating}{face}", now.status);
        report::note("Tracking", &self.session.front.tracking_status);
        // Only a new source, or something that the player can put right, is worth a notice. Hands come and go.
        let wants_help = |Description { status, .. }| {
            status.uncalibrated_trackers > 0 || status.no_body == Some(Unavailable::PermissionRefused)
        };
        let gist = |it: Description| (it.status.source, wants_help(it), it.face_obstacles);
        if before.map_or(!wants_help(now) && face.is_empty(), |before| gist(before) == gist(now)) {
            tracing::info!("Tracking: {}", self.session.front.tracking_status);
        } else {
            self.session.notices.say(format_args!("Tracking: {}", self.session.front.tracking_status));
        }
    }
}
