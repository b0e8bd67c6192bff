//! Keeps the mixer connected to the system's output, through headphones being plugged in and pulled out.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, bail};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, SampleFormat, SizedSample};

use super::bank::Bank;
use super::mixer::{Message, Mixer};

const CHECK_EVERY: Duration = Duration::from_secs(1);
/// How many frames are mixed between looks at the messages.
const BLOCK_FRAMES: usize = 256;

/// What each stream in turn plays from. Only one exists at a time, so the lock is never waited for.
struct Feed {
    source: Mutex<(Mixer, Receiver<Message>)>,
    broken: AtomicBool,
}

/// Plays until `alive`'s sender is dropped. With no device at the start it says so and returns.
pub fn run(messages: Receiver<Message>, alive: &Receiver<()>) {
    if !system_has_sound() {
        return tracing::debug!("no sound: this system has no sound card or sound server");
    }
    let source = Mutex::new((Mixer::new(Bank::synthesise(), 48_000.0), messages));
    let feed = Arc::new(Feed { source, broken: AtomicBool::new(false) });
    let mut stream = match connect(&feed) {
        Ok(stream) => Some(stream),
        Err(error) => return tracing::info!("no sound: {error:#}"),
    };
    while alive.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) {
        if feed.broken.swap(false, Ordering::Relaxed) || stream.is_none() {
            drop(stream.take());
            stream = connect(&feed).ok();
        }
    }
}

/// ALSA writes a page of complaints to the terminal when it has nothing to open, so it is not asked then.
fn system_has_sound() -> bool {
    let runtime = dirs::runtime_dir().into_iter().flat_map(|folder| [folder.join("pulse"), folder.join("pipewire-0")]);
    let own_setup = dirs::home_dir().map(|home| home.join(".asoundrc"));
    !cfg!(target_os = "linux")
        || ["PULSE_SERVER", "ALSA_CONFIG_PATH"].iter().any(|name| std::env::var_os(name).is_some())
        || runtime.chain(own_setup).chain(["/dev/snd".into(), "/etc/asound.conf".into()]).any(|path| path.exists())
}

fn connect(feed: &Arc<Feed>) -> anyhow::Result<cpal::Stream> {
    let device = cpal::default_host().default_output_device().context("there is no output device")?;
    let config = device.default_output_config()?;
    if let Ok(mut source) = feed.source.lock() {
        source.0.rate_hz = config.sample_rate() as f32;
        // What was asked for while there was no device is stale.
        source.1.try_iter().for_each(drop);
    }
    let stream = match config.sample_format() {
        SampleFormat::F32 => build::<f32>(&device, config.into(), feed),
        SampleFormat::F64 => build::<f64>(&device, config.into(), feed),
        SampleFormat::I32 => build::<i32>(&device, config.into(), feed),
        SampleFormat::I24 => build::<cpal::I24>(&device, config.into(), feed),
        SampleFormat::I16 => build::<i16>(&device, config.into(), feed),
        SampleFormat::U16 => build::<u16>(&device, config.into(), feed),
        format => bail!("the output device wants {format} samples"),
    }?;
    stream.play()?;
    Ok(stream)
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    feed: &Arc<Feed>,
) -> Result<cpal::Stream, cpal::Error> {
    let (playing, failing, channels) = (feed.clone(), feed.clone(), usize::from(config.channels).max(1));
    let play = move |output: &mut [T], _: &cpal::OutputCallbackInfo| match playing.source.try_lock().as_deref_mut() {
        Ok((mixer, messages)) => fill(output, channels, mixer, messages),
        Err(_) => output.fill(T::EQUILIBRIUM),
    };
    let fail = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
            failing.broken.store(true, Ordering::Relaxed);
        }
    };
    device.build_output_stream(config, play, fail, None)
}

/// Mixes into a device's buffer. One channel gets both ears, and any after the second are silent.
pub fn fill<T: SizedSample + FromSample<f32>>(
    output: &mut [T],
    channels: usize,
    mixer: &mut Mixer,
    messages: &Receiver<Message>,
) {
    let mut block = [[0.0; 2]; BLOCK_FRAMES];
    for part in output.chunks_mut(BLOCK_FRAMES * channels) {
        messages.try_iter().for_each(|message| mixer.receive(message));
        mixer.render(&mut block[..part.len() / channels]);
        for (frame, &[left, right]) in part.chunks_mut(channels).zip(&block) {
            let ears = if channels == 1 { [left.midpoint(right), 0.0] } else { [left, right] };
            for (channel, sample) in frame.iter_mut().enumerate() {
                *sample = T::from_sample(ears.get(channel).copied().unwrap_or(0.0));
            }
        }
    }
}
