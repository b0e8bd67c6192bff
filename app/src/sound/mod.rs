//! Spatial sound. The frame thread posts short messages, and the device's thread mixes.

mod bank;
mod cues;
mod device;
mod ears;
mod mixer;
#[cfg(test)]
mod tests;

use std::sync::mpsc::{Sender, SyncSender, channel, sync_channel};

use echoform_assets::Rigid;
use echoform_sim::Playback;
use glam::Vec3;

use self::bank::SoundId;
use self::mixer::{Listener, Message};
use crate::session::View;

/// Several frames' worth. When the queue is full, sounds are dropped rather than waited for.
const QUEUE_LENGTH: usize = 256;

/// The frame thread's end of the mixer. No method allocates or blocks, and dropping it ends the sound.
pub struct Sound {
    messages: SyncSender<Message>,
    _alive: Sender<()>,
}

impl Sound {
    /// Starts playing on the system's output, in the background. With no output, everything is simply unheard.
    pub fn open() -> Sound {
        let ((messages, inbox), (alive, watched)) = (sync_channel(QUEUE_LENGTH), channel());
        if let Err(error) = std::thread::Builder::new().name("sound".into()).spawn(move || device::run(inbox, &watched))
        {
            tracing::info!("no sound: {error}");
        }
        Sound { messages, _alive: alive }
    }

    /// Plays what happened in the frame, as heard from the head or the camera.
    pub fn update(&self, view: View<'_>, world_from_ears: Rigid) {
        let playback = view.game.playback();
        let speed_mps = view.game.state().player().walker().velocity().length();
        self.listen(Listener {
            world_from_head: world_from_ears,
            volume: view.settings.volume,
            speed_mps: if playback == Playback::Playing { speed_mps } else { 0.0 },
            rewinding: matches!(playback, Playback::Rewinding { .. }),
        });
        for event in view.events {
            cues::cue(event).into_iter().for_each(|(name, position_m)| self.play(name, position_m, event.strength));
        }
    }

    /// The sound of a menu's button.
    pub fn click(&self) {
        self.play("click", None, 1.0);
    }

    fn listen(&self, listener: Listener) {
        self.messages.try_send(Message::Listen(listener)).ok();
    }

    /// Plays one of [`echoform_assets::builtin::SOUNDS`] at a point in the world or, with none, in both ears alike.
    fn play(&self, name: &str, position_m: Option<Vec3>, gain: f32) {
        if let Some(sound) = SoundId::named(name) {
            self.messages.try_send(Message::Play { sound, position_m, gain }).ok();
        }
    }
}
