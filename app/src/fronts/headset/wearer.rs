//! One frame of play for the person in the headset: their tracking and buttons in, their picture and haptics out.

use anyhow::Result;
use echoform_assets::{Rigid, Side};
use echoform_body::{Fusion, Status, Unavailable, stream};
use echoform_render::{DrawList, Stats, Uploader};
use echoform_sim::Command;
use echoform_xr::{Frame, Input, StageKind};

use super::controls::{self, Controls, Orders, Style};
use super::haptics::{self, Pulse};
use super::link::Link;
use super::loading;
use super::panel::{Panel, Stance};
use super::raw::raw_tracking;
use crate::builder::Builder;
use crate::files::settings::{Locomotion, MoveReference, Settings, Turning};
use crate::fronts::screen::Screen;
use crate::options::Options;
use crate::scene::Shot;
use crate::session::{Request, Session};
use crate::sound::Sound;

/// A longer frame counts as this long for holds and for the panel's motion.
const LONGEST_FRAME_S: f64 = 0.25;

pub(super) struct Wearer {
    pub session: Session,
    /// Lives on the session's GPU, so it goes with a lost session.
    screen: Option<Screen>,
    sound: Sound,
    fusion: Fusion,
    stream: Option<stream::Writer>,
    controls: Controls,
    panel: Panel,
    playing: bool,
    last_frame_s: f64,
    described: Option<Description>,
}

/// What the menu and the log say about tracking.
#[derive(Clone, Copy, PartialEq)]
struct Description {
    status: Status,
    floor_is_guessed: bool,
    calibrating: bool,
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
            sound: Sound::open(),
            fusion: Fusion::default(),
            stream: options.pose_stream.as_deref().map(stream::Writer::create).transpose()?,
            controls: Controls::default(),
            playing: false,
            last_frame_s: 0.0,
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
        self.last_frame_s = frame.time_s;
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
        self.track(input, frame.time_s);
        if self.playing {
            self.describe(&link.session);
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
        Ok(pulses)
    }

    pub fn drawn(&mut self, stats: &Stats) {
        self.screen.iter_mut().for_each(|screen| screen.drawn(&mut self.session, stats));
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

    fn track(&mut self, input: &Input, time_s: f64) {
        let mut raw = raw_tracking(input, time_s);
        if std::mem::take(&mut self.session.front.calibrate) && self.playing {
            raw.calibrate = true;
            self.session.command(Command::Calibrate);
            self.session.notices.say("Calibrated");
        }
        self.stream.iter_mut().for_each(|stream| stream.push(&raw));
        self.session.frame(&self.fusion.convert(&raw));
    }

    fn describe(&mut self, session: &echoform_xr::Session) {
        let body = &session.input().body;
        let now = Description {
            status: self.fusion.status(),
            floor_is_guessed: session.stage_kind() == StageKind::Local,
            calibrating: body.calibrating && body.joints().is_some(),
        };
        let before = self.described.replace(now);
        if before == Some(now) {
            return;
        }
        let floor = if now.floor_is_guessed { "; the floor is a guess until the room is set up" } else { "" };
        let calibrating = if now.calibrating { "; the headset is measuring you, so stand upright" } else { "" };
        self.session.front.tracking_status = format!("{}{floor}{calibrating}", now.status);
        // Only a new source, or something that the player can put right, is worth a notice. Hands come and go.
        let wants_help =
            |it: Status| it.uncalibrated_trackers > 0 || it.no_body == Some(Unavailable::PermissionRefused);
        let gist = |it: Status| (it.source, wants_help(it));
        if before.map_or(!wants_help(now.status), |before| gist(before.status) == gist(now.status)) {
            tracing::info!("Tracking: {}", self.session.front.tracking_status);
        } else {
            self.session.notices.say(format_args!("Tracking: {}", self.session.front.tracking_status));
        }
    }
}
