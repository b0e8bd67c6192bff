//! A failure, and the menu's buttons, each leave one report.

use echoform_assets::read_motion;
use echoform_tests::Product;
use echoform_xr_layer::{BODY, BodyFault};

use super::controllers::choose;
use super::monado::{Headset, with_monado};
use super::start;

fn reports(product: &Product) -> Vec<String> {
    let files = product.path("home/reports").read_dir().unwrap();
    let mut names = Vec::from_iter(files.map(|file| file.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[track_caller]
fn assert_report_has(product: &Product, name: &str, findings: &[&str]) {
    let report = std::fs::read_to_string(product.path("home/reports").join(name)).unwrap();
    for finding in findings {
        assert!(report.contains(finding), "no {finding} in {report}");
    }
}

#[test]
fn a_missing_runtime_leaves_a_report_and_names_it() {
    let product = Product::default();
    assert!(product.refusal(&["--xr"]).contains("report-001.txt"));
    assert_report_has(&product, "report-001.txt", &["Cause           no OpenXR", "on linux"]);
}

#[test]
fn the_buttons_and_a_dying_runtime_each_write_a_report_with_tracking_only_if_asked() {
    with_monado(|| {
        let mut headset = Headset::new(&[BODY]);
        headset.situation.body_fault = BodyFault::Refused;
        start(&mut headset, &[]);
        headset.settle(1.0);
        choose(&mut headset, &["Settings", "Write a report", "Report and tracking"]);
        headset.wait_for("the player is told", |headset| headset.output().contains("s of your movements"));
        headset.signal_runtime("KILL");
        assert_eq!(headset.wait_for_exit().code(), Some(1), "{}", headset.output());

        let product = &headset.product;
        assert_eq!(reports(product), ["report-001.txt", "report-002.jsonl", "report-002.txt", "report-003.txt"]);
        let always = [
            "Monado",
            "llvmpipe",
            "XR_FB_body_tracking",
            "permission was refused",
            "xrCreateBodyTrackerFB failed with XR_ERROR_PERMISSION_INSUFFICIENT",
            "The session is FOCUSED",
            "Between frames  median",
            "GPU             median",
        ];
        for (name, own) in [
            ("report-001.txt", ["the player asked", "Raw tracking    none"]),
            ("report-002.txt", ["the player asked", "report-002.jsonl holds the last"]),
            ("report-003.txt", ["OpenXR", "Raw tracking    none"]),
        ] {
            assert_report_has(product, name, &[&always[..], &own].concat());
        }
        product.run(&["convert", "home/reports/report-002.jsonl", "replay.take"]);
        let replayed_s = read_motion(&product.path("replay.take"), None).unwrap().duration_s();
        assert!((1.0..10.1).contains(&replayed_s), "{replayed_s}");
    });
}
