//! Particles: where they are born, where they go, and that they depend on nothing but the time.

use echoform_assets::effect::Effects;
use echoform_assets::{Bone, builtin};
use echoform_render::{Aura, Burst, DrawList, Look, Moment, Source, Trails};
use glam::{Affine3A, Vec3, vec3};

use crate::studio::*;

fn list_with(layer: &str) -> (DrawList, Source) {
    let mut list = dark_list();
    list.effects =
        Effects::parse(&format!(r#"{{"test": [{{"color": [[1, 1, 1, 1]], "size_variation": 0, {layer}}}]}}"#)).unwrap();
    let effect = list.effects.find("test").unwrap();
    (list, Source { id: 1, effect, tint: Vec3::ONE })
}

fn time_of(moment: Moment, now_s: f64) -> f32 {
    match moment {
        Moment::Past(step) => step as f32 / Trails::RATE_HZ as f32,
        Moment::Now => now_s as f32,
    }
}

#[test]
fn shed_particles_stay_behind_a_moving_hand() {
    let doll = builtin::doll();
    let model = renderer().uploader().avatar(&doll).unwrap();
    let (mut list, source) =
        list_with(r#""rate": 30000, "life_s": [1, 1], "size_m": [0.08], "by_speed": {"mps": [0.1, 0.2]}"#);
    let rest = doll.model.model_from_nodes(&doll.model.rest_locals());
    let hand = doll.rig.nodes[Bone::RightHand].unwrap();
    let of_hand = |node: usize| {
        std::iter::successors(Some(node), |&node: &usize| doll.model.nodes[node].parent).any(|node| node == hand)
    };
    let world_from_model = Affine3A::from_translation(Vec3::NEG_Y * 1.4) * doll.rig.body_from_model;
    let palm = world_from_model.transform_point3(rest[hand].translation.into()) + Vec3::X * 0.06;

    // The hand alone rises at 1 m/s, and is now where it rests.
    list.time_s = 5.0;
    list.trails.update(5.0, |moment, emitters| {
        let lift = Affine3A::from_translation(Vec3::Y * (time_of(moment, 5.0) - 5.0));
        emitters.body(
            source,
            &model,
            world_from_model,
            |node| if of_hand(node) { lift * rest[node] } else { rest[node] },
            1.0,
        );
    });
    let picture = shoot(&list);
    for below_m in [0.1, 0.5, 0.9] {
        assert!(picture.at(palm - Vec3::Y * below_m)[0] > 100, "nothing is left {below_m} m behind the hand");
    }
    let still_body = vec3(0.0, -0.2, 0.0);
    for point in [palm + Vec3::Y * 0.2, palm - Vec3::Y * 1.2, still_body] {
        assert_eq!(picture.at(point), [0; 3], "at {point}");
    }
}

#[test]
fn an_aura_covers_the_skin_where_it_is_now() {
    let doll = builtin::doll();
    let model = renderer().uploader().avatar(&doll).unwrap();
    let (mut list, source) = list_with(r#""rate": 4000, "size_m": [0.06]"#);
    let aura = Some(Aura { effect: source.effect, tint: Vec3::ONE, strength: 1.0 });
    list.add(
        &model,
        Affine3A::from_translation(vec3(0.8, -1.0, 0.0)) * doll.rig.body_from_model,
        Look { solid: false, aura, ..Look::default() },
    );
    let picture = shoot(&list);
    assert!(picture.at(vec3(0.8, 0.3, 0.0))[0] > 200);
    assert_eq!(picture.at(vec3(0.0, -0.5, 0.0)), [0; 3]);
    assert!((picture.light(0, 0).1.x - (64.0 + 0.8 * 32.0)).abs() < 1.0);
}

#[test]
fn a_burst_follows_drag_and_gravity_in_closed_form() {
    let (mut list, source) =
        list_with(r#""burst": 1, "speed_mps": [3, 3], "drag_per_s": 2, "gravity_mps2": 4, "size_m": [0.3]"#);
    let (position, age_s) = (vec3(-1.0, 0.5, 0.0), 0.8);
    list.bursts.push(Burst {
        effect: source.effect,
        position,
        direction: Vec3::X,
        age_s,
        seed: 0,
        tint: Vec3::ONE,
        scale: 1.0,
    });
    let (mut expected, mut velocity) = (position, Vec3::X * 3.0);
    for _ in 0..8000 {
        velocity += (Vec3::NEG_Y * 4.0 - velocity * 2.0) * 1e-4;
        expected += velocity * 1e-4;
    }
    let middle = shoot(&list).light(0, 0).1;
    assert!(middle.distance(list.eyes[0].project(expected).unwrap() * SIDE as f32) < 0.5, "{middle} for {expected}");
    list.bursts[0].age_s = 1.01;
    assert_eq!(shoot(&list).stats.particles, 0);
}

#[test]
fn the_same_time_gives_the_same_picture_after_going_on_and_back() {
    let (mut list, source) =
        list_with(r#""rate": 300, "life_s": [1, 2], "size_m": [0.1], "turbulence_mps": 0.3, "inherit": 0.2"#);
    let mut picture_at = |time_s: f64| {
        list.time_s = time_s;
        list.trails.update(time_s, |moment, emitters| {
            let (sine, cosine) = (time_of(moment, time_s) * 2.0).sin_cos();
            emitters.point(source, vec3(sine, cosine, 0.0), Vec3::Y, 1.0);
        });
        shoot(&list).image.rgba
    };
    let [first, later, much_later, again] = [7.01, 7.5, 16.0, 7.01].map(&mut picture_at);
    assert!(first != later);
    assert!(later != much_later);
    assert!(first == again);
}

#[test]
fn too_many_particles_thin_out_to_the_budget_in_one_draw() {
    let (mut list, source) = list_with(r#""burst": 100000, "shape": {"sphere": 0.3}, "size_m": [0.01]"#);
    for (seed, x) in [(0, -1.0), (1, 1.0)] {
        let position = Vec3::X * x;
        list.bursts.push(Burst {
            effect: source.effect,
            position,
            direction: Vec3::Y,
            age_s: 0.1,
            seed,
            tint: Vec3::ONE,
            scale: 1.0,
        });
    }
    let picture = shoot(&list);
    assert_eq!((picture.stats.particles, picture.stats.draws), (50_000, 2), "the particles and the sky");
    assert!((picture.light(0, 0).1.x - 64.0).abs() < 3.0, "both are thinned alike");
}
