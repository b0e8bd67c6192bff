//! The text of a BVH file, as a skeleton and a table of numbers.

use glam::{Quat, Vec3};

use crate::{Error, Model, Node, Result, Rigid, Transform, limits};

/// A BVH file as it is written, in its own units and axes.
#[derive(Default)]
pub struct Bvh {
    /// A node for each joint and end site, in the zero pose.
    pub skeleton: Model,
    pub frame_time_s: f64,
    /// What `Frames:` says.
    stated_frames: f32,
    /// Whether the file ends part of the way through a row.
    is_cut_short: bool,
    channels: Vec<Channel>,
    /// A row of one number a channel, for each frame.
    values: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Channel {
    node: usize,
    axis: usize,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Replaces the joint's offset.
    Position,
    /// Is added to the joint's offset.
    Shift,
    Rotation,
    Scale,
}

/// Frame times between these are believed: those of a take's rates, and a little for rounding.
const FRAME_TIMES_S: std::ops::RangeInclusive<f64> = 0.00049..=10.01;

impl Bvh {
    pub fn parse(text: &str) -> Result<Bvh> {
        let mut words = Words { text, at: 0 };
        let mut bvh = Bvh::default();
        let read = bvh.read_hierarchy(&mut words).and_then(|()| bvh.read_motion(&mut words));
        read.map_err(|error| error.at(format!("line {}", words.line_number())))?;
        bvh.find_shifts();
        Ok(bvh)
    }

    pub fn frame_count(&self) -> usize {
        self.values.len() / self.channels.len()
    }

    /// What is amiss in the table of numbers, or is not read from it.
    pub fn warnings(&self) -> Vec<String> {
        let (stated, rows) = (self.stated_frames, self.frame_count());
        let count = match stated - rows as f32 {
            0.0 => self.is_cut_short.then(|| "its last row is cut short, and is left out".to_owned()),
            0.0.. => Some(format!("it says Frames: {stated} but has {rows} whole rows, so it may be cut short")),
            _ => Some(format!("it says Frames: {stated} but has {rows} rows, all of which are read")),
        };
        let is_scaled = self.changing().any(|channel| channel.kind == Kind::Scale);
        count.into_iter().chain(is_scaled.then(|| "its scale channels are left out".to_owned())).collect()
    }

    /// The nodes that move against their parents, perhaps several times each.
    pub fn moving_nodes(&self) -> impl Iterator<Item = usize> {
        self.changing().map(|channel| channel.node)
    }

    fn changing(&self) -> impl Iterator<Item = &Channel> {
        let (first, rest) = self.values.split_at(self.channels.len());
        let mut changes = vec![false; first.len()];
        for row in rest.chunks(first.len()) {
            for ((changes, value), first) in changes.iter_mut().zip(row).zip(first) {
                *changes |= (value - first).abs() > 0.01;
            }
        }
        self.channels.iter().zip(changes).filter(|&(_, changes)| changes).map(|(channel, _)| channel)
    }

    /// Overwrites `locals` with each node's transform relative to its parent.
    pub fn pose(&self, frame: usize, locals: &mut Vec<Rigid>) {
        locals.clear();
        locals.extend(self.skeleton.nodes.iter().map(|node| Rigid::new(node.local.translation, Quat::IDENTITY)));
        for (channel, &value) in self.channels.iter().zip(&self.values[frame * self.channels.len()..]) {
            let local = &mut locals[channel.node];
            match channel.kind {
                Kind::Position => local.position[channel.axis] = value,
                Kind::Shift => local.position[channel.axis] += value,
                Kind::Rotation => local.rotation *= Quat::from_axis_angle(Vec3::AXES[channel.axis], value.to_radians()),
                Kind::Scale => {}
            }
        }
    }

    fn read_hierarchy(&mut self, words: &mut Words) -> Result<()> {
        if !words.next().is_some_and(|word| word.eq_ignore_ascii_case("HIERARCHY")) {
            return Err(Error::new("this is not a BVH file: it does not start with HIERARCHY"));
        }
        let mut open: Vec<usize> = Vec::new();
        loop {
            let word = words.next().ok_or_else(|| Error::new("the file ends before MOTION"))?;
            let nodes = &mut self.skeleton.nodes;
            match (word.get(..9).unwrap_or(word).to_ascii_uppercase().as_str(), open.last().copied()) {
                (keyword @ ("ROOT" | "JOINT" | "END"), parent) => {
                    limits::at_most(nodes.len() + 1, limits::JOINTS, "joints")?;
                    limits::at_most(open.len() + 1, limits::DEPTH, "joints one inside another")?;
                    let name = words.name()?;
                    let name = if keyword == "END" { "End Site".into() } else { name };
                    open.push(nodes.len());
                    nodes.push(Node { name, parent, ..Node::default() });
                }
                ("OFFSET", Some(node)) => {
                    let translation = Vec3::new(words.number()?, words.number()?, words.number()?);
                    nodes[node].local = Transform { translation, ..Transform::IDENTITY };
                }
                ("CHANNELS", Some(node)) => {
                    let count = words.number()?;
                    if !(0.0..=9.0).contains(&count) || self.channels.len() > 9 * nodes.len() {
                        return Err(Error::new(format!("a joint cannot have {count} more channels")));
                    }
                    for _ in 0..count as usize {
                        self.channels.push(Channel::parse(node, words.next().unwrap_or_default())?);
                    }
                }
                ("}", Some(_)) => open.truncate(open.len() - 1),
                ("MOTION", None) if self.channels.is_empty() => return Err(Error::new("no joint has any channels")),
                ("MOTION", None) => return Ok(()),
                ("MOTION", Some(node)) => {
                    return Err(Error::new(format!("{:?} has no closing brace", nodes[node].name)));
                }
                _ => return Err(unexpected(word, "JOINT, End Site, OFFSET, CHANNELS, a brace or MOTION")),
            }
        }
    }

    /// The stated frame count is often wrong, so the rows are what count.
    fn read_motion(&mut self, words: &mut Words) -> Result<()> {
        words.keyword("Frames")?;
        self.stated_frames = words.number()?;
        words.keyword("Frame")?;
        words.keyword("Time")?;
        let word = words.next().unwrap_or_default();
        self.frame_time_s = word.replace(',', ".").parse().map_err(|_| unexpected(word, "a number"))?;
        if !FRAME_TIMES_S.contains(&self.frame_time_s) {
            return Err(Error::new(format!("a Frame Time of {word} is not between 0.0005 and 10 seconds")));
        }
        let width = self.channels.len();
        let most_frames = limits::FRAMES.min((f64::from(limits::DURATION_S) / self.frame_time_s) as usize);
        let most_frames = most_frames.min(limits::JOINT_FRAMES / self.skeleton.nodes.len());
        // Some writers wrap their rows. Where the first is one whole line, all must be, or a lost number would shift the rest.
        let mut rows_are_lines = None;
        while let Some(line) = words.line() {
            let before = self.values.len();
            for word in line.split(is_space).flat_map(split_at_signs) {
                match number(word) {
                    Ok(value) => self.values.push(value),
                    Err(_) if words.is_finished() && self.values.len() >= width && line.trim_end().ends_with(word) => {
                        break;
                    }
                    Err(error) => return Err(error),
                }
                if self.values.len() > most_frames * width {
                    return Err(Error::new(format!(
                        "over {most_frames} frames, which is the limit for this rate and skeleton"
                    )));
                }
            }
            let count = self.values.len() - before;
            let is_cut_short = count < width && words.is_finished();
            if count > 0 && *rows_are_lines.get_or_insert(count == width) && count != width && !is_cut_short {
                return Err(Error::new(format!("{count} numbers, but the skeleton has {width} channels")));
            }
        }
        if self.values.len() < width {
            return Err(Error::new("there are no frames"));
        }
        if rows_are_lines == Some(false) && !self.values.len().is_multiple_of(width) {
            return Err(Error::new(format!("the rows do not have a number for each of the {width} channels")));
        }
        self.is_cut_short = !self.values.len().is_multiple_of(width);
        self.values.truncate(self.frame_count() * width);
        Ok(())
    }

    /// A joint's position channels usually repeat its offset, but some writers give zeros and mean them to be added.
    fn find_shifts(&mut self) {
        let mut first = Vec::new();
        self.pose(0, &mut first);
        for channel in self.channels.iter_mut().filter(|channel| channel.kind == Kind::Position) {
            let node = &self.skeleton.nodes[channel.node];
            if node.parent.is_some() && first[channel.node].position.length() < 0.1 * node.local.translation.length() {
                channel.kind = Kind::Shift;
            }
        }
    }
}

impl Channel {
    fn parse(node: usize, word: &str) -> Result<Channel> {
        let name = word.to_ascii_lowercase();
        let axis = ["x", "y", "z"].iter().position(|axis| name.starts_with(axis));
        let kind = match name.get(1..) {
            Some("position" | "translation") => Some(Kind::Position),
            Some("rotation") => Some(Kind::Rotation),
            Some("scale") => Some(Kind::Scale),
            _ => None,
        };
        let (axis, kind) = axis.zip(kind).ok_or_else(|| unexpected(word, "a channel, such as Xrotation"))?;
        Ok(Channel { node, axis, kind })
    }
}

fn unexpected(word: &str, expected: &str) -> Error {
    match &word[..word.floor_char_boundary(40)] {
        "" => Error::new(format!("expected {expected}, but the file ends")),
        word => Error::new(format!("expected {expected}, but found {word:?}")),
    }
}

/// Includes a no-break space, a stray byte-order mark, the padding of a cut file and DOS's end-of-file mark.
fn is_space(letter: char) -> bool {
    letter <= ' ' || (!letter.is_ascii() && (letter.is_whitespace() || letter == '\u{feff}'))
}

/// Writers that give each number a fixed width leave no space before a long negative one: `0-1.5`.
fn split_at_signs(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let sign = word.as_bytes().windows(2).position(|pair| matches!(pair, [b'0'..=b'9' | b'.', b'-']));
        let (number, rest) = word.split_at(sign.map_or(word.len(), |before| before + 1));
        word = rest;
        Some(number).filter(|number| !number.is_empty())
    })
}

fn number(word: &str) -> Result<f32> {
    let value = word.parse().or_else(|_| word.replace(',', ".").replace('\u{2212}', "-").parse::<f32>());
    value.ok().filter(|value| value.abs() <= limits::MAGNITUDE).ok_or_else(|| unexpected(word, "a number"))
}

/// A place in the text.
struct Words<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Words<'a> {
    fn skip(&mut self, is_skipped: impl Fn(char) -> bool) {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(is_skipped).len();
    }

    fn until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        self.skip(|letter| !is_end(letter));
        &self.text[start..self.at]
    }

    /// Braces are words even with no space round them, and colons are spaces.
    fn next(&mut self) -> Option<&'a str> {
        self.skip(|letter| is_space(letter) || letter == ':');
        let rest = &self.text[self.at..];
        if rest.starts_with(['{', '}']) {
            self.at += 1;
            return Some(&rest[..1]);
        }
        Some(self.until(|letter| is_space(letter) || matches!(letter, ':' | '{' | '}'))).filter(|word| !word.is_empty())
    }

    /// The rest of this line, or else the next that is not blank.
    fn line(&mut self) -> Option<&'a str> {
        self.skip(is_space);
        Some(self.until(|letter| letter == '\n' || letter == '\r')).filter(|line| !line.is_empty())
    }

    fn is_finished(&self) -> bool {
        self.text[self.at..].chars().all(is_space)
    }

    /// A joint's name, which may have spaces in it, and the brace after it.
    fn name(&mut self) -> Result<String> {
        let name = self.until(|letter| matches!(letter, '{' | '\n' | '\r')).trim_matches(is_space);
        self.keyword("{")?;
        Ok(name[..name.floor_char_boundary(256)].to_owned())
    }

    fn keyword(&mut self, keyword: &str) -> Result<()> {
        let word = self.next().unwrap_or_default();
        if word.eq_ignore_ascii_case(keyword) { Ok(()) } else { Err(unexpected(word, keyword)) }
    }

    fn number(&mut self) -> Result<f32> {
        number(self.next().unwrap_or_default())
    }

    fn line_number(&self) -> usize {
        let before = &self.text[..self.at];
        1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
    }
}
