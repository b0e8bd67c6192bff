//! The crate on its own: a skeleton and clips made in code, a graph in JSON, and a game loop that rewinds.
//!
//! `cargo run -p echoform-anim --example tail` draws a dog's tail from above, one line a frame.

use std::error::Error;
use std::f32::consts::TAU;

use echoform_anim::{Clip, Clips, Graph, Joint, Skeleton, Transform};
use glam::{Affine3A, Quat, Vec3};

const GRAPH: &str = r#"{
  "parameters": { "joy": { "range": [0, 1], "half_life": 0.2 } },
  "clips": {
    "sway": { "loop": true },
    "wag": { "loop": true, "events": [{ "at": 0.1, "name": "thump" }] }
  },
  "layers": [{
    "name": "tail",
    "transition": { "kind": "inertial", "duration": 0.4 },
    "states": {
      "easy": { "play": { "lerp": { "from": "sway", "to": "wag", "by": "joy" } }, "on": { "startle": "tucked" } },
      "tucked": { "play": "tuck", "at_end": "easy" }
    }
  }],
  "sockets": { "tip": { "bone": "tail5", "position": [0, 0, 0.1] } }
}"#;

const JOINTS: usize = 6;

fn main() -> Result<(), Box<dyn Error>> {
    let skeleton = Skeleton::new((0..JOINTS).map(|index| Joint {
        name: format!("tail{index}"),
        parent: index.checked_sub(1),
        rest: Transform { translation: Vec3::Z * 0.1, ..Transform::IDENTITY },
    }))?;
    // A wave that runs down the tail. `Clips::from_model` and `Graph::load` take clips from files instead.
    let wave = |duration_s: f32, bend: f32, swing: f32| {
        Clip::from_fn(&skeleton, duration_s, 60.0, |time_s, pose| {
            for joint in 0..JOINTS {
                let angle = bend + swing * (TAU * time_s / duration_s - 0.4 * joint as f32).sin();
                pose.set(joint, Transform { rotation: Quat::from_rotation_y(angle), ..pose.get(joint) });
            }
        })
    };
    let clips = Clips::from_iter([
        ("sway", wave(1.6, 0.0, 0.08)),
        ("wag", wave(0.4, 0.0, 0.3)),
        ("tuck", wave(0.6, -0.4, 0.0)),
    ]);

    let graph = Graph::parse(GRAPH, &skeleton, &clips)?;
    let joy = graph.parameter("joy").ok_or("no parameter `joy`")?;
    let startle = graph.key("startle").ok_or("no key `startle`")?;
    let tip = graph.socket("tip").ok_or("no socket `tip`")?;
    let (mut state, mut scratch) = (graph.start(), graph.scratch());
    let mut model_from_joints = [Affine3A::IDENTITY; JOINTS];
    let mut snapshot = state.clone();

    for frame in 0..64 {
        match frame {
            12 => state.set(joy, 1.0),
            30 => snapshot = state.clone(),
            36 => println!("startled: {}", graph.trigger(&mut state, startle)),
            56 => {
                println!("rewound to frame 30");
                state = snapshot.clone();
            }
            _ => {}
        }
        let mut heard = String::new();
        graph.advance(&mut state, 0.05, None, &mut scratch, |event| heard.push_str(graph.event_name(event)));
        let pose = graph.evaluate(&state, None, &mut scratch);
        skeleton.to_model_space(pose, &mut model_from_joints);

        let mut line = [' '; 41];
        let column = |x_m: f32| (20.5 + 33.0 * x_m).clamp(0.0, 40.0) as usize;
        model_from_joints.iter().for_each(|joint| line[column(joint.translation.x)] = '.');
        line[column(graph.model_from_socket(tip, pose).translation.x)] = 'o';
        println!("{frame:2} {} {heard:6}{}", String::from_iter(line), graph.describe(&state)[0]);
    }
    Ok(())
}
