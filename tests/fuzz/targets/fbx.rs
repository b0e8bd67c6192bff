//! FBX, for what is made of ufbx's scene. ufbx itself runs, but does not guide the search.
#![no_main]

use echoform_assets::export::Fbx;
use echoform_fuzz::{check_model, mutate_as_text, sample_take, seed};
use libfuzzer_sys::fuzz_target;

fn seeds() -> [Vec<u8>; 2] {
    let (take, mut binary) = (sample_take(2), Vec::new());
    let mut fbx = Fbx::of_body(&take.proportions, &std::env::temp_dir()).unwrap();
    fbx.begin("wave", take.fps, &take.markers).unwrap();
    take.frames.iter().for_each(|frame| fbx.push_pose(&frame.pose).unwrap());
    fbx.finish(&mut binary).unwrap();
    [include_bytes!("../../../assets/tests/fbx/scene.fbx").to_vec(), binary]
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| {
    check_model(data);
});

mutate_as_text!();
