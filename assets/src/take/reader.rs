//! Reads a `.take` file, and as much of a damaged one as is sound.

use std::path::Path;

use super::chunk::{self, Chunk, Fields};
use super::frames::{self, MAX_CHUNK_FRAMES, MIN_CHUNK_BYTES};
use super::header::{Header, check_version};
use super::packed::Run;
use super::{Edit, Frames, MAGIC, MAX_FRAMES, Marker, Packed, PropTrack, Take, VERSION, faces, prop_chunks};
use crate::{Error, Result, limits};

/// The magic number and the version.
const PREAMBLE_BYTES: usize = MAGIC.len() + 2;
/// Warnings past this many are only counted.
const MAX_WARNINGS: usize = 8;

/// Reads a `.take` file. Each warning names the file and says what was lost to damage.
pub fn read(path: &Path) -> Result<(Take, Vec<String>)> {
    let (packed, warnings) = Packed::read(path)?;
    Ok((unpacked(packed).map_err(|error| error.in_file(path))?, warnings))
}

/// Reads the bytes of a `.take` file. Each warning says what was lost to damage.
pub fn decode(file: &[u8]) -> Result<(Take, Vec<String>)> {
    let (packed, warnings) = Packed::decode(file.to_vec())?;
    Ok((unpacked(packed)?, warnings))
}

fn unpacked(packed: Packed) -> Result<Take> {
    // Asked for first, so that a device with too little memory gives an error and does not abort.
    let room = Vec::<super::TakeFrame>::new().try_reserve_exact(packed.frame_count());
    room.map_err(|_| Error::new("there is not enough memory for this take"))?;
    Ok(Take { edit: packed.edit.clone(), ..packed.to_take() })
}

impl Packed {
    /// As [`read`], but the frames stay compressed.
    pub fn read(path: &Path) -> Result<(Packed, Vec<String>)> {
        let file = limits::read_file(path, limits::FILE_BYTES)?;
        let (take, warnings) = Packed::decode(file).map_err(|error| error.in_file(path))?;
        Ok((take, warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect()))
    }

    /// As [`decode`], but the frames stay compressed.
    pub fn decode(mut file: Vec<u8>) -> Result<(Packed, Vec<String>)> {
        let header = find_header(&file)?;
        let mut reader = Reader { fps: header.fps, ..Reader::default() };
        if !file.starts_with(MAGIC) || file[MAGIC.len()..PREAMBLE_BYTES] != VERSION.to_le_bytes() {
            reader.warnings.push("its first bytes are damaged".to_owned());
        }
        for chunk in chunk::sound_chunks(&file, PREAMBLE_BYTES) {
            reader.accept(&chunk).map_err(|error| error.at(format_args!("byte {}", chunk.offset)))?;
        }
        file.shrink_to_fit();
        reader.finish(file, header)
    }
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

#[derive(Default)]
struct Reader {
    fps: f64,
    runs: Vec<Run>,
    markers: Vec<Marker>,
    props: Vec<PropTrack>,
    edit: Edit,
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
            chunk::POSE => match frames::decode(chunk.payload) {
                Some((first, rows)) if first >= self.next_frame => Some(self.append(first, rows.len(), chunk)?),
                _ => None,
            },
            chunk::SEEN => frames::decode(chunk.payload).map(|(first, rows)| {
                self.last_run(first, rows.len()).into_iter().for_each(|run| run.seen = Some(chunk.payload_range()));
            }),
            chunk::EXPR => faces::decode(chunk.payload).map(|(first, faces)| {
                self.last_run(first, faces.len()).into_iter().for_each(|run| run.face = Some(chunk.payload_range()));
            }),
            chunk::ITEM => prop_chunks::decode_item(chunk.payload, &mut self.props),
            chunk::PROP => prop_chunks::decode_keys(chunk.payload, &mut self.props),
            chunk::MARK => marker(chunk.payload).map(|marker| self.markers.push(marker)),
            chunk::EDIT if chunk.payload.len() > chunk::MAX_EDIT_BYTES => None,
            chunk::EDIT => serde_json::from_slice(chunk.payload).ok().map(|edit| self.edit = edit),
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

    fn append(&mut self, first: usize, count: usize, chunk: &Chunk) -> Result<()> {
        let missing = first - self.next_frame;
        // A gap is bridged, so that markers and edits keep their times, but only as far as the damaged bytes could
        // have held frames: a frame's number alone must not be able to claim memory.
        let bridged = missing.min(self.lost_bytes / MIN_CHUNK_BYTES * MAX_CHUNK_FRAMES);
        let start = self.runs.last().map_or(0, |run| run.frames.end) + bridged;
        if start + count > MAX_FRAMES {
            return Err(Error::new(format!("the take has more than {MAX_FRAMES} frames")));
        }
        if missing > 0 {
            let (from_s, to_s) = (self.next_frame as f64 / self.fps, first as f64 / self.fps);
            self.warnings.push(format!("the motion from {from_s:.2} to {to_s:.2} s is lost"));
        }
        self.runs.extend((bridged > 0).then(|| Run { frames: start - bridged..start, ..Run::default() }));
        self.runs.push(Run { frames: start..start + count, pose: Some(chunk.payload_range()), ..Run::default() });
        (self.next_frame, self.lost_bytes) = (first.saturating_add(count), 0);
        Ok(())
    }

    /// The frames that a chunk goes beside, unless they were lost.
    fn last_run(&mut self, first: usize, count: usize) -> Option<&mut Run> {
        self.runs.last_mut().filter(|run| run.frames.len() == count && first.saturating_add(count) == self.next_frame)
    }

    fn close(&mut self, frames: usize) {
        self.closed = true;
        if frames > self.next_frame {
            self.warnings.push(format!("the last {:.2} s are lost", (frames - self.next_frame) as f64 / self.fps));
        }
    }

    fn finish(self, file: Vec<u8>, header: Header) -> Result<(Packed, Vec<String>)> {
        let Reader { runs, markers, props, edit, mut warnings, closed, .. } = self;
        if runs.is_empty() {
            return Err(Error::new("the take has no sound frames"));
        }
        let mut take = Packed::new(file, header, runs);
        (take.markers, take.props, take.edit) = (markers, props.into(), edit);
        if warnings.len() > MAX_WARNINGS {
            let more = warnings.drain(MAX_WARNINGS..).count();
            warnings.push(format!("and {more} more like these"));
        }
        if !closed {
            warnings.push(format!("the take was cut short; its first {:.2} s were recovered", take.duration_s()));
        }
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
