//! Takes: the last seconds of the history, and the recording that is being made.

use arrayvec::ArrayVec;
use echoform_assets::take::{Place, PropLog, PropSample, PropTrack, Seen};
use echoform_assets::{BodyPose, Bone, Face, Proportions, Rigid, Side, Take, TakeFrame};
use glam::{Quat, Vec3};

use super::history::History;
use super::{Game, Recording};
use crate::STEP_HZ;
use crate::axe::AxeMotion;
use crate::cues::Cues;
use crate::prop::Prop;
use crate::state::State;
use crate::world::World;

/// A take follows this many props at a time.
const MOST_PROPS: usize = 32;

/// What a step adds to the take that is being recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Recorded {
    /// The body as it was tracked.
    pub frame: TakeFrame,
    /// The performer's measurements at the take's first frame, which all its frames are for.
    pub proportions: Proportions,
    /// Whether a pause, a rewind or a load came just before it.
    pub follows_cut: bool,
    /// The body as the game animated it, while it did.
    pub seen: Option<Seen>,
    /// The face, if one was tracked or asked for.
    pub face: Option<Face>,
}

impl Game {
    /// The last seconds up to the state that is shown, or as many as there are, as a take with Polish on.
    pub fn keep(&self, seconds: f32) -> Take {
        let mut take = self.recent(seconds);
        take.edit.polish = true;
        take
    }

    pub(super) fn recent(&self, seconds: f32) -> Take {
        take_of_the_last(&self.history, self.state(), seconds, &self.world, &self.animator.cues)
    }

    /// Whether a take is being recorded.
    pub fn recording(&self) -> Recording {
        self.recording
    }

    /// Records from the end of a countdown, in steps that are played. It does nothing while already recording.
    pub fn start_recording(&mut self, countdown_s: f32) {
        self.recording.start(countdown_s);
    }

    /// Ends a recording or its countdown.
    pub fn stop_recording(&mut self) {
        self.recording = Recording::Off;
    }

    /// What the last step added to the recording, if it did.
    pub fn recorded(&self) -> Option<&Recorded> {
        self.has_just_recorded.then_some(&self.last_recorded)
    }

    /// The props that go with [`Game::recorded`]: the player's weapons, and loose props that are held or moving.
    pub fn recorded_props(&self) -> impl Iterator<Item = PropSample<'_>> {
        let samples = |it: &Recorded| prop_samples(self.state(), it.frame.root, &self.world, &self.animator.cues);
        self.recorded().map(samples).into_iter().flatten()
    }

    pub(super) fn record(&mut self, was_cut: bool) {
        let announcement = self.recording.advance();
        if let Some(kind) = announcement {
            self.announce(kind);
        }
        if let Recording::On { frames } = self.recording {
            let (player, is_first) = (&self.live.player, frames == 1);
            if is_first || was_cut {
                let root = if is_first { Rigid::IDENTITY } else { self.last_recorded.frame.root };
                self.take_origin = player.stick_travel() * root.inverse();
            }
            let proportions = if is_first { player.body.proportions } else { self.last_recorded.proportions };
            let frame = player.take_frame(self.take_origin, &proportions);
            let (seen, face) =
                (player.seen(&proportions, &self.world.level.at(self.live.tick)), player.body.performed_face);
            *self.last_recorded = Recorded { frame, proportions, follows_cut: was_cut && !is_first, seen, face };
            self.has_just_recorded = true;
        }
    }
}

/// The last seconds up to a state, with the face, what was animated and the props.
pub(super) fn take_of_the_last(history: &History, last: &State, seconds: f32, world: &World, cues: &Cues) -> Take {
    let ticks = (seconds.max(0.0) * STEP_HZ as f32).round() as u64;
    // Tick 0 is from before any tracking.
    let first_tick = last.tick.saturating_sub(ticks).max(*history.ticks().start()).max(1).min(last.tick);
    let (origin, proportions) = (history.at(first_tick).player.stick_travel(), last.player.body.proportions);
    let mut take = Take { fps: STEP_HZ.into(), proportions, ..Take::default() };
    let (mut log, mut faces) = (PropLog::default(), Vec::new());
    for state in (first_tick..=last.tick).map(|tick| history.at(tick)) {
        let (player, shift_m) = (&state.player, state.player.shift_to_m(&last.player));
        let shifted = |pose: BodyPose| BodyPose { hips_m: pose.hips_m + shift_m, ..pose };
        let frame = player.take_frame(origin, &proportions);
        log.note(take.frames.len(), prop_samples(state, frame.root * Rigid::new(shift_m, Quat::IDENTITY), world, cues));
        take.frames.push(TakeFrame { pose: shifted(frame.pose), ..frame });
        let seen = player.seen(&proportions, &world.level.at(state.tick));
        take.seen.push(seen.map(|seen| Seen { pose: shifted(seen.pose), ..seen }));
        faces.push(player.body.performed_face);
    }
    if faces.iter().any(Option::is_some) {
        take.faces = faces.into_iter().map(|face| face.unwrap_or(Face::REST)).collect();
    }
    if take.seen.iter().all(Option::is_none) {
        take.seen.clear();
    }
    Take { props: log.into_tracks(), ..take }
}

/// The player's weapons and the props that are on the move. If they are too many, the nearest.
fn prop_samples<'a>(
    state: &State,
    origin_from_stage: Rigid,
    world: &'a World,
    cues: &Cues,
) -> impl Iterator<Item = PropSample<'a>> + use<'a> {
    let player = &state.player;
    let world_from_stage = player.walker.world_from_stage(&world.level.at(state.tick));
    let loose = |world_from_prop: Rigid| Place::Loose(origin_from_stage * world_from_stage.inverse() * world_from_prop);
    let held = |side: Side, grip_from_prop: Rigid| {
        let joints = player.body.shown.pose.joints(&player.body.proportions);
        let hand_from_grip = joints[Bone::LeftHand.on(side)].inverse() * cues.grip(&world.graph, &joints, side);
        Place::Held { side, hand_from_prop: hand_from_grip * grip_from_prop }
    };
    let mut nearest = ArrayVec::<(f32, PropSample), MOST_PROPS>::new();
    let mut offer = |position_m: Vec3, sample| {
        let distance_m = position_m.distance(world_from_stage.position);
        if let Err(full) = nearest.try_push((distance_m, sample))
            && let Some(furthest) = nearest.iter_mut().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > distance_m)
        {
            *furthest = full.element();
        }
    };
    for axe in state.axes().iter().filter(|axe| axe.is_owned() && !world.weapons.is_empty()) {
        let weapon = world.weapon(axe.weapon);
        let place = if let AxeMotion::Held(side) = axe.motion {
            held(side, Rigid::IDENTITY)
        } else {
            loose(axe.world_from_axe)
        };
        let (name, model) = (weapon.name.as_str(), weapon.model.as_deref().unwrap_or(PropTrack::AXE));
        let sample = PropSample { id: axe.id.into(), name, model, bounds_m: weapon.bounds_m(), persists: false, place };
        offer(axe.world_from_axe.position, sample);
    }
    for (id, prop) in state.all::<Prop>().filter(|(_, prop)| !prop.is_asleep()) {
        let source = &world.level.props()[prop.index()];
        let grasp = prop.held_in().and_then(|side| Some(held(side, player.grasps[side as usize]?.grip_from_prop)));
        let (place, name, bounds_m) = (grasp.unwrap_or(loose(prop.world_from_prop())), &source.name, source.bounds_m);
        let sample =
            PropSample { id: id.0.into(), name, model: crate::LOOSE_PROP_MODEL, bounds_m, persists: true, place };
        offer(prop.world_from_prop().position, sample);
    }
    nearest.into_iter().map(|(_, sample)| sample)
}
