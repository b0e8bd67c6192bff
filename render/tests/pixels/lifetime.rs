//! Making, changing and dropping things while frames are in flight.

use echoform_render::{Look, OffscreenTarget, Preset, Renderer};
use glam::{Affine3A, Vec3};

use crate::studio::*;

#[test]
fn everything_can_be_dropped_at_any_time_and_nothing_leaks() {
    let gpu = validated_gpu();
    let log = gpu.validation_log();
    let mut renderer = Renderer::with_pipeline_cache(&gpu, Preset::Quest2, b"not a pipeline cache").unwrap();
    let mut target = OffscreenTarget::stereo(&renderer, [16, 16]).unwrap();
    renderer.pipelines().build().unwrap();
    let mut list = dark_list();
    for frame in 0..6 {
        let uploader = renderer.uploader().clone();
        let model =
            std::thread::spawn(move || uploader.creature(&square(1.0, unlit(Vec3::ONE)))).join().unwrap().unwrap();
        assert!(frame % 2 == 0 || renderer.stream(&model));
        // Enough, in the end, for the frame's buffers to grow.
        (0..1 + frame * 200)
            .for_each(|_| list.add(&model, Affine3A::from_translation(Vec3::Z * 500.0), Look::default()));
        let stats = renderer.draw_offscreen(&mut target, &list).unwrap();
        assert!(frame < 2 || stats.gpu_ms.is_some_and(|ms| ms > 0.0), "{stats:?}");
        list.clear();
        renderer.set_quality(if frame < 4 { Preset::Quest2 } else { Preset::Quest3 }).unwrap();
    }
    let other = Renderer::with_pipeline_cache(&gpu, Preset::Quest2, &renderer.pipelines().cache().unwrap()).unwrap();
    list.add(&other.uploader().prop(&square(1.0, unlit(Vec3::ONE))).unwrap(), Affine3A::IDENTITY, Look::default());
    assert!(renderer.draw_offscreen(&mut target, &list).is_err(), "another renderer's model");
    assert!(OffscreenTarget::new(&renderer, [0, 1 << 20]).is_err());
    drop((gpu, renderer, other, list, target));
    assert_eq!(log.messages().first(), None);
}
