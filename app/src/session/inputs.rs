//! What moves the game besides the front end: a script, a motion file and other sources of tracking.

use echoform_body::Tracking;
use echoform_sim::{Command, Game, STEP_HZ};

use super::motion::Motion;
use super::plugs::OwnCommands;
use super::script::Order;
use super::{Script, Source};

const STEP_S: f64 = 1.0 / STEP_HZ as f64;

pub(super) struct Inputs {
    pub script: Script,
    pub commands: OwnCommands,
    pub motion: Option<Motion>,
    pub sources: Vec<Box<dyn Source>>,
    /// The newest sample that the body was given.
    pub tracking: Tracking,
}

impl Inputs {
    /// A second after the script, or else the end of the motion.
    pub fn natural_end_s(&self) -> Option<f64> {
        self.script.end_s().map(|end_s| end_s + 1.0).or(self.motion.as_ref().map(Motion::duration_s))
    }

    /// Passes a frame's sample through each source.
    pub fn amend(&mut self, tracking: &Tracking, game: &mut Game) -> Tracking {
        let mut amended = *tracking;
        for source in &mut self.sources {
            source.track(&mut amended);
            std::iter::from_fn(|| source.next_command()).for_each(|command| game.command(command));
        }
        amended.time_s = tracking.time_s;
        amended
    }

    /// Gives the game the commands of the step that follows `steps`, and chooses that step's sample.
    pub fn feed(&mut self, tracking: &Tracking, steps: u64, game: &mut Game) {
        // A suspended game would drop the commands, so they wait.
        while !game.is_suspended()
            && let Some(order) = self.script.take_due(steps)
        {
            match order {
                Order::BuiltIn(command) => game.command(*command),
                Order::Own(name) => self.commands.get(name).into_iter().for_each(|command| command.send(game)),
            }
        }
        let now_s = steps as f64 / f64::from(STEP_HZ);
        self.tracking = match &self.motion {
            None => *tracking,
            Some(motion) => {
                if motion.lap(now_s) != motion.lap((now_s - STEP_S).max(0.0)) {
                    game.cut_tracking();
                }
                if motion.calibrates(now_s) {
                    game.command(Command::Calibrate);
                }
                motion.sample(motion.lap(now_s), now_s)
            }
        };
    }

    /// Chooses the sample for a frame that is this long after the last of `steps`.
    pub fn look_ahead(&mut self, tracking: &Tracking, steps: u64, since_step_s: f32) {
        let stepped_s = steps.saturating_sub(1) as f64 / f64::from(STEP_HZ);
        let played = |motion: &Motion| motion.sample(motion.lap(stepped_s), stepped_s + f64::from(since_step_s));
        self.tracking = self.motion.as_ref().map_or(*tracking, played);
    }
}
