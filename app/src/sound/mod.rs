//! Spatial sound. The frame thread posts short messages, and the device's thread mixes.

mod bank;
mod device;
mod ears;
mod mixer;
#[cfg(test)]
mod tests;

use std::sync::mpsc::{Sender, SyncSender, channel, sync_channel};

use glam::Vec3;

use self::bank::SoundId;
pub use self::mixer::Listener;
use self::mixer::Message;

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

    /// Moves the listener. Call it each frame, before playing that frame's sounds.
    pub fn listen(&self, listener: Listener) {
        self.messages.try_send(Message::Listen(listener)).ok();
    }

    /// Plays one of [`echoform_assets::builtin::SOUNDS`] at a point in the world or, with none, in both ears alike.
    pub fn play(&self, name: &str, position_m: Option<Vec3>) {
        if let Some(sound) = SoundId::named(name) {
            self.messages.try_send(Message::Play { sound, position_m }).ok();
        }
    }
}
