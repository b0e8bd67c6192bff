//! The bitstreams and filters of `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use meshoptimizer_rs::{Workspace, codec};

use crate::{Error, Result};

/// Decompresses `count` elements of `stride` bytes. The caller has accounted for that much memory.
pub fn decode(stream: &[u8], count: usize, stride: usize, mode: &str, filter: &str) -> Result<Vec<u8>> {
    // The crate's `decode_buffer_view` knows only `EXT_`, which has no version 1 and no colour filter.
    let (is_index, mut workspace) = (stride == 2 || stride == 4, Workspace::default());
    let decoded = match mode {
        "ATTRIBUTES" if (4..=256).contains(&stride) && stride.is_multiple_of(4) => {
            codec::decode_vertex_buffer(count, stride, stream, &mut workspace)
        }
        "TRIANGLES" if is_index && count.is_multiple_of(3) => {
            codec::decode_index_buffer(count, stride, stream, &mut workspace)
        }
        "INDICES" if is_index => codec::decode_index_sequence(count, stride, stream, &mut workspace),
        _ => return Err(Error::new(format!("meshopt has no mode {mode:?} for {count} elements of {stride} bytes"))),
    };
    let damaged = |cause: meshoptimizer_rs::Error| Error::new(format!("the meshopt data is damaged: {cause}"));
    let mut bytes = decoded.map_err(damaged)?;
    let filtered = match (filter, stride) {
        ("NONE", _) => Ok(()),
        ("OCTAHEDRAL", 4 | 8) => codec::decode_filter_oct(&mut bytes, count, stride, &mut workspace),
        ("QUATERNION", 8) => codec::decode_filter_quat(&mut bytes, count, stride, &mut workspace),
        ("COLOR", 4 | 8) => codec::decode_filter_color(&mut bytes, count, stride, &mut workspace),
        ("EXPONENTIAL", _) => codec::decode_filter_exp(&mut bytes, count, stride, &mut workspace),
        _ => return Err(Error::new(format!("meshopt has no filter {filter:?} for elements of {stride} bytes"))),
    };
    filtered.map(|()| bytes).map_err(damaged)
}
