//! A live body in and out over the network: VMC both ways, and VRChat's trackers. Nothing is open unless asked for.

pub(crate) mod address;
mod line;
mod listener;
mod sender;

use echoform_assets::{Bone, Result, Rigid};
use echoform_body::vmc::{Expressions, Performance, Reception};
use echoform_body::{RawTracking, Remote, Tracking, stream};
use echoform_sim::{Game, Playback};

use self::line::Line;
pub(crate) use self::line::Standing;
use self::listener::Listener;
use self::sender::{Message, Sender};
use super::Notices;
use crate::files::settings::{Link, Settings};
use crate::options::Options;

const VMC_PORT: u16 = 39539;
const VRCHAT_PORT: u16 = 9000;

pub(crate) struct Streaming {
    vmc_in: Line<Listener>,
    vmc_out: Line<Sender>,
    vrchat_out: Line<Sender>,
    expressions: Expressions,
    remote: Remote,
    /// Whether a headset's front end mixes in what arrives, and records it, itself.
    is_taken_raw: bool,
    /// Whether `--vmc-in` was given, and the run has yet to end.
    expects_sender: bool,
    sends_to_itself: bool,
    pose_stream: Option<stream::Writer>,
    /// The receiver's scene is the stage as it stood when sending began.
    scene_from_world: Option<Rigid>,
}

impl Streaming {
    /// With nothing open yet.
    pub(super) fn new(options: &Options, settings: &Settings) -> Streaming {
        // A run with no clock is a batch job, which a switch that was left on must not change.
        let followed =
            |link: &Link| if options.headless && !options.real_time { link.clone() } else { Link::default() };
        Streaming {
            vmc_in: Line::new(Listener::open, VMC_PORT, followed(&settings.vmc_in)),
            vmc_out: Line::new(Sender::open, VMC_PORT, followed(&settings.vmc_out)),
            vrchat_out: Line::new(Sender::open, VRCHAT_PORT, followed(&settings.vrchat_out)),
            expressions: Expressions::Presets,
            remote: Remote::default(),
            is_taken_raw: false,
            expects_sender: options.vmc_in.is_some(),
            sends_to_itself: false,
            pose_stream: None,
            scene_from_world: None,
        }
    }

    /// Opens what the flags ask for.
    pub(super) fn open(&mut self, options: &Options, notices: &mut Notices) -> Result<()> {
        self.vmc_in.obey_flag("--vmc-in", options.vmc_in.as_deref())?;
        self.vmc_out.obey_flag("--vmc-out", options.vmc_out.as_deref())?;
        self.vrchat_out.obey_flag("--vrchat-out", options.vrchat_out.as_deref())?;
        if options.vmc_in.is_some() && options.motion.is_some() {
            notices.problem("--motion moves the body, so what --vmc-in receives is not used");
        }
        let streams = [&options.vmc_in, &options.vmc_out, &options.vrchat_out].into_iter().any(Option::is_some);
        if streams && options.headless && !options.real_time {
            notices.problem("--headless runs as fast as it can; add --real-time to stream");
        }
        let own_stream = options.pose_stream.as_deref().filter(|_| options.sim || options.headless);
        self.pose_stream = own_stream.map(stream::Writer::create).transpose()?;
        Ok(())
    }

    pub(super) fn follow(&mut self, settings: &Settings, notices: &mut Notices) {
        self.expressions = if settings.perfect_sync { Expressions::PerfectSync } else { Expressions::Presets };
        let outcomes = [
            self.vmc_in.follow(&settings.vmc_in),
            self.vmc_out.follow(&settings.vmc_out),
            self.vrchat_out.follow(&settings.vrchat_out),
        ];
        outcomes.into_iter().filter_map(Result::err).for_each(|error| notices.problem(error));

        let ends = self.vmc_in.standing().address.zip(self.vmc_out.standing().address);
        let sends_to_itself = ends.is_some_and(|(listening, to)| address::hears(listening, to));
        if sends_to_itself && !self.sends_to_itself {
            notices.problem("VMC is sent to the port that receives it, so Echoform hears itself; use two ports");
        }
        self.sends_to_itself = sends_to_itself;
    }

    /// For a headset: adds what has arrived to its sample, where it fills in only what the headset lacks.
    pub fn add_to(&mut self, raw: &mut RawTracking) {
        self.is_taken_raw = true;
        raw.vmc = self.vmc_in.end.as_mut().and_then(|(listener, _)| listener.poll().copied());
    }

    /// Without a headset, what has arrived takes the simulated player's place.
    pub(super) fn amend(&mut self, tracking: &mut Tracking) {
        if self.is_taken_raw {
            return;
        }
        let remote = self.vmc_in.end.as_mut().and_then(|(listener, _)| listener.poll());
        if let Some(stream) = &mut self.pose_stream {
            stream.push(&RawTracking { time_s: tracking.time_s, vmc: remote.copied(), ..RawTracking::default() });
        }
        self.remote.replace(tracking, remote);
    }

    /// Hands this frame's body to the threads that send it.
    pub(super) fn send(&mut self, game: &Game, fraction: f32, clock_s: f64) {
        let live = game.live_body();
        self.scene_from_world.take_if(|_| self.vmc_out.end.is_none());
        if let Some((sender, _)) = &self.vmc_out.end {
            let figure = game.player_figure(fraction);
            let mut shown = Performance::of(live, clock_s);
            // A rewind is shown as it is here, but a pause to use the menu does not freeze the performer.
            if game.is_out_of_body() {
                shown.face = game.state().player().body().shown_face;
            }
            if game.is_out_of_body() || game.playback() == Playback::Playing {
                (shown.pose, shown.proportions) = (figure.pose, figure.proportions);
            }
            shown.root =
                *self.scene_from_world.get_or_insert(figure.world_from_stage.inverse()) * figure.world_from_stage;
            sender.push(Message::Vmc(shown, self.expressions));
        }
        if let Some((sender, _)) = &self.vrchat_out.end {
            // Trackers are worn on the real body, which no mirror or animation moves.
            let mut real = Performance::of(live, clock_s);
            real.pose = live.performed.pose;
            sender.push(Message::VrChat(real));
        }
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        if std::mem::take(&mut self.expects_sender)
            && let Some((listener, address)) = &self.vmc_in.end
            && !listener.news.has_heard
        {
            let advice = if address.ip().is_loopback() { ", which hears only this machine" } else { "" };
            tracing::warn!("--vmc-in: no VMC arrived at {address}{advice}; check the sender's address and port");
        }
        self.pose_stream.take().map_or(Ok(()), stream::Writer::finish)
    }

    /// VMC out, VRChat out and VMC in.
    pub fn standings(&self) -> [Standing<'_>; 3] {
        [self.vmc_out.standing(), self.vrchat_out.standing(), self.vmc_in.standing()]
    }

    /// Whether the system refuses the packets of VMC out, and those of VRChat out.
    pub fn failures(&self) -> [bool; 2] {
        [&self.vmc_out, &self.vrchat_out].map(|line| line.end.as_ref().is_some_and(|(sender, _)| sender.fails()))
    }

    /// Whether what arrives has taken the simulated player's place.
    pub fn is_the_body(&self) -> bool {
        let remote = self.vmc_in.end.as_ref().and_then(|(listener, _)| listener.news.remote.as_ref());
        !self.is_taken_raw && remote.is_some_and(|remote| remote.bones[Bone::Hips].is_some())
    }

    /// How VMC in is faring, while it listens.
    pub fn reception(&self) -> Option<Reception> {
        self.vmc_in.end.as_ref().map(|(listener, _)| listener.news.reception)
    }
}
