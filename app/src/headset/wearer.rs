//! One frame of play for the person in the headset: their tracking and buttons in, their picture and haptics out.

use anyhow::Result;
use echoform_assets::{Rigid, Side};
use echoform_body::{Fusion, Registry, Status, Unavailable, stream};
use echoform_render::{DrawList, Stats, Uploader};
use echoform_sim::Command;
use echoform_xr::{Frame, Input, Session, StageKind};

use super::controls::{self, Controls, Orders, Style};
use super::haptics::{self, Pulse};
use super::link::Link;
use super::loading;
use super::panel::{Panel, View};
use super::raw::raw_tracking;
use crate::app::App;
use crate::cli::PlayArgs;
use crate::scene::{Scene, Shot};
use crate::settings::{Locomotion, MoveReference, Settings, Turning};
use crate::sound::Sound;

/// A longer frame counts as this long for holds and for the panel's motion.
const LONGEST_FRAME_S: f64 = 0.25;

pub(super) struct Wearer {
    pub app: App,
    /// Lives on the session's GPU, so it goes with a lost session.
    scene: Option<Scene>,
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
    pub fn load(args: &PlayArgs, stages: &Registry) -> Result<Wearer> {
        let mut app = App::new(args, stages)?;
        app.game.set_suspended(true);
        Ok(Wearer {
            panel: Panel::new(),
            app,
            scene: None,
            sound: Sound::open(),
            fusion: Fusion::default(),
            stream: args.pose_stream.as_deref().map(stream::Writer::create).transpose()?,
            controls: Controls::default(),
            playing: false,
            last_frame_s: 0.0,
            described: None,
        })
    }

    /// Slow: it prepares the level and the avatar for a session's GPU.
    pub fn load_graphics(&mut self, uploader: &Uploader) -> Result<()> {
        self.scene = Some(Scene::new(uploader, &self.app)?);
        Ok(())
    }

    pub fn lose_graphics(&mut self) {
        self.suspend();
        self.scene = None;
        // Its textures were on that GPU too.
        self.panel = Panel::new();
    }

    /// Stops the game where it is. Nothing is thrown, and a recording stays open.
    pub fn suspend(&mut self) {
        if std::mem::take(&mut self.playing) {
            self.app.command(self.controls.let_go());
            self.app.game.set_suspended(true);
        }
    }

    pub fn is_clicking(&self) -> bool {
        self.panel.is_clicking()
    }

    /// Closes every file. Calling it again does nothing.
    pub fn finish(&mut self) -> Result<()> {
        let app = self.app.finish();
        let stream = self.stream.take().map_or(Ok(()), stream::Writer::finish);
        Ok(app.and(stream)?)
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
                self.app.game.set_suspended(false);
                self.app.game.cut_tracking();
            }
            orders = self.controls.update(input, &style(&self.app.settings), self.panel.is_under(rays), dt_s);
            self.obey(&orders);
        } else {
            self.suspend();
        }
        self.track(input, frame.time_s);
        if self.playing {
            self.describe(&link.session);
        }

        let world_from_stage = self.app.game.world_from_viewer(self.app.fraction());
        let clicked = orders.pointing.filter(|_| orders.clicking && !self.panel.is_clicking());
        let pulses = haptics::strongest(self.app.events(), clicked, self.app.settings.haptics);
        if clicked.is_some() {
            self.sound.click();
        }
        let Some(head) = input.head.map(Rigid::from_array) else { return Ok(pulses) };
        self.sound.update(&self.app, world_from_stage * head);
        if frame.recentred {
            self.panel.bring_in_front();
        }

        let (Some(eyes), Some(scene)) = (frame.eyes, &mut self.scene) else { return Ok(pulses) };
        let eyes = loading::cameras(eyes, world_from_stage);
        // The system draws hands of its own over an application without focus.
        let shot = Shot { eyes, first_person: true, headset: true, hide_body: !self.playing };
        scene.build(&mut self.app, &shot, &mut link.renderer, list)?;
        let view = View { world_from_stage, head, rays, dt_s };
        self.panel.show(&mut self.app, &view, &orders, &mut link.renderer, list)?;
        Ok(pulses)
    }

    pub fn drawn(&mut self, stats: &Stats) {
        self.scene.iter_mut().for_each(|scene| scene.drawn(&mut self.app, stats));
    }

    fn obey(&mut self, orders: &Orders) {
        orders.commands.iter().for_each(|&command| self.app.command(command));
        if orders.keep {
            self.app.keep(self.app.settings.keep_s);
        }
        if orders.toggle_recording {
            self.app.toggle_recording();
        }
        if orders.toggle_menu {
            self.panel.toggle_menu();
        }
        orders.notice.into_iter().for_each(|notice| self.app.notices.say(notice));
    }

    fn track(&mut self, input: &Input, time_s: f64) {
        let mut raw = raw_tracking(input, time_s);
        if std::mem::take(&mut self.app.requests.calibrate) && self.playing {
            raw.calibrate = true;
            self.app.command(Command::Calibrate);
            self.app.notices.say("Calibrated");
        }
        self.stream.iter_mut().for_each(|stream| stream.push(&raw));
        self.app.frame(&self.fusion.convert(&raw));
    }

    fn describe(&mut self, session: &Session) {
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
        self.app.tracking_status = format!("{}{floor}{calibrating}", now.status);
        // Only a new source, or something that the player can put right, is worth a notice. Hands come and go.
        let wants_help =
            |it: Status| it.uncalibrated_trackers > 0 || it.no_body == Some(Unavailable::PermissionRefused);
        let gist = |it: Status| (it.source, wants_help(it));
        if before.map_or(!wants_help(now.status), |before| gist(before.status) == gist(now.status)) {
            tracing::info!("Tracking: {}", self.app.tracking_status);
        } else {
            self.app.notices.say(format_args!("Tracking: {}", self.app.tracking_status));
        }
    }
}
