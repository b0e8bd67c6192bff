//! BVH, through to the finding of its bones, unit and floor.
#![no_main]

use echoform_assets::{export, parse_bvh};
use echoform_fuzz::{assert_playable, mutate_as_text, sample_take, seed};
use libfuzzer_sys::fuzz_target;

fn seeds() -> [String; 3] {
    let mut file = Vec::new();
    export::bvh(&sample_take(3), export::Units::Metres, &mut file, &mut |_| Ok(())).unwrap();
    let ours = String::from_utf8(file).unwrap().replace('\t', "");
    // Other names take the paths for a stranger's file, and for one whose names say nothing.
    [ours.replace("UpperArm", "Arm"), ours.replace("left", "a").replace("right", "b"), ours]
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| {
    if let Ok(take) = parse_bvh(data) {
        assert_playable(&take);
    }
});

mutate_as_text!();
