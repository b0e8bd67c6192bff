//! Reads a pose stream a line at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use echoform_assets::{Error, Result, limits, text};

use super::line::{KEYS, Line};
use super::units;
use crate::RawTracking;

/// A line with every source in it is about 40 kB.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// UTF-16, or lines that end in CR alone, are decoded whole. Only an editor writes those, so such a file is small.
const MAX_EDITED_BYTES: u64 = 256 << 20;
const MAX_WARNINGS: usize = 8;
const USUAL_EYE_HEIGHTS_M: std::ops::Range<f32> = 1.45..1.9;

/// The samples of a pose stream, in order of time. After an error there are no more.
pub struct Reader {
    source: Box<dyn BufRead>,
    name: PathBuf,
    line: Vec<u8>,
    line_number: usize,
    time_s: Option<f64>,
    metres_per_unit: Option<f32>,
    warnings: Vec<String>,
    unknown_keys: Vec<String>,
}

impl Reader {
    /// Opens a file.
    pub fn open(path: &Path) -> Result<Reader> {
        let in_file = |error: std::io::Error| Error::from(error).in_file(path);
        let mut source = BufReader::with_capacity(1 << 16, File::open(path).map_err(in_file)?);
        let start = source.fill_buf().map_err(in_file)?;
        let is_utf16 = matches!(start, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, 1..=255, ..] | [1..=255, 0, ..]);
        Ok(match is_utf16 || (start.contains(&b'\r') && !start.contains(&b'\n')) {
            true => Reader::from_bytes(&limits::read_file(path, MAX_EDITED_BYTES)?, path),
            false => Reader::new(Box::new(source), path),
        })
    }

    /// Reads a stream that is in memory. `name` is for messages.
    pub fn from_bytes(bytes: &[u8], name: &Path) -> Reader {
        let text = text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        Reader::new(Box::new(Cursor::new(text)), name)
    }

    fn new(source: Box<dyn BufRead>, name: &Path) -> Reader {
        let (line, warnings, unknown_keys) = Default::default();
        Reader {
            source,
            name: name.to_owned(),
            line,
            line_number: 0,
            time_s: None,
            metres_per_unit: None,
            warnings,
            unknown_keys,
        }
    }

    /// What has been passed over so far: unknown keys, and a last line that was cut short. Also what had to be
    /// guessed: a unit other than the metre, and an unusual height.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).in_file(&self.name)
    }

    /// Says that a height was guessed, where a wrong guess is likely: a chair, a child, or a floor that is not at zero.
    pub(super) fn warn_of_guess(&mut self, eye_height_m: f32) {
        if !USUAL_EYE_HEIGHTS_M.contains(&eye_height_m) {
            let cause = format!("has no `eye_height`, so it was guessed to be {eye_height_m:.2} m from the head");
            self.warnings.push(self.error(cause).to_string());
        }
    }

    pub(super) fn warn(&mut self, cause: String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(self.error(cause).at(format!("line {}", self.line_number)).to_string());
        }
    }

    fn next_line(&mut self) -> Result<Option<Line>> {
        loop {
            self.line.clear();
            self.line_number += 1;
            match self.source.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)? as u64 {
                0 => return Ok(None),
                MAX_LINE_BYTES => return Err(Error::new("is over 1 MB long, so this is not a pose stream")),
                _ => {}
            }
            let json = String::from_utf8_lossy(&self.line);
            let json = json.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\0');
            match serde_json::from_str(json) {
                _ if json.is_empty() => {}
                Ok(line) => return Ok(Some(line)),
                Err(error) if error.is_eof() && self.time_s.is_some() && !self.line.ends_with(b"\n") => {
                    self.warn("the last line is cut short, and was left out".to_owned());
                    return Ok(None);
                }
                // Parsing again with the path kept is slower, and only worth it now.
                Err(_) => return text::parse_json(json).map(Some),
            }
        }
    }

    fn bring_to_metres(&mut self, raw: &mut RawTracking) {
        if self.metres_per_unit.is_none()
            && let Some((metres_per_unit, warning)) = units::judge(raw)
        {
            self.metres_per_unit = Some(metres_per_unit);
            warning.into_iter().for_each(|warning| self.warn(warning));
        }
        if let Some(metres_per_unit) = self.metres_per_unit.filter(|&factor| factor != 1.0) {
            units::scale(raw, metres_per_unit);
        }
    }

    fn next_sample(&mut self) -> Result<Option<RawTracking>> {
        let mut header = RawTracking::default();
        while let Some(mut line) = self.next_line()? {
            for key in std::mem::take(&mut line.unknown).into_keys() {
                if self.unknown_keys.len() < MAX_WARNINGS && !self.unknown_keys.contains(&key) {
                    let nearest =
                        text::nearest(&key[..key.floor_char_boundary(40)], KEYS.iter().copied()).unwrap_or_default();
                    self.warn(format!("the key `{key:.40}` is unknown and was ignored; the nearest is `{nearest}`"));
                    self.unknown_keys.push(key);
                }
            }
            for (key, form) in line.foreign() {
                if !self.unknown_keys.iter().any(|told| told == key) {
                    self.warn(format!("`{key}` is not {form}, and was ignored"));
                    self.unknown_keys.push(key.to_owned());
                }
            }
            let (mut raw, timed) = line.into_raw()?;
            raw.eye_height_m = raw.eye_height_m.or(header.eye_height_m);
            raw.wrist_span_m = raw.wrist_span_m.or(header.wrist_span_m);
            if raw.fb_skeleton.is_empty() {
                raw.fb_skeleton = std::mem::take(&mut header.fb_skeleton);
            }
            let has_body = !raw.fb_body.is_empty() || raw.vmc.is_some();
            if !timed && (raw.head.is_some() || raw.wrists != [None; 2] || has_body) {
                return Err(Error::new("has tracking but no `t`"));
            } else if !timed {
                let holding = RawTracking {
                    eye_height_m: raw.eye_height_m,
                    wrist_span_m: raw.wrist_span_m,
                    fb_skeleton: std::mem::take(&mut raw.fb_skeleton),
                    ..RawTracking::default()
                };
                if (RawTracking { eye_height_m: None, wrist_span_m: None, ..raw }) != RawTracking::default() {
                    self.warn("has no `t`, so only its measurements were read".to_owned());
                }
                header = holding;
            } else if let Some(last_s) = self.time_s.replace(raw.time_s).filter(|&last_s| raw.time_s < last_s) {
                return Err(Error::new(format!("`t` goes back from {last_s} to {}", raw.time_s)));
            } else {
                self.bring_to_metres(&mut raw);
                return Ok(Some(raw));
            }
        }
        Ok(None)
    }
}

impl Iterator for Reader {
    type Item = Result<RawTracking>;

    fn next(&mut self) -> Option<Result<RawTracking>> {
        let sample =
            self.next_sample().map_err(|error| error.at(format!("line {}", self.line_number)).in_file(&self.name));
        if sample.is_err() {
            self.source = Box::new(std::io::empty());
        }
        sample.transpose()
    }
}
