//! Writes a `.take` file from front to back, so that whatever has reached the disk can be read.

use std::io::Write;
use std::path::Path;

use super::frames::{Encoder, MAX_CHUNK_FRAMES};
use super::header::Header;
use super::{Edit, MAGIC, MAX_FRAMES, Take, TakeFrame, VERSION, chunk};
use crate::{Error, Proportions, Result, write_atomically_with};

/// The header is written again after this many chunks of frames, so that damage to one copy loses nothing.
const CHUNKS_BETWEEN_HEADERS: usize = 60;
/// More than the noisiest chunk of frames needs.
const PAYLOAD_CAPACITY: usize = 1 << 17;

/// Streams a take out in half-second chunks. Its memory does not grow, and [`Writer::push`] does not allocate.
pub struct Writer<W: Write> {
    out: W,
    header: Vec<u8>,
    encoder: Encoder,
    payload: Vec<u8>,
    frames_per_chunk: usize,
    frames_written: usize,
    chunks_written: usize,
}

impl<W: Write> Writer<W> {
    /// Starts a take, and writes its header.
    pub fn new(mut out: W, fps: f64, proportions: &Proportions) -> Result<Writer<W>> {
        let header = Header::new(fps, proportions)?;
        let (encoder, header) = (Encoder::new(header.steps), header.encode());
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        chunk::write(&mut out, chunk::HEAD, &header)?;
        Ok(Writer {
            out,
            header,
            encoder,
            payload: Vec::with_capacity(PAYLOAD_CAPACITY),
            frames_per_chunk: ((fps / 2.0).round() as usize).clamp(1, MAX_CHUNK_FRAMES),
            frames_written: 0,
            chunks_written: 0,
        })
    }

    /// Adds the next frame, and says whether that completed a chunk and wrote it out.
    pub fn push(&mut self, frame: &TakeFrame) -> Result<bool> {
        if self.frames_written + self.encoder.pending() == MAX_FRAMES {
            return Err(Error::new(format!("a take holds at most {MAX_FRAMES} frames")));
        }
        self.encoder.push(frame);
        let complete = self.encoder.pending() == self.frames_per_chunk;
        if complete {
            self.flush()?;
        }
        Ok(complete)
    }

    /// Adds a marker.
    pub fn mark(&mut self, time_s: f32, name: &str) -> Result<()> {
        Ok(chunk::write(&mut self.out, chunk::MARK, &[&time_s.to_le_bytes(), name.as_bytes()].concat())?)
    }

    /// Writes out the frames that are waiting for their chunk to fill.
    pub fn flush(&mut self) -> Result<()> {
        let pending = self.encoder.pending();
        if pending > 0 {
            self.encoder.take(self.frames_written as u32, &mut self.payload);
            chunk::write(&mut self.out, chunk::POSE, &self.payload)?;
            self.frames_written += pending;
            self.chunks_written += 1;
            if self.chunks_written % CHUNKS_BETWEEN_HEADERS == 1 {
                chunk::write(&mut self.out, chunk::HEAD, &self.header)?;
            }
        }
        Ok(self.out.flush()?)
    }

    /// Closes the take. One that is never closed opens with a warning.
    pub fn finish(mut self, edit: &Edit) -> Result<W> {
        self.flush()?;
        if *edit != Edit::default() {
            chunk::write(&mut self.out, chunk::EDIT, &serde_json::to_vec(edit).map_err(Error::new)?)?;
        }
        chunk::write(&mut self.out, chunk::DONE, &(self.frames_written as u32).to_le_bytes())?;
        self.out.flush()?;
        Ok(self.out)
    }
}

/// The bytes of a `.take` file.
pub fn encode(take: &Take) -> Result<Vec<u8>> {
    write_to(Vec::new(), take)
}

/// Writes a `.take` file, or fails and leaves whatever was at `path`.
pub fn write(path: &Path, take: &Take) -> Result<()> {
    write_atomically_with(path, |out| write_to(out, take).map(drop))
}

fn write_to<W: Write>(out: W, take: &Take) -> Result<W> {
    if take.frames.is_empty() {
        return Err(Error::new("the take has no frames"));
    }
    let mut writer = Writer::new(out, take.fps, &take.proportions)?;
    for marker in &take.markers {
        writer.mark(marker.time_s, &marker.name)?;
    }
    for frame in &take.frames {
        writer.push(frame)?;
    }
    writer.finish(&take.edit)
}
