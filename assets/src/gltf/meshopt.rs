//! The bitstreams and filters of `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use glam::Vec3;

use crate::{Error, Result};

/// Decompresses `count` elements of `stride` bytes. The caller has accounted for that much memory.
pub fn decode(stream: &[u8], count: usize, stride: usize, mode: &str, filter: &str) -> Result<Vec<u8>> {
    let is_index = stride == 2 || stride == 4;
    let decoded = match mode {
        "ATTRIBUTES" if (4..=256).contains(&stride) && stride.is_multiple_of(4) => attributes(stream, count, stride),
        "TRIANGLES" if is_index && count.is_multiple_of(3) => triangles(stream, count / 3, stride),
        "INDICES" if is_index => indices(stream, count, stride),
        _ => return Err(Error::new(format!("meshopt has no mode {mode:?} for {count} elements of {stride} bytes"))),
    };
    let mut bytes = decoded.ok_or_else(|| Error::new("the meshopt data is damaged"))?;
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4 | 8) => map_quads(&mut bytes, stride / 4, octahedral),
        ("QUATERNION", 8) => map_quads(&mut bytes, 2, quaternion),
        ("COLOR", 4 | 8) => map_quads(&mut bytes, stride / 4, color),
        ("EXPONENTIAL", _) => {
            for word in bytes.as_chunks_mut().0 {
                let bits = i32::from_le_bytes(*word);
                *word = (((bits << 8) >> 8) as f32 * 2f32.powi(bits >> 24)).to_le_bytes();
            }
        }
        _ => return Err(Error::new(format!("meshopt has no filter {filter:?} for elements of {stride} bytes"))),
    }
    Ok(bytes)
}

fn unzigzag(value: u32) -> u32 {
    (value >> 1) ^ (value & 1).wrapping_neg()
}

fn varint(data: &mut &[u8]) -> Option<u32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *data.split_off_first()?;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

fn attributes(stream: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    let (&header, body) = stream.split_first()?;
    let (mode_bytes, least_tail) = match header {
        0xa0 => (0, 32),
        0xa1 => (stride / 4, 24),
        _ => return None,
    };
    let (mut data, tail) = body.split_at(body.len().checked_sub(least_tail.max(stride + mode_bytes))?);
    let (baseline, modes) = tail[tail.len() - stride - mode_bytes..].split_at(stride);
    let mut previous: Vec<u32> = baseline.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();

    let block_bytes = ((8192 / stride) & !15).min(256) * stride;
    let mut out = Vec::new();
    while out.len() < count * stride {
        let start = out.len();
        out.resize((start + block_bytes).min(count * stride), 0);
        let block = &mut out[start..];
        let controls = data.split_off(..mode_bytes)?;
        for (channel, previous) in previous.iter_mut().enumerate() {
            let mut deltas = [[0; 256]; 4];
            for (byte, deltas) in deltas.iter_mut().enumerate() {
                let control = controls.get(channel).map(|controls| controls >> (2 * byte) & 3);
                read_deltas(&mut data, control, block.len() / stride, deltas)?;
            }
            for (index, element) in block.chunks_exact_mut(stride).enumerate() {
                let delta = u32::from_le_bytes(std::array::from_fn(|byte| deltas[byte][index]));
                *previous = apply_delta(*previous, delta, modes.get(channel).copied().unwrap_or(0))?;
                element[4 * channel..][..4].copy_from_slice(&previous.to_le_bytes());
            }
        }
    }
    data.is_empty().then_some(out)
}

/// Reads the deltas of one byte position of a block's `count` elements.
fn read_deltas(data: &mut &[u8], control: Option<u8>, count: usize, deltas: &mut [u8; 256]) -> Option<()> {
    let widths: [usize; 4] = match control {
        None => [0, 2, 4, 8],
        Some(0) => [0, 1, 2, 4],
        Some(1) => [1, 2, 4, 8],
        Some(2) => return Some(()),
        Some(_) => return data.split_off(..count).map(|literal| deltas[..count].copy_from_slice(literal)),
    };
    let groups = count.div_ceil(16);
    let header = data.split_off(..groups.div_ceil(4))?;
    for (group, deltas) in deltas.chunks_exact_mut(16).take(groups).enumerate() {
        let bits = widths[usize::from(header[group / 4] >> (2 * (group % 4)) & 3)];
        let packed = data.split_off(..2 * bits)?;
        if bits == 8 {
            deltas.copy_from_slice(packed);
        } else if bits > 0 {
            let sentinel = (1 << bits) - 1;
            for (index, delta) in deltas.iter_mut().enumerate() {
                let shift = if bits == 1 { index % 8 } else { 8 - bits - index * bits % 8 };
                let value = packed[index * bits / 8] >> shift & sentinel;
                *delta = if value == sentinel { *data.split_off_first()? } else { value };
            }
        }
    }
    Some(())
}

fn apply_delta(previous: u32, delta: u32, mode: u8) -> Option<u32> {
    let bits = match mode {
        0 => 8,
        1 => 16,
        _ if mode & 15 == 2 => return Some(previous ^ delta.rotate_right(u32::from(mode >> 4))),
        _ => return None,
    };
    let mask = (1 << bits) - 1;
    let lane = |shift: u32| ((previous >> shift).wrapping_add(unzigzag(delta >> shift & mask)) & mask) << shift;
    Some((0..32).step_by(bits).map(lane).sum())
}

/// The last sixteen things pushed.
#[derive(Default)]
struct Recent<T> {
    items: [T; 16],
    newest: usize,
}

impl<T: Copy> Recent<T> {
    fn push(&mut self, item: T) {
        self.newest = (self.newest + 15) % 16;
        self.items[self.newest] = item;
    }

    fn get(&self, age: u8) -> T {
        self.items[(self.newest + usize::from(age)) % 16]
    }
}

fn triangles(stream: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    let (body, table) = stream.strip_prefix(&[0xe1])?.split_last_chunk::<16>()?;
    let (codes, mut data) = body.split_at_checked(count)?;
    let (mut edges, mut vertices) = (Recent::<[u32; 2]>::default(), Recent::<u32>::default());
    let (mut next, mut last) = (0u32, 0u32);
    let mut out = Vec::with_capacity(3 * count * stride);
    for &code in codes {
        let (high, low) = (code >> 4, code & 15);
        // Each corner is 0 for the next unused vertex, 15 for a spelt-out one, or one more than a recent vertex's age.
        let corner = |kind: u8, data: &mut &[u8], next: &mut u32, last: &mut u32| match kind {
            0 => Some(std::mem::replace(next, next.wrapping_add(1))),
            15 => varint(data).map(|delta| {
                *last = last.wrapping_add(unzigzag(delta));
                *last
            }),
            _ => Some(vertices.get(kind - 1)),
        };
        let [a, b, c] = if high < 15 {
            let [a, b] = edges.get(high);
            let c = match low {
                1..13 => corner(low + 1, &mut data, &mut next, &mut last)?,
                13 | 14 => {
                    last = last.wrapping_add_signed(if low == 13 { -1 } else { 1 });
                    last
                }
                _ => corner(low, &mut data, &mut next, &mut last)?,
            };
            if !(1..13).contains(&low) {
                vertices.push(c);
            }
            [a, b, c]
        } else {
            let kinds = if low < 14 { table[usize::from(low)] } else { *data.split_off_first()? };
            if low >= 14 && kinds == 0 {
                next = 0;
            }
            let kinds = [if low == 15 { 15 } else { 0 }, kinds >> 4, kinds & 15];
            let mut corners = [0; 3];
            for (vertex, kind) in corners.iter_mut().zip(kinds) {
                *vertex = corner(kind, &mut data, &mut next, &mut last)?;
            }
            for (vertex, kind) in corners.into_iter().zip(kinds) {
                if kind == 0 || kind == 15 {
                    vertices.push(vertex);
                }
            }
            edges.push([corners[1], corners[0]]);
            corners
        };
        edges.push([c, b]);
        edges.push([a, c]);
        for vertex in [a, b, c] {
            out.extend_from_slice(&vertex.to_le_bytes()[..stride]);
        }
    }
    data.is_empty().then_some(out)
}

fn indices(stream: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    let (mut data, _) = stream.strip_prefix(&[0xd1])?.split_last_chunk::<4>()?;
    let mut baselines = [0u32; 2];
    let mut out = Vec::new();
    for _ in 0..count {
        let code = varint(&mut data)?;
        let baseline = &mut baselines[code as usize & 1];
        *baseline = baseline.wrapping_add(unzigzag(code >> 1));
        out.extend_from_slice(&baseline.to_le_bytes()[..stride]);
    }
    data.is_empty().then_some(out)
}

/// Rewrites each four signed components of `size` bytes. `filter` is also told the largest that fits.
fn map_quads(bytes: &mut [u8], size: usize, filter: fn([i32; 4], i32) -> [i32; 4]) {
    for quad in bytes.chunks_exact_mut(4 * size) {
        let input = std::array::from_fn(|at| match size {
            1 => i32::from(quad[at] as i8),
            _ => i16::from_le_bytes([quad[2 * at], quad[2 * at + 1]]).into(),
        });
        for (bytes, value) in quad.chunks_exact_mut(size).zip(filter(input, (1 << (8 * size - 1)) - 1)) {
            bytes.copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
}

fn octahedral([x, y, one, spare]: [i32; 4], max: i32) -> [i32; 4] {
    let (x, y) = (x as f32 / one as f32, y as f32 / one as f32);
    let z = 1.0 - x.abs() - y.abs();
    let fold = z.min(0.0);
    let unit = Vec3::new(x - fold.copysign(x), y - fold.copysign(y), z).normalize_or_zero();
    (unit * max as f32).round().as_ivec3().extend(spare).into()
}

fn quaternion([x, y, z, tag]: [i32; 4], max: i32) -> [i32; 4] {
    let small = Vec3::new(x as f32, y as f32, z as f32) / (tag | 3) as f32 * std::f32::consts::FRAC_1_SQRT_2;
    let largest = (1.0 - small.length_squared()).max(0.0).sqrt();
    let mut out = [largest, small.x, small.y, small.z].map(|value| (value * max as f32).round() as i32);
    out.rotate_right(tag as usize & 3);
    out
}

fn color([luma, orange, green, alpha]: [i32; 4], max: i32) -> [i32; 4] {
    let full = 2 * max + 1;
    let (luma, alpha) = (luma & full, alpha & full);
    let one = (2 << alpha.max(1).ilog2()) - 1;
    let alpha = alpha & (one >> 1);
    [luma + orange - green, luma + green, luma - orange - green, alpha << 1 | alpha & 1]
        .map(|value| (value as f32 * full as f32 / one as f32).round() as i32)
}
