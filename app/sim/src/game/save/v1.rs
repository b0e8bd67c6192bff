//! Version 1 of the save, frozen. These types are the format: never change what they read.
//!
//! Where today's type still has the same fields, or only more that have defaults, the old value is converted by
//! writing it out and reading it back as today's. If a field is renamed or moved, convert it here.

use arrayvec::ArrayVec;
use echoform_anim::GraphState;
use echoform_assets::{BodyPose, Error, Marker, Proportions, Result, Rigid, Side, TakeFrame, limits};
use echoform_body::{PipelineState, Solved, Tracking};
use glam::{DQuat, DVec3, Quat, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::Cast;
use crate::entity::{Id, StoredSnapshot};
use crate::routine::{RoutineId, StoredMove, StoredRoutine};
use crate::state::built_in_kinds;

#[derive(Deserialize)]
pub(super) struct Payload {
    cast: Cast,
    state: Box<State>,
    #[serde(deserialize_with = "limits::bounded::<17, _, _>")]
    routines: Vec<Routine>,
    performed_before: Vec<Solved>,
    #[serde(deserialize_with = "limits::bounded::<{ limits::NODES + 1 }, _, _>")]
    platform_names: Vec<String>,
    graph_fingerprint: u32,
}

impl Payload {
    pub fn convert(self) -> Result<super::Payload> {
        let Payload { cast, state, routines, performed_before, platform_names, graph_fingerprint } = self;
        let State { tick, player, mut axes, mut enemies, fireballs, events } = *state;
        // Axes and enemies were numbered apart, and fireballs not at all.
        let mut count = 0;
        let mut number = |old: &mut u32| {
            (*old, count) = (count, count + 1);
            Id(*old)
        };
        let axe_ids = axes.all.iter_mut().map(|axe| number(&mut axe.id)).collect();
        let enemy_ids = enemies.all.iter_mut().map(|enemy| number(&mut enemy.id)).collect();
        let fireball_ids = fireballs.iter().map(|_| number(&mut 0)).collect();
        let entities = StoredSnapshot::new(count)
            .with::<crate::axe::Axe>(axe_ids, &axes.all)?
            .with::<crate::enemy::Enemy>(enemy_ids, &enemies.all)?
            .with::<crate::fireball::Fireball>(fireball_ids, &fireballs)?
            .with::<crate::prop::Prop>(Vec::new(), &[(); 0])?
            .read(&built_in_kinds(0))?;
        let (player, events) = (recode(&player)?, recode(&events)?);
        Ok(super::Payload {
            cast,
            state: crate::state::State { tick, player, terms: Default::default(), events, entities },
            routines: routines.into_iter().map(Routine::convert).collect(),
            performed_before: performed_before.into_iter().map(|body| (body, None)).collect(),
            platform_names,
            prop_names: Vec::new(),
            graph_fingerprint,
            rewound: Default::default(),
        })
    }
}

#[derive(Deserialize)]
struct Routine {
    id: u32,
    fps: f64,
    proportions: Proportions,
    frames: Vec<TakeFrame>,
    #[serde(deserialize_with = "limits::bounded::<1800, _, _>")]
    markers: Vec<Marker>,
}

impl Routine {
    /// One move, with empty hands.
    fn convert(self) -> StoredRoutine {
        let Routine { id, fps, proportions, frames, markers } = self;
        let only =
            StoredMove { fps, proportions, frames, markers, faces: Vec::new(), holds: Vec::new(), range_m: None };
        StoredRoutine { id: RoutineId(id), moves: vec![only], health: 100.0, pace: 1.0 }
    }
}

fn recode<New: DeserializeOwned>(old: &impl Serialize) -> Result<New> {
    rmp_serde::from_slice(&rmp_serde::to_vec_named(old).map_err(Error::new)?).map_err(Error::new)
}

fn body<'de, D: Deserializer<'de>>(input: D) -> Result<Box<PipelineState>, D::Error> {
    echoform_body::v1::PipelineState::deserialize(input).map(|old| Box::new(old.into()))
}

/// Structs and enums that are both read and written, with variants in `snake_case`.
macro_rules! frozen {
    ($($item:item)*) => {
        $(#[derive(Serialize, Deserialize)] #[serde(rename_all = "snake_case")] $item)*
    };
}

frozen! {
    struct State {
        tick: u64,
        player: Box<Player>,
        axes: List<Axe, 64>,
        enemies: List<Box<Enemy>, 17>,
        fireballs: ArrayVec<Fireball, 8>,
        events: ArrayVec<Event, 48>,
    }
    struct List<T, const MOST: usize> { all: ArrayVec<T, MOST> }
    struct Fireball { born_tick: u64, position_m: Vec3, velocity_mps: Vec3 }
    struct Event { kind: String, tick: u64, position_m: Vec3, direction: Vec3, hand: Option<Side> }

    struct Player {
        walker: Walker,
        travel: Rigid,
        recentred_m: DVec3,
        flight: Option<Flight>,
        world_from_flyer: Quat,
        airborne_s: f32,
        raw: Tracking,
        #[serde(deserialize_with = "body")]
        body: Box<PipelineState>,
        graph: GraphState<32>,
        animation: BodyPose,
        weights: Weights,
        throw_s: Option<f32>,
        swings: [Swing; 2],
        health: f32,
        unhurt_s: f32,
    }
    struct Weights { legs: f32, upper_body: f32, flight: f32 }
    struct Swing { stage_from_grip: Option<Rigid>, recent: [Motion; 8], levers_m: [Vec3; 8] }
    struct Motion { velocity_mps: Vec3, spin_rad_per_s: Vec3 }
    struct Flight { phase: FlightPhase, phase_ticks: u32, turn: Turn, start: Quat, heading: Vec3, right: Vec3 }
    enum FlightPhase { WindUp, Burn, CoolDown, Level }
    enum Turn { Small(Quadrant), Large(Quadrant), Back }
    enum Quadrant { Up, Down, Left, Right }

    struct Walker {
        platform: u32,
        base: DVec3,
        rotation: DQuat,
        anchor: DVec3,
        radius_m: f64,
        height_m: f64,
        velocity: DVec3,
        carried: DVec3,
        ground: Option<Ground>,
        ease_m: f64,
        head_fade: f32,
        jump_wanted_s: f32,
        jump_allowed_s: f32,
        placed: bool,
        anchored: bool,
    }
    struct Ground { normal: DVec3, footing: f64, platform: u32, on_face: bool }

    struct Axe { id: u32, weapon: u8, world_from_axe: Rigid, motion: AxeMotion, owned: bool, spent: bool }
    enum AxeMotion {
        Held(Side),
        Flying { velocity_mps: Vec3, spin_rad_per_s: Vec3 },
        Lodged { platform: u32, platform_from_axe: Rigid },
        Returning { to: Side, speed_mps: f32 },
    }

    struct Enemy { id: u32, avatar: u32, body: Body, role: Role }
    struct Body { walker: Walker, graph: GraphState<22>, health: f32, solidity: f32, flinch_s: f32 }
    enum Role { Echo(Echo), Dummy(Dummy) }
    struct Echo {
        routine: u32,
        performing: bool,
        time_s: f32,
        weight: f32,
        shuffle_weight: f32,
        rest_s: f32,
        spent_until_s: [f32; 2],
        striking: [bool; 2],
    }
    struct Dummy { platform: u32, platform_from_home: Rigid, beat_rad: f32, wait_s: f32, gaze: Vec3 }
}
