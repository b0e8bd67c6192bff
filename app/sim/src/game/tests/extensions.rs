//! A small game with components and systems of its own.

use serde::{Deserialize, Serialize};

use super::*;
use crate::{AvatarId, Cast, Component, Enemy, Extensions, Id, Play, Routine, RoutineId, Save};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Spark {
    ticks_left: u32,
}

impl Component for Spark {
    const NAME: &'static str = "spark";
    const CAPACITY: usize = 8;

    fn is_valid(&self) -> bool {
        self.ticks_left < 1000
    }
}

/// It depends on the order in which the query meets the sparks, as a careless system might.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tally(u32);

impl Component for Tally {
    const NAME: &'static str = "tally";
}

/// Makes this many sparks.
pub struct Strike(pub u32);

fn burn(play: &mut Play) {
    let count =
        play.commands::<Strike>().map(|strike| strike.0).sum::<u32>() + u32::from(play.tick().is_multiple_of(9));
    for index in 0..count {
        play.entities.spawn((Spark { ticks_left: 5 + (play.tick() as u32 * 31 + index * 17) % 90 },));
    }
    play.entities.retain(|_, spark: &mut Spark| {
        spark.ticks_left -= 1;
        spark.ticks_left > 0
    });
    let so_far = play.entities.singleton::<Tally>().0;
    let ids = play.entities.query_mut::<(&Id, &Spark)>().into_iter();
    play.entities.singleton::<Tally>().0 = ids.fold(so_far, |tally, (id, _)| tally.wrapping_mul(31).wrapping_add(id.0));
}

pub fn sparks() -> Extensions {
    Extensions::default().component::<Spark>().singleton::<Tally>().system(burn)
}

fn game_with(extensions: Extensions) -> Game {
    Game::extended(world_in(open_floor()), extensions).unwrap()
}

fn load(game: &mut Game, from: &Game) -> Result<(), String> {
    let save = Save::decode(&from.save(Cast::default()).encode().unwrap()).unwrap();
    game.load(save, game.world().clone()).map_err(|error| error.to_string())
}

#[test]
fn a_games_own_entities_go_on_the_same_after_a_rewind_and_after_a_load() {
    let (mut game, mut loaded) = (game_with(sparks()), game_with(sparks()));
    stand(&mut game, 2.0);
    load(&mut loaded, &game).unwrap();
    stand(&mut game, 2.0);
    let unbroken = game.state().clone();
    stand(&mut loaded, 2.0);
    assert!(*loaded.state() == unbroken);

    game.command(Command::Press(Action::Rewind));
    stand(&mut game, 3.0);
    game.command(Command::Release(Action::Rewind));
    stand(&mut game, 3.0);
    assert!(*game.state() == unbroken);
}

#[test]
fn a_command_waits_for_play_and_spawning_stops_at_the_capacity() {
    let mut game = game_with(sparks());
    tap(&mut game, Action::Pause);
    game.send(Strike(20));
    stand(&mut game, 0.1);
    assert_eq!(game.state().all::<Spark>().count(), 0);
    tap(&mut game, Action::Pause);
    stand(&mut game, STEP_S);
    assert_eq!(game.state().all::<Spark>().count(), Spark::CAPACITY);
}

#[test]
fn a_save_with_a_component_that_the_game_lacks_is_refused_by_name() {
    let (mut sparking, mut plain) = (game_with(sparks()), game_in(open_floor()));
    stand(&mut sparking, 0.2);
    assert_eq!(load(&mut plain, &sparking).unwrap_err(), r#"the save has a component "spark" that this game lacks"#);
    load(&mut sparking, &plain).unwrap();
    assert_eq!(sparking.state().singleton(), Some(&Tally(0)));
}

#[test]
fn an_older_component_is_upgraded_and_a_newer_or_invalid_one_is_refused() {
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Points {
        hundreds: u32,
    }
    impl Component for Points {
        const NAME: &'static str = Tally::NAME;
        const VERSION: u32 = 1;

        fn upgrade(_: u32, saved: serde_json::Value) -> Option<Points> {
            Some(Points { hundreds: saved.as_u64()? as u32 / 100 })
        }
    }
    let mut old =
        game_with(Extensions::default().singleton::<Tally>().system(|play| play.entities.singleton::<Tally>().0 = 700));
    let mut new = game_with(Extensions::default().singleton::<Points>());
    stand(&mut old, 0.1);
    load(&mut new, &old).unwrap();
    assert_eq!(new.state().singleton(), Some(&Points { hundreds: 7 }));
    assert!(load(&mut old, &new).unwrap_err().ends_with("tally: it has version 1, and this game reads up to 0"));

    let mut wild = game_with(sparks().system(|play| _ = play.entities.spawn((Spark { ticks_left: 5000 },))));
    stand(&mut wild, 0.1);
    assert!(
        load(&mut game_with(sparks()), &wild).unwrap_err().ends_with("spark: it holds values that no game reaches")
    );
}

#[test]
fn a_repeated_name_is_refused() {
    let refusal = Game::extended(world_in(open_floor()), sparks().component::<Spark>()).err().unwrap();
    assert_eq!(refusal.to_string(), r#"two components are named "spark""#);
}

#[test]
fn a_remembered_routine_is_saved_with_its_component_and_can_mark_the_echo_it_makes() {
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Grudge(Option<RoutineId>);
    impl Component for Grudge {
        const NAME: &'static str = "grudge";

        fn routines(&self, visit: &mut dyn FnMut(RoutineId)) {
            self.0.into_iter().for_each(visit);
        }
    }
    let extensions =
        Extensions::default().singleton::<Grudge>().component::<Spark>().system(|play| match play.tick() {
            60 => play.entities.singleton::<Grudge>().0 = Some(play.remember(0.4)),
            200 => {
                let routine = play.entities.singleton::<Grudge>().0.unwrap();
                let echo = play.summon(routine, AvatarId(0), Some(Vec3::X * 9.0)).unwrap();
                play.entities.insert(echo, Spark { ticks_left: 1 });
            }
            _ => {}
        });
    let (mut saved, mut loaded) = (game_with(extensions.clone()), game_with(extensions));
    stand(&mut saved, 1.0);
    load(&mut loaded, &saved).unwrap();
    stand(&mut loaded, 1.0);
    let (echo, _) = loaded.state().all::<Enemy>().next().expect("an echo");
    assert!(loaded.state().get::<Spark>(echo).is_some());
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Repertoire(Vec<RoutineId>);

impl Component for Repertoire {
    const NAME: &'static str = "repertoire";

    fn routines(&self, visit: &mut dyn FnMut(RoutineId)) {
        self.0.iter().copied().for_each(visit);
    }
}

#[test]
fn a_save_opens_though_a_component_names_a_routine_that_was_never_made() {
    let name = |play: &mut Play| play.entities.singleton::<Repertoire>().0 = vec![RoutineId::default()];
    let [mut saved, mut loaded] =
        [(); 2].map(|()| game_with(Extensions::default().singleton::<Repertoire>().system(name)));
    stand(&mut saved, STEP_S);
    load(&mut loaded, &saved).unwrap();
}

#[test]
fn a_save_with_too_many_routines_to_be_read_is_not_written() {
    let still = Routine::new(&game_in(open_floor()).recent(0.0));
    let mut game = game_with(Extensions::default().singleton::<Repertoire>().system(move |play| {
        let ids = (0..1025).map(|id| play.adopt(&Routine { id: RoutineId(id), ..still.clone() }.into())).collect();
        play.entities.singleton::<Repertoire>().0 = ids;
    }));
    stand(&mut game, STEP_S);
    assert!(game.save(Cast::default()).encode().unwrap_err().to_string().starts_with("the save has 1025 routines"));
}

#[test]
fn a_rationed_rewind_runs_out_and_a_replay_grants_nothing_twice() {
    let mut game = game_with(Extensions::default().system(|play| match play.tick() {
        1 => play.ration_rewind(Some(1.0)),
        300 => play.grant_rewind(0.5),
        _ => {}
    }));
    let rewind = |game: &mut Game| {
        let from_tick = game.state().tick();
        game.command(Command::Press(Action::Rewind));
        stand(game, 3.0);
        game.command(Command::Release(Action::Rewind));
        from_tick - game.state().tick()
    };
    stand(&mut game, 3.0);
    assert_eq!(game.rewind_left_s(), Some(180.0 * STEP_S));
    assert_eq!(rewind(&mut game), 180);
    stand(&mut game, 3.0);
    assert_eq!(rewind(&mut game), 0);
}
