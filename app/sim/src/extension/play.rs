//! What a game's own system can see and do.

use std::any::Any;
use std::sync::Arc;

use echoform_assets::{Rigid, Take};
use glam::Vec3;

use crate::STEP_HZ;
use crate::animator::Animator;
use crate::collision::Collision;
use crate::cues::Cues;
use crate::enemy::{self, Enemy};
use crate::entity::{Entities, Id};
use crate::event::{Event, EventKind, EventLog};
use crate::figure::Figure;
use crate::player::Player;
use crate::push::Pushes;
use crate::routine::{AvatarId, Routine, RoutineId, Routines};
use crate::step::Step;
use crate::terms::{Ration, Terms};
use crate::world::World;

/// One step of the game, as a system that was added with [`Extensions::system`](crate::Extensions::system) has it.
pub struct Play<'a> {
    /// Everything that comes and goes, and the singletons.
    pub entities: &'a mut Entities,
    pub(crate) player: &'a mut Player,
    pub(crate) terms: &'a mut Terms,
    pub(crate) world: &'a World,
    pub(crate) collision: Collision<'a>,
    pub(crate) animator: &'a mut Animator,
    pub(crate) routines: &'a mut Routines,
    pub(crate) events: &'a mut EventLog,
    pub(crate) pushes: &'a mut Pushes,
    pub(crate) commands: &'a [Box<dyn Any + Send + Sync>],
    pub(crate) were_echoes_dismissed: bool,
    /// The last so many seconds before this step.
    pub(crate) recent: &'a dyn Fn(f32, &Cues) -> Take,
}

impl<'a> Play<'a> {
    /// The tick that is being made. The first of a level is 1.
    pub fn tick(&self) -> u64 {
        self.collision.tick()
    }

    /// The level and the rules.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The level and its props at this tick.
    pub fn collision(&self) -> Collision<'a> {
        self.collision
    }

    /// The player, who has already moved in this step.
    pub fn player(&self) -> &Player {
        self.player
    }

    /// The player's feet, in the world.
    pub fn feet_m(&self) -> Vec3 {
        self.player.walker.feet(&self.collision)
    }

    /// The player's body. [`Figure::world_joints`] has the head and hands.
    pub fn figure(&self) -> Figure {
        self.player.figure(&self.collision)
    }

    /// What has happened so far in this step.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.events.as_slice().iter().filter(|event| event.tick == self.tick())
    }

    /// The commands of a type that were [sent](crate::Game::send) since the last step that was played.
    pub fn commands<C: Any>(&self) -> impl Iterator<Item = &'a C> + use<'a, C> {
        self.commands.iter().filter_map(|command| command.downcast_ref())
    }

    /// Whether the player sent every echo away in this step, from the menu or by entering the studio. Those are no kills.
    pub fn were_echoes_dismissed(&self) -> bool {
        self.were_echoes_dismissed
    }

    /// Reports an event at a point in the world, which brings its sound and particles.
    pub fn emit(&mut self, kind: EventKind, position_m: Vec3) {
        if position_m.is_finite() {
            self.events.push(Event::new(kind, self.tick(), position_m));
        }
    }

    /// Takes some of the player's 100 health. If none is left, the next step has an [`EventKind::Defeat`].
    pub fn hurt_player(&mut self, damage: f32) {
        let chest_m = self.feet_m() + Vec3::Y * 0.75 * self.player.walker.height_m();
        if damage > 0.0 {
            self.with_step(|_, player, step| player.hurt(damage.min(1e6), chest_m, Vec3::Y, step));
        }
    }

    /// Takes some of an enemy's health, by a blow that goes along a direction in the world.
    pub fn hurt_enemy(&mut self, id: Id, damage: f32, direction: Vec3) {
        self.with_step(|entities, _, step| {
            if let Some(enemy) = entities.get_mut::<Enemy>(id).filter(|enemy| enemy.health() > 0.0 && damage > 0.0) {
                let chest_m = enemy.walker().feet(&step.collision) + Vec3::Y * 0.75 * enemy.walker().height_m();
                enemy.hurt(damage.min(1e6), chest_m, direction.normalize_or_zero(), step);
            }
        });
    }

    /// Gives back some of the player's 100 health.
    pub fn heal_player(&mut self, health: f32) {
        self.player.heal(health.max(0.0));
    }

    /// Sets whether the player heals after a few seconds unhurt, as they do at first.
    pub fn set_healing(&mut self, heals: bool) {
        self.terms.stops_healing = !heals;
    }

    /// Teleports the player's feet to a point in the world, at rest and looking along its -Z.
    pub fn place_player(&mut self, world_from_feet: Rigid) {
        if world_from_feet.is_finite() {
            self.with_step(|_, player, step| player.place_facing(world_from_feet, step));
        }
    }

    /// Dissolves every echo.
    pub fn dismiss_echoes(&mut self) {
        self.with_step(|entities, _, step| enemy::dismiss_echoes(entities, step));
    }

    /// Makes a routine of what the player did in the last seconds, or as many as the history has. This allocates.
    ///
    /// To use it in a later step, keep it in a component that lists it in [`Component::routines`]. A replay makes the
    /// same routine as long as the history still reaches back to its start.
    ///
    /// [`Component::routines`]: crate::Component::routines
    pub fn remember(&mut self, seconds: f32) -> RoutineId {
        self.adopt(&Arc::new(Routine::new(&(self.recent)(seconds, &self.animator.cues))))
    }

    /// Makes a routine from elsewhere available, on the same terms as [`Play::remember`].
    pub fn adopt(&mut self, routine: &Arc<Routine>) -> RoutineId {
        self.routines.insert(routine.clone());
        routine.id
    }

    /// How many blows and throws a routine has. An echo with none never hurts.
    pub fn strike_count(&self, routine: RoutineId) -> usize {
        self.routines.get(routine).map_or(0, |routine| routine.strike_count())
    }

    /// Forms an echo with its feet at a point in the world, or with `None` in front of the player. If there are too
    /// many the oldest makes way. There is none if the routine was not kept.
    pub fn summon(&mut self, routine: RoutineId, avatar: AvatarId, feet_m: Option<Vec3>) -> Option<Id> {
        let feet_m = feet_m.filter(|feet_m| feet_m.length() < 1e8);
        self.with_step(|entities, player, step| enemy::summon(entities, (routine, avatar), feet_m, player, step))
    }

    /// From now on allows this many seconds of rewinding in all, or with `None` any amount.
    pub fn ration_rewind(&mut self, seconds: Option<f32>) {
        self.terms.ration = seconds.map(|seconds| Ration { since_tick: self.tick(), ticks: ticks(seconds) });
    }

    /// Adds to the ration, if there is one.
    pub fn grant_rewind(&mut self, seconds: f32) {
        if let Some(ration) = &mut self.terms.ration {
            ration.ticks = ration.ticks.saturating_add(ticks(seconds));
        }
    }

    fn with_step<T>(&mut self, act: impl FnOnce(&mut Entities, &mut Player, &mut Step) -> T) -> T {
        let Play { entities, player, world, collision, animator, routines, events, pushes, .. } = self;
        act(entities, player, &mut Step { world, collision: *collision, animator, routines, events, pushes })
    }
}

fn ticks(seconds: f32) -> u32 {
    (seconds * STEP_HZ as f32).round() as u32
}
