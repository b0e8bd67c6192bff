//! Writes a `.take` file from front to back, so that whatever has reached the disk can be read.

use std::io::Write;
use std::path::Path;

use super::frames::{Encoder, MAX_CHUNK_FRAMES};
use super::header::Header;
use super::{
    Edit, Frames, MAGIC, MAX_FRAMES, MAX_PROPS, PropLog, PropSample, PropTrack, Seen, Take, TakeFrame, VERSION,
};
use super::{chunk, faces, prop_chunks};
use crate::{Error, Face, Proportions, Result, limits, write_atomically_with};

/// The header is written again after this many chunks of frames, so that damage to one copy loses nothing.
const CHUNKS_BETWEEN_HEADERS: usize = 60;
/// More than the noisiest chunk of frames needs.
const PAYLOAD_CAPACITY: usize = 1 << 17;

/// Frames between reports of progress.
const PROGRESS_FRAMES: usize = 1024;

/// Streams a take out in half-second chunks. Its memory does not grow, and [`Writer::push`] does not allocate.
pub struct Writer<W: Write> {
    out: W,
    header: Vec<u8>,
    encoder: Encoder,
    seen: Encoder,
    faces: Vec<Face>,
    /// Whether any frame that is waiting has a seen pose, and a face.
    has_seen: bool,
    has_face: bool,
    props: PropLog,
    /// For each prop that is in the file, whether the first of its keys in `props` is too.
    props_written: Vec<bool>,
    payload: Vec<u8>,
    frames_per_chunk: usize,
    frames_written: usize,
    chunks_written: usize,
}

impl<W: Write> Writer<W> {
    /// Starts a take, and writes its header.
    pub fn new(mut out: W, fps: f64, proportions: &Proportions) -> Result<Writer<W>> {
        let header = Header::new(fps, proportions)?;
        let (encoder, seen, header) = (Encoder::new(header.steps), Encoder::new(header.steps), header.encode());
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        chunk::write(&mut out, chunk::HEAD, &header)?;
        Ok(Writer {
            out,
            header,
            encoder,
            seen,
            faces: Vec::with_capacity(MAX_CHUNK_FRAMES),
            has_seen: false,
            has_face: false,
            props: PropLog::default(),
            props_written: Vec::new(),
            payload: Vec::with_capacity(PAYLOAD_CAPACITY),
            frames_per_chunk: ((fps / 2.0).round() as usize).clamp(1, MAX_CHUNK_FRAMES),
            frames_written: 0,
            chunks_written: 0,
        })
    }

    /// Adds the next frame, and says whether that completed a chunk and wrote it out.
    pub fn push(&mut self, frame: &TakeFrame) -> Result<bool> {
        self.push_with(frame, None, None)
    }

    /// As [`Writer::push`], with the face, and with the body as the game animated it.
    pub fn push_with(&mut self, frame: &TakeFrame, face: Option<&Face>, seen: Option<&Seen>) -> Result<bool> {
        if self.frames_written + self.encoder.pending() == MAX_FRAMES {
            return Err(Error::new(format!("a take holds at most {MAX_FRAMES} frames")));
        }
        self.encoder.push(frame);
        self.seen.push_seen(seen);
        self.faces.push(face.copied().unwrap_or_default());
        self.has_seen |= seen.is_some();
        self.has_face |= face.is_some();
        let complete = self.encoder.pending() == self.frames_per_chunk;
        if complete {
            self.flush()?;
        }
        Ok(complete)
    }

    /// Notes the props of the frame that will be pushed next.
    pub fn note_props<'a>(&mut self, samples: impl IntoIterator<Item = PropSample<'a>>) {
        self.props.note(self.frames_written + self.encoder.pending(), samples);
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
            self.write_tracks()?;
            self.frames_written += pending;
            self.chunks_written += 1;
            if self.chunks_written % CHUNKS_BETWEEN_HEADERS == 1 {
                chunk::write(&mut self.out, chunk::HEAD, &self.header)?;
            }
        }
        Ok(self.out.flush()?)
    }

    /// Writes what goes beside the frames that have just been written.
    fn write_tracks(&mut self) -> Result<()> {
        let Writer { out, payload, .. } = self;
        if std::mem::take(&mut self.has_seen) {
            self.seen.take(self.frames_written as u32, payload);
            chunk::write(out, chunk::SEEN, payload)?;
        }
        if std::mem::take(&mut self.has_face) {
            faces::encode(self.frames_written as u32, &self.faces, payload);
            chunk::write(out, chunk::EXPR, payload)?;
        }
        self.seen.clear();
        self.faces.clear();
        for (index, track) in self.props.tracks.iter_mut().enumerate() {
            if index == self.props_written.len() {
                prop_chunks::encode_item(index, track, payload);
                chunk::write(out, chunk::ITEM, payload)?;
                self.props_written.push(false);
            }
            let keys = &track.keys[self.props_written[index].into()..];
            if !keys.is_empty() {
                prop_chunks::encode_keys(index, keys, payload);
                chunk::write(out, chunk::PROP, payload)?;
                // The last key stays, to tell whether the prop has moved since.
                track.keys.drain(..track.keys.len() - 1);
                self.props_written[index] = true;
            }
        }
        Ok(())
    }

    /// Closes the take. One that is never closed opens with a warning.
    pub fn finish(mut self, edit: &Edit) -> Result<W> {
        self.flush()?;
        if *edit != Edit::default() {
            let json = serde_json::to_vec(edit).map_err(Error::new)?;
            limits::at_most(json.len(), chunk::MAX_EDIT_BYTES, "bytes of edits")?;
            chunk::write(&mut self.out, chunk::EDIT, &json)?;
        }
        chunk::write(&mut self.out, chunk::DONE, &(self.frames_written as u32).to_le_bytes())?;
        self.out.flush()?;
        Ok(self.out)
    }
}

/// The bytes of a `.take` file.
pub fn encode(take: &Take) -> Result<Vec<u8>> {
    write_frames(Vec::new(), take, &take.edit, &mut |_| Ok(()))
}

/// Writes a `.take` file, or fails and leaves whatever was at `path`.
pub fn write(path: &Path, take: &Take) -> Result<()> {
    write_atomically_with(path, |out| write_frames(out, take, &take.edit, &mut |_| Ok(())).map(drop))
}

/// Writes any frames as a `.take` file with this edit. `progress` is told the fraction done; an error from it stops
/// the writing.
pub fn write_frames<W: Write>(
    out: W,
    take: &dyn Frames,
    edit: &Edit,
    progress: &mut dyn FnMut(f32) -> Result<()>,
) -> Result<W> {
    if take.frame_count() == 0 {
        return Err(Error::new("the take has no frames"));
    }
    if take.props().len() > MAX_PROPS {
        return Err(Error::new(format!("a take holds at most {MAX_PROPS} props")));
    }
    let mut writer = Writer::new(out, take.fps(), &take.proportions())?;
    for marker in take.markers() {
        writer.mark(marker.time_s, &marker.name)?;
    }
    // The file has no drift, so a prop that has one is keyed as the frames go by.
    let start = |track: &PropTrack| if track.drift.moves() { track.emptied() } else { track.clone() };
    writer.props.tracks = take.props().iter().map(start).collect();
    for index in 0..take.frame_count() {
        if index % PROGRESS_FRAMES == 0 {
            progress(index as f32 / take.frame_count() as f32)?;
        }
        for (written, track) in writer.props.tracks.iter_mut().zip(take.props()).filter(|it| it.1.drift.moves()) {
            written.put(index, track.at(index));
        }
        writer.push_with(&take.frame(index), take.face(index).as_ref(), take.seen(index).as_ref())?;
    }
    writer.finish(edit)
}
