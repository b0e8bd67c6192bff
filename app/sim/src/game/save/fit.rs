//! Matching a save to a world, whose level may have been edited since.

use echoform_assets::{Error, Result};

use super::Save;
use crate::axe::Axe;
use crate::enemy::Enemy;
use crate::entity::Id;
use crate::level::{Level, PlatformId};
use crate::plausible;
use crate::prop::Prop;
use crate::state::State;
use crate::world::World;

/// Over a quarter of a million years, which leaves every later tick in range.
const MAX_TICK: u64 = 1 << 50;

impl Save {
    /// Checks that the save can be played in a world. Its platforms and props are found by name, and its animations
    /// restart if the world's graph is another one. A prop that the level has lost is dropped, and one that it has
    /// gained is where the level has it.
    ///
    /// # Errors
    /// If it rests on a platform or a prop that the level lacks, or holds values that no game reaches. Nothing changes.
    pub fn fit(&mut self, world: &World) -> Result<()> {
        let (mut state, level) = (self.state.clone(), &*world.level);
        let props = match_by_name(&self.prop_names, &level.prop_names);
        let found = find_platforms(&mut state, |id| match id.prop() {
            Some(index) => props.get(index).copied().flatten().map(PlatformId::of_prop).ok_or_else(|| {
                Error::new(format!("there is no loose prop {:?}", self.prop_names.get(index).map_or("", |it| it)))
            }),
            None => find_platform(id, &self.platform_names, level),
        });
        found.map_err(|cause| Error::new(format!("the save does not fit its level: {cause}")))?;
        find_props(&mut state, &props, level);

        let fits = state.tick < MAX_TICK
            && state.player.is_valid(level)
            && self.performed_before.iter().all(|(body, _)| plausible::pose(&body.pose))
            && state.all::<Axe>().all(|(id, axe)| Id(axe.id) == id)
            && state.all::<Enemy>().all(|(id, enemy)| Id(enemy.id()) == id && enemy.walker().is_valid(level))
            && state.enemies().iter().filter_map(Enemy::routine).all(|id| self.routines.get(id).is_some())
            && state.recent_events().iter().all(|event| event.tick <= state.tick && event.is_valid());
        if !fits {
            return Err(Error::new("the save is damaged: it holds values that no game reaches"));
        }
        let (graph, fingerprint) = (&*world.graph, world.graph.fingerprint());
        let is_same_graph = std::mem::replace(&mut self.graph_fingerprint, fingerprint) == fingerprint;
        if !(is_same_graph
            && graph.is_valid(&state.player.graph)
            && state.enemies().iter().all(|it| it.fits_graph(graph)))
        {
            state.player.graph = graph.start();
            state.entities.change(|enemy: &mut Enemy| enemy.restart_graph(graph));
        }
        (self.state, self.platform_names, self.prop_names) =
            (state, level.platform_names.clone(), level.prop_names.clone());
        Ok(())
    }
}

/// Replaces every mention of a platform.
fn find_platforms(state: &mut State, find: impl Fn(PlatformId) -> Result<PlatformId>) -> Result<()> {
    let mut outcome = Ok(());
    let mut replace = |id: &mut PlatformId| match find(*id) {
        Ok(found) => *id = found,
        Err(error) => outcome = Err(error),
    };
    state.player.walker.platforms_mut().for_each(&mut replace);
    state.entities.change(|axe: &mut Axe| axe.platform_mut().into_iter().for_each(&mut replace));
    state.entities.change(|enemy: &mut Enemy| enemy.platforms_mut().for_each(&mut replace));
    outcome
}

/// A level's id for a platform of one whose platforms had these names.
fn find_platform(old_id: PlatformId, old_names: &[String], level: &Level) -> Result<PlatformId> {
    let name = old_names.get(old_id.0 as usize).map_or("", String::as_str);
    // Names need not be unique, so one that has kept its place is preferred.
    let mut candidates = std::iter::once(old_id.0 as usize).chain(1..level.platform_names.len());
    let found = candidates.find(|&index| level.platform_names.get(index).is_some_and(|own| own == name));
    found
        .map(|index| PlatformId(index as u32))
        .ok_or_else(|| Error::new(format!("there is no moving platform {name:?}")))
}

/// `found` has the level's index for each of the save's props.
fn find_props(state: &mut State, found: &[Option<usize>], level: &Level) {
    let mut unused = found.to_vec();
    let renumber = |index: &mut u16, found: Option<usize>| found.map(|found| *index = found as u16).is_some();
    state.entities.retain(|prop: &mut Prop| {
        let found = unused.get_mut(prop.index()).and_then(Option::take);
        renumber(&mut prop.index, found)
    });
    for grasp in &mut state.player.grasps {
        grasp.take_if(|grasp| {
            let found = found.get(usize::from(grasp.prop)).copied().flatten();
            !renumber(&mut grasp.prop, found)
        });
    }
    let gained = level.props().iter().enumerate().filter(|(index, _)| !found.contains(&Some(*index)));
    gained.for_each(|(index, source)| state.entities.push(Prop::new(index, source)));
}

/// Where each old name is among the new. Those that are repeated are paired off in order.
fn match_by_name(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let mut is_taken = vec![false; new.len()];
    let mut take = |name: &String| {
        let index = (0..new.len()).find(|&index| !is_taken[index] && new[index] == *name)?;
        is_taken[index] = true;
        Some(index)
    };
    old.iter().map(&mut take).collect()
}
