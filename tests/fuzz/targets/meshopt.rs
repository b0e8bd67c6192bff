//! The meshopt bitstreams and filters. An input is the mode, filter, stride and count, a byte each, then the stream.
#![no_main]

use echoform_fuzz::{glb, seed};
use libfuzzer_sys::fuzz_target;

fn seeds() -> [Vec<u8>; 4] {
    [
        [&[0, 0, 1, 6, 0xa0, 2, 0x17, 0x5f, 0xf0, 0xbc, 0x77, 0xa9, 0x21, 0, 0x34, 0xb5][..], &[0; 35]].concat(),
        [&[0, 1, 1, 3, 0xa1, 0xab, 2, 2, 1][..], &[0; 23], &[1]].concat(),
        [&[1, 0, 0, 9, 0xe1, 0xf0, 0x10, 0xff, 0xff, 0x90, 3, 2, 3][..], &[0; 16]].concat(),
        vec![2, 0, 1, 3, 0xd1, 20, 37, 2, 0, 0, 0, 0],
    ]
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| {
    let Some((&[mode, filter, stride, count], stream)) = data.split_first_chunk() else { return };
    let mode = ["ATTRIBUTES", "TRIANGLES", "INDICES"][usize::from(mode) % 3];
    let filter = ["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"][usize::from(filter) % 5];
    let (stride, length) = (2 + 2 * usize::from(stride), stream.len());
    let count = usize::from(count) * if count < 200 { 1 } else { 3 };
    let json = format!(
        r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{}}],
        "bufferViews": [{{"extensions": {{"EXT_meshopt_compression": {{"byteLength": {length},
            "byteStride": {stride}, "count": {count}, "mode": "{mode}", "filter": "{filter}"}}}}}}],
        "accessors": [{{"bufferView": 0, "type": "VEC3", "componentType": 5121, "count": 1}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}]}}"#
    );
    let _ = echoform_assets::parse_model(&glb(json.as_bytes(), stream));
});
