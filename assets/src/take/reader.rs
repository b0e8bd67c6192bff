//! Reads a `.take` file, and as much of a damaged one as is sound.

use std::path::Path;

use super::chunk::{self, Chunk, Fields};
use super::frames::{self, MAX_CHUNK_FRAMES, MIN_CHUNK_BYTES};
use super::header::{Header, check_version};
use super::{MAGIC, MAX_FRAMES, Marker, Take, TakeFrame, VERSION};
use crate::{BoneMask, Error, Result, limits};

/// The magic number and the version.
const PREAMBLE_BYTES: usize = MAGIC.len() + 2;
/// Warnings past this many are only counted.
const MAX_WARNINGS: usize = 8;
/// Room for thousands of cuts. Playing each takes far more memory than naming it.
const MAX_EDIT_BYTES: usize = 1 << 18;

/// Reads a `.take` file. Each warning names the file and says what was lost to damage.
pub fn read(path: &Path) -> Result<(Take, Vec<String>)> {
    let file = limits::read_file(path, limits::FILE_BYTES)?;
    let (take, warnings) = decode(&file).map_err(|error| error.in_file(path))?;
    Ok((take, warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect()))
}

/// Reads the bytes of a `.take` file. Each warning says what was lost to damage.
pub fn decode(file: &[u8]) -> Result<(Take, Vec<String>)> {
    let header = find_header(file)?;
    let take = Take { fps: header.fps, proportions: header.proportions, ..Take::default() };
    let mut reader = Reader { header, take, warnings: Vec::new(), next_frame: 0, lost_bytes: 0, closed: false };
    if !file.starts_with(MAGIC) || file[MAGIC.len()..PREAMBLE_BYTES] != VERSION.to_le_bytes() {
        reader.warnings.push("its first bytes are damaged".to_owned());
    }
    for chunk in chunk::sound_chunks(file, PREAMBLE_BYTES) {
        reader.accept(&chunk).map_err(|error| error.at(format_args!("byte {}", chunk.offset)))?;
    }
    reader.finish()
}

/// The first sound copy of the header. Its version is checksummed, so it is believed over the preamble's.
fn find_header(file: &[u8]) -> Result<Header> {
    if let Some(chunk) = chunk::sound_chunks(file, PREAMBLE_BYTES).find(|chunk| chunk.tag == chunk::HEAD) {
        return Header::decode(chunk.payload);
    }
    let Some(rest) = file.strip_prefix(MAGIC) else {
        return Err(Error::new(if file.is_empty() { "the file is empty" } else { "this is not an Echoform take" }));
    };
    check_version(Fields(rest).u16().unwrap_or(VERSION))?;
    Err(Error::new("the take's header is damaged or cut off, so none of it can be read"))
}

struct Reader {
    header: Header,
    take: Take,
    warnings: Vec<String>,
    /// The number that the file should give the next frame.
    next_frame: usize,
    /// Damaged bytes since the last sound frames.
    lost_bytes: usize,
    closed: bool,
}

impl Reader {
    fn accept(&mut self, chunk: &Chunk) -> Result<()> {
        if chunk.skipped_bytes > 0 {
            self.lose(chunk.offset - chunk.skipped_bytes, chunk.skipped_bytes);
        }
        let understood = match chunk.tag {
            chunk::POSE => match frames::decode(chunk.payload, &self.header.steps) {
                Some((first, frames)) if first >= self.next_frame => Some(self.append(first, &frames)?),
                _ => None,
            },
            chunk::MARK => marker(chunk.payload).map(|marker| self.take.markers.push(marker)),
            chunk::EDIT if chunk.payload.len() > MAX_EDIT_BYTES => None,
            chunk::EDIT => serde_json::from_slice(chunk.payload).ok().map(|edit| self.take.edit = edit),
            chunk::DONE => Fields(chunk.payload).u32().map(|frames| self.close(frames as usize)),
            // A spare header, or something that a later Echoform added.
            _ => Some(()),
        };
        if understood.is_none() {
            self.lose(chunk.offset, chunk.payload.len());
        }
        Ok(())
    }

    fn lose(&mut self, offset: usize, bytes: usize) {
        self.lost_bytes += bytes;
        self.warnings.push(format!("{bytes} damaged bytes at byte {offset} were skipped"));
    }

    fn append(&mut self, first: usize, frames: &[TakeFrame]) -> Result<()> {
        let missing = first - self.next_frame;
        // A gap is bridged, so that markers and edits keep their times, but only as far as the damaged bytes could
        // have held frames: a frame's number alone must not be able to claim memory.
        let bridged = missing.min(self.lost_bytes / MIN_CHUNK_BYTES * MAX_CHUNK_FRAMES);
        let all = &mut self.take.frames;
        if all.len() + bridged + frames.len() > MAX_FRAMES {
            return Err(Error::new(format!("the take has more than {MAX_FRAMES} frames")));
        }
        all.try_reserve(bridged + frames.len()).map_err(|_| Error::new("there is not enough memory for this take"))?;
        if missing > 0 {
            let (from_s, to_s) = (self.next_frame as f64 / self.take.fps, first as f64 / self.take.fps);
            self.warnings.push(format!("the motion from {from_s:.2} to {to_s:.2} s is lost"));
        }
        let before = *all.last().unwrap_or(&frames[0]);
        all.extend((1..=bridged).map(|step| TakeFrame {
            estimated: BoneMask::ALL,
            ..before.lerp(&frames[0], step as f32 / (bridged + 1) as f32)
        }));
        all.extend_from_slice(frames);
        (self.next_frame, self.lost_bytes) = (first.saturating_add(frames.len()), 0);
        Ok(())
    }

    fn close(&mut self, frames: usize) {
        self.closed = true;
        if frames > self.next_frame {
            self.warnings.push(format!("the last {:.2} s are lost", (frames - self.next_frame) as f64 / self.take.fps));
        }
    }

    fn finish(self) -> Result<(Take, Vec<String>)> {
        let Reader { mut take, mut warnings, closed, .. } = self;
        if take.frames.is_empty() {
            return Err(Error::new("the take has no sound frames"));
        }
        if warnings.len() > MAX_WARNINGS {
            let more = warnings.drain(MAX_WARNINGS..).count();
            warnings.push(format!("and {more} more like these"));
        }
        if !closed {
            warnings.push(format!("the take was cut short; its first {:.2} s were recovered", take.duration_s()));
        }
        take.frames.shrink_to_fit();
        take.markers.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        Ok((take, warnings))
    }
}

fn marker(payload: &[u8]) -> Option<Marker> {
    let mut fields = Fields(payload);
    let time_s = fields.f32().filter(|time_s| time_s.is_finite())?;
    Some(Marker { time_s, name: String::from_utf8_lossy(fields.0).into_owned() })
}

#[cfg(test)]
mod tests;
