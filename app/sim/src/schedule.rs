//! The game as it is being played, and the built-in systems in the order that they run.

use echoform_assets::Side;

use crate::animator::Animator;
use crate::command::{Action, Controls};
use crate::entity::{Entities, Kind, Snapshot};
use crate::event::{EventKind, EventLog};
use crate::nav::Guide;
use crate::player::{Player, Presence};
use crate::prop::{self, Physics};
use crate::push::Pushes;
use crate::routine::Routines;
use crate::state::{State, built_in_kinds};
use crate::step::{Input, Step};
use crate::terms::Terms;
use crate::world::World;
use crate::{axe, enemy, fireball};

/// What the systems work on. A [`State`] is packed from it after each step.
pub(crate) struct Live {
    pub tick: u64,
    pub player: Box<Player>,
    pub terms: Terms,
    pub events: EventLog,
    pub entities: Entities,
    pub physics: Physics,
    pub pushes: Box<Pushes>,
    pub guide: Guide,
}

impl Live {
    /// The start of a level, with room for a game's own kinds of component too.
    pub fn new(world: &World, own_kinds: &[Kind]) -> Live {
        let level = &*world.level;
        let mut entities = Entities::new([&built_in_kinds(level.props().len()), own_kinds].concat());
        axe::populate(&mut entities, world);
        enemy::populate(&mut entities, world);
        prop::populate(&mut entities, level);
        let mut physics = Physics::default();
        physics.restart(&mut entities, level);
        let terms = Terms { studio: world.studio, ..Terms::default() };
        let (player, events, pushes) = (Box::new(Player::new(world)), EventLog::default(), Box::default());
        Live { tick: 0, player, terms, events, entities, physics, pushes, guide: Guide::default() }
    }

    /// A state with room for any that can be packed into it.
    pub fn blank_state(&self) -> State {
        let (player, entities) = (self.player.clone(), Snapshot::with_room(self.entities.kinds()));
        State { tick: 0, player, terms: self.terms, events: EventLog::default(), entities }
    }

    pub fn pack(&mut self, state: &mut State) {
        (state.tick, state.terms) = (self.tick, self.terms);
        state.player.clone_from(&self.player);
        state.events.clone_from(&self.events);
        self.entities.pack(&mut state.entities);
    }

    pub fn unpack(&mut self, state: &State, world: &World) {
        (self.tick, self.terms) = (state.tick, state.terms);
        self.player.clone_from(&state.player);
        self.events.clone_from(&state.events);
        self.entities.unpack(&state.entities);
        self.physics.restart(&mut self.entities, &world.level);
    }

    /// One fixed step: platforms and props, movement, the body, then weapons and enemies. Tells whether the player sent
    /// the echoes away.
    pub fn step(&mut self, input: &Input, world: &World, animator: &mut Animator, routines: &Routines) -> bool {
        self.tick += 1;
        let Live { tick, player, terms, events, entities, physics, pushes, guide } = self;
        physics.advance(entities, &world.level, *tick, events);
        let collision = world.level.at(*tick).among(physics.loose());
        let step = &mut Step { world, collision, animator, routines, events, pushes };

        let enters_studio = !std::mem::replace(&mut terms.studio, world.studio) && world.studio;
        axe::put_away(entities, enters_studio, world);
        player.travel(input, step);
        let releases_throw = player.perform(input, step);
        let presence = player.presence(axe::held(entities), step);
        let aimed_at_m = releases_throw.then(|| axe::aim_point_m(player, input.controls, entities, step));
        close_hands(entities, physics, (player, &presence), input.controls, step);
        axe::carry(entities, (player, &presence), (input.controls, aimed_at_m), step);
        prop::carry(entities, physics, (player, &presence), (input.controls, aimed_at_m), step);
        axe::fly(entities, player, &presence, step);
        enemy::take_blows(entities, &presence, step);
        for hurl in enemy::act(entities, guide, (player, &presence), step) {
            axe::hurl(entities, hurl, presence.chest_m(), step);
        }
        fireball::fly(entities, player, &presence, step);
        prop::take_pushes(entities, physics, step);

        let is_defeated = player.recover(!terms.stops_healing);
        if is_defeated {
            step.emit(EventKind::Defeat, presence.chest_m());
        }
        let dismisses = enters_studio || input.controls.once.dismiss_echoes;
        if is_defeated || dismisses {
            enemy::dismiss_echoes(entities, step);
        }
        dismisses
    }
}

/// An empty hand that closes takes an axe in reach, or else a prop, or else calls an axe.
fn close_hands(
    entities: &mut Entities,
    physics: &Physics,
    (player, presence): (&mut Player, &Presence),
    controls: &Controls,
    step: &mut Step,
) {
    for side in Side::BOTH {
        let (closes, is_right) = (controls.pressed(Action::grip(side)), side == Side::Right);
        let calls =
            (closes && !controls.once.only_grasps[side as usize]) || (is_right && controls.pressed(Action::Recall));
        let needs_one = is_right && player.starts_throw();
        let is_empty = |entities: &mut Entities, player: &Player| {
            player.grasps[side as usize].is_none() && axe::held(entities)[side as usize].is_none()
        };
        let hand = (side, presence.hands[side as usize].world_from_grip);
        if (closes || calls) && is_empty(entities, player) {
            let has_one = axe::grab(entities, hand, step) || prop::grab(entities, physics, player, hand, step);
            if calls && !has_one {
                axe::call(entities, hand, step);
            }
        }
        if needs_one && is_empty(entities, player) {
            axe::conjure(entities, hand, step);
        }
    }
}
