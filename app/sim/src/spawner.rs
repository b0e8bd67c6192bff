//! A level's `enemy_NAME` spots, each of which keeps one enemy of that name in the game while the player is near.

use crate::STEP_HZ;
use crate::enemy::Enemy;
use crate::extension::Play;
use crate::level::{SpotKind, markers};

const RANGE_M: f32 = 15.0;
const REFORM_TICKS: u16 = 10 * STEP_HZ as u16;

pub(crate) fn spawn_enemies(play: &mut Play) {
    let world = play.world();
    for (index, spot) in markers::counted(world.level.spots(), SpotKind::Enemy).enumerate() {
        let mut post = play.terms.posts[index];
        if post.enemy.is_some_and(|id| play.entities.get_mut::<Enemy>(id).is_some()) {
            continue;
        }
        post.wait_ticks = if post.enemy.take().is_some() { REFORM_TICKS } else { post.wait_ticks.saturating_sub(1) };
        let feet_m = (play.collision().world_from_platform(spot.platform) * spot.platform_from_spot).position;
        if post.wait_ticks == 0
            && !world.studio
            && feet_m.distance(play.feet_m()) < RANGE_M
            && play.entities.count::<Enemy>() < crate::MAX_ENEMIES
            && let Some(kind) = world.enemy_named(&spot.name)
        {
            let routine = play.adopt(&kind.routine);
            post.enemy = play.summon(routine, kind.avatar, Some(feet_m));
        }
        play.terms.posts[index] = post;
    }
}
