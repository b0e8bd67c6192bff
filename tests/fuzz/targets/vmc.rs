//! VMC packets, through the receiver, fusion and the processing stages.
#![no_main]

use echoform_body::vmc::{Expressions, Performance, Receiver};
use echoform_body::{Context, Fusion, Pipeline, PipelineState, RawTracking};
use echoform_fuzz::seed;
use libfuzzer_sys::fuzz_target;

fn packets() -> Vec<Vec<u8>> {
    Performance::of(&PipelineState::default(), 0.0).vmc_packets(Expressions::PerfectSync)
}

fuzz_target!(init: seed(packets()), |data: &[u8]| {
    thread_local!(static START: (Pipeline, Receiver) = {
        let mut receiver = Receiver::default();
        packets().iter().for_each(|packet| _ = receiver.receive(([127, 0, 0, 1], 1).into(), packet, 0.0));
        (Pipeline::default(), receiver)
    });
    START.with(|(pipeline, receiver)| {
        let mut receiver = receiver.clone();
        receiver.receive(([127, 0, 0, 1], 1).into(), data, 0.1);
        for head in [None, Some([0.0, 1.6, 0.0, 0.0, 0.0, 0.0, 1.0])] {
            let raw = RawTracking { head, vmc: receiver.latest(0.1), ..RawTracking::default() };
            let mut state = PipelineState::default();
            pipeline.run(&mut state, &Fusion::default().convert(&raw), &Context::new(1.0 / 120.0));
            assert!(state.is_valid());
        }
    });
});
