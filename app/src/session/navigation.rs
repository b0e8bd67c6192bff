//! Builds each level's navigation mesh off the frame's thread, and hands it over once there is an echo to use it.

use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

use echoform_assets::{Error, Result};
use echoform_sim::{Enemy, Game, Level, NavMesh, Tuning};

#[derive(Default)]
pub(super) struct Navigation {
    built_for: Option<(Weak<Level>, Tuning)>,
    building: Option<JoinHandle<NavMesh>>,
}

impl Navigation {
    /// Call it before each step. A run that `waits` has to repeat, so it builds only when it must, and at once.
    pub fn follow(&mut self, game: &mut Game, waits: bool) -> Result<()> {
        let (world, has_echo) = (game.world(), game.state().enemies().iter().any(Enemy::is_echo));
        let is_current = (self.built_for.as_ref())
            .is_some_and(|(level, tuning)| level.as_ptr() == Arc::as_ptr(&world.level) && *tuning == world.tuning);
        if !is_current && (has_echo || !waits) || game.needs_navigation() && self.building.is_none() {
            let (level, tuning) = (world.level.clone(), world.tuning);
            self.built_for = Some((Arc::downgrade(&level), tuning));
            let thread = std::thread::Builder::new().name("navigation".into());
            self.building = Some(thread.spawn(move || NavMesh::build(&level, &tuning))?);
        }
        if let Some(building) = self.building.take_if(|building| has_echo && (waits || building.is_finished())) {
            game.set_navigation(building.join().map_err(|_| Error::new("finding paths failed; see the log"))?.into());
        }
        Ok(())
    }
}
